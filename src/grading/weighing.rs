//! Decides among the readings of a submission by what each earns.
//!
//! A score stands only if no other reading would earn more. Where the better reading is plainly the
//! same program, it counts. Where it is another program, a person must decide.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::entry::{Conclusion, Entry, Merit, Outcome};
use super::libraries::Libraries;
use crate::engine::Judgement;
use crate::error::Result;
use crate::language::{Language, Languages, missing};
use crate::layout::DRIVEN_STEM;
use crate::model::{Case, Problem};
use crate::submission::{Candidate, Program, Reading, Rule, SourceFile, Untried, Way};
use crate::text;
use crate::units::Points;
use crate::verdict::Verdict;

/// A reading that is to be judged for an entry.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    /// The entry's index.
    pub entry: usize,
    pub candidate: &'a Candidate,
    pub reading: &'a Reading,
    /// Whether names chose the candidate.
    pub is_named: bool,
}

/// A reading, and what it came to.
pub struct Tried<'a> {
    trial: Trial<'a>,
    outcome: Outcome,
    /// Whether only a person may take this for the program, since it is not what the files say.
    is_disputed: bool,
}

impl<'a> Trial<'a> {
    pub fn judged(
        self,
        judgement: Result<Judgement>,
        problem: &Problem,
        libraries: &Libraries<'_>,
    ) -> Tried<'a> {
        let mut outcome = Outcome::judged(&self.reading.program, judgement);
        outcome.unexplained = outcome.merit().map(|_| self.reading.program.clone());
        // A first choice that lacks a library is excused later, along with its other failures.
        if !self.is_named && self.reading.way == Way::Plain {
            outcome.missing_library = libraries.lacked_by(problem, &outcome);
        }
        Tried { trial: self, outcome, is_disputed: self.reading.way != Way::Plain }
    }
}

impl Tried<'_> {
    fn merit(&self) -> Option<Merit> {
        self.outcome.merit()
    }

    fn passes_samples(&self, entry: &Entry<'_>) -> bool {
        let Conclusion::Scored(score) = &self.outcome.conclusion else { return false };
        let cases = &entry.problem.cases;
        // Without a folder of samples, those are the visible cases, or else all.
        let kinds: [fn(&Case) -> bool; 3] = [|it| it.is_sample(), |it| !it.hidden, |_| true];
        let Some(is_sample) = kinds.into_iter().find(|kind| cases.iter().any(kind)) else {
            return false;
        };
        let mut results = cases.iter().zip(&score.cases).filter(|(case, _)| is_sample(case));
        results.all(|(_, result)| result.verdict == Verdict::Ac)
    }

    /// Whether the program got as far as giving an answer, which tells the student more.
    fn progress(&self) -> u8 {
        match &self.outcome.conclusion {
            Conclusion::Scored(_) => 1 + u8::from(self.answers()),
            _ => 0,
        }
    }

    fn answers(&self) -> bool {
        matches!(&self.outcome.conclusion, Conclusion::Scored(it) if it.verdict != Verdict::Re)
    }

    fn earns(&self, verb: &str) -> String {
        let merit = self.merit().unwrap_or(Merit::NOTHING);
        let accepted =
            if merit.is_accepted && merit.points == Points::ZERO { " and is accepted" } else { "" };
        format!("{} {verb} {}{accepted}", self.trial.reading.description, merit.points)
    }
}

/// The outcome of each entry. A file that turns out to answer one problem is no rival for another.
pub fn conclude(weighings: Vec<Result<Weighing<'_>, Box<Outcome>>>) -> Vec<Outcome> {
    let adopted: HashSet<_> = weighings.iter().flatten().filter_map(Weighing::adopted).collect();
    let conclude = |mut weighing: Weighing<'_>| {
        if weighing.adopted().is_none() {
            weighing
                .programs
                .retain(|it| it.trial.is_named || !adopted.contains(&it.trial.candidate.path));
        }
        weighing.conclude()
    };
    weighings
        .into_iter()
        .map(|weighing| weighing.map_or_else(|settled| *settled, conclude))
        .collect()
}

/// Weighs the readings that were tried for one entry.
pub struct Weighing<'a> {
    entry: &'a Entry<'a>,
    /// The best reading of each program. Those that names chose come first.
    programs: Vec<Tried<'a>>,
    untried: Vec<Untried>,
}

impl<'a> Weighing<'a> {
    /// Returns `first` as it is if it needs no weighing.
    pub fn new(
        index: usize,
        entry: &'a Entry<'a>,
        first: Outcome,
        tried: Vec<Tried<'a>>,
        languages: &Languages,
    ) -> Result<Self, Box<Outcome>> {
        let is_settled = first.is_settled(entry.problem);
        let Some(all) = entry.alternatives.as_deref().filter(|_| !is_settled || !tried.is_empty())
        else {
            let rule = entry
                .alternatives
                .as_deref()
                .and_then(|all| all.rule)
                .filter(|_| first.program.is_some());
            return Err(Box::new(Outcome { rule, ..first }));
        };
        let mut weighing = Self { entry, programs: Vec::new(), untried: all.untried.clone() };
        if let Some(candidate) = all.named.first() {
            let trial =
                Trial { entry: index, candidate, reading: &candidate.readings[0], is_named: true };
            weighing.programs.push(Tried { trial, outcome: first, is_disputed: false });
        }
        tried.into_iter().for_each(|tried| weighing.add(tried, languages));
        Ok(weighing)
    }

    fn add(&mut self, tried: Tried<'a>, languages: &Languages) {
        let Trial { reading, is_named, .. } = tried.trial;
        let is_full = tried.merit().is_some_and(|it| it.is_full(self.entry.problem));
        if reading.way == Way::Starter && !is_full {
            return;
        }
        if tried.merit().is_none() && !(is_named && reading.way == Way::Plain) {
            let cause = tried.outcome.conclusion.cause();
            let reason = format!("{} could not be tried: {cause}", reading.description);
            let is_guess = matches!(
                reading.way,
                Way::Part | Way::Misnamed | Way::OtherProblems | Way::LostFolders
            );
            return self.untried.extend((!is_guess).then_some(Untried::new(reason, false)));
        }
        // A text that runs to an answer is a program, whose score says all.
        let is_its = |it: &SourceFile| tried.trial.candidate.path.starts_with(&it.path);
        self.untried.retain(|it| !(tried.answers() && it.document.as_ref().is_some_and(is_its)));
        self.note_lacked_library(&tried);
        let is_same =
            |known: &&mut Tried<'a>| is_same_program(known, &tried, self.entry, languages);
        match self.programs.iter_mut().find(is_same) {
            Some(known)
                if (tried.merit(), tried.progress()) > (known.merit(), known.progress()) =>
            {
                // It goes on as the known candidate, whose further readings are still to come.
                let trial = Trial { reading, ..known.trial };
                *known = Tried { trial, is_disputed: known.is_disputed, ..tried };
            }
            Some(known) => {
                if let (Conclusion::CompileError(all), Conclusion::CompileError(more)) =
                    (&mut known.outcome.conclusion, tried.outcome.conclusion)
                    && reading.way == Way::Makefile
                    && is_named
                    // The same mistake is shown once, though a build tool adds lines of its own.
                    && !all.lines().all(|line| more.contains(line))
                {
                    let builder = if reading.is_by_cmake() { "CMake" } else { "the Makefile" };
                    *all += &format!("\n\nBy {builder}:\n{more}");
                }
            }
            None => self.programs.push(tried),
        }
    }

    /// A program that does not build otherwise has not been tried if its own build lacks a library.
    fn note_lacked_library(&mut self, tried: &Tried<'a>) {
        let is_own = |it: &&mut Tried<'a>| std::ptr::eq(it.trial.candidate, tried.trial.candidate);
        if let Some(Tried { outcome, .. }) = self.programs.iter_mut().find(is_own)
            && tried.trial.reading.way == Way::Makefile
            && let Conclusion::CompileError(plain) = &outcome.conclusion
            && let Conclusion::CompileError(message) = &tried.outcome.conclusion
            && outcome.missing_library.is_none()
        {
            outcome.missing_library = missing::in_own_build(message, plain);
        }
    }

    /// The file that answers this problem though names did not choose it, if there is one.
    fn adopted(&self) -> Option<&'a PathBuf> {
        self.chosen_by_samples().map(|it| &self.programs[it].trial.candidate.path)
    }

    /// The samples decide where names did not, or gave only an old copy that earns less.
    fn chosen_by_samples(&self) -> Option<usize> {
        self.passing_samples().filter(|&it| !self.has_choice() || (it > 0 && self.is_last_resort()))
    }

    fn is_last_resort(&self) -> bool {
        self.entry.alternatives.as_deref().is_some_and(|all| all.is_last_resort)
    }

    fn has_choice(&self) -> bool {
        self.entry.alternatives.as_deref().is_some_and(|all| all.named.len() == 1)
    }

    /// The first program with the greatest merit.
    fn best(&self) -> Option<usize> {
        let is_better =
            |one: usize, other: usize| self.programs[one].merit() > self.programs[other].merit();
        (0..self.programs.len())
            .reduce(|best, next| if is_better(next, best) { next } else { best })
    }

    /// The best program, if it passes the samples and no other that does earns less.
    fn passing_samples(&self) -> Option<usize> {
        let (index, is_tie) =
            (self.best()?, self.entry.found().is_some() && !self.is_last_resort());
        let best = &self.programs[index];
        let agrees = |other: &Tried<'_>| {
            other.merit() == best.merit()
                || matches!(other.trial.reading.way, Way::EarlierUpload | Way::Handout)
                || !other.passes_samples(self.entry)
        };
        let is_eligible = !best.is_disputed && (best.trial.is_named || !is_tie);
        (is_eligible && best.passes_samples(self.entry) && self.programs.iter().all(agrees))
            .then_some(index)
    }

    fn conclude(mut self) -> Outcome {
        let rule = self.entry.alternatives.as_deref().and_then(|all| all.rule);
        let top =
            self.best().and_then(|best| self.programs[best].merit()).unwrap_or(Merit::NOTHING);
        let named = self.entry.alternatives.as_deref().map_or(0, |all| all.named.len());
        let stands = |tried: &Tried<'_>| tried.merit() == Some(top);
        let (index, rule) = match self.chosen_by_samples() {
            _ if self.has_choice() && stands(&self.programs[0]) => (Some(0), rule),
            Some(index) => (Some(index), Some(Rule::Samples)),
            _ if named == 0 && top == Merit::NOTHING => (None, None),
            _ if named > 1
                && self
                    .programs
                    .iter()
                    .filter(|it| it.trial.is_named && !it.is_disputed)
                    .all(stands) =>
            {
                (Some(0), rule)
            }
            _ => return Outcome::from(Conclusion::Review(self.choices(top))),
        };
        let is_in_doubt = |untried: &&Untried| {
            !top.is_full(self.entry.problem) && (untried.is_named || top == Merit::NOTHING)
        };
        if let Some(Untried { reason, .. }) = self.untried.iter().find(is_in_doubt) {
            let earned = index.map(|index| format!("; {}", self.programs[index].earns("earns")));
            let reason = format!("{reason}{}", earned.unwrap_or_default());
            return Outcome::from(Conclusion::Review(reason));
        }
        let lacking = self.programs.iter().filter(|_| top == Merit::NOTHING);
        if let Some((name, tried)) =
            lacking.filter_map(|it| Some((it.outcome.missing_library.as_ref()?, it))).next()
        {
            let description = &tried.trial.reading.description;
            let reason = format!(
                "{description} may be the program, but it needs {name}, which is not installed here; without it the score is 0"
            );
            return Outcome {
                missing_library: Some(name.clone()),
                ..Conclusion::Review(reason).into()
            };
        }
        let note = self.note(index, rule);
        let outcome =
            index.map_or(Conclusion::Missing.into(), |it| self.programs.swap_remove(it).outcome);
        Outcome { rule, note, ..outcome }
    }

    /// What a person must decide, and what each choice would earn.
    fn choices(&self, top: Merit) -> String {
        let is_choice = |index: usize| index == 0 && self.has_choice();
        let floor = self.programs.first().filter(|_| self.has_choice()).and_then(Tried::merit);
        let mut listed: Vec<_> = self.programs.iter().enumerate().collect();
        listed.retain(|(index, it)| {
            let is_named = it.trial.is_named && !it.is_disputed;
            is_choice(*index) || is_named || it.merit() > Some(floor.unwrap_or(Merit::NOTHING))
        });
        listed.sort_by_key(|(_, it)| it.merit() != Some(top));
        // Two ways to build one file are one choice if they earn the same.
        listed.dedup_by_key(|(_, it)| (&it.trial.candidate.path, it.merit()));
        let earns = |(index, it): &(usize, &Tried<'_>)| match it.merit() {
            None => format!(
                "{} could not be tried: {}",
                it.trial.reading.description,
                it.outcome.conclusion.cause()
            ),
            Some(_) => it.earns(if is_choice(*index) { "earns" } else { "would earn" }),
        };
        let mut choices: Vec<_> = listed.iter().map(earns).collect();
        choices
            .extend(self.entry.found().is_none().then(|| "no program at all earns 0".to_owned()));
        let why = self.entry.alternatives.iter().flat_map(|all| &all.why_missing);
        // What a handout earns says nothing of the work that may lie beside it.
        let is_given = |it: &Tried<'_>| matches!(it.trial.reading.way, Way::Handout | Way::Starter);
        let doubt = self.untried.first().filter(|_| listed.iter().all(|(_, it)| is_given(it)));
        let why = why.chain(doubt.map(|it| &it.reason));
        let why: String = why.map(|why| format!("{why}; ")).collect();
        format!("{why}decide which program counts: {}", choices.join("; "))
    }

    /// What the student and the instructor should know of a reading that names alone do not give.
    fn note(&self, index: Option<usize>, rule: Option<Rule>) -> Option<String> {
        let Some(Tried { trial, .. }) = index.map(|index| &self.programs[index]) else {
            let tried = self.programs.iter().filter(|it| !it.is_disputed);
            let names = text::list(tried.map(|it| &it.trial.reading.description));
            return (!names.is_empty())
                .then(|| format!("tried as the program, and earned nothing: {names}"));
        };
        let (description, is_first) =
            (&trial.reading.description, std::ptr::eq(trial.reading, &trial.candidate.readings[0]));
        match rule {
            Some(Rule::Samples) => Some(format!("judged {description}, which passes the samples")),
            _ => (!is_first).then(|| format!("judged {description}")),
        }
    }
}

/// Whether `other` is no more than another way to build or start the program that `known` is.
fn is_same_program(
    known: &Tried<'_>,
    other: &Tried<'_>,
    entry: &Entry<'_>,
    languages: &Languages,
) -> bool {
    let (candidate, program) = (known.trial.candidate, &other.trial.reading.program);
    let is_own = std::ptr::eq(candidate, other.trial.candidate);
    let language = program.language().and_then(|id| languages.get(id));
    if !is_own {
        // A file that cannot start by itself stands for the program that it is a part of.
        let has_it = |built: &Program| built.files().iter().any(|file| file.path == candidate.path);
        let is_library =
            known.trial.is_named && !candidate.has_entry && known.merit() == Some(Merit::NOTHING);
        if !is_library || !other.outcome.program.as_ref().is_some_and(has_it) {
            return false;
        }
    }
    match other.trial.reading.way {
        Way::Plain => true,
        // Where the compiler is not given each source, this reading may hold a file and not use it.
        Way::ForDriver => is_own || language.is_some_and(Language::lists_sources),
        Way::Whole | Way::LostFolders => is_own,
        Way::Part if !is_own || entry.problem.include(program.language()).is_none() => is_own,
        // A helper is no answer to a driver, unless the names say that the rest only tests it.
        Way::Part => {
            let has_stem = |path: &Path, stem: &str| {
                let own = path.file_stem().unwrap_or_default().to_string_lossy();
                own.replace('_', "-").eq_ignore_ascii_case(&stem.replace('_', "-"))
            };
            let is_answer =
                |path: &Path| has_stem(path, &entry.problem.id) || has_stem(path, DRIVEN_STEM);
            let part = Path::new(&program.label);
            !is_answer(&candidate.name) && (is_answer(part) || part.ends_with(&candidate.name))
        }
        Way::OtherSources
        | Way::OtherVersion
        | Way::Misnamed
        | Way::OtherProblems
        | Way::EarlierUpload
        | Way::Handout
        | Way::Starter
        | Way::Renamed => false,
        // A Makefile must not get round the course's flags or its choice of languages.
        Way::Makefile => {
            let is_free =
                entry.problem.languages.is_none() && language.is_some_and(|it| it.flags.is_empty());
            is_free && matches!(known.outcome.conclusion, Conclusion::CompileError(_))
        }
    }
}
