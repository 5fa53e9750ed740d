//! Lets the compiler choose among the ways to fit a student's files to a driver.

use super::include::Top;
use super::recipe::Recipe;
use super::runnable::Build;
use crate::error::Result;
use crate::language::Language;

/// How many ways are built for one program, which bounds the cost of one that builds in none.
const MAX_WAYS: usize = 8;

/// Under a driver for `language`, this is the first way in which the program builds. If there is
/// none, the shorter message of the two likeliest is the one about the student's mistake.
pub fn likeliest(
    language: Option<&Language>,
    stage: impl Fn(Top) -> Result<Recipe>,
    build: impl Fn(&Recipe) -> Result<Build>,
) -> Result<Recipe> {
    let mut ways = vec![stage(Top(0))?];
    let quirks = language.map(Language::quirks);
    if quirks.is_some_and(|it| it.root_paths.is_some() || it.classes.is_some()) {
        for way in 1..MAX_WAYS {
            let next = stage(Top(way))?;
            // The last way repeats. The first two may be the same, though others follow.
            if way > 1 && next.key == ways[way - 1].key {
                break;
            }
            ways.push(next);
        }
        ways.dedup_by(|a, b| a.key == b.key);
    }
    // Where there is no choice, results from the cache need no build.
    if ways.len() == 1 {
        return Ok(ways.remove(0));
    }
    let mut lengths = Vec::new();
    for index in 0..ways.len() {
        match build(&ways[index])? {
            Ok(_) => return Ok(ways.remove(index)),
            Err(message) => lengths.push(message.len()),
        }
    }
    Ok(ways.remove(usize::from(lengths[1] <= lengths[0])))
}
