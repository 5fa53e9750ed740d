//! What an export holds of a problem's unit tests: their list, which stands in for the reference.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::engine::Options;
use crate::error::{Error, Result};
use crate::grading::list_tests;
use crate::layout;
use crate::load::Course;
use crate::model::{Problem, TestListing};

/// The problems with these ids, each with its tests. An export without their list could judge nothing.
pub fn load_listed(course: &Course, ids: &[String]) -> Result<Vec<Problem>> {
    let mut problems = course.load(ids)?;
    list_tests(course, &mut problems, Options::default())?;
    Error::all(problems.iter().filter_map(Problem::why_unlisted).cloned().collect())
        .map(|()| problems)
}

/// Whether a solution's file of this name is a test, or a setting of the framework, and not code.
pub fn is_left_out(problem: &Problem, name: &Path) -> bool {
    let is_wanted = problem.submit.iter().any(|it| it.literal() == Some(name));
    let mut tests = problem.tests.iter().filter(|_| !is_wanted);
    tests.any(|it| name.starts_with(layout::TESTS) || it.framework.is_left_out(name))
}

/// The text of the list, with just the test files of which `problem` still has a case.
pub fn list(problem: &Problem) -> Result<Option<String>> {
    let Some(TestListing::Known(list)) = problem.tests.as_ref().map(|it| &it.listing) else {
        return Ok(None);
    };
    let units = problem.cases.iter().filter_map(|case| case.test.unit());
    let kept = HashSet::<_>::from_iter(units.map(|unit| &unit.file.name));
    let files = BTreeMap::from_iter(list.iter().filter(|(name, _)| kept.contains(name)));
    let files = serde_json::to_value(files)
        .map_err(|why| Error::new(format!("cannot list the tests of {}", problem.id)).cause(why))?;
    Ok(Some(format!("{:#}\n", json!({ "files": files }))))
}

/// The `weights` that give the tests of `problem` their shares, and that name no other test.
pub fn weights(problem: &Problem) -> BTreeMap<String, f64> {
    let mut weights = BTreeMap::new();
    let Some(tests) = &problem.tests else { return weights };
    let TestListing::Known(list) = &tests.listing else { return weights };
    for case in problem.cases.iter().filter(|case| !case.test.is_derived()) {
        let listed = case.test.unit().and_then(|unit| {
            list.get(&unit.file.name)?.tests.iter().find(|test| test.id == unit.id)
        });
        let Some((glob, weight)) = listed.and_then(|it| tests.weight_of(&case.name, it)) else {
            continue;
        };
        // Between braces, a hidden test may be named beside this one.
        let own = || globset::escape(&case.name.replace('\\', "\\\\"));
        weights.insert(if glob.contains('{') { own() } else { glob.clone() }, *weight);
    }
    weights
}

/// What the student's code is called if it is a single file with this extension.
pub fn name_of_only_file(problem: &Problem, extension: &str) -> Option<PathBuf> {
    let forms = problem.tests.iter().flat_map(|tests| &tests.forms);
    let named = Some(&problem.submit).filter(|it| it.len() == 1);
    let mut endings = forms.chain(named).filter_map(|form| {
        let first = form.first()?;
        first.literal().map(Path::to_owned).or(first.ending())
    });
    endings.find(|name| {
        name.extension().is_some_and(|it| it == extension) && !name.to_string_lossy().contains('*')
    })
}
