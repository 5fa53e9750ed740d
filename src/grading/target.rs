//! Works out from `judge run`'s arguments which programs to judge on which problems.

use std::cell::{OnceCell, RefCell};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::Entry;
use crate::class::{Unpacker, unpack_within};
use crate::error::{At, Error, Result};
use crate::load::Course;
use crate::model::Problem;
use crate::results::ProgramResult;
use crate::submission::{
    Alternatives, Listing, Match, Program, ProgramKind, SourceFile, Wanted, is_backup, is_private,
    list_files, match_programs, open_path, problem_for, still_needed,
};
use crate::{archive, disk, text};

/// The problems and the programs that a command's arguments name.
pub struct Target {
    pub course: Course,
    /// The ids of the problems. An empty list stands for all.
    pub ids: Vec<String>,
    pub source: Source,
    /// The problem as it was typed, where that was a path.
    path: Option<PathBuf>,
    /// This keeps what the folder's archives were unpacked to, once there is one.
    unpacker: RefCell<Option<Unpacker>>,
    wanted: OnceCell<Vec<Wanted>>,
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
        problems_folder: Option<&Path>,
    ) -> Result<Self> {
        let here = || Source::Folder(".".into());
        let Some(first) = first else {
            let (course, ids) = (Course::find(problems_folder)?, ids.to_vec());
            let count = if ids.is_empty() { course.ids().len() } else { ids.len() };
            if count > 1 && matches!(source, Some(Source::Command(_))) {
                return Err(Error::new("a command is judged on one problem")
                    .hint("name it: judge run PROBLEM -- COMMAND"));
            }
            return Ok(Self::of(course, ids, source.unwrap_or_else(here)));
        };
        let (course, id) = Course::locate(first, problems_folder)?;
        let looks_like_a_file = first.exists() || course.settings.languages.of(first).is_some();
        if source.is_none() && looks_like_a_file && !course.ids().contains(&id.as_str()) {
            return Self::of_program(first, course, ids);
        }
        if let Some(other) = ids.iter().find(|other| **other != id) {
            return Err(Error::new(format!("two problems are named: `{id}` and `{other}`"))
                .hint("leave out --problem"));
        }
        let path = (first != Path::new(&id)).then(|| first.to_owned());
        Ok(Self { path, ..Self::of(course, vec![id], source.unwrap_or_else(here)) })
    }

    fn of(course: Course, ids: Vec<String>, source: Source) -> Self {
        Self {
            course,
            ids,
            source,
            path: None,
            unpacker: RefCell::default(),
            wanted: OnceCell::new(),
        }
    }

    fn of_program(program: &Path, course: Course, ids: &[String]) -> Result<Self> {
        let choices: Vec<_> =
            if ids.is_empty() { course.ids() } else { ids.iter().map(String::as_str).collect() };
        let named = problem_for(program, &choices).or((choices.len() == 1).then_some(0));
        let named = named.or_else(|| only_to_want(program, &course, &choices));
        let (ids, source) = match named {
            Some(index) => (vec![choices[index].to_owned()], Source::Path(program.to_owned())),
            None if program.is_file() && archive::is_archive(program, program) => {
                (ids.to_vec(), Source::Path(program.to_owned()))
            }
            None if program.is_dir() || choices.is_empty() => {
                (ids.to_vec(), Source::Folder(program.to_owned()))
            }
            None => {
                let (program, ids) = (text::path(program), text::list(choices));
                return Err(Error::new(format!("cannot tell which problem {program} is for"))
                    .hint(format!("write `judge run PROBLEM {program}`, with one of: {ids}")));
            }
        };
        Ok(Self::of(course, ids, source))
    }

    /// What those of the problems that name their files want.
    pub(super) fn wanted(&self) -> &[Wanted] {
        let problems = || self.course.load(&self.ids).unwrap_or_default();
        self.wanted.get_or_init(|| problems().iter().filter_map(Problem::wanted).collect())
    }

    /// One entry for each of `problems`.
    pub fn entries<'a>(&self, problems: &'a [Problem]) -> Result<Vec<Entry<'a>>> {
        let (course, list) = (self.course.ids(), |it: &Path| self.unpack(self.list(it)?));
        let for_each = |open: &dyn Fn(&Problem) -> Result<Program>| {
            let entry = |problem| Ok(Entry::new(problem, Match::Found(open(problem)?)));
            problems.iter().map(entry).collect()
        };
        match &self.source {
            Source::Folder(folder) => Ok(self.entries_among(&self.files_in(folder)?, problems)),
            Source::Path(path) if !path.exists() => {
                let why = format!("there is no {}; check the path's spelling", text::path(path));
                let entry = |problem| Entry {
                    why_missing: Some(why.clone()),
                    ..Entry::new(problem, Match::Missing)
                };
                Ok(problems.iter().map(entry).collect())
            }
            Source::Path(path) if path.is_file() && archive::is_archive(path, path) => {
                let packed = SourceFile { name: disk::name_of(path).into(), path: path.clone() };
                Ok(self.entries_among(&self.unpack(vec![packed])?, problems))
            }
            Source::Path(path) => {
                let open = |it: &'a Problem| {
                    let found = match it.wanted() {
                        Some(wanted) => wanted.open(path, &course, &list),
                        None => open_path(path, &it.id, &course, &it.known_languages, &list),
                    };
                    Ok(entry(it, found?))
                };
                problems.iter().map(open).collect()
            }
            Source::Reference => for_each(&|it| it.require_reference()?.open(&it.known_languages)),
            Source::Command(argv) => {
                let label = text::shell_words(argv.iter().map(|word| word.to_string_lossy()));
                let program = Program::new(label, ProgramKind::Command(argv.clone()));
                for_each(&|_| Ok(program.clone()))
            }
        }
    }

    /// The one entry for a command that takes one program on one of `problems`.
    pub fn single<'a>(&self, problems: &'a [Problem]) -> Result<Entry<'a>> {
        let mut entries = self.entries(problems)?;
        if entries.len() > 1 {
            entries.retain(|entry| entry.program != Match::Missing);
        }
        if entries.len() > 1 {
            let ids = text::list(entries.iter().map(|entry| &entry.problem.id));
            return Err(Error::new("this works on one problem at a time")
                .hint(format!("name one of: {ids}")));
        }
        entries.pop().ok_or_else(|| {
            Error::new("there is no program for any of the problems here")
                .hint("name a problem and a program, such as: maze maze.rs")
        })
    }

    /// The files of `folder`, with the backups that `grade` would keep. Hidden files are the user's own.
    fn list(&self, folder: &Path) -> Result<Vec<SourceFile>> {
        let Listing { mut files, mut set_aside, .. } = list_files(folder)?;
        set_aside.retain(|it| is_backup(&it.name) && !is_private(folder, &it.name));
        let languages = &self.course.settings.languages;
        files.extend(still_needed(set_aside, &files, &self.course.ids(), languages));
        files.sort();
        Ok(files)
    }

    fn files_in(&self, folder: &Path) -> Result<Vec<SourceFile>> {
        let mut files = self.list(&std::path::absolute(folder).at("read", folder)?)?;
        // A problem's own solutions and checker are never the student's answer.
        let real = folder.canonicalize().unwrap_or_default();
        files.retain(|file| !self.course.dirs().any(|dir| real.join(&file.name).starts_with(dir)));
        // Nor is test data, where the course is kept in a larger project.
        files.retain(|file| !file.name.starts_with("tests/data"));
        self.unpack(files)
    }

    fn entries_among<'a>(&self, files: &[SourceFile], problems: &'a [Problem]) -> Vec<Entry<'a>> {
        let ids: Vec<_> = problems.iter().map(|problem| problem.id.as_str()).collect();
        let course = self.course.ids();
        let mut matches =
            match_programs(files, &ids, &course, &self.course.languages_for(problems));
        for (index, problem) in problems.iter().enumerate() {
            let Some(wanted) = problem.wanted() else { continue };
            matches.replace(index, |guessed| wanted.find(files, &course, guessed));
        }
        let found = matches.programs.into_iter().zip(matches.alternatives);
        problems.iter().zip(found).map(|(problem, found)| entry(problem, found)).collect()
    }

    fn unpack(&self, files: Vec<SourceFile>) -> Result<Vec<SourceFile>> {
        if !files.iter().any(|file| archive::is_archive(&file.name, &file.path)) {
            return Ok(files);
        }
        let mut kept = self.unpacker.borrow_mut();
        let unpacker = kept.take().map_or_else(Unpacker::new, Ok)?;
        Ok(unpack_within(files, kept.insert(unpacker)))
    }

    /// Names each file that came out of an archive after that archive.
    pub fn relabel(&self, results: &mut [ProgramResult]) {
        let Some(unpacker) = &*self.unpacker.borrow() else { return };
        let texts = results.iter_mut().flat_map(|it| [&mut it.message, &mut it.program]);
        texts.flatten().for_each(|text| *text = unpacker.relabel(text));
    }

    /// The arguments that name this problem and this program again, before and after any flags.
    pub fn arguments(&self, problem: &str, label: &str) -> (Vec<String>, Vec<String>) {
        let problem =
            self.path.as_ref().map_or(problem.to_owned(), |path| path.display().to_string());
        match &self.source {
            Source::Command(argv) => {
                let command = argv.iter().map(|word| word.to_string_lossy().into_owned());
                (vec![problem], ["--".to_owned()].into_iter().chain(command).collect())
            }
            // A file in an archive has no path, so its folder is named.
            Source::Folder(folder) | Source::Path(folder) if !Path::new(label).exists() => {
                (vec![problem, text::path(folder)], Vec::new())
            }
            _ if label.starts_with('-') => (vec![problem, format!("./{label}")], Vec::new()),
            _ => (vec![problem, label.to_owned()], Vec::new()),
        }
    }
}

/// The one of `ids` whose problem wants a file with the name of `program`, if just one does.
fn only_to_want(program: &Path, course: &Course, ids: &[&str]) -> Option<usize> {
    let wants = |index: &usize| {
        let problems = course.load(&[ids[*index].to_owned()]).unwrap_or_default();
        let mut names = problems.iter().flat_map(|it| &it.submit).filter_map(|it| it.literal());
        names.any(|name| name.file_name() == program.file_name())
    };
    let indices: Vec<_> = (0..ids.len()).filter(|_| program.is_file()).filter(wants).collect();
    if let [only] = indices[..] { Some(only) } else { None }
}

fn entry(problem: &Problem, (program, alternatives): (Match, Alternatives)) -> Entry<'_> {
    Entry { alternatives: Some(Arc::new(alternatives)), ..Entry::new(problem, program) }
}
