//! A TOML file whose errors show the line and the fix.

use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::error::{Error, Result, Snippet};
use crate::text;
use crate::units::MIB;

/// The right table for each key that people tend to write in a wrong one.
const TABLE_OF_KEYS: [(&str, &[&str]); 9] = [
    ("under [limits]", &["time", "wall", "memory", "output"]),
    (
        "under [check]",
        &[
            "mode",
            "ignore_case",
            "ignore_blank_lines",
            "extract",
            "prompts",
            "tolerance",
            "program",
            "protocol",
            "interactive",
        ],
    ),
    ("at the top of judge.toml, above every [table]", &["roster", "timezone", "date_order"]),
    ("under [term] in judge.toml", &["drop_lowest", "free_days"]),
    ("in an assignment's late = { … }", &["per_day", "grace", "max_days"]),
    ("under [needs]", &["programs", "jars"]),
    ("under [language.ID]", &["flags", "time_factor"]),
    ("in a [[group]]", &["scoring", "requires", "hidden", "rerun", "under", "manual"]),
    (
        "at the top of problem.toml, above every [table]",
        &["name", "points", "languages", "submit", "forbid", "files"],
    ),
];

/// What other graders call the keys of a `[[case]]`.
const CASE_SYNONYMS: [(&str, &[&str]); 4] = [
    ("stdin", &["input", "in"]),
    ("stdout", &["output", "out", "expected", "answer"]),
    ("run", &["command", "cmd"]),
    ("weight", &["points", "score"]),
];

/// The text of a spec, kept so that errors can point into it, and the faults found so far.
pub struct TomlFile {
    path: String,
    source: std::sync::Arc<str>,
    pub errors: Vec<Error>,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        // Opening a named pipe would wait for ever.
        if !path.is_file() {
            return Err(Error::about(path, "is not a regular file").hint("replace it with one"));
        }
        // A string of several lines must mean the same whichever editor saved it.
        let source = text::read(path, MIB)?.replace("\r\n", "\n").into();
        Ok(Self { path: text::path(path), source, errors: vec![] })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.source).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let (message, hint) = explain(error.message(), self.line_at(span.start));
            self.error(span, message).hint(hint)
        })
    }

    /// Records a fault at the place where `value` is written.
    pub fn fault<T>(&mut self, value: &Spanned<T>, message: &str, hint: &str) {
        self.fault_at(value.span(), message, hint);
    }

    pub fn fault_at(&mut self, span: Range<usize>, message: impl Into<String>, hint: &str) {
        self.errors.push(self.error(span, message).hint(hint));
    }

    fn error(&self, span: Range<usize>, message: impl Into<String>) -> Error {
        let (path, source) = (self.path.clone(), self.source.clone());
        Error::new(message).snippet(Snippet { path, source, span })
    }

    fn line_at(&self, offset: usize) -> &str {
        let start = self.source.get(..offset).and_then(|before| before.rfind('\n'));
        self.source[start.map_or(0, |end| end + 1)..].lines().next().unwrap_or_default()
    }
}

/// A hint that names the choice nearest to `word`, or else all the choices.
pub fn suggest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match text::nearest(word, choices.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use one of: {}", choices.into_iter().collect::<Vec<_>>().join(", ")),
    }
}

/// Rewords the parser's message for an author, as what is wrong and what to write.
fn explain(message: &str, line: &str) -> (String, String) {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let word = quoted.next().unwrap_or_default();
    if message.starts_with("unknown field") {
        let of_case = CASE_SYNONYMS
            .iter()
            .find(|(key, others)| others.contains(&word) && quoted.clone().any(|it| it == *key));
        if let Some((key, _)) = of_case {
            return (format!("unknown key `{word}`"), format!("did you mean `{key}`?"));
        }
        let is_meant = |key: &&str| is_form_of(word, key);
        let misplaced = TABLE_OF_KEYS.iter().find_map(|(table, keys)| {
            Some(format!("write `{}` {table}", keys.iter().copied().find(is_meant)?))
        });
        let belongs_here =
            quoted.clone().any(|key| is_meant(&key) || word.strip_suffix('s') == Some(key));
        let hint = misplaced.filter(|_| !belongs_here).unwrap_or_else(|| suggest(word, quoted));
        return (format!("unknown key `{word}`"), hint);
    }
    if message.starts_with("unknown variant") {
        return (format!("unknown value `{word}`"), suggest(word, quoted));
    }
    if message.starts_with("missing field") {
        return (format!("`{word}` is missing"), format!("add a line `{word} = …` to this table"));
    }
    if let Some((message, hint)) = message.split_once('\n') {
        return (message.to_owned(), hint.to_owned());
    }
    if message.starts_with("invalid type")
        && let Some((found, wanted)) = message.split_once(", expected ")
    {
        let hint = format!("write {}", kind_of_value(wanted, line));
        return (found.replace("invalid type", "wrong type"), hint);
    }
    let hint = if line.contains(['“', '”', '‘', '’']) {
        "use straight quotes (\"), not the curly ones of a word processor"
    } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        "this line has a no-break or full-width space, as pasted text may: type a plain one"
    } else if line.contains('\r') {
        "save the file with LF or CRLF line ends"
    } else if message.contains("duplicate") {
        "keep one of the two"
    } else {
        "write each setting as `key = value`, with text and units in quotes: time = \"1s\""
    };
    (format!("this is not valid TOML: {message}"), hint.to_owned())
}

/// Whether `word` is `key`, perhaps as in `time_limit` or `Time`.
fn is_form_of(word: &str, key: &str) -> bool {
    let word = word.to_lowercase();
    word.strip_suffix("limit").unwrap_or(&word).trim_end_matches(['_', '-']) == key
}

fn kind_of_value<'a>(wanted: &'a str, line: &str) -> &'a str {
    match wanted {
        "f64" => "a number, without quotes",
        "u16" => "a whole number, without quotes",
        "a boolean" => "true or false, without quotes",
        "a string" => "text in quotes",
        "a sequence" if line.contains("[case]") => "[[case]], with double brackets",
        "a sequence" if line.trim_start().starts_with('[') => "[[group]], with double brackets",
        "a sequence" => "a list in brackets, such as [\"a\", \"b\"]",
        _ if wanted.starts_with("struct") || wanted == "a map" => {
            "a [table], with its keys below it"
        }
        _ => wanted,
    }
}
