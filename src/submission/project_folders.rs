//! Gives a project back the folders that its build names, and that an LMS has taken from its files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use regex::{Captures, regex};

use super::imports::Imports;
use super::names::{extension, folder_of, is_auxiliary, stem};
use super::program::SourceFile;
use super::restored::Restored;
use super::source_tree::SourceTree;
use crate::language::Languages;

/// How many of the paths in a build's text are looked at.
const MAX_PATHS: usize = 500;
/// Where sources lie whose folder a build only searches, as `find src` does.
const SOURCES: &str = "src";

/// `files`, with each source and header where `build` or another source looks for it, if that moves
/// any. `build` is the text of the command and the Makefiles, and `main` is the main source's path.
pub fn restored(
    files: &[SourceFile],
    main: &Path,
    build: &str,
    languages: &Languages,
) -> Option<Vec<SourceFile>> {
    let is_code = |file: &SourceFile| languages.is_code(&file.name);
    let is_source = |file: &SourceFile| languages.of(&file.name).is_some();
    if files.iter().any(|it| is_code(it) && folder_of(&it.name) != "") {
        return None;
    }
    let places = Places::named_in(build);
    let sources = files.iter().filter(|it| is_source(it));
    let home = sources.clone().filter_map(|it| places.of(&it.name)).find(|it| !is_auxiliary(it));
    let home = home.or(places.searched.as_deref()).unwrap_or(Path::new(""));
    let in_folder = |file: &SourceFile, folder: &Path| SourceFile {
        name: folder.join(&file.name),
        ..file.clone()
    };
    let place = |file: &SourceFile| match places.of(&file.name) {
        _ if !is_code(file) => file.clone(),
        Some(folder) if is_source(file) => in_folder(file, folder),
        _ => in_folder(file, home),
    };
    let placed = Vec::from_iter(files.iter().map(place));
    let mut moved = with_included(&placed, main, languages).unwrap_or(placed.clone());
    // A header that no source has asked for elsewhere goes where the build looks for it.
    for file in moved.iter_mut().filter(|it| is_code(it) && !is_source(it) && placed.contains(it)) {
        let own = PathBuf::from(file.name.file_name().unwrap_or_default());
        let folder = places.of(&own).or(places.headers.as_deref());
        file.name = folder.unwrap_or(home).join(own);
    }
    Some(moved).filter(|moved| moved != files)
}

/// `files`, with the code at the paths that the program's imports have for it.
fn with_included(
    files: &[SourceFile],
    main: &Path,
    languages: &Languages,
) -> Option<Vec<SourceFile>> {
    let main = &files.iter().find(|it| it.path == main)?.name;
    let tree = SourceTree::of(files, languages);
    let mut restored =
        Restored::find(Imports { tree: &tree, main, language: languages.of(main)? })?;
    restored.files.retain(|it| languages.is_code(&it.name) || files.contains(it));
    (restored.main == *main && !restored.is_doubtful).then_some(restored.files)
}

/// The folders that the text of a build names.
struct Places {
    /// The paths of files, and wildcards such as `src/*.c`.
    paths: Vec<PathBuf>,
    /// The usual folder of sources, if the build has its name.
    searched: Option<PathBuf>,
    /// The first folder in which the compiler is told to look for headers.
    headers: Option<PathBuf>,
}

impl Places {
    fn named_in(build: &str) -> Self {
        let settings = regex!(r"(?m-u)^(\w+)[ \t]*[:?]?=[ \t]*([\w./-]+)[ \t\r]*$");
        let values: HashMap<_, _> =
            settings.captures_iter(build).map(|it| it.extract().1).map(|[a, b]| (a, b)).collect();
        let value = |it: &Captures<'_>| values.get(&it[1]).copied().unwrap_or(".").to_owned();
        let text = regex!(r"(?-u)\$[({](\w+)[)}]").replace_all(build, value).replace('\\', "/");
        let plain = |path: &str| {
            let parts = path.split('/').filter(|it| !["", "."].contains(it));
            Some(PathBuf::from_iter(parts)).filter(|it| it != "" && !path.contains(".."))
        };
        let paths = regex!(r"(?-u)[\w./*%-]*[\w*%]\.\w+").find_iter(&text);
        let paths = paths.filter_map(|it| plain(it.as_str())).filter(|it| {
            !folder_of(it).to_string_lossy().contains(['*', '%']) && folder_of(it) != ""
        });
        let headers =
            regex!(r"(?-u)(?:\s-I ?|include_directories\((?:\w+ [A-Z]+ )? *)([\w.][\w./-]*)");
        let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        Self {
            paths: paths.take(MAX_PATHS).collect(),
            searched: words.any(|it| it == SOURCES).then(|| SOURCES.into()),
            headers: headers.captures_iter(&text).find_map(|it| plain(&it[1])),
        }
    }

    /// The folder in which the build names the file `name`, or else all files of its kind.
    fn of(&self, name: &Path) -> Option<&Path> {
        let takes_all = |path: &&PathBuf| {
            ["*", "%"].contains(&&*stem(path))
                && extension(path) == extension(name)
                && is_auxiliary(path) == is_auxiliary(name)
        };
        let own = self.paths.iter().find(|it| it.ends_with(name));
        own.or_else(|| self.paths.iter().find(takes_all)).map(|it| folder_of(it))
    }
}
