//! Names the browser, system and device in a `User-Agent` header, by rules in the format of uap-core.
//!
//! Of over a thousand patterns a header can match only those whose literal words it holds. So one search finds the
//! words, and a pattern is compiled only when it is first a candidate.

use std::borrow::Cow;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use regex_filtered::mapper::{self, Mapper};
use regex_filtered::model::Model;

use crate::java::regex::{Captures, Flags, GaveUp, Regex};

/// The rules of the uap-core project (Apache-2.0, copyright Google Inc.).
pub const BUILT_IN_RULES: &str = include_str!(env!("USER_AGENT_RULES"));

/// A browser or a system.
#[derive(Debug)]
pub struct Product {
    pub name: String,
    pub version: Option<String>,
}

/// What a header tells.
#[derive(Debug)]
pub struct Agent {
    pub browser: Option<Product>,
    pub system: Option<Product>,
    pub device: Option<String>,
}

/// A file of rules, ready for use.
pub struct Rules {
    browsers: RuleList,
    systems: RuleList,
    devices: RuleList,
}

struct RuleList {
    rules: Vec<Rule>,
    words: AhoCorasick,
    candidates: Mapper,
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
        let file: ua_parser::Regexes = serde_yaml::from_str(yaml).map_err(|error| error.to_string())?;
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
        Ok(Self {
            browsers: RuleList::new(browsers)?,
            systems: RuleList::new(systems)?,
            devices: RuleList::new(devices)?,
        })
    }

    /// Fails on the first pattern that does not compile.
    pub fn check(&self) -> Result<(), String> {
        let mut rules = [&self.browsers, &self.systems, &self.devices].into_iter().flat_map(|list| &list.rules);
        rules.try_for_each(|rule| rule.compile().map(drop))
    }

    /// Applies the first rule of each kind that matches.
    pub fn identify(&self, header: &str) -> Result<Agent, GaveUp> {
        let device = self.devices.first_match(header)?.map(|device| device.name);
        Ok(Agent { browser: self.browsers.first_match(header)?, system: self.systems.first_match(header)?, device })
    }
}

impl RuleList {
    fn new(rules: impl Iterator<Item = Rule>) -> Result<Self, String> {
        const SHORTEST_WORD: usize = 3;
        let rules: Vec<Rule> = rules.collect();
        let mut builder = mapper::Builder::new(SHORTEST_WORD);
        for rule in &rules {
            // Words are searched in any case. A pattern whose words cannot be told is always a candidate.
            let pattern = Some(rule.pattern.trim_start_matches("(?i)")).filter(|pattern| pattern.is_ascii());
            let tree = pattern.and_then(|pattern| {
                regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build().parse(pattern).ok()
            });
            builder.push(tree.and_then(|tree| Model::new(&tree).ok()).unwrap_or_else(Model::all));
        }
        let (candidates, words) = builder.build();
        let words =
            AhoCorasick::builder().ascii_case_insensitive(true).build(words).map_err(|error| error.to_string())?;
        Ok(Self { rules, words, candidates })
    }

    fn first_match(&self, header: &str) -> Result<Option<Product>, GaveUp> {
        let words = self.words.find_overlapping_iter(header).map(|found| found.pattern().as_usize());
        for rule in self.candidates.atom_to_re(words).into_iter().map(|index| &self.rules[index]) {
            if let Some(regex) = rule.regex.get_or_init(|| rule.compile().ok())
                && let Some(captures) = regex.find_at(header, 0)?
            {
                return Ok(rule.product(&captures));
            }
        }
        Ok(None)
    }
}

impl Rule {
    fn new<const N: usize>(pattern: String, replacements: [Option<Cow<'_, str>>; N]) -> Self {
        Self { pattern, regex: OnceLock::new(), replacements: replacements.map(|text| text.map(Box::from)).into() }
    }

    fn compile(&self) -> Result<Regex, String> {
        Regex::java(&self.pattern, Flags::default()).map_err(|error| format!("[{}]: {error}", self.pattern))
    }

    fn product(&self, captures: &Captures<'_>) -> Option<Product> {
        let group = |number| captures.get(number).unwrap_or_default();
        let filled = |template: &str| {
            (1..=9).fold(template.to_owned(), |text, number| text.replace(&format!("${number}"), group(number)))
        };
        let parts = self.replacements.iter().zip(1..).map(|(replacement, place)| match replacement {
            Some(template) => filled(template).trim().to_owned(),
            None => group(place).to_owned(),
        });
        let parts: Vec<String> = parts.take_while(|part| !part.is_empty()).collect();
        let (name, version) = parts.split_first()?;
        Some(Product { name: name.clone(), version: (!version.is_empty()).then(|| version.join(".")) })
    }
}

impl Agent {
    /// `Robot`, `Tablet`, `Phone`, `Desktop` or `Other`, judged by the names.
    pub fn device_type(&self) -> &'static str {
        const ROBOTS: &[&str] = &["Bot", "bot", "Spider", "spider", "Crawler", "crawler", "AppEngine-Google"];
        const TABLETS: &[&str] = &["Tablet", "iPad", "FireOS", "Crosswalk", "Kindle"];
        const PHONES: &[&str] =
            &["Mobile", "Android", "iOS", "Phone", "BlackBerry", "Firefox OS", "KaiOS", "Sailfish", "Maemo"];
        const DESKTOPS: &[&str] =
            &["Windows", "Mac OS X", "Linux", "Chrome OS", "Fedora", "Ubuntu", "Debian", "BSD", "SUSE", "Solaris"];
        let products = [&self.browser, &self.system].into_iter().flatten().map(|product| &product.name);
        let mentions = |words: &[&str]| {
            products.clone().chain(&self.device).any(|name| words.iter().any(|word| name.contains(word)))
        };
        let kinds = [("Robot", ROBOTS), ("Tablet", TABLETS), ("Phone", PHONES), ("Desktop", DESKTOPS)];
        kinds.into_iter().find(|(_, words)| mentions(words)).map_or("Other", |(kind, _)| kind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_rule_compiles() {
        assert_eq!(Rules::parse(BUILT_IN_RULES).unwrap().check(), Ok(()));
    }
}
