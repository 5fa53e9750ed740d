//! Writes a problem's expected outputs from its reference solution.

use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::parallel;
use crate::check::{Comparison, Mode};
use crate::diff::Diff;
use crate::disk;
use crate::engine::{Engine, Runnable};
use crate::error::{At, Error, Result};
use crate::problem::{Case, CaseFile, Problem};
use crate::text;

/// What the reference would write in one file, kept beside it until it is put in place.
pub struct Answer {
    pub path: PathBuf,
    /// From the file that is there, if there is one.
    pub change: Option<Diff>,
    staged: TempPath,
}

impl Answer {
    /// The file appears whole or not at all.
    pub fn write(self) -> Result<()> {
        self.staged.persist(&self.path).map_err(|failure| failure.error).at("write", &self.path)
    }
}

/// The expected outputs that are missing or differ. If the reference fails on any case there are none.
pub fn answers(engine: &Engine, problem: &Problem, reference: &Path) -> Result<Vec<Answer>> {
    let program = engine.oracle(problem, reference)?;
    let usual = problem.cases.iter().find_map(|case| case.expected.as_ref()?.extension());
    let outcomes = parallel::map(engine.options.jobs, &problem.cases, |case| {
        let beside = || case.input.with_extension(usual.unwrap_or("out".as_ref()));
        answer(engine, problem, &program, case, case.expected.clone().unwrap_or_else(beside))
    });
    outcomes.into_iter().filter_map(Result::transpose).collect()
}

fn answer(
    engine: &Engine,
    problem: &Problem,
    program: &Runnable,
    case: &Case,
    path: PathBuf,
) -> Result<Option<Answer>> {
    let (test, _) = engine.load_test(problem, case)?;
    let output = engine.answer(problem, program, &test)?.map_err(|why| {
        Error::new(format!("the reference fails on {}", text::path(&case.input)))
            .cause(why)
            .hint(format!("mend it or the input; nothing was written for {}", problem.id))
    })?;
    let mut change = None;
    if case.expected.is_some() {
        // Compared as both would be read, so that line ends alone are no change.
        let read_back = match problem.is_exact() {
            true => CaseFile::Bytes(output.clone()),
            false => CaseFile::cleaned(&output),
        };
        let exact = Comparison { mode: Mode::Exact, ..Comparison::default() };
        let examined = exact.examine(&mut *test.expected.open()?, &mut read_back.open()?);
        let (Some(difference), _) = examined.at("read", &path)? else { return Ok(None) };
        change = Some(difference.diff);
    }
    let staged = stage(&path, &output).at("write", &path)?;
    Ok(Some(Answer { path, change, staged }))
}

fn stage(path: &Path, content: &[u8]) -> std::io::Result<TempPath> {
    let mut file = disk::draft(path, disk::USUAL_MODE)?;
    file.write_all(content)?;
    file.as_file().sync_data()?;
    Ok(file.into_temp_path())
}
