//! What one run is given, and is expected to print.

use std::path::Path;
use std::time::Duration;

use super::Engine;
use super::cache::Key;
use crate::error::Result;
use crate::language::stamp;
use crate::problem::{Case, CaseFile, Problem, Survey};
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
        let key = Key::new("case").value((input_digest, expected_digest, &case.args)).finish();
        Ok((Test { input, expected, args: case.args.clone() }, key))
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
