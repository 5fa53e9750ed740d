//! Refuses a program that is built from code with a name that its problem forbids.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::blank::StudentFile;
use super::builder::Builder;
use super::compile::CUT;
use super::demands::asks_for;
use super::recipe::{BuildTool, Recipe, Steps};
use super::runnable::CommandLine;
use super::stage::Staged;
use crate::error::Result;
use crate::language::{Language, cargo, scan};
use crate::model::Problem;
use crate::text;

/// How many uses of forbidden names are shown, and how much of the line of each.
const MAX_USES: usize = 10;
const MAX_LINE_CHARS: usize = 200;
/// At most this many sources are left out one by one, since each costs a build.
const MAX_LEFT_OUT: usize = 8;
/// This stands in for a source of C or C++ from which the build makes another program.
const STUB: &str = "int main(void) { const char *volatile mark = \"MARK\"; return *mark; }\n";
/// An executable that holds this was made from a stub.
const MARK: &str = "judge: a source was left out";

impl Builder {
    /// `recipe`, or its refusal. If the program builds without each source that has a forbidden
    /// name, that build is the one to judge, so no such code can run.
    pub(super) fn within_rules(&self, problem: &Problem, recipe: Recipe) -> Result<Recipe> {
        let refuse = |why, recipe| Ok(Recipe { key: None, steps: Steps::Refused(why), ..recipe });
        if problem.forbid.is_empty() {
            return Ok(recipe);
        } else if matches!(recipe.steps, Steps::Scripts(_) | Steps::Command(_)) {
            let names = text::list(&problem.forbid);
            let why = format!(
                "This problem forbids {names}, so it takes no ready-made program. Hand in the source."
            );
            return refuse(why, recipe);
        }
        let files = recipe.student_files();
        let found = files.iter().map(|file| (file, uses_in(file, problem, &recipe)));
        let mut found = Vec::from_iter(found.filter(|(_, uses)| !uses.is_empty()));
        found.retain(|(file, _)| !lies_beside(&file.built_as, problem, &recipe));
        let names = found.iter().map(|(file, _)| &*file.built_as);
        let mut spare = Vec::from_iter(
            names.filter(|it| files.len() > 1 && may_be_spare(it, problem, &recipe)),
        );
        let may_all_be_spare = spare.len() == found.len();
        // What does not build tells nothing of its sources, and is a compile error anyway.
        if found.is_empty() || (may_all_be_spare && self.build(&recipe)?.is_err()) {
            return Ok(recipe);
        }
        if may_all_be_spare && let Some(rest) = self.without(&recipe, &spare)? {
            return Ok(rest);
        }
        // A header is spare only when the sources that include it are gone.
        spare.sort_by_key(|name| problem.known_languages.of(name).is_none());
        let mut rest = None;
        for name in spare.into_iter().take(MAX_LEFT_OUT) {
            let from = rest.as_ref().unwrap_or(&recipe);
            let mut next = self.without(from, &[name])?;
            if next.is_none() && problem.known_languages.of(name).is_some_and(Language::is_c_family)
            {
                next = self.stubbed(from, name)?;
            }
            if next.is_some() {
                found.retain(|(file, _)| file.built_as != name);
                rest = next;
            }
        }
        match rest.filter(|_| found.is_empty()) {
            Some(rest) => Ok(rest),
            None => refuse(first_uses(found.into_iter().flat_map(|(_, uses)| uses)), recipe),
        }
    }

    /// `recipe` without the files of these `names`, if that builds.
    fn without(&self, recipe: &Recipe, names: &[&Path]) -> Result<Option<Recipe>> {
        self.restaged(recipe, |it| it.files.retain(|name, _| !names.contains(&&**name)))
    }

    /// `recipe` with a stub for the source `name`, if that builds and is no part of the program.
    fn stubbed(&self, recipe: &Recipe, name: &Path) -> Result<Option<Recipe>> {
        let stub =
            |it: &mut Staged| _ = it.files.insert(name.into(), STUB.replace("MARK", MARK).into());
        let Some(other) = self.restaged(recipe, stub)? else { return Ok(None) };
        let Ok(built) = self.build(&other)? else { return Ok(None) };
        let CommandLine::Fixed(argv) = &built.start else { return Ok(None) };
        let is_built = |path: &&Path| built.folder.iter().any(|it| path.starts_with(it));
        let program = argv.first().map(Path::new).filter(is_built);
        let code =
            program.and_then(|it| std::fs::read(it).ok()).filter(|it| !it.starts_with(b"#!"));
        Ok(code.filter(|it| memmem::find(it, MARK.as_bytes()).is_none()).map(|_| other))
    }

    /// `recipe` with its files changed by `edit`, if that builds.
    fn restaged(&self, recipe: &Recipe, edit: impl Fn(&mut Staged)) -> Result<Option<Recipe>> {
        let other = self.variant(recipe, |_, staged| {
            edit(staged);
            Ok(())
        })?;
        let Some(other) = other else { return Ok(None) };
        let other =
            Recipe { fallback: recipe.fallback, handed_in: recipe.handed_in.clone(), ..other };
        Ok(self.build(&other)?.is_ok().then_some(other))
    }
}

/// The first few distinct `errors`, as one message.
fn first_uses(errors: impl Iterator<Item = String>) -> String {
    let mut seen = HashSet::new();
    let mut distinct = errors.filter(|it| seen.insert(it.clone()));
    let mut shown = Vec::from_iter(distinct.by_ref().take(MAX_USES));
    shown.extend(distinct.next().map(|_| CUT.to_owned()));
    shown.join("\n")
}

/// The error for each line of `file` that has a forbidden name, as far as they can be shown.
fn uses_in(file: &StudentFile, problem: &Problem, recipe: &Recipe) -> Vec<String> {
    let mut languages =
        recipe.language.as_deref().into_iter().chain(problem.known_languages.iter());
    let Some(language) = languages.find(|it| it.is_code(file.name.as_ref())) else {
        return Vec::new();
    };
    let (mut uses, mut places) = (Vec::new(), Vec::new());
    let (mut number, mut counted) = (1, 0);
    for (offset, index) in scan::uses_of(&problem.forbid, language, &file.text) {
        number += file.text[counted..offset].matches('\n').count();
        counted = offset;
        if uses.len() <= MAX_USES && !places.contains(&(number, index)) {
            places.push((number, index));
            let line = file.text.lines().nth(number - 1).unwrap_or_default().trim();
            let (name, line) = (&problem.forbid[index], text::shorten(line, MAX_LINE_CHARS));
            uses.push(format!(
                "{}:{number}: error: `{name}` is not allowed in this problem\n    {line}",
                file.name
            ));
        }
    }
    uses
}

/// Whether the file `name` is evidently no part of the program, as the student's own tests are.
fn lies_beside(name: &Path, problem: &Problem, recipe: &Recipe) -> bool {
    let Steps::Sources(sources) = &recipe.steps else { return false };
    let (staged, language) = (&sources.staged, &sources.language);
    match sources.tool {
        _ if !problem.submit.is_empty() => false,
        BuildTool::Cargo { .. } => name.starts_with("tests"),
        BuildTool::Language => {
            !is_start(name, staged)
                && !language.may_link(name)
                && !is_named(name, staged, |it| language.is_code(it))
        }
    }
}

/// Whether a build without the file `name` would show that the program does not need it.
fn may_be_spare(name: &Path, problem: &Problem, recipe: &Recipe) -> bool {
    !asks_for(problem, name)
        && match &recipe.steps {
            // A script's imports are missed only when it runs.
            Steps::Sources(it) => !it.language.is_script() && !is_start(name, &it.staged),
            Steps::Make(make) => name != make.source,
            Steps::Shell(shell) if shell.starts_machine_code() => true,
            Steps::Shell(shell) => {
                !may_mention(name, shell.build.run.as_bytes())
                    && !is_named(name, &shell.staged, |_| true)
            }
            _ => false,
        }
}

/// Whether the program starts in the file `name`, or in a driver that has the student's text.
fn is_start(name: &Path, staged: &Staged) -> bool {
    let mains = [Some(&*staged.main), staged.student_main.as_deref(), Some(cargo::MAIN.as_ref())];
    mains.contains(&Some(name)) || staged.added.contains(name)
}

/// Whether another of the files that `counts` may refer to the file `name`.
fn is_named(name: &Path, staged: &Staged, counts: impl Fn(&PathBuf) -> bool) -> bool {
    staged.files.iter().any(|(it, content)| it != name && counts(it) && may_mention(name, content))
}

/// Whether `text` has the stem of the file `name`, or its folder's, by which a module is imported too.
fn may_mention(name: &Path, text: &[u8]) -> bool {
    let words = [name.file_stem(), name.parent().and_then(Path::file_name)];
    words.iter().flatten().any(|it| memmem::find(text, it.as_encoded_bytes()).is_some())
}
