use crate::document::{Found, Probe};
use crate::pipeline::{AllOrNothing, Writes};
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field to move.
    field: Option<PathTemplate>,
    /// Its new name.
    target_field: Option<PathTemplate>,
    /// Do nothing if the field is missing.
    #[serde(default)]
    ignore_missing: bool,
    /// Replace the target if it exists.
    #[serde(default, rename = "override")]
    replace: bool,
    /// Instead of `field`: several, each with `from` and `to`. All are moved, in order, or none. An extension.
    fields: Option<Vec<Pair>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Pair {
    from: PathTemplate,
    to: PathTemplate,
}

struct Rename {
    field: PathTemplate,
    target_field: PathTemplate,
    ignore_missing: bool,
    replace: bool,
}

fn build(options: Options, env: &mut Env<'_>) -> Result<Box<dyn Processor>, Error> {
    let Options { field, target_field, ignore_missing, replace, fields } = options;
    env.only_in_if(replace, Dialect::Elasticsearch, "override");
    env.only_in_if(fields.is_some(), Dialect::Extension, "fields");
    let rename = |Pair { from, to }| Rename { field: from, target_field: to, ignore_missing, replace };
    match (field, target_field, fields) {
        (Some(from), Some(to), None) => Ok(Box::new(rename(Pair { from, to }))),
        (None, None, Some(pairs)) => Ok(Box::new(AllOrNothing(pairs.into_iter().map(rename).collect()))),
        (None, _, None) => Err(Error::in_option("field", "required property is missing")),
        (_, None, None) => Err(Error::in_option("target_field", "required property is missing")),
        _ => Err(Error::in_option("fields", "cannot be used together with [field] or [target_field]")),
    }
}

impl Writes for Rename {
    fn fields(&self) -> impl Iterator<Item = &PathTemplate> {
        [&self.field, &self.target_field].into_iter()
    }
}

impl Processor for Rename {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        match self.field.as_fixed().map(|from| doc.probe(from.path(), None)) {
            Some(Probe::Found(found)) => self.run_on(found, doc),
            Some(Probe::MissingFrom(_) | Probe::Gap(_)) if self.ignore_missing => Ok(Flow::Continue),
            _ => self.rename(doc),
        }
    }

    fn run_on<'a>(&'a self, found: Found<'a>, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        match self.field.as_fixed().zip(self.target_field.as_fixed()) {
            Some((from, to)) if doc.move_at_once(from.path(), found, to.path()) => Ok(Flow::Continue),
            _ => self.rename(doc),
        }
    }

    fn input(&self) -> Option<Input<'_>> {
        Some(Input::new(self.field.as_fixed()?, self.ignore_missing))
    }
}

impl Rename {
    #[inline(never)]
    fn rename<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let field = self.field.resolve(doc)?;
        let Some(value) = doc.get_in_bounds(field)? else {
            if self.ignore_missing {
                return Ok(Flow::Continue);
            }
            return Err(doc.with_dotted_key_hint(field, failure!(ILLEGAL_ARGUMENT, "field [{field}] doesn't exist")));
        };
        let target = self.target_field.resolve(doc)?;
        if doc.get_in_bounds(target)?.is_some() && !self.replace {
            return Err(failure!(ILLEGAL_ARGUMENT, "field [{target}] already exists"));
        }
        // It goes first, so that it can move below its own name.
        doc.take(field);
        if let Err(failure) = doc.set(target, value) {
            doc.set(field, value)?;
            return Err(failure);
        }
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::boxed("rename", build)
        .doc("Moves a field to another name.")
        .example(Example {
            title: "Move a value below its own name",
            options: r#"{"field": "user", "target_field": "user.name"}"#,
            input: r#"{"user": "ada"}"#,
            expect: Ok(r#"{"user": {"name": "ada"}}"#),
        })
        .example(Example {
            title: "Move several fields",
            options: r#"{"fields": [{"from": "src", "to": "source.ip"}, {"from": "spt", "to": "source.port"}]}"#,
            input: r#"{"src": "10.0.0.1", "spt": 53}"#,
            expect: Ok(r#"{"source": {"ip": "10.0.0.1", "port": 53}}"#),
        })
        .example(Example {
            title: "The target must be free",
            options: r#"{"field": "msg", "target_field": "message"}"#,
            input: r#"{"msg": "new", "message": "old"}"#,
            expect: Err("field [message] already exists"),
        })
}
