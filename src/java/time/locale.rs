//! The names of months and days in a language, and a country's way of counting weeks.

use std::fmt;

use pure_rust_locales as libc;

use super::field::Field;
use super::week::WeekRule;

/// The length of a name, and whether it stands alone or in a date: some languages inflect it there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextStyle {
    Full,
    FullStandalone,
    Short,
    ShortStandalone,
    Narrow,
    NarrowStandalone,
}

impl TextStyle {
    /// Whether names are written out.
    pub fn is_full(self) -> bool {
        matches!(self, Self::Full | Self::FullStandalone)
    }
}

type Words = &'static [&'static str];

/// The calendar's words in one language. Days start on Sunday.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Language {
    code: &'static str,
    months: Words,
    standalone_months: Option<Words>,
    short_months: Words,
    days: Words,
    short_days: Words,
    halves: Words,
}

macro_rules! languages {
    ($($code:literal $locale:ident)*) => {
        [$(Language {
            code: $code,
            months: libc::$locale::LC_TIME::MON,
            standalone_months: libc::$locale::LC_TIME::ALT_MON,
            short_months: libc::$locale::LC_TIME::ABMON,
            days: libc::$locale::LC_TIME::DAY,
            short_days: libc::$locale::LC_TIME::ABDAY,
            halves: libc::$locale::LC_TIME::AM_PM,
        }),*]
    };
}

static LANGUAGES: [Language; 36] = languages! {
    "" en_US "en" en_US "ar" ar_EG "bg" bg_BG "ca" ca_ES "cs" cs_CZ "da" da_DK "de" de_DE "el" el_GR "es" es_ES
    "et" et_EE "fi" fi_FI "fr" fr_FR "he" he_IL "hi" hi_IN "hr" hr_HR "hu" hu_HU "id" id_ID "it" it_IT "ja" ja_JP
    "ko" ko_KR "nb" nb_NO "nl" nl_NL "no" nb_NO "pl" pl_PL "pt" pt_BR "ro" ro_RO "ru" ru_RU "sk" sk_SK "sl" sl_SI
    "sv" sv_SE "th" th_TH "tr" tr_TR "uk" uk_UA "vi" vi_VN "zh" zh_CN
};

/// A language with an optional country.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Locale {
    language: &'static Language,
    country: Option<[u8; 2]>,
}

impl Locale {
    /// English names and ISO weeks: what a pipeline gets when it names no locale.
    pub const ROOT: Self = Self { language: &LANGUAGES[0], country: None };
    pub const US: Self = Self { language: &LANGUAGES[1], country: Some(*b"US") };

    /// Reads a tag such as `de`, `en-GB` or `pt_BR`, or one of Java's names such as `ENGLISH`.
    pub fn of(tag: &str) -> Option<Self> {
        const JAVA_NAMES: [(&str, &str); 5] =
            [("ROOT", ""), ("ENGLISH", "en"), ("US", "en-US"), ("iw", "he"), ("in", "id")];
        let tag = JAVA_NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(tag)).map_or(tag, |(_, tag)| tag);
        let mut parts = tag.split(['-', '_']);
        Self::new(parts.next()?, parts.find(|part| part.len() == 2).unwrap_or_default())
    }

    /// A language by its code, if it is known, in a country that may be empty.
    pub fn new(code: &str, country: &str) -> Option<Self> {
        let language = LANGUAGES.iter().find(|language| language.code.eq_ignore_ascii_case(code))?;
        let country = <[u8; 2]>::try_from(country.as_bytes()).ok().filter(|_| country.is_ascii());
        Some(Self { language, country: country.map(|letters| letters.map(|letter| letter.to_ascii_uppercase())) })
    }

    /// The code of its country, or nothing.
    pub fn country(&self) -> &str {
        self.country.as_ref().and_then(|letters| str::from_utf8(letters).ok()).unwrap_or_default()
    }

    /// How it counts weeks, after the Unicode CLDR. Without a country Java counts as in the United States.
    pub fn weeks(self) -> WeekRule {
        const ISO: &str = "AD AT AX BE BG CH CZ DE DK EE ES FI FJ FO FR GB GF GG GI GP GR HU IE IM IS IT JE LI LT LU MC MQ NL \
                           NO PL RE RU SE SJ SK SM VA";
        const SUNDAY: &str = "AG AS BD BR BS BT BW BZ CA CO DM DO ET GT GU HK HN ID IL IN JM JP KE KH KR LA MH MM MO MT MX MZ \
                              NI NP PA PE PH PK PR PY SA SG SV TH TT TW UM US VE VI WS YE ZA ZW";
        const SATURDAY: &str = "AF BH DJ DZ EG IQ IR JO KW LY OM QA SD SY";
        match self.country() {
            "" if self.language.code.is_empty() => WeekRule::ISO,
            "" | "US" => WeekRule::SUNDAY_START,
            "PT" => WeekRule { first_day: 7, minimal_days: 4 },
            country if ISO.contains(country) => WeekRule::ISO,
            country if SUNDAY.contains(country) => WeekRule::SUNDAY_START,
            country if SATURDAY.contains(country) => WeekRule { first_day: 6, minimal_days: 1 },
            _ => WeekRule { first_day: 1, minimal_days: 1 },
        }
    }

    /// The name of a field's value, if it has one.
    pub fn name(self, field: Field, value: i64, style: TextStyle) -> Option<&'static str> {
        let index = if field == Field::DayOfWeek { value % 7 } else { value - field.range().0 };
        let name = self.names(field, style).get(usize::try_from(index).ok()?)?.trim_ascii_start();
        let is_narrow = matches!(style, TextStyle::Narrow | TextStyle::NarrowStandalone) && field != Field::DayPeriod;
        Some(if is_narrow { &name[..name.ceil_char_boundary(1)] } else { name })
    }

    fn names(self, field: Field, style: TextStyle) -> Words {
        let language = self.language;
        let is_full = style.is_full();
        match field {
            Field::MonthOfYear if style == TextStyle::FullStandalone => {
                language.standalone_months.unwrap_or(language.months)
            }
            Field::MonthOfYear if is_full => language.months,
            Field::MonthOfYear => language.short_months,
            Field::DayOfWeek if is_full => language.days,
            Field::DayOfWeek => language.short_days,
            Field::AmPmOfDay if language.halves.contains(&"") => &["AM", "PM"],
            Field::AmPmOfDay => language.halves,
            Field::Era if is_full => &["Before Christ", "Anno Domini"],
            Field::Era => &["BC", "AD"],
            Field::QuarterOfYear if is_full => &["1st quarter", "2nd quarter", "3rd quarter", "4th quarter"],
            Field::QuarterOfYear if matches!(style, TextStyle::Short | TextStyle::ShortStandalone) => {
                &["Q1", "Q2", "Q3", "Q4"]
            }
            Field::DayPeriod => {
                &["midnight", "in the morning", "noon", "in the afternoon", "in the evening", "at night"]
            }
            _ => &[],
        }
    }

    /// The value whose name `text` starts with, and the length of that name.
    pub(super) fn read_name(self, field: Field, style: TextStyle, text: &str, any_case: bool) -> Option<(i64, usize)> {
        let (least, greatest) = field.range();
        if self.is_english() {
            let initial = text.bytes().next()?;
            let may_fit = |name: &str| name.bytes().next().is_some_and(|own| own | 0x20 == initial | 0x20);
            // Days stand from Sunday on, which is the seventh.
            let value_at = |index: i64| if field == Field::DayOfWeek { (index + 6) % 7 + 1 } else { least + index };
            let fit = |value| Some((value, prefix_length(text, self.name(field, value, style)?, any_case)?));
            // No English name is the start of another.
            let candidates = (0..).zip(self.names(field, style)).filter(|(_, name)| may_fit(name));
            return candidates.map(|(index, _)| value_at(index)).find_map(fit);
        }
        // Java's abbreviations in other languages have changed between its releases. Each is the start of the full
        // name or the C library's abbreviation, in either case, with or without a full stop; so take them all.
        let is_short = matches!(style, TextStyle::Short | TextStyle::ShortStandalone);
        let longest = |value| {
            let whole = [style, TextStyle::Full, TextStyle::FullStandalone]
                .map(|style| prefix_length(text, self.name(field, value, style)?.trim_end_matches('.'), true));
            let full = self.name(field, value, TextStyle::Full).filter(|_| is_short).unwrap_or_default();
            let starts = full.char_indices().skip(3).take(2).map(|(cut, _)| prefix_length(text, &full[..cut], true));
            whole.into_iter().chain(starts).max()?
        };
        (least..=greatest.min(12)).filter_map(|value| Some((value, longest(value)?))).max_by_key(|(_, length)| *length)
    }

    /// Whether a full stop may follow an abbreviation.
    pub(super) fn has_full_stops(self) -> bool {
        !self.is_english()
    }

    pub(super) fn is_english(self) -> bool {
        matches!(self.language.code, "" | "en")
    }
}

/// How many bytes at the start of `text` spell `word`.
#[inline]
pub(super) fn prefix_length(text: &str, word: &str, any_case: bool) -> Option<usize> {
    if !any_case {
        return (text.len() >= word.len() && text.bytes().zip(word.bytes()).all(|(one, other)| one == other))
            .then_some(word.len());
    }
    let mut rest = text.chars();
    let is_next = |wanted: char| rest.next().is_some_and(|found| found.to_lowercase().eq(wanted.to_lowercase()));
    word.chars().all(is_next).then(|| text.len() - rest.as_str().len())
}

impl fmt::Display for Locale {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.country() {
            "" => out.write_str(self.language.code),
            country => write!(out, "{}_{country}", self.language.code),
        }
    }
}
