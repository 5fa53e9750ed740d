//! An assignment repository, with no hidden case and no solution in it.

use std::path::{Path, PathBuf};

use super::bundle::{Bundle, is_zip};
use super::secrets::Secrets;
use super::statement::Statement;
use super::{Export, Exported, parts, repository, spec};
use crate::disk;
use crate::error::{Error, Result};
use crate::language::{Language, Languages};
use crate::problem::{Course, Problem};
use crate::submission::SourceFile;
use crate::text;
use crate::units::{MIB, Points};

const PICTURES: [&str; 7] = ["png", "jpg", "jpeg", "gif", "svg", "webp", "avif"];

pub struct Options<'a> {
    pub with_reference: bool,
    /// The language of the starter files.
    pub language: Option<&'a str>,
    /// Where the workflow finds the judge's action. Without it, the handout carries a copy.
    pub action: Option<&'a str>,
}

pub fn export(course: &Course, ids: &[String], options: &Options, out: &Path) -> Result<Export> {
    let (problems, languages) = (course.load(ids)?, &course.settings.languages);
    if let Some(id) = options.language.filter(|id| languages.get(id).is_none()) {
        let known = text::list(languages.iter().map(|language| &language.id));
        return Err(
            Error::new(format!("unknown language `{id}`")).hint(format!("use one of: {known}"))
        );
    }
    let mut handout = Handout {
        options,
        languages,
        secrets: Secrets::of(course),
        released: Vec::new(),
        bundle: Bundle::default(),
        warnings: Vec::new(),
    };
    let (mut exported, mut errors) = (Vec::new(), Vec::new());
    for problem in &problems {
        handout.add(problem).map_or_else(|error| errors.push(error), |done| exported.push(done));
    }
    Error::all(errors)?;
    let Handout { mut bundle, warnings, .. } = handout;
    repository::add(&mut bundle, course, &exported, options.action)?;
    if is_zip(out) { bundle.save_zip(out, disk::USUAL_MODE) } else { bundle.save_folder(out) }?;
    Ok(Export { problems: exported, warnings })
}

struct Handout<'a> {
    options: &'a Options<'a>,
    languages: &'a Languages,
    secrets: Secrets,
    /// The canonical paths of the reference solutions that go out.
    released: Vec<PathBuf>,
    bundle: Bundle,
    warnings: Vec<String>,
}

impl Handout<'_> {
    fn add(&mut self, whole: &Problem) -> Result<Exported> {
        if !parts::is_native(whole) {
            return Err(Error::new(format!("{} is a Kattis package", text::path(&whole.dir)))
                .cause("its format has no way to say that points are withheld")
                .hint("name the other problems with --problem, or give it a problem.toml"));
        }
        let part = self.visible(whole);
        self.bundle.write(parts::home(whole).join("problem.toml"), spec::problem(whole, &part)?)?;
        parts::add_cases(&mut self.bundle, &part)?;
        self.add_reference(whole)?;
        self.add_programs(whole)?;
        self.add_statement(whole)?;
        Ok(Exported {
            id: whole.id.clone(),
            cases: part.cases.len(),
            withheld_cases: whole.cases.len() - part.cases.len(),
            max_score: part.max_score(),
            unassessed: Points::round(part.unassessed),
            starter: self.add_starter(whole)?,
        })
    }

    fn visible(&mut self, whole: &Problem) -> Problem {
        spec::withhold(whole, |case| {
            if case.hidden {
                return false;
            }
            let name = format!("the case {} of {}", case.name, whole.id);
            if let Some(secret) = self.secrets.behind_case(case) {
                let secret = text::path(&secret);
                self.warnings.push(format!("{name} is withheld: it is a link to {secret}"));
                return false;
            }
            if let Some(twin) = self.secrets.twin(&case.input).filter(|_| case.args.is_empty()) {
                let twin = text::path(twin);
                self.warnings
                    .push(format!("{name} goes out, and a hidden one has its input: {twin}"));
            }
            true
        })
    }

    fn add_reference(&mut self, problem: &Problem) -> Result<()> {
        if !self.options.with_reference {
            return Ok(());
        }
        let Some(reference) = problem.reference() else {
            self.warnings.push(format!("{} has no reference solution to hand out", problem.id));
            return Ok(());
        };
        let mut files = parts::program(problem, &reference.path, self.languages)?;
        let sources = files.iter().filter_map(|file| file.path.canonicalize().ok());
        self.released.extend(sources.filter(|real| !self.secrets.is_case(real)));
        // Without [solutions], only its name makes it the reference.
        let own = parts::file(problem, &reference.path).name;
        let ending = own.extension().filter(|_| reference.path.is_file()).unwrap_or_default();
        let named = parts::home(problem).join("solutions/reference").with_extension(ending);
        for file in &mut files {
            if let Ok(below) = file.name.strip_prefix(&own) {
                file.name = named.iter().chain(below).collect();
            }
        }
        self.add_needed(problem, "reference", &files)
    }

    fn add_programs(&mut self, problem: &Problem) -> Result<()> {
        self.add_needed(problem, "include folder", &parts::included(problem, self.languages)?)?;
        for checker in parts::checkers(problem) {
            let files = parts::program(problem, checker, self.languages)?;
            self.add_needed(problem, "checker", &files)?;
            self.mention_helpers(checker, &files);
        }
        for tool in problem.validators.iter().map(|it| &it.path).chain(&problem.generator) {
            let files = parts::program(problem, tool, self.languages)?;
            if self.add_optional(tool, &files)? {
                self.mention_helpers(tool, &files);
            }
        }
        Ok(())
    }

    /// The author may have forgotten what a program draws on, such as a solver.
    fn mention_helpers(&mut self, program: &Path, files: &[SourceFile]) {
        let helpers = files.iter().filter(|file| file.path.file_name() != program.file_name());
        let helpers = text::list(helpers.map(|file| text::path(&file.path)));
        if !helpers.is_empty() {
            let program = text::path(program);
            self.warnings.push(format!("{program} goes out with what it uses: {helpers}"));
        }
    }

    fn objection(&self, files: &[SourceFile]) -> Option<String> {
        files.iter().find_map(|file| self.secrets.objection(&file.path, &self.released))
    }

    fn add_needed(&mut self, problem: &Problem, part: &str, files: &[SourceFile]) -> Result<()> {
        match self.objection(files) {
            None => parts::add(&mut self.bundle, files),
            Some(why) => Err(Error::new(format!("the {part} of {} holds a secret", problem.id))
                .cause(why)
                .hint("make it do without that file, or name the other problems with --problem")),
        }
    }

    /// Whether the files of `part` were added.
    fn add_optional(&mut self, part: &Path, files: &[SourceFile]) -> Result<bool> {
        if let Some(why) = self.objection(files) {
            self.warnings.push(format!("{} is left out: {why}", text::path(part)));
            return Ok(false);
        }
        parts::add(&mut self.bundle, files).map(|()| true)
    }

    fn add_statement(&mut self, problem: &Problem) -> Result<()> {
        let pdf = problem.dir.join("statement.pdf");
        if pdf.is_file() {
            self.add_optional(&pdf, &[parts::file(problem, &pdf)])?;
        }
        let Some(path) = &problem.statement else { return Ok(()) };
        let shown = text::path(path);
        if let Some(why) = self.secrets.objection(path, &self.released) {
            self.warnings.push(format!("{shown} is left out: {why}"));
            return Ok(());
        }
        let Statement { text, pictures, links } = Statement::of(&text::read(path, 16 * MIB)?);
        self.bundle.write(parts::home(problem).join("statement.md"), text)?;
        for path in pictures.iter().map(|name| problem.dir.join(name)) {
            let real = path.canonicalize().unwrap_or_default();
            let ending = real.extension().unwrap_or_default();
            if PICTURES.iter().any(|known| ending.eq_ignore_ascii_case(known)) {
                self.add_optional(&path, &[parts::file(problem, &path)])?;
            } else {
                self.warnings.push(format!("{shown} shows {}: no picture", text::path(&path)));
            }
        }
        let absent = |link: &&PathBuf| !self.bundle.has(&parts::home(problem).join(link));
        let absent = text::list(links.iter().filter(absent).map(|link| link.display()));
        if !absent.is_empty() {
            self.warnings.push(format!("{shown} links to what is not handed out: {absent}"));
        }
        Ok(())
    }

    /// The name of the starter file: the problem's own `starter.*`, or else the language's.
    fn add_starter(&mut self, problem: &Problem) -> Result<Option<String>> {
        let Some(language) = self.language_for(problem) else { return Ok(None) };
        let ending = language.extensions.first().map_or("", String::as_str);
        let name = format!("{}.{ending}", problem.id);
        if let Some(path) = own_starter(problem, language) {
            let file = SourceFile { name: name.clone().into(), path: path.clone() };
            return Ok(self.add_optional(&path, &[file])?.then_some(name));
        }
        // Beside a driver in include/, a second entry point would not build.
        let drives = |file: &SourceFile| {
            language.is_source(&file.path)
                && text::read(&file.path, 16 * MIB).is_ok_and(|source| language.has_entry(&source))
        };
        let is_driven = parts::included(problem, self.languages)?.iter().any(drives);
        match language.starter.as_deref().filter(|_| !is_driven) {
            Some(starter) => self.bundle.write(&name, starter).map(|()| Some(name)),
            None => {
                let wanted = text::path(&problem.dir.join(format!("starter.{ending}")));
                self.warnings.push(format!("{} gets no starter file; write {wanted}", problem.id));
                Ok(None)
            }
        }
    }
}

impl<'a> Handout<'a> {
    /// The one asked for, or else that of the problem's own starter, or of its reference.
    fn language_for(&mut self, problem: &Problem) -> Option<&'a Language> {
        let (all, asked) = (self.languages, self.options.language);
        let mut choices = (asked.and_then(|id| all.get(id)).into_iter())
            .chain(all.iter().filter(|language| own_starter(problem, language).is_some()))
            .chain(problem.reference().and_then(|reference| all.of(&reference.path)))
            .chain(problem.languages.iter().flatten().filter_map(|id| all.get(id)))
            .chain(all.get("python"));
        let chosen = choices.find(|language| parts::allows(problem, &language.id))?;
        if let Some(asked) = asked.filter(|id| *id != chosen.id) {
            let (id, name) = (&problem.id, &chosen.name);
            self.warnings.push(format!("{id} does not allow {asked}, so its starter is in {name}"));
        }
        Some(chosen)
    }
}

fn own_starter(problem: &Problem, language: &Language) -> Option<PathBuf> {
    let named = |ending| problem.dir.join("starter").with_extension(ending);
    language.extensions.iter().map(named).find(|path| path.is_file())
}
