//! The names, patterns and steps that several frameworks have alike.

use std::path::PathBuf;

use super::contract::{Built, Workshop};
use crate::error::Result;
use crate::sandbox::Content;

/// The program that a test file is built into.
pub const EXECUTABLE: &str = ".judge-test";

/// The stem of a source that is named after `problem`: `word_count` for `word-count`.
pub fn module_name(problem: &str) -> String {
    problem.replace('-', "_")
}

/// The pattern for a file that a submission may lack. In braces a name is a glob, which may match
/// nothing.
pub fn optional(name: &str) -> String {
    format!("{{{name}}}")
}

/// A file of a job, from its name and its text.
pub fn text_file<'a>((name, text): (&str, &'a str)) -> (PathBuf, Content<'a>) {
    (name.into(), Content::Bytes(text.as_bytes()))
}

/// An empty folder, for a step that leaves nothing.
pub fn nothing_built(shop: &dyn Workshop) -> Result<Built> {
    shop.build(shop.job(["sh", "-c", ":"].map(Into::into).into())?, &[])
}
