//! Gives each student on a roster their work, so that those who handed in nothing have a row too.

use std::collections::{BTreeSet, HashSet};

use super::absences::{Doubts, is_test_student};
use super::entry::Intake;
use super::finding::Finding;
use super::lookup::Lookup;
use super::misplaced;
use super::nicknames;
use super::roster::Roster;
use super::student::{HANDED_IN_NOTHING, Student};
use super::teammates::Teammates;
use crate::results::{Identity, StudentInfo};
use crate::submission::{Match, SourceFile};
use crate::{disk, text};

/// The submissions of a class, with whose each is.
struct Enrolment<'a> {
    roster: &'a Roster,
    intake: &'a Intake<'a>,
    submissions: &'a [Student],
    findings: &'a [Finding],
    id_column: Option<usize>,
    /// Whether the work that Canvas filed under other names than the roster's is by single people.
    has_nicknames: bool,
}

/// A student for each row of the `roster`, and one for each of the `submissions` that counts for no
/// row. `stray_files` lie among the submissions.
pub fn enrol(
    roster: &Roster,
    mut submissions: Vec<Student>,
    stray_files: &[String],
    intake: &Intake,
    warnings: &mut Vec<String>,
) -> Vec<Student> {
    let infos: Vec<_> = submissions.iter().map(|student| &student.info).collect();
    let lookup = Lookup::new(roster, intake);
    let lookup = lookup.among(infos.iter().filter_map(|it| it.identity.aliases().next()));
    let has_work = |index: usize| submissions[index].has_work(intake);
    let mut findings = roster.find_owners(&infos, &lookup.shared, has_work);
    for (finding, submission) in findings.iter_mut().zip(&submissions) {
        let is_unclear = submission.gathered.as_ref().is_some_and(|it| it.entry.is_unclear);
        if is_unclear && !matches!(finding, Finding::Settled(_)) {
            *finding = Finding::Unclear(finding.rows());
        } else if matches!(finding, Finding::Group(members) if roster.spans_sheets(members)) {
            // Each sheet is a list of its own, and names its groups without regard to the others.
            *finding = Finding::Ambiguous(finding.rows());
        }
    }
    let id_column = roster.id_column(&infos, &findings);
    misplaced::separate(&mut submissions, &mut findings, &lookup, intake);
    let (submissions, findings) = (&submissions[..], &findings[..]);
    let doubts = Doubts::of(&lookup, submissions, findings, stray_files, intake);
    let has_nicknames = nicknames::explain_all(submissions, findings, &roster.directory);
    let enrolment = Enrolment { roster, intake, submissions, findings, id_column, has_nicknames };
    warnings.extend(roster.warnings.iter().cloned());
    warnings.extend(enrolment.section_warning());
    enrolment.students(&doubts, warnings)
}

impl Enrolment<'_> {
    fn students(&self, doubts: &Doubts, warnings: &mut Vec<String>) -> Vec<Student> {
        let mut sources = vec![Vec::new(); self.roster.directory.rows.len()];
        for (index, finding) in self.findings.iter().enumerate() {
            finding.owners().into_iter().for_each(|row| sources[row].push(index));
        }
        sources.iter_mut().for_each(|own| self.drop_copies(own));
        let (mut students, mut rivals, mut absent) = (Vec::new(), BTreeSet::new(), Vec::new());
        let teammates =
            Teammates::of(self.roster, self.submissions, self.findings, &sources, self.intake);
        for (row, sources) in sources.iter().enumerate() {
            let mut student = self.joined(row, sources).unwrap_or_else(|| {
                rivals.extend(sources.iter().copied());
                let ids = text::list(sources.iter().map(|&it| format!("`{}`", self.id(it))));
                let reason = format!(
                    "{ids} each count for them, and are graded apart: remove all but one, put \
                     one in another's `alias` cell in the roster, or set the score with --adjust"
                );
                self.without_work(row, Match::Review(reason))
            });
            doubts.hold_zeros(row, &mut student);
            if self.roster.statuses[row].is_submitted && sources.is_empty() {
                student.await_work("the worksheet");
            }
            teammates.add_rivals(row, &mut student);
            student.teams = teammates.teams(row);
            if sources.is_empty() && student.programs.iter().all(|it| *it == Match::Missing) {
                student.info.notes.push(HANDED_IN_NOTHING.into());
                absent.push(student.info.id.clone());
            }
            students.push(student);
        }
        let (label, mut unlisted) = (self.roster.label(), Vec::new());
        for (index, finding) in self.findings.iter().enumerate() {
            warnings.extend(self.alias_warning(index));
            if is_test_student(&self.submissions[index].info.identity, finding) {
                students.push(self.unclaimed(index, "Canvas's test student"));
            } else if finding.owners().is_empty() {
                unlisted.push(self.id(index));
                students.push(self.unclaimed(index, "not found on the roster"));
            } else if rivals.contains(&index) {
                students.push(self.unclaimed(index, "one of several submissions for one student"));
            }
        }
        if !unlisted.is_empty() {
            let (count, ids) = (text::count(unlisted.len(), "student"), text::list(&unlisted));
            warnings.push(format!("{count} not found in {label}, but graded: {ids}"));
            warnings.extend((!absent.is_empty()).then(|| {
                format!(
                    "work under a name that the roster lacks may be that of someone with a zero \
                     for handing in nothing: {}",
                    text::list(absent)
                )
            }));
        }
        students
    }

    /// Two downloads side by side have the work of most students twice. The earlier one stays.
    fn drop_copies(&self, sources: &mut Vec<usize>) {
        if sources.len() < 2 {
            return;
        }
        sources.sort_by_key(|&index| self.submissions[index].info.late);
        let mut seen = HashSet::new();
        sources.retain(|&index| {
            let Student { info, gathered, .. } = &self.submissions[index];
            let Some(id) = &info.identity.lms_id else { return true };
            let content = |it: &SourceFile| (it.name.clone(), disk::digest(&it.path).ok());
            let files = gathered.iter().flat_map(|it| &it.files);
            seen.insert((id.as_str(), Vec::from_iter(files.map(content))))
        });
    }

    fn id(&self, submission: usize) -> &str {
        &self.submissions[submission].info.id
    }

    /// The person in `row`, with the same `program` for each problem.
    fn without_work(&self, row: usize, program: Match) -> Student {
        let info = self.roster.info(row, self.id_column);
        Student { info, programs: vec![program; self.intake.problems.len()], ..Student::default() }
    }

    /// The person in `row` with the work in `sources`, unless those compete.
    fn joined(&self, row: usize, sources: &[usize]) -> Option<Student> {
        let mut student = self.without_work(row, Match::Missing);
        let mut own_names = Vec::new();
        for &index in sources {
            let submission = &self.submissions[index];
            match self.findings[index] {
                Finding::Person(_) | Finding::Uploader(_) => own_names.push(&submission.info),
                Finding::Group(_) => {
                    student.info.notes.push(format!("handed in by the group {}", self.id(index)));
                }
                _ => {}
            }
            student.join(submission)?;
        }
        // An LMS shows feedback on a group's work to the whole group, so their own work comes first.
        let is_shared = |index: &usize| match &self.findings[*index] {
            Finding::Group(_) => true,
            Finding::Uploader(_) => !self.has_nicknames,
            other => other.owners().len() > 1,
        };
        let (shared, own): (Vec<usize>, Vec<_>) = sources.iter().copied().partition(is_shared);
        let entry = |&index: &usize| self.submissions[index].info.feedback_entry.clone();
        student.info.feedback_entry = own.iter().chain(&shared).find_map(entry);
        let listed = own.iter().find_map(|&index| self.submissions[index].info.group.clone());
        student.info.group = shared.first().map(|&index| self.id(index).into()).or(listed);
        if own_names.iter().any(|it| it.identity.conflicts_with(&own_names[0].identity)) {
            return None;
        }
        if let [only] = own_names[..] {
            student.info.id = only.id.clone();
        }
        own_names.iter().for_each(|own| student.info.identity.absorb(&own.identity));
        let status = self.roster.statuses[row];
        student.info.late |= status.is_late && !sources.is_empty();
        if status.is_draft && !sources.is_empty() {
            student.info.notes.push("a draft in Moodle, which was never submitted".into());
        }
        Some(student)
    }

    /// A submission as a student of its own. What the roster disputes must not pair it with a row
    /// of the gradebook export either, so it loses that.
    fn unclaimed(&self, index: usize, note: &str) -> Student {
        let mut student = self.submissions[index].clone();
        let StudentInfo { identity, notes, feedback_entry, .. } = &mut student.info;
        notes.push(note.into());
        match &self.findings[index] {
            Finding::Unknown(numbered) if numbered.is_empty() => {}
            // The row with that id takes the score of the student, once that is settled.
            Finding::Person(row) if identity.shares_lms_id(&self.roster.directory.rows[*row]) => {
                (*identity, *feedback_entry) = Default::default()
            }
            // An export with LMS ids can tell namesakes apart.
            Finding::Ambiguous(_) | Finding::Person(_) => {
                *identity = Identity { lms_id: identity.lms_id.take(), ..Identity::default() }
            }
            _ => *identity = Identity::default(),
        }
        student
    }

    /// Each section may have its own `Team 1`, which only the section's folder could tell.
    fn section_warning(&self) -> Option<String> {
        let directory = &self.roster.directory;
        let is_mixed = |&index: &usize| matches!(&self.findings[index], Finding::Group(members) if directory.spans_sections(members));
        let ids = text::list((0..self.findings.len()).filter(is_mixed).map(|it| self.id(it)));
        (!ids.is_empty()).then(|| {
            format!(
                "the work of these groups counts for members in several sections: {ids}; if each \
                 section has a group of that name, put the work in a folder for each section"
            )
        })
    }

    /// An alias stays on the roster, so one that is someone else's name will take their work too.
    fn alias_warning(&self, index: usize) -> Option<String> {
        let Finding::Settled(owners) = &self.findings[index] else { return None };
        let (directory, id) = (&self.roster.directory, self.id(index));
        let called = directory.called(id);
        let other = directory.rows[*called.first().filter(|_| called.is_disjoint(owners))?].label();
        let owners = text::list(owners.iter().map(|&row| directory.rows[row].label()));
        Some(format!("an alias gives `{id}` to {owners}, though that is what {other} is called"))
    }
}
