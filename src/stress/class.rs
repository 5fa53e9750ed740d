//! `grade --shrink`: gives each failing program of a class a small input on which it fails.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use super::adhoc::{AdHoc, Trial};
use super::format::{self, Format};
use super::search::{Search, SearchOptions, takes_plain_input};
use crate::engine::{CaseLoader, Engine, Key, OnceMap, ResultStore};
use crate::error::{Error, Result};
use crate::grading::Entry;
use crate::model::{Case, Problem, Start, Test};
use crate::results::{CaseResult, ProgramResult, Shrunk};
use crate::submission::{Match, Program};
use crate::units::KIB;
use crate::verdict::Verdict;
use crate::{parallel, text};

/// For each program, the search may take this long, and shrinking as long again.
const TIME: Duration = Duration::from_secs(3);
const GENERATED_INPUTS: u64 = 200;
const MAX_GENERATED_SIZE: u64 = 100;
/// A larger input is no help to a student, and is not shown.
const MAX_BYTES: u64 = KIB;
/// A hidden input may have this much white space, and still be recognised in a shrunk one.
const MAX_HIDDEN_BYTES: u64 = 4 * MAX_BYTES;
const NAME: &str = "a small input";
const UNVALIDATED: &str =
    " Parts were only taken out, so check that the statement allows the rest.";

/// What all programs for one problem share.
struct Shrinking<'a> {
    engine: &'a Engine,
    problem: &'a Problem,
    cases: CaseLoader<'a>,
    options: SearchOptions,
    /// The content of the cases, and the builds of the author's programs.
    key: Key,
    /// The words of each small hidden input, since a search may come upon one by chance.
    hidden: HashSet<String>,
    min_tokens: usize,
    found: OnceMap<String, Result<Option<Shrunk>>>,
}

/// A case that a program fails, from which shrinking may start.
#[derive(Debug, Clone, Copy, Hash)]
struct FailedCase {
    index: usize,
    input_bytes: u64,
}

/// Sets `shrunk` in the `results` of `entries`, and returns warnings on what could not be done.
/// `on_program` is told how many programs there are, each time that one is done.
pub fn shrink_failures(
    engine: &Engine,
    entries: &[Entry<'_>],
    results: &mut [ProgramResult],
    reveal: bool,
    on_program: &(dyn Fn(usize) + Sync),
) -> Vec<String> {
    let has_failed = |it: &ProgramResult| it.score.is_some() && it.failures().next().is_some();
    let failing: Vec<_> = (0..results.len()).filter(|&index| has_failed(&results[index])).collect();
    let problems = OnceMap::default();
    let found = parallel::map(engine.host.options.jobs, &failing, |&index| {
        let (problem, result) = (entries[index].problem, &results[index]);
        let open = || Shrinking::new(engine, problem, reveal).map(Arc::new);
        let found = problems.get(&problem.id, open).and_then(|it| it.find_once(result));
        on_program(failing.len());
        found
    });
    let mut warnings = BTreeSet::new();
    for (index, found) in failing.into_iter().zip(found) {
        let (problem, result) = (entries[index].problem, &mut results[index]);
        let why = match found {
            Ok(Some(mut shrunk)) => {
                let given = result.shown_failure().and_then(|case| case.hint.as_ref());
                shrunk.failure.hint.take_if(|hint| Some(&*hint) == given);
                result.shrunk = Some(Box::new(shrunk));
                continue;
            }
            Ok(None) if problem.generator.is_some() => continue,
            Ok(None) => "it has no generator, and they fail no small visible case".into(),
            Err(error) => error.to_string(),
        };
        warnings
            .insert(format!("--shrink found no input for some programs of {}: {why}", problem.id));
    }
    warnings.into_iter().collect()
}

impl<'a> Shrinking<'a> {
    fn new(engine: &'a Engine, problem: &'a Problem, reveal: bool) -> Result<Self> {
        if !problem.cases.iter().any(|case| is_shrinkable(&case.test)) {
            return Err(Error::new("its cases are not just an input and an expected output"));
        }
        let mut key = Key::new("shrunk").value(reveal);
        if !problem.is_steered() {
            key = key.value(&engine.builder.oracle(problem.require_reference()?, problem)?.key);
        }
        for tool in problem.validators.iter().chain(&problem.generator) {
            key = key.value((&tool.path, &engine.builder.tool(tool)?.key));
        }
        let cases = CaseLoader::new(&engine.host.cache, problem);
        let (mut hidden, mut visible) = (HashSet::new(), Vec::new());
        for (index, case) in problem.cases.iter().enumerate() {
            let (test, digest) = cases.get(index)?;
            key = key.value((&case.name, case.hidden, digest, &test.validator_args));
            match words(test, MAX_HIDDEN_BYTES) {
                Some(words) if case.hidden => _ = hidden.insert(words),
                words => visible.extend(words.filter(|_| is_shrinkable(test))),
            }
        }
        hidden.retain(|words| !visible.contains(words));
        let tokens = visible.iter().map(|words| words.split_whitespace().count());
        let min_tokens = format::min_tokens(&Vec::from_iter(tokens));
        let options = SearchOptions {
            seed: 1,
            inputs: GENERATED_INPUTS,
            max_size: MAX_GENERATED_SIZE,
            time: TIME,
            reveal,
        };
        Ok(Self {
            engine,
            problem,
            cases,
            options,
            key,
            hidden,
            min_tokens,
            found: OnceMap::default(),
        })
    }

    /// Equal programs share one search, and so do later gradings.
    fn find_once(&self, result: &ProgramResult) -> Result<Option<Shrunk>> {
        let Self { engine: engine @ Engine { host, builder, .. }, problem, .. } = self;
        let Some(program) = &result.judged else { return Ok(None) };
        let start = self.smallest_failed_case(result);
        let language = result.language.as_ref().and_then(|id| problem.known_languages.get(id));
        let store =
            ResultStore::open(engine, &self.cases, &builder.recipe(program, problem)?, language)?;
        let Some(key) = store.key() else { return self.find(program, start) };
        let key = self.key.clone().value((key, start)).finish();
        self.found.get(key.clone(), || {
            if let Some(found) = host.cache.get(&key).filter(|_| host.options.reuse_results) {
                return Ok(found);
            }
            let found = self.find(program, start)?;
            // The deadline may have cut the search short.
            host.sandbox.check_deadline()?;
            host.cache.put(&key, &found);
            Ok(found)
        })
    }

    /// A hidden case counts only if it may be shown.
    fn smallest_failed_case(&self, result: &ProgramResult) -> Option<FailedCase> {
        let failed: HashSet<_> = result.failures().map(|case| &case.name).collect();
        let sized = self.problem.cases.iter().enumerate().filter_map(|(index, case)| {
            let is_usable = failed.contains(&case.name) && (!case.hidden || self.options.reveal);
            let (test, _) =
                self.cases.get(index).ok().filter(|it| is_usable && is_shrinkable(it.0))?;
            Some((case.hidden, test.run.input.prefix(0).ok()?.1, index))
        });
        sized.min().map(|(_, input_bytes, index)| FailedCase { index, input_bytes })
    }

    fn find(&self, program: &Program, start: Option<FailedCase>) -> Result<Option<Shrunk>> {
        let Self { engine, problem, options, .. } = self;
        let entry = Entry::new(problem, Match::Found(program.clone()));
        let Ok(adhoc) = AdHoc::new(engine, &entry)? else { return Ok(None) };
        let mut search = Search::new(&adhoc, options, &|_| ());
        let Some((mut trial, case)) = self.first_failure(&adhoc, &mut search, start)? else {
            return Ok(None);
        };
        let may_show = |it: &Trial| self.may_show(it);
        let (original, _) = trial.test.run.input.prefix(u64::MAX)?;
        let original = String::from_utf8_lossy(&original);
        if !problem.validators.is_empty() {
            trial = search.shrunk(trial, &may_show)?;
        } else if let Some(format) = Format::of(&adhoc, &trial.test, &original, self.min_tokens) {
            let is_legal = |it: &Trial| {
                it.test.run.input.text(u64::MAX).is_some_and(|text| format.allows(&it.test, &text))
            };
            trial = search.shrunk(trial, &|it| may_show(it) && is_legal(it))?;
        }
        let Some(input) = trial.test.run.input.text(MAX_BYTES) else { return Ok(None) };

        let is_smaller = input != original;
        let mut note = match case {
            Some(case) if is_smaller => {
                format!("This input was shrunk from the case {}.", case.name)
            }
            Some(case) => format!("This is the input of the case {}.", case.name),
            None => "This input was made for your program, and counts towards no score.".to_owned(),
        };
        note.extend((is_smaller && problem.validators.is_empty()).then_some(UNVALIDATED));
        let hidden = case.is_some_and(|case| case.hidden);
        let failure = CaseResult { hidden, ..evidence(&adhoc, &trial, &input, note)? };
        Ok(Some(Shrunk {
            input,
            from_case: case.map(|case| case.name.clone()),
            is_smaller,
            failure,
        }))
    }

    /// A failed run to shrink, with the case that it is of, unless its input was generated.
    fn first_failure(
        &self,
        adhoc: &AdHoc<'_>,
        search: &mut Search<'_>,
        start: Option<FailedCase>,
    ) -> Result<Option<(Trial, Option<&Case>)>> {
        // Generated inputs begin small, which is quicker than to shrink a large case.
        if let Some(generator) = &self.problem.generator
            && start.is_none_or(|case| case.input_bytes > MAX_BYTES)
            && takes_plain_input(self.problem)
            && let Some((trial, _)) = search.generated_inputs(generator, &|it| self.may_show(it))?
        {
            return Ok(Some((trial, None)));
        }
        let Some(FailedCase { index, .. }) = start else { return Ok(None) };
        let trial = adhoc.attempt(self.cases.get(index)?.0.clone())??;
        let fails = trial.attempt.verdict().is_failure();
        Ok(fails.then_some((trial, Some(&self.problem.cases[index]))))
    }

    /// Whether the run is to be trusted, and its input is no hidden case's.
    fn may_show(&self, trial: &Trial) -> bool {
        let words = words(&trial.test, MAX_HIDDEN_BYTES);
        !trial.attempt.was_disturbed() && words.is_none_or(|words| !self.hidden.contains(&words))
    }
}

/// The run with its whole input. It has no hint on its output, as one may fit by chance.
fn evidence(adhoc: &AdHoc<'_>, trial: &Trial, input: &str, note: String) -> Result<CaseResult> {
    let mut case = match trial.attempt.verdict() {
        Verdict::Re => adhoc.case(trial, NAME, None)?,
        _ => trial.attempt.result(NAME, &trial.test)?,
    };
    case.judge_message = None;
    if let Some(detail) = &mut case.detail {
        let lines = input.lines().map(str::to_owned).collect();
        detail.input =
            text::Excerpt { lines, bytes: input.len() as u64, ..Default::default() }.into();
        detail.notes.push(note);
        let is_open = !input.is_empty() && !input.ends_with('\n');
        detail.notes.extend(is_open.then(|| "This input's last line has no line end.".into()));
    }
    Ok(case)
}

/// Whether the reference can say what is expected for another input in the place of this one.
fn is_shrinkable(test: &Test) -> bool {
    test.has_input() && test.expect.is_just_answer() && !matches!(test.run.start, Start::Call(_))
}

/// The test's input with one space for each gap, if that is text of at most `max_bytes`.
fn words(test: &Test, max_bytes: u64) -> Option<String> {
    Some(test.run.input.text(max_bytes)?.split_whitespace().collect::<Vec<_>>().join(" "))
}
