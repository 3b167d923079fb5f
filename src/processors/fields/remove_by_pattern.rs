use crate::document::is_metadata;
use crate::processors::prelude::*;
use crate::text::wildcard;

const FORBIDDEN: [char; 11] = [' ', ',', '#', ':', '"', '\\', '<', '|', '>', '/', '?'];

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// Remove the top-level fields that match. `*` stands for any text.
    field_pattern: Option<OneOrMany<String>>,
    /// Remove the top-level fields that do not match.
    exclude_field_pattern: Option<OneOrMany<String>>,
}

struct RemoveByPattern {
    patterns: Vec<String>,
    keeps_matches: bool,
}

fn build(options: Options, _: &mut Env<'_>) -> Result<RemoveByPattern, Error> {
    let (option, patterns, keeps_matches) = match (options.field_pattern, options.exclude_field_pattern) {
        (Some(OneOrMany(patterns)), None) => ("field_pattern", patterns, false),
        (None, Some(OneOrMany(patterns))) => ("exclude_field_pattern", patterns, true),
        _ => {
            return Err(Error::in_option("field_pattern", "either field_pattern or exclude_field_pattern must be set"));
        }
    };
    for pattern in &patterns {
        let rule = match pattern.chars().find(|character| FORBIDDEN.contains(character)) {
            Some(' ') => "contain a space".to_owned(),
            Some(other) => format!("contain a '{other}'"),
            None if pattern.starts_with('_') => "start with '_'".to_owned(),
            None => continue,
        };
        return Err(Error::in_option(option, format!("Validation Failed: 1: {option} [{pattern}] must not {rule};")));
    }
    Ok(RemoveByPattern { keeps_matches: keeps_matches && !patterns.is_empty(), patterns })
}

impl Processor for RemoveByPattern {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let is_kept = |name| {
            is_metadata(name)
                || self.patterns.iter().any(|pattern| wildcard::matches(pattern, name)) == self.keeps_matches
        };
        // OpenSearch removes each key as if it were a path.
        let is_no_path = |name: &str| name.is_empty() || name.contains('.');
        let mut names = doc.root().iter().filter_map(|entry| entry.key.as_str());
        if doc.follows_opensearch() && names.any(|name| is_no_path(name) && !is_kept(name)) {
            return Err(leave_to_opensearch("the removal of a key with a dot by a pattern"));
        }
        doc.root().retain(|entry| doc.arena().spend(1).map(|()| entry.key.as_str().is_none_or(is_kept)))?;
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("remove_by_pattern", build)
        .dialect(Dialect::OpenSearch)
        .doc("Removes the top-level fields whose names match a wildcard pattern, or all the others. Metadata stays.")
        .example(Example {
            title: "Remove temporary fields",
            options: r#"{"field_pattern": ["tmp*", "*_raw"]}"#,
            input: r#"{"tmp1": 1, "body_raw": "x", "user": {"tmp": 2}}"#,
            expect: Ok(r#"{"user": {"tmp": 2}}"#),
        })
        .example(Example {
            title: "Keep only some",
            options: r#"{"exclude_field_pattern": "http*"}"#,
            input: r#"{"http_status": 200, "debug": true}"#,
            expect: Ok(r#"{"http_status": 200}"#),
        })
}
