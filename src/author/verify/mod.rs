//! Checks that a problem can be trusted, and collects all that is wrong with it.

mod checker;
mod inputs;
mod requirements;
mod solutions;
mod timing;
mod unit;
mod verifier;

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::grading::Grader;
use crate::load::Course;
use crate::model::Problem;
use crate::results::verification::Verification;
use verifier::Verifier;

/// How often [`verify`] reports a step, at most.
pub const STEPS: u64 = 5;

/// `grader` must not reuse stored results. `on_step` is told what is checked next.
pub fn verify(grader: &Grader, problem: &Problem, on_step: &dyn Fn(&str)) -> Verification {
    on_step("inputs");
    let mut verifier = Verifier::new(grader, problem);
    if !unit::check_list(&mut verifier) {
        return Verification { cases: 0, unit_tests: 0, inputs: 0, ..verifier.found };
    }
    inputs::check(&mut verifier);
    on_step("checker");
    if checker::check(&mut verifier) {
        on_step("solutions");
        // These come before the other runs, so that an output that follows the clock can change.
        let outputs = solutions::reference_outputs(&verifier);
        let bounds = solutions::check(&mut verifier);
        on_step("time limit");
        timing::check(&mut verifier, &bounds);
        solutions::check_repeatability(&mut verifier, outputs);
        on_step("unit tests");
        unit::check_strength(&mut verifier);
    }
    verifier.found.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    verifier.found
}

/// Each course that `names` lead to, with the ids of its problems that they name. Without names,
/// that is every problem of the course.
pub fn targets(names: &[PathBuf], problems: Option<&Path>) -> Result<Vec<(Course, Vec<String>)>> {
    let mut targets: Vec<(Course, Vec<String>)> = Vec::new();
    for name in names {
        let (course, id) = Course::locate(name, problems)?;
        let ids = course.chosen(&[id])?;
        match targets.iter_mut().find(|(known, _)| known.dirs().eq(course.dirs())) {
            Some((_, known)) if known.contains(&ids[0]) => {}
            Some((_, known)) => known.extend(ids),
            None => targets.push((course, ids)),
        }
    }
    if targets.is_empty() {
        let course = Course::find(problems)?;
        let ids = course.chosen(&[])?;
        targets.push((course, ids));
    }
    Ok(targets)
}
