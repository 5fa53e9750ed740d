//! The settings of a comparison, and what they make of single items of text.

use schemars::JsonSchema;
use serde::Deserialize;

use super::lexer;
use super::number::Tolerance;
use super::pattern::Pattern;
use super::prefix::{LetterCase, matching_prefixes};
use crate::diff::{Spacing, is_space};

/// Which differences between the expected output and a program's are forgiven.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Comparison {
    pub mode: Mode,
    pub ignore_case: bool,
    /// The absolute or relative error that a number may have. `Exact`, `Trimmed` and `Lines`
    /// allow none.
    pub tolerance: Option<f64>,
    /// Only `Lines` and `Fields` need this, as `Tokens`, `Numbers` and `Contains` never
    /// count blank lines.
    pub ignore_blank_lines: bool,
    /// Only what this matches is compared. It has its own setting for letter case.
    pub extract: Option<Pattern>,
}

// What is compared. A doc comment here would appear in the JSON schema.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Exact,
    Trimmed,
    #[default]
    Lines,
    Fields,
    Tokens,
    Numbers,
    Contains,
    /// The default validator of a Kattis package; see [`Comparison::kattis`].
    #[serde(skip)]
    Kattis(KattisRules),
}

/// The flags of Kattis's default validator. It differs from [`Mode::Tokens`] in that a tolerance
/// covers integers too, and only ASCII letters have a case.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct KattisRules {
    pub space_change_sensitive: bool,
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
}

impl Comparison {
    /// This mode, with no further setting.
    pub const fn by(mode: Mode, tolerance: Option<f64>) -> Self {
        Self { mode, tolerance, ignore_case: false, ignore_blank_lines: false, extract: None }
    }

    /// The same comparison without regard to letter case, in `extract` too.
    pub fn ignoring_case(&self) -> Result<Self, String> {
        let extract = self.extract.as_ref().map(Pattern::ignoring_case).transpose()?;
        Ok(Self { ignore_case: true, extract, ..*self })
    }

    /// Whether there is text, besides white space, that does not count.
    pub fn is_partial(&self) -> bool {
        self.extract.is_some() || matches!(self.mode, Mode::Numbers | Mode::Contains)
    }

    /// Whether it picks items out of both texts, and so holds them in memory.
    pub fn picks_items(&self) -> bool {
        self.is_partial()
            || matches!(self.mode, Mode::Trimmed | Mode::Fields)
            || (self.ignore_blank_lines && self.mode == Mode::Lines)
    }

    /// Whether two items, or two words, count as equal.
    pub fn same_item(&self, expected: &[u8], output: &[u8]) -> bool {
        if expected == output {
            return true;
        }
        if self.mode == Mode::Fields {
            let by_tokens = Self { mode: Mode::Tokens, extract: None, ..*self };
            let [wanted, printed] = [expected, output].map(|line| {
                Vec::from_iter(line.split(|&byte| is_space(byte)).filter(|it| !it.is_empty()))
            });
            return wanted.len() == printed.len()
                && wanted.iter().zip(printed).all(|(a, b)| by_tokens.same_item(a, b));
        }
        let (i, j) = self.common_start(expected, output);
        let tolerance = self.tolerance.map(Tolerance::Native);
        if self.mode == Mode::Numbers && lexer::is_number(expected) && lexer::is_number(output) {
            let (expected, output) = (lexer::canonical(expected), lexer::canonical(output));
            return lexer::have_equal_values(&expected, &output)
                || tolerance.is_some_and(|it| it.allows_tokens(&expected, &output));
        }
        expected[i..] == output[j..]
            || tolerance.is_some_and(|it| it.allows_tokens(expected, output))
    }

    /// The lengths of the beginnings of two items that agree as text.
    pub(super) fn common_start(&self, expected: &[u8], output: &[u8]) -> (usize, usize) {
        let case = if self.ignore_case { LetterCase::Ignored } else { LetterCase::Significant };
        matching_prefixes(expected, output, case)
    }

    pub(super) fn spacing(&self) -> Spacing {
        match self.mode {
            Mode::Exact | Mode::Trimmed => Spacing::Exact,
            Mode::Lines => Spacing::WithinLines,
            Mode::Kattis(rules) if rules.space_change_sensitive => Spacing::Exact,
            Mode::Fields | Mode::Tokens | Mode::Numbers | Mode::Contains | Mode::Kattis(_) => {
                Spacing::Free
            }
        }
    }
}
