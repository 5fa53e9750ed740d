//! What a case may expect of a run besides a whole text on stdout.

use std::path::PathBuf;

use crate::call::{CallEnd, Notation, Value};
use crate::check::Pattern;

/// Which exit codes a run may end with. A signal is never allowed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ExitRule {
    /// The case does not speak of it, so any code but 0 is a runtime error.
    #[default]
    Success,
    Code(i32),
    Nonzero,
    Any,
}

impl ExitRule {
    pub fn allows(self, code: i32) -> bool {
        match self {
            Self::Success => code == 0,
            Self::Code(expected) => code == expected,
            Self::Nonzero => code != 0,
            Self::Any => true,
        }
    }

    /// The rule, worded to follow "expected".
    pub fn description(self) -> String {
        match self {
            Self::Success => "0".into(),
            Self::Code(code) => code.to_string(),
            Self::Nonzero => "any code but 0".into(),
            Self::Any => "any code".into(),
        }
    }
}

/// Something that a text must hold somewhere.
#[derive(Debug, Clone)]
pub struct Search {
    pub pattern: Pattern,
    /// What the author wrote, where that is plain text and no pattern.
    pub text: Option<String>,
}

impl Search {
    pub fn is_found_in(&self, text: &[u8]) -> bool {
        self.pattern.regex().is_match(text)
    }

    /// The verb for what a text must do, and its object.
    pub fn demand(&self) -> (&'static str, &str) {
        self.text.as_deref().map_or(("match", self.pattern.as_str()), |text| ("contain", text))
    }
}

/// Where a program leaves a text other than its output.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    Stderr,
    File(PathBuf),
}

impl Place {
    pub fn name(&self) -> String {
        match self {
            Self::Stderr => "stderr".into(),
            Self::File(name) => name.display().to_string(),
        }
    }
}

/// How a call must end.
#[derive(Debug, Clone)]
pub enum CallResult {
    Returns {
        value: Value,
        tolerance: f64,
    },
    /// An exception of this class, or of a subclass.
    Raises(String),
}

impl CallResult {
    /// Whether a call that came to this `end`, in a language with this notation, passes.
    pub fn is_met_by(&self, end: &CallEnd, notation: &Notation) -> bool {
        match (self, end) {
            (Self::Returns { value, tolerance }, CallEnd::Returned(returned)) => {
                value.within(notation).accepts(&returned.within(notation), *tolerance)
            }
            (Self::Raises(class), CallEnd::Raised(classes)) => classes.contains(class),
            _ => false,
        }
    }
}
