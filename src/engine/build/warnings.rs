//! Has the one real build give its warnings, without a change in whether it succeeds.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::PathBuf;

use super::builder::Builder;
use super::compile::run_build;
use super::recipe::Recipe;
use super::runnable::Runnable;
use super::unit::UnitShop;
use crate::engine::host::Host;
use crate::error::Result;
use crate::framework::{Built, Workshop};
use crate::language::Language;
use crate::language::warnings::{is_strict, mentions_warning};
use crate::sandbox::{Exit, Finished, Job};

/// Runs the build `plain` with the arguments `warned`, which ask for more warnings, and returns its
/// stdout, its end and the warnings. If those may have decided the outcome, `plain` itself decides.
pub fn run_warned<'a>(
    host: &'a Host,
    plain: Job<'_>,
    warned: Vec<OsString>,
) -> Result<(Vec<u8>, Finished<'a>, String)> {
    let (stdout, finished) = run_build(host, Job { argv: warned.clone(), ..plain.clone() })?;
    let run = &finished.execution;
    let said = String::from_utf8_lossy(&run.stderr).into_owned();
    let stands = match (run.stopped, run.exit) {
        _ if warned == plain.argv => true,
        // One warning can hide another, which the course may have made an error.
        (None, Exit::Code(0)) => {
            !mentions_warning(&said) || !warned.iter().any(|it| is_strict(&it.to_string_lossy()))
        }
        (None, _) => said.contains(": error: ") && !mentions_warning(&said),
        (Some(_), _) => false,
    };
    if stands {
        return Ok((stdout, finished, said));
    }
    drop(finished);
    let (stdout, finished) = run_build(host, plain)?;
    let said = said + &String::from_utf8_lossy(&finished.execution.stderr);
    Ok((stdout, finished, said))
}

/// The arguments of a framework's job, with the flags for warnings if it compiles a student's source.
pub fn warned_unit(language: &Language, argv: &[OsString]) -> Vec<OsString> {
    let mut argv = argv.to_vec();
    if let Some(at) = argv.iter().position(|it| it == "-c")
        && !argv.iter().any(|it| it == "-w")
    {
        argv.splice(at..at, language.warning_flags().iter().map(Into::into));
    }
    argv
}

impl Builder {
    /// What the compiler said while it built `program`, and the code for the unit tests.
    pub fn compiler_output(&self, recipe: &Recipe, program: &Runnable) -> String {
        let mut folders = Vec::from_iter(program.folder.clone());
        if let Some(tested) = &recipe.tested {
            let recorder = Recorder { shop: self.shop(tested), folders: RefCell::default() };
            // These builds are stored, so this only finds them again.
            let _ = tested.framework.build_code(&recorder, recorder.shop.code());
            folders.extend(recorder.folders.take());
        }
        let logs = folders.iter().filter_map(|folder| self.host.cache.log_of_build(folder));
        logs.collect::<Vec<_>>().join("\n")
    }
}

/// A workshop that notes the folder of each build.
struct Recorder<'a> {
    shop: UnitShop<'a>,
    folders: RefCell<Vec<PathBuf>>,
}

impl Workshop for Recorder<'_> {
    fn language(&self) -> &Language {
        self.shop.language()
    }

    fn libraries(&self) -> &[PathBuf] {
        self.shop.libraries()
    }

    fn job(&self, argv: Vec<OsString>) -> Result<Job<'static>> {
        self.shop.job(argv)
    }

    fn build(&self, job: Job<'_>, kept: &[&str]) -> Result<Built> {
        let built = self.shop.build(job, kept)?;
        self.folders.borrow_mut().extend(built.clone());
        Ok(built)
    }
}
