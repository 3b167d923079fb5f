use crate::processors::prelude::*;
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::painless::Condition;
use crate::pipeline::unless_missing;
use crate::template::Escaping;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// Each with a Painless `filter` and a `sampling_rate`, which is a number or a template, by default 2. The first whose filter holds applies.
    #[serde(default)]
    rules: Vec<RuleOptions>,
    /// Painless conditions for documents that are always kept.
    #[serde(default)]
    exclude_filters: Vec<Json>,
    /// Take a filter that fails on a missing field as false.
    #[serde(default)]
    ignore_missing: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RuleOptions {
    filter: Json,
    sampling_rate: Option<Json>,
}

struct Rule {
    filter: Condition,
    rate: Template,
    seen: AtomicU64,
}

struct Sample {
    rules: Vec<Rule>,
    exclusions: Vec<Condition>,
    ignore_missing: bool,
}

fn build(Options { rules, exclude_filters, ignore_missing }: Options, env: &mut Env<'_>) -> Result<Sample, Error> {
    let rule = |RuleOptions { filter, sampling_rate }| {
        let rate = sampling_rate.unwrap_or(2.into());
        let rate = Template::new(&rate.as_str().map_or_else(|| rate.to_string(), str::to_owned), Escaping::None)?;
        if let Some(Err(failure)) = rate.as_literal().map(parse_rate) {
            return Err(Error::in_option("rules", failure.message()));
        }
        Ok(Rule { filter: env.script("rules", filter, Condition::compile)?, rate, seen: AtomicU64::new(0) })
    };
    let rules = rules.into_iter().map(rule).collect::<Result<_, _>>()?;
    let exclusions =
        exclude_filters.into_iter().map(|filter| env.script("exclude_filters", filter, Condition::compile));
    Ok(Sample { rules, exclusions: exclusions.collect::<Result<_, _>>()?, ignore_missing })
}

fn parse_rate(text: &str) -> Result<NonZeroU64, Failure<'_>> {
    text.parse().map_err(|_| failure!(ILLEGAL_ARGUMENT, "sampling_rate [{text}] is not a whole number above zero"))
}

impl Processor for Sample {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let holds = |filter: &'a Condition| {
            unless_missing(filter.test(doc), self.ignore_missing).map(|holds| holds == Some(true))
        };
        for exclusion in &self.exclusions {
            if holds(exclusion)? {
                return Ok(Flow::Continue);
            }
        }
        for rule in &self.rules {
            if holds(&rule.filter)? {
                let rate = parse_rate(rule.rate.render(doc)?)?;
                if rule.seen.fetch_add(1, Relaxed) % rate != 0 {
                    return Ok(Flow::Drop);
                }
                doc.ingest().insert("sampling_rate", Value::integer(rate.get() as i64));
                break;
            }
        }
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("sample", build)
        .dialect(Dialect::Extension)
        .doc(
            "Keeps the first of every N documents that a rule matches, and drops the others. A kept one has N as \
             `_ingest.sampling_rate`. Each rule has one count, which all threads and `_simulate` share; it starts \
             anew when the pipeline is stored.",
        )
        .example(Example {
            title: "One debug line in a hundred, marked with its weight",
            options: r#"[{"sample": {"rules": [{"filter": "ctx.level == 'debug'", "sampling_rate": 100}], "exclude_filters": ["ctx.error != null"]}}, {"set": {"field": "weight", "copy_from": "_ingest.sampling_rate", "ignore_empty_value": true}}]"#,
            input: r#"{"level": "debug"}"#,
            expect: Ok(r#"{"level": "debug", "weight": 100}"#),
        })
}
