//! Checks that a checker accepts the expected outputs, and rejects what cannot be right.

use super::inputs::file_name;
use super::{Kind, Severity, Verifier, spread};
use crate::author::parallel;
use crate::engine::{Test, last_words};
use crate::error::Error;
use crate::problem::{Case, Check, Checker};
use crate::sandbox::Stdin;
use crate::text;
use crate::units::MIB;

/// On how many cases each wrong output is tried.
const PROBED_CASES: usize = 6;

const GARBAGE: [(&str, &[u8]); 2] = [
    ("garbage", b"qzx ~!@ garbage\nthat answers nothing\n"),
    ("binary garbage", b"\xFF\xFE\x00\x01\x80 \xC3\x28\n"),
];

#[derive(Clone, Copy)]
enum Probe {
    Empty,
    Garbage(&'static str, &'static [u8]),
    Trailing,
}

impl Probe {
    fn words(self) -> &'static str {
        match self {
            Self::Empty => "empty output",
            Self::Garbage(words, _) => words,
            Self::Trailing => "garbage after the expected output",
        }
    }

    /// The wrong output, where there is one of this sort.
    fn output(self, checker: &Checker, test: &Test) -> Option<Vec<u8>> {
        let (expected, size) = test.expected.start(MIB).ok()?;
        let is_blank = expected.trim_ascii().is_empty();
        match self {
            Self::Empty => (checker.interactive || !is_blank).then(Vec::new),
            Self::Garbage(_, bytes) => Some(bytes.to_vec()),
            Self::Trailing => (!checker.interactive && !is_blank && size <= MIB)
                .then(|| [&expected, &b"\n"[..], GARBAGE[0].1].concat()),
        }
    }
}

impl Verifier<'_> {
    /// Whether outputs can be judged at all.
    pub(super) fn check_checker(&mut self) -> bool {
        let Check::Program(checker) = &self.problem.check else { return true };
        for path in checker.paths() {
            if let Err(error) = self.engine.tool(path) {
                self.found.add(Severity::Fault, Kind::Checker, &error);
                return false;
            }
        }
        if !checker.interactive {
            self.check_expected(checker);
        }
        let [text, binary] = GARBAGE.map(|(words, bytes)| Probe::Garbage(words, bytes));
        self.probe(checker, Probe::Empty);
        // One finding is enough for a checker that is careless of garbage.
        let _ = [text, binary, Probe::Trailing].iter().all(|&probe| self.probe(checker, probe));
        true
    }

    fn check_expected(&mut self, checker: &Checker) {
        let rulings =
            self.on_cases(|_, test| self.engine.run_checker(checker, test, test.expected.stdin()));
        let (mut rejected, mut broken) = (Vec::new(), Vec::new());
        for (&(case, _), ruling) in self.cases.iter().zip(rulings) {
            let expected = text::path(case.expected.as_ref().unwrap_or(&case.input));
            let name = file_name(&checker.path);
            let failed = Error::new(format!("{name} fails on {expected}"));
            match ruling {
                Ok(Ok(reply)) if reply.accepted => {}
                Ok(Ok(reply)) => {
                    let error =
                        Error::new(format!("{name} rejects the expected output {expected}"));
                    rejected.push((case, reply.message.into_iter().fold(error, Error::cause)));
                }
                Ok(Err(fault)) => {
                    broken.push((case, failed.cause(with_words(&fault.cause, &fault.stderr))))
                }
                Err(error) => broken.push((case, failed.cause(error))),
            }
        }
        // A package's answer file may be a note for its validator, and no right output at all.
        let (wrong, fault) = match self.problem.package {
            Some(_) => (Severity::Warning, Severity::Warning),
            None => (Severity::Error, Severity::Fault),
        };
        self.add_by_case(wrong, Kind::ExpectedRejected, &rejected);
        self.add_by_case(fault, Kind::Checker, &broken);
    }

    /// Whether the checker rejects this sort of output, as it should.
    fn probe(&mut self, checker: &Checker, probe: Probe) -> bool {
        let cases = spread(&self.cases, PROBED_CASES);
        let rulings = parallel::map(self.engine.options.jobs, &cases, |(_, test)| {
            let output = probe.output(checker, test)?;
            Some(self.engine.run_checker(checker, test, Stdin::Bytes(&output)))
        });
        let (mut accepted, mut broken): (Vec<&Case>, _) = (Vec::new(), None);
        for ((case, _), ruling) in cases.into_iter().zip(rulings) {
            match ruling {
                Some(Ok(Ok(reply))) if reply.accepted => accepted.push(case),
                Some(Ok(Err(fault))) => {
                    broken.get_or_insert((*case, with_words(&fault.cause, &fault.stderr)));
                }
                Some(Err(error)) => drop(broken.get_or_insert((*case, error.to_string()))),
                _ => {}
            }
        }
        let (name, words) = (file_name(&checker.path), probe.words());
        if !accepted.is_empty() {
            let cases = text::list(accepted.iter().map(|case| &case.name));
            let error = Error::new(format!("{name} accepts {words}, on {cases}"));
            match probe {
                Probe::Trailing => self.warn(Kind::Checker, error.hint("have it read to the end")),
                _ => self.fail(Kind::Checker, error.hint("have it reject what it cannot read")),
            }
        }
        if let Some((case, cause)) = &broken {
            let error = Error::new(format!("{name} fails on {words}, on {}", case.name))
                .cause(cause)
                .hint("have it reject such output: a student who printed it would get JE, and no score");
            self.fail(Kind::Checker, error);
        }
        accepted.is_empty() && broken.is_none()
    }
}

fn with_words(cause: &str, stderr: &[u8]) -> String {
    last_words(stderr).map_or(cause.to_owned(), |words| format!("{cause}\n{words}"))
}
