//! Lets the compiler choose among the ways to fit a student's files to a driver.

use super::include::Top;
use super::recipe::Recipe;
use super::runnable::Build;
use crate::error::Result;
use crate::language::Language;

/// Under a driver for `language`, paths from the top mean the student's own root if the program
/// builds so. If it builds in neither way, the shorter message is the one about the student's mistake.
pub fn likeliest(
    language: Option<&Language>,
    stage: impl Fn(Top) -> Result<Recipe>,
    build: impl Fn(&Recipe) -> Result<Build>,
) -> Result<Recipe> {
    let own = stage(Top::OwnRoot)?;
    if language.is_none_or(|it| it.quirks().root_paths.is_none()) {
        return Ok(own);
    }
    let drivers = stage(Top::Driver)?;
    if drivers.key == own.key {
        return Ok(own);
    }
    let Err(message) = build(&own)? else { return Ok(own) };
    let is_worse = build(&drivers)?.is_err_and(|other| other.len() > message.len());
    Ok(if is_worse { own } else { drivers })
}
