//! Says how a program crashed, and at which of its own lines.

use super::Run;
use super::trace::{Speaker, Trace};
use crate::engine::{Effort, Findings, OwnFile, describe};
use crate::problem::{Limits, Problem};
use crate::results::{Hint, HintKind, SourceLine};
use crate::sandbox::Exit;
use crate::units::MIB;

/// What AddressSanitizer's names for faults mean.
const FAULTS: [(&str, &str); 13] = [
    ("heap-buffer-overflow", "went outside an array that it had allocated"),
    ("stack-buffer", "went outside a local array"),
    ("dynamic-stack-buffer", "went outside a local array"),
    ("global-buffer-overflow", "went outside a global array"),
    ("heap-use-after-free", "used memory that had been freed"),
    ("stack-use-after", "used a local variable that no longer exists"),
    ("double-free", "freed the same memory twice"),
    ("free", "freed memory that it had not allocated"),
    (
        "alloc-dealloc-mismatch",
        "freed memory with the wrong one of `free`, `delete` and `delete[]`",
    ),
    ("null", "used a null pointer, or a small number as an address"),
    ("SEGV", "used memory that is not its own, through a bad index or pointer"),
    ("FPE", "divided by zero"),
    ("ABRT", "was aborted"),
];

/// Messages that mean reading past the end of the input.
const PAST_THE_END: [&str; 2] = ["EOFError", "java.util.NoSuchElementException: No line found"];

/// What went wrong, as a predicate for "your program", and where.
struct Fault {
    words: String,
    source: Option<SourceLine>,
}

impl Fault {
    fn of(trace: &Trace, files: &[OwnFile]) -> Self {
        let message = &trace.message;
        let words = match trace.speaker {
            Speaker::AddressSanitizer => FAULTS
                .iter()
                .find(|(name, _)| message.starts_with(name))
                .map_or(format!("misused memory (`{message}`)"), |(_, words)| (*words).to_owned()),
            Speaker::UndefinedSanitizer => format!("did what the language forbids (`{message}`)"),
            // The C++ library's own check, in its own names.
            Speaker::CLibrary if message.contains("__") && message.contains("size()") => {
                "used an index outside a vector, an array or a string".to_owned()
            }
            _ => format!("stopped with `{message}`"),
        };
        Self { words, source: trace.source(files) }
    }

    fn sentence(&self) -> String {
        match &self.source {
            Some(at) => format!("At line {} of {}, your program {}.", at.line, at.file, self.words),
            None => format!("Your program {}.", self.words),
        }
    }
}

pub fn explain(run: &Run<'_>) -> Findings {
    let execution = &run.attempt.execution;
    let trace = Trace::fatal(&String::from_utf8_lossy(&execution.stderr));
    let files = if trace.is_some() { run.of.recipe.own_files() } else { Vec::new() };
    let own = trace.as_ref().map(|trace| Fault::of(trace, &files));
    let found = |kind, text, source| Findings {
        hint: Some(Hint { kind, text }),
        source,
        ..Findings::default()
    };
    if execution.stack_exhausted || trace.as_ref().is_some_and(Trace::is_stack_overflow) {
        let source = own.and_then(|fault| fault.source);
        let text = too_deep(trace.map(|trace| trace.speaker), source.as_ref());
        let summary = Some("the program ran out of stack (a stack overflow)".to_owned());
        return Findings { summary, ..found(HintKind::StackOverflow, text, source) };
    }
    let is_right = run.printed_the_answer();
    if let (Exit::Code(code), None, true) = (execution.exit, &trace, is_right) {
        let remedy = match run.of.program.language_id() {
            Some("c" | "cpp") => "Declare `int main`, and end it with `return 0;`.",
            _ => "End it with code 0.",
        };
        let text = format!(
            "Your output is right, but your program then exits with code {code}, which reports a \
             failure. {remedy}"
        );
        return found(HintKind::ExitCode, text, None);
    }
    let has_line = own.as_ref().is_some_and(|fault| fault.source.is_some());
    let fault = match (own, if has_line { None } else { sanitize(run) }) {
        // The runtime's own words say more than that it aborted.
        (Some(own), Some(second)) => Fault { source: second.source, ..own },
        (own, second) => own.or(second).unwrap_or_else(|| unplaced(execution.exit)),
    };
    let mut findings = found(HintKind::Crash, fault.sentence(), fault.source);
    if trace.is_some_and(|trace| PAST_THE_END.iter().any(|it| trace.message.starts_with(it))) {
        findings.notes.push("It tried to read on after the input had ended.".into());
    }
    if is_right {
        findings.notes.push("What it had printed by then is the whole right answer.".into());
    }
    findings
}

fn too_deep(speaker: Option<Speaker>, source: Option<&SourceLine>) -> String {
    let at = source.map(|at| format!(", at line {} of {}", at.line, at.file)).unwrap_or_default();
    let remedy = match speaker {
        Some(Speaker::Python) => "raise Python's limit with `sys.setrecursionlimit`, or use a loop",
        _ => "use a loop and a stack of your own",
    };
    format!(
        "Your recursion goes too deep{at}. Check that it always reaches its base case; if it must \
         go this deep, {remedy}."
    )
}

fn unplaced(exit: Exit) -> Fault {
    let words = match exit {
        Exit::Code(code) => format!(
            "exited with code {code}, which reports a failure. Find what led it to that exit"
        ),
        Exit::Signal(libc::SIGSEGV) => "used memory that is not its own. Look for an index out of \
             range, a bad pointer, or a very large local array"
            .to_owned(),
        exit => describe::exit(exit),
    };
    Fault { words, source: None }
}

/// A wrong answer may come from a fault that did not happen to crash.
pub fn add_undefined_behaviour(run: &Run<'_>, findings: &mut Findings) {
    if let Some(fault) = sanitize(run).filter(|fault| fault.source.is_some()) {
        findings.notes.push(format!(
            "{} This is undefined behaviour, which can make any answer wrong.",
            fault.sentence()
        ));
        findings.source = fault.source;
    }
}

/// Runs the case again in a build with sanitizers, and reads their report.
fn sanitize(run: &Run<'_>) -> Option<Fault> {
    if run.effort < Effort::Rebuild {
        return None;
    }
    let (engine, own) = (run.of.engine, run.of.problem.limits);
    let program = engine.sanitized(run.of.recipe).ok()??;
    let memory = own.memory.saturating_mul(2).saturating_add(512 * MIB);
    let limits = Limits { time: own.time * 3, wall: None, memory, ..own };
    let problem = Problem { limits, ..run.of.problem.clone() };
    let stderr = engine.attempt(&problem, &program, run.test).ok()?.execution.stderr;
    let (stderr, files) = (String::from_utf8_lossy(&stderr), run.of.recipe.own_files());
    // Larger frames may overflow a stack that the real build does not.
    let fatal = Trace::fatal(&stderr).filter(|trace| !trace.is_stack_overflow());
    let mut undefined = Trace::undefined(&stderr).map(|trace| Fault::of(&trace, &files));
    let Some(fatal) = fatal else { return undefined.find(|fault| fault.source.is_some()) };
    let mut fault = Fault::of(&fatal, &files);
    let line = |fault: &Fault| fault.source.as_ref().map(|at| (at.file.clone(), at.line));
    // On the same line, UBSan also names the index, and the library the broken condition.
    match undefined.find(|other| line(other).is_some() && line(other) == line(&fault)) {
        Some(other) => {
            let said = other.words.find('(').map_or("", |at| &other.words[at..]);
            fault = Fault { words: format!("{} {said}", fault.words), ..other };
        }
        None if fatal.message == "ABRT" => {
            let before = stderr.split("AddressSanitizer").next().and_then(Trace::fatal);
            fault.words = before.map_or(fault.words, |trace| Fault::of(&trace, &files).words);
        }
        None => {}
    }
    Some(fault)
}

/// Tells one crash from another: where it was, and the kind of error without its values.
pub fn identity(stderr: &[u8], files: &[OwnFile]) -> Option<(String, Option<u32>)> {
    let trace = Trace::fatal(&String::from_utf8_lossy(stderr))?;
    let kind = trace.message.split(':').next()?.replace(|c: char| c.is_ascii_digit(), "");
    // The stack may run out at any of the lines that the recursion passes.
    let line = trace.source(files).filter(|_| !trace.is_stack_overflow()).map(|at| at.line);
    Some((kind, line))
}
