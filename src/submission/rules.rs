//! The rules by which names give a first choice among a submission's programs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cargo::Binary;
use super::names::{Fit, ProblemIds, folder_of, is_generic, stem};

/// How a program came to be the one that is judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// The file has the problem's name.
    Name,
    /// Its folder has the problem's name.
    Folder,
    /// Its name or its folder's contains the problem's name, or is close to it.
    SimilarName,
    /// One problem is graded, and the file has a name such as `main`.
    MainFile,
    /// One problem is graded, and no program is named for it.
    OnlyProgram,
    /// There is no source, but an executable.
    Executable,
    /// Names did not decide, and it is the program that passes the samples.
    Samples,
    /// The problem says which files it wants, or how they are built.
    Submit,
}

/// Whether a rule holds for a file.
type Fits = fn(&NamedFile) -> bool;

impl Rule {
    /// The rules for sources, the strongest first. In a folder, the file that stands out wins.
    pub(super) const ORDER: [(Self, Fits); 9] = [
        (Self::Name, |file| file.fit == Fit::Same && file.stands_out && !file.is_main),
        (Self::Folder, |file| file.fit == Fit::Same && file.stands_out),
        (Self::Folder, |file| file.fit == Fit::Same),
        (Self::SimilarName, |file| file.fit == Fit::Within && file.stands_out),
        (Self::SimilarName, |file| file.fit == Fit::Within),
        (Self::SimilarName, |file| file.fit == Fit::Near && file.stands_out),
        (Self::SimilarName, |file| file.fit == Fit::Near),
        (Self::MainFile, |file| file.is_main),
        (Self::OnlyProgram, |_| true),
    ];
}

/// A file of a submission, with what its name says.
pub struct NamedFile {
    pub name: PathBuf,
    /// The indices of the problems that it is named for.
    pub problems: Vec<usize>,
    pub fit: Fit,
    /// Whether the file itself is named for the problem or is called `main`, unlike its neighbours.
    pub stands_out: bool,
    /// Whether it has a name such as `main`, which says nothing of the problem.
    pub is_main: bool,
    /// Whether it is a test, an old copy or a handout.
    pub is_auxiliary: bool,
}

impl NamedFile {
    pub fn new(name: &Path, ids: &ProblemIds, binaries: &[Binary]) -> Self {
        let binary = binaries.iter().find(|binary| binary.main == name);
        let by_binary = binary.and_then(|binary| ids.claim(&binary.name, Path::new("")));
        let claims = by_binary.into_iter().chain(ids.claim_file(name));
        let claim = claims.max_by_key(|claim| (claim.fit, claim.stands_out));
        let (is_main, is_auxiliary) = (is_generic(&stem(name)), ids.is_auxiliary(name));
        let (problems, fit, stands_out) = match claim {
            Some(claim) => (claim.problems, claim.fit, claim.stands_out),
            None => (Vec::new(), Fit::None, is_main),
        };
        Self { name: name.to_owned(), problems, fit, stands_out, is_main, is_auxiliary }
    }

    /// Whether it lies where an assignment keeps its helpers, and is named for no problem itself.
    /// `test` and `example` are not such folders, since Java's packages are often called so.
    pub fn may_be_handout(&self) -> bool {
        let is_for_helpers =
            |folder: &OsStr| ["tests", "examples", "benches"].iter().any(|it| folder == *it);
        let is_named = self.fit > Fit::None && self.stands_out && !self.is_main;
        self.is_auxiliary && !is_named && folder_of(&self.name).iter().any(is_for_helpers)
    }

    /// Whether its own name has all of a problem's name in it.
    pub fn names_problem_itself(&self) -> bool {
        self.fit >= Fit::Within && self.stands_out
    }
}
