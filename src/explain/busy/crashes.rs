//! Adds what a sampler can tell of a crash: the call that overflows the stack, or a loop that
//! overruns its array because it misses the end of the input.

use super::place::Pointer;
use super::{misses_end, passes_with_line_end, sources, unchecked};
use crate::engine::{Effort, Findings, Probe, Subject};
use crate::explain::crash::stack_overflow;
use crate::explain::failed_run::FailedRun;
use crate::explain::findings::kind_of;
use crate::language::sampler::Sampler;
use crate::language::scan::identifiers;
use crate::model::Test;
use crate::results::HintKind;

/// The functions that leave a loop to notice the end of the input by itself.
const READS: [&str; 7] = ["getchar", "getc", "fgetc", "fgets", "scanf", "fscanf", "cin"];

/// `findings`, or better ones if a second run of the crashed program gives any.
pub fn refine_crash(run: &FailedRun<'_>, findings: Findings) -> Findings {
    let is_native =
        run.subject.language_of(run.test).and_then(Sampler::of) == Some(Sampler::Native);
    let better = match kind_of(&findings.hint) {
        _ if run.effort < Effort::Rebuild || !is_native => None,
        Some(HintKind::StackOverflow) if findings.source.is_none() => recursion(run),
        Some(HintKind::Crash) => overrun(run, &findings),
        _ => None,
    };
    better.unwrap_or(findings)
}

fn recursion(run: &FailedRun<'_>) -> Option<Findings> {
    let probe = Probe { time: run.subject.problem.limits.time, is_mute: false, wants_lines: true };
    let (_, profile) = run.subject.profile(run.test, probe)?;
    Some(stack_overflow(None, Some(sources(run)?.place(&profile)?.recursion?)))
}

fn overrun(run: &FailedRun<'_>, crash: &Findings) -> Option<Findings> {
    let reads = |line: &str| identifiers(line).any(|word| READS.contains(&word));
    let line = sources(run)?.loop_around(crash.source.as_ref()?, reads)?;
    if !crashes_past_end(run.subject, run.test) {
        return None;
    }
    let place = Pointer::to("in the loop at", line);
    let findings = misses_end(Some(place), true, passes_with_line_end(run.subject, run.test));
    let notes = crash.hint.iter().map(|hint| hint.text.clone()).collect();
    Some(Findings { notes, ..findings })
}

/// Whether the program reads again and again at the end of the input of `test`, and then crashes.
pub fn crashes_past_end(subject: Subject<'_>, test: &Test) -> bool {
    let probe = Probe { time: subject.problem.limits.time, is_mute: true, wants_lines: false };
    subject.profile(&unchecked(test), probe).is_some_and(|(_, it)| it.crashed && it.reads_past_end)
}
