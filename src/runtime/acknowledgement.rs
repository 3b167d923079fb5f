//! When a record counts as safe, and what its sender is told.
//!
//! A request fails whole only while nothing of it is stored, since its sender would send the stored records again.
//! From then on each record has its own fate, and none is reported as kept without its document or its dead letter.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;

use super::clients::OnItemError;
use super::delivery::Processed;
use super::progress::Records;
use super::{Changes, Client, Fault, Finished, Lane, Record, Refusal, Runtime, log_failure};
use crate::outputs::cluster::{Caller, Forwarding};
use crate::outputs::dead_letters::{DeadLetters, ItemKey, Letter};
use crate::outputs::{BatchSender, ItemResult, Output, Sent, Tally};
use crate::protocol::action::Op;
use crate::protocol::reply::UNAVAILABLE;

/// Who has sent a request.
pub struct Sender {
    pub(super) client: Client,
    pub(super) forwarding: Forwarding,
    /// The name under which its dead letters are kept, if a cluster knows it by one.
    name: Option<Arc<str>>,
}

impl Sender {
    /// A `client` of a server that stands alone.
    pub fn new(client: Client) -> Self {
        Self { client, forwarding: Forwarding::default(), name: None }
    }

    /// A `client` of a gateway, whose `headers` and `params` go on to the cluster.
    pub fn of_gateway(client: Client, headers: &axum::http::HeaderMap, params: Vec<(String, String)>) -> Self {
        let caller = Caller::of(headers);
        Self { client, name: Some(caller.name().into()), forwarding: Forwarding { caller, params } }
    }
}

/// What has become of a record.
pub enum Fate {
    /// The output has it. A cluster's own result comes with the name of its action.
    Stored {
        result: Option<Bytes>,
        changes: Option<Box<Changes>>,
    },
    Dropped,
    /// It is a dead letter, and its sender is told that it is safe.
    PutAside,
    /// It can never succeed as it is.
    Failed(Box<Refusal>),
    /// It may yet succeed.
    Deferred(Box<Refusal>),
}

/// Consecutive records whose fate is known.
pub struct Acknowledged {
    records: Records,
    fates: Vec<Fate>,
}

impl Acknowledged {
    /// Each record with its fate, in order.
    pub fn iter(&self) -> impl Iterator<Item = (Record<'_>, &Fate)> {
        self.records.iter().zip(&self.fates)
    }

    /// How many records there are.
    pub fn count(&self) -> usize {
        self.fates.len()
    }

    /// Whether any record has an error to report.
    pub fn has_errors(&self) -> bool {
        self.fates.iter().any(|fate| matches!(fate, Fate::Failed(_) | Fate::Deferred(_)))
    }
}

/// The side of an input that turns fates into its protocol's answer.
pub trait Reporter: Send {
    /// Takes the next records, and drops them soon: they hold memory that others wait for.
    fn report(&mut self, acknowledged: Acknowledged) -> impl Future<Output = Result<(), Fault>> + Send;
}

/// Sends the slices of one request, and settles the fate of their records.
pub(super) struct Acknowledger<'a> {
    runtime: &'a Runtime,
    output: &'a Output,
    sender: &'a Sender,
    batches: BatchSender<'a>,
    letters: Option<Letters>,
    has_kept_letters: bool,
    is_authorized: bool,
}

/// The dead letters of one request.
#[derive(Clone)]
struct Letters {
    file: Arc<DeadLetters>,
    request: u64,
    sender: Option<Arc<str>>,
    on_item_error: OnItemError,
}

impl<'a> Acknowledger<'a> {
    pub fn new(runtime: &'a Runtime, output: &'a Output, sender: &'a Sender) -> Self {
        static REQUESTS: AtomicU64 = AtomicU64::new(0);
        let Client { on_item_error, patience } = sender.client;
        let file = output.dead_letters.clone().filter(|_| on_item_error != OnItemError::Keeps);
        let request = REQUESTS.fetch_add(1, Relaxed);
        let letters = file.map(|file| Letters { file, request, sender: sender.name.clone(), on_item_error });
        let batches = BatchSender::new(output, &sender.forwarding, patience);
        Self { runtime, output, sender, batches, letters, has_kept_letters: false, is_authorized: false }
    }

    /// Whether anything of the request is stored, so that it can no longer fail whole.
    pub fn is_committed(&self) -> bool {
        self.batches.has_stored() || self.has_kept_letters
    }

    /// Sends what has been encoded, and returns once each record is stored, kept as a letter, or known to be neither.
    pub async fn send(&mut self, finished: Finished<Processed>) -> Result<Acknowledged, Fault> {
        let Finished { outcomes, items, records } = finished;
        let has_failures = outcomes.iter().any(|outcome| matches!(outcome, Processed::Failed(_)));
        if !self.is_committed() && (has_failures || !records.are_last() || self.output.sink.remote().is_some()) {
            self.check_room_for_letters(has_failures).await?;
        }
        let Sent { results, fault } = self.batches.send(items).await;
        let fates = outcomes.into_iter().zip(results).map(fate_of).collect();
        let mut acknowledged = Acknowledged { records, fates };

        let on_item_error = self.sender.client.on_item_error;
        match fault {
            Some(fault) if !self.is_committed() || on_item_error == OnItemError::Shows => return Err(fault),
            _ if self.is_committed() => {}
            _ => self.check_unstored(&acknowledged).await?,
        }
        let mut tally = self.tally(&acknowledged);
        if let Some(letters) = self.letters.clone().filter(|letters| tally.failed > 0 || letters.file.has_provisional())
        {
            let kept;
            (acknowledged, kept) = self.runtime.work(Lane::Reporting, move || letters.settle(acknowledged)).await?;
            match kept {
                Ok(count) => tally.dead_lettered = count,
                Err(fault) if self.is_committed() => tracing::error!("{fault}; their sender is told of each"),
                Err(fault) => return Err(self.unhealthy(fault)),
            }
            self.has_kept_letters |= tally.dead_lettered > 0;
        }
        if on_item_error == OnItemError::ResendsItem {
            acknowledged.fates.iter_mut().for_each(ask_to_resend);
        }
        self.output.health.count(tally);
        Ok(acknowledged)
    }

    /// Fails before anything is stored if a letter that the request could need could not be kept.
    async fn check_room_for_letters(&self, are_expected: bool) -> Result<(), Fault> {
        let Some(file) = self.letters.as_ref().map(|letters| letters.file.clone()) else { return Ok(()) };
        let checked = match are_expected {
            true => self.runtime.work(Lane::Reporting, move || file.check_room(true)).await?,
            false => file.check_room(false),
        };
        checked.map_err(|fault| self.unhealthy(fault))
    }

    /// Fails a request of which nothing is stored, if it is better sent again whole, or if its sender is a stranger.
    async fn check_unstored(&mut self, acknowledged: &Acknowledged) -> Result<(), Fault> {
        let resends_items = matches!(self.sender.client.on_item_error, OnItemError::ResendsItem | OnItemError::Keeps);
        let deferred = acknowledged.iter().find_map(|(record, fate)| match fate {
            Fate::Deferred(refusal) => Some((record.action.index.as_deref().unwrap_or_default(), &refusal.error)),
            _ => None,
        });
        if let Some((index, error)) = deferred.filter(|_| acknowledged.records.are_last() && !resends_items) {
            let (status, kind) = (error.status(), error.kind());
            return Err(Fault::Unavailable(format!("upstream answered [{status}] and [{kind}] for index [{index}]")));
        }
        // A cluster that has carried out nothing may not have looked at the sender either.
        if !std::mem::replace(&mut self.is_authorized, true) && self.output.sink.remote().is_some() {
            self.output.retry().run(|| self.output.sink.authorize(&self.sender.forwarding)).await?;
        }
        Ok(())
    }

    fn tally(&self, acknowledged: &Acknowledged) -> Tally {
        let mut tally = Tally::default();
        for fate in &acknowledged.fates {
            match fate {
                Fate::Stored { .. } => tally.delivered += 1,
                Fate::Dropped => tally.dropped += 1,
                Fate::Failed(refusal) if refusal.error.status() != 409 && self.sender.client != Client::COMMAND => {
                    log_failure(&refusal.error);
                    tally.failed += 1;
                }
                _ => tally.failed += 1,
            }
        }
        tally
    }

    fn unhealthy(&self, fault: Fault) -> Fault {
        self.output.health.record(false);
        fault
    }
}

impl Letters {
    /// Writes the letters that `acknowledged` needs, and takes out those that it makes needless. Says how many it wrote.
    fn settle(&self, mut acknowledged: Acknowledged) -> (Acknowledged, Result<u64, Fault>) {
        let sender = self.sender.as_deref();
        let key = |record: Record<'_>| ItemKey::new(record.action, record.bytes, sender);
        let letters = || {
            acknowledged.iter().filter_map(|(record, fate)| {
                let letter = Letter::new(record.action, record.bytes, &self.needed_for(record, fate)?.error, sender);
                let is_provisional = matches!(fate, Fate::Deferred(_)) && self.on_item_error == OnItemError::Unknown;
                Some((letter, is_provisional.then(|| key(record))))
            })
        };
        let needs_any = acknowledged.iter().any(|(record, fate)| self.needed_for(record, fate).is_some());
        let kept = if needs_any { self.file.keep(self.request, letters()) } else { Ok(0) };
        if self.file.has_provisional() {
            let is_settled =
                |fate: &Fate| !matches!(fate, Fate::Deferred(_)) && (kept.is_ok() || !matches!(fate, Fate::Failed(_)));
            let settled = acknowledged.iter().filter(|(_, fate)| is_settled(fate));
            self.file.withdraw(self.request, settled.map(|(record, _)| key(record)));
        }

        let Acknowledged { records, fates } = &mut acknowledged;
        for (_, fate) in records.iter().zip(fates).filter(|(record, fate)| self.needed_for(*record, fate).is_some()) {
            match (self.on_item_error, &kept, &*fate) {
                (OnItemError::ResendsBatch, Ok(_), _) => *fate = Fate::PutAside,
                // Its sender would drop it, and so it would be nowhere.
                (OnItemError::ResendsItem, Err(_), Fate::Failed(refusal)) => *fate = Fate::Deferred(refusal.clone()),
                _ => {}
            }
        }
        (acknowledged, kept)
    }

    /// Why `record` needs a letter, if it does. A status other than 400 is the cluster's answer to the sender.
    fn needed_for<'f>(&self, record: Record<'_>, fate: &'f Fate) -> Option<&'f Refusal> {
        match fate {
            _ if record.action.op == Op::Delete => None,
            Fate::Failed(refusal) if refusal.error.status() == 400 => Some(refusal),
            Fate::Deferred(refusal) if self.on_item_error != OnItemError::ResendsItem => Some(refusal),
            _ => None,
        }
    }
}

fn fate_of((outcome, result): (Processed, ItemResult)) -> Fate {
    match (outcome, result) {
        (Processed::Failed(error), _) if error.kind() == UNAVAILABLE => Fate::Deferred(Refusal::new(error)),
        // Shippers send an item with most other statuses again and again.
        (Processed::Failed(error), _) => Fate::Failed(Refusal::new(error.with_status(400))),
        (Processed::Dropped, _) | (_, ItemResult::Dropped) => Fate::Dropped,
        (Processed::Encoded(changes), ItemResult::Taken) => Fate::Stored { result: None, changes },
        (Processed::Encoded(changes), ItemResult::Done(result)) => Fate::Stored { result: Some(result), changes },
        (_, ItemResult::Refused(refusal)) => Fate::Failed(refusal),
        (_, ItemResult::Deferred(refusal)) => Fate::Deferred(refusal),
    }
}

/// 429 is the one status after which all such clients send an item again.
fn ask_to_resend(fate: &mut Fate) {
    if let Fate::Deferred(refusal) = fate {
        refusal.error = refusal.error.clone().with_status(429);
    }
}
