//! What one run is given, and is expected to print.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::Engine;
use super::cache::Key;
use crate::check::Comparison;
use crate::error::Result;
use crate::language::stamp;
use crate::problem::kattis::Extras;
use crate::problem::{Case, CaseFile, Problem, Survey};
use crate::sandbox::Content;
use crate::units::MIB;

/// Reading a file this large costs more than looking up what was learnt of it.
const LARGE: u64 = MIB;

/// A file this new could change again without its time stamp showing it.
const SETTLED: Duration = Duration::from_secs(2);

#[derive(Debug, Clone)]
pub struct Test {
    pub input: CaseFile,
    pub expected: CaseFile,
    pub args: Vec<String>,
    pub extras: Option<Arc<Extras>>,
}

impl Test {
    /// An input that is no case, and whose answer is not known yet.
    pub fn of(input: CaseFile) -> Self {
        Self { input, expected: CaseFile::Bytes(Vec::new()), args: Vec::new(), extras: None }
    }

    /// The problem's `usual` comparison, unless a package gives this case its own.
    pub fn comparison<'a>(&'a self, usual: &'a Comparison) -> &'a Comparison {
        self.extras.as_ref().and_then(|extras| extras.comparison.as_ref()).unwrap_or(usual)
    }

    /// The case's own files for the working folder.
    pub fn files(&self) -> impl Iterator<Item = (PathBuf, Content<'_>)> {
        let files = self.extras.iter().flat_map(|extras| &extras.files);
        files.map(|(name, path)| (name.clone(), Content::File(path)))
    }
}

impl Engine {
    /// A case's content, and a key that changes with it.
    pub fn load_test(&self, problem: &Problem, case: &Case) -> Result<(Test, String)> {
        let scratch = self.cache.scratch();
        let load = |path| {
            CaseFile::load(path, problem.is_exact(), &scratch, |size| self.survey(path, size))
        };
        let (input, input_digest) = load(&case.input)?;
        let expected = case.expected.as_deref().map(load).transpose()?;
        let (expected, expected_digest) =
            expected.unwrap_or((CaseFile::Bytes(Vec::new()), String::new()));
        let mut key = Key::new("case").value((input_digest, expected_digest, &case.args));
        if let Some(extras) = &case.extras {
            key = key.value(extras.rules());
            for (name, path) in &extras.files {
                key = key.value((name, load(path)?.1));
            }
        }
        let (args, extras) = (case.args.clone(), case.extras.clone());
        Ok((Test { input, expected, args, extras }, key.finish()))
    }

    fn survey(&self, path: &Path, size: u64) -> Result<Survey> {
        let age = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
        if size < LARGE || age().is_none_or(|age| age < SETTLED) {
            return Survey::of(path);
        }
        let key = Key::new("survey").value((path, stamp(path))).finish();
        if let Some(known) = self.cache.get(&key) {
            return Ok(known);
        }
        Survey::of(path).inspect(|survey| self.cache.put(&key, survey))
    }
}
