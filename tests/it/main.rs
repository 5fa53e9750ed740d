//! Tests of the `judge` binary, used as its users use it.

mod cache;
mod compare;
mod gradebook;
mod intake;
mod languages;
mod problems;
mod regrade;
mod run;
mod screen;
mod shards;
mod spec;
mod support;
mod verdicts;
