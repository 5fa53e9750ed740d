//! From the facts of a run to its verdict. Nothing here has an effect, and nothing later changes
//! what is decided here.

use super::describe;
use crate::check::{CheckerReply, Difference};
use crate::framework::Status;
use crate::model::{ExitRule, ROUNDING, ScoreRule};
use crate::sandbox::{Execution, Exit, Limits, Stop};
use crate::verdict::Verdict;

/// Everything that a verdict depends on.
pub struct RunFacts<'a> {
    pub execution: &'a Execution,
    pub limits: &'a Limits,
    /// The program's runtime reported running out of memory, which it may do below our limit.
    pub out_of_memory: bool,
    pub output: Output<'a>,
    pub score_rule: ScoreRule,
    pub exit_rule: ExitRule,
    /// One line on the first expectation that was not met, apart from the output and the exit code.
    pub mismatch: Option<&'a str>,
    /// What a memory checker found, worded to follow "the program".
    pub memory_fault: Option<&'a str>,
}

impl<'a> RunFacts<'a> {
    /// The facts of a run that may end with any exit code, and of which only `output` is checked.
    pub fn of_output(execution: &'a Execution, limits: &'a Limits, output: Output<'a>) -> Self {
        Self {
            execution,
            limits,
            out_of_memory: false,
            output,
            score_rule: ScoreRule::Any,
            exit_rule: ExitRule::Any,
            mismatch: None,
            memory_fault: None,
        }
    }
}

/// What was learnt about a program's output.
pub enum Output<'a> {
    /// Nothing was expected of it, or the run failed before it was worth checking.
    Unchecked,
    /// The program did not create the output file of this name.
    MissingFile(&'a str),
    /// The run missed an expectation other than its output, which this line describes.
    Unmet(&'a str),
    /// It was compared with the answer, and this is the first difference.
    Compared(Option<&'a Difference>),
    Checked(Ruling),
    Dialogue(DialogueEnd),
    /// A framework's record of a unit test, with one line on its failure.
    Tested(Status, &'a str),
}

/// A checker's reply, or how it failed to give one.
pub type Ruling = Result<CheckerReply, CheckerFault>;

/// A checker broke its protocol. `cause` quotes nothing of the case.
#[derive(Debug, Clone)]
pub struct CheckerFault {
    pub cause: String,
    pub stderr: Vec<u8>,
}

/// How a dialogue with an interactor ended.
pub struct DialogueEnd {
    pub ruling: Ruling,
    /// The interactor rejected the program while that was still running.
    pub ruled_first: bool,
    /// The interactor was stopped because the program had ceased to read.
    pub was_cut_short: bool,
}

/// A run's verdict, with what a report says about it.
#[derive(Debug, Clone)]
pub struct Decision {
    pub verdict: Verdict,
    /// One line on what went wrong.
    pub summary: Option<String>,
    /// This is true for an `AC`, and for a `JE` that only the checker's score caused.
    pub output_accepted: bool,
    /// The checker's reply, if it decided the verdict.
    pub reply: Option<CheckerReply>,
    /// What the checker wrote to stderr, if it failed.
    pub checker_stderr: Option<Vec<u8>>,
}

impl Decision {
    pub fn failed(verdict: Verdict, summary: impl Into<String>) -> Self {
        let summary = Some(summary.into());
        Self { verdict, summary, output_accepted: false, reply: None, checker_stderr: None }
    }
}

/// The one function that gives a case its verdict.
pub fn decide(facts: RunFacts<'_>) -> Decision {
    let RunFacts {
        execution,
        limits,
        out_of_memory,
        output,
        score_rule,
        exit_rule,
        mismatch,
        memory_fault,
    } = facts;
    let by_run = |verdict| {
        let failure = describe::failure(verdict, execution, limits);
        Decision::failed(verdict, format!("the program {failure}"))
    };
    let failure = failure_under(exit_rule, execution, limits, out_of_memory);
    if let Some(fault) = memory_fault.filter(|_| matches!(failure, None | Some(Verdict::Re))) {
        return Decision::failed(Verdict::Re, format!("the program {fault}"));
    }
    // A program often crashes or hangs only because its interactor has gone.
    let interactor_decides = matches!(&output, Output::Dialogue(end)
        if !end.was_cut_short && (end.ruled_first || end.ruling.is_err()));
    if let Some(verdict) = failure.filter(|&it| it == Verdict::Je || !interactor_decides) {
        return by_run(verdict);
    }
    let rejected = |reply: Option<CheckerReply>, summary: String| {
        // Java exits with 0 when it is not the main thread that ran out of memory.
        match out_of_memory && reply.as_ref().is_none_or(|reply| reply.credit.is_none()) {
            true => Decision { reply, ..by_run(Verdict::Mle) },
            false => Decision { reply, ..Decision::failed(Verdict::Wa, summary) },
        }
    };
    let by_ruling = |ruling: Ruling, default_summary: &str| match ruling {
        Ok(reply) if reply.accepted => accepted(Some(reply), score_rule),
        Ok(reply) => {
            let summary = reply.message.clone().unwrap_or_else(|| default_summary.to_owned());
            rejected(Some(reply), summary)
        }
        Err(CheckerFault { cause, stderr }) => {
            Decision { checker_stderr: Some(stderr), ..Decision::failed(Verdict::Je, cause) }
        }
    };
    if let Exit::Code(code) = execution.exit
        && !exit_rule.allows(code)
        && !interactor_decides
    {
        let expected = exit_rule.description();
        return rejected(None, format!("the program exited with code {code}, expected {expected}"));
    }
    let decision = match output {
        Output::Unchecked if out_of_memory && execution.output > 0 => by_run(Verdict::Mle),
        Output::Unchecked | Output::Compared(None) => accepted(None, score_rule),
        Output::Compared(Some(difference)) => rejected(None, difference.summary.clone()),
        Output::Unmet(summary) => rejected(None, summary.to_owned()),
        Output::MissingFile(name) => {
            rejected(None, format!("the program {}", describe::missing_file(name, execution)))
        }
        Output::Tested(Status::Passed, _) => accepted(None, score_rule),
        Output::Tested(Status::Unbuilt, summary) => Decision::failed(Verdict::Ce, summary),
        Output::Tested(Status::Crashed | Status::Unfinished, summary) => match out_of_memory {
            true => by_run(Verdict::Mle),
            false => Decision::failed(Verdict::Re, summary),
        },
        Output::Tested(Status::Failed | Status::Skipped | Status::Absent, summary) => {
            rejected(None, summary.to_owned())
        }
        Output::Checked(ruling) => by_ruling(ruling, "the checker rejects this output"),
        Output::Dialogue(end) => by_ruling(end.ruling, "the interactor rejects this dialogue"),
    };
    let earns =
        decision.output_accepted || decision.reply.as_ref().is_some_and(|it| it.credit.is_some());
    mismatch.filter(|_| earns).map_or(decision, |summary| rejected(None, summary.to_owned()))
}

/// A right output is `AC`, unless the checker scored it in a way that `rule` does not allow.
fn accepted(reply: Option<CheckerReply>, rule: ScoreRule) -> Decision {
    let (score, multiplier) = reply.as_ref().map_or((None, None), |it| (it.score, it.credit));
    let fault = match (rule, score, multiplier) {
        // Only the last pass has the case's score.
        _ if reply.as_ref().is_some_and(|it| it.wants_pass) => None,
        (ScoreRule::Any | ScoreRule::Ignored, ..) | (ScoreRule::Forbidden, None, None) => None,
        (ScoreRule::Forbidden, ..) => Some("gave a score, which this case's group does not take"),
        (_, Some(_), Some(_)) => Some("wrote both score.txt and score_multiplier.txt"),
        (ScoreRule::Required, None, _) => {
            Some("wrote no score.txt, which a group without a max_score needs")
        }
        (ScoreRule::AtMost(max), Some(score), _) if score > max * (1.0 + ROUNDING) => {
            Some("gave a score above the case's maximum")
        }
        _ => None,
    };
    Decision {
        verdict: if fault.is_some() { Verdict::Je } else { Verdict::Ac },
        summary: fault.map(|fault| format!("the validator {fault}")),
        output_accepted: true,
        reply,
        checker_stderr: None,
    }
}

/// The same as [`run_failure`], except that an exit code which the case speaks of is an answer.
pub fn failure_under(
    rule: ExitRule,
    run: &Execution,
    limits: &Limits,
    out_of_memory: bool,
) -> Option<Verdict> {
    let is_answer = rule != ExitRule::Success && matches!(run.exit, Exit::Code(_));
    run_failure(run, limits, out_of_memory)
        .filter(|&verdict| !(is_answer && verdict == Verdict::Re))
}

/// The verdict of a run that failed, regardless of what it printed.
pub fn run_failure(run: &Execution, limits: &Limits, out_of_memory: bool) -> Option<Verdict> {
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

    fn good_run() -> Execution {
        Execution {
            exit: Exit::Code(0),
            stopped: None,
            cpu: SECOND,
            wall: SECOND,
            memory: 100,
            stack_exhausted: false,
            output: 10,
            stderr: b"debug".to_vec(),
            startup: None,
        }
    }

    fn verdict(change: impl FnOnce(&mut Execution), out_of_memory: bool) -> Option<Verdict> {
        let mut run = good_run();
        change(&mut run);
        run_failure(&run, &LIMITS, out_of_memory)
    }

    fn reply(accepted: bool, score: Option<f64>) -> Ruling {
        Ok(CheckerReply { accepted, score, ..CheckerReply::default() })
    }

    fn decided(code: i32, output: Output, score_rule: ScoreRule, out_of_memory: bool) -> Verdict {
        let execution = &Execution { exit: Exit::Code(code), ..good_run() };
        let facts = RunFacts::of_output(execution, &LIMITS, output);
        decide(RunFacts { out_of_memory, score_rule, exit_rule: ExitRule::Success, ..facts })
            .verdict
    }

    #[test]
    fn a_score_that_the_case_does_not_take_is_the_problems_fault() {
        for (rule, score, verdict) in [
            (ScoreRule::Forbidden, None, Verdict::Ac),
            (ScoreRule::Forbidden, Some(1.0), Verdict::Je),
            (ScoreRule::AtMost(5.0), Some(5.0), Verdict::Ac),
            (ScoreRule::AtMost(5.0), Some(5.1), Verdict::Je),
            (ScoreRule::Required, None, Verdict::Je),
            (ScoreRule::Ignored, Some(9.0), Verdict::Ac),
        ] {
            let output = Output::Checked(reply(true, score));
            assert_eq!(decided(0, output, rule, false), verdict, "{rule:?} {score:?}");
        }
    }

    #[test]
    fn a_report_of_no_memory_explains_a_wrong_output_and_spoils_no_right_one() {
        let verdict = |right| decided(0, Output::Checked(reply(right, None)), ScoreRule::Any, true);
        assert_eq!([verdict(false), verdict(true)], [Verdict::Mle, Verdict::Ac]);
    }

    #[test]
    fn a_crash_after_an_interactors_rejection_is_a_wrong_answer() {
        let verdict = |ruled_first| {
            let end = DialogueEnd { ruling: reply(false, None), ruled_first, was_cut_short: false };
            decided(1, Output::Dialogue(end), ScoreRule::Any, false)
        };
        assert_eq!([verdict(true), verdict(false)], [Verdict::Wa, Verdict::Re]);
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
