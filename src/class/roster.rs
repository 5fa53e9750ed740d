//! Who is in the class, so that those who handed in nothing have a row too.

use std::collections::HashSet;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::Student;
use super::doubts::doubts;
use super::groups::pair_with_groups;
use super::identity::{People, Role, role};
use super::sheet::{Row, Sheet};
use crate::error::{Error, Result};
use crate::results::{Identity, StudentInfo};
use crate::submission::Match;
use crate::text;

#[derive(Debug)]
pub struct Roster(People);

impl Roster {
    /// A list of names, a table with a header, or an LMS's export.
    pub fn read(path: &Path) -> Result<Self> {
        let mut people = People::new(Sheet::read(path, |key| role(key).is_some())?);
        // A line that is there twice is one person.
        let mut seen = HashSet::new();
        let mut rows = std::mem::take(&mut people.sheet.rows);
        rows.retain(|row| {
            people.identity(row) != Identity::default() && seen.insert(row.cells.clone())
        });
        if rows.is_empty() {
            return Err(Error::new(format!("{} names no student", people.sheet.label)).hint(
                "list one on each line, below a header such as `student` or `name,id,email`",
            ));
        }
        people.sheet.rows = rows;
        Ok(Self(people))
    }

    /// Adds what the roster knows to `students`, and adds those who are not among them.
    pub(super) fn enrol(
        &self,
        students: &mut Vec<Student>,
        problems: usize,
        warnings: &mut Vec<String>,
    ) {
        warnings.extend(self.doubt_about_header());
        let rows = &self.0.sheet.rows;
        let listed: Vec<_> = rows.iter().map(|row| self.0.identity(row)).collect();
        let handed_in: Vec<_> = students.iter().map(|student| &student.info.identity).collect();
        let pairing = pair_with_groups(&handed_in, |_| false, &self.0, &listed);
        let doubts = doubts(&handed_in, &listed, &pairing);
        let misnamed = text::list(doubts.misnamed.iter().map(|&at| &students[at].info.id));
        let column = self.id_column(students, &pairing.rows);
        let listed_as = |row: usize, notes| {
            let identity = listed[row].clone();
            let id = self.id(&rows[row], column, &identity);
            StudentInfo { id, identity, notes, ..StudentInfo::default() }
        };
        let mut strangers = Vec::new();
        for (at, mut student) in std::mem::take(students).into_iter().enumerate() {
            let Student { info, programs, spare } = &mut student;
            if !pairing.members[at].is_empty() {
                info.notes.push(format!("handed in by the group {}", info.id));
                let member = |&row| {
                    let (late, unmatched) = (info.late, info.unmatched.clone());
                    let info =
                        StudentInfo { late, unmatched, ..listed_as(row, info.notes.clone()) };
                    Student { info, programs: programs.clone(), spare: spare.clone() }
                };
                students.extend(pairing.members[at].iter().map(member));
                continue;
            }
            match pairing.rows[at] {
                Some(row) => learn(&mut info.identity, listed[row].clone()),
                None => {
                    info.notes.push("not found on the roster".into());
                    strangers.push(info.id.clone());
                }
            }
            students.push(student);
        }
        if !strangers.is_empty() {
            let (count, label) = (text::count(strangers.len(), "student"), &self.0.sheet.label);
            warnings.push(format!(
                "{count} not found in {label}, but graded: {}",
                text::list(&strangers)
            ));
        }
        let mut absent = Vec::new();
        for (row, _) in pairing.free_rows().into_iter().enumerate().filter(|(_, is_free)| *is_free)
        {
            let mut info = listed_as(row, Vec::new());
            let program = doubts.reasons[row].clone().map_or(Match::Missing, Match::Review);
            if program == Match::Missing {
                info.notes.push("handed in nothing".into());
                absent.push(info.id.clone());
            }
            students.push(Student { info, programs: vec![program; problems], spare: Vec::new() });
        }
        if !misnamed.is_empty() && !absent.is_empty() {
            warnings.push(format!(
                "{misnamed} may be a group's work, of which only one member is known: \
                 give the roster a column `group`, so that no other has a zero"
            ));
        }
        if !strangers.is_empty() && !absent.is_empty() {
            warnings.push(format!(
                "work under a name that the roster lacks may be that of someone with a zero for \
                 handing in nothing: {}",
                text::list(absent)
            ));
        }
    }

    /// In a plain list, a login such as `mail` cannot be told from a header.
    fn doubt_about_header(&self) -> Option<String> {
        let sheet = &self.0.sheet;
        let [title] = sheet.titles() else { return None };
        let above = sheet.above.iter().flat_map(|row| &row.cells).filter(|cell| !cell.is_empty());
        let above = Some(text::list(above)).filter(|list| !list.is_empty())?;
        Some(format!(
            "in {}, `{title}` is taken for the header, so these are no students: {above}; \
             if they are, put a line `student` at the top",
            sheet.label
        ))
    }

    /// The column that spells ids as the submissions do, if any does.
    fn id_column(&self, students: &[Student], rows: &[Option<usize>]) -> Option<usize> {
        let votes = |column: &usize| {
            let paired = students
                .iter()
                .zip(rows)
                .filter_map(|(s, row)| Some((s, &self.0.sheet.rows[(*row)?])));
            paired
                .filter(|(s, row)| {
                    self.0
                        .cell(row, *column)
                        .eq_ignore_ascii_case(&s.info.id.nfc().collect::<String>())
                })
                .count()
        };
        let columns = self.0.columns.iter().rev().map(|&(_, column)| column);
        let login = self.0.columns.first().filter(|(role, _)| *role == Role::Login);
        let by_name = students.iter().any(|student| student.info.identity.lms_id.is_some());
        let voted = columns.max_by_key(votes).filter(|column| votes(column) > 0);
        voted.or(login.filter(|_| !by_name).map(|&(_, column)| column))
    }

    fn id(&self, row: &Row, column: Option<usize>, identity: &Identity) -> String {
        let chosen = column.map(|column| self.0.cell(row, column)).filter(|id| !id.is_empty());
        let known = identity.names.iter().chain(&identity.handles).chain(&identity.lms_id);
        chosen.or(known.map(String::as_str).next()).unwrap_or_default().to_owned()
    }
}

fn learn(identity: &mut Identity, mut known: Identity) {
    identity.lms_id = identity.lms_id.take().or(known.lms_id);
    known.handles.retain(|handle| !identity.handles.contains(handle));
    identity.handles.append(&mut known.handles);
    identity.names.retain(|name| !known.names.contains(name));
    identity.names.splice(..0, known.names);
}
