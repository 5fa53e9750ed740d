//! GitHub Actions: the job's summary, the step's outputs, annotations, and a log that is inert.

use std::borrow::Cow;
use std::env;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::{Path, PathBuf};

use unicode_width::UnicodeWidthChar;

use super::console;
use crate::error::At;
use crate::report::annotation::{self, Annotation};
use crate::report::wording::{self, Total};
use crate::report::{markdown, plain};
use crate::results::{CaseResult, ProgramResult, Redacted, Report};
use crate::text;

/// GitHub drops a larger summary altogether.
const SUMMARY_BYTES: usize = 1 << 20;
/// What GitHub keeps of a step's errors, and of each one's message.
const ANNOTATIONS: usize = 10;
const MESSAGE_CHARS: usize = 4000;

pub fn is_active() -> bool {
    env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// A screen in which no line is a command. Each text in it was made safe by itself, but wrapping
/// and joining them makes new lines.
pub fn disarm(screen: &str) -> Cow<'_, str> {
    if !is_active() {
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

/// What `run` prints: a folded group for each program, the scores, and the annotations.
pub fn log(
    report: &Redacted<Report>,
    repeat: &dyn Fn(&ProgramResult, &CaseResult) -> String,
) -> String {
    let (screen, mut log) = (console::screen(), String::new());
    for result in report.programs() {
        log += &format!("::group::{}\n", data(&wording::headline(&result)));
        log += &suspended(&screen.program(&result, Some(&|case| repeat(&result, case))));
        log += "::endgroup::\n";
    }
    log += &suspended(&screen.scores(report));
    let mut commands = Vec::new();
    for result in report.programs() {
        let found = annotation::of(&result).into_iter().take(ANNOTATIONS);
        commands.extend(found.map(|it| command(&it, result.program.as_deref())).enumerate());
    }
    // Every program gets its first before any gets a second.
    commands.sort_by_key(|(rank, _)| *rank);
    log.extend(commands.into_iter().take(ANNOTATIONS).map(|(_, command)| command));
    log
}

/// Between these two lines the runner obeys nothing, and no program can know the second.
fn suspended(screen: &str) -> String {
    let token = format!("judge-{:016x}", RandomState::new().hash_one(()));
    format!("::stop-commands::{token}\n{}::{token}::\n", disarm(screen))
}

fn command(annotation: &Annotation, program: Option<&str>) -> String {
    let mut properties = format!("title={}", property(&text::safe(&annotation.title)));
    if let Some(place) = &annotation.place
        && let Some(file) = program.and_then(|program| locate(Path::new(program), &place.file))
    {
        properties += &format!(",file={},line={}", property(&file), place.line);
        properties.extend(place.column.map(|column| format!(",col={column}")));
    }
    let message: String = annotation.message.chars().take(MESSAGE_CHARS).collect();
    format!("::error {properties}::{}\n", data(&message))
}

/// The path, from the repository's top, of the file that a build of `program` knew as `name`.
fn locate(program: &Path, name: &str) -> Option<String> {
    let name = Path::new(name);
    // A Java file is built under the name of its class.
    let is_java = [program, name].iter().all(|it| it.extension().is_some_and(|it| it == "java"));
    let itself = (program.file_name() == name.file_name()).then(|| program.to_owned());
    let nearby = program.ancestors().map(|folder| folder.join(name));
    let mut candidates = itself.into_iter().chain(nearby).chain(is_java.then(|| program.into()));
    let file = candidates.find(|file| file.is_file())?.canonicalize().ok()?;
    let top = env::var_os("GITHUB_WORKSPACE").map_or(".".into(), PathBuf::from);
    let below = file.strip_prefix(top.canonicalize().ok()?).ok()?;
    Some(text::safe(below.to_str()?).into_owned())
}

fn data(raw: &str) -> String {
    text::safe_lines(raw).replace('%', "%25").replace('\n', "%0A")
}

fn property(raw: &str) -> String {
    data(raw).replace(':', "%3A").replace(',', "%2C")
}

/// Adds to the job's summary and to the step's outputs.
pub fn record(report: &Redacted<Report>) {
    append("GITHUB_STEP_SUMMARY", |used| {
        let gap = if used > 0 { "\n" } else { "" };
        let room = SUMMARY_BYTES.saturating_sub(used + gap.len());
        Some(markdown::write(report, room))
            .filter(|it| !it.is_empty())
            .map(|it| gap.to_owned() + &it)
    });
    // A class has no one score.
    if report.students.is_empty() {
        let Total { score, most, verdict, .. } = Total::of(&report.results);
        let score = score.map(|score| score.to_string()).unwrap_or_default();
        append("GITHUB_OUTPUT", |_| {
            Some(format!("score={score}\nmax-score={most}\nverdict={verdict}\n"))
        });
    }
}

/// `content` is told how many bytes the file holds. Nobody asked for it, so a fault is a warning.
fn append(variable: &str, content: impl FnOnce(usize) -> Option<String>) {
    let Some(path) = env::var_os(variable).filter(|path| is_active() && !path.is_empty()) else {
        return;
    };
    let used = fs::metadata(&path).map_or(0, |file| file.len() as usize);
    let content = content(used).unwrap_or_default();
    let file = File::options().create(true).append(true).open(&path);
    let written = file.and_then(|mut file| file.write_all(content.as_bytes()));
    if let Err(error) = written.at("write", Path::new(&path)) {
        console::warn(&format!("{variable}: {error}"));
    }
}
