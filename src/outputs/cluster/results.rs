//! Which of the results in a cluster's answer belongs to which item, and what it means.

use std::collections::HashMap;

use bytes::Bytes;
use serde::Deserialize;
use serde_json::Value as Json;

use super::bulk::{action_of, parameter_of};
use crate::document::json::split_objects;
use crate::error::Error;
use crate::outputs::answered::is_transient;
use crate::outputs::sink::Verdict;
use crate::outputs::{ItemResult, Refusal};
use crate::protocol::action::GeneratedId;
use crate::text::json_members::members;

/// Parts of the types of errors that come from storing a document, and not from a pipeline.
const OF_STORING: [&str; 13] = [
    "document_parsing",
    "mapp",
    "version_conflict",
    "security",
    "cluster_",
    "node_",
    "shard",
    "engine",
    "translog",
    "transport",
    "timeout",
    "rejected",
    "i_o_",
];

#[derive(Deserialize)]
struct Fields {
    status: u16,
    #[serde(rename = "_index")]
    index: Option<String>,
    #[serde(rename = "_id")]
    id: Option<String>,
    result: Option<String>,
    error: Option<Json>,
    failure_store: Option<String>,
}

/// The result of an item that a pipeline of the cluster may have ended: the error, or none if it was dropped.
struct Ending {
    place: usize,
    id: Option<String>,
    error: Option<(u16, Json)>,
}

/// The verdict on each of `items`, unless `answer` is not one for them.
pub fn verdicts(answer: &Bytes, items: &[&[u8]]) -> Option<Vec<Verdict>> {
    let text = simdutf8::basic::from_utf8(answer).ok()?;
    let (results, range) = split_objects(text, "items").filter(|(results, _)| results.len() == items.len())?;
    let has_run_pipelines = [&text[..range.start], &text[range.end..]].iter().any(|rest| rest.contains("ingest_took"));
    let (mut verdicts, mut endings) = (Vec::with_capacity(items.len()), Vec::new());
    for (place, result) in results.into_iter().enumerate() {
        let done = || Verdict::Settled(ItemResult::Done(answer.slice_ref(result.as_bytes())));
        // A cluster writes the status last, so nearly all results need no reading.
        if result.ends_with(r#","status":201}}"#) {
            verdicts.push(done());
            continue;
        }
        let (op, fields) = members(result).ok()?.pop()?;
        let Fields { status, index, id, result, error, failure_store } = serde_json::from_str(fields).ok()?;
        let is_done = status < 300 || status == 404 && op == "delete";
        verdicts.push(if error.is_some() || !is_done {
            let error = error.unwrap_or_default();
            let is_of_pipeline = is_of_pipeline(status, &error, has_run_pipelines);
            if is_of_pipeline {
                endings.push(Ending { place, id: id.clone(), error: Some((status, error.clone())) });
            }
            let refusal = Box::new(Refusal { error: Error::from_json(status, error), index, id, failure_store });
            let may_succeed =
                is_transient(status) && !is_of_pipeline || refusal.error.kind() == "cluster_block_exception";
            Verdict::Settled(if may_succeed { ItemResult::Deferred(refusal) } else { refused(refusal) })
        } else if result.as_deref() == Some("noop") && action_of(items[place]).0 != "update" {
            endings.push(Ending { place, id, error: None });
            Verdict::Settled(ItemResult::Dropped)
        } else {
            done()
        });
    }
    if endings.len() > 1 && has_run_pipelines {
        reassign_shuffled(&endings, items, &mut verdicts);
    }
    Some(verdicts)
}

/// Pipelines fail with status 400 or 500, and fail the same way the next time.
fn is_of_pipeline(status: u16, error: &Json, has_run_pipelines: bool) -> bool {
    let kind = error["type"].as_str().unwrap_or_default();
    let is_of_storing = error.get("index_uuid").is_some() || OF_STORING.iter().any(|part| kind.contains(part));
    kind == "fail_processor_exception" || has_run_pipelines && matches!(status, 400 | 500) && !is_of_storing
}

/// OpenSearch, and Elasticsearch before 8.12, shuffle the results of the items that their pipelines drop or fail.
/// Ids tell them apart. None of these items was stored, so those that ids do not help can be sent again.
fn reassign_shuffled(endings: &[Ending], items: &[&[u8]], verdicts: &mut [Verdict]) {
    let places: Vec<_> =
        endings.iter().map(|ending| (ending.place, parameter_of(items[ending.place], "_id"))).collect();
    let mut by_id = HashMap::<Option<&str>, (Vec<&Ending>, Vec<usize>)>::new();
    for (place, id) in &places {
        by_id.entry(id.as_deref()).or_default().1.push(*place);
    }
    for ending in endings {
        let id = Some(ending.id.as_deref()).filter(|id| by_id.contains_key(id)).flatten();
        by_id.entry(id).or_default().0.push(ending);
    }
    let are_alike = |endings: &[&Ending]| endings.windows(2).all(|pair| pair[0].error == pair[1].error);
    let all: Vec<&Ending> = endings.iter().collect();
    let are_all_alike = are_alike(&all);
    for (id, (results, places)) in by_id {
        let is_clear = results.len() == places.len() && are_alike(&results);
        let result = if are_all_alike { all.first() } else { results.first().filter(|_| is_clear) };
        for place in places {
            verdicts[place] = match result.map(|ending| ending.error.clone()) {
                Some(Some((status, error))) => Verdict::Settled(refused(Refusal::new(Error::from_json(status, error)))),
                Some(None) => Verdict::Settled(ItemResult::Dropped),
                None if id.is_none() => Verdict::Relabelled(with_new_id(items[place])),
                None => Verdict::Alone,
            };
        }
    }
}

/// An item's action line always names an index, so the id can go before that.
fn with_new_id(item: &[u8]) -> Bytes {
    let parameters = memchr::memchr_iter(b'{', item).nth(1).map_or(0, |brace| brace + 1);
    let id = GeneratedId::new(jiff::Timestamp::now().as_millisecond());
    [&item[..parameters], br#""_id":""#, id.as_str().as_bytes(), br#"","#, &item[parameters..]].concat().into()
}

/// Shippers take only status 400 as final. But a conflict is an answer that its sender asked for, and what a sender
/// may not write it may not leave here as a dead letter either, so those keep their status.
fn refused(mut refusal: Box<Refusal>) -> ItemResult {
    if !matches!(
        (refusal.error.status(), refusal.error.kind()),
        (401 | 403 | 409, _) | (404, "document_missing_exception")
    ) {
        refusal.error = refusal.error.with_status(400);
    }
    ItemResult::Refused(refusal)
}
