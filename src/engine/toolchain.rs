//! The compiler and runtime of a language on this machine, found once and remembered.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Engine;
use super::cache::Key;
use crate::error::{Error, Result};
use crate::language::{Language, Tool, Values, stamp};
use crate::sandbox::{Exit, Job, Limits, Stdin};
use crate::units::{GIB, MIB};

const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

const VERSION_LIMITS: Limits = Limits {
    cpu: Duration::from_secs(20),
    wall: Duration::from_secs(60),
    memory: GIB,
    output: MIB,
    disk: 64 * MIB,
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Toolchain {
    tools: BTreeMap<String, Tool>,
    /// Of each tool's program, to notice an upgrade in place.
    stamps: Vec<Option<String>>,
    pub version: Option<String>,
}

impl Toolchain {
    /// The programs with these names; the error is the first name that is not installed.
    pub fn find<'a>(names: &[&'a str]) -> Result<Self, &'a str> {
        let mut toolchain = Self::default();
        for &name in names {
            toolchain.tools.insert(name.to_owned(), Tool::find(name).ok_or(name)?);
        }
        toolchain.stamps = toolchain.stamps_now();
        Ok(toolchain)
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
        let folders = self.tools.values().filter_map(|tool| tool.program.parent());
        let mut folders: Vec<_> = folders.map(PathBuf::from).collect();
        folders.retain(|folder| !SYSTEM_PATH.iter().any(|system| folder.as_os_str() == *system));
        let path = std::env::join_paths(folders.into_iter().chain(SYSTEM_PATH.map(PathBuf::from)));
        let env = path.map(|path| ("PATH".into(), path)).into_iter().collect();
        Job { argv, env, readable, files: Vec::new(), stdin: Stdin::Bytes(&[]), limits }
    }

    /// A job for one of `language`'s commands, with that language's environment.
    pub fn command(
        &self,
        language: &Language,
        words: &[String],
        values: &Values,
        limits: Limits,
    ) -> Job<'static> {
        let values = values.clone().sized(limits.memory).many("flags", &language.flags);
        let mut job = self.job(values.command(words), limits);
        job.env.extend(language.env.iter().map(|(name, value)| (name.into(), values.word(value))));
        job
    }
}

impl Engine {
    /// The error names what to install.
    pub fn toolchain(&self, language: &Language) -> Result<Arc<Toolchain>> {
        let names = language.tools();
        self.toolchains.get(format!("{names:?} {:?}", language.version), || {
            let selection: Vec<_> = names.iter().map(|name| Tool::selection(name)).collect();
            let key = Key::new("toolchain").value((&names, &language.version, selection)).finish();
            let known = self.cache.get::<Toolchain>(&key);
            if let Some(known) = known.filter(|known| known.stamps == known.stamps_now()) {
                return Ok(Arc::new(known));
            }
            let mut toolchain = Toolchain::find(&names).map_err(|name| {
                let hint = language.install.clone().unwrap_or_else(|| format!("install `{name}`"));
                Error::new(format!("{} needs `{name}`, which is not installed here", language.name))
                    .hint(hint)
            })?;
            toolchain.version = self.version(language, &toolchain)?;
            self.cache.put(&key, &toolchain);
            Ok(Arc::new(toolchain))
        })
    }

    /// Asked in the sandbox, since the command may come from a stranger's judge.toml.
    fn version(&self, language: &Language, toolchain: &Toolchain) -> Result<Option<String>> {
        if language.version.is_empty() {
            return Ok(None);
        }
        let job =
            toolchain.command(language, &language.version, &Values::default(), VERSION_LIMITS);
        let (stdout, finished) = self.capture(&job)?;
        let said = [&stdout[..], &finished.execution.stderr].concat();
        let said = String::from_utf8_lossy(&said);
        let first = said.lines().next().unwrap_or_default().trim();
        match finished.execution.exit {
            Exit::Code(0) => Ok(Some(first.to_owned())),
            exit => Err(Error::new(format!("`{}` does not work here", language.version.join(" ")))
                .cause(if first.is_empty() {
                    super::describe::exit(exit)
                } else {
                    first.to_owned()
                })
                .hint("`judge doctor` tries each language")),
        }
    }
}
