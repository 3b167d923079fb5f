use crate::parse::html;
use crate::processors::prelude::*;

struct HtmlStrip;

impl TextTransform for HtmlStrip {
    fn apply<'a>(&'a self, text: &'a str, arena: &'a Arena) -> Result<Value<'a>, Failure<'a>> {
        if !text.contains('<') || !text.contains('>') {
            return Ok(text.into());
        }
        arena.text(|out| Ok(html::strip(text, out)?)).map(Value::Str)
    }
}

fn build(_: NoOptions, env: &mut Env<'_>) -> Result<HtmlStrip, Error> {
    env.differs_if(true, "OpenSearch's html_strip decodes fewer entities");
    Ok(HtmlStrip)
}

pub fn spec() -> Spec {
    Spec::on_strings("html_strip", build)
        .doc(
            "Removes HTML tags from a string, or from each string in a list.\n\n\
             A block tag leaves a line break. Entities are decoded, in text that has both `<` and `>`.",
        )
        .example(Example {
            title: "Get the text of a fragment",
            options: r#"{"field": "body"}"#,
            input: r#"{"body": "<p class='a>b'>1 < 2 &amp; <b>caf&#233;</b><!-- x --><script>go()</script>"}"#,
            expect: Ok(r#"{"body": "\n1 < 2 & café\n"}"#),
        })
}
