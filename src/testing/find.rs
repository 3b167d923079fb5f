//! Which files are tests.

use std::path::{Path, PathBuf};

use crate::catalog::files::{folder_of, is_test_file, walk};
use crate::catalog::in_file;
use crate::error::Error;

/// Where a data stream keeps the tests of its pipelines.
const PACKAGE_TESTS: &str = "_dev/test/pipeline";

/// A file of tests.
#[derive(Clone, Debug)]
pub enum TestFile {
    /// A `*.test.yaml`.
    Own(PathBuf),
    /// The events of a test in an Elastic integration package, and the folder of their data stream.
    Package { path: PathBuf, data_stream: PathBuf },
}

impl TestFile {
    /// Where it is.
    pub fn path(&self) -> &Path {
        let (Self::Own(path) | Self::Package { path, .. }) = self;
        path
    }

    fn at(path: PathBuf) -> Option<Self> {
        if is_test_file(&path) {
            return Some(Self::Own(path));
        }
        let name = path.file_name()?.to_str()?;
        let holds_events = name.ends_with(".log") || name.ends_with(".json") && !name.ends_with("-expected.json");
        if !name.starts_with("test-") || !holds_events {
            return None;
        }
        // The path as it was given reads better in reports, but may not show the layout.
        let folders = [Some(folder_of(&path).to_owned()), folder_of(&path).canonicalize().ok()];
        let folder = folders.into_iter().flatten().find(|folder| folder.ends_with(PACKAGE_TESTS))?;
        Some(Self::Package { data_stream: folder.ancestors().nth(3)?.into(), path })
    }
}

/// The test files at or below `path`, sorted. Finding none is an error.
pub fn find(path: &Path) -> Result<Vec<TestFile>, Error> {
    let files: Vec<TestFile> = walk(path)?.into_iter().filter_map(TestFile::at).collect();
    if files.is_empty() {
        let hint = format!("tests are files named *.test.yaml, or test-*.log and test-*.json in {PACKAGE_TESTS}");
        return Err(in_file(Error::illegal_argument("no tests found").with("hint", hint), path));
    }
    Ok(files)
}
