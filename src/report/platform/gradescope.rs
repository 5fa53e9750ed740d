//! Gradescope's results.json.

use serde_json::{Value, json};

use super::scored_test::{self, ScoredTest};
use crate::report::wording::{self, Total};
use crate::report::{arithmetic, plain};
use crate::results::{Grade, ProgramResult, Redacted, Report};
use crate::text;
use crate::units::Points;
use crate::verdict::Verdict;

/// Gradescope shows every test on one page.
const MAX_SINGLE_TESTS: usize = 500;

pub fn gradescope(report: &Redacted<Report>) -> Value {
    let total = Total::of(&report.results);
    // A hidden test would hide the total too, so all are visible, and hold nothing that is secret.
    let public = |result: &ProgramResult| result.clone().redact(false);
    let mut document =
        json!({"output_format": "text", "visibility": "visible", "stdout_visibility": "hidden"});
    let Some(score) = total.score else {
        // Gradescope would add up any tests to a grade. With neither those nor a score, it takes
        // the run for a failure of the autograder's.
        let screens = report.results.iter().map(|result| plain::program(&public(result)));
        let screens = screens.collect::<Vec<_>>().join("\n");
        document["output"] = format!("{}\n\n{screens}", wording::NOT_A_ZERO).into();
        return document;
    };
    let (assignment, lateness) = (report.assignment.as_ref(), report.lateness.as_ref());
    let grade = Grade::before_penalty(&report.results).penalised(assignment, lateness);
    let deadline = assignment.zip(lateness).map(|(it, late)| arithmetic::deadline(it, late, grade));
    let (deadline, earned) = (deadline.unwrap_or_default(), grade.total.unwrap_or(score));
    let lines =
        report.results.iter().flat_map(lines_of).chain(total.caveats()).chain(deadline.clone());
    // With a line of its own for the penalty, the tests still add up to the score.
    let penalty = (earned < score).then(|| {
        json!({
            "name": "Late penalty",
            "score": earned - score,
            "max_score": 0,
            "status": "failed",
            "output": deadline.join("\n"),
            "visibility": "visible",
        })
    });
    let lines: Vec<_> = lines.map(|line| text::safe(&line).into_owned()).collect();
    let tests_of = |result: &ProgramResult| {
        let (shown, mut problems) = (public(result), report.problems.iter());
        let mut tests = scored_tests(&shown);
        if problems.any(|it| it.id == result.problem && it.framework.is_some()) {
            tests.extend(single_tests(&shown));
        }
        tests.extend(revealed_tests(result));
        tests
    };
    document["score"] = json!(earned);
    document["output"] = lines.join("\n").into();
    document["tests"] = report.results.iter().flat_map(tests_of).chain(penalty).collect();
    document
}

/// The headline of a result. Beside cases, its message is a remark on the score, such as that time
/// ran out for some of them.
fn lines_of(result: &ProgramResult) -> impl Iterator<Item = String> {
    let remarks = result.trimmed_message().lines().filter(|_| !result.cases.is_empty());
    [wording::headline(result)].into_iter().chain(remarks.map(str::to_owned))
}

fn scored_tests(result: &Redacted<ProgramResult>) -> Vec<Value> {
    let mut tests = scored_test::of(result);
    // Scores have two decimals, so they are shared out in hundredths.
    scored_test::round(&mut tests, result.score.unwrap_or_default(), result.max_score, 100.0);
    let to_json = |test: &ScoredTest| {
        json!({
            "name": test.name,
            "score": Points::round(test.score),
            "max_score": Points::round(test.max_score),
            "status": if test.passed { "passed" } else { "failed" },
            "output": test.output,
            "visibility": "visible",
        })
    };
    tests.iter().map(to_json).collect()
}

/// A line for each case of a problem with unit tests. Its points are in its group's line.
fn single_tests(result: &Redacted<ProgramResult>) -> impl Iterator<Item = Value> {
    result.cases.iter().take(MAX_SINGLE_TESTS).map(|case| {
        let passed = case.verdict == Verdict::Ac;
        let output = match case.detail {
            Some(_) => plain::case(case),
            None if passed => String::new(),
            None => text::safe(&wording::named_reason(case)).into_owned(),
        };
        json!({
            "name": text::safe(&format!("{}: {}", result.problem, case.name)),
            "status": if passed { "passed" } else { "failed" },
            "output": output,
            "visibility": "visible",
        })
    })
}

/// A test for each hidden failure that `--reveal` left in. The staff see it at once, and students
/// once grades are published.
fn revealed_tests(result: &ProgramResult) -> impl Iterator<Item = Value> {
    result.failures().filter(|case| case.hidden && case.summary.is_some()).map(|case| {
        json!({
            "name": text::safe(&format!("{}: {}", result.problem, case.name)),
            "score": 0,
            "max_score": 0,
            "status": "failed",
            "output": plain::case(case),
            "visibility": "after_published",
        })
    })
}
