//! Calls a function of a student's script, and takes its value out as plain data.

mod harness;
mod literal;
mod value;

pub use harness::{BROKEN_CALL, CallEnd, Harness, MAX_RECORD_BYTES, RECORD};
pub use literal::parse_literal;
pub use value::{Notation, Value};
