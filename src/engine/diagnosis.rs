//! The hook through which failures are explained, on the workers, and stored with their results.

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

use super::{Attempt, Engine, Recipe, Runnable, Test};
use crate::language::Language;
use crate::problem::Problem;
use crate::results::{CaseResult, Hint, SourceLine};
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
    /// Reading what the run left.
    Read,
    /// A few runs of the checker.
    Check,
    /// Another build of the program, and a run of that.
    Rebuild,
}

/// What is known of a failure without the program.
#[derive(Clone, Copy)]
pub struct Failure<'a> {
    pub problem: &'a Problem,
    pub language: Option<&'a Language>,
    /// A place in [`Problem::cases`], if the input is a case.
    pub case: Option<usize>,
    pub verdict: Verdict,
    /// No earlier case that is explained has this verdict.
    pub is_first: bool,
}

pub trait Explain: Sync {
    /// What to spend on it, or nothing to leave it alone.
    fn effort(&self, failure: Failure<'_>) -> Option<Effort>;

    fn explain(&self, of: Subject<'_>, test: &Test, attempt: &Attempt, effort: Effort) -> Findings;
}

/// All that a diagnosis can add to a result: neither a verdict nor a score.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Findings {
    pub hint: Option<Hint>,
    /// In place of the result's own.
    pub summary: Option<String>,
    pub source: Option<SourceLine>,
    pub notes: Vec<String>,
}

impl Findings {
    pub fn add_to(self, result: &mut CaseResult) {
        result.hint = self.hint;
        let hinted = result.hint.as_ref().map_or("", |hint| &hint.text);
        result.summary = self.summary.or(result.summary.take());
        if let Some(detail) = &mut result.detail {
            detail.source = self.source;
            detail.notes.retain(|note| !self.notes.contains(note) && !hinted.contains(note));
            detail.notes.extend(self.notes);
        }
    }
}

/// A case's result as it is stored. The findings lie beside it, since whether they may be shown
/// depends on the case and the flags, and not on the content that it is stored under.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Settled {
    pub result: CaseResult,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub findings: BTreeMap<Effort, Findings>,
    /// It may be the machine's doing, and so is not to be stored.
    #[serde(skip)]
    pub in_doubt: bool,
}

/// Which failures of one program are to be explained.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub explainer: Option<&'a dyn Explain>,
    pub problem: &'a Problem,
    pub language: Option<&'a Language>,
}

impl Scope<'_> {
    pub fn effort(self, at: usize, verdict: Verdict, is_first: bool) -> Option<Effort> {
        let Self { explainer, problem, language } = self;
        let explainer = explainer.filter(|_| verdict.is_failure() && verdict != Verdict::Je)?;
        explainer.effort(Failure { problem, language, case: Some(at), verdict, is_first })
    }

    /// For all of a program's results: the places of those to explain, and what to spend on each.
    pub fn efforts(self, cases: &[CaseResult]) -> Vec<(usize, Effort)> {
        let mut seen = HashSet::new();
        let effort = |(at, case): (usize, &CaseResult)| {
            let effort = self.effort(at, case.verdict, !seen.contains(&case.verdict))?;
            seen.insert(case.verdict);
            Some((at, effort))
        };
        cases.iter().enumerate().filter_map(effort).collect()
    }
}

impl Subject<'_> {
    /// Not even a panic in a diagnosis may cost a student a result.
    pub fn diagnose(
        self,
        explainer: &dyn Explain,
        test: &Test,
        attempt: &Attempt,
        effort: Effort,
    ) -> Findings {
        let explain = || explainer.explain(self, test, attempt, effort);
        catch_unwind(AssertUnwindSafe(explain)).unwrap_or_default()
    }
}
