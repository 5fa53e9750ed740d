//! Gives each student an id and a name for their files that no other has.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::names::fold_case;
use super::student::Student;
use crate::results::StudentInfo;
use crate::text;

/// File systems allow 255 bytes, which must also hold a number and an extension.
const MAX_FILE_NAME_BYTES: usize = 150;

/// Gives each student an id and a feedback file that no other has, and sorts them by id.
pub fn assign_unique_ids(students: &mut [Student]) {
    let mut counts = HashMap::<String, usize>::new();
    for Student { info, .. } in students.iter_mut() {
        info.id = info.id.nfc().collect();
        *counts.entry(info.id.clone()).or_default() += 1;
    }
    // In a table, the roster's name or login for someone must never mean someone else.
    let mut listed = HashMap::<String, usize>::new();
    let aliases = |info: &StudentInfo| {
        HashSet::<String>::from_iter(
            info.roster_row.iter().flat_map(|it| it.split(" | ")).map(fold_case),
        )
    };
    students
        .iter()
        .flat_map(|it| aliases(&it.info))
        .for_each(|it| *listed.entry(it).or_default() += 1);
    let is_anothers = |info: &StudentInfo| {
        let id = fold_case(&info.id);
        let own = usize::from(aliases(info).contains(&id));
        info.roster_row.is_some()
            && !info.identity.kinds.contains_key(&info.id)
            && listed.get(&id) > Some(&own)
    };
    let mut ids: HashSet<_> = counts.keys().cloned().collect();
    for Student { info, .. } in students.iter_mut() {
        if counts[&info.id] > 1 || is_anothers(info) {
            // Namesakes all get a suffix, so that the bare name never means one of them by chance.
            let number = info.identity.lms_id.as_ref().and_then(|id| id.number());
            let handle = info.identity.handles.iter().find(|it| !it.nfc().eq(info.id.chars()));
            let suffixed =
                number.or(handle.map(String::as_str)).map(|suffix| format!("{}_{suffix}", info.id));
            info.id = unique(suffixed.as_ref().unwrap_or(&info.id), |id| ids.insert(id.to_owned()));
        }
    }
    students.sort_by(|a, b| text::natural_order(&a.info.id, &b.info.id));
    let mut files = HashSet::new();
    for Student { info, .. } in students {
        // Windows and macOS take `Ada.txt` and `ada.txt` for one file.
        let fold = |name: &str| name.to_lowercase().to_uppercase().nfkc().collect::<String>();
        info.feedback = unique(&file_name(&info.id), |name| files.insert(fold(name)));
    }
}

/// The first of `wanted`, `wanted~2`, `wanted~3` and so on that `reserve` accepts.
fn unique(wanted: &str, mut reserve: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted}~{number}"));
    [wanted.to_owned()].into_iter().chain(numbered).find(|name| reserve(name)).unwrap_or_default()
}

/// A name that any system can store, and that is neither hidden nor taken for a flag.
fn file_name(id: &str) -> String {
    let is_banned =
        |c: char| "/\\:*?\"<>|".contains(c) || text::safe(&c.to_string()) != c.to_string();
    let kept = id.char_indices().take_while(|(offset, _)| *offset < MAX_FILE_NAME_BYTES);
    let name: String = kept.map(|(_, c)| if is_banned(c) { '_' } else { c }).collect();
    let stem = name.split('.').next().unwrap_or_default().to_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt")).unwrap_or_default();
    let is_windows_device =
        matches!(&*stem, "con" | "prn" | "aux" | "nul") || matches!(port.as_bytes(), [b'1'..=b'9']);
    let needs_prefix = stem.is_empty() || is_windows_device || name.starts_with('-');
    if needs_prefix { format!("_{name}") } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_students_share_an_id_or_a_file() {
        let ids = ["ada", "Ada", "Jose\u{301}", "José", "a/b", "a:b", "..", "nul"];
        let info = |id: &str| StudentInfo { id: id.into(), ..StudentInfo::default() };
        let mut students = ids.map(|id| Student { info: info(id), ..Student::default() });
        assign_unique_ids(&mut students);
        let files = students.each_ref().map(|student| student.info.feedback.as_str());
        assert_eq!(files, ["_..", "a_b", "a_b~2", "Ada", "ada~2", "José~2", "José~3", "_nul"]);
        let distinct: HashSet<_> = students.iter().map(|student| &student.info.id).collect();
        assert_eq!(distinct.len(), ids.len());
    }
}
