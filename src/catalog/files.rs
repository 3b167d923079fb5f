//! Pipelines in a folder of JSON and YAML files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value as Json;

use super::source::{in_file, io_error};
use super::{Snapshot, Source, Stored};
use crate::error::Error;
use crate::pipeline::Definition;
use crate::text::config_text::Syntax;

/// What is escaped when an id becomes a file's name, so that no id reaches outside the folder.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'@');

/// A mistake in a file, as `file:line: message`.
pub fn describe(error: &Error) -> String {
    let file = error.detail("file").and_then(Json::as_str).unwrap_or_default();
    error.detail("line").map_or_else(|| format!("{file}: {error}"), |line| format!("{file}:{line}: {error}"))
}

/// The JSON and YAML files in `folder`, sorted. Tests, and hidden files such as an editor's, are left out.
pub fn pipeline_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| io_error(folder, &error))?;
    paths.retain(|path| Syntax::of_file(path).is_some() && !is_hidden(path) && !is_test_file(path) && !path.is_dir());
    paths.sort();
    Ok(paths)
}

/// Whether `path` is a `*.test.yaml`.
pub fn is_test_file(path: &Path) -> bool {
    Syntax::of_file(path) == Some(Syntax::Yaml) && path.with_extension("").extension().is_some_and(|end| end == "test")
}

impl Snapshot {
    /// Compiles a pipeline that stands in `source`. The error is its first mistake; each one has its line.
    pub fn compile_from(&self, id: &str, definition: Definition, source: Source) -> Result<Stored, Error> {
        match self.compile(id, definition) {
            Ok(stored) => Ok(Stored { source: Some(source), ..stored }),
            Err(error) => Err(error.map_all(|mistake| source.place(mistake))),
        }
    }

    /// Compiles the pipelines of a file, without keeping them. The errors are all its mistakes, each with its line.
    pub fn compile_file(&self, path: &Path) -> Result<Vec<Stored>, Vec<Error>> {
        let (mut compiled, mut mistakes) = (Vec::new(), Vec::new());
        let definitions = Source::read(path).and_then(|source| source.definitions());
        for (id, definition, source) in definitions.map_err(|error| vec![error])? {
            match self.compile_from(&id, definition, source) {
                Ok(stored) => compiled.push(stored),
                Err(error) => mistakes.extend(error.into_all()),
            }
        }
        if mistakes.is_empty() { Ok(compiled) } else { Err(mistakes) }
    }

    /// Makes the pipelines that came from files those now in `folder`, and returns the mistakes in it.
    /// A file with a mistake keeps the pipelines that it had.
    pub fn load_folder(&mut self, folder: &Path) -> Vec<Error> {
        let paths = match pipeline_files(folder) {
            Ok(paths) => paths,
            Err(error) => return vec![error],
        };
        let (mut loaded, mut mistakes) = (foldhash::HashMap::<String, Arc<Stored>>::default(), Vec::new());
        for path in &paths {
            let compiled = self.compile_file(path).map(|all| all.into_iter().map(Arc::new).collect());
            let pipelines: Vec<Arc<Stored>> = compiled.unwrap_or_else(|errors| {
                mistakes.extend(errors);
                self.pipelines.values().filter(|stored| stored.file() == Some(path)).cloned().collect()
            });
            for stored in pipelines {
                let id = stored.pipeline.id();
                match loaded.get(id).and_then(|first| first.file()) {
                    Some(first) => mistakes
                        .push(in_file(Error::parse(format!("pipeline [{id}] is also in {}", first.display())), path)),
                    None => _ = loaded.insert(id.to_owned(), stored),
                }
            }
        }
        let pipelines = Arc::make_mut(&mut self.pipelines);
        pipelines.retain(|_, stored| stored.source.is_none());
        pipelines.extend(loaded);
        mistakes
    }
}

impl Stored {
    /// The file that it came from or was written to.
    pub fn file(&self) -> Option<&Path> {
        self.source.as_ref().map(|source| source.path.as_path())
    }

    /// Writes it into `folder` in one step, over the file of the version that it `replaces`.
    pub fn persist(self, folder: &Path, replaces: Option<&Stored>) -> Result<Self, Error> {
        let path = match replaces.map(Stored::own_file).transpose()?.flatten() {
            Some(path) => path.to_owned(),
            None => {
                let name = utf8_percent_encode(self.pipeline.id(), ESCAPED).to_string();
                folder.join(
                    name.strip_prefix('.').map_or_else(|| format!("{name}.json"), |rest| format!("%2E{rest}.json")),
                )
            }
        };
        if replaces.and_then(Stored::file).is_none() && path.exists() {
            return Err(Error::illegal_argument(format!("{} holds other pipelines", path.display())).with_status(409));
        }
        let text = match Syntax::of_file(&path) {
            Some(Syntax::Yaml) => serde_yaml::to_string(&self.definition).map_err(io::Error::other),
            _ => serde_json::to_string_pretty(&self.definition).map(|text| text + "\n").map_err(io::Error::other),
        };
        let text = text.and_then(|text| write_atomically(folder, &path, &text).map(|()| text));
        let text = text.map_err(|error| io_error(&path, &error))?;
        Ok(Self { source: Some(Source::new(path, text)), ..self })
    }

    /// Deletes the files of `pipelines`, or none if one of them holds others too.
    pub fn unpersist(pipelines: &[&Arc<Self>]) -> Result<(), Error> {
        let paths: Vec<Option<&Path>> = pipelines.iter().map(|stored| stored.own_file()).collect::<Result<_, _>>()?;
        paths.into_iter().flatten().try_for_each(|path| match std::fs::remove_file(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(io_error(path, &error)),
            _ => Ok(()),
        })
    }

    /// Its file, unless that holds other pipelines too.
    fn own_file(&self) -> Result<Option<&Path>, Error> {
        match &self.source {
            Some(source) if source.is_part() => {
                let (id, path) = (self.pipeline.id(), source.path.display());
                Err(Error::illegal_argument(format!("pipeline [{id}] is one of several in {path}; edit that file"))
                    .with_status(409))
            }
            _ => Ok(self.file()),
        }
    }
}

fn write_atomically(folder: &Path, path: &Path, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    std::fs::File::open(folder)?.sync_all()
}

/// The folder that `file` is in.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The files at or below `path`, sorted. Hidden files and folders are left out.
pub fn walk(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(path);
            error.io_error().map_or_else(|| in_file(Error::parse(error.to_string()), path), |io| io_error(path, io))
        })?;
        files.extend(Some(entry.into_path()).filter(|path| !path.is_dir()));
    }
    Ok(files)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
