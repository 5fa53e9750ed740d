//! Standard output, standard error and the exit code. A reader that has gone away is no error.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::Serialize;
use unicode_width::UnicodeWidthChar;

use crate::error::{self, Error, Result};
use crate::report::plain;
use crate::report::terminal::{Page, Screen, Styled, style};
use crate::text;

const MAX_ERRORS: usize = 20;

/// What a command came to, as its exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Success = 0,
    Failure = 1,
    /// A usage error, a spec error or a `JE`: nothing can be said of the student's work.
    Fault = 2,
}

impl Outcome {
    pub fn success_if(condition: bool) -> Self {
        if condition { Self::Success } else { Self::Failure }
    }
}

pub fn set_color(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
        clap::ColorChoice::Always => anstream::ColorChoice::Always,
        clap::ColorChoice::Never => anstream::ColorChoice::Never,
    }
    .write_global();
}

/// The size of the terminal; without one, that of a page of a log.
pub fn screen() -> Screen {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let terminal = || Some(rustix::termios::tcgetwinsize(io::stdout()).ok()?.ws_col);
    let width = asked.or_else(terminal).filter(|&width| width > 0);
    Screen { width: width.map_or(100, usize::from) }
}

pub fn page() -> Page {
    screen().page()
}

/// The `run` command with these arguments, as this user types it. A handout's launcher is not on PATH.
pub fn run_command(arguments: impl IntoIterator<Item = String>) -> String {
    let start = match std::env::var("JUDGE_LAUNCHER") {
        Ok(launcher) => text::shell_words(["sh", &launcher]),
        Err(_) => "judge".to_owned(),
    };
    format!("{start} run {}", text::shell_words(arguments))
}

pub fn is_github_actions() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// A screen in which no line is a command to GitHub's runner. Each text in it was made safe by
/// itself, but wrapping and joining them makes new lines.
pub fn disarm(screen: &str) -> Cow<'_, str> {
    if !is_github_actions() {
        return screen.into();
    }
    let disarm = |line: &str| {
        // The runner's comparisons may pass over characters that have no width.
        let seen: String = plain::strip(line).chars().filter(|c| c.width() != Some(0)).collect();
        let is_command = seen.trim_start().starts_with("::") || seen.contains("##[");
        if is_command { text::safe(&seen).into_owned() } else { line.to_owned() }
    };
    screen.split('\n').map(disarm).collect::<Vec<_>>().join("\n").into()
}

/// Prints text that a [`Screen`] made.
pub fn print(text: &str) -> Result<()> {
    print_commands(&disarm(text))
}

/// Prints a log that holds our own commands to a CI runner.
pub fn print_commands(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    checked(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

pub fn print_json(document: &impl Serialize) -> Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    checked(crate::report::json::write(&mut stdout, document).and_then(|()| stdout.flush()))
}

fn checked(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new("cannot write to standard output").cause(error))
        }
        _ => Ok(()),
    }
}

/// Prints to stderr text that a [`Screen`] made.
pub fn tell(text: &str) {
    tell_commands(&disarm(text));
}

/// As [`print_commands`], to stderr.
pub fn tell_commands(text: &str) {
    // There is nowhere left to report that stderr is closed.
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn warn(message: &str) {
    tell(&labelled("warning: ", style::WARNING.bold(), message));
}

pub fn error(error: &Error) {
    let errors = error.clone().split();
    tell(&errors.iter().take(MAX_ERRORS).map(render).collect::<Vec<_>>().join("\n"));
    if errors.len() > MAX_ERRORS {
        tell(&format!("\nand {}\n", text::count(errors.len() - MAX_ERRORS, "more error")));
    }
}

/// One error: its message, the line with a caret, the cause and the remedy.
fn render(error: &Error) -> String {
    let details = error.details();
    let mut shown = match &details.snippet {
        Some(snippet) => with_caret(&details.message, snippet),
        None => labelled("error: ", style::BAD.bold(), &details.message),
    };
    shown.extend(details.cause.iter().map(|cause| labelled("cause: ", style::BOLD, cause)));
    shown.extend(details.hint.iter().map(|hint| labelled("hint: ", style::ACCENT.bold(), hint)));
    shown
}

/// Not wrapped, so that a path in it can be copied and searched for.
fn labelled(label: &str, style: anstyle::Style, message: &str) -> String {
    let mut lead = Styled::new(label, style);
    let line =
        |line| format!("{}\n", std::mem::take(&mut lead).pad(label.len()).and(line, style::PLAIN));
    text::safe_lines(message).lines().map(line).collect()
}

fn with_caret(message: &str, snippet: &error::Snippet) -> String {
    // Only the line at fault is shown, in pieces that are each made safe.
    let source = &*snippet.source;
    let (before, rest) = source.split_at_checked(snippet.span.start).unwrap_or((source, ""));
    let rest = rest.lines().next().unwrap_or_default();
    let (marked, after) = rest.split_at_checked(snippet.span.len()).unwrap_or((rest, ""));
    let before = before.rsplit('\n').next().unwrap_or_default();
    let [before, marked, after] = [before, marked, after].map(text::safe_lines);
    let line = format!("{before}{marked}{after} ");
    // An empty span marks the character after it, which may take several bytes.
    let next = line[before.len()..].chars().next().map_or(1, char::len_utf8);
    let span = before.len()..before.len() + marked.len().max(next);
    let excerpt = Snippet::source(line)
        .line_start(snippet.line())
        .path(text::safe(&snippet.path))
        .annotation(AnnotationKind::Primary.span(span));
    let report = [Level::ERROR.primary_title(text::safe(message)).element(excerpt)];
    let shown = Renderer::styled().term_width(screen().width.max(40)).render(&report);
    format!("{shown}\n")
}
