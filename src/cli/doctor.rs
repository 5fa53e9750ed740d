//! `judge doctor`

use std::collections::HashSet;

use serde::Serialize;

use super::args::{Global, SandboxChoice, sandbox_parser};
use super::{Outcome, console};
use crate::engine::{Engine, LanguageTrial, Need, Options, TrialStatus, try_languages};
use crate::error::{Error, Result};
use crate::export::crates::Crates;
use crate::language::{Language, Languages};
use crate::layout::settings_path;
use crate::model::{Installer, Needs, Problem};
use crate::report::terminal::{Align, Page, Styled, Table, style};
use crate::report::wording;
use crate::results::SCHEMA;
use crate::sandbox::{Level, Refusal};

/// Check this machine: the sandbox, a trial run in each language, and what the course needs
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge doctor
  judge doctor --sandbox landlock  Check one level
  judge doctor --needs | sh -e     Install what the course needs

Exit codes: 0 all that is installed works, 1 a trial failed or a need is not met, 2 the level cannot be had.")]
pub struct Args {
    /// The level to check; one that cannot be had is an error
    #[arg(long, value_name = "LEVEL", default_value = "auto", value_parser = sandbox_parser())]
    sandbox: SandboxChoice,
    /// Only print the commands that install what the course lacks here, on Debian or Ubuntu
    #[arg(long)]
    needs: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    sandbox: Level,
    /// The stronger levels, and why each is not in use.
    unavailable: &'a [Refusal],
    /// The promises that the level cannot keep here.
    gaps: Vec<&'static str>,
    languages: Vec<LanguageTrial<'a>>,
    needs: Vec<Need>,
}

pub fn doctor(args: &Args, global: &Global) -> Result<Outcome> {
    let (engine, listed, problems) = open(args, global)?;
    let mut needs = Vec::from_iter(problems.iter().filter_map(|it| framework(&engine, it)));
    needs.extend(engine.builder.look_for(&listed, &engine.host.languages)?);
    for problem in &problems {
        needs.extend(Error::collect(Crates::of(problem)?.iter().map(Crates::need))?);
    }
    // Without this flag, the table of languages tells the same.
    if args.needs {
        needs.extend(problems.iter().flat_map(|it| absent_languages(&engine, it)));
    }
    let mut seen = HashSet::new();
    needs.retain(|it| {
        seen.insert((it.kind, it.name.clone(), it.install.clone(), it.found.is_some()))
    });
    if args.needs {
        let document = serde_json::json!({ "schema": SCHEMA, "needs": needs });
        return global.print(&document, || install_script(&needs)).map(|()| Outcome::Success);
    }
    let sandbox = &engine.host.sandbox;
    let document = Document {
        schema: SCHEMA,
        sandbox: sandbox.level(),
        unavailable: &sandbox.refusals,
        gaps: sandbox.gaps(),
        languages: try_languages(&engine),
        needs,
    };
    let mut page = console::page();
    write_sandbox(&mut page, &document);
    write_languages(&mut page, &document.languages);
    write_needs(&mut page, &document.needs);
    global.print(&document, || page.finish())?;
    let failed = document.languages.iter().any(|trial| trial.status == TrialStatus::Failed);
    Ok(Outcome::success_if(!failed && document.needs.iter().all(|need| need.found.is_some())))
}

/// In a course, its own languages are tried too. There need not be one.
fn open(args: &Args, global: &Global) -> Result<(Engine, Needs, Vec<Problem>)> {
    let here = std::env::current_dir().unwrap_or_default();
    let configured = here.ancestors().any(|folder| settings_path(folder).is_file());
    let course = match configured || global.problems.is_some() {
        true => Some(global.course()?),
        false => global.course().ok(),
    };
    let options = Options { sandbox: args.sandbox, reuse_results: false, ..Options::default() };
    let Some(course) = course else {
        return Ok((
            Engine::open(Languages::builtin(), options, Vec::new())?,
            Needs::default(),
            Vec::new(),
        ));
    };
    // `verify` reports the problems that do not load.
    let ids = course.ids().into_iter().map(|id| [id.to_owned()]);
    let problems: Vec<_> = ids.flat_map(|id| course.load(&id)).flatten().collect();
    let mut needs = course.settings.needs.clone();
    problems.iter().for_each(|problem| needs.add(&problem.needs_with_tools()));
    let languages = course.languages_for(&problems);
    Ok((Engine::open(languages, options, vec![course.root, course.folder])?, needs, problems))
}

/// The problem's framework. Its programs and Python's libraries are needs of their own.
fn framework(engine: &Engine, problem: &Problem) -> Option<Need> {
    let tests = problem.tests.as_ref()?;
    let (about, language) = (tests.framework.about(), problem.tested_language());
    let absent = language.filter(|it| engine.builder.toolchain(it).is_err());
    let mut apt = Vec::from_iter(absent.iter().flat_map(|it| it.installed_by()));
    apt.extend(about.apt.iter().filter(|_| tests.framework.find(&problem.needs.jars).is_none()));
    let install = (!apt.is_empty()).then(|| Installer::apt_install(apt));
    let found = engine
        .builder
        .framework_tools(problem, tests)
        .ok()
        .map(|(language, tools, _)| tools.version.unwrap_or(language.name));
    Some(Need { kind: "frameworks", name: about.id.to_owned(), found, install })
}

/// The optional languages that are asked for and absent. A runner is expected to have the others.
fn absent_languages(engine: &Engine, problem: &Problem) -> Vec<Need> {
    let builtin = Languages::builtin();
    let is_optional = |id: &str| builtin.get(id).is_some_and(|it| it.optional);
    let asked = problem.expected_languages().filter(|it| is_optional(&it.id));
    let absent = asked
        .filter(|it| it.installed_by().next().is_some() && engine.builder.toolchain(it).is_err());
    let need = |language: &Language| {
        let install = Some(Installer::apt_install(language.installed_by()));
        Need { kind: "languages", name: language.id.clone(), found: None, install }
    };
    absent.map(need).collect()
}

fn install_script(needs: &[Need]) -> String {
    let absent = needs.iter().filter(|need| need.found.is_none());
    let mut lines: Vec<_> = absent.filter_map(|need| need.install.as_deref()).collect();
    let update = Installer::apt_get("update");
    if lines.iter().any(|line| line.contains("apt-get")) {
        lines.insert(0, &update);
    }
    // An installer that asked a question would take the rest of a piped script for its answer.
    lines.iter().map(|line| format!("{line} </dev/null\n")).collect()
}

fn write_needs(page: &mut Page, needs: &[Need]) {
    if needs.is_empty() {
        return;
    }
    let mut table = Table::titled(["Needed", "Status", "Details"].map(|it| (it, Align::Left)));
    for Need { kind, name, found, install } in needs {
        let status = match found {
            Some(_) => Styled::new("ok", style::GOOD),
            None => Styled::new("not installed", style::BAD),
        };
        let details = found.clone().or(install.clone());
        let details = details.unwrap_or("it takes what is missing beside it".into());
        let name = if *kind == "frameworks" { format!("{name} tests") } else { name.clone() };
        table.row([name.into(), status, details.into()]);
    }
    page.blank_line();
    table.write(page, 0);
}

fn write_sandbox(page: &mut Page, document: &Document<'_>) {
    let meaning = match document.sandbox {
        Level::Namespaces => "each program has its own files, processes and network",
        Level::Landlock => "each program is kept from your files, processes and network",
        Level::None => "programs are limited but not confined, so run only those that you trust",
    };
    let colour = if document.sandbox == Level::None { style::WARNING } else { style::GOOD };
    let level = Styled::new(document.sandbox.name(), colour.bold());
    let level = level.and(format!(" ({meaning})"), style::PLAIN);
    page.wrapped(Styled::new("Sandbox: ", style::BOLD), level);
    for Refusal { level, reason, remedy } in document.unavailable {
        let title = format!("The stronger level `{}` is not available", level.name());
        page.blank_line();
        page.line(Styled::new(title, style::WARNING));
        page.prose(Styled::new("  why:    ", style::DIM), reason, style::PLAIN);
        page.prose(Styled::new("  remedy: ", style::DIM), remedy, style::PLAIN);
    }
    page.blank_line();
    page.line(Styled::new("What it cannot promise here", style::BOLD));
    for gap in &document.gaps {
        page.prose("  - ", gap, style::PLAIN);
    }
}

fn write_languages(page: &mut Page, trials: &[LanguageTrial<'_>]) {
    let mut table = Table::titled([
        ("Language", Align::Left),
        ("Trial", Align::Left),
        ("Time", Align::Right),
        ("Memory", Align::Right),
        ("Version", Align::Left),
    ]);
    for trial in trials {
        let status = match trial.status {
            TrialStatus::Ok => Styled::new("ok", style::GOOD),
            TrialStatus::Failed => Styled::new("failed", style::BAD),
            TrialStatus::Missing => Styled::new("not installed", style::WARNING),
            TrialStatus::Untried => Styled::new("not tried", style::DIM),
        };
        let time = trial.cpu_ms.map(wording::time);
        let memory = trial.memory_kib.map(wording::memory);
        let [time, memory, version] =
            [time, memory, trial.version.clone()].map(|cell| cell.unwrap_or_default().into());
        table.row([trial.name.into(), status, time, memory, version]);
    }
    page.blank_line();
    table.write(page, 0);
    for LanguageTrial { name, message, .. } in trials {
        let Some(message) = message else { continue };
        page.blank_line();
        page.prose(Styled::new(format!("{name}: "), style::BOLD), message, style::PLAIN);
    }
}
