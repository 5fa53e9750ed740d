//! The programs in `submissions/`, and what their folders and `submissions.yaml` require of them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::files::{entries, files_below};
use super::metadata::{Package, Version};
use super::programs::{self, Declared};
use super::yaml::{self, Loose, fault};
use crate::disk::name_of;
use crate::error::Result;
use crate::language::Languages;
use crate::model::{CasePattern, CaseRequirement, Requirement, Role, Solution};
use crate::submission::Question;
use crate::text;
use crate::units::MIB;
use crate::verdict::Verdict::{self, Ac, Ce, Ole, Re, Tle, Wa};

/// DOMjudge reads the verdicts that follow this in a source.
const TAG: &str = "@EXPECTED_RESULTS@:";

/// The solutions, with the one that is best suited to be the reference first.
pub fn read(
    package: &Package<'_>,
    languages: &Languages,
    questions: Arc<[Question]>,
) -> Result<Vec<Solution>> {
    let Package { dir, version, ref constants, .. } = *package;
    let file = dir.join("submissions/submissions.yaml");
    let mut rules: BTreeMap<String, Rule> = yaml::read(&file, constants)?;
    let by_case = version == Version::Current || (version == Version::Draft && file.is_file());
    let compile = |pattern: &str| {
        CasePattern::new(pattern).map_err(|error| fault(&file, error, "use only `*` and `{a,b}`"))
    };
    let mut selectors = Vec::new();
    for (pattern, rule) in &mut rules {
        for (pattern, part) in &mut rule.parts {
            part.cases.pattern = compile(pattern)?;
        }
        selectors.push(compile(pattern)?.covers());
    }
    let mut solutions = Vec::new();
    for folder in entries(&dir.join("submissions"))? {
        let folder_name = name_of(&folder);
        let folder_default = by_case.then(|| standard_requirement(&folder_name)).flatten();
        for path in entries(&folder)? {
            let name = format!("{folder_name}/{}", name_of(&path));
            let (mut declared, mut requirements) = (Declared::default(), Vec::new());
            let mut default = folder_default.clone();
            for ((pattern, rule), _) in rules.iter().zip(&selectors).filter(|(_, it)| it(&name)) {
                declared.language = rule.language.clone().or(declared.language);
                declared.entrypoint = rule.entrypoint.clone().or(declared.entrypoint);
                let overridden = default.take_if(|_| *pattern == folder_name);
                requirements.extend(rule.requirements(overridden));
            }
            requirements.extend(default.map(Requirement::Cases));
            if requirements.is_empty() && folder_default.is_none() {
                requirements.extend(legacy_requirement(&folder_name, &path)?);
            }
            let role = role(&folder_name, &requirements);
            let program = programs::solution(path, declared, questions.clone());
            solutions.push(Solution { program, role, requirements });
        }
    }
    solutions.sort_by_key(|solution| Reverse(suitability(solution, languages)));
    Ok(solutions)
}

/// What makes a solution serve well as the reference. An earlier field outweighs the later ones.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Suitability {
    in_preferred_language: bool,
    /// Its language is known, and is not an optional one.
    in_usual_language: bool,
    is_folder: bool,
    in_known_language: bool,
}

/// A solution that is not accepted cannot be the reference.
fn suitability(solution: &Solution, languages: &Languages) -> Option<Suitability> {
    let path = &solution.program.path;
    let language = languages.of(path);
    let is_preferred = language.is_some_and(|it| it.quirks().is_preferred_reference);
    let is_usual = language.is_some_and(|it| !it.optional);
    (solution.role == Some(Role::Accepted)).then(|| Suitability {
        in_preferred_language: is_usual && is_preferred,
        in_usual_language: is_usual,
        is_folder: language.is_none() && path.is_dir(),
        in_known_language: language.is_some(),
    })
}

/// What `submissions.yaml` permits on every case counts, whatever the folder is called.
fn role(folder: &str, requirements: &[Requirement]) -> Option<Role> {
    let permitted = requirements.iter().filter_map(|requirement| match requirement {
        Requirement::Cases(cases) => {
            let is_whole = ["sample/~", "secret/~"].into_iter().all(cases.pattern.covers());
            cases.permitted.as_deref().filter(|_| is_whole)
        }
        _ => None,
    });
    match permitted.map(|it| it == [Ac]).max().unwrap_or(folder == "accepted") {
        true => Some(Role::Accepted),
        false => requirements.iter().any(requires_timeout).then_some(Role::TooSlow),
    }
}

fn requires_timeout(requirement: &Requirement) -> bool {
    match requirement {
        Requirement::RootVerdict(allowed) => allowed == &[Tle],
        Requirement::Cases(cases) => !cases.untimed && cases.required == Some(vec![Tle]),
        Requirement::Verdict(_) | Requirement::PartialScore => false,
    }
}

/// What the later formats require of each case of a program in a standard folder.
fn standard_requirement(folder: &str) -> Option<CaseRequirement> {
    let (permitted, required) = match folder {
        "accepted" => (Some(vec![Ac]), None),
        "rejected" => (None, Some(vec![Re, Tle, Wa])),
        "wrong_answer" => (Some(vec![Ac, Wa]), Some(vec![Wa])),
        "time_limit_exceeded" => (Some(vec![Ac, Tle]), Some(vec![Tle])),
        "run_time_error" => (Some(vec![Ac, Re]), Some(vec![Re])),
        "brute_force" => (Some(vec![Ac, Re, Tle]), Some(vec![Re, Tle])),
        _ => return None,
    };
    Some(CaseRequirement { permitted, required, ..CaseRequirement::default() })
}

/// What the legacy format requires of a whole program. Outside the four standard folders,
/// DOMjudge's tag in the source comes before the folder's name.
fn legacy_requirement(folder: &str, program: &Path) -> Result<Option<Requirement>> {
    let standard = ["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"];
    let mut sources = vec![program.to_owned()];
    sources.extend(files_below(program)?.into_iter().map(|file| file.path));
    let sources = sources.iter().filter(|_| !standard.contains(&folder));
    let tagged = sources.filter_map(|path| text::read(path, MIB).ok()).find_map(|source| {
        let line = source.split_once(TAG)?.1.lines().next()?;
        line.trim_end_matches(['*', '/', ' ']).split(',').map(verdict_named).collect()
    });
    Ok(match folder {
        "partially_accepted" => Some(Requirement::PartialScore),
        _ if tagged.is_some() => tagged.map(Requirement::RootVerdict),
        "rejected" => Some(Requirement::RootVerdict(vec![Wa, Tle, Re, Ole])),
        "brute_force" => Some(Requirement::RootVerdict(vec![Tle, Re])),
        _ => verdict_named(folder).map(|verdict| Requirement::RootVerdict(vec![verdict])),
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

/// An entry of `submissions.yaml`, in which every unknown key is a pattern for cases.
#[derive(Default)]
struct Rule {
    language: Option<String>,
    entrypoint: Option<String>,
    cases: CaseRequirement,
    parts: BTreeMap<String, Rule>,
}

impl Rule {
    /// A rule under a folder's bare name overrides that folder's `default`, key by key.
    fn requirements(&self, default: Option<CaseRequirement>) -> impl Iterator<Item = Requirement> {
        let (mut own, default) = (self.cases.clone(), default.unwrap_or_default());
        own.permitted = own.permitted.or(default.permitted);
        own.required = own.required.or(default.required);
        let parts = self.parts.values().map(|part| part.cases.clone());
        let requires_anything = |cases: &CaseRequirement| {
            let names_verdicts = cases.permitted.is_some() || cases.required.is_some();
            names_verdicts || cases.score.is_some() || cases.message.is_some()
        };
        [own].into_iter().chain(parts).filter(requires_anything).map(Requirement::Cases)
    }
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
            let cases = &mut self.cases;
            match key.as_str() {
                "language" => self.language = map.next_value()?,
                "entrypoint" => self.entrypoint = map.next_value()?,
                "authors" | "model_solution" => _ = map.next_value::<IgnoredAny>()?,
                "permitted" => cases.permitted = Some(verdicts(map.next_value()?)?),
                "required" => cases.required = Some(verdicts(map.next_value()?)?),
                "message" => cases.message = map.next_value()?,
                "score" => {
                    let wrong = || de::Error::custom("a score is a number, or a list of two");
                    cases.score = Some(map.next_value::<Loose>()?.range().ok_or_else(wrong)?);
                }
                "use_for_time_limit" => match map.next_value::<Loose>()?.text() {
                    Some("false") => cases.untimed = true,
                    Some("lower") => _ = cases.permitted.get_or_insert(vec![Ac, Wa, Re]),
                    Some("upper") => _ = cases.required.get_or_insert(vec![Tle]),
                    Some("true") => {}
                    _ => return Err(de::Error::custom("write true, false, lower or upper")),
                },
                _ => _ = self.parts.insert(key, map.next_value()?),
            }
        }
        Ok(self)
    }
}
