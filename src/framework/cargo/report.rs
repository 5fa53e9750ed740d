//! Reads what the harness has noted of one test, and takes libtest's words out of its output.

use std::path::{Component, Path};

use super::values;
use crate::framework::{Ended, Frame, Record, Status};
use crate::language::cargo::is_source;
use crate::language::trace::{Location, Trace};
use crate::layout;
use crate::sandbox::Exit;
use crate::text::without_colours;

/// Of a deep recursion, this many calls are kept from each end.
const MAX_FRAMES: usize = 20;
const DEPRECATED: &str = "warning: `--logfile` is deprecated";
const TODO: &str = "not yet implemented";

struct Panic<'a> {
    place: &'a str,
    message: &'a str,
    frames: Vec<Frame>,
}

pub fn read(ended: Ended<'_>, id: &str) -> Record {
    let fields: Vec<_> = ended.report.split('\0').collect();
    // harness.rs describes the fields.
    let [own, other] = [1..4, 4..7].map(|range| Panic::read(fields.get(range)?));
    let outcome = fields[0].strip_suffix(&format!(" {id}\n"));
    let mut stderr = ended.stderr.replacen(DEPRECATED, "", 1);
    let failed = |message: String| Record::new(Status::Failed, message);
    let record = match outcome {
        Some("ok") => Record::new(Status::Passed, ""),
        Some("failed") => match (own, other) {
            // The test's thread has most likely failed for having waited for the other.
            (Some(own), Some(mut other)) if !own.message.starts_with("assertion") => {
                let status = other.status();
                other.frames.extend(own.frames);
                Record { status, ..other.record() }
            }
            (Some(own), other) => {
                stderr.extend(other.map(|it| it.as_printed()));
                own.record()
            }
            (None, Some(other)) => other.record(),
            (None, None) => failed(returned_error(&mut stderr)),
        },
        Some(why) if why.starts_with("failed: test did not panic") => {
            failed("the test expects a panic, and there was none".into())
        }
        Some(why) if why.starts_with("failed: ") => {
            let frames = own.map(|it| it.frames).unwrap_or_default();
            Record { frames, ..failed(why["failed: ".len()..].into()) }
        }
        _ if fields.len() > 1 && ended.stdout.starts_with("\nrunning 0 tests\n") => {
            Record::new(Status::Absent, "")
        }
        _ => unfinished(ended, [own, other], &mut stderr),
    };
    Record { stdout: Some(printed(ended.stdout, id).into()), stderr: Some(stderr), ..record }
}

/// The record of a test whose process ended before libtest could tell.
fn unfinished(ended: Ended<'_>, panics: [Option<Panic<'_>>; 2], stderr: &mut String) -> Record {
    let mut panics = panics.into_iter().flatten();
    let is_fatal = ended.exit == Exit::Signal(libc::SIGABRT) && Trace::fatal(stderr).is_none();
    let fatal = is_fatal.then(|| panics.next()).flatten();
    stderr.extend(panics.map(|it| it.as_printed()));
    fatal.map(|it| Record { status: Status::Crashed, ..it.record() }).unwrap_or_default()
}

/// Takes out of `stderr` what is printed there when a test returns an `Err`.
fn returned_error(stderr: &mut String) -> String {
    let mut starts = stderr.rmatch_indices("Error: ").map(|(at, _)| at);
    match starts.find(|&at| at == 0 || stderr[..at].ends_with('\n')) {
        Some(at) => {
            let error = stderr.split_off(at);
            format!("the test returned an error: {}", error["Error: ".len()..].trim_end())
        }
        None => "the test failed".into(),
    }
}

/// What the test itself has printed.
fn printed<'a>(stdout: &'a str, id: &str) -> &'a str {
    let begun = stdout.split_once(&format!("\nrunning 1 test\ntest {id} "));
    let Some((_, rest)) = begun.and_then(|(_, rest)| rest.split_once("... ")) else { return "" };
    let ends = ["ok\n\ntest result: ok. 1 passed", "FAILED\n\nfailures:\n"];
    &rest[..ends.iter().filter_map(|end| rest.rfind(end)).max().unwrap_or(rest.len())]
}

impl<'a> Panic<'a> {
    fn read(fields: &[&'a str]) -> Option<Self> {
        let &[place, message, calls] = fields else { return None };
        let mut frames = frames(calls);
        let is_new =
            |own: &Frame| !frames.iter().any(|it| (&it.file, it.line) == (&own.file, own.line));
        // Where a macro of the tests has failed, only the place says which use of it that was.
        frames.extend(frame(place).filter(is_new));
        (!place.is_empty()).then_some(Self { place, message, frames })
    }

    fn status(&self) -> Status {
        match self.frames.first() {
            Some(frame) if Path::new(&frame.file).starts_with(layout::TESTS) => Status::Failed,
            _ => Status::Crashed,
        }
    }

    fn record(self) -> Record {
        let (status, whole) = (self.status(), without_colours(self.message));
        let split = values::split(&whole).filter(|_| status == Status::Failed);
        let (message, values) = match (split, whole.strip_prefix(TODO)) {
            (Some((words, values)), _) => (words.into(), Some(values)),
            (None, Some(rest)) => (format!("reached a `todo!()`{rest}"), None),
            (None, None) if status == Status::Crashed => (format!("panicked: {whole}"), None),
            (None, None) => (whole.trim_end().into(), None),
        };
        Record { status, message, values, frames: self.frames, ..Record::default() }
    }

    fn as_printed(&self) -> String {
        format!("\na thread panicked at {}:\n{}\n", self.place, self.message)
    }
}

/// The student's and the tests' own places in a backtrace.
fn frames(calls: &str) -> Vec<Frame> {
    let (mut frames, mut inner) = (Vec::new(), "");
    for (call, place) in calls.lines().zip(calls.lines().skip(1)) {
        let Some(frame) = place.trim().strip_prefix("at ").and_then(frame) else { continue };
        let call = call.split_once(": ").map_or(call, |(_, name)| name).trim();
        // libtest calls each test through a closure, which lies on the line of the test's name.
        let rest = call.strip_prefix(inner).and_then(|it| it.strip_prefix("::{"));
        if !rest.is_some_and(|it| it.contains("closure")) {
            frames.push(frame);
        }
        inner = call;
    }
    if frames.len() > 2 * MAX_FRAMES {
        frames.drain(MAX_FRAMES..frames.len() - MAX_FRAMES);
    }
    frames
}

/// Other crates are known by absolute paths, and parts of the standard library by `library/`.
fn frame(place: &str) -> Option<Frame> {
    let Location { file, line, column } = Location::parse(place)?;
    let file = Path::new(file.trim_start_matches("./"));
    let is_own = matches!(file.components().next()?, Component::Normal(it) if it != "library");
    (is_own && is_source(file)).then(|| Frame { file: file.display().to_string(), line, column })
}
