//! What is read from a name in a download is a part of that name.
#![no_main]

use judge_fuzz::lms::{self, Content};

/// The fuzzer would take long to guess these from the patterns alone.
const FORMS: [[&str; 3]; 5] = [
    ["", "", ""],
    ["_12_assignsubmission_file_", "", ""],
    ["_attempt_2025-10-10-09-05-00", "_", ""],
    ["10-50 - ", " - Oct 9, 2025 ", " - "],
    ["_LATE_12_", "34_", ""],
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [form, rest @ ..] = data else { return };
    let Ok(rest) = str::from_utf8(rest) else { return };
    let joints = FORMS[usize::from(*form) % FORMS.len()].into_iter().chain([""]);
    let name: String = rest.splitn(4, '/').zip(joints).flat_map(<[&str; 2]>::from).collect();
    let Some(tag) = lms::parse(&name) else { return };
    assert!(tag.lms.is_some() && name.contains(&tag.name) && name.contains(&tag.id));
    assert!(!tag.late || name.to_lowercase().contains("late_"));
    if let Content::File(file) = &tag.content {
        assert!(name.ends_with(file));
    }
});
