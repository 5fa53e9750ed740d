//! Finds code for unit tests where the problem names no files, so that several forms will do: a
//! module or a package, a crate or a single file.

use std::path::{Path, PathBuf};

use super::candidate::Way;
use super::imports::Imports;
use super::matching::{Alternatives, Match};
use super::names::{common_folder, folder_of};
use super::program::SourceFile;
use super::selection::Selection;
use super::source_tree::{Names, SourceTree};
use crate::language::Languages;
use crate::layout;

/// The best of what each form has found: the one whose top lies highest. Another that has the same
/// main file is a second reading of it, and any other is only tried to see whether a person should look.
pub fn best(mut found: Vec<(Match, Alternatives)>, listed: &[SourceFile]) -> (Match, Alternatives) {
    let depth = |(_, all): &(Match, Alternatives)| {
        let named = all.named.first()?;
        let files = named.program().files();
        let main = files.iter().find(|file| file.path == named.path)?;
        // A file that was fetched from below the top counts as lying where it does.
        let real = listed.iter().find(|file| file.path == named.path)?;
        let depth = named.name.iter().count().max(real.name.iter().count());
        Some(depth.saturating_sub(main.name.iter().count()))
    };
    found.sort_by_key(|it| depth(it).unwrap_or(usize::MAX));
    let (chosen, mut all) = found.remove(0);
    for (_, other) in found {
        for mut rival in other.named {
            let Some(own) = all.named.first_mut() else { continue };
            let (ours, theirs) = (own.program().files(), rival.program().files());
            if ours.len() == theirs.len() && ours.iter().all(|file| theirs.contains(file)) {
                continue;
            }
            let has = |files: &[SourceFile], path: &Path| files.iter().any(|it| it.path == path);
            let overlaps = has(&ours, &rival.path) || has(&theirs, &own.path);
            let way = if overlaps { Way::Whole } else { Way::OtherVersion };
            rival.readings.iter_mut().for_each(|reading| reading.way = way);
            match overlaps {
                true => own.readings.append(&mut rival.readings),
                false => all.doubtful.push(rival),
            }
        }
        if all.named.is_empty() {
            let is_new = |it: &_| !all.doubtful.iter().any(|known| same(known, it));
            let more: Vec<_> = other.doubtful.into_iter().filter(is_new).collect();
            all.doubtful.extend(more);
        }
    }
    (chosen, all)
}

/// `files` without those in a folder of tests, where one is often named after the code that it tests.
pub fn without_tests(files: &[SourceFile]) -> Vec<SourceFile> {
    let is_test = |file: &&SourceFile| {
        let mut folders = folder_of(&file.name).iter().take_while(|it| *it != "src");
        folders.any(|it| it == layout::TESTS)
    };
    let (tests, others): (Vec<_>, Vec<_>) = files.iter().partition(is_test);
    if others.is_empty() { tests } else { others }.into_iter().cloned().collect()
}

fn same(a: &super::Candidate, b: &super::Candidate) -> bool {
    a.readings.first().map(|it| &it.program.kind) == b.readings.first().map(|it| &it.program.kind)
}

/// `selection`, with what its sources import from among `files`.
pub fn with_imports(
    selection: &Selection,
    files: &[SourceFile],
    languages: &Languages,
) -> Selection {
    let tree = SourceTree::of(files, languages);
    let own = files.iter().filter(|it| selection.files.iter().any(|own| own.path == it.path));
    let mut names = Names::new();
    for main in own.map(|file| &file.name) {
        let mut known = languages.iter();
        let language = languages.of(main).or_else(|| known.find(|it| it.is_header(main)));
        // A header is not judged without its source, even if that has a `main` or lies elsewhere.
        let endings =
            languages.iter().filter(|it| it.is_header(main)).flat_map(|it| &it.extensions);
        let mut twins =
            endings.filter_map(|it| main.with_extension(it).file_name().map(PathBuf::from));
        let twin = twins.find_map(|it| tree.find(folder_of(main), &it));
        let twin =
            twin.filter(|_| selection.files.iter().all(|it| languages.of(&it.name).is_none()));
        if let Some(language) = twin.as_ref().and_then(|it| languages.of(it)).or(language) {
            names = Imports { tree: &tree, main, language }
                .with(&names, [main.clone()].into_iter().chain(twin));
        }
    }
    let mut whole = selection.clone();
    let top = common_folder(&selection.root.join("file"), &names).to_owned();
    for name in &names {
        let below = |folder: &Path| name.strip_prefix(folder).ok().map(PathBuf::from);
        let (path, name) = (tree.path(name), below(&selection.root).or_else(|| below(&top)));
        let name =
            name.filter(|name| whole.files.iter().all(|it| it.path != path && it.name != *name));
        whole.files.extend(name.map(|name| SourceFile { name, path }));
    }
    whole
}
