//! Puts the parts of a package together as a problem.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::data::{Data, Reader, Written};
use super::files::{check_links, entries, files_below, is_inside, name_of};
use super::metadata::{self, Format, Metadata};
use super::tree::Style;
use super::yaml::{Loose, fault};
use super::{CheckerRules, Constants, Example, Include, Package, Tree, examples, language_id};
use crate::check::{Comparison, Protocol};
use crate::error::{At, Error, Result};
use crate::language::Languages;
use crate::problem::{Check, Checker, Expectation, Io, Problem, Settings, Solution, Validator};
use crate::text;
use crate::verdict::Verdict;

pub const VALIDATORS: [&str; 4] =
    ["input_validators", "input_format_validators", "output_validators", "output_validator"];

pub fn load(id: &str, dir: &Path, settings: &Settings) -> Result<Problem> {
    check_links(dir)?;
    let metadata = Metadata::read(dir)?;
    let (format, kinds, constants) =
        (metadata.format(dir)?, metadata.kinds(dir)?, metadata.constants());
    let is = |kind: &str| kinds.iter().any(|own| own == kind);
    let limits = metadata.limits(dir, format, settings.limits)?;

    let mut unsupported = ["multi-pass", "submit-answer"]
        .into_iter()
        .find(|kind| is(kind))
        .map(|kind| format!("it is a {kind} problem"));
    if dir.join("static_validator").is_dir() {
        unsupported.get_or_insert("it has a static validator".into());
    }
    let mut warnings = Vec::new();
    let needs_checker = unsupported.is_none() && (is("custom") || is("interactive"));
    let mut checkers = checkers(dir, format, needs_checker, &mut warnings)?.into_iter();
    let checker = checkers.next();
    if is("interactive") && checkers.len() > 0 {
        unsupported.get_or_insert("it is interactive, and has several output validators".into());
    }

    let flags = metadata.validator_flags.as_ref().map(Loose::words).unwrap_or_default();
    let default_validator = checker.is_none() && unsupported.is_none();
    if default_validator && let Err(what) = Comparison::kattis(&flags) {
        return Err(fault(&dir.join(metadata::FILE), what, "correct validator_flags"));
    }
    let interactive = is("interactive");
    let reader = Reader {
        format,
        constants: &constants,
        flags,
        default_validator,
        interactive,
        found: Data::default(),
    };
    let grading = metadata.grading.clone().unwrap_or_default();
    let mut data = reader.read(&dir.join("data"), &defaults(&grading))?;
    if data.cases.is_empty() && unsupported.is_none() {
        return Err(Error::new(format!("{} has no cases", text::path(dir)))
            .hint("add data/secret/1.in, and its answer as data/secret/1.ans"));
    }
    let says = |value: Option<&Loose>, word| value.and_then(Loose::text) == Some(word);
    if data.folders.iter().any(|folder| says(folder.written.grading.as_ref(), "custom")) {
        unsupported.get_or_insert("it has a custom grader".into());
        data.folders.iter_mut().for_each(|folder| folder.written.grader_flags = None);
    }
    let style = Style {
        legacy: format == Format::Legacy
            || data.folders.iter().any(|folder| folder.written.has_grader_keys()),
        scored: is("scoring"),
        validator_scores: is("score")
            || (format != Format::Legacy
                && is("scoring")
                && checker.is_some()
                && data.folders.iter().all(|folder| folder.written.accept_score.is_none())),
        minimises: says(grading.get("objective"), "min"),
    };
    let tree = Tree::of(&data, style)?;
    if tree.scored && !tree.counts_scores {
        let why =
            if tree.minimises { "a lower score is better" } else { "its score has no maximum" };
        warnings.push(format!("{why}, so its points are for being accepted, whatever the score"));
    }

    let usual = data.cases.last().and_then(|case| case.extras.clone());
    let validators =
        [programs_in(&dir.join(VALIDATORS[0]))?, programs_in(&dir.join(VALIDATORS[1]))?].concat();
    let validator = |path: PathBuf| Validator {
        args: usual.iter().flat_map(|it| it.input_args(&path)).collect(),
        path,
        valid: &[42],
    };
    let validators = validators.into_iter().map(validator).collect();
    let examples = examples::read(dir, format, &constants)?;
    Ok(Problem {
        id: id.to_owned(),
        name: metadata.name(dir).or_else(|| title(dir)).unwrap_or_else(|| id.to_owned()),
        dir: dir.to_owned(),
        statement: statement(dir, "md").or_else(|| statement(dir, "tex")),
        languages: languages(&metadata),
        limits: limits.program,
        check: match checker {
            Some(path) => Check::Program(Checker {
                path,
                protocol: Protocol::Kattis,
                interactive,
                afterwards: None,
                package: Some(CheckerRules {
                    others: checkers.collect(),
                    limits: limits.validator,
                    args: usual.map(|extras| extras.checker_args.clone()).unwrap_or_default(),
                    keeps_messages: examples.iter().any(Example::asks_for_messages),
                }),
            }),
            None => Check::Compare(usual.and_then(|extras| extras.comparison).unwrap_or_default()),
        },
        io: Io::default(),
        groups: tree.groups(&data.cases),
        cases: data.cases,
        unassessed: 0.0,
        solutions: solutions(&examples, &settings.languages),
        validators,
        generator: None,
        package: Some(Box::new(Package {
            tree,
            time_rule: limits.rule,
            code_limit: limits.code,
            includes: includes(dir, &constants)?,
            constants,
            examples,
            unsupported,
            warnings,
        })),
    })
}

/// The oldest packages keep a group's settings in problem.yaml.
fn defaults(grading: &BTreeMap<String, Loose>) -> Written {
    let mut written = Written::default();
    written.on_reject = grading.get("on_reject").and_then(Loose::text).map(str::to_owned);
    written.accept_score = grading.get("accept_score").cloned();
    written.reject_score = grading.get("reject_score").cloned();
    written.range = grading.get("range").cloned();
    written
}

fn checkers(
    dir: &Path,
    format: Format,
    needed: bool,
    warnings: &mut Vec<String>,
) -> Result<Vec<PathBuf>> {
    let single = dir.join("output_validator");
    let found = match entries(&single)?.is_empty() {
        true => programs_in(&dir.join("output_validators"))?,
        false => vec![single],
    };
    if found.is_empty() && needed {
        let folder =
            if format == Format::Legacy { "output_validators" } else { "output_validator" };
        let what = "this kind of problem needs an output validator, and there is none";
        return Err(fault(&dir.join(metadata::FILE), what, format!("add one in {folder}/")));
    }
    if !found.is_empty() && !needed && format == Format::Legacy {
        warnings.push("its output validator is not used without `validation: custom`".into());
        return Ok(Vec::new());
    }
    Ok(found)
}

/// Notes and shared headers lie among the programs, and are none.
fn programs_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut programs = entries(folder)?;
    programs.retain(|path| {
        let ending = path.extension().and_then(|ending| ending.to_str()).unwrap_or_default();
        path.is_dir() || !(["h", "hpp", "md", "txt"].contains(&ending) || path.ends_with("README"))
    });
    Ok(programs)
}

fn includes(dir: &Path, constants: &Constants) -> Result<BTreeMap<String, Include>> {
    let mut includes = BTreeMap::new();
    for folder in entries(&dir.join("include"))?.into_iter().filter(|path| path.is_dir()) {
        let read = |(name, path): (PathBuf, PathBuf)| {
            Ok((name, constants.fill(&std::fs::read(&path).at("read", &path)?)))
        };
        let files = files_below(&folder)?.into_iter().map(read).collect::<Result<_>>()?;
        let id = language_id(&name_of(&folder)).to_owned();
        includes.entry(id).or_insert(Include { folder, files });
    }
    Ok(includes)
}

fn languages(metadata: &Metadata) -> Option<Vec<String>> {
    let codes = metadata.languages.as_ref()?.words();
    let ids = codes.iter().map(|code| language_id(code).to_owned());
    (!codes.is_empty() && codes != ["all"]).then(|| ids.collect())
}

/// The first accepted one is the reference, so those likeliest to run well come first.
fn solutions(examples: &[Example], languages: &Languages) -> Vec<Solution> {
    let mut examples: Vec<_> = examples.iter().collect();
    examples.sort_by_key(|example| match languages.of(&example.path) {
        _ if !example.is_accepted() => 4,
        Some(language) if ["c", "cpp"].contains(&language.id.as_str()) => 0,
        Some(_) => 1,
        None if example.path.is_dir() => 2,
        None => 3,
    });
    let solution = |example: &Example| {
        let bound = example
            .is_accepted()
            .then_some(Verdict::Ac)
            .or(example.is_too_slow().then_some(Verdict::Tle));
        Solution { path: example.path.clone(), expected: bound.map(Expectation::Verdict) }
    };
    examples.into_iter().map(solution).collect()
}

/// The statement with this ending: in English, if there is one.
fn statement(dir: &Path, ending: &str) -> Option<PathBuf> {
    let folders = ["statement", "problem_statement"].map(|name| entries(&dir.join(name)));
    let is_statement = |path: &PathBuf| {
        name_of(path).starts_with("problem.")
            && path.extension().is_some_and(|own| own == ending)
            && is_inside(path, dir)
            && path.is_file()
    };
    let found = folders.into_iter().flatten().flatten().filter(is_statement);
    found.min_by_key(|path| {
        !["problem.en", "problem"]
            .iter()
            .any(|stem| path.file_stem().is_some_and(|own| own == *stem))
    })
}

/// A legacy package may have its name only in its statement.
fn title(dir: &Path) -> Option<String> {
    let source = text::read(&statement(dir, "tex")?, crate::units::MIB).ok()?;
    let title = source.split_once("\\problemname{")?.1.split_once('}')?.0.trim();
    (!title.is_empty() && !title.contains('\\')).then(|| title.to_owned())
}
