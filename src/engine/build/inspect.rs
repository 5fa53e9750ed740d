//! What explaining a crash needs of a build: the student's own files, and a build with sanitizers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Build, Recipe, Runnable, Start, Steps};
use crate::engine::Engine;
use crate::error::Result;
use crate::text;
use crate::units::MIB;

/// A source that the student wrote.
pub struct OwnFile {
    /// As a trace names it.
    pub built_as: PathBuf,
    pub name: String,
    pub text: String,
    /// Added to a line of `text`, it gives the line in a trace. It is 0 but in a blank.
    pub shift: i64,
}

impl Recipe {
    pub fn own_files(&self) -> Vec<OwnFile> {
        match &self.steps {
            Steps::Sources(sources) => {
                let language = &sources.language;
                let own = sources.staged.own();
                own.filter(|(name, ..)| language.is_source(name) || language.is_header(name))
                    .map(|(built_as, name, content)| OwnFile {
                        built_as: built_as.to_owned(),
                        name: name.display().to_string(),
                        text: text::decode(content).to_string(),
                        shift: 0,
                    })
                    .chain(sources.staged.blanks.iter().map(|blank| OwnFile {
                        built_as: blank.driver.clone(),
                        name: blank.name.display().to_string(),
                        text: blank.text.clone(),
                        shift: blank.shift,
                    }))
                    .collect()
            }
            Steps::Command(runnable) => match &runnable.start {
                Start::Fixed { readable, .. } => {
                    readable.iter().filter_map(|path| named_file(path)).collect()
                }
                Start::Language { .. } => Vec::new(),
            },
            Steps::Executable(_) | Steps::Refused(_) => Vec::new(),
        }
    }
}

/// A command's argument, which may be its script.
fn named_file(path: &Path) -> Option<OwnFile> {
    let text = text::read(path, MIB).ok()?;
    Some(OwnFile { built_as: path.to_owned(), name: text::path(path), text, shift: 0 })
}

impl Engine {
    /// The program built with its language's `sanitize` flags, where that can be done here.
    pub fn sanitized(&self, recipe: &Recipe) -> Result<Option<Arc<Runnable>>> {
        let Steps::Sources(sources) = &recipe.steps else { return Ok(None) };
        let mut language = sources.language.clone();
        if language.sanitize.is_empty() {
            return Ok(None);
        }
        language.flags.append(&mut language.sanitize);
        language.env.append(&mut language.sanitize_env);
        let recipe = self.sources(language, sources.staged.clone(), sources.cargo.clone())?;
        Ok(match self.follow(&recipe)? {
            Build::Ready(program) => Some(program),
            Build::Failed(_) => None,
        })
    }
}
