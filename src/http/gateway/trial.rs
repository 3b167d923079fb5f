//! `_simulate` and `_run` on a gateway. They run here, with the pipelines that the cluster shows their client.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};

use super::{Attempt, Call};
use crate::catalog::Snapshot;
use crate::error::Error;
use crate::http::App;
use crate::http::params::Params;
use crate::ingest::follow::{Purpose, View, Watch};

const EMPTY_TRIAL: &str = r#"{"pipeline":{"processors":[]},"docs":[{"_source":{}}]}"#;

/// The pipelines that a request may try documents on. Looking one up can block, so it belongs in [`App::work`].
#[derive(Clone)]
pub struct Pipelines(pub Arc<Snapshot>);

impl FromRequestParts<Arc<App>> for Pipelines {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        Ok(parts.extensions.remove().unwrap_or_else(|| Self(app.store.snapshot())))
    }
}

impl Call<'_> {
    pub(super) async fn trial(&self) -> Attempt {
        self.authorize(Method::POST, "/_ingest/pipeline/_simulate", EMPTY_TRIAL.into()).await?;
        let (own, deadline) = (self.app.store.snapshot(), self.app.output.retry().deadline());
        let view = Arc::new(View::new(self.follower.clone(), own, &self.caller, Purpose::Showing, deadline));
        let ((snapshot, watch), mut request) = (Watch::over(&view), self.request());
        request.extensions_mut().insert(Pipelines(snapshot.into()));
        let ours = self.route(request).await;
        view.check()?;

        let path = self.head.uri.path();
        let is_extension =
            path == "/_simulate" || path.ends_with("/_run") || Params::of(&self.head.uri)?.flag("explain")?;
        match watch.lacked() {
            Some(name) if is_extension => {
                let reason = format!("only the cluster can run or read [{name}], and it does not have this call");
                Err(Error::illegal_argument(reason).into())
            }
            Some(_) => self.proxy().await,
            // The cluster may have a missing database, or run a pipeline that the request brings.
            None if !is_extension && (watch.has_fallen_short() || ours.status() == StatusCode::BAD_REQUEST) => {
                Ok(self.proxy().await.ok().filter(|theirs| theirs.status().is_success()).unwrap_or(ours))
            }
            None => Ok(ours),
        }
    }
}
