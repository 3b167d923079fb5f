//! `ingestd run`: files of any size through a pipeline, in order and in constant memory. Reading, the work on all
//! cores and writing go on at the same time.

mod read;
mod split;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

pub use self::read::STDIN;
pub use self::split::{Event, Format, Next, Splitter};
use super::explain::{Explainer, Trace};
use super::plain::PlainRun;
use super::profile::Profile;
use super::{Engine, Worker};
use crate::catalog::{Snapshot, Stored, in_file, io_error};
use crate::error::Error;
use crate::java::regex::Regex;
use crate::pipeline::Flow;

/// How long a pipe is quiet before an event of several lines is taken to be whole.
const PAUSE: Duration = Duration::from_millis(500);
/// Blocks that are waiting are joined up to this size, so that the cores seldom wait for each other.
const BATCH_BYTES: usize = 1 << 20;
/// Short lines can have long results, so a batch is bounded by its count too.
const EVENTS_PER_THREAD: usize = 1024;
const EXPLAINED_EVENTS_PER_THREAD: usize = 4;

/// What is recorded beside the documents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    Explain,
    Profile,
}

/// A pipeline, and how to read what goes through it.
pub struct Stream<'s> {
    pub engine: &'s Engine,
    pub main: &'s Stored,
    pub others: &'s Snapshot,
    /// What the documents see as `_index`, if anything.
    pub index: Option<&'s str>,
    /// Otherwise each file's name decides, or else its first bytes.
    pub format: Option<Format>,
    /// Matches the first line of an event of several.
    pub first_line: Option<&'s Regex>,
    pub watch: Option<Watch>,
}

/// What came of some events of one file.
pub struct Batch<'f> {
    pub file: &'f Path,
    pub format: Format,
    /// The bytes of the file that were read since the batch before.
    pub consumed: u64,
    pub parts: Vec<Part>,
}

/// What came of the events that one thread took.
#[derive(Default)]
pub struct Part {
    pub events: usize,
    pub dropped: usize,
    /// The documents that were kept, as NDJSON.
    pub documents: Vec<u8>,
    /// Each with the line of its event.
    pub failures: Vec<(usize, Error)>,
    /// With [`Watch::Explain`], in the place of `documents`.
    pub explained: Vec<Explained>,
    pub profile: Profile,
}

/// One event's trace.
pub struct Explained {
    pub line: usize,
    pub trace: Trace,
    /// As JSON; empty unless it was kept.
    pub document: Vec<u8>,
}

/// Why a stream ended early.
pub enum Stop {
    Input(Error),
    Output(io::Error),
}

impl Stream<'_> {
    /// Runs `files`, one after another. `deliver` gets the results in order, on a thread of its own.
    pub fn run<'f>(
        &self,
        files: &'f [PathBuf],
        deliver: impl FnMut(Batch<'f>) -> io::Result<()> + Send,
    ) -> Result<(), Stop> {
        std::thread::scope(|scope| {
            let (sender, receiver) = sync_channel(1);
            let writer = scope.spawn(|| receiver.into_iter().try_for_each(deliver));
            let is_writing = || !writer.is_finished();
            let read = files.iter().take_while(|_| is_writing()).try_for_each(|file| {
                self.run_file(file, &sender, &is_writing).map_err(|error| Stop::Input(in_file(error, file)))
            });
            drop(sender);
            writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(Stop::Output).and(read)
        })
    }

    fn run_file<'f>(
        &self,
        file: &'f Path,
        results: &SyncSender<Batch<'f>>,
        is_writing: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let by_name = Format::of_file(file).filter(|_| self.first_line.is_none());
        let mut splitter = Splitter::new(self.format.or(by_name), self.first_line);
        let per_thread =
            if self.watch == Some(Watch::Explain) { EXPLAINED_EVENTS_PER_THREAD } else { EVENTS_PER_THREAD };
        let (blocks, mut consumed) = (read::blocks(file.into()), 0);
        while is_writing() {
            let (first, next) = match blocks.recv_timeout(PAUSE) {
                Ok(block) => (Some(block), Next::More),
                Err(RecvTimeoutError::Timeout) => (None, Next::Pause),
                Err(RecvTimeoutError::Disconnected) => (None, Next::End),
            };
            let (mut bytes, mut broken) = (0, None);
            let mut waiting = first.into_iter().flat_map(|first| std::iter::once(first).chain(blocks.try_iter()));
            while bytes < BATCH_BYTES
                && let Some(block) = waiting.next()
            {
                match block {
                    Ok(block) => {
                        splitter.push(&block.bytes);
                        (bytes, consumed) = (bytes + block.bytes.len(), consumed + block.consumed);
                    }
                    Err(error) => broken = Some(error),
                }
            }
            for events in splitter.events(next)?.chunks(per_thread * self.engine.threads()) {
                let (format, consumed) = (events[0].format, std::mem::take(&mut consumed));
                let parts = self.engine.map_chunks(events, |events, worker| self.run_events(events, worker));
                if results.send(Batch { file, format, consumed, parts }).is_err() {
                    return Ok(());
                }
            }
            match broken {
                Some(error) => return Err(io_error(file, &error)),
                None if next == Next::End => break,
                None => {}
            }
        }
        Ok(())
    }

    fn run_events(&self, events: &[Event<'_>], worker: &mut Worker) -> Part {
        let run = PlainRun { pipeline: &self.main.pipeline, catalog: self.others, index: self.index };
        let mut part = Part { events: events.len(), ..Part::default() };
        for (index, event) in events.iter().enumerate() {
            let (input, start) = (event.input(), part.documents.len());
            let ran = worker.document(|arena, now| {
                match self.watch {
                    None => run.append(input, arena, now, None, &mut part.documents),
                    Some(Watch::Profile) => run.append(input, arena, now, Some(&mut part.profile), &mut part.documents),
                    Some(Watch::Explain) => {
                        let (mut explainer, mut document) = (Explainer::new(self.main, self.others, arena), Vec::new());
                        let result = run.append(input, arena, now, Some(&mut explainer), &mut document);
                        part.explained.push(Explained { line: event.line, trace: explainer.finish(&result), document });
                        result
                    }
                }
                .map_err(|failure| failure.to_error())
            });
            match ran {
                Ok(Flow::Drop) => part.dropped += 1,
                Ok(_) if self.watch == Some(Watch::Explain) => {}
                Ok(_) => part.documents.push(b'\n'),
                Err(error) => {
                    part.documents.truncate(start);
                    part.failures.push((event.line, self.others.place_failure(error)));
                }
            }
            if index == 0 {
                // Documents of one file are much alike.
                part.documents.reserve((part.documents.len() * events.len() * 5 / 4).min(BATCH_BYTES));
            }
        }
        part
    }
}
