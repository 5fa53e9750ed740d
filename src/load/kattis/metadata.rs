//! problem.yaml, and the files in which DOMjudge keeps a time limit.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::files::TIME_LIMIT;
use super::yaml::{self, Loose, fault};
use crate::error::Result;
use crate::layout::{DOMJUDGE_INI, PROBLEM_YAML};
use crate::model::{Constants, ProblemLimits, TimeRule};
use crate::text;
use crate::units::{GIB, KIB, MIB, parse_size, parse_time};

/// The words that `type` and `validation` may hold.
const KINDS: [&str; 8] = [
    "pass-fail",
    "scoring",
    "interactive",
    "multi-pass",
    "submit-answer",
    "default",
    "custom",
    "score",
];

const MAX_PASSES: u32 = 1000;

/// The version of the format that a package is written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Legacy,
    Draft,
    Current,
}

/// A package's folder, and what its problem.yaml says.
pub struct Package<'a> {
    pub dir: &'a Path,
    pub metadata: Metadata,
    pub version: Version,
    pub constants: Constants,
    /// The words of `type` and `validation`, which say the same things in different versions.
    kinds: Vec<String>,
}

/// The keys of all versions together, as real packages mix them.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Metadata {
    problem_format_version: Option<String>,
    name: Option<Loose>,
    r#type: Option<Loose>,
    validation: Option<Loose>,
    validator_flags: Option<Loose>,
    #[serde(alias = "scoring")]
    pub grading: Option<BTreeMap<String, Loose>>,
    limits: Option<LimitsSpec>,
    pub languages: Option<Loose>,
    constants: Option<BTreeMap<String, Loose>>,
    allow_file_writing: Option<bool>,
    uuid: IgnoredAny,
    version: IgnoredAny,
    author: IgnoredAny,
    credits: IgnoredAny,
    source: IgnoredAny,
    source_url: IgnoredAny,
    license: IgnoredAny,
    rights_owner: IgnoredAny,
    keywords: IgnoredAny,
    #[serde(alias = "embargo-until")]
    embargo_until: IgnoredAny,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LimitsSpec {
    time_limit: Option<f64>,
    time_resolution: Option<f64>,
    time_multiplier: Option<f64>,
    time_multipliers: Option<Multipliers>,
    memory: Option<f64>,
    output: Option<f64>,
    code: Option<u32>,
    validation_time: Option<f64>,
    validation_memory: Option<f64>,
    validation_output: Option<f64>,
    validation_passes: Option<u32>,
    time_safety_margin: IgnoredAny,
    compilation_time: IgnoredAny,
    compilation_memory: IgnoredAny,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Multipliers {
    ac_to_time_limit: Option<f64>,
    time_limit_to_tle: IgnoredAny,
}

/// The limits on submissions and on the output validator.
pub struct PackageLimits {
    pub program: ProblemLimits,
    pub validator: ProblemLimits,
    /// The greatest size of a submission's sources, in bytes.
    pub code: Option<u64>,
    /// How often a program may be run on a case of a multi-pass problem.
    pub passes: Option<u32>,
    /// This is set where no time limit is declared.
    pub rule: Option<TimeRule>,
}

impl Metadata {
    pub fn read(dir: &Path) -> Result<Self> {
        yaml::read(&dir.join(PROBLEM_YAML), &Constants::default())
    }

    /// A constant may have variants, such as `n.tex`. The one called `value` also goes by `n`.
    pub fn constants(&self) -> Constants {
        let mut constants = Constants::default();
        for (name, value) in self.constants.iter().flatten() {
            let variants = match value {
                Loose::Map(variants) => variants.clone(),
                value => BTreeMap::from([("value".to_owned(), value.clone())]),
            };
            for (variant, value) in &variants {
                let Some(value) = value.text() else { continue };
                constants.insert(&format!("{name}.{variant}"), value);
                if variant == "value" {
                    constants.insert(name, value);
                }
            }
        }
        constants
    }
}

impl<'a> Package<'a> {
    pub fn open(dir: &'a Path) -> Result<Self> {
        let (metadata, file) = (Metadata::read(dir)?, dir.join(PROBLEM_YAML));
        let version = match metadata.problem_format_version.as_deref() {
            None | Some("legacy" | "legacy-icpc") => Version::Legacy,
            Some("2023-07" | "2023-07-draft") => Version::Draft,
            Some("2025-09" | "2025-09-draft") => Version::Current,
            Some(other) => {
                let hint = "the versions that can be read are legacy, 2023-07-draft and 2025-09";
                let what = format!("unknown problem_format_version `{other}`");
                return Err(fault(&file, what, hint));
            }
        };
        let words = |value: &Loose| match value {
            Loose::Map(flags) => {
                let on = flags.iter().filter(|(_, value)| value.text() == Some("true"));
                let name = |name: &String| name.replace("scoring", "score");
                on.map(|(kind, _)| name(kind).replace("multipass", "multi-pass")).collect()
            }
            value => value.words(),
        };
        let kinds = [&metadata.r#type, &metadata.validation].into_iter().flatten();
        let kinds: Vec<_> = kinds.flat_map(words).collect();
        if let Some(kind) = kinds.iter().find(|kind| !KINDS.contains(&kind.as_str())) {
            return Err(yaml::unknown(&file, "type or validation", kind, &KINDS));
        }
        let package = Self { dir, version, kinds, constants: metadata.constants(), metadata };
        if let Some(kind) = package.steered_kind().filter(|_| package.is("submit-answer")) {
            let what = format!("a submit-answer problem cannot be {kind}");
            return Err(fault(&file, what, "remove one of the two from `type`"));
        }
        Ok(package)
    }

    /// The word that says that the output validator chooses what a program reads, if there is one.
    pub fn steered_kind(&self) -> Option<&'static str> {
        ["interactive", "multi-pass"].into_iter().find(|kind| self.is(kind))
    }

    /// Whether `type` or `validation` holds this word.
    pub fn is(&self, kind: &str) -> bool {
        self.kinds.iter().any(|own| own == kind)
    }

    /// The output validator's arguments for every case, which come before a group's.
    pub fn validator_flags(&self) -> Vec<String> {
        self.metadata.validator_flags.as_ref().map(Loose::words).unwrap_or_default()
    }

    pub fn name(&self) -> Option<String> {
        let name = match &self.metadata.name {
            Some(Loose::Map(names)) => names.get("en").or(names.values().next()),
            name => name.as_ref(),
        };
        name.and_then(Loose::text)
            .map(str::to_owned)
            .or_else(|| ini_value(self.dir, "name").ok()?)
    }

    /// What the package leaves open is the course's, if that sets it, or else the format's default.
    pub fn limits(&self, course: ProblemLimits) -> Result<PackageLimits> {
        let file = self.dir.join(PROBLEM_YAML);
        let written = self.metadata.limits.clone().unwrap_or_default();
        let bad = |key: &str, hint| fault(&file, format!("limits.{key} is out of range"), hint);
        let size = |key, value: Option<f64>, default| match value {
            Some(mib) => parse_size(&mib.to_string()).map_err(|hint| bad(key, hint)),
            None => Ok(default),
        };
        let time =
            |key, seconds: f64| parse_time(&seconds.to_string()).map_err(|hint| bad(key, hint));
        let unset = ProblemLimits::default();
        let memory = if course.memory == unset.memory { GIB } else { course.memory };
        let output = if course.output == unset.output { 8 * MIB } else { course.output };

        let declared = match written.time_limit {
            Some(seconds) => Some(time("time_limit", seconds)?),
            None => domjudge_time(self.dir)?,
        };
        let multiplier = written.time_multipliers.and_then(|all| all.ac_to_time_limit);
        let usual = if self.version == Version::Legacy { 5.0 } else { 2.0 };
        let multiplier = multiplier.or(written.time_multiplier).unwrap_or(usual);
        if !(0.01..=1000.0).contains(&multiplier) {
            return Err(bad("time_multiplier", "write a number from 1 to 1000".into()));
        }
        let resolution = time("time_resolution", written.time_resolution.unwrap_or(1.0))?;
        let passes = self.is("multi-pass").then(|| written.validation_passes.unwrap_or(2));
        if passes.is_some_and(|passes| !(2..=MAX_PASSES).contains(&passes)) {
            return Err(bad("validation_passes", format!("write a number from 2 to {MAX_PASSES}")));
        }
        // Answers take no time, so there may be nothing to measure.
        let is_measured = declared.is_none() && !self.is("submit-answer");
        Ok(PackageLimits {
            passes,
            program: ProblemLimits {
                time: declared.unwrap_or(course.time),
                wall: None,
                memory: size("memory", written.memory, memory)?,
                output: size("output", written.output, output)?,
            },
            validator: ProblemLimits {
                time: time("validation_time", written.validation_time.unwrap_or(60.0))?,
                wall: None,
                memory: size("validation_memory", written.validation_memory, 2 * GIB)?,
                output: size("validation_output", written.validation_output, 8 * MIB)?,
            },
            code: written.code.map(|kib| u64::from(kib) * KIB),
            rule: is_measured.then_some(TimeRule { multiplier, resolution }),
        })
    }
}

fn domjudge_time(dir: &Path) -> Result<Option<Duration>> {
    let dotfile = dir.join(TIME_LIMIT);
    let (file, written) = match ini_value(dir, "timelimit")? {
        Some(written) => (dir.join(DOMJUDGE_INI), written),
        None if dotfile.is_file() => (dotfile.clone(), text::read(&dotfile, KIB)?),
        None => return Ok(None),
    };
    parse_time(&written).map(Some).map_err(|hint| fault(&file, "this is no time limit", hint))
}

fn ini_value(dir: &Path, key: &str) -> Result<Option<String>> {
    let path = dir.join(DOMJUDGE_INI);
    let source = if path.is_file() { text::read(&path, MIB)? } else { String::new() };
    let mut pairs = source.lines().filter_map(|line| line.split_once('='));
    let value = pairs.find(|(name, _)| name.trim() == key);
    Ok(value.map(|(_, value)| value.trim().trim_matches(['"', '\'']).to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_are_replaced() {
        let written = "constants:\n  n: 5\n  k: {value: 1000, tex: '1,000'}";
        let constants = serde_saphyr::from_str::<Metadata>(written).unwrap().constants();
        let filled = constants.fill_text("{{{n}}} {{k}} {{k.tex}} {{0}} {{m}} {{n");
        assert_eq!(filled, "{5} 1000 1,000 {{0}} {{m}} {{n");
    }
}
