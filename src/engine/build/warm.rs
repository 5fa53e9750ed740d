//! Makes a language's warm start where that pays, and builds with it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::compile::compile_sources;
use super::recipe::Sources;
use super::runnable::Build;
use crate::engine::Key;
use crate::engine::host::Host;
use crate::engine::once::{OnceMap, lock};
use crate::error::At;
use crate::language::{Language, Values};
use crate::sandbox::{Content, Exit, Job, Limits};

/// The warm starts, such as precompiled headers, that this run has made or found.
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
    /// The worker that makes it holds this.
    making: Mutex<()>,
}

impl WarmStarts {
    /// Notes the language of each program that is about to be built.
    pub fn expect<'a>(&self, languages: impl Iterator<Item = &'a str>) {
        let mut expected = lock(&self.expected);
        expected.clear();
        languages.for_each(|id| *expected.entry(id.to_owned()).or_default() += 1);
    }

    /// The outcome of building with the warm start, where there is one and that outcome stands.
    pub fn compile(&self, host: &Host, sources: &Sources, folder: &Path) -> Option<Build<()>> {
        let (made, warm) = (self.warm_start(host, sources)?, &sources.language.warm);
        let mut flagged = sources.clone();
        let values = Values::default().one("dir", &made);
        for flag in values.command(&warm.flags) {
            flagged.language.flags.push(flag.into_string().ok()?);
        }
        let copied = warm.copy.iter().flat_map(|_| walkdir::WalkDir::new(&made));
        let copied = copied.collect::<Result<Vec<_>, _>>().ok()?;
        let mut files = Vec::new();
        for entry in copied.iter().filter(|entry| entry.file_type().is_file()) {
            let name = entry.path().strip_prefix(&made).ok()?;
            files.push((name.to_owned(), Content::File(entry.path())));
        }
        let readable = (!warm.flags.is_empty()).then_some(made);
        let compiled = compile_sources(host, &flagged, readable, &files, folder).ok()?;
        // A student is never told of an error that the language's own command might not give.
        compiled.as_ref().err().is_none_or(|message| warm.is_final(message)).then_some(compiled)
    }

    fn warm_start(&self, host: &Host, sources: &Sources) -> Option<PathBuf> {
        let Sources { language, toolchain, staged, .. } = sources;
        let warm = &language.warm;
        // A header of the student's own could stand in for one that `make` took from the system.
        let has_headers =
            !language.starts_a_class() && staged.files.keys().any(|name| !language.is_source(name));
        let is_suited = (warm.flags.is_empty() || !has_headers)
            && warm.suits(staged.files.values().map(Vec::as_slice));
        if warm.make.is_empty() || !is_suited {
            return None;
        }
        let made_from = (&warm.make, &warm.files, &warm.copy, &language.flags, &language.env);
        let key =
            Key::new("warm start").value((host.sandbox.level(), made_from, toolchain)).finish();
        let slot = self.by_key.get(key.clone(), || {
            let stored = host.cache.find_build(&key);
            let made = stored.map_or_else(OnceLock::new, |folder| Some(folder).into());
            Arc::new(Slot { made, ..Slot::default() })
        });
        if let Some(made) = slot.made.get() {
            return made.clone();
        }
        // Where a build is bearable without it, the other workers carry on in the meantime.
        let _making = match warm.repaid_by {
            0 => None,
            _ => Some(slot.making.try_lock().ok().filter(|_| self.pays(host, language, &key))?),
        };
        slot.made.get_or_init(|| make(host, sources, &key)).clone()
    }

    /// It pays if enough programs are waiting for a worker, or if enough builds have gone without,
    /// as when a student judges one edit after another.
    fn pays(&self, host: &Host, language: &Language, key: &str) -> bool {
        let expected = lock(&self.expected).get(&language.id).copied().unwrap_or(0);
        let counter = Key::new("cold builds").bytes(key).finish();
        let cold: usize = host.cache.get(&counter).unwrap_or(0);
        // Each other worker gets through about two cold builds before it is ready.
        let served = expected.saturating_sub(2 * host.options.jobs.saturating_sub(1));
        let pays = served.max(cold) >= language.warm.repaid_by;
        host.cache.put(&counter, &if pays { 0 } else { cold + 1 });
        pays
    }
}

/// What the commands of a warm start find in their folder.
pub fn warm_files(language: &Language) -> Vec<(PathBuf, Content<'_>)> {
    let files = language.warm.files.iter();
    files.map(|(name, text)| (name.into(), Content::Bytes(text.as_bytes()))).collect()
}

/// Makes a warm start and returns its folder. A failure only means that builds go without it.
fn make(host: &Host, sources: &Sources, key: &str) -> Option<PathBuf> {
    let Sources { language, toolchain, .. } = sources;
    let warm = &language.warm;
    // It does the work of several builds.
    let usual = host.options.build_limits();
    let limits = Limits { cpu: 4 * usual.cpu, wall: 4 * usual.wall, ..usual };
    let job = toolchain.command(language, &warm.make, &Values::default(), limits);
    let (_, finished) = host.capture(&Job { files: warm_files(language), ..job }).ok()?;
    if finished.execution.stopped.is_some() || finished.execution.exit != Exit::Code(0) {
        return None;
    }
    let kept = warm.copy.as_deref().unwrap_or(Path::new("."));
    let stored = host.cache.ensure_build(key, |folder| {
        // This refuses a name that leads outside, which must not be created in the cache.
        finished.open(kept)?;
        let folder = folder.join(kept);
        std::fs::create_dir_all(&folder).at("create", &folder)?;
        finished.save(kept, &folder)
    });
    stored.ok()
}
