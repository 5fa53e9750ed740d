//! One run of a program that talks to an interactor.

mod relay;
mod transcript;

use std::time::{Duration, Instant};

use super::attempt::{Attempt, add_files, cpu_with_margin, job_for};
use super::checker::{CheckerFault, read_reply};
use super::{Engine, Runnable, Test, describe};
use crate::check::Reply;
use crate::error::Result;
use crate::problem::{Checker, Problem};
use crate::results::Speaker;
use crate::sandbox::{Execution, Finished, Limits, Stdin, Stop};
use crate::units::{GIB, show_time};
use crate::verdict::Verdict;
use relay::{Notes, Patience, Talk};

/// Allowed for each round trip's way through the judge, which a busy machine makes long.
const RELAY_TIME: Duration = Duration::from_millis(1);
/// The relay's clock counts waits for a processor, so it runs ahead of the program's.
const SLACK: Duration = Duration::from_millis(250);

impl Engine {
    pub(super) fn interact(
        &self,
        problem: &Problem,
        checker: &Checker,
        program: &Runnable,
        test: &Test,
        limits: Limits,
    ) -> Result<Attempt> {
        let (talk, execution) = self.talk_until_sure(problem, checker, program, test, limits)?;
        let Talk { interactor, output, notes, .. } = talk;
        let reply = read_reply(checker, &interactor, &self.interactor_limits(checker))?;
        let rejected_first = notes.interactor_ended_first && reply.as_ref().is_ok_and(is_rejection);
        let kept_waiting = execution.stopped == Some(Stop::Wall) && execution.wall <= limits.wall;

        let mut attempt = self.assess(program, execution, limits, output);
        attempt.dialogue = Some(notes.transcript.dialogue());
        if attempt.verdict == Verdict::Je {
            return Ok(attempt);
        }
        // The interactor was stopped because of the program, so it has no say.
        let cut_short = notes.program_was_deaf && interactor.execution.stopped == Some(Stop::Asked);
        if cut_short && attempt.verdict != Verdict::Ac {
            attempt.notes.push("Your program left the judge's last lines unread.".to_owned());
            return Ok(attempt);
        }
        if reply.is_err() || rejected_first {
            attempt.adopt(reply);
        } else if kept_waiting {
            let waited = show_time(notes.interactors_time);
            let cause = format!("the interactor kept the program waiting for {waited}");
            attempt.adopt(Err(CheckerFault { cause, stderr: interactor.execution.stderr.clone() }));
        } else if attempt.verdict == Verdict::Ac {
            attempt.adopt(self.check_afterwards(checker, test, &interactor, reply)?);
        } else if attempt.verdict == Verdict::Tle && describe::is_idle(&attempt.execution) {
            attempt.notes.push(advice_on_idling(&notes, program.language_id()));
        }
        Ok(attempt)
    }

    /// A silence may be either side's. Where the relay gave up on one that was perhaps not the
    /// program's, it tries again with more patience.
    fn talk_until_sure(
        &self,
        problem: &Problem,
        checker: &Checker,
        program: &Runnable,
        test: &Test,
        limits: Limits,
    ) -> Result<(Talk<'_>, Execution)> {
        let (interactor, allowance) = (self.tool(&checker.path)?, self.tool_limits().wall);
        let mut job = job_for(
            problem,
            program,
            &test.input,
            &test.args,
            Limits {
                cpu: cpu_with_margin(limits.cpu),
                wall: limits.wall + 6 * allowance,
                ..limits
            },
        );
        add_files(&mut job, test.files());
        job.stdin = Stdin::Pipe;
        let their_limits = self.interactor_limits(checker);
        let theirs = checker.job(&interactor, test, Stdin::Pipe, their_limits);
        let is_final = |run: &Finished<'_>| match read_reply(checker, run, &their_limits) {
            Ok(Ok(reply)) => is_rejection(&reply),
            _ => true,
        };
        let mut patience = Patience { program: limits.wall + SLACK, interactor: allowance };
        let mut first = true;
        loop {
            let began = Instant::now();
            let interactor = self.sandbox.start(&theirs)?;
            let talk = relay::converse(self.sandbox.start(&job)?, interactor, patience, &is_final)?;
            let own = own_run(&talk, limits.wall);
            let doubt = own.wall <= limits.wall
                || (first && talk.notes.interactor_was_busy && !talk.notes.program_was_deaf);
            let given_up = talk.notes.out_of_patience && own.cpu <= limits.cpu;
            let stopped = talk.program.execution.stopped == Some(Stop::Asked);
            if !(given_up && stopped && doubt) || is_settled(&talk, &is_final) {
                return Ok((talk, own));
            }
            (patience.program, first) = (2 * began.elapsed(), false);
        }
    }

    /// It waits for as long as the program runs, and the relay stops it after that.
    fn interactor_limits(&self, checker: &Checker) -> Limits {
        Limits {
            wall: Duration::from_secs(7 * 24 * 3600),
            output: GIB,
            ..self.checker_limits(checker)
        }
    }
}

/// A rejection that earns nothing, and so stands whatever the program does next.
fn is_rejection(reply: &Reply) -> bool {
    !reply.accepted && reply.credit.is_none_or(|credit| credit == 0.0)
}

/// Whether more patience with the program could change nothing.
fn is_settled(talk: &Talk<'_>, is_final: &dyn Fn(&Finished<'_>) -> bool) -> bool {
    let has_ruled = talk.notes.interactor_ended_first && is_final(&talk.interactor);
    !talk.notes.program_was_deaf && (talk.interactor.execution.stopped.is_some() || has_ruled)
}

/// The program's run, without the time that was the interactor's or ours.
fn own_run(talk: &Talk<'_>, limit: Duration) -> Execution {
    let (run, notes) = (&talk.program.execution, &talk.notes);
    let theirs = notes.interactors_time + RELAY_TIME * notes.replies;
    let wall = run.wall.saturating_sub(theirs).max(run.cpu.min(run.wall));
    let stopped = match run.stopped {
        None | Some(Stop::Asked) if wall > limit => Some(Stop::Wall),
        stopped => stopped,
    };
    Execution { wall, stopped, ..run.clone() }
}

fn advice_on_idling(notes: &Notes, language: Option<&str>) -> String {
    if notes.interactor_ended_first {
        return "The dialogue was over, but your program did not end. Exit after the last answer."
            .to_owned();
    }
    if notes.transcript.program_left_a_line_open() {
        return "Your last output has no line end, so the judge may be waiting for the rest of it. \
                End each line, then flush."
            .to_owned();
    }
    let how = match language {
        Some("c") => ", with `fflush(stdout);`",
        Some("cpp") => ", with `std::cout << std::endl;` or `fflush(stdout);`",
        Some("python") => ", with `print(..., flush=True)`",
        Some("java" | "rust") => ", with the writer's `flush()`",
        Some("go") => ", with the writer's `Flush()`",
        _ => "",
    };
    let waiting = match notes.last_speaker {
        Some(Speaker::Interactor) => "The judge was waiting for your next line.",
        _ => "Your program and the judge were each waiting for the other.",
    };
    format!(
        "{waiting} Did you forget to flush? What you print stays in a buffer until you do: flush \
         after each line{how}. And read a line at a time, never all of the input at once."
    )
}
