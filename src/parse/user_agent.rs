//! Names the browser, system and device in a `User-Agent` header, by rules in the format of uap-core.
//!
//! Of over a thousand patterns a header can match only those whose literal words it holds. So one search finds the
//! words, and a pattern is compiled only when it is first a candidate.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use regex_filtered::mapper::{self, Mapper};
use regex_filtered::model::Model;

use crate::java::regex::{Captures, Flags, GaveUp, Regex, Subject};
use crate::one_time;

/// The rules of the uap-core project (Apache-2.0, copyright Google Inc.).
pub const BUILT_IN_RULES: &str = include_str!(env!("USER_AGENT_RULES"));

/// Shorter words are in nearly every header, and so rule nothing out.
const SHORTEST_WORD: usize = 2;

/// What a header tells. All of its texts share one string, as a cache holds tens of thousands of these.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Agent {
    text: String,
    browser: Span,
    system: Span,
    device: Span,
}

/// Where a [`Product`] stands in the text of an [`Agent`]. It is empty if there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Span {
    start: u32,
    name_end: u32,
    end: u32,
}

/// A browser, a system or a device.
#[derive(Clone, Copy, Debug)]
pub struct Product<'a> {
    pub name: &'a str,
    pub version: Option<&'a str>,
    /// The name, and the version after a space.
    pub full: &'a str,
}

/// A file of rules, ready for use.
pub struct Rules {
    rules: Vec<Rule>,
    /// Which of the rules are for browsers, for systems and for devices.
    kinds: [Range<usize>; 3],
    words: AhoCorasick,
    by_words: Mapper,
}

struct Rule {
    pattern: String,
    regex: OnceLock<Option<Regex>>,
    /// For the name and each part of the version, what stands in for the group of that place.
    replacements: Vec<Option<Box<str>>>,
}

impl Rules {
    /// Reads the YAML of a `regexes.yaml`.
    pub fn parse(yaml: &str) -> Result<Self, String> {
        let file: ua_parser::Regexes = crate::text::config_text::from_yaml(yaml).map_err(|error| error.to_string())?;
        let browsers = file.user_agent_parsers.into_iter().map(|rule| {
            let parts = [
                rule.family_replacement,
                rule.v1_replacement,
                rule.v2_replacement,
                rule.v3_replacement,
                rule.v4_replacement,
            ];
            Rule::new(rule.regex.into(), parts)
        });
        let systems = file.os_parsers.into_iter().map(|rule| {
            let parts = [
                rule.os_replacement,
                rule.os_v1_replacement,
                rule.os_v2_replacement,
                rule.os_v3_replacement,
                rule.os_v4_replacement,
            ];
            Rule::new(rule.regex.into(), parts)
        });
        let devices = file.device_parsers.into_iter().map(|rule| {
            let flags = if rule.regex_flag.is_some() { "(?i)" } else { "" };
            Rule::new(format!("{flags}{}", rule.regex), [rule.device_replacement])
        });
        let (first_system, first_device) = (browsers.len(), browsers.len() + systems.len());
        let rules: Vec<Rule> = browsers.chain(systems).chain(devices).collect();
        let kinds = [0..first_system, first_system..first_device, first_device..rules.len()];
        let mut builder = mapper::Builder::new(SHORTEST_WORD);
        rules.iter().for_each(|rule| builder.push(rule.words().unwrap_or_else(Model::all)));
        let (by_words, words) = builder.build();
        let words =
            AhoCorasick::builder().ascii_case_insensitive(true).build(words).map_err(|error| error.to_string())?;
        Ok(Self { rules, kinds, words, by_words })
    }

    /// Fails on the first pattern that does not compile.
    pub fn check(&self) -> Result<(), String> {
        self.rules.iter().try_for_each(|rule| rule.compile().map(drop))
    }

    /// Applies the first rule of each kind that matches.
    pub fn identify(&self, header: &str) -> Result<Agent, GaveUp> {
        self.apply(&self.candidates(header), header.into())
    }

    /// The places of the rules whose words `header` has, in order.
    fn candidates(&self, header: &str) -> Vec<usize> {
        self.by_words.atom_to_re(self.words.find_overlapping_iter(header).map(|found| found.pattern().as_usize()))
    }

    fn apply(&self, candidates: &[usize], header: Subject<'_>) -> Result<Agent, GaveUp> {
        let mut agent = Agent { text: String::with_capacity(64), ..Agent::default() };
        for (kind, span) in self.kinds.iter().zip([&mut agent.browser, &mut agent.system, &mut agent.device]) {
            for rule in candidates.iter().filter(|place| kind.contains(place)).map(|place| &self.rules[*place]) {
                if let Some(regex) = one_time::get_or_init(&rule.regex, || rule.compile().ok())
                    && let Some(captures) = regex.find_at(header, 0)?
                {
                    *span = rule.write_product(&captures, &mut agent.text);
                    break;
                }
            }
        }
        Ok(agent)
    }
}

impl Rule {
    fn new<const N: usize>(pattern: String, replacements: [Option<Cow<'_, str>>; N]) -> Self {
        Self { pattern, regex: OnceLock::new(), replacements: replacements.map(|text| text.map(Box::from)).into() }
    }

    fn compile(&self) -> Result<Regex, String> {
        Regex::java(&self.pattern, Flags::default()).map_err(|error| format!("[{}]: {error}", self.pattern))
    }

    /// The words that a match must have, in any case, if they can be told.
    fn words(&self) -> Option<Model> {
        let pattern = Some(self.pattern.trim_start_matches("(?i)")).filter(|pattern| pattern.is_ascii())?;
        // It has to be read as Unicode: a model refuses a class of bytes beyond ASCII, which every `.` would be.
        Model::new(&regex_syntax::parse(pattern).ok()?).ok()
    }

    /// Appends the name, and the parts of the version up to the first that is empty.
    fn write_product(&self, captures: &Captures<'_>, out: &mut String) -> Span {
        let start = out.len() as u32;
        let mut span = Span { start, name_end: start, end: start };
        for (replacement, place) in self.replacements.iter().zip(1..) {
            let filled = replacement.as_deref().map(|template| fill(template, captures));
            let part = filled.as_deref().map_or_else(|| captures.get(place).unwrap_or_default(), str::trim);
            match place {
                _ if part.is_empty() => break,
                1 => span.name_end += part.len() as u32,
                2 => out.push(' '),
                _ => out.push('.'),
            }
            out.push_str(part);
        }
        Span { end: out.len() as u32, ..span }
    }
}

/// `template` with groups in the place of `$1` to `$9`.
fn fill<'t>(template: &'t str, captures: &Captures<'_>) -> Cow<'t, str> {
    let mut pieces = template.split('$');
    let mut text = Cow::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        text.to_mut().extend(match piece.as_bytes() {
            [digit @ b'1'..=b'9', ..] => [captures.get(usize::from(digit - b'0')).unwrap_or_default(), &piece[1..]],
            _ => ["$", piece],
        });
    }
    text
}

impl Agent {
    /// The browser, if it is known.
    pub fn browser(&self) -> Option<Product<'_>> {
        self.product(self.browser)
    }

    /// The operating system, if it is known.
    pub fn system(&self) -> Option<Product<'_>> {
        self.product(self.system)
    }

    /// The name of the device, if it is known.
    pub fn device(&self) -> Option<&str> {
        self.product(self.device).map(|device| device.name)
    }

    /// The bytes that it owns.
    pub fn heap_bytes(&self) -> usize {
        self.text.capacity()
    }

    fn product(&self, Span { start, name_end, end }: Span) -> Option<Product<'_>> {
        let full = Some(&self.text[start as usize..end as usize]).filter(|full| !full.is_empty())?;
        let (name, rest) = full.split_at((name_end - start) as usize);
        Some(Product { name, version: rest.strip_prefix(' '), full })
    }

    /// `Robot`, `Tablet`, `Phone`, `Desktop` or `Other`, judged by the names.
    pub fn device_type(&self) -> &'static str {
        const ROBOTS: &[&str] = &["Bot", "bot", "Spider", "spider", "Crawler", "crawler", "AppEngine-Google"];
        const TABLETS: &[&str] = &["Tablet", "iPad", "FireOS", "Crosswalk", "Kindle"];
        const PHONES: &[&str] =
            &["Mobile", "Android", "iOS", "Phone", "BlackBerry", "Firefox OS", "KaiOS", "Sailfish", "Maemo"];
        const DESKTOPS: &[&str] =
            &["Windows", "Mac OS X", "Linux", "Chrome OS", "Fedora", "Ubuntu", "Debian", "BSD", "SUSE", "Solaris"];
        let names = [self.browser, self.system, self.device].map(|span| self.product(span).map_or("", |one| one.name));
        let mentions = |words: &[&str]| names.iter().any(|name| words.iter().any(|word| name.contains(word)));
        let kinds = [("Robot", ROBOTS), ("Tablet", TABLETS), ("Phone", PHONES), ("Desktop", DESKTOPS)];
        kinds.into_iter().find(|(_, words)| mentions(words)).map_or("Other", |(kind, _)| kind)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use proptest::prelude::*;

    use super::*;

    static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::parse(BUILT_IN_RULES).unwrap());

    #[test]
    fn every_built_in_rule_compiles() {
        assert_eq!(RULES.check(), Ok(()));
    }

    #[test]
    fn hardly_any_built_in_rule_lacks_a_filter() {
        assert_eq!(RULES.rules.iter().filter(|rule| rule.words().is_none()).count(), 0);
        let always_tried = RULES.candidates("").len();
        assert!(always_tried <= 3, "{always_tried} of {}", RULES.rules.len());
    }

    /// Headers made of the words of a few rules, so that they come close to matching them.
    fn any_header() -> impl Strategy<Value = String> {
        let words = |rule: &Rule| -> Vec<String> {
            rule.pattern.split(['(', ')', '|', '?', ':', '\\', '[', ']']).map(String::from).collect()
        };
        let word = (0..RULES.rules.len()).prop_flat_map(move |place| prop::sample::select(words(&RULES.rules[place])));
        prop::collection::vec((word, r"(/1\.2\.3 |; | Build/|\) | 10_4 |é)?"), 1..6)
            .prop_map(|pieces| pieces.into_iter().flat_map(|(word, glue)| [word, glue]).collect())
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn the_filter_changes_no_answer(header in any_header()) {
            let all: Vec<usize> = (0..RULES.rules.len()).collect();
            prop_assert_eq!(RULES.identify(&header), RULES.apply(&all, header.as_str().into()));
            prop_assert!(RULES.candidates(&header).len() < all.len() / 10);
        }
    }
}
