//! Measures the time limit of a package that declares none.

use std::time::Duration;

use crate::engine::cache::Key;
use crate::engine::{Engine, Task};
use crate::error::Result;
use crate::problem::Problem;
use crate::problem::kattis::{Example, Package, TimeRule};
use crate::results::ProgramResult;
use crate::submission::{Match, Program};
use crate::verdict::Verdict;

/// For each case, while there is no limit yet.
const PATIENCE: Duration = Duration::from_secs(60);

/// An example submission, and the cases on which the limit must leave it room.
struct Timed<'a> {
    example: &'a Example,
    program: Program,
    cases: Vec<&'a str>,
}

impl Engine {
    /// Gives `problem` the limit that its package's rule asks for, or else marks it as unsupported.
    /// `announce` is called if programs have to be run for that.
    pub fn settle_time_limit(&self, problem: &mut Problem, announce: &dyn Fn()) -> Result<()> {
        let Some(package) = &problem.package else { return Ok(()) };
        let Some(rule) = package.time_rule else { return Ok(()) };
        let names: Vec<_> = problem.cases.iter().map(|case| case.name.as_str()).collect();
        let timed = package.examples.iter().filter_map(|example| {
            let cases = Some(example.timed(&names)).filter(|cases| !cases.is_empty())?;
            Some(Timed {
                example,
                program: self.example_program(problem, &example.path).ok()?,
                cases,
            })
        });
        let timed: Vec<_> = timed.collect();
        let key = self.time_key(problem, package, rule, &timed)?;
        let found = self.cache.get(&key).map(|limit| (limit, true)).or_else(|| {
            announce();
            let (slowest, sound) = self.slowest(problem, &timed)?;
            if sound {
                self.cache.put(&key, &rule.limit(slowest));
            }
            Some((rule.limit(slowest), sound))
        });
        let Some(package) = &mut problem.package else { return Ok(()) };
        let remedy = "write the limit, in seconds, in a file .timelimit beside problem.yaml";
        let Some((limit, sound)) = found else {
            let why =
                "it declares no time limit, and no accepted submission runs here to measure one";
            package.unsupported = Some(format!("{why}; {remedy}"));
            return Ok(());
        };
        if !sound {
            let why = "its time limit is a guess, since none of its accepted submissions passes";
            package.warnings.push(format!("{why}; mend one, or {remedy}"));
        }
        (problem.limits.time, package.time_rule) = (limit, None);
        Ok(())
    }

    /// It holds nothing of the judge's version or the compilers', so that an upgrade moves no limit.
    fn time_key(
        &self,
        problem: &Problem,
        package: &Package,
        rule: TimeRule,
        timed: &[Timed<'_>],
    ) -> Result<String> {
        let mut key = Key::new("time limit").value((&problem.id, rule, &package.constants));
        for case in &problem.cases {
            key = key.bytes(self.load_test(problem, case)?.1);
        }
        for Timed { program, cases, .. } in timed {
            key = key.value((self.recipe(program, None)?.fingerprint, cases));
        }
        let includes = package.includes.values().flat_map(|include| &include.files);
        Ok(includes.fold(key, |key, (name, content)| key.value(name).bytes(content)).finish())
    }

    /// The longest time that counts, and whether an accepted submission got through every case.
    fn slowest(&self, problem: &Problem, timed: &[Timed<'_>]) -> Option<(Duration, bool)> {
        let mut patient = problem.clone();
        patient.limits.time = PATIENCE;
        let task = |timed: &Timed<'_>| Task {
            student: None,
            problem: &patient,
            program: Match::Found(timed.program.clone()),
        };
        let results = self.judge(&timed.iter().map(task).collect::<Vec<_>>(), None, &|_| {});
        let seconds = |(timed, result): (&Timed<'_>, &ProgramResult)| {
            let counted = result.cases.iter().filter(|case| {
                case.verdict != Verdict::Tle
                    && timed.cases.binary_search(&case.name.as_str()).is_ok()
            });
            // The limit is multiplied by the language's factor again.
            let factor = self.time_factor(result.language.as_deref()) / self.options.time_factor;
            Some(counted.filter_map(|case| case.cpu_ms).reduce(f64::max)? / 1000.0 / factor)
        };
        let runs = || timed.iter().zip(&results);
        let sound = runs()
            .any(|(timed, result)| timed.example.is_accepted() && result.verdict == Verdict::Ac);
        Some((Duration::from_secs_f64(runs().filter_map(seconds).reduce(f64::max)?), sound))
    }
}
