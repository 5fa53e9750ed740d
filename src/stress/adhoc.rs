//! Runs one program on inputs that are no case, with the reference solution to answer them.

use std::sync::Arc;

use crate::engine::{Attempt, Effort, Engine, Recipe, Runnable, Runner, Score, Subject, tools};
use crate::error::{Error, Result};
use crate::explain::Explainer;
use crate::grading::{Conclusion, Entry};
use crate::model::{CaseFile, Check, Problem, Start, Test};
use crate::results::{CaseResult, ProgramResult};
use crate::submission::Match;
use crate::units::Points;
use crate::verdict::Verdict;

/// A built program, beside the problem's built reference if there is one.
pub struct AdHoc<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    entry: &'a Entry<'a>,
    pub recipe: Recipe,
    program: Arc<Runnable>,
    reference: Option<Arc<Runnable>>,
}

/// One input, and the program's run on it.
pub struct Trial {
    pub test: Test,
    pub attempt: Attempt,
}

impl<'a> AdHoc<'a> {
    /// Builds the program and the reference. The inner error says why there is no program to run.
    pub fn new(engine: &'a Engine, entry: &'a Entry<'a>) -> Result<Result<Self, Conclusion>> {
        let (problem, builder) = (entry.problem, &engine.builder);
        let has_answers = problem.cases.iter().any(|it| it.answer_path().is_some());
        let refusal = match () {
            _ if !problem.questions.is_empty() => Some("it takes the answers to its own cases"),
            _ if !(problem.is_steered() && has_answers) => None,
            _ if problem.is_interactive() => {
                Some("it is interactive, and its interactor takes an answer file with each input")
            }
            _ => Some("it is multi-pass, and its checker takes an answer file with each input"),
        };
        if let Some(cause) = refusal {
            return Err(Error::new(format!("`{}` cannot be tried on new inputs", problem.id))
                .cause(cause)
                .hint("`judge run` judges it on its own cases"));
        }
        let recipe = match &entry.program {
            Match::Found(program) => builder.recipe(program, problem)?,
            Match::Missing => return Ok(Err(Conclusion::Missing)),
            Match::Review(reason) => return Err(Error::new(reason)),
        };
        let reference = problem.reference().filter(|_| !problem.is_steered());
        let (build, reference) = std::thread::scope(|scope| {
            let reference = scope.spawn(|| reference.map(|it| builder.oracle(it, problem)));
            (builder.build(&recipe), reference.join())
        });
        let program = match build? {
            Ok(program) => program,
            Err(message) => return Ok(Err(Conclusion::CompileError(message))),
        };
        let reference = reference.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok(Ok(Self { engine, problem, entry, recipe, program, reference: reference.transpose()? }))
    }

    /// Whether a wrong answer to a new input would be noticed.
    pub fn can_check(&self) -> bool {
        self.reference.is_some() || self.problem.is_steered()
    }

    /// Runs the program on a student's own input. `notes` gets what the student should know of it.
    pub fn try_own_input(&self, input: Vec<u8>, notes: &mut Vec<String>) -> Result<Trial> {
        let Self { engine, problem, .. } = self;
        let mut own = problem.cases.iter().filter(|case| case.test.has_input()).peekable();
        if own.peek().is_some() && own.all(|case| matches!(case.test.run.start, Start::Call(_))) {
            return Err(Error::new(format!(
                "`{}` takes no input: its cases call functions",
                problem.id
            ))
            .hint("add a [[case]] with your own `call` to its cases.toml"));
        }
        let mut test = problem.template.with_files(problem.case_file(input), None);
        let mut rejection = tools::rejection(engine, problem, &test)?;
        // Many editors leave the last line without its end, which validators tend to insist on.
        if let (Some(_), CaseFile::Bytes(bytes)) = (&rejection, &test.run.input)
            && !bytes.ends_with(b"\n")
        {
            let ended = test.with_files(CaseFile::Bytes([bytes, &b"\n"[..]].concat()), None);
            if tools::rejection(engine, problem, &ended)?.is_none() {
                notes.push("Your input lacks its final line end, so one was added.".into());
                (test, rejection) = (ended, None);
            }
        }
        // The reference's output means nothing for an input that the statement does not allow.
        let why = match rejection {
            Some(message) if problem.is_steered() => {
                return Err(Error::new("the problem's validator rejects this input").cause(message));
            }
            Some(message) => format!("the problem's validator rejects this input: {message}"),
            None if !self.can_check() => "there is no reference solution here".to_owned(),
            None => match self.against_reference(test.clone())? {
                Err(fault) if !problem.is_steered() => fault.to_string(),
                trial => return trial,
            },
        };
        notes.push(format!("The output was not checked, since {}.", why.trim_end_matches('.')));
        self.unchecked(test)?
    }

    /// Judges the program by the reference's answer, as far as that can be done. The inner error is
    /// that the reference or the checker failed on the input.
    pub fn against_reference(&self, mut test: Test) -> Result<Result<Trial>> {
        match &self.reference {
            Some(reference) => match tools::answer(self.runner(reference), &test)? {
                Ok(answer) => test.expect.answer = Some(CaseFile::Bytes(answer)),
                Err(fault) => return Ok(Err(fault)),
            },
            None if self.problem.is_steered() => {}
            None => return self.unchecked(test),
        }
        self.attempt(test)
    }

    /// What the reference prints for `test`, if there is one and it ends well.
    pub fn answer(&self, test: &Test) -> Option<Vec<u8>> {
        tools::answer(self.runner(self.reference.as_ref()?), test).ok()?.ok()
    }

    fn runner<'s>(&'s self, program: &'s Runnable) -> Runner<'s> {
        Runner { engine: self.engine, problem: self.problem, program }
    }

    /// Without a known answer the output is not checked, and any run that ends well is accepted.
    fn unchecked(&self, mut test: Test) -> Result<Result<Trial>> {
        test.expect.check = Check::Unchecked;
        self.attempt(test)
    }

    /// Runs the program on `test` as it stands. The inner error is a `JE`.
    pub fn attempt(&self, test: Test) -> Result<Result<Trial>> {
        let attempt = self.runner(&self.program).attempt(&test)?;
        Ok(match attempt.verdict() {
            Verdict::Je => Err(Error::new(attempt.summary().unwrap_or_default())),
            _ => Ok(Trial { test, attempt }),
        })
    }

    /// `trial` as an explained case called `name`, whose input is saved at `path` if anywhere.
    pub fn case(&self, trial: &Trial, name: &str, path: Option<String>) -> Result<CaseResult> {
        let Self { engine, problem, recipe, program, .. } = self;
        let Trial { test, attempt } = trial;
        let mut case = attempt.result(name, test)?;
        let explainer = Explainer::for_student(false);
        let subject = Subject { engine, problem, recipe, program };
        subject.diagnose(&explainer, test, attempt, Effort::Rebuild).add_to(&mut case);
        if let Some(detail) = &mut case.detail {
            detail.input_path = path;
        }
        Ok(case)
    }

    /// The program's result, with at most one case. No points are at stake.
    pub fn result(&self, case: Option<CaseResult>) -> ProgramResult {
        let score = Score {
            verdict: case.as_ref().map_or(Verdict::Ac, |case| case.verdict),
            total: Some(Points::ZERO),
            groups: Vec::new(),
            cases: case.into_iter().collect(),
            further_details: None,
            message: None,
        };
        let result = self.entry.result(self.engine, Conclusion::Scored(score));
        ProgramResult { max_score: Points::ZERO, unassessed: Points::ZERO, manual: None, ..result }
    }
}
