//! Checks that a checker accepts the expected outputs, and rejects what cannot be right.

use super::verifier::{Verifier, spread};
use crate::check::CheckerReply;
use crate::engine::describe::last_lines;
use crate::engine::{CheckerCall, Engine};
use crate::error::Error;
use crate::model::{Checker, Test};
use crate::results::verification::{FindingKind, Severity};
use crate::sandbox::Stdin;
use crate::units::MIB;
use crate::{parallel, text};

/// Each wrong output is tried on this many cases.
const PROBED_CASES: usize = 6;
const KIND: FindingKind = FindingKind::Checker;
const GARBAGE: &[u8] = b"qzx ~!@ garbage\nthat answers nothing\n";
const BINARY_GARBAGE: &[u8] = b"\xFF\xFE\x00\x01\x80 \xC3\x28\n";

/// An output that no checker should accept.
#[derive(Clone, Copy)]
enum Probe {
    Empty,
    Garbage(&'static [u8]),
    Trailing,
}

impl Probe {
    /// The wrong output, where there is one of this sort.
    fn output(self, checker: &Checker, test: &Test) -> Option<Vec<u8>> {
        test.expect.check.checker()?;
        let (expected, size) = test.answer().prefix(MIB).ok()?;
        let is_blank = expected.trim_ascii().is_empty();
        match self {
            Self::Empty => (checker.steers() || !is_blank).then(Vec::new),
            Self::Garbage(bytes) => Some(bytes.to_vec()),
            Self::Trailing => (!checker.steers() && !is_blank && size <= MIB)
                .then(|| [&expected, &b"\n"[..], GARBAGE].concat()),
        }
    }
}

/// Returns whether outputs can be judged at all.
pub fn check(verifier: &mut Verifier<'_>) -> bool {
    let problem = verifier.problem;
    let checkers = problem.check().checker().into_iter().flat_map(Checker::programs);
    for program in checkers.chain(problem.groups.grader()) {
        if let Err(error) = verifier.engine.builder.tool(program) {
            verifier.found.add(Severity::Fault, KIND, &error);
            return false;
        }
    }
    let Some(checker) = problem.check().checker() else { return true };
    if !checker.steers() {
        check_expected(verifier, checker);
    }
    let mut rejects = |probe, sort| rejects(verifier, checker, probe, sort);
    rejects(Probe::Empty, "empty output");
    // One finding is enough for a checker that is careless of garbage.
    let _ = rejects(Probe::Garbage(GARBAGE), "garbage")
        && rejects(Probe::Garbage(BINARY_GARBAGE), "binary garbage")
        && rejects(Probe::Trailing, "garbage after the expected output");
    true
}

fn check_expected(verifier: &mut Verifier<'_>, checker: &Checker) {
    let ruling = |it: &Test| ask(verifier.engine, checker, it, it.answer().stdin());
    let rulings = verifier.on_cases(|it| it.expect.check.checker().map(|_| ruling(it)));
    let (mut rejected, mut broken) = (Vec::new(), Vec::new());
    for (&(case, _), ruling) in verifier.cases.iter().zip(rulings) {
        let Some(ruling) = ruling else { continue };
        let expected = case.answer_path().map_or_else(|| case.label(), text::path);
        let name = checker.program.name();
        let error = |verb| Error::new(format!("{name} {verb} {expected}"));
        match ruling {
            Ok(reply) if reply.accepted => {}
            Ok(reply) => {
                let error = error("rejects the expected output");
                rejected.push((case, reply.message.into_iter().fold(error, Error::cause)));
            }
            Err(cause) => broken.push((case, error("fails on").cause(cause))),
        }
    }
    let (wrong, fault) = match verifier.problem.format.answers_are_outputs {
        true => (Severity::Error, Severity::Fault),
        false => (Severity::Warning, Severity::Warning),
    };
    verifier.add_by_case(wrong, FindingKind::ExpectedRejected, &rejected);
    verifier.add_by_case(fault, KIND, &broken);
}

/// Whether the checker rejects this sort of output, as it should.
fn rejects(verifier: &mut Verifier<'_>, checker: &Checker, probe: Probe, sort: &str) -> bool {
    let cases = spread(&verifier.cases, PROBED_CASES);
    let rulings = parallel::map(verifier.engine.host.options.jobs, &cases, |(_, test)| {
        Some(ask(verifier.engine, checker, test, Stdin::Bytes(&probe.output(checker, test)?)))
    });
    let (mut accepted, mut broken) = (Vec::new(), None);
    for ((case, _), ruling) in cases.into_iter().zip(rulings) {
        match ruling {
            Some(Ok(reply)) if reply.accepted && !reply.wants_pass => accepted.push(&case.name),
            Some(Err(cause)) if broken.is_none() => broken = Some((&case.name, cause)),
            _ => {}
        }
    }
    let name = checker.program.name();
    if !accepted.is_empty() {
        let error = Error::new(format!("{name} accepts {sort}, on {}", text::list(&accepted)));
        match probe {
            Probe::Trailing => verifier.warn(KIND, error.hint("have it read to the end")),
            _ => verifier.fail(KIND, error.hint("have it reject what it cannot read")),
        }
    }
    if let Some((case, cause)) = &broken {
        let error = Error::new(format!("{name} fails on {sort}, on {case}")).cause(cause);
        let hint =
            "have it reject such output: a student who printed it would get JE, and no score";
        verifier.fail(KIND, error.hint(hint));
    }
    accepted.is_empty() && broken.is_none()
}

/// The checker's reply, or else why it gave none.
type Ruling = Result<CheckerReply, String>;

fn ask(engine: &Engine, checker: &Checker, test: &Test, output: Stdin<'_>) -> Ruling {
    let reply =
        CheckerCall::new(engine, checker, test).check(output).map_err(|it| it.to_string())?;
    reply.map_err(|fault| match last_lines(&fault.stderr) {
        Some(lines) => format!("{}\n{lines}", fault.cause),
        None => fault.cause,
    })
}
