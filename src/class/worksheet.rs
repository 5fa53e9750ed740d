//! Where a Moodle worksheet has its dates, in any language.

use super::columns::moodle_grade_column;
use super::comments;
use super::lms::Lms;
use super::people::{PeopleTable, Status};
use super::sheet::Row;

/// Whether `cell` has a year and a time of day, whether or not its month can be read.
fn looks_like_a_date(cell: &str) -> bool {
    let mut numbers = cell.split(|c: char| !c.is_ascii_digit());
    cell.contains(':') && numbers.any(|number| number.len() == 4)
}

/// The column `Last modified (submission)`. It is the first of two with dates after the grade, of
/// which the second is the grade's own. An assignment that takes no submissions has only that one.
pub fn time_column(table: &PeopleTable) -> Option<usize> {
    let sheet = Some(&table.sheet).filter(|_| table.lms == Some(Lms::Moodle))?;
    let titled = sheet.column("lastmodifiedsubmission");
    if titled.is_some() || sheet.column("lastmodifiedgrade").is_some() {
        return titled;
    }
    let holds_dates = |&column: &usize| {
        let mut cells = sheet.rows.iter().map(|row| row.get(column));
        Some(column) != comments::column(table)
            && cells.all(|cell| cell == "-" || looks_like_a_date(cell))
    };
    let mut columns = (moodle_grade_column(table)?.0..sheet.titles().len()).filter(holds_dates);
    columns.next().filter(|_| columns.next().is_some())
}

/// What each row says of its work. In any language, a time shows that something was handed in.
pub fn statuses(table: &PeopleTable) -> Vec<Status> {
    let (times, words) = (time_column(table), table.sheet.column("status"));
    let status = |row: &Row| {
        let (said, has_time) =
            (table.status(row), times.is_some_and(|it| looks_like_a_date(row.get(it))));
        let is_denied = said.is_draft || words.is_some_and(|it| row.get(it).starts_with("No sub"));
        Status { is_submitted: said.is_submitted || (has_time && !is_denied), ..said }
    };
    table.sheet.rows.iter().map(status).collect()
}

/// The due dates of one student's own: that of an override, and that of an extension, which the
/// status gives after a colon.
pub fn due_dates<'a>(table: &PeopleTable, row: &'a Row) -> Vec<&'a str> {
    let before_grade = row.cells.iter().take(moodle_grade_column(table).map_or(0, |it| it.0));
    let parts = before_grade.flat_map(|cell| cell.split(" -"));
    let granted = parts.filter_map(|part| Some(part.split_once(": ")?.1));
    let overridden = table.sheet.column("duedate").map(|column| row.get(column));
    granted.chain(overridden).filter(|cell| looks_like_a_date(cell)).collect()
}
