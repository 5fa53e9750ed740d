//! What a program has around it on its author's machine: the rest of the submission, and the folder
//! in which it is started.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::file_type::is_plain_content;
use super::imports::Imports;
use super::names::{common_folder, extension, folder_of, spelling, stem};
use super::program::Workdir;
use super::source_tree::{Names, SourceTree};
use crate::language::scan::{identifiers, opened_files, quoted_names};
use crate::layout;
use crate::units::MIB;

/// These files are copied for every case, so they are bounded well below a submission's own limit.
const MAX_FILES: usize = 500;
const MAX_BYTES: u64 = 32 * MIB;
/// How many folders are tried as the one in which the program starts, and as the top of a package.
const MAX_FOLDERS: usize = 4;

/// Where a program's files are put, and where it starts.
pub struct Placement {
    /// Without one, the program starts in an empty folder.
    pub workdir: Option<Workdir>,
    /// The folder of the submission that is copied.
    pub source: PathBuf,
    /// What the copy is called. This is empty unless the folder is itself a package.
    pub package: PathBuf,
}

/// The files of a submission that one program may open, include or import.
pub struct Surroundings<'a> {
    imports: Imports<'a>,
    /// The folder that holds them all.
    pub root: PathBuf,
    files: Names,
    /// Those that are not code, and that the program's text could mean.
    data: Vec<PathBuf>,
    /// Whether its text could mean code that its imports did not lead to.
    lacks_code: bool,
    /// Whether it is a script that reads or writes files beside its source.
    opens_own_folder: bool,
}

impl<'a> Surroundings<'a> {
    /// `sets` are the sets of files from which the program may be built.
    pub fn of(imports: Imports<'a>, sets: &[Names]) -> Self {
        let Imports { tree, main, language } = imports;
        let own: Names = sets.iter().flatten().cloned().collect();
        let is_code = |name: &Path| language.is_code(name);
        let texts = own.iter().filter(|name| is_code(name)).map(|name| tree.text(name));
        let text = texts.map(|text| text.to_string()).collect::<Vec<_>>().join("\n");
        let mut others = files_around(imports, &text);
        let is_known = |name: &Path| tree.languages.of(name).is_some();
        let literals: Vec<_> =
            quoted_names(&text).map(|it| it.to_string_lossy().to_lowercase()).collect();
        let (literals, words) = (literals.join("\n"), HashSet::<_>::from_iter(identifiers(&text)));
        // A name may be put together while the program runs, so any piece of it counts.
        let could_mean = |name: &Path| {
            let below = name.strip_prefix(common_folder(main, [name])).unwrap_or(name);
            let folders = folder_of(below).iter().map(|it| it.to_string_lossy().into_owned());
            let mut pieces = folders.chain([stem(name)]);
            let is_quoted = |piece: &str| literals.contains(&piece.to_lowercase());
            match is_code(name) {
                true => pieces.any(|piece| words.contains(&*piece) || is_quoted(&piece)),
                false if name.extension().is_none() => pieces.any(|piece| is_quoted(&piece)),
                // A directive such as `//go:embed words.txt` has no quotes.
                false => {
                    pieces.chain([format!(".{}", extension(name))]).any(|piece| is_quoted(&piece))
                        || text.contains(&*name.file_name().unwrap_or_default().to_string_lossy())
                }
            }
        };
        let size = |name: &Path| tree.path(name).metadata().map_or(0, |file| file.len());
        others.sort_by_cached_key(|name| (!is_code(name) && !could_mean(name), size(name)));
        let mut bytes = 0;
        let fits = |name: &PathBuf| {
            bytes += size(name);
            bytes <= MAX_BYTES
        };
        let others: Vec<_> = others.into_iter().take(MAX_FILES).take_while(fits).collect();
        let data =
            others.iter().filter(|name| !is_code(name) && !is_known(name) && could_mean(name));
        let mut data: Vec<_> = data.cloned().collect();
        let (misspelt_code, misspelt_data): (Vec<_>, _) = misspelt(imports, &text)
            .into_iter()
            .chain(respelt(imports, &text))
            .partition(|name| is_code(name));
        data.extend_from_slice(&misspelt_data);
        let may_import =
            |name: &Path| is_code(name) && !language.may_link(name) && could_mean(name);
        let lacks_code = !misspelt_code.is_empty()
            || others.iter().any(|name| !own.contains(name) && may_import(name))
            || language.quirks().relative_import.is_some_and(|mark| text.contains(mark));
        let files: Names =
            own.into_iter().chain(others).chain(misspelt_code).chain(misspelt_data).collect();
        let opens_own_folder = language.is_script() && !opened_files(&text, is_known).is_empty();
        let root = if tree.is_listed() { Path::new("") } else { common_folder(main, &files) };
        Self { imports, root: root.to_owned(), files, data, lacks_code, opens_own_folder }
    }

    pub fn has_data(&self) -> bool {
        !self.data.is_empty()
    }

    pub fn everything(&self) -> Names {
        self.files.clone()
    }

    /// `set`, with every file that the compiler would not take for a further source.
    pub fn with(&self, set: &Names) -> Names {
        let others = self.files.iter().filter(|name| !self.imports.language.may_link(name));
        others.chain(set).cloned().collect()
    }

    /// Each way in which to lay out the files and start the program.
    pub fn placements(&self) -> Vec<Placement> {
        let Imports { main, language, tree } = self.imports;
        let inside =
            |name: &'_ Path| folder_of(name.strip_prefix(&self.root).unwrap_or(name)).to_owned();
        let home = inside(main);
        let workdir = |folder: &Path, as_module| Some(Workdir { folder: folder.into(), as_module });
        let mut found = Vec::new();
        found.extend(self.lacks_code.then_some(None));
        let mut folders: Vec<PathBuf> = Vec::new();
        let above = self.data.iter().flat_map(|name| {
            let shared = common_folder(main, [name]);
            [home.clone(), inside(&shared.join("-")), inside(name)]
        });
        for folder in above.chain(
            home.ancestors().filter(|_| self.has_data() || self.opens_own_folder).map(Into::into),
        ) {
            if folders.len() < MAX_FOLDERS && !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        found.extend(folders.iter().map(|folder| workdir(folder, false)));
        let whole = |workdir| Placement { workdir, source: self.root.clone(), package: "".into() };
        let mut found: Vec<_> = found.into_iter().map(whole).collect();
        if self.lacks_code && language.quirks().module_flag.is_some() {
            found.extend(home.ancestors().take(MAX_FOLDERS + 1).map(|package| {
                let source = self.root.join(package);
                let name = package.file_name().or(tree.top_folder(&self.root).file_name());
                // A module's name is split at its dots, so `work.zip` needs another.
                match name.filter(|name| !name.as_encoded_bytes().contains(&b'.')) {
                    Some(_) if package != "" => whole(workdir(folder_of(package), true)),
                    name => {
                        let package = name.unwrap_or("package".as_ref()).into();
                        Placement { workdir: workdir(Path::new(""), true), source, package }
                    }
                }
            }));
        }
        found
    }
}

/// The names in `text` that mean a file only if they are read loosely, such as `Data\\words.txt`, or
/// `import calc` beside `calc (1).py`.
fn misspelt(Imports { tree, main, language }: Imports<'_>, text: &str) -> Vec<PathBuf> {
    let unescaped = quoted_names(text).map(|it| it.to_string_lossy().replace("\\\\", "\\").into());
    let modules =
        language.quirks().imports(main, text).into_iter().filter(|_| language.is_script());
    let names: Names = unescaped
        .chain(modules.flatten())
        .filter(|it: &PathBuf| it.extension().is_some())
        .collect();
    let resolve = |name: &PathBuf| {
        let mut folders = folder_of(main).ancestors().take(MAX_FOLDERS);
        let is_exact = folders.clone().any(|folder| tree.resolve(folder, name).is_some());
        (!is_exact).then(|| folders.find_map(|folder| tree.resolve_loosely(folder, name)))?
    };
    let found = names.iter().take(MAX_FILES).filter_map(resolve);
    found.filter(|name| tree.path(name) != tree.path(main) && may_be_given(tree, name)).collect()
}

/// Each data file's path with its parts in the letter case that the strings of `text` have for them,
/// since a path may be put together from those.
fn respelt(Imports { tree, main, .. }: Imports<'_>, text: &str) -> Vec<PathBuf> {
    let strings = Vec::from_iter(quoted_names(text).map(Path::to_string_lossy));
    let pieces = BTreeSet::from_iter(strings.iter().flat_map(|it| it.split(['/', '\\', '{', '}'])));
    let by_spelling = HashMap::<_, _>::from_iter(pieces.iter().map(|it| (spelling(it), *it)));
    let written = |part: &str| pieces.get(part).or(by_spelling.get(&spelling(part))).copied();
    let respell = |part: &OsStr| {
        let (part, own_stem) = (part.to_string_lossy(), stem(part.as_ref()));
        let with_ending = || Some(format!("{}{}", written(&own_stem)?, &part[own_stem.len()..]));
        written(&part).map(String::from).or_else(with_ending).unwrap_or(part.to_string())
    };
    let alias = |real: &Path| {
        let top = common_folder(main, [real]);
        let name = top.join(PathBuf::from_iter(real.strip_prefix(top).ok()?.iter().map(respell)));
        let is_new = tree.resolve(Path::new(""), &name).is_none() && may_be_given(tree, real);
        is_new.then(|| tree.alias(name, real))
    };
    tree.names()
        .filter(|it| !tree.languages.is_code(it))
        .take(MAX_FILES)
        .filter_map(alias)
        .collect()
}

/// A problem's answers may lie in a submission, and so may a program that was built earlier.
pub fn may_be_given(tree: &SourceTree, name: &Path) -> bool {
    let path = tree.path(name);
    let in_cases = name
        .to_string_lossy()
        .split(['/', '\\'])
        .any(|it| it.eq_ignore_ascii_case(layout::CASE_FOLDERS[0]));
    !layout::ANSWERS.contains(&&*extension(name)) && !in_cases && is_plain_content(&path)
}

/// The files that a program with this `text` may be given. They never hold a problem's answers.
fn files_around(Imports { tree, main, .. }: Imports<'_>, text: &str) -> Vec<PathBuf> {
    if !tree.is_listed() {
        // Beside a file that was typed lie the user's own, so it gets only the data that it names.
        let named = quoted_names(text).filter_map(|name| tree.resolve(folder_of(main), name));
        return named.filter(|name| tree.languages.of(name).is_none()).collect();
    }
    tree.all(|name| may_be_given(tree, name))
}
