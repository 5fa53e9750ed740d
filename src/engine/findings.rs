//! Has the failures of a plan explained, each no more than once.

use super::once::lock;
use super::plan::Plan;
use super::{Attempt, Effort, Findings, Subject};
use crate::results::CaseResult;
use crate::verdict::Verdict;

impl Plan<'_> {
    /// Adds what every failure gets.
    pub(super) fn explain(&self, at: usize, result: &mut CaseResult, run: Option<&Attempt>) {
        let effort = self.scope.effort(at, result.verdict, false);
        if let Some(findings) = effort.and_then(|it| self.findings(at, it, result.verdict, run)) {
            findings.add_to(result);
        }
    }

    /// Which failure comes first is known only at the end, so the run that may be it is kept.
    pub(super) fn keep(&self, at: usize, attempt: Attempt) {
        let verdict = attempt.verdict;
        if self.scope.effort(at, verdict, true) > self.scope.effort(at, verdict, false) {
            let kept = &mut lock(&self.progress).kept;
            if kept.get(&verdict).is_none_or(|(earliest, _)| at < *earliest) {
                kept.insert(verdict, (at, attempt));
            }
        }
    }

    /// Takes a closer look at the first failure of each verdict.
    pub(super) fn explain_firsts(&self, cases: &mut [CaseResult]) {
        let kept = std::mem::take(&mut lock(&self.progress).kept);
        for (at, effort) in self.scope.efforts(cases) {
            let verdict = cases[at].verdict;
            let run = kept.get(&verdict).filter(|(place, _)| *place == at).map(|(_, run)| run);
            if Some(effort) > self.scope.effort(at, verdict, false)
                && let Some(findings) = self.findings(at, effort, verdict, run)
            {
                findings.add_to(&mut cases[at]);
            }
        }
    }

    /// The stored ones, or new ones. A case that was stored without them is run again for them.
    fn findings(
        &self,
        at: usize,
        effort: Effort,
        verdict: Verdict,
        run: Option<&Attempt>,
    ) -> Option<Findings> {
        let (test, key) = self.tests.loaded(at)?;
        let mut settled = {
            let progress = lock(&self.progress);
            let settled = progress.fresh.get(key).or_else(|| progress.stored.get(key));
            settled.filter(|it| it.result.verdict == verdict)?.clone()
        };
        if let Some(known) = settled.findings.remove(&effort) {
            return Some(known);
        }
        let (problem, program) = (self.scope.problem, &*self.program);
        let subject = Subject { engine: self.engine, problem, recipe: &self.recipe, program };
        let again = run.is_none().then(|| self.engine.attempt(problem, program, test));
        let again = again.transpose().ok()?;
        let findings = match run.or(again.as_ref())? {
            run if run.verdict != verdict => Findings::default(),
            run => subject.diagnose(self.scope.explainer?, test, run, effort),
        };
        let mut progress = lock(&self.progress);
        let settled = progress.fresh.entry(key.to_owned()).or_insert(settled);
        settled.findings.insert(effort, findings.clone());
        Some(findings)
    }
}
