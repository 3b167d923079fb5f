use crate::parse::duration::nanoseconds;
use crate::processors::prelude::*;

struct Duration;

impl TextTransform for Duration {
    fn apply<'a>(&'a self, text: &'a str, _: &'a Arena) -> Result<Value<'a>, Failure<'a>> {
        let nanos = nanoseconds(text)
            .ok_or_else(|| failure!(ILLEGAL_ARGUMENT, "[{text}] is no duration such as [1h30m] or [1:30:00]"))?;
        Ok(match i64::try_from(nanos / 1_000_000_000) {
            Ok(seconds) if nanos % 1_000_000_000 == 0 => Value::integer(seconds),
            _ => Value::Double(nanos as f64 / 1e9),
        })
    }
}

pub fn spec() -> Spec {
    Spec::on_strings("duration", |_: NoOptions, _: &mut Env<'_>| Ok(Duration))
        .dialect(Dialect::Extension)
        .doc(
            "Turns a length of time into seconds. It reads numbers with the units `d`, `h`, `m`, `s`, `ms`, `us` and `ns`, \
             and `minutes:seconds` or `hours:minutes:seconds`.",
        )
        .example(Example {
            title: "Units and clocks",
            options: r#"{"field": "took"}"#,
            input: r#"{"took": ["2h5m", "250ms", "03:20", "1:00:00"]}"#,
            expect: Ok(r#"{"took": [7500, 0.25, 200, 3600]}"#),
        })
        .example(Example {
            title: "A number needs its unit",
            options: r#"{"field": "took"}"#,
            input: r#"{"took": "15"}"#,
            expect: Err("[15] is no duration"),
        })
}
