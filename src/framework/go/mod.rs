//! `go test`.

mod renaming;
mod report;
mod sources;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::common::{EXECUTABLE, module_name, nothing_built, optional};
use super::contract::{About, Built, Code, Ended, Files, Framework, Run, Suite, Workshop};
use super::record::{ListedTest, Record};
use crate::error::{At, Error, Result};
use crate::language::{GO_LANGUAGE, Values};
use crate::sandbox::{Content, Job};
use crate::units::MIB;

const MANIFEST: &str = "go.mod";
/// What tests import, beyond the language's own warm start.
const WARMED: [&str; 6] =
    ["testing", "testing/internal/testdeps", "reflect", "context", "encoding/json", "os/exec"];
/// Compiling those does the work of several builds, and may take this many times as long as one.
const WARMING_TIME_FACTOR: u32 = 4;

#[derive(Debug)]
pub struct GoTest;

impl Framework for GoTest {
    fn about(&self) -> About<'_> {
        About {
            id: GO_LANGUAGE,
            extension: GO_LANGUAGE,
            is_compiled: true,
            startup_time: Duration::from_millis(10),
            startup_memory: 4 * MIB,
            ..About::default()
        }
    }

    fn has_tests(&self, name: &Path, text: &str) -> bool {
        sources::has_tests(name, text)
    }

    fn is_left_out(&self, name: &Path) -> bool {
        name.to_string_lossy().ends_with("_test.go") || name.ends_with("go.work")
    }

    fn forms(&self, problem: &str) -> Vec<Vec<String>> {
        let own = format!("{}.go", module_name(problem));
        vec![vec!["**/*.go".into(), optional(MANIFEST)], vec![own]]
    }

    fn build_code(&self, shop: &dyn Workshop, code: Code<'_>) -> Result<Built> {
        let sources = code.files.keys().filter(|it| sources::is_source(it));
        let folders = BTreeSet::from_iter(sources.filter_map(|it| it.parent()));
        // Of several packages, only the tests tell which must build.
        let [only] = Vec::from_iter(folders)[..] else { return nothing_built(shop) };
        // This compiles without linking, so `package main` needs no `main`.
        build(shop, &["list", "-export"], only, &module(shop, code)?.1, &[])
    }

    fn build_tests(&self, shop: &dyn Workshop, suite: Suite<'_>) -> Result<Built> {
        let (name, mut files) = module(shop, suite.code)?;
        let (folder, tests) = sources::placed(suite, &name);
        files.extend(tests);
        let words = ["test", "-c", "-vet=off", "-ldflags=-w", "-o", EXECUTABLE];
        build(shop, &words, &folder, &files, &[EXECUTABLE])
    }

    fn job<'a>(&self, shop: &dyn Workshop, suite: Suite<'a>, run: Run<'_>) -> Result<Job<'a>> {
        let choice = match run.test {
            Some(name) => format!("-test.run=^{name}$"),
            None => format!("-test.list=^({})$", sources::test_names(suite.text).join("|")),
        };
        let argv = [run.built.join(EXECUTABLE).into(), "-test.paniconexit0".into(), choice.into()];
        let mut job = shop.job(argv.into())?;
        let (env, values) = (&shop.language().env, Values::default().sized(run.limits.memory));
        job.env.retain(|(name, _)| !env.keys().any(|it| name == it.as_str()));
        job.env.extend(env.iter().map(|(name, value)| (name.into(), values.word(value))));
        job.env.push(("JUDGE_REPORT".into(), run.report.into()));
        Ok(job)
    }

    fn read_list(&self, ended: Ended<'_>) -> Result<Vec<ListedTest>, String> {
        report::list(ended)
    }

    fn read_record(&self, ended: Ended<'_>, id: &str) -> Record {
        report::record(ended, id)
    }
}

/// The module's name, and the code with a `go.mod` that the installed Go accepts. Of a student's own,
/// only the name is kept: no dependency can be fetched, and the tests must not get an older language.
fn module(shop: &dyn Workshop, code: Code<'_>) -> Result<(String, Files)> {
    let job = shop.job([GO_LANGUAGE, "mod", "init", "judge"].map(Into::into).into())?;
    let folder = shop.build(job, &[MANIFEST])?;
    let path =
        folder.map_err(|why| Error::new("`go mod init` fails here").cause(why))?.join(MANIFEST);
    let fresh = std::fs::read_to_string(&path).at("read", &path)?;
    let version = fresh.split_once('\n').unwrap_or_default().1;
    let own = code.files.get(Path::new(MANIFEST)).map(|it| String::from_utf8_lossy(it));
    let own = own.as_deref().unwrap_or_default().trim_start_matches('\u{FEFF}');
    let name =
        own.lines().find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next());
    // A module may not be called like a package of the standard library.
    let name =
        name.map_or(format!("judge.local/{}", code.problem), |it| it.trim_matches('"').into());
    let manifest = match shop.language().quirks().for_toolchain {
        Some(lowered) if code.given.contains(Path::new(MANIFEST)) => lowered(own, version),
        _ => format!("module {name:?}\n{version}"),
    };
    let mut files = code.files.clone();
    files.insert(MANIFEST.into(), manifest.into());
    Ok((name, files))
}

/// Runs `go` with `words` on the package in `folder`, and has it report every error.
fn build(
    shop: &dyn Workshop,
    words: &[&str],
    folder: &Path,
    files: &Files,
    kept: &[&str],
) -> Result<Built> {
    let flags = shop.language().flags.iter().map(String::as_str);
    let words = [GO_LANGUAGE].iter().chain(words).copied().chain(["-gcflags=-e"]).chain(flags);
    let mut argv = Vec::from_iter(words.map(OsString::from));
    argv.push(Path::new(".").join(folder).into());
    let warm = warm_cache(shop)?;
    let mut job = shop.job(argv)?;
    job.files = files.iter().map(|(name, it)| (name.clone(), Content::Bytes(it))).collect();
    job.files.retain(|(name, _)| !name.starts_with(".cache"));
    job.files.extend(warm.iter().map(|(name, path)| (name.clone(), Content::File(path))));
    shop.build(job, kept)
}

/// The files of a build cache that has the standard library compiled, each by its name in the
/// working folder. Go writes to its cache, so every build gets a copy.
fn warm_cache(shop: &dyn Workshop) -> Result<Vec<(PathBuf, PathBuf)>> {
    let language = shop.language();
    let Some(cache) = language.warm.copy.as_deref().and_then(Path::to_str) else {
        return Ok(Vec::new());
    };
    let mut argv = Values::default().many("flags", &language.flags).command(&language.warm.make);
    argv.extend(WARMED.map(Into::into));
    let mut job = shop.job(argv)?;
    job.limits.cpu *= WARMING_TIME_FACTOR;
    job.limits.wall *= WARMING_TIME_FACTOR;
    let Ok(folder) = shop.build(job, &[cache])? else { return Ok(Vec::new()) };
    let entries = walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter().flatten();
    let paths = entries.filter(|it| it.file_type().is_file()).map(walkdir::DirEntry::into_path);
    Ok(paths.filter_map(|path| Some((path.strip_prefix(&folder).ok()?.to_owned(), path))).collect())
}
