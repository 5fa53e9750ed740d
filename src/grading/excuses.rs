//! Withholds the score of a program whose lost points may be the machine's or the problem's fault.
//!
//! A failure is excused if the case is unsound, as the controls show, or if a library is absent.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::ptr;

use super::control::{Controls, Step, StepResult};
use super::entry::{Entry, withhold_score};
use super::libraries::Libraries;
use super::unbuilt;
use crate::engine::{self, Engine};
use crate::language::{Language, LibrarySystem};
use crate::model::Problem;
use crate::results::{CaseResult, ProgramResult};
use crate::submission::Program;
use crate::text;
use crate::units::Points;
use crate::verdict::Verdict;

/// A program that failed somewhere, with what the controls have shown so far.
struct FailedProgram<'a, 'r> {
    problem: &'a Problem,
    result: &'r mut ProgramResult,
    language: Option<&'a Language>,
    /// The student's files that the problem does not take. None of them is a library.
    left_out: Vec<PathBuf>,
    failures: BTreeMap<Step, StepResult>,
    /// How the controls did at each of those steps that they must pass.
    controls: BTreeMap<Step, Vec<StepResult>>,
}

/// Turns into `JE` each of `results` whose score a fault that is not the student's may have lowered.
/// Returns a warning for each problem whose controls fail, by its id.
pub fn apply(
    engine: &Engine,
    entries: &[Entry<'_>],
    results: &mut [ProgramResult],
) -> BTreeMap<String, String> {
    let judged = entries.iter().zip(&mut *results);
    let failed = judged.filter_map(|(entry, result)| FailedProgram::of(entry, result));
    let (mut remaining, mut by_problem) = (Vec::from_iter(failed), Vec::new());
    while let Some(problem) = remaining.first().map(|program| program.problem) {
        let programs = remaining.extract_if(.., |program| ptr::eq(program.problem, problem));
        by_problem.push((Controls::of(engine, problem), Vec::from_iter(programs)));
    }
    // Time may run out, so each problem first has its turn with one step of each program.
    let first_turn = engine.host.options.deadline.map(|_| 1);
    for most_steps in first_turn.into_iter().chain([usize::MAX]) {
        for (controls, programs) in &mut by_problem {
            consult(controls, programs, most_steps);
        }
    }
    let mut libraries = Libraries::new(engine);
    // What one program shows to be a library is then one for all.
    let programs = by_problem.iter().flat_map(|(_, programs)| programs);
    libraries.known = programs.flat_map(|it| it.lacked(&libraries).into_values()).collect();
    let mut at_fault = Vec::new();
    for (controls, programs) in by_problem {
        let has_failed =
            controls.programs.is_empty() || programs.iter().any(FailedProgram::has_failed_control);
        programs.into_iter().for_each(|program| program.settle(engine, &controls, &libraries));
        at_fault.extend(has_failed.then_some(controls));
    }
    let judged = entries.iter().zip(results).filter(|(entry, _)| !is_authors(entry));
    unbuilt::excuse(engine, &libraries, judged.collect());
    at_fault.iter().filter_map(|it| Some((it.problem.id.clone(), it.warning()?))).collect()
}

/// Runs each control on the steps that none has passed yet, of the programs that it speaks for.
fn consult(controls: &Controls<'_>, programs: &mut [FailedProgram<'_, '_>], most_steps: usize) {
    for control in &controls.programs {
        let asked_by = |program: &FailedProgram<'_, '_>| {
            // A language has its own driver, flags and speed, so a control in it knows best.
            let is_alike = |it: &Program| it.language() == program.result.language.as_deref();
            let has_own = controls.programs.iter().any(is_alike);
            let is_shared = |step: Step| step != Step::Build || program.problem.build.is_some();
            let speaks_on = |step: Step| is_alike(control) || (is_shared(step) && !has_own);
            let steps = program.controls.keys().copied();
            steps.filter(|&it| speaks_on(it) && !program.is_sound(it)).take(most_steps).collect()
        };
        let asked: Vec<Vec<Step>> = programs.iter().map(asked_by).collect();
        let results = controls.run(control, asked.iter().flatten().copied().collect());
        for (program, steps) in programs.iter_mut().zip(asked) {
            for step in steps {
                program.controls.entry(step).or_default().extend(results.get(&step).cloned());
            }
        }
    }
}

impl<'a, 'r> FailedProgram<'a, 'r> {
    fn of(entry: &Entry<'a>, result: &'r mut ProgramResult) -> Option<Self> {
        if result.score.is_none() || result.verdict == Verdict::Ac || is_authors(entry) {
            return None;
        }
        let problem = entry.problem;
        let language = result.language.as_deref().and_then(|id| problem.known_languages.get(id));
        let failed = result.cases.iter().enumerate().filter(|(_, case)| case.verdict.is_failure());
        let mut failures: BTreeMap<_, _> =
            failed.map(|(index, case)| (Step::Case(index), StepResult::of_case(case))).collect();
        let was_built = language.map_or(problem.build.is_some(), |it| problem.allows(&it.id));
        if result.is_unbuilt() && was_built {
            failures.insert(Step::Build, StepResult::of_build(language, result.trimmed_message()));
        }
        let controlled = failures.keys().filter(|step| step.must_be_passed(problem));
        let controls = controlled.map(|&step| (step, Vec::new())).collect();
        let left_out = entry.alternatives.iter().flat_map(|all| all.left_out.clone()).collect();
        (!failures.is_empty()).then_some(Self {
            problem,
            result,
            language,
            left_out,
            failures,
            controls,
        })
    }

    fn is_sound(&self, step: Step) -> bool {
        self.controls[&step].iter().any(|control| control.verdict == Verdict::Ac)
    }

    fn has_failed_control(&self) -> bool {
        let mut unsound = self.controls.iter().filter(|(step, _)| !self.is_sound(**step));
        unsound.any(|(_, results)| results.iter().any(|it| it.verdict != Verdict::Skip))
    }

    fn passes_no_case(&self) -> bool {
        self.result.cases.iter().all(|case| case.verdict != Verdict::Ac)
    }

    /// The result of a control that excuses the program's failure at `step`.
    fn excuse(&self, step: Step) -> Option<&StepResult> {
        let (own, controls) = (&self.failures[&step], self.controls.get(&step)?);
        let fails_alike = |other: &Step| self.failures[other].verdict == own.verdict;
        let excuses = |control: &&StepResult| match control.verdict {
            _ if control.library.is_some() => control.library == own.library,
            // With no time for this case, one sound case that it fails alike speaks against it.
            Verdict::Skip => !self.controls.keys().any(|it| self.is_sound(*it) && fails_alike(it)),
            Verdict::Ce | Verdict::Je | Verdict::Tle | Verdict::Mle => {
                control.verdict == own.verdict
            }
            // A faulty input or an absent file can make another program fail in any way.
            _ => true,
        };
        controls.iter().find(excuses).filter(|_| !self.is_sound(step))
    }

    /// The verdict of a control at each step at which that excuses the program. One that passes no
    /// case, and fails a sound one, is plainly wrong and has no excuse.
    fn unsound(&self) -> BTreeMap<Step, Verdict> {
        let steps = self.controls.keys();
        let unsound =
            BTreeMap::from_iter(steps.filter_map(|&it| Some((it, self.excuse(it)?.verdict))));
        let is_plainly_wrong = self.passes_no_case() && unsound.len() < self.controls.len();
        if is_plainly_wrong { BTreeMap::new() } else { unsound }
    }

    /// The library for want of which the program failed, at each step at which it did.
    fn lacked(&self, libraries: &Libraries<'_>) -> BTreeMap<Step, String> {
        let Some(language) = self.language else { return BTreeMap::new() };
        let lacks = |name: &String| {
            let is_it = |file: &PathBuf| {
                file.with_extension("").iter().any(|it| it == &**name) || file.ends_with(name)
            };
            !self.left_out.iter().any(is_it)
                && libraries.lacks(self.problem, self.result.judged.as_ref(), language, name)
        };
        // A program that catches the error reports nothing, and fails everywhere.
        let fails_every_run = self.passes_no_case() && !self.result.is_unbuilt();
        let required =
            fails_every_run.then(|| Libraries::required(self.problem, self.result, language));
        let unreported = required.into_iter().flatten().find(lacks);
        let at = |(&step, failure): (&Step, &StepResult)| {
            let control_lacks_it = self.excuse(step).is_some_and(|it| it.library.is_some());
            let reported = failure.library.clone().filter(|name| control_lacks_it || lacks(name));
            Some((step, reported.or(unreported.clone())?))
        };
        self.failures.iter().filter_map(at).collect()
    }

    fn settle(self, engine: &Engine, controls: &Controls<'_>, libraries: &Libraries<'_>) {
        let (lacked, unsound) = (self.lacked(libraries), self.unsound());
        if !self.may_have_lost_to(engine, &lacked.keys().chain(unsound.keys()).copied().collect()) {
            return;
        }
        let cause = match lacked.is_empty() {
            true => control_cause(controls, &unsound),
            false => self.library_cause(&lacked),
        };
        let result = self.result;
        withhold_score(result, cause);
        result.missing_library = lacked.into_values().next();
    }

    /// Whether the program might do better without the `excused` failures. It cannot where its own
    /// failures lose the same points, as in a group that is all or nothing.
    fn may_have_lost_to(&self, engine: &Engine, excused: &BTreeSet<Step>) -> bool {
        let ProgramResult { score, max_score, cases, .. } = &*self.result;
        let best_total = |passed: &BTreeSet<Step>| {
            let cases = cases.iter().enumerate().map(|(index, case)| {
                match case.verdict == Verdict::Skip || passed.contains(&Step::Case(index)) {
                    true => CaseResult::bare(&case.name, Verdict::Ac, case.hidden),
                    false => case.clone(),
                }
            });
            engine::total(engine, self.problem, cases)
        };
        // Where there are no points to lose, as on the samples alone, the verdict is what counts.
        let has_lost = *score < Some(*max_score) || *max_score == Points::ZERO;
        has_lost
            && !excused.is_empty()
            && (excused.len() == self.failures.len()
                || best_total(excused) != best_total(&BTreeSet::new()))
    }

    fn library_cause(&self, lacked: &BTreeMap<Step, String>) -> String {
        // What a program says on a hidden case must not choose the words of its feedback.
        let is_hidden = |step| matches!(step, Step::Case(index) if self.result.cases[index].hidden);
        let visible = lacked.iter().find(|(step, _)| !is_hidden(**step));
        let library = match visible.zip(self.language.and_then(LibrarySystem::of)) {
            Some(((_, name), system)) => format!("the {} {name}", system.noun(name)),
            None => "a library".to_owned(),
        };
        let score = self.result.score.unwrap_or(Points::ZERO);
        format!(
            "the program needs {library}, which is not installed here; install it and judge again. \
             If the program had to do without it, or to bring it along, it earns {score}"
        )
    }
}

/// Why there is no score, given the controls' verdicts at the `unsound` steps.
fn control_cause(controls: &Controls<'_>, unsound: &BTreeMap<Step, Verdict>) -> String {
    let Some(&verdict) = unsound.values().find(|it| **it != Verdict::Skip) else {
        return "the time for judging ran out before the reference solution was tried on the cases \
                that the program failed; judge it again with more time"
            .into();
    };
    let alike = unsound.iter().filter(|(_, other)| **other == verdict);
    let cases = text::list(alike.filter_map(|(step, _)| step.case_name(controls.problem)));
    let failure = match verdict {
        Verdict::Ce => "does not compile here either".to_owned(),
        _ => format!("fails {cases} too ({})", verdict.description()),
    };
    let suspect = match verdict {
        Verdict::Ce if controls.problem.build.is_some() => {
            "the problem's [build] command or its included files may be at fault"
        }
        Verdict::Ce => "the problem's included files or the compiler's flags may be at fault",
        Verdict::Wa => "the input, the expected output or the checker may be wrong",
        Verdict::Tle => "this machine may be too slow for the limit, which --time-factor raises",
        Verdict::Mle | Verdict::Ole => "the limit may be too low",
        _ => "the case, the problem's included files or this machine may be at fault",
    };
    format!("the reference solution {failure}, so {suspect}; {}", controls.advice())
}

/// Whoever judges one of the problem's own solutions, as `verify` does, wants its own verdict.
fn is_authors(entry: &Entry<'_>) -> bool {
    let Some(program) = entry.found().filter(|_| entry.student.is_none()) else { return false };
    let paths = entry.problem.solutions.iter().filter_map(|it| it.program.path.canonicalize().ok());
    let files = Vec::from_iter(program.files().iter().filter_map(|it| it.path.canonicalize().ok()));
    paths.into_iter().any(|solution| files.iter().any(|file| file.starts_with(&solution)))
}
