//! Puts a student's text into the blanks of a driver, and maps line numbers back to the student's.

use std::path::{Path, PathBuf};

use regex::{Captures, regex};

use crate::language::Language;

/// In a driver, this stands for the text of the student's file.
pub const BLANK: &str = "@SOLUTION@";

/// A source that the student wrote, for finding their line in a stack trace.
#[derive(Debug, Clone)]
pub struct StudentFile {
    /// The name by which a trace knows it, which for the text in a blank is the driver's.
    pub built_as: PathBuf,
    pub name: String,
    pub text: String,
    /// Added to a line of `text`, this gives the line in a trace. It is 0 except in a driver's blank.
    pub shift: i64,
}

impl StudentFile {
    /// The line of `text` that a trace or a compiler knows as `line`.
    pub fn own_line(&self, line: u32) -> Option<u32> {
        u32::try_from(i64::from(line) - self.shift).ok()
    }
}

/// Fills every blank in `files` with `answer`, which is the text of the student's file `name`.
pub fn fill_blanks(
    files: &mut [(PathBuf, Vec<u8>)],
    language: &Language,
    name: &Path,
    answer: &str,
) -> Vec<StudentFile> {
    let reindents = language.quirks().has_significant_indentation;
    let skipped_lines =
        answer.lines().take_while(|line| reindents && line.trim().is_empty()).count();
    let mut blanks = Vec::new();
    for (driver, content) in files {
        let Ok(text) = str::from_utf8(content) else { continue };
        let mut filled = String::new();
        for line in text.split_inclusive('\n') {
            if line.contains(BLANK) {
                let shift = filled.matches('\n').count() as i64 - skipped_lines as i64;
                let (name, text) = (name.display().to_string(), answer.to_owned());
                blanks.push(StudentFile { built_as: driver.clone(), name, text, shift });
            }
            filled += &fill(line, answer, reindents);
        }
        *content = filled.into();
    }
    blanks
}

/// A compiler's `message`, with each line that lies in a blank named as the student knows it.
pub fn restore_lines(message: &str, blanks: &[StudentFile]) -> String {
    // A number in a margin belongs to the file that was named last.
    let mut file = PathBuf::new();
    let restore = |found: &Captures<'_>| {
        found.name("file").inspect(|named| file = named.as_str().into());
        let number =
            found.name("line").or(found.name("margin")).map_or("", |digits| digits.as_str());
        let student_line = |blank: &StudentFile| {
            let line = number.trim().parse::<i64>().ok()?.checked_sub(blank.shift)?;
            let lines = 1..=blank.text.trim_end().lines().count() as i64;
            (file.ends_with(&blank.built_as) && lines.contains(&line)).then_some(line)
        };
        let in_blank = blanks.iter().find_map(|blank| Some((blank, student_line(blank)?)));
        match (in_blank, found.name("mark")) {
            (None, _) => found[0].to_owned(),
            (Some((blank, line)), Some(mark)) => {
                format!("{}{}{line}", blank.name, mark.as_str())
            }
            (Some((_, line)), None) => format!("{line:>0$} |", number.len()),
        }
    };
    // This matches `file:12`, `"file", line 12`, or the `12 |` in the margin of a quoted line.
    let line_number = regex!(
        r#"(?m)(?<file>[^[:space:]":]+)(?<mark>:|", line )(?<line>[0-9]+)|^(?<margin> *[0-9]+) \|"#
    );
    line_number.replace_all(message, restore).into_owned()
}

/// Fills the blank in `line`, if it has one. With `reindents`, the answer takes that line's
/// indentation.
fn fill(line: &str, answer: &str, reindents: bool) -> String {
    let Some((before, after)) = line.split_once(BLANK) else { return line.to_owned() };
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let mut answer = answer.trim_end().to_owned();
    if reindents {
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
