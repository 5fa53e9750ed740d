//! One program's result, as it stands in every page.

use std::collections::{HashMap, HashSet};

use askama::Template;

use super::marks::MarkView;
use super::prose::prose;
use super::source::SourceView;
use super::style::{percent, tone};
use crate::report::{arithmetic, wording};
use crate::results::{CaseResult, CaseText, Detail, Hint, ProblemInfo, ProgramResult, StudentInfo};
use crate::text::Excerpt;
use crate::units::show_size;
use crate::verdict::Verdict;

/// After a failure, a list of up to this many cases starts open.
const MAX_OPEN_CASES: usize = 25;

/// The HTML of one program's result.
#[derive(Template)]
#[template(path = "program.html")]
pub struct ProgramView<'a> {
    pub result: &'a ProgramResult,
    /// The problem's name.
    pub name: &'a str,
    /// In the index, the address of each failure's part, by the name of its case.
    pub parts: HashMap<&'a str, String>,
    /// In the index, whose program it is. Only then is what the staff alone may see shown.
    staff: Option<&'a StudentInfo>,
    marks: Vec<MarkView<'a>>,
}

/// What a failure's heading opens to.
enum Body<'a> {
    Inline(FailureView<'a>),
    Part(&'a str),
}

/// The evidence on one failure.
#[derive(Template)]
#[template(path = "failure.html")]
pub struct FailureView<'a> {
    pub case: &'a CaseResult,
    pub detail: &'a Detail,
    pub shared: Option<&'a CaseParts<'a>>,
}

/// In the index, the texts of a case with the address of each.
pub struct CaseParts<'a> {
    pub text: &'a CaseText,
    pub input: String,
    pub expected: Vec<String>,
}

/// The numbered lines of a text.
#[derive(Template)]
#[template(ext = "html", source = r#"{% let text = self.0 %}{% include "excerpt.html" %}"#)]
pub struct ExcerptView<'a>(pub &'a Excerpt);

impl FailureView<'_> {
    /// Whether the failure itself says nothing of what was expected, as after a crash.
    fn lacks_expectation(&self) -> bool {
        let Detail { diff, answer, mismatches, .. } = self.detail;
        diff.is_none() && answer.is_none() && mismatches.iter().all(|it| it.diff.is_none())
    }
}

impl<'a> ProgramView<'a> {
    pub fn new(
        result: &'a ProgramResult,
        problems: &'a [ProblemInfo],
        staff: Option<&'a StudentInfo>,
    ) -> Self {
        let place = problems.iter().position(|problem| problem.id == result.problem);
        let name = place.map_or(&result.problem, |place| &problems[place].name);
        let marks = MarkView::all(result, place.unwrap_or_default(), staff.is_some());
        Self { result, name, parts: HashMap::new(), staff, marks }
    }

    fn sources(&self) -> Vec<SourceView<'_>> {
        SourceView::all(self.result, &self.marks, self.staff.is_some())
    }

    /// The staff see an excusal among the marks, and are not the ones who are excused.
    fn sum_of_marks(&self) -> Option<String> {
        arithmetic::problem(self.result).filter(|_| !self.result.excused || self.staff.is_none())
    }

    /// For the staff, the notes on the whole submission, where they may explain why nothing was judged.
    fn submission_notes(&self) -> Vec<String> {
        let is_unjudged = matches!(self.result.verdict, Verdict::Je | Verdict::Missing);
        self.staff.filter(|_| is_unjudged).map(wording::student_notes).unwrap_or_default()
    }

    /// For the staff, the table of marks that would give a score to a program without one.
    fn settling_table(&self) -> Option<String> {
        let student = self.staff.filter(|_| self.result.is_unscored())?;
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(["student", "problem", "score"]).ok()?;
        table.write_record([&student.id, &self.result.problem, "POINTS"]).ok()?;
        String::from_utf8(table.into_inner().ok()?).ok()
    }

    /// The failures that have details, beginning with the one that every writer shows.
    fn detailed_failures(&self) -> impl Iterator<Item = (&CaseResult, Body<'_>)> {
        let inline = |case: &'a CaseResult| {
            let detail = case.detail.as_deref()?;
            Some((case, Body::Inline(FailureView { case, detail, shared: None })))
        };
        let any = move |case: &'a CaseResult| match self.parts.get(case.name.as_str()) {
            Some(address) => Some((case, Body::Part(address))),
            None => inline(case),
        };
        let shown = self.result.shown_failure();
        let others = self.result.failures().filter(move |&case| Some(case) != shown);
        let shrunk = self.result.shrunk_failure().and_then(inline);
        shown.and_then(any).into_iter().chain(shrunk).chain(others.filter_map(any))
    }

    /// Each case with its hint, unless a hint of that kind is already on the page.
    fn cases(&self) -> impl Iterator<Item = (&CaseResult, Option<&Hint>)> {
        let given = self.detailed_failures().filter_map(|(case, _)| case.hint.as_ref());
        let mut kinds: HashSet<_> = given.chain(&self.result.hint).map(|hint| hint.kind).collect();
        let cases = self.result.cases.iter();
        cases.map(move |case| (case, case.hint.as_ref().filter(|hint| kinds.insert(hint.kind))))
    }
}
