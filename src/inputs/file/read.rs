//! Files and standard input, read and unzipped ahead of the work.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use flate2::bufread::MultiGzDecoder;

const BLOCK_BYTES: usize = 256 << 10;
const BLOCKS_AHEAD: usize = 8;
/// Text does not start with this control character, so one byte tells.
const GZIP_START: u8 = 0x1f;

/// The name of standard input among files.
pub const STDIN: &str = "-";

/// Some bytes of a stream.
pub(super) struct Block {
    pub bytes: Vec<u8>,
    /// How many bytes of the file, zipped or not, they stand for.
    pub consumed: u64,
}

/// The blocks of `path`, each as soon as it has arrived.
///
/// Nothing waits for the thread: it may be stuck on a quiet pipe when the output is closed.
pub(super) fn blocks(path: PathBuf) -> Receiver<io::Result<Block>> {
    let (sender, receiver) = sync_channel(BLOCKS_AHEAD);
    std::thread::spawn(move || send_blocks(&path, &sender).map_err(|error| sender.send(Err(error)).is_ok()));
    receiver
}

fn send_blocks(path: &Path, sender: &SyncSender<io::Result<Block>>) -> io::Result<()> {
    let file: Box<dyn Read> = if path == STDIN { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let consumed = std::cell::Cell::new(0);
    let mut raw = BufReader::new(Counted { inner: file, count: &consumed });
    let is_zipped = raw.fill_buf()?.first() == Some(&GZIP_START);
    let mut plain: Box<dyn Read> = if is_zipped { Box::new(MultiGzDecoder::new(raw)) } else { Box::new(raw) };
    let mut buffer = vec![0; BLOCK_BYTES];
    loop {
        let len = plain.read(&mut buffer)?;
        if len == 0 || sender.send(Ok(Block { bytes: buffer[..len].into(), consumed: consumed.take() })).is_err() {
            return Ok(());
        }
    }
}

struct Counted<'c> {
    inner: Box<dyn Read>,
    count: &'c std::cell::Cell<u64>,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|len| self.count.update(|count| count + *len as u64))
    }
}
