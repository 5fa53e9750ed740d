//! Doubts a group's work if what was ignored of its name, as the `_A` of `Team1_A`, says whose it is.

use super::directory::{Directory, Rows};
use super::finding::Finding;
use super::names::{
    is_for_late_work, is_short_number, is_work_word, key, may_be_person, phrases, section_key,
    words,
};
use crate::results::Identity;

/// Fewer letters than those of `Mon` start too many words to stand for a section.
const MIN_ABBREVIATION: usize = 3;

/// `group_names` has the part of each submission's name that is a group's.
pub fn dispute(
    findings: &mut [Finding],
    submissions: &[&Identity],
    group_names: &[&str],
    has_work: impl Fn(usize) -> bool,
    directory: &Directory,
) {
    let has_work: Vec<_> = (0..submissions.len()).map(has_work).collect();
    let unmatched = (0..submissions.len()).filter(|&it| findings[it].owners().is_empty());
    let unmatched: Vec<_> = unmatched.map(|it| (it, phrases(submissions[it].label()))).collect();
    for ((finding, submission), group) in findings.iter_mut().zip(submissions).zip(group_names) {
        let Finding::Group(members) = finding else { continue };
        let name = submission.label().rsplit('/').next().unwrap_or_default();
        let Some((start, end)) = name.rsplit_once(group) else { continue };
        let lacks = |other: usize, tag: &str| !submissions[other].label().contains(tag);
        let is_everyones = |tag| !(0..submissions.len()).any(|it| has_work[it] && lacks(it, tag));
        // `Team1_B` shows that the `_A` of `Team1_A` is not the assignment's. Without a program it
        // may be `Team1_slides`, which says nothing of a `_hw1` or of a word that everyone has.
        let has_other_tag = |tag| {
            let may_say_whose =
                || key(tag).len() == 1 || (may_be_person(tag) && !is_everyones(tag));
            unmatched.iter().any(|(other, phrases)| {
                submissions[*other].sections == submission.sections
                    && lacks(*other, tag)
                    && phrases.contains(&key(group))
                    && (has_work[*other] || may_say_whose())
            })
        };
        // Each section may have a group of this name, and then any word may tell them apart.
        let spans_sections = directory.spans_sections(members);
        let may_be_section = |tag: &str, is_everyones: bool| match is_everyones {
            true => spans_sections && excludes_a_member(tag, members, directory),
            false => {
                (spans_sections && may_be_person(tag)) || excludes_a_member(tag, members, directory)
            }
        };
        if [start, end]
            .into_iter()
            .any(|it| has_other_tag(it) || may_be_section(it, is_everyones(it)))
            || submission.sections.iter().any(|it| may_be_section(it, is_for_late_work(it)))
        {
            *finding = Finding::Ambiguous(members.clone());
        }
    }
}

/// Whether `tag` names a section that one of `members` is not in.
pub fn excludes_a_member(tag: &str, members: &Rows, directory: &Directory) -> bool {
    // The number in `lab-1` is the assignment's.
    let words = words(tag);
    let counts_work = |it: &String| {
        is_short_number(it) && words.windows(2).any(|pair| is_work_word(&pair[0]) && pair[1] == *it)
    };
    let keys: Vec<_> =
        phrases(tag).iter().filter(|it| !counts_work(it)).map(|it| section_key(it)).collect();
    let is_named = |section: &String| {
        let starts = |it: &String| it.len() >= MIN_ABBREVIATION && section.starts_with(it);
        keys.contains(section) || words.iter().any(starts)
    };
    let is_outside = |own: &Vec<String>| !own.iter().any(|it| is_named(&section_key(it)));
    let mut sections = members.iter().map(|&row| &directory.rows[row].sections);
    directory.sections.iter().any(is_named)
        && sections.any(|own| !own.is_empty() && is_outside(own))
}
