//! What is particular to Ruby's syntax, as Joni reads it for grok.

use regex_syntax::hir::ClassUnicode;

use super::{Flags, Greed, Group, Item, Node, Parsed, Parser, Repeat, sets};

impl<'s> Parser<'s> {
    /// What follows `(?`.
    pub(super) fn ruby_group(&mut self) -> Parsed<Node> {
        if let Some(name) = self.ruby_name()? {
            return self.capture(Some(name));
        }
        if self.eat("#") {
            return self.take_until(")").map(|_| Node::EMPTY).ok_or_else(|| self.error("end pattern in group"));
        }
        if self.eat("~") {
            let absent = self.group_body(self.flags)?.grouped(Group::Ahead { negated: true });
            let step = Node::Sequence(vec![absent, Node::Class(sets::between(0, char::MAX.into()))]);
            return Ok(step.repeated(Repeat { min: 0, max: None, greed: Greed::Greedy }));
        }
        let flags = self.inline_flags(|letter| match letter {
            'i' => Some(Flags::CASE_INSENSITIVE),
            'x' => Some(Flags::COMMENTS),
            'm' => Some(Flags::DOTALL),
            'u' => Some(Flags::UNICODE_CHARACTER_CLASS),
            _ => None,
        });
        match self.advance() {
            Some(':') => self.group_body(flags),
            // The flags take in the rest of the enclosing group: `a(?i)b|c` means `a(?i:b|c)`.
            Some(')') => self.choice_with(flags),
            Some(_) => Err(self.error("undefined group option")),
            None => Err(self.error("end pattern in group")),
        }
    }

    /// Reads the rest of `\g<name>`.
    pub(super) fn ruby_call(&mut self) -> Parsed<Node> {
        self.offset += 1;
        let name = self.ruby_name()?.unwrap_or_default();
        self.called.push(name.into());
        Ok(Node::Call(name.into()))
    }

    /// Reads `<name>` or `'name'`.
    fn ruby_name(&mut self) -> Parsed<Option<&'s str>> {
        let Some((_, close)) = [("<", ">"), ("'", "'")].into_iter().find(|(open, _)| self.eat(open)) else {
            return Ok(None);
        };
        match self.take_until(close) {
            Some("") => Err(self.error("group name is empty")),
            None => Err(self.error(&format!("invalid group name <{}>", self.rest()))),
            name => Ok(name),
        }
    }

    /// Reads `{1,3}` and its kin. Any other brace is an ordinary character.
    pub(super) fn ruby_interval(&mut self) -> Option<Repeat> {
        let brace = self.offset;
        self.offset += 1;
        let min = self.number(10, 1, 9);
        let is_range = self.eat(",");
        let max = if is_range { self.number(10, 1, 9) } else { min };
        if min.or(max).is_none() || !self.eat("}") {
            self.offset = brace;
            return None;
        }
        let min = min.unwrap_or(0);
        Some(match max {
            Some(max) if max < min => Repeat { min: max, max: Some(min), greed: Greed::Possessive },
            _ if is_range && self.eat("?") => Repeat { min, max, greed: Greed::Lazy },
            _ => Repeat { min, max, greed: Greed::Greedy },
        })
    }

    /// The groups of `\1` or `\k<name>`. A larger number than there are groups is an octal character.
    pub(super) fn ruby_reference(&mut self) -> Parsed<Option<Vec<usize>>> {
        let start = self.offset;
        if self.eat("k")
            && let Some(name) = self.ruby_name()?
        {
            let groups = Some(self.groups_named(name)).filter(|groups| !groups.is_empty());
            return groups.map(Some).ok_or_else(|| self.error(&format!("undefined name <{name}> reference")));
        }
        self.offset = start;
        let group = (!self.rest().starts_with('0')).then(|| self.number(10, 1, 4)).flatten();
        let group = group.map(|group| group as usize).filter(|&group| group <= self.groups.len().max(9));
        if group.is_none() {
            self.offset = start;
        }
        Ok(group.map(|group| vec![group]))
    }

    pub(super) fn ruby_escape(&mut self, letter: char) -> Parsed<Item> {
        let code = match letter {
            'h' | 'H' => return Ok(Item::Set(sets::negated_if(letter == 'H', sets::of(sets::HEX_DIGIT)))),
            'p' | 'P' if self.eat("{") => return self.ruby_property(letter == 'P').map(Item::Set),
            'b' => Some(0x08),
            'v' => Some(0x0b),
            '0'..='7' => {
                self.offset -= 1;
                self.number(8, 1, 3)
            }
            'x' if self.eat("{") => self.braced_code(),
            'x' => Some(self.ruby_bytes()),
            'u' => self.number(16, 4, 4),
            'c' => self.advance().map(|control| u32::from(control) & 0x1f),
            _ => Some(letter.into()),
        };
        code.map(Item::Code).ok_or_else(|| self.error("invalid code point value"))
    }

    /// The rest of `\x41`. Beyond ASCII such escapes are the bytes of one UTF-8 character.
    fn ruby_bytes(&mut self) -> u32 {
        let first = self.number(16, 1, 2).unwrap_or(0);
        let after_first = self.offset;
        let mut bytes = vec![first as u8];
        while bytes.len() < bytes[0].leading_ones() as usize && self.eat(r"\x") {
            bytes.push(self.number(16, 2, 2).unwrap_or(0) as u8);
        }
        str::from_utf8(&bytes).ok().and_then(|text| text.chars().next()).map(u32::from).unwrap_or_else(|| {
            self.offset = after_first;
            first
        })
    }

    fn ruby_property(&mut self, negated: bool) -> Parsed<ClassUnicode> {
        let negated = negated != self.eat("^");
        let name = self.take_until("}").unwrap_or_default();
        let set = sets::unicode_posix(&name.to_ascii_lowercase()).or_else(|| sets::property(name));
        let set = set.ok_or_else(|| self.error(&format!("invalid character property name <{name}>")))?;
        Ok(sets::negated_if(negated, self.folded(set)))
    }

    /// Reads the rest of `[:alpha:]`, if that is what a bracket inside a class begins.
    pub(super) fn ruby_posix_class(&mut self) -> Option<ClassUnicode> {
        let inside = self.rest().strip_prefix(':').filter(|_| !self.is_java || self.flags.has(Flags::GO_SYNTAX))?;
        let written = &inside[..inside.find(|character: char| !character.is_ascii_lowercase() && character != '^')?];
        inside[written.len()..].strip_prefix(":]")?;
        let name = written.trim_start_matches('^');
        // Unlike `\p{Punct}`, the bracket takes in the ASCII symbols.
        let set = if name == "punct" { sets::described(r"[\pP[:punct:]]") } else { sets::unicode_posix(name) }?;
        self.offset += written.len() + ":".len() + ":]".len();
        Some(sets::negated_if(name != written, self.folded(set)))
    }
}
