//! Runs what a new problem brings, in the sandbox: its generators, and the code that may solve it.

use std::path::Path;
use std::time::{Duration, Instant};

use super::draft::{Content, Draft};
use crate::engine::{Engine, Options, tools};
use crate::error::{At, Error, Result};
use crate::grading::{Entry, Grader, list_tests};
use crate::load::{Course, Settings};
use crate::model::{AuthorProgram, Constants, Problem};
use crate::sandbox::Level;
use crate::submission::{Match, Program};
use crate::text;
use crate::verdict::Verdict;

/// Imported limits may be minutes for each case, and the code on trial may loop.
const MAX_TRIAL_TIME: Duration = Duration::from_secs(120);
/// A busy machine must not make an example look broken.
const EXAMPLE_TIME_FACTOR: f64 = 10.0;

/// An engine for programs that came with an import, which nobody has read yet.
fn confined_engine(settings: &Settings) -> Result<Engine> {
    let engine = Engine::open(settings.languages.clone(), Options::default(), vec![".".into()])?;
    if engine.host.sandbox.level() == Level::None {
        return Err(Error::new("this machine has no sandbox").hint("import it on Linux"));
    }
    Ok(engine)
}

/// Makes the inputs that the source left to its generators, as files in `scratch`. A case whose input
/// cannot be made is dropped, and named.
pub fn generate(draft: &mut Draft, settings: &Settings, scratch: &Path) {
    let (engine, mut made) = (std::cell::LazyCell::new(|| confined_engine(settings)), 0);
    let mut make = |program: &Path, args: &[String]| -> Result<Content> {
        let open = |path: &Path, languages: &_| Program::from_path(path, None, languages);
        let generator = AuthorProgram::new(program.into(), Constants::default(), open);
        let input = tools::generate_with(engine.as_ref().map_err(Clone::clone)?, &generator, args)?;
        made += 1;
        let path = scratch.join(format!(".input-{made}"));
        std::fs::write(&path, input).at("write", &path).map(|()| Content::Copy(path))
    };
    let mut failures = Vec::new();
    draft.retain_cases(|case| {
        let Some((_, input)) = case.files.first_mut() else { return true };
        let Content::Generated(program, args) = &*input else { return true };
        match make(program, args) {
            Ok(content) => *input = content,
            Err(why) => failures.push((case.name.clone(), why)),
        }
        !matches!(input, Content::Generated(..))
    });
    if let Some((_, why)) = failures.first() {
        let names = text::list(failures.iter().map(|(name, _)| name));
        draft.losses.push(format!("these tests could not be generated: {names}: {why}"));
    }
}

/// The problem in `dir`, which may still lack its expected outputs.
pub fn load(dir: &Path, settings: &Settings) -> Result<(Course, Vec<Problem>)> {
    let mut course = Course::at(dir)?;
    course.settings = Settings { allows_missing_answers: true, ..settings.clone() };
    let problems = course.load(&[])?;
    Ok((course, problems))
}

/// How many cases the problem in `dir` has, if the code that was imported with it passes them all.
pub fn try_imported(dir: &Path, settings: &Settings) -> Result<usize> {
    confined_engine(settings)?;
    let deadline = Some(Instant::now() + MAX_TRIAL_TIME);
    try_reference(dir, settings, Options { deadline, fail_fast: true, ..Options::default() })
}

/// The same for one of our own examples, whose limits are not on trial.
pub fn try_example(dir: &Path, settings: &Settings) -> Result<usize> {
    try_reference(dir, settings, Options { time_factor: EXAMPLE_TIME_FACTOR, ..Options::default() })
}

fn try_reference(dir: &Path, settings: &Settings, options: Options) -> Result<usize> {
    let (course, mut problems) = load(dir, settings)?;
    list_tests(&course, &mut problems, options)?;
    let problem = &problems[0];
    if let Some(why) = problem.why_unlisted() {
        return Err(why.clone());
    }
    let reference = problem.require_reference()?.open(&problem.known_languages)?;
    let entry = Entry::new(problem, Match::Found(reference));
    let result = Grader::open(&course, options, &[])?.judge(&[entry], None, &|_| {}).remove(0);
    if result.verdict == Verdict::Ac {
        return Ok(problem.cases.len());
    }
    let failed = result.cases.iter().find(|case| case.verdict.is_failure());
    Err(match failed.filter(|_| result.verdict != Verdict::Ce) {
        Some(case) => {
            let error = Error::new(format!("it fails {}", case.name));
            case.summary.iter().fold(error, Error::cause)
        }
        None => {
            let said = result.message.iter().flat_map(|it| it.lines().next());
            said.fold(Error::new(format!("it gets {}", result.verdict)), Error::cause)
        }
    })
}
