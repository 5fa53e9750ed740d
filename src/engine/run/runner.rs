//! Runs one program on one test, gathers the facts, and has them decided.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use memchr::memmem;

use super::attempt::{Attempt, needs_fresh_start};
use super::capture::{self, Captured};
use super::checker::{CheckerCall, MAX_DIALOGUE_BYTES};
use super::interaction::{Interaction, advice};
use super::launch::Launch;
use super::memory_watch::MemoryWatch;
use super::mismatches::{self, Remains};
use super::observers::Observers;
use super::passes::Pass;
use super::relay::Conversation;
use crate::call::{CallEnd, Harness};
use crate::engine::decide::{Decision, Output, RunFacts, decide, failure_under};
use crate::engine::{Engine, Runnable};
use crate::error::{Error, Result};
use crate::language::Language;
use crate::language::trace::{self, Trace};
use crate::model::{CallResult, ExitRule, Invocation, Place, Problem, ProblemLimits, Start, Test};
use crate::results::Mismatch;
use crate::sandbox::{Content, Execution, Job, Limits};
use crate::submission::{Question, SourceFile};
use crate::verdict::Verdict;

/// A program may pass its CPU limit by a tenth, and by at most this, before it is stopped. That
/// shows whether it was close to finishing.
const MAX_OVERRUN: Duration = Duration::from_millis(100);

/// This command takes a folder, and then the command to run there.
const START_IN_FOLDER: [&str; 3] = ["/bin/sh", "-c", r#"cd "$0" && exec "$@""#];

/// Runs one built program on tests of one problem.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    pub program: &'a Runnable,
}

/// How a run ended, what it printed, and what else it lacks.
struct RunEnd<'a> {
    execution: Execution,
    exit_rule: ExitRule,
    mismatches: Vec<Mismatch>,
    memory_fault: Option<Trace>,
    captured: Captured,
    conversation: Option<Conversation<'a>>,
}

impl<'a> Runner<'a> {
    pub fn attempt(self, test: &Test) -> Result<Attempt> {
        self.attempt_within(self.problem.limits, test)
    }

    /// Runs the program on `test`, with `limits` in place of the problem's.
    pub fn attempt_within(self, limits: ProblemLimits, test: &Test) -> Result<Attempt> {
        self.attempt_watched(limits, test, Observers::default())
    }

    pub(super) fn attempt_watched(
        self,
        limits: ProblemLimits,
        test: &Test,
        observers: Observers<'_>,
    ) -> Result<Attempt> {
        let run = |test: &Test, pass: &Pass| self.attempt_pass(limits, test, pass, observers);
        let mut pass = Pass::default();
        let mut attempt = run(test, &pass)?;
        let Some(max) = test.expect.check.checker().and_then(|checker| checker.max_passes) else {
            return Ok(attempt);
        };
        let (mut test, mut number) = (test.clone(), 1);
        while attempt.wants_pass() {
            if number == max {
                let cause = format!("the checker asks for more than the {max} passes that it may");
                return Ok(Attempt { decision: Decision::failed(Verdict::Je, cause), ..attempt });
            }
            (pass, test.run.input) = pass.next()?;
            attempt = run(&test, &pass)?.after(&attempt);
            number += 1;
        }
        attempt.in_pass(number, &test)
    }

    fn attempt_pass(
        self,
        limits: ProblemLimits,
        test: &Test,
        pass: &Pass,
        observers: Observers<'_>,
    ) -> Result<Attempt> {
        let Self { engine, program, .. } = self;
        let limits = engine.host.options.run_limits(limits, program.language());
        let cpu = limits.cpu + (limits.cpu / 10).min(MAX_OVERRUN);
        let watch = observers.memory;
        let wrapper = watch.map_or(&[][..], |watch| &watch.wrapper);
        let mut job = self.wrapped_job(test, Limits { cpu, ..limits }, wrapper);
        observers.equip(&mut job);
        let attempt = self.attempt_job(&job, limits, test, pass, watch)?;
        if needs_fresh_start(&attempt.execution, &attempt.limits) {
            return self.attempt_job(&Job { fork_server: None, ..job }, limits, test, pass, watch);
        }
        Ok(attempt)
    }

    fn attempt_job(
        self,
        job: &Job<'_>,
        limits: Limits,
        test: &Test,
        pass: &Pass,
        watch: Option<&MemoryWatch>,
    ) -> Result<Attempt> {
        let Self { engine, program, .. } = self;
        let call = |checker| CheckerCall { engine, checker, test, pass: Some(pass) };
        let checker = test.expect.check.checker().map(call);
        let interactor = checker.filter(|call| call.checker.interactive);
        let is_unlimited = interactor.as_ref().is_some_and(|call| !call.checker.limits_dialogue);
        let output = if is_unlimited { MAX_DIALOGUE_BYTES } else { limits.output };
        let limits = Limits { output, ..limits };
        let interaction = interactor.map(|interactor| Interaction { interactor, limits });
        let RunEnd { execution, exit_rule, mismatches, memory_fault, captured, conversation } =
            match &interaction {
                Some(interaction) => self.run_in_dialogue(interaction, job, test)?,
                None => self.run_alone(job, test, limits, watch)?,
            };
        let Captured { recording, difference, spool, lacks_file, unmet, terminal, mut notes } =
            captured;
        let out_of_memory = self.reports_no_memory(&execution);
        let failed = failure_under(exit_rule, &execution, &limits, out_of_memory).is_some();

        let is_absent =
            |it: &&Question| !program.folder.iter().any(|dir| dir.join(it.file_name()).is_file());
        let unanswered =
            test.run.question.as_ref().filter(|it| program.is_answers && is_absent(it));
        let output = if let (Some(interaction), Some(conversation)) = (&interaction, &conversation)
        {
            Output::Dialogue(interaction.end(conversation, failed)?)
        } else if failed || unanswered.is_some_and(|question| question.is_optional) {
            Output::Unchecked
        } else if unanswered.is_some() {
            Output::Unmet("no answer to this case was handed in")
        } else if let Some(name) = test.expect.output_file.as_ref().filter(|_| lacks_file) {
            Output::MissingFile(name)
        } else if let Some(summary) = &unmet {
            Output::Unmet(summary)
        } else if let (Some(checker), Some(spool)) = (checker, &spool) {
            Output::Checked(checker.check(spool.stdin())?)
        } else if test.expect.check.comparison().is_some() {
            Output::Compared(difference.as_ref())
        } else {
            Output::Unchecked
        };
        let decision = decide(RunFacts {
            execution: &execution,
            limits: &limits,
            out_of_memory,
            output,
            score_rule: test.expect.score_rule,
            exit_rule,
            mismatch: mismatches.first().map(|mismatch| mismatch.summary.as_str()),
            memory_fault: memory_fault.as_ref().map(|fault| fault.description.as_str()),
        });

        let note = match (&conversation, &test.run.input_file) {
            (Some(conversation), _) => {
                advice(conversation, decision.verdict, &execution, program.language_id())
            }
            (None, Some(name)) if failed => {
                Some(format!("The input is in the file {name}, and stdin is empty."))
            }
            _ => None,
        };
        let dialogue =
            conversation.map(|conversation| conversation.log.transcript.dialogue()).or(terminal);
        if let Some(language) = program.language() {
            engine.builder.check_runtime(language, decision.verdict, limits)?;
        }
        let difference = difference.filter(|_| !lacks_file);
        let (command, about_command) =
            if decision.output_accepted { (None, None) } else { self.launch(&test.run).typed() };
        notes.extend(note.into_iter().chain(about_command));
        Ok(Attempt {
            decision,
            limits,
            execution,
            output: recording,
            lacks_file,
            difference,
            dialogue,
            mismatches,
            memory_fault,
            command,
            notes,
            unit: None,
            has_run: !program.is_answers,
            pass_input: None,
        })
    }

    fn run_in_dialogue<'c>(
        self,
        interaction: &Interaction<'c>,
        job: &Job<'_>,
        test: &Test,
    ) -> Result<RunEnd<'c>> {
        let (conversation, mut execution) = interaction.converse(job.clone())?;
        self.normalise(&mut execution, test);
        Ok(RunEnd {
            execution,
            exit_rule: test.expect.exit,
            mismatches: Vec::new(),
            memory_fault: None,
            captured: Captured { recording: conversation.output.clone(), ..Captured::default() },
            conversation: Some(conversation),
        })
    }

    /// Runs `job`, and looks at what it has left in its working folder, unless it failed.
    fn run_alone(
        self,
        job: &Job<'_>,
        test: &Test,
        limits: Limits,
        watch: Option<&MemoryWatch>,
    ) -> Result<RunEnd<'static>> {
        let (engine, start_in) = (self.engine, self.program.start_in());
        let (mut finished, captured) = capture::run(engine, job, test, start_in)?;
        let folder = self.program.folder.as_deref().unwrap_or(Path::new("."));
        let fault = watch.map(|it| it.fault(&engine.host, &finished, folder)).transpose()?;
        self.normalise(&mut finished.execution, test);
        let remains = Remains { engine, test, finished: &finished, start_in, limits };
        let (mut exit_rule, mut mismatches) = (test.expect.exit, Vec::new());
        if let Start::Call(_) = test.run.start {
            let (end, expected) = (remains.call_end()?, test.expect.call.as_ref());
            if matches!((&end, expected), (Some(CallEnd::Raised(_)), Some(CallResult::Raises(_)))) {
                exit_rule = ExitRule::Any;
            }
            mismatches.extend(mismatches::of_call(expected, end.as_ref(), self.harness()?));
        }
        match failure_under(exit_rule, &finished.execution, &limits, false) {
            None => mismatches.extend(remains.of_texts(captured.spool.as_ref())?),
            Some(_) => mismatches.clear(),
        }
        let (execution, memory_fault) = (finished.execution.clone(), fault.flatten());
        Ok(RunEnd { execution, exit_rule, mismatches, memory_fault, captured, conversation: None })
    }

    /// The script through which the program's functions are called.
    pub fn harness(self) -> Result<&'static Harness> {
        self.program.language().and_then(Harness::of).ok_or_else(|| {
            Error::new("this problem calls functions, which works only in Python and JavaScript")
                .hint("hand in a source file in one of those")
        })
    }

    fn launch(self, run: &'a Invocation) -> Launch<'a> {
        Launch { program: self.program, problem: self.problem, run }
    }

    /// Takes out of `execution` what depends on how the program was started.
    fn normalise(self, execution: &mut Execution, test: &Test) {
        // So a limit means the same for a fork as for a fresh interpreter.
        if let Some(startup) = execution.startup {
            execution.cpu += startup.cpu;
            execution.wall += startup.cpu;
            execution.memory = execution.memory.max(startup.memory);
        }
        normalise_stderr(execution, self.program);
        self.launch(&test.run).restore_signal(execution, &test.expect);
    }

    /// A job that starts the program as `test` says, beside the files that every run is given.
    pub(super) fn job(self, test: &'a Test, limits: Limits) -> Job<'a> {
        self.wrapped_job(test, limits, &[])
    }

    fn wrapped_job(self, test: &'a Test, limits: Limits, wrapper: &[OsString]) -> Job<'a> {
        let asked = test.run.question.iter().filter(|_| self.program.is_answers);
        let args = Vec::from_iter(asked.map(Question::file_name));
        let (run, mut job) = (&test.run, self.program.job(&args, limits));
        let include = self.problem.include(self.program.language_id());
        let included = include.into_iter().flat_map(|include| &include.run_files);
        job.files.extend(included.map(|(name, content)| (name.clone(), Content::Bytes(content))));
        match &run.input_file {
            Some(name) => job.files.push((name.into(), run.input.content())),
            None => job.stdin = run.input.stdin(),
        }
        for (name, content) in own_files(run) {
            job.files.retain(|(other, _)| *other != name);
            job.files.push((name, content));
        }
        let launch = self.launch(run);
        let reserved = launch.reserved_name();
        job.files.retain(|(name, _)| reserved.as_ref().is_none_or(|it| !name.starts_with(it)));
        launch.adapt(&mut job, wrapper);
        // An output that was handed in is not one that the program wrote.
        let created = test.expect.products.iter().filter_map(|product| match &product.place {
            Place::File(name) => Some(name.clone()),
            Place::Stderr => None,
        });
        let output = self.problem.template.expect.output_file.iter().map(PathBuf::from);
        self.add_students_files(&mut job, created.chain(output).chain(reserved));
        job
    }

    /// Moves `job` into a copy of the program's own files, if it has those. The problem's files win,
    /// and none of the `reserved` names is given.
    fn add_students_files(self, job: &mut Job<'a>, reserved: impl Iterator<Item = PathBuf>) {
        let Some(workdir) = &self.program.workdir else { return };
        let start_in = &workdir.start_in;
        job.files.iter_mut().for_each(|(name, _)| *name = start_in.join(&name));
        let reserved = reserved.map(|name| start_in.join(name));
        let taken: Vec<_> =
            job.files.iter().map(|(name, _)| name.clone()).chain(reserved).collect();
        let own =
            workdir.files.iter().filter(|it| !taken.iter().any(|name| it.name.starts_with(name)));
        // On Windows, `Input.txt` is the problem's `input.txt`.
        let content = |file: &'a SourceFile| {
            let is_same = |name: &Path| name.as_os_str().eq_ignore_ascii_case(&file.name);
            let given = job.files.iter().find(|(name, _)| is_same(name));
            (file.name.clone(), given.map_or(workdir.content(file), |(_, content)| *content))
        };
        let own: Vec<_> = own.map(content).collect();
        job.files.extend(own);
        if start_in != Path::new("") {
            let folder = Path::new(".").join(start_in).into_os_string();
            job.files.push((start_in.clone(), Content::Folder));
            job.argv.splice(..0, START_IN_FOLDER.map(Into::into).into_iter().chain([folder]));
        }
    }

    /// Whether the program's runtime wrote to stderr that it ran out of memory.
    fn reports_no_memory(&self, execution: &Execution) -> bool {
        // An executable or a command may be in any language.
        let is_possible = |it: &&Language| self.program.language_id().is_none_or(|id| id == it.id);
        let languages = self.problem.known_languages.iter().filter(is_possible);
        let mut reports = languages.flat_map(|language| &language.out_of_memory);
        let stderr = &execution.stderr;
        !stderr.is_empty()
            && reports.any(|report| memmem::find(stderr, report.as_bytes()).is_some())
    }
}

/// The files that the test itself puts in the working folder.
pub fn own_files(run: &Invocation) -> impl Iterator<Item = (PathBuf, Content<'_>)> {
    let texts =
        run.texts.iter().map(|(name, text)| (name.clone(), Content::Bytes(text.as_bytes())));
    run.files.iter().map(|file| (file.name.clone(), Content::File(&file.path))).chain(texts)
}

/// Takes out of stderr what depends on where and when the program ran. Stack traces then name the
/// student's files, and not our copies of them.
fn normalise_stderr(execution: &mut Execution, program: &Runnable) {
    let (mut rest, mut kept) = (&execution.stderr[..], Vec::new());
    if let Some(folder) = &program.folder {
        let prefix = [folder.as_os_str().as_encoded_bytes(), b"/"].concat();
        while let Some(start) = memmem::find(rest, &prefix) {
            kept.extend(&rest[..start]);
            rest = &rest[start + prefix.len()..];
        }
    }
    kept.extend(rest);
    execution.stderr = trace::without_thread_ids(kept);
}
