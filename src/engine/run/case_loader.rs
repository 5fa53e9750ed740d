//! Reads the files of cases, and gives each case a key that changes with its content.

use std::fmt::Debug;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use walkdir::WalkDir;

use super::watched_file::{WatchedFile, is_settled};
use crate::disk;
use crate::engine::{Cache, Key};
use crate::error::{At, Result};
use crate::language::stamp;
use crate::model::{
    Case, CaseFile, Check, Expectations, FileScan, Invocation, Problem, ScoreRule, Test,
};
use crate::results::SharedInputs;
use crate::units::MIB;

/// Reading a file this large costs more than looking up what was learnt of it.
const LARGE_FILE: u64 = MIB;

/// A problem's cases, each read once for all programs, and only when it is needed.
pub struct CaseLoader<'a> {
    cache: &'a Cache,
    pub problem: &'a Problem,
    /// The problem's [`Problem::run_order`].
    pub order: Vec<usize>,
    loaded: Vec<OnceLock<Result<Loaded>>>,
    authors: OnceLock<String>,
    overlay: OnceLock<Result<String>>,
    pub(super) shown_inputs: Mutex<SharedInputs>,
}

struct Loaded {
    test: Test,
    key: String,
    /// The key that the case would have without a memory checker.
    plain_key: String,
    on_disk: Vec<(WatchedFile, String)>,
}

impl<'a> CaseLoader<'a> {
    pub fn new(cache: &'a Cache, problem: &'a Problem) -> Self {
        let loaded = problem.cases.iter().map(|_| OnceLock::new()).collect();
        let (authors, overlay, shown_inputs) = Default::default();
        Self { cache, problem, order: problem.run_order(), loaded, authors, overlay, shown_inputs }
    }

    /// A digest of the files that the problem's commands find beside a program's.
    pub fn overlay(&self) -> Result<&str> {
        let digest = self.overlay.get_or_init(|| {
            let mut key = Key::new("overlay");
            for file in self.problem.overlay(None)? {
                key = key.value((file.name, disk::digest(&file.path).at("read", &file.path)?));
            }
            Ok(key.finish())
        });
        digest.as_deref().map_err(Clone::clone)
    }

    /// A digest of the reference, the generator and the validators, which takes no build.
    pub fn authors_programs(&self) -> &str {
        self.authors.get_or_init(|| {
            let Problem { generator, validators, .. } = self.problem;
            let programs = self.problem.reference().into_iter().chain(generator).chain(validators);
            let files =
                programs.flat_map(|it| WalkDir::new(&it.path).sort_by_file_name()).flatten();
            let digests = files.map(|file| disk::digest(file.path()).ok());
            Key::new("author's programs").value(Vec::from_iter(digests)).finish()
        })
    }

    /// The test of the case at `index`, and the key under which its result is stored.
    pub fn get(&self, index: usize) -> Result<(&Test, &str)> {
        self.loaded(index).map(|loaded| (&loaded.test, loaded.key.as_str()))
    }

    /// The key of the case that the one at `index` repeats under a memory checker, or else its own.
    pub fn plain_key(&self, index: usize) -> Result<&str> {
        Ok(&self.loaded(index)?.plain_key)
    }

    /// The files that a run of this case reads from the disk, each with the digest in its key.
    pub fn on_disk(&self, index: usize) -> Result<&[(WatchedFile, String)]> {
        Ok(&self.loaded(index)?.on_disk)
    }

    fn loaded(&self, index: usize) -> Result<&Loaded> {
        let loaded = self.loaded[index].get_or_init(|| {
            let loaded = load(self.cache, self.problem, &self.problem.cases[index])?;
            let plain_key =
                Key::new("case result").bytes(&loaded.key).value(rules(&loaded.test)).finish();
            let key = match loaded.test.run.under {
                Some(checker) => Key::new("rerun").value((&plain_key, checker)).finish(),
                None => plain_key.clone(),
            };
            Ok(Loaded { key, plain_key, ..loaded })
        });
        loaded.as_ref().map_err(Clone::clone)
    }
}

/// What decides a result besides the digest of [`load_test`], the checker's build and the memory
/// checker. No field is left to `..`, so that a new one cannot be forgotten here.
fn rules(test: &Test) -> impl Debug {
    let Invocation { input_file, texts, start, question, under: _, input: _, args: _, files: _ } =
        &test.run;
    let Expectations {
        output_file,
        check,
        prompts,
        answer_lines,
        score_rule,
        exit,
        products,
        call,
        answer: _,
        checker_args: _,
        weight: _,
    } = &test.expect;
    let search =
        |it: &Check| (it.search().cloned(), it.comparison().cloned(), it.checker().is_some());
    let products: Vec<_> = products.iter().map(|it| (&it.place, search(&it.check))).collect();
    // Without a checker there is no score to bound, and a new maximum changes no verdict.
    let is_moot = check.checker().is_none() && matches!(score_rule, ScoreRule::AtMost(_));
    let expected = (output_file, search(check), prompts, answer_lines, exit, products, call);
    ((input_file, texts, start, question), expected, (!is_moot).then_some(score_rule))
}

/// A case's test with its files ready for use, and a digest of those and of its arguments.
pub fn load_test(cache: &Cache, problem: &Problem, case: &Case) -> Result<(Test, String)> {
    load(cache, problem, case).map(|loaded| (loaded.test, loaded.key))
}

fn load(cache: &Cache, problem: &Problem, case: &Case) -> Result<Loaded> {
    let (scratch, mut on_disk) = (cache.scratch(), Vec::new());
    // A small input or answer is held in memory, where it cannot change, and costs no further call.
    let mut load = |path: &Path, is_read_again: bool| -> Result<_> {
        let mut watched = is_read_again.then(|| WatchedFile::new(path));
        let (file, digest) = CaseFile::load(path, problem.exact_files, &scratch, |size| {
            watched.get_or_insert_with(|| WatchedFile::new(path));
            scan(cache, path, size)
        })?;
        on_disk.extend(watched.map(|watched| (watched, digest.clone())));
        Ok((file, digest))
    };
    // What is written in a spec is used as it stands, since no editor has added to it.
    let mut ready = |file: &mut CaseFile| -> Result<String> {
        let Some(path) = file.path() else {
            return Ok(blake3::hash(&file.prefix(u64::MAX)?.0).to_string());
        };
        let (loaded, digest) = load(path, false)?;
        *file = loaded;
        Ok(digest)
    };
    let mut test = case.test.clone();
    let Test { run, expect, .. } = &mut test;
    let input_digest = ready(&mut run.input)?;
    let answer_digest = expect.answer.as_mut().map(&mut ready).transpose()?;
    let mut digest = Key::new("case")
        .value((input_digest, answer_digest.unwrap_or_default(), &run.args))
        .value((expect.check.comparison(), &expect.checker_args));
    for answer in expect.products.iter_mut().filter_map(|product| product.answer.as_mut()) {
        digest = digest.value(ready(answer)?);
    }
    for file in &run.files {
        // A program may try to start the file, so its run bit counts too.
        let is_runnable = file.path.metadata().is_ok_and(|it| it.mode() & 0o100 != 0);
        digest = digest.value((&file.name, is_runnable, load(&file.path, true)?.1));
    }
    Ok(Loaded { test, key: digest.finish(), plain_key: String::new(), on_disk })
}

fn scan(cache: &Cache, path: &Path, size: u64) -> Result<FileScan> {
    if size < LARGE_FILE || !is_settled(path) {
        return FileScan::of(path);
    }
    let key = Key::new("scan").value((path, stamp(path))).finish();
    if let Some(known) = cache.get(&key) {
        return Ok(known);
    }
    FileScan::of(path).inspect(|scan| cache.put(&key, scan))
}
