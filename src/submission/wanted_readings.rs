//! The further readings of the files that a problem wants: with the names, the folders and the data
//! that they had on their author's machine.

use std::path::{Path, PathBuf};

use super::candidate::{Candidate, Reading, Way};
use super::edit::EMPTY_FILE;
use super::file_type::is_makefile;
use super::program::{Program, ProgramKind, SourceFile, Workdir};
use super::project_folders;
use super::signed::Signature;
use super::source_tree::SourceTree;
use crate::language::Languages;
use crate::text;
use crate::units::MIB;

/// How many of a project's files are read for the names that they use.
const MAX_READ: usize = 50;
/// In how many ways a program's data files are laid out. Each may be a build of its own.
const MAX_DATA_LAYOUTS: usize = 4;

/// Some files under other names, with how a message says so.
pub type Renamed = (Vec<SourceFile>, String);

/// What is known of a problem when its files are given their names back.
#[derive(Clone, Copy)]
pub struct Namer<'a> {
    /// The text in which the problem names files: its `submit`, its command and its Makefiles.
    pub named: &'a str,
    pub languages: &'a Languages,
}

impl Namer<'_> {
    /// `files` without each start or end of their names that may be the owner's. A mark of other
    /// versions, such as `_old`, stays.
    pub fn unsigned(self, files: &[SourceFile]) -> Vec<Renamed> {
        let tree = SourceTree::of(files, self.languages);
        let texts = || {
            let is_read = |name: &Path| self.languages.is_code(name) || is_makefile(name);
            let own = tree.all(is_read).into_iter().take(MAX_READ);
            let own = own.map(|name| tree.text(&name).to_string());
            own.chain([self.named.to_owned(), "Makefile CMakeLists".into()]).collect()
        };
        let signatures = Signature::named_in(&tree, texts).into_iter();
        let without = |it: Signature| {
            (it.remove_from_all(&tree), format!("without the `{}` in names", it.text()))
        };
        signatures.filter(|it| !it.is_like_a_version(&tree)).map(without).collect()
    }

    /// `files` in the folders that their build names. `main` is the main source's path.
    pub fn in_folders(self, files: &[SourceFile], main: &Path) -> Option<Renamed> {
        let makefiles = files.iter().filter(|it| is_makefile(&it.name)).take(MAX_READ);
        let texts = makefiles.filter_map(|it| text::read(&it.path, MIB).ok());
        let build = Vec::from_iter([self.named.to_owned()].into_iter().chain(texts)).join("\n");
        let moved = project_folders::restored(files, main, &build, self.languages)?;
        let names = moved.iter().filter(|it| !files.contains(it));
        let change =
            format!("with {}", text::list(names.map(|it| format!("`{}`", it.name.display()))));
        Some((moved, change))
    }
}

/// `reading`, with its data files under each set of names that they have for one of the `guesses`,
/// which are the programs that would be tried if the problem said nothing.
pub fn with_data<'a>(
    reading: &Reading,
    guesses: impl Iterator<Item = &'a Candidate>,
    languages: &Languages,
) -> Vec<Reading> {
    let ProgramKind::Sources { language, main, files } = &reading.program.kind else {
        return Vec::new();
    };
    let has = |path: &Path| files.iter().any(|it| it.path == path);
    let is_lacking = |SourceFile { name, path }: &SourceFile| {
        (has(path) || path == Path::new(EMPTY_FILE))
            && !languages.is_code(name)
            && !is_makefile(name)
            && files.iter().all(|it| !it.name.starts_with(name) && !name.starts_with(&it.name))
    };
    let (mut all, mut seen) = (Vec::new(), Vec::new());
    let guessed = guesses.filter(|it| has(&it.path)).flat_map(|it| &it.readings);
    for guess in guessed.filter(|it| matches!(it.way, Way::Whole | Way::LostFolders)) {
        let Some(Workdir { folder, as_module: false }) = &guess.program.workdir else { continue };
        let from_start = |file: &SourceFile| {
            Some(SourceFile { name: file.name.strip_prefix(folder).ok()?.into(), ..file.clone() })
        };
        let data = guess.program.files();
        let data = Vec::from_iter(data.iter().filter_map(from_start).filter(is_lacking));
        if data.is_empty() || seen.contains(&data) || seen.len() == MAX_DATA_LAYOUTS {
            continue;
        }
        let (language, main, files) =
            (language.clone(), main.clone(), [&files[..], &data].concat());
        let program = Program {
            kind: ProgramKind::Sources { language, main, files },
            fallbacks: Vec::new(),
            workdir: Some(Workdir { folder: PathBuf::new(), as_module: false }),
            ..reading.program.clone()
        };
        let description = format!("{}, with its data where it looks for it", reading.description);
        all.push(Reading { program, way: guess.way, description });
        seen.push(data);
    }
    all
}
