//! Looks up a name that is not, or not yet, a submission's, as a submission's would be looked up.

use super::directory::{NamesInText, Rows};
use super::entry::Intake;
use super::finding::Finding;
use super::lms::{self, ParsedName};
use super::names::{is_called_section, may_be_person};
use super::roster::Roster;
use super::shared::{MAX_AFFIXES, SharedParts};
use super::student::identify;
use crate::archive;
use crate::results::{Identity, StudentInfo};
use crate::submission::{without_copy_mark, without_problem};

/// A roster, with the starts and ends that the names of a class share.
#[derive(Clone)]
pub struct Lookup<'a> {
    pub roster: &'a Roster,
    pub shared: SharedParts,
    intake: &'a Intake<'a>,
}

impl<'a> Lookup<'a> {
    pub fn new(roster: &'a Roster, intake: &'a Intake<'a>) -> Self {
        Self { roster, shared: SharedParts::default(), intake }
    }

    /// Also ignores what most of `names` share.
    pub fn among<'n>(mut self, names: impl IntoIterator<Item = &'n str>) -> Self {
        self.shared.learn(&Vec::from_iter(names), &self.roster.directory);
        self
    }

    /// Whose each of `names` is, which lie side by side.
    pub fn find_together(&self, names: &[&ParsedName]) -> Vec<Finding> {
        let info = |name: &&ParsedName| {
            let (id, identity) = identify(name);
            StudentInfo { id, identity, ..StudentInfo::default() }
        };
        let infos = Vec::from_iter(names.iter().map(info));
        let together = self.roster.find_owners(&Vec::from_iter(&infos), &self.shared, |_| true);
        let own = |((name, info), found): ((&&ParsedName, _), _)| {
            // What `part-1` and `part-2` do not share is nobody's number.
            match self.intake.is_personal(&name.name) {
                true => found,
                false => {
                    self.roster.find_owners(&[info], &SharedParts::default(), |_| true).remove(0)
                }
            }
        };
        names.iter().zip(&infos).zip(together).map(own).collect()
    }

    pub fn find(&self, name: &ParsedName) -> Finding {
        self.find_together(&[name]).remove(0)
    }

    /// Whom a file or folder within a submission is named for. As that gives nobody a score, it is
    /// enough that there are only labels beside one name, as in `bob_final`.
    pub fn named_for(&self, name: &str) -> Finding {
        let stem = archive::stem(name).unwrap_or(name);
        let readings = lms::parse(name).into_iter().chain([ParsedName::plain(stem)]);
        let found = readings.map(|it| self.find(&it)).find(|it| !it.rows().is_empty());
        found.unwrap_or_else(|| {
            let (before, after) = without_problem(stem, self.intake.course).unwrap_or((stem, ""));
            let NamesInText { mut names, rest } =
                self.roster.directory.names_in(&format!("{before} {after}"));
            let only = names.pop().filter(|_| names.is_empty() && rest.is_empty());
            Finding::Unknown(only.unwrap_or_default())
        })
    }

    /// Those whom a start or an end of the name of `submission` means, the longest first. With each
    /// comes whether the rest only marks a copy or a version, as in `red (1)`, `redLate` and `Copy of bob`.
    pub fn parts_of(&self, submission: &Identity) -> Vec<(Rows, bool)> {
        let is_mark = |text: &str| !may_be_person(text) || is_called_section(text);
        let mut parts = Vec::new();
        for name in submission.aliases().map(|it| it.rsplit('/').next().unwrap_or(it)) {
            parts.extend(Some((without_copy_mark(name), true)).filter(|it| it.0 != name));
            for (cut, gap) in name.rmatch_indices([' ', '-', '_', '(', '.']).take(MAX_AFFIXES) {
                let (start, end) = (&name[..cut], &name[cut + gap.len()..]);
                // Windows puts its word for a copy after a dash, in any language.
                parts.push((start, is_mark(end) || name[cut..].starts_with(" - ")));
                parts.extend(may_be_person(end).then_some((end, is_mark(start))));
            }
            // A label may follow without a gap, as in `cyLate` and `张三补交`. A digit continues a number.
            let cuts = name.char_indices().rev().take(MAX_AFFIXES).map(|it| name.split_at(it.0));
            let is_label = |(start, end): &(&str, &str)| {
                !(start.ends_with(char::is_numeric) && end.starts_with(char::is_numeric))
                    && (end.starts_with(char::is_uppercase) || is_mark(end))
            };
            // The `ex` of `alex` may be a label, but many names end in two such letters.
            let is_set_off = |end: &str| end.len() > 2 || !end.chars().all(char::is_lowercase);
            let cuts = cuts.filter(is_label);
            parts.extend(cuts.map(|(start, end)| (start, is_mark(end) && is_set_off(end))));
        }
        parts.sort_by_key(|(part, _)| std::cmp::Reverse(part.len()));
        let meant = |(part, is_copy): (&str, bool)| {
            let section = submission.sections.first().cloned();
            let (id, identity) = identify(&ParsedName { section, ..ParsedName::plain(part) });
            let info = StudentInfo { id, identity, ..StudentInfo::default() };
            let found = self.roster.find_owners(&[&info], &self.shared, |_| true).remove(0);
            (!matches!(found, Finding::Unknown(_))).then(|| (found.rows(), is_copy))
        };
        parts.into_iter().filter_map(meant).collect()
    }
}
