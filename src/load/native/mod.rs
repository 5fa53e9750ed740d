//! Loads our own format, a folder with a `problem.toml`, and reports all its faults together.

mod cases;
mod check;
mod demands;
mod derived;
mod given;
mod groups;
mod listed;
mod loader;
mod template;
mod unit;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::check::Mode;
use crate::disk::name_of;
use crate::error::{Error, Result};
use crate::layout;
use crate::load::settings::apply_languages;
use crate::load::spec::Spec;
use crate::load::toml_file::{TomlFile, suggest};
use crate::load::{Settings, needs};
use crate::model::{Constants, Format, Include, Problem, Requirement, Role, Solution};
use crate::units::show_time;
use crate::verdict::Verdict;
use loader::{Loader, entries, has_stem, solution_at, tool};

static FORMAT: Format = Format {
    name: "a folder with a problem.toml",
    solutions_file: "problem.toml",
    reference_path: "solutions/reference.*",
    answers_are_outputs: true,
    cases_are_distinct: true,
    drivers_need_solutions: true,
    time_limit_remedy: "write `time` under [limits]",
    time_limit_advice: |limit| format!("set time = \"{}\"", show_time(limit).replace(' ', "")),
    undeclared_solution: |name, verdict| {
        Error::new(format!("{name} has no declared verdict"))
            .hint(format!("if {verdict} is right, add under [solutions]: {name:?} = \"{verdict}\""))
    },
};

/// `include/default/` is for the language that the problem wants, and not a driver for each.
static WITH_DEFAULT_INCLUDE: Format = Format { drivers_need_solutions: false, ..FORMAT };

pub fn load(id: &str, dir: &Path, settings: &Settings) -> Result<Problem> {
    let path = layout::spec_path(dir);
    if !path.exists() {
        return Err(
            Error::about(dir, "has no problem.toml").hint("add one; an empty file is a valid spec")
        );
    }
    let mut file = TomlFile::read(&path)?;
    let spec: Spec = file.parse()?;
    let mut known_languages = settings.languages.clone();
    apply_languages(&mut file, &spec.language, &mut known_languages)?;
    known_languages.forbid(&Vec::from_iter(spec.forbid.iter().map(|it| it.get_ref().clone())));
    let mut needs = settings.needs.clone();
    needs.add(&needs::read(&spec.needs, &mut file, dir, given::course_of(dir)));
    let mut loader = Loader { dir, file, languages: &known_languages };

    let mut template = loader.template(&spec);
    let includes = loader.includes(&spec);
    let (tests, test_files) = loader.unit_tests(id, &spec, &template, settings).unzip();
    if spec.tests.is_some() && tests.is_none() {
        // Without the test files their groups look empty, and those faults would mislead.
        Error::all(std::mem::take(&mut loader.file.errors))?;
    }
    let test_files = test_files.unwrap_or_default();
    let (mut cases, groups, unassessed) = loader.cases(&spec, &template, test_files, settings);
    let plainest_form = tests.as_ref().and_then(|tests| tests.forms.first().cloned());
    check::share_answer_lines(&mut cases, &mut template);
    let languages = loader.languages(&spec);
    let languages = loader.languages_for_calls(&spec, &cases, languages);
    needs.add(&derived::needs(&cases));
    let is_statement = |path: &PathBuf| name_of(path).eq_ignore_ascii_case("statement.md");
    let mut problem = Problem {
        questions: Vec::new(),
        id: id.to_owned(),
        name: spec.name.clone().unwrap_or_else(|| id.to_owned()),
        dir: dir.to_owned(),
        format: if includes.contains_key(Include::DEFAULT) {
            &WITH_DEFAULT_INCLUDE
        } else {
            &FORMAT
        },
        spec: Some(path),
        statement: entries(dir).into_iter().find(is_statement),
        known_languages: known_languages.clone(),
        submit: plainest_form.unwrap_or_else(|| loader.submit(&spec)),
        tests,
        forbid: loader.forbid(&spec),
        build: loader.build(id, &spec, &cases),
        needs,
        languages,
        detects_dialects: false,
        max_source_bytes: None,
        includes,
        constants: Constants::default(),
        limits: spec.limits.over(settings.limits),
        time_rule: None,
        exact_files: template.expect.check.comparison().is_some_and(|it| it.mode == Mode::Exact),
        template,
        cases,
        groups,
        unassessed,
        solutions: Vec::new(),
        validators: loader.programs_named("validator").into_iter().map(tool).collect(),
        valid_exit_codes: &[42, 0],
        generator: loader.programs_named("generator").into_iter().next().map(tool),
        unsupported: None,
        warnings: Vec::new(),
    };
    problem.solutions = loader.solutions(&problem, &spec);
    if let Some(build) = spec.build.as_ref().filter(|_| !problem.starts_program()) {
        let place = loader::span(&build.command).or(loader::span(&build.run)).unwrap_or_default();
        let hint = "remove [build]: the framework builds the code that it tests";
        loader.file.fault_at(place, "no case starts the program that this builds", hint);
    }
    Error::all(loader.file.errors)?;
    unit::keep_hidden_tests_back(&problem)?;
    unit::apply_stored_list(&mut problem).map(|()| problem)
}

impl Loader<'_> {
    /// A misnamed folder, such as `include/c++`, is an error: it would be left out of every build.
    fn includes(&mut self, spec: &Spec) -> BTreeMap<String, Include> {
        let takes_default = spec.submit.is_some() || spec.build.is_some() || spec.tests.is_some();
        let mut includes = BTreeMap::new();
        for folder in entries(&self.dir.join("include")).into_iter().filter(|path| path.is_dir()) {
            let name = name_of(&folder);
            let plain = name.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
            let meant = self.languages.guessable().find(|language| {
                [&language.id, &language.name.to_lowercase()].contains(&&plain)
                    || language.extensions.contains(&plain)
            });
            if self.languages.get(&name).is_some() || (takes_default && name == Include::DEFAULT) {
                let include = Include { folder, run_files: Vec::new(), entry_points: Vec::new() };
                includes.insert(name, include);
            } else if let Some(meant) = meant {
                let error = Error::about(&folder, "is for no language");
                self.file.errors.push(error.hint(format!("rename it to `{}`", meant.id)));
            }
        }
        includes
    }

    fn languages(&mut self, spec: &Spec) -> Option<Vec<String>> {
        let written = spec.languages.as_ref()?;
        if written.get_ref().is_empty() {
            let hint = "name some, or leave the key out to allow all";
            self.file.fault(written, "no language is allowed", hint);
        }
        let known: Vec<_> = self.languages.iter().map(|language| language.id.as_str()).collect();
        for id in written.get_ref().iter().filter(|id| !known.contains(&id.get_ref().as_str())) {
            let hint = suggest(id.get_ref(), known.iter().copied());
            self.file.fault(id, &format!("unknown language `{}`", id.get_ref()), &hint);
        }
        Some(written.get_ref().iter().map(|id| id.get_ref().clone()).collect())
    }

    fn solutions(&mut self, problem: &Problem, spec: &Spec) -> Vec<Solution> {
        let folder = self.dir.join("solutions");
        let mut declared = Vec::new();
        for (name, verdict) in &spec.solutions {
            declared.push((self.existing(&folder, name), Some(*verdict)));
        }
        for path in entries(&folder) {
            // Unit tests may test a header alone.
            let is_header = spec.tests.is_some()
                && has_stem(&path, "reference")
                && self.languages.iter().any(|it| it.is_header(&path));
            if (self.is_program(&path) || is_header)
                && declared.iter().all(|(listed, _)| *listed != path)
            {
                let verdict = has_stem(&path, "reference").then_some(Verdict::Ac);
                declared.push((path, verdict));
            }
        }
        // An optional language may not be installed, so it is the last choice for the reference.
        let is_optional = |path: &Path| self.languages.of(path).is_some_and(|it| it.optional);
        declared.sort_by_key(|(path, _)| {
            (!has_stem(path, "reference"), is_optional(path), path.clone())
        });
        let solution = |(path, verdict): (PathBuf, Option<Verdict>)| Solution {
            program: solution_at(path, problem),
            role: match verdict {
                Some(Verdict::Ac) => Some(Role::Accepted),
                Some(Verdict::Tle) => Some(Role::TooSlow),
                _ => None,
            },
            requirements: verdict.into_iter().map(Requirement::Verdict).collect(),
        };
        declared.into_iter().map(solution).collect()
    }
}
