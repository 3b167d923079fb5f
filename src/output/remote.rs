//! The HTTP client for a cluster or an endpoint. Its URL can hold secrets, so no message quotes it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Certificate, Client, Identity, RequestBuilder, StatusCode, Url, redirect};
use serde_json::{Value as Json, json};

use super::{Fault, TlsSettings};
use crate::text::config_text::without_bom;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Shorter than the idle timeouts of common load balancers.
const IDLE_TIMEOUT: Duration = Duration::from_secs(25);
const MOST_QUOTED_BYTES: usize = 500;

/// Another server.
pub struct Remote {
    pub client: Client,
    /// Without its user and password.
    pub url: Url,
    /// The credentials of ingestd itself, as an `Authorization` header. No request has them unless it adds them.
    pub own_credentials: Option<HeaderValue>,
}

/// A whole answer.
#[derive(Clone, Debug)]
pub struct Answered {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Remote {
    /// The server at `url`. `authorization` takes the place of a user and password in it.
    pub fn new(url: &str, authorization: Option<&str>, tls: &TlsSettings) -> anyhow::Result<Self> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.context("the URL must be valid, and start with http:// or https://")?;
        let basic = (!url.username().is_empty()).then(|| {
            let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            format!("Basic {}", STANDARD.encode(percent_decode_str(&pair).collect::<Vec<_>>()))
        });
        _ = (url.set_username(""), url.set_password(None));
        let own_credentials = authorization.or(basic.as_deref()).map(|text| {
            let mut header = HeaderValue::from_str(text.trim()).context("the authorization is not a valid header")?;
            header.set_sensitive(true);
            anyhow::Ok(header)
        });
        Ok(Self { client: client(&url, tls)?, url, own_credentials: own_credentials.transpose()? })
    }
}

fn client(url: &Url, tls: &TlsSettings) -> anyhow::Result<Client> {
    #[allow(deprecated, reason = "the provider with post-quantum key exchange takes far longer to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let read = |path: &Path| {
        let pem = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        anyhow::Ok(without_bom(&pem).as_bytes().to_vec())
    };
    // Credentials go to the server that was named, and to no other.
    let mut builder = Client::builder().no_proxy().redirect(redirect::Policy::none());
    builder = builder.connect_timeout(CONNECT_TIMEOUT).pool_idle_timeout(IDLE_TIMEOUT);
    if url.scheme() == "http" {
        if tls.upstream_ca.is_some() || tls.upstream_cert.is_some() {
            bail!("certificates are given, but the URL does not start with https://");
        }
        // This spares reading the system's certificates, which a small image may lack.
        builder = builder.tls_certs_only([]);
    }
    if let Some(path) = &tls.upstream_ca {
        let roots = Certificate::from_pem_bundle(&read(path)?).ok().filter(|roots| !roots.is_empty());
        builder = builder.tls_certs_only(roots.with_context(|| format!("{} has no PEM certificate", path.display()))?);
    }
    match (&tls.upstream_cert, &tls.upstream_key) {
        (Some(certificate), Some(key)) => {
            let identity = Identity::from_pem(&[read(certificate)?, read(key)?].join(&b'\n'));
            builder = builder.identity(identity.context("cannot read the client certificate and its key as PEM")?);
        }
        (None, None) => {}
        _ => bail!("--upstream-cert and --upstream-key go together"),
    }
    Ok(builder.build()?)
}

/// Sends `request`, and reads all of the answer.
pub async fn exchange(request: RequestBuilder) -> Result<Answered, Fault> {
    let mut response = request.send().await.map_err(unreachable)?;
    let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
    Ok(Answered { status, headers, body: response.bytes().await.map_err(unreachable)? })
}

/// A connection that failed.
pub fn unreachable(error: reqwest::Error) -> Fault {
    Fault::Unavailable(format!("no answer from upstream: {:#}", anyhow!(error.without_url())))
}

/// Whether a request that got `status` may well succeed later.
pub fn is_passing(status: u16) -> bool {
    matches!(status, 408 | 429 | 500 | 502..)
}

impl Answered {
    /// Its body, or null if that is not JSON.
    pub fn json(&self) -> Json {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// Its error in Elasticsearch's shape, whatever shape it came in.
    pub fn error(&self) -> Json {
        match self.json().get_mut("error") {
            Some(error) if error["type"].is_string() => error.take(),
            _ => {
                let text = String::from_utf8_lossy(&self.body[..self.body.len().min(MOST_QUOTED_BYTES)]);
                json!({"type": "upstream_exception", "reason": format!("[{}] {}", self.status, text.trim())})
            }
        }
    }

    /// Its status as the reason to try again. The body can quote documents, so it is left out.
    pub fn as_fault(&self) -> Fault {
        Fault::Unavailable(format!("upstream answered [{}]", self.status))
    }

    /// Fails if the answer is that the sender may not ask.
    pub fn unless_denied(self) -> Result<Self, Fault> {
        if matches!(self.status.as_u16(), 401 | 403) { Err(self.into()) } else { Ok(self) }
    }

    /// Fails if the answer says that the fault will pass.
    pub fn unless_passing(self) -> Result<Self, Fault> {
        if is_passing(self.status.as_u16()) { Err(self.as_fault()) } else { Ok(self) }
    }
}
