//! Divides an assignment's repository between the instructor, whose tests are laid over every
//! submission, and the students.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::data_files::Files;
use super::shell_test::Site;
use super::source::{Source, extension, is_hidden, naming};
use super::{data_files, shell};
use crate::author::new::draft::{CANDIDATE, Content, Draft};
use crate::language::Languages;
use crate::submission::{SourceFile, is_data, is_makefile, without_build_products};
use crate::{layout, text};

/// The folder of the files that are laid over every submission.
pub const GIVEN: &str = "include/default";
/// The folder in which a hidden case finds files that are the instructor's alone.
pub const BUNDLE: &str = "bundle";
const TEST_STARTS: [&str; 6] = ["test", "expected", "catch", "doctest", "conftest", "__tests__"];
const TEST_ENDS: [&str; 6] = ["_test", "-test", "_tests", "Test", "Tests", "Tester"];
const DATA_FOLDERS: [&str; 4] = ["input", "inputs", "outputs", "fixtures"];
/// `submit` gets at most this many globs, which is enough to tell the top of a submission.
const MAX_GLOBS: usize = 8;
const STATEMENTS: [&str; 4] = [".docs/instructions.md", "README.md", "Readme.md", "readme.md"];

/// Whether its name says that a file is a test, or a test's data.
pub fn is_test(name: &Path) -> bool {
    let is_marked = |part: &std::ffi::OsStr| {
        let part = part.to_string_lossy();
        let stem = part.split('.').next().unwrap_or_default();
        TEST_STARTS.iter().any(|it| stem.to_lowercase().starts_with(it))
            || TEST_ENDS.iter().any(|it| stem.ends_with(it))
            || part.contains(".test.")
    };
    let in_data = name
        .parent()
        .is_some_and(|it| it.iter().any(|it| DATA_FOLDERS.iter().any(|known| it == *known)));
    name.iter().any(is_marked)
        || (in_data && ["txt", "in", "out", "csv", "dat"].contains(&&*extension(name)))
}

fn is_script(name: &Path, languages: &Languages) -> bool {
    extension(name) == "sh" || languages.of(name).is_some()
}

/// Why `command` cannot work in a copy of a submission, if it cannot.
pub fn obstacle(site: Site<'_>, command: &str) -> Option<String> {
    let is_dropped = |name: &PathBuf| {
        let is_there = site.source.has(name) || name.ends_with(".gitignore");
        is_there && is_hidden(name) && !is_test(name) && !is_script(name, &site.settings.languages)
    };
    let dropped = shell::names(command).find(is_dropped);
    let dropped = dropped
        .map(|name| format!("a submission loses its hidden files, such as {}", name.display()));
    shell::obstacle(command).or(dropped)
}

/// Takes from the repository what `commands` need. Each of them is all that one test runs.
pub fn add_tests(draft: &mut Draft, site: Site<'_>, commands: &[String]) {
    let (source, tests) = (site.source, Commands::of(site, commands));
    let given = handed_in(source, source.written().filter(|name| tests.is_instructors(name)));
    let is_given = |name: &Path| given.iter().any(|it| it.name == name);
    // The solution comes first, since no file that it opens may be hidden.
    if site.is_public {
        add_candidate(draft, source, &site.settings.languages, |name| !is_given(name));
    }
    add_given(draft, source, &given);
    let others = Vec::from_iter(tests.named.iter().filter(|name| !is_given(name)));
    // Hidden files are dropped from submissions, so the runs get them from the problem.
    data_files::add(draft, source.copies(others.iter().copied().filter(|it| is_hidden(it))));
    let opened = given.iter().map(|it| &it.name).filter(|name| !tests.is_plainly_a_test(name));
    let what = "these take the place of a student's own, so delete any that students or their programs write";
    draft.losses.extend(naming(what, opened));
    // After a `cd`, a name may be that of a file in a folder.
    let is_absent = |name: &Path| given.iter().all(|it| !it.name.ends_with(name));
    for name in others.iter().filter(|name| tests.may_be_lost(name) && is_absent(name)) {
        draft.losses.push(format!(
            "the tests name {}; put it in {GIVEN}/, unless students or their programs write it",
            name.display()
        ));
    }
    tests.ask_for(draft, others);
}

/// The commands of all the tests, and what they tell of the repository's files.
struct Commands<'a> {
    site: Site<'a>,
    all: &'a [String],
    /// The files that they write.
    made: Vec<PathBuf>,
    /// The other files that they name.
    named: BTreeSet<PathBuf>,
    /// The tests and the data that they lead to, if students do not have the repository.
    reached: Files,
    /// The files that they read as stdin.
    inputs: Vec<PathBuf>,
    /// Whether the Makefile runs tests, and so is the instructor's.
    tests_by_make: bool,
}

impl<'a> Commands<'a> {
    fn of(site: Site<'a>, all: &'a [String]) -> Self {
        let made = Vec::from_iter(all.iter().flat_map(|it| shell::outputs(it)));
        let named = all.iter().flat_map(|it| shell::names(it));
        let named =
            named.filter(|name| !made.contains(name) && !name.starts_with(BUNDLE)).collect();
        let inputs = all.iter().flat_map(|it| it.split('<').skip(1).filter_map(shell::first_name));
        let tests_by_make = all.iter().any(|it| shell::is_make_test(it));
        let is_needed = |name: &Path| is_test(name) || is_data(&extension(name));
        let tests = site.source.written().filter(|name| !site.is_public && is_needed(name));
        let tests = tests.map(|name| (name.clone(), site.source.peek(name).as_str().into()));
        let reached = data_files::reached_by(&tests.collect(), all);
        Self { site, all, made, named, reached, inputs: inputs.collect(), tests_by_make }
    }

    /// Whether `name` is the student's only source, which is no test though it be called `test.py`.
    fn is_program(&self, name: &Path) -> bool {
        let (source, languages) = (self.site.source, &self.site.settings.languages);
        languages.of(name).is_some()
            && source.written().filter(|it| languages.of(it).is_some()).all(|it| it == name)
            && self.all.iter().all(|it| !it.contains("pytest") && !it.contains("unittest"))
            && !name.to_string_lossy().contains(['/', '_'])
            && (self.site.is_public || !source.has(name))
    }

    fn is_plainly_a_test(&self, name: &PathBuf) -> bool {
        // An output without its input may be one that a program left.
        let is_case = layout::is_case_data(&extension(name))
            && self.site.source.has(name.with_extension(layout::INPUT));
        let is_input =
            self.inputs.contains(name) && ["txt", "csv", "dat"].contains(&&*extension(name));
        is_test(name) || is_case || is_input || (self.tests_by_make && is_makefile(name))
    }

    fn is_instructors(&self, name: &PathBuf) -> bool {
        let (Site { source, is_public, .. }, is_reached) =
            (self.site, self.reached.contains_key(name));
        (self.is_plainly_a_test(name) || is_reached)
            && !self.is_program(name)
            && !self.made.contains(name)
            && ((is_public && !source.is_used(name)) || self.named.contains(name) || is_reached)
    }

    /// Whether a named file that is not imported looks like an answer, or like an absent test script.
    fn may_be_lost(&self, name: &Path) -> bool {
        let source = self.site.source;
        if source.has(name) {
            let is_answer =
                layout::ANSWERS.contains(&&*extension(name)) && !name.ends_with("a.out");
            return is_answer && !is_hidden(name);
        }
        let is_test = is_test(name) && !self.is_program(name) && !source.files.is_empty();
        is_script(name, &self.site.settings.languages) && (is_hidden(name) || is_test)
    }

    /// Says what students hand in, given the files that are `named` and not the instructor's.
    fn ask_for(&self, draft: &mut Draft, named: Vec<&PathBuf>) {
        let (Self { site, all, .. }, languages) = (self, &self.site.settings.languages);
        let folders =
            all.iter().flat_map(|it| it.split("cd ").skip(1).chain(it.split("make -C").skip(1)));
        let folders =
            Vec::from_iter(folders.filter_map(shell::first_name).map(|it| it.join("any")));
        let own = named.into_iter().filter(|name| {
            folders.is_empty()
                && is_script(name, languages)
                && !is_hidden(name)
                && is_plain(name)
                && (!is_test(name) || self.is_program(name))
        });
        let is_always_needed =
            |name: &&PathBuf| all.iter().all(|it| shell::names(it).any(|it| it == **name));
        let (needed, others): (Vec<_>, Vec<_>) = own.partition(is_always_needed);
        let is_code = |it: &&PathBuf| site.is_public && languages.of(it).is_some() && !is_test(it);
        let uses_make = all.iter().any(|it| shell::programs(it).contains(&"make".into()));
        if uses_make && folders.is_empty() && !self.tests_by_make {
            draft.extend("", "submit", ["Makefile*"]);
        }
        let code = site.source.written().filter(is_code);
        set_submit(draft, &needed, others.into_iter().chain(code).chain(&folders));
    }
}

fn add_given(draft: &mut Draft, source: &Source, given: &[SourceFile]) {
    let given = given.iter().map(|it| (it.name.clone(), Content::Copy(it.path.clone())));
    let given = data_files::give_to_hidden_cases(draft, given.collect());
    for (name, content) in &given {
        draft.add_file(Path::new(GIVEN).join(name), content.clone());
    }
    if !given.is_empty() {
        let names = text::list(given.keys().map(|it| it.display()));
        draft.advice.push(format!(
            "The files in {GIVEN}/ replace a student's own: {names}. Delete any that students write."
        ));
    }
    // Git keeps an empty folder by a hidden file, which a submission loses.
    let marks =
        source.files.iter().filter(|name| name.ends_with(".gitkeep") || name.ends_with(".keep"));
    for folder in marks.filter_map(|name| name.parent()).filter(|it| !is_hidden(it)) {
        if source.written().all(|name| !name.starts_with(folder)) && folder != Path::new("") {
            draft.add_file(Path::new(GIVEN).join(folder).join("keep"), "");
        }
    }
}

/// Whether `submit` would read the name as it is written.
fn is_plain(name: &Path) -> bool {
    !name.to_string_lossy().contains(['[', '{']) && !name.starts_with("..")
}

/// The whole submission counts. The `needed` files, or else globs like the `others`, tell its top.
pub fn set_submit<'a>(
    draft: &mut Draft,
    needed: &[&PathBuf],
    others: impl Iterator<Item = &'a PathBuf>,
) {
    let glob = |name: &PathBuf| {
        name.with_file_name("*").with_extension(name.extension().unwrap_or_default())
    };
    let globs =
        BTreeSet::from_iter(others.filter(|name| needed.is_empty() && is_plain(name)).map(glob));
    let names = needed.iter().copied().chain(globs.iter().take(MAX_GLOBS));
    draft.extend("", "submit", names.map(|name| name.to_string_lossy()).chain(["**".into()]));
}

/// Keeps the `wanted` files as a solution to try, if there is code among them.
pub fn add_candidate(
    draft: &mut Draft,
    source: &Source,
    languages: &Languages,
    wanted: impl Fn(&Path) -> bool,
) {
    let files = handed_in(source, source.written().filter(|name| wanted(name)));
    if files.iter().any(|it| languages.of(&it.name).is_some()) {
        for SourceFile { name, path } in files {
            draft.add_file(Path::new(CANDIDATE).join(name), Content::Copy(path));
        }
    }
}

pub fn add_statement(draft: &mut Draft, source: &Source) {
    let listed =
        STATEMENTS.iter().filter(|name| source.files.iter().any(|it| it == Path::new(name)));
    let texts = listed.filter_map(|name| source.text(name).ok());
    draft.statement =
        texts.map(|text| text.replace("\r\n", "\n")).find(|text| !text.trim().is_empty());
}

/// Has the problem need the libraries that `requirements` name, each by itself or as a file of them.
pub fn add_libraries<'a>(
    draft: &mut Draft,
    source: &Source,
    requirements: impl IntoIterator<Item = &'a str>,
) {
    for word in requirements {
        let is_file = extension(word.as_ref()) == "txt";
        let lines = if is_file { source.peek(word) } else { word.to_owned() };
        draft.extend("needs", Languages::PYTHON, lines.lines().filter_map(shell::library));
    }
}

fn handed_in<'a>(source: &Source, names: impl Iterator<Item = &'a PathBuf>) -> Vec<SourceFile> {
    let files =
        names.filter_map(|name| Some(SourceFile { path: source.take(name)?, name: name.clone() }));
    without_build_products(&Vec::from_iter(files))
}
