//! The connections that are open, and which of them makes way when there are too many.
//!
//! Connections are never left waiting in the kernel, where a health check would stand behind all the others.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio::sync::Notify;

/// Connections beyond `--max-connections`. With these, the one that makes way is never among the newest.
const SPARE: usize = 128;
/// In the place of a time: a request is being worked on, and closing would make its sender repeat it.
const WORKING: u64 = u64::MAX;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// The client of a connection.
pub struct Peer {
    pub address: SocketAddr,
    /// Whether a certificate is required and it has shown none.
    pub(super) lacks_certificate: AtomicBool,
    /// The microsecond since which it has been idle, stalled or waiting.
    quiet_since: AtomicU64,
    pub(super) evicted: Notify,
}

/// Keeps a connection from being closed for others, while it lives.
pub struct Working<'p>(&'p Peer);

/// All open connections.
pub(super) struct Peers {
    open: Mutex<HashMap<u64, Arc<Peer>>>,
    next_key: AtomicU64,
    most: usize,
}

/// Counts a connection as open, while it lives.
pub(super) struct Open {
    peers: Arc<Peers>,
    key: u64,
    pub peer: Arc<Peer>,
}

impl Peer {
    /// Whether a certificate is required and it has shown none.
    pub fn lacks_certificate(&self) -> bool {
        self.lacks_certificate.load(Relaxed)
    }

    /// Notes that it has sent or been sent something.
    pub fn note_activity(&self) {
        self.quiet_since.store(START.elapsed().as_micros() as u64, Relaxed);
    }

    /// Notes that its request is being worked on.
    pub fn working(&self) -> Working<'_> {
        self.quiet_since.store(WORKING, Relaxed);
        Working(self)
    }
}

impl Drop for Working<'_> {
    fn drop(&mut self) {
        self.0.note_activity();
    }
}

impl Peers {
    pub fn new(max_connections: usize) -> Arc<Self> {
        Arc::new(Self { open: Mutex::default(), next_key: 0.into(), most: max_connections + SPARE })
    }

    /// Adds a connection. If that is one too many, the one that has been quiet for longest is closed.
    pub fn add(self: &Arc<Self>, address: SocketAddr, needs_certificate: bool) -> Open {
        let peer = Peer {
            address,
            lacks_certificate: needs_certificate.into(),
            quiet_since: 0.into(),
            evicted: Notify::new(),
        };
        peer.note_activity();
        let (peer, key, mut open) = (Arc::new(peer), self.next_key.fetch_add(1, Relaxed), self.lock());
        if open.len() >= self.most
            && let Some((&quietest, _)) = open.iter().min_by_key(|(_, other)| other.quiet_since.load(Relaxed))
            && let Some(other) = open.remove(&quietest)
        {
            other.evicted.notify_one();
        }
        open.insert(key, peer.clone());
        Open { peers: self.clone(), key, peer }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<u64, Arc<Peer>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.peers.lock().remove(&self.key);
    }
}
