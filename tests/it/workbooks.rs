//! Rosters that are Excel workbooks.

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use crate::support::class::{HALF, RIGHT};
use crate::support::{Course, repository};

fn class() -> Course {
    let course = Course::class();
    course.write("submissions/2025001/sum.sh", RIGHT).write("submissions/tiger/sum.sh", HALF);
    course
}

/// A workbook of one sheet with these `<row>` elements, and one shared text.
fn xlsx(rows: &str, shared: &str) -> Vec<u8> {
    workbook(&[format!("<sheetData>{rows}</sheetData>")], shared)
}

/// The `<sheetData>` of a table in which spaces separate the rows, and commas the cells.
fn sheet(table: &str) -> String {
    let cell = |text: &str| match text {
        "" => "<c/>".into(),
        _ => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let row = |row: &str| format!("<row>{}</row>", String::from_iter(row.split(',').map(cell)));
    format!("<sheetData>{}</sheetData>", String::from_iter(table.split(' ').map(row)))
}

fn workbook(sheets: &[String], shared: &str) -> Vec<u8> {
    let relation = |kind: &str, id: usize, target: &str| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationship Id="{id}" Type="{kind}" Target="{target}"/>"#)
    };
    let each = |part: &dyn Fn(usize) -> String| String::from_iter((0..sheets.len()).map(part));
    let to_sheets = each(&|id| relation("worksheet", id, &format!("worksheets/{id}.xml")));
    let to_book = relation("officeDocument", 0, "xl/workbook.xml");
    let names = each(&|id| format!(r#"<sheet name="S{id}" r:id="{id}"/>"#));
    let mut parts = vec![
        ("_rels/.rels".to_owned(), format!("<Relationships>{to_book}</Relationships>")),
        (
            "xl/_rels/workbook.xml.rels".into(),
            format!("<Relationships>{to_sheets}</Relationships>"),
        ),
        ("xl/workbook.xml".into(), format!("<workbook><sheets>{names}</sheets></workbook>")),
        ("xl/sharedStrings.xml".into(), format!("<sst><si><t>{shared}</t></si></sst>")),
    ];
    for (id, sheet) in sheets.iter().enumerate() {
        parts.push((format!("xl/worksheets/{id}.xml"), format!("<worksheet>{sheet}</worksheet>")));
    }
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// An `.xls` workbook of one sheet with a `table` as [`sheet`] takes it. Each of `merged` gives the
/// first and last row and the first and last column of a cell.
fn xls(table: &str, merged: &[[u16; 4]]) -> Vec<u8> {
    let record = |kind: u16, numbers: &[u16], text: &[u8]| {
        let head = [kind, (2 * numbers.len() + text.len()) as u16];
        let numbers = head.iter().chain(numbers).flat_map(|it| it.to_le_bytes());
        Vec::from_iter(numbers.chain(text.iter().copied()))
    };
    let (bof, eof, bound_sheet, label, merge_cells) = (0x809, 0x0A, 0x85, 0x204, 0xE5);
    let start = |kind: u16| record(bof, &[0x600, kind, 0, 0, 0, 0, 0, 0], b"");
    let globals = |sheet_offset: u16| {
        let sheet = record(bound_sheet, &[sheet_offset, 0, 0], b"\x01\x00S");
        [start(0x05), sheet, record(eof, &[], b"")].concat()
    };
    let mut stream = [globals(globals(0).len() as u16), start(0x10)].concat();
    for (row, cells) in (0..).zip(table.split(' ')) {
        for (column, text) in (0..).zip(cells.split(',')).filter(|(_, text)| !text.is_empty()) {
            let flagged = [&[0], text.as_bytes()].concat();
            stream.extend(record(label, &[row, column, 0, text.len() as u16], &flagged));
        }
    }
    let ranges = [&[merged.len() as u16], merged.as_flattened()].concat();
    stream.extend([record(merge_cells, &ranges, b""), record(eof, &[], b"")].concat());
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook").unwrap().write_all(&stream).unwrap();
    file.into_inner().into_inner()
}

/// Both files have a cover, two sections with a title above the header and numbers for ids, a
/// sheet of staff, and a hidden one of students who have left.
#[test]
fn the_sections_of_a_workbook_are_one_roster() {
    for name in ["roster.xlsx", "roster.xls"] {
        let course = class();
        course.write(
            name,
            std::fs::read(repository().join("tests/data/rosters").join(name)).unwrap(),
        );
        course.grade(&format!("--roster {name}")).exits(0).says("`Staff`");
        assert_eq!(course.scores(), ["2025001,100,100", "2025002,50,50", "2025003,0,0"]);
        assert_eq!(course.report()["students"][2]["identity"]["names"][0], "张三");
        course.grade(&format!("--gradebook {name}")).exits(2).says("scores cannot be written");
    }
}

#[test]
#[ignore = "slow"]
fn a_cell_far_from_the_others_costs_nothing() {
    let rows =
        r#"<row><c r="A1"><v>2025001</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>"#;
    let course = class();
    course.write("r.xlsx", xlsx(rows, "")).grade("--roster r.xlsx").exits(0);
    assert_eq!(course.scores(), ["2025001,100,100", "tiger,50,50"]);
}

#[test]
#[ignore = "slow"]
fn a_workbook_that_is_damaged_or_too_large_is_refused() {
    let wide =
        |row| format!(r#"<row><c r="A{row}"><v>1</v></c><c r="XFD{row}"><v>1</v></c></row>"#);
    let repeated = r#"<row><c t="s"><v>0</v></c></row>"#.repeat(1000);
    let whole = std::fs::read(repository().join("tests/data/rosters/roster.xls")).unwrap();
    for (bytes, cause) in [
        (xlsx(&" ".repeat(65 << 20), ""), "limit of 64 MiB"),
        (xlsx(&repeated, &"a".repeat(30_000)), "limit of 16 MiB of text"),
        (xlsx(&(1..200).map(wide).collect::<String>(), ""), "limit of 2000000 cells"),
        (xlsx("", ""), "names no student"),
        (xlsx("", "")[..100].into(), "damaged"),
        (whole[..whole.len() / 2].into(), "damaged"),
        (b"<html><table><tr><td>ada</td></tr></table></html>".into(), "is HTML"),
    ] {
        class()
            .write("r.xls", bytes)
            .grade("--roster r.xls")
            .exits(2)
            .says(cause)
            .says("r.xls")
            .says("as CSV");
    }
}

#[test]
fn a_cell_that_is_merged_over_a_groups_members_is_each_ones() {
    let merged =
        r#"<mergeCells><mergeCell ref="A2:A3"/><mergeCell ref="A4:A1048576"/></mergeCells>"#;
    let table = "team,name tiger,Ada ,Bob 2025001,Cy ,Di";
    for (name, bytes) in [
        ("r.xlsx", workbook(&[sheet(table) + merged], "")),
        ("r.xls", xls(table, &[[1, 2, 0, 0], [3, u16::MAX, 0, 0]])),
    ] {
        let course = class();
        course.write(name, bytes).grade(&format!("--roster {name}")).exits(0);
        assert_eq!(course.scores(), ["Ada,50,50", "Bob,50,50", "Cy,100,100", "Di,100,100"]);
    }
}

#[test]
fn sheets_of_the_same_people_are_one_list_only_if_they_agree() {
    let (course, first) = (class(), "name,team Ada,tiger Bob,2025001");
    let copies = [first, "name,team Ada,tiger Bob,2025001 Cy,tiger"].map(sheet);
    course.write("r.xlsx", workbook(&copies, "")).grade("--roster r.xlsx").exits(0);
    assert_eq!(course.scores(), ["Ada,50,50", "Bob,100,100", "Cy,50,50"]);
    let versions = [first, "name,team Ada,tiger Bob,tiger"].map(sheet);
    let refused = course.write("r.xlsx", workbook(&versions, "")).grade("--roster r.xlsx").exits(2);
    refused.says("the same people twice").says("`S1`");
}

#[test]
fn each_sheet_has_its_own_groups() {
    let tables = ["name,team Ada,red Bob,red", "name,team Eve,red Fay,red"].map(sheet);
    for (folder, expected) in [
        ("S0/red", "Ada,100,100 Bob,100,100 Eve,, Fay,,"),
        ("red", "Ada,, Bob,, Eve,, Fay,, red,100,100"),
    ] {
        let course = Course::class();
        course.write(format!("submissions/{folder}/sum.sh"), RIGHT);
        course.write("r.xlsx", workbook(&tables, "")).grade("--roster r.xlsx").exits(2);
        assert_eq!(course.scores().join(" "), expected);
    }
}

#[test]
fn a_mark_that_may_be_a_percentage_is_refused() {
    let course = class();
    for (cell, percent) in [("-1", "-100%"), ("1", "100%"), ("-0.1", "-10%")] {
        let table = sheet(&format!("student,problem,score tiger,sum,{cell}"));
        course.write("m.xlsx", workbook(&[table], ""));
        course.grade("--adjust m.xlsx").exits(2).says(&format!("holds {cell} and {percent} alike"));
    }
}
