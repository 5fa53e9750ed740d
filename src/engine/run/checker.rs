//! Has a checker program judge an output.

use std::io::{self, Read};
use std::path::Path;

use super::passes::{FEEDBACK, NEXT_INPUT, Pass};
use super::spool::Spool;
use crate::check::{CheckerOutput, CheckerReply, Protocol};
use crate::engine::Engine;
use crate::engine::decide::{CheckerFault, Ruling, run_failure};
use crate::error::{Error, Result};
use crate::model::{Checker, Test};
use crate::sandbox::{Content, Finished, Job, Limits, Stdin};
use crate::units::{GIB, KIB};
use crate::verdict::Verdict;

/// The file that a testlib checker reads, and that a testlib interactor writes.
const OUTPUT: &str = "output";
/// Runs the command that follows, and keeps what it prints as its share of the case.
const PRINTS_MULTIPLIER: [&str; 4] =
    ["/bin/sh", "-c", r#"exec "$@" >feedback/score_multiplier.txt"#, "sh"];
const MESSAGE_BYTES: u64 = 4 * KIB;
/// This bounds one side of a dialogue that is not held to the limit on output.
pub const MAX_DIALOGUE_BYTES: u64 = GIB;

/// A checker or an interactor, and the test that it is asked about.
#[derive(Clone, Copy)]
pub struct CheckerCall<'a> {
    pub engine: &'a Engine,
    pub checker: &'a Checker,
    pub test: &'a Test,
    /// Without this, the checker sees a first pass, and nothing is kept for another.
    pub(super) pass: Option<&'a Pass>,
}

impl<'a> CheckerCall<'a> {
    pub fn new(engine: &'a Engine, checker: &'a Checker, test: &'a Test) -> Self {
        Self { engine, checker, test, pass: None }
    }

    /// What an interactor writes is the program's input, so it is not held to the limit on output.
    pub(super) fn limits(self) -> Limits {
        let usual = self.engine.host.options.checker_limits(self.checker.limits);
        Limits {
            output: if self.checker.interactive { MAX_DIALOGUE_BYTES } else { usual.output },
            ..usual
        }
    }

    /// Has the checker judge `output`. An interactor reads it as the program's side of the dialogue.
    pub fn check(self, output: Stdin<'a>) -> Result<Ruling> {
        let host = &self.engine.host;
        let limits = self.limits();
        let finished = host.sandbox.start(&self.job(output, limits)?)?.finish()?;
        let ruling = read_ruling(self.checker, &finished, &limits)?;
        self.keep_feedback(&finished, &ruling)?;
        if self.checker.interactive {
            return self.after_interactor(&finished, ruling);
        }
        drop(finished);
        self.ask_others(output, ruling)
    }

    /// Keeps what the checker's `run` has left, if its `ruling` asks for another pass.
    pub(super) fn keep_feedback(self, run: &Finished<'_>, ruling: &Ruling) -> Result<()> {
        let pass = self.pass.filter(|_| ruling.as_ref().is_ok_and(|reply| reply.wants_pass));
        pass.map_or(Ok(()), |pass| pass.keep(run, &self.engine.host.cache))
    }

    /// What an interactor has accepted, a checker that reads its output file may still reject.
    pub(super) fn after_interactor(self, run: &Finished<'_>, ruling: Ruling) -> Result<Ruling> {
        if self.checker.others.is_empty() || !ruling.as_ref().is_ok_and(|reply| reply.accepted) {
            return Ok(ruling);
        }
        let mut spool = Spool::new(self.engine.host.cache.scratch());
        if let Some(mut file) = run.open(Path::new(OUTPUT))? {
            io::copy(&mut file, &mut spool)
                .map_err(|error| Error::new("cannot read the interactor's output").cause(error))?;
        }
        self.ask_others(spool.stdin(), ruling)
    }

    /// Asks each further checker for as long as all have accepted. The last score given counts.
    fn ask_others(self, output: Stdin<'_>, mut ruling: Ruling) -> Result<Ruling> {
        for program in self.checker.others.iter().cloned() {
            let Ok(CheckerReply { accepted: true, score, .. }) = ruling else { break };
            let other = Checker { program, interactive: false, others: vec![], ..*self.checker };
            let next = CheckerCall { checker: &other, ..self }.check(output)?;
            ruling = next.map(|reply| CheckerReply { score: reply.score.or(score), ..reply });
        }
        Ok(ruling)
    }

    /// A job that starts the checker as its protocol says.
    pub(super) fn job(self, output: Stdin<'a>, limits: Limits) -> Result<Job<'a>> {
        let Self { engine, checker, test, pass } = self;
        let args = match checker.protocol {
            Protocol::Testlib => ["input", OUTPUT, "answer"],
            Protocol::Cms => ["input", "answer", OUTPUT],
            _ => ["input", "answer", FEEDBACK],
        };
        let mut job = engine.builder.tool(&checker.program)?.job(&args, limits);
        job.argv.extend(test.expect.checker_args.iter().map(Into::into));
        if checker.protocol == Protocol::Cms {
            job.argv.splice(..0, PRINTS_MULTIPLIER.map(Into::into));
        }
        job.files = vec![
            ("input".into(), test.run.input.content()),
            ("answer".into(), test.answer().content()),
            (FEEDBACK.trim_end_matches('/').into(), Content::Folder),
        ];
        job.files.extend(pass.into_iter().flat_map(Pass::files));
        match (args.contains(&OUTPUT) && !checker.interactive, output) {
            (true, Stdin::Bytes(bytes)) => job.files.push((OUTPUT.into(), Content::Bytes(bytes))),
            (true, Stdin::File(path)) => job.files.push((OUTPUT.into(), Content::File(path))),
            _ => job.stdin = output,
        }
        Ok(job)
    }
}

/// What a checker's finished run means.
pub fn read_ruling(checker: &Checker, finished: &Finished<'_>, limits: &Limits) -> Result<Ruling> {
    let run = &finished.execution;
    let verdict = run_failure(run, limits, false);
    let ruling = match verdict {
        Some(Verdict::Mle | Verdict::Ole) => {
            Err("the checker used too much memory or wrote too much".to_owned())
        }
        _ if run.stopped.is_some() || verdict == Some(Verdict::Tle) => {
            Err("the checker did not finish in time".to_owned())
        }
        _ => {
            let next_input = finished.open(&Path::new(FEEDBACK).join(NEXT_INPUT))?;
            let wants_pass = checker.max_passes.is_some() && next_input.is_some();
            interpret(checker, raw_reply(finished)?, wants_pass)
        }
    };
    let role = if checker.interactive { "interactor" } else { "checker" };
    Ok(ruling.map_err(|cause| CheckerFault {
        cause: cause.replace("checker", role),
        stderr: run.stderr.clone(),
    }))
}

fn interpret(
    checker: &Checker,
    raw: CheckerOutput,
    wants_pass: bool,
) -> Result<CheckerReply, String> {
    let mut reply = CheckerReply { wants_pass, ..checker.protocol.read_reply(&raw)? };
    if wants_pass && !reply.accepted {
        return Err(format!("the checker wrote {NEXT_INPUT}, and yet rejected the output"));
    }
    reply.judge_message = raw.judge_message.filter(|_| checker.keeps_messages);
    match (reply.score.filter(|_| checker.score_is_share), reply.credit) {
        (None, _) => Ok(reply),
        (Some(share), None) if share <= 1.0 => Ok(CheckerReply { credit: Some(share), ..reply }),
        (_, None) => Err("the checker's score.txt must be a share of the case, from 0 to 1".into()),
        _ => Err("the checker wrote both score.txt and score_multiplier.txt".into()),
    }
}

fn raw_reply(finished: &Finished<'_>) -> Result<CheckerOutput> {
    let read = |name: &str| -> Result<Option<String>> {
        let Some(file) = finished.open(&Path::new(FEEDBACK).join(name))? else { return Ok(None) };
        let mut bytes = Vec::new();
        let read = file.take(MESSAGE_BYTES).read_to_end(&mut bytes);
        read.map_err(|error| Error::new(format!("cannot read the checker's {name}")).cause(error))?;
        Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
    };
    Ok(CheckerOutput {
        exit: finished.execution.exit,
        stderr: String::from_utf8_lossy(&finished.execution.stderr).into_owned(),
        team_message: read("teammessage.txt")?,
        judge_message: read("judgemessage.txt")?,
        score: read("score.txt")?,
        score_multiplier: read("score_multiplier.txt")?,
    })
}
