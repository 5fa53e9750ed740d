//! Runs one unit test in a process of its own, or has a file's tests listed.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::attempt::{Attempt, needs_fresh_start};
use super::diagnosis::Subject;
use super::observers::Observers;
use super::runner::own_files;
use super::unit_failure::{Evidence, Failure};
use crate::check::{CheckerReply, Recording};
use crate::engine::build::{BuiltSuite, Instrument, UnitShop};
use crate::engine::decide::{Output, RunFacts, decide};
use crate::engine::host::unreadable_output;
use crate::error::{Error, Result};
use crate::framework::{About, Ended, Record, Run, Status, Suite};
use crate::language::Language;
use crate::language::trace::{self, Trace};
use crate::layout;
use crate::model::{ExitRule, ProblemLimits, Test, UnitTest};
use crate::sandbox::{Content, Execution, Limits};
use crate::units::MIB;

/// The folder of the harness and the report, in the working folder.
const OWN_FOLDER: &str = ".judge";
const MAX_REPORT_BYTES: u64 = 16 * MIB;

/// What one job of a framework has left.
pub struct UnitRun {
    pub execution: Execution,
    report: String,
    stdout: String,
    stderr: String,
    memory_fault: Option<Trace>,
}

impl UnitRun {
    pub fn ended(&self) -> Ended<'_> {
        let Self { report, stdout, stderr, execution, .. } = self;
        Ended { report, stdout, stderr, exit: execution.exit }
    }
}

/// One test file, built against one program's code.
#[derive(Clone, Copy)]
pub struct SuiteRunner<'a> {
    pub shop: UnitShop<'a>,
    pub test: &'a Test,
    pub unit: &'a UnitTest,
    pub built: &'a BuiltSuite,
}

impl<'a> SuiteRunner<'a> {
    /// Runs the test `id`, or lists the tests. There is no run of a file that did not build.
    pub fn run(
        self,
        id: Option<&str>,
        limits: Limits,
        observers: Observers<'_>,
    ) -> Result<Option<UnitRun>> {
        let Self { shop, unit, built, .. } = self;
        let Some([built_code, built_tests]) = &built.folders else { return Ok(None) };
        let (suite, file) = (shop.with_code(unit, &built.file, built_code), &unit.file.name);
        // A report under a name that is known beforehand could be written by any program.
        let report = format!("{OWN_FOLDER}/{:016x}", RandomState::new().hash_one(file));
        let run = Run { test: id, built: built_tests, report: &report, limits };
        let mut job = shop.tested.framework.job(&shop, suite, run)?;
        let mut files = self.files(suite);
        files.extend(std::mem::take(&mut job.files));
        files.insert(OWN_FOLDER.into(), Content::Folder);
        (job.files, job.limits) = (files.into_iter().collect(), limits);
        job.readable.extend([built_code.clone(), built_tests.clone()]);
        if let Some(server) = &mut job.fork_server {
            server.libraries = shop.tested.libraries_for(unit);
        }
        job.argv.splice(..0, observers.memory.iter().flat_map(|watch| watch.wrapper_of_test()));
        observers.equip(&mut job);
        let host = shop.builder.host();
        let (stdout, finished) = host.capture(&job)?;
        let mut written = Vec::new();
        if let Some(file) = finished.open(Path::new(&report))? {
            file.take(MAX_REPORT_BYTES).read_to_end(&mut written).map_err(unreadable_output)?;
        }
        let watch = observers.memory.filter(|it| it.may_blame(&finished.execution));
        let fault = watch.map(|it| it.fault(host, &finished, built_tests)).transpose()?;
        let mut execution = finished.execution.clone();
        execution.stderr = trace::without_thread_ids(execution.stderr);
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (report, stdout, stderr) = (text(&written), text(&stdout), text(&execution.stderr));
        Ok(Some(UnitRun { execution, report, stdout, stderr, memory_fault: fault.flatten() }))
    }

    /// Has the test decided by its `run`, and by the framework's `record` of that.
    fn conclude(self, run: UnitRun, mut record: Record, limits: Limits) -> Result<Attempt> {
        let UnitRun { execution, stdout, memory_fault, .. } = run;
        let printed = record.stdout.take().unwrap_or(stdout);
        let output = Recording::of(&mut printed.as_bytes(), &mut io::sink());
        let said = format!("{}\n{}", String::from_utf8_lossy(&execution.stderr), record.message);
        let status = record.status;
        let out_of_memory = status != Status::Passed
            && self.shop.language.out_of_memory.iter().any(|report| said.contains(report));
        let credit = record.credit.filter(|it| status == Status::Failed && (0.0..1.0).contains(it));
        let evidence = || Evidence::new(self.shop.tested, self.unit);
        let failure = (status != Status::Passed).then(|| evidence().of_run(record));
        let summary = failure.as_ref().map_or("", |it| &it.summary);
        let outcome = match credit {
            Some(_) => {
                let message = Some(summary.into());
                Output::Checked(Ok(CheckerReply { credit, message, ..Default::default() }))
            }
            None => Output::Tested(status, summary),
        };
        // A framework reports a failed test by its exit code too.
        let is_reported = !matches!(status, Status::Passed | Status::Unfinished);
        let decision = decide(RunFacts {
            out_of_memory,
            exit_rule: if is_reported { ExitRule::Any } else { ExitRule::Success },
            memory_fault: memory_fault.as_ref().map(|fault| fault.description.as_str()),
            ..RunFacts::of_output(&execution, &limits, outcome)
        });
        let mut failure = failure.or((!decision.output_accepted).then(|| evidence().of_test()));
        // A limit or a crash says more than that the test did not end.
        if let Some(mismatch) = failure.as_mut().and_then(|it| it.mismatch.as_mut()) {
            mismatch.summary = decision.summary.clone().unwrap_or_default();
        }
        Ok(Attempt {
            output: output.map_err(unreadable_output)?,
            memory_fault,
            unit: failure,
            ..Attempt::bare(decision, limits, execution)
        })
    }

    /// A fresh interpreter charges a test for the libraries that a server has imported. That is at
    /// most the server's whole start.
    fn may_end_otherwise_afresh(self, run: &UnitRun, limits: &Limits) -> bool {
        let Some(startup) = run.execution.startup else { return false };
        let has_libraries = !self.shop.tested.libraries_for(self.unit).is_empty();
        let cpu = run.execution.cpu + if has_libraries { startup.cpu } else { Duration::ZERO };
        needs_fresh_start(&Execution { cpu, ..run.execution.clone() }, limits)
    }

    /// The working folder. Tests open their data from where they used to be run, so what lies beside
    /// or above a test file is also at the top and in `tests/`. The problem's files win.
    fn files(self, suite: Suite<'a>) -> BTreeMap<PathBuf, Content<'a>> {
        let (language, about) = (self.shop.language, self.shop.tested.framework.about());
        let mut given = BTreeMap::from_iter(own_files(&self.test.run));
        let (code, data): (Vec<_>, Vec<_>) = suite
            .contents()
            .into_iter()
            .partition(|(name, _)| language.is_code(name) || name == suite.file);
        let mut folders = Vec::from_iter(suite.file.ancestors().skip(1));
        folders.pop();
        for folder in folders.into_iter().rev() {
            for (name, content) in &data {
                let Ok(below) = name.strip_prefix(folder) else { continue };
                let is_other_group = |(test, _): &(PathBuf, _)| {
                    below.iter().count() > 1
                        && test.starts_with(folder.join(below.iter().next().unwrap_or_default()))
                };
                let is_students =
                    suite.code.files.contains_key(below) && about.extension.is_empty();
                if !code.iter().any(is_other_group) && !is_students {
                    let names = [below.to_owned(), Path::new(layout::TESTS).join(below)];
                    given.extend(names.map(|name| (name, *content)));
                }
            }
        }
        given.extend(data);
        given.extend(code.into_iter().filter(|_| !about.is_compiled));
        let clashes = |own: &Path| {
            own.starts_with(OWN_FOLDER)
                || given.keys().any(|it| it.starts_with(own) || own.starts_with(it))
        };
        let own = suite.code.contents().into_iter().filter(|(name, _)| !clashes(name));
        let own: Vec<_> = own.collect();
        given.extend(own);
        given
    }
}

impl Subject<'_> {
    /// Runs a unit test in a second build, made as `how` says. `None` if its language has none.
    pub fn instrumented_unit(
        self,
        test: &Test,
        how: Instrument,
        limits: ProblemLimits,
        observers: Observers<'_>,
    ) -> Result<Option<Attempt>> {
        let language = self.recipe.tested.as_ref().and_then(|it| how.applied_to(&it.language));
        language.map(|it| self.unit_attempt(test, Some(&it), limits, observers)).transpose()
    }

    /// Runs a unit test, built as `language` says or else as its framework does.
    pub(super) fn unit_attempt(
        self,
        test: &Test,
        language: Option<&Language>,
        limits: ProblemLimits,
        observers: Observers<'_>,
    ) -> Result<Attempt> {
        let (Some(tested), Some(unit)) = (&self.recipe.tested, test.unit()) else {
            return Err(Error::new("there is no code to test"));
        };
        let shop = self.engine.builder.shop(tested);
        let shop = UnitShop { language: language.unwrap_or(shop.language), ..shop };
        let (framework, options) = (&shop.tested.framework, &self.engine.host.options);
        let mut limits = options.run_limits(limits, self.program.language());
        let About { startup_time, startup_memory, .. } = framework.about();
        let allowance = options.lengthened(startup_time);
        limits.memory = limits.memory.saturating_add(startup_memory);
        let (cpu, wall) = (limits.cpu + allowance, limits.wall + 2 * allowance);
        let built = shop.suite(unit)?;
        let runner = SuiteRunner { shop, test, unit, built: &built };
        let run_by =
            |it: SuiteRunner| it.run(Some(&unit.id), Limits { cpu, wall, ..limits }, observers);
        let mut run = run_by(runner)?;
        if run.as_ref().is_some_and(|it| runner.may_end_otherwise_afresh(it, &limits)) {
            let mut language = shop.language.clone();
            language.fork_server = false;
            run = run_by(SuiteRunner { shop: UnitShop { language: &language, ..shop }, ..runner })?;
        }
        let recorded = run.map(|run| (framework.read_record(run.ended(), &unit.id), run));
        let was_pruned = built.file.first_message.is_some();
        let recorded = recorded.filter(|(it, _)| !(it.status == Status::Absent && was_pruned));
        let Some((mut record, mut run)) = recorded else {
            return Ok(Evidence::new(tested, unit).of_build(&built.file).attempt(limits));
        };
        let startup =
            record.startup_ms.and_then(|ms| Duration::try_from_secs_f64(ms / 1000.0).ok());
        let execution = &mut run.execution;
        execution.cpu = execution.cpu.saturating_sub(startup.unwrap_or(allowance).min(allowance));
        if let Some(stderr) = record.stderr.take().filter(|_| observers.sampling.is_none()) {
            execution.stderr = stderr.into();
        }
        runner.conclude(run, record, limits)
    }
}

impl Failure {
    /// The attempt of a case that could not be built, and so never ran.
    pub(super) fn attempt(self, limits: Limits) -> Attempt {
        let execution = Execution::default();
        let output = Output::Tested(self.status, &self.summary);
        let decision = decide(RunFacts::of_output(&execution, &limits, output));
        Attempt { unit: Some(self), has_run: false, ..Attempt::bare(decision, limits, execution) }
    }
}
