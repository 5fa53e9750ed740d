//! Without a roster, `resubmissions/bob` and `bob_late` have rows of their own, and may yet be Bob's.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::entry::Intake;
use super::names::{is_for_late_work, words};
use super::student::{Student, are_two_people};
use crate::submission::{Match, Untried, without_copy_mark};

/// Words that mark work as a later version of what someone has handed in.
const LATER: [&str; 12] = [
    "corrected",
    "final",
    "fixed",
    "late",
    "new",
    "redo",
    "resubmission",
    "resubmit",
    "resubmitted",
    "revised",
    "updated",
    "v2",
];

/// A name that more others than this extend is a label or a common first name.
const MAX_VERSIONS: usize = 3;

/// Has the later work under a student's name tried for them, so that a better score is a review.
/// Where the later work lacks a program, the earlier is tried for its row in the same way.
pub fn add_rivals(students: &mut [Student], intake: &Intake) {
    let mut rivals = Vec::new();
    for (later, other) in versions(students, intake) {
        let [one, two] = [later, other].map(|it| &students[it].info.identity);
        if !are_two_people(one, two) {
            for (problem, program) in students[later].programs.iter().enumerate() {
                let (own, rival) =
                    if *program == Match::Missing { (later, other) } else { (other, later) };
                let Student { info, programs, alternatives, .. } = &students[rival];
                if programs[problem] != Match::Missing {
                    rivals.push((
                        own,
                        problem,
                        info.id.clone(),
                        Arc::clone(&alternatives[problem]),
                    ));
                }
            }
        }
    }
    for (own, problem, id, theirs) in rivals {
        let all = Arc::make_mut(&mut students[own].alternatives[problem]);
        let whose = format!("of `{id}`, who may be the same student,");
        all.doubtful.extend(theirs.named.iter().map(|it| it.as_anothers(&whose)));
        let reason = format!("the work {whose} cannot be judged");
        all.untried.extend(theirs.named.is_empty().then(|| Untried::new(reason, true)));
    }
}

/// Each student whose work may be a later version of another's, with that other. It has the same
/// name and a mark of later work, or the other's whole name with more added.
fn versions(students: &[Student], intake: &Intake) -> Vec<(usize, usize)> {
    let (names, is_marked): (Vec<_>, Vec<_>) = students.iter().map(owner).unzip();
    let labels = labels(&names, intake);
    let own = |name: &Vec<String>| {
        let own = name.iter().filter(|word| !labels.contains(word));
        Vec::from_iter(own.flat_map(|word| split_number(word)).map(String::from))
    };
    let bare = Vec::from_iter(names.iter().map(own));
    let mut namesakes = HashMap::<_, Vec<_>>::new();
    for (at, name) in bare.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
        namesakes.entry(name.concat()).or_default().push(at);
    }
    let called = |words: &[String]| namesakes.get(&words.concat()).into_iter().flatten().copied();
    let (mut pairs, mut extended) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (later, name) in bare.iter().enumerate() {
        let lacks_label = |other: usize| {
            labels.iter().any(|it| names[other].contains(it))
                && !labels.iter().any(|it| names[later].contains(it))
        };
        let same = called(name).filter(|&it| it != later && (is_marked[later] || lacks_label(it)));
        pairs.extend(same.map(|other| (later, other)));
        for other in (1..name.len()).flat_map(|length| called(&name[..length])) {
            extended.entry(other).or_default().push((later, other));
        }
    }
    pairs.extend(extended.into_values().filter(|it| it.len() <= MAX_VERSIONS).flatten());
    pairs
}

/// `bob2` is `bob` with more added, but `student10` is not `student1` with more.
fn split_number(word: &str) -> impl Iterator<Item = &str> {
    let (start, number) = word.split_at(word.trim_end_matches(char::is_numeric).len());
    [start, number].into_iter().filter(|it| !it.is_empty())
}

/// The words with which half of the `names` begin or end, such as the `hw1` of `hw1-ada`.
fn labels(names: &[Vec<String>], intake: &Intake) -> Vec<String> {
    let label = |from_end: bool, at: usize| {
        let mut counts = BTreeMap::<_, Vec<_>>::new();
        for name in names.iter().filter(|it| at < it.len()) {
            let word = &name[if from_end { name.len() - 1 - at } else { at }];
            counts.entry(word).or_default().push(name.len());
        }
        let (word, lengths) = counts.into_iter().max_by_key(|(_, lengths)| lengths.len())?;
        let is_name = lengths.contains(&(at + 1)) || (from_end && intake.is_personal(word));
        (!is_name && lengths.len() > 1 && 2 * lengths.len() >= names.len()).then(|| word.clone())
    };
    let run = |from_end| (0..).map_while(move |at| label(from_end, at));
    run(false).chain(run(true)).collect()
}

/// The words of the student's name without any mark of later work, and whether it or its folder has one.
fn owner(Student { info, .. }: &Student) -> (Vec<String>, bool) {
    let name = info.id.rsplit('/').next().unwrap_or_default();
    // The number in `team-2` is a part of the name, unlike that in `bob (2)`.
    let unmarked = if name.ends_with(')') { without_copy_mark(name) } else { name };
    let (marks, own): (Vec<_>, Vec<_>) =
        words(unmarked).into_iter().partition(|word| LATER.contains(&&**word));
    let is_filed_later = info.identity.sections.iter().any(|it| is_for_late_work(it));
    (own, is_filed_later || unmarked != name || !marks.is_empty())
}
