//! `judge grade`

use std::path::PathBuf;

use super::args::{Format, Global, Running, SandboxChoice, Selection};
use super::{Outcome, console, progress};
use crate::engine::{Cache, Task};
use crate::error::{At, Error, Result};
use crate::results::StudentInfo;
use crate::sandbox::Level;
use crate::submission::{list_files, match_programs};
use crate::verdict::Verdict;

/// Grade a class
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A folder of student folders [default: submissions]
    source: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    running: Running,
}

pub fn grade(args: &Args, global: &Global) -> Result<Outcome> {
    let course = global.course()?;
    let mut problems = args.running.load(&course, &args.selection.ids)?;
    args.selection.narrow(&mut problems)?;
    let source = args.source.clone().unwrap_or_else(|| course.root.join("submissions"));
    let mut engine = args.running.engine(&course, Cache::open()?, &[&source])?;
    engine.options.fail_fast = args.selection.fail_fast;
    if engine.level() == Level::None && args.running.sandbox != SandboxChoice::None {
        return Err(Error::new(
            "no sandbox is to be had here, and a class's programs are strangers'",
        )
        .hint("`judge doctor` says why; pass --sandbox none to grade without one"));
    }
    let entries = std::fs::read_dir(&source).at("list", &source)?.flatten();
    let mut folders: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    let ids: Vec<_> = problems.iter().map(|problem| problem.id.as_str()).collect();
    let (mut students, mut tasks) = (Vec::new(), Vec::new());
    for folder in folders {
        let id = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let found =
            match_programs(&list_files(&folder)?.files, &ids, &course.ids(), &engine.languages);
        let programs = found.programs.into_iter().zip(&problems);
        tasks.extend(programs.map(|(program, problem)| Task {
            student: Some(id.clone()),
            problem,
            program,
        }));
        students.push(StudentInfo { id, ..StudentInfo::default() });
    }
    let results = progress::judge(&engine, &tasks);
    let mut report = engine.report(course.settings.title.clone(), &problems, results);
    report.students = students;
    match global.format {
        Format::Json => console::print_json(&report)?,
        Format::Text => console::print(&console::screen().class(&report))?,
    }
    let faulty = report.results.iter().any(|result| result.verdict == Verdict::Je);
    Ok(if faulty { Outcome::Fault } else { Outcome::Success })
}
