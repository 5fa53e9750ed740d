//! Runs a group's command, such as a linter, on a copy of the submission.

use std::path::Path;

use super::attempt::Attempt;
use super::diagnosis::Subject;
use super::exhibits::exhibit;
use crate::engine::decide::{Output, RunFacts, decide, failure_under};
use crate::engine::describe;
use crate::error::{Error, Result};
use crate::model::{ExitRule, is_program_name};
use crate::results::Mismatch;
use crate::sandbox::{Execution, Exit, Job};
use crate::text::shorten;
use crate::verdict::Verdict;

const MAX_COMMAND_CHARS: usize = 60;
/// How many lines of a linter's findings a failure shows.
const SHOWN_FINDINGS: usize = 60;
/// With these codes a shell says that it could not start a command.
const NOT_STARTED: [i32; 2] = [126, 127];
/// Python and Cargo say so of a linter that is started through them.
const NOT_INSTALLED: [&str; 3] =
    [": No module named ", "error: no such command", "is not installed for"];

impl Subject<'_> {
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
    pub(super) fn lint(self, command: &str) -> Result<Attempt> {
        let mut job = self.engine.builder.shell_job(self.problem, self.recipe, command)?;
        self.give_names(command, &mut job)?;
        let (stdout, finished) = self.engine.host.capture(&job)?;
        let (mut execution, limits) = (finished.execution.clone(), job.limits);
        let is_absent = was_not_found(&execution);
        let findings = [stdout, std::mem::take(&mut execution.stderr)].concat();
        let failure = failure_under(ExitRule::Any, &execution, &limits, false);
        if failure.is_some() || is_absent {
            let how = describe::failure(failure.unwrap_or(Verdict::Re), &execution, &limits);
            let command = shorten(command, MAX_COMMAND_CHARS);
            let error = describe::quoting(format!("`{command}` {how}"), &findings);
            return Err(error.hint("list the programs that it starts under [needs]"));
        }
        let exit = execution.exit;
        let mismatch = (exit != Exit::Code(0)).then(|| of_findings(findings.trim_ascii(), exit));
        let decision = decide(RunFacts {
            mismatch: mismatch.as_ref().map(|it| it.summary.as_str()),
            ..RunFacts::of_output(&execution, &limits, Output::Unchecked)
        });
        Ok(Attempt {
            mismatches: Vec::from_iter(mismatch),
            command: Some(command.to_owned()),
            ..Attempt::bare(decision, limits, execution)
        })
    }
}

/// Whether the run shows that the linter itself is absent.
fn was_not_found(run: &Execution) -> bool {
    let stderr = String::from_utf8_lossy(&run.stderr);
    let first = stderr.lines().next().unwrap_or_default();
    NOT_STARTED.map(Exit::Code).contains(&run.exit)
        || NOT_INSTALLED.iter().any(|phrase| first.contains(phrase))
}

fn of_findings(findings: &[u8], exit: Exit) -> Mismatch {
    let shown = exhibit("Its findings", findings, SHOWN_FINDINGS);
    let is_finding = |line: &&String| ["error", "warning"].iter().any(|it| line.contains(it));
    let first = shown.text.lines.iter().find(is_finding).or(shown.text.lines.first());
    let summary = first.cloned().unwrap_or_else(|| format!("the command {}", describe::exit(exit)));
    Mismatch { summary, exhibits: vec![shown], ..Mismatch::default() }
}
