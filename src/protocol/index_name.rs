//! Which names an index can have.

use crate::error::Error;
use crate::java::time::ZonedDateTime;
use crate::parse::date_math;

/// The length of the longest name.
pub const MAX_BYTES: usize = 255;
const FORBIDDEN: [char; 10] = [' ', '"', '*', ',', '/', '<', '>', '?', '\\', '|'];

/// The name that `given`, which may be date math, stands for at `now`.
pub fn resolve(given: &str, now: ZonedDateTime) -> Result<String, Error> {
    Ok(date_math::resolve(given, now).map_err(Error::parse)?.into_owned())
}

/// Fails unless Elasticsearch would create an index called `name`.
pub fn check(name: &str) -> Result<(), Error> {
    let why = match name {
        "" => "must not be empty".into(),
        "." | ".." => "must not be '.' or '..'".into(),
        name if name.len() > MAX_BYTES => format!("index name is too long, ({} > {MAX_BYTES})", name.len()),
        name if name.contains(FORBIDDEN) => format!("must not contain the following characters {FORBIDDEN:?}"),
        name if name.contains('#') => "must not contain '#'".into(),
        name if name.contains(':') => "must not contain ':'".into(),
        name if name.starts_with(['_', '-', '+']) => "must not start with '_', '-', or '+'".into(),
        name if name.chars().any(char::is_uppercase) => "must be lowercase".into(),
        _ => return Ok(()),
    };
    let reason = format!("Invalid index name [{name}], {why}");
    Err(Error::of_type("invalid_index_name_exception", 400, reason).with("index", name))
}
