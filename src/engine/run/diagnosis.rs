//! The hook through which failures are explained, on the workers, and stored with their results.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

use super::attempt::Attempt;
use super::case_loader::CaseLoader;
use super::runner::Runner;
use crate::engine::{Engine, Recipe, Runnable};
use crate::language::Language;
use crate::model::{Problem, Test};
use crate::results::{Basis, CaseResult, Hint, SourceLine, Warning};
use crate::verdict::Verdict;

/// A built program, and the problem that it is judged on.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    pub recipe: &'a Recipe,
    pub program: &'a Runnable,
}

/// What a diagnosis may spend. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Effort {
    /// It may read what the run left.
    Read,
    /// It may run the checker a few times.
    Check,
    /// It may build the program another way, and run that.
    Rebuild,
}

/// Says why a case failed. The engine calls it, and knows nothing of how it works.
pub trait Explain: Sync {
    /// What to spend on the failure of the case at index `case`, or `None` to leave it alone.
    /// `is_first` says that no smaller case that is explained has this verdict.
    fn effort(&self, of: Scope, case: usize, verdict: Verdict, is_first: bool) -> Option<Effort>;

    fn explain(&self, subject: Subject, test: &Test, run: &Attempt, effort: Effort) -> Findings;

    /// Looks at a program as a whole, once it has a result for every case.
    fn review(&self, subject: Subject, cases: Judged) -> Review;

    /// Says why the program of `recipe` does not compile.
    fn unbuilt(&self, engine: &Engine, of: Scope, recipe: &Recipe, message: &str) -> Remarks;

    /// The settings that a review of `results` depends on, for the key under which that is stored.
    fn settings(&self, results: &[CaseResult]) -> String;
}

/// A program's results, with the findings on each failure added, in the order of the cases.
#[derive(Clone, Copy)]
pub struct Judged<'a> {
    pub results: &'a [CaseResult],
    pub(super) loader: &'a CaseLoader<'a>,
}

impl<'a> Judged<'a> {
    /// The same cases, with `results` that further findings were added to.
    pub fn with(self, results: &'a [CaseResult]) -> Self {
        Self { results, ..self }
    }

    /// The indices of the failures, the smallest first.
    pub fn failures(self) -> Vec<usize> {
        let mut order = smallest_first(self.loader.problem, self.results);
        order.retain(|&it| self.results[it].verdict.is_failure());
        order
    }

    /// The test of the case at `index`, unless it cannot be read.
    pub fn test(self, index: usize) -> Option<&'a Test> {
        self.loader.get(index).ok().map(|(test, _)| test)
    }
}

/// What is said of a program as a whole. It never quotes a hidden case.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Remarks {
    pub hint: Option<Hint>,
    pub warnings: Vec<Warning>,
}

/// What a look at all of a program's results has found.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Review {
    pub remarks: Remarks,
    /// Further findings on the cases with these indices. Each replaces its case's hint.
    pub cases: Vec<(usize, Findings)>,
}

impl Review {
    /// Takes in further findings, and adds them to a copy of the `results` that it is about.
    pub fn extend(&mut self, found: Vec<(usize, Findings)>, results: &mut [CaseResult]) {
        found.iter().for_each(|(index, findings)| findings.clone().add_to(&mut results[*index]));
        self.cases.extend(found);
    }

    pub(super) fn add_to(self, results: &mut [CaseResult]) -> Remarks {
        for (index, findings) in self.cases {
            results.get_mut(index).into_iter().for_each(|result| findings.clone().add_to(result));
        }
        self.remarks
    }
}

/// All that a diagnosis can add to a result: neither a verdict nor a score.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Findings {
    pub hint: Option<Hint>,
    pub basis: Basis,
    /// This replaces the result's own summary.
    pub summary: Option<String>,
    pub source: Option<SourceLine>,
    pub notes: Vec<String>,
}

impl Findings {
    pub fn add_to(self, result: &mut CaseResult) {
        (result.hint, result.basis) = (self.hint, self.basis);
        let hinted = result.hint.as_ref().map_or("", |hint| &hint.text);
        let earlier = result.summary.take();
        result.summary = self.summary.or(earlier.clone());
        if let Some(detail) = &mut result.detail {
            let same =
                detail.mismatches.iter_mut().find(|it| Some(&it.summary) == earlier.as_ref());
            if let Some(mismatch) = same.filter(|_| !detail.test.is_empty()) {
                mismatch.summary = result.summary.clone().unwrap_or_default();
            }
            detail.source = self.source.or(detail.source.take());
            detail.notes.retain(|note| !self.notes.contains(note) && !hinted.contains(note));
            detail.notes.extend(self.notes);
        }
    }
}

/// What is known of a program before it is built, which decides the failures to be explained.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub explainer: Option<&'a dyn Explain>,
    pub problem: &'a Problem,
    pub language: Option<&'a Language>,
}

impl Scope<'_> {
    pub fn effort(self, index: usize, verdict: Verdict, is_first: bool) -> Option<Effort> {
        let explainer =
            self.explainer.filter(|_| verdict.is_failure() && verdict != Verdict::Je)?;
        explainer.effort(self, index, verdict, is_first)
    }

    /// The index of each of a program's results that is to be explained, and what to spend on it.
    pub fn efforts(self, cases: &[CaseResult]) -> Vec<(usize, Effort)> {
        let mut seen = HashSet::new();
        let effort = |(index, case): (usize, &CaseResult)| {
            let effort = self.effort(index, case.verdict, !seen.contains(&case.verdict))?;
            seen.insert(case.verdict);
            Some((index, effort))
        };
        let order = smallest_first(self.problem, cases);
        order.into_iter().map(|index| (index, &cases[index])).filter_map(effort).collect()
    }
}

/// Where a failure stands in the order of showing. A small one is the easiest to trace by hand.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    is_hidden: bool,
    is_derived: bool,
    size: u64,
    pub index: usize,
}

pub(super) fn rank(problem: &Problem, index: usize, result: &CaseResult) -> Rank {
    let (case, size) =
        (&problem.cases[index], result.detail.as_ref().map_or(u64::MAX, |it| it.size()));
    Rank { is_hidden: case.hidden, is_derived: case.test.is_derived(), size, index }
}

pub(super) fn smallest_first(problem: &Problem, results: &[CaseResult]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..results.len());
    order.sort_by_cached_key(|&index| rank(problem, index, &results[index]));
    order
}

impl<'a> Subject<'a> {
    pub fn runner(self) -> Runner<'a> {
        Runner { engine: self.engine, problem: self.problem, program: self.program }
    }

    pub fn diagnose(
        self,
        by: &dyn Explain,
        test: &Test,
        run: &Attempt,
        effort: Effort,
    ) -> Findings {
        guarded(|| by.explain(self, test, run, effort))
    }
}

/// Not even a panic in a diagnosis may cost a student a result.
pub(super) fn guarded<T: Default>(diagnose: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(diagnose)).unwrap_or_default()
}
