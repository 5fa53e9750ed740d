//! The gradebook: a row for each student, for a spreadsheet.

use std::borrow::Cow;

use crate::report::wording::Total;
use crate::results::{ProgramResult, Report, StudentInfo};
use crate::text;
use crate::units::Points;
use crate::verdict::Verdict;

const LONGEST_NOTE: usize = 300;

/// It holds nothing of any case, so a student may see their own. Outside `grade` it has one row.
pub fn gradebook(report: &Report) -> Vec<u8> {
    let ids = report.problems.iter().map(|problem| cell(&problem.id));
    let header =
        ["student".into()].into_iter().chain(ids).chain(["total", "late", "notes"].map(Into::into));
    let mut rows = vec![header.collect()];
    rows.extend(report.by_student().map(|(student, results)| row(student, results)));
    if report.students.is_empty() && !report.results.is_empty() {
        rows.push(row(&StudentInfo::default(), &report.results));
    }
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("writing to memory cannot fail");
    }
    let table = writer.into_inner().expect("writing to memory cannot fail");
    // Excel needs the BOM to read UTF-8, while scripts are better off without.
    if table.is_ascii() { table } else { ["\u{FEFF}".as_bytes(), &table].concat() }
}

fn row(student: &StudentInfo, results: &[ProgramResult]) -> Vec<String> {
    let show = |score: Option<Points>| score.map(|score| score.to_string()).unwrap_or_default();
    let mut row = vec![cell(&student.id)];
    row.extend(results.iter().map(|result| show(result.score)));
    row.push(show(Total::of(results).score));
    row.push(if student.late { "yes" } else { "" }.into());
    row.push(cell(&notes(student, results).join(". ")));
    row
}

/// What the instructor should know about a student's row.
pub fn notes(student: &StudentInfo, results: &[ProgramResult]) -> Vec<String> {
    let mut notes = Vec::new();
    for result in results {
        let problem = &result.problem;
        if let Some(adjustment) = &result.adjustment {
            let from = adjustment.judged.map(|score| format!(" from {score}")).unwrap_or_default();
            let why = Some(&adjustment.note).filter(|note| !note.is_empty());
            let why = why.map(|note| format!(" ({note})")).unwrap_or_default();
            notes.push(format!("{problem}: adjusted{from}{why}"));
        } else if result.verdict == Verdict::Je {
            let message = result.message.as_deref().unwrap_or(Verdict::Je.words());
            let start: String =
                message.lines().next().unwrap_or_default().chars().take(LONGEST_NOTE).collect();
            notes.push(format!("{problem}: review: {start}"));
        }
    }
    notes.extend(student.notes.iter().cloned());
    if !student.unmatched.is_empty() {
        notes.push(format!("not judged: {}", text::list(&student.unmatched)));
    }
    notes
}

/// Text that a spreadsheet neither evaluates nor turns into some other number or a date.
fn cell(raw: &str) -> String {
    let mut safe = text::safe(raw);
    // Where `;` separates cells, as in much of Europe, one would begin after it.
    if safe.contains(';') {
        let pieces = safe
            .split(';')
            .map(|piece| if is_formula(piece) { format!("'{piece}") } else { piece.into() });
        safe = Cow::Owned(pieces.collect::<Vec<_>>().join(";"));
    }
    let is_numeric = safe.contains(|c: char| c.is_ascii_digit())
        && !safe.starts_with(['e', 'E'])
        && safe.chars().all(|c| c.is_ascii_digit() || " .,/:-+%$eE".contains(c));
    let survives =
        safe.len() <= 15 && safe.parse::<u64>().is_ok_and(|number| number.to_string() == safe);
    if is_formula(&safe) || (is_numeric && !survives) { format!("'{safe}") } else { safe.into() }
}

fn is_formula(text: &str) -> bool {
    text.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        for marked in ["=1+1", "+1", "-1", "@A1", " =1", "007", "1e5", "3-4", "1234567890123456"] {
            assert_eq!(cell(marked), format!("'{marked}"));
        }
        for plain in ["ada", "2025001", "e1", "张三", "Doe, Jane"] {
            assert_eq!(cell(plain), plain);
        }
        assert_eq!([cell("a;=1"), cell("\t=1\n")], ["a;'=1", "␉=1␊"]);
    }
}
