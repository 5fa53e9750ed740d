//! Corrects what single names suggest by what the whole download shows.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::entry::{ClassEntry, is_program_name, without_extension};
use super::lms::{Content, Lms, ParsedName};
use super::names::{Spelling, common_prefix};
use crate::language::Languages;
use crate::submission::{has_link, reads_as_source, without_copy_mark, without_markup};
use crate::units::{KIB, MIB};

/// A student seldom hands in more files than this, and a class seldom fewer.
const MAX_USUAL_UPLOADS: usize = 5;
/// Shorter numbers are the student's own, as in `in_1_2_a.txt`, and no ids from an LMS.
pub const MIN_LMS_ID_DIGITS: usize = 3;
/// A number of this many digits is taken for an id from an LMS without further evidence.
const LIKELY_LMS_ID_DIGITS: usize = 4;

/// A row of Brightspace's index that has only a student's name, in bold.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)<tr[^>]*>\s*<td[^>]*>\s*(?:<font[^>]*>)?<b>([^<:]+)</b>(?:</font>)?\s*</td>\s*</tr>",
    )
    .expect("a valid pattern")
});

/// Gives each student the comments under their name in Brightspace's `index`, where those have code or
/// a link. Someone who has no other entry gets one.
pub fn add_comments(index: &ClassEntry, entries: &mut Vec<ClassEntry>, languages: &Languages) {
    let lms = Some(Lms::Brightspace);
    let is_brightspace = entries.iter().any(|it| it.parsed.lms == lms);
    let Some(page) = is_brightspace.then(|| index.receipt(16 * MIB)).flatten() else { return };
    let keys = Vec::from_iter(entries.iter().map(|it| Spelling::AnyOrder.keys(&it.parsed.name)));
    for (heading, comment) in HEADING.captures_iter(&page).zip(HEADING.split(&page).skip(1)) {
        if !has_link(comment) && !reads_as_source(&without_markup(comment), languages) {
            continue;
        }
        let (name, comment) = (without_markup(&heading[1]), Some(comment.to_owned()));
        let own = Spelling::AnyOrder.keys(&name);
        let theirs = (0..keys.len()).filter(|&it| keys[it].iter().any(|key| own.contains(key)));
        let theirs = Vec::from_iter(theirs);
        theirs.iter().for_each(|&it| entries[it].comment.clone_from(&comment));
        if theirs.is_empty() {
            let parsed = ParsedName { lms, content: Content::Typed, ..ParsedName::plain(&name) };
            entries.push(ClassEntry { parsed, comment, ..index.clone() });
        }
    }
}

/// Drops LMS readings that the other `entries` of `folder` disprove, and takes the assignment off names.
pub fn correct_names(entries: &mut [ClassEntry], folder: &Path, course: &[&str]) {
    reject_false_canvas_names(entries, course);
    reject_false_blackboard_names(entries);
    strip_blackboard_assignment(entries);
    strip_repository_prefix(entries, folder);
}

/// Corrects names that only look like Canvas's: `lab_3_2025001_ada.c`, `ada_2025_10_lab.c`.
fn reject_false_canvas_names(entries: &mut [ClassEntry], course: &[&str]) {
    let is_upload = |parsed: &ParsedName| {
        parsed.lms == Some(Lms::Canvas)
            && parsed.content != Content::Typed
            && !parsed.is_anonymous()
    };
    let mut uploads: Vec<_> = entries.iter_mut().filter(|entry| is_upload(&entry.parsed)).collect();
    let names: BTreeSet<_> = uploads.iter().map(|entry| &entry.parsed.name).collect();
    let ids: BTreeSet<_> = uploads.iter().map(|entry| &entry.parsed.id).collect();
    if names.len() > 1 && ids.len() == 1 {
        // A number that everyone has is nobody's own.
        uploads.iter_mut().for_each(|entry| entry.parsed.id.clear());
    } else if names.len() == 1 && !are_from_one_student(&uploads, course) {
        uploads.iter_mut().for_each(|entry| entry.parsed = ParsedName::plain(&entry.file_name));
    }
}

/// Whether uploads under one name are one student's: each has a number and a file name of its own,
/// and they are few or include a program. Otherwise the name is the assignment's.
fn are_from_one_student(uploads: &[&mut ClassEntry], course: &[&str]) -> bool {
    let (mut numbers, mut files, mut has_program) = (BTreeSet::new(), BTreeSet::new(), false);
    for ClassEntry { parsed, is_folder, .. } in uploads.iter().map(|entry| &**entry) {
        let Content::File(file) = &parsed.content else { continue };
        let is_new =
            numbers.insert((&parsed.id, parsed.upload)) && files.insert((&parsed.id, file));
        if !is_new || (uploads.len() > 1 && (*is_folder || parsed.id.len() < MIN_LMS_ID_DIGITS)) {
            return false;
        }
        has_program |= is_program_name(without_copy_mark(without_extension(file)), course);
    }
    let ids: BTreeSet<_> = numbers.iter().map(|(id, _)| id).collect();
    let is_likely =
        uploads.len() <= MAX_USUAL_UPLOADS && ids.iter().all(|id| id.len() >= LIKELY_LMS_ID_DIGITS);
    has_program || is_likely || ids.len() == uploads.len()
}

/// Any word may be Blackboard's translation of `attempt`, so only a receipt shows that it is.
fn reject_false_blackboard_names(entries: &mut [ClassEntry]) {
    if entries.iter().all(|entry| entry.parsed.content != Content::Receipt) {
        for entry in entries.iter_mut().filter(|entry| entry.parsed.lms == Some(Lms::Blackboard)) {
            if !entry.file_name.contains("_attempt_") {
                entry.parsed = ParsedName::plain(&entry.file_name);
            }
        }
    }
}

/// Takes the assignment off Blackboard's `ASSIGNMENT_USERNAME`.
fn strip_blackboard_assignment(entries: &mut [ClassEntry]) {
    let is_blackboard = |entry: &&mut ClassEntry| entry.parsed.lms == Some(Lms::Blackboard);
    let entries: Vec<_> = entries.iter_mut().filter(is_blackboard).collect();
    let from_receipt = |entry: &ClassEntry| {
        let receipt = entry.receipt(64 * KIB)?;
        let username = receipt.lines().next()?.trim().strip_suffix(')')?.rsplit_once('(')?.1;
        let assignment = entry.parsed.name.strip_suffix(username)?;
        assignment.ends_with('_').then(|| assignment.to_owned())
    };
    let receipts = entries.iter().filter(|entry| entry.parsed.content == Content::Receipt);
    let mut assignments: BTreeSet<_> = receipts.filter_map(|entry| from_receipt(entry)).collect();
    if assignments.is_empty() {
        let names = entries.iter().map(|entry| entry.parsed.name.as_str());
        assignments.insert(common_prefix(names, '_').to_owned());
    }
    for ClassEntry { parsed, .. } in entries {
        let assignment = assignments.iter().find(|prefix| parsed.name.starts_with(*prefix));
        parsed.name.drain(..assignment.map_or(0, String::len));
    }
}

/// Takes the assignment off `hw1-ada` and `hw1-bob`, where they are cloned repositories.
fn strip_repository_prefix(entries: &mut [ClassEntry], folder: &Path) {
    let folders = || entries.iter().filter(|entry| entry.is_folder);
    let shared = common_prefix(folders().map(|entry| entry.parsed.name.as_str()), '-');
    // GitHub Classroom clones into a folder called `ASSIGNMENT-submissions`.
    let assignment = folder.file_name().and_then(|name| name.to_str()?.strip_suffix("submissions"));
    let is_clone = |entry: &ClassEntry| {
        entry.path.join(".git").exists()
            && entry.parsed.name[shared.len()..].starts_with(char::is_alphabetic)
    };
    let is_shared = |prefix: &&str| prefix.ends_with('-') && shared.starts_with(prefix);
    let length = match assignment.filter(is_shared) {
        Some(assignment) => assignment.len(),
        None if folders().count() > 1 && folders().all(is_clone) => shared.len(),
        None => 0,
    };
    for entry in entries.iter_mut().filter(|entry| entry.is_folder) {
        entry.parsed.name.drain(..length);
    }
}
