//! Writers: each turns the one report into text for one medium.

pub mod csv;
pub mod folder;
pub mod json;
pub mod terminal;
