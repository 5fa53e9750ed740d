//! One run of one program on one test.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::checker::Spool;
use super::decide::decide;
use super::stderr::{without_folder, without_thread_ids};
use super::{Engine, Runnable, Test, describe};
use crate::check::{Difference, Recording};
use crate::error::{Error, Result};
use crate::problem::{Case, CaseFile, Check, Problem};
use crate::results::{CaseResult, Detail, Dialogue};
use crate::sandbox::{Content, Execution, Finished, Job, Limits};
use crate::text::{self, Excerpt};
use crate::units::{KIB, MIB, milliseconds};
use crate::verdict::Verdict;

/// Room for temporary files, however small the output limit is.
pub const LEAST_DISK: u64 = 64 * MIB;

const SHOWN_LINES: usize = 20;

#[derive(Debug, Clone)]
pub struct Attempt {
    pub verdict: Verdict,
    pub limits: Limits,
    pub execution: Execution,
    pub output: Recording,
    /// The problem wants the output in a file, and the program made none.
    pub lacks_file: bool,
    /// From the expected output, whatever the verdict.
    pub difference: Option<Difference>,
    pub summary: Option<String>,
    pub credit: Option<f64>,
    /// Both as in [`CaseResult`].
    pub score: Option<f64>,
    pub judge_message: Option<String>,
    /// What the checker wrote to stderr, where it failed.
    pub checker_stderr: Option<Vec<u8>>,
    /// With the interactor, if there was one.
    pub dialogue: Option<Dialogue>,
    /// For the failure screen, a sentence or two each.
    pub notes: Vec<String>,
}

/// What reading an output to its end gives.
struct Taken {
    output: Recording,
    difference: Option<Difference>,
    /// For a checker.
    spool: Option<Spool>,
    /// That the problem's output file was not made, as a predicate.
    unwritten: Option<String>,
}

impl Engine {
    /// Runs a job to its end, and returns all of its stdout, which its output limit bounds.
    pub fn capture(&self, job: &Job<'_>) -> Result<(Vec<u8>, Finished<'_>)> {
        let (mut running, mut stdout) = (self.sandbox.start(job)?, Vec::new());
        running.read_to_end(&mut stdout).map_err(unreadable)?;
        Ok((stdout, running.finish()?))
    }

    pub fn attempt(&self, problem: &Problem, program: &Runnable, test: &Test) -> Result<Attempt> {
        let mut attempt = self.run_and_judge(problem, program, test)?;
        // Java exits with 0 when it is not the main thread that ran out of memory.
        if attempt.verdict == Verdict::Wa
            && attempt.credit.is_none()
            && self.reports_no_memory(program, &attempt.execution.stderr)
        {
            let words = describe::failure(Verdict::Mle, &attempt.execution, &attempt.limits);
            (attempt.verdict, attempt.summary) =
                (Verdict::Mle, Some(format!("the program {words}")));
        }
        if let Some(language) = program.language()
            && attempt.verdict == Verdict::Re
        {
            self.check_runtime(language)?;
        }
        Ok(attempt)
    }

    fn run_and_judge(&self, problem: &Problem, program: &Runnable, test: &Test) -> Result<Attempt> {
        let limits = self.limits(problem, program.language_id());
        if let Check::Program(checker) = &problem.check
            && checker.interactive
        {
            return self.interact(problem, checker, program, test, limits);
        }
        let mut job = job_for(
            problem,
            program,
            &test.input,
            &test.args,
            Limits { cpu: cpu_with_margin(limits.cpu), ..limits },
        );
        add_files(&mut job, test.files());
        let (execution, taken) = self.run_and_take(problem, &job, test)?;
        let mut attempt = self.assess(program, execution, limits, taken.output);
        (attempt.difference, attempt.lacks_file) = (taken.difference, taken.unwritten.is_some());
        if attempt.verdict != Verdict::Ac {
            let note = |name| format!("The input is in the file {name}, and stdin is empty.");
            attempt.notes.extend(problem.io.input.as_ref().map(note));
            return Ok(attempt);
        }
        match (taken.unwritten, &problem.check, taken.spool, &attempt.difference) {
            (Some(words), ..) => {
                (attempt.verdict, attempt.difference) = (Verdict::Wa, None);
                attempt.summary = Some(format!("the program {words}"));
            }
            (None, Check::Program(checker), Some(spool), _) => {
                attempt.adopt(self.run_checker(checker, test, spool.stdin())?);
            }
            (None, _, _, Some(difference)) => {
                (attempt.verdict, attempt.summary) =
                    (Verdict::Wa, Some(difference.summary.clone()));
            }
            _ => {}
        }
        Ok(attempt)
    }

    /// What a run comes to before its output is looked at.
    pub(super) fn assess(
        &self,
        program: &Runnable,
        mut execution: Execution,
        limits: Limits,
        output: Recording,
    ) -> Attempt {
        if let Some(folder) = &program.folder {
            execution.stderr = without_folder(execution.stderr, folder);
        }
        execution.stderr = without_thread_ids(execution.stderr);
        let failure =
            decide(&execution, &limits, self.reports_no_memory(program, &execution.stderr));
        Attempt {
            verdict: failure.unwrap_or(Verdict::Ac),
            summary: failure.map(|verdict| {
                format!("the program {}", describe::failure(verdict, &execution, &limits))
            }),
            limits,
            execution,
            output,
            lacks_file: false,
            difference: None,
            credit: None,
            score: None,
            judge_message: None,
            checker_stderr: None,
            dialogue: None,
            notes: Vec::new(),
        }
    }

    fn run_and_take(
        &self,
        problem: &Problem,
        job: &Job<'_>,
        test: &Test,
    ) -> Result<(Execution, Taken)> {
        let mut running = self.sandbox.start(job)?;
        let Some(name) = &problem.io.output else {
            let taken = self.take(problem, test, &mut running)?;
            return Ok((running.finish()?.execution.clone(), taken));
        };
        let finished = running.finish()?;
        let taken = match finished.open(Path::new(name))? {
            Some(file) => self.take(problem, test, &mut file.take(job.limits.output + 1))?,
            None => Taken {
                unwritten: Some(missing_file(name, finished.execution.output)),
                ..self.take(problem, test, &mut io::empty())?
            },
        };
        let output = finished.execution.output.max(taken.output.bytes);
        Ok((Execution { output, ..finished.execution.clone() }, taken))
    }

    fn take(&self, problem: &Problem, test: &Test, output: &mut dyn Read) -> Result<Taken> {
        match &problem.check {
            Check::Compare(how) => {
                let how = test.comparison(how);
                let (difference, output) =
                    how.examine(&mut *test.expected.open()?, output).map_err(unreadable)?;
                Ok(Taken { output, difference, spool: None, unwritten: None })
            }
            Check::Program(_) => {
                let mut spool = Spool::new(self.cache.scratch());
                let output = Recording::of(output, &mut spool).map_err(unreadable)?;
                Ok(Taken { output, difference: None, spool: Some(spool), unwritten: None })
            }
        }
    }

    /// An executable or a command may be in any language.
    fn reports_no_memory(&self, program: &Runnable, stderr: &[u8]) -> bool {
        let own = program.language_id();
        let languages =
            self.languages.iter().filter(|language| own.is_none_or(|id| id == language.id));
        let mut marks = languages.flat_map(|language| &language.out_of_memory);
        !stderr.is_empty()
            && marks.any(|mark| memchr::memmem::find(stderr, mark.as_bytes()).is_some())
    }
}

impl Attempt {
    /// Whether a busy machine could have decided between this verdict and `TLE`.
    pub fn is_close(&self) -> bool {
        let (cpu, limit) = (self.execution.cpu, self.limits.cpu);
        self.execution.stopped.is_none() && cpu > limit.mul_f64(0.9) && self.verdict != Verdict::Je
    }

    /// The result under `name`, with the evidence if it failed.
    pub fn result(&self, name: &str, test: &Test) -> Result<CaseResult> {
        let wrong = self.difference.as_ref().filter(|_| self.verdict == Verdict::Wa);
        let mut result = CaseResult {
            cached: Some(false),
            cpu_ms: Some(milliseconds(self.execution.cpu)),
            wall_ms: Some(milliseconds(self.execution.wall)),
            memory_kib: Some(self.execution.memory.div_ceil(KIB)),
            first_difference: wrong.map(|difference| difference.position),
            summary: self.summary.clone(),
            credit: self.credit,
            score: self.score,
            judge_message: self.judge_message.clone(),
            ..CaseResult::bare(name, self.verdict, false)
        };
        if self.verdict.is_failure() {
            let stderr = self.checker_stderr.as_ref().unwrap_or(&self.execution.stderr);
            let Recording { head, bytes, .. } = &self.output;
            let shows_output = wrong.is_none()
                && self.dialogue.is_none()
                && !self.lacks_file
                && (*bytes > 0 || self.verdict == Verdict::Wa);
            result.detail = Some(Box::new(Detail {
                input: test.input.excerpt(SHOWN_LINES)?,
                args: test.args.clone(),
                diff: wrong.map(|difference| difference.diff.clone()),
                output: shows_output.then(|| Excerpt::head(head, *bytes, SHOWN_LINES)),
                stderr: (!stderr.is_empty())
                    .then(|| Excerpt::tail(stderr, stderr.len() as u64, SHOWN_LINES)),
                dialogue: self.dialogue.clone(),
                notes: self.notes.clone(),
                ..Detail::default()
            }));
        }
        Ok(result)
    }
}

/// Says which case `result` is of. A stored result may have been another case with equal content.
pub fn label(result: &mut CaseResult, case: &Case) {
    result.name.clone_from(&case.name);
    result.hidden = case.hidden;
    if let Some(detail) = &mut result.detail {
        detail.input_path = Some(text::path(&case.input));
        let hint = case.extras.iter().flat_map(|extras| &extras.hint);
        detail.notes.extend(hint.map(|hint| format!("The problem's hint: {hint}")));
    }
}

/// A job that gives `program` this input, on stdin or as the problem's input file.
pub(super) fn job_for<'a>(
    problem: &'a Problem,
    program: &Runnable,
    input: &'a CaseFile,
    args: &[String],
    limits: Limits,
) -> Job<'a> {
    let mut job = program.job(args, limits);
    let include = problem
        .package
        .as_ref()
        .and_then(|package| package.include(program.language_id().unwrap_or_default()));
    let included = include.into_iter().flat_map(|include| &include.files);
    job.files.extend(included.map(|(name, content)| (name.clone(), Content::Bytes(content))));
    match &problem.io.input {
        Some(name) => job.files.push((name.into(), input.content())),
        None => job.stdin = input.stdin(),
    }
    job
}

/// Adds files to a job's working folder, in place of any of the same names.
pub(super) fn add_files<'a>(
    job: &mut Job<'a>,
    files: impl Iterator<Item = (PathBuf, Content<'a>)>,
) {
    for (name, content) in files {
        job.files.retain(|(other, _)| *other != name);
        job.files.push((name, content));
    }
}

/// Running a little past the limit shows whether the program was close to finishing.
pub(super) fn cpu_with_margin(limit: Duration) -> Duration {
    limit + (limit / 10).min(Duration::from_millis(100))
}

/// A predicate for a program that made no output file, and `printed` so many bytes.
pub(super) fn missing_file(name: &str, printed: u64) -> String {
    match printed {
        0 => format!("did not create the output file {name}"),
        _ => format!("printed to stdout, but this problem wants the answer in the file {name}"),
    }
}

pub(super) fn unreadable(error: io::Error) -> Error {
    Error::new("cannot take in the program's output").cause(error)
}
