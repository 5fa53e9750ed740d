//! The tables for a spreadsheet: the gradebook, the form for marks, the mail merge and the term.

use std::collections::{HashMap, HashSet};

use super::feedback::Feedback;
use super::{arithmetic, wording};
use crate::results::{Grade, ProgramResult, Report, StudentInfo, Term, TermRow};
use crate::text;
use crate::verdict::Verdict;

const MAX_CAUSE_CHARS: usize = 300;
/// A spreadsheet keeps this many digits of a number, and turns the rest into zeros.
const MAX_EXACT_DIGITS: usize = 15;

/// The gradebook as CSV. It holds nothing of any case, so a student may see their own. Outside
/// `grade` it has one row.
pub fn gradebook(report: &Report) -> Vec<u8> {
    let ids = report.problems.iter().map(|problem| cell(&problem.id));
    let header =
        ["student".into()].into_iter().chain(ids).chain(["total", "late", "notes"].map(Into::into));
    let mut rows = vec![header.collect()];
    rows.extend(report.by_student().map(|(student, results)| row(report, student, results)));
    if report.students.is_empty() && !report.results.is_empty() {
        rows.push(row(report, &StudentInfo::default(), &report.results));
    }
    table(rows)
}

/// A row for each manual group that waits for a mark, and one for each program without any. A
/// team's program has its rows once, under the team's name, if all members need the same.
pub fn marks_to_fill(report: &Report) -> Vec<u8> {
    let header = ["student", "problem", "group", "score", "file", "line", "feedback", "note"];
    let mut rows = vec![header.map(String::from).to_vec()];
    let ids = HashSet::<_>::from_iter(report.students.iter().map(|it| &it.id));
    let mut teams = HashMap::<_, Vec<_>>::new();
    for (student, results) in report.by_student() {
        let team = student.group.as_ref().filter(|name| !ids.contains(name));
        team.into_iter().for_each(|name| teams.entry(name).or_default().push(results));
    }
    let mut written = HashSet::new();
    for (student, results) in report.by_student() {
        for (index, result) in results.iter().enumerate() {
            let is_alike = |own: &&[ProgramResult]| {
                own.get(index).is_some_and(|it| {
                    it.program == result.program && to_mark(it) == to_mark(result)
                })
            };
            let is_shared = |name: &&String| {
                teams.get(name).is_some_and(|all| all.len() > 1 && all.iter().all(is_alike))
            };
            let name = student.group.as_ref().filter(is_shared).unwrap_or(&student.id);
            if written.insert((name, index)) {
                let row = |group| [name.as_str(), &result.problem, group].map(cell).to_vec();
                rows.extend(to_mark(result).into_iter().map(row));
            }
        }
    }
    rows.iter_mut().for_each(|row| row.resize(header.len(), String::new()));
    table(rows)
}

/// The groups that the form has for `result`. An empty name stands for the whole problem.
fn to_mark(result: &ProgramResult) -> Vec<&str> {
    let mut groups = result.unmarked();
    groups.extend((!result.excused && (groups.is_empty() || result.is_unscored())).then_some(""));
    groups
}

/// A row for each letter, which is an address, a student and their feedback.
pub fn mail<'a>(
    letters: impl Iterator<Item = (&'a str, &'a StudentInfo, Feedback<'a>)>,
) -> Vec<u8> {
    let header =
        ["email", "name", "student", "subject", "total", "out_of", "attachment", "message"];
    let row = |(address, student, feedback): (&str, &StudentInfo, Feedback<'_>)| {
        let texts = [address, wording::student_name(student), &student.id, &feedback.title];
        let message = Vec::from_iter(feedback.summary().iter().map(|line| cell(line))).join("\n");
        let attachment = cell(&format!("{}.html", student.feedback));
        let rest =
            [feedback.grade.cell(), feedback.grade.possible.to_string(), attachment, message];
        [texts.map(cell), rest].concat()
    };
    table([header.map(String::from).to_vec()].into_iter().chain(letters.map(row)).collect())
}

/// Each assignment's total in points, and the term's in percent. Where a download has named the
/// students in its own way, the roster's name and login follow.
pub fn term(term: &Term) -> Vec<u8> {
    let listed = |row: &TermRow| [row.name.clone(), row.login.clone()];
    let is_renamed = |row: &TermRow| {
        listed(row) != [None, None] && !listed(row).contains(&Some(row.student.clone()))
    };
    let more: &[_] = if term.students.iter().any(is_renamed) { &["name", "login"] } else { &[] };
    let ids = term.assignments.iter().map(|assignment| &*assignment.id);
    let header = ["student"].into_iter().chain(ids).chain(["total"]).chain(more.iter().copied());
    let mut rows = vec![header.map(cell).collect()];
    for row in &term.students {
        let mut cells = vec![cell(&row.student)];
        cells.extend(row.grades.iter().map(|grade| grade.map(|it| it.cell()).unwrap_or_default()));
        cells.push(wording::score_or_blank(row.total));
        cells.extend(
            listed(row).into_iter().take(more.len()).map(|it| cell(&it.unwrap_or_default())),
        );
        rows.push(cells);
    }
    table(rows)
}

fn table(rows: Vec<Vec<String>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("writing to memory cannot fail");
    }
    let table = writer.into_inner().expect("writing to memory cannot fail");
    // Excel needs the BOM to read UTF-8, while scripts are better off without.
    if table.is_ascii() { table } else { ["\u{FEFF}".as_bytes(), &table].concat() }
}

fn row(report: &Report, student: &StudentInfo, results: &[ProgramResult]) -> Vec<String> {
    let (mut row, grade) = (vec![cell(&student.id)], Grade::of(report, student, results));
    row.extend(results.iter().map(|result| Grade::before_penalty([result]).cell()));
    row.push(grade.cell());
    row.push(if student.late { "yes" } else { "" }.into());
    let mut notes = notes(student, results);
    let is_scaled = grade.earned.is_some() && results.iter().any(|it| it.excused);
    notes.extend(is_scaled.then(|| "the total is scaled up for what is excused".into()));
    notes.extend(arithmetic::late_note(student, grade));
    notes.extend(
        arithmetic::awaited(report, student, results).iter().map(|it| format!("review: {it}")),
    );
    row.push(cell(&notes.join(". ")));
    row
}

fn notes(student: &StudentInfo, results: &[ProgramResult]) -> Vec<String> {
    let mut notes = Vec::new();
    for result in results {
        let problem = &result.problem;
        if let Some(adjustment) = &result.adjustment {
            let from = adjustment.judged.map(|score| format!(" from {score}")).unwrap_or_default();
            let note = &adjustment.note;
            let reason = if note.is_empty() { String::new() } else { format!(" ({note})") };
            notes.push(format!("{problem}: adjusted{from}{reason}"));
        } else if result.is_unscored() {
            let message = result.message.as_deref().unwrap_or(Verdict::Je.description());
            let cause: String =
                message.lines().next().unwrap_or_default().chars().take(MAX_CAUSE_CHARS).collect();
            notes.push(format!("{problem}: review: {cause}"));
        }
    }
    notes.extend(wording::student_notes(student));
    notes
}

/// Marks `raw` as text, where a spreadsheet would read it as a formula, a date or another number.
fn cell(raw: &str) -> String {
    // Where `;` separates cells, as in much of Europe, one would begin after it.
    let mark = |piece: &str| if is_formula(piece) { format!("'{piece}") } else { piece.into() };
    let safe = text::safe(raw).split(';').map(mark).collect::<Vec<_>>().join(";");
    let is_numeric = safe.contains(|c: char| c.is_ascii_digit())
        && !safe.starts_with(['e', 'E'])
        && safe.chars().all(|c| c.is_ascii_digit() || " .,/:-+%$eE".contains(c));
    let is_exact_integer = safe.len() <= MAX_EXACT_DIGITS
        && safe.parse::<u64>().is_ok_and(|number| number.to_string() == safe);
    if is_numeric && !is_exact_integer { format!("'{safe}") } else { safe }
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
