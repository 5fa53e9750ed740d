//! A whole problem, and what later code may know of the format that it was written in.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{
    Aggregation, AuthorProgram, BuildCommand, Case, CaseFile, Check, Checker, Constants, GroupTree,
    Needs, ProblemLimits, Role, Solution, Start, Test, TestListing, TimeRule, UnitTests,
};
use crate::error::{Error, Result};
use crate::language::{Language, Languages};
use crate::submission::{Pattern, Program, ProgramKind, Question, SourceFile, Wanted, list_given};
use crate::text;
use crate::units::{MIB, Points};
use crate::verdict::Verdict;

/// The settings of linters, which are the only hidden files of `include/default/` that count.
const LINTER_SETTINGS: [&str; 10] = [
    ".clang-format",
    ".clang-tidy",
    ".clippy.toml",
    ".editorconfig",
    ".eslintrc.json",
    ".flake8",
    ".prettierrc",
    ".pylintrc",
    ".ruff.toml",
    ".rustfmt.toml",
];

/// All that judging, verifying and exporting need to know of one problem.
#[derive(Debug, Clone)]
pub struct Problem {
    pub id: String,
    pub name: String,
    /// The problem's folder, as a canonical path.
    pub dir: PathBuf,
    pub format: &'static Format,
    /// The TOML spec, which an export rewrites. Without one, a problem can only be copied whole.
    pub spec: Option<PathBuf>,
    pub statement: Option<PathBuf>,

    /// The course's languages, with the problem's own settings over them.
    pub known_languages: Languages,
    /// The files that students hand in. Without any, the program is found by its name.
    pub submit: Vec<Pattern>,
    /// The cases whose outputs may be handed in as files, in place of a program.
    pub questions: Vec<Question>,
    /// The names that a student's code must not have.
    pub forbid: Vec<String>,
    /// This builds and starts every program, in place of its language's commands.
    pub build: Option<BuildCommand>,
    /// Its unit tests, whose cases are among `cases`.
    pub tests: Option<UnitTests>,
    /// Its own needs, and the course's.
    pub needs: Needs,
    /// The ids of the allowed languages. `None` allows every language, and executables too.
    pub languages: Option<Vec<String>>,
    /// Whether a submission's language is refined by [`Program::in_dialect`].
    pub detects_dialects: bool,
    pub max_source_bytes: Option<u64>,
    /// What is built with a submission, by the id of its language or as [`Include::DEFAULT`].
    pub includes: BTreeMap<String, Include>,
    /// These are filled into the statement, the included files and the author's solutions.
    pub constants: Constants,

    pub limits: ProblemLimits,
    /// While this is set, the time limit has yet to be measured.
    pub time_rule: Option<TimeRule>,
    /// How an input that is no case, such as a student's own, is run and checked.
    pub template: Test,
    /// Whether case files are used byte for byte, with whatever an editor has added.
    pub exact_files: bool,
    /// The cases, in the order in which they are reported.
    pub cases: Vec<Case>,
    pub groups: GroupTree,
    /// Points outside the groups' own, whose cases were withheld or not selected.
    pub unassessed: f64,

    /// The author's solutions, the reference first.
    pub solutions: Vec<Solution>,
    /// Programs that read an input on stdin, and tell whether the statement allows it.
    pub validators: Vec<AuthorProgram>,
    /// The exit codes by which a validator accepts an input.
    pub valid_exit_codes: &'static [i32],
    pub generator: Option<AuthorProgram>,

    /// Why the problem cannot be judged, if it cannot.
    pub unsupported: Option<String>,
    /// What anyone who relies on its scores must know.
    pub warnings: Vec<String>,
}

/// A folder whose files are built together with a submission.
#[derive(Debug, Clone)]
pub struct Include {
    pub folder: PathBuf,
    /// The name and content of each of its files that every run also finds in its working folder.
    pub run_files: Vec<(PathBuf, Vec<u8>)>,
    /// The names of its sources in which a program starts, whatever the submission holds.
    pub entry_points: Vec<PathBuf>,
}

impl Include {
    /// The key of the folder that serves every language without one of its own.
    pub const DEFAULT: &str = "default";
}

impl Problem {
    pub const DEFAULT_POINTS: f64 = 100.0;

    pub fn max_score(&self) -> Points {
        Points::round(self.groups.points())
    }

    pub fn check(&self) -> &Check {
        &self.template.expect.check
    }

    pub fn is_interactive(&self) -> bool {
        self.check().interactor().is_some()
    }

    /// Whether it is interactive or multi-pass, so that a case's answer is no output of a program.
    pub fn is_steered(&self) -> bool {
        self.check().checker().is_some_and(Checker::steers)
    }

    pub fn allows(&self, language: &str) -> bool {
        self.languages.as_ref().is_none_or(|ids| ids.iter().any(|id| id == language))
    }

    /// Whether `language` is allowed, and if it is optional, whether the problem asks for it.
    pub fn offers(&self, language: &Language) -> bool {
        let id = &language.id;
        let is_its = |name: PathBuf| self.known_languages.of(&name).is_some_and(|it| it.id == *id);
        self.allows(id)
            && (!language.optional
                || self.languages.is_some()
                || self.includes.contains_key(id)
                || self.submit.iter().filter_map(Pattern::ending).any(is_its))
    }

    /// The languages that students can answer in: those that are offered, and that `submit` takes.
    pub fn expected_languages(&self) -> impl Iterator<Item = &Language> {
        let is_taken = |language: &Language| {
            let mut endings = self.submit.iter().map(Pattern::ending);
            endings.any(|name| {
                name.is_none_or(|it| language.is_source(&it) || language.is_header(&it))
            })
        };
        let allowed = self.known_languages.iter().filter(|it| self.offers(it));
        let any_is_taken = allowed.clone().any(is_taken);
        let is_tested = |it: &Language| {
            let (tested, own) = (self.tested_language()?, it.extensions.first()?);
            Some(
                tested.id == it.id || tested.is_foreign_source(&Path::new("a").with_extension(own)),
            )
        };
        allowed.filter(move |it| is_tested(it).unwrap_or(!any_is_taken || is_taken(it)))
    }

    /// What `submit` names, or else the main file of each form that a submission may have.
    pub fn to_hand_in(&self) -> String {
        if let Some(question) = self.questions.iter().min_by_key(|it| it.is_optional) {
            return format!("a file for each case, such as {}", question.file_name().display());
        }
        let forms = self.tests.iter().flat_map(|tests| &tests.forms);
        match Vec::from_iter(forms.filter_map(|form| Some(form.first()?.to_string()))) {
            mains if mains.is_empty() => {
                Vec::from_iter(self.submit.iter().map(Pattern::to_string)).join(", ")
            }
            mains => mains.join(" or "),
        }
    }

    /// The language of its unit tests: their framework's, or else that of the files to hand in.
    pub fn tested_language(&self) -> Option<&Language> {
        let extension = self.tests.as_ref()?.framework.about().extension;
        let own = Path::new("test").with_extension(extension);
        let mut names = [own].into_iter().chain(self.submit.iter().filter_map(Pattern::ending));
        names.find_map(|name| self.known_languages.of(&name))
    }

    pub fn has_unlisted_tests(&self) -> bool {
        self.tests.as_ref().is_some_and(|tests| matches!(tests.listing, TestListing::Pending))
    }

    /// Why its unit tests could not be listed, if they could not.
    pub fn why_unlisted(&self) -> Option<&Error> {
        let TestListing::Failed { error, .. } = &self.tests.as_ref()?.listing else { return None };
        Some(error)
    }

    /// Whether any case starts a whole program, and does not only test or look at its code.
    pub fn starts_program(&self) -> bool {
        let starts =
            |case: &Case| !matches!(case.test.run.start, Start::Unit(_) | Start::Linter(_));
        self.tests.is_none() || self.cases.iter().any(starts)
    }

    /// What it wants of a submission, if it says so.
    pub fn wanted(&self) -> Option<Wanted> {
        if self.submit.is_empty() && self.build.is_none() && self.questions.is_empty() {
            return None;
        }
        let given =
            self.includes.values().flat_map(|it| list_given(&it.folder).unwrap_or_default());
        let given: Vec<_> = given.collect();
        let built =
            self.build.iter().flat_map(|build| build.files_wanted(&given, &self.known_languages));
        Some(Wanted {
            problem: self.id.clone(),
            patterns: self.submit.clone(),
            questions: self.questions.clone(),
            forms: self.tests.iter().flat_map(|tests| tests.forms.clone()).collect(),
            has_build: self.build.is_some(),
            languages: self.known_languages.clone(),
            built: built.collect(),
            build_text: self.build.iter().map(|build| build.text(&given)).collect(),
            given: given.into_iter().map(|file| file.name).collect(),
        })
    }

    /// All that must be installed for it: its needs, its framework's, and the tools that its build names.
    pub fn needs_with_tools(&self) -> Needs {
        let tools = self.build.iter().flat_map(BuildCommand::tools).map(String::from);
        let mut needs = self.needs.clone();
        needs.add(&Needs { programs: tools.collect(), ..Needs::default() });
        self.tests.iter().for_each(|it| needs.add(&Needs::of_framework(&it.framework.about())));
        needs
    }

    /// The files to lay over a copy of a submission: `include/default/`, and then those for `language`.
    pub fn overlay(&self, language: Option<&str>) -> Result<Vec<SourceFile>> {
        let default = self.dir.join("include").join(Include::DEFAULT);
        let setting = |name: &&str| SourceFile { name: name.into(), path: default.join(name) };
        let mut files =
            Vec::from_iter(LINTER_SETTINGS.iter().map(setting).filter(|it| it.path.is_file()));
        let own = language.and_then(|id| self.includes.get(id)).map(|include| &include.folder);
        for folder in [&default].into_iter().chain(own).filter(|folder| folder.is_dir()) {
            files.extend(list_given(folder)?);
        }
        Ok(files)
    }

    /// The files that an export must carry besides its cases and programs: the overlay and the jars.
    pub fn extra_files(&self) -> Result<Vec<PathBuf>> {
        let overlay = self.overlay(None)?.into_iter().map(|file| file.path);
        Ok(overlay.chain(self.needs.jars.iter().cloned()).collect())
    }

    /// What is added to a program in `language`, which is `None` for a ready-made program.
    pub fn include(&self, language: Option<&str>) -> Option<&Include> {
        language.and_then(|id| self.includes.get(id)).or(self.includes.get(Include::DEFAULT))
    }

    /// `program`, in the language that this problem takes it to be in. Where several languages
    /// share its extension, that is one which the problem allows, and best one that it has files for.
    pub fn resolve_language<'a>(
        &self,
        program: &'a Program,
        known: &Languages,
    ) -> Cow<'a, Program> {
        let mut program =
            if self.detects_dialects { program.in_dialect() } else { Cow::Borrowed(program) };
        let ProgramKind::Sources { language, main, .. } = &program.kind else { return program };
        let claims = Vec::from_iter(known.claiming(main).map(|language| &language.id));
        let allowed = claims.iter().filter(|id| claims.contains(&language) && self.allows(id));
        let own = allowed.min_by_key(|id| (!self.includes.contains_key(**id), **id != language));
        if let Some(own) = own.filter(|own| **own != language).map(|own| own.to_string()) {
            let Program { kind, fallbacks, .. } = program.to_mut();
            for kind in [kind].into_iter().chain(fallbacks) {
                if let ProgramKind::Sources { language, .. } = kind {
                    language.clone_from(&own);
                }
            }
        }
        program
    }

    /// `bytes`, as they would be read from one of this problem's case files.
    pub fn case_file(&self, bytes: Vec<u8>) -> CaseFile {
        if self.exact_files { CaseFile::Bytes(bytes) } else { CaseFile::cleaned(&bytes) }
    }

    pub fn reference(&self) -> Option<&AuthorProgram> {
        let accepted = self.solutions.iter().find(|it| it.role == Some(Role::Accepted));
        accepted.map(|solution| &solution.program)
    }

    /// The reference, for a command that cannot do without one.
    pub fn require_reference(&self) -> Result<&AuthorProgram> {
        self.reference().ok_or_else(|| {
            let path = text::path(&self.dir.join(self.format.reference_path));
            Error::new(format!("the problem `{}` has no reference solution", self.id))
                .hint(format!("add one as {path}"))
        })
    }

    /// The error to report in place of judging the problem, if it cannot be judged.
    pub fn why_skipped(&self) -> Option<Error> {
        let why = self.unsupported.as_ref()?;
        Some(Error::new(format!("the problem {} cannot be judged, and is skipped: {why}", self.id)))
    }

    /// The statement as Markdown, in which LaTeX is shown as it was written.
    pub fn statement_text(&self) -> Result<Option<String>> {
        let Some(path) = &self.statement else { return Ok(None) };
        let source = text::read(path, 4 * MIB)?;
        Ok(Some(match path.extension().is_some_and(|extension| extension == "tex") {
            true => format!("# {}\n\n````\n{source}\n````", self.name),
            false => self.constants.fill_text(&source),
        }))
    }

    /// The indices of the cases, in the order in which they run.
    pub fn run_order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.cases.len()).collect();
        order.sort_by_key(|&index| self.groups[self.cases[index].group].stage);
        order
    }

    /// How many cases each group holds, counting those of the groups inside it.
    pub fn group_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.groups.groups.len()];
        for case in &self.cases {
            self.groups.ancestors(case.group).for_each(|group| sizes[group.0] += 1);
        }
        sizes
    }

    /// The sum of the weights of the cases that [`Problem::group_sizes`] counts.
    pub fn group_weights(&self) -> Vec<f64> {
        let mut weights = vec![0.0; self.groups.groups.len()];
        for case in &self.cases {
            self.groups.ancestors(case.group).for_each(|group| weights[group.0] += case.weight());
        }
        weights
    }

    /// The part of `unassessed` that a person gives.
    pub fn manual_points(&self) -> f64 {
        self.groups.groups.iter().map(|group| group.manual_points).sum()
    }

    /// Drops the other cases. Points that the kept ones cannot settle become unassessed.
    pub fn keep_cases(&mut self, keep: impl FnMut(&Case) -> bool) {
        let (before, weights_before) = (self.group_sizes(), self.group_weights());
        self.cases.retain(keep);
        let (after, weights) = (self.group_sizes(), self.group_weights());
        for (index, group) in self.groups.groups.iter_mut().enumerate() {
            let kept = match group.aggregation {
                _ if before[index] == after[index] => group.points,
                Aggregation::EqualShares if weights[index] > 0.0 => {
                    group.points * weights[index] / weights_before[index]
                }
                _ => 0.0,
            };
            // A grader may count on having all the members.
            group.grader.take_if(|_| before[index] != after[index]);
            self.unassessed += group.points - kept;
            group.points = kept;
        }
    }
}

/// What `verify` and exports must know of a problem's format. None of it affects a score.
pub struct Format {
    /// What a message calls a problem in this format.
    pub name: &'static str,
    /// The file in which solutions are declared.
    pub solutions_file: &'static str,
    /// Where a reference solution belongs, below the problem's folder.
    pub reference_path: &'static str,
    /// Whether an answer file is itself a right output, and not just a note for the checker.
    pub answers_are_outputs: bool,
    /// Whether two cases with the same input are a slip.
    pub cases_are_distinct: bool,
    /// Whether each language's driver should be tried by an accepted solution.
    pub drivers_need_solutions: bool,
    /// Tells an author how to declare a time limit that could not be measured.
    pub time_limit_remedy: &'static str,
    /// Tells an author how to set this time limit.
    pub time_limit_advice: fn(Duration) -> String,
    /// The warning for a solution of which nothing is required, given its name and its verdict.
    pub undeclared_solution: fn(&str, Verdict) -> Error,
}

/// Shards compare digests of this text, so it must hold no address of a function.
impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
