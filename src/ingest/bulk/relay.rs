//! A batch whose output is another server, which has the last word on each item.

use std::sync::Arc;

use bytes::Bytes;

use super::action::Action;
use super::chunk::{Chunk, Context, Form, Sent};
use super::{Batch, Processed};
use crate::catalog::Snapshot;
use crate::error::Error;
use crate::ingest::follow::{View, Watch};
use crate::ingest::{Engine, log_failure};
use crate::output::{Fault, Outcome, Output, Refusal, Retry};

/// A batch whose pipelines have run, and whose answer has gaps.
pub struct Prepared(Vec<Chunk>);

impl Batch {
    /// Runs the pipelines for an endpoint.
    pub fn prepare(&self, engine: &Engine, snapshot: &Snapshot, output: &Output) -> Result<Prepared, Fault> {
        Ok(Prepared(self.run(engine, &self.context(output), || snapshot)?))
    }

    /// Runs the pipelines that are not left to the cluster.
    pub fn prepare_for_cluster(
        &self,
        engine: &Engine,
        view: &Arc<View>,
        is_elasticsearch: bool,
        output: &Output,
    ) -> Result<Prepared, Fault> {
        let context = Context { form: Form::Action { is_elasticsearch }, ..self.context(output) };
        let chunks = self.run(engine, &context, || Watch::over(view).0);
        view.check()?;
        Ok(Prepared(chunks?))
    }

    /// Returns the answer, in pieces, once the server has the documents and the failed ones are kept.
    pub async fn relay(
        &self,
        prepared: Prepared,
        output: &Output,
        retry: &mut Retry<'_>,
    ) -> Result<Vec<Vec<u8>>, Fault> {
        let Prepared(mut chunks) = prepared;
        output.check_room_for(chunks.iter().map(|chunk| chunk.letters.len()).sum()).await?;
        let mut items = Vec::new();
        for chunk in &mut chunks {
            let lines = Bytes::from(std::mem::take(&mut chunk.lines));
            items.extend(chunk.sent.iter().map(|sent| lines.slice(sent.lines.clone())));
        }
        let outcomes = output.send(items, &self.forwarding, retry).await?;
        // If the cluster has carried out nothing, it may not have looked at the sender either.
        if let Some(cluster) = output.cluster()
            && outcomes.iter().all(|outcome| matches!(outcome, Outcome::Refused(_)))
        {
            retry.persist(|| cluster.authorize_writing(&self.forwarding.caller)).await?;
        }
        let mut outcomes = outcomes.into_iter();
        let settled = tokio::task::block_in_place(|| {
            let context = self.context(output);
            let chunks = chunks.into_iter().map(|chunk| self.settle(chunk, &mut outcomes, &context));
            chunks.collect::<Result<_, _>>().map(|chunks| Processed::new(chunks, &context, self.received))
        });
        settled?.acknowledge(output).await
    }

    /// `chunk` with what the server said in its answer.
    fn settle(
        &self,
        mut chunk: Chunk,
        outcomes: &mut impl Iterator<Item = Outcome>,
        context: &Context<'_>,
    ) -> Result<Chunk, Fault> {
        let (hoped, mut copied) = (std::mem::take(&mut chunk.answer), 0);
        for (sent, outcome) in std::mem::take(&mut chunk.sent).into_iter().zip(outcomes) {
            let Sent { op, action_line, source, answer, .. } = sent;
            let action = || Action::parse(&self.body[action_line], 0, &self.defaults);
            chunk.answer.extend_from_slice(&hoped[copied..answer.start]);
            copied = answer.end;
            match outcome {
                Outcome::Taken => chunk.answer.extend_from_slice(&hoped[answer]),
                Outcome::Done(item) => context.answer.as_given(op, &item, &mut chunk.answer),
                Outcome::Dropped => {
                    chunk.tally.delivered -= 1;
                    chunk.report_dropped(&action()?, context);
                }
                Outcome::Refused(refusal) => {
                    chunk.tally.delivered -= 1;
                    log_refusal(&refusal);
                    chunk.fail(&action()?, &self.body[source], &refusal, context);
                }
            }
        }
        chunk.answer.extend_from_slice(&hoped[copied..]);
        Ok(chunk)
    }
}

fn log_refusal(Refusal { status, error, .. }: &Refusal) {
    let text = |name| error[name].as_str().unwrap_or_default();
    if *status != 409 {
        log_failure(&Error::of_type(text("type"), *status, text("reason")));
    }
}
