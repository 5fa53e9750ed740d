//! Tries whether each language works on this machine.

use std::time::Duration;

use serde::Serialize;

use super::{Engine, describe};
use crate::error::{Details, Error, Result};
use crate::language::{Language, Tool};
use crate::parallel;
use crate::sandbox::{Exit, Limits};
use crate::units::{KIB, MIB, milliseconds};

const TRIAL_LIMITS: Limits = Limits {
    cpu: Duration::from_secs(10),
    wall: Duration::from_secs(20),
    memory: 256 * MIB,
    output: MIB,
    disk: 64 * MIB,
};

/// What came of building and running one language's trial program.
#[derive(Default, Serialize)]
pub struct LanguageTrial<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub status: TrialStatus,
    pub version: Option<String>,
    pub cpu_ms: Option<f64>,
    pub memory_kib: Option<u64>,
    pub message: Option<String>,
}

/// Whether a language works here.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TrialStatus {
    Ok,
    Failed,
    Missing,
    /// The language has no trial program.
    #[default]
    Untried,
}

/// Tries all the engine's languages side by side.
pub fn try_languages(engine: &Engine) -> Vec<LanguageTrial<'_>> {
    let languages = Vec::from_iter(engine.host.languages.iter());
    parallel::map(languages.len(), &languages, |language| LanguageTrial::of(engine, language))
}

impl<'a> LanguageTrial<'a> {
    fn of(engine: &Engine, language: &'a Language) -> Self {
        let mut trial = Self { id: &language.id, name: &language.name, ..Self::default() };
        if let Err(error) = trial.run(engine, language) {
            let installed = language.tools().iter().all(|tool| Tool::find(tool).is_some());
            trial.status = if installed { TrialStatus::Failed } else { TrialStatus::Missing };
            let Details { message, cause, hint, .. } = error.details();
            trial.message = Some(match (hint, cause) {
                (Some(remedy), _) if !installed => remedy.clone(),
                (_, Some(cause)) => format!("{message}: {cause}"),
                (_, None) => message.clone(),
            });
        }
        trial
    }

    fn run(&mut self, engine: &Engine, language: &Language) -> Result<()> {
        self.version.clone_from(&engine.builder.toolchain(language)?.version);
        let Some(build) = engine.builder.trial(language)? else {
            self.message =
                Some("to have it tried, give it a `trial` program that prints ok".into());
            return Ok(());
        };
        let program = build.map_err(|why| Error::new("the trial does not build").cause(why))?;
        let (stdout, finished) = engine.host.capture(&program.bare_job(TRIAL_LIMITS))?;
        let run = &finished.execution;
        if run.exit != Exit::Code(0) {
            let failure = Error::new(format!("the trial {}", describe::exit(run.exit)));
            let message = String::from_utf8_lossy(&run.stderr);
            return Err(message.lines().next().into_iter().fold(failure, Error::cause));
        } else if stdout.trim_ascii() != b"ok" {
            return Err(Error::new("the trial does not print `ok`"));
        }
        self.status = TrialStatus::Ok;
        (self.cpu_ms, self.memory_kib) = (Some(milliseconds(run.cpu)), Some(run.memory / KIB));
        Ok(())
    }
}
