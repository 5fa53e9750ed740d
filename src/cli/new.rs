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
  judge new maze --from maze-data.zip  With cases from Polygon, CMS, USACO, oj and others
  judge new stats --tests pytest       An example with unit tests")]
pub struct Args {
    /// The name of its folder in problems/
    id: String,
    /// A folder or an archive to take the cases from, or with --tests the tests
    #[arg(long, value_name = "CASES")]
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
        (None, Some(from)) => Start::Cases(from),
        (None, None) => Start::Example(args.language.as_deref()),
    };
    let created = create(global.problems.as_deref(), &args.id, &start)?;
    created.warnings.iter().for_each(|warning| console::warn(warning));
    let problem = shell_words([if global.problems.is_some() { &created.path } else { &args.id }]);
    global.print(&created, || next_steps(&created, &problem)).map(|()| Outcome::Success)
}

fn next_steps(created: &Created, problem: &str) -> String {
    let mut page = console::page();
    let counts = &created.counts;
    let (cases, samples) = (count(counts.cases, "case"), count(counts.samples, "sample"));
    let held =
        created.test_files.map_or(format!("{cases} ({samples})"), |it| count(it, "test file"));
    let made = format!(" {}, with {held}", created.path);
    page.line(Styled::new("Created", style::GOOD.bold()).and(made, style::PLAIN));
    let answers = format!("`judge answers {problem}`");
    let mut steps = Vec::new();
    if created.test_files.is_some() {
        steps.push(match &created.reference {
            Some(reference) => format!("Edit statement.md and the solutions, such as {reference}."),
            None => "Write statement.md, and add the right code as solutions/reference.*".into(),
        });
        steps.push("Put your tests in tests/. Only those in tests/secret/ are hidden.".into());
    } else if let Some(reference) = &created.reference {
        steps.push(format!("Edit statement.md and {reference}."));
        steps.push("Replace the cases in cases/ with your own inputs.".into());
        steps.push(format!("Write their expected outputs: {answers}"));
    } else {
        steps.push("Write statement.md, and add a right program as solutions/reference.*".into());
        let advice = "Every case is hidden. Move one from cases/secret/ to cases/sample/.";
        steps.extend((counts.samples == 0).then(|| advice.into()));
        let missing = count(counts.unanswered, "missing expected output");
        steps.extend((counts.unanswered > 0).then(|| format!("Write {missing}: {answers}")));
    }
    steps.push(format!("Check it: `judge verify {problem}`"));
    page.blank_line();
    for (step, number) in steps.iter().zip(1..) {
        page.wrapped(format!("  {number}. "), step);
    }
    page.finish()
}
