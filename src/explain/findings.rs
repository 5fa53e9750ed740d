//! Makes the findings that carry a hint, and reads what an earlier hint has shown.

use crate::engine::Findings;
use crate::results::{Basis, Claim, Hint, HintKind};

pub fn hinting(kind: HintKind, text: impl Into<String>) -> Findings {
    Findings { hint: Some(Hint { kind, text: text.into() }), ..Findings::default() }
}

/// A hint that stands only if the program's other failures bear out `claim`.
pub fn claiming(hint: Hint, claim: Claim) -> Findings {
    let basis = Basis { claim: Some(claim), slips: Vec::new() };
    Findings { hint: Some(hint), basis, ..Findings::default() }
}

pub fn kind_of(hint: &Option<Hint>) -> Option<HintKind> {
    hint.as_ref().map(|hint| hint.kind)
}

/// Whether a bug in the program may still lie behind a wrong answer that has this `hint`. Any other
/// hint has shown that the values are right, or names the line of a crash.
pub fn leaves_cause_open(hint: &Option<Hint>) -> bool {
    use HintKind::{NoOutput, OffByOne, Overflow, Truncated};
    matches!(kind_of(hint), None | Some(NoOutput | OffByOne | Overflow | Truncated))
}
