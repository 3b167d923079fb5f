//! Values as XML and as delimited rows.

use std::borrow::Cow;
use std::fmt::Display;

use quick_xml::events::{BytesDecl, BytesStart, BytesText, Event};

use crate::document::{Arena, Value, json};
use crate::error::Failure;
use crate::failure;

/// The keys and values to write, in order.
pub type Row<'a> = Vec<(&'a str, Value<'a>)>;

/// How a row of cells is written.
pub struct Delimited {
    pub delimiter: u8,
    pub quote: u8,
    /// What stands before a quote inside a cell, if it is not doubled.
    pub escape: Option<u8>,
    pub header: bool,
    pub escape_formulas: bool,
}

impl Delimited {
    /// Appends `row`, with no line end after it.
    pub fn write<'a>(&self, row: &Row<'a>, arena: &'a Arena, out: &mut Vec<u8>) -> Result<(), Failure<'a>> {
        const BUFFER_BYTES: usize = 256;
        let mut builder = csv::WriterBuilder::new();
        builder.buffer_capacity(BUFFER_BYTES).delimiter(self.delimiter).quote(self.quote);
        let mut writer =
            builder.double_quote(self.escape.is_none()).escape(self.escape.unwrap_or(b'\\')).from_writer(&mut *out);
        // Many cells can share one text, and quoting can double it.
        let mut len = 0;
        let mut cell = |value| {
            let text = self.cell(value, arena)?;
            len += 2 * text.len() + size_of::<&str>();
            arena.reserve_buffer(len).map(|()| text)
        };
        if self.header {
            let keys = row.iter().map(|(key, _)| cell(Value::Str(key)));
            writer.write_record(keys.collect::<Result<Vec<_>, _>>()?).map_err(unwritable)?;
        }
        let cells = row.iter().map(|(_, value)| cell(*value));
        writer.write_record(cells.collect::<Result<Vec<_>, _>>()?).map_err(unwritable)?;
        drop(writer);
        out.pop();
        Ok(())
    }

    fn cell<'a>(&self, value: Value<'a>, arena: &'a Arena) -> Result<&'a str, Failure<'a>> {
        let text = match value {
            Value::Null => "",
            Value::Str(text) if self.escape_formulas && is_formula(text) => arena.format(format_args!("'{text}"))?,
            Value::Map(_) | Value::List(_) | Value::Set(_) => {
                let mut text = Vec::new();
                json::write(value, arena, &mut text)?;
                arena.str(&String::from_utf8_lossy(&text))
            }
            _ => value.to_text(arena)?,
        };
        arena.reserve_buffer(text.len())?;
        // The writer escapes quotes, but not the escape character itself.
        Ok(match self.escape.filter(|escape| *escape != self.quote).map(char::from) {
            Some(escape) if text.contains(escape) => arena.str(&text.replace(escape, &format!("{escape}{escape}"))),
            _ => text,
        })
    }
}

fn is_formula(text: &str) -> bool {
    text.len() > 1 && text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err()
}

/// How an XML document is written.
pub struct Xml {
    pub root: String,
    pub namespace: Option<String>,
    /// One name for all elements, and the attribute that takes the key.
    pub template: Option<(String, String)>,
    pub declaration: bool,
    pub single_key_is_root: bool,
}

struct XmlWriter<'w, 'a> {
    format: &'w Xml,
    arena: &'a Arena,
    events: quick_xml::Writer<&'w mut Vec<u8>>,
}

impl Xml {
    /// Appends `row` as the children of the outermost element.
    pub fn write<'a>(&self, row: &Row<'a>, arena: &'a Arena, out: &mut Vec<u8>) -> Result<(), Failure<'a>> {
        let mut writer = XmlWriter { format: self, arena, events: quick_xml::Writer::new(out) };
        if self.declaration {
            writer.event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        }
        let start =
            |name| BytesStart::new(xml_name(name)).with_attributes(self.namespace.as_deref().map(|uri| ("xmlns", uri)));
        match row[..] {
            [(key, value)] if self.single_key_is_root => writer.element(start(key), |writer| writer.content(value, 0)),
            _ => writer.element(start(&self.root), |writer| writer.children(row, 0)),
        }
    }
}

impl<'a> XmlWriter<'_, 'a> {
    fn event(&mut self, event: Event<'_>) -> Result<(), Failure<'a>> {
        self.events.write_event(event).map_err(unwritable)?;
        self.arena.reserve_buffer(self.events.get_ref().len())
    }

    /// `text`, if there is room for it once each of its characters has become an entity.
    fn with_room(&self, text: &'a str) -> Result<&'a str, Failure<'a>> {
        let special = text.bytes().filter(|byte| *byte < b' ' || b"<>&'\"".contains(byte)).count();
        self.arena.reserve_buffer(self.events.get_ref().len() + text.len() + 10 * special).map(|()| text)
    }

    fn element(
        &mut self,
        start: BytesStart<'_>,
        content: impl FnOnce(&mut Self) -> Result<(), Failure<'a>>,
    ) -> Result<(), Failure<'a>> {
        self.event(Event::Start(start.borrow()))?;
        content(self)?;
        self.event(Event::End(start.to_end()))
    }

    fn children(&mut self, row: &Row<'a>, depth: usize) -> Result<(), Failure<'a>> {
        for (key, value) in row.iter().flat_map(|(key, value)| value.items().map(move |item| (*key, item))) {
            // The name is kept until its element ends.
            let _held = self.arena.hold(self.with_room(key)?.len())?;
            let start = match &self.format.template {
                Some((name, attribute)) => {
                    BytesStart::new(xml_name(name)).with_attributes([(&*xml_name(attribute), &*xml_text(key))])
                }
                None => BytesStart::new(xml_name(key)),
            };
            self.element(start, |writer| writer.content(value, depth + 1))?;
        }
        Ok(())
    }

    fn content(&mut self, value: Value<'a>, depth: usize) -> Result<(), Failure<'a>> {
        self.arena.descend(depth, 1)?;
        match value {
            Value::Null => Ok(()),
            Value::Map(map) => self.children(&map.sorted_by_text()?, depth),
            Value::List(_) => self.children(&vec![("item", value)], depth),
            _ => self.event(Event::Text(BytesText::new(&xml_text(self.with_room(value.to_text(self.arena)?)?)))),
        }
    }
}

fn xml_name(key: &str) -> Cow<'_, str> {
    let is_letter = |letter: char| letter.is_alphabetic() && !('\u{80}'..'\u{c0}').contains(&letter) || letter == '_';
    let is_foreign = |letter: char| !is_letter(letter) && !matches!(letter, '0'..='9' | '-' | '.');
    let name = if key.contains(is_foreign) { key.replace(is_foreign, "_").into() } else { Cow::from(key) };
    if name.starts_with(is_letter) { name } else { format!("_{name}").into() }
}

/// XML 1.0 cannot hold most control characters, even escaped.
fn xml_text(text: &str) -> Cow<'_, str> {
    let is_illegal = |letter| matches!(letter, ..'\t' | '\u{b}' | '\u{c}' | '\u{e}'..' ' | '\u{fffe}' | '\u{ffff}');
    if text.contains(is_illegal) { text.replace(is_illegal, "\u{fffd}").into() } else { text.into() }
}

fn unwritable<'a>(error: impl Display + 'a) -> Failure<'a> {
    failure!(ILLEGAL_ARGUMENT, "cannot serialize: {error}")
}
