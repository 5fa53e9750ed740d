//! What judging a Kattis package takes beyond any other problem.

mod program;
mod score;
mod time;

pub(super) use program::{as_read, python2};
pub use score::{Outcome, outcomes};
pub(super) use score::{score, skips};
