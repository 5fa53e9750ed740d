//! Reads who the rows of a table are.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::directory::{Directory, Rows};
use super::lms::Lms;
use super::names::{GROUP_WORDS, has_digit, key};
use super::resemblance::name_words;
use super::sheet::{Row, Sheet, number, title_key};
use crate::error::Result;
use crate::results::Identity;

/// A Moodle grading worksheet has at least this many columns, which tells it from a list of logins.
const MIN_WORKSHEET_COLUMNS: usize = 7;
/// Canvas's `Points Possible` row is among this many rows below the header.
const CANVAS_TOP_ROWS: usize = 5;
/// In a table without a header, this many columns from the left are tried as names.
const MAX_UNTITLED_COLUMNS: usize = 8;
/// What may follow one of those in the title of a column of groups.
const GROUP_ENDINGS: [&str; 11] =
    ["", "s", "n", "name", "number", "no", "nr", "id", "号", "名", "别"];
/// A title such as `Group size` says something about a group, and not which it is.
const ABOUT_GROUP_ENDINGS: [&str; 9] = [
    "size",
    "count",
    "role",
    "score",
    "grade",
    "mark",
    "points",
    "canvasgroupid",
    "pairprogramming",
];
const PARTNER_WORDS: [&str; 4] = ["partner", "teammate", "pairedwith", "workswith"];
/// The keys of the cells of those who have no partner.
const NOBODY: [&str; 9] = ["", "na", "no", "none", "nobody", "solo", "alone", "individual", "tbd"];
const SECTION_TITLES: [&str; 3] = ["section", "sections", "班级"];
/// The kind of handle that an LMS calls a username.
pub const LOGIN: &str = "login";

/// What a column says about a person. An earlier role makes a better id for a student.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Login,
    Name,
    FirstName,
    LastName,
    Number,
    Email,
    /// The names of submissions that the instructor has found to be this person's.
    Alias,
}

/// The role of a column, by the `title_key` of its title.
pub fn role(key: &str) -> Option<Role> {
    Some(match key {
        "username" | "user" | "login" | "loginid" | "sisloginid" | "netid" | "handle"
        | "用户名" | "github" | "githubusername" | "githublogin" => Role::Login,
        // GitHub Classroom's export names each student's repository after their login.
        "studentrepositoryname" => Role::Login,
        "student" | "students" | "name" | "names" | "fullname" | "studentname" | "sortablename"
        | "姓名" | "学生" | "vollständigername" | "nomcomplet" | "nombrecompleto" => {
            Role::Name
        }
        "firstname" | "first" | "givenname" | "vorname" | "prénom" | "nombre" => Role::FirstName,
        "lastname" | "last" | "surname" | "familyname" | "nachname" | "nom" | "apellidos" => {
            Role::LastName
        }
        "id" | "studentid" | "userid" | "sisuserid" | "sisid" | "sid" | "idnumber"
        | "identifier" | "studentnumber" | "studentno" | "orgdefinedid" | "rosteridentifier"
        | "integrationid" | "学号" | "matrikelnummer" => Role::Number,
        "email" | "emailaddress" | "studentemail" | "mail" | "邮箱" | "emailadresse" => {
            Role::Email
        }
        "alias" | "aliases" => Role::Alias,
        _ if has_digit(key) && ["member", "student"].contains(&without_count(key)) => Role::Name,
        _ => return None,
    })
}

/// The `member` of the title key `member2`.
pub fn without_count(key: &str) -> &str {
    key.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// Whether a column with this `title_key` says which group someone is in.
pub fn is_group_title(key: &str) -> bool {
    let mut endings = GROUP_WORDS.iter().filter_map(|word| key.strip_prefix(word));
    // `Pairs` is as likely to be a problem.
    endings.any(|ending| GROUP_ENDINGS.contains(&ending)) && key != "pairs"
}

/// Whether `cell` says that its student has no partner.
pub fn is_nobody(cell: &str) -> bool {
    NOBODY.contains(&&*key(cell))
}

/// The kind of the handles in a column, if other tables may have the same kind.
fn handle_kind(role: Role, key: &str) -> Option<&'static str> {
    match role {
        Role::Login if key.starts_with("github") || key == "studentrepositoryname" => None,
        Role::Login => Some(LOGIN),
        Role::Number => Some("number"),
        Role::Email => Some("email"),
        _ => None,
    }
}

/// Whether this is the row in which Canvas gives each assignment's maximum.
pub fn is_points_row(row: &Row) -> bool {
    row.cells.iter().any(|cell| cell.eq_ignore_ascii_case("points possible"))
}

/// The assignment in the title of a Canvas column: `Lab 1 ` in `Lab 1 (5501)`.
pub fn canvas_assignment(title: &str) -> Option<&str> {
    let (name, id) = title.strip_suffix(')')?.rsplit_once('(')?;
    id.parse::<u64>().is_ok().then_some(name)
}

/// What a Moodle worksheet in English says of someone's submission.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Status {
    pub is_submitted: bool,
    pub is_draft: bool,
    pub is_late: bool,
}

/// A table with a row for each person.
pub struct PeopleTable {
    pub sheet: Sheet,
    /// The LMS that exported it, as far as its titles tell.
    pub lms: Option<Lms>,
    /// The columns that say who a row is, in the order of their roles.
    pub columns: Vec<(Role, usize)>,
    pub alias_columns: Vec<usize>,
    section_column: Option<usize>,
}

impl PeopleTable {
    pub fn read(path: &Path) -> Result<Self> {
        Sheet::read(path, |key| role(key).is_some()).map(Self::of)
    }

    /// Reads a table that may also be a workbook.
    pub fn read_roster(path: &Path, warnings: &mut Vec<String>) -> Result<Self> {
        Sheet::read_any(path, |key| role(key).is_some(), warnings).map(Self::of)
    }

    fn of(mut sheet: Sheet) -> Self {
        // Moodle translates its titles, but each row still begins like `Participant 123`, and has a
        // time or a dash in its place.
        let is_participant = |row: &Row| {
            let word = row.get(0).trim_end_matches(|c: char| c.is_ascii_digit());
            word.len() < row.get(0).len()
                && !word.is_empty()
                && row.cells.len() >= MIN_WORKSHEET_COLUMNS
                && row.cells.iter().any(|cell| cell == "-" || cell.contains(':'))
        };
        let first = sheet.rows.iter().position(is_participant).unwrap_or_default();
        let is_worksheet = sheet.rows[first..].iter().all(is_participant) && !sheet.rows.is_empty();
        if is_worksheet && sheet.header.is_none() {
            sheet.header = sheet.rows.drain(..first).next_back();
        }
        // In any language, the row above a column that counts the students is the header.
        let counts =
            |(row, count): (&Row, usize)| row.cells.len() > 1 && row.id(0).parse() == Ok(count);
        let is_untitled = sheet.header.is_none();
        let is_numbered = is_untitled
            && sheet.rows.len() > 2
            && !has_digit(sheet.rows[0].get(0))
            && sheet.rows[1..].iter().zip(1..).all(counts);
        if is_numbered {
            sheet.header = Some(sheet.rows.remove(0));
        }
        let keys: Vec<_> = sheet.titles().iter().map(|title| title_key(title)).collect();
        let has = |part: &str| keys.iter().any(|key| key.contains(part));
        // A roster may have an ID and a section too, and then the ID is not Canvas's.
        let is_canvas = sheet.column("id").and(sheet.column("section")).is_some()
            && (has("sisuserid")
                || has("sisloginid")
                || sheet.rows.iter().take(CANVAS_TOP_ROWS).any(is_points_row)
                || sheet.titles().iter().any(|title| canvas_assignment(title).is_some()));
        let is_brightspace = has("endoflineindicator") || has("orgdefinedid");
        let is_blackboard = has("totalpts") || (has("username") && has("lastaccess"));
        let may_be_moodle = is_worksheet && !has("username");
        let has_participants = has("maximumgrade")
            || sheet.rows.iter().any(|row| row.get(0).starts_with("Participant"));
        let lms = match keys.first().map(String::as_str) {
            _ if is_brightspace => Some(Lms::Brightspace),
            _ if is_blackboard => Some(Lms::Blackboard),
            _ if is_canvas => Some(Lms::Canvas),
            // GitHub Classroom's roster begins with this title too.
            Some("identifier") if may_be_moodle || has_participants => Some(Lms::Moodle),
            Some(key) if may_be_moodle && (key == "id" || role(key).is_none()) => Some(Lms::Moodle),
            _ => None,
        };
        let roles = keys.iter().enumerate().filter_map(|(column, key)| Some((role(key)?, column)));
        let (aliases, mut columns): (Vec<_>, _) = roles.partition(|&(role, _)| role == Role::Alias);
        if lms == Some(Lms::Moodle) {
            // A blind worksheet has the status, which rows repeat, where the names would be.
            let distinct: HashSet<_> = sheet.rows.iter().map(|row| row.get(1)).collect();
            let has_names = sheet.column("status") != Some(1)
                && 2 * distinct.len() > sheet.rows.len()
                && keys.get(1).is_none_or(|key| role(key).is_none());
            columns.push((Role::Number, 0));
            columns.extend(has_names.then_some((Role::Name, 1)));
        } else if is_untitled {
            let width = sheet.rows.iter().map(|row| row.cells.len()).max().unwrap_or_default();
            let role = |column| if is_numbered && column == 0 { Role::Number } else { Role::Name };
            columns.extend((0..width.min(MAX_UNTITLED_COLUMNS)).map(|it| (role(it), it)));
        }
        columns.sort();
        columns.dedup();
        let alias_columns = aliases.iter().map(|&(_, column)| column).collect();
        let section_column = SECTION_TITLES.iter().find_map(|title| sheet.column(title));
        Self { sheet, lms, columns, alias_columns, section_column }
    }

    pub fn identities(&self) -> Vec<Identity> {
        self.sheet.rows.iter().map(|row| self.identity(row)).collect()
    }

    pub fn titled_group_columns(&self) -> Vec<usize> {
        let (titles, partners) = (self.sheet.titles(), self.partner_columns());
        let titled = (0..titles.len()).filter(|&it| is_group_title(&title_key(&titles[it])));
        titled.filter(|it| !partners.contains(it)).collect()
    }

    /// The columns such as `Lab group`, which may say who works together. The titles of an export are
    /// those of assignments, such as `Group project`.
    pub fn unread_group_columns(&self) -> impl Iterator<Item = usize> {
        let keys = self.sheet.titles().iter().map(|title| title_key(title)).enumerate();
        let has_word = |key: &str| GROUP_WORDS.iter().any(|word| key.contains(word));
        let is_unread = move |key: &str| {
            has_word(key)
                && !is_group_title(key)
                && !ABOUT_GROUP_ENDINGS.iter().any(|it| key.ends_with(it))
                && !PARTNER_WORDS.iter().any(|it| key.contains(it))
        };
        keys.filter(move |(_, key)| self.lms.is_none() && is_unread(key)).map(|(column, _)| column)
    }

    /// The columns that name someone with whom a row's person works. A column `Pair` may do that,
    /// or else name groups.
    pub fn partner_columns(&self) -> Vec<usize> {
        let titles = self.sheet.titles();
        let is_partner = |&column: &usize| {
            let key = title_key(&titles[column]);
            PARTNER_WORDS.iter().any(|word| key.contains(word))
                || (key == "pair" && self.names_people(column))
        };
        (0..titles.len()).filter(is_partner).collect()
    }

    /// Whether at least half of the different cells in `column` name someone else, if only in part.
    /// So do cells that most rows have and no two share, as nobody is a pair alone.
    fn names_people(&self, column: usize) -> bool {
        let (all, rows) = (Directory::new(self.identities()), &self.sheet.rows);
        let mut cells = HashMap::<_, Rows>::new();
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| !is_nobody(row.id(column))) {
            cells.entry(row.id(column)).or_default().insert(index);
        }
        let is_someone = |cell: &str, holders: &Rows| {
            let mut named = all.called(cell);
            named.extend(all.resemblance().fits(&name_words([cell])).into_keys());
            // The students may be counted from 1, just as the pairs are.
            let is_count = cell.parse().is_ok_and(|number: usize| number <= rows.len());
            let is_label = holders.len() > 1 && holders.is_subset(&named);
            !named.is_empty() && !is_count && !is_label
        };
        let are_unique = 2 * cells.len() > rows.len() && cells.values().all(|it| it.len() == 1);
        are_unique
            || 2 * cells.iter().filter(|(cell, it)| is_someone(cell, it)).count() >= cells.len()
    }

    /// The columns that may name a row's group. In a worksheet whose language is unknown, that is
    /// any column that holds neither people nor scores.
    pub fn group_columns(&self) -> Vec<usize> {
        let titled = self.titled_group_columns();
        if self.lms != Some(Lms::Moodle)
            || !titled.is_empty()
            || self.sheet.column("grade").is_some()
        {
            return titled;
        }
        let is_score = |cell: &str| cell.contains(['.', ',']) && number(cell).is_some();
        let may_name_group = |&column: &usize| {
            self.columns.iter().all(|&(_, taken)| taken != column)
                && !self.alias_columns.contains(&column)
                && !self.sheet.rows.iter().any(|row| is_score(row.get(column)))
        };
        (0..self.sheet.titles().len()).filter(may_name_group).collect()
    }

    pub fn status(&self, row: &Row) -> Status {
        let column = self.sheet.column("status").filter(|_| self.lms == Some(Lms::Moodle));
        let status = column.map_or("", |column| row.get(column));
        Status {
            is_submitted: status.starts_with("Submitted"),
            is_draft: status.starts_with("Draft"),
            is_late: status.split(' ').any(|word| word == "late"),
        }
    }

    /// Who `row` is. The identity is empty for Canvas's `Points Possible` and its test student.
    pub fn identity(&self, row: &Row) -> Identity {
        let mut identity = Identity::default();
        let is_test_student =
            self.lms == Some(Lms::Canvas) && row.cells.iter().any(|cell| cell == "Student, Test");
        if is_test_student || is_points_row(row) {
            return identity;
        }
        let (mut first, mut last) = ("", "");
        for &(role, column) in &self.columns {
            let cell = row.id(column);
            let key = self.sheet.titles().get(column).map(|it| title_key(it)).unwrap_or_default();
            match (role, self.lms) {
                _ if cell.is_empty() => {}
                (Role::Number, Some(lms @ Lms::Canvas)) if key == "id" => {
                    identity.set_lms_id(lms.name(), cell)
                }
                (Role::Number, Some(lms @ Lms::Moodle)) if column == 0 => {
                    let number = cell.trim_start_matches(|c: char| !c.is_ascii_digit());
                    identity.set_lms_id(lms.name(), number);
                }
                // In GitHub Classroom the instructor chooses what identifies a student, and the
                // column `name` has only what the student put in their profile.
                (Role::Number, None)
                    if key.ends_with("identifier") && cell.contains(' ') && !has_digit(cell) =>
                {
                    identity.names.insert(0, cell.into())
                }
                (Role::FirstName, _) => first = cell,
                (Role::LastName, _) => last = cell,
                (Role::Name, _) => identity.names.push(cell.into()),
                _ => {
                    identity.handles.push(cell.into());
                    identity
                        .kinds
                        .extend(handle_kind(role, &key).map(|it| (cell.into(), it.into())));
                }
            }
        }
        // In a plain list, `Doe, Jane` is read as two cells.
        if self.sheet.header.is_none() && self.sheet.separator == ',' && row.cells.len() == 2 {
            (first, last) = (row.get(1), row.get(0));
        }
        match (first, identity.names.first_mut()) {
            ("", _) if last.is_empty() => {}
            // Beside a first name, a column titled `Name` holds the last name.
            (_, Some(name)) if last.is_empty() && !name.contains(first) => {
                *name = format!("{first} {name}")
            }
            _ => identity.names.push(format!("{first} {last}").trim().into()),
        }
        // All that a blind worksheet calls someone is `Participant 73`.
        if self.lms == Some(Lms::Moodle)
            && identity.lms_id.is_some()
            && identity.aliases().next().is_none()
        {
            identity.handles.push(row.get(0).into());
        }
        if identity != Identity::default() {
            let section = self.section_column.map(|column| row.get(column)).or(row.tab.as_deref());
            identity.sections.extend(section.filter(|it| !it.is_empty()).map(Into::into));
        }
        identity
    }
}
