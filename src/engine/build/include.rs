//! Fits a student's files to the driver in a problem's `include/`, whatever they are called.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::Staged;
use super::blank::{BLANK, fill_blanks};
use super::stage::starts_a_class;
use crate::language::{Language, java};
use crate::submission::references;

/// What a driver calls the student's file, unless it says otherwise.
const SOLUTION: &str = "solution";
/// A script needs no entry point, so these names too mark a driver.
const DRIVERS: [&str; 3] = ["driver", "main", "__main__"];

static MAIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^([\w \t]*)\bmain(\s*\()").expect("a valid pattern"));

/// The files of `include/LANGUAGE/`.
pub struct Included<'a> {
    pub language: &'a Language,
    pub problem: &'a str,
    pub files: Vec<(PathBuf, Vec<u8>)>,
}

impl Included<'_> {
    /// The source in which the program starts, if it is one of these.
    fn driver(&self) -> Option<PathBuf> {
        let sources = || self.texts().filter(|(name, _)| self.language.is_source(name));
        let is_named = |name: &Path| DRIVERS.iter().any(|it| name.file_stem() == Some(it.as_ref()));
        let named = sources().find(|(name, _)| is_named(name));
        let with_entry = sources().find(|(_, text)| self.language.has_entry(text));
        let with_blank = || sources().find(|(_, text)| text.contains(BLANK));
        named.or(with_entry).or_else(with_blank).map(|(name, _)| name.to_owned())
    }

    fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files.iter().filter_map(|(name, bytes)| Some((&**name, str::from_utf8(bytes).ok()?)))
    }

    fn has(&self, name: &Path) -> bool {
        self.files.iter().any(|(own, _)| own == name)
    }

    /// The source that these files use and do not bring: the student's, by the author's name for it.
    fn wanted(&self, driver: &Path, student: &Staged) -> Option<PathBuf> {
        let uses = self.texts().flat_map(|(name, text)| {
            let beside = name.parent().unwrap_or(Path::new(""));
            let place = move |it: &PathBuf| beside.join(it.strip_prefix(".").unwrap_or(it));
            let uses = references(&self.language.id, name, text).into_iter();
            uses.filter_map(move |choices| {
                // Packages and libraries are named too, but in JavaScript without a `./`.
                let is_own =
                    |it: &&PathBuf| self.language.id != "javascript" || it.starts_with(".");
                let choices: Vec<_> = choices.iter().filter(is_own).map(place).collect();
                let fits =
                    |it: &&PathBuf| it.parent() == Some(beside) && self.language.is_source(it);
                // `a.js` gives the choices `a.js.js` and `a.js`.
                let plain = |it: &&PathBuf| it.with_extension("").extension() != driver.extension();
                let found = choices.iter().filter(fits).find(plain).cloned();
                found.filter(|_| !choices.iter().any(|choice| self.has(choice)))
            })
        });
        let uses: Vec<_> = uses.collect();
        let called = |stem: &str| uses.iter().find(|name| name.file_stem() == Some(stem.as_ref()));
        let usual = [SOLUTION, &self.problem.replace('-', "_")].into_iter().find_map(called);
        let present = uses.iter().find(|name| student.files.contains_key(*name));
        // Python's `import sys` looks like any other.
        let any = uses.first().filter(|_| self.language.id != "python");
        usual.or(present).or(any).cloned()
    }
}

impl Staged {
    /// Returns the driver, if there is one, with the student's files made a part of its program.
    pub(super) fn fit_to(&mut self, included: &mut Included<'_>) -> Option<PathBuf> {
        let mut driver = included.driver()?;
        if self.files.contains_key(Path::new("Cargo.toml")) && driver.parent() == Some("".as_ref())
        {
            // Cargo starts in src/main.rs, so the driver takes that place.
            let start = Path::new("src/main.rs");
            for (name, _) in &mut included.files {
                *name = if *name == driver { start.into() } else { Path::new("src").join(&name) };
            }
            let library = Path::new("src/lib.rs");
            self.main = if self.files.contains_key(library) { library } else { start }.into();
            driver = start.into();
        }
        self.make_way(included, &driver);
        Some(driver)
    }

    fn make_way(&mut self, included: &mut Included<'_>, driver: &Path) {
        let language = included.language;
        self.disown_mains(language);
        if included.texts().any(|(_, text)| text.contains(BLANK)) {
            let answer = self.files.remove(&self.main).unwrap_or_default();
            let renamed = self.renamed.extract_if(.., |(given, _)| *given == self.main).next();
            let name = renamed.map_or(self.main.clone(), |(_, own)| own);
            self.blanks = fill_blanks(included, &name, &String::from_utf8_lossy(&answer));
            return;
        }
        let usual =
            driver.with_file_name(SOLUTION).with_extension(driver.extension().unwrap_or_default());
        let own = self.main.clone();
        let name = match included.wanted(driver, self) {
            Some(wanted) if self.files.contains_key(&wanted) => wanted,
            Some(wanted) => self.move_main(wanted),
            None if self.must_move(included, &usual) => self.move_main(usual),
            None => own,
        };
        self.student = Some(name).filter(|name| !included.has(name));
    }

    /// Whether the student's one source would be lost to a name clash, or found by no other name.
    fn must_move(&self, included: &Included<'_>, usual: &Path) -> bool {
        let language = included.language;
        if self.files.contains_key(usual) || included.has(usual) {
            return false;
        }
        if starts_a_class(language) {
            let source = self.files.get(&self.main).map(|it| String::from_utf8_lossy(it));
            let outline = java::outline(&source.unwrap_or_default());
            return included.has(&self.main) && outline == java::Outline::default();
        }
        let sources = self.files.keys().filter(|name| language.is_source(name)).count();
        sources == 1 || !included.has(&self.main)
    }

    fn move_main(&mut self, to: PathBuf) -> PathBuf {
        let Some(content) = self.files.remove(&self.main) else { return to };
        self.files.insert(to.clone(), content);
        match self.renamed.iter_mut().find(|(given, _)| *given == self.main) {
            Some((given, _)) => given.clone_from(&to),
            None => self.renamed.push((to.clone(), self.main.clone())),
        }
        to
    }

    /// A `main` that the student kept for their own tests would clash with the driver's.
    fn disown_mains(&mut self, language: &Language) {
        let rename = |found: &Captures<'_>| match language.has_entry(&found[0]) {
            true => format!("{}main_{}", &found[1], &found[2]),
            false => found[0].to_owned(),
        };
        for (name, content) in self.files.iter_mut().filter(|_| !starts_a_class(language)) {
            if let Ok(source) = str::from_utf8(content)
                && language.is_source(name)
            {
                *content = MAIN.replace_all(source, rename).into_owned().into_bytes();
            }
        }
    }
}
