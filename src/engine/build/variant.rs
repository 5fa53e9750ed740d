//! Recipes that differ from a program's own in one respect, to learn what depends on that.

use std::sync::Arc;

use super::blank::StudentFile;
use super::builder::Builder;
use super::make;
use super::recipe::{Recipe, Steps, Tested};
use super::stage::Staged;
use super::toolchain::Toolchain;
use crate::engine::OnceMap;
use crate::error::Result;
use crate::language::Language;
use crate::language::fill::with_prelude;
use crate::text;

/// Who says how a set of files is built, with what a variant may change of that.
pub(super) enum BuildSettings<'a> {
    /// The language's own command builds a program.
    Language(&'a mut Language),
    /// A framework builds code for unit tests.
    Tests(&'a mut Language),
    /// The problem's command does, or a Makefile if that is empty.
    Own { toolchain: &'a mut Arc<Toolchain>, command: &'a mut String },
}

impl Builder {
    /// `recipe` with `-O0` among its flags, if those are the judge's to give.
    pub fn unoptimised(&self, recipe: &Recipe) -> Option<Recipe> {
        if !matches!(recipe.steps, Steps::Sources(_) | Steps::Library(_)) {
            return None;
        }
        let change = |settings: BuildSettings<'_>, _: &mut Staged| {
            if let BuildSettings::Language(language) | BuildSettings::Tests(language) = settings {
                language.flags.push("-O0".into());
            }
            Ok(())
        };
        self.variant(recipe, change).ok()?
    }

    /// `recipe` with the text of each of `files` replaced by one whose variables are filled.
    pub fn filled(&self, recipe: &Recipe, files: &[(&StudentFile, String)]) -> Option<Recipe> {
        let change = |settings: BuildSettings<'_>, staged: &mut Staged| {
            // Other flags would need other precompiled headers, and a new build of the tests.
            if let BuildSettings::Language(language) = settings
                && language.warm.make.is_empty()
            {
                language.flags.extend(["-O0", "-w"].map(Into::into));
            }
            for (file, filled) in files {
                let Some(content) = staged.files.get_mut(&file.built_as) else { continue };
                let text =
                    text::decode(content).replacen(file.text.trim_end(), filled.trim_end(), 1);
                *content = with_prelude(&text).into();
            }
            Ok(())
        };
        self.variant(recipe, change).ok()?
    }

    /// `recipe` after `change` has seen each set of files that it builds, if it builds any.
    pub(super) fn variant(
        &self,
        recipe: &Recipe,
        change: impl Fn(BuildSettings<'_>, &mut Staged) -> Result<()>,
    ) -> Result<Option<Recipe>> {
        let tested = recipe.tested.as_deref().map(|tested| {
            let (mut language, mut staged) = (tested.language.clone(), tested.staged.clone());
            change(BuildSettings::Tests(&mut language), &mut staged)?;
            Result::<_>::Ok(Arc::new(Tested {
                key: tested.key.clone(),
                framework: Arc::clone(&tested.framework),
                problem: tested.problem.clone(),
                sources: tested.sources.clone(),
                toolchain: Arc::clone(&tested.toolchain),
                libraries: tested.libraries.clone(),
                suites: OnceMap::default(),
                language,
                staged,
            }))
        });
        let tested = tested.transpose()?;
        let other = match (&recipe.steps, &tested) {
            (Steps::Sources(sources), _) => {
                let mut sources = (**sources).clone();
                change(BuildSettings::Language(&mut sources.language), &mut sources.staged)?;
                self.keyed_sources(sources)
            }
            (Steps::Shell(shell), _) => {
                let mut shell = (**shell).clone();
                let (toolchain, command) = (&mut shell.toolchain, &mut shell.build.command);
                change(BuildSettings::Own { toolchain, command }, &mut shell.staged)?;
                self.keyed_shell(shell)
            }
            (Steps::Make(own), _) => {
                let mut own = (**own).clone();
                let (toolchain, command) = (&mut own.toolchain, &mut String::new());
                change(BuildSettings::Own { toolchain, command }, &mut own.staged)?;
                make::keyed(&self.host, own)
            }
            (Steps::Library(_), Some(it)) => Recipe::uncached(Steps::Library(Arc::clone(it))),
            _ => return Ok(None),
        };
        let (workdir, language) = (recipe.workdir.clone(), recipe.language.clone());
        Ok(Some(Recipe { workdir, language, tested, ..other }))
    }
}
