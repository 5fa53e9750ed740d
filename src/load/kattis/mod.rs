//! Loads a problem package in the Kattis format: legacy, 2025-09 and the drafts between.

mod data;
mod files;
mod groups;
mod handout;
mod metadata;
mod programs;
mod solutions;
mod yaml;

pub use files::{archive_id, is_archive, is_package, unpack};
pub use handout::PublicFiles;
pub use programs::validator_at;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::data::{Data, DataSettings};
use self::files::{
    GRADERS, INPUT_VALIDATORS, OUTPUT_VALIDATOR, OUTPUT_VALIDATORS, entries, files_below,
};
use self::groups::Grading;
use self::handout::Handout;
use self::metadata::{Metadata, Package, Version};
use self::yaml::{Loose, fault};
use crate::check::Protocol;
use crate::disk::{self, name_of};
use crate::error::{At, Error, Result};
use crate::language::{Languages, id_for_alias, is_conventional_entry};
use crate::layout::PROBLEM_YAML;
use crate::load::Settings;
use crate::model::{
    AuthorProgram, Check, Checker, Constants, Format, GroupTree, Include, Payout, Problem,
    Requirement,
};
use crate::submission::SourceFile;
use crate::text;
use crate::units::MIB;

static FORMAT: Format = Format {
    name: "a Kattis package",
    solutions_file: "submissions.yaml",
    reference_path: "submissions/accepted/*",
    answers_are_outputs: false,
    // A package shares cases between its groups on purpose, and repeats its samples.
    cases_are_distinct: false,
    drivers_need_solutions: false,
    time_limit_remedy: "write the limit, in seconds, in a file .timelimit beside problem.yaml",
    time_limit_advice: |_| "declare a limit in the package".to_owned(),
    undeclared_solution: |name, verdict| {
        Error::new(format!("nothing is demanded of {name}, which gets {verdict}"))
            .hint("move it to a folder such as accepted/ or wrong_answer/")
    },
};

struct Loader<'a> {
    package: &'a Package<'a>,
    unsupported: Option<String>,
    warnings: Vec<String>,
}

pub fn load(id: &str, dir: &Path, settings: &Settings) -> Result<Problem> {
    files::check_links(dir)?;
    let package = Package::open(dir)?;
    let limits = package.limits(settings.limits)?;
    let unsupported =
        dir.join("static_validator").is_dir().then(|| "it has a static validator".into());
    let mut loader = Loader { package: &package, unsupported, warnings: Vec::new() };
    let checkers = loader.checkers()?;
    let mut validators = Vec::new();
    for folder in INPUT_VALIDATORS {
        validators.extend(programs::validators_in(&dir.join(folder), &package.constants)?);
    }
    let is_supported = loader.unsupported.is_none();
    let mut data = Data::read(&package, is_supported && checkers.is_empty(), &validators)?;
    let handout = Handout::read(dir)?;
    if let Some(handout) = &handout {
        handout.drop_graders(&mut data);
    } else if data.cases.is_empty() && is_supported {
        return Err(Error::about(dir, "has no cases")
            .hint("add data/secret/1.in, and its answer as data/secret/1.ans"));
    }
    let groups = loader.groups(&mut data, !checkers.is_empty())?;
    let own = data.cases.iter().filter_map(|it| it.test.run.question.clone());
    let questions = Vec::from_iter(own.chain(handout.iter().flat_map(|it| it.questions.clone())));
    let solutions = solutions::read(&package, &settings.languages, questions.as_slice().into())?;
    if let Some((program, others)) = checkers.split_first() {
        let mut requirements = solutions.iter().flat_map(|solution| &solution.requirements);
        let check = Check::Program(Arc::new(Checker {
            program: program.clone(),
            protocol: Protocol::Kattis,
            interactive: package.is("interactive"),
            max_passes: limits.passes,
            others: others.to_vec(),
            limits: Some(limits.validator),
            limits_dialogue: false,
            score_is_share: false,
            keeps_messages: requirements
                .any(|it| matches!(it, Requirement::Cases(cases) if cases.message.is_some())),
        }));
        data.cases.iter_mut().for_each(|case| case.test.expect.check = check.clone());
        data.template.expect.check = check;
    }
    let mut problem = Problem {
        id: id.to_owned(),
        name: package.name().or_else(|| title(dir)).unwrap_or_else(|| id.to_owned()),
        dir: dir.to_owned(),
        format: &FORMAT,
        spec: None,
        statement: statement(dir, &["md", "tex"]),
        known_languages: settings.languages.clone(),
        submit: Vec::new(),
        questions,
        forbid: Vec::new(),
        tests: None,
        build: None,
        needs: settings.needs.clone(),
        languages: languages(&package.metadata, &settings.languages),
        detects_dialects: true,
        max_source_bytes: limits.code,
        includes: includes(dir, &package.constants, &settings.languages)?,
        constants: package.constants.clone(),
        limits: limits.program,
        time_rule: limits.rule,
        template: data.template,
        exact_files: true,
        cases: data.cases,
        groups,
        unassessed: 0.0,
        solutions,
        validators,
        valid_exit_codes: &[42],
        generator: None,
        unsupported: loader.unsupported,
        warnings: loader.warnings,
    };
    handout.inspect(|handout| handout.withhold(&mut problem));
    Ok(problem)
}

impl Loader<'_> {
    /// The output validators that are in use. Without any, the default validator compares.
    fn checkers(&mut self) -> Result<Vec<AuthorProgram>> {
        let Package { dir, constants, .. } = self.package;
        let single = dir.join(OUTPUT_VALIDATOR);
        let mut found = match entries(&single)?.is_empty() {
            true => programs::validators_in(&dir.join(OUTPUT_VALIDATORS), constants)?,
            false => vec![programs::validator(single, constants)],
        };
        let needed = self.package.is("custom") || self.package.steered_kind().is_some();
        let legacy = self.package.version == Version::Legacy;
        if found.is_empty() && needed && self.unsupported.is_none() {
            let folder = if legacy { OUTPUT_VALIDATORS } else { OUTPUT_VALIDATOR };
            let what = "this kind of problem needs an output validator, and there is none";
            return Err(fault(&dir.join(PROBLEM_YAML), what, format!("add one in {folder}/")));
        }
        if !found.is_empty() && !needed && legacy {
            let warning = "its output validator is not used without `validation: custom`";
            self.warnings.push(warning.into());
            found.clear();
        }
        if let Some(kind) = self.package.steered_kind().filter(|_| found.len() > 1) {
            self.unsupported
                .get_or_insert(format!("it is {kind}, and has several output validators"));
        }
        Ok(found)
    }

    /// The package's own grader, if a group asks for it.
    fn grader(&self, data: &Data) -> Result<Option<AuthorProgram>> {
        let Some(folder) = data.folders.iter().find(|it| it.settings.is_graded_by_own()) else {
            return Ok(None);
        };
        let Package { dir, constants, .. } = self.package;
        let found = programs::validators_in(&dir.join(GRADERS), constants)?;
        if let [only] = &found[..] {
            return Ok(Some(only.clone()));
        }
        let what = format!("`grading: custom` takes one grader, and there are {}", found.len());
        Err(fault(&folder.file, what, format!("keep one program in {GRADERS}/")))
    }

    fn groups(&mut self, data: &mut Data, has_checker: bool) -> Result<GroupTree> {
        let says = |value: Option<&Loose>, word| value.and_then(Loose::text) == Some(word);
        let grader = self.grader(data)?;
        let Package { metadata, version, .. } = self.package;
        let settings = || data.folders.iter().map(|folder| &folder.settings);
        let (legacy, scored) = (*version == Version::Legacy, self.package.is("scoring"));
        // A draft may keep the legacy grader's keys, and has no `validation: custom score`.
        let may_score =
            !legacy && scored && has_checker && settings().all(|it| it.accept_score.is_none());
        let objective = metadata.grading.as_ref().and_then(|keys| keys.get("objective"));
        let grading = Grading {
            legacy: legacy || settings().any(DataSettings::has_grader_keys),
            scored,
            validator_scores: self.package.is("score") || may_score,
            minimises: says(objective, "min"),
            grader: grader.as_ref(),
        };
        let tree = groups::build(data, grading)?;
        if scored && tree.payout != Payout::Score {
            let why = match tree.lower_is_better {
                true => "a lower score is better",
                false => "its score has no maximum",
            };
            self.warnings
                .push(format!("{why}, so its points are for being accepted, whatever the score"));
        }
        Ok(tree)
    }
}

fn includes(
    dir: &Path,
    constants: &Constants,
    known: &Languages,
) -> Result<BTreeMap<String, Include>> {
    let mut includes = BTreeMap::new();
    for folder in entries(&dir.join("include"))?.into_iter().filter(|path| path.is_dir()) {
        let (mut run_files, mut entry_points) = (Vec::new(), Vec::new());
        for SourceFile { name, path } in files_below(&folder)? {
            entry_points.extend(is_conventional_entry(&name).then(|| name.clone()));
            run_files.push((name, constants.fill(&std::fs::read(&path).at("read", &path)?)));
        }
        let id = id_for_alias(&name_of(&folder)).to_owned();
        includes.entry(id).or_insert(Include { folder, run_files, entry_points });
    }
    for (id, include) in includes.clone() {
        includes.entry(known.in_place_of(&id).to_owned()).or_insert(include);
    }
    Ok(includes)
}

fn languages(metadata: &Metadata, known: &Languages) -> Option<Vec<String>> {
    let codes = metadata.languages.as_ref()?.words();
    let ids = codes.iter().map(|code| known.in_place_of(id_for_alias(code)).to_owned());
    (!codes.is_empty() && codes != ["all"]).then(|| ids.collect())
}

/// The statement with one of `extensions`: in English if there is one, and then with the first.
fn statement(dir: &Path, extensions: &[&str]) -> Option<PathBuf> {
    let folders = files::STATEMENT_FOLDERS.map(|name| entries(&dir.join(name)));
    let rank =
        |path: &PathBuf| extensions.iter().position(|it| path.extension() == Some(it.as_ref()));
    let is_statement = |path: &PathBuf| {
        files::is_statement(path)
            && rank(path).is_some()
            && disk::is_inside(path, dir)
            && path.is_file()
    };
    let is_english = |path: &PathBuf| {
        path.file_stem().is_some_and(|stem| stem == "problem.en" || stem == "problem")
    };
    let found = folders.into_iter().flatten().flatten().filter(is_statement);
    found.min_by_key(|path| (!is_english(path), rank(path)))
}

/// A legacy package may have its name only in its statement.
fn title(dir: &Path) -> Option<String> {
    let source = text::read(&statement(dir, &["tex"])?, MIB).ok()?;
    let title = source.split_once("\\problemname{")?.1.split_once('}')?.0.trim();
    (!title.is_empty() && !title.contains('\\')).then(|| title.to_owned())
}
