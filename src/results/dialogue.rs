//! What a program and an interactor said to each other.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The first and the last lines, in the order in which they arrived.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Dialogue {
    pub start: Vec<Said>,
    /// How many lines lie between the two parts.
    pub omitted: u64,
    pub end: Vec<Said>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Said {
    pub by: Speaker,
    /// Without its line end. One that was too long ends in `…`.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    Interactor,
    Program,
}

impl Speaker {
    /// As a student reads it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Interactor => "judge",
            Self::Program => "you",
        }
    }
}
