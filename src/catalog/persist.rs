//! Writes the pipelines that are stored and deleted through the API into the folder of pipelines.
//!
//! A file is edited as it is on disk now, and only if the new text reads back as the pipelines that it should hold.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::files::pipeline_files;
use super::header::Header;
use super::source::id_of;
use super::{Source, Stored, disk};
use crate::error::Error;
use crate::pipeline::Definition;
use crate::text::config_text::Syntax;
use crate::text::entries::Entries;

/// A pipeline as it was sent.
pub struct Sent<'s> {
    pub id: &'s str,
    pub text: &'s str,
    pub syntax: Syntax,
    /// What the text means, with `added_version`.
    pub definition: &'s Definition,
    pub added_version: Option<i64>,
}

impl Sent<'_> {
    /// Writes it into `folder`, in the place of the version that it `replaces`.
    pub fn save(&self, folder: &Path, replaces: Option<&Stored>) -> Result<Source, Error> {
        // A file may have been put there since the folder was loaded.
        let mut namesakes = pipeline_files(folder)?;
        namesakes.retain(|path| id_of(path) == self.id);
        let known = replaces.and_then(Stored::file);
        for path in known.into_iter().chain(namesakes.iter().map(PathBuf::as_path)).filter(|path| path.exists()) {
            match File::read(path, replaces)? {
                File::Own(id) if id == self.id => return self.save_over(path),
                File::Shared(file) if file.index_of(self.id).is_some() => return self.save_among(&file, folder),
                _ => {}
            }
        }
        save(self.as_file(self.unused_path(folder)?))
    }

    fn save_over(&self, path: &Path) -> Result<Source, Error> {
        let renamed = path.with_extension("yaml");
        let is_misnamed = self.syntax == Syntax::Yaml && Syntax::of_file(path) == Some(Syntax::Json);
        let saved = save(self.as_file(path.into()))?;
        if !is_misnamed || path.is_symlink() || is_taken(&renamed) || super::files::is_test_file(&renamed) {
            return Ok(saved);
        }
        // After each of these steps, exactly one file holds the pipeline.
        disk::rename(path, &renamed)?;
        save(self.as_file(renamed))
    }

    fn save_among(&self, file: &SharedFile, folder: &Path) -> Result<Source, Error> {
        if let Some(source) = file.with(self) {
            return save(source);
        }
        // The text does not fit into that file, so it gets its own. Its header makes it win until the old one is gone.
        let (rest, path) = (file.without(&[self.id])?, self.unused_path(folder)?);
        save(self.with_header(path.clone()))?;
        if let Err(error) = rewrite(&file.source.path, rest) {
            return disk::remove(&path).and(Err(error));
        }
        save(self.as_file(path))
    }

    fn unused_path(&self, folder: &Path) -> Result<PathBuf, Error> {
        let extension = if self.syntax == Syntax::Yaml { "yaml" } else { "json" };
        let paths = [disk::stem_for, disk::hashed_stem_for].map(|stem| folder.join(stem(self.id) + "." + extension));
        let reason = || format!("{} holds other pipelines", paths[0].display());
        let unused = paths.iter().find(|path| !is_taken(path)).cloned();
        unused.ok_or_else(|| Error::illegal_argument(reason()).with_status(409))
    }

    /// The text for a file at `path` that holds nothing else.
    fn as_file(&self, path: PathBuf) -> Source {
        let reads_back = |source: &Source| match source.definitions().as_deref() {
            Ok([(id, definition, source)]) => id == self.id && definition == self.definition && !source.is_part(),
            _ => false,
        };
        let plain = self.versioned_text().map(|text| Source::new(path.clone(), text));
        plain.filter(reads_back).unwrap_or_else(|| self.with_header(path))
    }

    fn with_header(&self, path: PathBuf) -> Source {
        Source::new(path, Header { id: self.id.into(), version: self.added_version }.above(self.text, self.syntax))
    }

    fn versioned_text(&self) -> Option<String> {
        match self.added_version {
            Some(version) => Entries::at_depth(self.text, self.syntax, 1)?.prepend("version", &version.into()),
            None => Some(self.text.into()),
        }
    }
}

/// Takes `pipelines` out of their files. Nothing is written unless each file can be edited.
pub fn delete(pipelines: &[&Stored]) -> Result<(), Error> {
    let mut by_file = BTreeMap::<&Path, Vec<&Stored>>::new();
    for stored in pipelines {
        if let Some(path) = stored.file().filter(|path| path.exists()) {
            by_file.entry(path).or_default().push(stored);
        }
    }
    let mut edits = Vec::new();
    for (path, pipelines) in by_file {
        let ids: Vec<&str> = pipelines.iter().map(|stored| stored.pipeline.id()).collect();
        match File::read(path, pipelines.first().copied())? {
            File::Own(id) if ids.contains(&id.as_str()) => edits.push((path, None)),
            File::Own(_) => {}
            File::Shared(file) => edits.push((path, file.without(&ids)?)),
        }
    }
    edits.into_iter().try_for_each(|(path, text)| rewrite(path, text))
}

/// A file of pipelines as it is on disk.
enum File {
    /// It holds only the pipeline with this id.
    Own(String),
    Shared(SharedFile),
}

impl File {
    /// A file with a mistake is replaced only if it is known to have held nothing but the `loaded` pipeline.
    fn read(path: &Path, loaded: Option<&Stored>) -> Result<Self, Error> {
        let source = Source::read(path)?;
        let was_own = |stored: &&Stored| stored.source.as_ref().is_some_and(|old| old.path == path && !old.is_part());
        match (source.definitions(), loaded.filter(was_own)) {
            (Ok(pipelines), _) => Ok(match &pipelines[..] {
                [(id, _, source)] if !source.is_part() => Self::Own(id.clone()),
                _ => Self::Shared(SharedFile { source, pipelines }),
            }),
            (Err(_), Some(stored)) => Ok(Self::Own(stored.pipeline.id().into())),
            (Err(error), None) => {
                Err(Error::illegal_argument(format!("mend {} first: {error}", path.display())).with_status(409))
            }
        }
    }
}

/// A list of pipelines, or an export.
struct SharedFile {
    source: Source,
    pipelines: Vec<(String, Definition, Source)>,
}

impl SharedFile {
    fn index_of(&self, id: &str) -> Option<usize> {
        self.pipelines.iter().position(|(listed, ..)| listed == id)
    }

    fn is_list(&self) -> bool {
        self.pipelines.first().is_some_and(|(.., source)| source.is_in_list())
    }

    fn entries<'t>(&self, text: &'t str) -> Option<Entries<'t>> {
        Entries::at_depth(text, self.source.syntax()?, if self.is_list() { 2 } else { 1 })
    }

    /// The part that `sent` has in the new text, unless it cannot stand there as it was written.
    fn with(&self, sent: &Sent<'_>) -> Option<Source> {
        let (index, mut text) = (self.index_of(sent.id)?, sent.versioned_text()?);
        if self.is_list() {
            text = Entries::at_depth(&text, sent.syntax, 1)?.prepend("name", &sent.id.into())?;
        }
        let text = self.entries(self.source.text())?.replace(index, sent.id, &text)?;
        let expected =
            self.pipelines.iter().map(|(id, old, _)| (id, if id == sent.id { sent.definition } else { old }));
        self.read_back(text, expected)?.into_iter().nth(index)
    }

    /// The text without the pipelines `ids`, or `None` if no others are left.
    fn without(&self, ids: &[&str]) -> Result<Option<String>, Error> {
        let kept = || self.pipelines.iter().filter(|(id, ..)| !ids.contains(&id.as_str()));
        if kept().next().is_none() {
            return Ok(None);
        }
        let mut gone = (0..self.pipelines.len()).rev().filter(|index| ids.contains(&self.pipelines[*index].0.as_str()));
        let text = gone.try_fold(self.source.text().to_owned(), |text, index| self.entries(&text)?.remove(index));
        let expected = kept().map(|(id, definition, _)| (id, definition));
        text.filter(|text| self.read_back(text.clone(), expected).is_some()).map(Some).ok_or_else(|| {
            let (ids, path) = (ids.join(", "), self.source.path.display());
            let reason =
                format!("pipeline [{ids}] cannot be changed without changing others in {path}; edit that file");
            Error::illegal_argument(reason).with_status(409)
        })
    }

    /// The parts of `text`, if it holds just the `expected` pipelines.
    fn read_back<'e>(
        &self,
        text: String,
        expected: impl Iterator<Item = (&'e String, &'e Definition)>,
    ) -> Option<Vec<Source>> {
        let read = Source::new(self.source.path.clone(), text).definitions().ok()?;
        let expected: Vec<_> = expected.collect();
        let is_expected = read.iter().map(|(id, definition, _)| (id, definition)).eq(expected);
        is_expected.then(|| read.into_iter().map(|(.., source)| source).collect())
    }
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn save(source: Source) -> Result<Source, Error> {
    disk::write(&source.path, source.text()).map(|()| source)
}

fn rewrite(path: &Path, text: Option<String>) -> Result<(), Error> {
    text.map_or_else(|| disk::remove(path), |text| disk::write(path, &text))
}
