//! The files in `tests/painless`: scripts and their answers, through the real server.
//!
//! A line is `expression  =>  answer`, where statements may come first, ended by ` ;; `. The answer is the
//! expression's text, or `!` and the start of the error's `type: reason`. A line that starts with `> ` holds
//! statements for all lines up to the next blank one. Answers are those of OpenSearch 3.5, except in
//! `elasticsearch.txt`, which has what OpenSearch lacks or does differently.

use serde_json::{Value, json};

use crate::server::Server;

/// The text of `expression` after `statements`, or the innermost error.
fn answer(statements: &str, expression: &str, server: &Server) -> String {
    let source = format!("{statements} ctx.answer = String.valueOf({expression})");
    let request = json!({"pipeline": {"processors": [{"script": {"source": source}}]}, "docs": [{"_source": {}}]});
    let (_, reply) = server.call("POST", "/_ingest/pipeline/_simulate", &request);
    let text = |value: &Value| value.as_str().unwrap_or_default().replace('\n', "\\n");
    match (reply.get("error"), reply.pointer("/docs/0/error/caused_by")) {
        (Some(error), _) => format!("!{}: {}", text(&error["reason"]), text(&error["caused_by"]["reason"])),
        (_, Some(cause)) => format!("!{}: {}", text(&cause["type"]), text(&cause["reason"])),
        _ => reply.pointer("/docs/0/doc/_source/answer").map_or_else(|| reply.to_string(), text),
    }
}

#[test]
fn every_script_gives_its_answer() {
    let (server, mut wrong, mut count) = (Server::start(&[]), Vec::new(), 0);
    for entry in std::fs::read_dir("tests/painless").unwrap() {
        let (path, mut shared) = (entry.unwrap().path(), String::new());
        for (index, line) in std::fs::read_to_string(&path).unwrap().lines().enumerate() {
            if line.is_empty() {
                shared.clear();
            } else if let Some(statements) = line.strip_prefix("> ") {
                shared.push_str(statements);
            } else if !line.starts_with('#') {
                let (script, expected) = line.split_once("  =>").unwrap_or_else(|| panic!("no answer in: {line}"));
                let (own, expression) = script.split_once(" ;; ").unwrap_or(("", script));
                let end = if own.is_empty() || own.ends_with([';', '}']) { "" } else { ";" };
                let (expected, got) = (expected.trim(), answer(&format!("{shared}{own}{end}"), expression, &server));
                if !(got.trim() == expected || expected.starts_with('!') && got.starts_with(expected)) {
                    wrong.push(format!("{}:{}: {line}\n  got {got}", path.display(), index + 1));
                }
                count += 1;
            }
        }
    }
    assert!(count > 0 && wrong.is_empty(), "{}", wrong.join("\n"));
}
