//! What a problem demands of a program, and what it changes in one.

use std::path::Path;

use memchr::memmem;

use super::blank::StudentFile;
use super::recipe::{BuildDriver, Recipe, Steps};
use super::stage::Staged;
use crate::language::{Language, scan};
use crate::model::Problem;
use crate::submission::{Program, SourceFile};
use crate::text;
use crate::units::show_size;

/// How many uses of forbidden names are shown, and how much of the line of each.
const MAX_USES: usize = 10;
const MAX_LINE_CHARS: usize = 200;

/// Why `problem` refuses `program`, if it does not allow its language.
pub fn forbidden_language(problem: &Problem, program: &Program) -> Option<String> {
    let (allowed, known) = (problem.languages.as_ref()?, &problem.known_languages);
    if program.language().is_some_and(|id| problem.allows(id)) {
        return None;
    }
    let name = |id: &str| known.get(id).map_or(id.to_owned(), |language| language.name.clone());
    let given = program.language().map_or("A ready-made program".to_owned(), name);
    let allowed = text::list(allowed.iter().map(|id| name(id)));
    Some(format!(
        "{given} is not allowed for this problem. Hand in source in an allowed language: {allowed}."
    ))
}

/// Why `problem` refuses the program of `recipe`, if the student's code has a name that it forbids.
pub fn forbidden_names(problem: &Problem, recipe: &Recipe) -> Option<String> {
    if problem.forbid.is_empty() {
        return None;
    } else if matches!(recipe.steps, Steps::Scripts(_) | Steps::Command(_)) {
        let names = text::list(&problem.forbid);
        return Some(format!(
            "This problem forbids {names}, so it takes no ready-made program. Hand in the source."
        ));
    }
    let mut uses = Vec::new();
    for file in used_files(problem, recipe) {
        let (name, known) = (Path::new(&file.name), &problem.known_languages);
        let mut languages = recipe.language.as_deref().into_iter().chain(known.iter());
        let Some(language) = languages.find(|it| it.is_code(name)) else { continue };
        for (offset, index) in scan::uses_of(&problem.forbid, language, &file.text) {
            if uses.len() > MAX_USES {
                break;
            }
            let number = file.text[..offset].matches('\n').count() + 1;
            let line = file.text.lines().nth(number - 1).unwrap_or_default().trim();
            let (name, line) = (&problem.forbid[index], text::shorten(line, MAX_LINE_CHARS));
            let found = format!(
                "{}:{number}: error: `{name}` is not allowed in this problem\n    {line}",
                file.name
            );
            uses.extend((!uses.contains(&found)).then_some(found));
        }
    }
    uses.iter_mut().skip(MAX_USES).for_each(|last| *last = "… and more".into());
    (!uses.is_empty()).then(|| uses.join("\n"))
}

/// The student's files, without those that only lie beside the program, such as their own tests.
fn used_files(problem: &Problem, recipe: &Recipe) -> Vec<StudentFile> {
    let mut files = recipe.student_files();
    let Steps::Sources(sources) = &recipe.steps else { return files };
    let staged = &sources.staged;
    let is_used = |file: &StudentFile| {
        let name = &file.built_as;
        // A module may be imported by its folder's name.
        let names = [name.file_stem(), name.parent().and_then(Path::file_name)];
        let is_named_in = |content: &[u8]| {
            names.iter().flatten().any(|it| memmem::find(content, it.as_encoded_bytes()).is_some())
        };
        match sources.driver {
            _ if !problem.submit.is_empty() => true,
            BuildDriver::Cargo { .. } => !name.starts_with("tests"),
            BuildDriver::Language => {
                [Some(&staged.main), staged.student_main.as_ref()].contains(&Some(name))
                    || staged.added.contains(name)
                    || sources.language.may_link(name)
                    || staged.files.iter().any(|(it, content)| {
                        it != name && sources.language.is_code(it) && is_named_in(content)
                    })
            }
        }
    };
    files.retain(is_used);
    files
}

/// Why `problem` refuses `program`, if its sources are too long.
pub fn oversize(problem: &Problem, program: &Program) -> Option<String> {
    let limit = problem.max_source_bytes.filter(|_| program.language().is_some())?;
    let files = program.files();
    let size: u64 = files.iter().filter_map(|it| it.path.metadata().ok()).map(|it| it.len()).sum();
    let (shown, max) = (show_size(size), show_size(limit));
    (size > limit).then(|| format!("The source is {shown} long, and this problem allows {max}."))
}

/// Fills the problem's constants into those of the staged files that are the problem's own, and
/// starts the program from an included entry point, if there is one.
pub fn adapt(
    staged: &mut Staged,
    language: &Language,
    submitted: &[SourceFile],
    problem: &Problem,
) {
    let include = problem.include(Some(&language.id));
    let is_authors = submitted.iter().all(|file| file.path.starts_with(&problem.dir));
    for (name, content) in &mut staged.files {
        let mut included = include.iter().flat_map(|include| &include.run_files);
        if is_authors || included.any(|(other, _)| other == name) {
            *content = problem.constants.fill(content);
        }
        if language.is_source(name) && include.is_some_and(|it| it.entry_points.contains(name)) {
            staged.main.clone_from(name);
        }
    }
}
