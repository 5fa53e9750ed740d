//! The zip file from which Gradescope builds an autograder.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::WalkDir;

use super::bundle::Bundle;
use super::{Export, Exported, parts, sources, spec};
use crate::error::{At, Error, Result};
use crate::language::{Language, Languages};
use crate::problem::{Course, Problem, kattis};
use crate::submission::{SourceFile, is_clutter};
use crate::text;
use crate::units::{MIB, Points, show_size};

const SETUP: &str = include_str!("templates/setup.sh");
const RUN: &str = include_str!("templates/run_autograder");

/// What Gradescope's smallest container leaves for a program, of its 768 MB.
const USUAL_MEMORY: u64 = 512 * MIB;

pub fn export(course: &Course, ids: &[String], time_factor: f64, out: &Path) -> Result<Export> {
    let (problems, languages) = (course.load(ids)?, &course.settings.languages);
    let (mut bundle, mut export) = (Bundle::default(), Export::default());
    let mut needed = BTreeSet::new();
    for problem in &problems {
        let files = add_problem(&mut bundle, problem, languages)?;
        let allowed = languages.iter().filter(|language| parts::allows(problem, &language.id));
        let own = files.iter().filter_map(|file| languages.of(&file.path));
        needed.extend(allowed.chain(own).map(|language| language.id.as_str()));
        if problem.limits.memory > USUAL_MEMORY {
            let (id, memory) = (&problem.id, show_size(problem.limits.memory));
            export
                .warnings
                .push(format!("{id} allows {memory}: give the autograder more than that"));
        }
        export.problems.push(Exported {
            id: problem.id.clone(),
            cases: problem.cases.len(),
            withheld_cases: 0,
            max_score: problem.max_score(),
            unassessed: Points::round(problem.unassessed),
            starter: None,
        });
    }
    let needed: Vec<_> = needed.into_iter().filter_map(|id| languages.get(id)).collect();
    for language in needed.iter().filter(|it| it.packages.is_empty() && it.id != "rust") {
        let id = &language.id;
        export
            .warnings
            .push(format!("nothing is installed for {id}: give it `packages` in judge.toml"));
    }
    bundle.write("judge.toml", spec::settings(&course.root)?)?;
    bundle.script("setup.sh", setup(&needed))?;
    bundle.script("run_autograder", RUN.replace("@TIME_FACTOR@", &time_factor.to_string()))?;
    add_judge(&mut bundle)?;
    bundle.save_zip(out, 0o600).map(|()| export)
}

/// Adds what grading needs. Returns those of the files that may be sources.
fn add_problem(
    bundle: &mut Bundle,
    problem: &Problem,
    languages: &Languages,
) -> Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    if parts::is_native(problem) {
        bundle
            .write(parts::home(problem).join("problem.toml"), spec::problem(problem, problem)?)?;
        parts::add_cases(bundle, problem)?;
        files.extend(parts::included(problem, languages)?);
        for checker in parts::checkers(problem) {
            files.extend(parts::program(problem, checker, languages)?);
        }
    } else {
        files = package(problem)?;
    }
    parts::add(bundle, &files).map(|()| files)
}

/// A Kattis package goes in whole: even its time limit may follow from its solutions.
fn package(problem: &Problem) -> Result<Vec<SourceFile>> {
    let walk = WalkDir::new(&problem.dir).follow_links(true).min_depth(1).into_iter();
    let mut files = Vec::new();
    let belongs = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        (name == ".timelimit" || !is_clutter(&name))
            && kattis::is_inside(entry.path(), &problem.dir)
    };
    for entry in walk.filter_entry(belongs) {
        let entry = entry.map_err(|error| {
            let path = text::path(error.path().unwrap_or(&problem.dir));
            Error::new(format!("cannot read {path}")).cause(&error).hint("mend or remove it")
        })?;
        files.extend(entry.file_type().is_file().then(|| parts::file(problem, entry.path())));
    }
    Ok(files)
}

/// The sources always, since only the image can tell whether this binary runs on its C library.
fn add_judge(bundle: &mut Bundle) -> Result<()> {
    if cfg!(target_os = "linux") {
        let running = std::env::current_exe().at("find", Path::new("the running judge"))?;
        bundle.copy("bin/judge", &running)?;
    }
    bundle.write("judge.tar.gz", sources::archive()?)
}

fn setup(languages: &[&Language]) -> String {
    let line = |language: &&Language| {
        let packages: Vec<_> = language.packages.iter().map(String::as_str).collect();
        let (tools, packages) = (language.tools().join(" "), packages.join(" "));
        match language.id.as_str() {
            "rust" => "want_rust\n".to_owned(),
            _ if packages.is_empty() => String::new(),
            _ => format!("want {}\n", text::shell_words([tools, packages])),
        }
    };
    SETUP
        .replace("@RUST_VERSION@", env!("CARGO_PKG_RUST_VERSION"))
        .replace("# @LANGUAGES@\n", &languages.iter().map(line).collect::<String>())
}
