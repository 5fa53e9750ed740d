//! A package as students get it: its public files, and `handout.yaml`, which stands for the rest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::data::{Data, SETTINGS};
use super::files::{STATEMENT_FOLDERS, entries, is_statement};
use super::yaml::{self, fault};
use crate::disk::{is_inside, name_of};
use crate::error::Result;
use crate::layout::{DOMJUDGE_INI, PROBLEM_YAML};
use crate::model::{Constants, Payout, Problem, ScoreRule};
use crate::submission::{Question, list_given};
use crate::text;
use crate::units::{MIB, Points, parse_time};

const FILE: &str = "handout.yaml";
/// The parts of a sample that are only shown.
const SHOWN: [&str; 3] = ["out", "interaction", "hint"];

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    withheld: f64,
    time_limit: f64,
    #[serde(default)]
    questions: Vec<String>,
}

/// What the secret cases and the submissions would tell, if they were there.
pub struct Handout {
    withheld: f64,
    time_limit: Duration,
    /// The secret cases that take answers. If they were not named, an answer to one would be taken for a sample's.
    pub questions: Vec<Question>,
}

impl Handout {
    pub fn read(dir: &Path) -> Result<Option<Self>> {
        let file = dir.join(FILE);
        if !file.is_file() {
            return Ok(None);
        }
        let Written { withheld, time_limit, questions } = yaml::read(&file, &Constants::default())?;
        let is_in_range = withheld.is_finite() && withheld > 0.0;
        let time_limit = parse_time(&time_limit.to_string()).ok().filter(|_| is_in_range);
        let what = "`withheld` and `time_limit` must be numbers above 0";
        let wrong = |what| fault(&file, what, "get a fresh copy of the handout");
        if !questions.iter().all(|it| it.starts_with("secret/") && !it.contains("/../")) {
            return Err(wrong("`questions` must be names of secret cases"));
        }
        let question = |case| Question { case, is_optional: false, given: None };
        let questions = questions.into_iter().map(question).collect();
        Ok(Some(Self { withheld, time_limit: time_limit.ok_or_else(|| wrong(what))?, questions }))
    }

    /// A grader has nothing to add up here, and stays behind.
    pub fn drop_graders(&self, data: &mut Data) {
        for folder in &mut data.folders {
            (folder.settings.grading, folder.settings.grader_flags) = (None, None);
        }
    }

    /// Leaves the verdicts, and no score: even a sample's points may be lost on a secret case.
    pub fn withhold(&self, problem: &mut Problem) {
        (problem.limits.time, problem.time_rule) = (self.time_limit, None);
        problem.unassessed = self.withheld;
        problem.groups.payout = Payout::Acceptance { score_label: None };
        problem.warnings.clear();
        if problem.cases.is_empty() {
            problem.warnings.push("it has no sample to run, so nothing is judged here".into());
        } else if !self.questions.is_empty() {
            problem.warnings.push("only answers to its samples are judged here".into());
        }
        for group in &mut problem.groups.groups {
            (group.points, group.listed) = (0.0, false);
        }
        for case in &mut problem.cases {
            case.test.expect.score_rule = ScoreRule::Ignored;
        }
    }
}

/// What may go out of a package besides its programs. Every path lies in the problem's folder.
pub struct PublicFiles {
    /// The settings, with their new text.
    pub settings: Vec<(PathBuf, String)>,
    pub samples: Vec<PathBuf>,
    /// One for each language and form.
    pub statements: Vec<PathBuf>,
    /// What is named much like a statement and stays behind, as an editorial does.
    pub left_out: Vec<PathBuf>,
    pub attachments: Vec<PathBuf>,
}

impl PublicFiles {
    /// `problem` has only the samples that go out, and a time limit that is settled.
    pub fn of(problem: &Problem) -> Result<Self> {
        let (dir, sample) = (&problem.dir, problem.dir.join("data/sample"));
        let mut folders = BTreeSet::from([dir.join("data"), sample.clone()]);
        let (mut settings, mut samples) = (BTreeSet::new(), Vec::new());
        let is_shown = |path: &PathBuf| path.is_file() && is_inside(path, &sample);
        for case in &problem.cases {
            let input = case.input_path();
            let above = input.ancestors().skip(1).take_while(|it| it.starts_with(&sample));
            folders.extend(above.map(Path::to_owned));
            settings.insert(input.with_extension("yaml"));
            samples.extend(case.test.paths().map(Path::to_owned));
            samples.extend(SHOWN.map(|it| input.with_extension(it)).into_iter().filter(is_shown));
        }
        // A dialogue may be an example for the statement alone.
        let is_dialogue = |path: &PathBuf| {
            name_of(path).ends_with(".interaction") && !path.with_extension("in").exists()
        };
        samples.extend(entries(&sample)?.into_iter().filter(is_dialogue).filter(is_shown));
        settings.extend(folders.iter().flat_map(|folder| SETTINGS.map(|name| folder.join(name))));

        let mut written = vec![(dir.join(FILE), summary(problem))];
        let sources = settings.into_iter().map(|path| (path, problem.constants.clone()));
        for (path, constants) in sources.chain([(dir.join(PROBLEM_YAML), Constants::default())]) {
            if path.is_file() {
                let text = without_comments(&constants.fill_text(&text::read(&path, MIB)?));
                written.push((path, text));
            }
        }
        let ini = dir.join(DOMJUDGE_INI);
        if ini.is_file() {
            written.push((ini, format!("name = {}\n", text::safe(&problem.name))));
        }

        let (statements, left_out) =
            statement_files(dir)?.into_iter().partition(|it| is_statement(it));
        let folder = dir.join("attachments");
        let attachments = if folder.is_dir() { list_given(&folder)? } else { Vec::new() };
        let attachments = attachments.into_iter().map(|file| folder.join(file.name));
        let attachments = attachments.filter(|path| is_inside(path, dir)).collect();
        Ok(Self { settings: written, samples, statements, left_out, attachments })
    }
}

/// The texts whose names begin like a statement's.
fn statement_files(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = entries(dir)?;
    for folder in STATEMENT_FOLDERS {
        paths.extend(entries(&dir.join(folder))?);
    }
    paths.retain(|path| {
        let name = name_of(path);
        let is_text = [".md", ".tex", ".pdf"].iter().any(|it| name.ends_with(it));
        name.starts_with("problem.") && is_text && path.is_file() && is_inside(path, dir)
    });
    Ok(paths)
}

fn summary(problem: &Problem) -> String {
    let secret = problem.questions.iter().filter(|it| !it.is_optional);
    let questions = match Vec::from_iter(secret.map(|it| it.case.as_str())) {
        names if names.is_empty() => String::new(),
        names => format!("questions: {}\n", Value::from(names)),
    };
    format!(
        "# This copy has only the samples, so its points cannot be earned here.\n\
         withheld: {}\ntime_limit: {}\n{questions}",
        Points::round(problem.unassessed).get(),
        problem.limits.time.as_secs_f64()
    )
}

/// A comment is text from a `#` on, without which the document means the same. The rest is kept as
/// it was written, since a writer of YAML would change arguments such as `007` and `no`.
fn without_comments(source: &str) -> String {
    let meaning = |lines: &[&str]| serde_saphyr::from_str::<Value>(&lines.join("\n")).ok();
    let mut lines = Vec::from_iter(source.lines());
    let whole = meaning(&lines);
    for index in 0..lines.len() {
        let line = lines[index];
        let starts = line.match_indices('#').map(|(at, _)| &line[..at]);
        for before in starts.filter(|it| it.is_empty() || it.ends_with([' ', '\t'])) {
            lines[index] = before.trim_end();
            if meaning(&lines) == whole {
                break;
            }
            lines[index] = line;
        }
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_values_stay_as_written() {
        let written = "# one\r\nname: 'a # b' # two\r\nargs: [007, no, c#] # three # four\r\n\
            hint: |\r\n  # kept\r\n#five";
        let bare = "\nname: 'a # b'\nargs: [007, no, c#]\nhint: |\n  # kept\n\n";
        assert_eq!(without_comments(written), bare);
    }
}
