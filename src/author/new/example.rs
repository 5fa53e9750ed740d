//! The example problem, which adds two numbers.

use super::draft::{Case, Draft};
use crate::language::{REFERENCES, Tool};
use crate::layout::{ANSWERS, INPUT};
use crate::load::Settings;

/// The keys that an author is likeliest to want next, as comments for the end of a spec.
pub const COMMENTED_KEYS: &str = include_str!("spec_comments.toml");

/// Each case's folder and name, and the two numbers to add. One that has points is visible, so that a
/// handout has some to earn.
const CASES: [(&str, &str, i64, i64); 3] = [
    ("sample", "1", 1, 2),
    ("basic", "negative", -7, 4),
    ("secret", "large", 2_000_000_000, 1_999_999_999),
];

const TASK: &str = "Read two integers `a` and `b` from one line, and print their sum.

Each lies between -2,000,000,000 and 2,000,000,000.";

/// Its reference is in `language`, or else in any that is installed.
pub fn draft(language: Option<&str>, settings: &Settings) -> Draft {
    let is_installed = |id: &str| {
        let tools = settings.languages.get(id).map(|language| language.tools());
        tools.is_some_and(|tools| tools.iter().all(|name| Tool::find(name).is_some()))
    };
    let suits = |id: &str| language.map_or_else(|| is_installed(id), |asked| asked == id);
    let (id, extension, source) =
        REFERENCES.iter().find(|(id, ..)| suits(id)).unwrap_or(&REFERENCES[0]);
    let mut draft = Draft::default();
    (draft.statement, draft.tail) = (Some(TASK.into()), COMMENTED_KEYS.into());
    let note = format!("the reference cannot be run until {id} is installed; see `judge doctor`");
    draft.warnings.extend((!is_installed(id)).then_some(note));
    draft.add_file(format!("solutions/reference.{extension}"), *source);
    for (folder, name, a, b) in CASES {
        let texts = [(INPUT, format!("{a} {b}\n")), (ANSWERS[0], format!("{}\n", a + b))];
        let files = texts.iter().map(|(extension, text)| (*extension, text.as_str().into()));
        draft.add_case(Case { files: files.collect(), ..Case::new(folder, name) });
    }
    draft
}
