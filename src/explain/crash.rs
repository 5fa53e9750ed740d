//! Says how a program crashed, and at which of its own lines.

use super::bugs;
use super::failed_run::FailedRun;
use super::findings::hinting;
use crate::engine::{Effort, Findings, StudentFile, describe};
use crate::language::Quirks;
use crate::language::trace::{Location, Trace, undefined_behaviour};
use crate::results::{HintKind, SourceLine};
use crate::sandbox::Exit;
use crate::text::list;

/// What went wrong, as a predicate for "your program", and where.
struct Crash {
    description: String,
    source: Option<SourceLine>,
}

impl Crash {
    fn of(trace: &Trace, files: &[StudentFile]) -> Self {
        Self { description: trace.description.clone(), source: source_line(trace, files) }
    }

    fn sentence(&self) -> String {
        let Self { description, source } = self;
        match source {
            Some(source) => format!("At {}, your program {description}.", source.in_words()),
            None => format!("Your program {description}."),
        }
    }

    fn findings(self) -> Findings {
        let findings = hinting(HintKind::Crash, self.sentence());
        Findings { source: self.source, ..findings }
    }
}

pub fn explain(run: &FailedRun<'_>) -> Findings {
    let execution = &run.attempt.execution;
    let trace = Trace::fatal(&String::from_utf8_lossy(&execution.stderr));
    let files = if trace.is_some() { run.student_files() } else { Vec::new() };
    let reported = trace.as_ref().map(|trace| Crash::of(trace, &files));
    if execution.stack_exhausted || trace.as_ref().is_some_and(|it| it.is_stack_overflow) {
        return stack_overflow(trace, reported.and_then(|crash| crash.source));
    }
    let is_right = run.printed_the_answer();
    if let (Exit::Code(code), None, true) = (execution.exit, &trace, is_right) {
        let advice = Quirks::of(run.subject.program.language_id()).exit_zero_advice;
        let remedy = advice.unwrap_or("End it with code 0.");
        let text = format!(
            "Your output is right, but your program then exits with code {code}, which reports a \
             failure. {remedy}"
        );
        return hinting(HintKind::ExitCode, text);
    }
    let has_line = reported.as_ref().is_some_and(|crash| crash.source.is_some());
    let crash = match (reported, if has_line { None } else { sanitize(run) }) {
        // The runtime's own message says more than that it aborted.
        (Some(reported), Some(sanitized)) => Crash { source: sanitized.source, ..reported },
        (reported, sanitized) => {
            reported.or(sanitized).unwrap_or_else(|| crash_without_trace(execution.exit))
        }
    };
    let mut findings = crash.findings();
    if trace.is_some_and(|trace| trace.read_past_end()) {
        findings.notes.push("It tried to read on after the input had ended.".into());
    }
    if is_right {
        findings.notes.push("What it had printed by then is the whole right answer.".into());
    }
    findings
}

/// A bad access of which the compiler has warned, so that a class can do without a second build.
pub fn foretold(run: &FailedRun<'_>) -> Option<Findings> {
    let execution = &run.attempt.execution;
    if execution.exit != Exit::Signal(libc::SIGSEGV) || execution.stack_exhausted {
        return None;
    }
    let source = bugs::value_for_address(run.subject)?;
    let text = format!(
        "Your program used memory that is not its own. Look first at {}, where a format gets a \
         value in place of an address.",
        source.in_words()
    );
    Some(Findings { source: Some(source), ..hinting(HintKind::Crash, text) })
}

pub fn stack_overflow(trace: Option<Trace>, source: Option<SourceLine>) -> Findings {
    let advice = trace.and_then(|trace| trace.recursion_advice);
    let location = source.as_ref().map(|it| format!(", at {}", it.in_words()));
    let text = format!(
        "Your recursion goes too deep{}. Check that it always reaches its base case; if it must go \
         this deep, {}.",
        location.unwrap_or_default(),
        advice.unwrap_or("use a loop and a stack of your own")
    );
    let summary = Some("the program ran out of stack (a stack overflow)".to_owned());
    Findings { summary, source, ..hinting(HintKind::StackOverflow, text) }
}

/// The line at which a memory checker saw the fault, or at which the leaked memory was allocated.
pub fn of_memory_checker(run: &FailedRun<'_>) -> Option<Findings> {
    let (trace, files) = (run.attempt.memory_fault.as_ref()?, run.student_files());
    let callers: Vec<_> =
        source_lines(trace, &files).skip(1).map(|it| format!("{}:{}", it.file, it.line)).collect();
    let note =
        (!callers.is_empty()).then(|| format!("That line was called from {}.", list(callers)));
    Some(Findings { notes: Vec::from_iter(note), ..Crash::of(trace, &files).findings() })
}

/// Where a case speaks of the exit code or of an exception, an uncaught one is a wrong answer.
pub fn behind_wrong_answer(run: &FailedRun<'_>) -> Option<Findings> {
    let execution = Some(&run.attempt.execution).filter(|it| it.exit != Exit::Code(0))?;
    let trace = Trace::fatal(&String::from_utf8_lossy(&execution.stderr))?;
    Some(Crash::of(&trace, &run.student_files()).findings())
}

fn crash_without_trace(exit: Exit) -> Crash {
    let description = match exit {
        Exit::Code(code) => format!(
            "exited with code {code}, which reports a failure. Find what led it to that exit"
        ),
        Exit::Signal(libc::SIGSEGV) => "used memory that is not its own. Look for an index out of \
             range, a bad pointer, or a very large local array"
            .to_owned(),
        exit => describe::exit(exit),
    };
    Crash { description, source: None }
}

/// A wrong answer may come from a fault that did not happen to crash.
pub fn add_undefined_behaviour(run: &FailedRun<'_>, findings: &mut Findings) {
    if let Some(crash) = sanitize(run).filter(|crash| crash.source.is_some()) {
        findings.notes.push(format!(
            "{} This is undefined behaviour, which can make any answer wrong.",
            crash.sentence()
        ));
        findings.source = crash.source;
    }
}

/// Runs the case again in a build with sanitizers, and reads their report.
fn sanitize(run: &FailedRun<'_>) -> Option<Crash> {
    if run.effort < Effort::Rebuild {
        return None;
    }
    let (stderr, files) = (run.subject.sanitizer_report(run.test)?, run.student_files());
    // Larger frames may overflow a stack that the real build does not.
    let fatal = Trace::fatal(&stderr).filter(|trace| !trace.is_stack_overflow);
    let mut undefined = undefined_behaviour(&stderr).map(|trace| Crash::of(&trace, &files));
    let Some(fatal) = fatal else { return undefined.find(|crash| crash.source.is_some()) };
    let mut crash = Crash::of(&fatal, &files);
    let line = |crash: &Crash| crash.source.as_ref().map(|it| (it.file.clone(), it.line));
    let is_on_same_line = |other: &Crash| other.source.is_some() && line(other) == line(&crash);
    // On the same line, UBSan also names the index, and the library the broken condition.
    if let Some(other) = undefined.find(is_on_same_line) {
        let detail = other.description.find('(').map_or("", |start| &other.description[start..]);
        crash = Crash { description: format!("{} {detail}", crash.description), ..other };
    } else if fatal.message == "ABRT"
        && let Some(cause) = stderr.split("AddressSanitizer").next().and_then(Trace::fatal)
    {
        crash.description = cause.description.clone();
    }
    Some(crash)
}

/// Tells one crash from another: where it was, and the kind of error without its values.
pub fn crash_signature(stderr: &[u8], files: &[StudentFile]) -> Option<(String, Option<u32>)> {
    let trace = Trace::fatal(&String::from_utf8_lossy(stderr))?;
    let kind = trace.message.split(':').next()?.replace(|c: char| c.is_ascii_digit(), "");
    // The stack may run out at any of the lines that the recursion passes.
    let line = source_line(&trace, files).filter(|_| !trace.is_stack_overflow).map(|it| it.line);
    Some((kind, line))
}

/// The innermost line of `trace` that lies in one of `files`.
fn source_line(trace: &Trace, files: &[StudentFile]) -> Option<SourceLine> {
    source_lines(trace, files).next()
}

fn source_lines(trace: &Trace, files: &[StudentFile]) -> impl Iterator<Item = SourceLine> {
    trace.locations.iter().filter_map(|location| {
        let named = files.iter().filter(|file| trace.refers_to(location, &file.built_as));
        line_in(named.max_by_key(|file| file.built_as.as_os_str().len())?, location)
    })
}

fn line_in(file: &StudentFile, location: &Location) -> Option<SourceLine> {
    let line = file.own_line(location.line)?;
    SourceLine::at(&file.name, &file.text, line, location.column)
}
