//! `NumberFormat` and `DecimalFormat`.

use num_traits::ToPrimitive;

use super::big_decimal::decimal_of;
use super::enumeration::Enum;
use super::integer::NUMBER;
use super::locale::Locale;
use super::prelude::*;
use super::registry::Definition;
use crate::java::decimal::{Decimal, MAX_DIGITS, Rounding};
use crate::java::number_pattern::{NumberPattern, Separators};

const CLASS: Class = Class::new("java.text.DecimalFormat", &[Kind::NumberFormat]);

type This = java::NumberFormat;

/// A pattern whose settings can be changed.
pub struct NumberFormat<'a>(Cell<NumberPattern<'a>>);

impl Instance<'_> for &NumberFormat<'_> {
    fn class_name(&self) -> &'static str {
        CLASS.name
    }
}

fn pattern(text: &str, separators: Separators) -> Outcome<'_, NumberPattern<'_>> {
    let pattern = (text.len() <= MAX_DIGITS).then(|| NumberPattern::new(text, separators)).flatten();
    pattern.ok_or_else(|| failure!(ILLEGAL_ARGUMENT, "Malformed pattern \"{text}\""))
}

impl<'a> NumberFormat<'a> {
    fn new(text: &'a str, locale: Locale, vm: &Vm<'a>) -> Outcome<'a, &'a Self> {
        Ok(vm.arena.alloc(Self(Cell::new(pattern(text, locale.separators())?))))
    }

    fn change(&self, change: impl FnOnce(&mut NumberPattern<'a>)) -> Outcome<'a, ()> {
        let mut pattern = self.0.get();
        change(&mut pattern);
        self.0.set(pattern);
        Ok(())
    }

    fn print(&self, number: Value<'a>, vm: &Vm<'a>) -> Outcome<'a, String> {
        let pattern = self.0.get();
        let (digits, is_negative) = match (number, number.as_f64()) {
            _ if !NUMBER.includes(number) => {
                return Err(failure!(ILLEGAL_ARGUMENT, "Cannot format given Object as a Number"));
            }
            (Value::Float(_) | Value::Double(_), Some(double)) if !double.is_finite() => {
                return Ok(Value::Double(double).to_text(vm.arena)?.replace("Infinity", "∞"));
            }
            (Value::Float(_) | Value::Double(_), Some(double)) => {
                // 0.15 is a little less than it seems, and Java rounds it down.
                let shortest = decimal_of(double.into(), vm)?;
                (if pattern.holds(&shortest) { shortest } else { Decimal::exactly(double) }, double.is_sign_negative())
            }
            (_, double) => (decimal_of(number, vm)?, double < Some(0.0)),
        };
        Ok(pattern.print(digits, is_negative)?)
    }

    fn read(&self, text: &'a str) -> Outcome<'a> {
        let number = self.0.get().read(text).ok_or_else(|| failure!(TEXT_PARSE, "Unparseable number: \"{text}\""))?;
        Ok(match number.with_scale(0, Rounding::Unnecessary).ok().and_then(|whole| whole.unscaled.to_i64()) {
            Some(whole) => Value::Long(whole),
            None => number.scientific(1)?.parse::<f64>().ok().into(),
        })
    }
}

pub(super) fn define(library: &mut Library) {
    const GENERAL: &str = "#,##0.###";
    // The symbols are those of a locale and cannot be changed, so the locale stands for them.
    let mut class = library.define(Class::new("java.text.DecimalFormatSymbols", &[Kind::Locale]));
    for name in ["new", "getInstance"] {
        class.function::<(), java::Locale>(name, |_, ()| Ok(Locale::DEFAULT));
        class.function::<java::Locale, java::Locale>(name, |_, locale| Ok(*locale));
    }

    let mut class = library.define(Class { name: "java.text.NumberFormat", ..CLASS });
    for (name, text) in [("getInstance", GENERAL), ("getNumberInstance", GENERAL), ("getPercentInstance", "#,##0%")] {
        class.function::<(), This>(name, move |vm, ()| NumberFormat::new(text, Locale::DEFAULT, vm));
        class.function::<java::Locale, This>(name, move |vm, locale| NumberFormat::new(text, *locale, vm));
    }
    class.method::<(This, Value), String>("format", |vm, (this, number)| this.print(number, vm));
    class.method::<(This, &str), Value>("parse", |_, (this, text)| this.read(text));
    define_settings(&mut class);

    let mut class = library.define(CLASS);
    class.constructor::<(), This>(|vm, ()| NumberFormat::new(GENERAL, Locale::DEFAULT, vm));
    class.constructor::<&str, This>(|vm, text| NumberFormat::new(text, Locale::DEFAULT, vm));
    class.constructor::<(&str, java::Locale), This>(|vm, (text, locale)| NumberFormat::new(text, *locale, vm));
    class.method::<(This, &str), ()>("applyPattern", |_, (this, text)| {
        let mut new = pattern(text, this.0.get().separators)?;
        new.rounding = this.0.get().rounding;
        this.change(|own| *own = new)
    });
}

fn define_settings(class: &mut Definition) {
    type Setter = fn(&mut NumberPattern, usize);
    let setters: [(&str, Setter); 4] = [
        ("setGroupingSize", |own, count| own.group_size = count),
        ("setMinimumIntegerDigits", |own, count| own.least_whole = count),
        ("setMinimumFractionDigits", |own, count| {
            (own.least_decimals, own.most_decimals) = (count, own.most_decimals.max(count))
        }),
        ("setMaximumFractionDigits", |own, count| {
            (own.least_decimals, own.most_decimals) = (own.least_decimals.min(count), count)
        }),
    ];
    for (name, set) in setters {
        class.method::<(This, i32), ()>(name, move |_, (this, count)| {
            this.change(|own| set(own, count.clamp(0, MAX_DIGITS as i32) as usize))
        });
    }
    class.method::<(This, bool), ()>("setGroupingUsed", |_, (this, is_on)| this.change(|own| own.is_grouped = is_on));
    class.method::<(This, Enum<Rounding>), ()>("setRoundingMode", |_, (this, mode)| {
        this.change(|own| own.rounding = mode)
    });
}
