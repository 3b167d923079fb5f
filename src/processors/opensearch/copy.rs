//! OpenSearch's deep copy, which `copy` makes of a field and `script` makes of the whole document.

use crate::document::Order;
use crate::processors::prelude::*;

/// Copies `value`, or fails if it holds a type that OpenSearch cannot copy, such as a set or an array of strings.
pub fn deep_copy(value: Value<'_>) -> Result<Value<'_>, Failure<'_>> {
    copy_at(value, 0)
}

/// Runs `script` on a copy of the document, which replaces the document only if the script succeeds.
pub fn on_a_copy<'a>(
    doc: &Document<'a>,
    script: impl FnOnce(&Document<'a>) -> Result<(), Failure<'a>>,
) -> Result<(), Failure<'a>> {
    let copy = copy_map(doc.root(), 0)?;
    script(&doc.with_root(copy))?;
    doc.root().clear();
    doc.root().extend(copy);
    Ok(())
}

fn copy_at(value: Value<'_>, depth: usize) -> Result<Value<'_>, Failure<'_>> {
    match value {
        Value::Map(map) => copy_map(map, depth).map(Value::Map),
        Value::List(list) => {
            list.arena().descend(depth, list.len())?;
            List::try_of(list.arena(), list.iter().map(|item| copy_at(item, depth + 1))).map(Value::List)
        }
        // OpenSearch copies a `Date` and a `byte[]`, which can hardly be told from other arrays here.
        Value::Object(object) if matches!(object.class_name(), "java.util.Date" | "java.lang.Object[]") => {
            Err(leave_to_opensearch("a copy of an array or a Date"))
        }
        Value::Object(_) | Value::Set(_) | Value::BigInteger(_) | Value::BigDecimal(_) => {
            Err(failure!(ILLEGAL_ARGUMENT, "unexpected value type [class {}]", value.class_name()))
        }
        _ => Ok(value),
    }
}

/// The copy has a smaller table than a parsed map, so a script walks its keys in another order.
fn copy_map<'a>(map: &Map<'a>, depth: usize) -> Result<&'a Map<'a>, Failure<'a>> {
    map.arena().descend(depth, map.len())?;
    let copy = Map::with_order(map.arena(), Order::hash_sized_for(map.len()));
    for Entry { key, value } in map.in_java_order() {
        copy.insert_any(key, copy_at(value, depth + 1)?);
    }
    Ok(copy)
}
