//! `java.time`, and the date classes that came before it. The calendar itself is in [`crate::java::time`].

pub mod accessor;
mod adjusters;
pub mod calendar;
pub mod date;
pub mod date_format;
mod day_and_month;
mod duration;
pub mod field;
pub mod formatter;
pub mod formatter_builder;
mod instant;
mod local_date;
mod local_date_time;
mod local_time;
mod offset_date_time;
mod period;
mod temporal;
pub mod time_zone;
mod unit;
mod year;
pub mod zone;
mod zoned_date_time;

use super::Library;

mod prelude {
    pub(super) use super::temporal::define_shape;
    pub(super) use crate::java::time::{
        DateError, Duration, Field, Instant, LocalDate, LocalDateTime, LocalTime, Offset, Parts, Period, Shape,
        Temporal, TextStyle, Unit, WeekRule, Zone, ZonedDateTime,
    };
    pub(super) use crate::painless::library::enumeration::{Enum, Enumeration, constant_of, define_enum};
    pub(super) use crate::painless::library::prelude::*;
    pub(super) use crate::painless::library::registry::Definition;
    pub(super) use crate::painless::library::signature::{Arg, Returned, arg, mismatch};
}

pub(super) fn define(library: &mut Library) {
    let classes = [
        accessor::define,
        adjusters::define,
        calendar::define,
        date::define,
        date_format::define,
        day_and_month::define,
        duration::define,
        field::define,
        formatter::define,
        formatter_builder::define,
        instant::define,
        local_date::define,
        local_date_time::define,
        local_time::define,
        offset_date_time::define,
        period::define,
        temporal::define,
        time_zone::define,
        unit::define,
        year::define,
        zone::define,
        zoned_date_time::define,
    ];
    classes.into_iter().for_each(|define| define(library));
}
