//! Tries one program on inputs that are no case, with the reference solution to answer them.

use std::sync::Arc;

use super::Explainer;
use crate::check::Comparison;
use crate::engine::{
    Attempt, Build, Effort, Engine, OwnFile, Recipe, Runnable, Subject, Task, Test,
};
use crate::error::{Error, Result};
use crate::problem::{CaseFile, Check, Problem};
use crate::results::ProgramResult;
use crate::submission::Match;
use crate::units::Points;
use crate::verdict::Verdict;

pub struct Bench<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    task: &'a Task<'a>,
    recipe: Recipe,
    program: Arc<Runnable>,
    reference: Option<Arc<Runnable>>,
    /// The problem without its checker, which could not work without an answer.
    unchecked: Problem,
}

/// One run on the bench.
pub struct Trial {
    pub test: Test,
    pub attempt: Attempt,
    /// Otherwise nothing knows the answer, and any run that ends well is accepted.
    pub is_checked: bool,
}

impl<'a> Bench<'a> {
    /// Builds the program and the reference. Without a program to run, gives the result that says so.
    pub fn new(engine: &'a Engine, task: &'a Task<'a>) -> Result<Result<Self, Box<ProgramResult>>> {
        let problem = task.problem;
        if problem.is_interactive() && problem.cases.iter().any(|case| case.expected.is_some()) {
            return Err(Error::new(format!("`{}` cannot be tried on new inputs", problem.id))
                .cause("it is interactive, and its interactor takes an answer file with each input")
                .hint("`judge run` judges it on its own cases"));
        }
        let ended =
            |verdict, message| Ok(Err(Box::new(engine.without_cases(task, verdict, message))));
        let recipe = match &task.program {
            Match::Found(program) => engine.recipe(program, Some(problem))?,
            Match::Missing => return ended(Verdict::Missing, None),
            Match::Review(cause) => return Err(Error::new(cause)),
        };
        let (build, reference) = std::thread::scope(|scope| {
            let reference = scope.spawn(|| build_reference(engine, problem));
            (engine.follow(&recipe), reference.join())
        });
        let program = match build? {
            Build::Ready(program) => program,
            Build::Failed(words) => return ended(Verdict::Ce, Some(words)),
        };
        let reference = reference.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let unchecked = Problem { check: Check::Compare(Comparison::default()), ..problem.clone() };
        Ok(Ok(Self { engine, problem, task, recipe, program, reference, unchecked }))
    }

    /// Whether a wrong answer to a new input would be noticed.
    pub fn can_check(&self) -> bool {
        self.reference.is_some() || self.problem.is_interactive()
    }

    pub fn own_files(&self) -> Vec<OwnFile> {
        self.recipe.own_files()
    }

    /// Judges the program on the input of `test`, as far as that can be done. The inner error is that the
    /// reference or the checker failed on it.
    pub fn check(&self, test: Test) -> Result<Result<Trial>> {
        let expected = match &self.reference {
            Some(reference) => match self.engine.answer(self.problem, reference, &test)? {
                Ok(answer) => answer,
                Err(fault) => return Ok(Err(fault)),
            },
            None if self.problem.is_interactive() => Vec::new(),
            None => return self.run(test),
        };
        self.judge(Test { expected: CaseFile::Bytes(expected), ..test })
    }

    /// Runs the program on the input of `test`, and does not look at its output.
    pub fn run(&self, test: Test) -> Result<Result<Trial>> {
        let test = Test { expected: CaseFile::Bytes(Vec::new()), ..test };
        let mut attempt = self.engine.attempt(&self.unchecked, &self.program, &test)?;
        if attempt.verdict == Verdict::Wa && !attempt.lacks_file {
            (attempt.verdict, attempt.summary) = (Verdict::Ac, None);
        }
        Ok(Trial { test, attempt, is_checked: false }.unless_fault())
    }

    pub fn judge(&self, test: Test) -> Result<Result<Trial>> {
        let attempt = self.engine.attempt(self.problem, &self.program, &test)?;
        Ok(Trial { test, attempt, is_checked: true }.unless_fault())
    }

    /// The result of a program that failed on nothing.
    pub fn passed(&self) -> ProgramResult {
        ProgramResult {
            max_score: Points::ZERO,
            unassessed: Points::ZERO,
            groups: Vec::new(),
            ..self.engine.without_cases(self.task, Verdict::Ac, None)
        }
    }

    /// The result with `trial` as its one case, explained. No points are at stake.
    pub fn result(&self, trial: &Trial, name: &str, path: Option<String>) -> Result<ProgramResult> {
        let Trial { test, attempt, is_checked } = trial;
        let mut case = attempt.result(name, test)?;
        let problem = if *is_checked { self.problem } else { &self.unchecked };
        let Self { engine, recipe, program, .. } = self;
        let explainer = Explainer::for_student(false);
        let subject = Subject { engine, problem, recipe, program };
        subject.diagnose(&explainer, test, attempt, Effort::Rebuild).add_to(&mut case);
        if let Some(detail) = &mut case.detail {
            detail.input_path = path;
        }
        Ok(ProgramResult { verdict: case.verdict, cases: vec![case], ..self.passed() })
    }
}

impl Trial {
    fn unless_fault(self) -> Result<Self> {
        match self.attempt.verdict {
            Verdict::Je => Err(Error::new(self.attempt.summary.unwrap_or_default())),
            _ => Ok(self),
        }
    }
}

fn build_reference(engine: &Engine, problem: &Problem) -> Result<Option<Arc<Runnable>>> {
    let reference = problem.reference().filter(|_| !problem.is_interactive());
    reference.map(|reference| engine.oracle(problem, &reference.path)).transpose()
}
