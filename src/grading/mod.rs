//! The pipeline from programs and problems to a report and its files.
//!
//! 1. `problems` loads the problems as the flags leave them.
//! 2. `target` or `class_run` finds the programs, and makes an [`Entry`] for each problem.
//! 3. [`Grader`] judges the entries, marks those that a person must review, and makes the report.
//! 4. `modifiers` applies marks and lateness.
//! 5. [`Publisher`] writes a class's files.
//!
//! `run` and `verify` stop after step 3, and `merge` begins at step 4.

mod case_texts;
mod changes;
mod class_reader;
mod class_run;
mod control;
mod cursory;
mod deadline;
mod earlier;
mod entry;
mod excuses;
mod given;
mod grader;
mod handback;
mod kept;
mod leniency;
mod libraries;
mod modifiers;
mod problems;
mod publish;
mod readings;
mod shard;
mod similar;
mod stale_marks;
mod stored;
mod target;
pub mod term;
mod term_people;
mod term_tables;
mod time_limit;
mod unbuilt;
mod watch;
mod weighing;

pub use class_reader::ClassReader;
pub use class_run::{ClassRequest, ClassRun};
pub use control::{Controls, Step};
pub use deadline::{TimeSources, add_autograder_lateness};
pub use entry::{Conclusion, Entry};
pub use grader::{Grader, RunSettings, passes};
pub use problems::{list_tests, load_problems, select_cases, set_aside, settle_time_limit};
pub use publish::{ClassResults, PublishOptions, Publisher};
pub use shard::{Share, merge};
pub use similar::{Background, SimilarRequest};
pub use stored::report_path;
pub use target::{Source, Target};
pub use watch::{FailedCases, Snapshot, snapshot};
