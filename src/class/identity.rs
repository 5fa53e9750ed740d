//! Reads who the rows of a table are, and finds students among them.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::layout::common_start;
use super::lms::Lms;
use super::sheet::{Row, Sheet, title_key};
use crate::results::Identity;

/// What a column says about a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Login,
    Name,
    First,
    Last,
    Number,
    Mail,
}

pub fn role(key: &str) -> Option<Role> {
    Some(match key {
        "username"
        | "user"
        | "login"
        | "loginid"
        | "sisloginid"
        | "netid"
        | "github"
        | "githubusername"
        | "githublogin"
        | "handle"
        | "studentrepositoryname"
        | "用户名" => Role::Login,
        "student" | "students" | "name" | "names" | "fullname" | "studentname" | "sortablename"
        | "姓名" | "学生" | "vollständigername" | "nomcomplet" | "nombrecompleto" => {
            Role::Name
        }
        "firstname" | "first" | "givenname" | "vorname" | "prénom" | "nombre" => Role::First,
        "lastname" | "last" | "surname" | "familyname" | "nachname" | "nom" | "apellidos" => {
            Role::Last
        }
        "id" | "studentid" | "userid" | "sisuserid" | "sisid" | "sid" | "idnumber"
        | "identifier" | "studentnumber" | "studentno" | "orgdefinedid" | "rosteridentifier"
        | "integrationid" | "学号" | "matrikelnummer" => Role::Number,
        "email" | "emailaddress" | "mail" | "邮箱" | "emailadresse" => Role::Mail,
        _ => return None,
    })
}

/// The row in which Canvas gives each assignment's maximum.
pub fn is_points_row(row: &Row) -> bool {
    row.cells.iter().any(|cell| cell.eq_ignore_ascii_case("points possible"))
}

/// `Lab 1 ` from `Lab 1 (5501)`.
pub fn canvas_assignment(title: &str) -> Option<&str> {
    let (name, id) = title.strip_suffix(')')?.rsplit_once('(')?;
    id.parse::<u64>().is_ok().then_some(name)
}

/// A table with a row for each person.
#[derive(Debug)]
pub struct People {
    pub sheet: Sheet,
    pub lms: Option<Lms>,
    /// The columns that say who a row is, the best to call them by first.
    pub columns: Vec<(Role, usize)>,
}

impl People {
    pub fn new(mut sheet: Sheet) -> Self {
        // Moodle translates its titles, but each row still begins like `Participant 123`.
        let is_participant = |row: &Row| {
            let word = row.get(0).trim_end_matches(|c: char| c.is_ascii_digit());
            word.len() < row.get(0).len() && !word.is_empty() && row.cells.len() > 6
        };
        let first = sheet.rows.iter().position(is_participant).unwrap_or_default();
        let is_worksheet = sheet.rows[first..].iter().all(is_participant) && !sheet.rows.is_empty();
        if is_worksheet && sheet.header.is_none() {
            sheet.start_at(first);
        }
        let keys: Vec<_> = sheet.titles().iter().map(|title| title_key(title)).collect();
        let has = |part: &str| keys.iter().any(|key| key.contains(part));
        // A roster may have an ID and a section too, and then the ID is not Canvas's.
        let is_canvas = ["id", "section"].iter().all(|title| keys.iter().any(|key| key == title))
            && (has("sisuserid")
                || has("sisloginid")
                || sheet.rows.iter().take(5).any(is_points_row)
                || sheet.titles().iter().any(|title| canvas_assignment(title).is_some()));
        let lms = match keys.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            _ if has("endoflineindicator") || has("orgdefinedid") => Some(Lms::Brightspace),
            _ if has("totalpts") || (has("username") && has("lastaccess")) => Some(Lms::Blackboard),
            _ if is_canvas => Some(Lms::Canvas),
            ["identifier", ..] => Some(Lms::Moodle),
            [first, ..]
                if is_worksheet && !has("username") && (first == "id" || role(first).is_none()) =>
            {
                Some(Lms::Moodle)
            }
            _ => None,
        };
        let roles = keys.iter().enumerate().filter_map(|(column, key)| Some((role(key)?, column)));
        let mut columns: Vec<_> = roles.collect();
        if lms == Some(Lms::Moodle) {
            columns.extend([(Role::Number, 0), (Role::Name, 1)]);
        } else if sheet.header.is_none() {
            let width = sheet.rows.iter().map(|row| row.cells.len()).max().unwrap_or_default();
            columns.extend((0..width.min(8)).map(|column| (Role::Name, column)));
        }
        columns.sort();
        columns.dedup();
        Self { sheet, lms, columns }
    }

    /// A cell, without the `#` that Brightspace puts before ids.
    pub fn cell<'a>(&self, row: &'a Row, column: usize) -> &'a str {
        row.get(column).strip_prefix('#').unwrap_or(row.get(column))
    }

    /// Nobody for rows such as Canvas's `Points Possible` and its test student.
    pub fn identity(&self, row: &Row) -> Identity {
        let mut identity = Identity::default();
        let is_dummy =
            self.lms == Some(Lms::Canvas) && row.cells.iter().any(|cell| cell == "Student, Test");
        if is_dummy || is_points_row(row) {
            return identity;
        }
        let (mut first, mut last) = ("", "");
        for &(role, column) in &self.columns {
            let cell = self.cell(row, column);
            let is_id =
                || self.sheet.titles().get(column).is_some_and(|title| title_key(title) == "id");
            match (role, self.lms) {
                _ if cell.is_empty() => {}
                (Role::Number, Some(lms @ Lms::Canvas)) if is_id() => {
                    identity.lms_id = Some(lms.qualify(cell))
                }
                (Role::Number, Some(lms @ Lms::Moodle)) if column == 0 => {
                    let number = cell.trim_start_matches(|c: char| !c.is_ascii_digit());
                    identity.lms_id = Some(lms.qualify(number));
                }
                (Role::First, _) => first = cell,
                (Role::Last, _) => last = cell,
                (Role::Name, _) => identity.names.push(cell.into()),
                _ => identity.handles.push(cell.into()),
            }
        }
        if self.sheet.header.is_none() && self.sheet.separator == ',' && row.cells.len() == 2 {
            (first, last) = (row.get(1), row.get(0));
        }
        match (first, identity.names.first_mut()) {
            ("", _) if last.is_empty() => {}
            // Beside a first name, `Name` is the last.
            (_, Some(name)) if last.is_empty() && !name.contains(first) => {
                *name = format!("{first} {name}")
            }
            _ => identity.names.push(format!("{first} {last}").trim().into()),
        }
        identity
    }
}

/// Which row each student is.
#[derive(Debug)]
pub struct Pairing {
    pub rows: Vec<Option<usize>>,
    /// For each row, whether it fits a student who could as well be somebody else.
    pub doubtful: Vec<bool>,
}

type Keys = fn(&Identity) -> Vec<String>;

/// Tries the surest evidence first, and pairs only those who fit each other and nobody else.
pub fn pair(students: &[&Identity], rows: &[Identity]) -> Pairing {
    let mut pairing =
        Pairing { rows: vec![None; students.len()], doubtful: vec![false; rows.len()] };
    let rounds: [Keys; 7] = [
        |who| who.lms_id.iter().cloned().collect(),
        |who| all(who).map(|text| text.nfc().collect()).collect(),
        |who| all(who).map(|text| text.nfkc().collect::<String>().to_lowercase()).collect(),
        |who| all(who).map(|text| words(text).concat()).collect(),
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
    fn round(
        &mut self,
        students: &[&Identity],
        rows: &[Identity],
        student_keys: impl Fn(&Identity) -> Vec<String>,
        row_keys: Keys,
    ) {
        let mut is_free = vec![true; rows.len()];
        self.rows.iter().flatten().for_each(|&row| is_free[row] = false);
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
fn differ(a: &Identity, b: &Identity) -> bool {
    let ids = a.lms_id.as_ref().zip(b.lms_id.as_ref());
    ids.is_some_and(|(a, b)| a != b && a.split(':').next() == b.split(':').next())
}

fn all(who: &Identity) -> impl Iterator<Item = &str> {
    who.handles.iter().chain(&who.names).map(String::as_str)
}

fn words(text: &str) -> Vec<String> {
    let text = text.nfkc().collect::<String>().to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
    words.filter(|word| !word.is_empty()).map(Into::into).collect()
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

fn unaccented(key: &str) -> String {
    key.nfd().filter(|c| !('\u{300}'..='\u{36F}').contains(c)).collect()
}

/// Numbers without the zeros that a spreadsheet drops, also from a name like `2025001_ada`.
fn numbers(who: &Identity) -> Vec<String> {
    let lms_id = who.lms_id.iter().filter_map(|id| Some(id.split_once(':')?.1));
    let runs = all(who).chain(lms_id).flat_map(|text| {
        let runs = text.split(|c: char| !c.is_ascii_digit());
        runs.filter(move |run| run.len() > 5 || run.len() == text.len())
    });
    runs.map(|run| run.trim_start_matches('0').to_owned()).collect()
}
