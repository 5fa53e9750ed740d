//! A case: how to run a program, what to expect of that run, and how to check its output.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    AnswerLines, AuthorProgram, CallResult, CaseFile, ExitRule, GroupId, Place, ProblemLimits,
    Prompts, Search, UnitTest,
};
use crate::check::{Comparison, Protocol};
use crate::submission::{Question, SourceFile};
use crate::text;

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
    pub listed: Option<Listing>,
    /// What a statement shows in place of the answer, which may be for the checker alone.
    pub shown_output: Option<CaseFile>,
    /// What a statement shows in place of an interactor's files.
    pub shown_dialogue: Option<CaseFile>,
}

/// The place of a case in a `cases.toml`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listing {
    pub path: PathBuf,
    pub index: usize,
}

/// What a program is started with.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    pub input: CaseFile,
    /// The file in the working folder that holds the input, where that is not on stdin.
    pub input_file: Option<String>,
    pub args: Vec<String>,
    /// Further files for the working folder. Of two with one name, the later is given.
    pub files: Vec<SourceFile>,
    /// The files that are written out in the spec, by name. These come after `files`.
    pub texts: Vec<(PathBuf, String)>,
    pub start: Start,
    pub under: Option<MemoryChecker>,
    /// This is set where a file that was handed in may stand for the run.
    pub question: Option<Question>,
}

/// What a test starts.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Start {
    #[default]
    Program,
    /// The program, which is told that its name is `./ID`, as in a terminal.
    ByName,
    /// A command for `sh`, in which `./ID` starts the program.
    Shell(String),
    /// Code that is evaluated once the program's file is loaded.
    Call(String),
    /// A command for `sh` that looks at a copy of the sources.
    Linter(String),
    /// One test of the problem's framework.
    Unit(Arc<UnitTest>),
}

// What watches a run for leaks and invalid accesses. A doc comment would enter the schema.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MemoryChecker {
    #[default]
    Sanitizer,
    Valgrind,
    /// Valgrind, for which memory that is still reachable at the end is a leak too.
    #[serde(skip)]
    StrictValgrind,
}

impl MemoryChecker {
    pub fn name(self) -> &'static str {
        self.program().unwrap_or("the sanitizers")
    }

    /// What must be installed for it, besides the compiler.
    pub fn program(self) -> Option<&'static str> {
        (self != Self::Sanitizer).then_some("valgrind")
    }
}

impl Invocation {
    /// Whether the working folder gets a file or a folder of this name.
    pub fn gives(&self, name: &Path) -> bool {
        let names = self.files.iter().map(|file| &file.name);
        names.chain(self.texts.iter().map(|(name, _)| name)).any(|own| own.starts_with(name))
    }

    /// Whether nothing but the input tells it from `template`, so that an input alone repeats it.
    pub fn is_just_input(&self, template: &Self) -> bool {
        matches!(self.start, Start::Program | Start::ByName)
            && self.args.is_empty()
            && self.texts.is_empty()
            && self.files == template.files
    }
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
    /// What no prompt may be. It is empty where prompts count as output.
    pub answer_lines: AnswerLines,
    /// Further arguments for a checker.
    pub checker_args: Vec<String>,
    pub score_rule: ScoreRule,
    /// The case's share within its group, where that is not 1.
    pub weight: Option<f64>,
    pub exit: ExitRule,
    pub products: Vec<Product>,
    pub call: Option<CallResult>,
}

/// A text that a run must leave besides its output.
#[derive(Debug, Clone)]
pub struct Product {
    pub place: Place,
    pub answer: Option<CaseFile>,
    pub check: Check,
}

impl Expectations {
    /// Whether the answer is all that is expected.
    pub fn is_just_answer(&self) -> bool {
        matches!(self.exit, ExitRule::Success | ExitRule::Any)
            && self.products.is_empty()
            && self.call.is_none()
            && self.check.search().is_none()
    }
}

impl Test {
    /// Whether it reruns another case or looks at the sources, and so has no files of its own.
    pub fn is_derived(&self) -> bool {
        self.run.under.is_some() || matches!(self.run.start, Start::Linter(_))
    }

    pub fn is_call(&self) -> bool {
        matches!(self.run.start, Start::Call(_))
    }

    pub fn unit(&self) -> Option<&UnitTest> {
        if let Start::Unit(unit) = &self.run.start { Some(unit) } else { None }
    }

    /// Whether it gives the program an input of its own, and is neither derived nor a unit test.
    pub fn has_input(&self) -> bool {
        !self.is_derived() && self.unit().is_none()
    }

    /// The files on disk with what the run is expected to produce.
    pub fn answer_paths(&self) -> impl Iterator<Item = &Path> {
        let products = self.expect.products.iter().map(|product| &product.answer);
        products.chain([&self.expect.answer]).flatten().filter_map(CaseFile::path)
    }

    /// Every file on disk that it uses, apart from the spec in which it is listed.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let given = self.run.files.iter().map(|file| file.path.as_path());
        self.run.input.path().into_iter().chain(self.answer_paths()).chain(given)
    }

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
        let listed = self.test.listed.as_ref().map(|listed| listed.path.as_path());
        let unit = self.test.unit().map(|unit| unit.file.path.as_path());
        self.test.run.input.path().or(listed).or(unit).unwrap_or(self.name.as_ref())
    }

    /// How a message to the author names it.
    pub fn label(&self) -> String {
        let (path, name) = (text::path(self.input_path()), self.name.rsplit('/').next());
        match name.filter(|_| self.test.run.input.path().is_none() && self.test.unit().is_none()) {
            Some(name) => format!("the case `{name}` of {path}"),
            None => path,
        }
    }

    pub fn weight(&self) -> f64 {
        self.test.expect.weight.unwrap_or(1.0)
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
    Search(Search),
    Program(Arc<Checker>),
}

/// A program of the author's that judges outputs, or an interactor that talks to the submission.
#[derive(Debug, Clone)]
pub struct Checker {
    pub program: AuthorProgram,
    pub protocol: Protocol,
    pub interactive: bool,
    /// With this, it may have the program run again on an input of its own, so many times in all.
    pub max_passes: Option<u32>,
    /// Whether what a program says to an interactor counts towards its output limit.
    pub limits_dialogue: bool,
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

    pub fn search(&self) -> Option<&Search> {
        if let Self::Search(search) = self { Some(search) } else { None }
    }

    pub fn checker(&self) -> Option<&Checker> {
        if let Self::Program(checker) = self { Some(checker) } else { None }
    }

    /// Whether the output must be kept until the program has ended, to be judged then.
    pub fn needs_whole_output(&self) -> bool {
        matches!(self, Self::Search(_) | Self::Program(_))
    }

    pub fn interactor(&self) -> Option<&Checker> {
        self.checker().filter(|checker| checker.interactive)
    }
}

impl Checker {
    /// Whether it chooses what the program reads, so that no output is right or wrong by itself.
    pub fn steers(&self) -> bool {
        self.interactive || self.max_passes.is_some()
    }

    pub fn programs(&self) -> impl Iterator<Item = &AuthorProgram> {
        [&self.program].into_iter().chain(&self.others)
    }
}
