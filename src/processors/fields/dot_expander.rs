use crate::document::{Key, Name};
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The key with dots in it, or `*` for every such key of one object.
    field: String,
    /// The object that holds the key. A named key that is at the root instead is expanded into this object.
    path: Option<FieldPath>,
    /// Replace a value that is at the expanded place, instead of joining both in a list.
    #[serde(default, rename = "override")]
    replace: bool,
}

struct DotExpander {
    options: Options,
    /// A named key, and where it ends up.
    key: Name,
    target: FieldPath,
}

fn build(options: Options, env: &mut Env<'_>) -> Result<DotExpander, Error> {
    let field = options.field.as_str();
    if field.starts_with('.') || field.ends_with('.') {
        return Err(Error::in_option("field", "Field can't start or end with a dot"));
    } else if field.contains("..") {
        return Err(Error::in_option("field", "No space between dots"));
    } else if field != "*" && !field.contains('.') {
        env.warn("field", "it has no dot, so this step fails on every document");
        env.only_in(Dialect::Extension, "field");
        env.treat_as_extension();
    }
    env.only_in_if(field == "*", Dialect::Elasticsearch, "field");
    env.only_in_if(options.replace, Dialect::Elasticsearch, "override");
    let target = FieldPath::new(&options.path.as_ref().map_or_else(|| field.into(), |path| format!("{path}.{field}")));
    Ok(DotExpander { key: Name::new(field), options, target })
}

impl Processor for DotExpander {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        // Flexible paths would write the dotted key right back.
        let flexible = doc.set_flexible_paths(false);
        let result = if self.options.field == "*" { self.expand_all(doc) } else { self.expand_named(doc) };
        doc.set_flexible_paths(flexible);
        result.map(|()| Flow::Continue)
    }
}

impl DotExpander {
    fn holder<'a>(&'a self, doc: &Document<'a>) -> Result<&'a Map<'a>, Failure<'a>> {
        let Some(path) = &self.options.path else { return Ok(doc.root()) };
        let value = doc.require(path)?;
        if value.is_null() && doc.follows_opensearch() {
            return Err(failure!(NULL_POINTER, "field [{path}] is null"));
        }
        value.as_map().ok_or_else(|| wrong_type(path.path(), value, "java.util.Map"))
    }

    fn expand_named<'a>(&'a self, doc: &Document<'a>) -> Result<(), Failure<'a>> {
        let (key, target) = (Key::from(&self.key), self.target.path());
        if let field = key.as_str()
            && !field.bytes().any(|byte| byte == b'.')
        {
            return Err(failure!(ILLEGAL_ARGUMENT, "field [{field}] does not contain a dot and is not a wildcard"));
        }
        let is_at_root = || !doc.follows_opensearch() && !target.is_in_ingest() && doc.root().contains_key(key);
        match self.holder(doc) {
            Ok(holder) if holder.contains_key(key) => self.expand(holder, key, target, doc),
            _ if is_at_root() => self.expand(doc.root(), key, target, doc),
            holder => holder.map(|_| ()),
        }
    }

    fn expand_all<'a>(&'a self, doc: &Document<'a>) -> Result<(), Failure<'a>> {
        let holder = self.holder(doc)?;
        let dotted = |entry: Entry<'a>| entry.key.as_str().filter(|key| key.contains('.'));
        if holder.iter().all(|entry| dotted(entry).is_none()) {
            return Ok(());
        }
        for key in holder.in_java_order().filter_map(dotted) {
            let target = match &self.options.path {
                Some(path) => doc.arena().format(format_args!("{path}.{key}"))?,
                None => key,
            };
            self.expand(holder, key.into(), Path::parse(target, doc.arena()), doc)?;
        }
        Ok(())
    }

    /// Moves `key` of `holder` to `target`. On a failure it stays.
    fn expand<'a>(
        &self,
        holder: &Map<'a>,
        key: Key<'_>,
        target: Path<'a>,
        doc: &Document<'a>,
    ) -> Result<(), Failure<'a>> {
        let value = holder.get(key).unwrap_or_default();
        if doc.get(target).is_none() {
            refuse_value_above(target, doc)?;
            doc.set(target, value)?;
        } else if self.options.replace {
            doc.set(target, value)?;
        } else if doc.follows_opensearch() && value.as_list().is_some_and(List::is_empty) {
            return Err(leave_to_opensearch("an empty list that is expanded into a field that exists"));
        } else {
            doc.append(target, value.items(), true)?;
        }
        holder.remove(key);
        Ok(())
    }
}

fn refuse_value_above<'a>(target: Path<'a>, doc: &Document<'a>) -> Result<(), Failure<'a>> {
    let mut map = if target.is_in_ingest() { doc.ingest() } else { doc.root() };
    let keys = target.keys();
    for (index, key) in keys.clone().take(keys.len().saturating_sub(1)).enumerate() {
        match map.get(key) {
            None => break,
            Some(Value::Map(inner)) => map = inner,
            Some(Value::List(_)) if doc.follows_opensearch() => {
                return Err(leave_to_opensearch("a key that is expanded below a list"));
            }
            // A list on the way to `path` is reached by index.
            Some(Value::List(_))
                if keys.clone().nth(index + 1).is_some_and(|next| next.as_str().parse::<usize>().is_ok()) =>
            {
                break;
            }
            Some(_) => {
                let below: usize = keys.skip(index + 1).map(|key| key.as_str().len() + 1).sum();
                let above = &target.as_str()[..target.as_str().trim_end_matches('.').len() - below];
                return Err(failure!(
                    ILLEGAL_ARGUMENT,
                    "cannot expand [{target}], because [{above}] is not an object field, but a value field"
                ));
            }
        }
    }
    Ok(())
}

pub fn spec() -> Spec {
    Spec::new("dot_expander", build)
        .doc("Turns a key with dots in it into nested objects, so that other processors can reach it.")
        .example(Example {
            title: "Expand every dotted key",
            options: r#"{"field": "*"}"#,
            input: r#"{"log.level": "warn", "log.logger": "db"}"#,
            expect: Ok(r#"{"log": {"level": "warn", "logger": "db"}}"#),
        })
        .example(Example {
            title: "A value is in the way",
            options: r#"{"field": "log.file.path"}"#,
            input: r#"{"log": {"file": "app.log"}, "log.file.path": "/var/log"}"#,
            expect: Err("cannot expand [log.file.path], because [log.file] is not an object field, but a value field"),
        })
}
