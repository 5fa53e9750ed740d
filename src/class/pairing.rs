//! Finds students among the rows of a table.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::layout::common_start;
use crate::results::Identity;

/// Which row each student is.
#[derive(Debug)]
pub struct Pairing {
    pub rows: Vec<Option<usize>>,
    /// For each row, whether it fits a student who could as well be somebody else.
    pub doubtful: Vec<bool>,
    /// For each student who is really a group, the rows of its members. It has no row itself.
    pub members: Vec<Vec<usize>>,
}

type Keys = fn(&Identity) -> Vec<String>;

/// Tries the surest evidence first, and pairs only those who fit each other and nobody else.
pub fn pair(students: &[&Identity], rows: &[Identity]) -> Pairing {
    let mut pairing = Pairing {
        rows: vec![None; students.len()],
        doubtful: vec![false; rows.len()],
        members: Vec::new(),
    };
    let rounds: [Keys; 7] = [
        |who| who.lms_id.iter().cloned().collect(),
        |who| all(who).map(|text| text.nfc().collect()).collect(),
        |who| all(who).map(|text| text.nfkc().collect::<String>().to_lowercase()).collect(),
        |who| all(who).flat_map(spellings).collect(),
        loose_keys,
        |who| loose_keys(who).iter().map(|key| unaccented(key)).collect(),
        numbers,
    ];
    for keys in rounds {
        pairing.round(students, rows, keys, keys);
    }
    // Folders such as `hw1-ada` and `hw1-bob`.
    let handles = || students.iter().filter_map(|who| who.handles.first()).map(String::as_str);
    let shared = common_start(handles(), '-').len().max(common_start(handles(), '_').len());
    let tail =
        |who: &Identity| who.handles.iter().take(1).map(|h| words(&h[shared..]).concat()).collect();
    if shared > 0 && students.len() > 1 {
        pairing.round(students, rows, tail, loose_keys);
    }
    pairing
}

impl Pairing {
    /// For each row, whether it is nobody's.
    pub fn free_rows(&self) -> Vec<bool> {
        let mut is_free = vec![true; self.doubtful.len()];
        let taken = self.rows.iter().flatten().chain(self.members.iter().flatten());
        taken.for_each(|&row| is_free[row] = false);
        is_free
    }

    fn round(
        &mut self,
        students: &[&Identity],
        rows: &[Identity],
        student_keys: impl Fn(&Identity) -> Vec<String>,
        row_keys: Keys,
    ) {
        let is_free = self.free_rows();
        let mut index = HashMap::<String, Vec<usize>>::new();
        for row in (0..rows.len()).filter(|&row| is_free[row]) {
            for key in row_keys(&rows[row]).into_iter().filter(|key| !key.is_empty()) {
                index.entry(key).or_default().push(row);
            }
        }
        let (mut suitors, mut wishes) = (vec![0; rows.len()], Vec::new());
        for (student, who) in students.iter().enumerate().filter(|(i, _)| self.rows[*i].is_none()) {
            let keys = student_keys(who);
            let mut fitting: Vec<_> =
                keys.iter().filter_map(|key| index.get(key)).flatten().collect();
            fitting.sort();
            fitting.dedup();
            fitting.retain(|&&row| !differ(who, &rows[row]));
            for &&row in &fitting {
                suitors[row] += 1;
                self.doubtful[row] = true;
            }
            if let [&row] = fitting[..] {
                wishes.push((student, row));
            }
        }
        for (student, row) in wishes.into_iter().filter(|&(_, row)| suitors[row] == 1) {
            self.rows[student] = Some(row);
        }
    }
}

/// Two numbers from one LMS are two people, whatever their names.
pub fn differ(a: &Identity, b: &Identity) -> bool {
    let ids = a.lms_id.as_ref().zip(b.lms_id.as_ref());
    ids.is_some_and(|(a, b)| a != b && a.split(':').next() == b.split(':').next())
}

pub fn all(who: &Identity) -> impl Iterator<Item = &str> {
    who.handles.iter().chain(&who.names).map(String::as_str)
}

pub fn words(text: &str) -> Vec<String> {
    let text = text.nfkc().collect::<String>().to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
    words.filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// Without case and punctuation. `Li, Wei` is written both `Li Wei` and `Wei Li`.
fn spellings(text: &str) -> Vec<String> {
    let turned = text.split_once(',').map(|(last, first)| [words(first), words(last)].concat());
    [words(text)].into_iter().chain(turned).map(|words| words.concat()).collect()
}

/// Names with the family name at either end, and addresses without their domain.
fn loose_keys(who: &Identity) -> Vec<String> {
    let turns = |text: &str| {
        let words = words(text.split('@').next().unwrap_or(text));
        let is_name = words.len() < 8 && !text.contains(|c: char| c.is_ascii_digit());
        let turns = if is_name { words.len() } else { 1 };
        (0..turns).map(move |by| [&words[by..], &words[..by]].concat().concat())
    };
    all(who).flat_map(turns).collect()
}

pub fn unaccented(key: &str) -> String {
    key.nfd().filter(|c| !('\u{300}'..='\u{36F}').contains(c)).collect()
}

/// Numbers without the zeros that a spreadsheet drops, also from a name like `2025001_ada`.
fn numbers(who: &Identity) -> Vec<String> {
    // The numbers in the other downloads are in no list of students.
    let lms_id = who.lms_id.iter().filter_map(|id| id.strip_prefix("canvas:"));
    let runs = all(who).chain(lms_id).flat_map(|text| {
        let runs = text.split(|c: char| !c.is_ascii_digit());
        runs.filter(move |run| run.len() > 5 || run.len() == text.len())
    });
    runs.map(|run| run.trim_start_matches('0').to_owned()).collect()
}
