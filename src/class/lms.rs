//! The names that Canvas, Moodle, Blackboard and Brightspace give to the files of a download.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::date_words::{is_filler, month};
use crate::results::Identity;

/// A learning management system.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lms {
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
    Gradescope,
}

impl Lms {
    pub fn name(self) -> &'static str {
        match self {
            Self::Canvas => "Canvas",
            Self::Moodle => "Moodle",
            Self::Blackboard => "Blackboard",
            Self::Brightspace => "Brightspace",
            Self::Gradescope => "Gradescope",
        }
    }
}

/// What the name of one file or folder says about the submission.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ParsedName {
    pub lms: Option<Lms>,
    /// The student's name or username.
    pub name: String,
    /// The student's id in the LMS, or empty where the name holds none.
    pub id: String,
    pub late: bool,
    /// The time of the attempt, in a form that sorts, or empty where the name holds none.
    pub attempt: String,
    /// Canvas's number for the upload, which is higher for a later one.
    pub upload: u64,
    pub content: Content,
    /// The name of the section's folder that it lies in, if any.
    pub section: Option<String>,
    /// Who the download's own list says that it is.
    pub listed: Option<Identity>,
}

impl ParsedName {
    /// A name that no LMS gave.
    pub fn plain(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// Whether the name is the one that an LMS gives to everyone in anonymous grading.
    pub fn is_anonymous(&self) -> bool {
        matches!(
            (self.lms, &*self.name),
            (Some(Lms::Canvas), "anon") | (Some(Lms::Moodle), "Participant")
        )
    }
}

/// What a file or folder of a download holds.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Content {
    /// A folder, or a file that has kept its name.
    #[default]
    AsNamed,
    /// A file that the LMS renamed, with the name that the student gave it.
    File(String),
    /// Text or a link, entered in the browser.
    Typed,
    /// Blackboard's record of an attempt.
    Receipt,
}

/// The groups that `$pattern` captures, if it matches all of `$name`.
macro_rules! captures {
    ($pattern:literal, $name:expr) => {{
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(concat!("(?s)^", $pattern, "$")).expect("a valid pattern"));
        PATTERN.captures($name).map(|found| found.extract().1)
    }};
}

/// Reads `name`, if it has the form that an LMS gives to its downloads.
pub fn parse(name: &str) -> Option<ParsedName> {
    // Every form has one of these, and a plain name is spared the patterns.
    if !name.contains('_') && !name.contains(" - ") {
        return None;
    }
    moodle(name).or_else(|| blackboard(name)).or_else(|| brightspace(name)).or_else(|| canvas(name))
}

fn parsed_name(lms: Lms, name: &str, id: &str, file: &str) -> ParsedName {
    let content = if file.is_empty() { Content::AsNamed } else { Content::File(file.into()) };
    let name = name.trim().into();
    ParsedName { lms: Some(lms), name, id: id.into(), content, ..ParsedName::default() }
}

/// Reads `Ada Example_77_assignsubmission_file_maze.c`. The default group has no id.
fn moodle(name: &str) -> Option<ParsedName> {
    let [name, id, plugin, file] =
        captures!(r"(.*?)((?:_[0-9]+)?)_assignsubmission_([a-z]+)_?(.*)", name)?;
    let parsed = parsed_name(Lms::Moodle, name, id.trim_start_matches('_'), file);
    Some(if plugin == "file" { parsed } else { ParsedName { content: Content::Typed, ..parsed } })
}

/// Reads `Lab_1_ada_attempt_2025-10-10-09-05-00_maze.c`. The name stays `ASSIGNMENT_USERNAME`:
/// either may hold underscores, so only the whole download shows where to split it. The word
/// `attempt` is in the instructor's language.
fn blackboard(name: &str) -> Option<ParsedName> {
    let [name, attempt, rest] =
        captures!(r"(.+?)_[^_0-9]+_([0-9]{4}(?:-[0-9][0-9]){5})(.*)", name)?;
    let file = rest.strip_prefix('_').unwrap_or(rest);
    let parsed =
        ParsedName { attempt: attempt.into(), ..parsed_name(Lms::Blackboard, name, "", file) };
    Some(if rest == ".txt" { ParsedName { content: Content::Receipt, ..parsed } } else { parsed })
}

/// Reads `10-50 - Ada Example - Oct 9, 2025 1222 AM - maze.c`.
fn brightspace(name: &str) -> Option<ParsedName> {
    let [id, rest] = captures!(r"([0-9]+)-[0-9]+ ?- (.+)", name)?;
    let parts: Vec<_> = rest.split(" - ").collect();
    let has_year = |part: &&str| numbers(part).any(|number| number.len() == 4);
    let date = 1 + parts[1..].iter().position(has_year)?;
    let (name, file) = (parts[..date].join(" - "), parts[date + 1..].join(" - "));
    let parsed = parsed_name(Lms::Brightspace, &name, id, &file);
    Some(ParsedName { attempt: sortable_date(parts[date]).unwrap_or_default(), ..parsed })
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty())
}

/// Turns `Oct 10, 2025 1022 PM` or `10 October 2025 2222` into `2025-10-10-22-22`. A word that is not
/// known might mean the afternoon, so a date with one is not read at all.
fn sortable_date(date: &str) -> Option<String> {
    let date: String = date.to_lowercase().nfc().collect();
    let words = date.split(|c: char| !c.is_alphabetic()).filter(|it| !is_filler(it));
    let mut words = Vec::from_iter(words);
    let month = month(words.remove(words.iter().position(|it| month(it).is_some())?))?;
    let (digits, has_hour_mark) = (Vec::from_iter(numbers(&date)), date.ends_with('h'));
    // Any other number, such as the `(1)` of a second attempt in one minute, is no part of a time.
    let parts = match digits[..] {
        [day, year, hour] if hour.len() <= 2 && has_hour_mark => [day, year, hour, "0"],
        [day, year, time] if matches!(time.len(), 3 | 4) => {
            let (hour, minute) = time.split_at(time.len() - 2);
            [day, year, hour, minute]
        }
        [day, year, hour, minute] if hour.len() <= 2 && minute.len() == 2 => {
            [day, year, hour, minute]
        }
        _ => return None,
    };
    let [day, year, hour, minute] = parts.map(|it| it.parse::<u16>().ok());
    let (day, year, hour, minute) = (day?, year?, hour?, minute?);
    let hour = match &*words.concat() {
        "am" => hour % 12,
        "pm" => hour % 12 + 12,
        "" => hour,
        _ => return None,
    };
    Some(format!("{year:04}-{month:02}-{day:02}-{hour:02}-{minute:02}"))
}

/// Reads `doejane_LATE_4021_99817_maze.c`, in which the numbers are the student and the upload.
fn canvas(name: &str) -> Option<ParsedName> {
    let anonymous = captures!(r"((?:LATE_)?)anon_([A-Za-z0-9]+)_(.+)", name);
    let named = || {
        captures!(r"([^ .]*?)_((?:LATE_|late_)?)([0-9]+)_([0-9]+_.+|text\.html|link\.html)", name)
    };
    let [name, late, id, rest] =
        anonymous.map(|[late, id, rest]| ["anon", late, id, rest]).or_else(named)?;
    let parsed = ParsedName { late: !late.is_empty(), ..parsed_name(Lms::Canvas, name, id, "") };
    if matches!(rest, "text.html" | "link.html") {
        return Some(ParsedName { content: Content::Typed, ..parsed });
    }
    let (upload, file) = rest.split_once('_')?;
    Some(ParsedName { upload: upload.parse().ok()?, content: Content::File(file.into()), ..parsed })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str) -> String {
        let ParsedName { lms, name, id, late, attempt, content, .. } = parse(name).unwrap();
        format!("{} {name}|{id}|{late}|{attempt}|{content:?}", lms.unwrap().name())
    }

    #[test]
    fn a_date_is_read_whole_or_not_at_all() {
        for (date, expected) in [
            ("10 oct 2025 200 p. m.", Some("2025-10-10-14-00")),
            ("10 de octubre de 2025 1200 a.\u{A0}m.", Some("2025-10-10-00-00")),
            ("1 juil. 2025 09 h 05", Some("2025-07-01-09-05")),
            ("10 oct. 2025 10 h", Some("2025-10-10-10-00")),
            ("Oct 10, 2025 1022 AM (1)", None),
            ("Oct 10, 2025 1022 AM 2", None),
            ("10 Oct 2025 下午 200", None),
            ("10 marraskuuta 2025 1400", None),
            ("mar 10 oct 2025 1400", None),
        ] {
            assert_eq!(sortable_date(date).as_deref(), expected, "{date}");
        }
    }

    #[test]
    fn each_lms_is_known_by_its_names() {
        for (name, expected) in [
            ("doejane_LATE_4021_99817_1_a.py", r#"Canvas doejane|4021|true||File("1_a.py")"#),
            ("张三_7_8_迷宫.c", r#"Canvas 张三|7|false||File("迷宫.c")"#),
            ("LATE_anon_aB3x9_99_a.c", r#"Canvas anon|aB3x9|true||File("a.c")"#),
            ("anon_ZxCvB_text.html", "Canvas anon|ZxCvB|false||Typed"),
            ("Default group_assignsubmission_file", "Moodle Default group||false||AsNamed"),
            (
                "Lab_ada_尝试_2025-10-10-09-05-00_a.c",
                r#"Blackboard Lab_ada||false|2025-10-10-09-05-00|File("a.c")"#,
            ),
            ("doejane_4021_link.html", "Canvas doejane|4021|false||Typed"),
            ("Ada Example_77_assignsubmission_file_", "Moodle Ada Example|77|false||AsNamed"),
            ("Ada_77_assignsubmission_file_a_1_2_b.c", r#"Moodle Ada|77|false||File("a_1_2_b.c")"#),
            (
                "Lab_1_ada_attempt_2025-10-10-09-05-00.txt",
                "Blackboard Lab_1_ada||false|2025-10-10-09-05-00|Receipt",
            ),
            (
                "10-50 - Ada Example - Oct 9, 2025 1222 AM",
                "Brightspace Ada Example|10|false|2025-10-09-00-22|AsNamed",
            ),
            (
                "10-50 - Ada - 9 October 2025 905 PM - a - b.c",
                r#"Brightspace Ada|10|false|2025-10-09-21-05|File("a - b.c")"#,
            ),
        ] {
            assert_eq!(read(name), expected);
        }
        for name in ["ada", "ada_maze.c", "2025001_ada", "hw_1_ada.c"] {
            assert_eq!(parse(name), None, "{name}");
        }
    }
}
