//! Without a roster, `resubmissions/bob` and `bob_late` have rows of their own, and may yet be Bob's.

use std::collections::HashMap;
use std::sync::Arc;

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

/// Has the later work under a student's name tried for them, so that a better score is a review.
/// Where the later work lacks a program, the earlier is tried for its row in the same way.
pub fn add_rivals(students: &mut [Student]) {
    let names = Vec::from_iter(students.iter().map(owner));
    let mut namesakes = HashMap::<_, Vec<_>>::new();
    names.iter().enumerate().for_each(|(at, it)| namesakes.entry(&it.0).or_default().push(at));
    let mut rivals = Vec::new();
    for (later, (name, _)) in names.iter().enumerate().filter(|(_, it)| it.1 && !it.0.is_empty()) {
        let is_same = |other: &&usize| {
            let [one, two] = [later, **other].map(|it| &students[it].info.identity);
            **other != later && !are_two_people(one, two)
        };
        for &other in namesakes[name].iter().filter(is_same) {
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

/// The student's name without any mark of later work, and whether it or its folder has one.
fn owner(Student { info, .. }: &Student) -> (String, bool) {
    let name = info.id.rsplit('/').next().unwrap_or_default();
    // The number in `team-2` is a part of the name, unlike that in `bob (2)`.
    let unmarked = if name.ends_with(')') { without_copy_mark(name) } else { name };
    let (marks, own): (Vec<_>, Vec<_>) =
        words(unmarked).into_iter().partition(|word| LATER.contains(&&**word));
    let is_filed_later = info.identity.sections.iter().any(|it| is_for_late_work(it));
    (own.concat(), is_filed_later || unmarked != name || !marks.is_empty())
}
