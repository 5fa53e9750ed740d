//! Tries a handout's checkers, which go out without the files that they do not seem to need.

use std::collections::BTreeSet;
use std::slice::from_ref;

use super::bundle::Bundle;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::grading::{Controls, Grader, Step};
use crate::load::Course;
use crate::model::Problem;
use crate::verdict::Verdict::{Ac, Je, Wa};

/// Fails if the copy in `bundle` of one of `originals` rejects what that accepts from a solution.
pub fn compare(course: &Course, bundle: &Bundle, originals: &[Problem]) -> Result<()> {
    if originals.is_empty() {
        return Ok(());
    }
    let staged = bundle.stage(&std::env::temp_dir())?;
    let handout = Course::at(staged.path())?;
    let engine = Grader::open(course, Options::default(), &[])?.engine;
    let mut errors = Vec::new();
    for original in originals {
        let copy = handout.load(from_ref(&original.id))?.remove(0);
        let steps = BTreeSet::from_iter((0..original.cases.len()).map(Step::Case));
        let (here, there) = (Controls::of(&engine, original), Controls::of(&engine, &copy));
        let passes = here.programs.iter().find_map(|program| {
            let mut results = here.run(program, steps.clone());
            results.retain(|_, result| result.verdict == Ac);
            (!results.is_empty()).then(|| there.run(program, results.into_keys().collect()))
        });
        let failed = passes.into_iter().flatten().find(|(_, it)| matches!(it.verdict, Wa | Je));
        errors.extend(failed.and_then(|(step, _)| step.case_name(original)).map(|case| {
            Error::new(format!("the checker of {} does not work in the handout", original.id))
                .cause(format!("it accepts a solution on {case} only with files that stay behind"))
                .hint("a file goes out if the checker's code has its whole name; name those that it needs and that are no secret")
        }));
    }
    Error::all(errors)
}
