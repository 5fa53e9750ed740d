//! Works out from `judge run`'s arguments which programs to judge on which problems.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::args::Global;
use crate::engine::Task;
use crate::error::{Error, Result};
use crate::problem::{Course, Problem};
use crate::results::ProgramResult;
use crate::submission::{Kind, Match, Program, list_files, match_programs, problem_for};
use crate::text;
use crate::verdict::Verdict;

pub struct Target {
    pub course: Course,
    /// None stands for all.
    pub ids: Vec<String>,
    pub source: Source,
    /// The problem as it was typed, where that was a path.
    path: Option<PathBuf>,
}

/// Where the programs come from.
pub enum Source {
    /// Whatever in this folder answers each problem.
    Folder(PathBuf),
    Path(PathBuf),
    Command(Vec<OsString>),
    Reference,
}

impl Target {
    /// `first` is a problem or, with no `source`, perhaps a program; `ids` are from `--problem`.
    pub fn new(
        first: Option<&Path>,
        source: Option<Source>,
        ids: &[String],
        global: &Global,
    ) -> Result<Self> {
        let here = || Source::Folder(".".into());
        let Some(first) = first else {
            let (course, ids) = (global.course()?, ids.to_vec());
            let count = if ids.is_empty() { course.ids().len() } else { ids.len() };
            if count > 1 && matches!(source, Some(Source::Command(_))) {
                return Err(Error::new("a command is judged on one problem")
                    .hint("name it: judge run PROBLEM -- COMMAND"));
            }
            return Ok(Self { course, ids, source: source.unwrap_or_else(here), path: None });
        };
        let (course, id) = global.locate(first)?;
        let looks_like_a_file = first.exists() || course.settings.languages.of(first).is_some();
        if source.is_none() && looks_like_a_file && !course.ids().contains(&id.as_str()) {
            return Self::of_program(first, course, ids);
        }
        if let Some(other) = ids.iter().find(|other| **other != id) {
            return Err(Error::new(format!("two problems are named: `{id}` and `{other}`"))
                .hint("leave out --problem"));
        }
        let path = (first != Path::new(&id)).then(|| first.to_owned());
        Ok(Self { course, ids: vec![id], source: source.unwrap_or_else(here), path })
    }

    fn of_program(program: &Path, course: Course, ids: &[String]) -> Result<Self> {
        let choices: Vec<_> =
            if ids.is_empty() { course.ids() } else { ids.iter().map(String::as_str).collect() };
        let named = problem_for(program, &choices).or((choices.len() == 1).then_some(0));
        let (ids, source) = match named {
            Some(at) => (vec![choices[at].to_owned()], Source::Path(program.to_owned())),
            None if program.is_dir() || choices.is_empty() => {
                (ids.to_vec(), Source::Folder(program.to_owned()))
            }
            None => {
                let program = text::path(program);
                return Err(Error::new(format!("cannot tell which problem {program} is for"))
                    .hint(format!(
                        "write `judge run PROBLEM {program}`, with one of: {}",
                        text::list(choices)
                    )));
            }
        };
        Ok(Self { course, ids, source, path: None })
    }

    /// One for each of `problems`.
    pub fn programs(&self, problems: &[Problem]) -> Result<Vec<Match>> {
        let languages = &self.course.settings.languages;
        let at = |path: &Path, problem: &Problem| {
            Program::from_path(path, Some(&problem.id), languages).map(Match::Found)
        };
        match &self.source {
            Source::Folder(folder) => self.programs_in(folder, problems),
            Source::Path(path) if !path.exists() => Ok(vec![Match::Missing; problems.len()]),
            Source::Path(path) => problems.iter().map(|problem| at(path, problem)).collect(),
            Source::Reference => {
                problems.iter().map(|problem| at(reference_of(problem)?, problem)).collect()
            }
            Source::Command(argv) => {
                let label = text::shell_words(argv.iter().map(|word| word.to_string_lossy()));
                Ok(vec![
                    Match::Found(Program { label, kind: Kind::Command(argv.clone()) });
                    problems.len()
                ])
            }
        }
    }

    /// For a command that takes one program on one of `problems`: those two.
    pub fn single<'a>(&self, problems: &'a [Problem]) -> Result<Task<'a>> {
        let programs = self.programs(problems)?.into_iter().zip(problems);
        let mut found: Vec<_> = programs.filter(|(it, _)| !matches!(it, Match::Missing)).collect();
        if found.len() > 1 {
            let ids = text::list(found.iter().map(|(_, problem)| &problem.id));
            return Err(Error::new("this works on one problem at a time")
                .hint(format!("name one of: {ids}")));
        }
        let (program, problem) = match (found.pop(), problems) {
            (Some(found), _) => found,
            (None, [problem]) => (Match::Missing, problem),
            (None, _) => {
                return Err(Error::new("there is no program for any of the problems here")
                    .hint("name a problem and a program, such as: maze maze.rs"));
            }
        };
        Ok(Task { student: None, problem, program })
    }

    fn programs_in(&self, folder: &Path, problems: &[Problem]) -> Result<Vec<Match>> {
        let mut files = list_files(folder)?.files;
        // A problem's own solutions and checker are never the student's answer.
        let real = folder.canonicalize().unwrap_or_default();
        files.retain(|file| !self.course.dirs().any(|dir| real.join(&file.name).starts_with(dir)));
        // Nor is test data, where the course is kept in a larger project.
        files.retain(|file| !file.name.starts_with("tests/data"));
        let ids: Vec<_> = problems.iter().map(|problem| problem.id.as_str()).collect();
        let mut programs =
            match_programs(&files, &ids, &self.course.ids(), &self.course.settings.languages)
                .programs;
        for found in &mut programs {
            if let Match::Found(program) = found {
                let whole = std::path::absolute(&program.label);
                program.label = whole.map_or(program.label.clone(), |whole| text::path(&whole));
            }
        }
        Ok(programs)
    }

    /// Where `result` is of a path that leads nowhere, has it say so.
    pub fn explain_missing(&self, result: &mut ProgramResult) {
        if let (Source::Path(path), Verdict::Missing) = (&self.source, result.verdict) {
            result.message =
                Some(format!("there is no {}; check the path's spelling", text::path(path)));
        }
    }

    /// The arguments that name this problem and this program again, before and after any flags.
    pub fn words(&self, problem: &str, label: &str) -> (Vec<String>, Vec<String>) {
        let problem =
            self.path.as_ref().map_or(problem.to_owned(), |path| path.display().to_string());
        match &self.source {
            Source::Command(argv) => {
                let command = argv.iter().map(|word| word.to_string_lossy().into_owned());
                (vec![problem], ["--".to_owned()].into_iter().chain(command).collect())
            }
            _ if label.starts_with('-') => (vec![problem, format!("./{label}")], Vec::new()),
            _ => (vec![problem, label.to_owned()], Vec::new()),
        }
    }
}

pub fn reference_of(problem: &Problem) -> Result<&Path> {
    let reference = problem.reference().ok_or_else(|| {
        Error::new(format!("the problem `{}` has no reference solution", problem.id)).hint(format!(
            "add one as {}",
            text::path(&problem.dir.join(problem.reference_place()))
        ))
    })?;
    Ok(&reference.path)
}
