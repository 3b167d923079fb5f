//! In OpenSearch a name in a template can call a method of a Java object, as `{{message.length}}` does.

use crate::document::{Arena, Value, leave_to_opensearch};
use crate::error::Failure;

/// The methods without arguments of strings, numbers and booleans that [`method`] does not have. A getter can also be
/// named without its `get` or `is`.
const OTHER_METHODS: &str = "blank isBlank bytes getBytes chars class getClass codePoints describeConstable hashCode \
    intern lines notify notifyAll wait strip stripIndent stripLeading stripTrailing toCharArray translateEscapes \
    booleanValue byteValue shortValue intValue longValue floatValue doubleValue naN isNaN infinite isInfinite";

/// What `name` gives for a `value` that is no map or list; `None` if it has no such method.
#[cold]
pub(super) fn method<'a>(value: Value<'a>, name: &str, arena: &'a Arena) -> Result<Option<Value<'a>>, Failure<'a>> {
    let unknown = || Err(leave_to_opensearch("a template that calls a Java method"));
    Ok(Some(match (value, name) {
        (Value::Null, _) => return Ok(None),
        (Value::Time(_) | Value::Object(_) | Value::BigInteger(_) | Value::BigDecimal(_), _) => return unknown(),
        (Value::Str(text), "length") => Value::integer(text.encode_utf16().count() as i64),
        (Value::Str(text), "empty" | "isEmpty") => text.is_empty().into(),
        (Value::Str(text), "toLowerCase") => arena.lowercase(text).into(),
        (Value::Str(text), "toUpperCase") => arena.uppercase(text).into(),
        (Value::Str(text), "trim") => crate::java::number::java_trim(text).into(),
        (_, "toString") => value.to_text(arena)?.into(),
        _ if OTHER_METHODS.split_whitespace().any(|method| method == name) => return unknown(),
        _ => return Ok(None),
    }))
}
