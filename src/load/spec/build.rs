//! `[build]` and `[needs]` as they are written.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BuildSpec {
    /// Run by sh, in a copy of the submission with include/default/ laid over it. Default: none.
    #[schemars(with = "Option<String>")]
    pub command: Option<Spanned<String>>,
    /// Starts the program, among the files that the build left. Default: ./ID. With false, there is
    /// no one program, and every case has its own `run`.
    #[schemars(with = "Option<RunSpec>")]
    pub run: Option<Spanned<RunSpec>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "this is no command\nwrite it in quotes, or write false")]
pub enum RunSpec {
    Command(String),
    HasProgram(bool),
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NeedsSpec {
    /// Programs that must be installed, by name.
    #[schemars(with = "Vec<String>")]
    pub programs: Vec<Spanned<String>>,
    /// Python libraries that must be installed, by name.
    #[schemars(with = "Vec<String>")]
    pub python: Vec<Spanned<String>>,
    /// Jars for Java's class path, by name or glob from this file's folder.
    #[schemars(with = "Vec<String>")]
    pub jars: Vec<Spanned<String>>,
}
