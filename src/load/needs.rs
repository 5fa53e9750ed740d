//! Checks `[needs]`, which `judge.toml` and `problem.toml` may both have.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use toml::Spanned;
use walkdir::WalkDir;

use super::spec::NeedsSpec;
use super::toml_file::TomlFile;
use crate::model::{Needs, is_program_name};
use crate::{disk, text};

/// How many entries one list of a spec may have.
pub const MAX_ENTRIES: usize = 100;
/// How many files are looked at for one pattern.
const MAX_SEARCHED: usize = 10_000;

/// The needs that `file` states. Its jars are named from `folder`, and must lie in `course`.
pub fn read(spec: &NeedsSpec, file: &mut TomlFile, folder: &Path, course: &Path) -> Needs {
    let mut names = |written: &[Spanned<String>], example: &str| {
        let hint = format!("write just the name, such as \"{example}\", with no path or version");
        let written = bounded(written, file);
        for name in written.iter().filter(|name| !is_program_name(name.get_ref())) {
            file.fault(name, "this is not a plain name", &hint);
        }
        written.iter().map(|name| name.get_ref().clone()).collect()
    };
    let (programs, python) = (names(&spec.programs, "valgrind"), names(&spec.python, "numpy"));
    let course = course.canonicalize().unwrap_or_else(|_| course.to_owned());
    let mut jars = Vec::new();
    for pattern in bounded(&spec.jars, file) {
        let found = matching(folder, pattern.get_ref());
        if found.is_empty() {
            let hint = format!("add the jar, and name it from {}", text::path(folder));
            file.fault(pattern, "no file has this name", &hint);
        } else if !found.iter().all(|jar| disk::is_inside(jar, &course)) {
            let hint = "copy it into the course, so that exports can carry it";
            file.fault(pattern, "this jar lies outside the course", hint);
        } else if !found.iter().all(|jar| jar.extension().is_some_and(|it| it == "jar")) {
            file.fault(pattern, "this names a file that is no jar", "end it with .jar");
        }
        jars.extend(found);
    }
    Needs { programs, python, jars }
}

/// The entries of a list, which is at fault if it has too many.
pub fn bounded<'a>(list: &'a [Spanned<String>], file: &mut TomlFile) -> &'a [Spanned<String>] {
    if let Some(extra) = list.get(MAX_ENTRIES) {
        file.fault(extra, &format!("this list has over {MAX_ENTRIES} entries"), "shorten it");
    }
    &list[..list.len().min(MAX_ENTRIES)]
}

/// The files that `pattern` names from `folder`, sorted.
fn matching(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let fixed = pattern.find(['*', '?', '[', '{']).map(|wild| pattern[..wild].rfind('/'));
    let Some(slash) = fixed else {
        return Vec::from_iter(Some(folder.join(pattern)).filter(|path| path.is_file()));
    };
    let (start, rest) = pattern.split_at(slash.map_or(0, |slash| slash + 1));
    let Ok(glob) = GlobBuilder::new(rest).literal_separator(true).build() else { return vec![] };
    let (start, glob) = (folder.join(start), glob.compile_matcher());
    let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
    let entries = WalkDir::new(&start).max_depth(depth).sort_by_file_name().into_iter().flatten();
    let paths = entries.take(MAX_SEARCHED).map(walkdir::DirEntry::into_path);
    let is_named = |name: &Path| glob.is_match(name) && !disk::name_of(name).starts_with('.');
    paths.filter(|path| path.is_file() && path.strip_prefix(&start).is_ok_and(is_named)).collect()
}
