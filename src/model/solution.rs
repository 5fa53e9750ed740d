//! The author's solutions, and what `judge verify` requires of each.

use std::path::Path;
use std::sync::LazyLock;

use globset::{Glob, GlobBuilder};
use regex::Regex;

use super::AuthorProgram;
use crate::verdict::Verdict;

/// A right or a deliberately wrong program that comes with a problem.
#[derive(Debug, Clone)]
pub struct Solution {
    pub program: AuthorProgram,
    pub role: Option<Role>,
    /// This is empty where the author has declared nothing.
    pub requirements: Vec<Requirement>,
}

/// The side from which a solution bounds the time limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Accepted,
    TooSlow,
}

/// One thing that must be true of a solution's result.
#[derive(Debug, Clone)]
pub enum Requirement {
    /// The program's verdict, as it is reported, is this one.
    Verdict(Verdict),
    /// The root group's verdict is among these, where `MLE` counts as `RE`.
    RootVerdict(Vec<Verdict>),
    /// It is accepted, with less than the best score.
    PartialScore,
    Cases(CaseRequirement),
}

/// A requirement on some cases' verdicts and messages, and on some groups' scores.
#[derive(Debug, Clone, Default)]
pub struct CaseRequirement {
    pub pattern: CasePattern,
    /// Every case's verdict is among these.
    pub permitted: Option<Vec<Verdict>>,
    /// At least one case's verdict is among these.
    pub required: Option<Vec<Verdict>>,
    /// The least and the greatest score that a group may have.
    pub score: Option<(f64, f64)>,
    /// Text that the checker must say on at least one case.
    pub message: Option<String>,
    /// Whether the author has excluded these cases from bounding the time limit.
    pub untimed: bool,
}

/// Selects cases and groups by their names. The default selects the whole problem.
#[derive(Debug, Clone, Default)]
pub struct CasePattern(Option<Glob>);

impl CasePattern {
    pub fn new(pattern: &str) -> Result<Self, globset::Error> {
        // Authors write `{a, b}` for `{a,b}`, and `folder/` for `folder`.
        static SPACED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r" *([{,}]) *").expect("a valid pattern"));
        let pattern = SPACED.replace_all(pattern.trim_end_matches('/'), "$1");
        let mut glob = GlobBuilder::new(&pattern);
        Ok(Self(Some(glob.literal_separator(true).empty_alternates(true).build()?)))
    }

    /// The pattern, for messages.
    pub fn text(&self) -> Option<&str> {
        self.0.as_ref().map(Glob::glob)
    }

    /// A test of whether it matches a name, or a folder above that name.
    pub fn covers(&self) -> impl Fn(&str) -> bool + use<> {
        let glob = self.0.as_ref().map(Glob::compile_matcher);
        move |name| {
            let mut paths = Path::new(name).ancestors().filter(|path| *path != Path::new(""));
            glob.as_ref().is_none_or(|glob| paths.any(|path| glob.is_match(path)))
        }
    }

    /// A test of whether it matches a group's own name. The root's name is empty.
    pub fn names(&self) -> impl Fn(&str) -> bool + use<> {
        let glob = self.0.as_ref().map(Glob::compile_matcher);
        move |name| glob.as_ref().map_or(name.is_empty(), |glob| glob.is_match(name))
    }
}

impl Solution {
    /// What is required, in a word or two.
    pub fn declared(&self) -> Option<String> {
        let either = |verdicts: &[Verdict]| {
            verdicts.iter().map(|verdict| verdict.code()).collect::<Vec<_>>().join("|")
        };
        Some(match &self.requirements[..] {
            [] => return None,
            [Requirement::Verdict(verdict)] => verdict.to_string(),
            [Requirement::RootVerdict(allowed)] => either(allowed),
            [Requirement::PartialScore] => "partial".into(),
            [Requirement::Cases(cases)] if cases.pattern.text().is_none() => {
                let verdicts = cases.required.as_deref().or(cases.permitted.as_deref());
                verdicts.map_or("rules".into(), either)
            }
            _ => "rules".into(),
        })
    }

    /// Those of `cases` that this program must finish within a measured time limit, sorted.
    pub fn timed_cases<'a>(&self, cases: &[&'a str]) -> Vec<&'a str> {
        let is_accepted = self.role == Some(Role::Accepted);
        let mut timed: Vec<&str> = Vec::new();
        for requirement in &self.requirements {
            if let Requirement::Cases(required) = requirement
                && !required.untimed
                && required.permitted.as_ref().is_some_and(|all| !all.contains(&Verdict::Tle))
            {
                let covers = required.pattern.covers();
                timed.extend(cases.iter().filter(|case| covers(case)));
            } else if is_accepted && matches!(requirement, Requirement::RootVerdict(_)) {
                timed.extend(cases);
            }
        }
        timed.sort_unstable();
        timed
    }
}

#[cfg(test)]
mod tests {
    use super::CasePattern;

    #[test]
    fn braces_may_hold_spaces_and_an_empty_choice() {
        let covers = |pattern, name| CasePattern::new(pattern).unwrap().covers()(name);
        assert!(covers("secret/{ 4 }{1, 2}", "secret/42") && covers("secret/", "secret/1"));
        assert!(covers("secret/{,1}2", "secret/2") && !covers("secret/{,1}2", "secret/22"));
    }
}
