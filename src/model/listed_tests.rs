//! Turns each case that stands for a test file into the cases of that file's tests.

use std::collections::HashSet;
use std::sync::Arc;

use super::case::{Case, Start};
use super::problem::Problem;
use super::unit::{Names, TestList, TestListing, UnitTest, case_names};
use crate::error::{Error, Result};
use crate::text;

/// One process is started for each test and each student.
const MAX_TESTS: usize = 10_000;

impl Problem {
    /// Makes the cases of the tests in `list`. Returns the globs of `weights` that match none.
    pub fn set_tests(&mut self, list: TestList) -> Result<Vec<String>> {
        let Some(tests) = &self.tests else { return Ok(Vec::new()) };
        let folder = self.dir.join(crate::layout::TESTS);
        if list.values().map(|file| file.tests.len()).sum::<usize>() > MAX_TESTS {
            return Err(Error::about(&folder, format!("holds more than {MAX_TESTS} tests"))
                .hint("check several values in one test, or split the problem"));
        }
        let (mut cases, mut used) = (Vec::new(), HashSet::new());
        for whole in &self.cases {
            let Some(unit) = whole.test.unit() else {
                cases.push(whole.clone());
                continue;
            };
            let Some(file) = list.get(&unit.file.name) else { continue };
            let (prefix, _) = whole.name.rsplit_once('/').unwrap_or_default();
            let signatures = Arc::new(file.signatures.clone());
            let words = file.tests.iter().filter_map(|it| it.name.rsplit(':').next());
            let neighbours = Arc::new(Names(words.map(Into::into).collect()));
            for (test, name) in file.tests.iter().zip(case_names(&file.tests, whole.hidden)) {
                let mut case = Case { name: format!("{prefix}/{name}"), ..whole.clone() };
                let written = tests.weight_of(&case.name, test);
                used.extend(written.map(|(glob, _)| glob));
                let weight = written.map(|(_, weight)| *weight).or(test.weight);
                if weight.is_some_and(|it| !(it.is_finite() && it >= 0.0)) {
                    return Err(Error::new(format!("the weight of {} is not allowed", case.name))
                        .hint("give it a number that is 0 or more"));
                }
                case.test.expect.weight = weight;
                case.test.run.start = Start::Unit(Arc::new(UnitTest {
                    id: test.id.clone(),
                    name: test.name.clone(),
                    line: test.line,
                    signatures: Arc::clone(&signatures),
                    neighbours: Arc::clone(&neighbours),
                    ..unit.clone()
                }));
                cases.push(case);
            }
        }
        let unused = tests.weights.iter().map(|(glob, _)| glob).filter(|it| !used.contains(it));
        let unused = unused.cloned().collect();
        self.check_listed(&cases)?;
        self.cases = cases;
        let known = TestListing::Known(Arc::new(list));
        self.tests.iter_mut().for_each(|tests| tests.listing = known.clone());
        Ok(unused)
    }

    /// Fails if `cases` leave points that no program could earn, or that none could lose.
    fn check_listed(&self, cases: &[Case]) -> Result<()> {
        let mut names = HashSet::new();
        if let Some(twin) = cases.iter().find(|case| !names.insert(&case.name)) {
            return Err(Error::new(format!("there are two cases `{}`", twin.name))
                .hint("give one of their files another name"));
        }
        for (id, group) in self.groups.iter() {
            let files =
                self.cases.iter().filter(|case| case.group == id && case.test.unit().is_some());
            let files = text::list(files.map(|case| text::path(case.input_path())));
            let mut own = cases.iter().filter(|case| case.group == id).peekable();
            if files.is_empty() {
                continue;
            } else if own.peek().is_none() {
                return Err(Error::new(format!("no test was found in {files}"))
                    .hint("name the tests as their framework wants them"));
            } else if group.points > 0.0 && own.all(|case| case.weight() == 0.0) {
                return Err(Error::new(format!("every test of {files} has weight 0"))
                    .hint("give one of them a weight, or their group 0 points"));
            }
        }
        Ok(())
    }
}
