//! Reads the events that the harness writes.

use std::path::Path;

use serde::Deserialize;

use super::sources::is_source;
use crate::framework::record::{Frame, ListedTest, Record, Status, Values};

const EQUALITY: &str = "Expected equality of these values:\n";
const VALUE: &str = "    Which is: ";

#[derive(Deserialize)]
struct Event {
    kind: String,
    text: String,
    file: String,
    line: u32,
    r#type: String,
}

fn events(report: &str) -> Vec<Event> {
    report.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

pub fn list(report: &str) -> Option<Vec<ListedTest>> {
    let mut events = events(report);
    events.pop_if(|last| last.kind == "end")?;
    Some(events.into_iter().filter(|it| it.kind == "listed").filter_map(listed).collect())
}

/// An id is `Prefix/Suite.Name/value` or `Prefix/Suite/index.Name`, with or without the outer parts.
fn listed(event: Event) -> Option<ListedTest> {
    let (suite, test) = event.text.split_once('.')?;
    let mut variant = Vec::from_iter(suite.split('/'));
    let typed = (!event.r#type.is_empty()).then(|| variant.pop().map(|_| &*event.r#type)).flatten();
    let suite = variant.pop()?;
    let (test, value) = test.split_once('/').map_or((test, None), |(a, b)| (a, Some(b)));
    variant.extend(typed.into_iter().chain(value));
    Some(ListedTest {
        name: format!("{suite}.{test}"),
        variant: (!variant.is_empty()).then(|| variant.join(" ")),
        // A test that a header defines has no line in the test file.
        line: is_source(Path::new(&event.file)).then_some(event.line),
        id: event.text.clone(),
        ..ListedTest::default()
    })
}

pub fn record(report: &str, id: &str) -> Record {
    let events = events(report);
    let all = |kind: &'static str| events.iter().filter(move |it| it.kind == kind);
    // This comes first, since a death test would take the stub's exit for a pass.
    if let Some(missing) = all("undefined").next() {
        return Record::new(Status::Unbuilt, format!("undefined reference to `{}`", missing.text));
    }
    if let Some(first) = all("failed").next() {
        return failure(first, all("failed").count() - 1);
    }
    if let Some(skip) = all("skipped").next() {
        return Record::new(Status::Skipped, skip.text.trim());
    }
    match (all("end").next(), all("passed").any(|it| it.text == id)) {
        (None, _) => Record::default(),
        (Some(_), true) => Record::new(Status::Passed, ""),
        (Some(_), false) => Record::new(Status::Absent, ""),
    }
}

fn failure(event: &Event, others: usize) -> Record {
    let text = event.text.trim();
    let is_thrown = event.file.is_empty() && text.contains("C++ exception");
    let (mut message, values) = match equality(text) {
        Some((message, values)) => (message, Some(values)),
        None => (with_summary(text), None),
    };
    if others > 0 {
        message += &format!("\n{others} more of its checks failed after the one shown.");
    }
    let frame =
        Frame { file: event.file.trim_start_matches("./").into(), line: event.line, column: None };
    Record {
        status: if is_thrown { Status::Crashed } else { Status::Failed },
        frames: Vec::from_iter((frame.line > 0 && !frame.file.starts_with('/')).then_some(frame)),
        message,
        values,
        ..Record::default()
    }
}

/// GoogleTest spreads one sentence over the lines `Value of:`, `Actual:` and `Expected:`.
fn with_summary(text: &str) -> String {
    let mut lines = text.lines().peekable();
    let mut summary = lines.next().unwrap_or_default().to_owned();
    let goes_on = |line: &&str| {
        ["Actual: ", "Expected: ", "Result: "].iter().any(|it| line.trim_start().starts_with(it))
    };
    while let Some(line) = lines.next_if(goes_on) {
        summary = format!("{}; {}", summary.trim_end_matches('.'), line.trim());
    }
    [&*summary].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}

/// The message and the values of a failed `EXPECT_EQ`. A literal has no line for its value.
fn equality(text: &str) -> Option<(String, Values)> {
    let mut lines = text.strip_prefix(EQUALITY)?.lines().peekable();
    let mut side = || {
        let code = lines.next()?.trim();
        Some((
            code,
            lines.next_if(|it| it.starts_with(VALUE)).map_or(code, |it| &it[VALUE.len()..]),
        ))
    };
    let sides = [side()?, side()?];
    let [left, right] = sides.map(|(_, value)| value);
    // Values that differ speak for themselves.
    let summary =
        (left == right).then(|| format!("two values differ, though both print as {left}"));
    // Its own diff comes between the values and the test's words.
    let is_diff = |line: &&str| {
        line.is_empty() || line.starts_with(['@', '+', '-', ' ']) || *line == "With diff:"
    };
    let message =
        Vec::from_iter(summary.as_deref().into_iter().chain(lines.skip_while(is_diff))).join("\n");
    let unquoted = [left, right].map(|it| serde_json::from_str::<String>(it).ok());
    let [left, right] = match unquoted {
        [Some(a), Some(b)] if a.contains('\n') || b.contains('\n') => [a, b],
        _ => [left, right].map(String::from),
    };
    Some((message, Values { left, right, left_is_expected: false }))
}
