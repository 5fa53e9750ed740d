//! Groups the programs of a class that fail in the same way, from their results alone.
//!
//! Each program is in one group at most: the first of those in [`groups`] that it fits.

mod compile_error;
mod failure;
mod gist;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::{FailingAlike, FailingProgram, Hint, HintKind, ProgramResult};
use crate::text::natural_order;
use crate::verdict::Verdict;
use compile_error::FirstError;
use gist::gist;

type Programs<'a> = Vec<&'a ProgramResult>;

/// The groups, those with the most students first.
pub fn groups(results: &[ProgramResult]) -> Vec<FailingAlike> {
    let judged = results.iter().filter(|it| it.student.is_some() && it.verdict != Verdict::Je);
    let (unbuilt, mut rest): (Programs, Programs) = judged.partition(|it| it.is_unbuilt());
    rest.retain(|it| it.failures().next().is_some());
    let mut groups = by_first_error(unbuilt);

    let habit = |it| mistake(it).filter(|&(kind, _)| is_habit(kind));
    let spans_problems = |set: &Programs| set.iter().any(|it| it.problem != set[0].problem);
    let hinted = |set: &Programs| group(set, hint_of(set[0]).map_or("", |it| predicate(it.kind)));
    groups.extend(take_sets(&mut rest, habit, spans_problems).iter().map(hinted));
    let same_hint = |it| Some((failed_cases(it), mistake(it)?));
    groups.extend(take_sets(&mut rest, same_hint, |_| true).iter().map(hinted));

    let line_for_line = failure::line_for_line_problems(results);
    let describe = |it: &ProgramResult| failure::describe(it, line_for_line.contains(&*it.problem));
    let sets = take_sets(&mut rest, |it| Some((failed_cases(it), describe(it)?)), |_| true);
    groups.extend(sets.iter().map(|set| group(set, &describe(set[0]).unwrap_or_default())));

    // To fail every case is no sign of a shared mistake.
    let passes_some = |it: &ProgramResult| it.cases.iter().any(|case| case.verdict == Verdict::Ac);
    let sets = take_sets(&mut rest, |it| passes_some(it).then(|| failed_cases(it)), |_| true);
    groups.extend(sets.iter().map(|set| group(set, "fail the same cases, each in another way")));

    groups.sort_by_cached_key(|group| Reverse((group.students(), group.programs.len())));
    groups
}

fn by_first_error(programs: Programs) -> Vec<FailingAlike> {
    let mut sets: Vec<(Programs, Vec<FirstError>)> = Vec::new();
    let kind = |it: &ProgramResult| hint_of(it).map(|hint| hint.kind);
    for program in programs {
        let error = FirstError::of(program);
        let fits = |(set, errors): &(Programs, Vec<FirstError>)| {
            kind(set[0]) == kind(program) && errors[0].is_like(&error)
        };
        let index = sets.iter().position(fits).unwrap_or(sets.len());
        sets.resize_with(sets.len().max(index + 1), Default::default);
        sets[index].0.push(program);
        sets[index].1.push(error);
    }
    let summarise = |(set, errors): &(Programs, Vec<FirstError>)| {
        let usual = commonest(errors.iter().map(|error| error.text)).unwrap_or_default();
        let like = if errors.iter().all(|it| it.text == usual) {
            "the compile error"
        } else {
            "a compile error like"
        };
        // A compiler's backticks would end the quotation.
        group(set, &format!("get {like} `{}`", usual.replace('`', "'")))
    };
    sets.iter().filter(|(set, _)| is_shared(set)).map(summarise).collect()
}

/// Takes out of `programs` each set with the same key that is shared and `is_wanted`.
fn take_sets<'a, K: Eq + Hash>(
    programs: &mut Programs<'a>,
    key: impl Fn(&'a ProgramResult) -> Option<K>,
    is_wanted: impl Fn(&Programs) -> bool,
) -> Vec<Programs<'a>> {
    let (mut sets, mut indices) = (Vec::<Programs>::new(), HashMap::new());
    for (key, program) in programs.iter().filter_map(|&it| Some((key(it)?, it))) {
        let index = *indices.entry(key).or_insert(sets.len());
        sets.resize_with(indices.len(), Vec::new);
        sets[index].push(program);
    }
    sets.retain(|set| is_shared(set) && is_wanted(set));
    let taken: HashSet<_> = sets.iter().flatten().map(|it| (&it.student, &it.problem)).collect();
    programs.retain(|it| !taken.contains(&(&it.student, &it.problem)));
    sets
}

fn is_shared(set: &Programs) -> bool {
    set.iter().any(|it| it.student != set[0].student)
}

fn group(set: &Programs, summary: &str) -> FailingAlike {
    let member = |it: &&ProgramResult| FailingProgram {
        student: it.student.clone().unwrap_or_default(),
        problem: it.problem.clone(),
        cases: it.failures().map(|case| case.name.clone()).collect(),
    };
    let mut programs: Vec<_> = set.iter().map(member).collect();
    programs.sort_by(|a, b| natural_order(&a.problem, &b.problem).then(a.cases.cmp(&b.cases)));
    let hints: Vec<_> = set.iter().map(|it| hint_of(it)).collect::<Option<_>>().unwrap_or_default();
    let usual = commonest(hints.iter().map(|hint| hint.text.as_str()));
    let hint = hints.iter().find(|hint| Some(hint.text.as_str()) == usual);
    let hint = hint.filter(|hint| hints.iter().all(|it| it.kind == hint.kind)).copied().cloned();
    FailingAlike { summary: summary.to_owned(), hint, programs }
}

/// Of several that are equally common, one of middle length.
fn commonest<'a>(texts: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut texts: Vec<_> = texts.collect();
    texts.sort_unstable_by_key(|&text| (text.len(), text));
    let mut runs: Vec<_> = texts.chunk_by(PartialEq::eq).collect();
    let most = runs.iter().map(|run| run.len()).max()?;
    runs.retain(|run| run.len() == most);
    Some(runs[runs.len() / 2][0])
}

fn failed_cases(result: &ProgramResult) -> (&str, Vec<(&str, Verdict)>) {
    (&result.problem, result.failures().map(|case| (case.name.as_str(), case.verdict)).collect())
}

/// The main hint that the student was given.
fn hint_of(result: &ProgramResult) -> Option<&Hint> {
    result.shown_failure().and_then(|case| case.hint.as_ref()).or(result.hint.as_ref())
}

/// What a hint says, without the names and values that are the program's or the problem's own.
fn mistake(result: &ProgramResult) -> Option<(HintKind, String)> {
    let Hint { kind, text } = hint_of(result)?;
    // What a crash's hint quotes is the error itself.
    let text = if *kind == HintKind::Crash { &text.replace('`', "") } else { text };
    let first_sentence = gist(text).split(". ").next().map(str::to_owned);
    // These have one remedy, wherever the text was found.
    let is_one = matches!(kind, HintKind::Prompt | HintKind::DebugOutput | HintKind::Wording);
    Some((*kind, first_sentence.filter(|_| !is_one).unwrap_or_default()))
}

/// Whether this is the same mistake in any problem. A crash or a wrong order is only a symptom.
fn is_habit(kind: HintKind) -> bool {
    use HintKind::{Crash, NoOutput, OffByOne, Order, TooSlow, Truncated};
    !matches!(kind, Crash | NoOutput | OffByOne | Order | TooSlow | Truncated)
}

fn predicate(kind: HintKind) -> &'static str {
    match kind {
        HintKind::Prompt => "print a prompt or a label with their answers",
        HintKind::DebugOutput => "print extra lines",
        HintKind::Whitespace => "get only the spacing wrong",
        HintKind::LetterCase => "mix up capital and small letters",
        HintKind::Order => "print the right lines in the wrong order",
        HintKind::NoOutput => "print no answer",
        HintKind::Truncated => "stop printing too early",
        HintKind::Precision => "print numbers with the wrong precision",
        HintKind::Overflow => "overflow an integer",
        HintKind::OffByOne => "are off by one",
        HintKind::StackOverflow => "overflow the stack",
        HintKind::Crash => "crash in the same way",
        HintKind::ExitCode => "exit with a code other than 0",
        HintKind::Idle => "wait until the time is up",
        HintKind::Wording => "have a slip in the fixed text",
        HintKind::NoReturn => "do not return their answer",
        HintKind::UnreadInput => "leave part of the input unread",
        HintKind::Uninitialised => "use a variable that was never set",
        HintKind::EndlessLoop => "are stuck in a loop",
        HintKind::TooSlow => "are too slow",
        HintKind::Portability => "rely on another compiler or judge",
    }
}
