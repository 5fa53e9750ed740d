//! Decides whether an output is right: by comparing it, or from a checker program's reply.

pub mod citation;
mod comparison;
mod cursor;
mod difference;
mod items;
mod kattis;
mod lexer;
#[cfg(any(test, fuzzing))]
pub mod naive;
mod number;
mod pattern;
mod picked;
mod prefix;
mod recording;
mod reply;
mod rules;
mod search;
#[cfg(test)]
mod tests;

pub use cursor::Position;
pub use difference::Difference;
pub use items::{MAX_EXPECTED_BYTES, MAX_INEXACT_TOKENS, Unusable, words};
pub use pattern::Pattern;
pub use recording::Recording;
pub use reply::{CheckerOutput, CheckerReply, Protocol};
pub use rules::{Comparison, Mode};
