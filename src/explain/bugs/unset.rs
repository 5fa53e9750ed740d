//! Says which cases fail, and which pass by luck, because of a variable that was never set.

use std::time::Duration;

use super::trial::{Finding, Outcome, Trial, VALUES};
use crate::diff::{Line, Row};
use crate::engine::{Findings, StudentFile, Subject};
use crate::explain::findings::{hinting, leaves_cause_open};
use crate::explain::pieces::{is_number, pieces};
use crate::explain::standing::Standing;
use crate::language::fill::{Filling, filled};
use crate::language::scan::{Local, before, unset_locals};
use crate::results::{CaseResult, HintKind, SourceLine, Warning};
use crate::units::MIB;
use crate::verdict::Verdict;

/// No further case is tried for luck once the runs have taken this long. A proof that has begun may
/// take two time limits more.
const ALLOWANCE_IN_CLASS: Duration = Duration::from_millis(100);
const ALLOWANCE_FOR_STUDENT: Duration = Duration::from_secs(1);
/// A trial takes about this many times as long as its case, since its runs are not optimised.
const COST_OF_A_TRIAL: u32 = 6;
/// A number looks like garbage if it has this many digits, and this many more than the answer.
const GARBAGE_DIGITS: usize = 5;
const GARBAGE_EXTRA_DIGITS: usize = 3;

const UNNAMED: &str = "one of your variables is used before it has a value";

/// A program, and what is known of it before its variables are put on trial.
pub struct Inquiry<'a> {
    /// Where that is thorough, there is a trial even without a suspicion.
    pub standing: Standing<'a>,
    pub files: &'a [StudentFile],
    /// The variables that the compiler warns of.
    pub named: &'a [&'a str],
}

/// What the runs have proved.
#[derive(Default)]
pub struct Proof {
    pub hints: Vec<(usize, Findings)>,
    /// The variables that the hints name.
    pub hinted: Vec<String>,
    /// Each warning comes with the name of its variable.
    pub warnings: Vec<(String, Warning)>,
    /// The variables whose value changes no answer, if every case was tried.
    pub cleared: Vec<String>,
}

struct Variable<'a> {
    file: &'a StudentFile,
    local: Local,
}

impl Inquiry<'_> {
    /// Puts the variables on trial, if that is worth a second build.
    pub fn prove(&self) -> Option<Proof> {
        let Standing { subject, cases, thorough, .. } = self.standing;
        let Subject { engine, problem, recipe, .. } = subject;
        let variables = self.variables();
        let is_read_early = variables.first()?.local.is_read_early;
        // For a program that passes, only the compiler's warning or a total that is never started
        // is sure enough.
        let looks_unset =
            |it: &CaseResult| self.standing.is_shown(it) && (is_read_early || shows_garbage(it));
        let is_plain = |it: &Local| it.is_read_early && it.is_a_total && it.dimensions == 0;
        let is_suspect = variables.iter().any(|it| self.is_named(&it.local) || is_plain(&it.local))
            || cases.results.iter().any(looks_unset);
        // Variables that are just read in and used are not worth a second build, unless a case fails.
        let is_doubtful = cases.results.iter().any(|it| it.verdict.is_failure())
            || variables.iter().any(|it| it.local.is_read_early || it.local.dimensions > 0);
        // Unit tests are linked anew, which is too slow to do on the off chance.
        let is_affordable = thorough && recipe.tested.is_none();
        if !(is_suspect || (is_doubtful && is_affordable)) {
            return None;
        }
        let texts = self.files.iter().filter_map(|file| {
            let own = variables.iter().enumerate().filter(|(_, it)| std::ptr::eq(it.file, file));
            let own: Vec<_> = own.map(|(index, it)| (index, &it.local)).collect();
            (!own.is_empty()).then(|| (file, filled(&file.text, own)))
        });
        let recipe = &engine.builder.filled(recipe, &Vec::from_iter(texts))?;
        let program = &*engine.builder.build_for_cases(recipe).ok()?.ok()?;
        let allowance = if thorough { ALLOWANCE_FOR_STUDENT } else { ALLOWANCE_IN_CLASS };
        let limit = allowance + 2 * problem.limits.time;
        let trial = Trial::new(Subject { recipe, program, ..subject }, variables.len(), limit);
        Some(self.try_cases(trial, &variables, allowance, is_suspect))
    }

    /// The variables that have no value at first, the suspects before the others.
    fn variables(&self) -> Vec<Variable<'_>> {
        let Subject { program, recipe, .. } = self.standing.subject;
        let language = program.language();
        // A change in a header would have all the unit tests compiled again.
        let is_shared = |file: &StudentFile| {
            recipe.tested.is_some() && language.is_some_and(|it| it.is_header(&file.built_as))
        };
        let mut variables = Vec::new();
        for file in self.files.iter().filter(|file| !is_shared(file)) {
            variables
                .extend(unset_locals(&file.text).into_iter().map(|local| Variable { file, local }));
        }
        variables.sort_by_key(|it| (!it.local.is_read_early, !self.is_named(&it.local)));
        variables
    }

    fn is_named(&self, local: &Local) -> bool {
        self.named.iter().any(|name| name.split(['.', '[']).next() == Some(&local.name))
    }

    /// With how many values a case that has passed must pass again. For a class, one is enough
    /// where the variable is plainly read, and two where it may be a minimum or a maximum.
    fn passes(&self, variables: &[Variable]) -> usize {
        let mut named = variables.iter().map(|it| &it.local).filter(|it| self.is_named(it));
        match self.standing.thorough {
            true => VALUES.len(),
            false => 1 + usize::from(named.any(|it| it.is_a_bound || !it.is_read_early)),
        }
    }

    fn try_cases(
        &self,
        mut trial: Trial,
        variables: &[Variable],
        allowance: Duration,
        is_suspect: bool,
    ) -> Proof {
        let Standing { cases, subject, .. } = self.standing;
        let is_shown = |it: &CaseResult| self.standing.is_shown(it);
        let has_run = |&(index, it): &(usize, &CaseResult)| {
            !matches!(it.verdict, Verdict::Skip | Verdict::Je | Verdict::Ce)
                && !subject.problem.cases[index].test.is_derived()
        };
        let mut order: Vec<_> = cases.results.iter().enumerate().filter(has_run).collect();
        order.sort_by_key(|(_, it)| (!is_shown(it), it.verdict.is_failure(), it.hidden));
        let cleared = variables.iter().map(|it| it.local.name.clone()).collect();
        let (mut proof, mut explains_all) = (Proof { cleared, ..Proof::default() }, true);
        let (mut luck, mut failure) = (None, None);
        // What the hint has cost does not count against the search for luck.
        let mut on_hints = Duration::ZERO;
        for (index, result) in order {
            let may_hint = explains_all && is_shown(result);
            let has_passed = !result.verdict.is_failure();
            let cpu = Duration::from_secs_f64(result.cpu_ms.unwrap_or_default() / 1000.0);
            let cost = cpu * COST_OF_A_TRIAL;
            // For a class, further cases are tried only where something points at a variable.
            let is_total = variables[0].local.is_read_early && variables[0].local.is_a_total;
            let has_lead =
                self.standing.thorough || !self.named.is_empty() || is_total || failure.is_some();
            let is_news = has_lead && luck.is_none() && (has_passed || failure.is_none());
            let is_worth_it = (may_hint && (is_suspect || cost < allowance))
                || (is_news && trial.spent - on_hints + cost < allowance);
            let test = cases.test(index).filter(|_| is_worth_it);
            let passes = if has_passed { self.passes(variables) } else { VALUES.len() };
            let finding = test.map_or(Finding::Unknown, |test| trial.examine(test, passes));
            proof.cleared.retain(|_| matches!(finding, Finding::Steady));
            let mut hint = None;
            if let Finding::Depends { variable, outcomes } = finding {
                let variable = &variables[variable];
                (if has_passed { &mut luck } else { &mut failure })
                    .get_or_insert((variable, result));
                let is_cause = may_hint && self.is_cause(&mut trial, index, variable, &outcomes);
                hint = is_cause.then(|| (index, variable.findings()));
                proof.hinted.extend(is_cause.then(|| variable.local.name.clone()));
            }
            explains_all &= hint.is_some() || !is_shown(result);
            proof.hints.extend(hint);
            if may_hint {
                on_hints = trial.spent;
            }
        }
        proof.hints.retain(|_| explains_all);
        proof.hinted.retain(|_| explains_all);
        let is_said = |it: &Variable| luck.is_some_and(|(lucky, _)| std::ptr::eq(lucky, it));
        let failure = failure.filter(|(it, _)| proof.hints.is_empty() && !is_said(it));
        let warn = |(it, case): (&Variable, _)| it.warning(case, std::ptr::eq(it, &variables[0]));
        proof.warnings = luck.into_iter().chain(failure).map(warn).collect();
        proof
    }

    /// Whether a failure that depends on `variable` is also due to it, and not to another mistake.
    fn is_cause(
        &self,
        trial: &mut Trial,
        index: usize,
        variable: &Variable,
        outcomes: &[Outcome; 2],
    ) -> bool {
        let Standing { subject, cases, .. } = self.standing;
        let (Some(test), result) = (cases.test(index), &cases.results[index]) else { return false };
        if outcomes.iter().any(|it| it.verdict == Verdict::Ac) {
            return true;
        }
        let Some(with_zero) = trial.run(test, &Filling::all(0)) else { return false };
        if with_zero.verdict == Verdict::Ac {
            return true;
        }
        let is_open = result.verdict == Verdict::Wa && leaves_cause_open(&result.hint);
        let Some(Some((real, _))) = is_open.then(|| Outcome::of(subject, test)) else {
            return false;
        };
        // A total or an array that happened to begin as 0 did no harm.
        let wants_zero =
            variable.local.is_a_total || (variable.local.dimensions > 0 && !shows_garbage(result));
        let began_right = wants_zero && real == with_zero;
        let moves_first_mistake = test.expect.check.comparison().is_none()
            || outcomes.iter().any(|it| it.summary != real.summary);
        // What both runs print alike must be right, or another mistake comes first.
        let is_whole = test.expect.check.comparison().is_some_and(|it| !it.is_partial());
        let begins_right = || {
            let expected = test.answer().prefix(MIB);
            let [one, other] = outcomes.each_ref().map(|it| &it.output[..]);
            expected.is_ok_and(|(expected, _)| is_right_so_far(one, other, &expected))
        };
        moves_first_mistake && !began_right && (!is_whole || begins_right())
    }
}

/// Whether two outputs are as `expected`, spacing aside, before the number or place where they part.
fn is_right_so_far(one: &[u8], other: &[u8], expected: &[u8]) -> bool {
    let same = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let [same, expected] = [&one[..same], expected].map(String::from_utf8_lossy);
    let same = same.trim_end_matches(|c| "-.0123456789".contains(c));
    let bare = |text: &str| String::from_iter(text.split_whitespace());
    // Without its spaces, `1 ` would pass for the start of `12`.
    let mut wanted = pieces(&expected).filter(|it| is_number(it));
    bare(&expected).starts_with(&bare(same))
        && pieces(same).filter(|it| is_number(it)).all(|it| wanted.next() == Some(it))
}

/// Whether a wrong line has a byte that is no text, or a number that is far too long.
fn shows_garbage(result: &CaseResult) -> bool {
    let digits = |line: &Option<Line>| {
        let text = line.as_ref().map(Line::text).unwrap_or_default();
        let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.');
        numbers.map(|it| before(it, ".").len()).max().unwrap_or_default()
    };
    let is_garbage = |row: &Row| {
        let mut symbols = row.output.iter().flat_map(|it| it.spans.iter()).filter(|it| it.symbol);
        symbols.any(|it| it.text.contains(['␀', '<']))
            || digits(&row.output)
                >= (digits(&row.expected) + GARBAGE_EXTRA_DIGITS).max(GARBAGE_DIGITS)
    };
    let diff = result.detail.as_ref().and_then(|detail| detail.diff.as_ref());
    diff.is_some_and(|diff| diff.rows.iter().filter(|row| row.changed).any(is_garbage))
}

impl Variable<'_> {
    fn source(&self) -> Option<SourceLine> {
        SourceLine::at(&self.file.name, &self.file.text, self.local.line, None)
    }

    /// The name, and what is wrong with it.
    fn fault(&self) -> String {
        let Local { name, line, dimensions, .. } = &self.local;
        let what = if *dimensions > 0 { "a part of " } else { "" };
        format!("{what}`{name}` (line {line} of {}) is used before it has a value", self.file.name)
    }

    fn remedy(&self) -> &'static str {
        match self.local {
            Local { is_a_total: true, dimensions: 0, .. } => "Give it a first value, such as 0.",
            Local { dimensions: 1.., is_a_total: true, .. } => "Give each element a first value.",
            Local { dimensions: 1.., .. } => {
                "Use only the elements that you have set. If it holds a text, end that with '\\0'."
            }
            Local { is_lent: true, is_read_early: false, .. } => {
                "Check that the call that should set it, such as a read, really does."
            }
            _ => {
                "Either a path to its use gives it no value, or that use should not be reached at all."
            }
        }
    }

    /// The warning that it decides `case`, with the name that this gives away.
    fn warning(&self, case: &CaseResult, is_first_suspect: bool) -> (String, Warning) {
        // A program could let a hidden input choose which of its many variables is named. The first
        // suspect is chosen by the source alone.
        if case.hidden && !is_first_suspect {
            return (String::new(), warning(case, UNNAMED, "Give each a first value.", None));
        }
        (self.local.name.clone(), warning(case, &self.fault(), self.remedy(), self.source()))
    }

    fn findings(&self) -> Findings {
        let text = format!("Your answer depends on chance: {}. {}", self.fault(), self.remedy());
        Findings { source: self.source(), ..hinting(HintKind::Uninitialised, text) }
    }
}

fn warning(case: &CaseResult, fault: &str, remedy: &str, source: Option<SourceLine>) -> Warning {
    let name = if case.hidden { "a hidden case".into() } else { format!("case {}", case.name) };
    let passes_by_luck = !case.verdict.is_failure();
    let text = match passes_by_luck {
        true => format!(
            "Your program passes {name} only by luck: {fault}, and with another value in it the \
             case fails. {remedy}"
        ),
        false => format!("On {name}, your answer depends on chance: {fault}. {remedy}"),
    };
    Warning { text, source, passes_by_luck }
}

#[cfg(test)]
mod tests {
    use super::is_right_so_far;

    #[test]
    fn a_wrong_number_before_the_unset_one_is_another_mistake() {
        let holds = |expected: &str| is_right_so_far(b"n 5 32587", b"n 5 300", expected.as_bytes());
        assert!(holds("n 5 8") && holds("n  5\n8"));
        assert!(!holds("n 7 8") && !holds("n 58 8") && !holds("m 5 8"));
    }
}
