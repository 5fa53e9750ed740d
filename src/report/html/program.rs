//! One program's result, as it stands in every page.

use std::collections::HashSet;

use askama::Template;

use crate::report::terminal::{capitalised, hidden_advice, limits_line, size_of, time_of};
use crate::report::wording;
use crate::results::{CaseResult, Detail, GroupResult, Hint, ProblemInfo, ProgramResult};
use crate::units::{Points, show_size};
use crate::verdict::Verdict;

/// The list of cases starts open if it is no longer than this, and something failed.
const FEW: usize = 25;

#[derive(Template)]
#[template(path = "program.html")]
pub struct Program<'a> {
    pub result: &'a ProgramResult,
    /// Of the problem.
    pub name: &'a str,
}

impl<'a> Program<'a> {
    pub fn new(result: &'a ProgramResult, problems: &'a [ProblemInfo]) -> Self {
        let problem = problems.iter().find(|problem| problem.id == result.problem);
        Self { result, name: problem.map_or(&result.problem, |problem| &problem.name) }
    }

    fn message(&self) -> &str {
        self.result.message.as_deref().unwrap_or_default().trim_end()
    }

    fn groups(&self) -> Vec<&GroupResult> {
        let is_scored = |it: &&GroupResult| it.max_score > Points::ZERO;
        self.result
            .groups
            .iter()
            .filter(is_scored)
            .filter(|_| !self.result.cases.is_empty())
            .collect()
    }

    fn explained(&self) -> impl Iterator<Item = (&CaseResult, &Detail)> {
        let failed = self.result.cases.iter().filter(|case| case.verdict.is_failure());
        failed.filter_map(|case| Some((case, case.detail.as_deref()?)))
    }

    /// For a program that fails only where nothing may be shown.
    fn advice(&self) -> Option<&'static str> {
        let mut failed = self.result.cases.iter().filter(|case| case.verdict.is_failure());
        let first = failed.clone().next().filter(|_| self.result.verdict != Verdict::Je)?;
        let says_nothing = |case: &CaseResult| case.summary.is_none() && case.detail.is_none();
        failed.all(|case| case.hidden && says_nothing(case)).then(|| hidden_advice(first.verdict))
    }

    /// Each with its hint, unless one of that kind is already on the page.
    fn cases(&self) -> impl Iterator<Item = (&CaseResult, Option<&Hint>)> {
        let given = self.explained().filter_map(|(case, _)| case.hint.as_ref());
        let mut kinds: HashSet<_> = given.map(|hint| hint.kind).collect();
        let cases = self.result.cases.iter();
        cases.map(move |case| (case, case.hint.as_ref().filter(|hint| kinds.insert(hint.kind))))
    }

    fn lists_cases_openly(&self) -> bool {
        self.result.verdict != Verdict::Ac && self.result.cases.len() <= FEW
    }
}

/// The class that colours a verdict.
pub fn tone(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => "good",
        Verdict::Tle | Verdict::Mle | Verdict::Ole => "warn",
        Verdict::Wa | Verdict::Re | Verdict::Ce => "bad",
        Verdict::Missing | Verdict::Skip => "idle",
        Verdict::Je => "fault",
    }
}

/// From 0 to 100.
pub fn percent(score: Option<Points>, most: Points) -> usize {
    let share = score.filter(|_| most > Points::ZERO).map_or(0.0, |it| it.get() / most.get());
    (share * 100.0 + 1e-6).clamp(0.0, 100.0) as usize
}

/// A sentence in which what stands between backticks is set as code.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for (words, code) in self.pieces() %}{{ words }}\
              {% if !code.is_empty() %}<code>{{ code }}</code>{% endif %}{% endfor %}"
)]
pub struct Prose<'a>(&'a str);

pub fn prose(sentence: &str) -> Prose<'_> {
    Prose(sentence)
}

impl Prose<'_> {
    /// A backtick that a program printed must stay in view, so a doubtful sentence is left as it is.
    fn pieces(&self) -> Vec<(&str, &str)> {
        let parts: Vec<_> = self.0.split('`').collect();
        let is_inner = |at: usize| at > 0 && at + 1 < parts.len();
        let is_doubtful = |(at, part): (usize, &&str)| {
            is_inner(at) && (part.is_empty() || (at % 2 == 0 && !part.contains(' ')))
        };
        if parts.len() % 2 == 0 || parts.iter().enumerate().any(is_doubtful) {
            return vec![(self.0, "")];
        }
        parts.chunks(2).map(|pair| (pair[0], pair.get(1).copied().unwrap_or_default())).collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_become_code_and_printed_backticks_stay() {
        let shown = |sentence| super::prose(sentence).to_string();
        assert_eq!(shown("`<b>`, not `2`"), "<code>&lt;b&gt;</code>, not <code>2</code>");
        for doubtful in ["you print `a`b`", "you print `a`b`c`", "you print ``a``"] {
            assert_eq!(shown(doubtful), doubtful);
        }
    }
}
