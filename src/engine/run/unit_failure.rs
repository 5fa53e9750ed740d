//! What a failed unit test shows: its message, its lines and its two values.

use std::collections::HashSet;
use std::path::Path;

use super::exhibits::{diff_of_values, exhibit};
use crate::engine::build::{Tested, shorten_message};
use crate::framework::{
    Diagnostic, Frame, Place, Pruned, Record, Status, Values, signatures, test_text,
};
use crate::language::scan::{Syntax, identifiers, outline};
use crate::model::UnitTest;
use crate::results::{Mismatch, SourceLine};
use crate::text::{list, nearest, shorten};

const MAX_MESSAGE_LINES: usize = 30;
/// How many lines of a test are shown. A longer one loses its start.
const MAX_TEST_LINES: u32 = 24;
const MAX_SUMMARY_CHARS: usize = 200;
/// Longer values are left to the diff.
const MAX_VALUE_CHARS: usize = 60;
const MAX_SIGNATURES: usize = 3;

/// Why a unit test did not pass.
#[derive(Debug, Clone, Default)]
pub struct Failure {
    pub status: Status,
    pub summary: String,
    /// The framework's or the compiler's words.
    pub message: String,
    /// The test's own lines, and then those of a helper in which it failed.
    pub lines: Vec<SourceLine>,
    /// The student's innermost line among the calls that led to the failure.
    pub source: Option<SourceLine>,
    pub mismatch: Option<Mismatch>,
    pub notes: Vec<String>,
    /// Whether the test's own timeout ended it.
    pub is_late: bool,
}

impl Failure {
    /// The failure of a case whose program does not build.
    pub fn of_program(message: &str) -> Self {
        Self::unbuilt("the program does not compile".into(), message)
    }

    fn unbuilt(summary: String, message: &str) -> Self {
        let exhibits = vec![exhibit(
            "The compiler says",
            shorten_message(message).as_bytes(),
            MAX_MESSAGE_LINES,
        )];
        let mismatch = Some(Mismatch { summary: summary.clone(), exhibits, ..Mismatch::default() });
        let (status, message) = (Status::Unbuilt, message.into());
        Self { status, summary, message, mismatch, ..Self::default() }
    }
}

/// One test, and the code that it was run on.
pub struct Evidence<'a> {
    tested: &'a Tested,
    unit: &'a UnitTest,
    syntax: Syntax,
    text: String,
    /// The line on which the test is defined.
    line: Option<u32>,
}

impl<'a> Evidence<'a> {
    pub fn new(tested: &'a Tested, unit: &'a UnitTest) -> Self {
        let (syntax, text) = (Syntax::of(&tested.language), unit.text());
        let line = unit.line.or_else(|| test_text::line_of(syntax, &text, &unit.name));
        Self { tested, unit, syntax, text, line }
    }

    /// The test's lines alone, for a run that ended badly after the test had passed.
    pub fn of_test(&self) -> Failure {
        Failure { status: Status::Passed, lines: self.lines(&[]), ..Failure::default() }
    }

    /// The failure of a test that was taken out of its file, or whose file does not build at all.
    pub fn of_build(&self, pruned: &Pruned) -> Failure {
        let errors = pruned.errors_at(self.line);
        let own = String::from_iter(errors.iter().map(|it| it.text.as_str()));
        let whole = pruned.first_message.as_deref().unwrap_or_default();
        let message = if errors.is_empty() { whole } else { &own };
        let file = self.unit.file.name.display().to_string();
        let frame = |error: &&Diagnostic| {
            let Place { line, column, .. } = error.place.filter(|it| it.file == 0)?;
            Some(Frame { file: file.clone(), line, column })
        };
        let frames = Vec::from_iter(errors.iter().rev().filter_map(frame).take(1));
        // A compiler quotes whole lines, which also name what is not at fault.
        let code = HashSet::<_>::from_iter(self.text.lines().map(str::trim));
        let is_quote = |line: &&str| code.contains(line.trim()) || line.contains(" | ");
        let words = Vec::from_iter(message.lines().filter(|line| !is_quote(line))).join("\n");
        let reason = errors.first().map(|it| format!(": {}", it.reason())).unwrap_or_default();
        let summary = self.lacked(&words).unwrap_or_else(|| {
            shorten(&format!("the test does not compile with your code{reason}"), MAX_SUMMARY_CHARS)
        });
        let notes = self.other_signatures(message).into_iter().take(MAX_SIGNATURES).collect();
        let lines = self.lines(&frames).into_iter().take(1).collect();
        Failure { lines, notes, ..Failure::unbuilt(summary, message) }
    }

    pub fn of_run(&self, record: Record) -> Failure {
        let Record { status, message, values, frames, is_late, .. } = record;
        let lines = self.lines(&frames);
        let source = frames.iter().find_map(|frame| {
            let named = self.tested.sources.iter().filter(|it| is_in(frame, &it.built_as));
            let file = named.min_by_key(|it| it.built_as.as_os_str().len())?;
            SourceLine::at(&file.name, &file.text, frame.line, frame.column)
        });
        let said = shorten(message.trim().lines().next().unwrap_or_default(), MAX_SUMMARY_CHARS);
        let values = values.filter(|it| status == Status::Failed && it.left != it.right);
        let mut mismatch = values.and_then(|it| self.compare(it, &frames)).unwrap_or_default();
        let summary = match status {
            Status::Unfinished => "the program ended in the middle of the test".into(),
            Status::Skipped => "the test was skipped, which earns nothing".into(),
            Status::Absent => "with your code, the test's file has no such test".into(),
            Status::Unbuilt => self.lacked(&message).unwrap_or(said),
            _ if !mismatch.summary.is_empty() => mismatch.summary.clone(),
            _ if said.is_empty() => "the test failed".into(),
            _ => said,
        };
        if !summary.contains(message.trim()) {
            mismatch.exhibits.push(exhibit(
                "Its message",
                message.trim().as_bytes(),
                MAX_MESSAGE_LINES,
            ));
        }
        // The call itself failed, as one with the wrong number of arguments does.
        let is_misfit = status == Status::Crashed && source.is_none();
        let notes = if is_misfit { self.other_signatures(&message) } else { Vec::new() };
        let mismatch = Some(Mismatch { summary: summary.clone(), ..mismatch });
        Failure { status, summary, message, lines, source, mismatch, notes, is_late }
    }

    /// The test up to its failing line, and the helper's lines if the failure was in one.
    fn lines(&self, frames: &[Frame]) -> Vec<SourceLine> {
        let (name, files) = (&self.unit.file.name, &self.unit.beside);
        let block = self.line.map(|line| test_text::block_at(&self.text, line));
        let own = Vec::from_iter(frames.iter().filter(|frame| is_in(frame, name)));
        let inside = own.iter().find(|it| block.as_ref().is_some_and(|all| all.contains(&it.line)));
        // A test that a macro makes, or whose fixture fails, has no call on a line of its own.
        let marked = inside.map(|it| it.line).or(self.line).or(own.last().map(|it| it.line));
        let Some(marked) = marked else { return Vec::new() };
        let statement = test_text::block_at(&self.text, marked);
        let first = block.filter(|it| it.contains(&marked)).map_or(marked, |it| *it.start());
        let first = first.max(marked.saturating_sub(MAX_TEST_LINES / 2));
        let shown = first..=(first + MAX_TEST_LINES - 1).min(*statement.end());
        let test = SourceLine::among(&name.display().to_string(), &self.text, marked, shown);
        let helper = frames.iter().find_map(|frame| {
            let others = files.files.keys();
            Some((frame, [name].into_iter().chain(others).find(|it| is_in(frame, it))?))
        });
        let helper = helper.filter(|(frame, file)| (*file, frame.line) != (name, marked));
        let helper = helper.and_then(|(frame, file)| {
            SourceLine::at(&file.display().to_string(), &files.text(file), frame.line, None)
        });
        test.into_iter().chain(helper).collect()
    }

    /// The two values as a diff, with a summary if they are short or differ in few places.
    fn compare(&self, values: Values, frames: &[Frame]) -> Option<Mismatch> {
        let Values { left, right, left_is_expected } = values;
        let files = &self.unit.beside;
        let by_text = frames.iter().find_map(|frame| {
            let file = files.files.keys().find(|name| is_in(frame, name))?;
            let (text, code) = (files.text(file), &self.unit.signatures);
            Some(test_text::expects_left(self.syntax, &text, frame.line, code))
        });
        let order = left_is_expected.then_some(true).or(by_text.flatten());
        let [first, second] = if order == Some(false) { [right, left] } else { [left, right] };
        let diff = diff_of_values(&first, &second)?;
        let is_short = |text: &String| {
            (1..=MAX_VALUE_CHARS).contains(&text.chars().count()) && !text.contains(['\n', '`'])
        };
        let summary = match (order, is_short(&first) && is_short(&second)) {
            (Some(_), true) => format!("the test gets `{second}`, expected `{first}`"),
            (Some(_), false) => "the test gets another value than it expects".into(),
            (None, true) => format!("`{first}` should equal `{second}`"),
            (None, false) => "two values that should be equal differ".into(),
        };
        let title = if order.is_some() { "Yours" } else { "Right" };
        let other_title = order.is_none().then(|| "Left".into());
        Some(Mismatch { summary, diff: Some((title.into(), diff)), other_title, exhibits: vec![] })
    }

    /// The student's own declarations of the names that the test uses.
    fn declared(&self) -> signatures::Signatures {
        let sources = self.tested.sources.iter().map(|it| it.text.as_str());
        signatures::signatures(self.syntax, sources, &self.tested.with_helpers(self.unit))
    }

    /// A summary, if `message` names what the reference declares and the student's code does not.
    fn lacked(&self, message: &str) -> Option<String> {
        let (named, own) = (HashSet::<_>::from_iter(identifiers(message)), self.declared());
        let wanted = self.unit.signatures.iter().filter(|(name, _)| named.contains(name.as_str()));
        let lacked = wanted.flat_map(|(name, all)| {
            let own = own.get(name).map_or(&[][..], Vec::as_slice);
            all.iter()
                .filter(move |it| own.iter().all(|own| own.owner != it.owner))
                .map(move |it| (name, it))
        });
        let lacked = Vec::from_iter(lacked.take(MAX_SIGNATURES));
        let items = self.tested.sources.iter().flat_map(|it| outline(self.syntax, &it.text));
        let (name, spare) = (lacked.first()?.0, Vec::from_iter(items.map(|it| it.name)));
        let is_private = spare.contains(&&**name) && !own.contains_key(name);
        let spare = spare.into_iter().filter(|it| !self.unit.signatures.contains_key(*it));
        let near = match is_private {
            true => Some(format!(": your `{name}` is private")),
            false => nearest(name, spare).map(|it| format!(", but has `{it}`")),
        };
        let lacked = list(lacked.iter().map(|(_, signature)| signature));
        Some(format!("your code lacks {lacked}{}", near.unwrap_or_default()))
    }

    /// A note for each function in `message` that the student declares otherwise than the reference.
    fn other_signatures(&self, message: &str) -> Vec<String> {
        let (named, own) = (HashSet::<_>::from_iter(identifiers(message)), self.declared());
        let note = |(name, wanted): (&String, &Vec<signatures::Signature>)| {
            let own = own.get(name).filter(|_| named.contains(name.as_str()))?;
            let wanted = wanted.iter().find(|it| it.is_function && !own.contains(it))?;
            let own = own.iter().find(|it| it.owner == wanted.owner)?;
            Some(format!("The test was written for {wanted}, and yours is `{}`.", own.text))
        };
        self.unit.signatures.iter().filter_map(note).collect()
    }
}

fn is_in(frame: &Frame, file: &Path) -> bool {
    !frame.file.is_empty() && file.ends_with(frame.file.trim_start_matches("./"))
}
