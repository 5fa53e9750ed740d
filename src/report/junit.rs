//! JUnit XML, as Jenkins's schema allows it and as GitLab shows it: a suite for each program.

use std::collections::HashMap;
use std::io::{self, Write};

use askama::Template;

use super::{plain, wording};
use crate::author::verify::{Judged, Severity, Verification};
use crate::results::{CaseResult, ProgramResult, Redacted, Report};
use crate::text::count;
use crate::verdict::Verdict;

#[derive(Template)]
#[template(path = "junit.xml", whitespace = "preserve")]
struct Document<'a> {
    name: &'a str,
    suites: Vec<Suite>,
}

struct Suite {
    name: String,
    properties: Vec<(&'static str, String)>,
    tests: Vec<Test>,
}

struct Test {
    name: String,
    seconds: Option<f64>,
    verdict: Verdict,
    /// Jenkins shows the message first; GitLab shows the text alone.
    message: String,
    text: String,
}

pub fn write(to: &mut dyn Write, report: &Redacted<Report>) -> io::Result<()> {
    // Of tests with the same names GitLab keeps only the first.
    let mut seen = HashMap::<String, usize>::new();
    let mut suites: Vec<_> = report.programs().map(|result| Suite::of(&result)).collect();
    for suite in &mut suites {
        let times = seen.entry(suite.name.clone()).and_modify(|times| *times += 1).or_insert(1);
        if *times > 1 {
            suite.name += &format!(" ({times})");
        }
    }
    Document { name: wording::title(report), suites }.write_into(to)
}

/// Of `judge verify`: a solution passes by getting its declared verdict, whichever that is.
/// Findings may quote a hidden case, so they are only counted unless the user asked to `reveal`.
pub fn write_verified(to: &mut dyn Write, all: &[Verification], reveal: bool) -> io::Result<()> {
    let suite = |found: &Verification| {
        let solutions = found.solutions.iter().map(Test::of_solution);
        let tests = [Test::of_findings(found, reveal)].into_iter().chain(solutions).collect();
        Suite { name: found.problem.replace('.', "_"), properties: Vec::new(), tests }
    };
    Document { name: "judge verify", suites: all.iter().map(suite).collect() }.write_into(to)
}

impl Document<'_> {
    fn sum(&self, element: &str) -> usize {
        self.suites.iter().map(|suite| suite.count(element)).sum()
    }
}

impl Suite {
    fn of(result: &Redacted<ProgramResult>) -> Self {
        // Jenkins makes a package of what comes before the last dot.
        let problem = result.problem.replace('.', "_");
        let student = result.student.as_ref().map(|student| format!("{student}."));
        let properties = [
            ("verdict", Some(result.verdict.to_string())),
            ("score", result.score.map(|score| score.to_string())),
            ("max_score", Some(result.max_score.to_string())),
            ("program", result.program.clone()),
        ];
        let mut tests: Vec<_> = result.cases.iter().map(Test::of_case).collect();
        // No tests would read as no failures.
        if tests.is_empty() {
            tests.push(Test::of_program(result));
        }
        Self {
            name: student.unwrap_or_default() + &problem,
            properties: properties.into_iter().filter_map(|(key, it)| Some((key, it?))).collect(),
            tests,
        }
    }

    /// Of the tests that have this element.
    fn count(&self, element: &str) -> usize {
        let has = |test: &&Test| element == "testcase" || test.element() == Some(element);
        self.tests.iter().filter(has).count()
    }

    fn seconds(&self) -> f64 {
        self.tests.iter().filter_map(|test| test.seconds).fold(0.0, |sum, more| sum + more)
    }
}

impl Test {
    fn of_case(case: &CaseResult) -> Self {
        let message = wording::reason(case);
        let is_explained = case.verdict.is_failure() && case.summary.is_some();
        Self {
            name: case.name.clone(),
            seconds: case.cpu_ms.map(|ms| ms / 1000.0),
            verdict: case.verdict,
            text: if is_explained { plain::case(case) } else { message.clone() },
            message,
        }
    }

    fn of_program(result: &Redacted<ProgramResult>) -> Self {
        Self {
            name: if result.verdict == Verdict::Ce { "build" } else { "program" }.into(),
            seconds: None,
            verdict: result.verdict,
            message: wording::outcome(result),
            text: plain::program(result),
        }
    }

    fn of_solution(solution: &Judged) -> Self {
        let verdict = match solution.as_declared {
            _ if solution.result.verdict == Verdict::Je => Verdict::Je,
            Some(true) => Verdict::Ac,
            Some(false) => Verdict::Wa,
            None => Verdict::Skip,
        };
        let declared = solution.declared.as_deref().unwrap_or("nothing");
        let message = format!("declared {declared}, got {}", solution.result.verdict);
        Self { name: solution.name.clone(), seconds: None, verdict, text: message.clone(), message }
    }

    fn of_findings(found: &Verification, reveal: bool) -> Self {
        let verdict = match found.worst() {
            None | Some(Severity::Warning) => Verdict::Ac,
            Some(Severity::Error) => Verdict::Wa,
            Some(Severity::Fault) => Verdict::Je,
        };
        let errors = found.findings.iter().filter(|it| it.severity != Severity::Warning);
        let errors: Vec<_> = errors.map(|it| it.message.as_str()).collect();
        let message = format!("{}; `judge verify` prints them", count(errors.len(), "error"));
        let text = if reveal { errors.join("\n") } else { message.clone() };
        Self { name: "all checks".into(), seconds: None, verdict, message, text }
    }

    fn element(&self) -> Option<&'static str> {
        match self.verdict {
            Verdict::Ac => None,
            Verdict::Skip => Some("skipped"),
            Verdict::Je => Some("error"),
            _ => Some("failure"),
        }
    }
}
