//! `judge new`

use std::path::PathBuf;

use super::args::Global;
use super::{Outcome, console};
use crate::author::new::{Created, Start, create};
use crate::error::Result;
use crate::language::REFERENCES;
use crate::report::terminal::{Styled, style};
use crate::text::{count, shell_words};

/// Start a problem: a small example, or the cases or tests that you already have
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge new word-count                 An example to edit, which verifies at once
  judge new lab3 --from lab3-template  From GitHub Classroom, VPL, CodeRunner, check50 or OSTEP
  judge new maze --from maze-data.zip  From Polygon or CMS, or from inputs and outputs
  judge new stats --tests pytest       An example with unit tests")]
pub struct Args {
    /// The name of its folder in problems/
    id: String,
    /// A folder, an archive or a grader's file to import. With --tests, only its tests are taken
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,
    /// Grade with unit tests: cargo, pytest, unittest, junit, gtest, go or node
    #[arg(long, value_name = "FRAMEWORK", conflicts_with = "language")]
    tests: Option<String>,
    /// The language of the example's reference [default: one that is installed]
    #[arg(long, value_name = "ID", conflicts_with = "from")]
    #[arg(value_parser = REFERENCES.map(|(language, ..)| language))]
    language: Option<String>,
}

pub fn new(args: &Args, global: &Global) -> Result<Outcome> {
    let start = match (args.tests.as_deref(), args.from.as_deref()) {
        (Some(framework), from) => Start::Tests(framework, from),
        (None, Some(from)) => Start::Import(from),
        (None, None) => Start::Example(args.language.as_deref()),
    };
    let created = create(global.problems.as_deref(), &args.id, &start)?;
    let all = Vec::from_iter([&created].into_iter().chain(&created.others));
    all.iter().flat_map(|it| &it.warnings).for_each(|warning| console::warn(warning));
    let screen = || {
        let mut page = console::page();
        all.iter().for_each(|created| page.line(headline(created)));
        let names = all.iter().map(|it| if global.problems.is_some() { &it.path } else { &it.id });
        let is_example = args.from.is_none();
        page.blank_line();
        for (step, number) in next_steps(&all, &shell_words(names), is_example).iter().zip(1..) {
            page.wrapped(format!("  {number}. "), step);
        }
        page.finish()
    };
    global.print(&created, screen).map(|()| Outcome::Success)
}

fn headline(created: &Created) -> Styled {
    let counts = &created.counts;
    let (cases, samples) = (count(counts.cases, "case"), count(counts.samples, "sample"));
    let held = match created.test_files {
        Some(files) if created.format.is_none() || counts.cases == 0 => count(files, "test file"),
        _ if created.format.is_some() && counts.samples == 0 => cases,
        _ => format!("{cases} ({samples})"),
    };
    let from = created.format.map(|it| format!(" from {it}")).unwrap_or_default();
    let made = format!(" {}{from}, with {held}", created.path);
    Styled::new("Created", style::GOOD.bold()).and(made, style::PLAIN)
}

fn next_steps(all: &[&Created], problems: &str, is_example: bool) -> Vec<String> {
    let mut steps = Vec::new();
    for created in all {
        let own = if is_example { after_example(created) } else { after_import(created) };
        steps.extend(Vec::from_iter(own.into_iter().filter(|step| !steps.contains(step))));
    }
    let missing: usize = all.iter().map(|it| it.counts.unanswered).sum();
    if is_example && all[0].test_files.is_none() {
        steps.push(format!("Write their expected outputs: `judge answers {problems}`"));
    } else if missing > 0 {
        let (missing, only) = (count(missing, "missing expected output"), all.len() == 1);
        steps.push(format!(
            "Write {missing}: `judge answers{}`",
            if only { format!(" {problems}") } else { String::new() }
        ));
    }
    steps.push(format!("Check it: `judge verify {problems}`"));
    steps
}

const PLACE_TESTS: &str = "Put your tests in tests/. Only those in tests/secret/ are hidden.";

fn after_example(created: &Created) -> Vec<String> {
    let reference = created.reference.as_deref().unwrap_or_default();
    match created.test_files {
        Some(_) => vec![
            format!("Edit statement.md and the solutions, such as {reference}."),
            PLACE_TESTS.into(),
        ],
        None => vec![
            format!("Edit statement.md and {reference}."),
            "Replace the cases in cases/ with your own inputs.".into(),
        ],
    }
}

fn after_import(created: &Created) -> Vec<String> {
    let mut steps = created.advice.clone();
    steps.extend((!created.has_statement).then(|| "Write statement.md.".into()));
    if created.reference.is_none() {
        let name = if created.takes_folders {
            "the folder solutions/reference/"
        } else {
            "solutions/reference.*"
        };
        steps.push(format!("Add the right code as {name}"));
    }
    if created.test_files.is_some() {
        steps.push("Unit tests are visible unless they lie in a folder called secret/.".into());
    } else if created.counts.visible == 0 {
        steps.push("Every case is hidden. Copy one to cases/sample/.".into());
    }
    steps
}
