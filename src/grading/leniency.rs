//! Finds the line of `[check]`, or the two, that would accept a class which fails by the form of its output.
//!
//! Verdicts, hints and a small sample only decide what is worth trying. Each count comes from
//! judging the programs again under the changed problem, and no score is touched.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::entry::{Entry, Merit, Outcome};
use super::readings::Rounds;
use crate::check::{Comparison, MAX_EXPECTED_BYTES, Mode};
use crate::engine::{self, Engine, Task, load_test};
use crate::load::Course;
use crate::model::{AnswerLines, Case, Check, Problem, Prompts};
use crate::results::{CaseResult, HintKind, ProgramResult};
use crate::text;
use crate::verdict::Verdict;

/// A setting is first tried on this many programs, and on two failed cases of each.
const SAMPLED_PROGRAMS: usize = 8;
/// One student is no class.
const MIN_STUDENTS: usize = 2;

type Judged<'a> = (&'a Entry<'a>, &'a ProgramResult);

/// Lines for `[check]`, and the problem as it would be with them.
struct Leniency {
    lines: Vec<&'static str>,
    problem: Problem,
    /// Whether it might also reject an output that passes now.
    may_reject: bool,
}

/// A warning for each problem on which a line or two would newly accept half of those who handed it in.
pub fn advice(
    engine: &Engine,
    course: &Course,
    entries: &[Entry<'_>],
    results: &[ProgramResult],
) -> Vec<String> {
    let mut judged: Vec<Judged<'_>> = entries.iter().zip(results).collect();
    judged.retain(|(_, result)| result.verdict != Verdict::Missing);
    judged.sort_by_key(|(_, result)| &result.problem);
    let classes = judged.chunk_by(|(_, a), (_, b)| a.problem == b.problem);
    classes.filter_map(|class| Class { engine, course, class }.advice()).collect()
}

/// Those who handed in one problem.
struct Class<'a> {
    engine: &'a Engine,
    course: &'a Course,
    class: &'a [Judged<'a>],
}

impl Class<'_> {
    fn advice(&self) -> Option<String> {
        let needed = self.class.len().div_ceil(2).max(MIN_STUDENTS);
        let suspects: Vec<_> = self.class.iter().filter(|(_, it)| may_fail_by_form(it)).collect();
        if suspects.len() < needed {
            return None;
        }
        let size = suspects.len().min(SAMPLED_PROGRAMS);
        let sample: Vec<_> =
            (0..size).map(|index| suspects[index * suspects.len() / size]).collect();
        let best = |leniencies: &[Leniency]| {
            let mut hopeful: Vec<_> =
                leniencies.iter().map(|it| (self.helped(it, &sample), it)).collect();
            // Half of the class must be helped. A sample may be unlucky, so a quarter of it is enough.
            hopeful.retain(|(helped, it)| helped * 4 >= size && self.spec_allows(&it.problem));
            // Among equals, the mildest stays first.
            hopeful.sort_by_key(|(helped, _)| Reverse(*helped));
            hopeful.iter().find_map(|(_, leniency)| self.tried(leniency, needed))
        };
        let singles = leniencies(self.class[0].0.problem);
        best(&singles).or_else(|| best(&pairs(&singles)))
    }

    /// How many of `sample` would pass the first and the last case that they fail now.
    fn helped(&self, leniency: &Leniency, sample: &[&Judged<'_>]) -> usize {
        fn ends(result: &ProgramResult) -> [Option<&String>; 2] {
            [failures(result).next(), failures(result).next_back()].map(|it| Some(&it?.name))
        }
        // Identical programs are judged once only if they share their problem.
        let mut problems = HashMap::new();
        for ends in sample.iter().map(|(_, result)| ends(result)) {
            problems.entry(ends).or_insert_with(|| {
                let mut problem = leniency.problem.clone();
                problem.keep_cases(|case| ends.contains(&Some(&case.name)));
                problem
            });
        }
        let tasks = sample.iter().filter_map(|(_, result)| {
            Some(Task { problem: &problems[&ends(result)], program: result.judged.as_ref()? })
        });
        let judgements = engine::judge(self.engine, &tasks.collect::<Vec<_>>(), None, &|_| ());
        let scores = judgements.into_iter().flatten().flat_map(|judgement| judgement.score);
        scores.filter(|score| score.verdict == Verdict::Ac).count()
    }

    fn spec_allows(&self, problem: &Problem) -> bool {
        let is_usable = |case: &Case| {
            let picking = case.test.expect.check.comparison().filter(|it| it.picks_items());
            let Some(comparison) = picking.filter(|_| case.test.expect.answer.is_some()) else {
                return true;
            };
            let test = load_test(&self.engine.host.cache, problem, case);
            let answer = test.and_then(|(test, _)| test.answer().prefix(MAX_EXPECTED_BYTES + 1));
            answer.is_ok_and(|(answer, _)| comparison.cannot_use(&answer).is_none())
        };
        problem.cases.iter().all(is_usable)
    }

    /// Judges again everyone whose result the line could change, just as `grade` would.
    fn tried(&self, leniency: &Leniency, needed: usize) -> Option<String> {
        let Leniency { lines, problem, may_reject } = leniency;
        let may_change = |result: &ProgramResult| match may_reject {
            // No way of checking an output helps or harms a program that never ends.
            true => {
                result.cases.iter().any(|it| !matches!(it.verdict, Verdict::Tle | Verdict::Skip))
            }
            false => failures(result).any(|case| case.verdict == Verdict::Wa),
        };
        let again = self.class.iter().filter(|(_, it)| it.score.is_some() && may_change(it));
        let (entries, results): (Vec<_>, Vec<&ProgramResult>) =
            again.map(|&(entry, result)| (Entry { problem, ..entry.clone() }, result)).unzip();
        let Self { engine, course, .. } = *self;
        let rounds = Rounds {
            engine,
            course,
            entries: &entries,
            explainer: None,
            tries_other_problems: false,
            on_progress: &|_| (),
        };
        let merits: Vec<_> = rounds.outcomes().iter().map(Outcome::merit).collect();

        let (mut accepted, mut raised) = (0, 0);
        for (result, merit) in results.into_iter().zip(&merits) {
            let before =
                Merit { points: result.score?, is_accepted: result.verdict == Verdict::Ac };
            match *merit {
                // A line that costs anyone a point is more than a matter of form.
                Some(after) if after < before => return None,
                Some(after) if after.is_accepted && !before.is_accepted => accepted += 1,
                Some(after) if after.points > before.points => raised += 1,
                _ => {}
            }
        }
        let at_least = if merits.contains(&None) { "at least " } else { "" };
        let others = match raised {
            0 => String::new(),
            _ => format!(", and give more points to {at_least}{}", text::count(raised, "other")),
        };
        let (id, spec) = (&problem.id, text::path(problem.spec.as_ref()?));
        let lines = lines.join("` and `");
        (accepted >= needed).then(|| {
            format!(
                "the problem {id}: `{lines}` under [check] in {spec} would accept {at_least}{accepted} \
                 more of the {} who handed it in{others}. No score was changed",
                text::count(self.class.len(), "student")
            )
        })
    }
}

fn failures(result: &ProgramResult) -> impl DoubleEndedIterator<Item = &CaseResult> {
    result.cases.iter().filter(|case| case.verdict.is_failure())
}

/// Whether all its failures are wrong answers, and no hint has shown another cause than their form.
fn may_fail_by_form(result: &ProgramResult) -> bool {
    use HintKind::{NoOutput, OffByOne, Order, Overflow, Precision, Truncated};
    let is_open = |case: &CaseResult| {
        let kind = case.hint.as_ref().map(|hint| hint.kind);
        case.verdict == Verdict::Wa
            && !matches!(kind, Some(NoOutput | OffByOne | Order | Overflow | Precision | Truncated))
    };
    result.verdict == Verdict::Wa && failures(result).all(is_open)
}

/// Each of `singles` with each line that could follow it. A mode is only ever the first of the two.
fn pairs(singles: &[Leniency]) -> Vec<Leniency> {
    let mut pairs = Vec::new();
    for (index, first) in singles.iter().enumerate() {
        let is_new = |second: &Leniency| {
            !second.lines[0].starts_with("mode")
                && singles[..index].iter().all(|earlier| earlier.lines != second.lines)
        };
        pairs.extend(leniencies(&first.problem).into_iter().filter(is_new).map(|second| {
            Leniency {
                lines: [&first.lines[..], &second.lines].concat(),
                may_reject: first.may_reject || second.may_reject,
                problem: second.problem,
            }
        }));
    }
    pairs
}

/// The lines that the problem's spec could take, the mildest first.
fn leniencies(problem: &Problem) -> Vec<Leniency> {
    let mut leniencies = Vec::new();
    if problem.spec.is_none() {
        return leniencies;
    }
    if let Some(now) = problem.check().comparison() {
        let is_exact = matches!(now.mode, Mode::Exact | Mode::Trimmed);
        let is_by_lines = matches!(now.mode, Mode::Lines | Mode::Fields);
        let in_mode = |mode| Comparison { mode, ..now.clone() };
        let without_blanks = Comparison { ignore_blank_lines: true, ..now.clone() };
        let has_letters = now.mode != Mode::Numbers || now.extract.is_some();
        let changes = [
            ("mode = \"lines\"", is_exact.then(|| in_mode(Mode::Lines))),
            ("ignore_blank_lines = true", is_by_lines.then_some(without_blanks)),
            ("mode = \"tokens\"", (is_exact || is_by_lines).then(|| in_mode(Mode::Tokens))),
            (
                "ignore_case = true",
                now.ignoring_case().ok().filter(|_| has_letters && !now.ignore_case),
            ),
        ];
        for (line, new) in changes {
            let Some(new) = new.filter(|new| new != now) else { continue };
            let mut problem = Problem { exact_files: new.mode == Mode::Exact, ..problem.clone() };
            for test in
                problem.cases.iter_mut().map(|it| &mut it.test).chain([&mut problem.template])
            {
                let products = test.expect.products.iter_mut().map(|product| &mut product.check);
                for check in products.chain([&mut test.expect.check]) {
                    if check.comparison() == Some(now) {
                        *check = Check::Compare(new.clone());
                    }
                }
            }
            // Outside `exact` mode the case files are cleaned, and a pattern may match more.
            leniencies.push(Leniency {
                lines: vec![line],
                problem,
                may_reject: is_exact || now.extract.is_some(),
            });
        }
    }
    let (run, expect) = (&problem.template.run, &problem.template.expect);
    let has_terminal =
        run.input_file.is_none() && expect.output_file.is_none() && !problem.is_steered();
    if has_terminal && expect.prompts == Prompts::Compare {
        let mut problem = problem.clone();
        let written = problem.cases.iter().filter(|case| case.test.has_input());
        let lines = AnswerLines::of_files(written.map(|case| case.test.expect.answer.as_ref()));
        for test in problem.cases.iter_mut().map(|it| &mut it.test).chain([&mut problem.template]) {
            (test.expect.prompts, test.expect.answer_lines) = (Prompts::Ignore, lines.clone());
        }
        leniencies.push(Leniency {
            lines: vec!["prompts = \"ignore\""],
            problem,
            may_reject: true,
        });
    }
    leniencies
}
