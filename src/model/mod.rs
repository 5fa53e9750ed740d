//! A problem, as every loader gives it: validated, and the same whatever format it was written in.

mod assignment;
mod author_program;
mod build;
mod case;
mod case_file;
mod expectation;
mod group;
mod limits;
mod listed_tests;
mod needs;
mod problem;
mod prompts;
mod solution;
mod unit;

pub use assignment::{Assignment, AssignmentFiles, DateOrder, LatePolicy, Rate, Schedule};
pub use author_program::{AuthorProgram, Constants, ExitCodes};
pub use build::{BuildCommand, is_build_tool, is_program_name, programs_in};
pub use case::{
    Case, Check, Checker, Expectations, Invocation, Listing, MemoryChecker, Product, ScoreRule,
    Start, Test, is_sample_folder,
};
pub use case_file::{CaseFile, FileScan};
pub use expectation::{CallResult, ExitRule, Place, Search};
pub use group::{
    Aggregation, CustomGrader, Group, GroupId, GroupTree, Payout, ROUNDING, VerdictRule,
};
pub use limits::{ProblemLimits, TimeRule};
pub use needs::{Installer, Needs};
pub use problem::{Format, Include, Problem};
pub use prompts::{AnswerLines, Prompts};
pub use solution::{CasePattern, CaseRequirement, Requirement, Role, Solution};
pub use unit::{ListedFile, TestFiles, TestList, TestListing, UnitTest, UnitTests};
