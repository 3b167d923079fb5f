//! The fields in which two JSON texts differ. Working on text keeps every number as it was written, and passes over
//! what is unchanged with one comparison.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::RawValue;

/// Each level reads its text again, so below this many a value counts as a whole.
const MAX_DEPTH: usize = 32;

/// A field that was added, changed or removed.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// Its dotted path.
    pub field: String,
    /// Absent if it was added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Box<RawValue>>,
    /// Absent if it was removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Box<RawValue>>,
}

impl Change {
    /// Whether only the spelling of numbers differs, as between `1` and `1.0`.
    pub fn is_same_number(&self) -> bool {
        let (Some(before), Some(after)) = (&self.before, &self.after) else { return false };
        let texts = [before.get(), after.get()];
        let is_fraction = texts.iter().any(|text| text.contains(['.', 'e', 'E']));
        is_fraction && matches!(texts.map(str::parse::<f64>), [Ok(before), Ok(after)] if before == after)
    }
}

/// Gives `found` each change from `before` to `after`, until it returns `None`. An object that comes or goes
/// is reported field by field; a list that changes its length, as a whole.
pub fn each_change(before: Option<&RawValue>, after: &RawValue, found: &mut dyn FnMut(Change) -> Option<()>) {
    walk(&mut Vec::new(), before, Some(after), found);
}

/// All changes from `before` to `after`. With no `before`, these are the fields of `after`.
pub fn changes(before: Option<&RawValue>, after: &RawValue) -> Vec<Change> {
    let mut all = Vec::new();
    each_change(before, after, &mut |change| {
        all.push(change);
        Some(())
    });
    all
}

type Children<'j> = IndexMap<String, &'j RawValue>;

fn walk(
    path: &mut Vec<String>,
    before: Option<&RawValue>,
    after: Option<&RawValue>,
    found: &mut dyn FnMut(Change) -> Option<()>,
) -> Option<()> {
    if before.map(RawValue::get) == after.map(RawValue::get) {
        return Some(());
    }
    let Some((old, new)) = (path.len() < MAX_DEPTH).then(|| children(before, after)).flatten() else {
        if before.and_then(text).is_some_and(|old| Some(old) == after.and_then(text)) {
            return Some(());
        }
        let [before, after] = [before, after].map(|side| side.map(ToOwned::to_owned));
        return found(Change { field: path.join("."), before, after });
    };
    for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
        path.push(key.clone());
        walk(path, old.get(key).copied(), new.get(key).copied(), found)?;
        path.pop();
    }
    Some(())
}

/// The children of both sides, if they can be compared one by one.
fn children<'j>(before: Option<&'j RawValue>, after: Option<&'j RawValue>) -> Option<(Children<'j>, Children<'j>)> {
    let fields = |json: &'j RawValue| serde_json::from_str::<Children<'j>>(json.get()).ok();
    let items = |json: &'j RawValue| {
        let items: Vec<&RawValue> = serde_json::from_str(json.get()).ok()?;
        Some(items.into_iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect::<Children<'j>>())
    };
    match (before, after) {
        (Some(old), Some(new)) if old.get().starts_with('[') => {
            items(old).zip(items(new)).filter(|(old, new)| old.len() == new.len())
        }
        (Some(old), Some(new)) => fields(old).zip(fields(new)),
        (Some(old), None) => fields(old).filter(|old| !old.is_empty()).map(|old| (old, Children::new())),
        (None, new) => fields(new?).filter(|new| !new.is_empty()).map(|new| (Children::new(), new)),
    }
}

/// The text of a JSON string, however it is escaped.
pub fn text(json: &RawValue) -> Option<String> {
    serde_json::from_str(json.get()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diff(before: &str, after: &str) -> Vec<Change> {
        changes(Some(serde_json::from_str(before).unwrap()), serde_json::from_str(after).unwrap())
    }

    #[test]
    fn changes_are_named_by_their_paths() {
        let cases = [
            (r#"{"a": 1, "b": [1, {}]}"#, r#"{"b":[1,{ }],"a":1}"#, ""),
            (r#"{"a": "\u00e9"}"#, r#"{"a": "é"}"#, ""),
            (r#"{"a": 1}"#, r#"{"b": {"c": null, "d": {}}}"#, "a 1 -; b.c - null; b.d - {}"),
            (r#"{"a": [1, 2], "b": [1]}"#, r#"{"a": [1, 3], "b": [1,2]}"#, "a.1 2 3; b [1] [1,2]"),
            (r#"{"a": {"b":1}}"#, r#"{"a": "1"}"#, r#"a {"b":1} "1""#),
            (r#"{"a": []}"#, r#"{"a": {}}"#, "a [] {}"),
        ];
        for (before, after, expected) in cases {
            let side = |json: Option<Box<RawValue>>| json.map_or("-".into(), |json| json.to_string());
            let shown = |change: Change| format!("{} {} {}", change.field, side(change.before), side(change.after));
            assert_eq!(diff(before, after).into_iter().map(shown).collect::<Vec<_>>().join("; "), expected);
        }
    }

    #[test]
    fn whole_numbers_are_compared_exactly() {
        assert!(diff("[1]", "[1.0]")[0].is_same_number());
        assert!(diff("[1.0E10]", "[10000000000]")[0].is_same_number());
        assert!(!diff("[100000000000000000000001]", "[100000000000000000000002]")[0].is_same_number());
        assert!(!diff("[1.5]", r#"["1.5"]"#)[0].is_same_number());
    }
}
