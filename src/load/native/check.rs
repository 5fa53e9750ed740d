//! Turns `[check]` into the means by which outputs are judged.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::loader::{Loader, span, span_if_on, tool};
use crate::check::{Comparison, MAX_EXPECTED_BYTES, MAX_INEXACT_TOKENS, Mode, Protocol, Unusable};
use crate::disk::name_of;
use crate::error::Error;
use crate::load::spec::CheckSpec;
use crate::model::{AnswerLines, Case, CaseFile, Check, Checker, Prompts, Test};
use crate::text;
use crate::units::MIB;

impl Loader<'_> {
    pub fn check(&mut self, spec: &CheckSpec) -> Check {
        let Some(program) = &spec.program else { return Check::Compare(self.comparison(spec)) };
        let spans = [
            span(&spec.mode),
            span_if_on(&spec.ignore_case),
            span(&spec.tolerance),
            span_if_on(&spec.ignore_blank_lines),
            span(&spec.extract),
        ];
        for span in spans.into_iter().flatten() {
            let hint = "remove one of the two: a checker does all the comparing";
            self.file.fault_at(span, "this key has no effect beside `program`", hint);
        }
        let path = self.existing(self.dir, program);
        let protocol = spec.protocol.as_ref().map(|it| *it.get_ref()).unwrap_or_default();
        let interactive = span_if_on(&spec.interactive).is_some();
        if let Some(written) = spec.protocol.as_ref().filter(|_| interactive)
            && protocol == Protocol::Cms
        {
            self.file.fault(written, "no interactor has this protocol", "use kattis or testlib");
        }
        // A testlib interactor may leave the verdict to a checker, which Polygon calls `check`.
        let mut checkers = ["checker", "check"].iter().flat_map(|stem| self.programs_named(stem));
        let second = (interactive && protocol == Protocol::Testlib)
            .then(|| checkers.find(|checker| checker.file_stem() != path.file_stem()));
        Check::Program(Arc::new(Checker {
            max_passes: None,
            others: second.flatten().into_iter().map(tool).collect(),
            program: tool(path),
            protocol,
            interactive,
            limits: None,
            limits_dialogue: true,
            score_is_share: true,
            keeps_messages: false,
        }))
    }

    /// The comparison of a spec that names no checker.
    fn comparison(&mut self, spec: &CheckSpec) -> Comparison {
        for span in [span(&spec.protocol), span_if_on(&spec.interactive)].into_iter().flatten() {
            let hint = "name one under [check], as in: program = \"checker.rs\"";
            self.file.fault_at(span, "this key describes a checker, and there is none", hint);
        }
        // A checker that the spec does not name would go unused, and right answers be rejected.
        let compares = spec.mode.is_some()
            || spec.tolerance.is_some()
            || spec.ignore_case.is_some()
            || spec.ignore_blank_lines.is_some()
            || spec.extract.is_some();
        let mut found = ["checker", "interactor"].iter().flat_map(|stem| self.programs_named(stem));
        if let Some(path) = found.next().filter(|_| !compares) {
            let (name, error) = (name_of(&path), Error::about(&path, "is not used"));
            self.file.errors.push(error.cause("problem.toml does not name it").hint(format!(
                "under [check], write program = \"{name}\", or mode = \"lines\" to do without it"
            )));
        }
        let mode = spec.mode.as_ref().map(|mode| *mode.get_ref()).unwrap_or_default();
        let strict = [(Mode::Exact, "exact"), (Mode::Trimmed, "trimmed")];
        let strict = strict.into_iter().find(|it| it.0 == mode).map(|(_, name)| name);
        if let Some((tolerance, name)) = spec.tolerance.as_ref().zip(strict) {
            let hint = "remove `mode` or `tolerance`";
            self.file.fault(tolerance, &format!("`{name}` mode has no tolerance"), hint);
        }
        let ignores_blank_lines = spec.ignore_blank_lines.as_ref().filter(|it| *it.get_ref());
        if let Some((flag, name)) = ignores_blank_lines.zip(strict) {
            let hint = "remove `mode` or `ignore_blank_lines`";
            self.file.fault(flag, &format!("`{name}` mode ignores no line"), hint);
        }
        let tolerance = spec.tolerance.as_ref().map(|tolerance| tolerance.get_ref().0);
        let mode = if tolerance.is_some() && mode == Mode::Lines { Mode::Tokens } else { mode };
        let comparison = Comparison {
            ignore_blank_lines: ignores_blank_lines.is_some(),
            extract: spec.extract.as_ref().map(|pattern| pattern.get_ref().clone()),
            ..Comparison::by(mode, tolerance)
        };
        let Some(flag) = span_if_on(&spec.ignore_case) else { return comparison };
        comparison.ignoring_case().unwrap_or_else(|fault| {
            let (message, hint) = fault.split_once('\n').unwrap_or((&fault, ""));
            self.file.fault_at(span(&spec.extract).unwrap_or(flag), message, hint);
            comparison
        })
    }

    /// Refuses expected outputs that the comparison cannot test a program against. The error names
    /// their cases and quotes none, since they may be hidden.
    pub fn check_answers(&mut self, spec: &CheckSpec, cases: &[Case]) {
        let mut faults: BTreeMap<Unusable, Vec<&str>> = BTreeMap::new();
        for case in cases {
            if let Some(fault) = unusable_answer(case) {
                faults.entry(fault).or_default().push(&case.name);
            }
        }
        for (fault, names) in faults {
            let cases = if names.len() == 1 { "case" } else { "cases" };
            let (message, hint) =
                describe(fault, &format!("the expected output of {cases} {}", text::list(names)));
            let (mode, extract) = (span(&spec.mode), span(&spec.extract));
            let key = match fault {
                Unusable::TooLarge => extract.or(span_if_on(&spec.ignore_blank_lines)).or(mode),
                Unusable::NoMatch | Unusable::BlankMatches => extract,
                Unusable::NoNumber | Unusable::NoLine => mode,
                Unusable::LongLine => span(&spec.tolerance),
            };
            self.file.fault_at(key.unwrap_or_default(), message, hint);
        }
    }
}

/// Where prompts do not count, tells every test which lines the `cases` expect. A visible test learns
/// nothing of hidden ones, so its verdict betrays none and is the same in a handout.
pub fn share_answer_lines(cases: &mut [Case], template: &mut Test) {
    if template.expect.prompts == Prompts::Compare {
        return;
    }
    let [visible, all] = [false, true].map(|with_hidden| {
        let written = cases.iter().filter(|it| it.test.has_input() && (with_hidden || !it.hidden));
        AnswerLines::of_files(written.map(|case| case.test.expect.answer.as_ref()))
    });
    for case in cases {
        case.test.expect.answer_lines = if case.hidden { &all } else { &visible }.clone();
    }
    template.expect.answer_lines = visible;
}

/// A file that cannot be read is left to the engine, which reports it.
fn unusable_answer(case: &Case) -> Option<Unusable> {
    let comparison = case.test.expect.check.comparison().filter(|it| it.picks_items())?;
    let answer = case.test.expect.answer.as_ref()?;
    if answer.prefix(0).ok()?.1 > MAX_EXPECTED_BYTES {
        return Some(Unusable::TooLarge);
    }
    let read = |file: &CaseFile| file.prefix(u64::MAX).ok().map(|(bytes, _)| bytes);
    let saved = read(comparison.is_partial().then_some(answer)?)?;
    let is_cleaned = answer.path().is_some() && comparison.mode != Mode::Exact;
    comparison.cannot_use(&if is_cleaned { read(&CaseFile::cleaned(&saved))? } else { saved })
}

fn describe(fault: Unusable, subject: &str) -> (String, &'static str) {
    match fault {
        Unusable::TooLarge => (
            format!(
                "{subject} is larger than the {} MiB that this key allows",
                MAX_EXPECTED_BYTES / MIB
            ),
            "make the case smaller, or compare whole outputs with mode = \"tokens\"",
        ),
        Unusable::NoMatch => (
            format!("this matches nothing in {subject}"),
            "make it match every kind of answer, with | between the kinds",
        ),
        Unusable::BlankMatches => (
            format!("this picks only white space out of {subject}"),
            "put ( ) around the answer and (?: ) around the rest, or use mode = \"exact\" if white space is the answer",
        ),
        Unusable::NoNumber => (
            format!("there is no number to compare in {subject}, so an empty output would pass"),
            "use `extract` or \"contains\" for answers in words; an empty file asks for no number",
        ),
        Unusable::NoLine => (
            format!("there is no line to look for in {subject}, so any output would pass"),
            "write what the output must contain, or use another mode",
        ),
        Unusable::LongLine => (
            format!(
                "{subject} has a line of more than {MAX_INEXACT_TOKENS} tokens, which \"contains\" cannot look for with a tolerance"
            ),
            "break the line up, or use mode = \"numbers\"",
        ),
    }
}
