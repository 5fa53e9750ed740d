//! A number in the input that is too large for the `int` into which C or C++ reads it.

use std::sync::LazyLock;

use regex::Regex;

use super::failed_run::{is_c_family, quote};
use super::findings::{hinting, leaves_cause_open};
use super::input::on_stdin;
use super::standing::Standing;
use crate::engine::Findings;
use crate::language::scan::{Syntax, code_tokens, offset};
use crate::results::{CaseResult, HintKind};
use crate::text::pattern;
use crate::verdict::Verdict;

/// A call of `scanf` that reads nothing but `int`s.
static SCANS_INTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\bscanf\s*\(\s*"(%[di]|[^%"])*"\s*,"#));
/// With one of these, a program can take digits in another way.
const OTHER_READERS: &str = "stdin getchar getchar_unlocked gets read getline get rdbuf ifstream";
/// `cin` may read into a variable whose type has one of these words.
const WIDER_TYPES: &str = "long unsigned double float char string auto size_t int64_t uint64_t \
    uint32_t __int128 intmax_t";

/// The hint for a program that fails just the cases with such a number.
pub fn review(standing: &Standing<'_>) -> Vec<(usize, Findings)> {
    let is_open = |it: &CaseResult| it.verdict == Verdict::Wa && leaves_cause_open(&it.hint);
    if !is_c_family(standing.subject) || !standing.failures().all(is_open) {
        return Vec::new();
    }
    let too_large = |index: usize| {
        let (_, input) = on_stdin(standing, index)?;
        let is_wide = |it: &&str| it.parse::<i128>().is_ok() && it.parse::<i32>().is_err();
        input.split_whitespace().find(is_wide).map(str::to_owned)
    };
    let hint = |&index: &usize| {
        let number = too_large(index)?;
        let remedy = match number.parse::<i64>() {
            Ok(_) => "Use `long long`, whose format is `%lld`.",
            Err(_) => "It is too large for `long long` too, so read it as text.",
        };
        let text = format!(
            "The input has {}, which does not fit the `int` that you read it into. {remedy}",
            quote(&number)
        );
        Some((index, hinting(HintKind::Overflow, text)))
    };
    let hints = standing.failed.iter().map(hint).collect::<Option<Vec<_>>>();
    let holds = |hints: &Vec<_>| {
        !hints.is_empty()
            && reads_only_ints(&standing.subject.recipe.texts().join("\n"))
            && standing.passed.iter().all(|&index| too_large(index).is_none())
    };
    hints.filter(holds).unwrap_or_default()
}

fn reads_only_ints(source: &str) -> bool {
    let tokens = code_tokens(Syntax::C, source);
    let has = |words: &str| words.split_whitespace().any(|word| tokens.contains(&word));
    let scans = Vec::from_iter(tokens.iter().filter(|it| **it == "scanf"));
    let is_of_ints = |call: &&&str| {
        let start = offset(source, call);
        SCANS_INTS.find_at(source, start).is_some_and(|it| it.start() == start)
    };
    let streams = has("cin");
    (streams || !scans.is_empty())
        && scans.iter().all(is_of_ints)
        && !has(OTHER_READERS)
        && !(streams && has(WIDER_TYPES))
}
