//! Reads who works together from a roster that says so without a column of groups.

use super::directory::{Directory, NamesInText, Rows};
use super::groups::Groups;
use super::names::{GROUP_WORDS, words};
use super::people::{PeopleTable, is_nobody, without_count};
use super::resemblance::name_words;
use super::sheet::Row;
use crate::text;

/// Whom a cell of a column such as `partner` means.
struct Partners {
    named: Rows,
    /// Those whom the rest of the cell resembles, if a part of it is nobody's name.
    resembled: Option<Rows>,
}

impl Partners {
    fn in_cell(cell: &str, all: &Directory) -> Self {
        let whole = all.called(cell);
        if !whole.is_empty() || is_nobody(cell) {
            return Self { named: whole, resembled: None };
        }
        let parts = cell.split([',', ';', '&', '/', '+', '(', ')', '<', '>', '\n']);
        let parts = parts.flat_map(|it| it.split(" and ")).map(str::trim);
        let (mut named, mut unknown) = (Rows::new(), Vec::new());
        for part in parts.filter(|it| !it.is_empty()) {
            let called = all.called(part);
            unknown.extend(called.is_empty().then_some(part));
            named.extend(called);
        }
        let NamesInText { names, rest } = all.names_in(&unknown.join(" "));
        named.extend(names.into_iter().flatten());
        let words = name_words(rest.iter().map(String::as_str)).into_iter();
        let alike = words.map(|word| all.resemblance().fits(&[word].into()).into_keys().collect());
        // The login in `Dee Poe (dpoe)` is no second partner.
        let others = Vec::from_iter(alike.filter(|rows: &Rows| rows.is_disjoint(&named)));
        let is_unclear = named.is_empty() || !others.is_empty();
        Self { named, resembled: is_unclear.then(|| others.into_iter().flatten().collect()) }
    }
}

/// Makes a group of each of the `people` of `table` and whomever a column such as `partner` names.
/// It gives a warning of the cells that it cannot read.
pub fn add_columns(
    groups: &mut Groups,
    table: &PeopleTable,
    people: &[Option<usize>],
    all: &Directory,
) -> Option<String> {
    let (columns, mut unclear) = (table.partner_columns(), Vec::new());
    for (row, person) in table.sheet.rows.iter().zip(people) {
        let (mut members, mut others) = (Rows::from_iter(*person), Rows::new());
        for cell in columns.iter().map(|&column| row.id(column)) {
            let Partners { named, resembled } = Partners::in_cell(cell, all);
            members.extend(named);
            // In an export, `Partner project` is an assignment.
            if let Some(rows) = resembled.filter(|_| table.lms.is_none()) {
                others.extend(rows);
                unclear.push(format!("`{cell}`"));
            }
        }
        groups.add_possible_partners(&members, &others);
        groups.add_unnamed(members, table);
    }
    (!unclear.is_empty()).then(|| {
        format!(
            "these partners are not found in {}: {}; write each as in their own row",
            table.sheet.label,
            text::list(unclear)
        )
    })
}

/// Makes a group of each row such as `Team 1` and those below it, and gives a warning. A list may
/// as well have teams in place of students, so such a row still counts as one.
pub fn add_headings(
    groups: &mut Groups,
    table: &PeopleTable,
    people: &[Option<usize>],
) -> Option<String> {
    let is_heading = |row: &Row| {
        let cells = Vec::from_iter(row.cells.iter().filter(|cell| !cell.is_empty()));
        let first = words(cells.first().map_or("", |it| it)).into_iter().next();
        cells.len() == 1 && first.is_some_and(|it| GROUP_WORDS.contains(&without_count(&it)))
    };
    let rows = Vec::from_iter(table.sheet.rows.iter().zip(people));
    let blocks = Vec::from_iter(rows.chunk_by(|_, next| !is_heading(next.0)));
    // A single heading is the title of the list.
    let [[(first, _), _, ..], _, ..] = blocks[..] else { return None };
    if !is_heading(first) {
        return None;
    }
    for block in blocks {
        groups.add_unnamed(block.iter().filter_map(|it| *it.1).collect(), table);
    }
    Some(format!(
        "rows of {} such as `{}` count as students: if they are headings, remove them, and write \
         each student's group in a column `group`",
        table.sheet.label,
        first.cells.concat()
    ))
}
