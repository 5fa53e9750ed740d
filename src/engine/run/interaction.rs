//! Starts a program beside its interactor, and works out which of them used the time or failed.

use std::time::{Duration, Instant};

use super::checker::{CheckerCall, read_ruling};
use super::relay::{self, Conversation, Deadlines};
use crate::check::CheckerReply;
use crate::engine::decide::{CheckerFault, DialogueEnd};
use crate::engine::describe;
use crate::error::Result;
use crate::language::Quirks;
use crate::results::Speaker;
use crate::sandbox::{Execution, Finished, Job, Limits, Stdin, Stop};
use crate::units::show_time;
use crate::verdict::Verdict;

/// Each round trip through the judge is allowed this long, which a busy machine may need.
const RELAY_TIME: Duration = Duration::from_millis(1);
/// The relay's clock counts waits for a processor, so it runs ahead of the program's.
const CLOCK_SLACK: Duration = Duration::from_millis(250);
/// The relay is what stops a program that waits. The sandbox's own wall limit is only a backstop,
/// set this many of the interactor's allowances beyond the problem's.
const BACKSTOP_ALLOWANCES: u32 = 6;
/// An interactor waits for as long as the program runs, and the relay stops it after that.
const NO_WALL_LIMIT: Duration = Duration::from_secs(7 * 24 * 3600);

/// One test of an interactive problem.
pub struct Interaction<'a> {
    pub interactor: CheckerCall<'a>,
    /// The limits of the program, and not of the interactor.
    pub limits: Limits,
}

impl<'a> Interaction<'a> {
    /// Returns the conversation, and the program's run without the time that was not its own.
    ///
    /// A silence may be either side's. Where the relay gave up on one that was perhaps not the
    /// program's, it tries again with a later deadline.
    pub fn converse(&self, mut program: Job<'_>) -> Result<(Conversation<'a>, Execution)> {
        let (limits, host) = (self.limits, &self.interactor.engine.host);
        let allowance = host.options.tool_limits().wall;
        program.limits.wall += BACKSTOP_ALLOWANCES * allowance;
        program.stdin = Stdin::Pipe;
        program.limits.output = limits.output;
        let interactor = self.interactor.job(Stdin::Pipe, self.interactor_limits())?;
        let interactor = Job { may_close_stdout: true, ..interactor };
        let is_final = |run: &Finished<'_>| self.is_final(run);
        let mut deadlines = Deadlines { program: limits.wall + CLOCK_SLACK, interactor: allowance };
        let mut is_first_try = true;
        loop {
            let began = Instant::now();
            let running = host.sandbox.start(&interactor)?;
            let conversation =
                relay::converse(host.sandbox.start(&program)?, running, deadlines, &is_final)?;
            let (log, own) = (&conversation.log, own_run(&conversation, limits.wall));
            let gave_up = log.missed_deadline
                && own.cpu <= limits.cpu
                && conversation.program.execution.stopped == Some(Stop::Requested);
            let may_be_innocent = own.wall <= limits.wall
                || (is_first_try && log.interactor_was_busy && !log.program_stopped_reading);
            if !(gave_up && may_be_innocent) || self.is_settled(&conversation) {
                return Ok((conversation, own));
            }
            (deadlines.program, is_first_try) = (2 * began.elapsed(), false);
        }
    }

    /// How the dialogue ended. `failed` says whether the program's own run failed.
    pub fn end(&self, conversation: &Conversation, failed: bool) -> Result<DialogueEnd> {
        let Conversation { interactor, log, .. } = conversation;
        let own = own_run(conversation, self.limits.wall);
        let mut ruling =
            read_ruling(self.interactor.checker, interactor, &self.interactor_limits())?;
        let ruled_first = log.interactor_ended_first && ruling.as_ref().is_ok_and(is_rejection);
        let kept_waiting = own.stopped == Some(Stop::Wall) && own.wall <= self.limits.wall;
        if kept_waiting && ruling.is_ok() && !ruled_first {
            let waited = show_time(log.interactors_time);
            let cause = format!("the interactor kept the program waiting for {waited}");
            ruling = Err(CheckerFault { cause, stderr: interactor.execution.stderr.clone() });
        } else if !failed {
            self.interactor.keep_feedback(interactor, &ruling)?;
            ruling = self.interactor.after_interactor(interactor, ruling)?;
        }
        Ok(DialogueEnd { ruling, ruled_first, was_cut_short: conversation.was_cut_short() })
    }

    fn interactor_limits(&self) -> Limits {
        Limits { wall: NO_WALL_LIMIT, ..self.interactor.limits() }
    }

    /// Whether the interactor has ended in a way that nothing the program does can change.
    fn is_final(&self, interactor: &Finished<'_>) -> bool {
        match read_ruling(self.interactor.checker, interactor, &self.interactor_limits()) {
            Ok(Ok(reply)) => is_rejection(&reply),
            _ => true,
        }
    }

    /// Whether giving the program more time could change nothing.
    fn is_settled(&self, Conversation { interactor, log, .. }: &Conversation<'_>) -> bool {
        let has_ruled = log.interactor_ended_first && self.is_final(interactor);
        !log.program_stopped_reading && (interactor.execution.stopped.is_some() || has_ruled)
    }
}

/// A rejection that earns nothing stands, whatever the program does next.
fn is_rejection(reply: &CheckerReply) -> bool {
    !reply.accepted && reply.credit.is_none_or(|credit| credit == 0.0)
}

/// The program's run, without the time that was the interactor's or ours.
fn own_run(conversation: &Conversation<'_>, wall_limit: Duration) -> Execution {
    let (run, log) = (&conversation.program.execution, &conversation.log);
    let not_its_own = log.interactors_time + RELAY_TIME * log.replies;
    let wall = run.wall.saturating_sub(not_its_own).max(run.cpu.min(run.wall));
    let stopped = match run.stopped {
        None | Some(Stop::Requested) if wall > wall_limit => Some(Stop::Wall),
        stopped => stopped,
    };
    Execution { wall, stopped, ..run.clone() }
}

/// A note on why the program hung, given the verdict and the program's own run.
pub fn advice(
    conversation: &Conversation<'_>,
    verdict: Verdict,
    run: &Execution,
    language: Option<&str>,
) -> Option<String> {
    if conversation.was_cut_short() && !matches!(verdict, Verdict::Ac | Verdict::Wa | Verdict::Je) {
        return Some("Your program left the judge's last lines unread.".to_owned());
    }
    if verdict != Verdict::Tle || !describe::is_idle(run) {
        return None;
    }
    if conversation.log.interactor_ended_first {
        let advice =
            "The dialogue was over, but your program did not end. Exit after the last answer.";
        return Some(advice.to_owned());
    }
    if conversation.log.transcript.program_left_a_line_open() {
        let advice = "Your last output has no line end, so the judge may be waiting for the rest of \
                      it. End each line, then flush.";
        return Some(advice.to_owned());
    }
    let flush = Quirks::of(language).flush_call.map(|call| format!(", with {call}"));
    let waiting = match conversation.log.last_speaker {
        Some(Speaker::Interactor) => "The judge was waiting for your next line.",
        _ => "Your program and the judge were each waiting for the other.",
    };
    Some(format!(
        "{waiting} Did you forget to flush? What you print stays in a buffer until you do: flush \
         after each line{}. And read a line at a time, never all of the input at once.",
        flush.unwrap_or_default()
    ))
}
