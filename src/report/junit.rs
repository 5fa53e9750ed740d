//! JUnit XML, as Jenkins's schema allows it and as GitLab shows it: a suite for each program.

use std::collections::HashMap;
use std::io::{self, Write};

use askama::Template;

use super::{plain, wording};
use crate::results::verification::{Severity, SolutionRun, Verification};
use crate::results::{CaseResult, ProgramResult, Redacted, Report};
use crate::text::count;
use crate::verdict::Verdict;

#[derive(Template)]
#[template(path = "junit.xml", whitespace = "preserve")]
struct JunitDocument<'a> {
    name: &'a str,
    suites: Vec<TestSuite>,
}

struct TestSuite {
    name: String,
    properties: Vec<(&'static str, String)>,
    tests: Vec<TestCase>,
}

struct TestCase {
    name: String,
    seconds: Option<f64>,
    verdict: Verdict,
    /// Jenkins shows the message first; GitLab shows the text alone.
    message: String,
    text: String,
    /// What is said of the whole program, which one of its tests carries.
    remarks: String,
}

pub fn write(to: &mut dyn Write, report: &Redacted<Report>) -> io::Result<()> {
    // Of tests with the same names GitLab keeps only the first.
    let mut seen = HashMap::<String, usize>::new();
    let mut suites: Vec<_> = report.programs().map(|result| TestSuite::of(&result)).collect();
    for suite in &mut suites {
        let times = seen.entry(suite.name.clone()).and_modify(|times| *times += 1).or_insert(1);
        if *times > 1 {
            suite.name += &format!(" ({times})");
        }
    }
    JunitDocument { name: wording::title(report), suites }.write_into(to)
}

/// Writes what `judge verify` found, in which a solution passes by getting its declared verdict.
/// Findings may quote a hidden case, so they are only counted unless the user asked to `reveal`.
pub fn write_verified(to: &mut dyn Write, all: &[Verification], reveal: bool) -> io::Result<()> {
    let suite = |verification: &Verification| {
        let solutions = verification.solutions.iter().map(TestCase::of_solution);
        let tests =
            [TestCase::of_findings(verification, reveal)].into_iter().chain(solutions).collect();
        TestSuite { name: verification.problem.replace('.', "_"), properties: Vec::new(), tests }
    };
    let suites = all.iter().map(suite).collect();
    JunitDocument { name: "judge verify", suites }.write_into(to)
}

impl JunitDocument<'_> {
    fn count(&self, element: &str) -> usize {
        self.suites.iter().map(|suite| suite.count(element)).sum()
    }
}

impl TestSuite {
    fn of(result: &Redacted<ProgramResult>) -> Self {
        // Jenkins makes a package of what comes before the last dot.
        let problem = result.problem.replace('.', "_");
        let name = result.student.as_ref().map_or(problem.clone(), |id| format!("{id}.{problem}"));
        let properties = [
            ("verdict", Some(result.verdict.to_string())),
            ("score", result.score.map(|score| score.to_string())),
            ("max_score", Some(result.max_score.to_string())),
            ("program", result.program.clone()),
        ];
        let properties = properties.into_iter().filter_map(|(key, value)| Some((key, value?)));
        let mut tests: Vec<_> = result.cases.iter().map(TestCase::of_case).collect();
        let shown = result.main_failure().or(result.cases.first());
        if let Some(test) =
            tests.iter_mut().find(|it| shown.is_some_and(|case| case.name == it.name))
        {
            test.remarks = plain::remarks(result);
        }
        // No tests would read as no failures.
        if tests.is_empty() {
            tests.push(TestCase::of_program(result));
        }
        Self { name, properties: properties.collect(), tests }
    }

    /// How many of the tests are or have this XML element.
    fn count(&self, element: &str) -> usize {
        let is_counted = |it: &&TestCase| element == "testcase" || it.element() == Some(element);
        self.tests.iter().filter(is_counted).count()
    }

    fn seconds(&self) -> f64 {
        self.tests.iter().filter_map(|test| test.seconds).fold(0.0, |sum, more| sum + more)
    }
}

impl TestCase {
    fn new(name: &str, verdict: Verdict, message: String, text: String) -> Self {
        Self { name: name.into(), seconds: None, verdict, message, text, remarks: String::new() }
    }

    fn of_case(case: &CaseResult) -> Self {
        let message = wording::reason(case);
        let is_explained = case.verdict.is_failure() && case.summary.is_some();
        let text = if is_explained { plain::case(case) } else { message.clone() };
        let seconds = case.cpu_ms.map(|ms| ms / 1000.0);
        Self { seconds, ..Self::new(&case.name, case.verdict, message, text) }
    }

    fn of_program(result: &Redacted<ProgramResult>) -> Self {
        let name = if result.verdict == Verdict::Ce { "build" } else { "program" };
        Self::new(name, result.verdict, wording::outcome(result), plain::program(result))
    }

    fn of_solution(solution: &SolutionRun) -> Self {
        let verdict = match solution.as_declared {
            _ if solution.result.verdict == Verdict::Je => Verdict::Je,
            Some(true) => Verdict::Ac,
            Some(false) => Verdict::Wa,
            None => Verdict::Skip,
        };
        let declared = solution.declared.as_deref().unwrap_or("nothing");
        let message = format!("declared {declared}, got {}", solution.result.verdict);
        Self::new(&solution.name, verdict, message.clone(), message)
    }

    fn of_findings(verification: &Verification, reveal: bool) -> Self {
        let verdict = match verification.worst() {
            None | Some(Severity::Warning) => Verdict::Ac,
            Some(Severity::Error) => Verdict::Wa,
            Some(Severity::Fault) => Verdict::Je,
        };
        let errors = verification.findings.iter().filter(|it| it.severity != Severity::Warning);
        let errors: Vec<_> = errors.map(|finding| finding.message.as_str()).collect();
        let message = format!("{}; `judge verify` prints them", count(errors.len(), "error"));
        let text = if reveal { errors.join("\n") } else { message.clone() };
        Self::new("all checks", verdict, message, text)
    }

    /// The XML element that marks a test which did not pass.
    fn element(&self) -> Option<&'static str> {
        match self.verdict {
            Verdict::Ac => None,
            Verdict::Skip => Some("skipped"),
            Verdict::Je => Some("error"),
            _ => Some("failure"),
        }
    }
}
