//! The instructor's own decisions: a table of student, problem, score and note.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::pairing::pair;
use super::sheet::{Row, Sheet, number, title_key};
use crate::error::{Error, Result};
use crate::results::{Adjustment, Identity, ProblemInfo, ProgramResult, StudentInfo};
use crate::text;
use crate::units::Points;

const TITLES: [&[&str]; 4] = [
    &["student", "name", "username", "id"],
    &["problem"],
    &["score", "points"],
    &["note", "notes", "comment", "reason"],
];

/// A score and a note, by student and then by problem.
#[derive(Debug, Default)]
pub struct Adjustments(HashMap<String, BTreeMap<String, (Points, String)>>);

impl Adjustments {
    /// Finds every fault of the file. Rows for the `others` of the course's problems are left out.
    pub fn read(
        path: &Path,
        students: &[&StudentInfo],
        problems: &[ProblemInfo],
        others: &[&str],
    ) -> Result<Self> {
        let sheet =
            Sheet::read(path, |key| TITLES[..3].iter().any(|titles| titles.contains(&key)))?;
        let columns = columns(&sheet)?;
        let ids = find_students(sheet.rows.iter().map(|row| row.get(columns[0])), students);
        let (mut adjustments, mut errors) = (Self::default(), Vec::new());
        for row in &sheet.rows {
            let [student, problem, score, _] = columns.map(|column| row.get(column));
            let fault = |what: String| Error::new(format!("{}:{}: {what}", sheet.label, row.line));
            let Some(info) = problems.iter().find(|info| info.id.eq_ignore_ascii_case(problem))
            else {
                if !others.iter().any(|other| other.eq_ignore_ascii_case(problem)) {
                    let known = text::list(problems.iter().map(|info| &info.id));
                    errors.push(
                        fault(format!("there is no problem `{problem}`"))
                            .hint(format!("the problems are {known}")),
                    );
                }
                continue;
            };
            let Some(&id) = ids.get(student) else {
                let near = text::nearest(student, students.iter().map(|info| info.id.as_str()));
                let hint = near.map_or("write the name as gradebook.csv has it".into(), |id| {
                    format!("did you mean `{id}`?")
                });
                errors.push(
                    fault(format!("`{student}` is not exactly one student of this class"))
                        .hint(hint),
                );
                continue;
            };
            let allowed = 0.0..=info.max_score.get();
            let points = number(score).filter(|points| allowed.contains(points));
            let Some(points) = points.filter(|_| !score.starts_with(['+', '-'])) else {
                let hint =
                    format!("give the whole score for {}, from 0 to {}", info.id, info.max_score);
                errors.push(fault(format!("`{score}` is not a possible score")).hint(hint));
                continue;
            };
            let decision = (Points::round(points), note(&sheet, row, columns));
            if is_split_number(&sheet, row, columns) {
                errors.push(
                    fault(format!(
                        "the score may be {score} or {score},{}",
                        row.get(columns[2] + 1)
                    ))
                    .hint("write a decimal point, or put the score in quotes"),
                );
            } else if adjustments
                .0
                .entry(id.into())
                .or_default()
                .insert(info.id.clone(), decision)
                .is_some()
            {
                errors.push(
                    fault(format!("{id} has a second score for {}", info.id))
                        .hint("keep one of the rows"),
                );
            }
        }
        Error::all(errors).map(|()| adjustments)
    }

    /// The decisions about one student, by problem.
    pub(super) fn of(&self, student: &str) -> Option<&BTreeMap<String, (Points, String)>> {
        self.0.get(student)
    }

    /// The verdict and the cases stay as they were judged.
    pub fn apply(&self, result: &mut ProgramResult) {
        let theirs = result.student.as_ref().and_then(|student| self.of(student));
        if let Some((score, note)) = theirs.and_then(|theirs| theirs.get(&result.problem)) {
            let judged = result.adjustment.as_ref().map_or(result.score, |earlier| earlier.judged);
            result.adjustment = Some(Adjustment { judged, note: note.clone() });
            result.score = Some(*score);
        }
    }
}

fn columns(sheet: &Sheet) -> Result<[usize; 4]> {
    let find = |known: &[&str]| {
        known
            .iter()
            .find_map(|key| sheet.titles().iter().position(|title| title_key(title) == *key))
    };
    match TITLES.map(find) {
        _ if sheet.header.is_none() => Ok([0, 1, 2, 3]),
        [Some(student), Some(problem), Some(score), note] => {
            Ok([student, problem, score, note.unwrap_or(sheet.titles().len())])
        }
        _ => Err(Error::new(format!("{} lacks a column", sheet.label))
            .hint("its header must be `student,problem,score,note`")),
    }
}

/// A note in the last column may hold commas that nobody quoted.
fn note(sheet: &Sheet, row: &Row, columns: [usize; 4]) -> String {
    let is_last = columns[3] + 1 >= sheet.titles().len();
    let cells = row.cells.iter().skip(columns[3]).take(if is_last { usize::MAX } else { 1 });
    let cells: Vec<_> = cells.map(String::as_str).filter(|cell| !cell.is_empty()).collect();
    cells.join(&format!("{} ", sheet.separator))
}

/// `7,5` without quotes, in a table that commas separate.
fn is_split_number(sheet: &Sheet, row: &Row, columns: [usize; 4]) -> bool {
    sheet.separator == ','
        && row.cells.len() > sheet.titles().len()
        && row.get(columns[2] + 1).parse::<u8>().is_ok()
}

/// The id that each name means: that very id, or else the one student whom a roster would find.
fn find_students<'a, 's>(
    names: impl Iterator<Item = &'a str>,
    students: &[&'s StudentInfo],
) -> HashMap<&'a str, &'s str> {
    let ids: HashMap<_, _> =
        students.iter().map(|info| (info.id.as_str(), info.id.as_str())).collect();
    let (mut found, mut others) = (HashMap::new(), BTreeMap::new());
    for name in names {
        match ids.get(name) {
            Some(&id) => _ = found.insert(name, id),
            None => {
                _ = others
                    .insert(name, Identity { handles: vec![name.into()], ..Identity::default() })
            }
        }
    }
    let known: Vec<_> = students.iter().map(|info| info.identity.clone()).collect();
    let rows = pair(&others.values().collect::<Vec<_>>(), &known).rows;
    found.extend(
        others.keys().zip(rows).filter_map(|(&name, row)| Some((name, students[row?].id.as_str()))),
    );
    found
}
