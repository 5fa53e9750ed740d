//! Finds what is odd in the form of a roster, so that it is never misread in silence.

use std::collections::HashSet;

use super::people::{PeopleTable, Role, without_count};
use super::sheet::{Row, title_key};
use crate::error::{Error, Result};
use crate::text;

/// Takes out the rows that are headings, and fails if a row may hold two people.
pub fn check(table: &mut PeopleTable, warnings: &mut Vec<String>) -> Result<()> {
    check_one_block(table)?;
    warnings.extend(remove_repeated_headers(table));
    warnings.extend(header_warning(table));
    warnings.extend(group_warning(table));
    Ok(())
}

fn check_one_block(table: &PeopleTable) -> Result<()> {
    let mut seen = HashSet::new();
    // One person may well have two addresses.
    let columns = table.columns.iter().filter(|(role, _)| *role != Role::Email);
    let mut titles = columns.filter_map(|&(_, column)| table.sheet.titles().get(column));
    let Some(title) =
        titles.find(|title| !seen.insert(without_count(&title_key(title)).to_owned()))
    else {
        return Ok(());
    };
    Err(Error::new(format!(
        "{} has two columns called `{}`",
        table.sheet.label,
        without_count(title).trim_end()
    ))
    .cause("a row may hold two students")
    .hint("give each student a row of their own, or rename one of the columns"))
}

/// A roster may be several lists, each below the same header. If the first has a title of one cell
/// above its header, so may the others, and a warning names them.
fn remove_repeated_headers(table: &mut PeopleTable) -> Option<String> {
    let rows = std::mem::take(&mut table.sheet.rows);
    let PeopleTable { sheet, columns, .. } = &*table;
    let is_header = |row: &Row| {
        let repeats = |header: &Row| columns.iter().all(|&(_, it)| row.get(it) == header.get(it));
        sheet.header.as_ref().is_some_and(repeats)
    };
    let is_title = |row: &mut Row| {
        !sheet.above.is_empty() && row.cells.iter().filter(|cell| !cell.is_empty()).count() == 1
    };
    let (mut kept, mut titles) = (Vec::new(), Vec::new());
    for row in rows {
        match is_header(&row) {
            true => titles.extend(kept.pop_if(is_title).map(|row| row.cells.concat())),
            false => kept.push(row),
        }
    }
    table.sheet.rows = kept;
    let (label, titles) = (&table.sheet.label, text::list(titles));
    (!titles.is_empty())
        .then(|| format!("in {label}, these stand above a header, so are no students: {titles}"))
}

/// Warns of lines above the header of a plain list, in which a login such as `mail` cannot be told
/// from a title.
fn header_warning(table: &PeopleTable) -> Option<String> {
    let sheet = &table.sheet;
    let [title] = sheet.titles() else { return None };
    let above = sheet.above.iter().flat_map(|row| &row.cells).filter(|cell| !cell.is_empty());
    let above = Some(text::list(above)).filter(|list| !list.is_empty())?;
    Some(format!(
        "in {}, `{title}` is taken for the header, so these are no students: {above}; \
         if they are, put a line `student` at the top",
        sheet.label
    ))
}

/// Warns of groups that are not read, since their members would get a zero.
fn group_warning(table: &PeopleTable) -> Option<String> {
    let sheet = table.lms.is_none().then_some(&table.sheet)?;
    let (label, titles) = (&sheet.label, sheet.titles());
    let (read, unread) =
        (table.titled_group_columns().first().copied(), table.unread_group_columns().next());
    if let Some(unread) = unread.filter(|_| read.is_some() || table.partner_columns().is_empty()) {
        let remove = read.map(|it| format!(", in place of `{}`", titles[it])).unwrap_or_default();
        return Some(format!(
            "the column `{}` of {label} is not read: if it says who works together, call it \
             `group`{remove}",
            titles[unread]
        ));
    }
    let column = read?;
    // Cells that were merged over a group's members are saved like this in a CSV file.
    let names: Vec<_> =
        sheet.rows.iter().map(|it| it.get(column)).filter(|it| !it.is_empty()).collect();
    let are_all_alone = HashSet::<_>::from_iter(&names).len() == names.len();
    (are_all_alone && (1..sheet.rows.len()).contains(&names.len())).then(|| {
        format!(
            "no group in {label} has two members: write the group in each member's `{}` cell",
            titles[column]
        )
    })
}
