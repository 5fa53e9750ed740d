//! GitHub Actions: the job's summary, the step's outputs, annotations, and a log that is inert.

use std::env;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::console;
use crate::error::At;
use crate::language::Quirks;
use crate::report::annotation::{self, Annotation};
use crate::report::markdown;
use crate::report::wording::{self, Total};
use crate::results::{CaseResult, ProgramResult, Redacted, Report};
use crate::text;

/// GitHub drops a larger summary altogether.
const MAX_SUMMARY_BYTES: usize = 1 << 20;
/// What GitHub keeps of a step's errors, of its warnings, and of each one's message.
const MAX_ANNOTATIONS: usize = 10;
const MAX_MESSAGE_CHARS: usize = 4000;

/// What `run` prints: a folded group for each program, the scores, and the annotations.
pub fn log(
    report: &Redacted<Report>,
    repeat: &dyn Fn(&ProgramResult, &CaseResult) -> String,
) -> String {
    let (screen, mut log) = (console::screen(), String::new());
    for result in report.programs() {
        log += &format!("::group::{}\n", escape_data(&wording::headline(&result)));
        log += &suspended(&screen.program(&result, Some(&|case| repeat(&result, case))));
        log += "::endgroup::\n";
    }
    log += &suspended(&screen.scores(report));
    for is_warning in [false, true] {
        let mut commands = Vec::new();
        for result in report.programs() {
            let found =
                annotation::of(&result).into_iter().filter(|it| it.is_warning == is_warning);
            commands
                .extend(found.take(MAX_ANNOTATIONS).map(|it| command(&it, &result)).enumerate());
        }
        // Every program gets its first annotation before any gets a second.
        commands.sort_by_key(|(rank, _)| *rank);
        log.extend(commands.into_iter().take(MAX_ANNOTATIONS).map(|(_, command)| command));
    }
    log
}

/// Between these two lines the runner obeys nothing, and no program can know the second.
fn suspended(screen: &str) -> String {
    let token = format!("judge-{:016x}", RandomState::new().hash_one(()));
    format!("::stop-commands::{token}\n{}::{token}::\n", console::disarm(screen))
}

fn command(annotation: &Annotation, result: &ProgramResult) -> String {
    let mut properties = format!("title={}", escape_property(&text::safe(&annotation.title)));
    if let Some(location) = &annotation.location
        && let Some(file) = locate(result, &location.file)
    {
        properties += &format!(",file={},line={}", escape_property(&file), location.line);
        properties.extend(location.column.map(|column| format!(",col={column}")));
    }
    let message: String = annotation.message.chars().take(MAX_MESSAGE_CHARS).collect();
    let level = if annotation.is_warning { "warning" } else { "error" };
    format!("::{level} {properties}::{}\n", escape_data(&message))
}

/// The path, from the repository's top, of the file that a build of the program knew as `name`.
fn locate(result: &ProgramResult, name: &str) -> Option<String> {
    let (program, name) = (Path::new(result.program.as_ref()?), Path::new(name));
    let may_be_renamed = Quirks::of(result.language.as_deref()).is_named_after_class
        && program.extension() == name.extension();
    let itself = (program.file_name() == name.file_name()).then(|| program.to_owned());
    let nearby = program.ancestors().map(|folder| folder.join(name));
    let mut candidates =
        itself.into_iter().chain(nearby).chain(may_be_renamed.then(|| program.into()));
    let file = candidates.find(|file| file.is_file())?.canonicalize().ok()?;
    let top = env::var_os("GITHUB_WORKSPACE").map_or(".".into(), PathBuf::from);
    let below = file.strip_prefix(top.canonicalize().ok()?).ok()?;
    Some(text::safe(below.to_str()?).into_owned())
}

fn escape_data(raw: &str) -> String {
    text::safe_lines(raw).replace('%', "%25").replace('\n', "%0A")
}

fn escape_property(raw: &str) -> String {
    escape_data(raw).replace(':', "%3A").replace(',', "%2C")
}

/// Adds to the job's summary and to the step's outputs.
pub fn record(report: &Redacted<Report>) {
    append("GITHUB_STEP_SUMMARY", |used| {
        let gap = if used > 0 { "\n" } else { "" };
        let summary = markdown::write(report, MAX_SUMMARY_BYTES.saturating_sub(used + gap.len()));
        if summary.is_empty() { summary } else { gap.to_owned() + &summary }
    });
    // A class has no one score.
    if report.students.is_empty() {
        let Total { score, max_score, verdict, .. } = Total::of(&report.results);
        let score = wording::score_or_blank(score);
        let outputs = format!("score={score}\nmax-score={max_score}\nverdict={verdict}\n");
        append("GITHUB_OUTPUT", |_| outputs);
    }
}

/// `content` is told how many bytes the file holds. Nobody asked for it, so a fault is a warning.
fn append(variable: &str, content: impl FnOnce(usize) -> String) {
    let path = env::var_os(variable).filter(|it| console::is_github_actions() && !it.is_empty());
    let Some(path) = path else { return };
    let used = fs::metadata(&path).map_or(0, |file| file.len() as usize);
    let file = File::options().create(true).append(true).open(&path);
    let written = file.and_then(|mut file| file.write_all(content(used).as_bytes()));
    if let Err(error) = written.at("write", Path::new(&path)) {
        console::warn(&format!("{variable}: {error}"));
    }
}
