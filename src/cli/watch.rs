//! `judge run --watch`
//!
//! Files are polled by name. That sees a save by renaming like any other, and works on the shared
//! folders of containers and virtual machines, which send no events.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::args::{Format, Global};
use super::target::{Source, Target};
use super::{Outcome, console, progress};
use crate::engine::{Engine, Task};
use crate::error::Result;
use crate::explain::Explainer;
use crate::language::stamp;
use crate::problem::settings_path;
use crate::report::terminal::{Styled, badge, style};
use crate::results::{CaseResult, ProgramResult};
use crate::submission::{Kind, Program, SourceFile, list_files};
use crate::text;
use crate::verdict::Verdict;

const POLL: Duration = Duration::from_millis(100);
/// In a large folder, polls are spaced so that they take no more than a twentieth of a processor.
const REST: u32 = 20;
/// Clears the screen, and keeps what has scrolled off it.
const CLEAR: &str = "\x1b[H\x1b[2J";
const CASE_ENDINGS: [&str; 7] = ["in", "out", "ans", "expected", "args", "toml", "yaml"];
const SHOWN_FIRST: usize = 5;

/// What each watched file was like.
type Snapshot = BTreeMap<PathBuf, Option<String>>;

/// Makes a `pass` now and after each change, until the user ends it. A pass opens the cache and the
/// sandbox for itself, so nothing is held in between.
pub fn watch(
    find: &dyn Fn() -> Result<Target>,
    input: Option<&Path>,
    global: &Global,
    pass: &mut dyn FnMut(&Target) -> Result<Outcome>,
) -> Result<Outcome> {
    let mut target = find()?;
    target.course.load(&target.ids)?;
    let clears = global.format == Format::Text && io::stdout().is_terminal();
    let (mut seen, mut news) = (snapshot(&target, input), None::<String>);
    loop {
        if clears {
            // Past the colour filter, which would strip it. A terminal that is gone is no error.
            let _ = io::stdout().write_all(CLEAR.as_bytes()).and_then(|()| io::stdout().flush());
        }
        if let Some(news) = &news {
            console::tell(&format!("{}\n", Styled::new(news, style::DIM)));
        }
        // Half-way through an edit anything may be broken, and the next save may mend it.
        if let Err(error) = find().and_then(|found| {
            target = found;
            pass(&target)
        }) {
            console::error(&error);
        }
        let waiting = "Watching for changes; Ctrl-C ends this.";
        console::tell(&format!("{}\n", Styled::new(waiting, style::ACCENT)));
        let now = next_change(&seen, || snapshot(&target, input));
        let mut paths = now.keys().chain(seen.keys());
        let changed = paths.find(|path| now.get(*path) != seen.get(*path));
        news = changed.map(|path| format!("{} changed", text::path(path)));
        seen = now;
    }
}

/// Waits until the files differ from `seen` and have come to rest: a save may take several steps.
fn next_change(seen: &Snapshot, look: impl Fn() -> Snapshot) -> Snapshot {
    let mut last = None;
    loop {
        let began = Instant::now();
        let now = look();
        if now != *seen && last.as_ref() == Some(&now) {
            return now;
        }
        last = Some(now);
        std::thread::sleep(POLL.max(began.elapsed() * REST));
    }
}

/// Only sources and the problem's files count, so a report or a log beside them starts no pass.
fn snapshot(target: &Target, input: Option<&Path>) -> Snapshot {
    let (course, languages) = (&target.course, &target.course.settings.languages);
    let is_source = |path: &Path| {
        path.ends_with("Cargo.toml")
            || languages.iter().any(|it| it.is_source(path) || it.is_header(path))
    };
    let paths = |files: Vec<SourceFile>| files.into_iter().map(|file| file.path);
    let listed = |folder: &Path| paths(list_files(folder).unwrap_or_default().files);
    let mut files: Vec<PathBuf> = match &target.source {
        Source::Folder(folder) | Source::Path(folder) if folder.is_dir() => {
            listed(folder).filter(|path| is_source(path) || is_executable(path)).collect()
        }
        Source::Folder(path) | Source::Path(path) => {
            let used = match Program::from_path(path, None, languages).map(|it| it.kind) {
                Ok(Kind::Sources { files, .. } | Kind::Cargo { files, .. }) => files,
                _ => Vec::new(),
            };
            paths(used).filter(|path| is_source(path)).chain([path.clone()]).collect()
        }
        Source::Command(words) => {
            words.iter().map(PathBuf::from).filter(|it| it.is_file()).collect()
        }
        Source::Reference => Vec::new(),
    };
    let ids = course.ids().into_iter().zip(course.dirs());
    for (_, dir) in
        ids.filter(|(id, _)| target.ids.is_empty() || target.ids.iter().any(|it| it == id))
    {
        let is_case = |path: &Path| {
            path.extension()
                .is_some_and(|own| CASE_ENDINGS.iter().any(|it| own.eq_ignore_ascii_case(it)))
        };
        files.extend(listed(dir).filter(|path| is_source(path) || is_case(path)));
    }
    files.extend(input.map(Path::to_owned).into_iter().chain([settings_path(&course.root)]));
    files.into_iter().map(|path| (path.clone(), stamp(&path))).collect()
}

/// On some file systems everything has its run bit, so one with an ending is taken for data.
fn is_executable(path: &Path) -> bool {
    path.extension().is_none()
        && path.metadata().is_ok_and(|it| it.permissions().mode() & 0o111 != 0)
}

/// The cases that failed in the last pass, by problem and name.
#[derive(Default)]
pub struct Failed(HashSet<(String, String)>);

impl Failed {
    /// Judges `tasks`. The cases that failed last time go first, and are reported at once.
    pub fn judge_first(
        &mut self,
        engine: &Engine,
        tasks: &[Task<'_>],
        explainer: &Explainer,
        reveal: bool,
    ) -> Vec<ProgramResult> {
        let early = self.retry(engine, tasks, explainer);
        tell(&early, reveal);
        let ran: HashSet<_> =
            cases(&early).filter(|(_, it)| it.cached == Some(false)).map(|(key, _)| key).collect();
        let mut results = progress::judge(engine, tasks, Some(explainer));
        for ProgramResult { problem, cases, .. } in results.iter_mut().filter(|_| !ran.is_empty()) {
            let just_ran =
                cases.iter_mut().filter(|it| ran.contains(&(problem.clone(), it.name.clone())));
            just_ran.for_each(|case| case.cached = case.cached.map(|_| false));
        }
        // A compile error says nothing new about the cases.
        let unjudged =
            |id: &String| results.iter().any(|it| it.problem == *id && it.cases.is_empty());
        self.0.retain(|(problem, _)| unjudged(problem));
        self.0
            .extend(cases(&results).filter(|(_, it)| it.verdict.is_failure()).map(|(key, _)| key));
        results
    }

    fn retry(
        &self,
        engine: &Engine,
        tasks: &[Task<'_>],
        explainer: &Explainer,
    ) -> Vec<ProgramResult> {
        let narrowed = |task: &Task<'_>| {
            let mut problem = task.problem.clone();
            problem.keep_cases(|it| self.0.contains(&(task.problem.id.clone(), it.name.clone())));
            (problem, task.program.clone())
        };
        let problems: Vec<_> = tasks.iter().filter(|_| !self.0.is_empty()).map(narrowed).collect();
        let tasks = problems.iter().filter(|(problem, _)| !problem.cases.is_empty());
        let tasks: Vec<_> = tasks
            .map(|(problem, program)| Task { student: None, problem, program: program.clone() })
            .collect();
        if tasks.is_empty() { Vec::new() } else { progress::judge(engine, &tasks, Some(explainer)) }
    }
}

fn cases(results: &[ProgramResult]) -> impl Iterator<Item = ((String, String), &CaseResult)> {
    results
        .iter()
        .flat_map(|it| std::iter::repeat(&it.problem).zip(&it.cases))
        .map(|(problem, case)| ((problem.clone(), case.name.clone()), case))
}

/// A line on each program's retried cases, and on the first few that still fail.
fn tell(early: &[ProgramResult], reveal: bool) {
    let mut page = console::screen().page();
    for result in early.iter().filter(|result| !result.cases.is_empty()) {
        let result = result.clone().redact(reveal);
        let mended = result.cases.iter().filter(|case| case.verdict == Verdict::Ac).count();
        let all = text::count(result.cases.len(), "case");
        page.hang(
            "",
            format!("{}: of the {all} that failed before, now passing: {mended}", result.problem),
        );
        for case in result.cases.iter().filter(|case| case.verdict.is_failure()).take(SHOWN_FIRST) {
            let line = Styled::from("  ").join(&badge(case.verdict));
            let words = format!("  {}  {}", case.name, case.summary.as_deref().unwrap_or_default());
            page.line(line.and(words, style::PLAIN).cut(page.width()));
        }
        page.gap();
    }
    console::tell(&page.finish());
}
