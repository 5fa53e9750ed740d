//! Tests of the `judge` binary, used as its users use it.

mod compare;
mod gradebook;
mod intake;
mod problems;
mod regrade;
mod screen;
mod shards;
mod support;
