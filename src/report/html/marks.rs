//! The markers' scores and comments on one program, as a page lists them.

use std::fmt;

use crate::report::arithmetic;
use crate::results::{Mark, ProgramResult};
use crate::text::shorten;

/// A comment that stands beside its line is cut to this length in the list above.
const MAX_REPEATED_CHARS: usize = 100;

pub struct MarkView<'a> {
    /// Such as `design: 8/10`. A plain comment has none.
    pub effect: String,
    /// The effect, and where the comment points.
    pub title: String,
    pub feedback: &'a str,
    pub place: Option<Place>,
    /// The note and the row, in the staff's page alone.
    pub private: Option<(&'a str, &'a str)>,
}

/// A line of a source that the page shows. It displays as that line's id in the page.
pub struct Place {
    problem: usize,
    pub file: usize,
    pub line: usize,
}

impl<'a> MarkView<'a> {
    /// `problem` is the place of the result's problem in the report.
    pub fn all(result: &'a ProgramResult, problem: usize, is_staff: bool) -> Vec<Self> {
        let place = |mark| {
            let (source, line) = result.place_of(mark).filter(|(_, line)| *line > 0)?;
            let file = result.sources.iter().position(|it| std::ptr::eq(it, source))?;
            Some(Place { problem, file, line })
        };
        let view = |mark: &'a Mark| Self {
            effect: arithmetic::effect(result, mark),
            title: arithmetic::title(result, mark),
            feedback: &mark.feedback,
            place: place(mark),
            private: is_staff.then_some((&mark.note, &mark.row)),
        };
        result.marks.iter().map(view).collect()
    }

    pub fn feedback_in_list(&self) -> String {
        shorten(self.feedback, if self.place.is_some() { MAX_REPEATED_CHARS } else { usize::MAX })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line-{}-{}-{}", self.problem, self.file, self.line)
    }
}
