//! What makes a runtime show its prompts where the judge types its input.

/// Python would otherwise hold back even whole lines, unless it is `input` that reads. A command
/// may start a program in any language, so every run at a terminal gets these.
pub const TERMINAL_ENV: [(&str, &str); 1] = [("PYTHONUNBUFFERED", "1")];
