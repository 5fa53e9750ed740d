//! Who is in the class, by the instructor's list and by what the LMS's export adds to it.

use std::collections::HashMap;
use std::path::Path;

use super::aliases::Aliases;
use super::directory::{Directory, Rows};
use super::finding::{Finding, shares_handle};
use super::groups::Groups;
use super::names::Spelling;
use super::pairing::{find_owners, pair};
use super::partners;
use super::people::{PeopleTable, Role, Status};
use super::roster_form;
use super::shared::SharedParts;
use super::worksheet;
use crate::error::{Error, Result};
use crate::results::{Identity, StudentInfo};
use crate::text;

/// The instructor's list of the students in a class. Each has one row of the `directory`.
pub struct Roster {
    table: PeopleTable,
    /// For each student, the first row of `table` that lists them.
    table_rows: Vec<usize>,
    /// Each student as `table` alone has them. Reports hold this, so that an export changes them
    /// only where it changes whose work something is.
    listed: Vec<Identity>,
    aliases: Aliases,
    /// The people whom only the export has, and the students whom it has as well.
    newcomers: (Directory, Rows),
    pub(super) directory: Directory,
    pub(super) groups: Groups,
    /// What a Moodle worksheet says of each student's work.
    pub(super) statuses: Vec<Status>,
    pub(super) warnings: Vec<String>,
}

impl Roster {
    /// Reads a list of names, a table with a header, or an LMS's export, as text or as a workbook.
    /// The gradebook `export` adds its ids, groups and statuses for those who are in both.
    pub fn read(path: &Path, export: Option<&Path>) -> Result<Self> {
        let mut warnings = Vec::new();
        let mut table = PeopleTable::read_roster(path, &mut warnings)?;
        roster_form::check(&mut table, &mut warnings)?;
        let (table_rows, people) = distinct_people(&table, &mut warnings);
        if table_rows.is_empty() {
            return Err(Error::new(format!("{} names no student", table.sheet.label)).hint(
                "list one on each line, below a header such as `student` or `name,id,email`",
            ));
        }
        let mut facts = Facts {
            identities: vec![Identity::default(); table_rows.len()],
            statuses: vec![Status::default(); table_rows.len()],
            groups: Groups::default(),
        };
        facts.add(&table, &people);
        let listed = facts.identities.clone();
        let (mut unlisted, mut paired) = (Vec::new(), Rows::new());
        if let Some(export) = export.map(PeopleTable::read).transpose()? {
            let pairing = pair(&Vec::from_iter(&listed), &export.identities());
            let mut exported = vec![None; export.sheet.rows.len()];
            for (person, row) in pairing.rows.into_iter().enumerate() {
                row.into_iter().for_each(|row| exported[row] = Some(person));
            }
            facts.add(&export, &exported);
            paired.extend(exported.iter().flatten());
            let rows = export.identities().into_iter().zip(exported);
            unlisted.extend(rows.filter(|(_, person)| person.is_none()).map(|(row, _)| row));
        }
        let Facts { identities, statuses, mut groups } = facts;
        let directory = Directory::new(identities);
        warnings.extend(partners::add_columns(&mut groups, &table, &people, &directory));
        warnings.extend(partners::add_headings(&mut groups, &table, &people));
        let aliases = Aliases::of(&table, &people, &directory);
        let newcomers = (Directory::new(unlisted), paired);
        Ok(Self {
            table,
            table_rows,
            listed,
            aliases,
            newcomers,
            directory,
            groups,
            statuses,
            warnings,
        })
    }

    /// Everyone on it, as a report would have them if they had handed in nothing.
    pub fn students(&self) -> Vec<StudentInfo> {
        (0..self.listed.len()).map(|student| self.info(student, None)).collect()
    }

    pub(super) fn label(&self) -> &str {
        &self.table.sheet.label
    }

    /// Whether `students` are listed on several sheets of a workbook.
    pub(super) fn spans_sheets(&self, students: &Rows) -> bool {
        let rows = students.iter().map(|&it| &self.table.sheet.rows[self.table_rows[it]]);
        let mut tabs = rows.filter_map(|row| row.tab.as_ref());
        tabs.next().is_some_and(|first| tabs.any(|it| it != first))
    }

    /// The rows that have exactly this alias.
    pub(super) fn with_alias(&self, alias: &str) -> Option<&Rows> {
        self.aliases.get(alias)
    }

    pub(super) fn find_owners(
        &self,
        submissions: &[&StudentInfo],
        shared: &SharedParts,
        has_work: impl Fn(usize) -> bool,
    ) -> Vec<Finding> {
        let identities: Vec<_> = submissions.iter().map(|info| &info.identity).collect();
        let settled = |index: usize| {
            self.aliases.owners(submissions[index], submissions, &self.directory, shared)
        };
        let mut findings =
            find_owners(&identities, &self.directory, &self.groups, shared, settled, has_work);
        for (finding, submission) in findings.iter_mut().zip(identities) {
            if matches!(*finding, Finding::Person(row) if self.may_be_newcomers(submission, row)) {
                *finding = Finding::Ambiguous(finding.rows());
            }
        }
        findings
    }

    /// Whether only a name gives `submission` to the student in `row`, and the export has a namesake
    /// of theirs who is not on the roster.
    fn may_be_newcomers(&self, submission: &Identity, row: usize) -> bool {
        let ((newcomers, exported), listed) = (&self.newcomers, &self.directory.rows[row]);
        let fits = |name| !newcomers.spelt_as(submission, name, Spelling::AnyOrder).is_empty();
        exported.contains(&row)
            && !submission.shares_lms_id(listed)
            && !shares_handle(submission, listed)
            && submission.names.iter().any(|name| fits(name))
    }

    /// A student who has no work under a name of their own, with the id in `column` if it has one.
    pub(super) fn info(&self, student: usize, column: Option<usize>) -> StudentInfo {
        let (row, identity) =
            (&self.table.sheet.rows[self.table_rows[student]], &self.listed[student]);
        let id = column.map(|column| row.id(column)).filter(|id| !id.is_empty());
        let id = id.unwrap_or(identity.label()).into();
        let roster_row = Some(Vec::from_iter(identity.aliases()).join(" | "));
        StudentInfo { id, identity: identity.clone(), roster_row, ..StudentInfo::default() }
    }

    /// The column that spells ids as most submissions do or, except in a download, the logins.
    pub(super) fn id_column(
        &self,
        submissions: &[&StudentInfo],
        findings: &[Finding],
    ) -> Option<usize> {
        let votes = |column: &usize| {
            let agrees = |(info, finding): &(&&StudentInfo, &Finding)| {
                matches!(finding, Finding::Person(row)
                    if self.table.sheet.rows[self.table_rows[*row]].id(*column).eq_ignore_ascii_case(&info.id))
            };
            submissions.iter().zip(findings).filter(agrees).count()
        };
        let columns = self.table.columns.iter().rev().map(|&(_, column)| column);
        let login = self.table.columns.first().filter(|(role, _)| *role == Role::Login);
        let is_download = submissions.iter().any(|info| info.identity.lms_id.is_some());
        let voted = columns.max_by_key(votes).filter(|column| votes(column) > 0);
        voted.or(login.filter(|_| !is_download).map(|&(_, column)| column))
    }
}

/// What the tables say of each student.
struct Facts {
    identities: Vec<Identity>,
    statuses: Vec<Status>,
    groups: Groups,
}

impl Facts {
    /// Adds what `table` says, whose rows are these `people`.
    fn add(&mut self, table: &PeopleTable, people: &[Option<usize>]) {
        for ((row, &person), status) in
            table.sheet.rows.iter().zip(people).zip(worksheet::statuses(table))
        {
            let Some(person) = person else { continue };
            self.identities[person].absorb(&table.identity(row));
            if status != Status::default() {
                self.statuses[person] = status;
            }
        }
        self.groups.add(table, people);
    }
}

/// The first row of each person, and the person of each row. Rows with the same names and ids are
/// one person, as when each section has a row. A name alone may be that of two.
fn distinct_people(
    table: &PeopleTable,
    warnings: &mut Vec<String>,
) -> (Vec<usize>, Vec<Option<usize>>) {
    // A plain list does not say whether it holds names or logins.
    let is_login = |it: &String| it.chars().all(|c| c.is_ascii_graphic() && !c.is_uppercase());
    let (mut first_rows, mut people, mut twins) = (Vec::<usize>::new(), Vec::new(), Vec::new());
    let (mut known, rows) = (HashMap::new(), &table.sheet.rows);
    for (index, row) in rows.iter().enumerate() {
        let identity = table.identity(row);
        if identity == Identity::default() {
            people.push(None);
            continue;
        }
        let cells: Vec<_> = table.columns.iter().map(|&(_, column)| row.id(column)).collect();
        let has_id = identity.lms_id.is_some()
            || !identity.handles.is_empty()
            || identity.names.iter().any(is_login);
        let mut person = *known.entry(cells).or_insert(first_rows.len());
        if person < first_rows.len() && !has_id {
            let is_twin = row.cells == rows[first_rows[person]].cells;
            twins.extend(is_twin.then(|| format!("`{}`", identity.label())));
            person = first_rows.len();
        }
        first_rows.extend((person == first_rows.len()).then_some(index));
        people.push(Some(person));
    }
    warnings.extend((!twins.is_empty()).then(|| {
        format!(
            "{} lists these twice, so each counts as two students: {}; remove one line, or give \
             both an id",
            table.sheet.label,
            text::list(twins)
        )
    }));
    (first_rows, people)
}
