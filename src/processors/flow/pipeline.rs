use crate::pipeline::NoteKind;
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Call {
    /// The id of the pipeline.
    name: Template,
    /// Do nothing if there is no such pipeline.
    #[serde(default)]
    ignore_missing_pipeline: bool,
}

fn build(call: Call, env: &mut Env<'_>) -> Result<Call, Error> {
    let pipeline = call.name.as_literal().map(str::to_owned);
    env.note(Some("name"), NoteKind::Calls { pipeline, optional: call.ignore_missing_pipeline });
    env.only_in_if(call.ignore_missing_pipeline, Dialect::Elasticsearch, "ignore_missing_pipeline");
    Ok(call)
}

impl Control for Call {
    fn run<'a>(&'a self, run: &mut Run<'_, 'a>) -> Result<Flow, Failure<'a>> {
        let name = self.name.render(run.doc())?;
        let missing = || failure!(ILLEGAL_ARGUMENT, "Pipeline processor configured for non-existent pipeline [{name}]");
        match run.catalog().pipeline(name).map_err(|_| failure!(INTERRUPTED, "pipeline [{name}] is not at hand"))? {
            Some(pipeline) => run.call(pipeline),
            None if self.ignore_missing_pipeline => {
                run.forgive(missing);
                Ok(Flow::Continue)
            }
            None => Err(missing()),
        }
    }
}

pub fn spec() -> Spec {
    Spec::control("pipeline", build)
        .doc("Runs another pipeline, which is looked up when the step runs.")
        .example(Example {
            title: "Call a pipeline if it exists",
            options: r#"{"name": "{{service}}@custom", "ignore_missing_pipeline": true}"#,
            input: r#"{"service": "cart"}"#,
            expect: Ok(r#"{"service": "cart"}"#),
        })
        .example(Example {
            title: "A missing pipeline fails",
            options: r#"{"name": "absent"}"#,
            input: "{}",
            expect: Err("Pipeline processor configured for non-existent pipeline [absent]"),
        })
}
