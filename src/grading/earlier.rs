//! The results that a folder already holds, and whether new ones are of the same work.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::stored::REPORT;
use crate::class::is_same_table;
use crate::model::Assignment;
use crate::results::{Adjustment, GroupResult, Lateness, Mark, MarkedWork};
use crate::results::{ProblemInfo, ProgramResult, Report, StudentInfo};
use crate::text;
use crate::units::Points;

/// The name of a folder of kept results is cut to this many characters, which any disk can store.
const MAX_NAME_CHARS: usize = 50;

/// As much of an earlier report as a comparison needs.
#[derive(Deserialize)]
pub struct EarlierReport {
    title: Option<String>,
    pub assignment: Option<Assignment>,
    #[serde(default)]
    pub problems: Vec<ProblemInfo>,
    pub students: Vec<StudentInfo>,
    #[serde(default)]
    pub partial: bool,
    shard: Option<IgnoredAny>,
    pub(super) results: Vec<Score>,
}

#[derive(Deserialize)]
pub(super) struct Score {
    pub(super) student: String,
    pub(super) problem: String,
    pub(super) score: Option<Points>,
    fingerprint: Option<String>,
    adjustment: Option<Adjustment>,
    #[serde(default)]
    marks: Vec<Mark>,
    #[serde(default)]
    pub(super) excused: bool,
    #[serde(default)]
    groups: Vec<GroupResult>,
}

/// By student and problem, the earlier marks, and the work if it was for the same assignment.
type SeenWork<'a> = HashMap<(&'a str, &'a str), (&'a [Mark], Option<MarkedWork>)>;

/// The tables that a run was given.
pub struct GivenTables<'a> {
    pub marks: &'a [String],
    pub has_times: bool,
    pub has_extensions: bool,
}

impl Score {
    fn judged(&self) -> Option<Points> {
        Adjustment::judged(self.adjustment.as_ref(), self.score, &self.groups)
    }

    /// Whether it was given to the same program as `result`.
    fn is_of(&self, result: &ProgramResult) -> bool {
        self.fingerprint.is_some() && self.fingerprint == result.fingerprint
    }
}

impl EarlierReport {
    /// This gives `None` where there is no readable report of a class.
    pub fn read(report: &Path) -> Option<Self> {
        // A large class's report is hundreds of megabytes, of which little is needed.
        let file = File::open(Some(report).filter(|path| path.is_file())?).ok()?;
        serde_json::from_reader(BufReader::new(file)).ok()
    }

    /// The results of the assignment `id`, from the first of `folders` that has them.
    pub fn of_assignment(id: &str, folders: &[PathBuf]) -> Option<Self> {
        let reports = folders.iter().filter_map(|folder| Self::read(&folder.join(id).join(REPORT)));
        reports
            .filter(|it| !it.is_shard())
            .find(|it| it.assignment.as_ref().is_some_and(|it| it.id == id))
    }

    pub fn is_shard(&self) -> bool {
        self.shard.is_some()
    }

    fn is_of_assignment_in(&self, report: &Report) -> bool {
        self.assignment.as_ref().zip(report.assignment.as_ref()).is_some_and(|(a, b)| a.id == b.id)
    }

    /// What a marker of `report` has seen in these results. That is all of them if the marker
    /// `has_their_form`, even if they are another assignment's.
    pub fn marked_work<'a>(&'a self, report: &Report, has_their_form: bool) -> SeenWork<'a> {
        let shared = self.shared_problems(report);
        let seen = |old: &'a Score| {
            let work = MarkedWork { judged: old.judged(), fingerprint: old.fingerprint.clone() };
            let work = (has_their_form || shared.contains(&&old.problem)).then_some(work);
            ((&*old.student, &*old.problem), (&*old.marks, work))
        };
        self.results.iter().map(seen).collect()
    }

    /// Whether `report` is a regrade, which makes these results stale. It is none if it lacks one of
    /// their problems, most of their students, most programs for a problem, or cases that they ran.
    pub fn is_superseded_by(&self, report: &Report) -> bool {
        let shared = self.shared_problems(report);
        // Each assignment may have a `p1`, so the titles and the problems' names must agree too.
        let is_graded = |old: &ProblemInfo| {
            report.problems.iter().any(|new| new.id == old.id && new.name == old.name)
                && shared.contains(&&old.id)
                && self.has_most_programs_in(report, &old.id)
        };
        self.title == report.title
            && self.problems.iter().all(is_graded)
            && 2 * self.students_in(report) >= self.students.len()
            && (self.partial || !report.partial)
    }

    /// Cases and points are mended between regrades, but the work that was handed in stays the same.
    fn has_most_programs_in(&self, report: &Report, problem: &str) -> bool {
        let new = report.results.iter().filter(|it| it.problem == problem);
        let new: HashSet<_> = new.flat_map(|it| &it.fingerprint).collect();
        let old = self.results.iter().filter(|it| it.problem == problem);
        let old = Vec::from_iter(old.flat_map(|it| &it.fingerprint));
        2 * old.iter().filter(|it| new.contains(*it)).count() >= old.len()
    }

    pub(super) fn students_in(&self, report: &Report) -> usize {
        let ids: HashSet<_> = report.students.iter().map(|student| &student.id).collect();
        self.students.iter().filter(|student| ids.contains(&student.id)).count()
    }

    /// Such as `hw1 for 30 students`.
    pub fn describe(&self) -> String {
        let problems = text::list(self.problems.iter().map(|problem| &problem.id));
        format!("{problems} for {}", text::count(self.students.len(), "student"))
    }

    /// A name for a folder to keep these results in, such as `maze+stones`.
    pub fn folder_name(&self) -> String {
        let ids: Vec<_> = match &self.assignment {
            Some(assignment) => vec![assignment.id.as_str()],
            None => self.problems.iter().map(|problem| problem.id.as_str()).collect(),
        };
        let plain = |c: char| if c.is_alphanumeric() || "+-".contains(c) { c } else { '_' };
        let name: String = ids.join("+").chars().take(MAX_NAME_CHARS).map(plain).collect();
        if name.is_empty() { "results".into() } else { name }
    }

    /// The ids of the problems of `report` that these results are about too. Each assignment may
    /// have a `p1`, so unless both name their assignment, at least half of those with a program in
    /// both must have the same one. Where nobody has, the title and the problem's name decide.
    pub(super) fn shared_problems<'a>(&self, report: &'a Report) -> Vec<&'a String> {
        let old = self.results.iter();
        let before: HashMap<_, _> = old
            .filter_map(|it| Some(((&it.student, &it.problem), it.fingerprint.as_ref()?)))
            .collect();
        let is_unchanged = |new: &ProgramResult| {
            let old = before.get(&(new.student.as_ref()?, &new.problem))?;
            Some(*old == new.fingerprint.as_ref()?)
        };
        let is_shared = |new: &&ProblemInfo| {
            let Some(old) = self.problems.iter().find(|old| old.id == new.id) else { return false };
            if self.assignment.is_some() && report.assignment.is_some() {
                return self.is_of_assignment_in(report);
            }
            let results = report.results.iter().filter(|result| result.problem == new.id);
            let unchanged = Vec::from_iter(results.filter_map(is_unchanged));
            match unchanged.len() {
                0 => self.title == report.title && old.name == new.name,
                all => 2 * unchanged.iter().filter(|it| **it).count() >= all,
            }
        };
        report.problems.iter().filter(is_shared).map(|problem| &problem.id).collect()
    }

    /// A warning for each kind of table that these results were made with, and `report` was not.
    pub fn forgotten_tables(&self, report: &Report, given: &GivenTables<'_>) -> Vec<String> {
        let mut tables = Vec::new();
        let lost = self.lost_marks(report, given.marks);
        if !lost.is_empty() {
            let names = text::list(lost.iter().filter(|name| !name.is_empty()));
            let from = if names.is_empty() { names } else { format!(" from {names}") };
            tables.push((format!("adjustments{from}"), "--adjust"));
        }
        let before = self.students.iter().filter_map(|it| Some((&it.id, it.lateness.as_ref()?)));
        let before =
            HashMap::<_, _>::from_iter(before.filter(|_| self.is_of_assignment_in(report)));
        let has_lost = |has: fn(&Lateness) -> bool| {
            let mut both = report
                .students
                .iter()
                .filter_map(|it| before.get(&it.id).zip(it.lateness.as_ref()));
            both.any(|(old, new)| has(old) && !has(new))
        };
        if !given.has_extensions && has_lost(|it| it.extension.is_some()) {
            tables.push(("extensions".into(), "--extensions"));
        }
        if !given.has_times && has_lost(|it| it.submitted.is_some()) {
            tables.push(("times".into(), "--times"));
        }
        let advice = |(what, flag)| {
            format!("the earlier results had {what}: give {flag} FILE again to keep them")
        };
        tables.into_iter().map(advice).collect()
    }

    /// Each of these results that `report` has too.
    fn beside<'a>(
        &'a self,
        report: &'a Report,
    ) -> impl Iterator<Item = (&'a Score, &'a ProgramResult)> {
        let new =
            report.results.iter().filter_map(|it| Some(((it.student.as_ref()?, &it.problem), it)));
        let new = HashMap::<_, _>::from_iter(new);
        self.results
            .iter()
            .filter_map(move |old| Some((old, *new.get(&(&old.student, &old.problem))?)))
    }

    /// The tables whose marks `report` lacks, and that it was not made with. It is the same
    /// assignment if any problem is shared, or if the marked program is unchanged.
    fn lost_marks<'a>(&'a self, report: &'a Report, given: &[String]) -> BTreeSet<&'a str> {
        let shares_any = !self.shared_problems(report).is_empty();
        let used = report.results.iter().flat_map(|it| &it.marks).map(Mark::table);
        let given = HashSet::<_>::from_iter(used.chain(given.iter().map(String::as_str)));
        let is_given =
            |table: &str| given.iter().any(|it| *it == table || is_same_table(it, table));
        let mut lost = BTreeSet::new();
        for (old, new) in self.beside(report).filter(|(old, new)| shares_any || old.is_of(new)) {
            let gone = old.marks.iter().filter(|mark| !new.marks.iter().any(|it| it.repeats(mark)));
            lost.extend(gone.map(Mark::table).filter(|it| !is_given(it)));
        }
        // An older report does not name its table.
        let is_older = |old: &Score| old.adjustment.is_some() && old.marks.is_empty();
        let had_any = match shares_any {
            true => self.results.iter().any(is_older) && self.students_in(report) > 0,
            false => self.beside(report).any(|(old, new)| is_older(old) && old.is_of(new)),
        };
        lost.extend((had_any && given.is_empty()).then_some(""));
        lost
    }

    /// Whether the cases give a program of `report` another score than they gave it here.
    pub fn judges_otherwise(&self, report: &Report) -> bool {
        self.beside(report).any(|(old, new)| {
            old.is_of(new) && old.judged().zip(new.judged_score()).is_some_and(|(a, b)| a != b)
        })
    }

    /// Each student, problem and the marks on that.
    pub fn marks(&self) -> impl Iterator<Item = (&String, &String, &[Mark])> {
        self.results.iter().map(|it| (&it.student, &it.problem, &*it.marks))
    }
}
