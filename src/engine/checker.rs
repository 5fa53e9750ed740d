//! Has a checker program judge an output.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

use super::attempt::Attempt;
use super::decide::decide;
use super::{Engine, Test};
use crate::check::{Protocol, RawReply, Reply};
use crate::error::{Error, Result};
use crate::problem::Checker;
use crate::sandbox::{Content, Exit, Finished, Limits, Stdin};
use crate::units::{GIB, KIB, MIB};
use crate::verdict::Verdict;

const FEEDBACK: &str = "feedback/";
const MESSAGE_BYTES: u64 = 4 * KIB;

/// An output on its way to a checker: in memory while it is small, and in a file after that.
pub struct Spool {
    bytes: Vec<u8>,
    file: Option<NamedTempFile>,
    scratch: PathBuf,
}

impl Spool {
    pub fn new(scratch: PathBuf) -> Self {
        Self { bytes: Vec::new(), file: None, scratch }
    }

    pub fn stdin(&self) -> Stdin<'_> {
        self.file.as_ref().map_or(Stdin::Bytes(&self.bytes), |file| Stdin::File(file.path()))
    }
}

impl Write for Spool {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        if self.file.is_none() && (self.bytes.len() + chunk.len()) as u64 > MIB {
            let file = self.file.insert(NamedTempFile::new_in(&self.scratch)?);
            file.write_all(&std::mem::take(&mut self.bytes))?;
        }
        match &mut self.file {
            Some(file) => file.write(chunk),
            None => self.bytes.write(chunk),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A checker that broke its protocol. `cause` quotes nothing of the case.
#[derive(Debug, Clone)]
pub struct CheckerFault {
    pub cause: String,
    pub stderr: Vec<u8>,
}

impl Engine {
    /// For the author's own programs, which may be slow and still right.
    pub fn tool_limits(&self) -> Limits {
        let cpu = Duration::from_secs(10).mul_f64(self.options.time_factor.max(1.0));
        Limits { cpu, wall: cpu, memory: 2 * GIB, output: 64 * MIB, disk: 64 * MIB }
    }

    pub(super) fn ask_checker(
        &self,
        checker: &Checker,
        test: &Test,
        output: Stdin<'_>,
        attempt: &mut Attempt,
    ) -> Result<()> {
        match self.run_checker(checker, test, output)? {
            Ok(reply) if reply.accepted => attempt.credit = reply.credit,
            Ok(reply) => {
                (attempt.verdict, attempt.credit) = (Verdict::Wa, reply.credit);
                attempt.summary =
                    Some(reply.message.unwrap_or_else(|| "the checker rejects this output".into()));
            }
            Err(fault) => {
                (attempt.verdict, attempt.summary) = (Verdict::Je, Some(fault.cause));
                attempt.checker_stderr = Some(fault.stderr);
            }
        }
        Ok(())
    }

    pub fn run_checker(
        &self,
        checker: &Checker,
        test: &Test,
        output: Stdin<'_>,
    ) -> Result<Result<Reply, CheckerFault>> {
        if checker.interactive {
            return Err(Error::new("interactive problems cannot be judged by this release"));
        }
        let (program, limits) = (self.tool(&checker.path)?, self.tool_limits());
        let args = match checker.protocol {
            Protocol::Kattis => ["input", "answer", FEEDBACK],
            Protocol::Testlib => ["input", "output", "answer"],
        };
        let mut job = program.job(&args, limits);
        job.files = vec![
            ("input".into(), test.input.content()),
            ("answer".into(), test.expected.content()),
            (FEEDBACK.trim_end_matches('/').into(), Content::Folder),
        ];
        match (checker.protocol, output) {
            (Protocol::Testlib, Stdin::Bytes(bytes)) => {
                job.files.push(("output".into(), Content::Bytes(bytes)))
            }
            (Protocol::Testlib, Stdin::File(path)) => {
                job.files.push(("output".into(), Content::File(path)))
            }
            _ => job.stdin = output,
        }
        let finished = self.sandbox.start(&job)?.finish()?;
        let run = &finished.execution;
        let cause = match decide(run, &limits, false) {
            Some(Verdict::Tle) => "the checker did not finish in time".to_owned(),
            Some(Verdict::Mle | Verdict::Ole) => {
                "the checker used too much memory or wrote too much".to_owned()
            }
            _ if matches!(run.exit, Exit::Signal(_)) => "the checker crashed".to_owned(),
            _ => match checker.protocol.read_reply(&raw_reply(&finished)?) {
                Ok(reply) => return Ok(Ok(reply)),
                Err(cause) => cause,
            },
        };
        Ok(Err(CheckerFault { cause, stderr: run.stderr.clone() }))
    }
}

fn raw_reply(finished: &Finished<'_>) -> Result<RawReply> {
    let read = |name: &str| -> Result<Option<String>> {
        let Some(file) = finished.open(&Path::new(FEEDBACK).join(name))? else { return Ok(None) };
        let mut bytes = Vec::new();
        let read = file.take(MESSAGE_BYTES).read_to_end(&mut bytes);
        read.map_err(|error| Error::new(format!("cannot read the checker's {name}")).cause(error))?;
        Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
    };
    Ok(RawReply {
        exit: finished.execution.exit,
        stderr: String::from_utf8_lossy(&finished.execution.stderr).into_owned(),
        team_message: read("teammessage.txt")?,
        judge_message: read("judgemessage.txt")?,
        score: read("score.txt")?,
        score_multiplier: read("score_multiplier.txt")?,
    })
}
