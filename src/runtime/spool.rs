//! An answer that is being put together. It stays in memory while the budget has room, and otherwise goes to a file
//! that has no name. So neither a vast answer nor a client that is slow to read it holds up other requests.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::http::HeaderValue;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::stream;

use super::{Fault, Lane, Runtime, Share};
use crate::outputs::create_private_folder;
use crate::protocol::reply::{JSON, Spooled};

/// One write is cheaper than several, up to this size.
const WORTH_JOINING: usize = 64 << 10;
const READ_BYTES: u64 = 32 << 10;

/// The bytes of one answer.
pub struct Spool {
    runtime: Arc<Runtime>,
    segments: Vec<Segment>,
    share: Share,
    in_memory: usize,
    file: Option<Arc<File>>,
    on_disk: u64,
}

enum Segment {
    Memory(Bytes),
    Disk(Arc<File>, Range<u64>),
}

impl Spool {
    /// An answer of this size needs no room: the cap on connections bounds it.
    pub const FREE_BYTES: usize = 16 << 10;

    /// An empty one.
    pub fn new(runtime: &Arc<Runtime>) -> Self {
        Self {
            runtime: runtime.clone(),
            segments: Vec::new(),
            share: Share::default(),
            in_memory: 0,
            file: None,
            on_disk: 0,
        }
    }

    /// Its size so far.
    pub fn bytes(&self) -> u64 {
        self.in_memory as u64 + self.on_disk
    }

    /// Appends `pieces`. If they needed the disk and that has failed, they are held in memory all the same.
    pub async fn push(&mut self, pieces: Vec<Bytes>) -> Result<(), Fault> {
        let len: usize = pieces.iter().map(Bytes::len).sum();
        let needed = self.in_memory + len;
        let mut spilled = Ok(());
        if needed > Self::FREE_BYTES && !self.runtime.budget.answers.try_cover(&mut self.share, needed) {
            spilled = self.spill(pieces.clone(), len as u64).await;
            if spilled.is_ok() {
                return spilled;
            }
        }
        self.in_memory = needed;
        self.segments.extend(pieces.into_iter().map(Segment::Memory));
        spilled
    }

    /// [`Spool::push`] for the items of a JSON list, each of which is followed by a comma.
    pub async fn push_items(&mut self, mut pieces: Vec<Bytes>) -> Result<(), Fault> {
        pieces.retain(|piece| !piece.is_empty());
        let Some(last) = pieces.last_mut() else { return Ok(()) };
        last.truncate(last.len() - 1);
        if self.bytes() > 0 {
            pieces.insert(0, Bytes::from_static(b","));
        }
        self.push(pieces).await
    }

    /// The JSON object with the items so far under `key`, between the members `before` and `after`, each of which is
    /// followed by a comma. All has been through `filter_path`, which leaves out a list that it has emptied.
    pub fn into_list(self, before: &[u8], key: &str, after: &[u8]) -> Response {
        let (mut head, mut tail) = ([b"{", before].concat(), after.to_vec());
        if self.bytes() > 0 {
            head.extend(format!(r#""{key}":["#).bytes());
            tail.splice(..0, *b"],");
        } else {
            tail.splice(..0, head.drain(..));
        }
        tail.pop_if(|last| *last == b',');
        tail.push(b'}');
        self.enclosed(JSON, head.into(), tail.into())
    }

    /// The answer, of this `media` type.
    pub fn into_response(self, media: &'static str) -> Response {
        self.enclosed(media, Bytes::new(), Bytes::new())
    }

    /// The body alone.
    pub fn into_body(self) -> Body {
        self.into_response(JSON).into_body()
    }

    fn enclosed(self, media: &'static str, head: Bytes, tail: Bytes) -> Response {
        let len = self.bytes() + (head.len() + tail.len()) as u64;
        let headers = [(CONTENT_TYPE, HeaderValue::from_static(media)), (CONTENT_LENGTH, len.into())];
        let Self { mut segments, share, on_disk, .. } = self;
        segments.insert(0, Segment::Memory(head));
        segments.push(Segment::Memory(tail));
        if on_disk == 0 && len <= WORTH_JOINING as u64 {
            let mut joined = Vec::with_capacity(len as usize);
            for segment in &segments {
                if let Segment::Memory(bytes) = segment {
                    joined.extend_from_slice(bytes);
                }
            }
            return (headers, Extension(Spooled), Body::from(share.holding(joined.into()))).into_response();
        }
        segments.reverse();
        let pieces = std::iter::from_fn(move || {
            // The room is given back when the body is dropped.
            let _held = &share;
            Some(match segments.pop()? {
                Segment::Memory(bytes) => Ok(bytes),
                Segment::Disk(file, Range { start, end }) => {
                    let stop = end.min(start + READ_BYTES);
                    segments.extend((stop < end).then(|| Segment::Disk(file.clone(), stop..end)));
                    read(&file, start..stop)
                }
            })
        });
        (headers, Extension(Spooled), Body::from_stream(stream::iter(pieces))).into_response()
    }

    async fn spill(&mut self, pieces: Vec<Bytes>, len: u64) -> Result<(), Fault> {
        let (file, folder, start) = (self.file.clone(), self.runtime.spool_folder.clone(), self.on_disk);
        let written = self.runtime.work(Lane::Reporting, move || {
            let create = || create_private_folder(&folder).and_then(|()| tempfile::tempfile_in(&folder)).map(Arc::new);
            let file = file.map_or_else(create, Ok)?;
            pieces
                .iter()
                .try_fold(start, |at, piece| file.write_all_at(piece, at).map(|()| at + piece.len() as u64))?;
            io::Result::Ok(file)
        });
        let name = || format!("a file for a large answer in {}", self.runtime.spool_folder.display());
        let file = written.await?.map_err(|error| Fault::Unwritable(name(), error.into()))?;
        self.on_disk += len;
        self.segments.push(Segment::Disk(file.clone(), start..self.on_disk));
        self.file = Some(file);
        Ok(())
    }
}

/// The file was written moments ago, so the system still has it in memory and the read does not wait.
fn read(file: &File, bytes: Range<u64>) -> io::Result<Bytes> {
    let mut buffer = vec![0; (bytes.end - bytes.start) as usize];
    file.read_exact_at(&mut buffer, bytes.start)?;
    Ok(buffer.into())
}
