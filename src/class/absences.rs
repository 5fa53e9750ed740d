//! Decides whose missing work may not be missing at all, so that they get a review and no zero.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::aliases::safe_alias;
use super::directory::Rows;
use super::entry::Intake;
use super::finding::Finding;
use super::layout::{is_course_document, owner};
use super::lms::{Lms, ParsedName};
use super::lookup::Lookup;
use super::names::{group_keys, key, without_domain};
use super::pairing::compare_handles;
use super::resemblance::{is_slip, name_words};
use super::roster::Roster;
use super::student::Student;
use crate::results::Identity;
use crate::submission::{Match, Untried};
use crate::text;

/// The work that may be someone's, though it does not count for them. Submissions are known by
/// their indices.
pub struct Doubts<'a> {
    roster: &'a Roster,
    intake: &'a Intake<'a>,
    submissions: &'a [Student],
    findings: &'a [Finding],
    /// For each problem, whether each submission may answer it.
    answers: Vec<Vec<bool>>,
    /// For each row, the submissions that count for it or point to it.
    by_row: HashMap<usize, Vec<usize>>,
    /// The submissions that could be anybody's.
    anybodys: Vec<usize>,
    /// For each row, the submissions of `anybodys` that are named like that person.
    look_alikes: HashMap<usize, Vec<LookAlike>>,
    /// Whether the roster's LMS ids are those of this download, so that any other is a stranger's.
    ids_fit: bool,
    /// The same for its logins, in a download that has those in place of ids.
    logins_fit: bool,
    /// For each row, the files that are no submissions but are named like that person.
    stray_files: HashMap<usize, Vec<&'a str>>,
}

/// A submission whose name is nobody's, but is like someone's.
#[derive(Clone, Copy)]
struct LookAlike {
    index: usize,
    /// Whether it is that person's whole name with more, as `hw1-ada-1` and `ada_late` are.
    is_copy: bool,
}

impl<'a> Doubts<'a> {
    pub fn of(
        lookup: &Lookup<'a>,
        submissions: &'a [Student],
        findings: &'a [Finding],
        stray_files: &'a [String],
        intake: &'a Intake<'a>,
    ) -> Self {
        let (mut by_row, mut anybodys, mut ids_fit) = (HashMap::<_, Vec<_>>::new(), vec![], false);
        let (mut look_alikes, mut logins_fit) = (HashMap::<_, Vec<_>>::new(), false);
        let (roster, identities) = (lookup.roster, submissions.iter().map(|it| &it.info.identity));
        for (index, (identity, finding)) in identities.zip(findings).enumerate() {
            finding.rows().into_iter().for_each(|row| by_row.entry(row).or_default().push(index));
            match finding {
                Finding::Person(row) => {
                    let listed = &roster.directory.rows[*row];
                    ids_fit |= identity.shares_lms_id(listed);
                    logins_fit |= has_same_login(identity, listed) == Some(true);
                }
                _ if is_test_student(identity, finding) => {}
                Finding::Uploader(_) | Finding::Unclear(_) => anybodys.push(index),
                Finding::Unknown(_) => {
                    anybodys.push(index);
                    let mut alike = resembled_by(identity, lookup);
                    let within = named_within(&submissions[index], lookup, intake);
                    alike.extend(within.into_iter().map(|row| (row, true)));
                    for (row, is_copy) in alike {
                        look_alikes.entry(row).or_default().push(LookAlike { index, is_copy });
                    }
                }
                _ => {}
            }
        }
        let answers = (0..intake.problems.len())
            .map(|problem| submissions.iter().map(|it| it.may_answer(problem, intake)).collect())
            .collect();
        let mut files_by_row = HashMap::<_, Vec<_>>::new();
        for file in stray_files {
            for row in named_like(file, lookup, intake) {
                files_by_row.entry(row).or_default().push(&**file);
            }
        }
        Self {
            roster,
            intake,
            submissions,
            findings,
            answers,
            by_row,
            anybodys,
            look_alikes,
            ids_fit,
            logins_fit,
            stray_files: files_by_row,
        }
    }

    /// Turns each program that the `student` in `row` lacks into a review, if other work may be it.
    /// A program that they have is in doubt only if that work points to them.
    pub fn hold_zeros(&self, row: usize, student: &mut Student) {
        let has_work = student.has_work(self.intake);
        for (problem, program) in student.programs.iter_mut().enumerate() {
            if *program == Match::Missing {
                // Beside other work, a file that is no program stands only for the problem that it names.
                let stray = || self.stray_reason(row, |it| !has_work || self.names(it, problem));
                if let Some(reason) = self.reason(row, problem).or_else(stray) {
                    *program = Match::Review(reason);
                }
            } else if let Some(own) = student.alternatives.get_mut(problem) {
                // A document beside a program is its report, but a text file may be a better program.
                let text =
                    self.stray_reason(row, |it| it.ends_with(".txt") && self.names(it, problem));
                let text = text.map(|reason| Untried::new(reason, false));
                let rivals = self.rivals(row, problem).chain(text);
                rivals.for_each(|it| Arc::make_mut(own).untried.push(it));
            }
        }
    }

    /// The unclaimed answers to `problem` that point to the person in `row`, or are named like them.
    /// Those of anyone with whom they share their work count too.
    fn rivals(&self, row: usize, problem: usize) -> impl Iterator<Item = Untried> {
        let about = |row: usize| self.by_row.get(&row).into_iter().flatten().copied();
        let owners = about(row).map(|index| self.findings[index].owners());
        let mut sharers: Rows = owners.filter(|it| it.contains(&row)).flatten().collect();
        sharers.insert(row);
        let of_sharer = move |row: usize| {
            // What lay within another's work may be the version that is meant.
            let is_version = |index: usize| matches!(self.findings[index], Finding::Misplaced(_));
            let pointing =
                about(row).map(move |index| LookAlike { index, is_copy: is_version(index) });
            let may_replace = move |&LookAlike { index, .. }: &LookAlike| {
                self.may_fill_gap(index, row, problem) && !self.has_strangers_id(index, row)
            };
            self.look_alikes(row).chain(pointing).filter(may_replace)
        };
        let untried = |it: LookAlike| Untried::new(self.unclaimed_reason(it.index), it.is_copy);
        sharers.into_iter().flat_map(of_sharer).map(untried)
    }

    fn look_alikes(&self, row: usize) -> impl Iterator<Item = LookAlike> {
        self.look_alikes.get(&row).into_iter().flatten().copied()
    }

    fn may_fill_gap(&self, index: usize, row: usize, problem: usize) -> bool {
        self.answers[problem][index] && !self.findings[index].owners().contains(&row)
    }

    /// Whether the LMS says that the submission is by someone other than the person in `row`.
    fn has_strangers_id(&self, index: usize, row: usize) -> bool {
        let (own, listed) =
            (&self.submissions[index].info.identity, &self.roster.directory.rows[row]);
        // A login on a roster may be mistyped, which an id from an export is not.
        let has_other_login = || {
            let plain = |login: &String| key(without_domain(login));
            let is_mistyped =
                |it| listed.handles.iter().any(|own| is_slip(&plain(own), &plain(it)));
            // Blackboard puts a group's name where a username would be.
            let is_no_login = |it: &String| it.contains(' ') || group_keys(it).len() > 1;
            has_same_login(own, listed) == Some(false)
                && !own.handles.iter().any(is_mistyped)
                && !own.handles.iter().any(is_no_login)
                && self.look_alikes(row).all(|it| it.index != index)
        };
        matches!(self.findings[index], Finding::Unknown(_))
            && ((self.ids_fit && own.conflicts_with(listed))
                || (self.logins_fit && has_other_login()))
    }

    fn names(&self, file: &str, problem: usize) -> bool {
        self.intake.problem_for(Path::new(file)) == Some(self.intake.problems[problem])
    }

    fn stray_reason(&self, row: usize, counts: impl Fn(&str) -> bool) -> Option<String> {
        let file = self.stray_files.get(&row)?.iter().find(|file| counts(file))?;
        Some(format!(
            "{file} may be their work: move it into a folder with their name, or remove it"
        ))
    }

    /// What to decide about the likeliest work for `problem` that may be by the person in `row`.
    fn reason(&self, row: usize, problem: usize) -> Option<String> {
        let about = |row: usize| self.by_row.get(&row).into_iter().flatten().copied();
        let may_fill_gap = |&index: &usize| self.may_fill_gap(index, row, problem);
        if let Some(index) = about(row).find(may_fill_gap) {
            return Some(self.unclaimed_reason(index));
        }
        let teammates = self.roster.groups.teammates(row);
        if let Some(index) = teammates.into_iter().flat_map(about).find(may_fill_gap) {
            return Some(format!(
                "`{}` may be a teammate's work: if it is for them too, {}; if not, set a zero with \
                 --adjust, or take the groups off {}",
                self.submissions[index].info.id,
                self.remedy(index, "each member's"),
                text::list(self.roster.groups.tables(row)),
            ));
        }
        if let Some(index) =
            self.possible_teammates(row).into_iter().flat_map(about).find(may_fill_gap)
        {
            return Some(format!(
                "`{}` may be the work of their group: if so, correct their group or partner in the \
                 roster; if not, set a zero with --adjust",
                self.submissions[index].info.id
            ));
        }
        let mut anybodys = self.anybodys.iter().copied().filter(may_fill_gap);
        anybodys
            .find(|&index| !self.has_strangers_id(index, row))
            .map(|index| self.unclaimed_reason(index))
    }

    /// Those with whom the person in `row` may work, though the roster does not quite say so. Work
    /// by their group shows that it is no other. Their own does not, as members may share out problems.
    fn possible_teammates(&self, row: usize) -> Rows {
        let groups = &self.roster.groups;
        let teammates = groups.teammates(row);
        let is_share = |it: &Finding| *it == Finding::Person(row) && !teammates.is_empty();
        let has_work = |member: &usize| {
            let mut all =
                self.by_row.get(member).into_iter().flatten().map(|&it| &self.findings[it]);
            all.any(|it| it.owners().contains(member) && !is_share(it))
        };
        let mut possible = groups.possible_partners(row);
        if !teammates.iter().chain([&row]).any(has_work) {
            possible.extend(groups.possible_teammates(row));
        }
        possible
    }

    fn unclaimed_reason(&self, index: usize) -> String {
        let (id, remedy) = (&self.submissions[index].info.id, self.remedy(index, "its owner's"));
        let (rows, suspects) = (&self.roster.directory.rows, self.findings[index].suspects());
        let label = |&row: &usize| {
            let (person, name) = (&rows[row], rows[row].label());
            let has_namesake = suspects.iter().any(|&it| it != row && rows[it].label() == name);
            let number = person.lms_id.iter().map(|it| it.as_str());
            let sections = person.sections.iter().map(String::as_str);
            match person.aliases().chain(number).chain(sections).find(|it| *it != name) {
                Some(other) if has_namesake => format!("`{name}` ({other})"),
                _ => format!("`{name}`"),
            }
        };
        let names = text::list(suspects.iter().map(label));
        match &self.findings[index] {
            Finding::Ambiguous(rows) if rows.len() == 1 => {
                format!("`{id}` fits {names}, and someone else whom only the export has: {remedy}")
            }
            Finding::Ambiguous(_) => format!("`{id}` fits each of {names}: {remedy}"),
            Finding::Disputed(_) => format!(
                "`{id}` points to {names}, but the evidence disagrees: check that the roster and \
                 the export are up to date, or {remedy}"
            ),
            Finding::Misplaced(_) => format!(
                "`{id}` lies in one student's work under another's name, so it may be by any of \
                 {names}: move it, or put `{id}` in its owner's `alias` cell in the roster"
            ),
            Finding::Unclear(_) => format!(
                "`{id}` may be a group's joint work or a folder of students: if it is joint, {}; \
                 if not, move the students up into the class's folder",
                self.remedy(index, "each member's")
            ),
            Finding::Uploader(_) => format!(
                "`{id}` may be the work of a group that they are in: give the roster a column \
                 `group` with each student's group"
            ),
            _ => format!(
                "the work of `{id}`, who is not on the roster, may be theirs: {remedy}, or give it \
                 a row of its own"
            ),
        }
    }

    fn remedy(&self, index: usize, whose: &str) -> String {
        match safe_alias(&self.submissions[index].info, &self.roster.directory) {
            Some(alias) => format!("put `{alias}` in {whose} `alias` cell in the roster"),
            None => format!("rename it to {whose} login, number or `alias` in the roster"),
        }
    }
}

/// Whether this is the work that an instructor handed in through Canvas's student view.
pub fn is_test_student(submission: &Identity, finding: &Finding) -> bool {
    matches!(finding, Finding::Unknown(_))
        && submission.has_id_from(Lms::Canvas.name())
        && submission.names == ["studenttest"]
}

/// Whether the two have the same login, if each has one. Of submissions, only Blackboard's do.
fn has_same_login(submission: &Identity, listed: &Identity) -> Option<bool> {
    compare_handles(submission, listed).into_iter().map(|(_, is_same)| is_same).max()
}

/// The people whom the name of `submission` is most like, each with whether it may be a further
/// version of their work.
fn resembled_by(submission: &Identity, lookup: &Lookup) -> BTreeMap<usize, bool> {
    let (Lookup { roster, shared, .. }, parts) = (lookup, lookup.parts_of(submission));
    if let Some((rows, _)) = parts.iter().find(|(_, is_copy)| *is_copy) {
        return rows.iter().map(|&row| (row, true)).collect();
    }
    let (resemblance, mut words) =
        (roster.directory.resemblance(), name_words(submission.aliases()));
    // The `user` of `user17` is like everyone's login, and so points to nobody.
    words.retain(|word| !shared.words.contains(word) || resemblance.of_word(word).len() == 1);
    let fits = resemblance.fits(&words);
    let best = fits.values().max();
    let alike = fits.iter().filter(|&(_, fit)| Some(fit) == best).map(|(&row, _)| (row, false));
    // `ada_late` is likely to be Ada's, but `red panda` may well be another group than `red`.
    let is_one_person = |rows: &Rows| rows.len() == 1;
    let named = parts.iter().flat_map(|(rows, _)| rows.iter().map(|&it| (it, is_one_person(rows))));
    alike.chain(named).collect()
}

/// The people for whom a program in `submission` is named, as Dee is by `late/maze/dee.py`. An LMS
/// says itself who handed in each upload.
fn named_within(submission: &Student, lookup: &Lookup, intake: &Intake) -> Rows {
    let plain = submission.gathered.iter().filter(|it| it.entry.parsed.lms.is_none());
    let files = plain.flat_map(|it| &it.files).filter(|it| intake.is_source(&it.name));
    let parts = files.flat_map(|it| &it.name).filter_map(|it| it.to_str());
    let names = BTreeSet::from_iter(parts.map(|it| owner(it, intake)));
    let names = names.iter().filter(|it| intake.names_someone(it));
    names.flat_map(|it| lookup.find(&ParsedName::plain(it)).owners()).collect()
}

/// The people whose name, number, login or alias `file` has. If there are none, it is those whose
/// names it is like, unless it is of a kind that courses keep for themselves, as `marks.xlsx` is.
fn named_like(file: &str, lookup: &Lookup, intake: &Intake) -> Rows {
    let name = owner(file, intake);
    let finding = lookup.find(&ParsedName::plain(&name));
    let mut rows = finding.rows();
    if finding.owners().is_empty() && !is_course_document(file) {
        rows.extend(lookup.roster.directory.resemblance().fits(&name_words([&*name])).into_keys());
    }
    rows
}
