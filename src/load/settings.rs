//! `judge.toml`: the settings of a whole course.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::schedule::{self, AssignmentSpec, TermSpec};
use super::spec::{FrameworkSpec, LimitsSpec, NeedsSpec};
use super::toml_file::{TomlFile, suggest};
use super::{frameworks, needs};
use crate::error::{Error, Result};
use crate::framework::{self, Framework};
use crate::language::{Language, Languages, unknown_placeholder};
use crate::layout::settings_path;
use crate::model::{DateOrder, Needs, ProblemLimits, Schedule};
use crate::text;

/// What `judge.toml` says, checked and with its defaults filled in.
#[derive(Debug, Clone)]
pub struct Settings {
    pub title: Option<String>,
    /// These hold for every problem that does not set its own.
    pub limits: ProblemLimits,
    pub languages: Languages,
    /// The built-in frameworks for unit tests, and the course's own.
    pub frameworks: Vec<Arc<dyn Framework>>,
    /// Every problem has these too.
    pub needs: Needs,
    pub schedule: Schedule,
    /// Whether a case may lack its expected output, as it may while `judge answers` writes that.
    pub allows_missing_answers: bool,
}

/// `judge.toml` as it is written.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SettingsSpec {
    title: Option<String>,
    /// The table of the class, from the folder of this file, for when `--roster` names none.
    roster: Option<String>,
    /// The table of extensions, for when `--extensions` names none.
    extensions: Option<String>,
    /// The zone of every due date, such as "America/New_York".
    #[schemars(with = "Option<String>")]
    timezone: Option<Spanned<String>>,
    date_order: Option<DateOrder>,
    #[schemars(with = "BTreeMap<String, AssignmentSpec>")]
    assignment: BTreeMap<Spanned<String>, AssignmentSpec>,
    term: TermSpec,
    limits: LimitsSpec,
    needs: NeedsSpec,
    #[schemars(with = "BTreeMap<String, Language>")]
    language: BTreeMap<Spanned<String>, Language>,
    /// The course's own frameworks for unit tests.
    #[schemars(with = "BTreeMap<String, FrameworkSpec>")]
    framework: BTreeMap<Spanned<String>, FrameworkSpec>,
}

/// The languages as plain tables, which show the keys that were written.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Overrides {
    language: BTreeMap<String, toml::Table>,
}

impl Settings {
    pub fn framework(&self, id: &str) -> Option<&Arc<dyn Framework>> {
        self.frameworks.iter().find(|it| it.about().id == id)
    }

    /// The settings of the course in `root`; the defaults where it has no `judge.toml`.
    pub fn of(root: &Path) -> Result<Self> {
        let (path, mut languages) = (settings_path(root), Languages::builtin());
        let (mut written, mut needs) = (SettingsSpec::default(), Needs::default());
        let (mut frameworks, mut assignments) = (framework::builtin(), Vec::new());
        if path.exists() {
            let mut file = TomlFile::read(&path)?;
            written = file.parse()?;
            apply_languages(&mut file, &written.language, &mut languages)?;
            needs = needs::read(&written.needs, &mut file, root, root);
            frameworks = frameworks::read(&written.framework, &mut file);
            let SettingsSpec { assignment, timezone, term, .. } = &written;
            assignments = schedule::read(assignment, timezone.as_ref(), term, &mut file);
            Error::all(file.errors)?;
        }
        let schedule = Schedule {
            roster: written.roster.map(|name| root.join(name)),
            extensions: written.extensions.map(|name| root.join(name)),
            date_order: written.date_order,
            assignments,
            files: written
                .assignment
                .iter()
                .map(|(id, it)| (id.get_ref().clone(), it.files(root)))
                .collect(),
            drop_lowest: written.term.drop_lowest.into(),
        };
        let limits = written.limits.over(ProblemLimits::default());
        Ok(Self {
            title: written.title,
            limits,
            languages,
            frameworks,
            needs,
            schedule,
            allows_missing_answers: false,
        })
    }
}

/// Applies the `[language]` tables of `file`, which are `written`, to `languages`.
pub fn apply_languages(
    file: &mut TomlFile,
    written: &BTreeMap<Spanned<String>, Language>,
    languages: &mut Languages,
) -> Result<()> {
    if written.is_empty() {
        return Ok(());
    }
    let mut overrides = file.parse::<Overrides>()?.language;
    let known: Vec<_> = languages.iter().map(|known| known.id.clone()).collect();
    for id in written.keys() {
        let keys = overrides.remove(id.get_ref()).unwrap_or_default();
        let fault = match languages.extend(id.get_ref(), keys) {
            Ok(language) => fault_in(language, &known),
            Err(error) => Some((error.message().to_owned(), "correct this table".to_owned())),
        };
        if let Some((message, hint)) = fault {
            file.fault(id, &message, &hint);
        }
    }
    Ok(())
}

/// What is wrong with a language, and the remedy.
fn fault_in(language: &Language, builtin: &[String]) -> Option<(String, String)> {
    let id = &language.id;
    if language.extensions.is_empty() || language.run.is_empty() {
        let hint = match text::nearest(id, builtin.iter().map(String::as_str)) {
            Some(near) if near != id => format!("did you mean the built-in `{near}`?"),
            _ => "add both, as in: extensions = [\"rb\"] and run = [\"ruby\", \"{main}\"]".into(),
        };
        return Some((format!("the language `{id}` needs `extensions` and `run`"), hint));
    }
    if language.time_factor.is_some_and(|factor| !(0.01..=1000.0).contains(&factor)) {
        let message = format!("the time_factor of `{id}` is out of range");
        return Some((message, "write a number from 0.01 to 1000".into()));
    }
    let Language { build, fallback, run, warm, .. } = language;
    let of_warm = [("warm.only", &warm.only), ("warm.final_error", &warm.final_error)];
    for (key, pattern) in [("entry", &language.entry)].into_iter().chain(of_warm) {
        if let Some(Err(error)) = pattern.as_deref().map(regex::Regex::new) {
            // The lines before the last repeat the pattern.
            let error = error.to_string();
            let error = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            let message = format!("the `{key}` of `{id}` is not a regular expression: {error}");
            return Some((message, "correct it, or leave it out".into()));
        }
    }
    let mut arguments =
        [build, fallback, run, &warm.make, &warm.flags, &warm.batch].into_iter().flatten();
    let (name, names) = arguments.find_map(|argument| unknown_placeholder(argument))?;
    let message = format!("a command of `{id}` has the unknown placeholder {{{name}}}");
    Some((message, suggest(name, names.iter().copied())))
}
