//! Finds code for unit tests where the problem names no files, so that several forms will do: a
//! module or a package, a crate or a single file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::candidate::{Candidate, Reading, Way};
use super::imports::Imports;
use super::matching::{Alternatives, Match};
use super::names::{common_folder, folder_of, spells, stem};
use super::program::{ProgramKind, SourceFile, Workdir};
use super::selection::Selection;
use super::source_tree::{Names, SourceTree};
use crate::language::{Language, Languages};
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
        // A form that lacks a file has only parts of what another form has found.
        let is_rival = !other.named.is_empty() || all.named.is_empty();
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
        other.doubtful.into_iter().filter(|_| is_rival).for_each(|it| doubt(&mut all, it));
    }
    (chosen, all)
}

/// Adds all that would be tried if the problem had cases, with each main file under the one of `names`
/// that has its ending. `guess` is what was found in that way, and `files` are those that are no tests.
pub fn with_guesses(
    (chosen, mut all): (Match, Alternatives),
    guess: &Alternatives,
    names: &[&Path],
    files: &[SourceFile],
    languages: &Languages,
) -> (Match, Alternatives) {
    let Some(mut own) = all.named.pop() else { return (chosen, all) };
    let guesses = guess.named.iter().chain(&*guess.unused).chain(&guess.doubtful);
    for (index, found) in guesses.enumerate() {
        let is_test = spells(&stem(&found.name), "test") && index >= guess.named.len();
        let mut found = for_tests(found, names, languages);
        let is_left_out = files.iter().all(|it| it.path != found.path);
        if is_test || is_left_out || found.readings.is_empty() {
            continue;
        }
        let is_first = index == 0 && guess.named.len() == 1 && !guess.is_last_resort;
        let is_part = own.program().files().iter().any(|it| it.path == found.path);
        if found.path == own.path || (is_first && is_part) {
            found.readings.retain(|it| own.readings.iter().all(|own| !is_same(own, it)));
            let plain = found.readings.iter_mut().filter(|it| it.way == Way::Plain);
            plain.for_each(|it| it.way = Way::Whole);
            own.readings.append(&mut found.readings);
        } else if is_first && names.iter().any(|it| found.name.ends_with(it)) {
            // Those rules know a student's file from a starter that lies in the problem's folder.
            all.doubtful.retain(|it| it.path != found.path);
            doubt(&mut all, std::mem::replace(&mut own, found));
        } else {
            doubt(&mut all, found);
        }
    }
    let others = guess.chosen.iter().map(|(id, it)| (id.clone(), for_tests(it, names, languages)));
    all.chosen = others.filter(|(_, it)| !it.readings.is_empty()).collect();
    let chosen = Match::Found(own.program().clone());
    let untried = [&all.untried[..], &guess.untried].concat();
    (chosen, Alternatives { named: vec![own], untried, ..all })
}

/// Tests need no entry point.
fn for_tests(found: &Candidate, names: &[&Path], languages: &Languages) -> Candidate {
    let readings = found.readings.iter().filter_map(|it| renamed(it, names, languages)).collect();
    Candidate::new(found.name.clone(), found.path.clone(), readings)
}

/// `reading` with its main file under a name that tests can import, if it is one to test.
fn renamed(reading: &Reading, names: &[&Path], languages: &Languages) -> Option<Reading> {
    let mut reading = reading.clone();
    let ProgramKind::Sources { main, files, .. } = &mut reading.program.kind else { return None };
    let name = names.iter().find(|it| it.extension() == main.extension())?;
    let name = match (&reading.program.workdir, main.parent()) {
        // A module that imports its neighbours with a dot works only as the top of its package.
        (Some(Workdir { as_module: true, .. }), Some(own)) => {
            let (own, folder) = (own.to_owned(), name.with_extension(""));
            for name in files.iter_mut().map(|it| &mut it.name).chain([&mut *main]) {
                *name = name.strip_prefix(&own).map_or(name.clone(), |below| folder.join(below));
            }
            folder.join("__init__").with_extension(name.extension()?)
        }
        _ => main.with_file_name(name.file_name()?),
    };
    if name != *main {
        files.retain(|file| file.name != name);
        files.iter_mut().filter(|it| it.name == *main).for_each(|it| it.name.clone_from(&name));
        *main = name;
    }
    if reading.way != Way::Plain {
        let start = reading.program.workdir.as_mut().map(|it| std::mem::take(&mut it.folder));
        move_to_top(main, files, &start.unwrap_or_default(), languages);
    }
    reading.program.fallbacks.clear();
    let is_for_program = [Way::Part, Way::ForDriver, Way::OtherSources];
    (!is_for_program.contains(&reading.way)).then_some(reading)
}

/// Tests start at the top, and import from there or from `src`. So the folder in which the program
/// would `start` becomes the top, and a module that lies deeper is also put there, with its package.
fn move_to_top(
    main: &mut PathBuf,
    files: &mut Vec<SourceFile>,
    start: &Path,
    languages: &Languages,
) {
    let below = |name: &Path, folder: &Path| name.strip_prefix(folder).ok().map(PathBuf::from);
    let (inside, outside): (Vec<_>, _) = files.drain(..).partition(|it| it.name.starts_with(start));
    let moved = |it: &SourceFile| Some((below(&it.name, start)?, it.path.clone()));
    let mut placed =
        BTreeMap::from_iter(outside.iter().map(|it| (it.name.clone(), it.path.clone())));
    placed.extend(inside.iter().filter_map(moved));
    *main = below(main, start).unwrap_or(main.clone());
    let module = if stem(main) == "__init__" { folder_of(main) } else { main.as_path() };
    let home = folder_of(module).to_owned();
    if languages.of(main).is_some_and(Language::is_script) && home != *"" && home != *"src" {
        for (name, path) in placed.clone() {
            let Some(own) = below(&name, &home) else { continue };
            placed
                .entry(Path::new(home.file_name().unwrap_or_default()).join(&own))
                .or_insert(path.clone());
            placed.insert(own, path);
        }
        *main = below(main, &home).unwrap_or(main.clone());
    }
    files.extend(placed.into_iter().map(|(name, path)| SourceFile { name, path }));
}

/// Adds `rival` as a program that only a person may take.
fn doubt(all: &mut Alternatives, mut rival: Candidate) {
    let known = Vec::from_iter(all.named.iter().chain(&all.doubtful).flat_map(|it| &it.readings));
    rival.readings.retain(|it| known.iter().all(|known| !is_same(known, it)));
    let plain = rival.readings.iter_mut().filter(|it| matches!(it.way, Way::Plain | Way::Whole));
    plain.for_each(|it| it.way = Way::OtherVersion);
    all.doubtful.extend((!rival.readings.is_empty()).then_some(rival));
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

fn is_same(a: &Reading, b: &Reading) -> bool {
    let files = |it: &Reading| BTreeSet::from_iter(it.program.files().into_owned());
    a.program.edits == b.program.edits && files(a) == files(b)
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
