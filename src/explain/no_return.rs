//! A function that gives no value to a call or a test, perhaps since it prints its answer.

use super::failed_run::{FailedRun, quote};
use super::output::{PRINTS_INSTEAD, returns_nothing};
use super::returned::{Values, values};
use crate::engine::StudentFile;
use crate::language::Quirks;
use crate::language::scan::{Syntax, identifiers, may_return_nothing};
use crate::model::Start;
use crate::results::{Hint, HintKind};

/// JavaScript's `undefined` reaches the judge as this.
const NULL: &str = "null";

/// What stands for a missing result, if one of the student's functions can give that.
pub fn word(run: &FailedRun<'_>) -> Option<&'static str> {
    let language = run.subject.language_of(run.test)?;
    let is_asked = |name: &str| match &run.test.run.start {
        Start::Call(code) => identifiers(code).any(|it| it == name),
        Start::Unit(_) => true,
        _ => run.subject.problem.include(Some(&language.id)).is_some(),
    };
    let has_one = |it: &StudentFile| may_return_nothing(Syntax::of(language), &it.text, is_asked);
    let may = || run.student_files().iter().any(has_one);
    Quirks::of(Some(&language.id)).no_value.filter(|_| may())
}

pub fn hint(run: &FailedRun<'_>) -> Option<Hint> {
    let Values { mut wanted, mut given, is_unordered } = values(run)?;
    let no_value = word(run)?;
    if is_unordered && wanted == no_value {
        (wanted, given) = (given, wanted);
    }
    if given != no_value && !(given == NULL && run.test.is_call()) {
        return None;
    }
    let squeezed = |text: &str| text.replace(|c: char| c.is_whitespace() || "'\"".contains(c), "");
    let printed = [&run.attempt.output.head, &run.attempt.execution.stderr];
    let printed = String::from_utf8_lossy(&printed.map(Vec::as_slice).concat()).into_owned();
    let is_answer = |line: &&str| !line.trim().is_empty() && squeezed(line) == squeezed(&wanted);
    let text = match printed.lines().find(is_answer) {
        Some(line) => format!("Your function prints {} {PRINTS_INSTEAD}", quote(line.trim())),
        None if is_unordered => return None,
        None if given == NULL => returns_nothing(&format!("{no_value}` or `{NULL}")),
        None => returns_nothing(no_value),
    };
    Some(Hint { kind: HintKind::NoReturn, text })
}
