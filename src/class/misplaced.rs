//! Takes a folder with someone else's name out of the submission in which it lies.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use super::directory::Rows;
use super::entry::Intake;
use super::finding::Finding;
use super::gather::Gathered;
use super::layout::owner;
use super::lookup::Lookup;
use super::names::{may_be_person, words};
use super::student::Student;
use crate::results::{Identity, StudentInfo};
use crate::submission::{SourceFile, may_be_program};

/// Makes each folder such as `ada/bob/` a submission of its own, which may be by either of the two.
/// There is one of `findings` for each of `submissions`, before and after.
pub fn separate(
    submissions: &mut Vec<Student>,
    findings: &mut Vec<Finding>,
    lookup: &Lookup,
    intake: &Intake,
) {
    // A folder within another still has the assignment's name, which was taken off those at the top.
    let entries = submissions.iter().flat_map(|it| &it.gathered);
    let lookup = &lookup.clone().among(entries.map(|it| &*it.entry.file_name));
    let with_work: Rows = (submissions.iter().zip(&*findings))
        .filter(|(it, _)| it.has_work(intake))
        .flat_map(|(_, it)| it.owners())
        .collect();
    let folders: Vec<_> = (submissions.iter().zip(&*findings))
        .map(|(submission, finding)| {
            foreign_folders(submission, finding, &with_work, lookup, intake)
        })
        .collect();
    let mut counts = HashMap::<_, usize>::new();
    for own in &folders {
        let names = BTreeSet::from_iter(own.keys().map(|it| it.file_name()));
        names.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
    }
    for (index, own) in folders.iter().enumerate() {
        // A name that others have too is that of a part of the assignment.
        for (folder, named) in own.iter().filter(|(it, _)| counts[&it.file_name()] == 1) {
            let (host, owners) = (&mut submissions[index], findings[index].owners());
            let id = format!("{}/{}", host.info.id, folder.display());
            let settled = lookup.roster.with_alias(&id);
            let Some(mut rest) = host.gathered.clone().filter(|_| settled != Some(&owners)) else {
                continue;
            };
            let files = rest.files.extract_if(.., |it| it.name.starts_with(folder)).collect();
            // The feedback on it is not for whoever uploaded it.
            let (superseded, notes, unreadable, unseen, feedback_entry) = Default::default();
            let taken = Gathered {
                files,
                superseded,
                notes,
                unreadable,
                unseen,
                feedback_entry,
                ..rest.clone()
            };
            let host_id = host.info.id.clone();
            *host = Student::read(rest, intake);
            host.info.id = host_id;
            let mut student = Student::read(taken, intake);
            student.info = StudentInfo { id, identity: Default::default(), ..student.info };
            submissions.push(student);
            findings.push(match settled {
                Some(rows) => Finding::Settled(rows.clone()),
                None => Finding::Misplaced(named | &owners),
            });
        }
    }
}

/// The outermost folders and archives with programs that are named for people other than the
/// owners of `submission`, with those people. Those of a group's own members count too, if several have
/// all its programs between them, or each have a version of one file.
fn foreign_folders(
    submission: &Student,
    finding: &Finding,
    with_work: &Rows,
    lookup: &Lookup,
    intake: &Intake,
) -> BTreeMap<PathBuf, Rows> {
    let (owners, mut known) = (finding.owners(), HashMap::new());
    let is_upload = submission.gathered.as_ref().is_some_and(|it| it.entry.parsed.lms.is_some());
    let others = |name: &str| {
        let rows = match lookup.named_for(name) {
            Finding::Group(_) if !matches!(finding, Finding::Group(_)) => return None,
            named => named.rows(),
        };
        let is_member = rows.is_subset(&owners) && rows != owners;
        // Alex Jones may call his work `alex`, unless it may be that of an Alex who has no other.
        let is_own = || {
            (is_upload || rows.is_subset(with_work))
                && owners
                    .iter()
                    .any(|&row| is_part_of(name, &lookup.roster.directory.rows[row], intake))
        };
        let is_foreign = || rows.is_disjoint(&owners) && !is_own();
        (!rows.is_empty() && (is_member || is_foreign()) && intake.names_someone(name))
            .then_some(rows)
    };
    let mut outermost = |file: &SourceFile, is_meant: &dyn Fn(&Rows) -> bool| {
        let mut folder = PathBuf::new();
        file.name.parent()?.iter().find_map(|part| {
            folder.push(part);
            let rows = known.entry(part.to_owned()).or_insert_with(|| others(part.to_str()?));
            rows.clone().filter(is_meant).map(|rows| (folder.clone(), rows))
        })
    };
    let files = submission.gathered.iter().filter(|_| !owners.is_empty()).flat_map(|it| &it.files);
    let (mut foreign, mut versions) = (BTreeMap::new(), HashMap::<_, BTreeMap<_, _>>::new());
    let mut has_joint_work = false;
    for file in files.filter(|it| may_be_program(&it.path, intake.languages)) {
        foreign.extend(outermost(file, &|rows| rows.is_disjoint(&owners)));
        if !intake.is_source(&file.name) || file.name.ends_with("__init__.py") {
            continue;
        }
        match outermost(file, &|rows| rows.is_subset(&owners)) {
            Some((folder, rows)) => {
                versions
                    .entry(file.name.strip_prefix(&folder).ok())
                    .or_default()
                    .insert(folder, rows);
            }
            None => has_joint_work = true,
        }
    }
    let mut versions = Vec::from_iter(versions.into_values());
    if !has_joint_work {
        versions = vec![versions.into_iter().flatten().collect()];
    }
    let compete = |folders: &BTreeMap<_, Rows>| BTreeSet::from_iter(folders.values()).len() > 1;
    foreign.extend(versions.into_iter().filter(compete).flatten());
    foreign
}

/// Whether `name` has only labels beside words of the name of `person`, as `Alex_hw1.zip` has.
fn is_part_of(name: &str, person: &Identity, intake: &Intake) -> bool {
    let own: Vec<_> = person.names.iter().flat_map(|it| words(it)).collect();
    let mut personal = words(&owner(name, intake));
    personal.retain(|word| may_be_person(word));
    !personal.is_empty() && personal.iter().all(|word| own.contains(word))
}
