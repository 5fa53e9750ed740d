//! The quirks of JavaScript, and Node's reports of errors.

use super::quirks::Quirks;
use super::trace::{Location, Trace};

pub(super) const OVERFLOW: &str = "RangeError: Maximum call stack size exceeded";

pub fn node() -> Quirks {
    Quirks {
        id: "javascript",
        compiler: Some("Node.js"),
        no_value: Some("undefined"),
        has_unbounded_integers: true,
        own_imports_begin_with_dot: true,
        // This file says whether `.js` files are modules.
        settings_file: Some("package.json"),
        ..Quirks::default()
    }
}

pub fn trace(stderr: &str) -> Option<Trace> {
    const FRAME: &str = "    at ";
    let (heading, _) = stderr.split_once(&format!("\n{FRAME}"))?;
    let message = heading.lines().rfind(|line| {
        let name = line.split([':', ' ']).next().unwrap_or_default();
        name.ends_with("Error") || name.ends_with("Exception")
    })?;
    let locations = stderr.lines().filter_map(|line| {
        // A frame is `function (location)`, or a bare location.
        let frame = line.strip_prefix(FRAME)?.trim_end_matches(" {");
        let call = frame.strip_suffix(')').and_then(|frame| frame.split_once(" ("));
        Location::parse(call.map_or(frame, |(_, location)| location).trim_start_matches("file://"))
    });
    Some(Trace::new(message, locations).overflow_if(OVERFLOW))
}
