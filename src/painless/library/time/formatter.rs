//! `DateTimeFormatter`, and the styles that go with it.

use super::accessor::unusable;
use super::prelude::*;
use crate::java::time::{Miss, Pattern, Reading, ResolverStyle, SignStyle, java_constant};
use crate::painless::library::Prepared;
use crate::painless::library::locale::Locale;

type This = java::DateTimeFormatter;

/// A pattern, and what it reads and prints with.
#[derive(Clone, Copy)]
pub struct Formatter<'a> {
    pattern: &'a Pattern,
    locale: Locale<'a>,
    reading: Reading,
}

impl Instance<'_> for Formatter<'_> {
    fn class_name(&self) -> &'static str {
        "java.time.format.DateTimeFormatter"
    }
}

impl Prepared for Pattern {
    fn value<'a>(&'a self, vm: &Vm<'a>) -> Value<'a> {
        This::value(Formatter::new(self, Locale::DEFAULT), vm.arena)
    }

    fn heap_bytes(&self) -> usize {
        self.size()
    }
}

impl<'a> Formatter<'a> {
    /// A formatter as `ofPattern` makes it.
    pub(super) fn new(pattern: &'a Pattern, locale: Locale<'a>) -> Self {
        Self { pattern, locale, reading: Reading { locale: locale.dates(), style: ResolverStyle::Smart, zone: None } }
    }

    /// One of Java's own, which lives as long as the library.
    pub(super) fn named(name: &str) -> Self {
        let pattern = Box::leak(Box::new(java_constant(name).expect("the library names only formats that exist")));
        let style = if name.contains("ISO") { ResolverStyle::Strict } else { ResolverStyle::Smart };
        Self { pattern, locale: Locale::DEFAULT, reading: Reading { locale: Locale::ROOT.dates(), style, zone: None } }
    }

    /// The fields of `text`.
    #[inline]
    pub(super) fn parse<'t>(&self, text: &'t str) -> Outcome<'t, Parts> {
        self.pattern.parse(text, self.reading).map_err(|miss| {
            let failure = failure!(DATE_TIME_PARSE, "{}", miss.java_message(text));
            if let Miss::Invalid(cause) = miss { failure.caused_by(cause.into()) } else { failure }
        })
    }

    /// The text for `parts`.
    pub(super) fn print<'v>(&self, parts: &Parts, vm: &Vm<'v>) -> Outcome<'v, &'v str> {
        let moved = self.reading.zone.map(|zone| match parts.instant() {
            Some(instant) => ZonedDateTime::from_instant(instant, zone).into(),
            None => {
                let mut parts = *parts;
                parts.zone = Some(zone);
                parts
            }
        });
        vm.arena.text(|out| Ok(self.pattern.print(moved.as_ref().unwrap_or(parts), self.reading.locale, out)?))
    }

    /// What it reads and prints.
    pub(super) fn pattern(&self) -> &'a Pattern {
        self.pattern
    }
}

fn compile(letters: &str) -> Outcome<'_, Pattern> {
    Ok(Pattern::compile(letters)?)
}

impl Enumeration for ResolverStyle {
    const CLASS: &'static str = "java.time.format.ResolverStyle";
    const ALL: &'static [(Self, &'static str)] =
        &[(Self::Strict, "STRICT"), (Self::Smart, "SMART"), (Self::Lenient, "LENIENT")];
}

impl Enumeration for SignStyle {
    const CLASS: &'static str = "java.time.format.SignStyle";
    const ALL: &'static [(Self, &'static str)] = &[
        (Self::Normal, "NORMAL"),
        (Self::Always, "ALWAYS"),
        (Self::Never, "NEVER"),
        (Self::NotNegative, "NOT_NEGATIVE"),
        (Self::ExceedsPad, "EXCEEDS_PAD"),
    ];
}

impl Enumeration for TextStyle {
    const CLASS: &'static str = "java.time.format.TextStyle";
    const ALL: &'static [(Self, &'static str)] = &[
        (Self::Full, "FULL"),
        (Self::FullStandalone, "FULL_STANDALONE"),
        (Self::Short, "SHORT"),
        (Self::ShortStandalone, "SHORT_STANDALONE"),
        (Self::Narrow, "NARROW"),
        (Self::NarrowStandalone, "NARROW_STANDALONE"),
    ];
}

const CONSTANTS: &str = "BASIC_ISO_DATE ISO_DATE ISO_DATE_TIME ISO_INSTANT ISO_LOCAL_DATE ISO_LOCAL_DATE_TIME \
    ISO_LOCAL_TIME ISO_OFFSET_DATE ISO_OFFSET_DATE_TIME ISO_OFFSET_TIME ISO_ORDINAL_DATE ISO_TIME ISO_WEEK_DATE \
    ISO_ZONED_DATE_TIME RFC_1123_DATE_TIME";

pub(super) fn define(library: &mut Library) {
    define_enum::<ResolverStyle>(library);
    define_enum::<SignStyle>(library);
    define_enum::<TextStyle>(library);
    let mut class = library.define(Class::new("java.time.format.DateTimeFormatter", &[Kind::DateTimeFormatter]));
    for name in CONSTANTS.split(' ') {
        let formatter: Formatter<'static> = Formatter::named(name);
        class.constant::<This>(name, move |_| formatter);
    }
    class.prepared("ofPattern", compile);
    class.function::<(&str, java::Locale), This>("ofPattern", |vm, (letters, locale)| {
        Ok(Formatter::new(compile(letters)?.kept(vm), *locale))
    });
    class.method::<(This, Parts), &str>("format", |vm, (this, parts)| this.print(&parts, vm));
    class.method::<(This, &str), java::Parsed>("parse", |vm, (this, text)| Ok(vm.arena.alloc(this.parse(text)?)));
    class.method::<(This, &str, java::Function), Value>("parse", |vm, (this, text, query)| {
        let parsed = java::Parsed::value(vm.arena.alloc(this.parse(text)?), vm.arena);
        query.call(vm, &[parsed]).map_err(|cause| if cause.is_fatal() { cause } else { unusable(text, cause) })
    });
    class.method::<This, java::Locale>("getLocale", |_, this| Ok(this.locale));
    class.method::<This, Option<java::ZoneId>>("getZone", |_, this| Ok(this.reading.zone));
    class.method::<This, Enum<ResolverStyle>>("getResolverStyle", |_, this| Ok(this.reading.style));
    class.method::<(This, java::Locale), This>("withLocale", |_, (this, locale)| {
        Ok(Formatter { locale: *locale, reading: Reading { locale: locale.dates(), ..this.reading }, ..*this })
    });
    class.method::<(This, Option<java::ZoneId>), This>("withZone", |_, (this, zone)| {
        Ok(Formatter { reading: Reading { zone: zone.copied(), ..this.reading }, ..*this })
    });
    class.method::<(This, Enum<ResolverStyle>), This>("withResolverStyle", |_, (this, style)| {
        Ok(Formatter { reading: Reading { style, ..this.reading }, ..*this })
    });
}
