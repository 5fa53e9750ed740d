//! The programs in `submissions/`, and what their folders and `submissions.yaml` demand of them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::Constants;
use super::files::{entries, files_below, name_of};
use super::metadata::Format;
use super::yaml::{self, Loose, fault};
use crate::error::Result;
use crate::text;
use crate::units::MIB;
use crate::verdict::Verdict::{self, Ac, Ce, Ole, Re, Tle, Wa};

const TAG: &str = "@EXPECTED_RESULTS@:";

#[derive(Debug, Clone)]
pub struct Example {
    /// Below `submissions/`, such as `accepted/greedy.py`.
    pub name: String,
    pub path: PathBuf,
    /// The format's code for it, where `submissions.yaml` gives one.
    pub language: Option<String>,
    pub entrypoint: Option<String>,
    pub demands: Vec<Demand>,
}

#[derive(Debug, Clone)]
pub enum Demand {
    /// The program's one verdict is among these.
    Overall(Vec<Verdict>),
    /// It is accepted, with less than the best score.
    Partial,
    Cases(CaseDemand),
}

#[derive(Debug, Clone, Default)]
pub struct CaseDemand {
    /// The cases and groups that it is about, if not all.
    pub pattern: Option<String>,
    pub permitted: Option<Vec<Verdict>>,
    pub required: Option<Vec<Verdict>>,
    pub score: Option<(f64, f64)>,
    pub message: Option<String>,
    /// `use_for_time_limit: false`
    untimed: bool,
}

impl CaseDemand {
    /// A test of whether it is about a case.
    pub fn covers(&self) -> impl Fn(&str) -> bool + use<> {
        let glob = self.pattern.as_deref().and_then(|pattern| glob(pattern).ok());
        move |name| glob.as_ref().is_none_or(|glob| matches(glob, name))
    }

    /// A test of whether it names just this group. The root has no name.
    pub fn names(&self) -> impl Fn(&str) -> bool + use<> {
        let glob = self.pattern.as_deref().and_then(|pattern| glob(pattern).ok());
        move |name| glob.as_ref().map_or(name.is_empty(), |glob| glob.is_match(name))
    }
}

impl Example {
    pub fn is_accepted(&self) -> bool {
        self.name.starts_with("accepted/")
    }

    /// Whether it must run out of time, and so bounds the limit from above.
    pub fn is_too_slow(&self) -> bool {
        self.demands.iter().any(|demand| match demand {
            Demand::Overall(allowed) => allowed == &[Tle],
            Demand::Cases(demand) => !demand.untimed && demand.required == Some(vec![Tle]),
            Demand::Partial => false,
        })
    }

    pub(super) fn asks_for_messages(&self) -> bool {
        self.demands
            .iter()
            .any(|it| matches!(it, Demand::Cases(demand) if demand.message.is_some()))
    }

    /// What is demanded, in a word or two.
    pub fn declared(&self) -> Option<String> {
        let either = |verdicts: &Vec<Verdict>| {
            verdicts.iter().map(|it| it.code()).collect::<Vec<_>>().join("|")
        };
        Some(match &self.demands[..] {
            [] => return None,
            [Demand::Overall(allowed)] => either(allowed),
            [Demand::Partial] => "partial".into(),
            [
                Demand::Cases(
                    CaseDemand { pattern: None, required: Some(verdicts), .. }
                    | CaseDemand { pattern: None, permitted: Some(verdicts), .. },
                ),
            ] => either(verdicts),
            _ => "rules".into(),
        })
    }

    /// Those of `cases` on which the time limit must leave this program room, sorted.
    pub fn timed<'a>(&self, cases: &[&'a str]) -> Vec<&'a str> {
        let mut timed: Vec<&str> = Vec::new();
        for demand in &self.demands {
            match demand {
                Demand::Overall(_) if self.is_accepted() => timed.extend(cases),
                Demand::Cases(demand) if !demand.untimed => {
                    let bars = demand.permitted.as_ref().is_some_and(|some| !some.contains(&Tle));
                    let covers = demand.covers();
                    timed.extend(cases.iter().filter(|case| bars && covers(case)));
                }
                _ => {}
            }
        }
        timed.sort_unstable();
        timed
    }
}

pub(super) fn read(dir: &Path, format: Format, constants: &Constants) -> Result<Vec<Example>> {
    let file = dir.join("submissions/submissions.yaml");
    let rules: BTreeMap<String, Rule> = yaml::read(&file, constants)?;
    let by_case = format == Format::Current || (format == Format::Draft && file.is_file());
    let mut globs = Vec::new();
    for (pattern, rule) in &rules {
        let compile = |pattern: &String| {
            glob(pattern).map_err(|error| fault(&file, error, "use only `*` and `{a,b}`"))
        };
        rule.parts.keys().try_for_each(|pattern| compile(pattern).map(drop))?;
        globs.push(compile(pattern)?);
    }
    let mut examples = Vec::new();
    for folder in entries(&dir.join("submissions"))? {
        let kind = name_of(&folder);
        for path in entries(&folder)? {
            let name = format!("{kind}/{}", name_of(&path));
            let mut example =
                Example { name, path, language: None, entrypoint: None, demands: Vec::new() };
            let mut usual = by_case.then(|| by_cases(&kind)).flatten();
            for ((pattern, rule), glob) in rules.iter().zip(&globs) {
                if matches(glob, &example.name) {
                    example.follow(rule, usual.take_if(|_| *pattern == kind));
                }
            }
            example.demands.extend(usual.map(Demand::Cases));
            if example.demands.is_empty() && !(by_case && by_cases(&kind).is_some()) {
                example.demands.extend(overall(&kind, &example.path)?);
            }
            examples.push(example);
        }
    }
    Ok(examples)
}

impl Example {
    /// A rule under a folder's bare name replaces that folder's `usual` demand, key by key.
    fn follow(&mut self, rule: &Rule, usual: Option<CaseDemand>) {
        self.language = rule.language.clone().or(self.language.take());
        self.entrypoint = rule.entrypoint.clone().or(self.entrypoint.take());
        let (own, usual) = (rule.demand.clone(), usual.unwrap_or_default());
        let permitted = own.permitted.or(usual.permitted);
        let own = CaseDemand { permitted, required: own.required.or(usual.required), ..own };
        let parts = rule.parts.iter().map(|(pattern, part)| CaseDemand {
            pattern: Some(pattern.clone()),
            ..part.demand.clone()
        });
        let asks = |demand: &CaseDemand| {
            let CaseDemand { permitted, required, score, message, .. } = demand;
            permitted.is_some() || required.is_some() || score.is_some() || message.is_some()
        };
        self.demands.extend([own].into_iter().chain(parts).filter(asks).map(Demand::Cases));
    }
}

fn by_cases(folder: &str) -> Option<CaseDemand> {
    let (permitted, required) = match folder {
        "accepted" => (Some(vec![Ac]), None),
        "rejected" => (None, Some(vec![Re, Tle, Wa])),
        "wrong_answer" => (Some(vec![Ac, Wa]), Some(vec![Wa])),
        "time_limit_exceeded" => (Some(vec![Ac, Tle]), Some(vec![Tle])),
        "run_time_error" => (Some(vec![Ac, Re]), Some(vec![Re])),
        "brute_force" => (Some(vec![Ac, Re, Tle]), Some(vec![Re, Tle])),
        _ => return None,
    };
    Some(CaseDemand { permitted, required, ..CaseDemand::default() })
}

/// Outside the four standard folders, DOMjudge's tag in the source comes before the folder's name.
fn overall(folder: &str, program: &Path) -> Result<Option<Demand>> {
    let standard = ["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"];
    let mut sources = vec![program.to_owned()];
    sources.extend(files_below(program)?.into_iter().map(|(_, path)| path));
    let sources = sources.iter().filter(|_| !standard.contains(&folder));
    let tagged = sources.filter_map(|path| text::read(path, MIB).ok()).find_map(|source| {
        let line = source.split_once(TAG)?.1.lines().next()?;
        line.trim_end_matches(['*', '/', ' ']).split(',').map(verdict_named).collect()
    });
    Ok(match folder {
        "partially_accepted" => Some(Demand::Partial),
        _ if tagged.is_some() => tagged.map(Demand::Overall),
        "rejected" => Some(Demand::Overall(vec![Wa, Tle, Re, Ole])),
        "brute_force" => Some(Demand::Overall(vec![Tle, Re])),
        _ => verdict_named(folder).map(|verdict| Demand::Overall(vec![verdict])),
    })
}

fn verdict_named(name: &str) -> Option<Verdict> {
    Some(match name.trim().to_ascii_lowercase().replace('-', "_").as_str() {
        "ac" | "accepted" | "correct" => Ac,
        "wa" | "wrong_answer" | "no_output" => Wa,
        "tle" | "time_limit_exceeded" | "timelimit" => Tle,
        "rte" | "run_time_error" | "runtime_error" | "run_error" => Re,
        "output_limit" => Ole,
        "compiler_error" => Ce,
        _ => return None,
    })
}

fn glob(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(GlobBuilder::new(pattern).literal_separator(true).build()?.compile_matcher())
}

/// Whether `name` or a folder above it matches.
fn matches(glob: &GlobMatcher, name: &str) -> bool {
    Path::new(name).ancestors().any(|name| !name.as_os_str().is_empty() && glob.is_match(name))
}

/// An entry of `submissions.yaml`, in which every unknown key is a pattern for cases.
#[derive(Default)]
struct Rule {
    language: Option<String>,
    entrypoint: Option<String>,
    demand: CaseDemand,
    parts: BTreeMap<String, Rule>,
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Rule {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("keys such as `permitted` and `required`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let verdicts = |names: Loose| {
            let verdicts = names.words().into_iter().map(|name| verdict_named(&name));
            let verdicts = verdicts.collect::<Option<Vec<_>>>();
            verdicts.ok_or_else(|| de::Error::custom("the verdicts are AC, WA, TLE and RTE"))
        };
        while let Some(key) = map.next_key::<String>()? {
            let demand = &mut self.demand;
            match key.as_str() {
                "language" => self.language = map.next_value()?,
                "entrypoint" => self.entrypoint = map.next_value()?,
                "authors" | "model_solution" => _ = map.next_value::<IgnoredAny>()?,
                "permitted" => demand.permitted = Some(verdicts(map.next_value()?)?),
                "required" => demand.required = Some(verdicts(map.next_value()?)?),
                "message" => demand.message = map.next_value()?,
                "score" => {
                    let wrong = || de::Error::custom("a score is a number, or a list of two");
                    demand.score = Some(map.next_value::<Loose>()?.range().ok_or_else(wrong)?);
                }
                "use_for_time_limit" => match map.next_value::<Loose>()?.text() {
                    Some("false") => demand.untimed = true,
                    Some("lower") => _ = demand.permitted.get_or_insert(vec![Ac, Wa, Re]),
                    Some("upper") => _ = demand.required.get_or_insert(vec![Tle]),
                    Some("true") => {}
                    _ => return Err(de::Error::custom("write true, false, lower or upper")),
                },
                _ => _ = self.parts.insert(key, map.next_value()?),
            }
        }
        Ok(self)
    }
}
