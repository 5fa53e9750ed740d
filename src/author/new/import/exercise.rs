//! Imports a project with unit tests: a crate, a Maven project, or modules with tests for pytest.

use std::path::{Path, PathBuf};

use super::repository::GIVEN;
use super::source::{Source, extension, is_hidden, is_written, naming};
use super::{data_files, pairs, repository};
use crate::author::new::draft::{CANDIDATE, Content, Draft};
use crate::author::new::starter;
use crate::error::Result;
use crate::framework::Framework;
use crate::language::cargo;
use crate::load::Settings;
use crate::{disk, layout, text};

const POM: &str = "pom.xml";
const JAVA_TESTS: &str = "src/test";
const PYTEST_SETTINGS: [&str; 5] =
    ["conftest.py", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];
/// Exercism keeps the solution under one of these names, beside the stub that students get.
const EXAMPLES: [&str; 2] = [".meta/example", ".meta/exemplar"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Cargo,
    Maven,
    Pytest,
}

pub struct Exercise<'a> {
    kind: Kind,
    source: &'a Source,
    settings: &'a Settings,
}

pub fn is_manifest(name: &Path) -> bool {
    name.ends_with(cargo::MANIFEST) || name.ends_with(POM)
}

/// The exercise that `source` holds and the name of its tool, unless plain cases are all that it has.
pub fn read(
    source: &Source,
    id: &str,
    settings: &Settings,
) -> Result<Option<(&'static str, Draft)>> {
    let manifest = source.written().filter(|it| is_manifest(it)).min_by_key(|it| it.iter().count());
    // An archive often has one folder around everything.
    let outer = source.files.first().and_then(|it| it.iter().next()).map(Path::new);
    let outer = outer.filter(|top| {
        !is_home(top)
            && source.files.iter().all(|it| it.parent().is_some_and(|it| it.starts_with(top)))
    });
    let source =
        &source.below(manifest.and_then(|it| it.parent()).or(outer).unwrap_or(Path::new("")));
    let (kind, name) = match manifest {
        Some(name) if name.ends_with(POM) => (Kind::Maven, "Maven"),
        Some(_) => (Kind::Cargo, "Cargo"),
        None => (Kind::Pytest, "pytest"),
    };
    let (exercise, mut draft) = (Exercise::of(kind, source, settings), Draft::default());
    let (files, cases) = (exercise.test_files(), pairs::find(source).cases);
    let is_data = |file: &PathBuf| {
        files.iter().any(|test| test.iter().count() > 1 && test.iter().next() == file.iter().next())
    };
    let has_cases = cases
        .iter()
        .filter(|it| it.1.len() > 1)
        .flat_map(|it| it.1.values())
        .any(|file| !is_data(file));
    if has_cases || (files.is_empty() && (kind == Kind::Pytest || !cases.is_empty())) {
        return Ok(None);
    }
    if files.is_empty() {
        let home = if kind == Kind::Maven { JAVA_TESTS } else { layout::TESTS };
        draft.losses.push(format!("only the tests in {home}/ are read, and there are none"));
        return Ok(Some((name, draft)));
    }
    exercise.add_tests(&mut draft, "", &files);
    exercise.add_code(&mut draft, id);
    repository::add_statement(&mut draft, source);
    Ok(Some((name, draft)))
}

/// All of the folder of tests, or else only the test files. Nothing is made of what lies beside them.
pub fn only_tests(source: &Source, framework: &dyn Framework) -> Option<Draft> {
    let files = source.files.iter().filter(|file| is_written(file));
    let homes =
        files.clone().filter_map(|file| file.ancestors().skip(1).filter(|it| is_home(it)).last());
    let home = is_home(source.name().as_ref()).then_some(Path::new(""));
    let home = home.or(homes.min_by_key(|it| it.iter().count()));
    let (mut draft, mut count, mut left) = (Draft::default(), 0, Vec::new());
    for file in files {
        let name = file.strip_prefix(home.unwrap_or(Path::new(""))).ok();
        let has_tests = name.is_some_and(|name| framework.has_tests(name, &source.peek(file)));
        count += usize::from(has_tests);
        // Outside a folder of their own, the tests may lie beside a solution, which must not go out.
        match name.filter(|name| home.is_some() || has_tests || framework.is_left_out(name)) {
            Some(name) => draft.add_file(
                Path::new(layout::TESTS).join(name),
                Content::Copy(source.take_listed(file)),
            ),
            None => left.push(file),
        }
    }
    draft.losses.extend(naming("not imported", left));
    (draft.test_files, draft.tail) = (Some(count), starter::spec(framework.about().id, &[]));
    (count > 0).then_some(draft)
}

fn is_home(folder: &Path) -> bool {
    folder.ends_with("tests") || folder.ends_with("test")
}

impl<'a> Exercise<'a> {
    pub fn of(kind: Kind, source: &'a Source, settings: &'a Settings) -> Self {
        Self { kind, source, settings }
    }

    fn framework_id(&self) -> &'static str {
        match self.kind {
            Kind::Cargo => "cargo",
            Kind::Maven => "junit",
            Kind::Pytest => "pytest",
        }
    }

    fn framework(&self) -> Option<&dyn Framework> {
        self.settings.framework(self.framework_id()).map(|it| &**it)
    }

    /// The name of `file` within the project's folder of tests, if it lies there.
    fn in_home<'f>(&self, file: &'f Path) -> Option<&'f Path> {
        let homes: &[&str] =
            if self.kind == Kind::Maven { &[JAVA_TESTS] } else { &["tests", "test"] };
        homes.iter().find_map(|home| file.strip_prefix(home).ok())
    }

    pub fn test_files(&self) -> Vec<PathBuf> {
        let has_tests = |file: &&PathBuf| {
            let name = self.in_home(file).or((self.kind == Kind::Pytest).then_some(file));
            let is_code = self.settings.languages.of(file).is_some();
            name.zip(self.framework())
                .is_some_and(|(name, it)| is_code && it.has_tests(name, &self.source.peek(file)))
        };
        self.source.written().filter(has_tests).cloned().collect()
    }

    /// Copies the test files `chosen` into the folder of `group`, with their helpers and their data.
    pub fn add_tests(&self, draft: &mut Draft, group: &str, chosen: &[PathBuf]) {
        let (tests, all) = (Path::new(layout::TESTS), self.test_files());
        let is_setting = |file: &Path| {
            self.kind == Kind::Pytest && PYTEST_SETTINGS.iter().any(|it| file == Path::new(it))
        };
        let helpers = self
            .source
            .written()
            .filter(|it| !all.contains(it) && (self.in_home(it).is_some() || is_setting(it)));
        for file in chosen.iter().chain(helpers) {
            let Some(content) = self.source.copy(file) else { continue };
            let own = self.in_home(file).unwrap_or(file);
            // Python finds a helper beside the test. A compiled one must be there only once.
            let folder = if chosen.contains(file) || self.kind == Kind::Pytest {
                tests.join(group)
            } else {
                tests.into()
            };
            let name = match self.kind {
                Kind::Maven if self.settings.languages.of(file).is_some() => {
                    let is_twin =
                        |other: &&PathBuf| *other != file && other.file_name() == file.file_name();
                    let has_twin = self
                        .source
                        .files
                        .iter()
                        .any(|other| is_twin(&other) && self.in_home(other).is_some());
                    folder.join(if has_twin { file.clone() } else { disk::name_of(file).into() })
                }
                // A test opens its data by its path in the project, or as a resource.
                Kind::Maven => {
                    draft.add_file(file, content.clone());
                    draft.extend("", "files", [JAVA_TESTS]);
                    if !own.starts_with("resources") {
                        continue;
                    }
                    folder.join(own)
                }
                _ => folder.join(own),
            };
            draft.add_file(name, content);
        }
        *draft.test_files.get_or_insert(0) += chosen.len();
        if !draft.has_table("tests") {
            draft.set("tests", "framework", self.framework_id());
            self.add_settings(draft, &all);
        }
    }

    fn add_settings(&self, draft: &mut Draft, tests: &[PathBuf]) {
        let source = self.source;
        let having = |what: &str, files: &mut dyn Iterator<Item = &PathBuf>, marks: &[&str]| {
            naming(
                what,
                files.filter(|file| marks.iter().any(|mark| source.peek(file).contains(mark))),
            )
        };
        // Exercism marks all tests but the first as skipped, and its own runner runs them.
        if self.example().is_none() {
            let skipped = ["#[ignore", "@Disabled", "@Ignore"];
            draft.losses.extend(having(
                "tests that are marked as skipped run here; delete them from",
                &mut tests.iter(),
                &skipped,
            ));
        }
        match self.kind {
            Kind::Cargo => {
                let mut code = source.written().filter(|it| it.starts_with("src"));
                draft.losses.extend(having(
                    "only the tests in tests/ count, and not those within",
                    &mut code,
                    &["#[test]", "/// ```"],
                ));
                let manifest = [".meta/Cargo-example.toml", cargo::MANIFEST]
                    .into_iter()
                    .find(|it| source.has(it));
                let text = manifest.map(|name| source.peek(name)).unwrap_or_default();
                if text.contains("workspace") || text.contains("path = \"..") {
                    draft.losses.push("Cargo.toml refers to files outside the crate; write those parts out in include/default/".into());
                }
                for (from, to) in [
                    (manifest.unwrap_or_default(), cargo::MANIFEST),
                    ("Cargo.lock", "Cargo.lock"),
                    ("build.rs", "build.rs"),
                ] {
                    source.copy_to(draft, from, format!("{GIVEN}/{to}"));
                }
            }
            Kind::Maven => {
                let libraries = text::list(dependencies(&source.peek(POM)));
                if !libraries.is_empty() {
                    draft.losses.push(format!("add the jars of these dependencies under [needs], if the code uses them: {libraries}"));
                }
            }
            Kind::Pytest => {
                repository::add_libraries(draft, source, ["requirements.txt"]);
                let is_data = |it: &&PathBuf| {
                    repository::is_test(it)
                        && self.in_home(it).is_none()
                        && self.settings.languages.of(it).is_none()
                };
                let data = source.written().filter(|it| is_data(it) && !source.is_used(it));
                data_files::add(draft, source.copies(data));
            }
        }
    }

    fn example(&self) -> Option<&PathBuf> {
        self.source
            .files
            .iter()
            .find(|name| EXAMPLES.iter().any(|it| name.with_extension("") == Path::new(it)))
    }

    /// Says what students hand in, and keeps the project's code as a solution to try.
    pub fn add_code(&self, draft: &mut Draft, id: &str) {
        let (source, languages, tests) = (self.source, &self.settings.languages, self.test_files());
        let is_own = |name: &Path| match self.kind {
            Kind::Pytest => {
                self.in_home(name).is_none()
                    && !tests.iter().any(|it| it == name)
                    && !name.ends_with("conftest.py")
            }
            _ => name.starts_with("src") && self.in_home(name).is_none(),
        };
        let code =
            Vec::from_iter(source.written().filter(|it| is_own(it) && languages.of(it).is_some()));
        let plainest = self.framework().map(|it| it.forms(id).concat()).unwrap_or_default();
        let is_plain = matches!(&code[..], [only] if plainest.first().is_some_and(|it| Path::new(it) == *only));
        let has_data =
            source.written().any(|it| is_own(it) && !code.contains(&it) && extension(it) != "md");
        if self.kind == Kind::Pytest && (!is_plain || has_data) {
            let needed = if code.len() == 1 { &code[..] } else { &[] };
            repository::set_submit(draft, needed, code.iter().copied());
        }
        repository::add_candidate(draft, source, languages, |name| {
            is_own(name) && !is_hidden(name)
        });
        let stub = code.iter().find(|it| code.len() == 1 || it.ends_with(cargo::LIBRARY));
        if let Some((example, stub)) = self.example().and_then(|it| source.copy(it)).zip(stub) {
            for name in &code {
                source.copy_to(draft, name, Path::new("starter").join(name));
            }
            draft.add_file(Path::new(CANDIDATE).join(stub), example);
        }
    }
}

/// The libraries that a `pom.xml` names, besides those that come with JUnit.
fn dependencies(pom: &str) -> Vec<String> {
    let Ok(xml) = roxmltree::Document::parse(pom) else { return Vec::new() };
    let named = xml.descendants().filter(|it| {
        it.has_tag_name("artifactId") && it.parent().is_some_and(|it| it.has_tag_name("dependency"))
    });
    let own = named.filter(|it| !it.ancestors().any(|above| above.has_tag_name("plugin")));
    own.filter_map(|it| it.text())
        .filter(|it| !it.starts_with("junit") && !it.starts_with("hamcrest"))
        .map(Into::into)
        .collect()
}
