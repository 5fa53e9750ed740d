//! Tells a program's prompts from its answers, by what it had printed each time that it read.
//!
//! Which text may be a prompt follows from the run and from the problem's `AnswerLines`, so it is
//! the same in every case. The case's expected output only chooses among a few [`Reading`]s, each
//! of which leaves out all prompts of some kinds. It never picks one line and drops another like
//! it, so a program cannot offer several answers. docs/prompts.md has the rule.

mod candidates;
mod doubt;
mod reads;
mod session;
mod wording;

pub use doubt::Doubt;
pub use session::{Reading, Session};

#[cfg(test)]
mod tests;
