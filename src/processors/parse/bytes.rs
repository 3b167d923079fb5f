use crate::processors::prelude::*;
use crate::transforms::decode;

struct Bytes;

impl TextTransform for Bytes {
    fn apply<'a>(&'a self, text: &'a str, arena: &'a Arena) -> Result<Value<'a>, Failure<'a>> {
        decode::byte_size(text, arena).map(Value::Long)
    }
}

pub fn spec() -> Spec {
    Spec::on_strings("bytes", |_: NoOptions, _: &mut Env<'_>| Ok(Bytes))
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
