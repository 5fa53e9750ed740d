//! A progress bar on stderr, for work that turns out to be long.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::engine::Progress;
use crate::explain::Explainer;
use crate::grading::{Entry, Grader};
use crate::results::ProgramResult;
use crate::text;

/// Work that ends sooner than this shows nothing.
const DELAY: Duration = Duration::from_millis(300);
const FRAME: Duration = Duration::from_millis(100);

pub fn judge(
    grader: &Grader,
    entries: &[Entry<'_>],
    explainer: Option<&Explainer>,
) -> Vec<ProgramResult> {
    let cases: usize = entries.iter().map(|entry| entry.problem.cases.len()).sum();
    with_bar(cases as u64, "cases", |bar| {
        grader.judge(entries, explainer.map(|it| it as _), &|progress| match progress {
            Progress::Advanced(cases) => bar.inc(cases as u64),
            Progress::Began(index) => {
                let entry = &entries[index];
                let names = entry.student.into_iter().chain([&*entry.problem.id]).map(text::safe);
                bar.set_message(names.collect::<Vec<_>>().join(": "));
            }
        })
    })
}

/// Runs `work` with a bar of `length` `units`, which is gone again when it ends.
pub fn with_bar<T>(length: u64, units: &str, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let template = format!("[{{bar:30}}] {{pos}}/{{len}} {units}  {{elapsed}}  {{wide_msg}}");
    show(Some(length), &template, work)
}

/// Runs `work` of unknown length with a spinner, whose message it may change.
pub fn with_status<T>(first: &'static str, work: impl FnOnce(&ProgressBar) -> T) -> T {
    show(None, "{spinner} {elapsed}  {wide_msg}", |bar| {
        bar.set_message(first);
        work(bar)
    })
}

fn show<T>(length: Option<u64>, template: &str, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let bar = ProgressBar::with_draw_target(length, ProgressDrawTarget::hidden());
    if !io::stderr().is_terminal() {
        return work(&bar);
    }
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style.progress_chars("=> "));
    }
    let (working, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let (bar, began) = (&bar, Instant::now());
        scope.spawn(move || {
            while ended.recv_timeout(FRAME) == Err(RecvTimeoutError::Timeout) {
                if bar.is_hidden() && began.elapsed() >= DELAY {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                bar.tick();
            }
            bar.finish_and_clear();
        });
        // The ticker ends when this is dropped, even by a panic.
        let _working = working;
        work(bar)
    })
}
