//! Tests of the `judge` binary, used as its users use it.

mod cache;
mod compare;
mod export;
mod github;
mod gradebook;
mod gradescope;
mod intake;
mod languages;
mod pages;
mod problems;
mod regrade;
mod reports;
mod run;
mod screen;
mod shards;
mod spec;
mod support;
mod verdicts;
mod warm;

mod measure;
mod measure_figures;
#[cfg(target_os = "linux")]
mod sandbox_escape;
mod sandbox_host;
#[cfg(target_os = "linux")]
mod sandbox_life;
mod sandbox_rig;
