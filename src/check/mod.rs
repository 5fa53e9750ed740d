//! Decides whether an output is right: by comparing it, or from a checker program's reply.

mod comparison;
mod cursor;
mod difference;
#[cfg(any(test, fuzzing))]
pub mod naive;
mod number;
mod pattern;
mod prefix;
mod recording;
mod reply;
#[cfg(test)]
mod tests;

pub use comparison::{Comparison, Mode};
pub use cursor::Position;
pub use difference::Difference;
pub use pattern::Pattern;
pub use recording::Recording;
pub use reply::{CheckerOutput, CheckerReply, Protocol};
