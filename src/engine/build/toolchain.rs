//! The compiler and runtime of a language on this machine, found once and remembered.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::disk;
use crate::engine::host::Host;
use crate::engine::{Key, describe};
use crate::error::{Error, Result};
use crate::language::scan::identifiers;
use crate::language::{CLASS_PATH_OPTIONS, Language, Tool, Values, stamp};
use crate::sandbox::{self, Exit, Job, Limits, SYSTEM_PATH, Stdin};
use crate::units::{GIB, MIB};

/// A Makefile or a command may count on these, where they are installed.
pub const BUILD_TOOLS: [&str; 6] = ["sh", "make", "cc", "c++", "gcc", "g++"];

const VERSION_LIMITS: Limits = Limits {
    cpu: Duration::from_secs(20),
    wall: Duration::from_secs(60),
    memory: GIB,
    output: MIB,
    disk: 64 * MIB,
};

/// The installed programs that some commands start, by name.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Toolchain {
    tools: BTreeMap<String, Tool>,
    /// Each tool's time stamp, by which an upgrade in place is noticed.
    stamps: Vec<Option<String>>,
    pub version: Option<String>,
    #[serde(skip)]
    pub(super) extras: Extras,
}

/// What a problem's needs, or a second build, add to every job of a toolchain.
#[derive(Debug, Clone, Default)]
pub struct Extras {
    pub first_on_path: Option<PathBuf>,
    pub trees: Vec<PathBuf>,
    pub env: Vec<(OsString, OsString)>,
    pub class_path: Vec<PathBuf>,
    /// The versions of the libraries, which are here for the keys of the cache.
    pub versions: Vec<String>,
    /// The modules of Python's libraries.
    pub modules: Vec<String>,
}

impl Toolchain {
    /// Those of the programs with these names that are installed.
    pub fn of_installed(names: &[&str]) -> Self {
        let tools = names.iter().filter_map(|&name| Some((name.to_owned(), Tool::find(name)?)));
        let mut toolchain = Self { tools: tools.collect(), ..Self::default() };
        toolchain.stamps = toolchain.stamps_now();
        toolchain
    }

    /// The same for programs that commands look up on PATH, with the interpreters of scripts.
    pub fn of_programs<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut toolchain = Self::default();
        for name in names {
            let Some((tool, interpreter)) = Tool::find_for_path(name) else { continue };
            toolchain.tools.insert(name.to_owned(), tool);
            toolchain.tools.extend(interpreter.and_then(|it| Some((it.clone(), Tool::find(&it)?))));
        }
        toolchain.stamps = toolchain.stamps_now();
        toolchain
    }

    /// This toolchain, with all that `other` has besides.
    pub fn with(&self, other: &Self) -> Self {
        let mut both = self.clone();
        for (name, tool) in &other.tools {
            both.tools.entry(name.clone()).or_insert_with(|| tool.clone());
        }
        both.stamps = both.stamps_now();
        let (extras, more) = (&mut both.extras, other.extras.clone());
        extras.trees.extend(more.trees);
        extras.env.extend(more.env);
        extras.class_path.extend(more.class_path);
        extras.versions.extend(more.versions);
        extras.modules.extend(more.modules);
        both
    }

    /// This toolchain, with the libraries that pip has installed in the user's home.
    pub fn with_user_libraries(mut self) -> Self {
        let base = std::env::var_os("PYTHONUSERBASE").map(PathBuf::from);
        let base = base.or_else(|| Some(std::env::home_dir()?.join(".local"))).unwrap_or_default();
        let versions = disk::list(&base.join("lib")).unwrap_or_default().into_iter();
        let sites = versions.map(|it| it.join("site-packages")).filter(|it| it.is_dir());
        self.extras.trees.extend(sites);
        if !self.extras.trees.is_empty() {
            self.extras.env.push(("PYTHONUSERBASE".into(), base.into()));
        }
        self
    }

    /// Whether all its programs lie in one folder, as those of one JDK do.
    pub fn is_one_installation(&self) -> bool {
        let folder = |tool: &Tool| Some(tool.program.canonicalize().ok()?.parent()?.to_owned());
        BTreeSet::from_iter(self.tools.values().map(folder)).len() == 1
    }

    pub fn has(&self, name: &str) -> bool {
        self.tools.contains_key(name)
    }

    /// The needed libraries that one of `sources` imports. Others would cost its program memory.
    pub fn imported_by(
        &self,
        language: &Language,
        sources: impl FnOnce() -> Vec<String>,
    ) -> Vec<String> {
        let sources = LazyCell::new(sources);
        // A program may set a variable that a library reads as it loads.
        let names_them = |word| matches!(word, "environ" | "environb" | "putenv");
        let sets_variables = || sources.iter().any(|it| identifiers(it).any(names_them));
        let is_imported = |module: &&String| {
            sources.iter().any(|it| language.imports(it, module)) && !sets_variables()
        };
        let imported = BTreeSet::from_iter(self.extras.modules.iter().filter(is_imported));
        imported.into_iter().cloned().collect()
    }

    fn stamps_now(&self) -> Vec<Option<String>> {
        self.tools.values().map(|tool| stamp(&tool.program)).collect()
    }

    /// A job that runs `argv` with these tools in reach, and nothing on stdin.
    pub fn job(&self, mut argv: Vec<OsString>, limits: Limits) -> Job<'static> {
        if let Some(first) = argv.first_mut()
            && let Some(tool) = first.to_str().and_then(|name| self.tools.get(name))
        {
            *first = tool.program.clone().into();
        }
        let mut readable: Vec<_> =
            self.tools.values().flat_map(|tool| tool.trees.clone()).collect();
        readable.dedup();
        let Extras { first_on_path, trees, class_path, .. } = &self.extras;
        readable.extend(first_on_path.iter().chain(trees).chain(class_path).cloned());
        let folders = self.tools.values().filter_map(|tool| tool.program.parent());
        let folders = first_on_path.as_deref().into_iter().chain(folders);
        let system = SYSTEM_PATH.map(Path::new);
        let path = std::env::join_paths(folders.filter(|it| !system.contains(it)).chain(system));
        let mut env: Vec<_> = path.map(|path| ("PATH".into(), path)).into_iter().collect();
        env.extend_from_slice(&self.extras.env);
        env.extend(
            (!class_path.is_empty()).then(|| ("CLASSPATH".into(), self.with_jars(".".into()))),
        );
        Job {
            argv,
            env,
            readable,
            files: Vec::new(),
            stdin: Stdin::Bytes(&[]),
            limits,
            fork_server: None,
            may_close_stdout: false,
        }
    }

    /// A job for one of `language`'s commands, with that language's environment.
    pub fn command(
        &self,
        language: &Language,
        template: &[String],
        values: &Values,
        limits: Limits,
    ) -> Job<'static> {
        let values = values.clone().sized(limits.memory).many("flags", &language.flags);
        let mut job = self.job(values.command(template), limits);
        job.env.extend(language.variables(&values));
        // An option that gives the class path takes the place of the variable.
        for at in (1..job.argv.len()).filter(|_| language.starts_a_class()) {
            let is_value = CLASS_PATH_OPTIONS.iter().any(|option| job.argv[at - 1] == *option);
            if is_value || job.argv[at].as_encoded_bytes().starts_with(b"--class-path=") {
                job.argv[at] = self.with_jars(job.argv[at].clone());
            }
        }
        job
    }

    fn with_jars(&self, mut class_path: OsString) -> OsString {
        for jar in &self.extras.class_path {
            class_path.extend([":".as_ref(), jar.as_os_str()]);
        }
        class_path
    }

    /// The toolchain of `language`, from the cache if it is unchanged. The error names what to install.
    pub fn of_language(host: &Host, language: &Language) -> Result<Self> {
        let names = language.tools();
        let selection: Vec<_> = names.iter().map(|name| Tool::selection(name)).collect();
        let key = Key::new("toolchain").value((&names, &language.version, selection)).finish();
        let known = host.cache.get::<Self>(&key);
        if let Some(known) = known.filter(|known| known.stamps == known.stamps_now()) {
            return Ok(known);
        }
        let mut toolchain = Self::of_installed(&names);
        if let Some(name) = names.iter().find(|name| !toolchain.has(name)) {
            let error = format!("{} needs `{name}`, which is not installed here", language.name);
            let hint = language.install.clone().unwrap_or_else(|| format!("install `{name}`"));
            return Err(Error::new(error).hint(hint));
        }
        if !language.version.is_empty() {
            toolchain.version = Some(toolchain.ask_version(host, language)?);
        }
        host.cache.put(&key, &toolchain);
        Ok(toolchain)
    }

    /// Fails if `command` names a file that the sandbox hides. Showing it would let an untrusted
    /// judge.toml read any file.
    pub fn check_visible(&self, language: &Language, command: &[String]) -> Result<()> {
        let is_hidden = |path: &&Path| {
            let mut trees = self.tools.values().flat_map(|tool| &tool.trees);
            // A name right below the root, such as `/tmp`, is more likely a setting than a file.
            path.iter().count() > 2
                && path.is_absolute()
                && path.exists()
                && !sandbox::shows_system_path(path)
                && !trees.any(|tree| path.starts_with(tree))
        };
        let args = command.iter().skip(1).chain(&language.flags);
        let mut paths = args.flat_map(|arg| {
            let paths = arg.trim_start_matches("-I").trim_start_matches("-L").split([':', '=']);
            // On a class path, `lib/*` stands for the jars in that folder.
            paths.map(|path| Path::new(path.trim_end_matches('*')))
        });
        let Some(path) = paths.find(is_hidden) else { return Ok(()) };
        let (name, path) = (&language.name, path.display());
        Err(Error::new(format!("judge.toml gives {name} the path {path}, which the sandbox hides"))
            .hint("put those files below /usr/local, or in the problem's include/ folder"))
    }

    /// The version is asked for in the sandbox, since the command may come from any judge.toml.
    fn ask_version(&self, host: &Host, language: &Language) -> Result<String> {
        let job = self.command(language, &language.version, &Values::default(), VERSION_LIMITS);
        let (stdout, finished) = host.capture(&job)?;
        let printed = [&stdout[..], &finished.execution.stderr].concat();
        let printed = String::from_utf8_lossy(&printed);
        let first = printed.lines().next().unwrap_or_default().trim();
        match finished.execution.exit {
            Exit::Code(0) => Ok(first.to_owned()),
            exit => Err(Error::new(format!("`{}` does not work here", language.version.join(" ")))
                .cause(if first.is_empty() { describe::exit(exit) } else { first.to_owned() })
                .hint("`judge doctor` tries each language")),
        }
    }
}
