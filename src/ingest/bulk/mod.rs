//! `_bulk`, and `_doc` as a batch of one: every way in which documents reach the output.

mod action;
mod answer;
mod chunk;
mod rehearsal;
mod relay;
mod replay;
mod request;

use std::borrow::Borrow;
use std::time::Instant;

use bytes::Bytes;

use self::action::Action;
pub use self::action::Defaults;
use self::answer::Answer;
use self::chunk::{Chunk, Context, Form};
pub use self::rehearsal::{Rehearsal, Substitutions};
pub use self::relay::Prepared;
pub use self::replay::{Replay, Report};
pub use self::request::Framing;
use super::Engine;
use super::answer::Allowance;
use super::filter_path::FilterPath;
use super::journey::Journeys;
use crate::catalog::Snapshot;
use crate::error::Error;
use crate::output::{Fault, Forwarding, Output, Tally};

/// A request with documents.
pub struct Batch {
    pub body: Bytes,
    pub framing: Framing,
    pub defaults: Defaults,
    /// What the client wants of the answer.
    pub filter: FilterPath,
    /// Whether the client keeps the documents that fail, as `ingestd replay` does.
    pub keeps_failures: bool,
    pub forwarding: Forwarding,
    pub received: Instant,
}

/// A batch whose pipelines have run.
pub struct Processed {
    answer: Vec<Vec<u8>>,
    lines: Vec<Vec<u8>>,
    letters: Vec<Vec<u8>>,
    tally: Tally,
}

impl Batch {
    /// Runs the pipelines. Nothing is delivered yet.
    pub fn process(&self, engine: &Engine, snapshot: &Snapshot, output: &Output) -> Result<Processed, Error> {
        let context = self.context(output);
        Ok(Processed::new(self.run(engine, &context, || snapshot)?, &context, self.received))
    }

    fn context(&self, output: &Output) -> Context<'_> {
        Context {
            answer: Answer::new(&self.filter),
            form: Form::Line(output.format()),
            keeps_dead_letters: output.keeps_dead_letters() && !self.keeps_failures,
            sender: output.cluster().map(|_| self.forwarding.caller.name()),
            relayed: output.is_remote().then_some(&*self.body),
        }
    }

    /// Each chunk is run with the pipelines that it gets from `snapshot`.
    fn run<S: Borrow<Snapshot>>(
        &self,
        engine: &Engine,
        context: &Context<'_>,
        snapshot: impl Fn() -> S + Sync,
    ) -> Result<Vec<Chunk>, Error> {
        let items = request::items(&self.body, self.framing, &self.defaults)?;
        let allowance = Allowance::default();
        let chunks = engine.map_chunks(&items, |items, worker| {
            let snapshot = snapshot();
            let (mut chunk, mut journeys) = (Chunk::default(), Journeys::new(snapshot.borrow()));
            let mut action = Action::default();
            for (place, item) in items.iter().enumerate() {
                allowance.check(chunk.bytes())?;
                // Most shippers repeat one action line.
                if place == 0 || item.action_line != items[place - 1].action_line {
                    action = Action::parse(item.action_line, item.line_number, &self.defaults)?;
                }
                chunk.add(&action, item, context, &mut journeys, worker);
                if place == 0 {
                    Allowance::expect_more(&mut chunk.answer, items.len());
                    Allowance::expect_more(&mut chunk.lines, items.len());
                }
            }
            allowance.spend(chunk.bytes());
            Ok(chunk)
        });
        chunks.into_iter().collect()
    }
}

impl Processed {
    fn new(chunks: Vec<Chunk>, context: &Context<'_>, received: Instant) -> Self {
        let mut all = Self { answer: Vec::new(), lines: Vec::new(), letters: Vec::new(), tally: Tally::default() };
        for chunk in chunks {
            all.answer.push(chunk.answer);
            all.lines.push(chunk.lines);
            all.letters.push(chunk.letters);
            all.tally += chunk.tally;
        }
        all.answer = context.answer.enclose(received.elapsed(), all.tally.failed > 0, all.answer);
        all
    }

    /// Returns the answer, in pieces, once the output has the documents and the failed ones are kept.
    pub async fn deliver(mut self, output: &Output) -> Result<Vec<Vec<u8>>, Fault> {
        output.check_room_for(self.letters.iter().map(Vec::len).sum()).await?;
        output.append(std::mem::take(&mut self.lines)).await?;
        self.acknowledge(output).await
    }

    async fn acknowledge(self, output: &Output) -> Result<Vec<Vec<u8>>, Fault> {
        output.keep(self.letters).await?;
        output.counters().add(self.tally);
        Ok(self.answer)
    }
}
