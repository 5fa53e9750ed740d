//! Pages that need nothing but themselves: a student's feedback, and the index of a class.

mod chunks;
mod clusters;
mod grid;
mod index;
mod marks;
mod overview;
mod parts;
mod program;
mod prose;
mod review;
mod same_output;
mod similar;
mod source;
mod statistics;
mod style;
mod url;

use std::io::{self, Write};

use askama::Template;

use super::feedback::Feedback;
use super::wording;
use crate::results::{Redacted, Report};
use program::ProgramView;
use style::{STYLE, tone};

#[derive(Template)]
#[template(path = "feedback.html")]
struct FeedbackPage<'a> {
    feedback: &'a Feedback<'a>,
    programs: Vec<ProgramView<'a>>,
}

pub fn feedback(to: &mut dyn Write, feedback: &Feedback) -> io::Result<()> {
    let programs = feedback.results.iter().map(|it| ProgramView::new(it, feedback.problems, None));
    FeedbackPage { feedback, programs: programs.collect() }.write_into(to)
}

/// Writes the index of a results folder, which leads to the feedback files beside it.
pub fn index(to: &mut dyn Write, report: &Report) -> io::Result<()> {
    index::write(to, report, true)
}

/// Writes `--report html`: the index for a class, or else the feedback page.
pub fn write(to: &mut dyn Write, report: &Redacted<Report>) -> io::Result<()> {
    match report.students.is_empty() {
        true => feedback(to, &Feedback::for_run(report)),
        false => index::write(to, report, false),
    }
}
