//! Reads JUnit XML, as the frameworks of many languages write it.

use roxmltree::{Document, Node, ParsingOptions};

use super::outcome::Outcome;
use crate::framework::record::Status;

const MAX_NODES: u32 = 1_000_000;

/// The results in `report`, which may have a program's own output before and after it.
pub fn read(report: &str) -> Result<Vec<Outcome>, String> {
    let end = report.rfind("</testsuite").and_then(|at| Some(at + report[at..].find('>')? + 1));
    let xml = report.find("<testsuite").zip(end).and_then(|(start, end)| report.get(start..end));
    let xml = xml.ok_or("the run ended without a whole report")?;
    // Frameworks copy a program's output into the report, with bytes that XML forbids.
    let xml =
        xml.replace(|c: char| c.is_ascii_control() && !c.is_ascii_whitespace() || c == '\x0C', " ");
    let options = ParsingOptions { nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&xml, options);
    let document = document.map_err(|why| format!("the run's report cannot be read: {why}"))?;
    Ok(document.descendants().filter(|it| it.has_tag_name("testcase")).map(outcome).collect())
}

fn outcome(case: Node<'_, '_>) -> Outcome {
    let kinds =
        [("failure", Status::Failed), ("error", Status::Crashed), ("skipped", Status::Skipped)];
    let fault = kinds
        .into_iter()
        .find_map(|(tag, status)| Some((case.children().find(|it| it.has_tag_name(tag))?, status)));
    let has_run = !matches!(case.attribute("status"), Some("notrun" | "skipped" | "disabled"));
    let said = fault.into_iter().flat_map(|(it, _)| [it.attribute("message"), it.text()]).flatten();
    let own = |name| case.attribute(name).unwrap_or_default().trim().to_owned();
    Outcome {
        name: own("name"),
        class: own("classname"),
        status: fault.map_or(if has_run { Status::Passed } else { Status::Skipped }, |it| it.1),
        message: said.map(str::trim).collect::<Vec<_>>().join("\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::super::outcome::record;
    use super::read;
    use crate::framework::record::Status;

    #[test]
    fn only_the_named_test_can_pass() {
        for (cases, status) in [
            (r#"<testcase name="A.b"><system-out>\#</system-out></testcase>"#, Status::Passed),
            (
                r#"<testcase classname="A" name="b"/><testcase name="c"><skipped/></testcase>"#,
                Status::Passed,
            ),
            (
                r#"<testcase name="A.b"/><testcase name="A.b/x"><failure/></testcase>"#,
                Status::Failed,
            ),
            (r#"<testcase name="A.b"><error message="x"/></testcase>"#, Status::Crashed),
            (r#"<testcase name="A.b"><skipped/></testcase>"#, Status::Skipped),
            (r#"<testcase name="A.b" status="notrun"/>"#, Status::Skipped),
            (r#"<testcase name="A.bc"/><testcase classname="A.b"/><testcase/>"#, Status::Absent),
        ] {
            let report =
                format!("hi <3\n<?xml?><testsuite>{cases}</testsuite>bye").replace("\\#", "\x1B");
            assert_eq!(record(read(&report).unwrap(), "A.b", true).status, status, "{cases}");
        }
        assert!(read(r#"<testsuites><testsuite><testcase name="A.b"/></testsuite>"#).is_err());
        let deep =
            format!("<testsuite>{}{}</testsuite>", "<a>".repeat(50_000), "</a>".repeat(50_000));
        assert!(read(&deep).unwrap().is_empty());
    }
}
