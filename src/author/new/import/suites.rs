//! Turns a test that runs a whole suite, such as `mvn test`, into groups of unit tests.

use std::path::{Path, PathBuf};

use toml_edit::InlineTable;

use super::exercise::{Exercise, Kind};
use super::shell;
use super::source::Source;
use crate::author::new::draft::{Draft, Group, HIDDEN};
use crate::author::toml_value::number;
use crate::load::Settings;

/// The group of the tests that are picked one by one.
const PICKED: &str = "picked";

pub struct Suites<'a> {
    source: &'a Source,
    settings: &'a Settings,
    kind: Option<Kind>,
    /// Each group comes with its test files.
    groups: Vec<(Group, Vec<PathBuf>)>,
    weights: InlineTable,
    losses: Vec<String>,
}

impl<'a> Suites<'a> {
    pub fn new(source: &'a Source, settings: &'a Settings) -> Self {
        Self {
            source,
            settings,
            kind: None,
            groups: Vec::new(),
            weights: InlineTable::new(),
            losses: Vec::new(),
        }
    }

    /// Takes the test that runs `command`, if that is a suite. The error says why it is of no use.
    pub fn add(
        &mut self,
        command: &str,
        is_shared: bool,
        points: f64,
        hidden: bool,
    ) -> Option<Result<(), String>> {
        let last = shell::steps(command).pop()?.0.trim().trim_start_matches("./");
        let words = shlex::split(last).unwrap_or_default();
        let has = |goals: &[&str]| words.iter().any(|word| goals.contains(&&**word));
        let (kind, filter) = match words.first().map(String::as_str) {
            _ if is_shared => (Kind::Pytest, None),
            Some("mvn" | "mvnw") if has(&["test", "verify", "package", "install"]) => {
                (Kind::Maven, words.iter().find_map(|word| word.strip_prefix("-Dtest=")))
            }
            Some("gradle" | "gradlew") if has(&["test", "check", "build"]) => (
                Kind::Maven,
                words.iter().skip_while(|word| *word != "--tests").nth(1).map(String::as_str),
            ),
            Some("cargo") if words[1..] == ["test"] => (Kind::Cargo, None),
            _ => return None,
        };
        let all = Exercise::of(kind, self.source, self.settings).test_files();
        let named =
            Vec::from_iter(shell::names(last).filter(|it| is_shared && it.extension().is_some()));
        let is_named = |file: &PathBuf| {
            named.is_empty() || named.iter().any(|it| file.file_name() == it.file_name())
        };
        let parts = Vec::from_iter(filter.iter().flat_map(|it| it.split(['.', '#'])));
        let class =
            |file: &Path| parts.iter().position(|part| file.file_stem() == Some(part.as_ref()));
        let mut files = Vec::from_iter(all.into_iter().filter(is_named));
        files.retain(|file| filter.is_none() || class(file).is_some());
        files.retain(|file| {
            !last.ends_with("*_test.py") || file.to_string_lossy().ends_with("_test.py")
        });
        let pattern = files.first().and_then(|file| Some((file, *parts.get(class(file)? + 1)?)));
        let methods = pattern.map(|(file, pattern)| methods(&self.source.peek(file), pattern));
        let picks_by_name = is_shared && (last.contains("::") || has(&["-k"]));
        Some(if files.is_empty() {
            Err(format!("the test files of `{last}` are not among the imported files"))
        } else if picks_by_name
            || filter.is_some_and(|it| it.contains(','))
            || methods.as_ref().is_some_and(Vec::is_empty)
        {
            Err(format!("`{last}` picks its tests by a pattern"))
        } else if *self.kind.get_or_insert(kind) != kind {
            Err("another test has another framework".into())
        } else {
            let scoring = (!is_shared && methods.is_none()).then_some("all");
            let methods = methods.unwrap_or_default();
            self.losses.extend(
                (methods.len() > 1).then(|| {
                    format!("the tests that `{last}` picks now earn its points one by one")
                }),
            );
            self.add_group(Group { points, scoring, ..Group::default() }, files, &methods, hidden)
        })
    }

    fn add_group(
        &mut self,
        group: Group,
        files: Vec<PathBuf>,
        methods: &[String],
        hidden: bool,
    ) -> Result<(), String> {
        let stem = files[0].file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = match (methods.first(), self.groups.len()) {
            (Some(_), _) => PICKED.into(),
            (None, 0) => "unit".into(),
            (None, count) => format!("unit-{}", count + 1),
        };
        let name = if hidden { format!("{HIDDEN}/{name}") } else { name };
        // Two copies of a class could not be built together.
        let mut others =
            self.groups.iter().filter(|(other, _)| other.name != name).flat_map(|it| &it.1);
        if self.kind != Some(Kind::Pytest) && others.any(|file| files.contains(file)) {
            return Err("another test runs the same file of tests".into());
        }
        for method in methods {
            self.weights.insert(format!("{name}/*"), 0.into());
            self.weights.insert(
                format!("{name}/{stem}/{method}"),
                number(group.points / methods.len() as f64),
            );
        }
        match self.groups.iter_mut().find(|(other, _)| other.name == name) {
            Some((known, own)) => {
                known.points += group.points;
                own.extend(Vec::from_iter(files.into_iter().filter(|file| !own.contains(file))));
            }
            None => self.groups.push((Group { name, ..group }, files)),
        }
        Ok(())
    }

    /// `is_alone` says that the problem has no cases, which would have settled what students hand in.
    pub fn write(self, draft: &mut Draft, is_alone: bool) {
        let Some(kind) = self.kind else { return };
        let exercise = Exercise::of(kind, self.source, self.settings);
        for (group, files) in self.groups {
            exercise.add_tests(draft, &group.name, &files);
            draft.groups.push(group);
        }
        draft.losses.extend(self.losses);
        let groups = draft.groups.iter().filter(|it| it.name.starts_with(HIDDEN)).count();
        if groups > 0 && groups < draft.groups.len() {
            draft.advice.push("Every group got the tests' helpers and data. Delete from the visible ones what is secret.".into());
        }
        if !self.weights.is_empty() {
            draft.set("tests", "weights", self.weights);
        }
        if is_alone {
            exercise.add_code(draft, "");
        }
    }
}

/// The methods of a Java source that a build tool's pattern picks, such as `testPop*+testPush`.
fn methods(source: &str, pattern: &str) -> Vec<String> {
    let globs = pattern.split('+').filter_map(|it| globset::Glob::new(it).ok());
    let globs = Vec::from_iter(globs.map(|it| it.compile_matcher()));
    let names =
        source.split("void ").skip(1).filter_map(|rest| Some(rest.split_once('(')?.0.trim()));
    names.filter(|name| globs.iter().any(|glob| glob.is_match(name))).map(Into::into).collect()
}
