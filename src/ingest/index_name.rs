//! Which names an index can have.

use crate::error::Error;
use crate::java::time::ZonedDateTime;
use crate::parse::date_math;

const MAX_BYTES: usize = 255;
const FORBIDDEN: [char; 10] = [' ', '"', '*', ',', '/', '<', '>', '?', '\\', '|'];

/// The name that `given` stands for at `now`, if Elasticsearch allows it.
pub fn resolve_index(given: &str, now: ZonedDateTime) -> Result<String, Error> {
    let name = date_math::resolve(given, now).map_err(Error::parse)?;
    let why = match &*name {
        "" => "must not be empty".into(),
        "." | ".." => "must not be '.' or '..'".into(),
        name if name.len() > MAX_BYTES => format!("index name is too long, ({} > {MAX_BYTES})", name.len()),
        name if name.contains(FORBIDDEN) => format!("must not contain the following characters {FORBIDDEN:?}"),
        name if name.contains('#') => "must not contain '#'".into(),
        name if name.contains(':') => "must not contain ':'".into(),
        name if name.starts_with(['_', '-', '+']) => "must not start with '_', '-', or '+'".into(),
        name if name.chars().any(char::is_uppercase) => "must be lowercase".into(),
        _ => return Ok(name.into_owned()),
    };
    let reason = format!("Invalid index name [{name}], {why}");
    Err(Error::of_type("invalid_index_name_exception", 400, reason).with("index", name))
}
