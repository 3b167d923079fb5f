//! Loading one pipeline and what it calls, from a folder that may hold anything else too.

use std::path::{Path, PathBuf};

use super::Snapshot;
use super::files::{folder_of, pipeline_files};
use super::source::{MAX_UNNAMED_BYTES, id_of};
use crate::error::Error;
use crate::pipeline::NoteKind;

impl Snapshot {
    /// Adds the pipelines of a file and the scripts beside it, and returns the id of the first.
    pub fn load_file(&mut self, path: &Path) -> Result<String, Vec<Error>> {
        self.load_scripts(folder_of(path))?;
        let pipelines = self.compile_file(path)?;
        let first = pipelines.first().map(|stored| stored.pipeline.id().to_owned());
        pipelines.into_iter().for_each(|stored| self.insert(stored));
        first.ok_or_else(|| vec![super::in_file(Error::parse("the file holds no pipeline"), path)])
    }

    /// Adds from `folder` the pipelines that those here call. A mistake counts only in a file that is called by name.
    pub fn load_callees(&mut self, folder: &Path) -> Result<(), Vec<Error>> {
        if self.missing_callees().is_empty() {
            return Ok(());
        }
        self.load_scripts(folder)?;
        let mut files = candidates(folder).map_err(|error| vec![error])?;
        loop {
            let missing = self.missing_callees();
            if missing.is_empty() {
                return Ok(());
            }
            let called: Vec<PathBuf> = files.extract_if(.., |file| missing.contains(&Some(id_of(file)))).collect();
            if called.is_empty() {
                break;
            }
            called.iter().try_for_each(|file| self.load_file(file).map(drop))?;
        }
        // What is left is named by a template, or stands in a file that lists several, or is nowhere.
        for stored in files.iter().flat_map(|file| self.compile_file(file)).flatten().collect::<Vec<_>>() {
            if self.get(stored.pipeline.id()).is_none() {
                self.insert(stored);
            }
        }
        Ok(())
    }

    /// The ids that are called and not here. `None` stands for a template.
    fn missing_callees(&self) -> Vec<Option<String>> {
        let notes = self.pipelines.values().flat_map(|stored| stored.pipeline.notes());
        let called = notes.filter_map(|note| match &note.kind {
            NoteKind::Calls { pipeline, .. } => Some(pipeline),
            _ => None,
        });
        called.filter(|id| id.as_ref().is_none_or(|id| self.get(id).is_none())).cloned().collect()
    }

    /// Adds `file` and `line` to the failure of a document, if its pipeline came from a file.
    pub fn place_failure(&self, error: Error) -> Error {
        let id = error.detail("pipeline_origin").and_then(|chain| chain[0].as_str());
        match id.and_then(|id| self.get(id)).and_then(|stored| stored.source.as_ref()) {
            Some(source) => source.place(error),
            None => error,
        }
    }

    /// The ids of the pipelines in the files of `folder`, whether or not they compile.
    pub fn ids_in(folder: &Path) -> Vec<String> {
        let ids = |file: PathBuf| match super::Source::read(&file).and_then(|source| source.definitions()) {
            Ok(definitions) => definitions.into_iter().map(|(id, ..)| id).collect(),
            Err(_) => vec![id_of(&file)],
        };
        candidates(folder).into_iter().flatten().flat_map(ids).collect()
    }
}

/// The files that may be pipelines. A large one is somebody's data.
fn candidates(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = pipeline_files(folder)?;
    files.retain(|file| file.metadata().is_ok_and(|about| about.len() <= MAX_UNNAMED_BYTES as u64));
    Ok(files)
}
