//! Results in JUnit's XML, which CI servers show.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::FileReport;
use crate::catalog::files::describe;
use crate::text::printable::printable;

/// Writes one `testsuite` for each file.
pub fn write(reports: &[FileReport], out: impl Write) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let all = xml.create_element("testsuites");
    all.write_inner_content(|xml| reports.iter().try_for_each(|report| suite(report, xml)))?;
    xml.get_mut().write_all(b"\n")
}

/// A test's name, and unless it passed, the element that says so and its lines.
type TestCase = (String, Option<(&'static str, Vec<String>)>);

fn suite(report: &FileReport, xml: &mut Writer<impl Write>) -> io::Result<()> {
    let (file, cases) = (printable(&report.path.to_string_lossy()).to_string(), cases(report));
    let count = |kind| cases.iter().filter(|(_, verdict)| verdict.as_ref().is_some_and(|it| it.0 == kind)).count();
    let attributes = [
        ("name", file.clone()),
        ("tests", cases.len().to_string()),
        ("failures", count("failure").to_string()),
        ("errors", count("error").to_string()),
        ("skipped", count("skipped").to_string()),
        ("time", format!("{:.3}", report.time.as_secs_f64())),
    ];
    let attributes = attributes.iter().map(|(name, value)| (*name, value.as_str()));
    let suite = xml.create_element("testsuite").with_attributes(attributes);
    suite.write_inner_content(|xml| cases.iter().try_for_each(|one| case(one, &file, xml))).map(drop)
}

fn cases(report: &FileReport) -> Vec<TestCase> {
    let tests = report.tests.iter().map(|test| {
        let lines: Vec<String> = test.differences.iter().map(ToString::to_string).collect();
        (test.name.clone(), (!report.updated && !lines.is_empty()).then_some(("failure", lines)))
    });
    let broken = (!report.mistakes.is_empty()).then(|| ("error", report.mistakes.iter().map(describe).collect()));
    let skipped = report.skipped.clone().map(|reason| ("skipped", vec![reason]));
    tests.chain(broken.or(skipped).map(|verdict| ("(the file)".into(), Some(verdict)))).collect()
}

fn case((name, verdict): &TestCase, file: &str, xml: &mut Writer<impl Write>) -> io::Result<()> {
    let name = printable(name).to_string();
    let case = xml.create_element("testcase").with_attributes([("name", name.as_str()), ("classname", file)]);
    let Some((kind, lines)) = verdict else { return case.write_empty().map(drop) };
    let lines: Vec<String> = lines.iter().map(|line| printable(line).to_string()).collect();
    let content = |xml: &mut Writer<_>| {
        let verdict = xml.create_element(*kind).with_attribute(("message", lines.first().map_or("", String::as_str)));
        verdict.write_text_content(BytesText::new(&lines.join("\n"))).map(drop)
    };
    case.write_inner_content(content).map(drop)
}
