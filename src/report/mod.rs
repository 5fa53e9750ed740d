//! Writers: each turns the one report into text for one medium.

pub mod json;
pub mod csv;
pub mod folder;
pub mod terminal;
