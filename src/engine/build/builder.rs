//! Makes a program's recipe, and builds each recipe once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compile::{build_once, compile_sources};
use super::demands::{adapt, forbidden_language, oversize};
use super::include::{Top, add_included};
use super::recipe::{BuildTool, Recipe, Sources, Steps};
use super::runnable::{Build, CommandLine, OwnFiles, Runnable};
use super::stage::Staged;
use super::toolchain::Toolchain;
use super::warm::WarmStarts;
use super::{cargo, fitting, make, scripts};
use crate::engine::host::Host;
use crate::engine::{Key, OnceMap};
use crate::error::{Error, Result};
use crate::language::{CARGO_LANGUAGE, Language, Languages};
use crate::model::{AuthorProgram, Constants, Problem};
use crate::submission::{Program, ProgramKind, Workdir};
use crate::text;

/// Builds programs. Threads that ask for the same build share one.
pub struct Builder {
    pub(super) host: Arc<Host>,
    pub(super) warm_starts: WarmStarts,
    /// What each problem needs, by its folder and those needs.
    pub(super) needs: OnceMap<(PathBuf, String), Result<Arc<Toolchain>>>,
    pub(super) toolchains: OnceMap<String, Result<Arc<Toolchain>>>,
    /// Whether each language's trial program runs, by the language's settings and the limits.
    pub(super) runtimes: OnceMap<String, Result<()>>,
    /// The builds that frameworks ask for.
    pub(super) folders: OnceMap<String, Result<Build<PathBuf>>>,
    builds: OnceMap<String, Result<Build>>,
    tools: OnceMap<PathBuf, Result<Arc<Runnable>>>,
}

/// What a program is built for.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    /// It answers this problem, which may add files to it.
    Solution(&'a Problem),
    /// It stands alone, with these constants filled in.
    Tool(&'a Constants),
}

impl Builder {
    pub fn new(host: Arc<Host>) -> Self {
        Self {
            needs: OnceMap::default(),
            toolchains: OnceMap::default(),
            runtimes: OnceMap::default(),
            warm_starts: WarmStarts::default(),
            folders: OnceMap::default(),
            builds: OnceMap::default(),
            tools: OnceMap::default(),
            host,
        }
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    /// The language's compiler and runtime. The error names what to install.
    pub fn toolchain(&self, language: &Language) -> Result<Arc<Toolchain>> {
        let key = format!("{:?} {:?}", language.tools(), language.version);
        self.toolchains.get(key, || Toolchain::of_language(&self.host, language).map(Arc::new))
    }

    /// The recipe of a submission, with all that `problem` adds to it and demands of it.
    pub fn recipe(&self, program: &Program, problem: &Problem) -> Result<Recipe> {
        let program = problem.resolve_language(program, &problem.known_languages);
        if let Some(refusal) = forbidden_language(problem, &program) {
            return Ok(Recipe::uncached(Steps::Refused(refusal)));
        }
        let purpose = Purpose::Solution(problem);
        let whole = || self.within_rules(problem, self.first_that_builds(&program, purpose)?);
        let Some(tests) = &problem.tests else { return whole() };
        let library = self.within_rules(problem, self.library(&program, problem, tests)?)?;
        match library.steps {
            Steps::Refused(_) => Ok(Recipe { tested: None, ..library }),
            _ if problem.starts_program() => Ok(Recipe { tested: library.tested, ..whole()? }),
            _ => Ok(library),
        }
    }

    /// The first recipe that [`Builder::recipe`] would try. Finding this one builds nothing.
    pub(super) fn likeliest_recipe(&self, program: &Program, problem: &Problem) -> Result<Recipe> {
        let program = problem.resolve_language(program, &problem.known_languages);
        let purpose = Purpose::Solution(problem);
        self.with_needs(self.stage(&program, purpose, Top(0))?, purpose)
    }

    /// A checker is built as the course says, and a solution as its problem does.
    fn languages<'a>(&'a self, purpose: Purpose<'a>) -> &'a Languages {
        match purpose {
            Purpose::Solution(problem) => &problem.known_languages,
            Purpose::Tool(_) => &self.host.languages,
        }
    }

    /// Builds a solution that is to give answers. It need not be in a language that students may use.
    pub fn oracle(&self, solution: &AuthorProgram, problem: &Problem) -> Result<Arc<Runnable>> {
        self.build_authors(solution, Purpose::Solution(problem))
    }

    /// Builds a checker, a validator or a generator.
    pub fn tool(&self, tool: &AuthorProgram) -> Result<Arc<Runnable>> {
        self.tools
            .get(tool.path.clone(), || self.build_authors(tool, Purpose::Tool(&tool.constants)))
    }

    /// A compile error in an author's program is a fault of the problem.
    fn build_authors(&self, source: &AuthorProgram, purpose: Purpose<'_>) -> Result<Arc<Runnable>> {
        let mut program = source.open(self.languages(purpose))?;
        if let Purpose::Solution(problem) = purpose {
            program = problem.resolve_language(&program, &problem.known_languages).into_owned();
        }
        let recipe = self.first_that_builds(&program, purpose)?;
        self.build(&recipe)?
            .map_err(|message| Error::about(&source.path, "does not compile").cause(message))
    }

    /// An author's tool, with just the sources that it is built from.
    pub fn settle(&self, tool: &Program) -> Result<Program> {
        let purpose = Purpose::Tool(&Constants::default());
        Ok(tool.settled(self.first_that_builds(tool, purpose)?.fallback))
    }

    /// A digest of the program's files, whatever they are called.
    pub fn fingerprint(&self, program: &Program) -> Result<Option<String>> {
        Ok(self.recipe_for(program, Purpose::Tool(&Constants::default()))?.fingerprint)
    }

    /// Opens an author's program. It fails for one whose language is unknown or not installed.
    pub fn open_installed(&self, source: &AuthorProgram, problem: &Problem) -> Result<Program> {
        let program = source.open(&problem.known_languages)?;
        if let Some(id) = program.language() {
            self.toolchain(&problem.known_languages.require(id)?)?;
        }
        Ok(program)
    }

    pub fn build(&self, recipe: &Recipe) -> Result<Build> {
        // Problems that share a build may differ in what no build depends on, such as `time_factor`.
        let language = match &recipe.steps {
            Steps::Sources(sources) => Some(sources.configured.clone()),
            _ => recipe.language.clone(),
        };
        let for_recipe = |shared: Arc<Runnable>| {
            let built =
                Runnable { language, is_answers: recipe.is_answers, ..Runnable::clone(&shared) };
            Arc::new(match recipe.workdir.clone() {
                Some(own) => recipe.started_among(own, built),
                None => built,
            })
        };
        Ok(self.build_shared(recipe)?.map(for_recipe))
    }

    fn build_shared(&self, recipe: &Recipe) -> Result<Build> {
        let (host, key) = (&*self.host, recipe.key.as_deref().unwrap_or_default());
        let runnable = |folder, toolchain: &Arc<Toolchain>, start| {
            Arc::new(Runnable::new(recipe.key.clone(), Some(folder), Arc::clone(toolchain), start))
        };
        match &recipe.steps {
            Steps::Refused(message) => Ok(Err(message.clone())),
            Steps::Command(command) => Ok(Ok(Arc::clone(command))),
            Steps::Library(tested) => self.build_library(tested),
            Steps::Sources(sources) => self.builds.get(key.to_owned(), || {
                let built = build_once(host, key, |folder| self.compile(sources, folder))?;
                Ok(built.map(|dir| runnable(dir.clone(), &sources.toolchain, sources.start(&dir))))
            }),
            Steps::Scripts(scripts) => self.builds.get(key.to_owned(), || {
                let built = build_once(host, key, |folder| scripts::build(host, scripts, folder))?;
                Ok(built.map(|dir| runnable(dir.clone(), &scripts.toolchain, scripts.start(&dir))))
            }),
            Steps::Shell(own) => self.builds.get(key.to_owned(), || {
                let built = build_once(host, key, |folder| self.build_by_shell(own, folder))?;
                Ok(built.map(|dir| Arc::new(own.runnable(recipe.key.clone(), &dir))))
            }),
            Steps::Make(make) => self.builds.get(key.to_owned(), || {
                let built =
                    build_once(host, &make.build_key, |folder| make::build(host, make, folder))?;
                Ok(built.and_then(|dir| {
                    let start = CommandLine::Fixed(vec![make::target(make, &dir)?.into()]);
                    Ok(runnable(dir, &make.toolchain, start))
                }))
            }),
        }
    }

    /// The recipe of `program`, or of the first of its fallbacks that builds if it does not. So the
    /// compiler finds out which sources a program needs.
    fn first_that_builds(&self, program: &Program, purpose: Purpose<'_>) -> Result<Recipe> {
        let first = self.recipe_for(program, purpose)?;
        if program.fallbacks.is_empty() {
            return Ok(first);
        }
        let Err(mut message) = self.build(&first)? else { return Ok(first) };
        for index in 0..program.fallbacks.len() {
            let other = program.settled(Some(index));
            let recipe = self.recipe_for(&other, purpose)?;
            match self.build(&recipe)? {
                Ok(_) => return Ok(Recipe { fallback: Some(index), ..recipe }),
                // The mistake may be in a source that the program needs and does not name.
                Err(more) if index == 0 && more != message => {
                    message += &with_more(program, &other, &more)
                }
                Err(_) => {}
            }
        }
        Ok(Recipe { fingerprint: first.fingerprint, ..Recipe::uncached(Steps::Refused(message)) })
    }

    /// The recipe of `program` as it is, without its fallbacks.
    fn recipe_for(&self, program: &Program, purpose: Purpose<'_>) -> Result<Recipe> {
        let own_files = |workdir: &Workdir| Arc::new(OwnFiles::of(program, workdir));
        let recipe = self.fitted(program, purpose)?;
        // What the problem's command has built runs among all its files anyway.
        let workdir = program.workdir.as_ref().filter(|_| !matches!(recipe.steps, Steps::Shell(_)));
        let language = program.language().and_then(|id| self.languages(purpose).require(id).ok());
        let (workdir, handed_in) = (workdir.map(own_files), program.files().into());
        let (language, is_answers) = (language.map(Arc::new), program.is_answers());
        Ok(Recipe { workdir, language, handed_in, is_answers, ..recipe })
    }

    /// `recipe`, with what its problem needs within the reach of its build and its runs.
    fn with_needs(&self, mut recipe: Recipe, purpose: Purpose<'_>) -> Result<Recipe> {
        let Purpose::Solution(problem) = purpose else { return Ok(recipe) };
        let Some(needed) = self.needed(problem)? else { return Ok(recipe) };
        let toolchain = match &mut recipe.steps {
            Steps::Sources(sources) => &mut sources.toolchain,
            Steps::Scripts(scripts) => &mut scripts.toolchain,
            Steps::Command(command) => &mut Arc::make_mut(command).toolchain,
            Steps::Make(make) => {
                make.build_key = Key::new("needs").value((&make.build_key, &needed)).finish();
                &mut make.toolchain
            }
            Steps::Shell(_) | Steps::Library(_) | Steps::Refused(_) => return Ok(recipe),
        };
        *toolchain = Arc::new(toolchain.with(&needed));
        recipe.key = recipe.key.map(|key| Key::new("needs").value((key, needed)).finish());
        Ok(recipe)
    }

    /// The recipe of `program`, fitted to the problem's driver in the way that builds.
    fn fitted(&self, program: &Program, purpose: Purpose<'_>) -> Result<Recipe> {
        let is_driven = match purpose {
            Purpose::Solution(it) => it.build.is_none() && it.include(program.language()).is_some(),
            Purpose::Tool(_) => false,
        };
        let language = program.language().and_then(|id| self.languages(purpose).get(id));
        let stage = |top| self.with_needs(self.stage(program, purpose, top)?, purpose);
        fitting::likeliest(language.filter(|_| is_driven), stage, |recipe| self.build(recipe))
    }

    /// Reads the files of `program`, in the way that its kind is built.
    fn stage(&self, program: &Program, purpose: Purpose<'_>, top: Top) -> Result<Recipe> {
        let (include, constants) = match purpose {
            Purpose::Tool(constants) => (None, constants),
            Purpose::Solution(problem) => match oversize(problem, program) {
                Some(refusal) => return Ok(Recipe::uncached(Steps::Refused(refusal))),
                None => (problem.include(program.language()), &problem.constants),
            },
        };
        let include = include.map(|include| include.folder.as_path()).filter(|it| it.is_dir());
        let languages = self.languages(purpose);
        if let Purpose::Solution(problem) = purpose
            && let Some(build) = &problem.build
            && !matches!(program.kind, ProgramKind::Executable(_) | ProgramKind::Command(_))
        {
            let language = program.language().map(|id| languages.require(id)).transpose()?;
            return self.shell_recipe(problem, build, language.as_ref(), program);
        }
        match &program.kind {
            ProgramKind::Sources { language, main, files } => {
                let configured = languages.require(language)?;
                let mut language = configured.clone();
                let mut staged = Staged::sources(&language, main, files, &program.edits)?;
                if let Some(folder) = include {
                    add_included(&mut staged, &language, folder, top)?;
                    if matches!(purpose, Purpose::Solution(it) if !it.submit.is_empty()) {
                        staged.keep_name(main);
                    }
                }
                for (name, text) in &language.files {
                    staged.add(staged.main.with_file_name(name), text.clone().into_bytes());
                }
                match purpose {
                    Purpose::Tool(_) => {
                        staged.files.values_mut().for_each(|it| *it = constants.fill(it))
                    }
                    Purpose::Solution(problem) => adapt(&mut staged, &language, files, problem),
                }
                let start = program.workdir.as_ref().filter(|it| it.as_module);
                if let Some(module) = start.and_then(|it| main.strip_prefix(&it.folder).ok())
                    && staged.student_main.is_none()
                {
                    language = language.starting_module(module);
                }
                self.sources(&configured, language, staged, BuildTool::Language)
            }
            ProgramKind::Cargo { files, bin } => {
                let configured = languages.require(CARGO_LANGUAGE)?;
                let language = cargo::language(&configured);
                let mut staged = Staged::project(&language, files)?;
                staged.edit(&program.edits);
                if let Some(folder) = include {
                    add_included(&mut staged, &language, folder, top)?;
                }
                self.sources(&configured, language, staged, BuildTool::Cargo { bin: bin.clone() })
            }
            ProgramKind::Make { language, main, files, makefile, targets } => {
                let language = languages.require(language)?;
                make::recipe(&self.host, &language, main, files, makefile, targets)
            }
            ProgramKind::Scripts { files } => scripts::folder(&self.host, files, constants),
            ProgramKind::Interpreted { interpreter, path } => {
                scripts::interpreted(interpreter, path, constants)
            }
            ProgramKind::Answers { files } => scripts::answers(files),
            ProgramKind::Executable(path) => scripts::executable(path, &program.label),
            ProgramKind::Command(argv) => scripts::command(argv, &self.host.secrets),
        }
    }

    /// The recipe of the `staged` files. `language` is the `configured` one, with any change that this
    /// program's way of building or starting needs.
    pub(super) fn sources(
        &self,
        configured: &Language,
        language: Language,
        mut staged: Staged,
        tool: BuildTool,
    ) -> Result<Recipe> {
        let toolchain = self.toolchain(&language)?;
        if let Some((file, adapt)) =
            language.quirks().module_file.zip(language.quirks().for_toolchain)
        {
            let version = toolchain.version.as_deref().unwrap_or_default();
            staged.rewrite(|name, text| name.ends_with(file).then(|| adapt(text, version)));
        }
        let configured = Arc::new(configured.clone());
        Ok(self.keyed_sources(Sources { language, configured, toolchain, staged, tool }))
    }

    pub(super) fn keyed_sources(&self, sources: Sources) -> Recipe {
        let Sources { language, toolchain, staged, tool, .. } = &sources;
        let key = Key::new("build").value((
            env!("CARGO_PKG_VERSION"),
            // An unconfined build may have read what a confined one cannot.
            self.host.sandbox.level(),
            (&language.build, &language.fallback, &language.run, &language.flags, &language.env),
            (&language.extensions, &language.headers, language.one_folder, &language.forbidden),
            (&language.warm, language.fork_server, language.warning_flags()),
            &toolchain,
            &tool,
        ));
        let (key, fingerprint) = (staged.add_to(key).finish(), Some(staged.fingerprint.clone()));
        Recipe::new(key, fingerprint, Steps::Sources(Box::new(sources)))
    }

    /// Leaves in `folder` the files that running the program takes.
    fn compile(&self, sources: &Sources, folder: &Path) -> Result<Build<()>> {
        let host = &*self.host;
        let compiled = match &sources.tool {
            BuildTool::Cargo { bin } => cargo::build(host, sources, bin.as_deref(), folder)?,
            BuildTool::Language => match self.warm_starts.compile(host, sources, folder) {
                Some(compiled) => compiled,
                None => compile_sources(host, sources, None, &[], folder)?,
            },
        };
        let Err(message) = compiled else { return Ok(compiled) };
        self.check_compiler(sources)?;
        Ok(Err(sources.staged.restore_names(&message)))
    }
}

/// The compiler's `message` for `other`, as a further paragraph, if that has files beyond `program`'s.
fn with_more(program: &Program, other: &Program, message: &str) -> String {
    let (own, all) = (program.files(), other.files());
    let more = all.iter().filter(|file| own.iter().all(|it| it.path != file.path));
    match text::list(more.map(|file| file.name.display())).as_str() {
        "" => String::new(),
        names => format!("\n\nTogether with {names}:\n{message}"),
    }
}
