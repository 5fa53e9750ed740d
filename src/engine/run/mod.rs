//! Runs built programs: on one test, on all of a problem's cases, and many programs side by side.

mod attempt;
mod budget;
mod capture;
mod case_loader;
mod checker;
mod derived;
mod diagnosis;
mod interaction;
mod launch;
mod memory_watch;
mod mismatches;
mod prompts;
mod relay;
mod result_store;
mod review;
mod runner;
mod schedule;
mod task;
mod terminal;
pub mod tools;
mod transcript;
mod unit;
mod unit_failure;
mod unit_list;
mod watched_file;
mod wording;

pub use attempt::Attempt;
pub use budget::TIMEOUTS_SHARE;
pub use case_loader::load_test;
pub use checker::CheckerCall;
pub use diagnosis::{Effort, Explain, Findings, Judged, Remarks, Review, Scope, Subject};
pub use runner::Runner;
pub use schedule::{Progress, judge};
pub use task::{Judgement, Task};
pub use unit_list::list_tests;
