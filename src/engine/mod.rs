//! Builds programs, runs them on cases, decides each verdict and scores the whole.

mod build;
mod cache;
mod decide;
pub mod describe;
mod doctor;
mod grader;
mod host;
mod once;
mod options;
mod parts;
mod run;
mod score;
mod transient;

pub use build::{Instrument, Need, Recipe, Runnable, StudentFile};
pub use cache::{Cache, Key};
pub use doctor::{LanguageTrial, TrialStatus, try_languages};
pub use once::{OnceMap, lock};
pub use options::Options;
pub use parts::Engine;
pub use run::{Attempt, CheckerCall, Effort, Explain, Findings, Runner, Scope, Subject};
pub use run::{CaseLoader, ResultStore};
pub use run::{Fed, Judged, Probe, Remarks, Review};
pub use run::{Judgement, Progress, TIMEOUTS_SHARE, Task, judge, list_tests, load_test, tools};
pub use score::{GroupOutcome, Score, group_outcomes, total};
