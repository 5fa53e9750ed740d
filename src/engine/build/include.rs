//! Fits a student's files to the driver in a problem's `include/`, whatever they are called.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::{Captures, regex};

use super::blank::{BLANK, fill_blanks};
use super::classes::{drop_given_classes, rename_own_driver, share_namespace};
use super::stage::{Staged, read_all};
use crate::disk;
use crate::error::Result;
use crate::language::scan::Import;
use crate::language::{Language, Nesting, RootPaths, cargo, is_standard_header};
use crate::layout::{DRIVEN_STEM, DRIVER_STEMS};
use crate::submission::list_given;

/// Which of the ways to read the top of a student's program is meant, counted from the likeliest.
///
/// Rust's `crate` is first the student's own root, and then the driver with one set of their modules
/// after another. Java's `Main` is first the driver, and then the student's class of that name.
#[derive(Clone, Copy)]
pub struct Top(pub usize);

/// Adds the files in `folder`, which is `PROBLEM/include/LANGUAGE`, to the student's. They win name
/// clashes, and a driver among them becomes the main file.
pub fn add_included(
    staged: &mut Staged,
    language: &Language,
    folder: &Path,
    top: Top,
) -> Result<()> {
    let problem = folder.ancestors().nth(2).and_then(Path::file_name).unwrap_or_default();
    let files = read_all(language, &list_given(folder)?)?;
    let mut included = IncludedFiles { language, problem: &problem.to_string_lossy(), files, top };
    if let Some(driver) = included.driver() {
        rename_own_driver(staged, language, &included.files, &driver, top.0 > 0);
    }
    share_namespace(staged, language, &mut included.files);
    drop_given_classes(staged, language, &included.files);
    if let Some(driver) = included.driver() {
        staged.main = included.fit(driver, staged);
    }
    included.files.into_iter().for_each(|(name, content)| staged.add(name, content));
    lead_to_given_headers(staged, language);
    Ok(())
}

/// Makes an `#include` of the problem's header find it, in whichever letter case, folder or brackets
/// the student had it.
pub fn lead_to_given_headers(staged: &mut Staged, language: &Language) {
    let include = regex!(r#"(?m)^([ \t]*#[ \t]*include[ \t]*)(["<])([^">\n]+)[">]"#);
    let given = Vec::from_iter(staged.added.iter().filter(|it| language.is_header(it)).cloned());
    let all = Vec::from_iter(staged.files.keys().cloned());
    let lead = |found: &Captures<'_>| {
        let written = found[3].replace('\\', "/");
        let path = Path::new(written.trim_start_matches(['.', '/']));
        let is_it = |it: &&PathBuf| disk::name_of(it).eq_ignore_ascii_case(&disk::name_of(path));
        let is_found = all.iter().any(|it| it.ends_with(path));
        let is_meant = match &found[2] {
            "<" => path.iter().count() == 1 && !is_standard_header(&written.to_lowercase()),
            _ => !is_found,
        };
        match given.iter().find(is_it).filter(|_| is_meant) {
            Some(header) => format!("{}\"{}\"", &found[1], disk::name_of(header)),
            None => found[0].to_owned(),
        }
    };
    staged.rewrite(|name, text| {
        (!given.is_empty() && language.is_code(name))
            .then(|| include.replace_all(text, lead).into())
    });
}

/// The files of a problem's `include/LANGUAGE/`.
struct IncludedFiles<'a> {
    language: &'a Language,
    /// The problem's id.
    problem: &'a str,
    files: Vec<(PathBuf, Vec<u8>)>,
    top: Top,
}

impl IncludedFiles<'_> {
    /// Makes the student's files a part of the driver `name`'s program, and returns its final name.
    fn fit(&mut self, mut name: PathBuf, student: &mut Staged) -> PathBuf {
        let is_project = student.files.contains_key(Path::new(cargo::MANIFEST));
        if is_project && name.parent() == Some(Path::new("")) {
            // Cargo looks for sources in src/.
            for (file, _) in &mut self.files {
                *file =
                    if *file == name { cargo::MAIN.into() } else { Path::new("src").join(&file) };
            }
            name = cargo::MAIN.into();
            let has_library = student.files.contains_key(Path::new(cargo::LIBRARY));
            student.main = if has_library { cargo::LIBRARY } else { cargo::MAIN }.into();
        }
        rename_main_functions(student, self.language);
        if self.texts().any(|(_, text)| text.contains(BLANK)) {
            let (original, answer) = student.take_main();
            student.blanks = fill_blanks(&mut self.files, self.language, &original, &answer);
            return name;
        }
        let default_name =
            name.with_file_name(DRIVEN_STEM).with_extension(name.extension().unwrap_or_default());
        let main = match self.expected_name(&name, student) {
            Some(expected) if student.files.contains_key(&expected) => expected,
            Some(expected) => student.move_main(expected),
            None if self.must_move_main(student, &default_name) => student.move_main(default_name),
            None => student.main.clone(),
        };
        if let Some(paths) = self.language.quirks().root_paths {
            self.lead_paths(&name, student, &main, paths);
            nest_modules(student, &main);
        }
        student.student_main = (!self.has(&main)).then_some(main);
        name
    }

    /// Makes paths from the top lead to the student's `root` or to the `driver`, whichever is meant.
    fn lead_paths(&mut self, driver: &Path, student: &mut Staged, root: &Path, paths: RootPaths) {
        let is_source = |(name, _): &(&Path, &str)| self.language.is_source(name);
        let given: BTreeMap<_, _> = self.texts().filter(is_source).collect();
        let sources = texts(&student.files).filter(is_source).collect();
        let Some(&text) = given.get(driver) else { return };
        let nesting = Nesting { driver: text, given, sources, root };
        match self.top {
            Top(0) => {
                let changed = (paths.to_student)(&nesting);
                student.rewrite(|name, _| changed.get(name).cloned());
            }
            Top(way) => {
                let text = (paths.to_driver)(&nesting, way - 1);
                let files = self.files.iter_mut().filter(|(name, _)| name == driver);
                files.for_each(|(_, content)| *content = text.clone().into_bytes());
            }
        }
    }

    /// The source in which the program starts, if it is one of these.
    fn driver(&self) -> Option<PathBuf> {
        let sources = || self.texts().filter(|(name, _)| self.language.is_source(name));
        let named =
            sources().find(|(name, _)| DRIVER_STEMS.iter().any(|stem| has_stem(name, stem)));
        let with_entry = sources().find(|(_, text)| self.language.has_entry(text));
        let with_blank = || sources().find(|(_, text)| text.contains(BLANK));
        named.or(with_entry).or_else(with_blank).map(|(name, _)| name.to_owned())
    }

    fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        texts(self.files.iter().map(|(name, bytes)| (name, bytes)))
    }

    fn has(&self, name: &Path) -> bool {
        self.files.iter().any(|(own, _)| own == name)
    }

    /// The author's name for the student's source: one that these files import and do not bring.
    fn expected_name(&self, driver: &Path, student: &Staged) -> Option<PathBuf> {
        let quirks = self.language.quirks();
        let mut absent = Vec::new();
        for (name, text) in self.texts() {
            let imports = quirks.imports(name, text).into_iter();
            absent.extend(imports.filter_map(|import| self.absent_source(name, &import, driver)));
        }
        let with_stem = |stem: &str| absent.iter().find(|name| has_stem(name, stem));
        let conventional =
            with_stem(DRIVEN_STEM).or_else(|| with_stem(&self.problem.replace('-', "_")));
        let handed_in = absent.iter().find(|name| student.files.contains_key(*name));
        let first = absent.first().filter(|_| !quirks.library_imports_look_local);
        conventional.or(handed_in).or(first).cloned()
    }

    /// The source beside `importer` that `import` means, unless these files satisfy the import.
    fn absent_source(&self, importer: &Path, import: &Import, driver: &Path) -> Option<PathBuf> {
        let folder = importer.parent().unwrap_or(Path::new(""));
        let needs_dot = self.language.quirks().own_imports_begin_with_dot;
        let paths = import.iter().filter(|path| !needs_dot || path.starts_with("."));
        let names: Vec<_> =
            paths.map(|path| folder.join(path.strip_prefix(".").unwrap_or(path))).collect();
        if names.iter().any(|name| self.has(name)) {
            return None;
        }
        names.into_iter().find(|name| {
            // An import of `a.js` may mean `a.js.js` as well as `a.js`.
            let repeats_extension = name.with_extension("").extension() == driver.extension();
            name.parent() == Some(folder) && self.language.is_source(name) && !repeats_extension
        })
    }

    /// Whether the student's main source would be lost to a name clash, or found by no other name.
    fn must_move_main(&self, student: &Staged, default_name: &Path) -> bool {
        if student.files.contains_key(default_name) || self.has(default_name) {
            return false;
        }
        let clashes = self.has(&student.main);
        if self.language.starts_a_class() {
            let source = student.files.get(&student.main).map_or(&[][..], Vec::as_slice);
            let outline = self.language.outline(source);
            return clashes && outline.public.is_none() && outline.main.is_none();
        }
        let sources = student.files.keys().filter(|name| self.language.is_source(name)).count();
        sources == 1 || !clashes
    }
}

/// A `main` that the student kept for their own tests would clash with the driver's, unless it
/// lies in a class.
fn rename_main_functions(student: &mut Staged, language: &Language) {
    if language.starts_a_class() {
        return;
    }
    let main = regex!(r"(?m-u)^(?<before>[\w \t]*)\bmain(?<after>\s*\()");
    let rename = |found: &Captures<'_>| match language.has_entry(&found[0]) {
        true => format!("{}main_{}", &found["before"], &found["after"]),
        false => found[0].to_owned(),
    };
    student.rewrite(|name, source| {
        language.is_source(name).then(|| main.replace_all(source, rename).into_owned())
    });
}

/// The student's modules lie beside `main`. As a driver's module, it looks in a folder of its name.
fn nest_modules(student: &mut Staged, main: &Path) {
    let (home, nest) = (main.parent().unwrap_or(main), main.with_extension(""));
    for (name, content) in student.files.clone() {
        if let Ok(below) = name.strip_prefix(home)
            && name.extension() == main.extension()
            && name != main
        {
            student.files.entry(nest.join(below)).or_insert(content);
        }
    }
}

/// Those of `files` that hold text.
fn texts<'a>(
    files: impl IntoIterator<Item = (&'a PathBuf, &'a Vec<u8>)>,
) -> impl Iterator<Item = (&'a Path, &'a str)> {
    files.into_iter().filter_map(|(name, bytes)| Some((&**name, str::from_utf8(bytes).ok()?)))
}

fn has_stem(name: &Path, stem: &str) -> bool {
    name.file_stem() == Some(stem.as_ref())
}
