//! Puts a student's text into the blanks of a driver, and leads its line numbers back to theirs.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::include::Included;

/// In a driver, this stands for the text of the student's file.
pub const BLANK: &str = "@SOLUTION@";

/// A place as compilers and Python name it, or the number beside a quoted line.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?m)(?<file>[^\s":]+)(?<mark>:|", line )(?<line>\d+)|^(?<margin> *\d+) \|"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// A blank that has been filled.
#[derive(Debug, Clone)]
pub struct Filled {
    pub driver: PathBuf,
    /// The student's file, and all of its text.
    pub name: PathBuf,
    pub text: String,
    /// Added to a line of the student's, it gives the driver's.
    pub shift: i64,
}

pub fn fill_blanks(included: &mut Included<'_>, name: &Path, answer: &str) -> Vec<Filled> {
    let indents = included.language.id == "python";
    let dropped = answer.lines().take_while(|line| indents && line.trim().is_empty()).count();
    let mut blanks = Vec::new();
    for (driver, content) in &mut included.files {
        let Ok(text) = str::from_utf8(content) else { continue };
        let mut whole = String::new();
        for line in text.split_inclusive('\n') {
            if line.contains(BLANK) {
                let shift = whole.matches('\n').count() as i64 - dropped as i64;
                let (driver, name, text) = (driver.clone(), name.to_owned(), answer.to_owned());
                blanks.push(Filled { driver, name, text, shift });
            }
            whole += &fill(line, answer, indents);
        }
        *content = whole.into();
    }
    blanks
}

/// A compiler's `words`, with each line that lies in a blank named as the student knows it.
pub fn restore_lines(words: &str, blanks: &[Filled]) -> String {
    let mut file = PathBuf::new();
    let restore = |found: &Captures<'_>| {
        found.name("file").inspect(|named| file = named.as_str().into());
        let number = found.name("line").or(found.name("margin")).map_or("", |it| it.as_str());
        let own = |blank: &Filled| {
            let line = number.trim().parse::<i64>().ok()?.checked_sub(blank.shift)?;
            let lines = 1..=blank.text.trim_end().lines().count() as i64;
            (file.ends_with(&blank.driver) && lines.contains(&line)).then_some(line)
        };
        match (blanks.iter().find_map(|it| Some((it, own(it)?))), found.name("mark")) {
            (None, _) => found[0].to_owned(),
            (Some((blank, line)), Some(mark)) => {
                format!("{}{}{line}", blank.name.display(), mark.as_str())
            }
            (Some((_, line)), None) => format!("{line:>0$} |", number.len()),
        }
    };
    NUMBERED.replace_all(words, restore).into_owned()
}

/// Where indentation has a meaning, the answer's lines move as one to that of `line`.
fn fill(line: &str, answer: &str, indents: bool) -> String {
    let Some((before, after)) = line.split_once(BLANK) else { return line.to_owned() };
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let mut answer = answer.trim_end().to_owned();
    if indents {
        let is_code = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with('#');
        let common = answer.lines().filter(is_code).map(indent).min().unwrap_or(0);
        let lines = answer.lines().skip_while(|line| line.trim().is_empty());
        let lines: Vec<_> = lines.map(|line| &line[indent(line).min(common)..]).collect();
        answer = lines.join(&format!("\n{}", &before[..indent(before)]));
    } else if !after.trim().is_empty() {
        // A comment at the answer's end must not swallow the rest of the line.
        answer.push('\n');
    }
    format!("{before}{answer}{after}")
}

#[cfg(test)]
mod tests {
    use super::fill;

    #[test]
    fn an_answer_takes_the_indentation_of_its_blank() {
        let answer = "\n  if n:\n    return 1\n# note\n  return 0\n";
        let filled = "    if n:\n      return 1\n    # note\n    return 0\n";
        assert_eq!(fill("    @SOLUTION@\n", answer, true), filled);
    }

    #[test]
    fn a_comment_ends_with_the_answer() {
        assert_eq!(fill("f(@SOLUTION@);\n", "n // twice\n", false), "f(n // twice\n);\n");
    }
}
