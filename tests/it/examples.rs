//! Every example of every processor, through the real compiler and executor.

use ingestd::catalog::Snapshot;
use ingestd::document::{Arena, Document, Metadata, json};
use ingestd::java::time::ZonedDateTime;
use ingestd::pipeline::{Definition, Example, Flow, Run};
use ingestd::processors::specs;
use serde_json::Value;

pub fn run(name: &str, example: &Example, snapshot: &Snapshot) -> Result<Value, String> {
    let steps = example.steps(name);
    let stored = snapshot.compile("example", Definition::new(steps, specs()).unwrap()).map_err(|e| e.to_string())?;
    let arena = Arena::default();
    let source = json::read(example.input, &arena).unwrap().as_map().unwrap();
    let doc = Document::new(source, &Metadata::default(), ZonedDateTime::now_utc()).unwrap();
    let mut run = Run::new(&doc, snapshot);
    if run.pipeline(&stored.pipeline).map_err(|failure| failure.to_error().to_string())? == Flow::Drop {
        return Ok(Value::Null);
    }
    run.finish().unwrap();
    Ok(json::to_serde(doc.root().into(), &arena).unwrap())
}

#[test]
fn every_example_holds() {
    let snapshot = Snapshot::new(crate::resources::samples());
    let mut wrong = Vec::new();
    for spec in specs() {
        assert!(!spec.examples.is_empty() && !spec.doc.is_empty(), "{} needs a doc and an example", spec.name);
        for example in &spec.examples {
            match (run(spec.name, example, &snapshot), example.expect) {
                (Ok(doc), Ok(expected)) if doc == serde_json::from_str::<Value>(expected).unwrap() => {}
                (Err(error), Err(expected)) if error.contains(expected) => {}
                (got, _) => {
                    wrong.push(format!("{}: {}: {:?}", spec.name, example.title, got.map(|doc| doc.to_string())))
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
