use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::error::ForOption;
use crate::java::regex::{Flags, PatternMemory, Regex};
use crate::parse::ip::{self, Cidr};
use crate::processors::prelude::*;
use crate::resources::{Intervals, Table};

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The name of a CSV, TSV or NDJSON file in `--tables-dir`. It is read once, and again on SIGHUP.
    lookup_file: String,
    /// What the cells are: `exact` text, a `regex` to find in the value, or a `cidr` block that holds it.
    match_mode: Mode,
    /// Which matching rows count: the `first`, the `most_specific` (the smallest block or longest pattern), or `all`, as lists.
    match_type: Choice,
    /// What must match: each an `event_field`, and the column `lookup_field` if its name differs.
    lookup_fields: Vec<Key>,
    /// What to write: each a column `lookup_field`, the `event_field` if its name differs, and a `default_value` for no match.
    output_fields: Vec<Output>,
    /// Match letters in any case.
    #[serde(default)]
    ignore_case: bool,
    /// Do nothing if a field to match is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Exact,
    Regex,
    Cidr,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Choice {
    First,
    MostSpecific,
    All,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Key {
    event_field: FieldPath,
    lookup_field: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Output {
    lookup_field: String,
    event_field: Option<FieldPath>,
    default_value: Option<Json>,
}

type Rows = SmallVec<[usize; 2]>;

/// One column to match against.
enum Index {
    Exact(HashMap<String, Rows>),
    Regex(Vec<(Regex, usize)>),
    Cidr(Intervals<u128>),
}

impl Index {
    /// Also adds to each row's `specificity`.
    fn new(table: &Table, column: usize, options: &Options, specificity: &mut [usize]) -> Result<Self, String> {
        Ok(match options.match_mode {
            Mode::Exact => {
                let mut rows = HashMap::<String, Rows>::default();
                for (key, row) in table.keys(column, |cell| Ok(Table::text_of(cell).into_owned()))? {
                    rows.entry(if options.ignore_case { key.to_lowercase() } else { key }).or_default().push(row);
                }
                Self::Exact(rows)
            }
            Mode::Regex => {
                let flags = if options.ignore_case { "(?iu)" } else { "" };
                let compile =
                    |cell: &Constant| Regex::java(&format!("{flags}{}", Table::text_of(cell)), Flags::default());
                let patterns = table.keys(column, |cell| compile(cell).map_err(|error| error.to_string()))?;
                patterns.iter().for_each(|(pattern, row)| specificity[*row] += pattern.as_str().len());
                Self::Regex(patterns)
            }
            Mode::Cidr => {
                let blocks =
                    table.keys(column, |cell| Cidr::parse(&Table::text_of(cell)).map_err(|error| error.to_string()))?;
                blocks
                    .iter()
                    .for_each(|(block, row)| specificity[*row] += (block.last - block.first).leading_zeros() as usize);
                Self::Cidr(Intervals::new(blocks.into_iter().map(|(block, row)| (block.first, block.last, row))))
            }
        })
    }

    /// The rows that match `text`, in order.
    fn rows<'a>(&self, text: &'a str, ignore_case: bool, arena: &'a Arena) -> Result<Rows, Failure<'a>> {
        let mut rows = Rows::new();
        match self {
            Self::Exact(index) => rows.extend_from_slice(
                if ignore_case { index.get(&text.to_lowercase()) } else { index.get(text) }.map_or(&[], |found| found),
            ),
            Self::Cidr(blocks) => blocks.each_holding(ip::ordinal(ip::parse(text)?), |row| rows.push(row)),
            Self::Regex(patterns) => {
                for (pattern, row) in patterns {
                    arena.spend(text.len() + 10)?;
                    rows.extend(pattern.is_match(text)?.then_some(*row));
                }
            }
        }
        rows.sort_unstable();
        rows.dedup();
        Ok(rows)
    }
}

struct Lookup {
    options: Options,
    /// The columns to match, then those to write.
    table: Arc<Table>,
    indexes: Vec<Index>,
    specificity: Vec<usize>,
    /// Each target, with its value for no match.
    outputs: Vec<(FieldPath, Option<Constant>)>,
}

fn build(mut options: Options, env: &mut Env<'_>) -> Result<Lookup, Error> {
    for (option, count) in
        [("lookup_fields", options.lookup_fields.len()), ("output_fields", options.output_fields.len())]
    {
        if count == 0 {
            return Err(Error::in_option(option, "must name at least one field"));
        }
    }
    let keys = options.lookup_fields.iter().map(|key| key.lookup_field.as_deref().unwrap_or(key.event_field.as_str()));
    let columns: Vec<&str> =
        keys.chain(options.output_fields.iter().map(|output| output.lookup_field.as_str())).collect();
    let table = env.resources().table(&options.lookup_file, &columns).for_option("lookup_file")?;
    let mut specificity = vec![0; table.rows.len()];
    let indexes = (0..options.lookup_fields.len()).map(|column| Index::new(&table, column, &options, &mut specificity));
    let indexes = PatternMemory::unlimited(|| indexes.collect::<Result<_, _>>()).for_option("lookup_file")?;
    let output = |output: Output| {
        (
            output.event_field.unwrap_or_else(|| output.lookup_field.into()),
            output.default_value.as_ref().map(Constant::from),
        )
    };
    let outputs = options.output_fields.drain(..).map(output).collect();
    Ok(Lookup { options, table, indexes, specificity, outputs })
}

impl Processor for Lookup {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let (options, arena) = (&self.options, doc.arena());
        let mut matching: Option<Rows> = None;
        for (Key { event_field, .. }, index) in options.lookup_fields.iter().zip(&self.indexes) {
            let mut rows = match doc.value(event_field, options.ignore_missing)? {
                Value::Null if options.ignore_missing => return Ok(Flow::Continue),
                Value::Null => {
                    return Err(failure!(ILLEGAL_ARGUMENT, "field [{event_field}] is null, cannot look it up."));
                }
                value => index.rows(value.to_text(arena)?, options.ignore_case, arena)?,
            };
            rows.retain(|row| matching.as_ref().is_none_or(|earlier| earlier.binary_search(row).is_ok()));
            matching = Some(rows);
        }
        let rows = matching.unwrap_or_default();
        for ((target, default), column) in self.outputs.iter().zip(self.indexes.len()..) {
            let cell = |row: &usize| self.table.rows[*row][column].to_value(arena);
            let found = match options.match_type {
                Choice::First => rows.first().map(cell),
                Choice::MostSpecific => rows.iter().min_by_key(|row| Reverse(self.specificity[**row])).map(cell),
                Choice::All => (!rows.is_empty()).then(|| List::of(arena, rows.iter().map(cell)).into()),
            };
            if let Some(value) = found.or_else(|| default.as_ref().map(|default| default.to_value(arena))) {
                doc.set(target, value)?;
            }
        }
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("lookup", build)
        .dialect(Dialect::Extension)
        .doc("Copies cells from the rows of a table that match the document. See [Enrichment](../enrichment.md); the examples use `config/tables`.")
        .example(Example {
            title: "The smallest network that holds an address",
            options: r#"{"lookup_file": "networks.csv", "match_mode": "cidr", "match_type": "most_specific", "lookup_fields": [{"event_field": "ip", "lookup_field": "network"}], "output_fields": [{"lookup_field": "zone"}]}"#,
            input: r#"{"ip": "10.20.0.5"}"#,
            expect: Ok(r#"{"ip": "10.20.0.5", "zone": "office"}"#),
        })
        .example(Example {
            title: "Every pattern that is found",
            options: r#"{"lookup_file": "errors.csv", "match_mode": "regex", "match_type": "all", "ignore_case": true, "lookup_fields": [{"event_field": "message", "lookup_field": "pattern"}], "output_fields": [{"lookup_field": "kind", "event_field": "tags"}]}"#,
            input: r#"{"message": "Timed out after a reset"}"#,
            expect: Ok(r#"{"message": "Timed out after a reset", "tags": ["timeout", "connection"]}"#),
        })
        .example(Example {
            title: "A default",
            options: r#"{"lookup_file": "users.csv", "match_mode": "exact", "match_type": "first", "lookup_fields": [{"event_field": "email"}], "output_fields": [{"lookup_field": "name", "default_value": "unknown"}]}"#,
            input: r#"{"email": "lee@example.org"}"#,
            expect: Ok(r#"{"email": "lee@example.org", "name": "unknown"}"#),
        })
}
