//! What is said of a program as a whole: its hint, and the warnings about its code.

use super::failure::write_lines;
use super::style::{ACCENT, DIM, PLAIN, WARNING};
use super::{Page, Styled};
use crate::report::wording;
use crate::results::ProgramResult;

pub fn write(page: &mut Page, result: &ProgramResult) {
    if let Some(hint) = result.own_hint() {
        page.blank_line();
        page.prose(Styled::new("  Hint: ", ACCENT.bold()), &hint.text, PLAIN);
    }
    if !result.warnings.is_empty() {
        page.heading(Styled::new(wording::WARNINGS, WARNING.bold()));
    }
    for (index, warning) in result.warnings.iter().enumerate() {
        if index > 0 {
            page.blank_line();
        }
        page.prose("  ", &warning.text, PLAIN);
        if let Some(source) = &warning.source {
            page.line(Styled::new(format!("    {}", wording::location(source)), DIM));
            write_lines(page, &wording::line_alone(source), WARNING);
        }
    }
}
