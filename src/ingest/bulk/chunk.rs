//! One thread's share of a batch: its documents run, and all that comes of them written into a few buffers.

use std::ops::Range;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::de::IgnoredAny;

use super::action::{Action, Op, check_id};
use super::answer::Answer;
use super::request::Item;
use crate::document::{Arena, Map, json};
use crate::error::{Error, Failure};
use crate::ingest::follow::START_OVER;
use crate::ingest::journey::Journeys;
use crate::ingest::{Input, Worker, log_failure};
use crate::java::time::ZonedDateTime;
use crate::output::{Format, Letter, Refusal, Tally};

/// What is the same for all items of a request.
pub struct Context<'c> {
    pub answer: Answer<'c>,
    pub form: Form,
    pub keeps_dead_letters: bool,
    /// For the dead letters of a gateway.
    pub sender: Option<String>,
    /// The request's body, if the output can still refuse single items.
    pub relayed: Option<&'c [u8]>,
}

/// What is written for each document.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Line(Format),
    /// An action for a cluster, and its source.
    Action {
        is_elasticsearch: bool,
    },
}

/// The results of some consecutive items.
#[derive(Default)]
pub struct Chunk {
    pub answer: Vec<u8>,
    /// For the output.
    pub lines: Vec<u8>,
    pub letters: Vec<u8>,
    pub tally: Tally,
    /// The items in `lines`, if the batch is relayed.
    pub sent: Vec<Sent>,
}

/// An item that another server has yet to take.
pub struct Sent {
    pub op: Op,
    /// Its places in the request's body.
    pub action_line: Range<usize>,
    pub source: Range<usize>,
    /// Its places in its chunk.
    pub lines: Range<usize>,
    pub answer: Range<usize>,
}

impl Chunk {
    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.answer.len() + self.lines.len() + self.letters.len() + size_of_val(self.sent.as_slice())
    }

    /// Runs one item.
    pub fn add(
        &mut self,
        action: &Action<'_>,
        item: &Item<'_>,
        context: &Context<'_>,
        journeys: &mut Journeys<'_>,
        worker: &mut Worker,
    ) {
        let (lines_start, answer_start) = (self.lines.len(), self.answer.len());
        while let Err(error) =
            worker.document(|arena, now| self.carry_out(action, item.source, context, journeys, arena, now))
        {
            self.lines.truncate(lines_start);
            if error.kind() != START_OVER {
                log_failure(&error);
                return self.fail(action, item.source, &Refusal::new(error.to_json()), context);
            }
        }
        if let Some(body) = context.relayed.filter(|_| self.lines.len() > lines_start) {
            self.sent.push(Sent {
                op: action.op,
                action_line: place_in(body, item.action_line),
                source: place_in(body, item.source),
                lines: lines_start..self.lines.len(),
                answer: answer_start..self.answer.len(),
            });
        }
    }

    fn carry_out<'a, 'v: 'a>(
        &mut self,
        action: &'a Action<'a>,
        original: &'a [u8],
        context: &Context<'_>,
        journeys: &mut Journeys<'v>,
        arena: &'a Arena,
        now: ZonedDateTime,
    ) -> Result<(), Error> {
        let op = action.op;
        if matches!(op, Op::Update | Op::Delete) {
            return self.pass_on(action, original, context.form, arena);
        }
        let source = Input::Json(original).source(arena).map_err(unreadable)?;
        let metadata = action.metadata(arena).map_err(unreadable)?;
        let Some(arrival) = journeys.run(source, metadata, action.pipeline.as_deref(), now, &mut |_| {})? else {
            self.report_dropped(action, context);
            return Ok(());
        };
        arrival.metadata.id.map_or(Ok(()), check_id)?;
        let untouched = (!arrival.is_processed).then_some(original);
        if let Form::Action { is_elasticsearch } = context.form {
            let action = action.after(&arrival, arena).map_err(|failure| failure.to_error())?;
            return self.write_action(action, Some(source), untouched, is_elasticsearch);
        }
        let has_envelope = context.form == Form::Line(Format::Envelope);
        let needs_id = has_envelope || context.answer.shows_id(op);
        let id = arrival.metadata.id.or_else(|| needs_id.then(|| generate_id(now, arena)));
        if has_envelope {
            for (key, name) in [(r#"{"_index":"#, arrival.index), (r#","_id":"#, id.unwrap_or_default())] {
                self.lines.extend_from_slice(key.as_bytes());
                json::write_str(name, &mut self.lines);
            }
            self.lines.extend_from_slice(br#","_source":"#);
            self.write_source(source, untouched)?;
            self.lines.push(b'}');
        } else {
            self.write_source(source, untouched)?;
        }
        self.lines.push(b'\n');
        self.tally.delivered += 1;
        context.answer.stored(op, arrival.index, id, &mut self.answer);
        Ok(())
    }

    /// An `update` or a `delete`, which only a cluster can carry out.
    fn pass_on<'a>(&mut self, action: &Action<'_>, body: &'a [u8], form: Form, arena: &'a Arena) -> Result<(), Error> {
        let Form::Action { is_elasticsearch } = form else {
            let reason = format!("this output only appends, so it cannot carry out [{}]", action.op.name());
            return Err(Error::illegal_argument(reason));
        };
        let source = (action.op == Op::Update).then(|| Input::Json(body).source(arena).map_err(unreadable));
        self.write_action(action.clone(), source.transpose()?, Some(body), is_elasticsearch)
    }

    fn write_action<'a>(
        &mut self,
        mut action: Action<'_>,
        source: Option<&'a Map<'a>>,
        untouched: Option<&[u8]>,
        is_elasticsearch: bool,
    ) -> Result<(), Error> {
        if !is_elasticsearch {
            action.fit_to_opensearch();
        }
        action.write(&mut self.lines);
        self.lines.push(b'\n');
        if let Some(source) = source {
            self.write_source(source, untouched)?;
            self.lines.push(b'\n');
        }
        self.tally.delivered += 1;
        Ok(())
    }

    /// A source that is `untouched` is passed on as it came, unless that is no line of strict JSON.
    fn write_source<'a>(&mut self, source: &'a Map<'a>, untouched: Option<&[u8]>) -> Result<(), Error> {
        let has_comments =
            |text| memchr::memchr(b'/', text).is_some() && serde_json::from_slice::<IgnoredAny>(text).is_err();
        match untouched.map(<[u8]>::trim_ascii) {
            Some(text) if memchr::memchr2(b'\n', b'\r', text).is_none() && !has_comments(text) => {
                self.lines.extend_from_slice(text);
                Ok(())
            }
            _ => json::write(source.into(), source.arena(), &mut self.lines).map_err(|failure| failure.to_error()),
        }
    }

    /// Reports an item that a pipeline dropped.
    #[inline]
    pub fn report_dropped(&mut self, action: &Action<'_>, context: &Context<'_>) {
        self.tally.dropped += 1;
        context.answer.dropped(action.op, &action.index, action.id.as_deref(), &mut self.answer);
    }

    /// Reports and keeps an item that can never succeed.
    pub fn fail(&mut self, action: &Action<'_>, source: &[u8], refusal: &Refusal, context: &Context<'_>) {
        self.tally.failed += 1;
        context.answer.failed(action.op, &action.index, action.id.as_deref(), refusal, &mut self.answer);
        if context.keeps_dead_letters && action.op != Op::Delete && refusal.is_worth_keeping() {
            let mut line = Vec::new();
            action.write(&mut line);
            Letter::new(&line, source, refusal.error.clone(), context.sender.as_deref()).write(&mut self.letters);
            self.tally.dead_lettered += 1;
        }
    }
}

fn place_in(whole: &[u8], part: &[u8]) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// The deeper causes are left out, because they quote the source.
fn unreadable(failure: Failure<'_>) -> Error {
    Error::of_type("document_parsing_exception", 400, format!("failed to parse: {}", failure.message()))
}

/// Twenty characters, as Elasticsearch's are: the millisecond, then 72 random bits.
fn generate_id(now: ZonedDateTime, arena: &Arena) -> &str {
    let millis = now.instant().epoch_milli().unwrap_or_default() as u128;
    let bits = millis << 72 | u128::from(fastrand::u64(..)) << 8 | u128::from(fastrand::u8(..));
    let id = arena.slice(20, |_| 0);
    let len = URL_SAFE_NO_PAD.encode_slice(&bits.to_be_bytes()[1..], id).unwrap_or_default();
    str::from_utf8(&id[..len]).unwrap_or_default()
}
