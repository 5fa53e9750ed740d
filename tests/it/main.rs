//! Tests of the `judge` binary, used as its users use it.

mod compare;
mod problems;
mod screen;
mod support;
