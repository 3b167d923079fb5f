//! Stored scripts, templates and the like on disk: a folder for each kind, and a JSON file for each one.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::pipeline_files;
use super::{Source, disk, in_file};
use crate::error::Error;

/// What a file holds.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Record<T> {
    name: String,
    definition: T,
}

/// The folder of one kind, which is there once it has been written to.
pub struct Records(pub PathBuf);

impl Records {
    /// Hands each record to `take`, and returns the mistakes.
    pub fn read<T: DeserializeOwned>(&self, mut take: impl FnMut(String, T) -> Result<(), Error>) -> Vec<Error> {
        let mut read = |path: &Path| {
            let Record { name, definition } =
                serde_json::from_str(Source::read(path)?.text()).map_err(|error| Error::parse(error.to_string()))?;
            // Under another name, the file would outlive a later change to the record.
            if path != self.path_of(&name) {
                return Err(Error::parse(format!("the file of [{name}] must be {}", self.path_of(&name).display())));
            }
            take(name, definition)
        };
        match if self.0.is_dir() { pipeline_files(&self.0) } else { Ok(Vec::new()) } {
            Ok(paths) => paths.iter().filter_map(|path| Some(in_file(read(path).err()?, path))).collect(),
            Err(error) => vec![error],
        }
    }

    /// Adds a record, or replaces the one with its name.
    pub fn write(&self, name: &str, definition: impl Serialize) -> Result<(), Error> {
        let text = serde_json::to_string_pretty(&Record { name: name.into(), definition });
        disk::write(&self.path_of(name), &(text.map_err(|error| Error::parse(error.to_string()))? + "\n"))
    }

    /// Removes the record called `name`.
    pub fn remove(&self, name: &str) -> Result<(), Error> {
        disk::remove(&self.path_of(name))
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.0.join(disk::stem_for(name) + ".json")
    }
}
