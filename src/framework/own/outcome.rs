//! What a report says of each test, in either format.

use std::sync::LazyLock;

use regex::Regex;

use crate::framework::record::{Frame, Record, Status};
use crate::text::pattern;

/// A place as frameworks write it: `a.cpp:3`, `a.cpp(3)`, `a.t line 3` or `a.bats, line 3`.
static PLACE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"([\w./-]+\.[a-zA-Z]\w*)(?::|\(|,? line )(\d{1,9})"));

#[derive(Debug, Default)]
pub struct Outcome {
    pub name: String,
    /// The class or the suite that it is in, if the format has those.
    pub class: String,
    pub status: Status,
    pub message: String,
}

/// The record of the test `id`. Where a run is of that test alone, its sections count as well,
/// which are reported as `id/section`.
pub fn record(outcomes: Vec<Outcome>, id: &str, has_sections: bool) -> Record {
    let is_named = |it: &Outcome| {
        let in_class = id.strip_prefix(&it.class).and_then(|rest| rest.strip_suffix(&it.name));
        let is_section =
            has_sections && it.name.strip_prefix(id).is_some_and(|it| it.starts_with('/'));
        !it.name.is_empty()
            && (it.name == id || is_section || matches!(in_class, Some("." | "::" | "#")))
    };
    let rank = |it: &Outcome| (it.status == Status::Passed, it.status == Status::Skipped);
    let Some(Outcome { status, message, .. }) =
        outcomes.into_iter().filter(is_named).min_by_key(rank)
    else {
        return Record::new(Status::Absent, "");
    };
    let frame = |it: regex::Captures<'_>| {
        // A path may begin with the working folder's, which is not known here.
        let file = it[1].rsplit('/').next()?.to_owned();
        Some(Frame { file, line: it[2].parse().ok()?, column: None })
    };
    let frames = PLACE.captures_iter(&message).filter_map(frame).collect();
    Record { frames, ..Record::new(status, message.trim()) }
}
