//! Recipes that differ from a program's own in one respect, to learn what depends on that.

use std::sync::Arc;

use super::blank::StudentFile;
use super::builder::Builder;
use super::make;
use super::recipe::{Recipe, Steps, Tested};
use super::stage::Staged;
use crate::engine::OnceMap;
use crate::language::Language;
use crate::language::fill::with_prelude;
use crate::text;

impl Builder {
    /// `recipe` with `-O0` among its flags, if those are the judge's to give.
    pub fn unoptimised(&self, recipe: &Recipe) -> Option<Recipe> {
        if !matches!(recipe.steps, Steps::Sources(_) | Steps::Library(_)) {
            return None;
        }
        self.variant(recipe, |language, _, _| {
            language.into_iter().for_each(|it| it.flags.push("-O0".into()));
        })
    }

    /// `recipe` with the text of each of `files` replaced by one whose variables are filled.
    pub fn filled(&self, recipe: &Recipe, files: &[(&StudentFile, String)]) -> Option<Recipe> {
        self.variant(recipe, |language, staged, is_tested| {
            // Other flags would need other precompiled headers, and a new build of the tests.
            let keeps_flags = |it: &Language| is_tested || !it.warm.make.is_empty();
            if let Some(language) = language.filter(|it| !keeps_flags(it)) {
                language.flags.extend(["-O0", "-w"].map(Into::into));
            }
            for (file, filled) in files {
                let Some(content) = staged.files.get_mut(&file.built_as) else { continue };
                let text =
                    text::decode(content).replacen(file.text.trim_end(), filled.trim_end(), 1);
                *content = with_prelude(&text).into();
            }
        })
    }

    /// `change` gets the language if its flags count, the files, and whether they are for unit tests.
    fn variant(
        &self,
        recipe: &Recipe,
        change: impl Fn(Option<&mut Language>, &mut Staged, bool),
    ) -> Option<Recipe> {
        let tested = recipe.tested.as_deref().map(|tested| {
            let (mut language, mut staged) = (tested.language.clone(), tested.staged.clone());
            change(Some(&mut language), &mut staged, true);
            Arc::new(Tested {
                key: tested.key.clone(),
                framework: Arc::clone(&tested.framework),
                problem: tested.problem.clone(),
                sources: tested.sources.clone(),
                toolchain: Arc::clone(&tested.toolchain),
                libraries: tested.libraries.clone(),
                suites: OnceMap::default(),
                language,
                staged,
            })
        });
        let other = match &recipe.steps {
            Steps::Sources(sources) => {
                let mut sources = (**sources).clone();
                change(Some(&mut sources.language), &mut sources.staged, false);
                self.with_sources(sources)
            }
            Steps::Shell(shell) => {
                let mut shell = (**shell).clone();
                change(None, &mut shell.staged, false);
                self.keyed_shell(shell)
            }
            Steps::Make(own) => {
                let mut own = (**own).clone();
                change(None, &mut own.staged, false);
                make::keyed(&self.host, own)
            }
            Steps::Library(_) => Recipe::uncached(Steps::Library(tested.clone()?)),
            _ => return None,
        };
        let (workdir, language) = (recipe.workdir.clone(), recipe.language.clone());
        Some(Recipe { workdir, language, tested, ..other })
    }
}
