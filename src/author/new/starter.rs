//! The example problem of each unit-test framework.

use std::path::{Path, PathBuf};

use super::draft::Draft;
use crate::error::{Error, Result};
use crate::framework::{Framework, class_name};
use crate::layout;

/// Each example's files, by their names from the top of the sources, as build.rs lists them.
const STARTERS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/starters.rs"));
const FOLDER: &str = "src/author/new/starters";
/// The id of the problem that the examples are written for.
pub const OWN_ID: &str = "starter";

const TASK: &str = "Write a function `mean` that returns the mean of some numbers.";

/// The example of `framework`, with its code named after the problem `id`.
pub fn draft(framework: &dyn Framework, id: &str) -> Result<Draft> {
    let (files, mut draft) = (files(framework, id)?, Draft::default());
    let has_tests = |(name, text): &&(PathBuf, String)| {
        name.strip_prefix(layout::TESTS).is_ok_and(|name| framework.has_tests(name, text))
    };
    draft.test_files = Some(files.iter().filter(has_tests).count());
    (draft.statement, draft.tail) = (Some(TASK.into()), spec(framework.about().id, &files));
    files.iter().for_each(|(name, text)| draft.add_file(name, text.as_str()));
    Ok(draft)
}

fn files(framework: &dyn Framework, id: &str) -> Result<Vec<(PathBuf, String)>> {
    let name = framework.about().id;
    let is_name = id.starts_with(|c: char| c.is_ascii_alphabetic())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if !is_name {
        return Err(unfit(id, name).cause("it must be a letter, and then letters, digits, - or _"));
    }
    let pascal = class_name(id);
    // Where code is imported by its path, its file's name may keep the id's dashes.
    let plainest = framework.forms(id).concat().into_iter().next().unwrap_or_default();
    let keeps_dashes = Path::new(&plainest).file_stem() == Some(id.as_ref());
    let module = if keeps_dashes { id.to_owned() } else { id.replace('-', "_") };
    let renamed = |text: &str| {
        Vec::from_iter(text.split(OWN_ID).map(|it| it.replace("Starter", &pascal))).join(&module)
    };
    let file = |(path, content): &(&str, &[u8])| {
        let below = Path::new(path).strip_prefix(FOLDER).ok()?.strip_prefix(name).ok()?;
        Some((renamed(below.to_str()?).into(), renamed(&String::from_utf8_lossy(content))))
    };
    let files = Vec::from_iter(STARTERS.iter().filter_map(file));
    if files.is_empty() {
        return Err(Error::new(format!("there is no example for {name}"))
            .hint("give a folder of your own tests with --from"));
    }
    Ok(files)
}

pub fn unfit(id: &str, framework: &str) -> Error {
    Error::new(format!("`{id}` cannot be the name of the code that {framework} tests"))
        .hint("choose another id, such as word-count; to rename the folder later, add a `submit`")
}

/// The end of problem.toml, with the wrong solutions among `files`.
pub fn spec(framework: &str, files: &[(PathBuf, String)]) -> String {
    let solutions =
        files.iter().filter_map(|(name, _)| name.strip_prefix("solutions").ok()?.iter().next());
    let mut wrong = Vec::from_iter(solutions.map(|name| name.to_string_lossy()));
    wrong.retain(|name| !name.starts_with("reference"));
    wrong.dedup();
    let declared = String::from_iter(wrong.iter().map(|name| format!("{name:?} = \"WA\"\n")));
    format!(
        "[tests]\nframework = {}\n# weights = {{ \"*empty*\" = 2 }}    # a test's share is otherwise 1\n\n\
         [solutions]    # the wrong ones in solutions/, each with the verdict that it must get\n{declared}",
        toml::Value::from(framework)
    )
}
