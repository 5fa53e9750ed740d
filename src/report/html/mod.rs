//! Pages that need nothing but themselves: a student's feedback, and the index of a class.

mod index;
mod patterns;
mod program;
mod statistics;

use std::io::{self, Write};

use askama::Template;

use super::feedback::Feedback;
use crate::results::{Redacted, Report};
pub use index::write as index;
use program::Program;

const STYLE: &str = include_str!("page.css");

#[derive(Template)]
#[template(path = "feedback.html")]
struct Page<'a> {
    feedback: &'a Feedback<'a>,
    programs: Vec<Program<'a>>,
}

pub fn feedback(to: &mut dyn Write, feedback: &Feedback) -> io::Result<()> {
    let programs = feedback.results.iter().map(|result| Program::new(result, feedback.problems));
    Page { feedback, programs: programs.collect() }.write_into(to)
}

/// `--report html`: the page that suits the report.
pub fn write(to: &mut dyn Write, report: &Redacted<Report>) -> io::Result<()> {
    match report.students.is_empty() {
        true => feedback(to, &Feedback::for_run(report)),
        false => index(to, report),
    }
}
