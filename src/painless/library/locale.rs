//! `Locale`.

use super::prelude::*;
use crate::java::number_pattern::Separators;
use crate::java::time as date;

/// A language and a country, either of which may be empty.
#[derive(Clone, Copy, PartialEq)]
pub struct Locale<'a> {
    language: &'a str,
    country: &'a str,
}

impl<'a> Locale<'a> {
    /// What scripts get when they name none, whatever the machine's settings.
    pub const DEFAULT: Self = Self { language: "en", country: "US" };
    pub const ROOT: Self = Self { language: "", country: "" };

    fn new(language: &'a str, country: &'a str, arena: &'a Arena) -> Self {
        Self { language: arena.lowercase(language), country: arena.uppercase(country) }
    }

    /// Its calendar; in English, if its language is not known.
    pub fn dates(self) -> date::Locale {
        date::Locale::new(self.language, self.country).unwrap_or(date::Locale::ROOT)
    }

    /// Whether `İ` is the capital of `i`, as in Turkish.
    pub fn dots_capital_i(self) -> bool {
        matches!(self.language, "tr" | "az")
    }

    /// How it writes numbers.
    pub fn separators(self) -> Separators {
        Separators::of(self.language)
    }

    fn spelled(self, separator: char) -> impl fmt::Display {
        fmt::from_fn(move |out| match self.country {
            "" => out.write_str(self.language),
            country => write!(out, "{}{separator}{country}", self.language),
        })
    }
}

impl<'a> Instance<'a> for Locale<'a> {
    const IS_TEXT_IN_JSON: bool = true;

    fn class_name(&self) -> &'static str {
        "java.util.Locale"
    }

    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.spelled('_'))
    }

    fn equals(&self, other: &Self) -> bool {
        self == other
    }

    fn hash(&self) -> i32 {
        Value::Str(self.language).java_hash()
    }
}

#[rustfmt::skip]
const CONSTANTS: [(&str, &str, &str); 22] = [
    ("CANADA", "en", "CA"), ("CANADA_FRENCH", "fr", "CA"), ("CHINA", "zh", "CN"), ("CHINESE", "zh", ""),
    ("ENGLISH", "en", ""), ("FRANCE", "fr", "FR"), ("FRENCH", "fr", ""), ("GERMAN", "de", ""), ("GERMANY", "de", "DE"),
    ("ITALIAN", "it", ""), ("ITALY", "it", "IT"), ("JAPAN", "ja", "JP"), ("JAPANESE", "ja", ""), ("KOREA", "ko", "KR"),
    ("KOREAN", "ko", ""), ("PRC", "zh", "CN"), ("ROOT", "", ""), ("SIMPLIFIED_CHINESE", "zh", "CN"),
    ("TAIWAN", "zh", "TW"), ("TRADITIONAL_CHINESE", "zh", "TW"), ("UK", "en", "GB"), ("US", "en", "US"),
];

pub(super) fn define(library: &mut Library) {
    type This = java::Locale;
    let mut class = library.define(Class::new("java.util.Locale", &[Kind::Locale]));
    for (name, language, country) in CONSTANTS {
        class.constant::<This>(name, move |_| Locale { language, country });
    }
    class.constructor::<&str, This>(|vm, language| Ok(Locale::new(language, "", vm.arena)));
    class.constructor::<(&str, &str), This>(|vm, (language, country)| Ok(Locale::new(language, country, vm.arena)));
    class.function::<(), This>("getDefault", |_, ()| Ok(Locale::DEFAULT));
    class.function::<&str, This>("forLanguageTag", |vm, tag| {
        let mut parts = tag.split('-').take_while(|part| part.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        let language = parts.next().filter(|language| *language != "und").unwrap_or_default();
        Ok(Locale::new(language, parts.find(|part| part.len() == 2).unwrap_or_default(), vm.arena))
    });
    class.method::<This, &str>("getLanguage", |_, this| Ok(this.language));
    class.method::<This, &str>("getCountry", |_, this| Ok(this.country));
    class.method::<This, &str>("toLanguageTag", |vm, this| {
        let language = if this.language.is_empty() { "und" } else { this.language };
        vm.arena.format(Locale { language, ..*this }.spelled('-'))
    });
}
