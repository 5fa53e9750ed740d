//! `--report KIND=PATH`, for every command that has it.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::ValueEnum;

use super::{console, github};
use crate::error::{Error, Result};
use crate::report::overwrite::Inputs;
use crate::report::platform::{classroom50, gradescope};
use crate::report::{csv, file, html, json, junit, markdown};
use crate::results::verification::{Verification, Verified};
use crate::results::{Redacted, Report};
use crate::units::KIB;
use crate::{disk, text};
use ReportKind::{Classroom50, Csv, Gradescope, Html, Json, Junit, Markdown};

// The reports that were asked for. This is no doc comment, which clap would print.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reports")]
#[group(id = "reports")]
pub struct Reports {
    /// Also write a report: json, csv, junit, html, markdown, gradescope or classroom50; repeat it
    /// for more
    #[arg(long = "report", value_name = "KIND=PATH", value_parser = parse)]
    requests: Vec<Request>,
    /// Show hidden cases like any other (in a class's feedback and reports too)
    #[arg(long)]
    pub reveal: bool,
}

#[derive(Debug, Clone)]
struct Request {
    kind: ReportKind,
    path: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportKind {
    Json,
    Csv,
    Junit,
    Html,
    Markdown,
    Gradescope,
    Classroom50,
}

/// The reports that a platform reads as one student's grade.
pub const GRADES: [ReportKind; 2] = [Gradescope, Classroom50];
/// The reports that add up scores, which mean nothing for programs that are meant to fail.
pub const SCORES: [ReportKind; 5] = [Csv, Html, Markdown, Gradescope, Classroom50];

/// Every kind of report shows what it is within this many bytes, even after a long title.
const SIGNATURE_BYTES: u64 = 16 * KIB;

impl ReportKind {
    /// Whether the file at `path` is a report of this kind, from any release.
    fn wrote(self, path: &Path) -> bool {
        let start = disk::read_prefix(path, SIGNATURE_BYTES).unwrap_or_default();
        let start = String::from_utf8_lossy(&start);
        let first_line = start.trim_start_matches('\u{FEFF}').lines().next().unwrap_or_default();
        let has_any = |marks: &[&str]| marks.iter().any(|mark| start.contains(mark));
        match self {
            Json => start.starts_with(r#"{"schema":"#) && start.contains(r#""sandbox":"#),
            Csv => first_line.starts_with("student,") && first_line.ends_with(",total,late,notes"),
            Junit => start.starts_with("<?xml") && start.contains("<testsuites"),
            Html => start.starts_with("<!doctype html>") && start.contains("form-action 'none'"),
            Markdown => {
                start.starts_with("## ") && has_any(&["\n| Problem | Program |", "\n| Student |"])
            }
            // Whatever a student plants under the name that the platform reads must go.
            Gradescope | Classroom50 => {
                ["results.json", "result.json"].iter().any(|name| path.ends_with(name))
                    || (start.starts_with('{')
                        && has_any(&[r#""score":"#, r#""output":"#, "classroom50/"]))
            }
        }
    }
}

impl fmt::Display for ReportKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

fn parse(request: &str) -> Result<Request, String> {
    let (name, path) = request.split_once('=').unwrap_or((request, ""));
    let kind = ReportKind::from_str(name, true).map_err(|_| {
        let kinds = text::list(ReportKind::value_variants());
        format!("write KIND=PATH, such as junit=report.xml; the kinds are {kinds}")
    })?;
    // A shell leaves a `~` after `=` as it is.
    let at_home = path.strip_prefix("~/").zip(std::env::home_dir());
    match path {
        "" => Err(format!("give it a file: {kind}=PATH")),
        "-" => Err("a report goes to a file; --format json prints one".into()),
        _ => Ok(Request { kind, path: at_home.map_or(path.into(), |(it, home)| home.join(it)) }),
    }
}

impl Reports {
    /// Fails if any of `kinds` was asked for, since they make no sense for `subject`.
    pub fn refuse(&self, kinds: &[ReportKind], subject: &str) -> Result<()> {
        let Some(request) = self.requests.iter().find(|it| kinds.contains(&it.kind)) else {
            return Ok(());
        };
        let others = ReportKind::value_variants().iter().filter(|kind| !kinds.contains(kind));
        Err(Error::new(format!("there is no {} report of {subject}", request.kind))
            .hint(format!("`judge run` writes one; the kinds here are {}", text::list(others))))
    }

    /// Fails before anything runs if a report could not be written, or would replace a file that
    /// is no earlier report, another report, or one of the command's other `outputs`.
    pub fn prepare(&self, inputs: &Inputs, outputs: &[PathBuf]) -> Result<()> {
        if self.requests.is_empty() {
            return Ok(());
        }
        for Request { kind, path } in &self.requests {
            inputs.check(path, |path| kind.wrote(path))?;
            file::prepare(path)?;
        }
        let mut taken: HashSet<_> = outputs.iter().map(|path| resolved(path)).collect();
        if let Some(clash) = self.requests.iter().find(|it| !taken.insert(resolved(&it.path))) {
            let (kind, path) = (clash.kind, text::path(&clash.path));
            return Err(Error::new(format!("cannot write the {kind} report to {path}"))
                .cause("this command already writes that file")
                .hint("give each report a file of its own"));
        }
        // Were this run to end early, an older or a planted file would be taken for its grade.
        let mut grades = self.requests.iter().filter(|it| GRADES.contains(&it.kind));
        grades.try_for_each(|request| file::remove(&request.path))
    }

    /// Whether [`Reports::write`] has anything to do.
    pub fn are_wanted(&self) -> bool {
        !self.requests.is_empty() || console::is_github_actions()
    }

    /// Writes every report that can be written, and under GitHub Actions the job's summary.
    pub fn write(&self, report: &Redacted<Report>) -> Result<()> {
        // A class's reports are for the staff, and JSON is the twin of what the command prints.
        let for_student = report.students.is_empty().then(|| report.for_student());
        let sent = for_student.as_ref().unwrap_or(report);
        github::record(sent);
        let write = |it: &Request| it.write(if it.kind == Json { report } else { sent });
        Error::all(self.requests.iter().filter_map(|request| write(request).err()).collect())
    }

    /// As [`Reports::write`], for `verify`, whose reports hold its findings.
    pub fn write_verified(&self, report: &Redacted<Report>, all: &[Verification]) -> Result<()> {
        let write = |request: &Request| match request.kind {
            Junit => file::write(&request.path, |to| junit::write_verified(to, all, self.reveal)),
            _ => {
                let all = Vec::from_iter(all.iter().map(|it| it.clone().redact(self.reveal)));
                let document = Verified::new(report, all.iter().map(|it| &**it));
                file::write(&request.path, |to| json::write(to, &document))
            }
        };
        Error::all(self.requests.iter().filter_map(|request| write(request).err()).collect())
    }
}

impl Request {
    fn write(&self, report: &Redacted<Report>) -> Result<()> {
        let path = &self.path;
        let write_bytes = |bytes: &[u8]| file::write(path, |to| to.write_all(bytes));
        match self.kind {
            Json => file::write(path, |to| json::write(to, &**report)),
            Csv => write_bytes(&csv::gradebook(report)),
            Junit => file::write(path, |to| junit::write(to, report)),
            Html => file::write(path, |to| html::write(to, report)),
            Markdown => write_bytes(markdown::write(report, usize::MAX).as_bytes()),
            Gradescope => file::write(path, |to| json::write(to, &gradescope(report))),
            Classroom50 => {
                let variable = |name: &str| std::env::var(name).ok().filter(|it| !it.is_empty());
                if let Some(document) = classroom50(report, variable, SystemTime::now()) {
                    return file::write(path, |to| json::write(to, &document));
                }
                let shown = text::path(path);
                console::warn(&format!("{shown} is not written, since a JE has no score"));
                file::remove(path)
            }
        }
    }
}

/// One spelling for each file, which need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let real = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    real().unwrap_or(path)
}
