//! Reads a run of a test binary. The harness's report decides, and Go's own words explain.

use std::path::Path;

use crate::framework::contract::Ended;
use crate::framework::record::{Frame, ListedTest, Record, Status, Values};
use crate::language::scan::{before, identifiers};
use crate::sandbox::Exit;

const FAIL: &str = "--- FAIL: ";
/// How the runtime begins its last words.
const FATAL: [&str; 2] = ["panic: ", "fatal error: "];
/// The later lines of a message stand this much deeper than its first.
const CONTINUATION_INDENT: usize = 4;

pub fn list(ended: Ended<'_>) -> Result<Vec<ListedTest>, String> {
    if ended.exit != Exit::Code(0) {
        return Err(ended.complaint());
    }
    // A `TestMain` may print lines of its own.
    let is_name = |line: &&str| {
        identifiers(line).next() == Some(line)
            && ["Test", "Example", "Fuzz"].iter().any(|it| line.starts_with(it))
    };
    Ok(ended.stdout.lines().filter(is_name).map(ListedTest::named).collect())
}

pub fn record(ended: Ended<'_>, id: &str) -> Record {
    let noted =
        |event: &str| ended.report.lines().any(|it| it.split_once(' ') == Some((event, id)));
    let account =
        ended.stdout.rfind(&format!("{FAIL}{id} (")).filter(|_| ended.exit != Exit::Code(0));
    let (printed, account) = ended.stdout.split_at(account.unwrap_or(ended.stdout.len()));
    let stdout = Some(printed.strip_suffix("PASS\n").unwrap_or(printed).to_owned());
    let plain = |status| Record::new(status, "");
    let record = match crash(ended.stderr).filter(|_| ended.exit == Exit::Code(2)) {
        Some(crash) => crash,
        None if noted("failed") || (noted("ended") && !account.is_empty()) => failure(account, id),
        None if noted("skipped") => plain(Status::Skipped),
        None if noted("ended") => plain(Status::Passed),
        None if !noted("started") && ended.stderr.contains("no tests to run") => {
            plain(Status::Absent)
        }
        None => Record::default(),
    };
    Record { stdout, ..record }
}

fn crash(stderr: &str) -> Option<Record> {
    let starts = FATAL.iter().flat_map(|mark| stderr.match_indices(mark)).map(|(at, _)| at);
    let (printed, report) =
        stderr.split_at(starts.filter(|&at| !stderr[..at].ends_with('\t')).max()?);
    let (words, stacks) = report.split_once("\ngoroutine ")?;
    // The first goroutine is the one at fault, except in a deadlock, where it only waits for the test.
    let frames = stacks.split("\ngoroutine ").map(frames).find(|it| !it.is_empty());
    let message = before(before(before(words, " [recovered"), "\n["), "\nruntime stack:");
    Some(Record {
        status: Status::Crashed,
        message: message.trim().to_owned(),
        frames: frames.unwrap_or_default(),
        stderr: Some(printed.to_owned()),
        ..Record::default()
    })
}

/// A frame is two lines: `sort.Slice(…)`, and below it `/usr/lib/go/src/sort/slice.go:18 +0x2c`.
fn frames(stack: &str) -> Vec<Frame> {
    let frame = |(function, place): (&str, &str)| {
        let (file, line) =
            before(before(place.strip_prefix('\t')?, " +0x"), " fp=").rsplit_once(':')?;
        let folder = Path::new(file).parent()?.to_str()?;
        let library = folder.rsplit_once("/src/").map(|(_, library)| library);
        let function = function.trim_start_matches("created by ");
        let is_library =
            library.is_some_and(|it| it == "runtime" || function.starts_with(&format!("{it}.")));
        let name = Path::new(file).file_name()?.to_str()?;
        let file = name.to_owned();
        let is_ours = is_library || ["_testmain.go", "judge_test.go"].contains(&name);
        (!is_ours).then_some(Frame { file, line: line.parse().ok()?, column: None })
    };
    stack.lines().zip(stack.lines().skip(1)).filter_map(frame).collect()
}

/// Reads what Go prints from `--- FAIL:` on.
fn failure(account: &str, id: &str) -> Record {
    let body = account.split_once('\n').unwrap_or_default().1;
    let body = body.rsplit_once("FAIL\n").map_or(body, |(body, _)| body);
    wrong_example(body).unwrap_or_else(|| logged_failures(body, id))
}

/// An example's account has `got:` and `want:`, or `want (unordered):`, each above its lines.
fn wrong_example(body: &str) -> Option<Record> {
    const WRONG: &str = "the example's output is wrong";
    let (got, want) = body.strip_prefix("got:\n")?.rsplit_once("\nwant")?;
    let (":", want) = want.split_once('\n').unwrap_or_default() else {
        return Some(Record::new(Status::Failed, format!("{WRONG}:\n{body}")));
    };
    let [left, right] = [want, got].map(|it| it.trim().to_owned());
    let values = Some(Values { left, right, left_is_expected: true });
    Some(Record { values, ..Record::new(Status::Failed, WRONG) })
}

/// Each of the test's messages, after the name of its subtest.
fn logged_failures(body: &str, id: &str) -> Record {
    let mut place = None;
    let (mut lines, mut subtests) = (Vec::<String>::new(), Vec::<(usize, &str)>::new());
    let mut margin = 0;
    for line in body.lines() {
        let (text, indent) =
            (line.trim_start_matches(' '), line.len() - line.trim_start_matches(' ').len());
        let is_continued = margin > 0 && indent >= margin;
        if let Some(name) = text.strip_prefix(FAIL).filter(|_| !is_continued) {
            let name = name.rsplit_once(" (").map_or(name, |(name, _)| name);
            subtests.push((indent, name.strip_prefix(id).unwrap_or(name).trim_start_matches('/')));
            margin = 0;
        } else if let Some((frame, said)) = logged(text).filter(|_| !is_continued) {
            let subtest = subtests.iter().rfind(|(own, _)| *own < indent);
            lines.push(subtest.map_or(said.to_owned(), |(_, name)| format!("{name}: {said}")));
            // These are separate failures and no stack, so only the first is the place.
            place.get_or_insert(frame);
            margin = indent + CONTINUATION_INDENT;
        } else {
            lines.push(line[indent.min(margin)..].to_owned());
        }
    }
    let is_silent = |name: &&str| !lines.iter().any(|line| line.starts_with(name));
    let silent = subtests.iter().map(|(_, name)| *name).filter(is_silent);
    let silent = Vec::from_iter(silent.map(|name| format!("{name}: failed")));
    let all = [lines, silent].concat().join("\n");
    let message = match all.trim() {
        "" => "the test failed, and gave no message",
        message => message,
    };
    Record { frames: Vec::from_iter(place), ..Record::new(Status::Failed, message) }
}

/// The place and the words of `mean_test.go:12: got 1`.
fn logged(line: &str) -> Option<(Frame, &str)> {
    let (stem, rest) = line.split_once(".go:")?;
    let (number, said) = rest.split_once(':')?;
    let frame = Frame { file: format!("{stem}.go"), line: number.parse().ok()?, column: None };
    Some((frame, said.trim_start()))
}
