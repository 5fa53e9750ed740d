//! `judge export`

use std::path::PathBuf;

use clap::Subcommand;

use super::args::{Format, Global, parse_factor};
use super::{Outcome, console};
use crate::error::Result;
use crate::export::{Export, gradescope, student};
use crate::report::terminal::{Align, Styled, Table, style};
use crate::results::SCHEMA;
use crate::text;

/// Write a handout for students, or an autograder for Gradescope
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge export student --out handout
  judge export gradescope --out autograder.zip")]
pub struct Args {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(Debug, Subcommand)]
enum Kind {
    /// An assignment repository, without hidden cases and solutions
    #[command(after_help = "\
Examples:
  judge export student --out handout --language python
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
        #[command(flatten)]
        only: Only,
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
        #[command(flatten)]
        only: Only,
    },
}

#[derive(Debug, clap::Args)]
struct Only {
    /// Only this problem; repeat it for more
    #[arg(long = "problem", value_name = "ID")]
    ids: Vec<String>,
}

fn parse_action(text: &str) -> Result<String, &'static str> {
    let is_plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
    };
    match text.split_once('@') {
        Some((name, version)) if name.contains('/') && is_plain(name) && is_plain(version) => {
            Ok(text.to_owned())
        }
        _ => Err("write a repository and a tag or commit, such as my-course/judge@v1"),
    }
}

pub fn export(args: &Args, global: &Global) -> Result<Outcome> {
    let course = global.course()?;
    let (export, out, next) = match &args.kind {
        Kind::Student { out, with_reference, language, action, only } => {
            let options = student::Options {
                with_reference: *with_reference,
                language: language.as_deref(),
                action: action.as_deref(),
            };
            let next = match with_reference {
                true => "It holds the reference solutions, and no hidden case.",
                false => "It holds no hidden case and no solution.",
            };
            (student::export(&course, &only.ids, &options, out)?, out, next)
        }
        Kind::Gradescope { out, time_factor, only } => {
            let next = "It holds the hidden cases: upload it to Gradescope, and keep it private.";
            (gradescope::export(&course, &only.ids, *time_factor, out)?, out, next)
        }
    };
    export.warnings.iter().for_each(|warning| console::warn(warning));
    let out = text::path(out);
    match global.format {
        Format::Json => console::print_json(&serde_json::json!({
            "schema": SCHEMA, "out": out, "problems": export.problems, "warnings": export.warnings,
        })),
        Format::Text => console::print(&summary(&export, &format!("Wrote {out}. {next}"))),
    }?;
    Ok(Outcome::Success)
}

fn summary(export: &Export, last: &str) -> String {
    let numbers = ["Cases", "Left out", "Points", "Withheld"].map(|title| (title, Align::Right));
    let mut table = Table::titled([("Problem", Align::Left)].into_iter().chain(numbers));
    for problem in &export.problems {
        table.row([
            problem.id.clone(),
            problem.cases.to_string(),
            problem.withheld_cases.to_string(),
            problem.max_score.to_string(),
            problem.unassessed.to_string(),
        ]);
    }
    let mut page = console::screen().page();
    table.write(&mut page, 0);
    page.gap();
    page.line(Styled::new(last, style::PLAIN));
    page.finish()
}
