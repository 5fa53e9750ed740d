//! From the facts of a run to its verdict.

use crate::sandbox::{Execution, Exit, Limits, Stop};
use crate::verdict::Verdict;

/// The verdict that a run earns whatever it printed, if there is one. `out_of_memory` says that
/// the program's runtime reported running out, which it may do below our limit.
pub fn decide(run: &Execution, limits: &Limits, out_of_memory: bool) -> Option<Verdict> {
    let stopped = |why| run.stopped == Some(why);
    let failed = run.exit != Exit::Code(0);
    let over_memory = stopped(Stop::Memory) || run.memory > limits.memory;
    Some(if matches!(run.exit, Exit::NotStarted(_)) {
        Verdict::Je
    } else if stopped(Stop::Output) || stopped(Stop::Disk) || run.output > limits.output {
        Verdict::Ole
    } else if over_memory || (failed && out_of_memory) {
        if run.stack_exhausted { Verdict::Re } else { Verdict::Mle }
    } else if stopped(Stop::Cpu) || stopped(Stop::Wall) || run.cpu > limits.cpu {
        Verdict::Tle
    } else if failed {
        Verdict::Re
    } else {
        return None;
    })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);
    const LIMITS: Limits = Limits { cpu: SECOND, wall: SECOND, memory: 100, output: 10, disk: 10 };

    fn verdict(change: impl FnOnce(&mut Execution), out_of_memory: bool) -> Option<Verdict> {
        let mut run = Execution {
            exit: Exit::Code(0),
            stopped: None,
            cpu: SECOND,
            wall: SECOND,
            memory: 100,
            stack_exhausted: false,
            output: 10,
            stderr: b"debug".to_vec(),
        };
        change(&mut run);
        decide(&run, &LIMITS, out_of_memory)
    }

    #[test]
    fn reaching_a_limit_is_not_passing_it() {
        assert_eq!(verdict(|_| {}, false), None);
        assert_eq!(verdict(|_| {}, true), None, "the program recovered");
    }

    #[test]
    fn where_several_apply_the_order_is_ole_mle_tle_re() {
        let faults: [(fn(&mut Execution), _); 4] = [
            (|run| run.output = 11, Verdict::Ole),
            (|run| run.memory = 101, Verdict::Mle),
            (|run| run.cpu = 2 * SECOND, Verdict::Tle),
            (|run| run.exit = Exit::Signal(11), Verdict::Re),
        ];
        for first in 0..faults.len() {
            let all =
                |run: &mut Execution| faults[first..].iter().for_each(|(fault, _)| fault(run));
            assert_eq!(verdict(all, false), Some(faults[first].1));
        }
    }

    #[test]
    fn running_out_of_memory_is_mle_unless_the_stack_took_it() {
        assert_eq!(verdict(|run| run.exit = Exit::Code(1), true), Some(Verdict::Mle));
        let recursion = |run: &mut Execution| (run.memory, run.stack_exhausted) = (101, true);
        assert_eq!(verdict(recursion, false), Some(Verdict::Re));
    }

    #[test]
    fn a_program_that_could_not_be_started_is_not_the_students_fault() {
        assert_eq!(verdict(|run| run.exit = Exit::NotStarted(8), false), Some(Verdict::Je));
    }
}
