//! Refuses a definition that would take too much memory once it is compiled.
//!
//! Scripts, templates, paths and formats all grow with the punctuation in their text, so one estimate serves for every
//! processor. It errs on the high side. Regular expressions are counted as they are compiled, since grok expands them.

use std::collections::HashMap;

use bytesize::ByteSize;
use serde_json::Value as Json;

use crate::error::{Error, Exception};
use crate::java::regex::PatternMemory;
use crate::pipeline::Definition;
use crate::resources::Resources;

const MAX_BYTES: usize = 100 << 20;
const PER_VALUE: usize = 200;
const PER_OBJECT: usize = 800;
/// Each step keeps the path that leads to it.
const PER_OBJECT_AND_LEVEL: usize = 30;
const PER_BYTE_OF_TEXT: usize = 6;
const PER_PUNCTUATION_MARK: usize = 150;
/// A name such as `date_optional_time` stands for a long pattern.
const PER_DATE_FORMAT: usize = 2500;
/// In a date pattern, which a script can hold too, each letter can be a piece.
const PER_BYTE_OF_DATE_PATTERN: usize = 40;
/// The operator chose the size of a table, so this many `lookup` steps may index theirs without being counted.
const UNCOUNTED_LOOKUPS: usize = 16;
const PER_BYTE_OF_TABLE: usize = 10;

/// What one definition refers to.
pub struct Estimate<'e> {
    scripts: &'e HashMap<String, String>,
    resources: &'e Resources,
    lookups: usize,
    bytes: usize,
}

impl<'e> Estimate<'e> {
    /// Estimates `definition`, with the stored scripts and tables that it names.
    pub fn of(definition: &Definition, scripts: &'e HashMap<String, String>, resources: &'e Resources) -> Self {
        let mut estimate = Self { scripts, resources, lookups: 0, bytes: 0 };
        let steps = ["processors", "on_failure"].into_iter().filter_map(|key| definition.0.get(key));
        steps.for_each(|steps| estimate.add("", steps, 0));
        estimate
    }

    /// Does `compile`, unless the definition or its patterns are too large.
    pub fn allow<T>(&self, compile: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        MAX_BYTES.checked_sub(self.bytes).and_then(|room| PatternMemory::limited(room, compile)).unwrap_or_else(|| {
            let reason = format!("the pipeline needs more than [{}] of memory to compile", ByteSize(MAX_BYTES as u64));
            Err(Error::new(Exception::LIMIT, reason).with("hint", "split it into pipelines that call each other"))
        })
    }

    fn add(&mut self, key: &str, value: &Json, depth: usize) {
        if self.bytes > MAX_BYTES {
            return;
        }
        self.bytes += PER_VALUE;
        match value {
            Json::Array(items) => items.iter().for_each(|item| self.add(key, item, depth + 1)),
            Json::Object(fields) => {
                self.bytes += PER_OBJECT + PER_OBJECT_AND_LEVEL * depth;
                for (key, value) in fields {
                    self.bytes += of_text(key);
                    self.add(key, value, depth + 1);
                }
            }
            Json::String(text) => self.bytes += of_text(text) + self.beyond_text(key, text),
            _ => {}
        }
    }

    /// What `text` takes besides, as the value of the option `key`.
    fn beyond_text(&mut self, key: &str, text: &str) -> usize {
        match key {
            "formats" | "date_formats" | "output_format" | "index_name_format" => {
                PER_DATE_FORMAT + PER_BYTE_OF_DATE_PATTERN * text.len()
            }
            "source" | "inline" | "script" | "if" => of_date_patterns_in(text),
            "id" => self.scripts.get(text).map_or(0, |source| of_text(source) + of_date_patterns_in(source)),
            "lookup_file" => {
                self.lookups += 1;
                if self.lookups > UNCOUNTED_LOOKUPS { PER_BYTE_OF_TABLE * self.resources.table_bytes(text) } else { 0 }
            }
            _ => 0,
        }
    }
}

fn of_text(text: &str) -> usize {
    let marks = text.bytes().filter(|byte| byte.is_ascii_punctuation() && *byte != b'_').count();
    PER_BYTE_OF_TEXT * text.len() + PER_PUNCTUATION_MARK * marks
}

fn of_date_patterns_in(script: &str) -> usize {
    if script.contains("Format") { PER_BYTE_OF_DATE_PATTERN * script.len() } else { 0 }
}
