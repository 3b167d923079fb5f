//! Reads each request's body, within the memory budget.
//!
//! A body takes its room as it arrives, so a client that announces much and sends little holds little. It keeps the
//! room for as long as its bytes live. While others wait for room, a sender that stalls is soon made to give its up.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_ENCODING, TRANSFER_ENCODING};
use bytesize::ByteSize;
use http_body_util::BodyExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout, timeout_at};

use super::listener::Peer;
use crate::config::LoadSettings;
use crate::error::Error;
use crate::protocol::encoding::Encoding;
use crate::protocol::payload::too_large;
use crate::runtime::{Fault, Lane, Pool, Runtime, Share};

/// A body of this size needs no room: the cap on connections bounds it. So a small request never waits for a large one.
const FREE_BYTES: usize = 16 << 10;
/// A body's room grows by this factor. Where there is plenty, one of the usual size gets all of it at once.
const GROWTH: usize = 4;
const USUAL_BYTES: usize = 1 << 20;
/// Within each `client_timeout`, a body has to advance by this part of its size, and by `LEAST_ADVANCE`.
const ADVANCES: usize = 16;
const LEAST_ADVANCE: usize = 16 << 10;
/// While others wait for room, one that holds some has to advance by `LEAST_ADVANCE` within this time.
const STALL: Duration = Duration::from_secs(2);

/// The limits on requests that a server lets in.
pub struct Admission {
    pub settings: LoadSettings,
    /// Requests that found no room in time, or came too slowly.
    pub turned_away: AtomicU64,
    admitted: AtomicU64,
    places: Semaphore,
}

/// How one body is read.
pub struct Reading<'r> {
    pub pool: &'r Pool,
    pub limit: ByteSize,
    /// Without this, a compressed body stays as it is, whatever it is compressed with.
    pub unpacks_in: Option<(&'r Runtime, Option<Lane>)>,
    pub peer: &'r Peer,
}

impl Admission {
    /// For a server that works on `places` requests at once.
    pub fn new(settings: LoadSettings, places: usize) -> Self {
        Self { settings, turned_away: 0.into(), admitted: 0.into(), places: Semaphore::new(places) }
    }

    /// How many bodies have been read so far.
    pub fn admitted(&self) -> u64 {
        self.admitted.load(Relaxed)
    }

    /// Waits until one more request may be worked on.
    pub async fn place(&self) -> Result<Option<SemaphorePermit<'_>>, Fault> {
        if let Ok(place) = self.places.try_acquire() {
            return Ok(Some(place));
        }
        let full = |_| Fault::Unavailable("other requests fill the places of --max-connections".into());
        Ok(timeout(self.settings.max_wait, self.places.acquire()).await.map_err(full)?.ok())
    }

    /// All of `body`. If it is unpacked, `headers` are changed to describe the plain one.
    pub async fn read(&self, headers: &mut HeaderMap, body: Body, reading: Reading<'_>) -> Result<Bytes, Fault> {
        self.admitted.fetch_add(1, Relaxed);
        let encoding = if reading.unpacks_in.is_some() { Encoding::of(headers)? } else { None };
        let (mut bytes, mut share) = self.receive(body, &reading).await?;
        headers.remove(TRANSFER_ENCODING);
        if let Some(encoding) = encoding {
            bytes = self.unpack(bytes, encoding, &mut share, &reading).await?;
            headers.remove(CONTENT_ENCODING);
        }
        Ok(share.holding(bytes))
    }

    async fn receive(&self, mut body: Body, reading: &Reading<'_>) -> Result<(Bytes, Share), Fault> {
        let Reading { pool, limit, peer, .. } = *reading;
        let check_size = |len: usize| if len as u64 <= limit.as_u64() { Ok(()) } else { Err(too_large(limit)) };
        let announced = body.size_hint().lower() as usize;
        check_size(announced)?;
        let most = if announced > 0 { announced } else { limit.as_u64() as usize };
        let (mut bytes, mut share) = (Vec::new(), Share::default());
        let mut overall = Pace::new(LEAST_ADVANCE.max(announced / ADVANCES), self.settings.client_timeout);
        let mut lately = Pace::new(LEAST_ADVANCE, STALL);
        loop {
            let frame = match timeout_at(overall.deadline.min(lately.deadline), body.frame()).await {
                Ok(None) => return Ok((bytes.into(), share)),
                Ok(Some(frame)) => {
                    frame.map_err(|error| Error::parse(format!("cannot read the request body: {error}")))?
                }
                Err(_) if Instant::now() >= overall.deadline || share.bytes() > 0 && pool.is_contended() => {
                    return Err(Fault::Unavailable("the request body arrives too slowly".into()));
                }
                Err(_) => {
                    lately.deadline += STALL / 4;
                    continue;
                }
            };
            let Ok(data) = frame.into_data() else { continue };
            if bytes.is_empty() && data.len() == announced && announced <= FREE_BYTES {
                return Ok((data, share));
            }
            let len = bytes.len() + data.len();
            check_size(len)?;
            if len > FREE_BYTES && (len > bytes.capacity() || share.bytes() == 0) {
                let (mut room, asked) = (most.min((len * GROWTH).max(USUAL_BYTES)), Instant::now());
                if !pool.try_cover(&mut share, room) {
                    room = most.min(len * GROWTH);
                    self.wait_for(pool, &mut share, room).await?;
                }
                overall.deadline += asked.elapsed();
                lately.deadline += asked.elapsed();
                bytes.reserve_exact(room - bytes.len());
            }
            bytes.extend_from_slice(&data);
            overall.advance_to(len);
            if lately.advance_to(len) {
                peer.note_activity();
            }
        }
    }

    /// The plain body. `share`, which covers the `packed` one, is made to cover that.
    async fn unpack(
        &self,
        packed: Bytes,
        encoding: Encoding,
        share: &mut Share,
        reading: &Reading<'_>,
    ) -> Result<Bytes, Fault> {
        let (Reading { pool, limit, unpacks_in: Some((runtime, lane)), .. }, held) = (reading, share.bytes()) else {
            return Ok(packed);
        };
        let most = limit.as_u64() as usize;
        let mut room = encoding.likely_size(&packed).min(most);
        loop {
            if room > FREE_BYTES {
                self.wait_for(pool, share, held + room).await?;
            }
            let (packed, lane) = (packed.clone(), lane.unwrap_or(Lane::for_size(room.max(packed.len()))));
            match runtime.work(lane, move || encoding.unpack(&packed, room)).await?? {
                Some(mut plain) => {
                    plain.shrink_to_fit();
                    share.shrink_to(plain.len());
                    return Ok(plain.into());
                }
                None if room == most => return Err(too_large(*limit).into()),
                None => room = room.saturating_mul(GROWTH).max(FREE_BYTES).min(most),
            }
        }
    }

    async fn wait_for(&self, pool: &Pool, share: &mut Share, bytes: usize) -> Result<(), Fault> {
        let LoadSettings { max_in_flight, max_wait, .. } = self.settings;
        let full = |_| Fault::Unavailable(format!("other requests fill the [{max_in_flight}] of --max-in-flight"));
        timeout(max_wait, pool.cover(share, bytes)).await.map_err(full)
    }
}

/// A body has to advance by `step` bytes within each `period`.
struct Pace {
    step: usize,
    period: Duration,
    mark: usize,
    deadline: Instant,
}

impl Pace {
    fn new(step: usize, period: Duration) -> Self {
        Self { step, period, mark: step, deadline: Instant::now() + period }
    }

    /// Notes that `len` bytes have arrived, and says whether that is a step further.
    fn advance_to(&mut self, len: usize) -> bool {
        let has_advanced = len >= self.mark;
        if has_advanced {
            (self.mark, self.deadline) = (len + self.step, Instant::now() + self.period);
        }
        has_advanced
    }
}
