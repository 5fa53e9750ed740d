//! Runs the author's other programs: validators, the generator, and a solution for its answer.

use std::io::Read;
use std::path::Path;

use super::mismatches::Remains;
pub use super::prompts::Doubt;
use super::runner::{Runner, own_files};
use super::terminal;
use crate::call::CallEnd;
use crate::engine::decide::{failure_under, run_failure};
use crate::engine::{Engine, describe};
use crate::error::{At, Error, Result};
use crate::model::{AuthorProgram, CallResult, ExitRule, Problem, Test};
use crate::sandbox::{Execution, Exit, Job, Limits};
use crate::text;

/// Why one of the problem's validators rejects the test's input, if one does.
pub fn rejection(engine: &Engine, problem: &Problem, test: &Test) -> Result<Option<String>> {
    let mut rejections = problem.validators.iter().map(|it| validate(engine, problem, it, test));
    rejections.find_map(Result::transpose).transpose()
}

/// Why `validator` rejects the test's input, if it does. One that crashes or hangs is an error.
pub fn validate(
    engine: &Engine,
    problem: &Problem,
    validator: &AuthorProgram,
    test: &Test,
) -> Result<Option<String>> {
    let args = test.validator_args.get(&validator.path).map_or(&[][..], Vec::as_slice);
    let job = engine.builder.tool(validator)?.job(args, engine.host.options.tool_limits());
    let job = Job { stdin: test.run.input.stdin(), files: own_files(&test.run).collect(), ..job };
    let (stdout, finished) = engine.host.capture(&job)?;
    let run = &finished.execution;
    let own = validator.exit_codes;
    let valid = own.map_or(problem.valid_exit_codes, |codes| codes.valid);
    let may_reject =
        |exit| own.is_none_or(|it| it.invalid.iter().any(|&it| exit == Exit::Code(it)));
    match (run.stopped, run.exit) {
        (None, Exit::Code(code)) if valid.contains(&code) => Ok(None),
        // An assertion is a common way to reject.
        (None, Exit::Code(_) | Exit::Signal(libc::SIGABRT)) if may_reject(run.exit) => {
            let message = describe::last_lines(&run.stderr).or(describe::last_lines(&stdout));
            let exit = || format!("the validator {}", describe::exit(run.exit));
            Ok(Some(message.unwrap_or_else(exit)))
        }
        _ => Err(fault(&text::path(&validator.path), run, &job.limits)),
    }
}

/// The input that `generator` prints for this seed and size.
pub fn generate(
    engine: &Engine,
    generator: &AuthorProgram,
    seed: u64,
    size: u64,
) -> Result<Vec<u8>> {
    generate_with(engine, generator, &[seed.to_string(), size.to_string()])
}

/// The input that `generator` prints when it is given `args`.
pub fn generate_with(
    engine: &Engine,
    generator: &AuthorProgram,
    args: &[String],
) -> Result<Vec<u8>> {
    let limits = engine.host.options.tool_limits();
    let job = engine.builder.tool(generator)?.job(args, limits);
    let (input, finished) = engine.host.capture(&job)?;
    if run_failure(&finished.execution, &limits, false).is_some() {
        let name = format!("`{} {}`", text::path(&generator.path), args.join(" "));
        return Err(fault(&name, &finished.execution, &limits));
    }
    Ok(input)
}

/// All that `solution` writes for this test but its prompts, given time to spare. The inner error is
/// that it failed on the input.
pub fn answer(solution: Runner<'_>, test: &Test) -> Result<Result<Vec<u8>>> {
    Ok(answer_with_doubts(solution, test)?.map(|(output, _)| output))
}

/// The same, and the lines that may wrongly have been taken for prompts or for answers.
pub fn answer_with_doubts(
    solution: Runner<'_>,
    test: &Test,
) -> Result<Result<(Vec<u8>, Vec<Doubt>)>> {
    let Runner { engine, .. } = solution;
    let limits = with_time_to_spare(solution);
    let job = solution.job(test, limits);
    let (mut output, finished, doubts) = match terminal::is_wanted(test) {
        true => terminal::answers(engine, &job, test)?,
        false => {
            engine.host.capture(&job).map(|(output, finished)| (output, finished, Vec::new()))?
        }
    };
    let (run, rule) = (&finished.execution, test.expect.exit);
    let is_other_code = matches!(run.exit, Exit::Code(code) if !rule.allows(code));
    let raises = matches!(test.expect.call, Some(CallResult::Raises(_)));
    if failure_under(ExitRule::Any, run, &limits, false).is_some() || (is_other_code && !raises) {
        return Ok(Err(fault("the reference solution", &finished.execution, &limits)));
    }
    if let Some(name) = &test.expect.output_file {
        let Some(file) = finished.open(Path::new(name))? else {
            let failure = describe::missing_file(name, &finished.execution);
            return Ok(Err(Error::new(format!("the reference solution {failure}"))));
        };
        output.clear();
        file.take(limits.disk).read_to_end(&mut output).at("read", Path::new(name))?;
    }
    Ok(Ok((output, doubts)))
}

/// How the test's call ends in `solution`. The inner error is that it came to no end.
pub fn call_end(solution: Runner<'_>, test: &Test) -> Result<Result<CallEnd>> {
    let (Runner { engine, program, .. }, limits) = (solution, with_time_to_spare(solution));
    solution.harness()?;
    let (_, finished) = engine.host.capture(&solution.job(test, limits))?;
    let remains =
        Remains { engine, test, finished: &finished, start_in: program.start_in(), limits };
    let failure = || fault("the reference solution", &finished.execution, &limits);
    Ok(remains.call_end()?.ok_or_else(failure))
}

fn with_time_to_spare(Runner { engine, problem, program }: Runner<'_>) -> Limits {
    let options = &engine.host.options;
    let (own, spare) =
        (options.run_limits(problem.limits, program.language()), options.tool_limits());
    Limits { cpu: own.cpu.max(spare.cpu), wall: own.wall.max(spare.wall), ..own }
}

fn fault(name: &str, run: &Execution, limits: &Limits) -> Error {
    let failure = match run_failure(run, limits, false) {
        Some(verdict) => describe::failure(verdict, run, limits),
        None => describe::exit(run.exit),
    };
    describe::quoting(format!("{name} {failure}"), &run.stderr)
}
