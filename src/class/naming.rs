//! Gives each student an id and a feedback file that no other has.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::Student;
use crate::text;

const LONGEST_FILE_NAME: usize = 150;

pub fn name_and_sort(students: &mut [Student]) {
    let mut bearers = HashMap::<String, usize>::new();
    for Student { info, .. } in students.iter_mut() {
        info.id = info.id.nfc().collect();
        *bearers.entry(info.id.clone()).or_default() += 1;
    }
    let mut ids: HashSet<_> = bearers.keys().cloned().collect();
    for Student { info, .. } in students.iter_mut() {
        if bearers[&info.id] > 1 {
            // Namesakes all get a mark, so that the bare name never means one of them by chance.
            let number = info.identity.lms_id.as_ref().and_then(|id| Some(id.split_once(':')?.1));
            let handle = info.identity.handles.iter().find(|h| !h.nfc().eq(info.id.chars()));
            let marked = number.or(handle.map(String::as_str)).map(|m| format!("{}_{m}", info.id));
            info.id = unique(marked.as_ref().unwrap_or(&info.id), |id| ids.insert(id.to_owned()));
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

fn unique(wanted: &str, mut take: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted}~{number}"));
    [wanted.to_owned()].into_iter().chain(numbered).find(|name| take(name)).unwrap_or_default()
}

/// A name that any system can store, and that is neither hidden nor taken for a flag.
fn file_name(id: &str) -> String {
    let is_banned =
        |c: char| "/\\:*?\"<>|".contains(c) || text::safe(&c.to_string()) != c.to_string();
    let kept = id.char_indices().take_while(|(at, _)| *at < LONGEST_FILE_NAME);
    let name: String = kept.map(|(_, c)| if is_banned(c) { '_' } else { c }).collect();
    let start = name.split('.').next().unwrap_or_default().to_lowercase();
    let is_device = matches!(start.as_str(), "con" | "prn" | "aux" | "nul")
        || matches!(
            start.as_bytes(),
            [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
        );
    if start.is_empty() || is_device || name.starts_with('-') { format!("_{name}") } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::StudentInfo;

    #[test]
    fn no_two_students_share_an_id_or_a_file() {
        let ids = ["ada", "Ada", "Jose\u{301}", "José", "a/b", "a:b", "..", "nul"];
        let student = |id: &str| Student {
            info: StudentInfo { id: id.into(), ..StudentInfo::default() },
            programs: Vec::new(),
            spare: Vec::new(),
        };
        let mut students = ids.map(student);
        name_and_sort(&mut students);
        let files = students.each_ref().map(|student| student.info.feedback.as_str());
        assert_eq!(files, ["_..", "a_b", "a_b~2", "Ada", "ada~2", "José~2", "José~3", "_nul"]);
        assert_eq!(students.iter().map(|s| &s.info.id).collect::<HashSet<_>>().len(), ids.len());
    }
}
