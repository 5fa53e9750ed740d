//! The groups that a table puts its people in.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::directory::{Directory, Rows};
use super::names::{fold_case, group_keys, key, numbers, phrases};
use super::people::PeopleTable;
use super::resemblance::is_slip;
use super::shared::{MAX_AFFIXES, SharedParts};
use super::sheet::{Row, title_key};
use crate::results::Identity;

/// How surely a column holds the groups in which students work.
#[derive(Clone, Copy, PartialEq)]
enum Column {
    Titled,
    /// It is in a worksheet whose language is unknown.
    Guessed,
    /// It is one such as `Project team` beside a titled one, or it gives the group a member who is
    /// not in the class. It casts doubt, and gives no score.
    Rival,
}

struct Group {
    /// The [`spelling`] of its name.
    name: String,
    members: Rows,
    column: Column,
    /// The labels of the tables that have it.
    tables: Vec<String>,
}

/// The groups. They are keyed by their names without punctuation, as Canvas writes those.
#[derive(Default)]
pub struct Groups {
    by_key: HashMap<String, Vec<Group>>,
    /// For someone whose cell may be the lower part of a merged one, the person at its top.
    below: HashMap<usize, usize>,
    /// For each person, those whom a partner's cell may join them with, though it names nobody.
    possible_partners: HashMap<usize, Rows>,
}

impl Groups {
    /// Adds the groups of `table`, whose rows are these `people`. A group with a member who is none
    /// of them only casts doubt, since its work would count for too few.
    pub fn add(&mut self, table: &PeopleTable, people: &[Option<usize>]) {
        let titled = table.titled_group_columns();
        let everyone: Rows = people.iter().flatten().copied().collect();
        let is_someone = |row: &Row| table.identity(row) != Identity::default();
        let rows: Vec<_> =
            table.sheet.rows.iter().zip(people).filter(|it| is_someone(it.0)).collect();
        let rivals = Vec::from_iter(table.unread_group_columns().filter(|_| !titled.is_empty()));
        for column in table.group_columns().into_iter().chain(rivals.iter().copied()) {
            let kind = match (titled.contains(&column), rivals.contains(&column)) {
                (true, _) => Column::Titled,
                (_, true) => Column::Rival,
                _ => Column::Guessed,
            };
            // Moodle's list of participants has all of someone's groups in one cell.
            let is_list = title_key(&table.sheet.titles()[column]) == "groups";
            let mut groups = BTreeMap::<String, Vec<Option<usize>>>::new();
            for &(row, &person) in &rows {
                let names = row.id(column).split(|c| is_list && [',', ';'].contains(&c));
                names.for_each(|it| groups.entry(spelling(it)).or_default().push(person));
            }
            if kind == Column::Titled && table.lms.is_none() {
                self.add_merged_cells(rows.iter().map(|&(row, &person)| (row.id(column), person)));
            }
            for (name, members) in groups.into_iter().filter(|(name, _)| !key(name).is_empty()) {
                let is_whole = members.iter().all(Option::is_some);
                let members: Rows = members.into_iter().flatten().collect();
                let is_same = |it: &Group| &it.members & &everyone == members;
                if !is_whole && self.similar(&name).is_some_and(|all| all.iter().any(is_same)) {
                    continue;
                }
                let kind = if is_whole { kind } else { Column::Rival };
                let similar = self.by_key.entry(without_zeros(&key(&name))).or_default();
                let table = table.sheet.label.clone();
                match similar.iter_mut().find(|it| is_same(it)) {
                    Some(same) => same.tables.push(table),
                    None => {
                        similar.push(Group { name, members, column: kind, tables: vec![table] })
                    }
                }
            }
        }
    }

    /// A cell that spans a group's members is saved as CSV in the first row alone, which leaves a
    /// third of the `cells` empty at least.
    fn add_merged_cells<'c>(
        &mut self,
        cells: impl ExactSizeIterator<Item = (&'c str, Option<usize>)>,
    ) {
        let (count, mut top, mut below) = (cells.len(), None, Vec::new());
        for (cell, person) in cells {
            match cell {
                "" => below.extend(person.zip(top)),
                _ => top = person,
            }
        }
        if 3 * below.len() >= count {
            self.below.extend(below);
        }
    }

    /// Adds a group that has no name, and so gives no score.
    pub fn add_unnamed(&mut self, members: Rows, table: &PeopleTable) {
        if members.len() > 1 {
            let (name, tables) = (String::new(), vec![table.sheet.label.clone()]);
            let group = Group { name, members, column: Column::Titled, tables };
            self.by_key.entry(String::new()).or_default().push(group);
        }
    }

    /// Notes that each of `others` may work with `members`.
    pub fn add_possible_partners(&mut self, members: &Rows, others: &Rows) {
        for (these, those) in [(members, others), (others, members)] {
            for &person in these {
                self.possible_partners.entry(person).or_default().extend(those);
            }
        }
    }

    pub fn possible_partners(&self, person: usize) -> Rows {
        self.possible_partners.get(&person).cloned().unwrap_or_default()
    }

    fn similar(&self, name: &str) -> Option<&Vec<Group>> {
        group_keys(name).iter().find_map(|key| self.by_key.get(&without_zeros(key)))
    }

    /// Whether `name` may be a group's.
    pub fn is_named(&self, name: &str) -> bool {
        self.similar(name).is_some()
    }

    /// The group and its member in `Team 1 - Ada Example`, as Brightspace and Moodle write them.
    pub fn with_member(&self, name: &str, directory: &Directory) -> Option<(Rows, usize)> {
        name.match_indices('-').take(MAX_AFFIXES).find_map(|(cut, _)| {
            let (groups, called) =
                (self.similar(&name[..cut])?, directory.called(name[cut + 1..].trim()));
            let person = *called.first().filter(|_| called.len() == 1)?;
            let group = groups
                .iter()
                .find(|it| it.column == Column::Titled && it.members.contains(&person))?;
            Some((group.members.clone(), person))
        })
    }

    fn of(&self, person: usize) -> impl Iterator<Item = &Group> {
        self.by_key
            .values()
            .flatten()
            .filter(move |it| it.column == Column::Titled && it.members.contains(&person))
    }

    /// Everyone who is in a group with `person`.
    pub fn teammates(&self, person: usize) -> Rows {
        self.of(person).flat_map(|it| it.members.iter().copied()).collect()
    }

    /// Those whose group may be that of `person`, though the table does not quite say so: `Team 3`
    /// for `Team 3 (lead)`, or for a lone `T3`.
    pub fn possible_teammates(&self, person: usize) -> Rows {
        let has_name_of = |one: &Group, other: &Group| {
            phrases(&one.name).iter().any(|it| bare(it) == bare(&other.name))
        };
        let is_misspelt = |own: &Group, other: &Group| {
            let numbered = numbers(&own.name).next().is_some();
            own.members.len() == 1
                && numbers(&own.name).eq(numbers(&other.name))
                && (numbered || is_slip(&bare(&own.name), &bare(&other.name)))
        };
        let named = |it: &&Group| it.column == Column::Titled && !it.name.is_empty();
        let own = Vec::from_iter(self.of(person).filter(named));
        let alike = self.by_key.values().flatten().filter(named).filter(|other| {
            let may_mean = |one, other| has_name_of(one, other) || is_misspelt(one, other);
            own.iter().any(|own| may_mean(own, other) || may_mean(other, own))
        });
        alike.flat_map(|it| &it.members).chain(self.below.get(&person)).copied().collect()
    }

    /// The labels of the tables that put `person` in a group.
    pub fn tables(&self, person: usize) -> BTreeSet<&String> {
        self.of(person).flat_map(|it| &it.tables).collect()
    }

    /// Whether a group has just this `name`, letter case aside.
    pub fn has_exact(&self, name: &str) -> bool {
        self.by_key
            .get(&without_zeros(&key(name)))
            .into_iter()
            .flatten()
            .any(|it| it.name == spelling(name))
    }

    /// The form of the name of `submission` that is a group's, and the members of each that it may mean.
    pub fn named<'a>(
        &self,
        submission: &'a Identity,
        shared: &SharedParts,
    ) -> (&'a str, Vec<&Rows>) {
        let called = |name: &str| {
            let similar = self.similar(name)?;
            let name = spelling(name);
            let has_exact = similar.iter().any(|it| it.name == name);
            let meant = similar.iter().filter(|it| !has_exact || it.name == name);
            let is_read = meant.clone().any(|it| it.column != Column::Rival);
            is_read.then(|| meant.map(|it| &it.members).collect())
        };
        let name = submission.names.first();
        name.and_then(|name| shared.forms(name).find_map(|it| Some((it, called(it)?))))
            .unwrap_or_default()
    }
}

/// `name` in lower case, with one space between its words and numbers, and no zeros that pad those.
/// So `Team-04` is `Team4`, while `Team 1-1` is not `Team 11`, and nor is `C#` `C++`.
fn spelling(name: &str) -> String {
    let name = fold_case(name);
    let parts = name.split(|c: char| c.is_whitespace() || "-_".contains(c));
    let parts = parts.flat_map(|part| {
        let (word, number) =
            part.split_at(part.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        [word.to_owned(), without_zeros(number)]
    });
    Vec::from_iter(parts.filter(|it| !it.is_empty())).join(" ")
}

/// The key of `name` without a word such as `team`.
fn bare(name: &str) -> String {
    without_zeros(&group_keys(name).pop().unwrap_or_default())
}

/// `key` without the zeros that pad its number, so that `team01` is `team1`.
fn without_zeros(key: &str) -> String {
    let word = key.trim_end_matches(|c: char| c.is_ascii_digit());
    key[word.len()..].parse::<u64>().map_or_else(|_| key.into(), |number| format!("{word}{number}"))
}
