//! What becomes of the text by which a program asks for input.

use schemars::JsonSchema;
use serde::Deserialize;

// Whether prompts count as output. A doc comment here would appear in the JSON schema.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Prompts {
    #[default]
    Compare,
    Ignore,
    Required,
}
