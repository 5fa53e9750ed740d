//! Looks up the people of a table by their names, numbers and LMS ids.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use super::lms::Lms;
use super::names::{
    MAX_NAME_WORDS, Spelling, is_work_word, may_be_respelt, section_key, without_numbers,
};
use super::resemblance::Resemblance;
use crate::results::Identity;

/// Rows of a table, by their indices.
pub type Rows = BTreeSet<usize>;

/// The people of a table, by everything that they are called.
pub struct Directory {
    pub rows: Vec<Identity>,
    by_lms_id: HashMap<String, Rows>,
    /// The key of each section that has someone.
    pub sections: BTreeSet<String>,
    /// One index for each [`Spelling`], made when it is first needed.
    by_key: [OnceCell<HashMap<String, Rows>>; Spelling::ALL.len()],
    resemblance: OnceCell<Resemblance>,
}

/// The whole names that a longer text holds.
#[derive(Default)]
pub struct NamesInText {
    /// For each name, the rows that have it.
    pub names: Vec<Rows>,
    /// The other words, without labels such as `final`.
    pub rest: Vec<String>,
}

impl Directory {
    pub fn new(rows: Vec<Identity>) -> Self {
        let mut by_lms_id = HashMap::<String, Rows>::new();
        for (row, person) in rows.iter().enumerate() {
            let Some(id) = &person.lms_id else { continue };
            by_lms_id.entry(id.as_str().into()).or_default().insert(row);
        }
        let sections = rows.iter().flat_map(|it| &it.sections).map(|it| section_key(it)).collect();
        Self { rows, by_lms_id, sections, by_key: Default::default(), resemblance: OnceCell::new() }
    }

    /// The rows that have the LMS id of `person`.
    pub fn with_lms_id(&self, person: &Identity) -> Option<&Rows> {
        self.by_lms_id.get(person.lms_id.as_ref()?.as_str())
    }

    pub fn resemblance(&self) -> &Resemblance {
        self.resemblance.get_or_init(|| Resemblance::of(&self.rows))
    }

    /// The rows that are called `name`, in the strictest spelling in which any is.
    pub fn called(&self, name: &str) -> Rows {
        let mut found = Spelling::ALL.into_iter().map(|spelling| self.spelt(name, spelling));
        found.find(|rows| !rows.is_empty()).unwrap_or_default()
    }

    /// Does what [`Self::called`] does for `name`, which is what `person` goes by.
    pub fn called_as(&self, person: &Identity, name: &str) -> Rows {
        let mut found = Spelling::ALL.into_iter().map(|it| self.spelt_as(person, name, it));
        found.find(|rows| !rows.is_empty()).unwrap_or_default()
    }

    pub fn spelt_as(&self, person: &Identity, name: &str, spelling: Spelling) -> Rows {
        let mut rows = self.spelt(name, spelling);
        if is_squashed(person, name) {
            let keys = spelling.keys(name);
            let agrees = |own: &String| spelling.keys(own).iter().any(|key| keys.contains(key));
            rows.retain(|&row| self.rows[row].names.iter().any(agrees));
        }
        rows
    }

    /// Whether `name` fits `row` in any spelling, however well it fits others.
    pub fn fits(&self, name: &str, row: usize) -> bool {
        Spelling::ALL.into_iter().any(|spelling| self.spelt(name, spelling).contains(&row))
    }

    pub fn spelt(&self, name: &str, spelling: Spelling) -> Rows {
        let index = self.by_key[spelling as usize].get_or_init(|| {
            let mut index = HashMap::<String, Rows>::new();
            for (row, person) in self.rows.iter().enumerate() {
                for key in person.aliases().flat_map(|name| spelling.keys(name)) {
                    index.entry(key).or_default().insert(row);
                }
            }
            index
        });
        let keys = spelling.keys(name);
        let mut rows: Rows =
            keys.iter().filter_map(|key| index.get(key)).flatten().copied().collect();
        if spelling == Spelling::AnyScript && !name.is_ascii() {
            let agrees = |it: &str| {
                spelling.keys(it).iter().any(|key| keys.contains(key)) && may_be_respelt(name, it)
            };
            rows.retain(|&row| self.rows[row].aliases().any(agrees));
        }
        rows
    }

    /// Finds names from left to right, and the longest at each place, so that `张伟明` is not `张伟`.
    pub fn names_in(&self, text: &str) -> NamesInText {
        let (words, mut found) = (without_numbers(text), NamesInText::default());
        let mut ahead = &words[..];
        while let Some(word) = ahead.first() {
            let runs = (1..=ahead.len().min(MAX_NAME_WORDS)).rev().map(|length| &ahead[..length]);
            let runs = runs.filter(|run| !run.iter().all(|word| is_work_word(word)));
            let mut names = runs.map(|run| (run.len(), self.called(&run.join(" "))));
            if let Some((length, rows)) = names.find(|(_, rows)| !rows.is_empty()) {
                found.names.push(rows);
                ahead = &ahead[length..];
            } else {
                found.rest.extend((!is_work_word(word)).then(|| word.clone()));
                ahead = &ahead[1..];
            }
        }
        found
    }

    pub fn has_section(&self, name: &str) -> bool {
        self.sections.contains(&section_key(name))
    }

    /// Whether no one section has all of `rows` who are in any.
    pub fn spans_sections(&self, rows: &Rows) -> bool {
        let all = rows.iter().map(|&row| &self.rows[row].sections);
        let all: Vec<_> = all.filter(|sections| !sections.is_empty()).collect();
        let is_common = |section| all.iter().all(|own| own.contains(section));
        all.first().is_some_and(|first| !first.iter().any(is_common))
    }

    /// `rows` without the people of other sections, if one of them is in that of `person`.
    pub fn in_section(&self, person: &Identity, rows: &Rows) -> Rows {
        let own: Vec<_> = person.sections.iter().map(|it| section_key(it)).collect();
        let sections = |row: usize| &self.rows[row].sections;
        let is_there = |&row: &usize| sections(row).iter().any(|it| own.contains(&section_key(it)));
        let may_be_there = |row: &usize| is_there(row) || sections(*row).is_empty();
        match rows.iter().any(is_there) {
            true => rows.iter().copied().filter(may_be_there).collect(),
            false => rows.clone(),
        }
    }
}

/// Whether `name` may be what Canvas makes of the name of `person`. `wangwei` looks like a login,
/// but is none.
pub fn is_squashed(person: &Identity, name: &str) -> bool {
    person.has_id_from(Lms::Canvas.name()) && !person.handles.iter().any(|it| it == name)
}
