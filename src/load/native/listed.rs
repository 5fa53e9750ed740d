//! Turns each `[[case]]` of a `cases.toml` into a test.

use std::ops::Range;
use std::path::Path;

use toml::Spanned;

use super::given::{Base, Fault, SweptUp, check_size, name_in_workdir};
use super::loader::span;
use crate::call::parse_literal;
use crate::check::Pattern;
use crate::error::Result;
use crate::load::spec::{
    ArgsSpec, CaseSpec, CasesSpec, ContentSpec, ExitSpec, ExitWord, ExpectedSpec, FilesSpec,
};
use crate::load::toml_file::TomlFile;
use crate::model::{
    CallResult, Case, CaseFile, Check, ExitRule, Listing, Place, Product, Search, Start, Test,
};
use crate::submission::SourceFile;
use crate::text;
use crate::units::{KIB, show_size};

/// The sandbox keeps 64 KiB of stderr, so an expected text must be well within that.
const MAX_EXPECTED_STDERR: u64 = 32 * KIB;
/// Linux takes no argument above 128 KiB.
const MAX_COMMAND_BYTES: usize = 100 * KIB as usize;

/// One `cases.toml`, in which faults gather.
pub struct CaseList<'a> {
    pub file: TomlFile,
    path: &'a Path,
    base: Base<'a>,
    /// Whether an expected file may be absent, as it may while `judge answers` writes it.
    allows_missing_answers: bool,
    /// Each comes with the place where its glob is written.
    pub swept_up: Vec<(SweptUp, Range<usize>)>,
}

impl<'a> CaseList<'a> {
    pub fn read(
        path: &'a Path,
        problem: &'a Path,
        allows_missing_answers: bool,
    ) -> Result<(Self, Vec<Spanned<CaseSpec>>)> {
        let file = TomlFile::read(path)?;
        let spec: CasesSpec = file.parse()?;
        let base = Base { problem, folder: path.parent().unwrap_or(path) };
        Ok((Self { file, path, base, allows_missing_answers, swept_up: Vec::new() }, spec.case))
    }

    /// The value, unless it is a fault, which is then recorded at `written`.
    fn checked<T, W>(&mut self, written: &Spanned<W>, value: Result<T, Fault>) -> Option<T> {
        value.map_err(|(message, hint)| self.file.fault(written, &message, &hint)).ok()
    }

    /// The name within its folder of the case at `index`.
    pub fn name(&mut self, index: usize, spec: &CaseSpec) -> String {
        let Some(name) = &spec.name else { return (index + 1).to_string() };
        let text = name.get_ref();
        if text.trim().is_empty() || text.chars().any(|c| c == '/' || text::is_unsafe(c)) {
            self.file.fault(name, "this cannot name a case", "write one line, without a `/`");
        }
        text.clone()
    }

    /// Adds what `spec` says to a case, which has what the case's own files say.
    pub fn apply(&mut self, index: usize, spec: &CaseSpec, Case { test, hidden, .. }: &mut Case) {
        self.check_conflicts(spec, test);
        test.listed = Some(Listing { path: self.path.to_owned(), index });
        test.expect.weight = spec.weight.as_ref().map(|weight| weight.get_ref().0);
        self.invocation(spec, test);
        if let Some(files) = &spec.files {
            let added =
                self.add_files(files, test, *hidden).and_then(|()| check_size(&test.run.files));
            self.checked(files, added);
        }
        self.expectations(spec, test);
    }

    fn check_conflicts(&mut self, spec: &CaseSpec, test: &Test) {
        // A key may name the very file that would have been taken anyway.
        let is_other = |own: Option<&Path>, written: Option<&ContentSpec>| match written {
            Some(ContentSpec::File { file }) => {
                own.is_some_and(|own| self.base.path(file).ok().as_deref() != Some(own))
            }
            _ => own.is_some(),
        };
        let stdout = spec.stdout.as_ref().and_then(|stdout| match stdout.get_ref() {
            ExpectedSpec::Whole(content) => Some(content),
            _ => None,
        });
        let has_input = is_other(test.run.input.path(), spec.stdin.as_ref().map(Spanned::get_ref));
        let has_answer = is_other(test.answer().path(), stdout);
        let (is_interactive, is_call) =
            (test.expect.check.interactor().is_some(), spec.call.is_some());
        let twice = "keep one of the two, or give this case a `name` of its own";
        let by_dialogue = "remove it: the interactor judges the run";
        let conflicts = [
            (span(&spec.stdin), has_input, "this case has an .in file too", twice),
            (span(&spec.stdout), has_answer, "this case has a file of expected output too", twice),
            (span(&spec.args), !test.run.args.is_empty(), "this case has an .args file too", twice),
            (
                span(&spec.args),
                spec.run.is_some(),
                "`run` takes no `args`",
                "write them in the command",
            ),
            (span(&spec.args), is_call, "`call` takes no `args`", "write them in the call"),
            (span(&spec.run), is_call, "this case has a `call` too", "make two cases of it"),
            (span(&spec.exit), is_call, "a call has no exit code", "use `returns` or `raises`"),
            (
                span(&spec.returns),
                !is_call,
                "nothing is called",
                "add one, such as: call = \"f(2)\"",
            ),
            (
                span(&spec.raises),
                !is_call,
                "nothing is called",
                "add one, such as: call = \"f(2)\"",
            ),
            (
                span(&spec.raises),
                spec.returns.is_some(),
                "this call `returns` too",
                "keep one of the two",
            ),
        ];
        let of_output =
            [span(&spec.call), span(&spec.stderr), spec.creates.values().next().map(Spanned::span)];
        let of_output =
            of_output.into_iter().chain([span(&spec.stdout).filter(|_| stdout.is_none())]);
        let interactive =
            of_output.map(|span| (span, is_interactive, "the problem is interactive", by_dialogue));
        for (span, clashes, message, hint) in conflicts.into_iter().chain(interactive) {
            if let Some(span) = span.filter(|_| clashes) {
                self.file.fault_at(span, message, hint);
            }
        }
    }

    fn invocation(&mut self, spec: &CaseSpec, test: &mut Test) {
        let run = &mut test.run;
        if let Some(stdin) = &spec.stdin {
            run.input =
                self.checked(stdin, self.content(stdin.get_ref(), false)).unwrap_or_default();
        }
        if let Some(args) = &spec.args {
            run.args = self.arguments(args);
        }
        for code in [&spec.run, &spec.call].into_iter().flatten() {
            if code.get_ref().trim().is_empty() || !is_argument(code.get_ref()) {
                let limit = show_size(MAX_COMMAND_BYTES as u64);
                self.file.fault(
                    code,
                    "this cannot be run",
                    &format!("write code of up to {limit}"),
                );
            }
        }
        run.start = match (&spec.run, &spec.call) {
            (Some(command), _) => Start::Shell(command.get_ref().clone()),
            (None, Some(call)) => Start::Call(call.get_ref().clone()),
            (None, None) => Start::ByName,
        };
    }

    fn arguments(&mut self, args: &Spanned<ArgsSpec>) -> Vec<String> {
        let words = match args.get_ref() {
            ArgsSpec::Line(line) => shlex::split(line),
            ArgsSpec::Words(words) => Some(words.clone()),
        };
        let words = words.filter(|words| words.iter().all(|it| is_argument(it))).ok_or_else(|| {
            let hint = "quote them as in a shell, close every quote, and put long text in a file";
            ("this is not a list of arguments".into(), hint.into())
        });
        self.checked(args, words).unwrap_or_default()
    }

    fn add_files(
        &mut self,
        written: &Spanned<FilesSpec>,
        test: &mut Test,
        is_hidden: bool,
    ) -> Result<(), Fault> {
        match written.get_ref() {
            FilesSpec::Names(patterns) => {
                for pattern in patterns {
                    let files = self.base.matching(pattern)?;
                    let swept_up = self.base.swept_up(pattern, &files, is_hidden).into_iter();
                    self.swept_up.extend(swept_up.map(|file| (file, written.span())));
                    test.run.files.extend(files);
                }
            }
            FilesSpec::Contents(contents) => {
                for (name, content) in contents {
                    let name = name_in_workdir(name)?;
                    match content {
                        ContentSpec::Text(text) => test.run.texts.push((name, text.clone())),
                        ContentSpec::File { file } => {
                            test.run.files.push(SourceFile { name, path: self.base.file(file)? })
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn expectations(&mut self, spec: &CaseSpec, test: &mut Test) {
        let expect = &mut test.expect;
        if let Some(args) = &spec.checker_args {
            expect.checker_args = self.arguments(args);
            if expect.check.checker().is_none() {
                let hint = "name one under [check] in problem.toml, or remove this key";
                self.file.fault(args, "the problem has no checker", hint);
            }
        }
        let stderr = spec.stderr.iter().map(|written| (Ok(Place::Stderr), written));
        let files =
            spec.creates.iter().map(|(name, it)| (name_in_workdir(name).map(Place::File), it));
        for (place, written) in stderr.chain(files) {
            let product = place.and_then(|place| {
                let (answer, check) = self.expected(written.get_ref(), &expect.check, false)?;
                let size = answer.as_ref().and_then(|it| it.prefix(0).ok()).map(|(_, size)| size);
                if place == Place::Stderr && size > Some(MAX_EXPECTED_STDERR) {
                    let message = format!("this is more than {}", show_size(MAX_EXPECTED_STDERR));
                    return Err((message, "expect a part of stderr, with `contains`".into()));
                }
                Ok(Product { place, answer, check })
            });
            expect.products.extend(self.checked(written, product));
        }
        if let Some(stdout) = &spec.stdout {
            // A faulty expectation still counts as one, so that no second error follows from it.
            let expected = self.checked(
                stdout,
                self.expected(stdout.get_ref(), &expect.check, self.allows_missing_answers),
            );
            (expect.answer, expect.check) =
                expected.unwrap_or((Some(CaseFile::default()), Check::Unchecked));
        }
        expect.exit = match spec.exit.as_ref().map(Spanned::get_ref) {
            None => ExitRule::Success,
            Some(ExitSpec::Code(code)) => ExitRule::Code((*code).into()),
            Some(ExitSpec::Word(ExitWord::Nonzero)) => ExitRule::Nonzero,
            Some(ExitSpec::Word(ExitWord::Any)) => ExitRule::Any,
        };
        if let Some(literal) = &spec.returns {
            let value = parse_literal(literal.get_ref()).map_err(|why| {
                let hint =
                    "write one such as \"[1, 2]\", with text in quotes of its own: \"'abc'\"";
                (format!("this is not a literal: {why}"), hint.into())
            });
            let tolerance = expect.check.comparison().and_then(|it| it.tolerance).unwrap_or(0.0);
            expect.call =
                self.checked(literal, value).map(|value| CallResult::Returns { value, tolerance });
        }
        if let Some(class) = &spec.raises {
            let name = class.get_ref().rsplit('.').next().unwrap_or_default();
            if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
                self.file.fault(class, "this is not a class", "write one such as \"ValueError\"");
            }
            expect.call = Some(CallResult::Raises(name.to_owned()));
        }
    }

    /// The answer and the check of one expectation. A whole text is judged by the `usual` check.
    fn expected(
        &self,
        spec: &ExpectedSpec,
        usual: &Check,
        may_be_absent: bool,
    ) -> Result<(Option<CaseFile>, Check), Fault> {
        let search = match spec {
            ExpectedSpec::Whole(content) => {
                return Ok((Some(self.content(content, may_be_absent)?), usual.clone()));
            }
            ExpectedSpec::Contains { contains } if contains.is_empty() => {
                let hint = "write \"\" in place of the table, to expect an empty text";
                return Err(("every text contains this".into(), hint.into()));
            }
            ExpectedSpec::Contains { contains } => {
                let ignores_case = usual.comparison().is_some_and(|it| it.ignore_case);
                let lines: Vec<_> = contains.split('\n').map(regex::escape).collect();
                let flags = if ignores_case { "(?i)" } else { "" };
                Search {
                    pattern: pattern(&format!("{flags}{}", lines.join(r"\r?\n")))?,
                    text: Some(contains.clone()),
                }
            }
            ExpectedSpec::Regex { regex } => Search { pattern: pattern(regex)?, text: None },
        };
        Ok((None, Check::Search(search)))
    }

    fn content(&self, spec: &ContentSpec, may_be_absent: bool) -> Result<CaseFile, Fault> {
        match spec {
            ContentSpec::Text(text) => Ok(CaseFile::Bytes(text.clone().into())),
            ContentSpec::File { file } if may_be_absent => {
                self.base.path(file).map(CaseFile::OnDisk)
            }
            ContentSpec::File { file } => self.base.file(file).map(CaseFile::OnDisk),
        }
    }
}

fn pattern(written: &str) -> Result<Pattern, Fault> {
    Pattern::try_from(written.to_owned()).map_err(|error| {
        let (message, hint) = error.split_once('\n').unwrap_or_default();
        (message.into(), hint.into())
    })
}

fn is_argument(word: &str) -> bool {
    word.len() <= MAX_COMMAND_BYTES && !word.contains('\0')
}
