//! Grades a whole class, or one shard of it.

use std::path::Path;

use super::case_texts;
use super::class_reader::ClassReader;
use super::entry::Entry;
use super::grader::{Grader, RunSettings, marked_problem_info};
use super::kept::Kept;
use super::modifiers::Scope;
use super::problems::{load_problems, select_cases, set_aside};
use super::publish::{ClassResults, PublishOptions, Publisher};
use super::shard::{Share, digest_problems};
use super::similar::{Background, SimilarRequest};
use crate::class::Class;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::language::cargo;
use crate::load::Course;
use crate::model::{Assignment, Problem};
use crate::report::wording;
use crate::results::{ProgramResult, Report, Shard, Similarity, SourceText, StudentInfo};
use crate::sandbox::Level;
use crate::similarity::Top;
use crate::submission::{Program, ProgramKind, SourceFile};
use crate::units::{KIB, Points};
use crate::{disk, text};

/// A report keeps at most this much of one program.
const MAX_SOURCE_BYTES: u64 = 32 * KIB;
const MAX_SOURCE_FILES: usize = 20;

/// What the instructor asks to have graded.
pub struct ClassRequest<'a> {
    pub course: &'a Course,
    /// The folder or archive of submissions.
    pub source: &'a Path,
    pub roster: Option<&'a Path>,
    pub assignment: Option<&'a Assignment>,
    /// If any are named, only these students are graded, and the others keep their results.
    pub students: &'a [String],
    pub problem_ids: &'a [String],
    pub case_patterns: &'a [String],
    pub shard: Option<Share>,
    pub background: Background<'a>,
    pub settings: RunSettings,
    pub publishing: &'a PublishOptions<'a>,
}

impl ClassRequest<'_> {
    /// Every shard reads the whole class, so the first can compare it for all.
    pub fn compares(&self) -> bool {
        self.shard.is_none_or(|it| it.index == 1)
    }

    /// The instructor's results and tables, which are no student's work wherever they lie.
    fn own_paths(&self) -> impl Iterator<Item = &Path> {
        // The folder around an assignment's results holds those of the others.
        let terms = self.publishing.times.term_folders.iter().map(|it| it.as_path());
        let terms = terms.filter(|it| self.assignment.is_some() && it.ends_with("results"));
        [&*self.publishing.out].into_iter().chain(self.publishing.tables()).chain(terms)
    }

    fn read_class(&self, problems: &[Problem]) -> Result<Class> {
        let reader = ClassReader { course: self.course, problems, base: self.background.base };
        let ours = self.own_paths();
        reader.read(self.source, self.roster, self.publishing.gradebook, &Vec::from_iter(ours))
    }

    fn compare(&self, problems: &[Problem], class: &Class) -> Result<Option<Similarity>> {
        let Self { course, background, .. } = *self;
        let request =
            SimilarRequest { course, problems, background, top: Top::Usual, keeps_evidence: true };
        let is_wanted = self.compares() && !self.publishing.is_dry_run;
        is_wanted.then(|| request.compare(self.source, &class.students)).transpose()
    }

    /// Whether the scores will lack cases that a full run has.
    fn is_partial(&self, problems: &[Problem]) -> bool {
        let withheld = |it: &Problem| Points::round(it.unassessed - it.manual_points());
        problems.iter().any(|problem| withheld(problem) > Points::ZERO)
            || self.settings.options.fail_fast
            || !self.case_patterns.is_empty()
    }
}

/// A class whose every input has been read and checked, and of which nothing has run yet.
pub struct ClassRun<'a> {
    request: &'a ClassRequest<'a>,
    problems: Vec<Problem>,
    class: Class,
    /// The students to grade, who are only some of the class in a shard.
    pub students: Vec<StudentInfo>,
    class_size: usize,
    shard: Option<Shard>,
    similar: Option<Similarity>,
    publisher: Publisher<'a>,
    /// Why some problems are not graded.
    skipped: Vec<String>,
}

impl<'a> ClassRun<'a> {
    pub fn prepare(request: &'a ClassRequest<'a>, on_measuring: &dyn Fn(&Problem)) -> Result<Self> {
        let ClassRequest { course, settings, publishing, .. } = request;
        let mut problems = load_problems(course, request.problem_ids, settings, on_measuring)?;
        let skipped = set_aside(&mut problems)?;
        select_cases(&mut problems, request.case_patterns)?;
        let mut class = request.read_class(&problems)?;
        let mut similar = request.compare(&problems, &class)?;
        let handed_in = class.students.iter().filter(|it| !it.is_absent()).count();
        let (assignment, class_size) = (request.assignment, class.students.len());
        if let Some(assignment) = assignment.filter(|it| it.due.is_some()) {
            for student in &mut class.students {
                student.info.lateness = Some(student.lateness(assignment, &[])?);
            }
        }
        let infos = Vec::from_iter(problems.iter().map(marked_problem_info));
        let kept = match request.students {
            [] => None,
            names => {
                Some(Kept::take(names, &mut class.students, &publishing.out, (&infos, assignment))?)
            }
        };
        if let Some(kept) = &kept {
            similar.take_if(|now| kept.has_better_pairs(now, handed_in, class.students.len()));
        }
        let others = kept.iter().flat_map(|kept| &kept.0.students);
        let everyone = Vec::from_iter(class.students.iter().map(|it| &it.info).chain(others));
        let scope =
            Scope { students: &everyone, problems: &infos, assignment, course: &course.ids() };
        let mut publisher = Publisher::new(publishing, &scope)?;
        publisher.kept = kept;
        publisher.upload.iter().for_each(|upload| upload.await_missing_work(&mut class.students));
        if request.is_partial(&problems) || publisher.kept.iter().any(|kept| kept.0.partial) {
            publisher.mark_partial()?;
        }
        let mut shard = None;
        if let Some(share) = request.shard {
            // Filling in a gradebook takes every student, so it is left to `merge`.
            publisher.upload = None;
            let (version, fail_fast) = (env!("CARGO_PKG_VERSION"), settings.options.fail_fast);
            let flags = format!("{version} {fail_fast} {assignment:?}");
            let digests = digest_problems(course, &problems, &flags)?;
            shard = Some(share.take(&mut class.students, &publisher.modifiers, digests));
        }
        let students: Vec<_> = class.students.iter().map(|student| student.info.clone()).collect();
        publisher.check_folder(&students, shard.is_none())?;
        Ok(Self {
            request,
            problems,
            class,
            students,
            class_size,
            shard,
            similar,
            publisher,
            skipped,
        })
    }

    /// How many students were found, and where.
    pub fn describe(&self) -> String {
        let found = format!("{} in {}", text::count(self.class_size, "student"), self.class.origin);
        match self.shard {
            Some(_) => format!("{found}, {} of them in this shard", self.students.len()),
            None if self.request.students.is_empty() => found,
            None => format!("{found}, {} of them to grade again", self.students.len()),
        }
    }

    /// A class is never graded without a sandbox, unless the instructor has asked for that.
    pub fn open_grader(&self) -> Result<Grader> {
        let ClassRequest { course, source, roster, settings, background, .. } = *self.request;
        let ours = self.request.own_paths().chain(roster).chain(background.paths());
        let secrets = Vec::from_iter(ours.chain([source, self.class.unpacker.scratch.path()]));
        let options = Options { keeps_all_details: true, ..settings.options };
        let grader = Grader::open(course, options, &secrets)?;
        if grader.engine.host.sandbox.level() == Level::None && settings.options.sandbox.is_none() {
            let message = "no sandbox is to be had here, and a class's programs are strangers'";
            return Err(Error::new(message)
                .hint("`judge doctor` says why; pass --sandbox none to grade without one"));
        }
        Ok(grader)
    }

    /// Calls `judge` with an entry for each student and problem, and publishes the report.
    pub fn grade(
        mut self,
        grader: &Grader,
        judge: impl FnOnce(&[Entry<'_>]) -> Vec<ProgramResult>,
    ) -> Result<ClassResults> {
        let mut entries = Vec::new();
        for student in &self.class.students {
            for (index, (problem, program)) in
                self.problems.iter().zip(&student.programs).enumerate()
            {
                entries.push(Entry {
                    student: Some(&student.info.id),
                    alternatives: student.alternatives.get(index).cloned(),
                    ..Entry::new(problem, program.clone())
                });
            }
        }
        let mut results = judge(&entries);
        let students = self.class.students.iter().zip(&mut self.students);
        for ((student, info), results) in
            students.zip(results.chunks_mut(self.problems.len().max(1)))
        {
            if let Some(assignment) = self.request.assignment.filter(|it| it.due.is_some()) {
                info.lateness = Some(student.lateness(assignment, results)?);
            }
            for result in results {
                for text in [&mut result.message, &mut result.program].into_iter().flatten() {
                    *text = self.class.unpacker.relabel(text);
                }
                let notes = result.note.clone().into_iter().chain(wording::luck(result));
                info.notes.extend(notes.map(|note| format!("{}: {note}", result.problem)));
                let Some(program) = result.judged.take() else { continue };
                result.sources = source_texts(&program);
                let files = program.files();
                let judged = student
                    .unmatched_files
                    .iter()
                    .filter(|it| files.iter().any(|file| file.path == it.path));
                let judged: Vec<_> = judged.map(|file| file.name.display().to_string()).collect();
                info.unmatched.retain(|name| !judged.contains(name));
            }
        }
        let case_texts = case_texts::read(&grader.engine.host.cache, &self.problems, &results);
        let mut report = Report { case_texts, ..grader.report(&self.problems, results) };
        (report.students, report.shard, report.similar) = (self.students, self.shard, self.similar);
        report.problems = self.problems.iter().map(marked_problem_info).collect();
        report.assignment = self.request.assignment.cloned();
        report.warnings.append(&mut self.skipped);
        report.warnings.append(&mut self.class.warnings);
        self.publisher.publish(report)
    }
}

/// The start of the program's text, its main file first.
fn source_texts(program: &Program) -> Vec<SourceText> {
    let mut files = program.files().into_owned();
    files.retain(|file| !file.name.ends_with(cargo::LOCK_FILE));
    files.sort_by_key(|file| match &program.kind {
        ProgramKind::Sources { main, .. } => file.name != *main,
        _ => !program.label.ends_with(&*file.name.to_string_lossy()),
    });
    let mut remaining = MAX_SOURCE_BYTES;
    let read = |file: &SourceFile| {
        let mut bytes = disk::read_prefix(&file.path, remaining + 1).ok()?;
        let cut = bytes.len() as u64 > remaining;
        if cut {
            // Cut at a line's end, as half a character would make UTF-8 look like another encoding.
            bytes.truncate(memchr::memrchr(b'\n', &bytes).unwrap_or(bytes.len() - 1));
        }
        let text = text::decode_unless_binary(&bytes).filter(|it| !it.contains('\0'))?.into_owned();
        remaining -= bytes.len() as u64;
        Some(SourceText { name: file.name.display().to_string(), text, cut })
    };
    files.iter().take(MAX_SOURCE_FILES).filter_map(read).collect()
}
