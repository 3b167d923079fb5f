//! `Date`.

use std::cmp::Ordering;

use super::prelude::*;
use super::time_zone::TimeZone;
use crate::java::time::{LegacyPattern, Locale};

const CLASS: Class = Class::new("java.util.Date", &[Kind::Date]);

/// Milliseconds since 1970.
pub struct Date(pub(super) Cell<i64>);

impl Date {
    /// The date of `instant`.
    pub(super) fn of<'a>(instant: Instant) -> Outcome<'a, Self> {
        Ok(Self(instant.epoch_milli()?.into()))
    }

    /// What the clocks of `zone` show.
    pub(super) fn in_zone(&self, zone: Zone) -> ZonedDateTime {
        ZonedDateTime::from_instant(Instant::from_millis(self.0.get()), zone)
    }
}

impl<'a> Instance<'a> for Date {
    fn class_name(&self) -> &'static str {
        CLASS.name
    }

    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        LegacyPattern::DATE.print(self.in_zone(TimeZone::default().zone), Locale::US, out)
    }

    fn equals(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn hash(&self) -> i32 {
        Value::Long(self.0.get()).java_hash()
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        Some(self.0.cmp(&other.0))
    }

    fn to_plain(&self, arena: &'a Arena) -> Outcome<'a, Option<Value<'a>>> {
        Ok(Some(Value::Time(arena.alloc(self.in_zone(Zone::UTC)))))
    }
}

pub(super) fn define(library: &mut Library) {
    type This = java::Date;
    let mut class = library.define(CLASS);
    class.constructor::<(), This>(|_, ()| Date::of(ZonedDateTime::now_utc().instant()));
    class.constructor::<i64, This>(|_, millis| Ok(Date(millis.into())));
    class.function::<Instant, This>("from", |_, instant| Date::of(instant));
    class.method::<This, This>("clone", |_, this| Ok(Date(this.0.clone())));
    class.method::<This, i64>("getTime", |_, this| Ok(this.0.get()));
    class.method::<This, Instant>("toInstant", |_, this| Ok(Instant::from_millis(this.0.get())));
    class.method::<(This, This), bool>("after", |_, (this, other)| Ok(this.0 > other.0));
    class.method::<(This, This), bool>("before", |_, (this, other)| Ok(this.0 < other.0));
    class.method::<(This, i64), ()>("setTime", |_, (this, millis)| {
        this.0.set(millis);
        Ok(())
    });
}
