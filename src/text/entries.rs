//! Edits one entry of a JSON or YAML text and leaves the rest as it was written, comments included.
//!
//! An edit works on the text alone, so it can go wrong on unusual YAML. Callers read the result back to check it.

use std::borrow::Cow;
use std::ops::Range;

use saphyr_parser::{Event, Marker, Parser};
use serde_json::Value as Json;

use super::config_text::{Syntax, without_bom, without_comments};

/// The entries of one map or list in a text.
pub struct Entries<'t> {
    text: &'t str,
    /// The text as YAML reads it, with every byte in its place.
    readable: Cow<'t, str>,
    /// Whether the entries stand in brackets, and not one below the other.
    is_bracketed: bool,
    is_list: bool,
    /// Where each item, or each key and then its value, stands. An end is exact only inside brackets.
    nodes: Vec<Range<usize>>,
}

impl<'t> Entries<'t> {
    /// Those of the outermost map or list, or with a `depth` of 2, those of the first one inside it.
    pub fn at_depth(text: &'t str, syntax: Syntax, depth: usize) -> Option<Self> {
        let readable = match syntax {
            // YAML reads JSON, but for its comments, tabs and surrogate pairs.
            Syntax::Json => without_comments(text).replace('\t', " ").replace("\\u", "\\n").into(),
            Syntax::Yaml => Cow::Borrowed(text),
        };
        let (mut level, mut is_bracketed, mut is_list) = (0, false, false);
        let (mut nodes, mut offsets) = (Vec::<Range<usize>>::new(), Offsets::new(&readable));
        for event in Parser::new_from_str(without_bom(&readable)) {
            let (event, span) = event.ok()?;
            let opens = matches!(event, Event::MappingStart(..) | Event::SequenceStart(..));
            let closes = matches!(event, Event::MappingEnd | Event::SequenceEnd);
            if level == depth && closes {
                return Some(Self { text, readable, is_bracketed, is_list, nodes });
            } else if level + 1 == depth && opens {
                is_bracketed = readable[offsets.of(span.start)..].starts_with(['[', '{']);
                is_list = matches!(event, Event::SequenceStart(..));
            } else if level == depth {
                let start = offsets.of(span.start);
                nodes.push(start..start);
            } else if level == depth + 1 && closes {
                nodes.last_mut()?.end = offsets.of(span.start) + 1;
            }
            level = level + usize::from(opens) - usize::from(closes);
        }
        None
    }

    /// The text with a first entry added to this map, which must not be empty.
    pub fn prepend(&self, key: &str, value: &Json) -> Option<String> {
        let start = self.nodes.first().filter(|_| !self.is_list)?.start;
        let before = without_bom(&self.text[line_start(self.text, start)..start]);
        let gap = if before.trim().is_empty() { format!("\n{before}") } else { " ".into() };
        let entry = match self.is_bracketed {
            true => format!("{}: {value},{gap}", Json::from(key)),
            false => format!("{key}: {}{gap}", yaml_scalar(value)?),
        };
        Some(splice(self.text, start..start, &entry))
    }

    /// The text with `value` as the item at `index`, or as the value of the entry there, whose key is `key`.
    pub fn replace(&self, index: usize, key: &str, value: &str) -> Option<String> {
        let (value, place) = (without_bom(value), self.entry(index)?);
        if self.is_bracketed {
            let line = &self.text[line_start(self.text, place.start)..];
            let margin = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
            let old = self.nodes[(index + 1) * self.nodes_per_entry() - 1].clone();
            return Some(splice(self.text, old, &indent(value.trim(), margin)));
        }
        let (lines, column) = self.lines_of(index)?;
        let (margin, value) = (" ".repeat(column), value.strip_prefix("---\n").unwrap_or(value));
        let head = if self.is_list { "- ".into() } else { format!("{}:\n{margin}  ", yaml_scalar(&key.into())?) };
        let body = indent(value.strip_suffix('\n').unwrap_or(value), &format!("{margin}  "));
        Some(splice(self.text, lines, &format!("{margin}{head}{body}\n")))
    }

    /// The text without the entry at `index`.
    pub fn remove(&self, index: usize) -> Option<String> {
        if !self.is_bracketed {
            return Some(splice(self.text, self.lines_of(index)?.0, ""));
        }
        let place = self.entry(index)?;
        let comma_after = |entry: Range<usize>| Some(entry.end + self.readable.get(entry.end..)?.find(',')?);
        if self.entry(index + 1).is_some() {
            let comma = comma_after(place.clone())?;
            return Some(splice(&splice(self.text, comma..comma + 1, ""), place, ""));
        }
        let comma = comma_after(self.entry(index.checked_sub(1)?)?).filter(|comma| *comma < place.start)?;
        Some(splice(&splice(self.text, place, ""), comma..comma + 1, ""))
    }

    fn nodes_per_entry(&self) -> usize {
        if self.is_list { 1 } else { 2 }
    }

    fn entry(&self, index: usize) -> Option<Range<usize>> {
        let nodes = self.nodes.chunks(self.nodes_per_entry()).nth(index)?;
        Some(nodes.first()?.start..nodes.last()?.end)
    }

    /// The whole lines of an entry that is not in brackets, and its indentation. Comments below it that are not
    /// indented further belong to the next entry.
    fn lines_of(&self, index: usize) -> Option<(Range<usize>, usize)> {
        let start_of = |index: usize| {
            let mut start = line_start(self.text, self.entry(index)?.start);
            // An item may begin below its dash.
            while self.is_list && !self.text[start..].trim_start_matches(' ').starts_with('-') {
                start = line_start(self.text, start.checked_sub(1)?);
            }
            Some(start.max(self.text.len() - without_bom(self.text).len()))
        };
        let (start, next) = (start_of(index)?, start_of(index + 1).unwrap_or(self.text.len()));
        let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let (column, mut end, mut at) = (indentation(&self.text[start..]), start, start);
        for line in self.text.get(start..next)?.split_inclusive('\n') {
            let is_inside = at == start || indentation(line) > column && !line.trim().is_empty();
            at += line.len();
            if is_inside {
                end = at;
            }
        }
        Some((start..end, column))
    }
}

/// Turns the parser's lines and columns into offsets, in one pass over the text.
struct Offsets<'t> {
    text: &'t str,
    offset: usize,
    place: (usize, usize),
}

impl<'t> Offsets<'t> {
    fn new(text: &'t str) -> Self {
        Self { text, offset: text.len() - without_bom(text).len(), place: (1, 0) }
    }

    /// `marker` must not be before the last one.
    fn of(&mut self, marker: Marker) -> usize {
        while self.place < (marker.line(), marker.col())
            && let Some(next) = self.text[self.offset..].chars().next()
        {
            self.offset += next.len_utf8();
            self.place = if next == '\n' { (self.place.0 + 1, 0) } else { (self.place.0, self.place.1 + 1) };
        }
        self.offset
    }
}

fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |end| end + 1)
}

fn splice(text: &str, old: Range<usize>, new: &str) -> String {
    [&text[..old.start], new, &text[old.end..]].concat()
}

/// `text` with `margin` before each line but the first and the empty ones.
fn indent(text: &str, margin: &str) -> String {
    let margin_of = |index: usize, line: &str| if index == 0 || line == "\n" { "" } else { margin };
    text.split_inclusive('\n').enumerate().flat_map(|(index, line)| [margin_of(index, line), line]).collect()
}

fn yaml_scalar(value: &Json) -> Option<String> {
    Some(serde_yaml::to_string(value).ok()?.trim_end().to_owned())
}
