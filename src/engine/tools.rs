//! Runs the author's other programs: validators, the generator, and a solution for its answer.

use std::io::Read;
use std::path::Path;

use super::decide::decide;
use super::{Engine, Runnable, describe};
use crate::error::{Error, Result};
use crate::problem::{CaseFile, Problem};
use crate::sandbox::{Execution, Exit, Limits};
use crate::text;

/// The exit code with which a validator accepts, besides 0.
const VALID: i32 = 42;

impl Engine {
    /// Why a validator rejects `input`, if one does. One that crashes or hangs is an error.
    pub fn objection(&self, problem: &Problem, input: &CaseFile) -> Result<Option<String>> {
        for path in &problem.validators {
            let limits = self.tool_limits();
            let mut job = self.tool(path)?.job(&[""; 0], limits);
            job.stdin = input.stdin();
            let (stdout, finished) = self.capture(&job)?;
            let run = &finished.execution;
            match (run.stopped, run.exit) {
                (None, Exit::Code(0 | VALID)) => {}
                // An assertion is a common way to reject.
                (None, Exit::Code(_) | Exit::Signal(libc::SIGABRT)) => {
                    let words = last_words(&run.stderr).or_else(|| last_words(&stdout));
                    let exit = || format!("the validator {}", describe::exit(run.exit));
                    return Ok(Some(words.unwrap_or_else(exit)));
                }
                _ => return Err(fault(&text::path(path), run, &limits)),
            }
        }
        Ok(None)
    }

    /// The input that the generator at `path` prints for this seed and size.
    pub fn generate(&self, path: &Path, seed: u64, size: u64) -> Result<Vec<u8>> {
        let limits = self.tool_limits();
        let job = self.tool(path)?.job(&[seed.to_string(), size.to_string()], limits);
        let (input, finished) = self.capture(&job)?;
        if decide(&finished.execution, &limits, false).is_some() {
            let name = format!("`{} {seed} {size}`", text::path(path));
            return Err(fault(&name, &finished.execution, &limits));
        }
        Ok(input)
    }

    /// All that `solution` writes for this input, given time to spare. The inner error is that it
    /// failed on the input.
    pub fn answer(
        &self,
        problem: &Problem,
        solution: &Runnable,
        input: &CaseFile,
        args: &[String],
    ) -> Result<Result<Vec<u8>>> {
        let (own, spare) = (self.limits(problem, solution.language_id()), self.tool_limits());
        let limits = Limits { cpu: own.cpu.max(spare.cpu), wall: own.wall.max(spare.wall), ..own };
        let mut job = solution.job(args, limits);
        match &problem.io.input {
            Some(name) => job.files.push((name.into(), input.content())),
            None => job.stdin = input.stdin(),
        }
        let (mut output, finished) = self.capture(&job)?;
        if let Some(name) = &problem.io.output {
            output.clear();
            if let Some(file) = finished.open(Path::new(name))? {
                let read = file.take(limits.disk).read_to_end(&mut output);
                read.map_err(|error| Error::io("read", Path::new(name), &error))?;
            }
        }
        Ok(match decide(&finished.execution, &limits, false) {
            Some(_) => Err(fault("the reference solution", &finished.execution, &limits)),
            None => Ok(output),
        })
    }
}

fn fault(name: &str, run: &Execution, limits: &Limits) -> Error {
    let words = match decide(run, limits, false) {
        Some(verdict) => describe::failure(verdict, run, limits),
        None => describe::exit(run.exit),
    };
    let error = Error::new(format!("{name} {words}"));
    match last_words(&run.stderr) {
        Some(words) => error.cause(words),
        None => error,
    }
}

fn last_words(said: &[u8]) -> Option<String> {
    let said = said.trim_ascii();
    let lines = text::Excerpt::tail(said, said.len() as u64, 5).lines;
    (!lines.is_empty()).then(|| lines.join("\n"))
}
