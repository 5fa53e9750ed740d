//! Reads who the rows of a table are.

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

    /// A cell, without the `#` that Brightspace puts before an id, or a script's `.0` after it.
    pub fn cell<'a>(&self, row: &'a Row, column: usize) -> &'a str {
        let cell = row.get(column).strip_prefix('#').unwrap_or(row.get(column));
        cell.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok()).unwrap_or(cell)
    }

    /// The columns that may name a row's group. Moodle's title for that is translated.
    pub fn group_columns(&self) -> Vec<usize> {
        let may_name = |(column, title): &(usize, &String)| match self.lms {
            Some(Lms::Moodle) => self.columns.iter().all(|(_, taken)| taken != column),
            _ => matches!(title_key(title).as_str(), "group" | "groupname" | "team" | "teamname"),
        };
        self.sheet.titles().iter().enumerate().filter(may_name).map(|(column, _)| column).collect()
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
