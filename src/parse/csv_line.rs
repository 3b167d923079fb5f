//! One line of CSV, read by Elasticsearch's rules, which are stricter about quotes than most.

use crate::text::block::{BLOCK, first_block, positions};

/// How the cells of a line are written.
#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    pub separator: char,
    pub quote: char,
    /// Strips spaces and tabs around cells that have no quotes, except at the very end of the line.
    pub trim: bool,
}

/// One cell, without the quotes around it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cell<'t> {
    pub text: &'t str,
    /// Whether it has quotes inside, each of which is still doubled.
    pub has_quotes: bool,
}

/// What is wrong with a line. Positions count UTF-16 units, as in Java.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum CsvError {
    #[error("Unmatched quote")]
    UnmatchedQuote,
    #[error("Illegal character inside unquoted field at {0}")]
    InsideUnquoted(usize),
    #[error("character '{0}' after quoted field at {1}")]
    AfterQuoted(char, usize),
}

/// Reads cells on demand, so that mistakes beyond the last one wanted do not count.
pub struct Cells<'t> {
    dialect: Dialect,
    line: &'t str,
    rest: &'t str,
    /// Where the next cell's text begins. As in Elasticsearch, it falls behind by the length of an untrimmed blank cell.
    start: usize,
    after_quoted: bool,
}

impl<'t> Cells<'t> {
    /// Starts at the first cell.
    pub fn new(line: &'t str, dialect: Dialect) -> Self {
        Self { dialect, line, rest: line, start: 0, after_quoted: false }
    }

    /// The next cell. A line that ends with a separator has no cell after it.
    #[inline]
    pub fn read(&mut self) -> Result<Option<Cell<'t>>, CsvError> {
        self.plain().map_or_else(|| self.any(), |text| Ok(Some(Cell { text, has_quotes: false })))
    }

    /// The next cell if a separator ends it, and it has no quote and no blank at either end, as nearly all are.
    #[inline(always)]
    fn plain(&mut self) -> Option<&'t str> {
        let Dialect { separator, quote, .. } = self.dialect;
        if self.after_quoted || self.start != self.offset() || !separator.is_ascii() || !quote.is_ascii() {
            return None;
        }
        let len =
            self.rest.as_bytes().chunks(BLOCK).map(first_block).zip((0..).step_by(BLOCK)).find_map(|(block, at)| {
                let ends = [separator as u8, quote as u8, b'\n', b'\r'].map(|end| positions(block, end));
                Some(ends[0] | ends[1] | ends[2] | ends[3])
                    .filter(|ends| *ends != 0)
                    .map(|ends| at + ends.trailing_zeros() as usize)
            })?;
        let (text, after) = self.rest.split_at_checked(len)?;
        let is_blank = |byte: Option<&u8>| matches!(byte, Some(b' ' | b'\t'));
        let is_bare = !is_blank(text.as_bytes().first()) && !is_blank(text.as_bytes().last()) && separator != quote;
        after.as_bytes().first().filter(|end| is_bare && **end == separator as u8)?;
        self.rest = &after[1..];
        self.start = self.offset();
        Some(text)
    }

    #[inline(never)]
    fn any(&mut self) -> Result<Option<Cell<'t>>, CsvError> {
        let Dialect { separator, quote, trim } = self.dialect;
        if std::mem::take(&mut self.after_quoted) {
            self.skip_blanks();
            self.expect_separator()?;
        }
        self.skip_blanks();
        if trim {
            self.start = self.offset();
        }
        match self.rest.chars().next() {
            None => Ok(None),
            Some(first) if first == quote => self.quoted().map(Some),
            Some(first) if first == separator => {
                self.rest = &self.rest[separator.len_utf8()..];
                self.start = self.line.ceil_char_boundary(self.start + 1);
                Ok(Some(Cell { text: "", has_quotes: false }))
            }
            Some(first) => self.unquoted(first).map(|text| Some(Cell { text, has_quotes: false })),
        }
    }

    fn unquoted(&mut self, first: char) -> Result<&'t str, CsvError> {
        let Dialect { separator, quote, trim } = self.dialect;
        let is_plain = |next: char| next != separator && next != quote && next != '\n' && next != '\r';
        self.rest = self.rest[first.len_utf8()..].trim_start_matches(is_plain);
        let text = &self.line[self.start..self.offset()];
        let is_last = self.rest.is_empty();
        self.expect_separator().map_err(|_| CsvError::InsideUnquoted(self.position()))?;
        Ok(if trim && !is_last { text.trim_end_matches([' ', '\t']) } else { text })
    }

    fn quoted(&mut self) -> Result<Cell<'t>, CsvError> {
        let quote = self.dialect.quote;
        let (start, mut has_quotes) = (self.offset() + quote.len_utf8(), false);
        while let Some(inside) = self.rest.strip_prefix(quote) {
            has_quotes = self.offset() > start;
            self.rest = inside.split_once(quote).ok_or(CsvError::UnmatchedQuote)?.1;
        }
        let text = &self.line[start..self.offset() - quote.len_utf8()];
        self.after_quoted = self.rest.starts_with([' ', '\t']);
        if !self.after_quoted {
            self.expect_separator()?;
        }
        Ok(Cell { text, has_quotes })
    }

    fn expect_separator(&mut self) -> Result<(), CsvError> {
        match self.rest.chars().next() {
            Some(other) if other != self.dialect.separator => {
                return Err(CsvError::AfterQuoted(other, self.position()));
            }
            next => self.rest = &self.rest[next.map_or(0, char::len_utf8)..],
        }
        self.start = self.offset();
        Ok(())
    }

    fn skip_blanks(&mut self) {
        let Dialect { separator, quote, .. } = self.dialect;
        self.rest =
            self.rest.trim_start_matches(|next| matches!(next, ' ' | '\t') && next != separator && next != quote);
    }

    fn offset(&self) -> usize {
        self.line.len() - self.rest.len()
    }

    fn position(&self) -> usize {
        self.line[..self.offset()].encode_utf16().count()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn plain_cells_are_read_as_any_are(
            line in r#"([a-cé]{1,20}|,|,|[ \t"\n;\x00]){0,12}"#,
            (separator, quote) in prop::sample::select(&[(',', '"'), ('\t', '"'), (' ', ';'), (',', ','), ('é', '"'), ('\0', '"')]),
            trim: bool,
        ) {
            let dialect = Dialect { separator, quote, trim };
            let (mut quick, mut plain) = (Cells::new(&line, dialect), Cells::new(&line, dialect));
            loop {
                let cell = plain.any();
                prop_assert_eq!(quick.read(), cell);
                let Ok(Some(_)) = cell else { break };
            }
        }
    }

    #[test]
    fn usual_cells_are_plain() {
        let mut cells =
            Cells::new("1,,a cell of more than a block,\"x\"", Dialect { separator: ',', quote: '"', trim: false });
        assert_eq!([(); 4].map(|()| cells.plain()), [Some("1"), Some(""), Some("a cell of more than a block"), None]);
    }
}
