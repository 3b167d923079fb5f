//! Docs that are rendered from the code. `UPDATE_DOCS=1 cargo test` rewrites them.

use std::path::Path;

/// Fails unless the file at `path` is `text`.
pub fn assert_current(path: impl AsRef<Path>, text: &str) {
    let path = path.as_ref();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, text).unwrap();
    }
    let is_current = std::fs::read_to_string(path).is_ok_and(|stored| stored == text);
    assert!(is_current, "{} is stale: run UPDATE_DOCS=1 cargo test", path.display());
}
