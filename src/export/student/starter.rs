//! The files in which students begin their work.

use std::path::{Path, PathBuf};

use super::handout::{Handout, MAX_TEXT_BYTES};
use crate::error::Result;
use crate::export::{parts, unit};
use crate::language::{DEFAULT_STARTER, Language};
use crate::model::Problem;
use crate::submission::{SourceFile, list_given};
use crate::text;

impl<'a> Handout<'a> {
    /// The name of the starter file: the problem's own `starter.*`, or else the language's.
    pub fn add_starter(&mut self, problem: &Problem) -> Result<Option<String>> {
        let folder = problem.dir.join("starter");
        if folder.is_dir() {
            let (own, top) = (list_given(&folder)?, Path::new(&problem.id));
            let files: Vec<_> =
                own.into_iter().map(|it| SourceFile { name: top.join(it.name), ..it }).collect();
            self.warnings.extend(files.iter().filter_map(|it| marked_solution(&it.path)));
            return Ok(self.add_optional(&folder, &files)?.then(|| format!("{}/", problem.id)));
        }
        if !problem.questions.is_empty() {
            return Ok(None);
        }
        let Some(language) = self.language_for(problem) else { return Ok(None) };
        let extension = language.extensions.first().map_or("", String::as_str);
        let name = match &problem.submit[..] {
            _ if problem.tests.is_some() => {
                let name = unit::name_of_only_file(problem, extension);
                name.map(|name| format!("{}/{}", problem.id, name.display()))
            }
            [] if problem.build.is_none() => Some(format!("{}.{extension}", problem.id)),
            // Several problems may want a file of one name.
            [only] => only.literal().map(|name| format!("{}/{}", problem.id, name.display())),
            _ => None,
        };
        let Some(name) = name else {
            let wanted = text::path(&folder);
            self.warnings
                .push(format!("{} gets no starter files; put them in {wanted}/", problem.id));
            return Ok(None);
        };
        if let Some(path) = own_starter(problem, language) {
            self.warnings.extend(marked_solution(&path));
            let file = SourceFile { name: name.clone().into(), path: path.clone() };
            return Ok(self.add_optional(&path, &[file])?.then_some(name));
        }
        // Beside a driver in include/, a second entry point would not build.
        let drives = |file: &SourceFile| {
            language.is_source(&file.path)
                && text::read(&file.path, MAX_TEXT_BYTES)
                    .is_ok_and(|source| language.has_entry(&source))
        };
        let is_driven = parts::included(problem, self.languages)?.iter().any(drives);
        let is_called =
            problem.tests.is_some() || problem.cases.iter().any(|case| case.test.is_call());
        if let Some(starter) = language.starter.as_deref().filter(|_| !is_driven && !is_called) {
            return self.bundle.write(&name, starter).map(|()| Some(name));
        }
        let wanted = text::path(&problem.dir.join(format!("starter.{extension}")));
        self.warnings.push(format!("{} gets no starter file; write {wanted}", problem.id));
        Ok(None)
    }

    /// The language asked for, or else that of the problem's own starter, or of its reference.
    fn language_for(&mut self, problem: &Problem) -> Option<&'a Language> {
        let (all, asked) = (self.languages, self.options.language);
        let mut choices = (asked.and_then(|id| all.get(id)).into_iter())
            .chain(all.iter().filter(|language| own_starter(problem, language).is_some()))
            .chain(problem.reference().and_then(|reference| all.of(&reference.path)))
            .chain(problem.languages.iter().flatten().filter_map(|id| all.get(id)))
            .chain(all.get(DEFAULT_STARTER))
            .chain(all.iter());
        let chosen = choices.find(|it| problem.expected_languages().any(|own| own.id == it.id))?;
        if let Some(asked) = asked.filter(|id| *id != chosen.id) {
            let (id, name) = (&problem.id, &chosen.name);
            self.warnings.push(format!("{id} does not allow {asked}, so its starter is in {name}"));
        }
        Some(chosen)
    }
}

/// A warning if the starter at `path` has a part that nbgrader or Otter would have cut out.
fn marked_solution(path: &Path) -> Option<String> {
    let is_marked = text::read(path, MAX_TEXT_BYTES).ok()?.contains("BEGIN SOLUTION");
    is_marked.then(|| {
        format!(
            "{} goes out whole, with what follows BEGIN SOLUTION; cut that out",
            text::path(path)
        )
    })
}

fn own_starter(problem: &Problem, language: &Language) -> Option<PathBuf> {
    let named = |extension| problem.dir.join("starter").with_extension(extension);
    language.extensions.iter().map(named).find(|path| path.is_file())
}
