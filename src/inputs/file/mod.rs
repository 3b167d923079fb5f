//! Files and standard input, for `ingestd run`: of any size, in order and in constant memory.

mod read;
mod split;

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use self::read::Block;
pub use self::read::STDIN;
pub use self::split::{Layout, Next, Splitter};
use crate::catalog::{in_file, io_error};
use crate::error::Error;
use crate::java::regex::Regex;
use crate::protocol::action::Action;
use crate::runtime::{Format, Framer, Limit, Slice};

/// How long a pipe is quiet before an event of several lines is taken to be whole.
const PAUSE: Duration = Duration::from_millis(500);
/// Blocks that are waiting are joined up to this size, so that the cores seldom wait for each other.
const BATCH_BYTES: usize = 1 << 20;

/// How a file is read.
#[derive(Clone)]
pub struct FileOptions {
    /// Otherwise the file's name decides, or else its first bytes.
    pub layout: Option<Layout>,
    /// Matches the first line of an event of several.
    pub first_line: Option<Arc<Regex>>,
    /// What is to be done with each event.
    pub action: Action,
    /// Is told how many more bytes of the file have been read.
    pub on_progress: Arc<dyn Fn(u64) + Send + Sync>,
}

/// The framer of one file.
pub struct FileEvents {
    path: PathBuf,
    options: FileOptions,
    blocks: Receiver<io::Result<Block>>,
    splitter: Splitter,
    /// Events that are whole, and not in a slice yet: where each stands in `body`, and its line.
    events: VecDeque<(std::ops::Range<usize>, usize)>,
    body: bytes::Bytes,
    /// Once it is known, how the file ends. What was read before a fault is run first.
    end: Option<Result<(), Error>>,
}

impl FileEvents {
    /// Begins to read the file at `path`.
    pub fn open(path: PathBuf, options: FileOptions) -> Self {
        let by_name = Layout::of_file(&path).filter(|_| options.first_line.is_none());
        let splitter = Splitter::new(options.layout.or(by_name), options.first_line.clone());
        let (blocks, events, body) = (read::blocks(path.clone()), VecDeque::new(), bytes::Bytes::new());
        Self { path, options, blocks, splitter, events, body, end: None }
    }

    /// Waits for more of the file, and takes the events that have become whole.
    fn read_more(&mut self) -> Result<(), Error> {
        let (first, next) = match self.blocks.recv_timeout(PAUSE) {
            Ok(block) => (Some(block), Next::More),
            Err(RecvTimeoutError::Timeout) => (None, Next::Pause),
            Err(RecvTimeoutError::Disconnected) => (None, Next::End),
        };
        self.end = (next == Next::End).then_some(Ok(()));
        let mut waiting = first.into_iter().flat_map(|first| std::iter::once(first).chain(self.blocks.try_iter()));
        let mut bytes = 0;
        while bytes < BATCH_BYTES
            && let Some(block) = waiting.next()
        {
            match block {
                Ok(block) => {
                    self.splitter.push(&block.bytes);
                    (self.options.on_progress)(block.consumed);
                    bytes += block.bytes.len();
                }
                Err(error) => self.end = Some(Err(io_error(&self.path, &error))),
            }
        }
        let mut body = Vec::with_capacity(bytes);
        for event in self.splitter.events(next).map_err(|error| in_file(error, &self.path))? {
            self.events.push_back((body.len()..body.len() + event.bytes.len(), event.line));
            body.extend_from_slice(&event.bytes);
        }
        self.body = body.into();
        Ok(())
    }
}

impl Framer for FileEvents {
    fn remaining_bytes(&self) -> usize {
        usize::MAX
    }

    fn next_slice(&mut self, limit: Limit) -> Result<Slice, Error> {
        while self.events.is_empty() && self.end.is_none() {
            self.read_more()?;
        }
        if let Some(Err(error)) = self.end.as_ref().filter(|_| self.events.is_empty()) {
            return Err(error.clone());
        }
        let format = if self.splitter.layout() == Layout::Lines { Format::Line } else { Format::Json };
        let mut slice = Slice::new(self.body.clone(), format, Some(self.options.action.clone()));
        while let Some((bytes, line)) = self.events.pop_front_if(|_| !slice.has_reached(limit)) {
            slice.push(bytes, line);
        }
        slice.is_last = self.events.is_empty() && matches!(self.end, Some(Ok(())));
        Ok(slice)
    }
}
