//! Finds, from a run's samples, the student's line and loops in which it was busy.

use std::cmp::Reverse;

use crate::engine::StudentFile;
use crate::language::Language;
use crate::language::sampler::Profile;
use crate::language::scan::{Loop, LoopKind, Syntax, code_tokens, loops};
use crate::language::trace::Location;
use crate::results::SourceLine;

/// A line that one stack holds this often is a recursive call.
const RECURSIVE_CALLS: usize = 3;

/// Of a short run, this many samples count, even if that is more than the later half.
const MIN_SAMPLES: usize = 8;

/// A line, by the index of its file.
type Line = (usize, u32);

/// A student's sources, with their loops.
pub struct Sources {
    files: Vec<(StudentFile, Vec<Loop>)>,
    syntax: Syntax,
}

/// Where a program was busy.
pub struct Place {
    /// The innermost line of the student's that most samples show.
    pub line: SourceLine,
    /// The first line and the kind of each loop that it stayed in, the innermost first.
    pub loops: Vec<(SourceLine, LoopKind)>,
    /// The line that calls itself, if there is one.
    pub recursion: Option<SourceLine>,
    /// Whether the loops are of a kind that ends, or else one that would soon end if it could.
    pub outlook: Option<Outlook>,
}

/// A place as a hint gives it.
pub struct Pointer {
    /// Such as `in the loop at line 3 of a.c`.
    pub words: String,
    /// The line to show.
    pub line: SourceLine,
}

impl Pointer {
    /// Points at `line` with the words that `lead` up to its number, such as `at`.
    pub fn to(lead: &str, line: SourceLine) -> Self {
        Self { words: format!("{lead} {}", line.in_words()), line }
    }

    fn followed_by(self, more: &str) -> Self {
        Self { words: self.words + more, ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outlook {
    /// Each loop goes through a range or a collection, as a `for` does in Python and Rust.
    Finite,
    /// The one loop takes a number's digits, so no size of that number makes it slow.
    Short,
}

impl Sources {
    pub fn new(files: Vec<StudentFile>, language: &Language) -> Self {
        let with_loops = |file: StudentFile| {
            let loops = loops(Syntax::of(language), &file.text);
            (file, loops)
        };
        Self { files: files.into_iter().map(with_loops).collect(), syntax: Syntax::of(language) }
    }

    /// The place that the later half of the samples shows, unless most lie outside the student's code.
    pub fn place(&self, profile: &Profile) -> Option<Place> {
        let own = |stack: &Vec<Location>| {
            Vec::from_iter(stack.iter().filter_map(|it| self.own_line(profile, it)))
        };
        if let Some(line) =
            profile.repeating_loop.as_ref().and_then(|it| self.own_line(profile, it))
        {
            let line = self.source(line)?;
            return Some(Place {
                loops: vec![(line.clone(), LoopKind::While)],
                line,
                recursion: None,
                outlook: None,
            });
        }
        let count = profile.samples.len();
        let later = &profile.samples[(count / 2).min(count.saturating_sub(MIN_SAMPLES))..];
        let stacks = Vec::from_iter(later.iter().map(own).filter(|it| !it.is_empty()));
        if 2 * stacks.len() < later.len() {
            return None;
        }
        // The time of returning from a function falls on its closing brace, which says nothing.
        let innermost = stacks.iter().map(|stack| stack[0]);
        let has_words = |&(file, line): &Line| {
            let text = self.files[file].0.text.lines().nth(line as usize - 1);
            text.is_some_and(|it| it.contains(char::is_alphanumeric))
        };
        let telling = Vec::from_iter(innermost.clone().filter(has_words));
        let line = most_common(telling.into_iter()).or_else(|| most_common(innermost))?;
        let stack = stacks.iter().rfind(|stack| stack[0] == line)?;
        let calls = |line: &Line| stack.iter().filter(|it| *it == line).count();
        let recursion =
            most_common(stack.iter().copied()).filter(|it| calls(it) >= RECURSIVE_CALLS);
        let (line, loops) = (self.source(line)?, self.loops_stayed_in(&stacks));
        let (recursion, outlook) =
            (recursion.and_then(|it| self.source(it)), self.outlook(&line, &loops));
        Some(Place { line, loops, recursion, outlook })
    }

    /// The loops that hold every sample which is in a loop, provided that most samples are.
    fn loops_stayed_in(&self, stacks: &[Vec<Line>]) -> Vec<(SourceLine, LoopKind)> {
        // An optimiser gives a few instructions of a loop the number of a line outside it.
        let mut nests = Vec::from_iter(stacks.iter().map(|it| self.loops_around(it)));
        nests.retain(|nest| !nest.is_empty());
        let last = nests.last().filter(|_| 2 * nests.len() > stacks.len()).into_iter().flatten();
        let shared = last.filter(|it| nests.iter().all(|nest| nest.contains(it)));
        shared.filter_map(|&(line, kind)| Some((self.source(line)?, kind))).collect()
    }

    fn outlook(&self, line: &SourceLine, loops: &[(SourceLine, LoopKind)]) -> Option<Outlook> {
        let by_ten = |text: &str| {
            let words = code_tokens(self.syntax, text);
            words.windows(2).any(|it| matches!(it, ["/" | "%", "10"]))
                || words.windows(3).any(|it| it == ["/", "=", "10"])
        };
        match loops {
            [(only, LoopKind::While)] if self.loop_around(line, by_ten).as_ref() == Some(only) => {
                Some(Outlook::Short)
            }
            [_, ..] if loops.iter().all(|(_, kind)| *kind == LoopKind::For) => {
                matches!(self.syntax, Syntax::Python | Syntax::Rust).then_some(Outlook::Finite)
            }
            _ => None,
        }
    }

    /// The first line of the innermost loop around `line` whose text satisfies `is_wanted`.
    pub fn loop_around(
        &self,
        line: &SourceLine,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Option<SourceLine> {
        let index = self.files.iter().position(|(file, _)| file.name == line.file)?;
        let (file, loops) = &self.files[index];
        let has_it = |it: &Loop| {
            (1..).zip(file.text.lines()).any(|(at, text)| it.lines.contains(&at) && is_wanted(text))
        };
        let found = loops.iter().rfind(|it| it.lines.contains(&line.line) && has_it(it))?;
        self.source((index, *found.lines.start()))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(file, _)| file.text.as_str())
    }

    fn own_line(&self, profile: &Profile, location: &Location) -> Option<Line> {
        let in_file = |(index, (file, _)): (usize, &(StudentFile, _))| {
            let line = file.own_line(location.line)?;
            let is_own = profile.refers_to(location, &file.built_as)
                && (1..=file.text.lines().count()).contains(&(line as usize));
            is_own.then_some((index, line))
        };
        let found = self.files.iter().enumerate().filter_map(in_file);
        found.max_by_key(|(index, _)| self.files[*index].0.built_as.as_os_str().len())
    }

    /// Each loop that holds a line of `stack`, the innermost first.
    fn loops_around(&self, stack: &[Line]) -> Vec<(Line, LoopKind)> {
        let mut found = Vec::new();
        for &(file, line) in stack {
            for around in self.files[file].1.iter().rev().filter(|it| it.lines.contains(&line)) {
                let around = ((file, *around.lines.start()), around.kind);
                found.extend((!found.contains(&around)).then_some(around));
            }
        }
        found
    }

    fn source(&self, (file, line): Line) -> Option<SourceLine> {
        let (file, _) = &self.files[file];
        SourceLine::at(&file.name, &file.text, line, None)
    }
}

/// Of equally common lines, the first is taken.
fn most_common(lines: impl Iterator<Item = Line> + Clone) -> Option<Line> {
    lines.clone().min_by_key(|line| Reverse(lines.clone().filter(|it| it == line).count()))
}

impl Place {
    /// The loop that is the likeliest not to end, and the next likeliest.
    fn suspects(&self) -> Option<(&(SourceLine, LoopKind), Option<&SourceLine>)> {
        Some(match &self.loops[..] {
            [] => return None,
            [(inner, LoopKind::For), .., outer @ (_, LoopKind::Forever)] => (outer, Some(inner)),
            [inner, outer @ ..] => (inner, outer.first().map(|(line, _)| line)),
        })
    }

    pub fn suspect_kind(&self) -> Option<LoopKind> {
        self.suspects().map(|((_, kind), _)| *kind)
    }

    /// Where a program is that seems stuck.
    pub fn as_stuck(&self) -> Pointer {
        let Some(((line, _), other)) = self.suspects() else { return self.as_slow() };
        let other = other
            .filter(|it| *it != line)
            .map(|it| format!(" (or the one at {})", beside(it, line)));
        Pointer::to("in the loop at", line.clone()).followed_by(&other.unwrap_or_default())
    }

    /// The same for one that seems slow.
    pub fn as_slow(&self) -> Pointer {
        let line = &self.line;
        let around = match (&self.recursion, self.loops.iter().find(|(it, _)| it != line)) {
            (Some(_), _) => ", in a recursion".into(),
            (None, Some((around, _))) => format!(", inside the loop at {}", beside(around, line)),
            (None, None) => String::new(),
        };
        Pointer::to("at", line.clone()).followed_by(&around)
    }
}

/// The name of `line` in a sentence that has named `first`.
fn beside(line: &SourceLine, first: &SourceLine) -> String {
    if line.file == first.file { format!("line {}", line.line) } else { line.in_words() }
}
