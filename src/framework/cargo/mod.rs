//! Rust's integration tests, as `cargo test` runs them.
//!
//! Cargo builds only the dependencies. The library and each test file go straight to rustc, which is
//! faster, and leaves a student's manifest, build script and settings no say in how tests are built.

mod crates;
mod library;
mod listing;
mod manifest;
mod report;
mod sources;
mod values;

use std::path::Path;

use library::{Library, TESTS, started_binaries, variables};
use listing::Outline;

use super::common::{module_name, optional};
use super::contract::{About, Built, Code, Ended, Framework, Run, Suite, Workshop};
use super::record::{ListedTest, Record};
use crate::error::Result;
use crate::language::cargo::{BUILD_SCRIPT, LIBRARY, MAIN, MANIFEST};
use crate::sandbox::{Content, Exit, Job};
use crate::units::MIB;

/// Where libtest logs the outcome. Only the harness's copy of this counts.
const LOG: &str = ".judge/libtest.log";

#[derive(Debug)]
pub struct Cargo;

impl Framework for Cargo {
    fn about(&self) -> About<'_> {
        About {
            id: "cargo",
            extension: "rs",
            programs: vec!["cargo"],
            is_compiled: true,
            startup_memory: 8 * MIB,
            ..About::default()
        }
    }

    fn has_tests(&self, name: &Path, text: &str) -> bool {
        listing::has_tests(name, text)
    }

    fn is_left_out(&self, name: &Path) -> bool {
        let is_module = name.iter().any(|part| part == "src");
        name.starts_with(".judge") || (name.ends_with(BUILD_SCRIPT) && !is_module)
    }

    fn forms(&self, problem: &str) -> Vec<Vec<String>> {
        let from = |root: &str| vec![root.into(), optional(MANIFEST), "src/".into()];
        // The work may be in the binary, beside a library that is as `cargo new` made it.
        let binary = from(MAIN)[..2].to_vec();
        let file = vec![format!("{}.rs", module_name(problem))];
        vec![file, from(LIBRARY), from(MAIN), binary]
    }

    fn build_code(&self, shop: &dyn Workshop, code: Code<'_>) -> Result<Built> {
        Library::open(shop, code)?.map_or_else(|message| Ok(Err(message)), |it| it.build())
    }

    fn build_tests(&self, shop: &dyn Workshop, suite: Suite<'_>) -> Result<Built> {
        let library = Library::open(shop, suite.code)?;
        library.map_or_else(|message| Ok(Err(message)), |it| it.build_tests(suite))
    }

    fn job<'a>(&self, shop: &dyn Workshop, suite: Suite<'a>, run: Run<'_>) -> Result<Job<'a>> {
        let mut job = shop.job(vec![run.built.join(TESTS).into()])?;
        job.env.extend(variables(suite.code)?);
        let Some(id) = run.test else {
            job.argv.extend(["--list", "--format=terse"].map(Into::into));
            // libtest lists no lines, so the file's text is the report from which they are found.
            job.files.push((run.report.into(), Content::Bytes(suite.text.as_bytes())));
            return Ok(job);
        };
        let options = ["--include-ignored", "--nocapture", "--test-threads=1", "--color=never"];
        job.argv
            .extend(options.into_iter().chain(["--logfile", LOG, "--exact", id]).map(Into::into));
        let lines =
            Outline::of(suite.text).lines(id).map(|[first, last]| format!("{first} {last}"));
        job.env.extend([
            ("JUDGE_TEST".into(), id.into()),
            ("JUDGE_FILE".into(), suite.file.into()),
            ("JUDGE_LINES".into(), lines.unwrap_or_default().into()),
            ("JUDGE_REPORT".into(), run.report.into()),
            ("JUDGE_LOG".into(), LOG.into()),
        ]);
        for name in started_binaries(suite) {
            let Ok(library) = Library::open(shop, suite.code)? else { continue };
            if let Ok(path) = library.build_binary(&name, suite.built_code)? {
                job.env.push((format!("CARGO_BIN_EXE_{name}").into(), path.clone().into()));
                job.readable.push(path);
            }
        }
        Ok(job)
    }

    fn read_list(&self, ended: Ended<'_>) -> Result<Vec<ListedTest>, String> {
        match ended.exit {
            Exit::Code(0) => Ok(Outline::of(ended.report).tests(ended.stdout)),
            _ => Err(ended.complaint()),
        }
    }

    fn read_record(&self, ended: Ended<'_>, id: &str) -> Record {
        report::read(ended, id)
    }
}
