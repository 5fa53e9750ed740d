//! Reads `[tests]` and the folder `tests/`, and makes one case that stands for each test file.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::Glob;
use serde::Deserialize;

use super::given::{Base, lies_in, total_size};
use super::groups::is_hidden;
use super::loader::Loader;
use crate::error::{At, Error, Result};
use crate::framework::{Files, Framework};
use crate::language::source_as_utf8;
use crate::load::Settings;
use crate::load::spec::{Spec, TestsSpec};
use crate::load::toml_file::suggest;
use crate::model::{
    Case, GroupId, Problem, Start, Test, TestFiles, TestList, TestListing, UnitTest, UnitTests,
};
use crate::submission::{Pattern, SourceFile, is_backup, list_given};
use crate::units::{MIB, show_size};
use crate::{disk, layout, text};

/// These files are held in memory, and every run gets its own copy.
const MAX_FILES: usize = 1000;
const MAX_BYTES: u64 = 64 * MIB;
const MAX_LIST_BYTES: u64 = 16 * MIB;
/// The folders that running the tests by hand leaves among them.
const LEFTOVERS: [&str; 3] = ["__pycache__", ".pytest_cache", ".ipynb_checkpoints"];

/// `tests.json` as it is stored.
#[derive(Deserialize)]
struct StoredList {
    files: TestList,
}

impl Loader<'_> {
    /// The problem's unit tests, and a case for each of their files.
    pub fn unit_tests(
        &mut self,
        id: &str,
        spec: &Spec,
        template: &Test,
        settings: &Settings,
    ) -> Option<(UnitTests, Vec<Case>)> {
        let written = spec.tests.as_ref()?;
        let framework = self.framework(written, settings)?;
        let forms = if spec.submit.is_some() { Vec::new() } else { framework.forms(id) };
        let forms: Vec<_> = forms.iter().filter_map(|form| Pattern::form(form).ok()).collect();
        if spec.submit.is_none() && forms.is_empty() {
            let hint = "name their files above [tests], as in: submit = [\"stats.rb\"]";
            self.file.fault(&written.framework, "it is not known what students hand in", hint);
        }
        let weights = self.weights(written);
        let mut tests = UnitTests {
            framework,
            forms,
            weights,
            files: Vec::new(),
            listing: TestListing::Pending,
        };
        let cases = self.test_files(&mut tests, spec, template);
        let cases = cases.map_err(|error| self.file.errors.push(error)).ok()?;
        Some((tests, cases))
    }

    fn framework(&mut self, spec: &TestsSpec, settings: &Settings) -> Option<Arc<dyn Framework>> {
        let (id, known) = (spec.framework.get_ref(), &settings.frameworks);
        let found = settings.framework(id).cloned();
        if found.is_none() {
            let hint = suggest(id, known.iter().map(|it| it.about().id));
            self.file.fault(&spec.framework, &format!("unknown framework `{id}`"), &hint);
        }
        found
    }

    fn weights(&mut self, spec: &TestsSpec) -> Vec<(String, f64)> {
        for glob in spec.weights.keys() {
            // A name with brackets in it may be no valid glob, and still is a name.
            let fault = Glob::new(glob.get_ref()).err().filter(|_| !glob.get_ref().ends_with(']'));
            if let Some(error) = fault {
                let message = format!("this is not a glob: {}", error.kind());
                self.file.fault(glob, &message, "write one such as \"*overflow*\"");
            }
        }
        let weights = spec.weights.iter().map(|(glob, weight)| (glob.get_ref().clone(), weight.0));
        let mut weights: Vec<_> = weights.collect();
        weights.sort_by_key(|(glob, _)| Reverse(glob.len()));
        weights
    }

    fn test_files(&self, tests: &mut UnitTests, spec: &Spec, template: &Test) -> Result<Vec<Case>> {
        let (mut visible, mut all, mut with_tests) = (Files::new(), Files::new(), Vec::new());
        for file in self.files_below_tests()? {
            let mut content = std::fs::read(&file.path).at("read", &file.path)?;
            if self.languages.iter().any(|language| language.is_code(&file.name)) {
                content = source_as_utf8(content);
            }
            let below = below_tests(&file.name);
            let has_tests = tests.framework.has_tests(below, &String::from_utf8_lossy(&content));
            // A test file is the folder of its tests, so a group may be named after it.
            let name = match has_tests {
                true => format!("{}/all", without_extensions(below)),
                false => below.display().to_string(),
            };
            let hidden = is_hidden(&name, &spec.group);
            if lies_in(self.dir, &["solutions"], &file.path)
                || (!hidden && self.is_link_to_hidden(&file, spec))
            {
                return Err(Error::about(
                    &file.path,
                    "is a link that would show what is kept back",
                )
                .hint("link to no solution, and to a hidden file only from a hidden folder"));
            }
            visible.extend((!hidden).then(|| (file.name.clone(), content.clone())));
            all.insert(file.name.clone(), content);
            with_tests.extend(has_tests.then(|| (name, file.clone(), hidden)));
            tests.files.push((file, hidden));
        }
        with_tests.sort_by(|a, b| text::natural_order(&a.0, &b.0));
        if with_tests.is_empty() && !self.dir.join(layout::TEST_LIST).is_file() {
            let (folder, id) = (self.dir.join(layout::TESTS), tests.framework.about().id);
            return Err(Error::about(&folder, format!("holds no test file for {id}"))
                .hint("put the test files there, named as their framework wants them"));
        }
        let [visible, all] = [visible, all].map(|files| Arc::new(TestFiles::new(files)));
        let case = |(name, file, hidden): (String, SourceFile, bool)| {
            let beside = Arc::clone(if hidden { &all } else { &visible });
            let (id, test_name, line, signatures, neighbours) = Default::default();
            let unit = UnitTest { file, beside, id, name: test_name, line, signatures, neighbours };
            let mut test = Test::default();
            test.run.start = Start::Unit(Arc::new(unit));
            test.run.files.clone_from(&template.run.files);
            Case { name, group: GroupId::ROOT, hidden, hint: None, test }
        };
        Ok(with_tests.into_iter().map(case).collect())
    }

    fn is_link_to_hidden(&self, file: &SourceFile, spec: &Spec) -> bool {
        let real = file.path.canonicalize().unwrap_or_default();
        let below = |folder| real.strip_prefix(self.dir.join(folder)).ok();
        let mut names = [layout::TESTS, "cases"].into_iter().filter_map(below);
        names.any(|name| is_hidden(&name.to_string_lossy(), &spec.group))
    }

    fn files_below_tests(&self) -> Result<Vec<SourceFile>> {
        let folder = self.dir.join(layout::TESTS);
        if !folder.is_dir() {
            return Ok(Vec::new());
        }
        let is_wanted = |name: &Path| {
            let is_leftover = name.iter().any(|part| LEFTOVERS.iter().any(|it| part == *it));
            let own = disk::name_of(name);
            !is_leftover && !own.starts_with("._") && !own.ends_with(".swp") && !is_backup(name)
        };
        let files =
            Base { problem: self.dir, folder: self.dir }.below(&folder, self.dir, is_wanted);
        let files = files.map_err(|(cause, hint)| {
            Error::about(&folder, "cannot be used").cause(cause).hint(hint)
        })?;
        if files.len() > MAX_FILES || total_size(&files) > MAX_BYTES {
            let limit = format!("{MAX_FILES} files or {}", show_size(MAX_BYTES));
            return Err(Error::about(&folder, format!("holds more than {limit}")).hint(
                "keep only the tests and their data there, and list large data under `files`",
            ));
        }
        Ok(files)
    }
}

fn below_tests(name: &Path) -> &Path {
    name.strip_prefix(layout::TESTS).unwrap_or(name)
}

/// `basic/stats` for `basic/stats.test.js`.
fn without_extensions(name: &Path) -> String {
    let own = disk::name_of(name);
    let stem = own.split('.').find(|part| !part.is_empty()).unwrap_or(&own);
    name.with_file_name(stem).display().to_string()
}

/// Makes the cases of a problem that has its list of tests in place of a reference, as a handout does.
pub fn apply_stored_list(problem: &mut Problem) -> Result<()> {
    let path = problem.dir.join(layout::TEST_LIST);
    if problem.tests.is_none() || problem.reference().is_some() || !path.is_file() {
        return Ok(());
    }
    let stored: StoredList =
        serde_json::from_str(&text::read(&path, MAX_LIST_BYTES)?).map_err(|why| {
            Error::about(&path, "is not a list of tests")
                .cause(why)
                .hint("take it from the handout again")
        })?;
    problem.set_tests(stored.files).map(drop)
}

/// Fails if `files`, `include/`, a jar or a visible case would give a hidden file of `tests/` to
/// programs whose failures are shown.
pub fn keep_hidden_tests_back(problem: &Problem) -> Result<()> {
    let Some(tests) = &problem.tests else { return Ok(()) };
    let real = |hidden: bool| -> HashSet<_> {
        let files = tests.files.iter().filter(|it| it.1 == hidden);
        files.filter_map(|(file, _)| file.path.canonicalize().ok()).collect()
    };
    let hidden = &real(true) - &real(false);
    let mut given = problem.extra_files()?;
    for include in problem.includes.values() {
        given.extend(list_given(&include.folder)?.into_iter().map(|file| file.path));
    }
    let visible = problem.cases.iter().filter(|case| !case.hidden).map(|case| &case.test);
    let paths = visible.chain([&problem.template]).flat_map(Test::paths);
    let mut paths = paths.chain(given.iter().map(PathBuf::as_path));
    let Some(path) = paths.find(|it| it.canonicalize().is_ok_and(|it| hidden.contains(&it))) else {
        return Ok(());
    };
    Err(Error::about(path, "belongs to the hidden tests, and would be given to a visible run")
        .hint(
            "take it out of `files`, include/ and the visible cases: its own tests get it anyway",
        ))
}
