//! `DateTimeFormatterBuilder`.

use std::cell::RefCell;

use super::formatter::Formatter;
use super::prelude::*;
use crate::java::time::{Builder, NameStyle, PatternError, SignStyle};
use crate::painless::library::Prepared;
use crate::painless::library::locale::Locale;

type This = java::DateTimeFormatterBuilder;
type Own = java::TemporalField;
type Built = Result<(), PatternError>;
type Step = fn(&mut Builder) -> Built;

/// A pattern that a script is putting together.
#[derive(Clone, Copy)]
pub struct FormatterBuilder<'a>(&'a RefCell<Builder>);

impl Instance<'_> for FormatterBuilder<'_> {
    fn class_name(&self) -> &'static str {
        "java.time.format.DateTimeFormatterBuilder"
    }

    fn equals(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }

    fn hash(&self) -> i32 {
        std::ptr::from_ref(self.0).addr() as i32
    }
}

impl<'a> FormatterBuilder<'a> {
    fn add(self, vm: &Vm<'a>, step: impl FnOnce(&mut Builder) -> Built) -> Outcome<'a, Self> {
        let builder = &mut self.0.borrow_mut();
        let before = builder.size();
        let built = step(builder);
        vm.arena.count_heap(builder.size() - before);
        built.map(|()| self).map_err(Failure::from)
    }

    fn finish(self, locale: Locale<'a>, vm: &Vm<'a>) -> Formatter<'a> {
        Formatter::new(self.0.borrow().clone().finish().kept(vm), locale)
    }
}

const PLAIN_STEPS: [(&str, Step); 11] = [
    ("appendInstant", Builder::instant),
    ("appendOffsetId", |builder| builder.offset("+HH:MM:ss", "Z")),
    ("appendZoneId", |builder| builder.zone(None)),
    ("appendZoneOrOffsetId", |builder| builder.zone(None)),
    ("appendZoneRegionId", Builder::region),
    ("optionalStart", Builder::start_optional),
    ("optionalEnd", Builder::end_optional),
    ("parseCaseInsensitive", |builder| builder.any_case(true)),
    ("parseCaseSensitive", |builder| builder.any_case(false)),
    ("parseLenient", |builder| builder.lenient(true)),
    ("parseStrict", |builder| builder.lenient(false)),
];

/// A width from a script; a negative one is refused as a zero would be.
fn width(given: i32) -> usize {
    given.max(0) as usize
}

pub(super) fn define(library: &mut Library) {
    let own = Class::new("java.time.format.DateTimeFormatterBuilder", &[Kind::DateTimeFormatterBuilder]);
    let mut class = library.define(own);
    class.constructor::<(), This>(|vm, ()| Ok(FormatterBuilder(vm.arena.keep(RefCell::default()))));
    class.method::<This, java::DateTimeFormatter>("toFormatter", |vm, this| Ok(this.finish(Locale::DEFAULT, vm)));
    class.method::<(This, java::Locale), java::DateTimeFormatter>("toFormatter", |vm, (this, locale)| {
        Ok(this.finish(*locale, vm))
    });
    for (name, step) in PLAIN_STEPS {
        class.method::<This, This>(name, move |vm, this| this.add(vm, step));
    }
    class.method::<(This, &str), This>("appendPattern", |vm, (this, letters)| this.add(vm, |own| own.letters(letters)));
    class.method::<(This, &str), This>("appendLiteral", |vm, (this, text)| this.add(vm, |own| own.literal(text)));
    class.method::<(This, java::DateTimeFormatter), This>("append", |vm, (this, other)| {
        this.add(vm, |own| own.append(other.pattern()))
    });
    class.method::<(This, java::DateTimeFormatter), This>("appendOptional", |vm, (this, other)| {
        this.add(vm, Builder::start_optional)?
            .add(vm, |own| own.append(other.pattern()))?
            .add(vm, Builder::end_optional)
    });
    class.method::<(This, &str, &str), This>("appendOffset", |vm, (this, layout, zero)| {
        this.add(vm, |own| own.offset(layout, zero))
    });
    class.method::<(This, Enum<TextStyle>), This>("appendLocalizedOffset", |vm, (this, style)| {
        this.add(vm, |own| own.localized_offset(style.is_full()))
    });
    class.method::<(This, Enum<TextStyle>), This>("appendZoneText", |vm, (this, style)| {
        this.add(vm, |own| own.zone(Some(NameStyle { is_long: style.is_full(), is_generic: false })))
    });
    class.method::<(This, i32), This>("padNext", |vm, (this, size)| this.add(vm, |own| own.pad_next(width(size), ' ')));
    class.method::<(This, i32, u16), This>("padNext", |vm, (this, size, fill)| {
        this.add(vm, |own| own.pad_next(width(size), char::from_u32(fill.into()).unwrap_or(' ')))
    });
    define_fields(&mut class);
}

fn define_fields(class: &mut Definition) {
    class.method::<(This, Own), This>("appendValue", |vm, (this, of)| {
        this.add(vm, |own| own.number(of.field, 1, 19, SignStyle::Normal))
    });
    class.method::<(This, Own, i32), This>("appendValue", |vm, (this, of, size)| {
        this.add(vm, |own| own.number(of.field, width(size), width(size), SignStyle::NotNegative))
    });
    class.method::<(This, Own, i32, i32, Enum<SignStyle>), This>("appendValue", |vm, (this, of, least, most, sign)| {
        this.add(vm, |own| own.number(of.field, width(least), width(most), sign))
    });
    class.method::<(This, Own, i32, i32, i32), This>("appendValueReduced", |vm, (this, of, least, most, base)| {
        this.add(vm, |own| own.reduced(of.field, width(least), width(most), base))
    });
    class.method::<(This, Own, i32, i32, bool), This>("appendFraction", |vm, (this, of, least, most, has_point)| {
        if !matches!(of.field, Field::NanoOfSecond | Field::MicroOfSecond | Field::MilliOfSecond) {
            return Err(DateError::UnsupportedField(of.field).into());
        }
        this.add(vm, |own| own.fraction(width(least), width(most), has_point))
    });
    class.method::<(This, Own), This>("appendText", |vm, (this, of)| {
        this.add(vm, |own| own.name(of.field, TextStyle::Full))
    });
    class.method::<(This, Own, Enum<TextStyle>), This>("appendText", |vm, (this, of, style)| {
        this.add(vm, |own| own.name(of.field, style))
    });
    class.method::<(This, Own, i64), This>("parseDefaulting", |vm, (this, of, value)| {
        this.add(vm, |own| own.defaulting(of.field, value))
    });
}
