use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use crate::document::json;
use crate::java::time::Instant;
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field that holds the token, or a list of them. A leading `Bearer` is skipped.
    field: FieldPath,
    /// Where the result goes; by default `<field>_decoded`.
    target_field: Option<FieldPath>,
    /// Write the `header`.
    #[serde(default)]
    extract_header: bool,
    /// Write the `claims`.
    #[serde(default = "yes")]
    extract_claims: bool,
    /// Write the `signature`, as it stands in the token.
    #[serde(default)]
    extract_signature: bool,
    /// Write the claims `exp`, `iat` and `nbf` as ISO dates instead of seconds.
    #[serde(default)]
    parse_dates: bool,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

struct JwtDecode {
    options: Options,
    target: FieldPath,
}

fn build(mut options: Options, _: &mut Env<'_>) -> Result<JwtDecode, Error> {
    let target = options.target_field.take().unwrap_or_else(|| format!("{}_decoded", options.field).into());
    Ok(JwtDecode { options, target })
}

fn object<'a>(encoded: &str, arena: &'a Arena) -> Option<&'a Map<'a>> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded.trim_end_matches('=')).ok()?;
    json::read(arena.str(str::from_utf8(&bytes).ok()?), arena).ok()?.as_map()
}

impl JwtDecode {
    /// A token is a secret, so no failure quotes it.
    fn decode<'a>(&'a self, value: Value<'a>, arena: &'a Arena) -> Result<Value<'a>, Failure<'a>> {
        let (options, field) = (&self.options, &self.options.field);
        let invalid =
            |reason: &'static str| failure!(ILLEGAL_ARGUMENT, "field [{field}] holds no JSON Web Token: {reason}");
        let text = value.as_str().ok_or_else(|| invalid("it is not a string"))?.trim();
        arena.spend(text.len())?;
        let token = text
            .split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map_or(text, |(_, token)| token.trim());
        let mut parts = token.split('.');
        let [Some(header), Some(claims), Some(signature), None] = std::array::from_fn(|_| parts.next()) else {
            return Err(invalid("it does not have three parts between dots"));
        };
        let header = object(header, arena).ok_or_else(|| invalid("its header is not a JSON object in Base64"))?;
        let claims = object(claims, arena).ok_or_else(|| invalid("its claims are not a JSON object in Base64"))?;
        for name in ["exp", "iat", "nbf"].into_iter().filter(|_| options.parse_dates) {
            if let Some(seconds) = claims.get(name).and_then(Value::as_f64) {
                claims.insert(name, arena.format(Instant::from_millis((seconds * 1000.0).round() as i64))?);
            }
        }
        let decoded = Map::new(arena);
        for (is_wanted, name, part) in [
            (options.extract_header, "header", Value::Map(header)),
            (options.extract_claims, "claims", Value::Map(claims)),
            (options.extract_signature, "signature", Value::Str(signature)),
        ] {
            if is_wanted {
                decoded.insert(name, part);
            }
        }
        Ok(decoded.into())
    }
}

impl Processor for JwtDecode {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let decoded = match doc.value(&self.options.field, self.options.ignore_missing)? {
            Value::Null if self.options.ignore_missing => return Ok(Flow::Continue),
            Value::List(tokens) => {
                List::try_of(doc.arena(), tokens.iter().map(|token| self.decode(token, doc.arena())))?.into()
            }
            token => self.decode(token, doc.arena())?,
        };
        doc.set(&self.target, decoded)?;
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("jwt_decode", build)
        .dialect(Dialect::Extension)
        .doc("Decodes a JSON Web Token. It does **not** verify the signature, so anyone may have written the claims.")
        .example(Example {
            title: "Replace a token by what it says",
            options: r#"{"field": "token", "target_field": "token", "extract_header": true, "parse_dates": true}"#,
            input: r#"{"token": "Bearer eyJhbGciOiJub25lIn0.eyJzdWIiOiJraW0iLCJleHAiOjE3NTAwMDAwMDB9."}"#,
            expect: Ok(
                r#"{"token": {"header": {"alg": "none"}, "claims": {"sub": "kim", "exp": "2025-06-15T15:06:40Z"}}}"#,
            ),
        })
        .example(Example {
            title: "Something else",
            options: r#"{"field": "token"}"#,
            input: r#"{"token": "Basic a2ltOnB3"}"#,
            expect: Err("it does not have three parts between dots"),
        })
}
