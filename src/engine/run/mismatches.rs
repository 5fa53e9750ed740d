//! Finds what a run lacks besides a whole text on stdout: a search, stderr, files, a call's value.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::checker::CheckerCall;
use super::exhibits::{SHOWN_LINES, diff_of_values, exhibit};
use super::spool::Spool;
use crate::call::{BROKEN_CALL, CallEnd, Harness, MAX_RECORD_BYTES, RECORD, Value};
use crate::check::Recording;
use crate::engine::Engine;
use crate::engine::host::unreadable_output;
use crate::error::{Error, Result};
use crate::model::{CallResult, Check, Place, Product, Search, Test};
use crate::results::{Exhibit, Mismatch};
use crate::sandbox::{Finished, Limits, Stdin};
use crate::text::{Excerpt, shorten};
use crate::units::show_size;

/// A summary quotes at most this many characters of a text or a value.
const MAX_QUOTED_CHARS: usize = 60;

/// What a run has left behind.
pub struct Remains<'a> {
    pub engine: &'a Engine,
    pub test: &'a Test,
    pub finished: &'a Finished<'a>,
    /// The folder in which the program started.
    pub start_in: &'a Path,
    pub limits: Limits,
}

impl Remains<'_> {
    fn open(&self, name: impl AsRef<Path>) -> Result<Option<File>> {
        self.finished.open(&self.start_in.join(name))
    }

    /// How the test's call ended, if it did.
    pub fn call_end(&self) -> Result<Option<CallEnd>> {
        let Some(file) = self.open(RECORD)? else { return Ok(None) };
        let record = whole(&mut file.take(MAX_RECORD_BYTES + 1))?;
        if record.len() as u64 > MAX_RECORD_BYTES {
            let name = format!("more than {} large", show_size(MAX_RECORD_BYTES));
            return Ok(Some(CallEnd::Returned(Value::Opaque(name))));
        }
        if record == BROKEN_CALL.as_bytes() {
            return Err(
                Error::new("the case's `call` has a syntax error").hint("correct it in cases.toml")
            );
        }
        Ok(CallEnd::parse(&String::from_utf8_lossy(&record)))
    }

    /// The mismatches of the texts. `output` is all of stdout, where the check has kept that.
    pub fn of_texts(&self, output: Option<&Spool>) -> Result<Vec<Mismatch>> {
        let mut found = Vec::new();
        if let (Check::Search(search), Some(output)) = (&self.test.expect.check, output) {
            let output = match output.stdin() {
                Stdin::File(path) => std::fs::read(path).map_err(unreadable_output)?,
                Stdin::Bytes(bytes) => bytes.to_vec(),
                Stdin::Pipe => Vec::new(),
            };
            found.extend(not_found(search, "your output", &output));
        }
        for product in &self.test.expect.products {
            found.extend(match &product.place {
                Place::Stderr => {
                    self.of_product(product, &mut &self.finished.execution.stderr[..])?
                }
                Place::File(name) => match self.open(name)? {
                    Some(file) => self.of_product(product, &mut file.take(self.limits.disk))?,
                    None => Some(plain(format!("the program did not create {}", name.display()))),
                },
            });
        }
        Ok(found)
    }

    fn of_product(&self, product: &Product, text: &mut dyn Read) -> Result<Option<Mismatch>> {
        let (name, answer) = (product.place.name(), product.answer.clone().unwrap_or_default());
        // The failure screen shows stderr in any case.
        let shown = |start: &[u8], bytes| {
            let text = Excerpt::head(start, bytes, SHOWN_LINES);
            (product.place != Place::Stderr)
                .then(|| Exhibit { title: format!("Your {name}"), text })
        };
        Ok(match &product.check {
            Check::Unchecked => None,
            Check::Search(search) => {
                let text = whole(text)?;
                not_found(search, &name, &text).map(|mut mismatch| {
                    mismatch.exhibits.extend(shown(&text, text.len() as u64));
                    mismatch
                })
            }
            Check::Compare(comparison) => {
                let examined = comparison.examine(&mut *answer.open()?, text);
                examined.map_err(unreadable_output)?.0.map(|difference| Mismatch {
                    diff: Some((format!("Your {name}"), difference.diff)),
                    ..plain(format!("in {name}, {}", difference.summary))
                })
            }
            Check::Program(checker) => {
                let mut spool = Spool::new(self.engine.host.cache.scratch());
                let recording = Recording::of(text, &mut spool).map_err(unreadable_output)?;
                let test = &self.test.with_files(self.test.run.input.clone(), Some(answer));
                let ruling = CheckerCall::new(self.engine, checker, test).check(spool.stdin())?;
                let reply = ruling.map_err(|fault| Error::new(fault.cause))?;
                let why = reply.message.unwrap_or_else(|| "the checker rejects it".into());
                (!reply.accepted).then(|| Mismatch {
                    exhibits: Vec::from_iter(shown(&recording.head, recording.bytes)),
                    ..plain(format!("in {name}, {why}"))
                })
            }
        })
    }
}

fn whole(text: &mut dyn Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::copy(text, &mut bytes).map_err(unreadable_output)?;
    Ok(bytes)
}

fn plain(summary: String) -> Mismatch {
    Mismatch { summary, ..Mismatch::default() }
}

fn not_found(search: &Search, name: &str, text: &[u8]) -> Option<Mismatch> {
    if search.is_found_in(text) {
        return None;
    }
    let (verb, wanted) = search.demand();
    let quoted = shorten(&wanted.replace('\n', "\\n"), MAX_QUOTED_CHARS);
    let title = format!("What it must {verb}");
    let in_full = (quoted != wanted).then(|| exhibit(&title, wanted.as_bytes(), SHOWN_LINES));
    let mut summary = format!("{name} does not {verb} `{quoted}`");
    let trimmed: Vec<_> = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).collect();
    if search.is_found_in(&trimmed.join(&b'\n')) {
        summary += ", because a line ends in a space";
    }
    Some(Mismatch { exhibits: Vec::from_iter(in_full), ..plain(summary) })
}

/// How `end` differs from what is `expected` of a call. Any call must come to an end of its own.
pub fn of_call(
    expected: Option<&CallResult>,
    end: Option<&CallEnd>,
    harness: &Harness,
) -> Option<Mismatch> {
    let notation = &harness.notation;
    let quote =
        |value: &Value| format!("`{}`", shorten(&value.written(notation), MAX_QUOTED_CHARS));
    let summary = match (end, expected) {
        (Some(end), Some(expected)) if expected.is_met_by(end, notation) => return None,
        (None, _) => "the program ended before the call returned".to_owned(),
        (Some(CallEnd::Unreached(name)), _) => format!(
            "your file reads input or exits before it defines `{}`; put that code last",
            shorten(name, MAX_QUOTED_CHARS)
        ),
        (Some(CallEnd::Undefined(name)), _) => {
            format!("your file does not define `{}`", shorten(name, MAX_QUOTED_CHARS))
        }
        (Some(CallEnd::Raised(classes)), Some(CallResult::Raises(class))) => {
            format!("the call raises {}, expected {class}", shorten(&classes[0], MAX_QUOTED_CHARS))
        }
        (Some(CallEnd::Raised(classes)), _) => {
            format!("the call raises {}", shorten(&classes[0], MAX_QUOTED_CHARS))
        }
        (Some(CallEnd::Returned(_)), None) => return None,
        (Some(CallEnd::Returned(value)), Some(CallResult::Raises(class))) => {
            format!("the call returns {}, expected it to raise {class}", quote(value))
        }
        (Some(CallEnd::Returned(returned)), Some(CallResult::Returns { value, .. })) => {
            let [value, returned] = [value, returned].map(|it| it.within(notation));
            let diff = diff_of_values(&value.written(notation), &returned.written(notation));
            let diff = diff.map(|diff| (Mismatch::RETURNED.into(), diff));
            let summary =
                format!("the call returns {}, expected {}", quote(&returned), quote(&value));
            return Some(Mismatch { diff, ..plain(summary) });
        }
    };
    Some(plain(summary))
}
