//! The comment that `--persist` puts above a request's text if the text alone would mean something else in a file.
//!
//! Below it stands one pipeline, which is read as a request's body is. The comment's marker tells JSON from YAML.

use serde::{Deserialize, Serialize};

use crate::text::config_text::{Syntax, without_bom};

const MARKERS: [(Syntax, &str); 2] = [(Syntax::Json, "// ingestd: "), (Syntax::Yaml, "# ingestd: ")];

/// What a request says outside its body.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    pub id: String,
    /// The version that `if_version` gave to a definition that has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i64>,
}

impl Header {
    /// The header that `text` starts with, and the syntax and text below it.
    pub fn split(text: &str) -> Option<(Self, Syntax, &str)> {
        let text = without_bom(text);
        let (syntax, rest) = MARKERS.iter().find_map(|(syntax, marker)| Some((*syntax, text.strip_prefix(marker)?)))?;
        let (line, body) = rest.split_once('\n')?;
        Some((serde_json::from_str(line).ok()?, syntax, body))
    }

    /// `text` with this above it.
    pub fn above(&self, text: &str, syntax: Syntax) -> String {
        let (_, marker) = MARKERS[usize::from(syntax == Syntax::Yaml)];
        // YAML has line breaks and forbidden characters beyond ASCII, which would end the comment.
        let escape = |unit: u16| match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        let line: String = serde_json::json!(self).to_string().encode_utf16().map(escape).collect();
        format!("{marker}{line}\n{}", without_bom(text))
    }
}
