//! An assignment repository, with no hidden case and no solution in it.

mod handout;
mod latex;
mod public_files;
mod reference;
mod starter;
mod statement;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::bundle::{Bundle, is_zip};
use super::copies::without_white_space;
use super::portable::Binary;
use super::secrets::{Secrets, stays_behind, texts_of_tests};
use super::{Export, Exported, listing, parts, repository, spec, trial, unit};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::grading::settle_time_limit;
use crate::load::Course;
use crate::model::Problem;
use crate::submission::SourceFile;
use crate::units::show_time;
use crate::{disk, text};
use handout::Handout;
pub use handout::HandoutOptions;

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

impl Handout<'_> {
    fn add(&mut self, whole: &Problem) -> Result<Exported> {
        let mut part = self.visible(whole);
        let earlier = HashSet::<PathBuf>::from_iter(self.bundle.names().map(Into::into));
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
}
