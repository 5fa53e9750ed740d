//! One program on one problem, from its sources to its score.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::attempt::Attempt;
use super::budget::{self, Budget, Timeouts};
use super::case_loader::CaseLoader;
use super::diagnosis::{Effort, Explain, Findings, Rank, Remarks, Scope, Subject, rank};
use super::evidence;
use super::result_store::ResultStore;
use super::review::{self, Reviewer};
use super::watched_file::WatchedFile;
use crate::engine::once::lock;
use crate::engine::score::{Scorer, without_run};
use crate::engine::{Engine, Recipe, Runnable, Score};
use crate::error::{Error, Result};
use crate::language::LibrarySystem;
use crate::model::{Case, Problem};
use crate::results::CaseResult;
use crate::submission::Program;
use crate::text;
use crate::verdict::Verdict;

/// How many of a program's failed runs are kept, so that an identical case which is explained
/// more fully, as a visible one is after a hidden one, need not run.
const KEPT_RUNS: usize = 64;

/// A program to judge on a problem.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub problem: &'a Problem,
    pub program: &'a Program,
}

/// What a task came to.
#[derive(Clone)]
pub struct Judgement {
    /// The score, or else the message of a compile error.
    pub score: Result<Score, String>,
    /// A digest of the program's files, whatever they are called.
    pub fingerprint: Option<String>,
    /// Which of the program's fallbacks was judged, if one was.
    pub fallback: Option<usize>,
    pub remarks: Remarks,
}

/// A task whose program has been read, and not yet built.
pub struct OpenTask<'a> {
    engine: &'a Engine,
    cases: &'a CaseLoader<'a>,
    scope: Scope<'a>,
    recipe: Recipe,
    own_files: Vec<(WatchedFile, String)>,
    /// A checker's failure to build is reported later, so that it does not hide a compile error.
    store: Result<ResultStore>,
}

/// A task once it is known whether its program must run.
pub enum Prepared<'a> {
    /// It has a compile error, or a stored result for every case.
    Done(Judgement),
    ToRun(Box<TaskRun<'a>>),
}

/// A task whose program is built. Each step runs one case, and several threads may take steps.
pub struct TaskRun<'a> {
    engine: &'a Engine,
    cases: &'a CaseLoader<'a>,
    scope: Scope<'a>,
    recipe: Recipe,
    program: Arc<Runnable>,
    /// The program's files that are copied for each run, with their digests.
    own_files: Vec<(WatchedFile, String)>,
    hides_missing: OnceLock<bool>,
    state: Mutex<RunState<'a>>,
}

struct RunState<'a> {
    /// Finishing the task takes this.
    scorer: Option<Scorer<'a>>,
    store: ResultStore,
    timeouts: Timeouts,
    /// Which failure is the smallest is known only at the end. So for each verdict, the smallest run
    /// so far is kept for a closer look.
    smallest: HashMap<Verdict, (Rank, Arc<Attempt>)>,
    /// The first failed runs, by the keys of their cases.
    failed: HashMap<&'a str, Arc<Attempt>>,
    claims: Vec<Claim<'a>>,
}

/// A step that is being taken, and the steps of identical cases that wait for it.
struct Claim<'a> {
    step: usize,
    key: &'a str,
    waiting: Vec<usize>,
}

/// Other work on the machine may have decided a run, so its step must be taken again alone.
pub struct Retry {
    /// The result of the first run, unless that was disturbed.
    first: Option<CaseResult>,
}

impl<'a> OpenTask<'a> {
    pub fn new(
        engine: &'a Engine,
        Task { problem, program }: Task<'a>,
        cases: &'a CaseLoader<'a>,
        explainer: Option<&'a dyn Explain>,
    ) -> Result<Self> {
        let own_files = program.workdir.as_ref().map(|_| program.files()).unwrap_or_default();
        let own_files = own_files.iter().map(|file| WatchedFile::with_digest(&file.path));
        let own_files = own_files.collect::<Result<_>>()?;
        let recipe = engine.builder.recipe(program, problem)?;
        let languages = &problem.known_languages;
        let language = problem.resolve_language(program, languages);
        let language = language.language().and_then(|id| languages.get(id));
        let store = ResultStore::open(engine, cases, &recipe, language);
        // Hints speak of a program.
        let explainer = explainer.filter(|_| !recipe.is_answers);
        let scope = Scope { explainer, problem, language };
        Ok(Self { engine, cases, scope, recipe, own_files, store })
    }

    /// What this task has in common with each that must come to the same judgement. It covers the
    /// names of the program's files, which a result may quote.
    pub fn identity(&self) -> Option<String> {
        let (results, Recipe { fingerprint, fallback, .. }) =
            (self.store.as_ref().ok()?.key()?, &self.recipe);
        Some(format!("{:p} {results} {fingerprint:?} {fallback:?}", self.scope.problem))
    }

    /// Builds the program, unless stored results make that needless.
    pub fn prepare(self) -> Result<Prepared<'a>> {
        let Self { engine, cases, scope, recipe, own_files, store } = self;
        let problem = scope.problem;
        let scorer = || Scorer::new(problem, engine, &cases.order, engine.host.options.fail_fast);
        let done =
            |score, remarks| Prepared::Done(judgement(score, remarks, &recipe, engine, cases));
        let stored = store.as_ref().ok().filter(|store| !store.is_empty());
        if let Some((score, remarks)) =
            stored.and_then(|it| recall(engine, scorer(), scope, cases, it))
        {
            return Ok(done(Ok(score), remarks));
        }
        let program = match engine.builder.build_for_cases(&recipe)? {
            Ok(program) => program,
            Err(message) => {
                let remarks = review::of_compile_error(engine, scope, &recipe, &message);
                return Ok(done(Err(message), remarks));
            }
        };
        // The scorer calls the grader while other workers wait, so that is built now.
        problem.groups.grader().map(|grader| engine.builder.tool(grader)).transpose()?;
        let (timeouts, smallest, failed, claims) = Default::default();
        let state =
            RunState { scorer: Some(scorer()), store: store?, timeouts, smallest, failed, claims };
        Ok(Prepared::ToRun(Box::new(TaskRun {
            engine,
            cases,
            scope,
            recipe,
            program,
            own_files,
            hides_missing: OnceLock::new(),
            state: Mutex::new(state),
        })))
    }
}

/// The score, if every case that is not skipped has a stored result with the findings that are
/// wanted. No build is then needed, which matters where a class's builds outgrow the cache.
fn recall(
    engine: &Engine,
    mut scorer: Scorer<'_>,
    scope: Scope<'_>,
    cases: &CaseLoader<'_>,
    store: &ResultStore,
) -> Option<(Score, Remarks)> {
    let key = |index| cases.get(index).ok().map(|(_, key)| key);
    while let Some(index) = scorer.next_case() {
        scorer.record(index, labelled(store.result(key(index)?)?, &scope.problem.cases[index]));
    }
    let mut score = scorer.finish();
    for (index, effort) in scope.efforts(&score.cases) {
        let result = &mut score.cases[index];
        store.findings(key(index)?, result.verdict)?.get(&effort)?.clone().add_to(result);
    }
    let review = Reviewer::new(engine, scope, store, cases, &score.cases).stored()?;
    let remarks = review.add_to(&mut score.cases);
    Some((score, remarks))
}

/// Names `result` after `case`. A stored result may have been another case's with equal content.
fn labelled(mut result: CaseResult, case: &Case) -> CaseResult {
    result.name.clone_from(&case.name);
    result.hidden = case.hidden;
    if let Some(detail) = &mut result.detail {
        detail.input_path = case.test.run.input.path().map(text::path);
        detail.notes.extend(case.hint.iter().map(|hint| format!("The problem's hint: {hint}")));
    }
    result
}

fn judgement(
    mut score: Result<Score, String>,
    remarks: Remarks,
    recipe: &Recipe,
    engine: &Engine,
    cases: &CaseLoader<'_>,
) -> Judgement {
    score.iter_mut().for_each(|score| evidence::keep(score, cases, &engine.host.options));
    Judgement { score, fingerprint: recipe.fingerprint.clone(), fallback: recipe.fallback, remarks }
}

impl<'a> TaskRun<'a> {
    pub fn steps(&self) -> usize {
        self.cases.order.len()
    }

    /// How many timeouts the step's group has had, if the step is likely to be another.
    pub fn expected_timeout(&self, step: usize) -> Option<usize> {
        lock(&self.state).timeouts.expected(&self.scope.problem.cases[self.cases.order[step]])
    }

    /// Whether the step may be taken now. If an identical case is running, it waits for that.
    pub fn claim(&self, step: usize) -> bool {
        let index = self.cases.order[step];
        // A case that is skipped need not be read.
        let key = (!self.skips(index)).then(|| self.cases.plain_key(index));
        let Some(Ok(key)) = key else { return true };
        let claims = &mut lock(&self.state).claims;
        if let Some(claim) = claims.iter_mut().find(|claim| claim.key == key) {
            claim.waiting.push(step);
            return false;
        }
        claims.push(Claim { step, key, waiting: Vec::new() });
        true
    }

    /// Ends the claim of a step that was taken, and returns the steps that waited for it.
    pub fn release(&self, step: usize) -> Vec<usize> {
        let claims = &mut lock(&self.state).claims;
        claims.extract_if(.., |claim| claim.step == step).flat_map(|claim| claim.waiting).collect()
    }

    fn skips(&self, index: usize) -> bool {
        lock(&self.state).scorer.as_ref().is_none_or(|scorer| scorer.skips(index))
    }

    /// Settles the case at this step of the order of running, unless it is skipped. A step that
    /// returns a retry must be taken once more, with it.
    pub fn take(
        &self,
        step: usize,
        retry: Option<Retry>,
        budget: Option<&Budget>,
    ) -> Option<Retry> {
        let index = self.cases.order[step];
        let case = &self.scope.problem.cases[index];
        if self.skips(index) {
            return None;
        }
        let budget = budget.filter(|_| self.expected_timeout(step).is_some());
        let result = match self.settle(index, retry, budget) {
            Ok(Ok(result)) => result,
            Ok(Err(retry)) => return Some(retry),
            Err(_) if budget.is_some() && self.is_late() => budget::left_out(case),
            Err(error) => without_run(case, Verdict::Je, error.to_string()),
        };
        let mut state = lock(&self.state);
        if result.verdict != Verdict::Skip {
            state.timeouts.note(case, result.verdict);
        }
        state.scorer.as_mut()?.record(index, labelled(result, case));
        None
    }

    fn subject(&self) -> Subject<'_> {
        let Self { engine, scope, recipe, program, .. } = self;
        Subject { engine, problem: scope.problem, recipe, program }
    }

    fn is_late(&self) -> bool {
        self.engine.host.sandbox.check_deadline().is_err()
    }

    /// The result of the case at `index`, or else the retry that it needs. With a `budget`, the
    /// case runs only if that allows it.
    fn settle(
        &self,
        index: usize,
        retry: Option<Retry>,
        budget: Option<&Budget>,
    ) -> Result<Result<CaseResult, Retry>> {
        let (problem, (test, key)) = (self.scope.problem, self.cases.get(index)?);
        if let Some(result) = self.known(key, self.cases.plain_key(index)?) {
            return Ok(Ok(self.explained(index, result, None)));
        }
        let limits = self.engine.host.options.run_limits(problem.limits, self.scope.language);
        if retry.is_none() && budget.is_some_and(|budget| !budget.allows(limits.wall)) {
            return Ok(Ok(budget::left_out(&problem.cases[index])));
        }
        let attempt = self.subject().attempt(test)?;
        let mut result = attempt.result(&problem.cases[index].name, test)?;
        result.missing_library = self.scope.language.and_then(|it| attempt.missing_library(it));
        self.check_unchanged(index)?;
        let result = match retry {
            None if attempt.was_disturbed() => return Ok(Err(Retry { first: None })),
            None if attempt.is_close() => return Ok(Err(Retry { first: Some(result) })),
            None | Some(Retry { first: None }) => result,
            Some(Retry { first: Some(first) }) => {
                // A program that finished in time once has shown that it can.
                let first_stands = result.verdict == Verdict::Tle && first.verdict != Verdict::Tle;
                CaseResult { rerun: true, ..if first_stands { first } else { result } }
            }
        };
        let is_transient =
            attempt.is_transient() || (result.verdict.is_failure() && self.hides_missing());
        if !attempt.broke_down() {
            lock(&self.state).store.add(key, &result, is_transient);
        }
        let result = self.explained(index, result, Some(&attempt));
        self.keep(index, key, &result, Arc::new(attempt));
        Ok(Ok(result))
    }

    /// The result of the case with this `key`, if it takes no run. A case that has just failed by
    /// itself, under `plain_key`, fails alike where a memory checker was to watch it.
    fn known(&self, key: &'a str, plain_key: &str) -> Option<CaseResult> {
        let RunState { store, failed, .. } = &mut *lock(&self.state);
        if key != plain_key
            && let Some(run) = failed.get(plain_key).cloned()
        {
            store.share_failure(plain_key, key);
            failed.insert(key, run);
        }
        store.result(key)
    }

    /// Whether the program would end for want of a package without the runtime's report of that.
    fn hides_missing(&self) -> bool {
        let Some(system) = self.scope.language.and_then(LibrarySystem::of) else { return false };
        let requires = |text: &String| !system.required(text).is_empty();
        *self.hides_missing.get_or_init(|| self.recipe.texts().iter().any(requires))
    }

    /// Fails if a file is no longer the one in the key. A run that has just ended may then have had
    /// the old input and the new answer, so it shows nothing.
    fn check_unchanged(&self, index: usize) -> Result<()> {
        let mut files = self.own_files.iter().chain(self.cases.on_disk(index)?);
        if files.all(|(file, digest)| file.is_unchanged(digest)) {
            return Ok(());
        }
        Err(Error::new("a file changed while it was in use").hint("judge again"))
    }

    /// Scores the task and stores its new results, once every step is taken.
    pub fn finish(&self) -> Judgement {
        let mut state = lock(&self.state);
        let mut score = state.scorer.take().expect("a task is finished once").finish();
        let smallest = std::mem::take(&mut state.smallest);
        drop(state);
        let messages = score.message.into_iter().chain(budget::notice(&score.cases));
        score.message = messages.reduce(|a, b| a + "\n" + &b);
        // The smallest failure with each verdict may be worth more effort than every failure has had.
        for (index, effort) in self.scope.efforts(&score.cases) {
            let verdict = score.cases[index].verdict;
            let kept = smallest.get(&verdict).filter(|(rank, _)| rank.index == index);
            if Some(effort) > self.scope.effort(index, verdict, false)
                && let Some(findings) = self.findings(index, effort, verdict, kept.map(|it| &*it.1))
            {
                findings.add_to(&mut score.cases[index]);
            }
        }
        let store = std::mem::take(&mut lock(&self.state).store);
        let reviewer = Reviewer::new(self.engine, self.scope, &store, self.cases, &score.cases);
        store.save(&self.engine.host);
        let remarks = reviewer.review(self.subject()).add_to(&mut score.cases);
        judgement(Ok(score), remarks, &self.recipe, self.engine, self.cases)
    }

    /// `result`, with the findings that every failure gets.
    fn explained(&self, index: usize, mut result: CaseResult, run: Option<&Attempt>) -> CaseResult {
        if let Some(effort) = self.scope.effort(index, result.verdict, false)
            && let Some(findings) = self.findings(index, effort, result.verdict, run)
        {
            findings.add_to(&mut result);
        }
        result
    }

    /// Keeps a run that may be wanted again: for an identical case, or as the smallest failure.
    fn keep(&self, index: usize, key: &'a str, result: &CaseResult, attempt: Arc<Attempt>) {
        let verdict = attempt.verdict();
        if verdict.is_failure() && verdict == result.verdict {
            let failed = &mut lock(&self.state).failed;
            if failed.len() < KEPT_RUNS {
                failed.insert(key, Arc::clone(&attempt));
            }
        }
        if self.scope.effort(index, verdict, true) > self.scope.effort(index, verdict, false) {
            let rank = rank(self.scope.problem, index, result);
            let smallest = &mut lock(&self.state).smallest;
            if smallest.get(&verdict).is_none_or(|(known, _)| rank < *known) {
                smallest.insert(verdict, (rank, attempt));
            }
        }
    }

    /// The stored findings, or new ones. A case that was stored without them is run again for them.
    fn findings(
        &self,
        index: usize,
        effort: Effort,
        verdict: Verdict,
        run: Option<&Attempt>,
    ) -> Option<Findings> {
        let (test, key) = self.cases.get(index).ok()?;
        if let Some(known) = lock(&self.state).store.findings(key, verdict)?.get(&effort) {
            return Some(known.clone());
        }
        let (subject, kept) = (self.subject(), lock(&self.state).failed.get(key).cloned());
        let run = run.or(kept.as_deref());
        let again = run.is_none().then(|| subject.attempt(test)).transpose().ok()?;
        let findings = match run.or(again.as_ref())? {
            run if run.verdict() != verdict => Findings::default(),
            run => subject.diagnose(self.scope.explainer?, test, run, effort),
        };
        self.check_unchanged(index).ok()?;
        // The deadline may have cut the diagnosis short.
        if !self.is_late() {
            lock(&self.state).store.add_findings(key, effort, findings.clone());
        }
        Some(findings)
    }
}
