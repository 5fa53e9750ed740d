//! The cached results of one program on one problem.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::case_loader::CaseLoader;
use super::diagnosis::{Effort, Findings};
use crate::engine::cache::THIS_JUDGE;
use crate::engine::host::Host;
use crate::engine::{Engine, Key, Recipe};
use crate::error::Result;
use crate::language::{Language, Tool, stamp};
use crate::model::{Start, programs_in};
use crate::results::CaseResult;
use crate::sandbox::Content;
use crate::verdict::Verdict;

/// One entry of the cache. Within it, each result is found by the key of its case's content.
#[derive(Default)]
pub struct ResultStore {
    /// A command has no key, so its results are not stored.
    key: Option<String>,
    earlier: HashMap<String, StoredCase>,
    /// Under `--no-cache`, the `earlier` results are from other rounds of this run of the judge.
    is_cached: bool,
    fresh: HashMap<String, StoredCase>,
}

/// The findings lie beside the result, since whether they may be shown depends on the case and the
/// flags, and not on the content that it is stored under.
#[derive(Clone, Serialize, Deserialize)]
struct StoredCase {
    result: CaseResult,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    findings: BTreeMap<Effort, Findings>,
    #[serde(skip)]
    is_transient: bool,
}

impl ResultStore {
    /// The key is made from all that decides a result, besides the case. That includes the build of
    /// the checker that all cases share, so this fails if the checker does not build.
    pub fn open(
        engine: &Engine,
        cases: &CaseLoader<'_>,
        recipe: &Recipe,
        language: Option<&Language>,
    ) -> Result<Self> {
        let (host, problem) = (&engine.host, cases.problem);
        let limits = host.options.run_limits(problem.limits, language);
        let mut key =
            Key::new("results").value((&*THIS_JUDGE, host.sandbox.level(), &problem.id, limits));
        // A ready-made program may be in any language.
        for language in problem.known_languages.iter() {
            key = key.value((&language.out_of_memory, &language.sanitize, &language.sanitize_env));
        }
        // A ready-made program's build holds none of the files that it finds in its folder.
        for (name, content) in problem.includes.values().flat_map(|include| &include.run_files) {
            key = key.value(name).bytes(content);
        }
        // The problem's commands find these beside the program's files.
        key = key.bytes(cases.overlay()?);
        if let Some(checker) = problem.check().checker() {
            for program in checker.programs() {
                key = key.value(&engine.builder.tool(program)?.key);
            }
            key = key.value((checker.protocol, checker.interactive, checker.limits));
            key = key.value((checker.score_is_share, checker.keeps_messages, checker.max_passes));
        }
        // A linter sees files that the build may not, such as its own settings.
        for case in &problem.cases {
            let Start::Linter(command) = &case.test.run.start else { continue };
            let job = engine.builder.shell_job(problem, recipe, command)?;
            let tools = programs_in(command).map(|name| stamp(&Tool::on_path(name)?));
            key = key.value((&job.env, Vec::from_iter(tools)));
            for (name, content) in &job.files {
                let bytes = if let Content::Bytes(bytes) = content { *bytes } else { &[] };
                key = key.value(name).bytes(bytes);
            }
        }
        key = key.value(
            recipe.workdir.as_ref().map(|it| (&it.start_in, Vec::from_iter(it.edited.keys()))),
        );
        key = key.value(recipe.tested.as_ref().map(|tested| &tested.key));
        let key = recipe.key.as_ref().map(|program| key.bytes(program).finish());
        let earlier = key.as_ref().and_then(|key| host.recall(key)).unwrap_or_default();
        Ok(Self { key, earlier, is_cached: host.options.reuse_results, fresh: HashMap::new() })
    }

    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    pub fn is_empty(&self) -> bool {
        self.earlier.is_empty()
    }

    /// The result that was stored for this case, or that an identical case has just had.
    pub fn result(&self, case: &str) -> Option<CaseResult> {
        match self.earlier.get(case) {
            Some(it) => Some(CaseResult { cached: Some(self.is_cached), ..it.result.clone() }),
            None => Some(self.fresh.get(case)?.result.clone()),
        }
    }

    /// Gives `case` the result that `original` has just had, if that is a failure.
    pub fn share_failure(&mut self, original: &str, case: &str) {
        let failed = self.fresh.get(original).filter(|it| it.result.verdict.is_failure());
        if let Some(StoredCase { result, is_transient, .. }) = failed.cloned()
            && !self.earlier.contains_key(case)
        {
            self.add(case, &result, is_transient);
        }
    }

    /// Keeps `result`. One that `is_transient` serves this run of the judge alone.
    pub fn add(&mut self, case: &str, result: &CaseResult, is_transient: bool) {
        let stored = StoredCase { result: result.clone(), findings: BTreeMap::new(), is_transient };
        self.fresh.entry(case.to_owned()).or_insert(stored);
    }

    /// The findings on this case so far, if its result is kept and has this verdict.
    pub fn findings(&self, case: &str, verdict: Verdict) -> Option<&BTreeMap<Effort, Findings>> {
        let stored = self.fresh.get(case).or_else(|| self.earlier.get(case))?;
        (stored.result.verdict == verdict).then_some(&stored.findings)
    }

    pub fn add_findings(&mut self, case: &str, effort: Effort, findings: Findings) {
        if let Some(earlier) = self.earlier.get(case) {
            self.fresh.entry(case.to_owned()).or_insert_with(|| earlier.clone());
        }
        if let Some(stored) = self.fresh.get_mut(case) {
            stored.findings.insert(effort, findings);
        }
    }

    pub fn save(mut self, host: &Host) {
        if let Some(key) = self.key.as_ref().filter(|_| !self.fresh.is_empty()) {
            self.earlier.extend(self.fresh);
            self.earlier.retain(|_, stored| !stored.is_transient);
            host.remember(key, &self.earlier);
        }
    }
}
