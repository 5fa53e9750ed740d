//! Loads a folder with a `problem.toml`, and reports all its faults together.

use std::fs;
use std::path::{Path, PathBuf};

use toml::Spanned;

use super::spec::{CheckSpec, Spec};
use super::toml_file::{TomlFile, suggest};
use super::{Check, Checker, Io, Problem, Settings, Solution, Validator, cases, groups};
use crate::check::{Comparison, Mode, Protocol};
use crate::error::{Error, Result};
use crate::language::Languages;
use crate::text;
use crate::verdict::Verdict;

pub fn load(id: &str, dir: &Path, settings: &Settings) -> Result<Problem> {
    let path = super::spec_path(dir);
    if !path.exists() {
        return Err(Error::new(format!("{} has no problem.toml", text::path(dir)))
            .hint("add one; an empty file is a valid spec"));
    }
    let file = TomlFile::read(&path)?;
    let spec: Spec = file.parse()?;
    let mut loader =
        Loader { dir, file: &file, languages: &settings.languages, errors: Vec::new() };

    let check = loader.check(&spec.check);
    let interactive = matches!(&check, Check::Program(checker) if checker.interactive);
    for name in [&spec.io.input, &spec.io.output].into_iter().flatten().filter(|_| interactive) {
        let hint = "remove it: the program talks to the interactor through stdin and stdout";
        loader.fault(name, "an interactive problem has no [io] files", hint);
    }
    loader.misnamed_includes();
    let faults_before = loader.errors.len();
    let needs_expected = !interactive && !settings.answers_may_lack;
    let mut cases = cases::discover(&dir.join("cases"), needs_expected, &mut loader.errors);
    let cases_are_whole = loader.errors.len() == faults_before;
    let mut group_faults = Vec::new();
    let (groups, unassessed) = groups::arrange(&spec, &file, &mut cases, &mut group_faults);
    let all_withheld = unassessed > 0.0 && groups.iter().all(|group| group.points == 0.0);
    if cases.is_empty() && cases_are_whole && !all_withheld {
        loader.errors.push(
            Error::new(format!("{} has no cases", text::path(dir)))
                .hint("add cases/sample/1.in, and its expected output as cases/sample/1.out"),
        );
    } else if cases_are_whole {
        // A broken case would make its group look empty.
        loader.errors.append(&mut group_faults);
    }

    let problem = Problem {
        id: id.to_owned(),
        name: spec.name.clone().unwrap_or_else(|| id.to_owned()),
        dir: dir.to_owned(),
        statement: entries(dir).into_iter().find(|path| is_named(path, "statement.md")),
        languages: loader.languages(&spec),
        limits: spec.limits.over(settings.limits),
        check,
        io: Io { input: loader.io_file(&spec.io.input), output: loader.io_file(&spec.io.output) },
        groups,
        cases,
        unassessed,
        solutions: loader.solutions(&spec),
        validators: loader.validators(),
        generator: loader.programs_named("generator").into_iter().next(),
        package: None,
    };
    Error::all(loader.errors).map(|()| problem)
}

struct Loader<'a> {
    dir: &'a Path,
    file: &'a TomlFile,
    languages: &'a Languages,
    errors: Vec<Error>,
}

impl Loader<'_> {
    fn fault<T>(&mut self, at: &Spanned<T>, message: impl Into<String>, hint: impl Into<String>) {
        self.errors.push(self.file.error(at.span(), message).hint(hint));
    }

    fn check(&mut self, spec: &CheckSpec) -> Check {
        let Some(program) = &spec.program else {
            let interactive = spec.interactive.as_ref().filter(|on| *on.get_ref());
            let spans = [spec.protocol.as_ref().map(Spanned::span), interactive.map(Spanned::span)];
            self.errors.extend(spans.into_iter().flatten().map(|span| {
                let error =
                    self.file.error(span, "this key describes a checker, and there is none");
                error.hint("name one under [check], as in: program = \"checker.rs\"")
            }));
            self.unnamed_checker(spec);
            return Check::Compare(self.comparison(spec));
        };
        let spans = [
            spec.mode.as_ref().map(Spanned::span),
            spec.ignore_case.as_ref().filter(|on| *on.get_ref()).map(Spanned::span),
            spec.tolerance.as_ref().map(Spanned::span),
        ];
        self.errors.extend(spans.into_iter().flatten().map(|span| {
            let error = self.file.error(span, "this key has no effect beside `program`");
            error.hint("remove one of the two: a checker does all the comparing")
        }));
        let path = self.existing(self.dir, program);
        let protocol = spec.protocol.as_ref().map(|it| *it.get_ref()).unwrap_or_default();
        let interactive = spec.interactive.as_ref().is_some_and(|on| *on.get_ref());
        // Polygon calls it `check`.
        let mut checkers = ["checker", "check"].iter().flat_map(|stem| self.programs_named(stem));
        let afterwards = (interactive && protocol == Protocol::Testlib)
            .then(|| checkers.find(|checker| checker.file_stem() != path.file_stem()));
        Check::Program(Checker {
            package: None,
            afterwards: afterwards.flatten(),
            path,
            protocol,
            interactive,
        })
    }

    /// Unlike a validator, a checker is not found by its name, and right answers would be rejected.
    fn unnamed_checker(&mut self, spec: &CheckSpec) {
        let compares =
            spec.mode.is_some() || spec.tolerance.is_some() || spec.ignore_case.is_some();
        let mut found = ["checker", "interactor"].iter().flat_map(|stem| self.programs_named(stem));
        if let Some(path) = found.next().filter(|_| !compares) {
            let name = path.file_name().unwrap_or_default().display();
            let error = Error::new(format!("{} is not used", text::path(&path)));
            self.errors.push(error.cause("problem.toml does not name it").hint(format!(
                "under [check], write program = \"{name}\", or mode = \"lines\" to do without it"
            )));
        }
    }

    /// A driver in a folder such as `include/c++` would be left out of every build.
    fn misnamed_includes(&mut self) {
        for folder in entries(&self.dir.join("include")).into_iter().filter(|path| path.is_dir()) {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            let plain = name.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
            let meant = self.languages.iter().find(|it| {
                it.id == plain || it.name.to_lowercase() == plain || it.extensions.contains(&plain)
            });
            if let Some(meant) = meant.filter(|_| self.languages.get(&name).is_none()) {
                let error = Error::new(format!("{} is for no language", text::path(&folder)));
                self.errors.push(error.hint(format!("rename it to `{}`", meant.id)));
            }
        }
    }

    fn comparison(&mut self, spec: &CheckSpec) -> Comparison {
        let mut how = Comparison::default();
        if let Some(mode) = &spec.mode {
            how.mode = *mode.get_ref();
        }
        if let Some(tolerance) = &spec.tolerance {
            if how.mode == Mode::Exact {
                self.fault(
                    tolerance,
                    "`exact` mode has no tolerance",
                    "remove `mode` or `tolerance`",
                );
            }
            (how.mode, how.tolerance) = (Mode::Tokens, Some(tolerance.get_ref().0));
        }
        how.ignore_case = spec.ignore_case.as_ref().is_some_and(|on| *on.get_ref());
        how
    }

    fn languages(&mut self, spec: &Spec) -> Option<Vec<String>> {
        let written = spec.languages.as_ref()?;
        if written.get_ref().is_empty() {
            self.fault(
                written,
                "no language is allowed",
                "name some, or leave the key out to allow all",
            );
        }
        let known: Vec<_> = self.languages.iter().map(|language| language.id.as_str()).collect();
        for id in written.get_ref().iter().filter(|id| !known.contains(&id.get_ref().as_str())) {
            let hint = suggest(id.get_ref(), known.iter().copied());
            self.fault(id, format!("unknown language `{}`", id.get_ref()), hint);
        }
        Some(written.get_ref().iter().map(|id| id.get_ref().clone()).collect())
    }

    fn io_file(&mut self, name: &Option<Spanned<String>>) -> Option<String> {
        let written = name.as_ref()?;
        let name = written.get_ref();
        if name.contains(['/', '\0']) || ["", ".", ".."].contains(&name.as_str()) {
            self.fault(written, "this is not a plain file name", "write one such as \"maze.in\"");
        }
        Some(name.clone())
    }

    fn solutions(&mut self, spec: &Spec) -> Vec<Solution> {
        let folder = self.dir.join("solutions");
        let mut solutions = Vec::new();
        for (name, verdict) in &spec.solutions {
            solutions
                .push(Solution { path: self.existing(&folder, name), expected: Some(*verdict) });
        }
        for path in entries(&folder) {
            if self.is_program(&path) && solutions.iter().all(|listed| listed.path != path) {
                let expected = has_stem(&path, "reference").then_some(Verdict::Ac);
                solutions.push(Solution { path, expected });
            }
        }
        solutions.sort_by_key(|solution| {
            (!has_stem(&solution.path, "reference"), solution.path.clone())
        });
        solutions
    }

    fn validators(&self) -> Vec<Validator> {
        let validator = |path| Validator { path, args: Vec::new(), valid: &[42, 0] };
        self.programs_named("validator").into_iter().map(validator).collect()
    }

    fn programs_named(&self, stem: &str) -> Vec<PathBuf> {
        let mut found = entries(self.dir);
        found.retain(|path| has_stem(path, stem) && self.is_program(path));
        found
    }

    fn is_program(&self, path: &Path) -> bool {
        let is_script = path.extension().is_some_and(|ending| ending == "sh");
        path.is_dir() || is_script || self.languages.of(path).is_some()
    }

    /// The file that the spec names in `folder`. It must lie in the course, as the spec may be a
    /// stranger's.
    fn existing(&mut self, folder: &Path, name: &Spanned<String>) -> PathBuf {
        let path = folder.join(name.get_ref());
        let course = self.dir.ancestors().nth(2).unwrap_or(self.dir);
        match path.canonicalize() {
            Ok(real) if real.starts_with(course) => {}
            Ok(_) => self.fault(
                name,
                "this file lies outside the course",
                "copy it into the problem's folder",
            ),
            Err(_) => {
                let present = entries(folder);
                let names = present.iter().filter_map(|path| path.file_name()?.to_str());
                let hint = match text::nearest(name.get_ref(), names) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "add the file, or remove this line".to_owned(),
                };
                self.fault(name, format!("there is no {}", text::path(&path)), hint);
            }
        }
        path
    }
}

/// What a folder holds, sorted, without dot files. An absent folder holds nothing.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let shown = entries.filter(|entry| {
        let name = entry.file_name();
        !name.as_encoded_bytes().starts_with(b".") && name != "__pycache__"
    });
    let mut paths: Vec<_> = shown.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

fn has_stem(path: &Path, stem: &str) -> bool {
    path.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem))
}
