//! Runs the author's accepted solutions as a control, to learn which cases are sound on this machine.
//!
//! Whoever runs the judge reads what is said here, so it quotes nothing that a solution printed.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::{self, Engine, Task};
use crate::language::{Language, LibrarySystem};
use crate::model::{Problem, Role};
use crate::results::CaseResult;
use crate::submission::Program;
use crate::text;
use crate::verdict::Verdict;

/// Something at which a program can fail.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Build,
    /// The case with this index.
    Case(usize),
}

/// How a program did at one step. A control has `SKIP` where there was no time to try it, and `JE`
/// where it cannot be judged here.
#[derive(Clone)]
pub struct StepResult {
    pub verdict: Verdict,
    /// The library that it reported as absent.
    pub library: Option<String>,
}

/// The accepted solutions of one problem.
pub struct Controls<'a> {
    engine: &'a Engine,
    pub problem: &'a Problem,
    pub programs: Vec<Program>,
}

impl Step {
    /// An accepted solution may fail a case whose group forgives that, or counts for nothing.
    pub fn must_be_passed(self, problem: &Problem) -> bool {
        let (Self::Case(index), tree) = (self, &problem.groups) else { return true };
        let mut groups = tree.ancestors(problem.cases[index].group);
        !groups.any(|id| tree[id].forgives_failure() || tree[id].ignored)
    }

    pub fn case_name(self, problem: &Problem) -> Option<&String> {
        if let Self::Case(index) = self { Some(&problem.cases[index].name) } else { None }
    }
}

impl StepResult {
    fn bare(verdict: Verdict) -> Self {
        Self { verdict, library: None }
    }

    pub fn of_build(language: Option<&Language>, message: &str) -> Self {
        let library = language.and_then(LibrarySystem::of).and_then(|it| it.reported(message));
        Self { verdict: Verdict::Ce, library }
    }

    pub fn of_case(case: &CaseResult) -> Self {
        Self { verdict: case.verdict, library: case.missing_library.clone() }
    }

    /// Why a control with this result says nothing about the case, if that is so.
    fn why_useless(&self) -> Option<String> {
        match (&self.library, self.verdict) {
            (Some(name), _) => Some(format!("needs {name}, which is not installed")),
            (None, Verdict::Ce) => Some("does not compile here".into()),
            (None, Verdict::Je) => Some("cannot be judged here".into()),
            _ => None,
        }
    }
}

impl<'a> Controls<'a> {
    pub fn of(engine: &'a Engine, problem: &'a Problem) -> Self {
        let languages = &problem.known_languages;
        let accepted = problem.solutions.iter().filter(|it| it.role == Some(Role::Accepted));
        let opened = accepted.filter_map(|solution| solution.program.open(languages).ok());
        let programs = opened.map(|it| problem.resolve_language(&it, languages).into_owned());
        Self { engine, problem, programs: programs.collect() }
    }

    /// How `program` does at each of the steps. If it does not compile, that is its result at each.
    pub fn run(&self, program: &Program, mut steps: BTreeSet<Step>) -> BTreeMap<Step, StepResult> {
        let host = &self.engine.host;
        let mut results = BTreeMap::new();
        // A failure may skip later cases, so those get another round without it.
        while !steps.is_empty() {
            let mut round = self.round(program, &steps);
            let is_late = host.sandbox.check_deadline().is_err();
            round.retain(|step, it| {
                let was_cut_short = it.verdict == Verdict::Je && is_late;
                it.verdict != Verdict::Skip && !was_cut_short && steps.remove(step)
            });
            if round.is_empty() {
                break;
            }
            results.append(&mut round);
        }
        let untried = steps.into_iter().filter(|_| host.options.deadline.is_some());
        results.extend(untried.map(|step| (step, StepResult::bare(Verdict::Skip))));
        results
    }

    fn round(&self, program: &Program, steps: &BTreeSet<Step>) -> BTreeMap<Step, StepResult> {
        let all = self.problem.cases.iter().enumerate().map(|(at, case)| (Step::Case(at), case));
        let (asked, cases): (Vec<_>, Vec<_>) = all
            .filter(|(step, _)| steps.contains(step))
            .map(|(it, case)| (it, case.clone()))
            .unzip();
        // What students may hand in is no rule for the author.
        let (languages, max_source_bytes, forbid) = Default::default();
        let problem =
            &Problem { cases, languages, max_source_bytes, forbid, ..self.problem.clone() };
        let judged = engine::judge(self.engine, &[Task { problem, program }], None, &|_| {}).pop();
        let at_each = |result: StepResult| steps.iter().map(|&it| (it, result.clone())).collect();
        match judged.and_then(Result::ok).map(|judgement| judgement.score) {
            Some(Ok(score)) => {
                let ran = asked.into_iter().zip(score.cases.iter().map(StepResult::of_case));
                ran.chain([(Step::Build, StepResult::bare(Verdict::Ac))]).collect()
            }
            Some(Err(message)) => {
                let language = program.language().and_then(|id| problem.known_languages.get(id));
                at_each(StepResult::of_build(language, &message))
            }
            None => at_each(StepResult::bare(Verdict::Je)),
        }
    }

    /// Tries every case, and says which of them no control passes, or why no control runs at all.
    pub fn warning(&self) -> Option<String> {
        let problem = self.problem;
        let all = (0..problem.cases.len()).map(Step::Case);
        let mut open = BTreeSet::from_iter(all.filter(|step| step.must_be_passed(problem)));
        let (mut unsound, mut any_ran) = (BTreeMap::new(), false);
        let is_unreadable = self.programs.is_empty() && problem.reference().is_some();
        let mut why_useless = is_unreadable.then(|| "cannot be read as a program".to_owned());
        for program in &self.programs {
            let results = self.run(program, open.clone());
            for (step, result) in results.into_iter().filter(|it| it.1.verdict != Verdict::Skip) {
                if let Some(why) = result.why_useless() {
                    why_useless.get_or_insert(why);
                    continue;
                }
                any_ran = true;
                match result.verdict {
                    Verdict::Ac => _ = open.remove(&step),
                    verdict => _ = unsound.entry(step).or_insert(verdict),
                }
            }
        }
        let unsound = unsound.iter().filter(|(step, _)| open.contains(step));
        let cases = text::list(unsound.filter_map(|(step, verdict)| {
            Some(format!("{} ({})", step.case_name(problem)?, verdict.description()))
        }));
        let finding = match why_useless.filter(|_| !any_ran) {
            Some(why) => format!("{why}, so a faulty case would go unnoticed"),
            None if cases.is_empty() => return None,
            None => format!("fails {cases}"),
        };
        Some(format!("the reference solution of {} {finding}; {}", problem.id, self.advice()))
    }

    pub fn advice(&self) -> String {
        format!("`judge verify {}` shows more", text::shell_words([&self.problem.id]))
    }
}
