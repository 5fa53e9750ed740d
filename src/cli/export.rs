//! `judge export`

use std::path::PathBuf;
use std::time::Duration;

use clap::Subcommand;
use serde_json::json;

use super::args::{Global, announce_measuring, parse_factor};
use super::{Outcome, console};
use crate::error::Result;
use crate::export::image::{self, Toolchain};
use crate::export::{Export, Exported, gradescope, listing, student};
use crate::load::Course;
use crate::report::terminal::{Align, Table};
use crate::results::SCHEMA;
use crate::text;

const BUILDING: &str =
    "Building a judge that runs on any Linux, as this one does not. It takes some minutes, once\n";

/// Write a handout for students, or an autograder for Gradescope
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge export student --out handout
  judge export gradescope --out autograder.zip")]
pub struct Args {
    #[command(subcommand)]
    kind: ExportKind,
}

#[derive(Debug, Subcommand)]
enum ExportKind {
    /// An assignment repository, without hidden cases and solutions
    #[command(after_help = "\
Examples:
  judge export student --out handout --language python --with-binary
  judge export student --out practice.zip --with-reference --problem maze")]
    Student {
        /// A new or empty folder, or a file that ends in .zip
        #[arg(long, value_name = "PATH")]
        out: PathBuf,
        /// Add the reference solutions, for `stress` and `--input` to compare with
        #[arg(long)]
        with_reference: bool,
        /// The language of the starter files [default: that of each problem's reference]
        #[arg(long, value_name = "ID")]
        language: Option<String>,
        /// Your repository of the judge, for the workflow [default: the handout carries a copy]
        #[arg(long, value_name = "OWNER/REPO@REF", value_parser = parse_action)]
        action: Option<String>,
        /// Add a judge that runs on any Linux, so that students and their CI need no Rust
        #[arg(long)]
        with_binary: bool,
        /// Add this judge for Linux, as from a Mac or for Arm; repeat it for another processor
        #[arg(long = "binary", value_name = "FILE")]
        binaries: Vec<PathBuf>,
        #[command(flatten)]
        only: ProblemIds,
    },
    /// The zip file to upload to Gradescope as the autograder
    #[command(after_help = "\
Examples:
  judge export gradescope --out autograder.zip
  judge export gradescope --out maze.zip --problem maze --time-factor 2")]
    Gradescope {
        /// The zip file to write
        #[arg(long, value_name = "PATH")]
        out: PathBuf,
        /// Multiply every time limit there, since its machines may be slower
        #[arg(long, value_name = "X", value_parser = parse_factor, default_value = "1")]
        time_factor: f64,
        /// The autograder's timeout, as it is set on Gradescope
        #[arg(long, value_name = "N", value_parser = parse_minutes, default_value = "10")]
        timeout_minutes: Duration,
        #[command(flatten)]
        only: ProblemIds,
    },
}

#[derive(Debug, clap::Args)]
struct ProblemIds {
    /// Only this problem; repeat it for more
    #[arg(long = "problem", value_name = "ID")]
    ids: Vec<String>,
    /// Only the problems of this assignment in judge.toml
    #[arg(long, value_name = "ID", conflicts_with = "ids")]
    assignment: Option<String>,
}

impl ProblemIds {
    fn of<'a>(&'a self, course: &'a Course) -> Result<&'a [String]> {
        self.assignment.as_ref().map_or(Ok(&self.ids), |id| Ok(&course.assignment(id)?.problems))
    }
}

fn parse_action(text: &str) -> Result<String, &'static str> {
    let is_plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
    };
    let (name, version) = text.split_once('@').unwrap_or_default();
    let is_valid = name.contains('/') && is_plain(name) && is_plain(version);
    let advice = "write a repository and a tag or commit, such as my-course/judge@v1";
    is_valid.then(|| text.to_owned()).ok_or(advice)
}

fn parse_minutes(text: &str) -> Result<Duration, String> {
    let most = gradescope::MAX_TIMEOUT_MINUTES;
    let minutes = text.parse().ok().filter(|minutes| (0.1..=most).contains(minutes));
    let timeout = minutes.map(|minutes: f64| Duration::from_secs_f64(60.0 * minutes));
    timeout.ok_or_else(|| format!("give a number of minutes from 0.1 to {most}"))
}

pub fn export(args: &Args, global: &Global) -> Result<Outcome> {
    let course = global.course()?;
    let mut toolchains = Vec::new();
    let (export, handed_out, out, advice) = match &args.kind {
        ExportKind::Student {
            out,
            with_reference,
            language,
            action,
            with_binary,
            binaries,
            only,
        } => {
            let options = student::HandoutOptions {
                with_reference: *with_reference,
                language: language.as_deref(),
                action: action.as_deref(),
                with_binary: *with_binary,
                binaries,
                on_building: &|| console::tell(BUILDING),
                on_measuring: &announce_measuring,
            };
            let (export, contents) = student::export(&course, only.of(&course)?, &options, out)?;
            let advice = match with_reference {
                _ if contents.looks_secret => "Some of it looks secret: read the warning first.",
                true => "It holds the reference solutions, and no hidden case.",
                false if contents.shares_files => {
                    "It holds no hidden case, but shares files with a solution: look them over."
                }
                false => "It holds no hidden case and no solution.",
            };
            (export, contents.files, out, advice)
        }
        ExportKind::Gradescope { out, time_factor, timeout_minutes, only } => {
            let advice = "It holds the hidden cases: upload it to Gradescope, and keep it private.";
            let options = gradescope::AutograderOptions {
                time_factor: *time_factor,
                timeout: *timeout_minutes,
                assignment: only.assignment.as_deref(),
            };
            let export;
            (export, toolchains) = gradescope::export(&course, only.of(&course)?, &options, out)?;
            (export, Vec::new(), out, advice)
        }
    };
    export.warnings.iter().for_each(|warning| console::warn(warning));
    let out = text::path(out);
    let Export { problems, warnings } = &export;
    let mut document =
        json!({ "schema": SCHEMA, "out": out, "problems": problems, "warnings": warnings });
    if !toolchains.is_empty() {
        document["toolchains"] = json!(toolchains);
    }
    if !handed_out.is_empty() {
        document["handed_out"] = handed_out.iter().map(|file| file.to_string_lossy()).collect();
    }
    let last_line = format!("Wrote {out}. {advice}");
    global
        .print(&document, || versions(&toolchains) + &summary(&export, &handed_out, &last_line))?;
    Ok(Outcome::Success)
}

fn versions(toolchains: &[Toolchain]) -> String {
    if toolchains.is_empty() {
        return String::new();
    }
    let on_image = format!("On {}", image::BASE);
    let titles = ["Language", &on_image, "Here", "Installed from"];
    let mut table = Table::titled(titles.map(|title| (title, Align::Left)));
    for Toolchain { language, source, image, here } in toolchains {
        let (image, here) = (image.as_deref().unwrap_or("unknown"), here.as_deref().unwrap_or("-"));
        table.row([language, image, here, source].map(str::to_owned));
    }
    let mut page = console::page();
    table.write(&mut page, 0);
    page.finish() + "\n"
}

fn summary(export: &Export, handed_out: &[PathBuf], last_line: &str) -> String {
    let numbers = ["Cases", "Left out", "Points", "Withheld"].map(|title| (title, Align::Right));
    let mut table = Table::titled([("Problem", Align::Left)].into_iter().chain(numbers));
    for Exported { id, cases, withheld_cases, max_score, unassessed, .. } in &export.problems {
        let cells: [&dyn ToString; 5] = [id, cases, withheld_cases, max_score, unassessed];
        table.row(cells.map(ToString::to_string));
    }
    let mut page = console::page();
    let mut folders = Table::titled([("Folder", Align::Left), ("Handed out", Align::Left)]);
    listing::by_folder(handed_out)
        .into_iter()
        .for_each(|(folder, files)| folders.row([folder, files]));
    if !handed_out.is_empty() {
        folders.write_wrapped(&mut page, 0);
        page.blank_line();
    }
    table.write(&mut page, 0);
    page.blank_line();
    page.line(last_line);
    page.finish()
}
