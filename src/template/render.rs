//! Template parts into text.

use std::fmt::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Escaping;
use super::parse::Part;
use super::variable::{Scope, Variable};
use crate::document::{Document, List, Text, Value, json, leave_to_opensearch};
use crate::error::Failure;

pub(super) struct Renderer<'d, 'a> {
    pub doc: &'d Document<'a>,
    pub escaping: Escaping,
}

impl<'a> Renderer<'_, 'a> {
    pub fn write(&self, parts: &[Part], scope: Option<&Scope<'_, 'a>>, out: &mut Text) -> Result<(), Failure<'a>> {
        let (doc, arena) = (self.doc, self.doc.arena());
        arena.spend(parts.len() + 1)?;
        for part in parts {
            match part {
                Part::Text(text) => out.write_str(text)?,
                Part::Variable { name, escaped } => {
                    let escaping = if *escaped { self.escaping } else { Escaping::None };
                    self.write_value(name.value(doc, scope)?, escaping, out)?;
                }
                Part::Section { name, inverted: true, body } => {
                    if section_values(name.value(doc, scope)?).next().is_none() {
                        self.write(body, scope, out)?;
                    }
                }
                Part::Section { name, inverted: false, body } => {
                    for value in section_values(self.items_of(name, scope)?) {
                        self.write(body, Some(&Scope { value, outer: scope }), out)?;
                    }
                }
                Part::ToJson(name) => match name.value(doc, scope)? {
                    value @ (Value::Map(_) | Value::List(_) | Value::Set(_)) => {
                        let mut text = Vec::new();
                        json::write_in_java_order(value, arena, &mut text)?;
                        out.write_str(&String::from_utf8_lossy(&text))?;
                    }
                    value => self.write_value(value, Escaping::None, out)?,
                },
                Part::Join { name, text, delimiter } => {
                    // Where there is no list, Elasticsearch leaves the section's text as it is.
                    let unchanged = || List::of(arena, [arena.str(text)]);
                    for (index, item) in items(self.items_of(name, scope)?).unwrap_or_else(unchanged).iter().enumerate()
                    {
                        write!(out, "{}{item}", if index > 0 { delimiter } else { "" })?;
                    }
                }
                Part::Url(body) => write_form_encoded(arena.text(|inner| self.write(body, scope, inner))?, out)?,
            }
        }
        Ok(())
    }

    /// The value of a name whose items are rendered one by one.
    fn items_of(&self, name: &Variable, scope: Option<&Scope<'_, 'a>>) -> Result<Value<'a>, Failure<'a>> {
        let value = name.value(self.doc, scope)?;
        if self.doc.follows_opensearch() && items(value).is_some_and(|list| list.contains(Value::Null)) {
            return Err(leave_to_opensearch("a template that loops over a null"));
        }
        Ok(value)
    }

    fn write_value(&self, value: Value<'a>, escaping: Escaping, out: &mut Text) -> Result<(), Failure<'a>> {
        let text = match (value, items(value)) {
            (Value::Null, _) => return Ok(()),
            (Value::Str(text), _) => text,
            // Elasticsearch shows a list to mustache as a map from index to item.
            (_, Some(list)) => self.doc.arena().text(|out| {
                out.write_char('{')?;
                for (index, item) in list.iter().enumerate() {
                    write!(out, "{}{index}={item}", if index > 0 { ", " } else { "" })?;
                }
                Ok(out.write_char('}')?)
            })?,
            (Value::Time(time), _) if escaping != Escaping::Form => return Ok(write!(out, "{time}")?),
            _ => value.to_text(self.doc.arena())?,
        };
        Ok(match escaping {
            Escaping::None => out.write_str(text),
            Escaping::Json => json::escape(text, |piece| out.write_str(piece)),
            Escaping::Form => write_form_encoded(text, out),
        }?)
    }
}

/// The items of a list or a set.
pub(super) fn items(value: Value<'_>) -> Option<&List<'_>> {
    match value {
        Value::Set(set) => Some(List::of(set.arena(), set.in_java_order().map(|entry| entry.key))),
        _ => value.as_list(),
    }
}

/// The values for which a section is rendered.
fn section_values(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let list = items(value);
    let is_false = matches!(value, Value::Null | Value::Bool(false) | Value::Str(""));
    list.into_iter().flat_map(List::iter).chain((list.is_none() && !is_false).then_some(value))
}

/// Java's `URLEncoder`.
fn write_form_encoded(text: &str, out: &mut Text) -> fmt::Result {
    const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'*');
    utf8_percent_encode(text, ENCODED).try_for_each(|piece| out.write_str(if piece == "%20" { "+" } else { piece }))
}
