//! What the formats of contests have in common: tests in subtasks, and the jury's programs.

use std::path::{Path, PathBuf};

use super::source::{Source, extension};
use crate::author::new::draft::{Case, Content, Draft, Group, HIDDEN};
use crate::author::toml_value::number;
use crate::disk;
use crate::language::Languages;
use crate::layout::{ANSWERS, INPUT};

pub struct Test {
    pub name: String,
    pub input: Content,
    pub answer: Option<Content>,
    pub is_sample: bool,
    /// Its own points, where its subtask is scored test by test.
    pub points: Option<f64>,
}

/// A group, named as its format names it, with its tests.
pub struct Subtask {
    pub group: Group,
    pub tests: Vec<Test>,
}

impl Test {
    fn case(self, folder: &str, is_weighted: bool) -> Case {
        let answer = self.answer.map(|answer| (ANSWERS[0], answer));
        let files = [(INPUT, self.input)].into_iter().chain(answer).collect();
        let mut case = Case { files, ..Case::new(folder, &self.name) };
        case.keys.extend(self.points.filter(|_| is_weighted).map(|it| ("weight", number(it))));
        case
    }
}

/// Adds tests that have no points of their own, so that those which are no samples share them.
pub fn add_plain(draft: &mut Draft, tests: Vec<Test>) {
    for test in tests {
        let folder = if test.is_sample { "sample" } else { HIDDEN };
        draft.add_case(test.case(folder, false));
    }
}

/// Only samples are visible. The first subtask that has nothing else becomes `sample`.
pub fn add(draft: &mut Draft, subtasks: Vec<Subtask>) {
    let (mut folders, mut has_samples) = (Vec::new(), false);
    for Subtask { group, tests } in &subtasks {
        let samples = tests.iter().filter(|test| test.is_sample).count();
        let name = match &*group.name {
            name if name.starts_with(|c: char| c.is_alphabetic()) && name != "sample" => {
                name.into()
            }
            name => format!("subtask{name}"),
        };
        let folder = match samples {
            0 => format!("{HIDDEN}/{}", draft.free_name(HIDDEN, &name)),
            _ if samples == tests.len() && !std::mem::replace(&mut has_samples, true) => {
                "sample".into()
            }
            _ => draft.free_name("", &name),
        };
        folders.push((group.name.clone(), folder, !tests.is_empty()));
    }
    for (Subtask { mut group, tests }, (_, folder, _)) in subtasks.into_iter().zip(&folders) {
        let required =
            folders.iter().filter(|(name, _, exists)| *exists && group.requires.contains(name));
        group.requires = required.map(|(_, folder, _)| folder.clone()).collect();
        if tests.is_empty() {
            draft
                .losses
                .push(format!("the group `{}` has no test, so its points are manual", group.name));
            group = Group {
                points: group.points,
                manual: Some("It came without tests.".into()),
                ..Group::default()
            };
        }
        let is_weighted =
            group.scoring.is_none() && tests.iter().any(|it| it.points != tests[0].points);
        for test in tests {
            let is_placed = test.is_sample || folder.starts_with(HIDDEN);
            let own = if is_placed { folder.clone() } else { format!("{folder}/{HIDDEN}") };
            draft.add_case(test.case(&own, is_weighted));
        }
        draft.groups.push(Group { name: folder.clone(), ..group });
    }
}

/// Copies a program of the jury's as `stem`, and returns its new name.
pub fn add_program(draft: &mut Draft, source: &Source, name: &Path, stem: &str) -> Option<String> {
    let new = format!("{stem}.{}", extension(name));
    draft.add_file(&new, source.copy(name)?);
    Some(new)
}

/// Copies into `folder` the headers among `names`, which the programs there may include.
pub fn add_headers<'a>(
    draft: &mut Draft,
    source: &Source,
    languages: &Languages,
    names: impl IntoIterator<Item = &'a PathBuf>,
    folder: &str,
) {
    for name in names.into_iter().filter(|name| languages.iter().any(|it| it.is_header(name))) {
        source.copy_to(draft, name, Path::new(folder).join(disk::name_of(name)));
    }
}

/// Has each grader among `names` built with the programs in its language, and allows no other.
pub fn add_graders(draft: &mut Draft, source: &Source, languages: &Languages, names: &[PathBuf]) {
    for name in names.iter().filter(|name| languages.iter().all(|it| !it.is_header(name))) {
        let Some((language, content)) = languages.of(name).zip(source.copy(name)) else {
            draft.losses.push(format!("{} is in no known language, or is absent", name.display()));
            continue;
        };
        let folder = format!("include/{}", language.id);
        // A script needs no entry point, so only this name marks it as the start.
        let is_start = language.is_script() && name.file_stem() == Some("grader".as_ref());
        let own =
            if is_start { format!("driver.{}", extension(name)) } else { disk::name_of(name) };
        draft.add_file(Path::new(&folder).join(own), content);
        draft.extend("", "languages", [&language.id]);
        add_headers(
            draft,
            source,
            languages,
            names.iter().filter(|it| language.is_header(it)),
            &folder,
        );
    }
}
