//! `judge list` and `judge show`

use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::args::Global;
use super::{Outcome, console};
use crate::call::Harness;
use crate::disk;
use crate::engine::Options;
use crate::error::Result;
use crate::grading::list_tests;
use crate::load::Course;
use crate::model::{
    BuildCommand, CallResult, Case, CaseFile, Check, ExitRule, Problem, Product, Prompts, Start,
    Test,
};
use crate::report::terminal::{Align, Page, Styled, Table, style};
use crate::results::{Exhibit, SCHEMA};
use crate::text::{self, Excerpt};
use crate::units::{KIB, Points, milliseconds, show_size, show_time};

const MAX_SAMPLES: usize = 10;
const MAX_FILES: usize = 10;
const SAMPLE_LINES: usize = 30;

#[derive(Serialize)]
struct Brief<'a> {
    id: &'a str,
    name: &'a str,
    max_score: Points,
    unassessed: Points,
    cases: usize,
    hidden_cases: usize,
    /// `None` where it is measured when the problem is judged.
    cpu_ms: Option<f64>,
    memory_kib: u64,
    languages: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    submit: Vec<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    forbid: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    framework: Option<&'a str>,
}

impl<'a> Brief<'a> {
    fn of(problem: &'a Problem) -> Self {
        Self {
            id: &problem.id,
            name: &problem.name,
            max_score: problem.max_score(),
            unassessed: Points::round(problem.unassessed),
            cases: problem.cases.len(),
            hidden_cases: problem.cases.iter().filter(|case| case.hidden).count(),
            cpu_ms: problem.time_rule.is_none().then(|| milliseconds(problem.limits.time)),
            memory_kib: problem.limits.memory.div_ceil(KIB),
            languages: problem.languages.as_deref(),
            submit: problem.submit.iter().map(ToString::to_string).collect(),
            forbid: &problem.forbid,
            framework: problem.tests.as_ref().map(|tests| tests.framework.about().id),
        }
    }
}

/// The problems with their unit tests. Where those cannot be listed, a case stands for each file.
fn load(course: &Course, ids: &[String]) -> Result<Vec<Problem>> {
    let mut problems = course.load(ids)?;
    list_tests(course, &mut problems, Options::default())?;
    for (id, why) in problems.iter().filter_map(|it| Some((&it.id, it.why_unlisted()?))) {
        console::warn(&format!("each test file of {id} is counted as one case: {why}"));
    }
    Ok(problems)
}

pub fn list(global: &Global) -> Result<Outcome> {
    let course = global.course()?;
    let (problems, title) = (load(&course, &[])?, &course.settings.title);
    for why in problems.iter().filter_map(Problem::why_skipped) {
        console::warn(&why.to_string());
    }
    let briefs: Vec<_> = problems.iter().map(Brief::of).collect();
    let document = json!({ "schema": SCHEMA, "title": title, "problems": briefs });
    let numbers = ["Points", "Cases", "Hidden", "Time", "Memory"].map(|it| (it, Align::Right));
    let names = [("Problem", Align::Left), ("Name", Align::Left)];
    let mut table = Table::titled(names.into_iter().chain(numbers));
    for (problem, brief) in problems.iter().zip(briefs) {
        table.row([
            problem.id.clone(),
            problem.name.clone(),
            Points::round(brief.max_score.get() + problem.unassessed).to_string(),
            brief.cases.to_string(),
            brief.hidden_cases.to_string(),
            brief.cpu_ms.map_or("measured".into(), |_| show_time(problem.limits.time)),
            show_size(problem.limits.memory),
        ]);
    }
    let mut page = console::page();
    if let Some(title) = title {
        page.line(Styled::new(title, style::BOLD));
        page.blank_line();
    }
    table.write(&mut page, 0);
    global.print(&document, || page.finish()).map(|()| Outcome::Success)
}

/// Show a problem's statement, limits and samples
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  judge show maze")]
pub struct ShowArgs {
    /// A problem's id or folder
    problem: PathBuf,
}

#[derive(Serialize)]
struct Sample<'a> {
    name: &'a str,
    args: &'a [String],
    input: Excerpt,
    output: Option<Excerpt>,
    /// What a listed case says besides, each part under its title.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    given: Vec<Exhibit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    expected: Vec<Exhibit>,
}

pub fn show(args: &ShowArgs, global: &Global) -> Result<Outcome> {
    let (course, id) = Course::locate(&args.problem, global.problems.as_deref())?;
    let problem = &load(&course, &[id])?[0];
    let statement = problem.statement_text()?;
    let samples = problem
        .cases
        .iter()
        .filter(|case| case.is_sample() && !case.hidden && case.test.has_input());
    let samples: Vec<_> =
        samples.take(MAX_SAMPLES).map(|it| sample(problem, it)).collect::<Result<_>>()?;
    let brief = Brief::of(problem);
    let mut document =
        json!({ "schema": SCHEMA, "problem": brief, "statement": statement, "samples": samples });
    let tests = problem.cases.iter().filter(|case| !case.hidden && !case.test.is_derived());
    let tests = Vec::from_iter(tests.filter(|case| case.test.unit().is_some()));
    if problem.tests.is_some() {
        document["tests"] = tests.iter().map(|case| &*case.name).collect();
    }
    let missing = format!("# {}\n\nThis problem has no statement.md.", problem.name);
    let mut page = console::page();
    for sample in &samples {
        page.heading(Styled::new(sample.name, style::BOLD));
        if !sample.args.is_empty() {
            let arguments = text::shell_words(sample.args);
            page.line(Styled::new("Arguments: ", style::BOLD).and(arguments, style::PLAIN));
        }
        sample.given.iter().for_each(|it| excerpt(&mut page, &it.title, &it.text));
        if sample.input.bytes > 0 || (sample.given.is_empty() && sample.expected.is_empty()) {
            excerpt(&mut page, "Input", &sample.input);
        }
        sample.output.iter().for_each(|output| excerpt(&mut page, "Output", output));
        sample.expected.iter().for_each(|it| excerpt(&mut page, &it.title, &it.text));
    }
    unit_tests(&mut page, &tests);
    rules(&mut page, problem);
    let text = || console::screen().markdown(&statement.unwrap_or(missing)) + "\n" + &page.finish();
    global.print(&document, text).map(|()| Outcome::Success)
}

fn sample<'a>(problem: &Problem, case: &'a Case) -> Result<Sample<'a>> {
    let Test { run, expect, .. } = &case.test;
    let read = |file: &CaseFile| match file.path() {
        Some(path) => CaseFile::excerpt_of(path, 64 * KIB, SAMPLE_LINES),
        None => file.excerpt(SAMPLE_LINES),
    };
    let part = |title: &str, text: &str| (title.to_owned(), CaseFile::Bytes(text.into()));
    let mut given = match &run.start {
        Start::Shell(command) => vec![part("Command", command)],
        Start::Call(call) => vec![part("Call", call)],
        _ => Vec::new(),
    };
    let dialogue = case.test.shown_dialogue.clone();
    let has_texts = dialogue.is_none();
    given.extend(dialogue.map(|it| ("Dialogue, with < before what you read".into(), it)));
    let title = |name: &PathBuf| format!("The file {}", name.display());
    let own = run.files.iter().filter(|file| !problem.template.run.files.contains(file));
    given
        .extend(own.take(MAX_FILES).map(|it| (title(&it.name), CaseFile::OnDisk(it.path.clone()))));
    given.extend(run.texts.iter().map(|(name, text)| part(&title(name), text)));

    let sought = |name: &str, check: &Check| {
        let (verb, text) = check.search()?.demand();
        Some(part(&format!("{name} must {verb}"), text))
    };
    let mut expected = Vec::from_iter(sought("The output", &expect.check));
    for Product { place, answer, check } in &expect.products {
        let name = format!("Afterwards, {}", place.name());
        expected.extend(
            answer.clone().map(|it| (format!("{name} holds"), it)).or(sought(&name, check)),
        );
    }
    let harness = problem.expected_languages().find_map(Harness::of);
    expected.extend(expect.call.as_ref().zip(harness).map(|(call, harness)| match call {
        CallResult::Returns { value, .. } => part("Returns", &value.written(&harness.notation)),
        CallResult::Raises(class) => part("Raises", class),
    }));
    expected.extend(
        (expect.exit != ExitRule::Success).then(|| part("Exit code", &expect.exit.description())),
    );
    let exhibits = |parts: Vec<(String, CaseFile)>| -> Result<Vec<_>> {
        parts.into_iter().map(|(title, file)| Ok(Exhibit { title, text: read(&file)? })).collect()
    };
    let output = case.test.shown_output.as_ref().or(expect.answer.as_ref());
    Ok(Sample {
        name: &case.name,
        args: &run.args,
        input: if has_texts { read(&run.input)? } else { Excerpt::default() },
        output: output.filter(|_| has_texts).map(read).transpose()?,
        given: exhibits(given)?,
        expected: exhibits(expected)?,
    })
}

/// Each visible test file, with the first of its tests.
fn unit_tests(page: &mut Page, tests: &[&Case]) {
    for file in tests.chunk_by(|a, b| a.input_path() == b.input_path()) {
        page.heading(Styled::new(text::path(file[0].input_path()), style::BOLD));
        for case in file.iter().take(SAMPLE_LINES) {
            page.line(format!("  {}", case.name.rsplit('/').next().unwrap_or_default()));
        }
        if file.len() > SAMPLE_LINES {
            page.line(Styled::new(format!("  … {} tests in all", file.len()), style::DIM));
        }
    }
}

fn excerpt(page: &mut Page, title: &str, excerpt: &Excerpt) {
    page.line(Styled::new(title, style::BOLD));
    excerpt.lines.iter().for_each(|line| page.line(format!("  {}", text::safe_lines(line))));
    if excerpt.cut {
        page.line(Styled::new(format!("  … {} in all", show_size(excerpt.bytes)), style::DIM));
    }
}

fn rules(page: &mut Page, problem: &Problem) {
    page.heading(Styled::new("Judging", style::BOLD));
    let mut rule = |label, text| page.wrapped(Styled::new(label, style::DIM).pad(11), text);
    let languages = Vec::from_iter(problem.expected_languages());
    let time = problem.limits.time;
    let longer = languages.iter().filter_map(|language| {
        Some(format!(", {} in {}", show_time(time.mul_f64(language.time_factor?)), language.name))
    });
    let time = match problem.time_rule.is_some() {
        true => "measured from the accepted solutions".to_owned(),
        false => format!("{} for each case{}", show_time(time), longer.collect::<String>()),
    };
    rule("Time", time);
    rule("Memory", show_size(problem.limits.memory));
    if problem.build.is_none() || problem.languages.is_some() {
        rule("Languages", text::list(languages.iter().map(|language| &language.name)));
    }
    let needs = &problem.needs;
    let jars = needs.jars.iter().map(|jar| disk::name_of(jar));
    let flagged = languages.iter().filter(|it| !it.flags.is_empty() && problem.build.is_none());
    let flags = flagged.map(|it| format!("{}: {}", it.name, text::shell_words(&it.flags)));
    let commands = |key: fn(&BuildCommand) -> &String| {
        problem.build.iter().map(key).filter(|it| *it != BuildCommand::NONE).cloned().collect()
    };
    let files = problem.template.run.files.iter().take(MAX_FILES);
    for (label, items) in [
        ("Hand in", Vec::from_iter(Some(problem.to_hand_in()).filter(|it| !it.is_empty()))),
        ("Tests", problem.tests.iter().map(|it| it.framework.about().id.to_owned()).collect()),
        ("Files", files.map(|it| it.name.display().to_string()).collect()),
        ("Forbidden", problem.forbid.clone()),
        ("Flags", flags.collect()),
        ("Build", commands(|it| &it.command)),
        ("Run", commands(|it| &it.run)),
        ("Needs", needs.programs.iter().chain(&needs.python).cloned().chain(jars).collect()),
    ] {
        if !items.is_empty() {
            rule(label, items.join(", "));
        }
    }
    let Test { run, expect, .. } = &problem.template;
    match expect.prompts {
        Prompts::Compare => {}
        Prompts::Ignore => rule("Prompts", "are allowed, and do not count as output".into()),
        Prompts::Required => rule("Prompts", "are required, in any words".into()),
    }
    run.input_file.iter().for_each(|name| rule("Input", format!("from the file {name}")));
    expect.output_file.iter().for_each(|name| rule("Output", format!("to the file {name}")));
    rule("Points", points(problem));
}

fn points(problem: &Problem) -> String {
    let groups = problem.groups.groups.iter().filter(|group| group.listed && group.points > 0.0);
    let groups: Vec<_> =
        groups.map(|group| format!("{} {}", group.name, Points::round(group.points))).collect();
    let mut points = problem.max_score().to_string();
    points.extend((!groups.is_empty()).then(|| format!(" ({})", text::list(groups))));
    let manual = problem.manual_points();
    for (part, source) in
        [(problem.unassessed - manual, "from cases that are not here"), (manual, "marked by hand")]
    {
        let part = Points::round(part);
        points.extend((part > Points::ZERO).then(|| format!(", and {part} {source}")));
    }
    points
}
