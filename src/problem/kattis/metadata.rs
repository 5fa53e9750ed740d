//! problem.yaml, and the files in which DOMjudge keeps a time limit.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::yaml::{self, Loose, fault};
use super::{Constants, TimeRule};
use crate::error::Result;
use crate::problem::Limits;
use crate::problem::toml_file::suggest;
use crate::text;
use crate::units::{GIB, KIB, MIB, parse_size, parse_time};

pub const FILE: &str = "problem.yaml";
pub const INI: &str = "domjudge-problem.ini";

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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Legacy,
    Draft,
    Current,
}

/// The keys of all versions together, as real packages mix them.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Metadata {
    problem_format_version: Option<String>,
    name: Option<Loose>,
    r#type: Option<Loose>,
    validation: Option<Loose>,
    pub validator_flags: Option<Loose>,
    #[serde(alias = "scoring")]
    pub grading: Option<BTreeMap<String, Loose>>,
    limits: Option<WrittenLimits>,
    pub languages: Option<Loose>,
    constants: Option<BTreeMap<String, Loose>>,
    #[serde(rename = "allow_file_writing")]
    _allow_file_writing: Option<bool>,
    #[serde(rename = "uuid")]
    _uuid: IgnoredAny,
    #[serde(rename = "version")]
    _version: IgnoredAny,
    #[serde(rename = "author")]
    _author: IgnoredAny,
    #[serde(rename = "credits")]
    _credits: IgnoredAny,
    #[serde(rename = "source")]
    _source: IgnoredAny,
    #[serde(rename = "source_url")]
    _source_url: IgnoredAny,
    #[serde(rename = "license")]
    _license: IgnoredAny,
    #[serde(rename = "rights_owner")]
    _rights_owner: IgnoredAny,
    #[serde(rename = "keywords")]
    _keywords: IgnoredAny,
    #[serde(rename = "embargo_until", alias = "embargo-until")]
    _embargo_until: IgnoredAny,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenLimits {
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
    #[serde(rename = "time_safety_margin")]
    _time_safety_margin: IgnoredAny,
    #[serde(rename = "compilation_time")]
    _compilation_time: IgnoredAny,
    #[serde(rename = "compilation_memory")]
    _compilation_memory: IgnoredAny,
    #[serde(rename = "validation_passes")]
    _validation_passes: IgnoredAny,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Multipliers {
    ac_to_time_limit: Option<f64>,
    #[serde(rename = "time_limit_to_tle")]
    _time_limit_to_tle: IgnoredAny,
}

pub struct PackageLimits {
    pub program: Limits,
    pub validator: Limits,
    pub code: Option<u64>,
    /// Where no time limit is declared.
    pub rule: Option<TimeRule>,
}

impl Metadata {
    pub fn read(dir: &Path) -> Result<Self> {
        yaml::read(&dir.join(FILE), &Constants::default())
    }

    pub fn constants(&self) -> Constants {
        self.constants.as_ref().map(Constants::of).unwrap_or_default()
    }

    pub fn format(&self, dir: &Path) -> Result<Format> {
        match self.problem_format_version.as_deref() {
            None | Some("legacy" | "legacy-icpc") => Ok(Format::Legacy),
            Some("2023-07" | "2023-07-draft") => Ok(Format::Draft),
            Some("2025-09" | "2025-09-draft") => Ok(Format::Current),
            Some(other) => Err(fault(
                &dir.join(FILE),
                format!("unknown problem_format_version `{other}`"),
                "the versions that can be read are legacy, 2023-07-draft and 2025-09",
            )),
        }
    }

    /// The words of `type` and `validation`, which say the same things in different versions.
    pub fn kinds(&self, dir: &Path) -> Result<Vec<String>> {
        let words = |value: &Loose| match value {
            Loose::Map(flags) => {
                let on = flags.iter().filter(|(_, value)| value.text() == Some("true"));
                let name = |name: &String| name.replace("scoring", "score");
                on.map(|(kind, _)| name(kind).replace("multipass", "multi-pass")).collect()
            }
            value => value.words(),
        };
        let kinds: Vec<_> = self.r#type.iter().chain(&self.validation).flat_map(words).collect();
        match kinds.iter().find(|kind| !KINDS.contains(&kind.as_str())) {
            Some(kind) => {
                let what = format!("unknown type or validation `{kind}`");
                Err(fault(&dir.join(FILE), what, suggest(kind, KINDS)))
            }
            None => Ok(kinds),
        }
    }

    pub fn name(&self, dir: &Path) -> Option<String> {
        let name = match &self.name {
            Some(Loose::Map(names)) => names.get("en").or(names.values().next()),
            name => name.as_ref(),
        };
        name.and_then(Loose::text).map(str::to_owned).or_else(|| ini_value(dir, "name").ok()?)
    }

    /// What the package leaves open is the course's, if that sets it, or else what is usual.
    pub fn limits(&self, dir: &Path, format: Format, course: Limits) -> Result<PackageLimits> {
        let (file, written) = (dir.join(FILE), self.limits.clone().unwrap_or_default());
        let bad = |key: &str, hint| fault(&file, format!("limits.{key} is out of range"), hint);
        let size = |key, value: Option<f64>, default| match value {
            Some(mib) => parse_size(&mib.to_string()).map_err(|hint| bad(key, hint)),
            None => Ok(default),
        };
        let time =
            |key, seconds: f64| parse_time(&seconds.to_string()).map_err(|hint| bad(key, hint));
        let set = |own, unset, usual| if own == unset { usual } else { own };
        let unset = Limits::default();

        let declared = match written.time_limit {
            Some(seconds) => Some(time("time_limit", seconds)?),
            None => domjudge_time(dir)?,
        };
        let multiplier = written.time_multipliers.and_then(|all| all.ac_to_time_limit);
        let usual = if format == Format::Legacy { 5.0 } else { 2.0 };
        let multiplier = multiplier.or(written.time_multiplier).unwrap_or(usual);
        if !(0.01..=1000.0).contains(&multiplier) {
            return Err(bad("time_multiplier", "write a number from 1 to 1000".into()));
        }
        let resolution = time("time_resolution", written.time_resolution.unwrap_or(1.0))?;
        Ok(PackageLimits {
            program: Limits {
                time: declared.unwrap_or(course.time),
                wall: None,
                memory: size("memory", written.memory, set(course.memory, unset.memory, GIB))?,
                output: size("output", written.output, set(course.output, unset.output, 8 * MIB))?,
            },
            validator: Limits {
                time: time("validation_time", written.validation_time.unwrap_or(60.0))?,
                wall: None,
                memory: size("validation_memory", written.validation_memory, 2 * GIB)?,
                output: size("validation_output", written.validation_output, 8 * MIB)?,
            },
            code: written.code.map(|kib| u64::from(kib) * KIB),
            rule: declared.is_none().then_some(TimeRule { multiplier, resolution }),
        })
    }
}

fn domjudge_time(dir: &Path) -> Result<Option<Duration>> {
    let dotfile = dir.join(".timelimit");
    let (file, written) = match ini_value(dir, "timelimit")? {
        Some(written) => (dir.join(INI), written),
        None if dotfile.is_file() => (dotfile.clone(), text::read(&dotfile, KIB)?),
        None => return Ok(None),
    };
    parse_time(&written).map(Some).map_err(|hint| fault(&file, "this is no time limit", hint))
}

fn ini_value(dir: &Path, key: &str) -> Result<Option<String>> {
    let path = dir.join(INI);
    let source = if path.is_file() { text::read(&path, MIB)? } else { String::new() };
    let mut pairs = source.lines().filter_map(|line| line.split_once('='));
    let value = pairs.find(|(name, _)| name.trim() == key);
    Ok(value.map(|(_, value)| value.trim().trim_matches(['"', '\'']).to_owned()))
}
