//! Gathers the programs that `similarity` compares: the class's, and those of past terms.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::class_reader::ClassReader;
use super::given::{Base, Unread, is_code, read};
use crate::class::Student;
use crate::error::{Error, Result};
use crate::load::Course;
use crate::model::Problem;
use crate::results::{LeftOut, Similarity, SourceText};
use crate::similarity::{Comparison, Top, Work};
use crate::submission::{Match, Program, ProgramKind, SourceFile, problem_for};
use crate::units::{KIB, show_size};
use crate::{parallel, text};

const MAX_PROGRAM_BYTES: u64 = 256 * KIB;
const BATCH: usize = 256;

/// What a class is compared with, besides itself.
#[derive(Clone, Copy)]
pub struct Background<'a> {
    /// Files or folders of code that students were given.
    pub base: &'a [PathBuf],
    /// The classes of earlier terms.
    pub past: &'a [PathBuf],
}

impl<'a> Background<'a> {
    pub fn paths(self) -> impl Iterator<Item = &'a Path> {
        self.base.iter().chain(self.past).map(PathBuf::as_path)
    }
}

/// A request to compare the programs of a class.
pub struct SimilarRequest<'a> {
    pub course: &'a Course,
    pub problems: &'a [Problem],
    pub background: Background<'a>,
    pub top: Top,
    pub keeps_evidence: bool,
}

impl SimilarRequest<'_> {
    /// `students` are the class in `source`.
    pub fn compare(&self, source: &Path, students: &[Student]) -> Result<Similarity> {
        let Background { base, past } = self.background;
        let reader = ClassReader { course: self.course, problems: self.problems, base };
        let background = self.background.paths().map(text::path).collect();
        let read_past = |path| reader.read(path, None, None, &[source]).map(|class| (path, class));
        let past = Error::collect(past.iter().map(PathBuf::as_path).map(read_past))?;
        let base = Base::read(base, &self.course.languages_for(self.problems))?;
        let mut all = Similarity { background, ..Similarity::default() };
        for (index, problem) in self.problems.iter().enumerate() {
            // A problem that nobody has answered is another week's.
            if students.iter().all(|it| it.programs[index] == Match::Missing) {
                continue;
            }
            let (mut works, left_out) = self.works(students, index, None);
            all.left_out.extend(left_out);
            for (path, class) in &past {
                let (more, left_out) = self.works(&class.students, index, Some(path));
                works.extend(more);
                all.left_out.extend(left_out);
            }
            let Self { top, keeps_evidence, .. } = *self;
            Comparison {
                problem: &problem.id,
                given: base.with_code_of(problem),
                has_past: !past.is_empty(),
                top,
                keeps_evidence,
            }
            .add_to(&mut all, &works);
        }
        all.pairs.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        Ok(all)
    }

    /// The distinct programs of `students` for the problem at `index`, and what is left out.
    fn works(
        &self,
        students: &[Student],
        index: usize,
        past: Option<&Path>,
    ) -> (Vec<Work>, Vec<LeftOut>) {
        let (problem, course) = (&self.problems[index], self.course.ids());
        let (mut works, mut left_out) = (Vec::<Work>::new(), Vec::new());
        let mut known = HashMap::<_, usize>::new();
        let read =
            |student: &Student| program(student, index).map(|it| sources(it, problem, &course));
        for (student, found) in students.iter().zip(parallel::stream(students, BATCH, read)) {
            let Student { info, teams, .. } = student;
            let id = past.map_or(info.id.clone(), |path| text::path(&path.join(&info.id)));
            let mut leave_out = |reason: String| {
                left_out.push(LeftOut { problem: problem.id.clone(), student: id.clone(), reason });
            };
            let (Some(program), Some((sources, unread))) = (program(student, index), found) else {
                leave_out(match &student.programs[index] {
                    Match::Missing if past.is_some() => continue,
                    Match::Review(why) => format!("no program could be chosen: {why}"),
                    _ if student
                        .alternatives
                        .get(index)
                        .is_some_and(|it| !it.doubtful.is_empty()) =>
                    {
                        "no program of their own was found, but only a text or a handout".into()
                    }
                    _ => "no program was handed in".into(),
                });
                continue;
            };
            unread.into_iter().for_each(&mut leave_out);
            if sources.is_empty() {
                continue;
            }
            // Someone who takes the course again may hand in their own work again.
            let person = format!("person {}", info.id.to_lowercase());
            let team = teams.get(index).copied().flatten().map(|it| format!("team {it}"));
            let group = info.group.as_ref().map(|it| format!("group {it}"));
            let shared = team.into_iter().chain(group).filter(|_| past.is_none());
            let paths = Vec::from_iter(program.files().iter().map(|it| it.path.clone()));
            let place = *known.entry(paths).or_insert_with(|| {
                let (language, is_past) = (program.language().map(String::from), past.is_some());
                works.push(Work {
                    students: Vec::new(),
                    language,
                    sources,
                    owners: Vec::new(),
                    is_past,
                });
                works.len() - 1
            });
            works[place].owners.extend(shared.chain([person]));
            works[place].students.push(id);
        }
        (works, left_out)
    }
}

/// The first choice. A program that awaits a review is compared all the same.
fn program(student: &Student, index: usize) -> Option<&Program> {
    if let Match::Found(program) = &student.programs[index] {
        return Some(program);
    }
    let is_there = student.programs[index] != Match::Missing;
    let all = student.alternatives.get(index).filter(|_| is_there)?;
    all.named.first().map(|candidate| candidate.program())
}

/// The code of `program`, its main file first, and the reason for each file that was not read.
fn sources(
    program: &Program,
    problem: &Problem,
    course: &[&str],
) -> (Vec<SourceText>, Vec<String>) {
    let main = match &program.kind {
        ProgramKind::Sources { main, .. } | ProgramKind::Make { main, .. } => Some(main),
        _ => None,
    };
    let is_main = |file: &SourceFile| {
        main == Some(&file.name) || matches!(program.kind, ProgramKind::Executable(_))
    };
    // Only a build could tell which of the sources beside it are linked in, so all count.
    let (own, mut files) = (program.files(), Vec::from_iter(program.possible_files()));
    let is_anothers = |file: &SourceFile| {
        !own.contains(file)
            && problem_for(&file.name, course).is_some_and(|it| course[it] != problem.id)
    };
    files.retain(|file| {
        is_main(file) || (is_code(&problem.known_languages, &file.name) && !is_anothers(file))
    });
    files.sort_by_key(|file| (!is_main(file), !own.contains(file), file.name.clone()));
    files.dedup_by(|a, b| a.name == b.name);
    let (mut sources, mut unread, mut room) = (Vec::new(), Vec::new(), MAX_PROGRAM_BYTES);
    for file in &files {
        let language = problem.known_languages.of(&file.name).filter(|_| !own.contains(file));
        let before = room;
        match read(file, &mut room) {
            Ok(source) if language.is_some_and(|it| it.has_entry(&source.text)) => room = before,
            Ok(source) => sources.push(source),
            Err(why) => unread.push(format!("`{}` {}", file.name.display(), describe(why))),
        }
    }
    unread.extend(files.is_empty().then(|| "it has no source files".into()));
    (sources, unread)
}

/// The end of a sentence about the file.
fn describe(why: Unread) -> String {
    match why {
        Unread::Failed(error) => format!("is unread: {error}"),
        Unread::Binary => "is no source text".into(),
        Unread::TooLarge => format!("takes the program over {}", show_size(MAX_PROGRAM_BYTES)),
    }
}
