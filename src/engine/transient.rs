//! Failures that may be the machine's doing. No cache key can cover them, so they are not stored.

use std::time::Duration;

use crate::sandbox::{Execution, Exit, Limits, Stop};
use crate::verdict::Verdict;

/// What tools say, in lower case, when the machine fails them or a part of them is killed.
const MACHINE_TROUBLE: [&str; 10] = [
    "no space left on device",
    "disk quota exceeded",
    "input/output error",
    "resource temporarily unavailable",
    "too many open files in system",
    "killed signal terminated program",
    "terminated with signal 9",
    "unable to execute command: killed",
    "signal: 9",
    "signal: killed",
];

/// The phrases of [`MACHINE_TROUBLE`] that `text` holds.
fn trouble_in(text: &[u8]) -> impl Iterator<Item = &'static str> + use<> {
    let text = text.to_ascii_lowercase();
    let holds = move |phrase: &&str| memchr::memmem::find(&text, phrase.as_bytes()).is_some();
    MACHINE_TROUBLE.into_iter().filter(holds)
}

/// Whether a compiler's `message` blames the machine, and is not merely quoting the `sources`.
pub fn blames_machine<'a>(message: &str, sources: impl Iterator<Item = &'a Vec<u8>>) -> bool {
    let quoted: Vec<_> = sources.flat_map(|source| trouble_in(source)).collect();
    trouble_in(message.as_bytes()).any(|phrase| !quoted.contains(&phrase))
}

/// Whether a run may have been killed because the machine lacked memory, or starved of CPU time.
pub fn was_disturbed(verdict: Verdict, run: &Execution, limits: &Limits) -> bool {
    match (verdict, run.stopped) {
        (Verdict::Re, None) => {
            run.exit == Exit::Signal(libc::SIGKILL) || trouble_in(&run.stderr).next().is_some()
        }
        (Verdict::Tle, Some(Stop::Wall)) => run.wall < limits.wall,
        _ => false,
    }
}

/// A build that had less than this share of a processor was asleep, and not just held back.
const MIN_WORKING_SHARE: f64 = 0.1;
/// The machine may grow busier still while the build runs again.
const LOAD_MARGIN: f64 = 1.5;

/// The wall limit within which a run that was held back would reach its CPU limit. Wall time leaves
/// out waiting for a processor, but not a container's quota or what a virtual machine's host takes.
pub fn wall_needed(run: &Execution, limits: &Limits) -> Option<Duration> {
    let share = run.cpu.div_duration_f64(run.wall);
    let was_held_back = run.stopped == Some(Stop::Wall) && share >= MIN_WORKING_SHARE;
    was_held_back.then(|| limits.cpu.mul_f64(LOAD_MARGIN / share))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_build_that_was_working_at_the_wall_limit_gets_more_time() {
        let seconds = Duration::from_secs;
        let limits = Limits { cpu: seconds(60), wall: seconds(120), ..Limits::default() };
        let needed = |stop, cpu| {
            let (stopped, cpu) = (Some(stop), seconds(cpu));
            let run = Execution { stopped, cpu, wall: limits.wall, ..Execution::default() };
            wall_needed(&run, &limits)
        };
        assert_eq!(needed(Stop::Wall, 30), Some(seconds(360)));
        assert_eq!([needed(Stop::Wall, 1), needed(Stop::Cpu, 61)], [None, None]);
    }
}
