//! Says why a unit test failed, beyond what its framework has recorded.

use super::failed_run::FailedRun;
use super::findings::hinting;
use super::{crash, no_return};
use crate::engine::Findings;
use crate::framework::Status;
use crate::language::trace::Trace;
use crate::results::HintKind;
use crate::sandbox::Exit;
use crate::verdict::Verdict;

pub fn explain(run: &FailedRun<'_>) -> Findings {
    let (attempt, mut findings) = (run.attempt, Findings::default());
    let Some(failure) = &attempt.unit else { return findings };
    match (attempt.verdict(), failure.status) {
        (Verdict::Wa, Status::Failed) => {
            findings.hint = no_return::hint(run);
            crash::add_undefined_behaviour(run, &mut findings);
        }
        (Verdict::Re, _) if attempt.memory_fault.is_some() => {
            return crash::of_memory_checker(run).unwrap_or_default();
        }
        (Verdict::Re, Status::Crashed) => {
            let trace = Trace::of_error(&failure.message);
            if trace.is_stack_overflow {
                return crash::stack_overflow(Some(trace), failure.source.clone());
            }
            if let Some(at) = &failure.source {
                let text = format!("It arose in your code, at {}.", at.in_words());
                return hinting(HintKind::Crash, text);
            }
        }
        (Verdict::Re, Status::Unfinished) if attempt.execution.exit == Exit::Code(0) => {
            let text = "Code that is tested must return to the test. Look for a call that exits.";
            return hinting(HintKind::ExitCode, text);
        }
        (Verdict::Re, _) => return crash::explain(run),
        _ => {}
    }
    findings
}
