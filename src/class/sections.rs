//! Folders that hold several students, such as a section's or that of late work.

use std::collections::HashMap;

use super::Intake;
use super::layout::{Layout, Piece};
use crate::archive;

const SECTIONS: [&str; 9] = [
    "late",
    "section",
    "extension",
    "extensions",
    "makeup",
    "resubmissions",
    "submissions",
    "迟交",
    "补交",
];
const DAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// Puts the students of each section in its place. Without a name that says so, a folder is a
/// section only if all are, and each has other people in it.
pub fn open(layout: &mut Layout, intake: &Intake) {
    let by_name = || layout.students.iter().map(|it| named_section(it, intake)).collect();
    let inside = all_sections(layout, intake).unwrap_or_else(by_name);
    let mut opened = Vec::new();
    for (pieces, section) in std::mem::take(&mut layout.students).into_iter().zip(inside) {
        let Some(mut section) = section else {
            layout.students.push(pieces);
            continue;
        };
        layout.strays.append(&mut section.strays);
        opened.extend(section.students.into_iter().map(|it| (pieces[0].file_name.clone(), it)));
    }
    let names = bearers(layout.students.iter().chain(opened.iter().map(|(_, pieces)| pieces)));
    for (section, mut pieces) in opened {
        let tag = &mut pieces[0].tag;
        if tag.lms.is_none() && names[&tag.name] > 1 {
            tag.name = format!("{section}/{}", tag.name);
        }
        layout.students.push(pieces);
    }
}

/// The class in each folder, if all are sections. The first that is none ends the search.
fn all_sections(layout: &Layout, intake: &Intake) -> Option<Vec<Option<Layout>>> {
    let look =
        |it: &Vec<Piece>| if it[0].is_folder { section(it, intake).map(Some) } else { Some(None) };
    let inside = layout.students.iter().map(look).collect::<Option<Vec<_>>>()?;
    let names = bearers(inside.iter().flatten().flat_map(|section| &section.students));
    let all: usize = names.values().sum();
    // Students who all have a `part1` and a `part2` are no sections.
    (all > 2 && names.len() * 5 > all * 4).then_some(inside)
}

fn named_section(pieces: &[Piece], intake: &Intake) -> Option<Layout> {
    if says_so(&pieces[0]) {
        section(pieces, intake)
    } else if hints_so(&pieces[0]) {
        section(pieces, intake).filter(|inner| intake.has_rivals(inner))
    } else {
        None
    }
}

fn bearers<'a>(students: impl Iterator<Item = &'a Vec<Piece>>) -> HashMap<String, usize> {
    let mut bearers = HashMap::new();
    students.for_each(|pieces| *bearers.entry(pieces[0].tag.name.clone()).or_default() += 1);
    bearers
}

/// The class in what was taken for one student's work, if that could be a section.
fn section(pieces: &[Piece], intake: &Intake) -> Option<Layout> {
    let [folder] = pieces else { return None };
    let is_plain = folder.is_folder && folder.tag.lms.is_none() && !folder.path.is_symlink();
    let inner = is_plain.then(|| Layout::of(&folder.path, intake).ok())??;
    let is_loose = |piece: &Piece| {
        !piece.is_folder && piece.tag.lms.is_none() && archive::stem(&piece.file_name).is_none()
    };
    let is_named = says_so(folder);
    let is_crowd = !inner.students.is_empty()
        && (is_named || !inner.students.iter().any(|pieces| is_loose(&pieces[0])))
        && inner.share_of_parts(intake) < 0.2;
    let may_be = is_named || is_called(folder, &DAYS) || intake.has_rivals(&inner);
    (is_crowd && may_be).then_some(inner)
}

/// A student may be called Sunday, or add their class to their name.
fn hints_so(folder: &Piece) -> bool {
    is_called(folder, &DAYS) || folder.file_name.ends_with('班')
}

fn says_so(folder: &Piece) -> bool {
    is_called(folder, &SECTIONS)
}

/// As `Late`, `late work` and `section 2` are, but not `late-ada`.
fn is_called(folder: &Piece, names: &[&str]) -> bool {
    let name = folder.file_name.to_lowercase();
    let first = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let rest = name[first.len()..].trim_matches(|c: char| !c.is_alphanumeric());
    names.contains(&first)
        && (rest.len() < 2 || rest.parse::<u16>().is_ok() || matches!(rest, "submissions" | "work"))
}
