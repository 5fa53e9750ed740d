//! Finds what the compiler said while it built a program.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::PathBuf;

use super::builder::Builder;
use super::recipe::Recipe;
use super::runnable::Runnable;
use super::unit::UnitShop;
use crate::error::Result;
use crate::framework::{Built, Workshop};
use crate::language::Language;
use crate::sandbox::Job;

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
