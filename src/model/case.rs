//! A case: how to run a program, what to expect of that run, and how to check its output.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{AuthorProgram, CaseFile, GroupId, ProblemLimits, Prompts};
use crate::check::{Comparison, Protocol};
use crate::submission::SourceFile;

/// A test that has a name, and earns points in a group.
#[derive(Debug, Clone)]
pub struct Case {
    /// Its path below the folder of cases, without an extension, such as `sample/1`.
    pub name: String,
    /// The innermost group that holds it.
    pub group: GroupId,
    pub hidden: bool,
    /// The author's advice to a student who fails it.
    pub hint: Option<String>,
    /// Its files are as they were saved, until the engine loads them.
    pub test: Test,
}

/// One run and its expected result.
#[derive(Debug, Clone, Default)]
pub struct Test {
    pub run: Invocation,
    pub expect: Expectations,
    /// The arguments for each input validator that takes any, by its path.
    pub validator_args: BTreeMap<PathBuf, Vec<String>>,
}

/// What a program is started with.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    pub input: CaseFile,
    /// The file in the working folder that holds the input, where that is not on stdin.
    pub input_file: Option<String>,
    pub args: Vec<String>,
    /// Further files for the working folder.
    pub files: Vec<SourceFile>,
}

/// What a run must produce, besides ending well within its limits.
#[derive(Debug, Clone, Default)]
pub struct Expectations {
    /// The expected output. An interactor may need none.
    pub answer: Option<CaseFile>,
    /// The file in the working folder that takes the output, where that is not stdout.
    pub output_file: Option<String>,
    pub check: Check,
    pub prompts: Prompts,
    /// Further arguments for a checker.
    pub checker_args: Vec<String>,
    pub score_rule: ScoreRule,
}

impl Test {
    /// The same test, with another input and answer.
    pub fn with_files(&self, input: CaseFile, answer: Option<CaseFile>) -> Self {
        let mut test = self.clone();
        (test.run.input, test.expect.answer) = (input, answer);
        test
    }

    /// The expected output, which is empty where there is none.
    pub fn answer(&self) -> &CaseFile {
        static EMPTY: CaseFile = CaseFile::Bytes(Vec::new());
        self.expect.answer.as_ref().unwrap_or(&EMPTY)
    }
}

impl Case {
    /// Where its input is saved. An input that is in no file goes by the case's name.
    pub fn input_path(&self) -> &Path {
        self.test.run.input.path().unwrap_or(self.name.as_ref())
    }

    pub fn answer_path(&self) -> Option<&Path> {
        self.test.expect.answer.as_ref()?.path()
    }

    pub fn is_sample(&self) -> bool {
        self.name.split_once('/').is_some_and(|(folder, _)| is_sample_folder(folder))
    }
}

pub fn is_sample_folder(name: &str) -> bool {
    name.eq_ignore_ascii_case("sample")
}

/// The means by which a test's output is judged.
#[derive(Debug, Clone, Default)]
pub enum Check {
    /// Any output is accepted, as for a student's own input whose answer is unknown.
    #[default]
    Unchecked,
    Compare(Comparison),
    Program(Arc<Checker>),
}

/// A program of the author's that judges outputs, or an interactor that talks to the submission.
#[derive(Debug, Clone)]
pub struct Checker {
    pub program: AuthorProgram,
    pub protocol: Protocol,
    pub interactive: bool,
    /// Further checkers, which must all accept too. Each reads the program's output, or the output
    /// file that the interactor wrote.
    pub others: Vec<AuthorProgram>,
    /// `None` gives it the limits of any other tool.
    pub limits: Option<ProblemLimits>,
    /// Whether its `score.txt` is a share of the case, from 0 to 1, and not a number of points.
    pub score_is_share: bool,
    /// Whether its messages for the staff are kept, because a solution is required to cause one.
    pub keeps_messages: bool,
}

/// Which scores a checker may give to an output that it accepts. Any other is the problem's fault.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum ScoreRule {
    /// Whatever its protocol allows.
    #[default]
    Any,
    /// Any score is allowed, and none counts.
    Ignored,
    Forbidden,
    /// It may give a score up to this maximum, or a multiplier, but not both.
    AtMost(f64),
    /// It must give a score, since the case has none of its own.
    Required,
}

impl Check {
    pub fn comparison(&self) -> Option<&Comparison> {
        if let Self::Compare(comparison) = self { Some(comparison) } else { None }
    }

    pub fn checker(&self) -> Option<&Checker> {
        if let Self::Program(checker) = self { Some(checker) } else { None }
    }

    /// Whether the output must be kept until the program has ended, to be judged then.
    pub fn needs_whole_output(&self) -> bool {
        self.checker().is_some()
    }

    pub fn interactor(&self) -> Option<&Checker> {
        self.checker().filter(|checker| checker.interactive)
    }
}

impl Checker {
    pub fn programs(&self) -> impl Iterator<Item = &AuthorProgram> {
        [&self.program].into_iter().chain(&self.others)
    }
}
