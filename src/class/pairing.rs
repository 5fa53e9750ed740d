//! Finds all the submissions of a class among the people and the groups of a table.

use std::collections::BTreeSet;

use super::directory::{Directory, Rows};
use super::finding::{Finding, shares_handle};
use super::groups::Groups;
use super::lms::Lms;
use super::names::{Spelling, fold_case, is_short_number, without_domain, words};
use super::people::PeopleTable;
use super::shared::SharedParts;
use super::tags;
use crate::results::Identity;

/// Whose each of `submissions` is. `settled` gives the rows that the instructor has chosen for one.
pub fn find_owners(
    submissions: &[&Identity],
    directory: &Directory,
    groups: &Groups,
    shared: &SharedParts,
    settled: impl Fn(usize) -> Option<Rows>,
    has_work: impl Fn(usize) -> bool,
) -> Vec<Finding> {
    let (mut findings, mut person_or_group) = (Vec::new(), Vec::new());
    let (mut numbered, mut group_names) = (Vec::new(), Vec::new());
    for (index, &submission) in submissions.iter().enumerate() {
        let is_own_id = |row: usize| submission.shares_lms_id(&directory.rows[row]);
        let alone = match (settled(index), directory.find(submission, shared)) {
            (Some(owners), Finding::Person(row) | Finding::Uploader(row))
                if is_own_id(row) && !owners.contains(&row) =>
            {
                Finding::Disputed(owners.into_iter().chain([row]).collect())
            }
            (Some(owners), _) => Finding::Settled(owners),
            (None, found) => found,
        };
        let (group_name, named) = groups.named(submission, shared);
        group_names.push(group_name);
        let named: Vec<_> =
            named.into_iter().map(|all| directory.in_section(submission, all)).collect();
        let is_number = submission.lms_id.is_none()
            && shared.forms(submission.label()).any(is_short_number)
            && !matches!(alone, Finding::Settled(_));
        if is_number {
            let members = named.iter().flatten().copied().collect();
            numbered.push(Numbered { index, alone: alone.clone(), members });
        }
        findings.push(match (alone, &named[..]) {
            (Finding::Unknown(rows), []) if rows.is_empty() => {
                by_group_and_member(submission, directory, groups).unwrap_or(Finding::Unknown(rows))
            }
            (alone @ Finding::Settled(_), _) | (alone, []) => alone,
            (Finding::Person(row), [members]) if !members.contains(&row) && is_own_id(row) => {
                Finding::Person(row)
            }
            (alone @ (Finding::Person(row) | Finding::Uploader(row)), [members])
                if !members.contains(&row) =>
            {
                person_or_group
                    .extend((alone == Finding::Person(row) && !is_number).then_some((index, row)));
                Finding::Disputed(members.iter().copied().chain([row]).collect())
            }
            (_, [members]) => Finding::Group(members.clone()),
            (_, several) => Finding::Ambiguous(several.iter().flatten().copied().collect()),
        });
    }
    settle_numbers(&mut findings, &numbered);
    // Where all other work is by single people, a name that is also a group's means the person.
    let is_by_person = |it: &Finding| matches!(it, Finding::Person(_));
    let is_by_group = |it: &Finding| matches!(it, Finding::Group(members) if members.len() > 1);
    if findings.iter().any(is_by_person) && !findings.iter().any(is_by_group) {
        person_or_group.into_iter().for_each(|(index, row)| findings[index] = Finding::Person(row));
    }
    doubt_copies(&mut findings, submissions, directory, groups, shared);
    tags::dispute(&mut findings, submissions, &group_names, has_work, directory);
    dispute_other_handles(&mut findings, submissions, directory);
    doubt_look_alikes(&mut findings, submissions, directory, shared);
    findings
}

/// Brightspace names a group's work for the member who uploaded it. Elsewhere each has their own copy.
fn by_group_and_member(
    submission: &Identity,
    directory: &Directory,
    groups: &Groups,
) -> Option<Finding> {
    let (members, row) = groups.with_member(submission.names.first()?, directory)?;
    match submission.has_id_from(Lms::Brightspace.name()) {
        true => Some(Finding::Group(directory.in_section(&directory.rows[row], &members))),
        false => (!submission.conflicts_with(&directory.rows[row])).then_some(Finding::Person(row)),
    }
}

/// A submission that is called by a short number, which may be a student's or a group's.
struct Numbered {
    index: usize,
    /// Whose it would be if there were no groups.
    alone: Finding,
    /// The members of any group with that number.
    members: Rows,
}

/// The numbers of one class all count the same thing. They are students' if a third of them can be
/// nothing else, and groups' if none is a student's and less than a third are nobody's.
fn settle_numbers(findings: &mut [Finding], numbered: &[Numbered]) {
    let is_person = |it: &&Numbered| matches!(it.alone, Finding::Person(_));
    let is_a_third = |count: usize| 3 * count >= numbered.len();
    let (others, groups): (Vec<_>, Vec<_>) = numbered.iter().partition(|it| it.members.is_empty());
    let are_people = is_a_third(others.iter().copied().filter(is_person).count());
    let is_other_person = |it: &&Numbered| is_person(it) && it.alone.rows() != it.members;
    if !is_a_third(others.len()) && !numbered.iter().any(|it| is_other_person(&it)) {
        return;
    }
    for one in groups {
        findings[one.index] = match is_person(&one) && (are_people || !is_other_person(&one)) {
            true => one.alone.clone(),
            false => Finding::Disputed(&one.members | &one.alone.rows()),
        };
    }
}

/// Without its punctuation, `jsmith (1)` is `jsmith1`. If there is a `jsmith` too, it may as well be
/// a copy of their work, so it is nobody's unless the table spells it just so.
fn doubt_copies(
    findings: &mut [Finding],
    submissions: &[&Identity],
    directory: &Directory,
    groups: &Groups,
    shared: &SharedParts,
) {
    for (finding, submission) in findings.iter_mut().zip(submissions) {
        let (name, owners) = (submission.label(), finding.owners());
        let is_exact =
            |form| !directory.spelt(form, Spelling::AnyCase).is_empty() || groups.has_exact(form);
        // Any gap is lost in the comparison, and not only one that a browser puts before its mark.
        let words = words(name);
        let [.., _, count] = &words[..] else { continue };
        let Some((original, _)) = name.rsplit_once(count) else { continue };
        let original = original.trim_end_matches(|c: char| !c.is_alphanumeric());
        if count.parse::<u8>().is_err()
            || !matches!(finding, Finding::Person(_) | Finding::Group(_))
            || owners.iter().any(|&row| submission.shares_lms_id(&directory.rows[row]))
            || shared.forms(name).any(is_exact)
        {
            continue;
        }
        let original = Identity { names: vec![original.into()], ..Identity::default() };
        let members = groups.named(&original, shared).1.into_iter().flatten().copied();
        let mut others = directory.find(&original, shared).rows();
        others.extend(members);
        if !others.is_empty() && others.is_disjoint(&owners) {
            *finding = Finding::Unknown(&others | &owners);
        }
    }
}

/// Jane Doe with the login `jd1` is not Jane Doe with `jd2`. Two tables may mean different things by
/// a login or a number, so a kind counts only once it is the same for someone.
fn dispute_other_handles(
    findings: &mut [Finding],
    submissions: &[&Identity],
    directory: &Directory,
) {
    let compared = |(finding, submission): (&Finding, &&Identity)| match finding {
        Finding::Person(row) => compare_handles(submission, &directory.rows[*row]),
        _ => Vec::new(),
    };
    let compared: Vec<_> = findings.iter().zip(submissions).map(compared).collect();
    let common_kinds: BTreeSet<_> =
        compared.iter().flatten().filter(|(_, is_same)| *is_same).map(|(kind, _)| kind).collect();
    for ((finding, submission), handles) in findings.iter_mut().zip(submissions).zip(&compared) {
        let Finding::Person(row) = *finding else { continue };
        let listed = &directory.rows[row];
        let agrees = submission.shares_lms_id(listed)
            || shares_handle(submission, listed)
            || handles.iter().any(|(_, is_same)| *is_same);
        if !agrees && handles.iter().any(|(kind, _)| common_kinds.contains(kind)) {
            *finding = Finding::Disputed(Rows::from([row]));
        }
    }
}

/// For each pair of handles that are of one kind, that kind and whether they are the same.
pub fn compare_handles(one: &Identity, other: &Identity) -> Vec<(String, bool)> {
    let plain = |handle: &str| fold_case(without_domain(handle).trim_start_matches('0'));
    let pairs = one.kinds.iter().flat_map(|own| other.kinds.iter().map(move |it| (own, it)));
    let pairs = pairs.filter(|((_, kind), (_, other_kind))| kind == other_kind);
    pairs.map(|((own, kind), (other, _))| (kind.clone(), plain(own) == plain(other))).collect()
}

/// The folder `Muller` may be Müller's even if there is a Muller, unless Müller has other work.
fn doubt_look_alikes(
    findings: &mut [Finding],
    submissions: &[&Identity],
    directory: &Directory,
    shared: &SharedParts,
) {
    let mut with_work = Rows::new();
    let claimed_twice: Rows =
        findings.iter().flat_map(Finding::owners).filter(|&row| !with_work.insert(row)).collect();
    for (finding, submission) in findings.iter_mut().zip(submissions) {
        let Finding::Person(row) = *finding else { continue };
        let mut rivals = directory.look_alikes(
            submission,
            row,
            shared,
            &with_work,
            claimed_twice.contains(&row),
        );
        if !rivals.is_empty() {
            rivals.insert(row);
            *finding = Finding::Ambiguous(rivals);
        }
    }
}

/// Which row of a table each student is, where a row can take only one student's score.
pub struct RowPairing {
    /// For each student, their row.
    pub rows: Vec<Option<usize>>,
    /// For each student who is really a group, the rows of its members. It has no row itself.
    pub members: Vec<Vec<usize>>,
    row_count: usize,
}

/// Pairs each of `students` with their row, unless another fits it too.
pub fn pair(students: &[&Identity], rows: &[Identity]) -> RowPairing {
    RowPairing::new(students, |_| false, &Groups::default(), rows)
}

/// Does what [`pair`] does, where a submission may also be a group's. `rows` are the identities of
/// `table`. A student for whom `has_no_work` holds yields their row to any work that may be its.
pub fn pair_with_groups(
    students: &[&Identity],
    has_no_work: impl Fn(usize) -> bool,
    table: &PeopleTable,
    rows: &[Identity],
) -> RowPairing {
    let mut groups = Groups::default();
    groups.add(table, &Vec::from_iter((0..rows.len()).map(Some)));
    RowPairing::new(students, has_no_work, &groups, rows)
}

impl RowPairing {
    fn new(
        students: &[&Identity],
        has_no_work: impl Fn(usize) -> bool,
        groups: &Groups,
        rows: &[Identity],
    ) -> Self {
        let directory = Directory::new(rows.into());
        let shared = SharedParts::of(students, &directory);
        let findings =
            find_owners(students, &directory, groups, &shared, |_| None, |it| !has_no_work(it));
        let (mut claimants, mut contested) = (vec![Vec::new(); rows.len()], Rows::new());
        for (student, finding) in findings.iter().enumerate() {
            finding.owners().into_iter().for_each(|row| claimants[row].push(student));
            if !has_no_work(student) {
                contested.extend(finding.suspects());
            }
        }
        let (unpaired, members) = (vec![None; students.len()], vec![Vec::new(); students.len()]);
        let mut pairing = Self { rows: unpaired, members, row_count: rows.len() };
        for (row, mut claimants) in claimants.into_iter().enumerate() {
            let is_group = |student: usize| matches!(findings[student], Finding::Group(_));
            let may_have_work =
                contested.contains(&row) || !claimants.iter().all(|&it| has_no_work(it));
            // `Ada` and `ada` can be two students, and then the row is the one's whom it spells so.
            let mut labels = claimants.iter().map(|&it| students[it].label());
            if let Some(exact) = labels.find(|&it| rows[row].aliases().any(|own| own == it)) {
                let is_other_case = |it: &str| it != exact && fold_case(it) == fold_case(exact);
                claimants.retain(|&it| !is_other_case(students[it].label()));
            }
            claimants.retain(|&student| !(may_have_work && has_no_work(student)));
            match claimants[..] {
                [group] if is_group(group) => pairing.members[group].push(row),
                [student] => pairing.rows[student] = Some(row),
                _ => {}
            }
        }
        pairing
    }

    /// For each row, whether it is nobody's.
    pub fn free_rows(&self) -> Vec<bool> {
        let mut is_free = vec![true; self.row_count];
        let taken = self.rows.iter().flatten().chain(self.members.iter().flatten());
        taken.for_each(|&row| is_free[row] = false);
        is_free
    }
}
