//! `?filter_path`: dotted paths with `*` and `**` to keep, and with `-` before them to leave out.

use crate::document::{MAX_DEPTH, json};
use crate::error::Error;
use crate::text::json_members::each_part;
use crate::text::wildcard;

const MAX_PARTS: usize = 256;

/// A compiled filter.
#[derive(Default)]
pub struct FilterPath {
    include: Vec<Vec<String>>,
    exclude: Vec<Vec<String>>,
}

/// What is left of the filter at one place of an answer.
#[derive(Clone)]
pub struct Place<'f> {
    /// `None` once all below is included.
    include: Option<Vec<&'f [String]>>,
    exclude: Vec<&'f [String]>,
}

impl FilterPath {
    /// Reads a comma-separated list.
    pub fn new(text: &str) -> Result<Self, Error> {
        if text.split([',', '.']).count() > MAX_PARTS {
            return Err(Error::illegal_argument(format!("[filter_path] has more than {MAX_PARTS} parts")));
        }
        let split = |path: &str| path.replace("\\.", "\0").split('.').map(|part| part.replace('\0', ".")).collect();
        let paths = || text.split(',').map(str::trim).filter(|path| !path.is_empty());
        Ok(Self {
            include: paths().filter(|path| !path.starts_with('-')).map(split).collect(),
            exclude: paths().filter_map(|path| path.strip_prefix('-')).map(split).collect(),
        })
    }

    /// The filter at the top of an answer.
    pub fn root(&self) -> Place<'_> {
        let include = (!self.include.is_empty()).then(|| self.include.iter().map(Vec::as_slice).collect());
        Place { include, exclude: self.exclude.iter().map(Vec::as_slice).collect() }
    }

    /// What is left of the JSON text `answer`.
    pub fn apply(&self, answer: &str) -> Result<Vec<u8>, Error> {
        let mut out = Vec::new();
        match self.root().write(answer, 0, &mut out) {
            Ok(is_anything_kept) => Ok(if is_anything_kept { out } else { b"{}".into() }),
            Err(error) => Err(Error::illegal_argument(format!("cannot apply [filter_path]: {error}"))),
        }
    }
}

impl<'f> Place<'f> {
    /// The filter under `key`, or `None` if nothing there is kept.
    pub fn below(&self, key: &str) -> Option<Self> {
        let exclude = advance(&self.exclude, key);
        let include = self.include.as_ref().map(|include| advance(include, key));
        let is_complete = |paths: &[&[String]]| paths.iter().any(|path| path.is_empty() || *path == ["**"]);
        let is_dead = is_complete(&exclude) || include.as_ref().is_some_and(Vec::is_empty);
        (!is_dead).then(|| Self { include: include.filter(|include| !is_complete(include)), exclude })
    }

    /// Whether a value here that is no object or list is kept.
    pub fn keeps_scalar(&self) -> bool {
        self.include.is_none()
    }

    /// Whether all that stands here is kept.
    pub fn keeps_all(&self) -> bool {
        self.keeps_scalar() && self.exclude.is_empty()
    }

    /// Appends what is kept of the JSON `text`, and says whether anything is. Numbers and strings are copied as text.
    fn write(&self, text: &str, depth: usize, out: &mut Vec<u8>) -> serde_json::Result<bool> {
        let (start, looks_inside) = (out.len(), !self.keeps_all() && depth < MAX_DEPTH);
        let (open, close) = match text.as_bytes().first() {
            Some(b'{') if looks_inside => (b'{', b'}'),
            Some(b'[') if looks_inside => (b'[', b']'),
            _ => {
                out.extend_from_slice(text.as_bytes());
                return Ok(self.keeps_scalar());
            }
        };
        out.push(open);
        each_part(text, |key, value| match key {
            Some(key) => self.below(key).map_or(Ok(()), |place| place.write_part(Some(key), value, depth + 1, out)),
            None => self.write_part(None, value, depth + 1, out),
        })?;
        out.pop_if(|last| *last == b',');
        out.push(close);
        Ok(self.keeps_scalar() || out.len() > start + 2)
    }

    /// Appends what is kept of the JSON text `value`, which stands here, with its `key` if it has one, and a comma.
    pub fn write_member(&self, key: Option<&str>, value: &str, out: &mut Vec<u8>) {
        let start = out.len();
        if self.write_part(key, value, 0, out).is_err() {
            out.truncate(start);
        }
    }

    fn write_part(&self, key: Option<&str>, value: &str, depth: usize, out: &mut Vec<u8>) -> serde_json::Result<()> {
        let start = out.len();
        if let Some(key) = key {
            json::write_str_and(b':', key, out);
        }
        if self.write(value, depth, out)? {
            out.push(b',');
        } else {
            out.truncate(start);
        }
        Ok(())
    }
}

/// The rests of the `paths` that `key` lets through.
fn advance<'f>(paths: &[&'f [String]], key: &str) -> Vec<&'f [String]> {
    let mut rests: Vec<&[String]> = Vec::new();
    for mut path in paths.iter().copied() {
        while let [first, rest @ ..] = path {
            let is_deep = first == "**";
            let next = if is_deep { path } else { rest };
            if wildcard::matches(first, key) && !rests.iter().any(|known| std::ptr::eq(*known, next)) {
                rests.push(next);
            }
            path = if is_deep { rest } else { &[] };
        }
    }
    rests
}
