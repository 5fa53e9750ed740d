//! `judge show`

use std::path::PathBuf;

use serde::Serialize;

use super::args::{Format, Global};
use super::list::Brief;
use super::{Outcome, console};
use crate::error::Result;
use crate::problem::{Case, Course, Problem};
use crate::report::terminal::{Page, Styled, style};
use crate::results::SCHEMA;
use crate::text::{self, Excerpt};
use crate::units::{KIB, Points, show_size, show_time};

const MOST_SAMPLES: usize = 10;
const SAMPLE_LINES: usize = 30;

/// Show a problem's statement, limits and samples
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  judge show maze")]
pub struct Args {
    /// A problem's id or folder
    problem: PathBuf,
}

#[derive(Serialize)]
struct Sample<'a> {
    name: &'a str,
    args: &'a [String],
    input: Excerpt,
    output: Option<Excerpt>,
}

pub fn show(args: &Args, global: &Global) -> Result<Outcome> {
    let (course, id) = global.locate(&args.problem)?;
    let problem = &course.load(&[id])?[0];
    let statement = problem.statement_text()?;
    let samples = problem.cases.iter().filter(|case| case.is_sample() && !case.hidden);
    let samples: Vec<_> = samples.take(MOST_SAMPLES).map(sample).collect::<Result<_>>()?;
    if global.format == Format::Json {
        let problem = Brief::of(problem);
        let document = serde_json::json!({ "schema": SCHEMA, "problem": problem, "statement": statement, "samples": samples });
        return console::print_json(&document).map(|()| Outcome::Success);
    }
    let screen = console::screen();
    let statement = statement
        .unwrap_or_else(|| format!("# {}\n\nThis problem has no statement.md.", problem.name));
    let mut page = screen.page();
    for sample in &samples {
        page.heading(Styled::new(sample.name, style::BOLD));
        if !sample.args.is_empty() {
            page.line(
                Styled::new("Arguments: ", style::BOLD)
                    .and(text::shell_words(sample.args), style::PLAIN),
            );
        }
        excerpt(&mut page, "Input", &sample.input);
        sample.output.iter().for_each(|output| excerpt(&mut page, "Output", output));
    }
    rules(&mut page, problem, &course);
    console::print(&format!("{}\n{}", screen.markdown(&statement), page.finish()))
        .map(|()| Outcome::Success)
}

fn sample(case: &Case) -> Result<Sample<'_>> {
    let read = |path| crate::problem::CaseFile::start_of(path, 64 * KIB, SAMPLE_LINES);
    let output = case.expected.as_deref().map(read).transpose()?;
    Ok(Sample { name: &case.name, args: &case.args, input: read(&case.input)?, output })
}

fn excerpt(page: &mut Page, title: &str, excerpt: &Excerpt) {
    page.line(Styled::new(title, style::BOLD));
    excerpt.lines.iter().for_each(|line| page.line(format!("  {}", text::safe_lines(line))));
    if excerpt.cut {
        page.line(Styled::new(format!("  … {} in all", show_size(excerpt.bytes)), style::DIM));
    }
}

fn rules(page: &mut Page, problem: &Problem, course: &Course) {
    page.heading(Styled::new("Judging", style::BOLD));
    let mut rule =
        |label: &str, text: String| page.hang(Styled::new(label, style::DIM).pad(11), text);
    let allowed = |id: &String| problem.languages.as_ref().is_none_or(|ids| ids.contains(id));
    let languages: Vec<_> =
        course.settings.languages.iter().filter(|language| allowed(&language.id)).collect();
    let time = problem.limits.time;
    let longer = languages.iter().filter_map(|language| {
        Some(format!(", {} in {}", show_time(time.mul_f64(language.time_factor?)), language.name))
    });
    rule(
        "Time",
        match problem.time_is_unknown() {
            true => "measured from the accepted solutions".to_owned(),
            false => format!("{} for each case{}", show_time(time), longer.collect::<String>()),
        },
    );
    rule("Memory", show_size(problem.limits.memory));
    rule("Languages", text::list(languages.iter().map(|language| &language.name)));
    problem.io.input.iter().for_each(|name| rule("Input", format!("from the file {name}")));
    problem.io.output.iter().for_each(|name| rule("Output", format!("to the file {name}")));
    let groups = problem.groups.iter().filter(|group| group.listed && group.points > 0.0);
    let groups: Vec<_> =
        groups.map(|group| format!("{} {}", group.name, Points::round(group.points))).collect();
    let mut points = problem.max_score().to_string();
    points.extend((!groups.is_empty()).then(|| format!(" ({})", text::list(groups))));
    if problem.unassessed > 0.0 {
        points +=
            &format!(", and {} from cases that are not here", Points::round(problem.unassessed));
    }
    rule("Points", points);
}
