//! What the cluster has said lately. Answers that are in use are renewed before they expire.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use quick_cache::sync::Cache;

use super::Gateway;
use super::lookups::{Answer, Asker, Question};
use crate::outputs::Fault;

const MOST_ANSWERS: usize = 20_000;
const MOST_REFUSALS: usize = 100_000;
/// Rights change seldom, and each of thousands of agents may have credentials of its own. So a refusal holds for this
/// many lifetimes of an answer.
const LIFETIMES_OF_A_REFUSAL: u32 = 15;
/// An answer is kept fresh for this long after its last use, which covers the pauses between a shipper's batches.
const IN_USE: Duration = Duration::from_secs(120);
/// Only so many of the answers that were used last are kept fresh, to spare the cluster.
const MOST_RENEWED: usize = 256;
const RENEWALS_AT_ONCE: usize = 16;
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);

pub struct MetadataCache {
    entries: Cache<Question, Arc<Entry>>,
    /// When these credentials were last refused an answer.
    refusals: Cache<([u8; 32], Question), Instant>,
    lifetime: Duration,
    expired_at: Mutex<Instant>,
}

#[derive(Default)]
struct Entry {
    known: Mutex<Option<Known>>,
    /// Locked during a look-up, so that requests which need the same answer ask once.
    asking: tokio::sync::Mutex<()>,
}

#[derive(Clone)]
struct Known {
    answer: Answer,
    asked: Instant,
    used: Instant,
    /// Who got the answer, and so can renew it.
    asker: Arc<Asker>,
}

impl MetadataCache {
    /// Each answer holds for `lifetime`.
    pub fn new(lifetime: Duration) -> Self {
        let (entries, refusals) = (Cache::new(MOST_ANSWERS), Cache::new(MOST_REFUSALS));
        Self { entries, refusals, lifetime, expired_at: Mutex::new(Instant::now()) }
    }

    /// Makes all answers expire, those on their way too.
    pub fn expire(&self) {
        *lock(&self.expired_at) = Instant::now();
    }

    /// Forgets all, so that pipelines are compiled again even if they have not changed.
    pub fn clear(&self) {
        self.entries.clear();
        self.expire();
    }

    /// The last answer to each question, however old. One that has only ever been refused is untold.
    pub fn all(&self) -> Vec<(Question, Answer)> {
        self.entries.iter().map(|(question, entry)| (question, entry.answer().unwrap_or(Answer::Untold))).collect()
    }

    /// The last answer to `question`, however old.
    pub fn last(&self, question: &Question) -> Option<Answer> {
        self.entries.peek(question)?.answer()
    }

    /// The answer for `asker`, if it is at hand.
    pub fn peek(&self, question: &Question, asker: &Asker) -> Option<Answer> {
        if let Some(entry) = self.entries.get(question)
            && let Some(known) = lock(&entry.known).as_mut().filter(|known| self.holds(known.asked, 1))
        {
            known.used = Instant::now();
            return Some(known.answer.clone());
        }
        let refused = self.refusals.get(&(asker.fingerprint, question.clone()));
        refused.filter(|time| self.holds(*time, LIFETIMES_OF_A_REFUSAL)).map(|_| Answer::Untold)
    }

    /// The answer for `asker`. The cluster is asked unless it is at hand.
    pub async fn get(&self, gateway: &Gateway, question: &Question, asker: &Arc<Asker>) -> Result<Answer, Fault> {
        let entry = self.entries.get_or_insert_with(question, || Ok::<_, Fault>(Arc::default()))?;
        let _turn = entry.asking.lock().await;
        match self.peek(question, asker) {
            Some(answer) => Ok(answer),
            None => self.ask(gateway, question, &entry, asker, Instant::now()).await,
        }
    }

    /// Renews the answers that are in use, each once half of its lifetime is over.
    pub async fn renew_for_ever(&self, gateway: &Gateway) {
        loop {
            tokio::time::sleep(SHORTEST_PAUSE.max(self.lifetime / 4)).await;
            let all = self
                .entries
                .iter()
                .filter_map(|(question, entry)| Some((lock(&entry.known).clone()?, question, entry.clone())));
            let mut in_use: Vec<_> = all.filter(|(known, ..)| known.used.elapsed() < IN_USE).collect();
            in_use.sort_by_key(|(known, ..)| std::cmp::Reverse(known.used));
            in_use.truncate(MOST_RENEWED);
            // What cannot be kept fresh at this pace is asked for when it is needed.
            in_use.retain(|(known, ..)| {
                self.lifetime >= 2 * SHORTEST_PAUSE && known.asked.elapsed() >= self.lifetime / 2
            });
            let renew = async |(known, question, entry): (Known, Question, Arc<Entry>)| {
                let Ok(_turn) = entry.asking.try_lock() else { return };
                let renewed = self.ask(gateway, &question, &entry, &known.asker, known.used).await;
                if matches!(renewed, Ok(Answer::Untold) | Err(Fault::Refused(_))) {
                    // Credentials that are refused are not tried again and again.
                    *lock(&entry.known) = None;
                }
            };
            stream::iter(in_use).for_each_concurrent(RENEWALS_AT_ONCE, renew).await;
        }
    }

    async fn ask(
        &self,
        gateway: &Gateway,
        question: &Question,
        entry: &Entry,
        asker: &Arc<Asker>,
        used: Instant,
    ) -> Result<Answer, Fault> {
        let asked = Instant::now();
        let answer = asker.ask(gateway, question, entry.answer()).await?;
        if matches!(answer, Answer::Untold) {
            self.refusals.insert((asker.fingerprint, question.clone()), asked);
        } else {
            let mut known = lock(&entry.known);
            let used = known.as_ref().map_or(used, |old| old.used.max(used));
            *known = Some(Known { answer: answer.clone(), asked, used, asker: asker.clone() });
        }
        Ok(answer)
    }

    fn holds(&self, asked: Instant, lifetimes: u32) -> bool {
        asked.elapsed() < self.lifetime * lifetimes && asked > *lock(&self.expired_at)
    }
}

impl Entry {
    fn answer(&self) -> Option<Answer> {
        lock(&self.known).as_ref().map(|known| known.answer.clone())
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
