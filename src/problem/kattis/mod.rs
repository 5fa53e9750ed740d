//! Problem packages in the Kattis format, read in place: legacy, 2025-09 and the drafts between.

mod constants;
mod data;
mod examples;
mod files;
mod group;
mod load;
mod metadata;
mod packed;
mod tree;
mod yaml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use constants::Constants;
pub use examples::{CaseDemand, Demand, Example};
pub use files::{files_below, is_inside};
pub(super) use load::load;
pub(super) use packed::{archive_id, is_archive, unpack};
pub use tree::{Node, ScoreFiles, Tree, Verdicts};

use super::{Limits, Problem};
use crate::check::Comparison;
use crate::error::{Error, Result};
use crate::text;
use crate::units::MIB;
use yaml::Loose;

const SPECS: [&str; 2] = [metadata::FILE, metadata::INI];

/// The format's codes for languages whose ids here are different.
const CODES: [(&str, &str); 5] = [
    ("python3", "python"),
    ("python3numpy", "python"),
    ("cgmp", "c"),
    ("cppgmp", "cpp"),
    ("javaalgs4", "java"),
];

/// What a package says that a [`super::Problem`] has no place for.
#[derive(Debug, Clone)]
pub struct Package {
    pub tree: Tree,
    pub constants: Constants,
    /// Where the time limit is still to be measured.
    pub time_rule: Option<TimeRule>,
    /// The most bytes of source.
    pub code_limit: Option<u64>,
    /// The folders in `include/`, by the id of their language, or as `default`.
    pub includes: BTreeMap<String, Include>,
    pub examples: Vec<Example>,
    /// Why the problem cannot be judged, if it cannot.
    pub unsupported: Option<String>,
    /// What anyone who relies on its scores must know.
    pub warnings: Vec<String>,
}

/// What a package says about its output validators.
#[derive(Debug, Clone)]
pub struct CheckerRules {
    /// Those besides the first. All must accept.
    pub others: Vec<PathBuf>,
    pub limits: Limits,
    /// For an input that is no case of the package.
    pub args: Vec<String>,
    /// Whether submissions.yaml asks what they write for the judges.
    pub keeps_messages: bool,
}

#[derive(Debug, Clone)]
pub struct Include {
    pub folder: PathBuf,
    /// With the constants filled in.
    pub files: Vec<(PathBuf, Vec<u8>)>,
}

/// How a time limit follows from the slowest run that has to fit in it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TimeRule {
    pub multiplier: f64,
    pub resolution: Duration,
}

/// What a package says about one case.
#[derive(Debug, Clone, Default)]
pub struct Extras {
    /// Under the default validator.
    pub comparison: Option<Comparison>,
    pub checker_args: Vec<String>,
    input_args: Option<Loose>,
    /// For the working folder, each by its name there and its path.
    pub files: Vec<(PathBuf, PathBuf)>,
    pub hint: Option<String>,
}

impl Problem {
    /// Why the problem cannot be judged, if it cannot.
    pub fn why_skipped(&self) -> Option<Error> {
        let why = self.package.as_ref()?.unsupported.as_ref()?;
        Some(Error::new(format!("the problem {} cannot be judged, and is skipped: {why}", self.id)))
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let warnings = self.package.iter().flat_map(|package| &package.warnings);
        warnings.map(|warning| format!("the problem {}: {warning}", self.id))
    }

    /// Whether the time limit has yet to be measured.
    pub fn time_is_unknown(&self) -> bool {
        self.package.as_ref().is_some_and(|package| package.time_rule.is_some())
    }

    pub fn statement_text(&self) -> Result<Option<String>> {
        let Some(path) = &self.statement else { return Ok(None) };
        let source = text::read(path, 4 * MIB)?;
        Ok(Some(match &self.package {
            None => source,
            Some(_) if path.extension().is_some_and(|ending| ending == "tex") => {
                format!("# {}\n\n````\n{source}\n````", self.name)
            }
            Some(package) => package.constants.fill_text(&source),
        }))
    }
}

impl Package {
    pub fn example(&self, path: &Path) -> Option<&Example> {
        self.examples.iter().find(|example| example.path == path)
    }

    pub fn include(&self, language: &str) -> Option<&Include> {
        self.includes.get(language).or(self.includes.get("default"))
    }
}

impl TimeRule {
    pub fn limit(self, slowest: Duration) -> Duration {
        let steps = slowest.as_secs_f64() * self.multiplier / self.resolution.as_secs_f64();
        self.resolution * ((steps - 1e-9).ceil() as u32).max(1)
    }
}

impl Extras {
    /// All that decides a result, besides the content of the files.
    pub fn rules(&self) -> impl std::fmt::Debug {
        (&self.comparison, &self.checker_args)
    }

    /// The arguments for the input validator at `path`.
    pub fn input_args(&self, path: &Path) -> Vec<String> {
        let names = [path.file_name(), path.file_stem()].map(|name| name?.to_str());
        let args = match &self.input_args {
            Some(Loose::Map(map)) if map.contains_key("flags") => {
                let is_meant = map.get("name").is_none_or(|name| names.contains(&name.text()));
                map.get("flags").filter(|_| is_meant)
            }
            Some(Loose::Map(map)) => names.into_iter().find_map(|name| map.get(name?)),
            args => args.as_ref(),
        };
        args.map(Loose::words).unwrap_or_default()
    }
}

pub fn is_package(dir: &Path) -> bool {
    SPECS.iter().any(|spec| dir.join(spec).is_file())
}

/// Whether the folder of a validator says itself how it is built or run.
pub fn has_scripts(folder: &Path) -> bool {
    ["build", "run"].iter().any(|script| folder.join(script).is_file())
}

/// Whether a source of this name is where the format starts a program of several files.
pub fn is_entry_name(name: &Path) -> bool {
    ["__main__.py", "main.py", "main.js", "Main.java", "main.rs"]
        .iter()
        .any(|entry| name == Path::new(entry))
}

/// The id here of the language with the format's `code`.
pub fn language_id(code: &str) -> &str {
    CODES.iter().find(|(theirs, _)| *theirs == code).map_or(code, |(_, ours)| ours)
}

/// The constants of the package whose validator is at `path`, if it is one.
pub fn constants_of_validator(path: &Path) -> Result<Option<Constants>> {
    let is_home = |folder: &&Path| {
        let name = files::name_of(folder);
        load::VALIDATORS.contains(&name.as_str())
    };
    let dir = path
        .ancestors()
        .take(2)
        .filter(is_home)
        .filter_map(Path::parent)
        .find(|dir| is_package(dir));
    dir.map(|dir| Ok(metadata::Metadata::read(dir)?.constants())).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_measured_limit_is_rounded_up_to_the_resolution() {
        let ms = Duration::from_millis;
        for (slowest, multiplier, resolution, limit) in [
            (0, 5.0, 1000, 1000),
            (200, 5.0, 1000, 1000),
            (201, 5.0, 1000, 2000),
            (150, 2.0, 100, 300),
        ] {
            assert_eq!(
                TimeRule { multiplier, resolution: ms(resolution) }.limit(ms(slowest)),
                ms(limit)
            );
        }
    }
}
