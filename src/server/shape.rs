//! `?filter_path` and `?pretty`, which apply to every JSON answer, and the memory that an answer holds until it is read.

use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::Response;
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::error::{Error, Exception};
use crate::protocol::filter_path::FilterPath;
use crate::protocol::params::Params;
use crate::protocol::reply::{JSON, Proxied, Spooled};
use crate::runtime::{Fault, Lane, Runtime, Spool};
use crate::text::json_layout::Indenter;

/// JSON is laid out in pieces of this size, as it is sent, since it can grow eightyfold.
const INDENTED_BYTES: usize = 1 << 10;

/// How a request wants its answer.
#[derive(Default)]
pub struct Shape {
    pretty: bool,
    filter: Option<FilterPath>,
}

impl Shape {
    pub fn asked_in(params: &Params) -> Result<Self, Error> {
        Ok(Self { pretty: params.flag("pretty")?, filter: params.get("filter_path").map(FilterPath::new).transpose()? })
    }

    pub async fn apply(self, runtime: &Arc<Runtime>, response: Response) -> Result<Response, Fault> {
        if response.extensions().get::<Proxied>().is_some() {
            return Ok(response);
        }
        let (mut head, mut body) = response.into_parts();
        let is_json = head.headers.get(CONTENT_TYPE).is_some_and(|media| media == JSON);
        let is_spooled = head.extensions.get::<Spooled>().is_some();
        let filter = self.filter.filter(|_| is_json && head.status.is_success() && !is_spooled);
        if filter.is_some() || !is_spooled && body.size_hint().lower() > Spool::FREE_BYTES as u64 {
            let mut bytes =
                to_bytes(body, usize::MAX).await.map_err(|error| Error::new(Exception::RUNTIME, error.to_string()))?;
            if let Some(filter) = filter {
                bytes = runtime
                    .work(Lane::Management, move || filter.apply(&String::from_utf8_lossy(&bytes)))
                    .await??
                    .into();
            }
            head.headers.insert(CONTENT_LENGTH, bytes.len().into());
            let mut spool = Spool::new(runtime);
            spool.push(vec![bytes]).await?;
            body = spool.into_body();
        }
        if self.pretty && is_json {
            head.headers.remove(CONTENT_LENGTH);
            body = indented(body);
        }
        Ok(Response::from_parts(head, body))
    }
}

fn indented(body: Body) -> Body {
    let pieces = |mut bytes: Bytes| {
        let next = move || (!bytes.is_empty()).then(|| Ok(bytes.split_to(bytes.len().min(INDENTED_BYTES))));
        stream::iter(std::iter::from_fn(next))
    };
    let mut indenter = Indenter::default();
    let laid_out = body.into_data_stream().map_ok(pieces).try_flatten().map_ok(move |piece: Bytes| {
        let mut out = Vec::with_capacity(2 * piece.len());
        indenter.write(&piece, &mut out);
        out
    });
    Body::from_stream(laid_out.chain(stream::iter([Ok::<_, axum::Error>(b"\n".to_vec())])))
}
