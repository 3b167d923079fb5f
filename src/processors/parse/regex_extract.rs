use crate::java::regex::{Flags, Regex};
use crate::processors::extract::{gather, in_arena, source_text};
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field to read.
    field: FieldPath,
    /// A regular expression. Each named group sets a field; the text of `_NAME_0` names the field for `_VALUE_0`.
    regex: String,
    /// More expressions. They read the text of the groups of `regex` whose names start with `__`, which set no
    /// field, or else the whole text.
    #[serde(default)]
    additional_regex: Vec<String>,
    /// For an expression without named groups: where its first group, or else its whole match, goes.
    target_field: Option<String>,
    /// The name of each field, in which `${name}` is the name that was found.
    field_name_format: Option<String>,
    /// The most matches of each expression to use; by default, 100.
    max_exec: Option<u32>,
    /// Replace a value that is there, instead of gathering both in a list.
    #[serde(default)]
    overwrite_existing: bool,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

struct RegexExtract {
    options: Options,
    first: Expression,
    additional: Vec<Expression>,
}

struct Expression {
    regex: Regex,
    groups: Vec<(usize, Use)>,
}

/// What becomes of a group's text.
enum Use {
    Field(String),
    /// It goes in the field that this other group names.
    NamedBy(usize),
    /// The additional expressions read it.
    Excerpt,
}

fn build(options: Options, _: &mut Env<'_>) -> Result<RegexExtract, Error> {
    if options.max_exec == Some(0) {
        return Err(Error::in_option("max_exec", "must be at least 1"));
    }
    if options.field_name_format.as_ref().is_some_and(|format| !format.contains("${name}")) {
        return Err(Error::in_option("field_name_format", "must contain ${name}"));
    }
    let first = options.compile(&options.regex).for_option("regex")?;
    let additional = options.additional_regex.iter().map(|pattern| options.compile(pattern));
    let additional = additional.collect::<Result<_, _>>().for_option("additional_regex")?;
    Ok(RegexExtract { options, first, additional })
}

impl Options {
    fn compile(&self, pattern: &str) -> Result<Expression, String> {
        let regex = Regex::java(pattern, Flags::GO_SYNTAX).map_err(|error| error.message)?;
        let partner = |name: String| regex.group_index(&name).ok_or(format!("the group [{name}] is missing"));
        let mut groups = Vec::new();
        for (group, name) in regex.group_names() {
            if let Some(number) = name.strip_prefix("_NAME_") {
                partner(format!("_VALUE_{number}"))?;
            } else if let Some(number) = name.strip_prefix("_VALUE_") {
                groups.push((group, Use::NamedBy(partner(format!("_NAME_{number}"))?)));
            } else {
                groups.push((
                    group,
                    if name.starts_with("__") { Use::Excerpt } else { Use::Field(self.formatted(name).into()) },
                ));
            }
        }
        if groups.is_empty() {
            let target = self.target_field.clone().ok_or("it has no named group, and there is no target_field")?;
            groups.push((regex.group_count().min(1), Use::Field(target)));
        }
        Ok(Expression { regex, groups })
    }

    fn formatted<'n>(&self, name: &'n str) -> std::borrow::Cow<'n, str> {
        self.field_name_format.as_ref().map_or(name.into(), |format| format.replace("${name}", name).into())
    }
}

impl Processor for RegexExtract {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let Options { field, overwrite_existing, ignore_missing, .. } = &self.options;
        let Some(text) = source_text(doc, field, *ignore_missing)? else { return Ok(Flow::Continue) };
        let (found, excerpts) = (Map::new(doc.arena()), List::new(doc.arena()));
        let mut matched = self.extract(&self.first, text, found, excerpts)?;
        if excerpts.is_empty() {
            excerpts.push(text);
        }
        for excerpt in excerpts.iter().filter_map(Value::as_str) {
            for expression in &self.additional {
                matched |= self.extract(expression, excerpt, found, List::new(doc.arena()))?;
            }
        }
        if !matched {
            return Err(failure!(ILLEGAL_ARGUMENT, "no regular expression matches field [{field}]"));
        }
        for (name, value) in found.iter().filter_map(|entry| Some((entry.key.as_str()?, entry.value))) {
            let path = Path::parse(name, doc.arena());
            match value {
                _ if *overwrite_existing || doc.get(path).is_none() => doc.set(path, value),
                Value::List(values) => doc.append(path, values.iter(), true),
                _ => doc.append(path, [value], true),
            }?;
        }
        Ok(Flow::Continue)
    }
}

impl RegexExtract {
    /// Adds to `found` and `excerpts`, and tells whether the expression matched.
    fn extract<'a>(
        &self,
        expression: &'a Expression,
        text: &'a str,
        found: &Map<'a>,
        excerpts: &List<'a>,
    ) -> Result<bool, Failure<'a>> {
        let (arena, mut matched) = (found.arena(), false);
        for captures in expression.regex.find_iter(text).take(self.options.max_exec.unwrap_or(100) as usize) {
            let captures = captures?;
            matched = true;
            for (value, usage) in
                expression.groups.iter().filter_map(|(group, usage)| Some((captures.get(*group)?, usage)))
            {
                let name = match usage {
                    Use::Field(name) => Some(name.as_str()),
                    Use::NamedBy(group) => captures.get(*group).and_then(|name| self.field_name(name, arena)),
                    Use::Excerpt => {
                        excerpts.push(value);
                        None
                    }
                };
                match name {
                    Some(name) if self.options.overwrite_existing => _ = found.insert(name, value),
                    Some(name) => gather(found, name, value.into()),
                    None => {}
                }
            }
            arena.spend(1)?;
        }
        Ok(matched)
    }

    /// Makes text from a log safe as a name: it cannot reach metadata or the inside of another field.
    fn field_name<'a>(&self, text: &'a str, arena: &'a Arena) -> Option<&'a str> {
        let is_invalid = |character: char| !character.is_alphanumeric() && !"_-".contains(character);
        let mut name = text.trim_start_matches(|character: char| !character.is_alphanumeric());
        if name.contains(is_invalid) {
            name = arena.str(&name.replace(is_invalid, ""));
        }
        (!name.is_empty()).then(|| in_arena(self.options.formatted(name), arena))
    }
}

pub fn spec() -> Spec {
    Spec::new("regex_extract", build)
        .dialect(Dialect::Extension)
        .doc(
            "Sets a field for each named group of a regular expression, at every match.\n\n\
             The syntax is Java's, and also takes Go's `(?P<name>...)` and `[[:alpha:]]`. A name taken from the text \
             keeps only its letters, digits, `_` and `-`. The step fails if nothing matches.",
        )
        .example(Example {
            title: "Gather repeated matches",
            options: r#"{"field": "line", "regex": "port (?P<open_port>\\d+)", "max_exec": 2}"#,
            input: r#"{"line": "port 22, port 80, port 443"}"#,
            expect: Ok(r#"{"line": "port 22, port 80, port 443", "open_port": ["22", "80"]}"#),
        })
        .example(Example {
            title: "Read pairs from a part of the text",
            options: r#"{"field": "line", "regex": "\\[(?<__pairs>.*)]", "additional_regex": ["(?<_NAME_0>[^:]+):(?<_VALUE_0>\\w+)"], "field_name_format": "fw.${name}"}"#,
            input: r#"{"line": "at:noon [rule:7; zone:dmz]"}"#,
            expect: Ok(r#"{"line": "at:noon [rule:7; zone:dmz]", "fw": {"rule": "7", "zone": "dmz"}}"#),
        })
        .example(Example {
            title: "Replace a field with a part of it",
            options: r#"{"field": "id", "regex": "^job-(\\d+)", "target_field": "id", "overwrite_existing": true}"#,
            input: r#"{"id": "job-17"}"#,
            expect: Ok(r#"{"id": "17"}"#),
        })
}
