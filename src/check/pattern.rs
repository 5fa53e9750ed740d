//! An author's regular expression, which runs in time linear in the text.

use std::fmt;

use regex::bytes::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

/// The time for each byte of text grows with a pattern's compiled size, so that is bounded.
const MAX_COMPILED_BYTES: usize = 2 << 20;

// A doc comment here would appear in the JSON schema.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Pattern(Regex);

impl Pattern {
    /// In it, `^` and `$` match at each line's ends, whether lines end in LF or CRLF.
    pub fn regex(&self) -> &Regex {
        &self.0
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn ignoring_case(&self) -> Result<Self, String> {
        format!("(?i){}", self.as_str()).try_into()
    }
}

/// The second line of the error is the remedy.
impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let mut builder = RegexBuilder::new(&written);
        builder.multi_line(true).crlf(true).size_limit(MAX_COMPILED_BYTES);
        builder.build().map(Self).map_err(|error| match error {
            regex::Error::Syntax(message) => {
                let cause = message.rsplit("error: ").next().unwrap_or_default();
                format!(
                    "this is not a usable regular expression: {cause}\nput \\ before a ( [ * + ? \
                     that stands for itself, and the whole in 'single quotes'"
                )
            }
            _ => "this regular expression is too large\nuse * or + in place of large counts".into(),
        })
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

/// Cache keys are made from this text.
impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
