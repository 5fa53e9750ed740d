//! Why a row of the roster that no work was found for may not deserve a zero.

use std::collections::HashMap;

use super::pairing::{Pairing, all, differ, unaccented, words};
use crate::results::Identity;

/// More strangers than this with one name are not looked at.
const MOST_ALIKE: usize = 8;

pub struct Doubts {
    /// For each row.
    pub reasons: Vec<Option<String>>,
    /// Students whose number is on the roster under quite another name. Canvas files a group's
    /// work under the group's name and one member's number.
    pub misnamed: Vec<usize>,
}

pub fn doubts(students: &[&Identity], rows: &[Identity], pairing: &Pairing) -> Doubts {
    let persons = || (0..students.len()).filter(|&at| pairing.members[at].is_empty());
    let strangers: Vec<_> = persons().filter(|&at| pairing.rows[at].is_none()).collect();
    let is_misnamed = |&at: &usize| {
        let names = |who: &Identity| parts(who.names.iter().map(String::as_str));
        let row = pairing.rows[at].filter(|_| students[at].lms_id.is_some());
        row.is_some_and(|row| are_unlike(&names(students[at]), &names(&rows[row])))
    };
    let misnamed: Vec<_> = persons().filter(is_misnamed).collect();
    let unknown = strangers.len() + misnamed.len();
    let is_misfit = unknown > 1 && 2 * unknown > students.len();

    let mut index = Index::default();
    strangers.iter().for_each(|&at| index.add(at, &parts(all(students[at]))));
    let listed: Vec<_> = rows.iter().map(|who| parts(all(who))).collect();
    let mut bearers = HashMap::<&str, usize>::new();
    listed.iter().flatten().for_each(|part| *bearers.entry(part).or_default() += 1);
    let reason = |row: usize| {
        if pairing.doubtful[row] {
            Some("a submission may be theirs, but it cannot be told which, or whose".into())
        } else if is_misfit {
            let why = "most work is under names that the roster lacks, so some may be theirs: \
                give the roster a column with those names, titled `group` if they are groups";
            Some(why.into())
        } else {
            // A name that several in the class bear points to none of them.
            let own = listed[row].iter().filter(|part| bearers[part.as_str()] == 1);
            let mut alike = own.flat_map(|part| index.alike(part)).map(|at| students[at]);
            let name = alike.find(|who| !differ(who, &rows[row]))?.names.first()?;
            Some(format!("the work of `{name}`, who is not on the roster, may be theirs"))
        }
    };
    Doubts { reasons: (0..rows.len()).map(reason).collect(), misnamed }
}

/// The words by which someone could be recognised under another form of their name.
fn parts<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let words = names.flat_map(|text| words(text.split('@').next().unwrap_or(text)));
    let is_telling = |word: &String| {
        (3..64).contains(&word.len()) && !word.contains(|c: char| c.is_ascii_digit())
    };
    let mut parts: Vec<_> =
        words.map(|word| unaccented(&word)).filter(is_telling).take(32).collect();
    parts.sort();
    parts.dedup();
    parts
}

/// Every start and every end of `word`.
fn ends(word: &str) -> impl Iterator<Item = &str> {
    word.char_indices().flat_map(|(at, _)| [&word[..at], &word[at..]]).filter(|end| end.len() > 2)
}

fn are_unlike(one: &[String], other: &[String]) -> bool {
    let mut index = Index::default();
    index.add(0, one);
    !one.is_empty() && !other.is_empty() && other.iter().all(|it| index.alike(it).next().is_none())
}

/// Finds `bobby` and `smithbob` by `bob`, and the other way round.
#[derive(Default)]
struct Index {
    by_word: HashMap<String, Vec<usize>>,
    by_end: HashMap<String, Vec<usize>>,
}

impl Index {
    fn add(&mut self, who: usize, parts: &[String]) {
        for part in parts {
            self.by_word.entry(part.clone()).or_default().push(who);
            ends(part).for_each(|end| self.by_end.entry(end.into()).or_default().push(who));
        }
    }

    fn alike(&self, part: &str) -> impl Iterator<Item = usize> {
        let shorter = ends(part).filter_map(|end| self.by_word.get(end));
        self.by_end.get(part).into_iter().chain(shorter).flatten().copied().take(MOST_ALIKE)
    }
}
