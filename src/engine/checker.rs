//! Has a checker program judge an output.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

use super::attempt::Attempt;
use super::decide::decide;
use super::{Engine, Runnable, Test};
use crate::check::{Protocol, RawReply, Reply};
use crate::error::{Error, Result};
use crate::problem::Checker;
use crate::sandbox::{Content, Finished, Job, Limits, Stdin};
use crate::units::{GIB, KIB, MIB};
use crate::verdict::Verdict;

const FEEDBACK: &str = "feedback/";
/// The file that a testlib checker reads, and that a testlib interactor writes.
const OUTPUT: &str = "output";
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

pub type Ruling = Result<Reply, CheckerFault>;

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

    pub(super) fn checker_limits(&self, checker: &Checker) -> Limits {
        let Some(own) = checker.package.as_ref().map(|rules| rules.limits) else {
            return self.tool_limits();
        };
        let cpu = own.time.mul_f64(self.options.time_factor.max(1.0));
        Limits { cpu, wall: cpu, memory: own.memory, output: own.output, ..self.tool_limits() }
    }

    /// An interactor takes `output` for all that the program says, whatever it is told.
    pub fn run_checker(&self, checker: &Checker, test: &Test, output: Stdin<'_>) -> Result<Ruling> {
        let mut ruling = self.run_one(checker, &checker.path, test, output)?;
        for path in checker.package.iter().flat_map(|rules| &rules.others) {
            if let Ok(Reply { accepted: true, score, .. }) = ruling {
                let next = self.run_one(checker, path, test, output)?;
                ruling = next.map(|reply| Reply { score: reply.score.or(score), ..reply });
            }
        }
        Ok(ruling)
    }

    fn run_one(
        &self,
        checker: &Checker,
        path: &Path,
        test: &Test,
        output: Stdin<'_>,
    ) -> Result<Ruling> {
        let (program, limits) = (self.tool(path)?, self.checker_limits(checker));
        let finished =
            self.sandbox.start(&checker.job(&program, test, output, limits))?.finish()?;
        self.check_afterwards(checker, test, &finished, read_reply(checker, &finished, &limits)?)
    }

    /// What an interactor has accepted, the checker beside it may still reject.
    pub(super) fn check_afterwards(
        &self,
        checker: &Checker,
        test: &Test,
        interactor: &Finished<'_>,
        ruling: Ruling,
    ) -> Result<Ruling> {
        let accepted = ruling.as_ref().is_ok_and(|reply| reply.accepted);
        let Some(path) = checker.afterwards.clone().filter(|_| accepted) else { return Ok(ruling) };
        let mut spool = Spool::new(self.cache.scratch());
        if let Some(mut file) = interactor.open(Path::new(OUTPUT))? {
            let copied = io::copy(&mut file, &mut spool);
            copied
                .map_err(|error| Error::new("cannot read the interactor's output").cause(error))?;
        }
        let second = Checker { path, interactive: false, afterwards: None, ..checker.clone() };
        self.run_checker(&second, test, spool.stdin())
    }
}

impl Checker {
    pub(super) fn job<'a>(
        &self,
        program: &Runnable,
        test: &'a Test,
        output: Stdin<'a>,
        limits: Limits,
    ) -> Job<'a> {
        let args = match self.protocol {
            Protocol::Kattis => ["input", "answer", FEEDBACK],
            Protocol::Testlib => ["input", OUTPUT, "answer"],
        };
        let mut job = program.job(&args, limits);
        let own = test.extras.as_ref().map(|extras| &extras.checker_args);
        let more = own.or(self.package.as_ref().map(|rules| &rules.args));
        job.argv.extend(more.into_iter().flatten().map(Into::into));
        job.files = vec![
            ("input".into(), test.input.content()),
            ("answer".into(), test.expected.content()),
            (FEEDBACK.trim_end_matches('/').into(), Content::Folder),
        ];
        match (self.protocol == Protocol::Testlib && !self.interactive, output) {
            (true, Stdin::Bytes(bytes)) => job.files.push((OUTPUT.into(), Content::Bytes(bytes))),
            (true, Stdin::File(path)) => job.files.push((OUTPUT.into(), Content::File(path))),
            _ => job.stdin = output,
        }
        job
    }

    /// A package's scores are judged by the rules of their group.
    fn understand(&self, raw: RawReply) -> Result<Reply, String> {
        let reply = self.protocol.read_reply(&raw)?;
        let Some(rules) = &self.package else { return score_as_credit(reply) };
        Ok(Reply { judge_message: raw.judge_message.filter(|_| rules.keeps_messages), ..reply })
    }

    /// All its programs.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let others = self.package.iter().flat_map(|rules| &rules.others);
        [&self.path].into_iter().chain(&self.afterwards).chain(others)
    }

    /// What messages call it.
    pub fn role(&self) -> &'static str {
        if self.interactive { "interactor" } else { "checker" }
    }
}

impl Attempt {
    /// Takes the checker's word for the verdict.
    pub(super) fn adopt(&mut self, ruling: Ruling) {
        self.judge_message = ruling.as_ref().ok().and_then(|reply| reply.judge_message.clone());
        match ruling {
            Ok(reply) if reply.accepted => (self.credit, self.score) = (reply.credit, reply.score),
            Ok(reply) => {
                let plain = match self.dialogue {
                    Some(_) => "the interactor rejects this dialogue",
                    None => "the checker rejects this output",
                };
                (self.verdict, self.credit) = (Verdict::Wa, reply.credit);
                self.summary = Some(reply.message.unwrap_or_else(|| plain.into()));
            }
            Err(fault) => {
                (self.verdict, self.summary) = (Verdict::Je, Some(fault.cause));
                self.checker_stderr = Some(fault.stderr);
            }
        }
    }
}

pub(super) fn read_reply(
    checker: &Checker,
    finished: &Finished<'_>,
    limits: &Limits,
) -> Result<Ruling> {
    let run = &finished.execution;
    let verdict = decide(run, limits, false);
    let ruling = match verdict {
        Some(Verdict::Mle | Verdict::Ole) => {
            Err("the checker used too much memory or wrote too much".to_owned())
        }
        _ if run.stopped.is_some() || verdict == Some(Verdict::Tle) => {
            Err("the checker did not finish in time".to_owned())
        }
        _ => checker.understand(raw_reply(finished)?),
    };
    Ok(ruling.map_err(|cause| CheckerFault {
        cause: cause.replace("checker", checker.role()),
        stderr: run.stderr.clone(),
    }))
}

/// A case has no points of its own here, so `score.txt` too gives a share of it.
fn score_as_credit(reply: Reply) -> Result<Reply, String> {
    match (reply.score, reply.credit) {
        (None, _) => Ok(reply),
        (Some(share), None) if share <= 1.0 => Ok(Reply { credit: Some(share), ..reply }),
        (_, None) => Err("the checker's score.txt must be a share of the case, from 0 to 1".into()),
        _ => Err("the checker wrote both score.txt and score_multiplier.txt".into()),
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
