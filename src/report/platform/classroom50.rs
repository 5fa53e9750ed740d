//! Classroom 50's result.json.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::parts;
use crate::report::wording::Total;
use crate::results::{Redacted, Report};

/// The file cannot say "no score", so for a `JE` there is none. `variable` reads the environment,
/// in which the platform's runner names the submission.
pub fn document(
    report: &Redacted<Report>,
    variable: impl Fn(&str) -> Option<String>,
    now: SystemTime,
) -> Option<Value> {
    let total = Total::of(&report.results);
    let parts: Vec<_> = report.programs().flat_map(|result| parts::of(&result)).collect();
    let points = parts::in_units(&parts, total.score?, total.most, 1.0);
    let test = |(part, (score, most)): (&parts::Part, &(u64, u64))| {
        json!({
            "test-name": part.name,
            "passed": part.passed,
            "score": score,
            "max-score": most,
            "output": part.output,
        })
    };
    let given = |name| variable(name).unwrap_or_default();
    Some(json!({
        "schema": "classroom50/result/v1",
        "classroom": given("CLASSROOM"),
        "assignment": given("ASSIGNMENT"),
        "submission": given("SUBMISSION_TAG"),
        "commit": given("COMMIT_URL"),
        "release": given("RELEASE_URL"),
        "review": variable("REVIEW_URL").unwrap_or_else(|| given("COMMIT_URL")),
        "datetime": humantime::format_rfc3339_seconds(now).to_string(),
        "score": points.iter().map(|(score, _)| score).sum::<u64>(),
        "max-score": points.iter().map(|(_, most)| most).sum::<u64>(),
        "tests": parts.iter().zip(&points).map(test).collect::<Value>(),
    }))
}
