//! Gradescope's results.json.

use serde_json::{Value, json};

use super::parts;
use crate::report::plain;
use crate::report::wording::{self, Total};
use crate::results::{ProgramResult, Redacted, Report};
use crate::text;
use crate::units::Points;

pub fn document(report: &Redacted<Report>) -> Value {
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
    let lines = report.results.iter().map(wording::headline).chain(total.left_out());
    let lines: Vec<_> = lines.map(|line| text::safe(&line).into_owned()).collect();
    let tests =
        report.results.iter().flat_map(|it| scored(&public(it)).into_iter().chain(revealed(it)));
    document["score"] = json!(score);
    document["output"] = lines.join("\n").into();
    document["tests"] = tests.collect();
    document
}

fn scored(result: &Redacted<ProgramResult>) -> Vec<Value> {
    let parts = parts::of(result);
    let cents = parts::in_units(&parts, result.score.unwrap_or_default(), result.max_score, 100.0);
    let points = |cents| Points::round(cents as f64 / 100.0);
    let test = |(part, (score, most)): (&parts::Part, _)| {
        json!({
            "name": part.name,
            "score": points(score),
            "max_score": points(most),
            "status": if part.passed { "passed" } else { "failed" },
            "output": part.output,
            "visibility": "visible",
        })
    };
    parts.iter().zip(cents).map(test).collect()
}

/// What `--reveal` left of hidden failures: for the staff at once, for students with their grades.
fn revealed(result: &ProgramResult) -> impl Iterator<Item = Value> {
    let failed = result.cases.iter().filter(|case| case.hidden && case.verdict.is_failure());
    failed.filter(|case| case.summary.is_some()).map(|case| {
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
