//! Naming, writing and removing the files of `--persist`, so that a crash leaves each one whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};

use super::files::folder_of;
use super::io_error;
use crate::error::Error;

/// What is escaped when an id becomes a file's name, so that no id reaches outside the folder.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'@');
/// File systems allow 255 bytes, and the extension takes five.
const MAX_STEM_BYTES: usize = 250;

/// The name, without an extension, of the file for `id`. It never looks like that of a hidden file or a test.
pub fn stem_for(id: &str) -> String {
    Some(escaped(id)).filter(|stem| stem.len() <= MAX_STEM_BYTES).unwrap_or_else(|| hashed_stem_for(id))
}

/// Another name for `id`, for when the plain one is too long or taken. The id cannot be read from it.
pub fn hashed_stem_for(id: &str) -> String {
    format!("{:.100}~{}", escaped(id), hex::encode(&Sha256::digest(id)[..16]))
}

fn escaped(id: &str) -> String {
    let stem = utf8_percent_encode(id, ESCAPED).to_string();
    let stem = stem.strip_prefix('.').map(|rest| format!("%2E{rest}")).unwrap_or(stem);
    stem.strip_suffix(".test").map(|rest| format!("{rest}%2Etest")).unwrap_or(stem)
}

/// Gives a file a new text in one step. It keeps its mode and owner, and a link stays a link.
pub fn write(path: &Path, text: &str) -> Result<(), Error> {
    let write = || {
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        create_folder(folder_of(&target))?;
        let mut file = tempfile::NamedTempFile::new_in(folder_of(&target))?;
        file.write_all(text.as_bytes())?;
        if let Ok(old) = target.metadata() {
            // Only root may give a file away, but its owner may still set the group.
            _ = std::os::unix::fs::fchown(&file, None, Some(old.gid()));
            _ = std::os::unix::fs::fchown(&file, Some(old.uid()), None);
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(&target)?;
        sync_folder_of(&target)
    };
    write().map_err(|error| io_error(path, &error))
}

/// Gives a file another name in its folder.
pub fn rename(from: &Path, to: &Path) -> Result<(), Error> {
    fs::rename(from, to).and_then(|()| sync_folder_of(to)).map_err(|error| io_error(from, &error))
}

/// Removes a file, if it is there. Of a link, only the link goes.
pub fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path).and_then(|()| sync_folder_of(path)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(io_error(path, &error)),
        _ => Ok(()),
    }
}

fn create_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() { Ok(()) } else { fs::create_dir(folder).and_then(|()| sync_folder_of(folder)) }
}

fn sync_folder_of(path: &Path) -> io::Result<()> {
    File::open(folder_of(path))?.sync_all()
}
