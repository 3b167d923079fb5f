//! JSON text into arena values. Strings without escapes are borrowed from the text.

use std::cell::Cell;

use wide::u8x16;

use super::MAX_COPIED_DEPTH;
use super::error::{Problem, SyntaxError};
use super::plain::{plain_in, plain_len};
use super::quotes::copy_unescaping;
use crate::document::map::Escaped;
use crate::document::{Arena, Key, List, MAX_DEPTH, Map, Value};
use crate::text::block::BLOCK;

/// Reads a text that holds exactly one value.
pub fn read<'a>(text: &'a str, arena: &'a Arena) -> Result<Value<'a>, SyntaxError<'a>> {
    let mut reader = Reader::new(text, arena);
    let value = reader.next_value()?;
    if reader.is_at_end() { Ok(value) } else { Err(reader.error(Problem::TrailingText)) }
}

/// Reads values one after another. Like Elasticsearch, it skips comments and refuses a key that stands twice.
pub struct Reader<'a> {
    text: &'a str,
    /// What is still to be read.
    rest: &'a str,
    arena: &'a Arena,
    allow_duplicate_keys: bool,
    /// Kept aside, so that the result of each step of reading fits in registers.
    problem: Problem<'a>,
    /// Counts what keeps a text from being copied in the place of its value: whatever would be written otherwise, such
    /// as a blank, and lists, which do not tell when they change.
    irregularities: usize,
}

impl<'a> Reader<'a> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'a str, arena: &'a Arena) -> Self {
        arena.expect_strings_of(text);
        Self { text, rest: text, arena, allow_duplicate_keys: false, problem: Problem::Value, irregularities: 0 }
    }

    /// Lets the last of several equal keys win.
    pub fn allow_duplicate_keys(self, allow_duplicate_keys: bool) -> Self {
        Self { allow_duplicate_keys, ..self }
    }

    /// The next value.
    pub fn next_value(&mut self) -> Result<Value<'a>, SyntaxError<'a>> {
        let value = Cell::default();
        self.value(0, None, &value).map(|()| value.get()).ok_or_else(|| self.error(self.problem))
    }

    /// Whether only blanks and comments are left.
    pub fn is_at_end(&mut self) -> bool {
        self.next_token().is_none()
    }

    fn error(&self, problem: Problem<'a>) -> SyntaxError<'a> {
        SyntaxError { problem, text: self.text, offset: self.text.len() - self.rest.len() }
    }

    #[cold]
    fn fail<T>(&mut self, problem: Problem<'a>) -> Option<T> {
        self.problem = problem;
        None
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.rest.as_bytes().first().copied()
    }

    #[inline(always)]
    fn advance(&mut self, len: usize) {
        self.rest = &self.rest[len..];
    }

    /// What has been read since `start` was the rest.
    #[inline(always)]
    fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }

    /// Moves to the first byte of the next token.
    #[inline(always)]
    fn next_token(&mut self) -> Option<u8> {
        match self.peek()? {
            byte @ (b'0'.. | b'"' | b',') => Some(byte),
            _ => self.skip_blanks(),
        }
    }

    #[inline(never)]
    fn skip_blanks(&mut self) -> Option<u8> {
        loop {
            let len = match self.rest.as_bytes() {
                [b' ' | b'\n' | b'\r' | b'\t', ..] => Some(1),
                rest @ [b'/', b'/', ..] => memchr::memchr(b'\n', rest).or(Some(rest.len())),
                [b'/', b'*', body @ ..] => memchr::memmem::find(body, b"*/").map(|len| len + 4),
                _ => None,
            };
            let Some(len) = len else { return self.peek() };
            self.advance(len);
            self.irregularities += 1;
        }
    }

    /// Moves past `token` if it is next, after any blanks.
    #[inline(always)]
    fn eat(&mut self, token: char) -> bool {
        self.skip(token) || self.next_token() == Some(token as u8) && self.skip(token)
    }

    /// Moves past `letter` if it is the very next.
    #[inline(always)]
    fn skip(&mut self, letter: char) -> bool {
        self.rest.strip_prefix(letter).map(|rest| self.rest = rest).is_some()
    }

    /// Reads a value of the object `holder` straight into its place, since one that is returned is slow to copy there.
    #[inline(always)]
    fn value(&mut self, depth: usize, holder: Option<&'a Map<'a>>, place: &Cell<Value<'a>>) -> Option<()> {
        if self.eat('"') {
            return self.string(holder).map(|text| place.set(Value::Str(text)));
        }
        match self.peek() {
            Some(b'{') => place.set(Value::Map(self.object(depth, holder)?)),
            Some(b'[') => place.set(Value::List(self.array(depth)?)),
            Some(b'-' | b'0'..=b'9') => self.number(place)?,
            Some(b't') => self.word("true").map(|()| place.set(Value::Bool(true)))?,
            Some(b'f') => self.word("false").map(|()| place.set(Value::Bool(false)))?,
            _ => self.word("null").map(|()| place.set(Value::Null))?,
        }
        Some(())
    }

    #[inline(always)]
    fn word(&mut self, word: &str) -> Option<()> {
        match self.rest.strip_prefix(word) {
            Some(after) if !after.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) => {
                self.rest = after;
                Some(())
            }
            _ => self.fail(Problem::Value),
        }
    }

    #[inline]
    fn open(&mut self, depth: usize) -> Option<()> {
        if depth >= MAX_DEPTH {
            return self.fail(Problem::TooDeep);
        }
        self.advance(1);
        Some(())
    }

    #[inline]
    fn within_budget(&mut self) -> Option<()> {
        self.arena.spend(1).ok().or_else(|| self.fail(Problem::TooLarge))
    }

    #[inline(never)]
    fn object(&mut self, depth: usize, outer: Option<&'a Map<'a>>) -> Option<&'a Map<'a>> {
        let (start, irregularities) = (self.rest, self.irregularities);
        self.open(depth)?;
        let map = Map::new(self.arena);
        if !self.eat('}') {
            self.members(depth, map)?;
        }
        self.irregularities += usize::from(depth >= MAX_COPIED_DEPTH);
        if self.irregularities == irregularities {
            map.set_json(self.since(start), outer);
        }
        Some(map)
    }

    #[inline(always)]
    fn members(&mut self, depth: usize, map: &'a Map<'a>) -> Option<()> {
        loop {
            if !self.eat('"') {
                return self.fail(Problem::FieldName);
            }
            let key = self.key()?;
            let after_key = self.rest;
            if !self.eat(':') {
                return self.fail(Problem::Colon);
            }
            let (place, earlier) = map.cell_to_write(key);
            let is_duplicate = earlier.is_some();
            self.value(depth + 1, Some(map), place)?;
            if is_duplicate {
                self.irregularities += 1;
                if !self.allow_duplicate_keys {
                    self.rest = after_key;
                    return self.fail(Problem::Duplicate(key.as_str()));
                }
            }
            self.within_budget()?;
            if !self.eat(',') {
                return if self.eat('}') { Some(()) } else { self.fail(Problem::ObjectComma) };
            }
        }
    }

    #[inline(never)]
    fn array(&mut self, depth: usize) -> Option<&'a List<'a>> {
        self.open(depth)?;
        self.irregularities += 1;
        let list = List::new(self.arena);
        if self.eat(']') {
            return Some(list);
        }
        loop {
            list.push(Value::Null);
            self.value(depth + 1, None, list.cells().last()?)?;
            self.within_budget()?;
            if !self.eat(',') {
                return if self.eat(']') { Some(list) } else { self.fail(Problem::ArrayComma) };
            }
        }
    }

    /// Reads on from just after the opening quote.
    #[inline(always)]
    fn key(&mut self) -> Option<Key<'a>> {
        if let Some(block) = self.rest.as_bytes().first_chunk()
            && let len @ ..BLOCK = plain_in(u8x16::from_array(*block))
            && let Some(text) = self.string_of(len)
        {
            return Some(Key::at_start_of(block, text));
        }
        self.string(None).map(Key::new)
    }

    /// Reads on from just after the opening quote.
    #[inline(always)]
    fn string(&mut self, holder: Option<&'a Map<'a>>) -> Option<&'a str> {
        self.string_of(plain_len(self.rest.as_bytes())).or_else(|| self.escaped_string(holder))
    }

    /// The next `len` bytes, if the closing quote follows them.
    #[inline(always)]
    fn string_of(&mut self, len: usize) -> Option<&'a str> {
        self.rest.as_bytes().get(len).filter(|byte| **byte == b'"')?;
        let (text, after) = self.rest.split_at_checked(len)?;
        self.rest = after.strip_prefix('"')?;
        Some(text)
    }

    #[inline(never)]
    fn escaped_string(&mut self, holder: Option<&'a Map<'a>>) -> Option<&'a str> {
        let (from_quote, irregularities) = (&self.text[self.text.len() - self.rest.len() - 1..], self.irregularities);
        let text = self.arena.text_of_bytes(|out| self.unescape(out))?;
        if let Some(holder) = holder.filter(|_| self.irregularities == irregularities) {
            holder.offer_escaped(Escaped { text, json: self.since(from_quote) });
        }
        Some(text)
    }

    fn unescape(&mut self, out: &mut Vec<u8>) -> Option<()> {
        loop {
            let left = copy_unescaping(self.rest.as_bytes(), out).len();
            self.advance(self.rest.len() - left);
            if self.skip('"') {
                return Some(());
            } else if !self.skip('\\') {
                return self.fail(Problem::InString);
            }
            match self.escape()? {
                letter if letter.is_ascii() => out.push(letter as u8),
                letter => out.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
    }

    /// Reads on from just after a backslash.
    #[inline]
    fn escape(&mut self) -> Option<char> {
        self.irregularities += usize::from(matches!(self.peek(), Some(b'/' | b'u')));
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
        self.advance(1);
        Some(letter)
    }

    /// Half of a surrogate pair cannot be held in UTF-8, and becomes U+FFFD.
    fn unicode_escape(&mut self) -> Option<char> {
        let unit_at = |text: &str| {
            let digits = text.as_bytes().first_chunk::<4>()?;
            digits.iter().try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16))
        };
        self.advance(1);
        let first = unit_at(self.rest).or_else(|| self.fail(Problem::HexDigit))?;
        self.advance(4);
        let second = self.rest.strip_prefix("\\u").and_then(unit_at);
        let letter = char::decode_utf16([first].into_iter().chain(second)).next()?;
        let letter = letter.unwrap_or(char::REPLACEMENT_CHARACTER);
        self.advance(6 * (letter.len_utf16() - 1));
        Some(letter)
    }

    #[inline(never)]
    fn number(&mut self, place: &Cell<Value<'a>>) -> Option<()> {
        /// So many digits, with or without a sign, always fit a `Long`.
        const SAFE_LEN: usize = 18;
        let (start, is_negative) = (self.rest, self.skip('-'));
        if matches!(self.rest.as_bytes(), [b'0', b'0'..=b'9', ..]) {
            return self.fail(Problem::LeadingZero);
        }
        let magnitude = self.digits()?;
        let whole_len = start.len() - self.rest.len();
        if self.skip('.') {
            self.digits()?;
        }
        if self.skip('e') || self.skip('E') {
            _ = self.skip('+') || self.skip('-');
            self.digits()?;
        }
        let text = self.since(start);
        self.irregularities += usize::from(text.len() > whole_len || is_negative && magnitude == 0);
        if text.len() > whole_len {
            let finite = text.parse().ok().filter(|value: &f64| value.is_finite());
            place.set(finite.map_or(Value::BigDecimal(text), Value::Double));
        } else if whole_len > SAFE_LEN {
            place.set(text.parse().map_or(Value::BigInteger(text), Value::integer));
        } else {
            place.set(Value::integer(if is_negative { -magnitude } else { magnitude }));
        }
        Some(())
    }

    /// Moves past one or more digits, and returns their value, which wraps around if it is too large.
    #[inline(always)]
    fn digits(&mut self) -> Option<i64> {
        let digits = self.rest.bytes().take_while(u8::is_ascii_digit);
        let (count, value) = digits.fold((0, 0_i64), |(count, value), digit| {
            (count + 1, value.wrapping_mul(10).wrapping_add((digit - b'0').into()))
        });
        self.advance(count);
        if count == 0 { self.fail(Problem::Digit) } else { Some(value) }
    }
}
