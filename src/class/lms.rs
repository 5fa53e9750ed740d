//! The names that Canvas, Moodle, Blackboard and Brightspace give to the files of a download.

use std::sync::LazyLock;

use regex_lite::Regex;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lms {
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
}

impl Lms {
    pub fn name(self) -> &'static str {
        match self {
            Self::Canvas => "Canvas",
            Self::Moodle => "Moodle",
            Self::Blackboard => "Blackboard",
            Self::Brightspace => "Brightspace",
        }
    }

    /// The form that `Identity::lms_id` has.
    pub fn qualify(self, id: &str) -> String {
        format!("{}:{id}", self.name().to_lowercase())
    }
}

/// What the name of one file or folder says.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tag {
    pub lms: Option<Lms>,
    pub name: String,
    /// Tells students of one name apart.
    pub id: String,
    pub late: bool,
    /// Later attempts sort later. Empty where the download does not say.
    pub attempt: String,
    /// Later uploads of one file have higher numbers.
    pub upload: u64,
    pub content: Content,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Content {
    /// A folder, or a file that has kept its name.
    #[default]
    AsNamed,
    /// A file that the student called this.
    File(String),
    /// Text or a link, entered in the browser.
    Typed,
    /// Made by the LMS.
    Receipt,
}

macro_rules! captures {
    ($pattern:literal, $name:expr) => {{
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(concat!("(?s)^", $pattern, "$")).expect("a valid pattern"));
        PATTERN.captures($name).map(|found| found.extract().1)
    }};
}

pub fn parse(name: &str) -> Option<Tag> {
    if !name.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    moodle(name).or_else(|| blackboard(name)).or_else(|| brightspace(name)).or_else(|| canvas(name))
}

fn tag(lms: Lms, name: &str, id: &str, file: &str) -> Tag {
    let content = if file.is_empty() { Content::AsNamed } else { Content::File(file.into()) };
    Tag { lms: Some(lms), name: name.trim().into(), id: id.into(), content, ..Tag::default() }
}

fn moodle(name: &str) -> Option<Tag> {
    let [name, id, plugin, file] = captures!(r"(.*?)_(\d+)_assignsubmission_([a-z]+)_?(.*)", name)?;
    let tag = tag(Lms::Moodle, name, id, file);
    Some(if plugin == "file" { tag } else { Tag { content: Content::Typed, ..tag } })
}

/// The name is still `ASSIGNMENT_USERNAME`: either may hold underscores, so one name is too little.
fn blackboard(name: &str) -> Option<Tag> {
    let [name, attempt, rest] = captures!(r"(.+?)_attempt_(\d{4}(?:-\d\d){5})(.*)", name)?;
    let file = rest.strip_prefix('_').unwrap_or(rest);
    let tag = Tag { attempt: attempt.into(), ..tag(Lms::Blackboard, name, "", file) };
    Some(if rest == ".txt" { Tag { content: Content::Receipt, ..tag } } else { tag })
}

fn brightspace(name: &str) -> Option<Tag> {
    let [id, rest] = captures!(r"(\d+)-\d+ ?- (.+)", name)?;
    let parts: Vec<_> = rest.split(" - ").collect();
    let has_year = |part: &&str| numbers(part).any(|number| number.len() == 4);
    let date = 1 + parts[1..].iter().position(has_year)?;
    let tag = tag(Lms::Brightspace, &parts[..date].join(" - "), id, &parts[date + 1..].join(" - "));
    Some(Tag { attempt: sortable_date(parts[date]).unwrap_or_default(), ..tag })
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty())
}

/// From `Oct 10, 2025 1022 AM` or `10 October 2025 2222`.
fn sortable_date(date: &str) -> Option<String> {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let date = date.to_lowercase();
    let month = 1 + MONTHS.iter().position(|month| date.contains(month))?;
    let numbers: Vec<u32> = numbers(&date).flat_map(str::parse::<u16>).map(u32::from).collect();
    let (day, year, hour, minute) = match numbers[..] {
        [day, year, time] => (day, year, time / 100, time % 100),
        [day, year, hour, minute] => (day, year, hour, minute),
        _ => return None,
    };
    let hour = match date.replace('.', "") {
        date if date.ends_with("am") => hour % 12,
        date if date.ends_with("pm") => hour % 12 + 12,
        _ => hour,
    };
    Some(format!("{year:04}-{month:02}-{day:02}-{hour:02}-{minute:02}"))
}

fn canvas(name: &str) -> Option<Tag> {
    let anonymous = captures!(r"((?:LATE_)?)anon_([A-Za-z0-9]+)_(.+)", name);
    let [name, late, id, rest] = match anonymous {
        Some([late, id, rest]) => ["anon", late, id, rest],
        None => {
            captures!(r"([^ .]*?)_((?:LATE_|late_)?)(\d+)_(\d+_.+|text\.html|link\.html)", name)?
        }
    };
    let tag = Tag { late: !late.is_empty(), ..tag(Lms::Canvas, name, id, "") };
    if matches!(rest, "text.html" | "link.html") {
        return Some(Tag { content: Content::Typed, ..tag });
    }
    let (upload, file) = rest.split_once('_')?;
    Some(Tag { upload: upload.parse().ok()?, content: Content::File(file.into()), ..tag })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str) -> String {
        let Tag { lms, name, id, late, attempt, content, .. } = parse(name).unwrap();
        format!("{} {name}|{id}|{late}|{attempt}|{content:?}", lms.unwrap().name())
    }

    #[test]
    fn each_lms_is_known_by_its_names() {
        for (name, expected) in [
            ("doejane_LATE_4021_99817_1_a.py", r#"Canvas doejane|4021|true||File("1_a.py")"#),
            ("张三_7_8_迷宫.c", r#"Canvas 张三|7|false||File("迷宫.c")"#),
            ("LATE_anon_aB3x9_99_a.c", r#"Canvas anon|aB3x9|true||File("a.c")"#),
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
