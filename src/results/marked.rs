//! Adds up a program's marks and a student's programs. The student is shown these same sums.

use std::path::Path;

use super::{Adjustment, Decision, Grade, GroupResult, Mark, ProblemInfo, ProgramResult};
use super::{Report, SourceText, StudentInfo};
use crate::units::Points;

/// One term of the sum that is a marked program's score.
pub enum Summand<'a> {
    Judged(Points),
    Set(Points),
    /// A manual group's points, or what marks add to those of another group.
    Group(&'a str, Points),
    Change(Points),
}

impl Summand<'_> {
    pub fn points(&self) -> Points {
        let (Self::Judged(it) | Self::Set(it) | Self::Group(_, it) | Self::Change(it)) = self;
        *it
    }
}

impl Adjustment {
    /// What the cases earned in a result with this `adjustment`, `score` and `groups`.
    pub fn judged(
        adjustment: Option<&Self>,
        score: Option<Points>,
        groups: &[GroupResult],
    ) -> Option<Points> {
        let by_hand = groups.iter().filter(|it| it.manual).filter_map(|it| it.score).sum();
        adjustment.map_or(score.map(|it| it - by_hand), |it| it.judged)
    }
}

impl ProgramResult {
    /// Replaces the marks, and makes the score anew from the judged one. Verdicts and cases stay
    /// as they are. Without `has_work` there is nothing to mark, so a manual group earns nothing.
    pub fn apply_marks(&mut self, marks: Vec<Mark>, problem: &ProblemInfo, has_work: bool) {
        let (judged, full_score) = (self.judged_score(), self.full_score());
        let withheld = self.unassessed - self.manual.unwrap_or_default();
        self.excused = marks.iter().any(|it| it.score == Some(Decision::Excuse));
        self.groups.retain(|group| !group.manual);
        let is_settled = self.excused || Mark::set_by(&marks, None).is_some();
        for group in problem.groups.iter().filter(|it| it.manual && !is_settled) {
            let (name, max_score) = (group.name.clone(), group.max_score);
            let score =
                Mark::group_score(&marks, &name, (!has_work).then_some(Points::ZERO), max_score);
            self.groups.push(GroupResult { name, score, max_score, manual: true });
        }
        let unmarked = self.groups.iter().filter(|it| it.is_unmarked());
        let unmarked: Points = unmarked.map(|group| group.max_score).sum();
        (self.max_score, self.unassessed) = (full_score - unmarked, withheld + unmarked);
        self.manual = Some(unmarked).filter(|it| *it > Points::ZERO);

        let is_manual =
            |name: &String| problem.groups.iter().any(|it| it.manual && it.name == *name);
        let adjusts = |it: &&Mark| it.score.is_some() && !it.group.as_ref().is_some_and(is_manual);
        let notes = Vec::from_iter(marks.iter().filter(adjusts).map(|it| it.note.as_str()));
        self.adjustment = (!notes.is_empty() && !self.excused).then(|| {
            let notes = Vec::from_iter(notes.into_iter().filter(|it| !it.is_empty()));
            Adjustment { judged, note: notes.join("; ") }
        });
        self.marks = marks;
        let sum = self.summands_from(judged).map(|all| all.iter().map(Summand::points).sum());
        self.score = match sum {
            Some(sum) if self.adjustment.is_some() => Some(Points::within(sum, self.max_score)),
            unadjusted => unadjusted,
        };
    }

    /// What the cases earned, before any mark.
    pub fn judged_score(&self) -> Option<Points> {
        Adjustment::judged(self.adjustment.as_ref(), self.score, &self.groups)
    }

    /// The maximum, once every manual group has its mark.
    pub fn full_score(&self) -> Points {
        self.max_score + self.manual.unwrap_or_default()
    }

    /// The score, unless it is none yet or a manual group still waits for its mark.
    pub fn final_score(&self) -> Option<Points> {
        self.score.filter(|_| self.unmarked().is_empty())
    }

    /// The manual groups that wait for a mark.
    pub fn unmarked(&self) -> Vec<&str> {
        self.groups.iter().filter(|it| it.is_unmarked()).map(|it| it.name.as_str()).collect()
    }

    /// Whether a person has still to settle its `JE`.
    pub fn is_unscored(&self) -> bool {
        self.score.is_none() && !self.excused
    }

    /// What the score is the sum of, if there is one.
    pub fn summands(&self) -> Option<Vec<Summand<'_>>> {
        self.summands_from(self.judged_score())
    }

    fn summands_from(&self, judged: Option<Points>) -> Option<Vec<Summand<'_>>> {
        if let Some(points) = Mark::set_by(&self.marks, None) {
            let changes = Mark::changes(&self.marks, None).map(Summand::Change);
            return Some([Summand::Set(points)].into_iter().chain(changes).collect());
        }
        let mut summands = vec![Summand::Judged(judged?)];
        for group in self.groups.iter().filter(|_| !self.excused) {
            let (name, Some(score)) = (&group.name, group.score) else { continue };
            let marked = Mark::group_score(&self.marks, name, group.score, group.max_score);
            let decides = |it: &Mark| it.group.as_ref() == Some(name) && it.score.is_some();
            if group.manual {
                summands.push(Summand::Group(name, score));
            } else if self.marks.iter().any(decides) {
                summands.push(Summand::Group(name, marked? - score));
            }
        }
        summands.extend(Mark::changes(&self.marks, None).map(Summand::Change));
        Some(summands)
    }

    /// The source that a comment is about: the one whose path is or ends in the comment's file.
    pub fn source_of(&self, mark: &Mark) -> Option<&SourceText> {
        let Some(file) = &mark.file else { return self.sources.first() };
        let file = file.trim_start_matches("./").replace('\\', "/").to_lowercase();
        let name = |source: &SourceText| source.name.to_lowercase();
        let mut endings = self.sources.iter().filter(|it| {
            Path::new(&name(it)).ends_with(&file) || Path::new(&file).ends_with(name(it))
        });
        let only = endings.next().filter(|_| endings.next().is_none());
        self.sources.iter().find(|it| name(it) == file).or(only)
    }

    /// The source and the line of a comment, if the report holds that line.
    pub fn place_of(&self, mark: &Mark) -> Option<(&SourceText, usize)> {
        let (source, line) = (self.source_of(mark)?, mark.line? as usize);
        (line <= source.text.lines().count()).then_some((source, line))
    }
}

impl Grade {
    /// The grade of a student of `report`, whose results these are.
    pub fn of(report: &Report, student: &StudentInfo, results: &[ProgramResult]) -> Self {
        Self::before_penalty(results)
            .penalised(report.assignment.as_ref(), student.lateness.as_ref())
    }

    pub fn before_penalty<'a>(results: impl IntoIterator<Item = &'a ProgramResult>) -> Self {
        let (excused, counted): (Vec<_>, Vec<_>) = results.into_iter().partition(|it| it.excused);
        let full = |all: &[&ProgramResult]| all.iter().map(|it| it.full_score()).sum::<Points>();
        let (possible, counted_possible) = (full(&counted) + full(&excused), full(&counted));
        let sum = counted.iter().map(|it| it.final_score()).sum::<Option<Points>>();
        let is_excused = !excused.is_empty() && counted_possible == Points::ZERO;
        let earned = match sum.filter(|_| !is_excused) {
            Some(sum) if !excused.is_empty() => {
                Some(Points::round(sum.get() * possible.get() / counted_possible.get()))
            }
            unscaled => unscaled,
        };
        Self { excused: is_excused, ..Self::plain(earned, possible) }
    }
}
