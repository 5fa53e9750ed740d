//! A `cases.toml` as it is written, before it is checked. The doc comments are its JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::quantity::Amount;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CasesSpec {
    #[schemars(with = "Vec<CaseSpec>")]
    pub case: Vec<Spanned<CaseSpec>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CaseSpec {
    /// Default: its number in this file.
    #[schemars(with = "Option<String>")]
    pub name: Option<Spanned<String>>,
    /// Default: empty.
    #[schemars(with = "Option<ContentSpec>")]
    pub stdin: Option<Spanned<ContentSpec>>,
    /// The program's arguments, quoted as in a shell.
    #[schemars(with = "Option<ArgsSpec>")]
    pub args: Option<Spanned<ArgsSpec>>,
    /// What the working folder holds: contents by name, or names and globs from beside this file.
    #[schemars(with = "Option<FilesSpec>")]
    pub files: Option<Spanned<FilesSpec>>,
    /// A command for sh, in which ./ID starts the program.
    #[schemars(with = "Option<String>")]
    pub run: Option<Spanned<String>>,
    /// Code to evaluate once the student's Python or JavaScript file is loaded.
    #[schemars(with = "Option<String>")]
    pub call: Option<Spanned<String>>,
    #[schemars(with = "Option<ExpectedSpec>")]
    pub stdout: Option<Spanned<ExpectedSpec>>,
    #[schemars(with = "Option<ExpectedSpec>")]
    pub stderr: Option<Spanned<ExpectedSpec>>,
    /// A number, "nonzero" or "any". Default 0.
    #[schemars(with = "Option<ExitSpec>")]
    pub exit: Option<Spanned<ExitSpec>>,
    /// The files that the program must leave in the working folder.
    #[schemars(with = "BTreeMap<String, ExpectedSpec>")]
    pub creates: BTreeMap<String, Spanned<ExpectedSpec>>,
    /// The call's value, as a literal in quotes.
    #[schemars(with = "Option<String>")]
    pub returns: Option<Spanned<String>>,
    /// The class of the exception that the call must raise.
    #[schemars(with = "Option<String>")]
    pub raises: Option<Spanned<String>>,
    /// Further arguments for the problem's checker, quoted as in a shell.
    #[schemars(with = "Option<ArgsSpec>")]
    pub checker_args: Option<Spanned<ArgsSpec>>,
    /// Its share within the group. Default 1.
    #[schemars(with = "Option<Amount>")]
    pub weight: Option<Spanned<Amount>>,
    /// Advice to a student who fails it.
    pub hint: Option<String>,
}

// The second line of each `expecting` is the remedy.

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "this is neither text nor a file\nwrite \"text\", or { file = \"NAME\" }")]
pub enum ContentSpec {
    Text(String),
    File { file: String },
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "this is not an expectation\nwrite \"text\", or one of { file = \"NAME\" }, \
    { contains = \"text\" } and { regex = 'pattern' }")]
pub enum ExpectedSpec {
    Whole(ContentSpec),
    Contains { contains: String },
    Regex { regex: String },
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
#[serde(expecting = "these are not arguments\nwrite \"a.txt 2\", or [\"a.txt\", \"2\"]")]
pub enum ArgsSpec {
    Line(String),
    Words(Vec<String>),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
#[serde(
    expecting = "these are not files\nwrite [\"a.txt\", \"data/*\"], or { \"a.txt\" = \"text\" } \
    with the name in quotes"
)]
pub enum FilesSpec {
    Names(Vec<String>),
    Contents(BTreeMap<String, ContentSpec>),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
#[serde(
    expecting = "this is not an exit code\nwrite a number from 0 to 255, \"nonzero\" or \"any\""
)]
pub enum ExitSpec {
    Code(u8),
    Word(ExitWord),
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ExitWord {
    Nonzero,
    Any,
}
