//! Classroom 50's result.json.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::scored_test::{self, ScoredTest};
use crate::report::wording::Total;
use crate::results::{Redacted, Report};

/// The file cannot say "no score", so for a `JE` there is none. `variable` reads the environment,
/// in which the platform's runner names the submission.
pub fn classroom50(
    report: &Redacted<Report>,
    variable: impl Fn(&str) -> Option<String>,
    now: SystemTime,
) -> Option<Value> {
    let total = Total::of(&report.results);
    let mut tests: Vec<_> = report.programs().flat_map(|result| scored_test::of(&result)).collect();
    scored_test::round(&mut tests, total.score?, total.max_score, 1.0);
    let to_json = |test: &ScoredTest| {
        json!({
            "test-name": test.name,
            "passed": test.passed,
            "score": test.score as u64,
            "max-score": test.max_score as u64,
            "output": test.output,
        })
    };
    let or_empty = |name| variable(name).unwrap_or_default();
    Some(json!({
        "schema": "classroom50/result/v1",
        "classroom": or_empty("CLASSROOM"),
        "assignment": or_empty("ASSIGNMENT"),
        "submission": or_empty("SUBMISSION_TAG"),
        "commit": or_empty("COMMIT_URL"),
        "release": or_empty("RELEASE_URL"),
        "review": variable("REVIEW_URL").unwrap_or_else(|| or_empty("COMMIT_URL")),
        "datetime": humantime::format_rfc3339_seconds(now).to_string(),
        "score": tests.iter().map(|test| test.score as u64).sum::<u64>(),
        "max-score": tests.iter().map(|test| test.max_score as u64).sum::<u64>(),
        "tests": tests.iter().map(to_json).collect::<Value>(),
    }))
}
