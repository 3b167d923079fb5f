//! Where the keys and items of a JSON or YAML text stand.

use saphyr_parser::{Event, Parser};

use super::config_text::without_bom;

/// A line and a column, counted from one.
pub type Place = (usize, usize);

/// The tree of a text, with a line and a column for each key and item.
#[derive(Debug, Default)]
pub struct Outline {
    /// The key, or an item's index.
    name: String,
    place: Place,
    is_list: bool,
    /// A scalar's text, and where it starts.
    scalar: Option<(String, Place)>,
    children: Vec<Outline>,
}

impl Outline {
    /// Reads as much of `text` as is well formed.
    pub fn of(text: &str) -> Self {
        // Each open node, and for a map the key that waits for its value.
        let mut open: Vec<(Self, Option<Self>)> = vec![(Self { is_list: true, ..Self::default() }, None)];
        for (event, span) in Parser::new_from_str(without_bom(text)).map_while(Result::ok) {
            let place = (span.start.line(), span.start.col() + 1);
            match event {
                Event::MappingStart(..) | Event::SequenceStart(..) => {
                    open.push((
                        Self { place, is_list: matches!(event, Event::SequenceStart(..)), ..Self::default() },
                        None,
                    ));
                }
                Event::MappingEnd | Event::SequenceEnd => Self::close(&mut open),
                Event::Scalar(text, ..) => {
                    Self::add(&mut open, Self { scalar: Some((text.into(), place)), place, ..Self::default() })
                }
                Event::Alias(_) => Self::add(&mut open, Self { place, ..Self::default() }),
                _ => {}
            }
        }
        while open.len() > 1 {
            Self::close(&mut open);
        }
        open.pop().and_then(|(stream, _)| stream.children.into_iter().next()).unwrap_or_default()
    }

    fn close(open: &mut Vec<(Self, Option<Self>)>) {
        if let Some((node, _)) = open.pop() {
            Self::add(open, node);
        }
    }

    fn add(open: &mut [(Self, Option<Self>)], node: Self) {
        let Some((parent, waiting)) = open.last_mut() else { return };
        match waiting.take() {
            Some(Self { scalar, place, .. }) => {
                parent.children.push(Self { name: scalar.unwrap_or_default().0, place, ..node })
            }
            None if parent.is_list => parent.children.push(Self { name: parent.children.len().to_string(), ..node }),
            None => *waiting = Some(node),
        }
    }

    /// The node at a path of keys and indexes. Parts that are not in the text are passed over, so a path finds its
    /// step in every shape of definition, or else the nearest node above it.
    pub fn find<'p>(&self, path: impl IntoIterator<Item = &'p str>) -> &Self {
        path.into_iter().fold(self, |node, part| node.child(part).unwrap_or(node))
    }

    /// Where its key, or else it itself, starts.
    pub fn place(&self) -> Place {
        (self.place.0.max(1), self.place.1.max(1))
    }

    /// Where in `text` the character at `offset` of the scalar `value` is written, if that is in or below this node.
    pub fn place_within(&self, text: &str, value: &str, offset: usize) -> Option<Place> {
        let (line, column) = self.start_of(value)?;
        let lines = (1..).zip(without_bom(text).lines()).skip(line.saturating_sub(1));
        let all = lines.flat_map(|(line, text)| (1..).zip(text.chars()).map(move |(column, c)| ((line, column), c)));
        let mut written = all.skip(column - 1);
        // Quoting and indenting add characters, and folding changes only white space.
        let wanted = value.chars().take(offset + 1).filter(|c| c.is_ascii_graphic());
        wanted.map(|wanted| written.find(|(_, c)| *c == wanted)).last()?.map(|(place, _)| place)
    }

    fn start_of(&self, value: &str) -> Option<Place> {
        match &self.scalar {
            Some((text, start)) => (text.trim_end() == value.trim_end()).then_some(*start),
            None => self.children.iter().find_map(|child| child.start_of(value)),
        }
    }

    /// Options can also be a list of one-key maps.
    fn child(&self, name: &str) -> Option<&Self> {
        let in_items = self.children.iter().filter(|_| self.is_list).flat_map(|item| &item.children);
        self.children.iter().chain(in_items).find(|child| child.name == name)
    }
}
