//! Checks of unit tests: that they can be listed, and that none is passed by a solution that does nothing.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::verifier::Verifier;
use crate::error::{At, Error, Result};
use crate::language::Language;
use crate::language::scan::{Hollow, hollowed};
use crate::model::{Case, TestListing};
use crate::results::verification::{FindingKind, Severity};
use crate::submission::{Program, ProgramKind};
use crate::text;
use crate::units::MIB;
use crate::verdict::Verdict;

/// Returns whether it is known which tests there are.
pub fn check_list(verifier: &mut Verifier<'_>) -> bool {
    let listing = verifier.problem.tests.as_ref().map(|tests| &tests.listing);
    let Some(TestListing::Failed { error, detail }) = listing else { return true };
    // The error's own hint leads to this command.
    let explained = detail.as_ref().map(|it| Error::new(&error.details().message).cause(it));
    for error in explained.unwrap_or(error.clone()).split() {
        verifier.found.add(Severity::Fault, FindingKind::Tests, &error);
    }
    false
}

/// Warns of the tests that give points for nothing.
pub fn check_strength(verifier: &mut Verifier<'_>) {
    let problem = verifier.problem;
    let reference = problem.reference().and_then(|it| it.open(&problem.known_languages).ok());
    let Some((reference, language)) = reference.zip(problem.tested_language()) else { return };
    let counts = |case: &&Case| {
        case.test.unit().is_some()
            && !case.test.is_derived()
            && case.weight() * problem.groups[case.group].points > 0.0
    };
    let tests = Vec::from_iter(problem.cases.iter().filter(counts));
    let (what, names) = match weak_tests(verifier, &reference, language, tests) {
        Ok(weak) if weak.is_empty() => return,
        Ok(weak) => (text::count(weak.len(), "test"), text::list(weak.iter().map(|it| &it.name))),
        Err(why) => {
            let error = Error::new("no empty solution could be tried").cause(why);
            return verifier.warn(FindingKind::Skipped, error);
        }
    };
    let error = Error::new(format!("an empty solution passes {what}: {names}"))
        .hint("assert something about what the code does, or give such a test weight 0");
    verifier.warn(FindingKind::WeakTest, error);
}

/// A test is weak if it passes with no code at all, or if it calls the code and takes any result.
/// One that expects just `false` or `None` is not, and nor is one of a constant or a type.
fn weak_tests<'a>(
    verifier: &Verifier<'a>,
    reference: &Program,
    language: &Language,
    mut tests: Vec<&'a Case>,
) -> Result<Vec<&'a Case>> {
    let passed = |tests: &[&Case], change: &dyn Fn(&str) -> String| -> Result<HashSet<_>> {
        if tests.is_empty() {
            return Ok(HashSet::new());
        }
        let folder = tempfile::tempdir().at("write in", &std::env::temp_dir())?;
        let program = changed(reference, language, folder.path(), change)?;
        let results = verifier.run(&program, tests, verifier.problem.limits)?.into_iter();
        Ok(results.filter(|it| it.verdict == Verdict::Ac).map(|it| it.name).collect())
    };
    let namespace = |text: &str| {
        let declaration = language.quirks().namespace_declaration.and_then(|find| find(text));
        format!("{}\n", declaration.unwrap_or_default())
    };
    let without_code = passed(&tests, &namespace)?;
    let mut careless = tests.clone();
    careless.retain(|case| !without_code.contains(&case.name));
    for how in [Hollow::Arbitrary, Hollow::Blank, Hollow::Crash] {
        let passed = passed(&careless, &|text| hollowed(language, text, how))?;
        careless.retain(|case| passed.contains(&case.name) != (how == Hollow::Crash));
    }
    let careless = HashSet::<_>::from_iter(careless.iter().map(|case| &case.name));
    tests.retain(|case| without_code.contains(&case.name) || careless.contains(&case.name));
    Ok(tests)
}

/// `program`, with a changed copy in `folder` of each of its sources.
fn changed(
    program: &Program,
    language: &Language,
    folder: &Path,
    change: &dyn Fn(&str) -> String,
) -> Result<Program> {
    let mut program = program.settled(None);
    let (ProgramKind::Sources { files, .. } | ProgramKind::Cargo { files, .. }) = &mut program.kind
    else {
        return Err(Error::new("the reference has no sources"));
    };
    for (index, file) in files.iter_mut().filter(|it| language.is_code(&it.name)).enumerate() {
        let path = folder.join(index.to_string());
        fs::write(&path, change(&text::read(&file.path, 16 * MIB)?)).at("write", &path)?;
        file.path = path;
    }
    Ok(program)
}
