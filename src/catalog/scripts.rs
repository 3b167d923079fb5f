//! Stored scripts.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::records::Records;
use crate::error::Error;

/// The sources of stored scripts, by id.
#[derive(Clone, Default)]
pub struct Scripts {
    pub stored: HashMap<String, String>,
    /// A pipeline keeps a script that is deleted, and needs its source whenever it is compiled again.
    pub deleted: HashMap<String, String>,
}

/// A script on disk.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    source: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    deleted: bool,
}

impl Scripts {
    /// Adds a script, or replaces the one with its id.
    pub fn insert(&mut self, id: &str, source: String) {
        self.deleted.remove(id);
        self.stored.insert(id.into(), source);
    }

    /// What pipelines that were accepted earlier may use.
    pub fn including_deleted(&self) -> Cow<'_, HashMap<String, String>> {
        let mut all = Cow::Borrowed(&self.stored);
        for (id, source) in &self.deleted {
            all.to_mut().insert(id.clone(), source.clone());
        }
        all
    }

    /// Adds the scripts that were saved in a folder of pipelines, and returns the mistakes.
    pub fn load(&mut self, folder: &Path) -> Vec<Error> {
        records(folder).read(|id, Saved { source, deleted }| {
            if !deleted {
                self.insert(&id, source);
            } else if !self.stored.contains_key(&id) {
                self.deleted.insert(id, source);
            }
            Ok(())
        })
    }

    /// Makes `folder` agree with these on the script called `id`.
    pub fn save(&self, id: &str, folder: &Path) -> Result<(), Error> {
        match self.stored.get(id).or(self.deleted.get(id)).cloned() {
            Some(source) => records(folder).write(id, Saved { source, deleted: self.deleted.contains_key(id) }),
            None => records(folder).remove(id),
        }
    }
}

fn records(folder: &Path) -> Records {
    Records(folder.join("_scripts"))
}
