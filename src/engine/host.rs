//! This machine, as every part of the engine uses it.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Mutex;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::once::lock;
use super::{Cache, Options};
use crate::error::{Error, Result};
use crate::language::Languages;
use crate::sandbox::{self, Finished, Job, Sandbox};

/// The open sandbox and cache, with the course's languages and the user's options.
pub struct Host {
    pub languages: Languages,
    pub options: Options,
    // The sandbox is dropped first, so that every program has ended when the cache is tidied.
    pub sandbox: Sandbox,
    pub cache: Cache,
    /// The canonical paths that no program may see.
    pub secrets: Vec<PathBuf>,
    /// The keys of what this run of the judge has found, which it may use even under `--no-cache`.
    remembered: Mutex<HashSet<String>>,
}

impl Host {
    pub fn open(languages: Languages, options: Options, mut secrets: Vec<PathBuf>) -> Result<Self> {
        let cache = Cache::open()?;
        secrets.push(cache.root().to_owned());
        secrets.extend(std::env::home_dir());
        secrets = secrets.iter().filter_map(|path| path.canonicalize().ok()).collect();
        // Hiding such a folder would break every program.
        secrets.retain(|secret| !sandbox::holds_system_tree(secret));
        secrets.sort();
        secrets.dedup();
        let mut sandbox = Sandbox::open(options.sandbox, secrets.clone(), cache.builds())?;
        sandbox.deadline = options.deadline;
        Ok(Self { languages, options, sandbox, cache, secrets, remembered: Mutex::default() })
    }

    /// Stores what running programs has shown.
    pub fn remember(&self, key: &str, value: &impl Serialize) {
        self.cache.put(key, value);
        if !self.options.reuse_results {
            lock(&self.remembered).insert(key.to_owned());
        }
    }

    /// Under `--no-cache`, this keeps even the results of this run from being used again.
    pub fn forget(&self) {
        lock(&self.remembered).clear();
    }

    /// What was stored under `key`, if it may stand in for running those programs.
    pub fn recall<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let is_usable = self.options.reuse_results || lock(&self.remembered).contains(key);
        is_usable.then(|| self.cache.get(key))?
    }

    /// Runs a job to its end, and returns all of its stdout, which its output limit bounds.
    pub fn capture(&self, job: &Job<'_>) -> Result<(Vec<u8>, Finished<'_>)> {
        let (mut running, mut stdout) = (self.sandbox.start(job)?, Vec::new());
        running.read_to_end(&mut stdout).map_err(unreadable_output)?;
        Ok((stdout, running.finish()?))
    }
}

pub fn unreadable_output(error: io::Error) -> Error {
    Error::new("cannot take in the program's output").cause(error)
}
