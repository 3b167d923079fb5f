use crate::painless::Script;
use crate::pipeline::ScriptSource;
use crate::processors::opensearch;
use crate::processors::prelude::*;

fn build(source: ScriptSource, env: &mut Env<'_>) -> Result<Script, Error> {
    let (source, params) = source.resolve(env)?;
    env.compiled("source", Script::compile(&source, params))
}

impl Processor for Script {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let run = |doc: &Document<'a>| Script::run(self, doc);
        if doc.follows_opensearch() { opensearch::copy::on_a_copy(doc, run) } else { run(doc) }.map(|()| Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("script", build)
        .doc("Runs a [Painless](../painless.md) script, which sees the document as `ctx`.")
        .example(Example {
            title: "Compute a field",
            options: r#"{"source": "ctx.nanos = ctx.millis * params.scale", "params": {"scale": 1000000}}"#,
            input: r#"{"millis": 12}"#,
            expect: Ok(r#"{"millis": 12, "nanos": 12000000}"#),
        })
}
