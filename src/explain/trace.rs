//! Reads what runtimes and sanitizers write to stderr when a program goes wrong.

use std::path::Path;

use crate::engine::OwnFile;
use crate::results::SourceLine;
use crate::text::shorten;

const MESSAGE_CHARS: usize = 160;
/// How many lines are shown on each side of the one at fault.
const AROUND: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Speaker {
    Python,
    Rust,
    Java,
    Go,
    Node,
    /// `assert`, or an uncaught C++ exception.
    CLibrary,
    AddressSanitizer,
    UndefinedSanitizer,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Trace {
    pub speaker: Speaker,
    pub message: String,
    /// The innermost first.
    places: Vec<Place>,
}

#[derive(Debug, Clone, PartialEq)]
struct Place {
    file: String,
    line: u32,
    column: Option<u32>,
}

impl Trace {
    /// The report of what ended the program.
    pub fn fatal(stderr: &str) -> Option<Self> {
        [address, python, rust, java, go, node, c_library].into_iter().find_map(|read| read(stderr))
    }

    /// UBSan's reports, after each of which the program went on.
    pub fn undefined(stderr: &str) -> impl Iterator<Item = Self> {
        const MARK: &str = ": runtime error: ";
        stderr.match_indices(MARK).map(|(at, _)| {
            let here = stderr[..at].rsplit('\n').next().and_then(Place::of);
            let mut lines = stderr[at + MARK.len()..].lines();
            let message = lines.next().unwrap_or_default();
            let frames = sanitizer_frames(lines.take_while(|line| !line.contains(MARK)));
            Self::new(Speaker::UndefinedSanitizer, message, here.into_iter().chain(frames))
        })
    }

    fn new(speaker: Speaker, message: &str, places: impl IntoIterator<Item = Place>) -> Self {
        let message = shorten(message.trim(), MESSAGE_CHARS);
        Self { speaker, message, places: places.into_iter().collect() }
    }

    pub fn is_stack_overflow(&self) -> bool {
        let mark = match self.speaker {
            Speaker::Python => "RecursionError",
            Speaker::Rust => OVERFLOWED,
            Speaker::Java => "java.lang.StackOverflowError",
            Speaker::Go => "stack overflow",
            Speaker::Node => "RangeError: Maximum call stack size exceeded",
            Speaker::AddressSanitizer => "stack-overflow",
            Speaker::CLibrary | Speaker::UndefinedSanitizer => return false,
        };
        self.message.starts_with(mark)
    }

    /// The innermost line that is the student's own.
    pub fn source(&self, files: &[OwnFile]) -> Option<SourceLine> {
        self.places.iter().find_map(|place| {
            let named = files.iter().filter(|file| self.names(place, &file.built_as));
            place.within(named.max_by_key(|file| file.built_as.as_os_str().len())?)
        })
    }

    fn names(&self, place: &Place, own: &Path) -> bool {
        let said = Path::new(place.file.trim_start_matches("./"));
        match self.speaker {
            Speaker::Java => own.ends_with(said),
            // These name the folder that the program was built in.
            Speaker::Go | Speaker::AddressSanitizer | Speaker::UndefinedSanitizer => {
                said.ends_with(own) && !said.starts_with("/usr") && !said.starts_with("..")
            }
            _ => said == own,
        }
    }
}

impl Place {
    /// From `file:line` or `file:line:column`.
    fn of(text: &str) -> Option<Self> {
        let (rest, last) = text.trim().rsplit_once(':')?;
        let last = last.parse().ok()?;
        Some(
            match rest.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?))) {
                Some((file, line)) => Self { file: file.to_owned(), line, column: Some(last) },
                None => Self { file: rest.to_owned(), line: last, column: None },
            },
        )
    }

    fn within(&self, file: &OwnFile) -> Option<SourceLine> {
        let line = u32::try_from(i64::from(self.line) - file.shift).ok()?;
        let near = (1u32..).zip(file.text.lines()).filter(|(at, _)| at.abs_diff(line) <= AROUND);
        let context: Vec<_> = near.map(|(at, code)| (at, shorten(code, 200))).collect();
        context.iter().any(|(at, _)| *at == line).then(|| SourceLine {
            file: file.name.clone(),
            line,
            column: self.column,
            context,
        })
    }
}

const OVERFLOWED: &str = "has overflowed its stack";

fn python(stderr: &str) -> Option<Trace> {
    let (_, report) = stderr.rsplit_once("Traceback (most recent call last):\n")?;
    let last_frame = report.rfind("  File \"")?;
    let message = report[last_frame..].lines().find(|line| !line.starts_with(' '))?;
    let places = report.lines().rev().filter_map(|line| {
        let (file, rest) = line.strip_prefix("  File \"")?.rsplit_once("\", line ")?;
        Place::of(&format!("{file}:{}", rest.split(',').next()?))
    });
    Some(Trace::new(Speaker::Python, message, places))
}

fn rust(stderr: &str) -> Option<Trace> {
    if stderr.contains(OVERFLOWED) && stderr.contains("fatal runtime error") {
        return Some(Trace::new(Speaker::Rust, OVERFLOWED, None));
    }
    let mut lines = stderr.split_once(" panicked at ")?.1.lines();
    let place = Place::of(lines.next()?.strip_suffix(':')?);
    Some(Trace::new(Speaker::Rust, lines.next()?, place))
}

fn java(stderr: &str) -> Option<Trace> {
    let (_, report) = stderr.split_once("Exception in thread \"")?.1.split_once("\" ")?;
    let report = report.rsplit("\nCaused by: ").next()?;
    let places = report.lines().filter_map(|line| {
        let (method, place) = line.strip_prefix("\tat ")?.strip_suffix(')')?.split_once('(')?;
        // The library's methods come with their module, as in `java.base/java.util.Scanner.next`.
        Place::of(place).filter(|_| !method.contains('/'))
    });
    Some(Trace::new(Speaker::Java, report.lines().next()?, places))
}

fn go(stderr: &str) -> Option<Trace> {
    let (_, running) = stderr.split_once("\ngoroutine ")?;
    let said = |mark| stderr.lines().find_map(|line| line.strip_prefix(mark));
    let message = said("panic: ").or_else(|| said("fatal error: "))?;
    let places = running.lines().zip(running.lines().skip(1)).filter_map(|(function, place)| {
        let place = place.strip_prefix('\t').filter(|_| function.starts_with("main."))?;
        Place::of(place.split(" +0x").next()?.split(" fp=").next()?)
    });
    Some(Trace::new(Speaker::Go, message, places))
}

fn node(stderr: &str) -> Option<Trace> {
    const FRAME: &str = "    at ";
    let (before, _) = stderr.split_once(&format!("\n{FRAME}"))?;
    let is_error = |line: &&str| {
        let name = line.split([':', ' ']).next().unwrap_or_default();
        name.ends_with("Error") || name.ends_with("Exception")
    };
    let message = before.lines().rfind(is_error)?;
    let places = stderr.lines().filter_map(|line| {
        let frame = line.strip_prefix(FRAME)?.trim_end_matches(" {");
        let inner = frame.strip_suffix(')').and_then(|frame| frame.split_once(" ("));
        Place::of(inner.map_or(frame, |(_, place)| place).trim_start_matches("file://"))
    });
    Some(Trace::new(Speaker::Node, message, places))
}

fn c_library(stderr: &str) -> Option<Trace> {
    if let Some((_, report)) = stderr.split_once("terminate called after throwing an instance of '")
    {
        let (name, rest) = report.split_once('\'')?;
        let what = rest.split_once("what():").and_then(|(_, what)| what.lines().next());
        let message = what.map_or(name.to_owned(), |what| format!("{name}: {}", what.trim()));
        return Some(Trace::new(Speaker::CLibrary, &message, None));
    }
    let line =
        stderr.lines().rfind(|line| line.contains(": Assertion ") && line.ends_with(" failed."))?;
    let (before, condition) = line.split_once(": Assertion ")?;
    let condition = condition.trim_end_matches(" failed.").trim_matches(['`', '\'']);
    let place = before.split(": ").find_map(Place::of);
    Some(Trace::new(Speaker::CLibrary, &format!("assertion failed: {condition}"), place))
}

fn address(stderr: &str) -> Option<Trace> {
    let (_, report) = stderr.split_once("ERROR: AddressSanitizer: ")?;
    let kind = report.trim_start_matches("attempting ").split([' ', ':', '\n']).next()?;
    let kind = if report.contains("address points to the zero page") { "null" } else { kind };
    Some(Trace::new(Speaker::AddressSanitizer, kind, sanitizer_frames(report.lines())))
}

/// The first stack among `lines`: later ones tell where memory was allocated or freed.
fn sanitizer_frames<'a>(lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = Place> {
    let is_frame = |line: &&str| line.starts_with("    #");
    lines.skip_while(move |line| !is_frame(line)).take_while(is_frame).filter_map(|line| {
        let path = line.find(" /").or_else(|| line.rfind(' '))?;
        Place::of(&line[path..])
    })
}
