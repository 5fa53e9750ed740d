//! What a problem demands of a program, and what it changes in one.

use std::path::Path;

use super::stage::Staged;
use crate::language::Language;
use crate::model::Problem;
use crate::submission::{Program, SourceFile};
use crate::text;
use crate::units::show_size;

/// Why `problem` refuses `program`, if it does not allow its language.
pub fn forbidden_language(problem: &Problem, program: &Program) -> Option<String> {
    let (allowed, known) = (problem.languages.as_ref()?, &problem.known_languages);
    if program.is_answers() || program.language().is_some_and(|id| problem.allows(id)) {
        return None;
    }
    let name = |id: &str| known.get(id).map_or(id.to_owned(), |language| language.name.clone());
    let given = program.language().map_or("A ready-made program".to_owned(), name);
    let allowed = text::list(allowed.iter().map(|id| name(id)));
    Some(format!(
        "{given} is not allowed for this problem. Hand in source in an allowed language: {allowed}."
    ))
}

/// Why `problem` refuses `program`, if its sources are too long.
pub fn oversize(problem: &Problem, program: &Program) -> Option<String> {
    let limit = problem.max_source_bytes.filter(|_| program.language().is_some())?;
    let files = program.files();
    let size: u64 = files.iter().filter_map(|it| it.path.metadata().ok()).map(|it| it.len()).sum();
    let (shown, max) = (show_size(size), show_size(limit));
    (size > limit).then(|| format!("The source is {shown} long, and this problem allows {max}."))
}

/// Whether `problem` asks for a file of just this `name`.
pub fn asks_for(problem: &Problem, name: &Path) -> bool {
    problem.submit.iter().any(|it| it.literal() == Some(name))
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
