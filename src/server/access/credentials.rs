//! The credentials that the server knows. No message here quotes one.

use anyhow::{Context, bail};
use axum::http::HeaderValue;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::Role;
use crate::text::config_text::Syntax;

const FORM: &str = "write {user: NAME, password: SECRET, role: write} or {api_key: 'ID:SECRET', role: manage}, \
    with quotes around a secret that is a number or has punctuation";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    user: Option<String>,
    password: Option<String>,
    api_key: Option<String>,
    #[serde(default)]
    role: Role,
}

/// Digests are all of one length, so comparing them tells nothing of a secret's.
type Fingerprint = [u8; 32];

/// Who may come in, and as what.
pub struct Credentials(Vec<(Fingerprint, Role)>);

impl Credentials {
    /// Reads the values of `--credentials`. Each is one entry or a list of them.
    pub fn parse(values: &[String]) -> anyhow::Result<Self> {
        let entries = values.iter().flat_map(|text| match Syntax::Yaml.parse(text).unwrap_or_default() {
            Json::Array(entries) => entries,
            entry => vec![entry],
        });
        let read = |(number, entry)| read(entry).with_context(|| format!("entry {number} of --credentials"));
        (1..).zip(entries).map(read).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The role that an `Authorization` header earns.
    pub fn role_of(&self, authorization: &HeaderValue) -> Option<Role> {
        let (scheme, token) = authorization.to_str().ok()?.split_once(' ')?;
        let given = fingerprint(scheme, token);
        self.0.iter().filter(|(known, _)| known.ct_eq(&given).into()).map(|(_, role)| *role).max()
    }
}

fn read(entry: Json) -> anyhow::Result<(Fingerprint, Role)> {
    let Ok(Entry { user, password, api_key, role }) = serde_json::from_value(entry) else { bail!(FORM) };
    // A secret that was read from a file often ends in a newline, which no client sends.
    let [password, api_key] = [&password, &api_key].map(|secret| Some(secret.as_ref()?.trim_end_matches(['\r', '\n'])));
    let known = match (user, password, api_key) {
        (_, Some(""), _) | (_, _, Some("")) => bail!("its secret is empty"),
        (Some(user), Some(password), None) => fingerprint("basic", &BASE64_STANDARD.encode(user + ":" + password)),
        (None, None, Some(key)) if key.contains(':') => fingerprint("apikey", &BASE64_STANDARD.encode(key)),
        (None, None, Some(encoded)) => fingerprint("apikey", encoded),
        _ => bail!(FORM),
    };
    Ok((known, role))
}

fn fingerprint(scheme: &str, token: &str) -> Fingerprint {
    let digest = Sha256::new().chain_update(scheme.to_ascii_lowercase()).chain_update(" ");
    digest.chain_update(token.trim_ascii().trim_end_matches('=')).finalize().into()
}
