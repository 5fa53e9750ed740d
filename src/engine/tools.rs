//! Runs the author's other programs: validators, the generator, and a solution for its answer.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::attempt::{add_files, job_for, missing_file};
use super::decide::decide;
use super::{Engine, Runnable, Test, describe};
use crate::error::{Error, Result};
use crate::problem::{Problem, Validator};
use crate::sandbox::{Execution, Exit, Job, Limits, Stdin};
use crate::submission::Program;
use crate::text;

impl Engine {
    /// Why one of the problem's validators rejects the test's input, if one does.
    pub fn objection(&self, problem: &Problem, test: &Test) -> Result<Option<String>> {
        let mut objections = problem.validators.iter().map(|it| self.validate_case(it, test));
        objections.find_map(Result::transpose).transpose()
    }

    /// Why `validator` rejects `input`, if it does. One that crashes or hangs is an error.
    pub fn validate(&self, validator: &Validator, input: Stdin<'_>) -> Result<Option<String>> {
        let job = self.tool(&validator.path)?.job(&validator.args, self.tool_limits());
        self.run_validator(validator, &Job { stdin: input, ..job })
    }

    /// The same for a case, to which a package may give arguments and files.
    pub fn validate_case(&self, validator: &Validator, test: &Test) -> Result<Option<String>> {
        let Some(extras) = &test.extras else {
            return self.validate(validator, test.input.stdin());
        };
        let args = [extras.input_args(&validator.path), test.args.clone()].concat();
        let job = self.tool(&validator.path)?.job(&args, self.tool_limits());
        self.run_validator(
            validator,
            &Job { stdin: test.input.stdin(), files: test.files().collect(), ..job },
        )
    }

    fn run_validator(&self, validator: &Validator, job: &Job<'_>) -> Result<Option<String>> {
        let (stdout, finished) = self.capture(job)?;
        let run = &finished.execution;
        match (run.stopped, run.exit) {
            (None, Exit::Code(code)) if validator.valid.contains(&code) => Ok(None),
            // An assertion is a common way to reject.
            (None, Exit::Code(_) | Exit::Signal(libc::SIGABRT)) => {
                let words = last_words(&run.stderr).or_else(|| last_words(&stdout));
                let exit = || format!("the validator {}", describe::exit(run.exit));
                Ok(Some(words.unwrap_or_else(exit)))
            }
            _ => Err(fault(&text::path(&validator.path), run, &job.limits)),
        }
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

    /// Builds the solution at `path` to give answers. It need not be in a language that students
    /// may use.
    pub fn oracle(&self, problem: &Problem, path: &Path) -> Result<Arc<Runnable>> {
        let program = match problem.package {
            Some(_) => self.example_program(problem, path)?,
            None => Program::from_path(path, Some(&problem.id), &self.languages)?,
        };
        self.build(&program, Some(&Problem { languages: None, ..problem.clone() }))?.ready(path)
    }

    /// All that `solution` writes for this input, given time to spare. The inner error is that it
    /// failed on the input.
    pub fn answer(
        &self,
        problem: &Problem,
        solution: &Runnable,
        test: &Test,
    ) -> Result<Result<Vec<u8>>> {
        let (own, spare) = (self.limits(problem, solution.language_id()), self.tool_limits());
        let limits = Limits { cpu: own.cpu.max(spare.cpu), wall: own.wall.max(spare.wall), ..own };
        let mut job = job_for(problem, solution, &test.input, &test.args, limits);
        add_files(&mut job, test.files());
        let (mut output, finished) = self.capture(&job)?;
        if decide(&finished.execution, &limits, false).is_some() {
            return Ok(Err(fault("the reference solution", &finished.execution, &limits)));
        }
        if let Some(name) = &problem.io.output {
            let Some(file) = finished.open(Path::new(name))? else {
                let words = missing_file(name, finished.execution.output);
                return Ok(Err(Error::new(format!("the reference solution {words}"))));
            };
            output.clear();
            let read = file.take(limits.disk).read_to_end(&mut output);
            read.map_err(|error| Error::io("read", Path::new(name), &error))?;
        }
        Ok(Ok(output))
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

/// The end of what a program wrote, where the reason for its failure tends to be.
pub fn last_words(said: &[u8]) -> Option<String> {
    let said = said.trim_ascii();
    let lines = text::Excerpt::tail(said, said.len() as u64, 5).lines;
    (!lines.is_empty()).then(|| lines.join("\n"))
}
