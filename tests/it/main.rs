//! Tests of the `judge` binary, used as its users use it.

mod problems;
mod support;
