//! Writers: each turns the one report into text for one medium.

pub mod json;
pub mod terminal;
