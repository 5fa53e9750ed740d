//! Runs the cases that groups derive: another case again under a memory checker, and a linter.

use std::path::Path;

use super::attempt::Attempt;
use super::diagnosis::Subject;
use super::memory_watch::MemoryWatch;
use super::runner::Runner;
use super::unit_failure::Failure;
use crate::engine::decide::{Output, RunFacts, decide, failure_under};
use crate::engine::{Instrument, describe};
use crate::error::{Error, Result};
use crate::model::{ExitRule, MemoryChecker, ScoreRule, Start, Test, is_program_name};
use crate::results::{Exhibit, Mismatch};
use crate::sandbox::{Exit, Job};
use crate::text::{Excerpt, shorten};
use crate::verdict::Verdict;

/// How many lines of a linter's findings a failure shows.
const SHOWN_FINDINGS: usize = 60;
/// With these codes a shell says that it could not start a command.
const NOT_STARTED: [i32; 2] = [126, 127];
/// Python and Cargo say so of a linter that is started through them.
const NOT_INSTALLED: [&str; 3] =
    [": No module named ", "error: no such command", "is not installed for"];

impl Subject<'_> {
    /// Runs any of the problem's cases.
    pub fn attempt(self, test: &Test) -> Result<Attempt> {
        let Self { engine, problem, program, .. } = self;
        if let Start::Linter(command) = &test.run.start {
            return self.lint(command);
        }
        let plain = match &program.compile_error {
            _ if test.unit().is_some() => {
                self.unit_attempt(test, None, problem.limits, None, None)?
            }
            Some(message) => Failure::of_program(message)
                .attempt(engine.host.options.run_limits(problem.limits, program.language())),
            None => self.runner().attempt(test)?,
        };
        // A run that fails by itself, perhaps in an endless loop, is not worth a slower one.
        match test.run.under.filter(|_| plain.verdict() == Verdict::Ac) {
            Some(checker) => Ok(self.watched(checker, test)?.unwrap_or(plain)),
            None => Ok(plain),
        }
    }

    /// The run under `checker`, unless the program's language looks after memory by itself.
    fn watched(self, checker: MemoryChecker, test: &Test) -> Result<Option<Attempt>> {
        let Self { engine, problem, recipe, program } = self;
        let watch = MemoryWatch::new(checker, problem.limits)?;
        let how = match checker {
            MemoryChecker::Sanitizer => Instrument::AddressSanitizer,
            MemoryChecker::Valgrind | MemoryChecker::StrictValgrind => Instrument::DebugInfo,
        };
        let limits = watch.limits(problem.limits);
        let attempt = match test.unit() {
            Some(_) => self.instrumented_unit(test, how, limits, Some(&watch))?,
            None => match engine.builder.instrumented(recipe, how)? {
                Some(Ok(program)) => {
                    let runner = Runner { engine, problem, program: &program };
                    Some(runner.attempt_watched(limits, test, Some(&watch), None)?)
                }
                Some(Err(message)) => {
                    return Err(watch.breakdown(&format!("its second build fails: {message}")));
                }
                None if program.language().is_some() => None,
                None => return Err(watch.breakdown("it has no sources to build again")),
            },
        };
        let Some(mut attempt) = attempt else { return Ok(None) };
        if matches!(attempt.verdict(), Verdict::Tle | Verdict::Mle | Verdict::Ce) {
            return Err(watch.breakdown(attempt.summary().unwrap_or_default()));
        }
        if attempt.verdict() != Verdict::Ac && attempt.memory_fault.is_none() {
            attempt.notes.push(format!(
                "The case passes in an ordinary run, and fails under {}. Look for a variable that is \
                 never set, or a function that ends without `return`.",
                checker.name()
            ));
        }
        Ok(Some(attempt))
    }

    /// A program may have any name, so the one source of its kind takes the name that `command` uses.
    fn give_names(self, command: &str, job: &mut Job<'_>) -> Result<()> {
        let words = command.split([' ', '\t', '\n', ';']).map(|word| word.trim_start_matches("./"));
        let names = words.filter(|word| word.split('/').all(is_program_name)).map(Path::new);
        for name in names.filter(|_| self.problem.submit.is_empty()) {
            let Some(language) = self.problem.known_languages.of(name) else { continue };
            if job.files.iter().any(|(own, _)| own == name) {
                continue;
            }
            let mut sources = job.files.iter_mut().filter(|(own, _)| language.is_source(own));
            let (Some((only, _)), None) = (sources.next(), sources.next()) else {
                let error =
                    format!("a group's command names {}, which this program lacks", name.display());
                return Err(Error::new(error).hint("have `submit` say which files to hand in"));
            };
            *only = name.to_owned();
        }
        Ok(())
    }

    /// A linter that does not come to an end of its own has said nothing of the student.
    fn lint(self, command: &str) -> Result<Attempt> {
        let mut job = self.engine.builder.shell_job(self.problem, self.recipe, command)?;
        self.give_names(command, &mut job)?;
        let (stdout, finished) = self.engine.host.capture(&job)?;
        let (mut execution, limits) = (finished.execution.clone(), job.limits);
        let stderr = String::from_utf8_lossy(&execution.stderr).into_owned();
        let is_absent = NOT_STARTED.map(Exit::Code).contains(&execution.exit)
            || stderr
                .lines()
                .next()
                .is_some_and(|line| NOT_INSTALLED.iter().any(|it| line.contains(it)));
        let findings = [stdout, std::mem::take(&mut execution.stderr)].concat();
        let failure = failure_under(ExitRule::Any, &execution, &limits, false);
        if failure.is_some() || is_absent {
            let how = describe::failure(failure.unwrap_or(Verdict::Re), &execution, &limits);
            let error = Error::new(format!("`{}` {how}", shorten(command, 60)));
            let error = describe::last_lines(&findings).into_iter().fold(error, Error::cause);
            return Err(error.hint("list the programs that it starts under [needs]"));
        }
        let mismatch = (execution.exit != Exit::Code(0)).then(|| {
            let text = Excerpt::head(
                findings.trim_ascii(),
                findings.trim_ascii().len() as u64,
                SHOWN_FINDINGS,
            );
            let is_finding =
                |line: &&String| ["error", "warning"].iter().any(|it| line.contains(it));
            let first = text.lines.iter().find(is_finding).or(text.lines.first());
            let summary = first
                .cloned()
                .unwrap_or_else(|| format!("the command {}", describe::exit(execution.exit)));
            Mismatch {
                summary,
                exhibits: vec![Exhibit { title: "Its findings".into(), text }],
                ..Mismatch::default()
            }
        });
        let decision = decide(RunFacts {
            execution: &execution,
            limits: &limits,
            out_of_memory: false,
            output: Output::Unchecked,
            score_rule: ScoreRule::Any,
            exit_rule: ExitRule::Any,
            mismatch: mismatch.as_ref().map(|it| it.summary.as_str()),
            memory_fault: None,
        });
        Ok(Attempt {
            mismatches: Vec::from_iter(mismatch),
            command: Some(command.to_owned()),
            ..Attempt::bare(decision, limits, execution)
        })
    }
}
