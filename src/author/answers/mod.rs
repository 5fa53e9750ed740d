//! Writes a problem's expected outputs from its reference solution.

mod list;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::TempPath;

use crate::call::{CallEnd, Value};
use crate::check::{Comparison, Mode};
use crate::diff::Diff;
use crate::engine::{Engine, Runner, load_test, tools};
use crate::error::{At, Error, Result};
use crate::model::{CallResult, Case, CaseFile, Check, Problem, Test};
use crate::{disk, parallel, text};
use list::Edit;

/// What became of one problem's expected outputs.
#[derive(Default, Serialize)]
pub struct Tally {
    pub problem: String,
    pub written: Vec<String>,
    pub replaced: Vec<String>,
    /// These differ, and were left as they are.
    pub kept: Vec<String>,
    pub unchanged: usize,
    /// The exceptions that were written down, each after its case. A slip in a call gives one too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub raised: Vec<String>,
    /// The path of each file that was replaced or kept, and how it differs.
    #[serde(skip)]
    pub changes: Vec<(String, Diff)>,
    /// About lines of the reference that may be prompts or answers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// What the reference would write in one place.
struct Answer {
    /// The file, as a message names it, and the case if the file has several.
    name: String,
    path: PathBuf,
    /// The difference from what is there, if anything is.
    change: Option<Diff>,
    content: NewContent,
}

enum NewContent {
    /// A whole file is kept beside its place until it is put there.
    File(TempPath),
    InList(Edit),
}

/// Writes the expected outputs that are missing and, with `overwrite`, those that differ.
pub fn write_answers(engine: &Engine, problem: &Problem, overwrite: bool) -> Result<Tally> {
    let mut tally = Tally { problem: problem.id.clone(), ..Tally::default() };
    if problem.is_steered() {
        return Ok(tally);
    }
    let program = engine.builder.oracle(problem.require_reference()?, problem)?;
    let reference = Runner { engine, problem, program: &program };
    let usual = problem.cases.iter().find_map(|case| case.answer_path()?.extension());
    let writer = Writer { reference, extension: usual.unwrap_or("out".as_ref()).as_ref() };
    let cases: Vec<_> = problem.cases.iter().filter(|case| case.test.has_input()).collect();
    let answers = parallel::map(engine.host.options.jobs, &cases, |case| writer.answers(case));
    let (answers, doubts): (Vec<_>, Vec<_>) = answers.into_iter().collect::<Result<_>>()?;
    let doubts =
        cases.iter().zip(&doubts).flat_map(|(case, own)| own.iter().map(|it| (case.label(), it)));
    tally.warnings = tools::Doubt::warnings(&Vec::from_iter(doubts));
    tally.unchanged = answers.iter().filter(|new| new.is_empty()).count();
    let (mut files, mut lists) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for Answer { name, path, change, content } in answers.into_iter().flatten() {
        let is_kept = change.is_some() && !overwrite;
        match content {
            _ if is_kept => {}
            NewContent::File(staged) => files.push((path, staged)),
            NewContent::InList(edit) => {
                tally
                    .raised
                    .extend((edit.key == "raises").then(|| format!("{name} ({})", edit.text)));
                lists.entry(path).or_default().push(edit);
            }
        }
        match change {
            None => tally.written.push(name.clone()),
            Some(_) if is_kept => tally.kept.push(name.clone()),
            Some(_) => tally.replaced.push(name.clone()),
        }
        tally.changes.extend(change.map(|diff| (name, diff)));
    }
    for (path, edits) in lists {
        let (text, real) = (list::edited(&path, &edits)?, path.canonicalize().at("read", &path)?);
        files.push((real.clone(), stage(&real, text.as_bytes()).at("write", &path)?));
    }
    for (path, staged) in files {
        staged.persist(&path).map_err(|failure| failure.error).at("write", &path)?;
    }
    Ok(tally)
}

struct Writer<'a> {
    reference: Runner<'a>,
    /// The extension of a new file.
    extension: &'a Path,
}

impl Writer<'_> {
    /// The case's answers that are missing or differ. It is an error if the reference fails on it.
    fn answers(&self, case: &Case) -> Result<(Vec<Answer>, Vec<tools::Doubt>)> {
        let Runner { engine, problem, .. } = self.reference;
        let mut unanswered = case.clone();
        unanswered.test.expect.answer.take_if(|it| it.path().is_some_and(|path| !path.exists()));
        let (test, _) = load_test(&engine.host.cache, problem, &unanswered)?;
        let failed = |why: Error| {
            let code =
                if case.test.listed.is_some() { ", or give the case its `exit`" } else { "" };
            Error::new(format!("the reference fails on {}", case.label()))
                .cause(why)
                .hint(format!("mend it or the input{code}; nothing was written for {}", problem.id))
        };
        let is_compared = matches!(test.expect.check, Check::Compare(_) | Check::Program(_));
        let is_blank_call = is_compared && case.test.expect.answer.is_none() && test.is_call();
        let (mut answers, mut doubts) = (Vec::new(), Vec::new());
        if is_blank_call || test.expect.call.is_some() {
            let end = tools::call_end(self.reference, &test)?.map_err(failed)?;
            // A function that returns nothing is there for what it prints.
            if is_blank_call && matches!(end, CallEnd::Returned(Value::Null | Value::Undefined)) {
                let output = tools::answer(self.reference, &test)?.map_err(failed)?;
                if !output.is_empty() {
                    return Ok((Vec::from_iter(self.of_output(case, &test, output)?), Vec::new()));
                }
            }
            answers.extend(self.of_call(case, &end)?);
        }
        if is_compared && !is_blank_call {
            let output;
            (output, doubts) = tools::answer_with_doubts(self.reference, &test)?.map_err(failed)?;
            answers.extend(self.of_output(case, &test, output)?);
        }
        Ok((answers, doubts))
    }

    fn of_output(&self, case: &Case, test: &Test, output: Vec<u8>) -> Result<Option<Answer>> {
        let beside = case.test.run.input.path().filter(|_| case.test.listed.is_none());
        let beside = beside.map(|input| input.with_extension(self.extension));
        let file = case.answer_path().map(Path::to_owned).or(beside);
        let mut change = None;
        if let Some(old) = &test.expect.answer {
            // Both are compared as they would be read, so that line ends alone are no change. What an
            // author typed into a list need only be accepted.
            let read_back = self.reference.problem.case_file(output.clone());
            let own = test.expect.check.comparison().filter(|_| file.is_none());
            change = difference(own, old, &read_back)?;
            if change.is_none() {
                return Ok(None);
            }
        }
        let Some(path) = file else {
            let text = String::from_utf8(output).map_err(|_| {
                Error::new(format!("the reference prints what is no text, on {}", case.label()))
                    .hint("give the case a file for that: stdout = { file = \"NAME.bin\" }")
            })?;
            return Ok(in_list(case, "stdout", text, change));
        };
        let content = NewContent::File(stage(&path, &output).at("write", &path)?);
        Ok(Some(Answer { name: text::path(&path), path, change, content }))
    }

    fn of_call(&self, case: &Case, end: &CallEnd) -> Result<Option<Answer>> {
        let notation = &self.reference.harness()?.notation;
        let unusable = |what: String| {
            Error::new(format!("the reference {what}, on {}", case.label()))
                .hint("mend it or the call; `list(…)` makes plain data of many things")
        };
        let (key, text) = match end {
            CallEnd::Returned(value) if value.accepts(value, 0.0) => {
                ("returns", value.written(notation))
            }
            CallEnd::Returned(value) => {
                let value = text::shorten(&value.written(notation), 60);
                return Err(unusable(format!("returns {value}, which is not plain data")));
            }
            CallEnd::Raised(classes) => ("raises", classes[0].clone()),
            CallEnd::Undefined(name) | CallEnd::Unreached(name) => {
                return Err(unusable(format!("does not define `{name}`")));
            }
        };
        let old = match &case.test.expect.call {
            None => return Ok(in_list(case, key, text, None)),
            Some(expected) if expected.is_met_by(end, notation) => return Ok(None),
            Some(CallResult::Returns { value, .. }) => {
                format!("returns {}\n", value.written(notation))
            }
            Some(CallResult::Raises(class)) => format!("raises {class}\n"),
        };
        let [old, new] = [old, format!("{key} {text}\n")].map(|it| CaseFile::Bytes(it.into()));
        let change = difference(None, &old, &new)?;
        Ok(in_list(case, key, text, change))
    }
}

fn in_list(case: &Case, key: &'static str, text: String, change: Option<Diff>) -> Option<Answer> {
    let listed = case.test.listed.as_ref()?;
    let name = format!("{}: {}", text::path(&listed.path), case.name.rsplit('/').next()?);
    let content = NewContent::InList(Edit { index: listed.index, key, text });
    Some(Answer { name, path: listed.path.clone(), change, content })
}

/// How `new` differs from `old`, by this comparison or else in any byte.
fn difference(by: Option<&Comparison>, old: &CaseFile, new: &CaseFile) -> Result<Option<Diff>> {
    let exact = Comparison { mode: Mode::Exact, ..Comparison::default() };
    let examined = by.unwrap_or(&exact).examine(&mut old.open()?, &mut new.open()?);
    Ok(examined.at("read", Path::new("an answer"))?.0.map(|difference| difference.diff))
}

fn stage(path: &Path, content: &[u8]) -> std::io::Result<TempPath> {
    let mut file = disk::temp_file_for(path, disk::DEFAULT_MODE)?;
    file.write_all(content)?;
    file.as_file().sync_data()?;
    Ok(file.into_temp_path())
}
