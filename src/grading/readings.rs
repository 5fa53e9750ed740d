//! Judges each entry's first choice, and then the other readings of those that lost points.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::cursory::{self, Cursory};
use super::entry::{Conclusion, Entry, Merit, Outcome};
use super::libraries::Libraries;
use super::weighing::{self, Trial, Weighing};
use crate::engine::{self, Engine, Explain, Judgement, Progress, Task};
use crate::error::Result;
use crate::load::Course;
use crate::model::{Place, Problem, Test};
use crate::submission::{CaseFiles, Match, Program, Way};
use crate::verdict::Verdict;

/// The rounds of judging for one list of entries.
pub struct Rounds<'a> {
    pub engine: &'a Engine,
    pub course: &'a Course,
    pub entries: &'a [Entry<'a>],
    pub explainer: Option<&'a dyn Explain>,
    /// Whether a program is also tried on the problems that it is not named for. That can only
    /// lead to a review.
    pub tries_other_problems: bool,
    /// Progress names an entry by its index, and counts the cases of first choices alone.
    pub on_progress: &'a (dyn Fn(Progress) + Sync),
}

impl<'a> Rounds<'a> {
    /// What each entry comes to.
    pub fn outcomes(&self) -> Vec<Outcome> {
        let (mut entries, mut files) = (self.entries.to_vec(), HashMap::new());
        for Entry { problem, alternatives, .. } in &mut entries {
            let Some(all) = alternatives else { continue };
            let files = files.entry(problem.id.clone()).or_insert_with(|| case_files(problem));
            if let Some(fitted) = files.fit(all) {
                *all = Arc::new(fitted);
            }
        }
        Rounds { entries: &entries, ..*self }.weigh_all()
    }

    fn weigh_all(&self) -> Vec<Outcome> {
        let firsts = self.first_choices();
        let trials = firsts.iter().enumerate().flat_map(|(index, first)| self.trials(index, first));
        let mut trials: Vec<_> = trials.collect();
        let earners =
            firsts.iter().zip(self.entries).filter(|(it, _)| it.merit() != Some(Merit::NOTHING));
        let named = earners.filter_map(|(_, entry)| entry.alternatives.as_ref()?.named.first());
        let earners: HashSet<_> = named.map(|candidate| &candidate.path).collect();
        trials.retain(|it| {
            it.reading.way != Way::OtherProblems || !earners.contains(&it.candidate.path)
        });
        self.screen(&mut trials);
        trials.retain(|trial| !self.answers_ungraded_problem(trial));
        let task = |it: &Trial<'a>| (it.entry, self.entries[it.entry].problem, &it.reading.program);
        let cursory = self.explainer.map(Cursory);
        let cursory = cursory.as_ref().map(|it| it as &dyn Explain);
        let judgements = self.judge(trials.iter().map(task).collect(), cursory, false);
        let mut tried = trials.into_iter().zip(judgements).peekable();
        let libraries = Libraries::new(self.engine);
        let weigh = |(index, first): (usize, _)| {
            let own = std::iter::from_fn(|| tried.next_if(|(trial, _)| trial.entry == index));
            let own = own
                .map(|(trial, judgement)| {
                    trial.judged(judgement, self.entries[index].problem, &libraries)
                })
                .collect();
            let entry = &self.entries[index];
            Weighing::new(index, entry, first, own, &entry.problem.known_languages)
        };
        let mut outcomes = weighing::conclude(firsts.into_iter().enumerate().map(weigh).collect());
        self.explain_adopted(&mut outcomes);
        outcomes
    }

    /// Explains in full each reading that has taken the place of a first choice.
    fn explain_adopted(&self, outcomes: &mut [Outcome]) {
        let adopted = outcomes.iter_mut().enumerate().filter(|_| self.explainer.is_some());
        let adopted = adopted.filter_map(|(index, it)| Some((index, it.unexplained.take()?)));
        let adopted = Vec::from_iter(adopted);
        let tasks = adopted.iter().map(|(index, it)| (*index, self.entries[*index].problem, it));
        let judgements = self.judge(tasks.collect(), self.explainer, false);
        for ((index, _), judgement) in adopted.iter().zip(judgements) {
            if let Ok(judgement) = judgement {
                cursory::complete(&mut outcomes[*index], judgement);
            }
        }
    }

    fn first_choices(&self) -> Vec<Outcome> {
        let absent = self.entries.iter().filter(|entry| entry.found().is_none());
        (self.on_progress)(Progress::Advanced(absent.map(|it| it.problem.cases.len()).sum()));
        let found = self.entries.iter().enumerate();
        let found = found.filter_map(|(index, it)| Some((index, it.problem, it.found()?)));
        let mut judgements = self.judge(found.collect(), self.explainer, true).into_iter();
        let outcome = |entry: &Entry<'_>| match &entry.program {
            Match::Found(program) => Outcome::judged(program, judgements.next().expect("one each")),
            Match::Missing => Conclusion::Missing.into(),
            Match::Review(reason) => Conclusion::Review(reason.clone()).into(),
        };
        self.entries.iter().map(outcome).collect()
    }

    /// The readings that are worth trying for the entry at `index`, whose first choice came to
    /// `first`.
    fn trials(&self, index: usize, first: &Outcome) -> Vec<Trial<'a>> {
        let (entry, languages) =
            (&self.entries[index], &self.entries[index].problem.known_languages);
        let Some(all) = entry.alternatives.as_deref() else { return Vec::new() };
        let is_settled = first.is_settled(entry.problem);
        if matches!(entry.program, Match::Review(_)) || (is_settled && all.named.len() < 2) {
            return Vec::new();
        }
        let built_as_named =
            first.fallback.is_none() && matches!(first.conclusion, Conclusion::Scored(_));
        let is_worth_trying = |Trial { candidate, reading, is_named, .. }: &Trial<'_>| {
            let language = reading.program.language();
            let has_driver = entry.problem.include(language).is_some();
            let is_script =
                language.and_then(|id| languages.get(id)).is_some_and(|it| it.is_script());
            match reading.way {
                _ if candidate.is_library && !is_named && !has_driver => false,
                // Many an IDE writes a `CMakeLists.txt` unasked, and CMake is slow.
                _ if reading.is_by_cmake() && matches!(first.conclusion, Conclusion::Scored(_)) => {
                    false
                }
                // The problem's driver would be no part of what a Makefile builds.
                Way::Makefile => !has_driver && !candidate.is_library,
                Way::OtherSources => !built_as_named,
                Way::ForDriver => has_driver,
                // A program that is too slow has found its files, and would take as long again.
                Way::LostFolders => {
                    !matches!(&first.conclusion, Conclusion::Scored(it) if it.verdict == Verdict::Tle)
                }
                Way::Part => has_driver || is_script,
                Way::OtherProblems => {
                    self.tries_other_problems
                        && first.merit() == Some(Merit::NOTHING)
                        && all.named.iter().all(|own| own.path != candidate.path)
                }
                // A newer program that earns points is the one that the student chose.
                Way::EarlierUpload => {
                    first.merit() == Some(Merit::NOTHING)
                        || all.named.iter().any(|own| own.path == candidate.path)
                }
                Way::Renamed => first.merit() == Some(Merit::NOTHING),
                Way::Plain
                | Way::Whole
                | Way::OtherVersion
                | Way::Misnamed
                | Way::Handout
                | Way::Starter => true,
            }
        };
        let named = all.named.iter().map(|candidate| (candidate, true));
        let others = all
            .unused
            .iter()
            .chain(&all.doubtful)
            .chain(all.chosen.iter().map(|(_, it)| it))
            .filter(|_| !is_settled);
        let trials = named.chain(others.map(|it| (it, false))).flat_map(|(candidate, is_named)| {
            candidate.readings.iter().map(move |reading| Trial {
                entry: index,
                candidate,
                reading,
                is_named,
            })
        });
        trials.skip(usize::from(entry.found().is_some())).filter(is_worth_trying).collect()
    }

    /// Drops each long shot that fails its problem's first case. There are many, and nearly all fail.
    fn screen(&self, trials: &mut Vec<Trial<'a>>) {
        let problem = |trial: &Trial<'a>| self.entries[trial.entry].problem;
        let is_long_shot = |trial: &Trial<'a>| {
            let has_driver = problem(trial).include(trial.reading.program.language()).is_some();
            trial.reading.way == Way::OtherProblems
                || (trial.reading.way == Way::Part && !has_driver)
        };
        let long_shots: Vec<_> = trials.iter().copied().filter(is_long_shot).collect();
        let mut screens = HashMap::new();
        for whole in long_shots.iter().map(problem) {
            screens.entry(&whole.id).or_insert_with(|| with_first_case(whole));
        }
        let tasks =
            long_shots.iter().map(|it| (it.entry, &screens[&problem(it).id], &it.reading.program));
        let mut judgements = self.judge(tasks.collect(), None, false).into_iter();
        let passes = |it: Result<Judgement>| {
            it.is_ok_and(|it| it.score.is_ok_and(|it| it.verdict == Verdict::Ac))
        };
        trials.retain(|trial| !is_long_shot(trial) || judgements.next().is_some_and(passes));
    }

    /// Whether the program is named for a problem that is not being graded, and earns points there.
    /// It is then that problem's, as it would be if both were graded.
    fn answers_ungraded_problem(&self, trial: &Trial<'a>) -> bool {
        let chosen = self.entries[trial.entry].alternatives.iter().flat_map(|all| &*all.chosen);
        let mut own = chosen.filter(|(_, candidate)| std::ptr::eq(candidate, trial.candidate));
        let is_graded = |id: &String| self.entries.iter().any(|entry| entry.problem.id == *id);
        let Some((id, _)) = own.find(|(id, _)| !is_graded(id)) else { return false };
        let mut problems = self.course.load(std::slice::from_ref(id)).unwrap_or_default();
        problems.iter_mut().for_each(|problem| engine::list_tests(self.engine, problem));
        let program = &trial.reading.program;
        let tasks = problems.iter().map(|problem| (trial.entry, problem, program));
        let mut merits = self
            .judge(tasks.collect(), None, false)
            .into_iter()
            .map(|it| Outcome::judged(program, it).merit());
        merits.any(|merit| merit > Some(Merit::NOTHING))
    }

    /// Judges each program on its problem. Each comes with the index of its entry.
    fn judge(
        &self,
        programs: Vec<(usize, &Problem, &Program)>,
        explainer: Option<&dyn Explain>,
        counts_cases: bool,
    ) -> Vec<Result<Judgement>> {
        let tasks: Vec<_> =
            programs.iter().map(|&(_, problem, program)| Task { problem, program }).collect();
        let on_progress = self.on_progress;
        if tasks.is_empty() {
            return Vec::new();
        }
        engine::judge(self.engine, &tasks, explainer, &|event| match event {
            Progress::Began(task) => on_progress(Progress::Began(programs[task].0)),
            Progress::Advanced(_) if counts_cases => on_progress(event),
            Progress::Advanced(_) => {}
        })
    }
}

fn case_files(problem: &Problem) -> CaseFiles {
    let mut all = CaseFiles::default();
    for Test { run, expect, .. } in problem.cases.iter().map(|case| &case.test) {
        all.given.extend(run.input_file.iter().chain(&expect.output_file).map(PathBuf::from));
        all.given.extend(run.files.iter().map(|file| file.name.clone()));
        all.given.extend(run.texts.iter().map(|(name, _)| name.clone()));
        all.created.extend(expect.products.iter().filter_map(|it| match &it.place {
            Place::File(name) => Some(name.clone()),
            Place::Stderr => None,
        }));
    }
    all
}

/// `whole` with only its first sample, or else its first case.
fn with_first_case(whole: &Problem) -> Problem {
    let first = whole.cases.iter().find(|case| case.is_sample()).or(whole.cases.first());
    let mut problem = whole.clone();
    problem.keep_cases(|case| first.is_some_and(|first| first.name == case.name));
    problem
}
