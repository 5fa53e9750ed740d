//! One program on one problem, from what was handed in to its result.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use super::attempt::label;
use super::build::{Recipe, language_of};
use super::cache::Key;
use super::diagnosis::{Scope, Settled};
use super::kattis::as_read;
use super::once::lock;
use super::score::{Failures, Score, run_order, score};
use super::{Attempt, Build, Engine, Explain, Runnable, Test};
use crate::error::Result;
use crate::language::stamp;
use crate::problem::{Case, Check, Problem};
use crate::results::{AppliedLimits, CaseResult, GroupResult, ProgramResult};
use crate::submission::{Match, Program};
use crate::units::{KIB, Points, milliseconds};
use crate::verdict::Verdict;

/// How many visible failures of one program keep their evidence, and how many hidden ones.
const DETAILED: [usize; 2] = [3, 1];

/// Another build of the judge may decide otherwise, even under the same version number.
static THIS_JUDGE: LazyLock<String> = LazyLock::new(|| {
    let file = std::env::current_exe().ok().and_then(|path| stamp(&path));
    format!("{} {file:?}", env!("CARGO_PKG_VERSION"))
});

pub struct Task<'a> {
    pub student: Option<String>,
    pub problem: &'a Problem,
    pub program: Match,
}

/// A problem's cases, each read once for all programs, and only when it is needed.
pub struct Tests {
    order: Vec<usize>,
    loaded: Vec<OnceLock<Result<(Test, String)>>>,
}

impl Tests {
    pub fn of(problem: &Problem) -> Self {
        Self {
            order: run_order(problem),
            loaded: problem.cases.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The case at this place and its key, if it has been read.
    pub fn loaded(&self, at: usize) -> Option<(&Test, &str)> {
        self.loaded[at].get()?.as_ref().ok().map(|(test, key)| (test, key.as_str()))
    }
}

/// A task whose program is built. Its steps may be taken by several threads at once.
pub struct Plan<'a> {
    pub(super) engine: &'a Engine,
    task: &'a Task<'a>,
    pub(super) tests: &'a Tests,
    pub(super) program: Arc<Runnable>,
    pub(super) recipe: Recipe,
    pub(super) scope: Scope<'a>,
    /// Under which the results of all its cases are stored, unless they must not be.
    key: Option<String>,
    pub(super) progress: Mutex<Progress<'a>>,
}

pub(super) struct Progress<'a> {
    results: Vec<Option<CaseResult>>,
    failures: Failures<'a>,
    /// By the key of the case's content.
    pub stored: HashMap<String, Settled>,
    pub fresh: HashMap<String, Settled>,
    /// By verdict, the earliest run so far that may get a closer look, with its case's place.
    pub kept: HashMap<Verdict, (usize, Attempt)>,
}

/// What taking a step came to.
#[derive(PartialEq)]
pub enum Step {
    Done,
    /// Other work may have decided it, so it must be taken again while nothing else runs.
    Close,
}

impl Engine {
    /// Builds the program and the checker. A task that ends there gives its result at once.
    pub(super) fn plan<'a>(
        &'a self,
        task: &'a Task<'a>,
        tests: &'a Tests,
        explainer: Option<&'a dyn Explain>,
    ) -> Result<Plan<'a>, Box<ProgramResult>> {
        let ended = |verdict, message| Box::new(self.without_cases(task, verdict, message));
        let program = match &task.program {
            Match::Found(program) => program,
            Match::Missing => return Err(ended(Verdict::Missing, None)),
            Match::Review(cause) => return Err(ended(Verdict::Je, Some(cause.clone()))),
        };
        let fault = |error: crate::error::Error| ended(Verdict::Je, Some(error.to_string()));
        let recipe = self.recipe(program, Some(task.problem)).map_err(fault)?;
        // A checker that does not build is no fault of a program that does not either.
        let key = self.results_key(task.problem, program, &recipe);
        let reusable = key.as_ref().ok().and_then(Option::as_ref);
        let reusable = reusable.filter(|_| self.options.reuse_results);
        let stored = reusable.and_then(|key| self.cache.get(key)).unwrap_or_default();
        let language = language_of(program).and_then(|id| self.languages.get(id));
        let scope = Scope { explainer, problem: task.problem, language };
        if let Some(scored) = self.recall(scope, tests, &stored) {
            return Err(Box::new(self.conclude(task, recipe.fingerprint, scored)));
        }
        let runnable = match self.follow(&recipe).map_err(fault)? {
            Build::Ready(runnable) => runnable,
            Build::Failed(words) => {
                let result = *ended(Verdict::Ce, Some(words));
                return Err(Box::new(ProgramResult { fingerprint: recipe.fingerprint, ..result }));
            }
        };
        let key = key.map_err(fault)?;
        let progress = Mutex::new(Progress {
            results: vec![None; task.problem.cases.len()],
            failures: Failures::new(task.problem, self.options.fail_fast),
            stored,
            fresh: HashMap::new(),
            kept: HashMap::new(),
        });
        Ok(Plan { engine: self, task, tests, program: runnable, recipe, scope, key, progress })
    }

    /// The results, if every case that is not skipped has a stored one, with the findings that are
    /// wanted. The program is then not needed, which matters where a class's builds are too large
    /// for the cache to keep.
    fn recall(
        &self,
        scope: Scope<'_>,
        tests: &Tests,
        stored: &HashMap<String, Settled>,
    ) -> Option<Score> {
        let problem = scope.problem;
        if stored.is_empty() {
            return None;
        }
        let mut results = vec![None; problem.cases.len()];
        let mut failures = Failures::new(problem, self.options.fail_fast);
        for (step, &at) in tests.order.iter().enumerate() {
            let case = &problem.cases[at];
            if failures.skips(step, case.group).is_some() {
                continue;
            }
            let loaded = tests.loaded[at].get_or_init(|| self.load_test(problem, case));
            let (_, key) = loaded.as_ref().ok()?;
            let result = CaseResult { cached: Some(true), ..stored.get(key)?.result.clone() };
            if result.verdict.is_failure() {
                failures.add(step, case.group);
            }
            label(results[at].insert(result), case);
        }
        let mut scored = score(problem, results, self.options.fail_fast);
        for (at, effort) in scope.efforts(&scored.cases) {
            let findings = stored.get(tests.loaded(at)?.1)?.findings.get(&effort)?;
            findings.clone().add_to(&mut scored.cases[at]);
        }
        Some(scored)
    }

    /// Of all that decides a case's result, besides the case.
    fn results_key(
        &self,
        problem: &Problem,
        program: &Program,
        recipe: &Recipe,
    ) -> Result<Option<String>> {
        let limits = self.limits(problem, language_of(&as_read(program, Some(problem))));
        let key = Key::new("results").value((
            &*THIS_JUDGE,
            self.level(),
            &problem.id,
            limits,
            &problem.io,
        ));
        // A ready-made program may be in any language.
        let key = self.languages.iter().fold(key, |key, language| {
            key.value((&language.out_of_memory, &language.sanitize, &language.sanitize_env))
        });
        // A ready-made program's build holds none of the files that it finds in its folder.
        let included =
            problem.package.iter().flat_map(|it| it.includes.values()).flat_map(|it| &it.files);
        let key = included.fold(key, |key, (name, content)| key.value(name).bytes(content));
        let key = match &problem.check {
            Check::Compare(how) => key.value(how),
            Check::Program(checker) => {
                let built = checker.paths().map(|path| Ok(self.tool(path)?.key.clone()));
                let built: Vec<_> = built.collect::<Result<_>>()?;
                let rules = checker.package.as_ref().map(|it| (it.limits, it.keeps_messages));
                key.value((built, checker.protocol, checker.interactive, rules))
            }
        };
        Ok(recipe.key.as_ref().map(|program| key.bytes(program).finish()))
    }

    /// The result of the cases that were settled.
    fn conclude(
        &self,
        task: &Task<'_>,
        fingerprint: Option<String>,
        mut scored: Score,
    ) -> ProgramResult {
        let mut room = DETAILED;
        for case in scored.cases.iter_mut().filter(|case| case.detail.is_some()) {
            let room = &mut room[usize::from(case.hidden)];
            case.detail = case.detail.take().filter(|_| *room > 0);
            *room = room.saturating_sub(1);
        }
        let fault = scored.cases.iter().find(|case| case.verdict == Verdict::Je);
        let message = fault.map(|case| {
            format!("{}, on case {}", case.summary.as_deref().unwrap_or_default(), case.name)
        });
        let message = message.or(scored.note);
        ProgramResult {
            score: scored.total,
            fingerprint,
            groups: scored.groups,
            cases: scored.cases,
            ..self.without_cases(task, scored.verdict, message)
        }
    }

    /// What every result of `task` holds, for one that ends with `verdict` before any case.
    pub fn without_cases(
        &self,
        task: &Task<'_>,
        verdict: Verdict,
        message: Option<String>,
    ) -> ProgramResult {
        let problem = task.problem;
        let program = match &task.program {
            Match::Found(program) => Some(program),
            Match::Missing | Match::Review(_) => None,
        };
        let program = program.map(|program| as_read(program, Some(problem)));
        let language = program.as_deref().and_then(language_of);
        let limits = self.limits(problem, language);
        let score = (verdict != Verdict::Je).then_some(Points::ZERO);
        let groups = problem.groups.iter().zip(problem.group_sizes());
        let groups = groups.filter(|(group, size)| group.listed && *size > 0).map(|(group, _)| {
            GroupResult { name: group.name.clone(), score, max_score: Points::round(group.points) }
        });
        ProgramResult {
            student: task.student.clone(),
            problem: problem.id.clone(),
            program: program.as_ref().map(|program| program.label.clone()),
            language: language.map(str::to_owned),
            verdict,
            score,
            max_score: problem.max_score(),
            unassessed: Points::round(problem.unassessed),
            message,
            limits: Some(AppliedLimits {
                cpu_ms: milliseconds(limits.cpu),
                wall_ms: milliseconds(limits.wall),
                memory_kib: limits.memory.div_ceil(KIB),
                output_kib: limits.output.div_ceil(KIB),
                time_factor: self.time_factor(language),
            }),
            fingerprint: None,
            adjustment: None,
            sources: Vec::new(),
            groups: groups.collect(),
            cases: Vec::new(),
        }
    }
}

impl Plan<'_> {
    pub fn steps(&self) -> usize {
        self.tests.order.len()
    }

    /// Settles the case at this place in the order of running, or leaves it if it is skipped.
    /// `alone` is for the second try at a step that was [`Step::Close`].
    pub fn take(&self, step: usize, alone: bool) -> Step {
        let at = self.tests.order[step];
        let case = &self.task.problem.cases[at];
        if lock(&self.progress).failures.skips(step, case.group).is_some() {
            return Step::Done;
        }
        let loaded =
            self.tests.loaded[at].get_or_init(|| self.engine.load_test(self.task.problem, case));
        let outcome = loaded
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|(test, key)| self.settle(at, case, test, key, alone));
        let (mut result, close) = outcome.unwrap_or_else(|error| {
            let result = CaseResult::bare(&case.name, Verdict::Je, case.hidden);
            (CaseResult { summary: Some(error.to_string()), ..result }, false)
        });
        label(&mut result, case);
        let mut progress = lock(&self.progress);
        if !close && result.verdict.is_failure() {
            progress.failures.add(step, case.group);
        }
        progress.results[at] = Some(result);
        if close { Step::Close } else { Step::Done }
    }

    /// The result, and whether it needs a second run to stand.
    fn settle(
        &self,
        at: usize,
        case: &Case,
        test: &Test,
        key: &str,
        alone: bool,
    ) -> Result<(CaseResult, bool)> {
        let stored = lock(&self.progress).stored.get(key).map(|stored| stored.result.clone());
        if let Some(stored) = stored {
            let mut result = CaseResult { cached: Some(true), ..stored };
            self.explain(at, &mut result, None);
            return Ok((result, false));
        }
        let attempt = self.engine.attempt(self.task.problem, &self.program, test)?;
        let mut result = attempt.result(&case.name, test)?;
        if !alone && attempt.was_disturbed() {
            return Ok((CaseResult::bare(&case.name, Verdict::Je, case.hidden), true));
        } else if !alone && attempt.is_close() {
            return Ok((result, true));
        }
        let mut progress = lock(&self.progress);
        if let Some(first) = progress.results[at].take().filter(|it| it.verdict != Verdict::Je) {
            // The program has shown that it can finish in time.
            if result.verdict == Verdict::Tle && first.verdict != Verdict::Tle {
                result = first;
            }
            result.rerun = true;
        }
        if result.verdict != Verdict::Je {
            let (findings, in_doubt) = (BTreeMap::new(), !attempt.lasts());
            let settled = Settled { result: result.clone(), findings, in_doubt };
            progress.fresh.entry(key.to_owned()).or_insert(settled);
        }
        drop(progress);
        self.explain(at, &mut result, Some(&attempt));
        self.keep(at, attempt);
        Ok((result, false))
    }

    /// Once every step is taken: scores, and stores the new results.
    pub fn finish(&self) -> ProgramResult {
        let results = std::mem::take(&mut lock(&self.progress).results);
        let mut scored = score(self.task.problem, results, self.engine.options.fail_fast);
        self.explain_firsts(&mut scored.cases);
        let mut progress = lock(&self.progress);
        let Progress { stored, fresh, .. } = &mut *progress;
        if let Some(key) = self.key.as_ref().filter(|_| !fresh.is_empty()) {
            stored.extend(fresh.drain());
            stored.retain(|_, settled| !settled.in_doubt);
            self.engine.cache.put(key, stored);
        }
        self.engine.conclude(self.task, self.recipe.fingerprint.clone(), scored)
    }
}
