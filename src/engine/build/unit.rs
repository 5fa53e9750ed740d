//! Builds a program's code and each test file for the problem's framework.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::builder::Builder;
use super::compile::{build_once, run_warned, whole_compile_error, write_file};
use super::demands::asks_for;
use super::recipe::{BuiltSuite, Recipe, Steps, Tested};
use super::runnable::{Build, CommandLine, Runnable};
use super::stage::{Staged, read_all};
use super::toolchain::Toolchain;
use super::{cargo, compile};
use crate::engine::{Key, OnceMap};
use crate::error::{At, Error, Result};
use crate::framework::{Built, Code, Pruned, Shape, Suite, Workshop};
use crate::language::scan::Syntax;
use crate::language::{Language, Values, stamp};
use crate::layout;
use crate::model::{Installer, Needs, Problem, TestListing, UnitTest, UnitTests};
use crate::sandbox::{Content, Finished, Job};
use crate::submission::{Program, SourceFile};

/// A compiler reports its errors a phase at a time, and each phase may cost a test file one build.
const MAX_BUILDS: usize = 8;
const NO_SOURCES: &str =
    "This problem has unit tests, so it takes no ready-made program. Hand in the source.";

/// One program's code, with the means to build and test it.
#[derive(Clone, Copy)]
pub struct UnitShop<'a> {
    pub builder: &'a Builder,
    pub tested: &'a Tested,
    /// The framework's language, or that with the flags of a second build.
    pub language: &'a Language,
}

impl Builder {
    /// The framework's language, its tools and its libraries. The error says how to install them.
    pub fn framework_tools(
        &self,
        problem: &Problem,
        tests: &UnitTests,
    ) -> Result<(Language, Toolchain, Vec<PathBuf>)> {
        let about = tests.framework.about();
        let language = problem.tested_language().cloned();
        let mut toolchain = self.shell_tools(problem, language.as_ref(), &about.programs)?;
        let needs = Needs::of_framework(&about);
        if !needs.is_empty() {
            toolchain = toolchain.with(&*self.within_reach(problem, &needs)?);
        }
        let mut libraries = toolchain.extras.class_path.clone();
        let found = tests.framework.find(&libraries).ok_or_else(|| {
            let install = Installer::apt_get(&format!("install -y {}", about.apt.join(" ")));
            Error::new(format!("{} needs {}, which is not installed here", problem.id, about.id))
                .hint(format!("install it: {install}"))
        })?;
        toolchain.extras.versions.extend(found.iter().filter_map(|path| stamp(path)));
        toolchain.extras.trees.extend_from_slice(&found);
        libraries.extend(found);
        Ok((language.unwrap_or_default(), toolchain, libraries))
    }

    /// The recipe of `program` as code that tests call, which need not be a whole program.
    pub(super) fn library(
        &self,
        program: &Program,
        problem: &Problem,
        tests: &UnitTests,
    ) -> Result<Recipe> {
        if let TestListing::Failed { error, .. } = &tests.listing {
            return Err(error.clone());
        }
        let (language, toolchain, libraries) = self.framework_tools(problem, tests)?;
        let is_wanted = |name: &Path| asks_for(problem, name);
        let mut own: Vec<SourceFile> = program.files().into();
        own.retain(|SourceFile { name, .. }| {
            is_wanted(name)
                || !(name.starts_with(layout::TESTS) || tests.framework.is_left_out(name))
        });
        let is_code = |name: &Path| problem.known_languages.is_code(name);
        if program.language().is_none()
            && !own.iter().any(|it| is_wanted(&it.name) || is_code(&it.name))
        {
            return Ok(Recipe::uncached(Steps::Refused(NO_SOURCES.into())));
        }
        let mut staged = Staged::project(&language, &own)?;
        for (name, content) in read_all(&language, &problem.overlay(Some(&language.id))?)? {
            staged.add(name, content);
        }
        staged.normalise(|name, _| is_code(name));
        staged.edit(&program.edits);
        let rules = (&tests.framework, &problem.id, &language.id, &language.flags, &language.env);
        let commands = (&language.build, &language.run, language.fork_server);
        let key = Key::new("tested").value((rules, commands, &toolchain));
        let (key, fingerprint) = (staged.add_to(key).finish(), staged.fingerprint.clone());
        let own_language = program.language().and_then(|id| problem.known_languages.get(id));
        let tested = Arc::new(Tested {
            key: key.clone(),
            framework: Arc::clone(&tests.framework),
            problem: problem.id.clone(),
            sources: staged.own_files(is_code),
            toolchain: Arc::new(toolchain),
            suites: OnceMap::default(),
            language,
            libraries,
            staged,
        });
        Ok(Recipe {
            language: own_language.cloned().map(Arc::new),
            handed_in: program.files().into(),
            tested: Some(Arc::clone(&tested)),
            ..Recipe::new(key, Some(fingerprint), Steps::Library(tested))
        })
    }

    /// An author's solution as code for the tests. What students may hand in is no rule for it.
    pub fn tested(&self, program: &Program, problem: &Problem) -> Result<Arc<Tested>> {
        let recipe =
            problem.tests.as_ref().map(|it| self.library(program, problem, it)).transpose()?;
        recipe
            .and_then(|it| it.tested)
            .ok_or_else(|| Error::new(format!("{} has no sources to test", program.label)))
    }

    /// Builds the code alone. What that gives starts no program.
    pub(super) fn build_library(&self, tested: &Tested) -> Result<Build> {
        let built = self.shop(tested).build_code()?.map_err(|message| compile::shorten(&message));
        let (key, toolchain) = (Some(tested.key.clone()), Arc::clone(&tested.toolchain));
        Ok(built
            .map(|_| Arc::new(Runnable::new(key, None, toolchain, CommandLine::Fixed(Vec::new())))))
    }

    /// Builds what the cases need. Where only the program fails to build, the unit tests still run.
    pub fn build_for_cases(&self, recipe: &Recipe) -> Result<Build> {
        let built = self.build(recipe)?;
        let (Err(message), Some(tested)) = (&built, &recipe.tested) else { return Ok(built) };
        let Ok(library) = self.build_library(tested)? else { return Ok(built) };
        let (language, compile_error) = (recipe.language.clone(), Some(message.clone()));
        Ok(Ok(Arc::new(Runnable { language, compile_error, ..Runnable::clone(&library) })))
    }

    pub fn shop<'a>(&'a self, tested: &'a Tested) -> UnitShop<'a> {
        UnitShop { builder: self, tested, language: &tested.language }
    }
}

impl Tested {
    /// The text of the file of `test`, and then that of each source beside it that has no tests.
    pub fn with_helpers(&self, test: &UnitTest) -> String {
        let sources = test.beside.files.keys().filter(|name| self.language.is_code(name));
        let texts = sources.map(|name| (name, test.beside.text(name)));
        let helpers = texts.filter(|(name, text)| !self.framework.has_tests(name, text));
        helpers.fold(test.text(), |all, (_, text)| all + "\n" + &text)
    }

    /// The needed libraries that the code or the file of `test` imports.
    pub fn libraries_for(&self, test: &UnitTest) -> Vec<String> {
        let own = self.sources.iter().map(|file| file.text.clone());
        let texts = || own.chain([self.with_helpers(test)]).collect();
        let mut libraries = self.toolchain.imported_by(&self.language, texts);
        libraries.retain(|it| !self.framework.about().python.contains(&it.as_str()));
        libraries
    }
}

impl<'a> UnitShop<'a> {
    pub fn code(self) -> Code<'a> {
        let Tested { problem, staged, .. } = self.tested;
        Code { problem, files: &staged.files, given: &staged.added }
    }

    fn build_code(self) -> Result<Built> {
        self.tested.framework.build_code(&self, self.code())
    }

    /// Builds the file of `test`, once for all its tests.
    pub fn suite(self, test: &UnitTest) -> Result<Arc<BuiltSuite>> {
        let key = (test.file.name.clone(), self.language.flags.clone());
        self.tested.suites.get(key, || self.build_suite(test).map(Arc::new))
    }

    /// What is left of the file of `test`, with the code that it tests.
    pub fn with_code(
        self,
        test: &'a UnitTest,
        left: &'a Pruned,
        built_code: &'a Path,
    ) -> Suite<'a> {
        let beside = left.beside.as_ref().unwrap_or(&test.beside.files);
        let (file, text, signatures) = (&*test.file.name, &*left.text, &*test.signatures);
        Suite { code: self.code(), built_code, file, text, beside, signatures }
    }

    fn build_suite(self, test: &UnitTest) -> Result<BuiltSuite> {
        let mut file = Pruned::whole(test.text());
        let built_code = match self.build_code()? {
            Ok(folder) => folder,
            Err(message) => {
                file.first_message = Some(message);
                return Ok(BuiltSuite { file, folders: None });
            }
        };
        let framework = &self.tested.framework;
        let shape = Shape {
            syntax: Syntax::of(self.language),
            tests: &test.neighbours.0,
            is_source: &|name| self.language.is_code(name),
            has_tests: &|name, text| framework.has_tests(name, text),
        };
        for _ in 0..MAX_BUILDS {
            let suite = self.with_code(test, &file, &built_code);
            let (left, goes_on) = match framework.build_tests(&self, suite)? {
                Ok(built) => return Ok(BuiltSuite { file, folders: Some([built_code, built]) }),
                Err(message) => file.without(suite, shape, &message),
            };
            file = left;
            if !goes_on {
                break;
            }
        }
        Ok(BuiltSuite { file, folders: None })
    }
}

impl Workshop for UnitShop<'_> {
    fn language(&self) -> &Language {
        self.language
    }

    fn libraries(&self) -> &[PathBuf] {
        &self.tested.libraries
    }

    fn job(&self, argv: Vec<OsString>) -> Result<Job<'static>> {
        let (host, toolchain) = (&self.builder.host, &self.tested.toolchain);
        let mut job = toolchain.job(argv, host.options.build_limits());
        let values = Values::default().sized(job.limits.memory);
        job.env.extend(self.language.variables(&values));
        let starts = |name| job.argv.first().is_some_and(|it| Path::new(it).ends_with(name));
        if (starts("cargo") || starts("sh")) && toolchain.has("cargo") {
            cargo::go_offline(host, &mut job)?;
        }
        Ok(job)
    }

    fn build(&self, job: Job<'_>, kept: &[&str]) -> Result<Built> {
        let host = &*self.builder.host;
        let tools = (host.sandbox.level(), &self.tested.toolchain);
        let warned = warned_unit(self.language, &job.argv);
        let mut key = Key::new("unit build").value((tools, &warned, &job.env, &job.readable, kept));
        for (name, content) in &job.files {
            key = match content {
                Content::Bytes(bytes) => key.value(name).bytes(bytes),
                // A file on disk is an earlier build's, whose path changes with its content.
                other => key.value((name, other)),
            };
        }
        let key = key.finish();
        let compile = |folder: &Path| {
            let (stdout, finished, warnings) = run_warned(host, job, warned)?;
            let run = &finished.execution;
            let said = if run.stderr.trim_ascii().is_empty() { &stdout[..] } else { &[] };
            if let Some(message) = whole_compile_error(host, run, said, &self.tested.staged)? {
                return Ok(Err(message));
            }
            host.cache.log_build(folder, &warnings);
            kept.iter().try_for_each(|name| keep(&finished, Path::new(name), folder)).map(Ok)
        };
        self.builder.folders.get(key.clone(), || build_once(host, &key, compile))
    }
}

/// The arguments of a framework's job, with the flags for warnings if it compiles a student's source.
fn warned_unit(language: &Language, argv: &[OsString]) -> Vec<OsString> {
    let mut argv = argv.to_vec();
    if let Some(at) = argv.iter().position(|it| it == "-c")
        && !argv.iter().any(|it| it == "-w")
    {
        argv.splice(at..at, language.warning_flags().iter().map(Into::into));
    }
    argv
}

/// Saves the file or the folder `name` of a finished build under that name in `folder`.
fn keep(finished: &Finished<'_>, name: &Path, folder: &Path) -> Result<()> {
    let to = folder.join(name);
    match finished.open(name)? {
        Some(mut file) => {
            fs::create_dir_all(to.parent().unwrap_or(folder)).at("create", &to)?;
            write_file(&mut file, &to)
        }
        None => {
            fs::create_dir_all(&to).at("create", &to)?;
            finished.save(name, &to)
        }
    }
}
