use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::processors::extract::{gather, source_text};
use crate::processors::prelude::*;

const MAX_DEPTH: usize = 256;

#[derive(Deserialize, JsonSchema)]
struct Xml {
    /// The field to read.
    field: FieldPath,
    /// Where the result goes.
    target_field: Option<FieldPath>,
    /// Put the root element at the top of the document, instead of in `target_field`.
    #[serde(default)]
    add_to_root: bool,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

fn build(xml: Xml, _: &mut Env<'_>) -> Result<Xml, Error> {
    if xml.target_field.is_some() == xml.add_to_root {
        return Err(Error::in_option("target_field", "either target_field or add_to_root must be set"));
    }
    Ok(xml)
}

impl Processor for Xml {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let (field, arena) = (&self.field, doc.arena());
        let Some(text) = source_text(doc, field, self.ignore_missing)? else { return Ok(Flow::Continue) };
        let mut reader = Reader::from_str(text);
        let (name, root) = read(&mut reader, arena).map_err(|reason| {
            let position = reader.buffer_position();
            failure!(ILLEGAL_ARGUMENT, "field [{field}] is not XML: {reason}, near byte {position}")
        })?;
        match &self.target_field {
            Some(target) => {
                let wrapper = Map::new(arena);
                wrapper.insert(name, root);
                doc.set(target, wrapper)?;
            }
            None if crate::document::is_metadata(name) => {
                return Err(failure!(ILLEGAL_ARGUMENT, "the root element [{name}] would replace metadata"));
            }
            None => _ = doc.root().insert(name, root),
        }
        Ok(Flow::Continue)
    }
}

/// An element whose end has not been read yet.
struct Open<'a> {
    name: &'a str,
    /// Its attributes and children.
    fields: Option<&'a Map<'a>>,
    text_key: &'static str,
    /// Where its text begins in the text of all open elements.
    text_start: usize,
}

type Reason = Box<dyn std::error::Error>;

/// The name and value of the root element.
fn read<'a>(reader: &mut Reader<&'a [u8]>, arena: &'a Arena) -> Result<(&'a str, Value<'a>), Reason> {
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut text, mut root) = (Vec::<Open>::new(), String::new(), None);
    loop {
        arena.spend(1).map_err(|limit| limit.message())?;
        match reader.read_event()? {
            Event::Start(_) if root.is_some() => return Err("it has a second root element".into()),
            Event::Start(_) if open.len() == MAX_DEPTH => {
                return Err(format!("it is nested over {MAX_DEPTH} deep").into());
            }
            Event::Start(tag) => open.push(Open::new(&tag, text.len(), arena)?),
            Event::End(_) => {
                let element = open.pop().ok_or("it closes an element that is not open")?;
                let value = element.value(arena.str(text[element.text_start..].trim()));
                text.truncate(element.text_start);
                match open.last_mut() {
                    Some(parent) => gather(parent.fields.get_or_insert_with(|| Map::new(arena)), element.name, value),
                    None => root = Some((element.name, value)),
                }
            }
            Event::Text(part) => text.push_str(&part.xml10_content()),
            Event::CData(part) => text.push_str(&part.xml10_content()),
            // Only XML's own five entities are known, so nothing is ever loaded or expanded.
            Event::GeneralRef(name) => match name.resolve_char_ref()? {
                Some(character) => text.push(character),
                None => text
                    .push_str(resolve_xml_entity(&name).ok_or_else(|| format!("the entity [{}] is unknown", &*name))?),
            },
            Event::Eof if !open.is_empty() => return Err("it ends inside an element".into()),
            Event::Eof if !text.trim().is_empty() => return Err("it has text outside its root element".into()),
            Event::Eof => return Ok(root.ok_or("it has no element")?),
            _ => {}
        }
    }
}

impl<'a> Open<'a> {
    fn new(tag: &BytesStart<'_>, text_start: usize, arena: &'a Arena) -> Result<Self, Reason> {
        let mut attributes = None;
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            arena.spend(1).map_err(|limit| limit.message())?;
            let value = arena.str(&attribute.normalized_value(XmlVersion::Implicit1_0)?);
            let name = arena.str(attribute.key.as_ref());
            if attributes.get_or_insert_with(|| Map::new(arena)).insert(name, value).is_some() {
                return Err(format!("the attribute [{name}] is given twice").into());
            }
        }
        let fields = attributes.map(|attributes| {
            let fields = Map::new(arena);
            fields.insert("_attributes", attributes);
            fields
        });
        let text_key = if fields.is_some() { "_text" } else { "_content" };
        Ok(Self { name: arena.str(tag.name().as_ref()), fields, text_key, text_start })
    }

    fn value(&self, text: &'a str) -> Value<'a> {
        let Some(fields) = self.fields else { return text.into() };
        if !text.is_empty() {
            gather(fields, self.text_key, text.into());
        }
        fields.into()
    }
}

pub fn spec() -> Spec {
    Spec::new("xml", build)
        .dialect(Dialect::Extension)
        .doc(
            "Parses XML into objects.\n\n\
             An element with only text becomes that text, and repeated elements become a list. Attributes go in \
             `_attributes`, and the text beside them in `_text`; text beside child elements alone goes in `_content`. \
             Entities that a document declares itself are refused.",
        )
        .example(Example {
            title: "Attributes and repeated elements",
            options: r#"{"field": "body", "target_field": "body"}"#,
            input: r#"{"body": "<order id='7'><item>Tea &amp; jam</item><item n='2'>Egg</item><note>Ring <b>twice</b></note></order>"}"#,
            expect: Ok(r#"{"body": {"order": {"_attributes": {"id": "7"},
                "item": ["Tea & jam", {"_attributes": {"n": "2"}, "_text": "Egg"}], "note": {"b": "twice", "_content": "Ring"}}}}"#),
        })
        .example(Example {
            title: "Add to the document itself",
            options: r#"{"field": "body", "add_to_root": true}"#,
            input: r#"{"body": "<ping><ok/></ping>"}"#,
            expect: Ok(r#"{"body": "<ping><ok/></ping>", "ping": {"ok": ""}}"#),
        })
        .example(Example {
            title: "An external entity",
            options: r#"{"field": "body", "target_field": "parsed"}"#,
            input: r#"{"body": "<!DOCTYPE a [<!ENTITY x SYSTEM 'other.xml'>]><a>&x;</a>"}"#,
            expect: Err("field [body] is not XML: the entity [x] is unknown"),
        })
}
