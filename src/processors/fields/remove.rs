use crate::document::is_metadata;
use crate::processors::prelude::*;
use crate::processors::reshape::keep::Keep;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field, or fields, to remove.
    field: Option<OneOrMany<PathTemplate>>,
    /// Instead of `field`: remove everything but these, and metadata.
    keep: Option<OneOrMany<Template>>,
    /// Pass over fields that are missing.
    #[serde(default)]
    ignore_missing: bool,
}

enum Remove {
    Fields { fields: Vec<PathTemplate>, ignore_missing: bool },
    AllBut(Keep),
}

fn build(options: Options, env: &mut Env<'_>) -> Result<Remove, Error> {
    env.only_in_if(options.keep.is_some(), Dialect::Elasticsearch, "keep");
    let fields = options.field.map(|fields| fields.0).filter(|fields| !fields.is_empty());
    let is_protected = |field: &PathTemplate| matches!(field, PathTemplate::Fixed(path) if is_metadata(path.as_str()) && path.as_str() != "_routing");
    env.differs_if(fields.iter().flatten().any(is_protected), "OpenSearch refuses to remove some metadata");
    match (fields, options.keep.map(|keep| keep.0).filter(|keep| !keep.is_empty())) {
        (Some(fields), None) => Ok(Remove::Fields { fields, ignore_missing: options.ignore_missing }),
        (None, Some(keep)) => Ok(Remove::AllBut(Keep { field: OneOrMany(keep) })),
        (Some(_), Some(_)) => Err(Error::in_option("keep", "and [field] cannot both be used in the same processor")),
        (None, None) => Err(Error::in_option("keep", "or [field] must be specified")),
    }
}

impl Processor for Remove {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        match self {
            Self::Fields { fields, ignore_missing } => {
                for field in fields {
                    let field = field.resolve(doc)?;
                    if doc.take(field).is_none() && !ignore_missing {
                        if doc.follows_opensearch() {
                            return Err(failure!(ILLEGAL_ARGUMENT, "field [{field}] doesn't exist"));
                        }
                        doc.remove(field)?;
                    }
                }
            }
            Self::AllBut(keep) => return keep.run(doc),
        }
        Ok(Flow::Continue)
    }

    fn input(&self) -> Option<Input<'_>> {
        let Self::Fields { fields, ignore_missing } = self else { return None };
        let [only] = fields.as_slice() else { return None };
        Some(Input::new(only.as_fixed()?, *ignore_missing))
    }
}

pub fn spec() -> Spec {
    Spec::new("remove", build)
        .doc("Removes the fields that it names, or all but those.")
        .example(Example {
            title: "Remove what may be there",
            options: r#"{"field": ["tmp", "user.password"], "ignore_missing": true}"#,
            input: r#"{"user": {"name": "ada", "password": "x"}}"#,
            expect: Ok(r#"{"user": {"name": "ada"}}"#),
        })
        .example(Example {
            title: "Keep two fields",
            options: r#"{"keep": ["message", "host.name"]}"#,
            input: r#"{"message": "up", "host": {"name": "db1", "os": "linux"}, "pid": 7}"#,
            expect: Ok(r#"{"message": "up", "host": {"name": "db1"}}"#),
        })
        .example(Example {
            title: "A missing field fails",
            options: r#"{"field": "host.ip"}"#,
            input: r#"{"host": {}}"#,
            expect: Err("field [ip] not present as part of path [host.ip]"),
        })
}
