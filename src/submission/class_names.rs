//! Tries a class such as `Main` under the name that the problem wants.

use std::collections::BTreeSet;
use std::path::Path;

use super::candidate::{Candidate, Reading, Way};
use super::edit::Edit;
use super::names::stem;
use super::program::{Program, SourceFile};
use crate::language::Languages;
use crate::units::MIB;
use crate::{disk, text};

/// Each is a build of its own, and the likeliest come first.
const MAX_TRIED: usize = 4;

/// Each of `candidates` that lacks the class of a `wanted` file, with one of its own in that place.
pub fn renamed<'a>(
    candidates: impl Iterator<Item = &'a Candidate>,
    wanted: &[&Path],
    languages: &Languages,
) -> Vec<Candidate> {
    let has_classes = |name: &Path| languages.of(name).is_some_and(|it| it.starts_a_class());
    let wanted = Vec::from_iter(wanted.iter().copied().filter(|it| has_classes(it)));
    let (mut all, mut seen) = (Vec::new(), BTreeSet::new());
    for candidate in candidates.filter(|_| !wanted.is_empty()) {
        let files = candidate.program().files();
        let declared = Vec::from_iter(files.iter().map(|it| classes(it, languages)));
        let is_absent = |name: &&&Path| declared.iter().all(|it| !it.contains(&stem(name)));
        let Some(&file) = wanted.iter().find(is_absent) else { continue };
        let spare = declared.iter().filter_map(|it| it.first());
        for class in spare.filter(|class| wanted.iter().all(|it| stem(it) != **class)) {
            let paths = BTreeSet::from_iter(files.iter().map(|it| it.path.clone()));
            if all.len() < MAX_TRIED && seen.insert((paths, class.clone())) {
                let edits = vec![Edit::Class { from: class.clone(), file: file.into() }];
                let program = Program { edits, ..candidate.program().clone() };
                let description = format!("the class `{class}` as `{}`", stem(file));
                let readings = vec![Reading { program, way: Way::Renamed, description }];
                all.push(Candidate { readings, ..candidate.clone() });
            }
        }
    }
    all
}

/// The classes that `file` declares. The one that it is named after comes first.
fn classes(file: &SourceFile, languages: &Languages) -> Vec<String> {
    let find = languages.of(&file.name).and_then(|it| it.quirks().classes);
    let Some(find) = find else { return Vec::new() };
    let (text, own) = (text::read(&file.path, MIB).unwrap_or_default(), disk::name_of(&file.path));
    let mut declared = Vec::from_iter(find(&text).declared);
    declared.retain(|it| it.starts_with(char::is_alphabetic));
    declared.sort_by_key(|it| (!own.contains(it), it.as_ptr()));
    declared.into_iter().map(Into::into).collect()
}
