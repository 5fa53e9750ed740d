//! The instructor's own LMS export, with the scores filled in.

mod columns;

use std::path::Path;

use columns::Target;

use super::groups::pair_with_groups;
use super::identity::{People, role};
use super::sheet::{Sheet, number};
use crate::error::{Error, Result};
use crate::results::{ProblemInfo, ProgramResult, Report};
use crate::text;
use crate::units::Points;

#[derive(Debug)]
pub struct Upload {
    people: People,
    targets: Vec<Target>,
}

/// The file, and what is in it.
#[derive(Debug)]
pub struct Filled {
    pub bytes: Vec<u8>,
    /// What went into each column.
    pub summary: Vec<String>,
}

impl Upload {
    /// Reads the export, and decides where the scores will go. `columns` are the user's wishes.
    pub fn prepare(path: &Path, problems: &[ProblemInfo], columns: &[String]) -> Result<Self> {
        let people = People::new(Sheet::read(path, |key| role(key).is_some())?);
        if people.sheet.header.is_none() {
            return Err(Error::new(format!("{} is not a gradebook export", people.sheet.label))
                .cause(
                    "no column has a title such as Student, Identifier, Username or OrgDefinedId",
                )
                .hint("export the gradebook (in Moodle, the grading worksheet) as CSV"));
        }
        let targets = columns::choose(&people, problems, columns)?;
        Ok(Self { people, targets })
    }

    /// Adds to `report` a warning about each student or row that is left over.
    pub fn fill(&self, report: &mut Report) -> Filled {
        let sheet = &self.people.sheet;
        let listed: Vec<_> = sheet.rows.iter().map(|row| self.people.identity(row)).collect();
        let students: Vec<_> = report.students.iter().map(|student| &student.identity).collect();
        let is_idle = |it: &ProgramResult| it.program.is_none() && it.adjustment.is_none();
        let idle: Vec<_> = report.by_student().map(|(_, own)| own.iter().all(is_idle)).collect();
        let pairing = pair_with_groups(&students, |at| idle[at], &self.people, &listed);
        let rows_of = |at: usize| pairing.rows[at].iter().chain(&pairing.members[at]).copied();
        let point = if self.has_decimal_commas() { "," } else { "." };
        let (mut changes, mut excused, mut lowered) = (Vec::new(), Vec::new(), Vec::new());
        for (at, (student, results)) in report.by_student().enumerate() {
            for (row, target) in
                rows_of(at).flat_map(|row| self.targets.iter().map(move |it| (row, it)))
            {
                let (cell, score) = (sheet.rows[row].get(target.0.index), score(target, results));
                if cell.eq_ignore_ascii_case("EX") {
                    excused.push(student.id.clone());
                    continue;
                }
                if number(cell).is_some_and(|old| score.is_none_or(|new| new < Points::round(old)))
                {
                    lowered.push(format!("{} ({cell} in `{}`)", student.id, target.0.name));
                }
                let score = score.map(|score| score.to_string().replace('.', point));
                changes.push((row, target.0.index, score.unwrap_or_default()));
            }
        }
        excused.dedup();
        let excused = (excused, "excused, which upload.csv keeps".to_owned());
        let lowered =
            (lowered, "upload.csv lowers or empties the score that the export had".into());
        let left = listed.iter().zip(pairing.free_rows()).filter(|(_, is_left)| *is_left);
        let left = left.filter_map(|(who, _)| who.names.first().or(who.handles.first()).cloned());
        let left = (
            left.collect(),
            "no submission is theirs, so upload.csv leaves their rows as they were".into(),
        );
        let mut lost = (
            Vec::new(),
            format!("no single row of {} is theirs, so upload.csv lacks their scores", sheet.label),
        );
        let has_groups = pairing.members.iter().any(|members| !members.is_empty());
        let is_lost = |at: usize| rows_of(at).next().is_none() && !(idle[at] && has_groups);
        let students = report.students.iter_mut().enumerate();
        for (_, student) in students.filter(|&(at, _)| is_lost(at)) {
            student.notes.push("not in upload.csv".into());
            lost.0.push(student.id.clone());
        }
        let groups = [lost, left, excused, lowered].into_iter().filter(|(who, _)| !who.is_empty());
        report.warnings.extend(groups.map(|(who, what)| format!("{}: {what}", text::list(who))));
        let summary = self.targets.iter().map(|target| self.describe(target, &report.problems));
        Filled { bytes: sheet.with(changes), summary: summary.collect() }
    }

    /// By the numbers that are there or, where none has decimals, by the separator.
    fn has_decimal_commas(&self) -> bool {
        let cells = || self.people.sheet.rows.iter().flat_map(|row| &row.cells);
        let has = |mark| {
            let is_decimal =
                |cell: &String| cell.split_once(mark).is_some_and(|(_, end)| end.len() != 3);
            cells().any(|cell| is_decimal(cell) && number(cell).is_some())
        };
        !has('.') && (has(',') || self.people.sheet.separator == ';')
    }

    fn describe(&self, (column, summed): &Target, problems: &[ProblemInfo]) -> String {
        let what = match summed.len() {
            count if count > 1 && count == problems.len() => "the total".into(),
            _ => summed.iter().map(|&p| problems[p].id.as_str()).collect::<Vec<_>>().join(" + "),
        };
        let ours: Points = summed.iter().map(|&p| problems[p].max_score).sum();
        let theirs = column.most.map(Points::round).filter(|&most| most != ours);
        let scaled = theirs.map(|most| format!(", scaled from {ours} to its {most} points"));
        let lms = self.people.lms.map(|lms| format!(" {}", lms.name())).unwrap_or_default();
        format!(
            "the{lms} column `{}` takes {what}{}",
            column.name,
            scaled.unwrap_or_else(|| format!(", out of {ours}"))
        )
    }
}

/// The sum on the column's own scale; none where a part has no score.
fn score((column, summed): &Target, results: &[ProgramResult]) -> Option<Points> {
    let parts: Vec<_> =
        summed.iter().map(|&problem| results.get(problem)).collect::<Option<_>>()?;
    let score = parts.iter().map(|result| result.score).sum::<Option<Points>>()?;
    let most: Points = parts.iter().map(|result| result.max_score).sum();
    let scale =
        column.most.filter(|_| most > Points::ZERO).map_or(1.0, |theirs| theirs / most.get());
    Some(Points::round(score.get() * scale))
}
