//! A progress bar on stderr, for work that turns out to be long.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::console;
use crate::engine::{Engine, Event, Explain, Task};
use crate::results::ProgramResult;
use crate::text;

/// Work that ends sooner than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(300);
const FRAME: Duration = Duration::from_millis(100);

/// Judges `tasks`, and shows how far that has come.
pub fn judge(
    engine: &Engine,
    tasks: &[Task<'_>],
    explainer: Option<&dyn Explain>,
) -> Vec<ProgramResult> {
    let cases: usize = tasks.iter().map(|task| task.problem.cases.len()).sum();
    with_bar(cases as u64, "cases", |bar| {
        engine.judge(tasks, explainer, &|event| match event {
            Event::Advanced(cases) => bar.inc(cases as u64),
            Event::Began(task) => {
                let names =
                    task.student.iter().chain([&task.problem.id]).map(|name| text::safe(name));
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

/// The same for work of unknown length, which says in the bar's message what it is at.
pub fn with_status<T>(first: &'static str, work: impl FnOnce(&ProgressBar) -> T) -> T {
    show(None, "{spinner} {elapsed}  {wide_msg}", |bar| {
        bar.set_message(first);
        work(bar)
    })
}

fn show<T>(length: Option<u64>, template: &str, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let bar = ProgressBar::with_draw_target(length, ProgressDrawTarget::hidden());
    if !console::is_interactive() {
        return work(&bar);
    }
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style.progress_chars("=> "));
    }
    let (working, ended) = std::sync::mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let (bar, began) = (&bar, Instant::now());
        scope.spawn(move || {
            while ended.recv_timeout(FRAME) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                if bar.is_hidden() && began.elapsed() >= PATIENCE {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                bar.tick();
            }
            bar.finish_and_clear();
        });
        let _working = working;
        work(bar)
    })
}
