//! Rewrites C and C++ so that each run can choose what the unset variables hold.
//!
//! `-ftrivial-auto-var-init` would take a build for each value, needs gcc 12, and names no variable.

use std::ops::Range;
use std::path::PathBuf;

use super::scan::{Local, Syntax, code_tokens, offset};

const PRELUDE: &str = include_str!("fill.h");

/// What the variables hold in one run.
#[derive(Debug, Clone)]
pub struct Filling {
    pub usual: i32,
    /// The variables with the indices in `chosen` hold this instead.
    pub other: i32,
    pub chosen: Range<usize>,
}

impl Filling {
    pub fn all(value: i32) -> Self {
        Self { usual: value, other: value, chosen: 0..0 }
    }

    /// The name and the text of the file in the working folder that asks for it. Its second line
    /// is read only to wipe out the traces of the first.
    pub fn file(&self) -> (PathBuf, String) {
        let Self { usual, other, chosen } = self;
        let (Range { start, end }, wipe) = (chosen, "-111111 ".repeat(4));
        (".judge-fill".into(), format!("{usual:7} {other:7} {start:7} {end:7}\n{wipe}\n"))
    }
}

/// `text`, in which each of `locals` is filled under its index. Its file needs the prelude.
pub fn filled(text: &str, mut locals: Vec<(usize, &Local)>) -> String {
    locals.sort_by_key(|(_, local)| local.end);
    let mut text = text.to_owned();
    for (index, Local { name, end, dimensions, .. }) in locals.into_iter().rev() {
        let element = "[0]".repeat(*dimensions);
        text.insert_str(*end, &format!(" JUDGE_FILL({name}, {name}{element}, {index})"));
    }
    text
}

/// The prelude follows a leading `#include`, which may stand for a precompiled header.
pub fn with_prelude(text: &str) -> String {
    let start = match code_tokens(Syntax::C, text)[..] {
        ["#", "include", header, ..] => {
            let at = offset(text, header);
            text[at..].find('\n').map_or(0, |end| at + end + 1)
        }
        _ => 0,
    };
    let (head, rest) = text.split_at(start);
    format!("{head}{PRELUDE}#line {}\n{rest}", head.lines().count() + 1)
}
