//! What every framework's reports come to. The harnesses that we ship write these as JSON.

use serde::{Deserialize, Serialize};

/// One test of a file, as it is found with the reference solution.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ListedTest {
    /// What selects it in a run. It must be the same on every machine.
    pub id: String,
    /// Its name as the file spells it, after any class, module or suite: `TestMean::test_empty`.
    pub name: String,
    /// What tells it from the other runs of one parameterised test. A hidden test's is never shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// The line on which it is defined. Without one, the last word of its name is looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The weight that the file gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    /// Whether the file asks that students do not see it, which only a hidden file can grant.
    #[serde(skip_serializing)]
    pub is_secret: bool,
}

impl ListedTest {
    /// A test that a run selects by its name.
    pub fn named(name: &str) -> Self {
        Self { id: name.into(), name: name.into(), ..Self::default() }
    }
}

/// How one test ended, by its framework's account.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Record {
    pub status: Status,
    /// The assertion's or the exception's words, with no stack frames. The first line sums it up.
    pub message: String,
    pub values: Option<Values>,
    /// The calls that led to the failure, innermost first. Only the student's files and the tests are
    /// among them, each by its name in the working folder or by the end of that.
    pub frames: Vec<Frame>,
    /// Whether it failed by a timeout of the framework's, which a busy machine can cause.
    pub is_late: bool,
    /// The share of its points that a failed test awards all the same.
    pub credit: Option<f64>,
    /// The CPU time that had been used when the student's code was about to be loaded.
    pub startup_ms: Option<f64>,
    /// What the test printed, where the job's stdout also has the framework's own words.
    pub stdout: Option<String>,
    /// The same for stderr.
    pub stderr: Option<String>,
}

impl Record {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// There is no record of the test's end.
    #[default]
    Unfinished,
    Passed,
    /// An assertion did not hold.
    Failed,
    /// An exception or a panic that is no assertion of the test's ended it.
    Crashed,
    Skipped,
    /// The test uses what the student's code does not define, or its file could not be built.
    Unbuilt,
    /// The file has no such test with this code.
    Absent,
}

/// The two values that an assertion found unequal, as text. A long value is best given on many lines.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Values {
    pub left: String,
    pub right: String,
    /// Whether the framework says that `left` is the expected one. Otherwise the test's text decides.
    pub left_is_expected: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Frame {
    pub file: String,
    pub line: u32,
    pub column: Option<u32>,
}
