//! An enrich policy: a table, indexed by the values or ranges in one column.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::Deserialize;
use smallvec::SmallVec;

use super::{Intervals, Table, TableFile};
use crate::document::{Arena, Constant, Map, Name, Value};
use crate::java::time::{InputFormat, Locale, Zone};
use crate::parse::ip::{self, Cidr};

/// The definition of a policy.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PolicySettings {
    pub name: String,
    #[serde(rename = "type")]
    kind: Kind,
    /// Relative to the folder of tables, if one is set.
    pub file: PathBuf,
    match_field: String,
    enrich_fields: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Match,
    Range,
}

impl FromStr for PolicySettings {
    type Err = serde_yaml::Error;

    fn from_str(yaml: &str) -> Result<Self, Self::Err> {
        crate::text::config_text::from_yaml(yaml)
    }
}

/// A policy with its data.
pub struct Policy {
    table: Table,
    /// The parts of each column's dotted name. The first column is the match field.
    columns: Vec<Vec<Name>>,
    index: Index,
}

enum Index {
    Match(HashMap<Box<str>, SmallVec<[usize; 2]>>),
    Range(Intervals<Point>),
}

impl Policy {
    pub(super) fn load(settings: &PolicySettings, file: &Path) -> Result<Self, String> {
        let columns: Vec<&str> =
            std::iter::once(&settings.match_field).chain(&settings.enrich_fields).map(String::as_str).collect();
        let in_file = |reason| format!("[{}]: {reason}", file.display());
        let table = Table::parse(&TableFile::read(file)?, &columns).map_err(in_file)?;
        let index = match settings.kind {
            Kind::Match => {
                let mut rows = HashMap::<Box<str>, SmallVec<_>>::default();
                for (key, row) in table.keys(0, |cell| Ok(Table::text_of(cell).into()))? {
                    rows.entry(key).or_default().push(row);
                }
                Index::Match(rows)
            }
            Kind::Range => {
                let ranges = table.keys(0, range_of).map_err(in_file)?;
                Index::Range(Intervals::new(ranges.into_iter().map(|((first, last), row)| (first, last, row))))
            }
        };
        Ok(Self {
            table,
            columns: columns.iter().map(|name| name.split('.').map(Name::new).collect()).collect(),
            index,
        })
    }

    /// Gives each row that matches `text`, in no order.
    pub fn each_match(&self, text: &str, found: impl FnMut(usize)) {
        match &self.index {
            Index::Match(rows) => rows.get(text).into_iter().flatten().copied().for_each(found),
            Index::Range(ranges) => {
                if let Some(point) = Point::of(text) {
                    ranges.each_holding(point, found);
                }
            }
        }
    }

    /// A row as an object, in which the dots of column names nest.
    pub fn row<'a>(&'a self, row: usize, arena: &'a Arena) -> Value<'a> {
        let object = Map::new(arena);
        for (names, cell) in
            self.columns.iter().zip(&self.table.rows[row]).filter(|(_, cell)| !matches!(cell, Constant::Null))
        {
            let Some((last, parents)) = names.split_last() else { continue };
            let parent = parents.iter().fold(object, |parent, name| {
                let child = parent.get(name).and_then(Value::as_map).unwrap_or_else(|| Map::new(arena));
                parent.insert(name, child);
                child
            });
            parent.insert(last, cell.to_value(arena));
        }
        object.into()
    }
}

/// A number, a time or an address, as a whole number that keeps their order. Points of two kinds never meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Point(Scale, i128);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Scale {
    Number,
    Time,
    Address,
}

impl Point {
    fn of(text: &str) -> Option<Self> {
        /// Numbers count in units this small, so that every long stays exact.
        const PER_ONE: i128 = 1 << 60;
        static ISO: LazyLock<Option<InputFormat>> = LazyLock::new(|| InputFormat::compile("iso8601").ok());
        let address = || ip::parse(text).ok().map(|address| Self::address(ip::ordinal(address)));
        let whole = || text.parse::<i64>().ok().map(|whole| i128::from(whole) * PER_ONE);
        let real =
            || text.parse::<f64>().ok().filter(|real| real.is_finite()).map(|real| (real * PER_ONE as f64) as i128);
        let time =
            || ISO.as_ref()?.parse(text, Zone::UTC, Locale::ROOT, || 0).ok().map(|time| time.instant().epoch_nano());
        address()
            .or_else(|| Some(Self(Scale::Number, whole().or_else(real)?)))
            .or_else(|| Some(Self(Scale::Time, time()?)))
    }

    fn address(ordinal: u128) -> Self {
        Self(Scale::Address, i128::MIN.wrapping_add_unsigned(ordinal))
    }
}

/// Reads a CIDR block, `first..last`, a single value, or an object with `gt`, `gte`, `lt` and `lte`.
fn range_of(cell: &Constant) -> Result<(Point, Point), String> {
    let (text, arena) = (Table::text_of(cell), Arena::default());
    let point =
        |text: &str| Point::of(text.trim()).ok_or_else(|| format!("[{text}] is no address, number or ISO date"));
    let bound = |text: &str| (!text.trim().is_empty()).then(|| point(text)).transpose();
    let (first, last) = match (cell.to_value(&arena), text.split_once("..")) {
        (Value::Map(bounds), _) => {
            let end = |closed, open, inwards| match (bounds.get(closed), bounds.get(open)) {
                (Some(value), _) => point(&value.to_string()).map(Some),
                (_, Some(value)) => {
                    point(&value.to_string()).map(|Point(scale, at)| Some(Point(scale, at.saturating_add(inwards))))
                }
                _ => Ok(None),
            };
            (end("gte", "gt", 1)?, end("lte", "lt", -1)?)
        }
        (_, Some((first, last))) => (bound(first)?, bound(last)?),
        _ if text.contains('/') => {
            let block = Cidr::parse(&text).map_err(|error| error.to_string())?;
            (Some(Point::address(block.first)), Some(Point::address(block.last)))
        }
        _ => (bound(&text)?, bound(&text)?),
    };
    let Point(scale, _) = first.or(last).ok_or_else(|| format!("[{text}] has no bounds"))?;
    let (first, last) = (first.unwrap_or(Point(scale, i128::MIN)), last.unwrap_or(Point(scale, i128::MAX)));
    if first.0 == last.0 && first <= last {
        Ok((first, last))
    } else {
        Err(format!("the bounds of [{text}] hold nothing"))
    }
}
