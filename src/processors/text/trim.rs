use crate::java::number::java_trim;
use crate::processors::prelude::*;

struct Trim;

impl TextTransform for Trim {
    fn apply<'a>(&'a self, text: &'a str, _: &'a Arena) -> Result<Value<'a>, Failure<'a>> {
        Ok(java_trim(text).into())
    }
}

pub fn spec() -> Spec {
    Spec::on_strings("trim", |_: NoOptions, _: &mut Env<'_>| Ok(Trim))
        .doc("Strips spaces and control characters from both ends of a string, or of each string in a list.")
        .example(Example {
            title: "Into another field",
            options: r#"{"field": "raw", "target_field": "name"}"#,
            input: r#"{"raw": "\t db1 \r\n"}"#,
            expect: Ok(r#"{"raw": "\t db1 \r\n", "name": "db1"}"#),
        })
        .example(Example {
            title: "A number is no string",
            options: r#"{"field": "port"}"#,
            input: r#"{"port": 80}"#,
            expect: Err("field [port] of type [java.lang.Integer] cannot be cast to [java.lang.String]"),
        })
}
