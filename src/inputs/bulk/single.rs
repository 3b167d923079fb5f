//! `/<index>/_doc` and `/<index>/_create`, whose URL is the action and whose body is the document.

use axum::http::header::LOCATION;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::answer::ItemFormat;
use super::{FOR_ONE_ACTION, default_action};
use crate::document::json;
use crate::error::Error;
use crate::protocol::action::{Action, Op};
use crate::protocol::filter_path::FilterPath;
use crate::protocol::params::Params;
use crate::protocol::reply::{self, JSON};
use crate::runtime::{Acknowledged, Fault, Reporter};
use crate::text::json_members::{Members, members, string};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The action of a request for `index` and `id`. Without an id it creates, which is all that a data stream allows.
pub fn single_action(op: Op, index: &str, id: Option<&str>, params: &Params) -> Result<Action, Error> {
    let op = match params.get("op_type").map(str::to_ascii_lowercase).as_deref() {
        None if id.is_none() => Op::Create,
        None => op,
        Some("create") => Op::Create,
        Some("index") if op == Op::Index => op,
        Some(other) => {
            let allowed = if op == Op::Index { "'create' or 'index'" } else { "'create'" };
            return Err(Error::illegal_argument(format!("opType must be {allowed}, found: [{other}]")));
        }
    };
    let mut action = Action { op, id: id.map(str::to_owned), ..default_action(Some(index), params)? };
    for (name, value) in FOR_ONE_ACTION[1..].iter().filter_map(|name| Some((name, params.get(name)?))) {
        let wrong =
            |expected| Error::illegal_argument(format!("expected {expected} for parameter [{name}], not [{value}]"));
        action.set(name, &json!(value).to_string()).map_err(wrong)?;
    }
    Ok(action.validated())
}

/// The answer to a single document, which is its item with the status in the head.
pub struct SingleAnswer {
    format: ItemFormat,
    item: Vec<u8>,
}

impl SingleAnswer {
    /// An error quotes its script only if it `shows_scripts`.
    pub fn new(shows_scripts: bool) -> Self {
        Self { format: ItemFormat { filter: FilterPath::default(), shows_scripts }, item: Vec::new() }
    }

    /// The whole answer.
    pub fn finish(self) -> Response {
        let fields = self.fields().unwrap_or_default();
        let field = |name| fields.iter().find(|(key, _)| key == name).map(|(_, value)| *value);
        let status =
            field("status").and_then(|status| status.parse().ok()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        if let Some(Json::Object(mut error)) = field("error").and_then(|error| serde_json::from_str(error).ok()) {
            error.shift_insert(0, "root_cause".into(), json!([error.clone()]));
            return (status, reply::json(&json!({"error": error, "status": status.as_u16()}))).into_response();
        }
        let mut body = b"{".to_vec();
        for (key, value) in fields.iter().filter(|(key, _)| key != "status") {
            json::write_str_and(b':', key, &mut body);
            body.extend_from_slice(value.as_bytes());
            body.push(b',');
        }
        body.pop_if(|last| *last == b',');
        body.push(b'}');
        let mut response = (status, reply::of_type(JSON, body)).into_response();
        if let (StatusCode::CREATED, [Some(index), Some(id)]) =
            (status, ["_index", "_id"].map(|name| string(field(name)?)))
        {
            let location =
                format!("/{}/_doc/{}", utf8_percent_encode(&index, ESCAPED), utf8_percent_encode(&id, ESCAPED));
            response.headers_mut().extend(HeaderValue::try_from(location).map(|location| (LOCATION, location)));
        }
        response
    }

    fn fields(&self) -> Option<Members<'_>> {
        let item = str::from_utf8(&self.item).ok()?.strip_suffix(',')?;
        members(members(item).ok()?.pop()?.1).ok()
    }
}

impl Reporter for SingleAnswer {
    async fn report(&mut self, acknowledged: Acknowledged) -> Result<(), Fault> {
        self.item = self.format.write(&acknowledged);
        Ok(())
    }
}
