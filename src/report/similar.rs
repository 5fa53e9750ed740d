//! What the terminal and the index both say of similar programs.

use std::collections::BTreeMap;

use crate::results::{Similarity, Spread};
use crate::text::count;

pub const CAUTION: &str = "Programs can be alike for good reasons, and this changes no score. \
    Read both before you conclude anything.";

/// This rounds down, so that only programs which share everything have 100%.
pub fn percent(similarity: f64) -> String {
    format!("{}%", (similarity * Similarity::STEPS).round() as u32 * 100 / Similarity::STEPS as u32)
}

/// The figure to hold a pair against.
pub fn summary(spread: &Spread) -> String {
    let mut compared = count(spread.closest.len(), "program");
    compared.extend(spread.past.map(|past| format!(" of this term and {past} from the past")));
    match spread.median().filter(|_| spread.closest.len() > 2) {
        Some(median) => format!(
            "Compared {compared}. For half of them, the closest match is at most {} alike.",
            percent(median)
        ),
        None => format!("Compared {compared}, which is too few to tell what is usual."),
    }
}

/// The students whose work on `problem` was not compared, by the reason.
pub fn left_out<'a>(all: &'a Similarity, problem: &str) -> BTreeMap<&'a str, Vec<&'a str>> {
    let mut reasons = BTreeMap::<_, Vec<_>>::new();
    for entry in all.left_out.iter().filter(|it| it.problem == problem) {
        reasons.entry(entry.reason.as_str()).or_default().push(entry.student.as_str());
    }
    reasons
}
