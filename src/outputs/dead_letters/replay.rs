//! Sends dead letters to a server again. Each is, at every moment, in a file here or acknowledged by the server.
//!
//! The file is renamed first, so that a server can begin a new one. After each request it is renamed again, to say how
//! far it has been read, so a replay that is killed repeats only the request that was in flight.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, ensure};
use bytes::Bytes;

use super::{DeadLetters, FILE_NAME, Letter};
use crate::document::{Arena, json};
use crate::outputs::cluster::Forwarding;
use crate::outputs::line_file::{LineFile, sync_folder_of};
use crate::outputs::{BatchSender, Encoded, Fault, ItemResult, Output, Sent};
use crate::protocol::action::{Action, Op};
use crate::text::lines::lines;

/// In the name of a file that is being replayed.
const REPLAYING: &str = "replaying-";
/// Begins the extension that says how many bytes of such a file are done with.
const DONE_TO: &str = "at-";
const BATCH_BYTES: usize = 1 << 20;
const DAMAGED: &str = "damaged";
const NOT_SENT: &str = "not acknowledged";

/// One run of `ingestd replay`.
pub struct Replay<'r> {
    pub letters: &'r DeadLetters,
    pub server: &'r Output,
    pub forwarding: Forwarding,
    /// Whether to send what others sent to a gateway, which lends them the rights of these credentials.
    pub any_sender: bool,
    /// Once this is set, no further request is made, and the rest of the letters are put back.
    pub is_stopped: &'r AtomicBool,
    pub report: ReplayReport,
}

/// What has become of the letters.
#[derive(Default)]
pub struct ReplayReport {
    /// Stored, dropped by a pipeline, or in conflict with a document that is there.
    pub delivered: u64,
    /// How many are back in the file, by cause.
    pub kept: BTreeMap<String, u64>,
    /// What ended the sending.
    pub fault: Option<Fault>,
}

impl DeadLetters {
    /// Makes this the only process that replays the letters, for as long as the result lives. `None` if there are none.
    pub fn claim(&self) -> anyhow::Result<Option<File>> {
        let lock = match File::open(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            folder => folder?,
        };
        lock.try_lock().context("another replay may be running")?;
        let mut files = self.being_replayed()?;
        files.extend(self.path.exists().then(|| self.path.clone()));
        for file in &files {
            // The server could not write to a private file that somebody else has made.
            let owner = file.metadata()?.uid();
            ensure!(owner == rustix::process::geteuid().as_raw(), "run this as the file's owner, user {owner}");
        }
        Ok((!files.is_empty()).then_some(lock))
    }

    fn being_replayed(&self) -> io::Result<Vec<PathBuf>> {
        let prefix = format!("{FILE_NAME}.{REPLAYING}");
        let mut files = self.folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        files.retain(|file| file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix)));
        files.sort();
        Ok(files)
    }
}

impl Replay<'_> {
    /// Sends all letters, those that an earlier replay left first.
    pub async fn run(&mut self) -> anyhow::Result<()> {
        LineFile::open(&self.letters.path)?.set_aside(REPLAYING)?;
        for file in self.letters.being_replayed()? {
            self.empty(&file).await.with_context(|| format!("cannot replay {}", file.display()))?;
        }
        Ok(())
    }

    /// Sends the rest of the letters in the file at `path`, and then deletes it.
    async fn empty(&mut self, path: &Path) -> io::Result<()> {
        let done = path.extension().and_then(|end| end.to_str()?.strip_prefix(DONE_TO)?.parse::<u64>().ok());
        let stem = if done.is_some() { path.with_extension("") } else { path.into() };
        let (mut file, mut path) = (BufReader::new(File::open(path)?), path.to_owned());
        file.seek(SeekFrom::Start(done.unwrap_or(0)))?;
        loop {
            let mut batch = Vec::new();
            while batch.len() < BATCH_BYTES && file.read_until(b'\n', &mut batch)? > 0 {}
            if batch.is_empty() {
                return std::fs::remove_file(path);
            }
            let kept = self.send(&batch).await?;
            if !kept.is_empty() {
                LineFile::open(&self.letters.path)?.append(|out| out.write_all(&kept))?;
            }
            let renamed = stem.with_added_extension(format!("{DONE_TO}{}", file.stream_position()?));
            std::fs::rename(&path, &renamed)?;
            sync_folder_of(&renamed)?;
            path = renamed;
        }
    }

    /// Returns the lines to keep.
    async fn send(&mut self, batch: &[u8]) -> io::Result<Vec<u8>> {
        let (mut kept, mut letters, mut items) = (Vec::new(), Vec::new(), Encoded::default());
        for line in lines(batch) {
            match self.item_of(line) {
                Ok((letter, item)) => {
                    letters.push(letter);
                    items.push(item);
                }
                Err(cause) => {
                    kept.extend([line, b"\n"].concat());
                    self.report.keep(cause);
                }
            }
        }
        // The server has already waited for the items that it defers, so only an outage is waited out here.
        let Sent { results, fault } =
            BatchSender::without_item_retries(self.server, &self.forwarding).send(items).await;
        for (mut letter, result) in letters.into_iter().zip(results) {
            match result {
                ItemResult::Deferred(_) if fault.is_some() => self.report.keep(NOT_SENT.into()),
                ItemResult::Refused(refusal) | ItemResult::Deferred(refusal) if refusal.error.status() != 409 => {
                    self.report.keep(format!("failed again with {}", refusal.error.kind()));
                    letter.set_error(&refusal.error);
                }
                _ => {
                    self.report.delivered += 1;
                    continue;
                }
            }
            letter.write(&mut kept)?;
        }
        self.report.fault = self.report.fault.take().or(fault);
        Ok(kept)
    }

    /// The letter on `line` and its lines for `_bulk`, or else why it is not sent.
    fn item_of<'l>(&self, line: &'l [u8]) -> Result<(Letter<'l>, Bytes), String> {
        if self.report.fault.is_some() || self.is_stopped.load(Relaxed) {
            return Err(NOT_SENT.into());
        }
        let letter: Letter<'_> = serde_json::from_slice(line).map_err(|_| DAMAGED)?;
        if let Some(sender) = letter.sender.as_deref()
            && !self.any_sender
            && sender != self.forwarding.caller.name()
        {
            return Err(format!("came from {sender:?}; use those credentials, or --any-sender"));
        }
        let mut item = letter.action.to_string().into_bytes();
        if !Action::parse(&item, 1, &Action::default()).is_ok_and(|action| action.op != Op::Delete) {
            return Err(DAMAGED.into());
        }
        item.push(b'\n');
        write_as_line(letter.source().ok_or(DAMAGED)?, &mut item).ok_or("not JSON")?;
        item.push(b'\n');
        Ok((letter, item.into()))
    }
}

impl ReplayReport {
    fn keep(&mut self, cause: String) {
        *self.kept.entry(cause).or_default() += 1;
    }
}

/// A document that came through `_doc` can have several lines.
fn write_as_line(source: &[u8], out: &mut Vec<u8>) -> Option<()> {
    if !source.contains(&b'\n') {
        out.extend_from_slice(source);
        return Some(());
    }
    let arena = Arena::default();
    json::write(json::read(str::from_utf8(source).ok()?, &arena).ok()?, &arena, out).ok()
}
