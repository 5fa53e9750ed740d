//! The style sheet of every page, and the values that its classes and bars take.

use crate::units::Points;
use crate::verdict::Verdict;

pub const STYLE: &str = include_str!("page.css");

/// The CSS class that colours a verdict.
pub fn tone(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => "good",
        Verdict::Tle | Verdict::Mle | Verdict::Ole => "warn",
        Verdict::Wa | Verdict::Re | Verdict::Ce => "bad",
        Verdict::Missing | Verdict::Skip => "idle",
        Verdict::Je => "fault",
    }
}

/// A score as a whole percentage from 0 to 100, rounded down.
pub fn percent(score: Option<Points>, max_score: Points) -> usize {
    let score = score.filter(|_| max_score > Points::ZERO);
    let share = score.map_or(0.0, |score| score.get() / max_score.get());
    // Binary arithmetic may leave a share such as 29 of 100 a hair below its percentage.
    (share * 100.0 + 1e-6).clamp(0.0, 100.0) as usize
}
