//! Tests of the `judge` binary, used as its users use it.

mod cache;
mod compare;
mod gradebook;
mod intake;
mod problems;
mod regrade;
mod screen;
mod shards;
mod languages;
mod problems;
mod run;
mod screen;
mod spec;
mod support;
mod verdicts;
