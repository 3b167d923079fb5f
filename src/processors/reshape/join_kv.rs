use crate::processors::prelude::*;
use crate::transforms::go_text::write_as_go;

#[derive(Deserialize, JsonSchema)]
struct JoinKv {
    /// The object to write.
    field: FieldPath,
    /// Where the text goes.
    target_field: FieldPath,
    /// What stands between pairs.
    #[serde(default = "semicolon")]
    separator: String,
    /// What stands between a key and its value.
    #[serde(default = "equals")]
    kv_separator: String,
    /// The order of the keys: `asc` (the default), `desc`, or `index` for the order in which they were added.
    sort: Option<Sort>,
    /// With `sort: index`: another object, or a list of keys, whose order to follow. Keys that it lacks come last.
    index_name: Option<FieldPath>,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Sort {
    Asc,
    Desc,
    Index,
}

fn semicolon() -> String {
    ";".into()
}

fn equals() -> String {
    "=".into()
}

fn build(join: JoinKv, _: &mut Env<'_>) -> Result<JoinKv, Error> {
    match (&join.index_name, join.sort) {
        (None, _) | (_, Some(Sort::Index)) => Ok(join),
        _ => Err(Error::in_option("index_name", "can only be set if [sort] is [index]")),
    }
}

impl Processor for JoinKv {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let mut pairs = match doc.value(&self.field, self.ignore_missing)? {
            Value::Null if self.ignore_missing => return Ok(Flow::Continue),
            Value::Map(map) => map.sorted_by_text()?,
            other => return Err(wrong_type(self.field.path(), other, "java.util.Map")),
        };
        match self.sort {
            None | Some(Sort::Asc) => {}
            Some(Sort::Desc) => pairs.reverse(),
            Some(Sort::Index) => {
                let ranks = Map::new(doc.arena());
                let keys = match doc.require(self.index_name.as_ref().unwrap_or(&self.field))? {
                    Value::Map(map) => List::of(doc.arena(), map.iter().map(|entry| entry.key)).into(),
                    keys => keys,
                };
                keys.items().zip(0..).for_each(|(key, rank)| _ = ranks.insert_any(key, Value::Long(rank)));
                pairs.sort_by_cached_key(|(key, _)| ranks.get(*key).and_then(Value::as_i64).unwrap_or(i64::MAX));
            }
        }
        let text = doc.arena().text(|out| {
            for (index, (key, value)) in pairs.into_iter().enumerate() {
                let separator = if index > 0 { self.separator.as_str() } else { "" };
                [separator, key, &self.kv_separator].into_iter().try_for_each(|piece| out.write_str(piece))?;
                write_as_go(value, out)?;
            }
            Ok(())
        })?;
        doc.set(&self.target_field, text)?;
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("join_kv", build)
        .dialect(Dialect::Extension)
        .doc("Writes an object as key-value text. Values are written as in `concat`, and nothing is escaped: for that, use `serialize`.")
        .example(Example {
            title: "Sorted by key",
            options: r#"{"field": "tags", "target_field": "line", "separator": " "}"#,
            input: r#"{"tags": {"zone": "b", "cpus": 4}}"#,
            expect: Ok(r#"{"tags": {"zone": "b", "cpus": 4}, "line": "cpus=4 zone=b"}"#),
        })
        .example(Example {
            title: "In the order of a list",
            options: r#"{"field": "row", "target_field": "row", "sort": "index", "index_name": "order"}"#,
            input: r#"{"row": {"a": 1, "b": 2, "c": 3}, "order": ["c", "b"]}"#,
            expect: Ok(r#"{"row": "c=3;b=2;a=1", "order": ["c", "b"]}"#),
        })
}
