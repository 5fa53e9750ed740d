//! The terminal's screens without colour, for writers that hold plain text.

use super::terminal::{Screen, failure, remarks};
use crate::results::{CaseResult, ProgramResult, Redacted};

/// Narrow enough for a mail or a web page, where a diff reads best with one side above the other.
pub(super) const SCREEN: Screen = Screen { width: 80 };

pub fn program(result: &Redacted<ProgramResult>) -> String {
    strip(&SCREEN.program(result, None))
}

/// All that is known of one failed case, which must come from a redacted result.
pub(super) fn case(case: &CaseResult) -> String {
    let mut page = SCREEN.page();
    failure::write(&mut page, case, None);
    strip(&page.finish())
}

/// The hint on a whole program and its warnings, or nothing where it has none.
pub(super) fn remarks(result: &Redacted<ProgramResult>) -> String {
    let mut page = SCREEN.page();
    remarks::write(&mut page, result);
    strip(&page.finish())
}

/// Removes the escapes for colour.
pub fn strip(screen: &str) -> String {
    anstream::adapter::strip_str(screen).to_string()
}
