//! GoogleTest, for code in C++ or C.

mod build;
mod report;
mod sources;

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::common::{EXECUTABLE, module_name, nothing_built};
use super::contract::{About, Built, Code, Ended, Framework, Run, Suite, Workshop};
use super::record::{ListedTest, Record};
use crate::error::Result;
use crate::sandbox::Job;
use crate::units::MIB;

/// Where the compiler looks for headers unasked.
const PREFIXES: [&str; 2] = ["/usr/local", "/usr"];
const HEADERS: &str = "{h,hpp,hh,hxx}";

#[derive(Debug)]
pub struct GoogleTest;

impl Framework for GoogleTest {
    fn about(&self) -> About<'_> {
        About {
            id: "gtest",
            extension: "cc",
            apt: &["libgtest-dev", "libgmock-dev"],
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
        let is_framework = |part| ["gtest", "gmock", "googletest", "googlemock"].contains(&part);
        name.iter().filter_map(|part| part.to_str()).any(is_framework)
    }

    fn forms(&self, problem: &str) -> Vec<Vec<String>> {
        let name = module_name(problem);
        let with_header = |it| vec![format!("{name}{it}"), format!("{name}.{HEADERS}")];
        let mut forms = Vec::from(sources::SOURCES.map(with_header));
        forms.push(vec![format!("{name}.c"), format!("{name}.h")]);
        forms.extend(["h", "hpp"].map(|it| vec![format!("{name}.{it}")]));
        forms.push(vec!["**/*.{c,cc,cpp,cxx,h,hpp,hh,hxx,tpp,ipp,inl}".into()]);
        forms
    }

    fn find(&self, _jars: &[PathBuf]) -> Option<Vec<PathBuf>> {
        let mut prefixes = PREFIXES.into_iter().map(Path::new);
        let prefix = prefixes.find(|it| it.join("include/gtest/gtest.h").is_file())?;
        let own = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
        let library = |name: &str| {
            let names = ["a", "so"].map(|ending| format!("lib{name}.{ending}"));
            let folders = [&own, "lib64", "lib"].map(|folder| prefix.join(folder));
            folders
                .iter()
                .flat_map(|it| names.iter().map(|name| it.join(name)))
                .find(|it| it.is_file())
        };
        Some(library("gmock").into_iter().chain([library("gtest")?]).collect())
    }

    fn build_code(&self, shop: &dyn Workshop, code: Code<'_>) -> Result<Built> {
        match build::objects(shop, code)? {
            Ok(_) => nothing_built(shop),
            Err(message) => Ok(Err(message)),
        }
    }

    fn build_tests(&self, shop: &dyn Workshop, suite: Suite<'_>) -> Result<Built> {
        build::executable(shop, suite)
    }

    fn job<'a>(&self, shop: &dyn Workshop, _suite: Suite<'a>, run: Run<'_>) -> Result<Job<'a>> {
        let mut job = shop.job(vec![run.built.join(EXECUTABLE).into()])?;
        // A test file's own `main` need not pass its arguments on.
        let choice = run.test.map_or(("JUDGE_LIST", "1"), |id| ("GTEST_FILTER", id));
        let variables = [choice, ("JUDGE_REPORT", run.report)];
        job.env.extend(variables.map(|(name, value)| (name.into(), value.into())));
        Ok(job)
    }

    fn read_list(&self, ended: Ended<'_>) -> Result<Vec<ListedTest>, String> {
        report::list(ended.report).ok_or_else(|| ended.complaint())
    }

    fn read_record(&self, ended: Ended<'_>, id: &str) -> Record {
        report::record(ended.report, id)
    }
}
