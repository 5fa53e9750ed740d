//! Tells a student's failure from the toolchain's, by whether the language's trial program has it too.

use super::builder::Builder;
use super::recipe::{BuildTool, Sources};
use super::runnable::Build;
use super::stage::Staged;
use crate::engine::decide::run_failure;
use crate::engine::describe;
use crate::error::{Error, Result};
use crate::language::Language;
use crate::sandbox::{Job, Level, Limits};
use crate::verdict::Verdict;

impl Builder {
    /// Builds the language's own program that prints `ok`, if it has one.
    pub fn trial(&self, language: &Language) -> Result<Option<Build>> {
        let build = |source: &str| self.build_trial(language, Staged::single(language, source));
        language.trial.as_deref().map(build).transpose()
    }

    fn build_trial(&self, language: &Language, staged: Staged) -> Result<Build> {
        self.build(&self.sources(language, language.clone(), staged, BuildTool::Language)?)
    }

    /// A compile error counts against a student only if the language's trial program does build.
    pub(super) fn check_compiler(&self, sources: &Sources) -> Result<()> {
        let language = &*sources.configured;
        self.check_visible(language, &language.build)?;
        let is_trial =
            |trial: &String| sources.staged.files.values().any(|file| file == trial.as_bytes());
        let Some(source) = language.trial.as_ref().filter(|it| !is_trial(it)) else {
            return Ok(());
        };
        let mut trial = Staged::single(language, source);
        // The course's flags may name a header or a library that the problem adds.
        for (name, content) in sources.staged.given().filter(|(it, _)| !language.is_source(it)) {
            trial.add(name.clone(), content.clone());
        }
        let built = self.build_trial(language, trial)?;
        built.map(drop).map_err(|message| broken_language(language, "builds", message))
    }

    /// A crash, `TLE` or `MLE` counts against a student only if the language's trial program does
    /// run within the same `limits`.
    pub fn check_runtime(
        &self,
        language: &Language,
        failure: Verdict,
        limits: Limits,
    ) -> Result<()> {
        match failure {
            // An executable has no runtime that could be broken.
            Verdict::Re if language.makes_executable() => return Ok(()),
            Verdict::Re => self.check_visible(language, &language.run)?,
            Verdict::Tle | Verdict::Mle => {}
            _ => return Ok(()),
        }
        let Language { id, build, run, flags, env, trial, .. } = language;
        let key = format!("{:?}", (id, build, run, flags, env, trial, limits));
        self.runtimes.get(key, || self.run_trial(language, limits))
    }

    fn run_trial(&self, language: &Language, limits: Limits) -> Result<()> {
        let Some(Ok(trial)) = self.trial(language)? else { return Ok(()) };
        // The limits must leave room for the start of a fresh interpreter.
        let job = Job { fork_server: None, ..trial.bare_job(limits) };
        let run = &self.host.capture(&job)?.1.execution;
        match run_failure(run, &limits, false) {
            Some(Verdict::Re) => Err(broken_language(language, "runs", describe::cause(run))),
            Some(verdict @ (Verdict::Tle | Verdict::Mle)) => {
                let (name, failure) = (&language.name, describe::failure(verdict, run, &limits));
                Err(Error::new(format!("even a trivial {name} program {failure}")).hint(
                    "raise the limit, or leave the language out of the problem's `languages`",
                ))
            }
            _ => Ok(()),
        }
    }

    fn check_visible(&self, language: &Language, command: &[String]) -> Result<()> {
        match self.host.sandbox.level() {
            Level::None => Ok(()),
            _ => self.toolchain(language)?.check_visible(language, command),
        }
    }
}

fn broken_language(language: &Language, verb: &str, cause: String) -> Error {
    Error::new(format!("not even a trivial {} program {verb} here", language.name))
        .cause(cause)
        .hint(
            "check the language's settings in judge.toml and problem.toml, and run `judge doctor`",
        )
}
