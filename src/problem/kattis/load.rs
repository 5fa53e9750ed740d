//! Puts the parts of a package together as a problem.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::data::{Data, Reader, Written};
use super::files::{check_links, entries, files_below, is_inside, name_of};
use super::metadata::{self, Format, Metadata};
use super::tree::Style;
use super::yaml::{Loose, fault};
use super::{
    CheckerRules, Constants, Example, Extras, Include, Package, Tree, examples, language_id,
};
use crate::check::{Comparison, Protocol};
use crate::error::{At, Error, Result};
use crate::language::Languages;
use crate::problem::{Check, Checker, Io, Problem, Settings, Solution, Validator};
use crate::text;
use crate::verdict::Verdict;

pub const VALIDATORS: [&str; 4] =
    ["input_validators", "input_format_validators", "output_validators", "output_validator"];

struct Loader<'a> {
    dir: &'a Path,
    metadata: Metadata,
    format: Format,
    kinds: Vec<String>,
    constants: Constants,
    unsupported: Option<String>,
    warnings: Vec<String>,
}

pub fn load(id: &str, dir: &Path, settings: &Settings) -> Result<Problem> {
    check_links(dir)?;
    let mut loader = Loader::open(dir)?;
    let limits = loader.metadata.limits(dir, loader.format, settings.limits)?;
    let mut checkers = loader.checkers()?;
    let mut data = loader.data(checkers.is_empty())?;
    let tree = loader.tree(&mut data, !checkers.is_empty())?;
    let examples = examples::read(dir, loader.format, &loader.constants)?;
    // An input that is no case, such as that of `--input`, is treated like the last case.
    let usual = data.cases.last().and_then(|case| case.extras.clone()).unwrap_or_default();
    let check = match checkers.is_empty() {
        true => Check::Compare(usual.comparison.unwrap_or_default()),
        false => Check::Program(Checker {
            path: checkers.remove(0),
            protocol: Protocol::Kattis,
            interactive: loader.is("interactive"),
            afterwards: None,
            package: Some(CheckerRules {
                others: checkers,
                limits: limits.validator,
                args: usual.checker_args.clone(),
                keeps_messages: examples.iter().any(Example::asks_for_messages),
            }),
        }),
    };
    let Loader { metadata, constants, unsupported, warnings, .. } = loader;
    Ok(Problem {
        id: id.to_owned(),
        name: metadata.name(dir).or_else(|| title(dir)).unwrap_or_else(|| id.to_owned()),
        dir: dir.to_owned(),
        statement: statement(dir, "md").or_else(|| statement(dir, "tex")),
        languages: languages(&metadata),
        limits: limits.program,
        check,
        io: Io::default(),
        groups: tree.groups(&data.cases),
        cases: data.cases,
        unassessed: 0.0,
        solutions: solutions(&examples, &settings.languages),
        validators: input_validators(dir, &usual)?,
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

impl<'a> Loader<'a> {
    fn open(dir: &'a Path) -> Result<Self> {
        let metadata = Metadata::read(dir)?;
        let mut loader = Self {
            dir,
            format: metadata.format(dir)?,
            kinds: metadata.kinds(dir)?,
            constants: metadata.constants(),
            metadata,
            unsupported: None,
            warnings: Vec::new(),
        };
        if let Some(kind) = ["multi-pass", "submit-answer"].into_iter().find(|kind| loader.is(kind))
        {
            loader.give_up(&format!("it is a {kind} problem"));
        }
        if dir.join("static_validator").is_dir() {
            loader.give_up("it has a static validator");
        }
        Ok(loader)
    }

    fn is(&self, kind: &str) -> bool {
        self.kinds.iter().any(|own| own == kind)
    }

    fn give_up(&mut self, why: &str) {
        self.unsupported.get_or_insert_with(|| why.to_owned());
    }

    fn fault(&self, what: impl std::fmt::Display, hint: impl Into<String>) -> Error {
        fault(&self.dir.join(metadata::FILE), what, hint)
    }

    fn checkers(&mut self) -> Result<Vec<PathBuf>> {
        let single = self.dir.join("output_validator");
        let mut found = match entries(&single)?.is_empty() {
            true => programs_in(&self.dir.join("output_validators"))?,
            false => vec![single],
        };
        let (needed, legacy) =
            (self.is("custom") || self.is("interactive"), self.format == Format::Legacy);
        if found.is_empty() && needed && self.unsupported.is_none() {
            let folder = if legacy { "output_validators" } else { "output_validator" };
            let what = "this kind of problem needs an output validator, and there is none";
            return Err(self.fault(what, format!("add one in {folder}/")));
        }
        if !found.is_empty() && !needed && legacy {
            self.warnings
                .push("its output validator is not used without `validation: custom`".into());
            found.clear();
        }
        if self.is("interactive") && found.len() > 1 {
            self.give_up("it is interactive, and has several output validators");
        }
        Ok(found)
    }

    fn data(&self, default_validator: bool) -> Result<Data> {
        let flags = self.metadata.validator_flags.as_ref().map(Loose::words).unwrap_or_default();
        let default_validator = default_validator && self.unsupported.is_none();
        if default_validator && let Err(what) = Comparison::kattis(&flags) {
            return Err(self.fault(what, "correct validator_flags"));
        }
        let reader = Reader {
            format: self.format,
            constants: &self.constants,
            flags,
            default_validator,
            interactive: self.is("interactive"),
            found: Data::default(),
        };
        let above = self.metadata.grading.as_ref().map(defaults).unwrap_or_default();
        let data = reader.read(&self.dir.join("data"), &above)?;
        if data.cases.is_empty() && self.unsupported.is_none() {
            return Err(Error::new(format!("{} has no cases", text::path(self.dir)))
                .hint("add data/secret/1.in, and its answer as data/secret/1.ans"));
        }
        Ok(data)
    }

    fn tree(&mut self, data: &mut Data, has_checker: bool) -> Result<Tree> {
        let says = |value: Option<&Loose>, word| value.and_then(Loose::text) == Some(word);
        if data.folders.iter().any(|folder| says(folder.written.grading.as_ref(), "custom")) {
            self.give_up("it has a custom grader");
            data.folders.iter_mut().for_each(|folder| folder.written.grader_flags = None);
        }
        let written = || data.folders.iter().map(|folder| &folder.written);
        let (legacy, scored) = (self.format == Format::Legacy, self.is("scoring"));
        // A draft may keep the legacy grader's keys, and has no `validation: custom score`.
        let may_score =
            !legacy && scored && has_checker && written().all(|it| it.accept_score.is_none());
        let objective = self.metadata.grading.as_ref().and_then(|keys| keys.get("objective"));
        let style = Style {
            legacy: legacy || written().any(Written::has_grader_keys),
            scored,
            validator_scores: self.is("score") || may_score,
            minimises: says(objective, "min"),
        };
        let tree = Tree::of(data, style)?;
        if tree.scored && !tree.counts_scores {
            let why =
                if tree.minimises { "a lower score is better" } else { "its score has no maximum" };
            self.warnings
                .push(format!("{why}, so its points are for being accepted, whatever the score"));
        }
        Ok(tree)
    }
}

fn input_validators(dir: &Path, usual: &Extras) -> Result<Vec<Validator>> {
    let paths = [programs_in(&dir.join(VALIDATORS[0]))?, programs_in(&dir.join(VALIDATORS[1]))?];
    let validator = |path: PathBuf| Validator { args: usual.input_args(&path), path, valid: &[42] };
    Ok(paths.into_iter().flatten().map(validator).collect())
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
        Solution { path: example.path.clone(), expected: bound }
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
