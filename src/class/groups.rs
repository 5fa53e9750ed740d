//! The groups that a table puts its people in.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::directory::{Directory, Rows};
use super::names::{fold_case, group_keys, key};
use super::people::PeopleTable;
use super::shared::{MAX_AFFIXES, SharedParts};
use super::sheet::{Row, title_key};
use crate::results::Identity;

struct Group {
    /// Its whole name, which tells `Team C#` from `Team C++`.
    name: String,
    members: Rows,
    /// Whether its column is known to hold groups, and was not just one that might.
    is_certain: bool,
    /// The labels of the tables that have it.
    tables: Vec<String>,
}

/// The groups, by their names without punctuation, as Canvas writes them.
#[derive(Default)]
pub struct Groups(HashMap<String, Vec<Group>>);

impl Groups {
    /// Adds the groups of `table`, whose rows are these `people`. A group with a member who is none
    /// of them is left out, since its work would count for too few.
    pub fn add(&mut self, table: &PeopleTable, people: &[Option<usize>]) {
        let titled = table.titled_group_columns();
        let everyone: Rows = people.iter().flatten().copied().collect();
        let is_someone = |row: &Row| table.identity(row) != Identity::default();
        let rows: Vec<_> =
            table.sheet.rows.iter().zip(people).filter(|it| is_someone(it.0)).collect();
        for column in table.group_columns() {
            // Moodle's list of participants has all of someone's groups in one cell.
            let is_list = title_key(&table.sheet.titles()[column]) == "groups";
            let mut groups = BTreeMap::<String, Vec<Option<usize>>>::new();
            for &(row, &person) in &rows {
                let names = row.id(column).split(|c| is_list && c == ',');
                names.for_each(|it| groups.entry(fold_case(it.trim())).or_default().push(person));
            }
            for (name, members) in groups.into_iter().filter(|(name, _)| !key(name).is_empty()) {
                let Some(members) = members.into_iter().collect::<Option<Rows>>() else { continue };
                let similar = self.0.entry(without_zeros(&key(&name))).or_default();
                let table = table.sheet.label.clone();
                match similar.iter_mut().find(|it| &it.members & &everyone == members) {
                    Some(same) => same.tables.push(table),
                    None => {
                        let is_certain = titled.contains(&column);
                        similar.push(Group { name, members, is_certain, tables: vec![table] });
                    }
                }
            }
        }
    }

    /// Makes a group of each person and whomever a column such as `partner` names. It has no name.
    pub fn add_partners(&mut self, table: &PeopleTable, people: &[Option<usize>], all: &Directory) {
        let columns = table.partner_columns();
        for (row, person) in table.sheet.rows.iter().zip(people) {
            let cells = columns.iter().map(|&column| row.id(column));
            let names = cells.flat_map(|cell| cell.split([',', ';', '&']).chain([cell]));
            let members: Rows =
                names.flat_map(|name| all.called(name.trim())).chain(*person).collect();
            if members.len() > 1 {
                let (name, tables) = (String::new(), vec![table.sheet.label.clone()]);
                let group = Group { name, members, is_certain: true, tables };
                self.0.entry(String::new()).or_default().push(group);
            }
        }
    }

    fn similar(&self, name: &str) -> Option<&Vec<Group>> {
        group_keys(name).iter().find_map(|key| self.0.get(&without_zeros(key)))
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
            let group = groups.iter().find(|it| it.is_certain && it.members.contains(&person))?;
            Some((group.members.clone(), person))
        })
    }

    fn of(&self, person: usize) -> impl Iterator<Item = &Group> {
        self.0.values().flatten().filter(move |it| it.is_certain && it.members.contains(&person))
    }

    /// Everyone who is in a group with `person`.
    pub fn teammates(&self, person: usize) -> Rows {
        self.of(person).flat_map(|it| it.members.iter().copied()).collect()
    }

    /// The labels of the tables that put `person` in a group.
    pub fn tables(&self, person: usize) -> BTreeSet<&String> {
        self.of(person).flat_map(|it| &it.tables).collect()
    }

    /// Whether a group has just this `name`, letter case aside.
    pub fn has_exact(&self, name: &str) -> bool {
        self.0
            .get(&without_zeros(&key(name)))
            .into_iter()
            .flatten()
            .any(|it| it.name == fold_case(name))
    }

    /// The form of the name of `submission` that is a group's, and the members of each that it may mean.
    pub fn named<'a>(
        &self,
        submission: &'a Identity,
        shared: &SharedParts,
    ) -> (&'a str, Vec<&Rows>) {
        let called = |name: &str| {
            let similar = self.similar(name)?;
            let name = fold_case(name);
            let has_exact = similar.iter().any(|it| it.name == name);
            let meant = similar.iter().filter(|it| !has_exact || it.name == name);
            Some(meant.map(|it| &it.members).collect())
        };
        let name = submission.names.first();
        name.and_then(|name| shared.forms(name).find_map(|it| Some((it, called(it)?))))
            .unwrap_or_default()
    }
}

/// `key` without the zeros that pad its number, so that `team01` is `team1`.
fn without_zeros(key: &str) -> String {
    let word = key.trim_end_matches(|c: char| c.is_ascii_digit());
    key[word.len()..].parse::<u64>().map_or_else(|_| key.into(), |number| format!("{word}{number}"))
}
