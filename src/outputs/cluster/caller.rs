//! On whose behalf the gateway speaks to the cluster.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use sha2::{Digest, Sha256};

use crate::protocol::HOP_BY_HOP;

/// Headers that the cluster could believe because they come from the gateway's address.
const OF_TRUSTED_PROXIES: [&str; 5] = ["forwarded", "x-forwarded-", "x-proxy-", "x-real-ip", "x-remote-"];
/// Headers about the request to the gateway, whose body and answer are not those of the requests that it makes.
const OF_ONE_REQUEST: [&str; 4] = ["accept", "content-", "expect", "host"];
/// Headers that decide what a caller may do.
const OF_IDENTITY: [&str; 5] = [
    "authorization",
    "cookie",
    "es-client-authentication",
    "es-security-runas-user",
    "opendistro_security_impersonate_as",
];

/// A client's credentials, and all else that its headers tell the cluster.
#[derive(Clone, Default)]
pub struct Caller(HeaderMap);

impl Caller {
    /// The sender of a request with these `headers`.
    pub fn of(headers: &HeaderMap) -> Self {
        let is_passed_on = |name: &str| {
            !HOP_BY_HOP.contains(&name)
                && !OF_TRUSTED_PROXIES.iter().chain(&OF_ONE_REQUEST).any(|start| name.starts_with(start))
        };
        let passed_on = headers.iter().filter(|(name, _)| is_passed_on(name.as_str()));
        let mut headers: HeaderMap = passed_on.map(|(name, value)| (name.clone(), value.clone())).collect();
        headers.values_mut().for_each(|value| value.set_sensitive(true));
        Self(headers)
    }

    /// Somebody with this `Authorization` header.
    pub fn with(credentials: Option<HeaderValue>) -> Self {
        Self(credentials.map(|credentials| (AUTHORIZATION, credentials)).into_iter().collect())
    }

    /// The headers that go to the cluster.
    pub fn headers(&self) -> &HeaderMap {
        &self.0
    }

    /// The same caller, with only the headers that decide its rights.
    pub fn identity(&self) -> Self {
        let own = self.0.iter().filter(|(name, _)| OF_IDENTITY.contains(&name.as_str()));
        Self(own.map(|(name, value)| (name.clone(), value.clone())).collect())
    }

    /// A digest that is the same for callers with the same rights.
    pub fn fingerprint(&self) -> [u8; 32] {
        let values = OF_IDENTITY.iter().map(|name| self.0.get(*name).map_or(&[][..], HeaderValue::as_bytes));
        values.fold(Sha256::new(), |digest, value| digest.chain_update(value).chain_update("\n")).finalize().into()
    }

    /// The same, with the header `flag` too.
    pub fn adding(mut self, flag: &'static str) -> Self {
        self.0.insert(flag, HeaderValue::from_static("true"));
        self
    }

    /// Its `Authorization` header.
    pub fn credentials(&self) -> Option<&HeaderValue> {
        self.0.get(AUTHORIZATION)
    }

    /// A name for it that holds no secret.
    pub fn name(&self) -> String {
        let Some(credentials) = self.credentials() else { return "anonymous".into() };
        let public_half = || {
            let (scheme, encoded) = credentials.to_str().ok()?.split_once(' ')?;
            let kinds = [("basic", "user"), ("apikey", "key")];
            let (_, kind) = kinds.into_iter().find(|(known, _)| scheme.eq_ignore_ascii_case(known))?;
            let pair = STANDARD_PAD_INDIFFERENT.decode(encoded.trim()).ok()?;
            Some(format!("{kind}:{}", String::from_utf8_lossy(&pair).split_once(':')?.0))
        };
        public_half().unwrap_or_else(|| format!("token:{}", hex::encode(&Sha256::digest(credentials)[..8])))
    }
}
