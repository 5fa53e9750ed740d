//! An online-judge style grader.
//!
//! The product is the `judge` command; [`main`] is all of it. Scripts read its JSON.

// A module imports only from the groups below its own.
mod cli;

mod author;
mod export;
mod stress;

mod grading;

mod class;
mod explain;
mod report;
mod similarity;

mod engine;

mod load;
mod results;

mod model;

mod submission;

mod call;
mod check;
mod framework;

mod archive;
mod diff;
mod language;
#[allow(unsafe_code)]
mod sandbox;

mod text;

mod disk;
mod error;
mod layout;
mod parallel;
mod units;
mod verdict;

/// Runs the `judge` command on this process's arguments, and returns its exit code.
///
/// Call it first thing in `main`: the sandbox starts its helper by running the current
/// executable again.
pub fn main() -> std::process::ExitCode {
    sandbox::serve_if_helper();
    sandbox::avoid_system_modules();
    cli::main()
}
