//! `[framework.NAME]` as it is written.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::framework::ReportFormat;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FrameworkSpec {
    /// A glob on the names of the files in tests/ that hold tests, such as "*.bats".
    #[schemars(with = "String")]
    pub files: Spanned<String>,
    /// Builds the test {file} and the student's {sources} into {exe}.
    #[schemars(with = "Option<Vec<String>>")]
    pub build: Option<Spanned<Vec<Spanned<String>>>>,
    /// Prints the names of the tests of {file}, one a line. Default: those that `run` reports.
    #[schemars(with = "Option<Vec<String>>")]
    pub list: Option<Spanned<Vec<Spanned<String>>>>,
    /// Runs the test {test} or {pattern}, and reports to the file {report}, or else to stdout.
    #[schemars(with = "Vec<String>")]
    pub run: Spanned<Vec<Spanned<String>>>,
    /// What `run` reports in.
    pub format: ReportFormat,
    /// Programs that must be installed, besides those with which the commands begin.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub programs: Vec<Spanned<String>>,
}
