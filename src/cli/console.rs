//! Standard output and standard error. A reader that has gone away is no error.

use std::io::{self, BufWriter, IsTerminal, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::Serialize;

use super::github;
use crate::error::{self, Error, Result};
use crate::report::terminal::{Screen, Styled, style};
use crate::text;

const MOST_ERRORS: usize = 20;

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

pub fn is_interactive() -> bool {
    io::stderr().is_terminal()
}

/// Prints text that a [`Screen`] made.
pub fn print(text: &str) -> Result<()> {
    print_commands(&github::disarm(text))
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
    tell_commands(&github::disarm(text));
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
    let shown: Vec<_> = errors.iter().take(MOST_ERRORS).map(render).collect();
    tell(&shown.join("\n"));
    if errors.len() > MOST_ERRORS {
        tell(&format!("\nand {}\n", text::count(errors.len() - MOST_ERRORS, "more error")));
    }
}

/// One error: its message, the line with a caret, the cause and the remedy.
pub fn render(error: &Error) -> String {
    let parts = error.parts();
    let mut shown = match &parts.snippet {
        Some(snippet) => with_caret(&parts.message, snippet),
        None => labelled("error: ", style::BAD.bold(), &parts.message),
    };
    shown.extend(parts.cause.iter().map(|cause| labelled("cause: ", style::BOLD, cause)));
    shown.extend(parts.hint.iter().map(|hint| labelled("hint: ", style::ACCENT.bold(), hint)));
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
