//! Makes a language's warm start where that pays, and builds with it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::{Record, Sources, language_of};
use crate::engine::cache::Key;
use crate::engine::once::{OnceMap, lock};
use crate::engine::{Engine, Task};
use crate::error::{At, Error, Result};
use crate::language::Values;
use crate::sandbox::{Content, Job, Limits};
use crate::submission::Match;

#[derive(Default)]
pub struct WarmStarts {
    by_key: OnceMap<String, Arc<Slot>>,
    /// How many of the programs being judged are in each language.
    expected: Mutex<HashMap<String, usize>>,
}

#[derive(Default)]
struct Slot {
    /// Its folder in the cache, or `None` if making it failed.
    made: OnceLock<Option<PathBuf>>,
    /// Held by the worker that makes it.
    making: Mutex<()>,
}

impl WarmStarts {
    pub fn expect(&self, tasks: &[Task<'_>]) {
        let mut expected = lock(&self.expected);
        expected.clear();
        for task in tasks {
            if let Match::Found(program) = &task.program
                && let Some(language) = language_of(program)
            {
                *expected.entry(language.to_owned()).or_default() += 1;
            }
        }
    }
}

impl Engine {
    /// The outcome of building with the warm start, where there is one and that outcome stands.
    pub(super) fn compile_warm(&self, sources: &Sources, folder: &Path) -> Option<Record> {
        let made = self.warm_start(sources)?;
        let mut language = sources.language.clone();
        let values = Values::default().one("dir", &made);
        for flag in values.command(&language.warm.flags) {
            language.flags.push(flag.into_string().ok()?);
        }
        let copies = match language.warm.copy {
            Some(_) => files_below(&made).ok()?,
            None => Vec::new(),
        };
        let files: Vec<_> =
            copies.iter().map(|(name, path)| (name.clone(), Content::File(path))).collect();
        let changes_command = !language.warm.flags.is_empty();
        let readable = changes_command.then_some(made);
        let record = self.compile_sources(sources, &language, readable, &files, folder).ok()?;
        // A student is never told of an error in a command other than the language's own.
        (matches!(record, Record::Built) || !changes_command).then_some(record)
    }

    fn warm_start(&self, sources: &Sources) -> Option<PathBuf> {
        let Sources { language, toolchain, staged, .. } = sources;
        let warm = &language.warm;
        // A header of the student's own could stand in for one that `make` took from the system.
        let has_headers = staged.files.keys().any(|name| !language.is_source(name));
        let is_suited = (warm.flags.is_empty() || !has_headers)
            && warm.suits(staged.files.values().map(Vec::as_slice));
        if warm.make.is_empty() || !is_suited {
            return None;
        }
        let made_from = (&warm.make, &warm.files, &warm.copy, &language.flags, &language.env);
        let key = Key::new("warm start").value((self.level(), made_from, toolchain)).finish();
        let slot = self.warm_starts.by_key.get(key.clone(), || {
            let stored = self.cache.has_build(&key).then(|| self.cache.build_folder(&key));
            let made = stored.map_or_else(OnceLock::new, |folder| Some(folder).into());
            Arc::new(Slot { made, ..Slot::default() })
        });
        if let Some(made) = slot.made.get() {
            return made.clone();
        }
        // Where a build is bearable without it, the other workers carry on in the meantime.
        let _making = match warm.repaid_by {
            0 => None,
            _ => Some(slot.making.try_lock().ok().filter(|_| self.pays(sources, &key))?),
        };
        slot.made.get_or_init(|| self.make_warm_start(sources, &key).ok()).clone()
    }

    /// Either enough programs are waiting for a worker, or enough builds have gone without, as
    /// when a student judges one edit after another.
    fn pays(&self, sources: &Sources, key: &str) -> bool {
        let Sources { language, .. } = sources;
        let expected = lock(&self.warm_starts.expected).get(&language.id).copied().unwrap_or(0);
        let counter = Key::new("cold builds").bytes(key).finish();
        let cold: usize = self.cache.get(&counter).unwrap_or(0);
        // Each other worker gets through about two cold builds before it is ready.
        let served = expected.saturating_sub(2 * self.options.jobs.saturating_sub(1));
        let pays = served.max(cold) >= language.warm.repaid_by;
        self.cache.put(&counter, &if pays { 0 } else { cold + 1 });
        pays
    }

    fn make_warm_start(&self, sources: &Sources, key: &str) -> Result<PathBuf> {
        let Sources { language, toolchain, .. } = sources;
        let warm = &language.warm;
        // It does the work of several builds.
        let usual = self.build_limits();
        let limits = Limits { cpu: 4 * usual.cpu, wall: 4 * usual.wall, ..usual };
        let job = toolchain.command(language, &warm.make, &Values::default(), limits);
        let files =
            warm.files.iter().map(|(name, text)| (name.into(), Content::Bytes(text.as_bytes())));
        let (stdout, finished) = self.capture(&Job { files: files.collect(), ..job })?;
        if let Some(words) = self.complaint(&finished.execution, &stdout, &sources.staged)? {
            return Err(Error::new("the warm start could not be made").cause(words));
        }
        let kept = warm.copy.as_deref().unwrap_or(Path::new("."));
        self.cache.ensure_build(key, |folder| {
            // This refuses a name that leads outside, which must not be created in the cache.
            finished.open(kept)?;
            let folder = folder.join(kept);
            std::fs::create_dir_all(&folder).at("create", &folder)?;
            finished.save(kept, &folder)
        })?;
        Ok(self.cache.build_folder(key))
    }
}

/// Each file's name below `folder`, and its path.
fn files_below(folder: &Path) -> Result<Vec<(PathBuf, PathBuf)>, walkdir::Error> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder) {
        let entry = entry?;
        if let Ok(name) = entry.path().strip_prefix(folder)
            && entry.file_type().is_file()
        {
            files.push((name.to_owned(), entry.path().to_owned()));
        }
    }
    Ok(files)
}
