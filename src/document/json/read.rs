//! JSON text into arena values. Strings without escapes are borrowed from the text.

use super::error::{Problem, SyntaxError};
use super::plain::{Swap, copy_plain, plain_len};
use crate::document::{Arena, List, MAX_DEPTH, Map, Value};

/// Reads a text that holds exactly one value.
pub fn read<'a>(text: &'a str, arena: &'a Arena) -> Result<Value<'a>, SyntaxError<'a>> {
    let mut reader = Reader::new(text, arena);
    let value = reader.next_value()?;
    if reader.is_at_end() { Ok(value) } else { Err(reader.error(Problem::TrailingText)) }
}

/// Reads values one after another. Like Elasticsearch, it skips comments and refuses a key that stands twice.
pub struct Reader<'a> {
    text: &'a str,
    offset: usize,
    arena: &'a Arena,
    allow_duplicate_keys: bool,
    /// Kept aside, so that the result of each step of reading fits in registers.
    problem: Problem<'a>,
}

impl<'a> Reader<'a> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'a str, arena: &'a Arena) -> Self {
        arena.expect_strings_of(text);
        Self { text, offset: 0, arena, allow_duplicate_keys: false, problem: Problem::Value }
    }

    /// Lets the last of several equal keys win.
    pub fn allow_duplicate_keys(self, allow_duplicate_keys: bool) -> Self {
        Self { allow_duplicate_keys, ..self }
    }

    /// The next value.
    pub fn next_value(&mut self) -> Result<Value<'a>, SyntaxError<'a>> {
        self.value(0).ok_or_else(|| self.error(self.problem))
    }

    /// Whether only blanks and comments are left.
    pub fn is_at_end(&mut self) -> bool {
        self.next_token().is_none()
    }

    fn error(&self, problem: Problem<'a>) -> SyntaxError<'a> {
        SyntaxError { problem, text: self.text, offset: self.offset }
    }

    #[cold]
    fn fail<T>(&mut self, problem: Problem<'a>) -> Option<T> {
        self.problem = problem;
        None
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    /// Moves to the first byte of the next token.
    #[inline(always)]
    fn next_token(&mut self) -> Option<u8> {
        loop {
            match self.peek()? {
                byte @ (b'0'.. | b'"' | b',') => return Some(byte),
                b' ' | b'\n' | b'\r' | b'\t' => self.offset += 1,
                b'/' if self.skip_comment() => {}
                byte => return Some(byte),
            }
        }
    }

    #[cold]
    fn skip_comment(&mut self) -> bool {
        let len = match self.rest() {
            rest @ [_, b'/', ..] => memchr::memchr(b'\n', rest).or(Some(rest.len())),
            [_, b'*', body @ ..] => memchr::memmem::find(body, b"*/").map(|len| len + 4),
            _ => None,
        };
        self.offset += len.unwrap_or(0);
        len.is_some()
    }

    #[inline(always)]
    fn eat(&mut self, token: u8) -> bool {
        let found = self.peek() == Some(token) || self.next_token() == Some(token);
        if found {
            self.offset += 1;
        }
        found
    }

    #[inline(always)]
    fn value(&mut self, depth: usize) -> Option<Value<'a>> {
        if self.eat(b'"') { self.string().map(Value::Str) } else { self.other_value(depth) }
    }

    #[inline(always)]
    fn other_value(&mut self, depth: usize) -> Option<Value<'a>> {
        match self.peek() {
            Some(b'{') => self.object(depth).map(Value::Map),
            Some(b'[') => self.array(depth).map(Value::List),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b't') => self.word("true", Value::Bool(true)),
            Some(b'f') => self.word("false", Value::Bool(false)),
            _ => self.word("null", Value::Null),
        }
    }

    #[inline]
    fn word(&mut self, word: &str, value: Value<'a>) -> Option<Value<'a>> {
        match self.rest().strip_prefix(word.as_bytes()) {
            Some(after) if !after.first().is_some_and(u8::is_ascii_alphanumeric) => {
                self.offset += word.len();
                Some(value)
            }
            _ => self.fail(Problem::Value),
        }
    }

    #[inline]
    fn open(&mut self, depth: usize) -> Option<()> {
        if depth >= MAX_DEPTH {
            return self.fail(Problem::TooDeep);
        }
        self.offset += 1;
        Some(())
    }

    #[inline]
    fn within_budget(&mut self) -> Option<()> {
        self.arena.spend(1).ok().or_else(|| self.fail(Problem::TooLarge))
    }

    #[inline(never)]
    fn object(&mut self, depth: usize) -> Option<&'a Map<'a>> {
        self.open(depth)?;
        let map = Map::new(self.arena);
        if self.eat(b'}') {
            return Some(map);
        }
        loop {
            if !self.eat(b'"') {
                return self.fail(Problem::FieldName);
            }
            let key = self.string()?;
            let after_key = self.offset;
            if !self.eat(b':') {
                return self.fail(Problem::Colon);
            }
            let replaced = match self.eat(b'"') {
                true => map.insert(key, self.string()?),
                false => map.insert(key, self.other_value(depth + 1)?),
            };
            if replaced.is_some() && !self.allow_duplicate_keys {
                self.offset = after_key;
                return self.fail(Problem::Duplicate(key));
            }
            self.within_budget()?;
            if !self.eat(b',') {
                return if self.eat(b'}') { Some(map) } else { self.fail(Problem::ObjectComma) };
            }
        }
    }

    #[inline(never)]
    fn array(&mut self, depth: usize) -> Option<&'a List<'a>> {
        self.open(depth)?;
        let list = List::new(self.arena);
        if self.eat(b']') {
            return Some(list);
        }
        loop {
            list.push(self.value(depth + 1)?);
            self.within_budget()?;
            if !self.eat(b',') {
                return if self.eat(b']') { Some(list) } else { self.fail(Problem::ArrayComma) };
            }
        }
    }

    /// Reads on from just after the opening quote.
    #[inline(always)]
    fn string(&mut self) -> Option<&'a str> {
        let (start, end) = (self.offset, self.offset + plain_len(self.rest()));
        if self.text.as_bytes().get(end) != Some(&b'"') {
            return self.escaped_string();
        }
        self.offset = end + 1;
        self.text.get(start..end)
    }

    #[inline(never)]
    fn escaped_string(&mut self) -> Option<&'a str> {
        self.arena.text_of_bytes(|out| self.unescape(out))
    }

    #[inline(never)]
    fn unescape(&mut self, out: &mut Vec<u8>) -> Option<()> {
        loop {
            // JSON inside a string has an escaped quote every few bytes.
            let quote = |pair| (pair == *br#"\""#).then_some(Swap { bytes: [b'"', 0], given: 1, taken: 2 });
            let rest = copy_plain(self.rest(), out, quote);
            self.offset = self.text.len() - rest.len();
            match rest {
                [b'"', ..] => {
                    self.offset += 1;
                    return Some(());
                }
                [b'\\', ..] => out.extend_from_slice(self.escape()?.encode_utf8(&mut [0; 4]).as_bytes()),
                _ => return self.fail(Problem::InString),
            }
        }
    }

    #[inline]
    fn escape(&mut self) -> Option<char> {
        self.offset += 1;
        let letter = match self.peek() {
            Some(byte @ (b'"' | b'\\' | b'/')) => char::from(byte),
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'u') => return self.unicode_escape(),
            _ => return self.fail(Problem::Escape),
        };
        self.offset += 1;
        Some(letter)
    }

    /// Half of a surrogate pair cannot be held in UTF-8, and becomes U+FFFD.
    fn unicode_escape(&mut self) -> Option<char> {
        let unit_at = |bytes: &[u8]| {
            let digits = bytes.first_chunk::<4>()?;
            digits.iter().try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16))
        };
        self.offset += 1;
        let first = unit_at(self.rest()).or_else(|| self.fail(Problem::HexDigit))?;
        self.offset += 4;
        let second = self.rest().strip_prefix(b"\\u").and_then(unit_at);
        let letter = char::decode_utf16([first].into_iter().chain(second)).next()?;
        let letter = letter.unwrap_or(char::REPLACEMENT_CHARACTER);
        self.offset += 6 * (letter.len_utf16() - 1);
        Some(letter)
    }

    #[inline(never)]
    fn number(&mut self) -> Option<Value<'a>> {
        let start = self.offset;
        self.skip(b"-");
        if matches!(self.rest(), [b'0', b'0'..=b'9', ..]) {
            return self.fail(Problem::LeadingZero);
        }
        self.digits()?;
        let whole_end = self.offset;
        if self.skip(b".") {
            self.digits()?;
        }
        if self.skip(b"eE") {
            self.skip(b"+-");
            self.digits()?;
        }
        let text = &self.text[start..self.offset];
        Some(if self.offset == whole_end {
            text.parse().map_or(Value::BigInteger(text), Value::integer)
        } else {
            text.parse().ok().filter(|value: &f64| value.is_finite()).map_or(Value::BigDecimal(text), Value::Double)
        })
    }

    #[inline]
    fn skip(&mut self, one_of: &[u8]) -> bool {
        let found = self.peek().is_some_and(|byte| one_of.contains(&byte));
        self.offset += usize::from(found);
        found
    }

    #[inline]
    fn digits(&mut self) -> Option<()> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.offset += count;
        if count == 0 { self.fail(Problem::Digit) } else { Some(()) }
    }
}
