//! Dissect: cuts a text at the literal delimiters of a pattern such as `%{client} [%{time}] %{message}`.

use std::collections::{BTreeMap, BTreeSet};

use memchr::memmem::Finder;
use smallvec::SmallVec;

use super::Miss;

/// Why a pattern was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DissectError {
    #[error("Unable to parse pattern: {pattern} Reason: {reason}")]
    Pattern { pattern: String, reason: String },
    #[error("Unable to parse key: {key} Reason: {reason}")]
    Key { key: String, reason: &'static str },
}

/// A compiled pattern.
#[derive(Debug)]
pub struct Dissect {
    prefix: String,
    cuts: Vec<Cut>,
    outputs: Vec<Output>,
    names: usize,
}

/// The text of each key of the pattern.
pub type Values<'t> = SmallVec<[&'t str; 32]>;

/// A field that a pattern gives, in terms of indexes into its [`Values`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Output {
    /// The parts are joined, in this order.
    Named { name: String, parts: Vec<usize> },
    /// `%{*k}` and `%{&k}`: the text names the field.
    Pair { name: usize, value: usize },
}

/// The delimiter that ends a key. The last key may have none, and then takes the rest.
#[derive(Debug)]
struct Cut {
    delimiter: String,
    finder: Option<Box<Finder<'static>>>,
    skips_padding: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    Plain,
    Skip,
    /// Parts without a number come first.
    Append(Option<u16>),
    PairName,
    PairValue,
}

impl Dissect {
    /// Compiles a pattern.
    pub fn new(pattern: &str) -> Result<Self, DissectError> {
        let refuse = |reason| DissectError::Pattern { pattern: pattern.to_owned(), reason };
        let (prefix, mut rest) = pattern.split_at(pattern.find("%{").unwrap_or(0));
        let (mut cuts, mut keys) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        while let Some((key, after)) = rest.strip_prefix("%{").and_then(|rest| rest.split_once('}')) {
            // A delimiter is never empty, so a key that directly follows another is taken for one.
            let end = after.match_indices("%{").map(|(start, _)| start).find(|&start| start > 0);
            let delimiter;
            (delimiter, rest) = after.split_at(end.unwrap_or(after.len()));
            let (name, role) = parse_key(key).map_err(|reason| DissectError::Key { key: key.to_owned(), reason })?;
            if role != Role::Skip {
                keys.entry(name).or_default().push((role, cuts.len()));
            }
            let finder = (delimiter.len() > 1).then(|| Box::new(Finder::new(delimiter).into_owned()));
            cuts.push(Cut { delimiter: delimiter.to_owned(), finder, skips_padding: key.ends_with("->") });
        }
        if keys.is_empty() {
            return Err(refuse("Unable to find any keys or delimiters.".to_owned()));
        }
        let mut outputs = Vec::new();
        for (name, uses) in &keys {
            outputs.extend(named_output(name, uses));
            outputs.extend(pair_output(name, uses).map_err(refuse)?);
        }
        Ok(Self { prefix: prefix.to_owned(), cuts, outputs, names: keys.len() })
    }

    /// The fields that a match gives.
    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// Cuts the text into `values`, and tells whether it matched.
    pub fn cut<'t>(&self, text: &'t str, values: &mut Values<'t>) -> bool {
        self.cut_or_stop(text, values).is_ok() && self.has_distinct_names(values)
    }

    /// Where the pattern stops matching the text.
    pub fn diagnose(&self, text: &str) -> Option<Miss> {
        let (rest, piece) = self.cut_or_stop(text, &mut Values::new()).err()?;
        Some(Miss { offset: text.len() - rest.len(), piece: piece.to_owned() })
    }

    /// On a miss, gives the text that is left and the delimiter that it lacks.
    fn cut_or_stop<'t>(&self, text: &'t str, values: &mut Values<'t>) -> Result<(), (&'t str, &str)> {
        let mut rest = text.strip_prefix(&self.prefix).ok_or((text, self.prefix.as_str()))?;
        if rest.is_empty() {
            return Err((rest, &self.cuts[0].delimiter));
        }
        while let Some(mut cut) = self.cuts.get(values.len()) {
            let delimiter = cut.delimiter.as_str();
            let end = match (&cut.finder, delimiter.as_bytes()) {
                (Some(finder), _) => finder.find(rest.as_bytes()),
                (None, [byte]) => crate::text::block::find_near(*byte, rest.as_bytes()),
                (None, _) => Some(rest.len()),
            };
            let end = end.ok_or((rest, delimiter))?;
            values.push(&rest[..end]);
            rest = &rest[end + delimiter.len()..];
            // Each repeat of the delimiter is padding, or else stands for an empty key, whatever that key's own is.
            while let Some(next) = self.cuts.get(values.len())
                && rest.as_bytes().first() == delimiter.as_bytes().first()
                && let Some(after) = rest.strip_prefix(delimiter)
            {
                rest = after;
                if !cut.skips_padding {
                    cut = next;
                    values.push("");
                }
            }
        }
        Ok(())
    }

    /// A text whose pairs repeat a field's name does not match.
    fn has_distinct_names(&self, values: &Values) -> bool {
        if self.outputs.iter().all(|output| matches!(output, Output::Named { .. })) {
            return true;
        }
        let names = self.outputs.iter().map(|output| match output {
            Output::Named { name, .. } => name.as_str(),
            Output::Pair { name, .. } => values[*name],
        });
        names.collect::<BTreeSet<_>>().len() == self.names
    }
}

fn parse_key(key: &str) -> Result<(&str, Role), &'static str> {
    const NO_NAME: &str = "The key name could not be determined";
    let key = key.strip_suffix("->").unwrap_or(key);
    let modifiers: Vec<_> = key.match_indices(['+', '/', '*', '&', '?']).collect();
    let (name, role) = match modifiers[..] {
        [] if key.is_empty() => (key, Role::Skip),
        [] => (key, Role::Plain),
        [(at, "?")] => (&key[at + 1..], Role::Skip),
        [(at, "*")] => (&key[at + 1..], Role::PairName),
        [(at, "&")] => (&key[at + 1..], Role::PairValue),
        [(at, "+")] => (&key[at + 1..], Role::Append(None)),
        [(at, "+"), (slash, "/")] => {
            (&key[at + 1..slash], Role::Append(Some(key[slash + 1..].parse().map_err(|_| NO_NAME)?)))
        }
        [_] => return Err(NO_NAME),
        _ => return Err("multiple modifiers are not allowed."),
    };
    if name.is_empty() && role != Role::Skip { Err(NO_NAME) } else { Ok((name, role)) }
}

/// Joins the keys of one name if any of them appends; otherwise the last one wins.
fn named_output(name: &str, uses: &[(Role, usize)]) -> Option<Output> {
    let mut parts: Vec<_> = uses
        .iter()
        .filter_map(|&(role, index)| match role {
            Role::Plain => Some((None, index)),
            Role::Append(order) => Some((order, index)),
            _ => None,
        })
        .collect();
    parts.sort_unstable();
    let appends = uses.iter().any(|(role, _)| matches!(role, Role::Append(_)));
    let last = parts.len().checked_sub(1)?;
    let parts = parts[if appends { 0 } else { last }..].iter().map(|&(_, index)| index).collect();
    Some(Output::Named { name: name.to_owned(), parts })
}

fn pair_output(name: &str, uses: &[(Role, usize)]) -> Result<Option<Output>, String> {
    let halves: Vec<_> =
        uses.iter().copied().filter(|(role, _)| matches!(role, Role::PairName | Role::PairValue)).collect();
    match halves[..] {
        [] => Ok(None),
        [(Role::PairName, name), (Role::PairValue, value)] | [(Role::PairValue, value), (Role::PairName, name)] => {
            Ok(Some(Output::Pair { name, value }))
        }
        _ => Err(format!(
            "Found invalid key/reference associations: '{}' Please ensure each '*<key>' is matched with a matching '&<key>",
            vec![name; halves.len()].join(",")
        )),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn cuts_at_delimiters() {
        let cases: [(&str, &str, Option<&[&str]>); 8] = [
            ("[%{a}] %{b}", "[x] y z", Some(&["x", "y z"])),
            ("%{a->} %{b}", "x   y", Some(&["x", "y"])),
            ("%{a},%{b},%{c}", "x,,", Some(&["x", "", ""])),
            ("%{a} %{b}", "x  y", Some(&["x", ""])),
            ("%{a};", "x;y", Some(&["x"])),
            ("%{a}", "", None),
            ("%{a}:%{b}", "x", None),
            ("%{*k}=%{&k} %{b}", "b=1 2", None),
        ];
        for (pattern, text, expected) in cases {
            let mut values = Values::new();
            let matched = Dissect::new(pattern).unwrap().cut(text, &mut values);
            assert_eq!(matched.then_some(&values[..]), expected, "{pattern}");
        }
    }

    #[test]
    fn says_which_delimiter_is_missing() {
        let miss = Dissect::new("%{a} [%{b}] %{c}").unwrap().diagnose("x [y z");
        assert_eq!(miss, Some(Miss { offset: 3, piece: "] ".into() }));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_match_fills_every_key(pattern in r"([%{é ]?%\{[+*&?]?[aé]?(/1)?(->)?\}[é ]{0,2}){1,4}", text in "[aé ]{0,8}") {
            let mut values = Values::new();
            if let Ok(dissect) = Dissect::new(&pattern) && dissect.cut(&text, &mut values) {
                prop_assert_eq!(values.len(), dissect.cuts.len());
            }
        }
    }
}
