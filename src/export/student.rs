//! An assignment repository, with no hidden case and no solution in it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::bundle::{Bundle, is_zip};
use super::copies::without_white_space;
use super::portable::Binary;
use super::secrets::{Secrets, stays_behind, texts_of_tests};
use super::statement::Statement;
use super::{Export, Exported, listing, parts, repository, spec, trial, unit};
use crate::disk;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::grading::settle_time_limit;
use crate::language::{DEFAULT_STARTER, Language, Languages};
use crate::load::{Course, PublicFiles};
use crate::model::{Problem, Start};
use crate::submission::{SourceFile, list_given};
use crate::text;
use crate::units::{MIB, show_time};

const PICTURES: [&str; 7] = ["png", "jpg", "jpeg", "gif", "svg", "webp", "avif"];
const MAX_TEXT_BYTES: u64 = 16 * MIB;

/// What a handout holds besides the problems.
pub struct HandoutOptions<'a> {
    pub with_reference: bool,
    /// The language of the starter files.
    pub language: Option<&'a str>,
    /// Where the workflow finds the judge's action. Without it, the handout carries a copy.
    pub action: Option<&'a str>,
    /// Whether it carries a binary for this machine's processor, besides those in `binaries`.
    pub with_binary: bool,
    pub binaries: &'a [PathBuf],
    /// These two are told of work that takes a while.
    pub on_building: &'a dyn Fn(),
    pub on_measuring: &'a dyn Fn(&Problem),
}

/// What a handout gives to students.
pub struct Contents {
    pub files: Vec<PathBuf>,
    /// Whether a warning names some of them for looking secret.
    pub looks_secret: bool,
    /// Whether a solution has some of them too.
    pub shares_files: bool,
}

pub fn export(
    course: &Course,
    ids: &[String],
    options: &HandoutOptions,
    out: &Path,
) -> Result<(Export, Contents)> {
    let (mut problems, languages) = (unit::load_listed(course, ids)?, &course.settings.languages);
    if let Some(id) = options.language.filter(|id| languages.get(id).is_none()) {
        let known = text::list(languages.iter().map(|language| &language.id));
        let error = Error::new(format!("unknown language `{id}`"));
        return Err(error.hint(format!("use one of: {known}")));
    }
    Error::all(problems.iter().filter_map(Problem::why_skipped).collect())?;
    let mut warnings = Vec::new();
    for problem in problems.iter_mut().filter(|it| it.time_rule.is_some()) {
        warnings.extend(fix_time_limit(course, problem, options.on_measuring)?);
    }
    let (secrets, bundle) = (Secrets::of(course, &problems), Bundle::default());
    let mut handout = Handout {
        options,
        languages,
        secrets,
        bundle,
        released: vec![],
        to_try: vec![],
        warnings,
        looks_secret: false,
        shares_files: false,
    };
    let (mut exported, mut errors) = (Vec::new(), Vec::new());
    for problem in &problems {
        handout.add(problem).map_or_else(|error| errors.push(error), |done| exported.push(done));
    }
    Error::all(errors)?;
    let Handout { mut bundle, mut warnings, to_try, looks_secret, shares_files, .. } = handout;
    bundle.write("judge.toml", spec::settings(course, &problems)?)?;
    trial::compare(course, &bundle, &to_try)?;
    let HandoutOptions { action, with_binary, binaries, on_building, .. } = *options;
    let has_binary = with_binary || !binaries.is_empty();
    repository::add(&mut bundle, course, &exported, action, has_binary)?;
    if has_binary {
        bundle.check_place(out)?;
        let binaries = Binary::gather(binaries, with_binary, on_building)?;
        warnings.extend(repository::add_binaries(&mut bundle, &binaries)?);
    }
    warnings.extend(repository::too_large_for_github(&bundle).filter(|_| !is_zip(out)));
    if is_zip(out) { bundle.save_zip(out, disk::DEFAULT_MODE) } else { bundle.save_folder(out) }?;
    let files = bundle.names().map(Path::to_owned).collect();
    Ok((Export { problems: exported, warnings }, Contents { files, looks_secret, shares_files }))
}

/// Measures the limit now, since the solutions that it follows from stay behind. Returns warnings.
fn fix_time_limit(
    course: &Course,
    problem: &mut Problem,
    on_measuring: &dyn Fn(&Problem),
) -> Result<Vec<String>> {
    let (id, known) = (problem.id.clone(), problem.warnings.len());
    let options = Options {
        jobs: std::thread::available_parallelism().map_or(1, usize::from),
        ..Options::default()
    };
    settle_time_limit(course, problem, options, on_measuring)?;
    problem.why_skipped().map_or(Ok(()), Err)?;
    let (limit, remedy) = (show_time(problem.limits.time), problem.format.time_limit_remedy);
    let fixed = format!(
        "{id} gets the time limit that was measured here, {limit}; to grade by the same one, {remedy}"
    );
    Ok(problem.warnings[known..].iter().map(|why| format!("{id}: {why}")).chain([fixed]).collect())
}

struct Handout<'a> {
    options: &'a HandoutOptions<'a>,
    languages: &'a Languages,
    secrets: Secrets,
    /// The canonical paths of the secrets that may go out, such as the reference solutions.
    released: Vec<PathBuf>,
    /// The problems, with only their visible cases, whose checkers may have lost files.
    to_try: Vec<Problem>,
    bundle: Bundle,
    warnings: Vec<String>,
    looks_secret: bool,
    shares_files: bool,
}

impl<'a> Handout<'a> {
    fn add(&mut self, whole: &Problem) -> Result<Exported> {
        let (mut part, earlier) = (
            self.visible(whole),
            HashSet::<PathBuf>::from_iter(self.bundle.names().map(Into::into)),
        );
        match whole.spec {
            Some(_) => {
                parts::add_spec_and_cases(&mut self.bundle, whole, &part)?;
                let pdf = Some(whole.dir.join("statement.pdf")).filter(|it| it.is_file());
                if let Some(pdf) = pdf {
                    self.add_optional(&pdf, &[parts::file(whole, &pdf)])?;
                }
            }
            None => self.add_public_files(whole, &mut part)?,
        }
        if self.options.with_reference {
            self.add_reference(whole)?;
        }
        self.add_tests(whole)?;
        self.add_programs(whole)?;
        if let Some(path) = whole.statement.as_ref().filter(|_| whole.spec.is_some()) {
            self.add_statement(whole, path, &parts::folder_of(whole).join("statement.md"))?;
        }
        let own = self.bundle.names().filter(|name| !earlier.contains(*name));
        if let Some(warning) = listing::secret_looking(whole, self.languages, own)? {
            self.warnings.push(warning);
            self.looks_secret = true;
        }
        self.warnings.extend(listing::only_for_hidden_tests(whole));
        Ok(Exported::of(whole, &part, self.add_starter(whole)?))
    }

    /// A problem without a spec to rewrite goes out as its loader says, with all its points withheld.
    fn add_public_files(&mut self, whole: &Problem, part: &mut Problem) -> Result<()> {
        part.groups.groups.iter_mut().for_each(|group| group.points = 0.0);
        part.unassessed = whole.groups.points() + whole.unassessed;
        let PublicFiles { settings, samples, statements, left_out, attachments } =
            PublicFiles::of(part)?;
        self.warnings.extend(left_out.iter().map(|path| {
            format!("{} is left out: a statement is named like problem.en.md", text::path(path))
        }));
        for (path, text) in settings {
            self.bundle.write(parts::file(whole, &path).name, text)?;
        }
        for path in &samples {
            self.bundle.copy(parts::file(whole, path).name, path)?;
        }
        // Where students hand in outputs, an input is what they must be given.
        if !whole.questions.is_empty() {
            self.released.extend(whole.cases.iter().flat_map(|it| it.input_path().canonicalize()));
            self.warnings.extend(attachments.is_empty().then(|| {
                format!(
                    "{} takes answers, but its inputs stay behind; put copies in attachments/",
                    whole.id
                )
            }));
        }
        for path in &attachments {
            self.add_optional(path, &[parts::file(whole, path)])?;
        }
        for path in &statements {
            let file = parts::file(whole, path);
            match path.extension().is_some_and(|it| it == "pdf") {
                true => _ = self.add_optional(path, &[file])?,
                false => self.add_statement(whole, path, &file.name)?,
            }
        }
        if part.cases.is_empty() {
            self.warnings
                .push(format!("{} has no sample to run, so students can check nothing", whole.id));
        } else if part.check().checker().is_some() {
            self.to_try.push(part.clone());
        }
        Ok(())
    }

    fn visible(&mut self, whole: &Problem) -> Problem {
        spec::withhold(whole, |case| {
            if stays_behind(whole, case) {
                return false;
            }
            let name = format!("the case {} of {}", case.name, whole.id);
            if let Some(secret) = self.secrets.behind_case(whole, case) {
                let secret = text::path(&secret);
                self.warnings.push(format!("{name} is withheld: it is a link to {secret}"));
                return false;
            }
            let duplicate = self.secrets.repeated_by(whole, case).map(text::path);
            if let Some(path) = duplicate.filter(|_| {
                whole.format.cases_are_distinct
                    && case.test.run.is_just_input(&whole.template.run)
                    && !case.test.is_derived()
            }) {
                let warning = format!("{name} goes out, and a hidden one has its input: {path}");
                self.warnings.push(warning);
            }
            true
        })
    }

    fn add_reference(&mut self, problem: &Problem) -> Result<()> {
        let Some(reference) = problem.reference() else {
            self.warnings.push(format!("{} has no reference solution to hand out", problem.id));
            return Ok(());
        };
        let takes_answers = !problem.questions.is_empty();
        if takes_answers && reference.open(&problem.known_languages)?.is_answers() {
            let error = Error::about(&reference.path, "holds the answers to the secret cases");
            return Err(error.hint("leave out --with-reference"));
        }
        let mut files = match problem.wanted().filter(|_| !takes_answers) {
            Some(_) => {
                let mut own = reference.open(&problem.known_languages)?.files().into_owned();
                // The author's project may keep all the tests, which no build takes from there.
                own.retain(|it| !unit::is_left_out(problem, &it.name));
                own.iter().map(|file| parts::file(problem, &file.path)).collect()
            }
            None => parts::program(problem, reference, self.languages)?,
        };
        if let Some(copy) = files.iter().find(|file| {
            (problem.tests.is_some() || takes_answers)
                && !self.secrets.hidden_originals(&file.path).is_empty()
        }) {
            let hint = "take it out of the reference, or leave out --with-reference";
            return Err(Error::about(&copy.path, "is a copy of a hidden file").hint(hint));
        }
        let sources = files.iter().filter_map(|file| file.path.canonicalize().ok());
        self.released.extend(sources.filter(|real| !self.secrets.cases.contains(real)));
        // Without [solutions], only its name makes it the reference.
        let own = parts::file(problem, &reference.path).name;
        let extension = own.extension().filter(|_| reference.path.is_file()).unwrap_or_default();
        let usual = parts::folder_of(problem).join(problem.format.reference_path);
        let named = match usual.ends_with("*") {
            true => usual.with_file_name(reference.name()),
            false => usual.with_extension(extension),
        };
        for file in &mut files {
            let Ok(below) = file.name.strip_prefix(&own) else { continue };
            file.name = named.iter().chain(below).collect();
        }
        self.add_needed(problem, "reference", &files)
    }

    /// A visible file that repeats a hidden one goes out, as a visible case does.
    fn add_tests(&mut self, problem: &Problem) -> Result<()> {
        let hidden = texts_of_tests(problem, true);
        for SourceFile { name, path } in &parts::test_files(problem, false) {
            let originals = self.secrets.hidden_originals(path);
            if let Some(why) = self.secrets.objection(path, &originals) {
                let error =
                    Error::new(format!("the visible tests of {} hold a secret", problem.id));
                let hint = "remove that file, or move it to a hidden folder such as tests/secret/";
                return Err(error.cause(why).hint(hint));
            }
            let is_helper = self.languages.iter().any(|it| it.is_code(path))
                && problem.cases.iter().all(|it| it.input_path() != path);
            let has_twin = without_white_space(path).is_some_and(|it| hidden.contains(&it));
            if !originals.is_empty() || (has_twin && !is_helper) {
                let path = text::path(path);
                self.warnings.push(format!("{path} goes out, and a hidden file has the same text"));
            }
            self.bundle.copy(name, path)?;
        }
        Ok(())
    }

    fn add_programs(&mut self, problem: &Problem) -> Result<()> {
        let mut included = parts::included(problem, self.languages)?;
        included.extend(problem.extra_files()?.iter().map(|path| parts::file(problem, path)));
        self.add_needed(problem, "include folder", &included)?;
        self.add_needed(problem, "list of files", &parts::common_files(problem))?;
        for checker in parts::checkers(problem) {
            let files = parts::program(problem, checker, self.languages)?;
            self.add_needed(problem, "checker", &files)?;
            self.mention_helpers(&checker.path, &files);
        }
        for tool in problem.validators.iter().chain(&problem.generator) {
            let files = match parts::program(problem, tool, self.languages) {
                // Whatever lies among a package's validators counts as one, be it a file of answers.
                Err(why) if problem.spec.is_none() => {
                    self.warnings.push(format!("{} is left out: {why}", text::path(&tool.path)));
                    continue;
                }
                files => files?,
            };
            if self.add_optional(&tool.path, &files)? {
                self.mention_helpers(&tool.path, &files);
            }
        }
        Ok(())
    }

    /// The author may have forgotten what a program draws on, such as a solver.
    fn mention_helpers(&mut self, program: &Path, files: &[SourceFile]) {
        let helpers = files.iter().filter(|file| file.path.file_name() != program.file_name());
        let helpers = text::list(helpers.map(|file| text::path(&file.path)));
        if !helpers.is_empty() && files.len() > 1 {
            let program = text::path(program);
            self.warnings.push(format!("{program} goes out with what it uses: {helpers}"));
        }
    }

    fn objection(&self, files: &[SourceFile]) -> Option<String> {
        files.iter().find_map(|file| self.secrets.objection(&file.path, &self.released))
    }

    fn add_needed(&mut self, problem: &Problem, part: &str, files: &[SourceFile]) -> Result<()> {
        let Some(why) = self.objection(files) else { return self.copy(files) };
        Err(Error::new(format!("the {part} of {} holds a secret", problem.id)).cause(why).hint(
            "take the secret out of it, or name the other problems with --problem. If the \
                 file is meant for students, delete its copy in solutions/: every solution is \
                 built with include/",
        ))
    }

    /// Whether the files of `part` were added.
    fn add_optional(&mut self, part: &Path, files: &[SourceFile]) -> Result<bool> {
        if let Some(why) = self.objection(files) {
            self.warnings.push(format!("{} is left out: {why}", text::path(part)));
            return Ok(false);
        }
        self.copy(files).map(|()| true)
    }

    fn copy(&mut self, files: &[SourceFile]) -> Result<()> {
        for SourceFile { path, .. } in files {
            let is_released = path.canonicalize().is_ok_and(|it| self.released.contains(&it));
            let Some(shared) = self.secrets.shared_as(path) else { continue };
            self.shares_files = true;
            if shared.is_doubtful && !is_released {
                let (own, copy) = (text::path(path), text::path(&shared.path));
                self.warnings.push(format!("{own} goes out, and a solution has it too: {copy}"));
            }
        }
        self.bundle.copy_all(files)
    }

    /// Adds the statement at `path` as `name`, with its pictures.
    fn add_statement(&mut self, problem: &Problem, path: &Path, name: &Path) -> Result<()> {
        let shown = text::path(path);
        if let Some(why) = self.secrets.objection(path, &self.released) {
            self.warnings.push(format!("{shown} is left out: {why}"));
            return Ok(());
        }
        let (source, folder) = (text::read(path, MAX_TEXT_BYTES)?, path.parent().unwrap_or(path));
        let is_latex = path.extension().is_some_and(|it| it == "tex");
        let Statement { text, pictures, links, has_conditional } =
            if is_latex { Statement::of_latex(&source) } else { Statement::of(&source) };
        self.bundle.write(name, text)?;
        self.warnings.extend(has_conditional.then(|| {
            format!("{shown} goes out with a conditional; check that it hides nothing secret")
        }));
        for path in pictures.iter().map(|name| folder.join(name)) {
            // LaTeX adds the extension, and takes drawings as PDF too.
            let known = || PICTURES.into_iter().chain(is_latex.then_some("pdf"));
            let mut whole = known().map(|it| PathBuf::from(format!("{}.{it}", path.display())));
            let path = whole.find(|it| is_latex && it.is_file()).unwrap_or(path.clone());
            let real = path.canonicalize().unwrap_or_default();
            let extension = real.extension().unwrap_or_default();
            if known().any(|known| extension.eq_ignore_ascii_case(known)) {
                self.add_optional(&path, &[parts::file(problem, &path)])?;
            } else {
                self.warnings.push(format!("{shown} shows {}: no picture", text::path(&path)));
            }
        }
        let absent = |link: &&PathBuf| !self.bundle.has(&name.with_file_name(link));
        let absent = text::list(links.iter().filter(absent).map(|link| link.display()));
        if !absent.is_empty() {
            self.warnings.push(format!("{shown} links to what is not handed out: {absent}"));
        }
        Ok(())
    }

    /// The name of the starter file: the problem's own `starter.*`, or else the language's.
    fn add_starter(&mut self, problem: &Problem) -> Result<Option<String>> {
        let folder = problem.dir.join("starter");
        if folder.is_dir() {
            let (own, top) = (list_given(&folder)?, Path::new(&problem.id));
            let files: Vec<_> =
                own.into_iter().map(|it| SourceFile { name: top.join(it.name), ..it }).collect();
            return Ok(self.add_optional(&folder, &files)?.then(|| format!("{}/", problem.id)));
        }
        if !problem.questions.is_empty() {
            return Ok(None);
        }
        let Some(language) = self.language_for(problem) else { return Ok(None) };
        let extension = language.extensions.first().map_or("", String::as_str);
        let name = match &problem.submit[..] {
            _ if problem.tests.is_some() => {
                let name = unit::name_of_only_file(problem, extension);
                name.map(|name| format!("{}/{}", problem.id, name.display()))
            }
            [] if problem.build.is_none() => Some(format!("{}.{extension}", problem.id)),
            // Several problems may want a file of one name.
            [only] => only.literal().map(|name| format!("{}/{}", problem.id, name.display())),
            _ => None,
        };
        let Some(name) = name else {
            let wanted = text::path(&folder);
            self.warnings
                .push(format!("{} gets no starter files; put them in {wanted}/", problem.id));
            return Ok(None);
        };
        if let Some(path) = own_starter(problem, language) {
            let file = SourceFile { name: name.clone().into(), path: path.clone() };
            return Ok(self.add_optional(&path, &[file])?.then_some(name));
        }
        // Beside a driver in include/, a second entry point would not build.
        let drives = |file: &SourceFile| {
            language.is_source(&file.path)
                && text::read(&file.path, MAX_TEXT_BYTES)
                    .is_ok_and(|source| language.has_entry(&source))
        };
        let is_driven = parts::included(problem, self.languages)?.iter().any(drives);
        let is_called = problem.tests.is_some()
            || problem.cases.iter().any(|case| matches!(case.test.run.start, Start::Call(_)));
        if let Some(starter) = language.starter.as_deref().filter(|_| !is_driven && !is_called) {
            return self.bundle.write(&name, starter).map(|()| Some(name));
        }
        let wanted = text::path(&problem.dir.join(format!("starter.{extension}")));
        self.warnings.push(format!("{} gets no starter file; write {wanted}", problem.id));
        Ok(None)
    }

    /// The language asked for, or else that of the problem's own starter, or of its reference.
    fn language_for(&mut self, problem: &Problem) -> Option<&'a Language> {
        let (all, asked) = (self.languages, self.options.language);
        let mut choices = (asked.and_then(|id| all.get(id)).into_iter())
            .chain(all.iter().filter(|language| own_starter(problem, language).is_some()))
            .chain(problem.reference().and_then(|reference| all.of(&reference.path)))
            .chain(problem.languages.iter().flatten().filter_map(|id| all.get(id)))
            .chain(all.get(DEFAULT_STARTER))
            .chain(all.iter());
        let chosen = choices.find(|it| problem.expected_languages().any(|own| own.id == it.id))?;
        if let Some(asked) = asked.filter(|id| *id != chosen.id) {
            let (id, name) = (&problem.id, &chosen.name);
            self.warnings.push(format!("{id} does not allow {asked}, so its starter is in {name}"));
        }
        Some(chosen)
    }
}

fn own_starter(problem: &Problem, language: &Language) -> Option<PathBuf> {
    let named = |extension| problem.dir.join("starter").with_extension(extension);
    language.extensions.iter().map(named).find(|path| path.is_file())
}
