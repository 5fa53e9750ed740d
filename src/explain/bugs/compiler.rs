//! Finds the compiler's warnings in the student's own code, and the errors that only `-O2` raises.

use std::collections::HashSet;
use std::path::Path;

use crate::engine::{Engine, Recipe, Scope, StudentFile, Subject};
use crate::explain::failed_run::is_c_family;
use crate::language::warnings::{BugWarning, bug_warnings, is_of_the_optimiser, promoted};
use crate::results::{Hint, HintKind, SourceLine};

/// The warnings on the lines of `files`, the likeliest bugs first, and each mistake once.
pub fn warnings(subject: Subject, files: &[StudentFile]) -> Vec<(BugWarning, SourceLine)> {
    let output = subject.engine.builder.compiler_output(subject.recipe, subject.program);
    let place = |warning: BugWarning| {
        let source = files.iter().find_map(|file| line_in(file, &warning))?;
        Some((warning, source))
    };
    let mut found: Vec<_> = bug_warnings(&output).into_iter().filter_map(place).collect();
    // A missing `&` also leaves its variable unset, and is the better thing to say of its line.
    found.sort_by_key(|(it, source)| (it.likelihood, it.unset.is_some(), source.line));
    let (mut lines, mut meanings) = (HashSet::new(), HashSet::new());
    found.retain(|(it, source)| {
        let is_new_line = lines.insert((source.file.clone(), source.line));
        meanings.insert(it.meaning.clone()) && is_new_line
    });
    found
}

/// The first line at which the compiler has seen a format get a value for an address.
pub fn value_for_address(subject: Subject) -> Option<SourceLine> {
    is_c_family(subject).then_some(())?;
    let found = warnings(subject, &subject.recipe.student_files());
    found.into_iter().find(|(warning, _)| warning.lacks_address()).map(|(_, source)| source)
}

fn line_in(file: &StudentFile, warning: &BugWarning) -> Option<SourceLine> {
    let BugWarning { location, code, .. } = warning;
    let line = file.own_line(location.line)?;
    let named = Path::new(location.file.trim_start_matches("./"));
    let unspaced = |text: &str| text.split_whitespace().collect::<String>();
    let own = unspaced(file.text.lines().nth(line.checked_sub(1)? as usize)?);
    // A build may run in another folder, and then the quoted line tells which file is meant.
    let is_quoted = code.as_deref().is_some_and(|code| unspaced(code) == own);
    let is_it =
        named == file.built_as || (is_quoted && named.file_name() == file.built_as.file_name());
    SourceLine::at(&file.name, &file.text, line, location.column).filter(|_| is_it)
}

/// The hint for a program that fails under `-Werror` only because it is optimised.
pub fn strict_optimiser(
    engine: &Engine,
    of: Scope,
    recipe: &Recipe,
    message: &str,
    thorough: bool,
) -> Option<Hint> {
    let language = of.language.filter(|it| it.is_c_family())?;
    let level = language.build.iter().rfind(|word| word.starts_with("-O"))?;
    let options = promoted(message)?;
    let is_chosen = language.flags.iter().any(|flag| flag.starts_with("-O"));
    if is_chosen || !(thorough || options.iter().all(|it| is_of_the_optimiser(it))) {
        return None;
    }
    engine.builder.build(&engine.builder.unoptimised(recipe)?).ok()?.ok()?;
    let (kind, remedy) = match bug_warnings(message).into_iter().find_map(|it| it.unset) {
        Some(name) => {
            (HintKind::Uninitialised, format!("Give `{name}` a value where you declare it"))
        }
        None => {
            (HintKind::Portability, format!("Compile with `{level}` to see it, and mend that line"))
        }
    };
    let text = format!(
        "Your program compiles without optimisation, so it may have compiled for you. The judge \
         builds with `{level}`, which finds this warning, and the course's `-Werror` makes it an \
         error. {remedy}. An instructor who does not want such errors can add `-O0` to `flags`."
    );
    Some(Hint { kind, text })
}
