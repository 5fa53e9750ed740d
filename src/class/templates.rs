//! Code that many submissions have alike may be the assignment's template, though nothing proves it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::entry::Intake;
use super::fingerprint::{Fingerprint, fingerprint};
use super::student::Student;
use crate::submission::{Alternatives, Candidate, SourceFile};

/// Two students may have one file because they worked together.
pub const MIN_HOLDERS: usize = 3;

/// Whether so many `holders` of one file, among `all` submissions, cannot have written it together.
pub fn are_most(holders: usize, all: usize) -> bool {
    holders >= MIN_HOLDERS && 2 * holders > all
}

/// Such code hides no work that could not be tried, so its score is held back as a zero is. Nor does
/// it stand in, under another name, for a file that a student has written.
pub fn doubt(students: &mut [Student], intake: &Intake) {
    let is_wanted = |index: usize| intake.wanted.get(index).is_some_and(Option::is_some);
    let is_concerned = |(index, all): (usize, &Arc<Alternatives>)| {
        all.untried.iter().any(|it| !it.is_named) || (is_wanted(index) && !all.doubtful.is_empty())
    };
    if !students.iter().flat_map(|it| it.alternatives.iter().enumerate()).any(is_concerned) {
        return;
    }
    let (holders, size) =
        (holders(students, intake), students.iter().filter(|it| it.gathered.is_some()).count());
    let count = |file: &SourceFile| holders.get(&file.path).map(|it| it.1);
    for (index, all) in students.iter_mut().flat_map(|it| it.alternatives.iter_mut().enumerate()) {
        let first = all.named.first().map(|it| it.program().files().into_owned());
        let first = first.unwrap_or_default();
        let Some(fewest) = first.iter().filter_map(count).min() else { continue };
        let all = Arc::make_mut(all);
        all.untried.iter_mut().for_each(|it| it.is_named |= fewest >= MIN_HOLDERS);
        let is_common_stand_in = |rival: &Candidate| {
            let files = rival.program().files();
            let new = files.iter().filter(|it| !first.contains(it));
            let new = Vec::from_iter(new.filter_map(|it| Some((it, holders.get(&it.path)?))));
            !new.is_empty()
                && new.iter().all(|(file, (own, count))| {
                    are_most(*count, size) && !file.name.ends_with(&own.name)
                })
        };
        if is_wanted(index) && !are_most(fewest, size) {
            all.doubtful.retain(|it| !is_common_stand_in(it));
        }
    }
}

/// For the path of each source and header that may be judged, its fingerprint, and how many
/// submissions have that.
fn holders(students: &[Student], intake: &Intake) -> HashMap<PathBuf, (Fingerprint, usize)> {
    let (mut prints, mut counts) = (Vec::new(), HashMap::<_, usize>::new());
    for Student { alternatives, gathered, .. } in students {
        let programs = alternatives.iter().flat_map(|all| all.named.iter().chain(&all.doubtful));
        let used = programs.flat_map(|it| it.program().files().into_owned());
        let used = HashSet::<_>::from_iter(used.map(|it| it.path));
        let files = gathered.iter().flat_map(|it| &it.files);
        let code = files.filter(|it| used.contains(&it.path) && intake.languages.is_code(&it.name));
        let own =
            Vec::from_iter(code.filter_map(|it| Some((it.path.clone(), fingerprint(it, intake)?))));
        for print in HashSet::<_>::from_iter(own.iter().map(|it| it.1.clone())) {
            *counts.entry(print).or_default() += 1;
        }
        prints.extend(own);
    }
    prints.into_iter().map(|(path, print)| (path, (print.clone(), counts[&print]))).collect()
}
