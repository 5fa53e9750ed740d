//! Tells a library that this machine lacks from a student's slip, and counts whom it hit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::entry::{Conclusion, Merit, Outcome};
use crate::engine::{Engine, OnceMap};
use crate::language::scan::identifiers;
use crate::language::{Language, LibrarySystem, unlinked_library};
use crate::model::Problem;
use crate::results::ProgramResult;
use crate::submission::{Program, ProgramKind, SourceFile, list_given};
use crate::text;
use crate::units::MIB;
use crate::verdict::Verdict;

/// Asks each toolchain for each library once.
pub struct Libraries<'a> {
    engine: &'a Engine,
    /// By the language's settings and the name. For a library that is absent, this has what the probe printed.
    absent: OnceMap<(String, String), Option<String>>,
    /// The names that are known to be a library's, however a program asks for them.
    pub known: BTreeSet<String>,
}

impl<'a> Libraries<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, absent: OnceMap::default(), known: BTreeSet::new() }
    }

    /// The packages without which the judged program, or its driver, ends itself.
    pub fn required(problem: &Problem, result: &ProgramResult, language: &Language) -> Vec<String> {
        let judged = result.judged.as_ref().zip(LibrarySystem::of(language));
        let Some((program, system)) = judged else { return Vec::new() };
        let sources = [included_source(problem, language), source_of(&program.files(), language)];
        sources.iter().flat_map(|source| system.required(source)).collect()
    }

    /// The library for want of which a program that earned nothing failed, if there is one.
    pub fn lacked_by(&self, problem: &Problem, outcome: &Outcome) -> Option<String> {
        let program =
            outcome.program.as_ref().filter(|_| outcome.merit() == Some(Merit::NOTHING))?;
        let language = problem.known_languages.get(program.language()?)?;
        let reported = match &outcome.conclusion {
            Conclusion::CompileError(message) => LibrarySystem::of(language)?.reported(message),
            Conclusion::Scored(score) => score.cases.first()?.missing_library.clone(),
            _ => None,
        };
        reported.filter(|name| self.lacks(problem, Some(program), language, name))
    }

    /// Whether the program, which failed with a report of `name`, needs a library that is not
    /// installed. Any program can print such a report, so its source and the toolchain must agree.
    pub fn lacks(
        &self,
        problem: &Problem,
        program: Option<&Program>,
        language: &Language,
        name: &str,
    ) -> bool {
        let Some((program, system)) = program.zip(LibrarySystem::of(language)) else {
            return false;
        };
        let files = program.files();
        let source = source_of(&files, language);
        let has_start = language.entry.is_none()
            || language.is_script()
            || problem.include(Some(&language.id)).is_some()
            || identifiers(&source).any(|word| word == "main");
        // No library would mend a text that is no program, or a manifest that leaves a crate out.
        if !has_start || matches!(program.kind, ProgramKind::Cargo { .. }) {
            return false;
        }
        let imports = |source: &str| {
            system.imports(source, name)
                || (self.known.contains(name) && system.may_import(source, name))
        };
        // A slip of the problem's is no more the student's fault than an absent package is.
        let driver_needs_it = imports(&included_source(problem, language));
        // A file that lies deeper may be part of the student's copy of the library.
        let mut own = files.iter().map(|file| &*file.name).filter(|name| name.iter().count() <= 2);
        let is_it = |file: &Path| {
            // A problem may be named after a package, and so may the file that answers it.
            let is_importer = !driver_needs_it
                && matches!(&program.kind, ProgramKind::Sources { main, .. } if main == file);
            let stem = file.file_stem().filter(|_| language.is_code(file));
            let names = [file.file_name(), stem];
            !is_importer && names.iter().flatten().any(|it| it.eq_ignore_ascii_case(name))
        };
        if !(driver_needs_it || imports(&source)) || own.any(is_it) {
            return false;
        }
        let standard = self.ask_once(language, system, name);
        standard.is_some_and(|it| driver_needs_it || !system.is_slip(name, &it, &source))
    }

    /// The header that a compiler's `message` reports as absent, if the problem's files include it
    /// in quotes, and neither they nor this machine have it.
    pub fn lacked_by_driver(
        &self,
        problem: &Problem,
        language: &Language,
        message: &str,
    ) -> Option<String> {
        let system = LibrarySystem::of(language)?;
        let name = system.reported(message)?;
        let is_lacked = system.includes_in_quotes(&included_source(problem, language), &name)
            && !problem.include(Some(&language.id))?.folder.join(&name).exists()
            && self.ask_once(language, system, &name).is_some();
        is_lacked.then_some(name)
    }

    fn ask_once(&self, language: &Language, system: LibrarySystem, name: &str) -> Option<String> {
        let Language { id, build, run, flags, env, .. } = language;
        let key = (format!("{:?}", (id, build, run, flags, env)), name.to_owned());
        self.absent.get(key, || self.ask(language, system, name))
    }

    /// What a program of our own prints, if it too fails for want of the library. It is built and run
    /// as a student's is, with the course's flags and in the sandbox.
    fn ask(&self, language: &Language, system: LibrarySystem, name: &str) -> Option<String> {
        let Engine { host, builder } = self.engine;
        let probe = system.probe(language, name);
        let (printed, complaint) = match builder.trial(&probe).ok()?? {
            Err(message) => (Vec::new(), message.into_bytes()),
            Ok(probe) => {
                let job = probe.job(&[""; 0], host.options.tool_limits());
                let (printed, finished) = host.capture(&job).ok()?;
                (printed, finished.execution.stderr.clone())
            }
        };
        let reported = system.reported(&String::from_utf8_lossy(&complaint))?;
        (reported == name).then(|| String::from_utf8_lossy(&printed).into_owned())
    }
}

/// The text of what the problem adds to every program in `language`.
fn included_source(problem: &Problem, language: &Language) -> String {
    let include = problem.include(Some(&language.id));
    let files = include.and_then(|include| list_given(&include.folder).ok());
    let mut files = files.unwrap_or_default();
    files.extend(problem.tests.iter().flat_map(|tests| &tests.files).map(|(file, _)| file.clone()));
    source_of(&files, language)
}

/// The text of all the sources and headers among `files`.
fn source_of(files: &[SourceFile], language: &Language) -> String {
    let code = files.iter().filter(|it| language.is_code(&it.name));
    code.filter_map(|file| text::read(&file.path, MIB).ok()).collect::<Vec<_>>().join("\n")
}

/// A warning for each library that a class's programs lacked.
pub fn warnings(results: &[ProgramResult]) -> Vec<String> {
    let mut hit: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for result in results {
        // Without a library that the course's flags name, not even the trial program builds.
        let fault = result.message.as_deref().filter(|_| result.verdict == Verdict::Je);
        let library = result.missing_library.as_deref().or(fault.and_then(unlinked_library));
        if let Some((library, student)) = library.zip(result.student.as_deref()) {
            hit.entry(library).or_default().push(student);
        }
    }
    let warning = |(library, mut students): (_, Vec<_>)| {
        students.dedup();
        let count = text::count(students.len(), "student");
        format!("{library} is not installed here, which hit {count}: {}", text::list(students))
    };
    hit.into_iter().map(warning).collect()
}
