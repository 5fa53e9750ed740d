//! Builds many programs in one process of a compiler that is slow to start.
//!
//! A batch only fills the cache. Whatever it does not build, for any reason, is later built alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::builder::Builder;
use super::recipe::{Sources, Steps};
use super::warm::warm_files;
use crate::language::{Language, Values};
use crate::model::Problem;
use crate::parallel;
use crate::submission::Program;

/// A batch starts as slowly as one or two builds do.
const MIN_PROGRAMS: usize = 3;
/// This many ordinary programs stay far within the limits of one build.
const MAX_PROGRAMS: usize = 50;

impl Builder {
    /// Builds those of `programs` that a batch can, and notes the languages of the rest.
    pub fn build_ahead(&self, programs: &[(&Problem, &Program)]) {
        let has_batch = |(problem, program): &(&Problem, &Program)| {
            let language = program.language().and_then(|id| problem.known_languages.get(id));
            problem.starts_program() && language.is_some_and(Language::may_batch)
        };
        let (batched, alone): (Vec<_>, Vec<_>) = programs.iter().copied().partition(has_batch);
        let jobs = self.host.options.jobs;
        let size = batched.len().div_ceil(jobs).clamp(MIN_PROGRAMS, MAX_PROGRAMS);
        let left = parallel::map(jobs, &Vec::from_iter(batched.chunks(size)), |it| self.batch(it));
        let alone = alone.iter().filter_map(|(_, program)| program.language());
        self.warm_starts.expect(alone.chain(left.iter().flatten().map(String::as_str)));
    }

    /// Returns the language of each program that is still to be built.
    fn batch(&self, programs: &[(&Problem, &Program)]) -> Vec<String> {
        let mut by_command = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (problem, program) in programs {
            if let Ok(recipe) = self.likeliest_recipe(program, problem)
                && let (Some(key), Steps::Sources(sources)) = (recipe.key, recipe.steps)
                && sources.language.may_batch()
                && self.host.cache.find_build(&key).is_none()
            {
                let command = format!("{:?} {:?}", sources.language.warm, sources.toolchain);
                by_command.entry(command).or_default().insert(key, *sources);
            }
        }
        let mut left = Vec::new();
        for alike in by_command.values() {
            let built = (alike.len() >= MIN_PROGRAMS).then(|| self.run_batch(alike)).flatten();
            let unbuilt = alike.values().skip(built.unwrap_or(0));
            left.extend(unbuilt.map(|sources| sources.language.id.clone()));
        }
        left
    }

    /// Stores each of `programs` that builds under its key, and returns how many did.
    fn run_batch(&self, programs: &BTreeMap<String, Sources>) -> Option<usize> {
        let (host, Sources { language, toolchain, .. }) = (&self.host, programs.values().next()?);
        // The batch's command could otherwise have another compiler than the build's.
        toolchain.is_one_installation().then_some(())?;
        let limits = host.options.build_limits();
        let mut job = toolchain.command(language, &language.warm.batch, &Values::default(), limits);
        job.files = warm_files(language);
        for (key, Sources { language, staged, .. }) in programs {
            let inside = |name: &Path| -> PathBuf { Path::new(key).join(name) };
            let sources = staged.values(language, None).command(&["{sources}".to_owned()]);
            job.argv.extend(sources.iter().map(|name| inside(name.as_ref()).into()));
            job.files.extend(staged.contents().into_iter().map(|(name, it)| (inside(&name), it)));
        }
        let (stdout, finished) = host.capture(&job).ok()?;
        let store = |key: &&str| {
            let save = |folder: &Path| finished.save(key.as_ref(), folder);
            programs.contains_key(*key) && host.cache.ensure_build(key, save).is_ok()
        };
        Some(String::from_utf8_lossy(&stdout).lines().filter(store).count())
    }
}
