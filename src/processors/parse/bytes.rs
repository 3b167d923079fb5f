use crate::processors::prelude::*;
use crate::transforms::convert::integer;
use crate::transforms::decode;

struct Bytes {
    takes_fractions: bool,
}

impl TextTransform for Bytes {
    fn apply<'a>(&'a self, text: &'a str, arena: &'a Arena) -> Result<Value<'a>, Failure<'a>> {
        let bytes = decode::byte_size(text, arena)?;
        if !self.takes_fractions {
            integer::<i64>(arena.lowercase(text.trim().trim_end_matches(char::is_alphabetic).trim()))?;
        }
        Ok(Value::Long(bytes))
    }
}

pub fn spec() -> Spec {
    Spec::on_strings("bytes", |_: NoOptions, env: &mut Env<'_>| Ok(Bytes { takes_fractions: !env.follows_opensearch() }))
        .doc("Turns a size such as `1.5kb` into a number of bytes. The units `b`, `kb`, `mb`, `gb`, `tb` and `pb` go up by 1,024.")
        .example(Example {
            title: "Convert sizes",
            options: r#"{"field": "sizes"}"#,
            input: r#"{"sizes": ["1.5kb", "2 MB"]}"#,
            expect: Ok(r#"{"sizes": [1536, 2097152]}"#),
        })
        .example(Example {
            title: "A number without a unit",
            options: r#"{"field": "size"}"#,
            input: r#"{"size": "42"}"#,
            expect: Err("with value [42] as a size in bytes: unit is missing or unrecognized"),
        })
}
