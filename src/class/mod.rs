//! A whole class: what was handed in, by whom, and how the scores get back to an LMS.

mod adjust;
mod changes;
mod doubts;
mod gather;
mod groups;
mod identity;
mod intake;
mod layout;
mod left_out;
mod lms;
mod merge;
mod naming;
mod pairing;
mod roster;
mod sections;
mod shard;
mod sheet;
mod upload;
mod work;

pub use adjust::Adjustments;
pub use changes::Scores;
pub use intake::{Class, Intake, Student};
pub use left_out::missed_part;
pub use merge::merge;
pub use roster::Roster;
pub use shard::{Share, digest_problems};
pub use upload::Upload;
pub use work::sources;
