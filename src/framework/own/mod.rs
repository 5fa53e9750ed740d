//! A framework that a course defines by its commands, whose runs give TAP or JUnit XML.

mod outcome;
mod tap;
mod xml;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use globset::Glob;
use schemars::JsonSchema;
use serde::Deserialize;

use super::beside::helpers;
use super::common::{EXECUTABLE, nothing_built};
use super::contract::{About, Built, Code, Ended, Framework, Run, Suite, Workshop};
use super::record::{ListedTest, Record, Status};
use crate::error::Result;
use crate::language::Values;
use crate::sandbox::{Exit, Job};
use outcome::Outcome;

/// Runs its arguments. A run of a whole file fails if any test does, which must not fail the others.
const WHOLE_FILE: [&str; 4] = ["sh", "-c", r#""$@"; true"#, "sh"];

/// `[framework.NAME]`, once it is checked. Each command is a list of words with placeholders.
#[derive(Debug)]
pub struct OwnFramework {
    pub id: String,
    /// A glob on a test file's name.
    pub files: String,
    pub build: Vec<String>,
    /// Without this, the tests are those that a run reports.
    pub list: Vec<String>,
    pub run: Vec<String>,
    pub format: ReportFormat,
    pub programs: Vec<String>,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReportFormat {
    Tap,
    Junit,
}

impl OwnFramework {
    /// The placeholders that the command of this key may have.
    pub fn placeholders(key: &str) -> &'static [&'static str] {
        match key {
            "build" => &["file", "sources", "flags", "exe"],
            "list" => &["file", "sources", "exe"],
            _ => &["file", "sources", "exe", "test", "pattern", "report"],
        }
    }

    fn run_has(&self, placeholder: &str) -> bool {
        self.run.iter().any(|word| word.contains(placeholder))
    }

    fn values(&self, shop: &dyn Workshop, suite: Suite<'_>) -> Values {
        let helpers = helpers(suite, |name, text| self.has_tests(name, text));
        let helpers = helpers.into_iter().map(|it| it.0).filter(|it| !self.has_tests(it, ""));
        let sources =
            suite.code.files.keys().chain(helpers).filter(|it| shop.language().is_source(it));
        // A student's name for a file must not be taken for an option.
        let sources = sources.map(|name| Path::new(".").join(name));
        Values::default().one("file", suite.file).many("sources", sources)
    }

    fn outcomes(&self, ended: Ended<'_>) -> Result<Vec<Outcome>, String> {
        let report = if self.run_has("{report}") { ended.report } else { ended.stdout };
        match self.format {
            ReportFormat::Tap => tap::read(report),
            ReportFormat::Junit => xml::read(report),
        }
    }
}

impl Framework for OwnFramework {
    fn about(&self) -> About<'_> {
        About {
            id: &self.id,
            programs: self.programs.iter().map(String::as_str).collect(),
            is_compiled: !self.build.is_empty(),
            startup_time: Duration::from_millis(200),
            ..About::default()
        }
    }

    fn has_tests(&self, name: &Path, _text: &str) -> bool {
        let glob = Glob::new(&self.files).map(|it| it.compile_matcher());
        glob.is_ok_and(|glob| name.file_name().is_some_and(|own| glob.is_match(own)))
    }

    fn is_left_out(&self, name: &Path) -> bool {
        self.has_tests(name, "")
    }

    fn forms(&self, _problem: &str) -> Vec<Vec<String>> {
        Vec::new()
    }

    fn build_code(&self, shop: &dyn Workshop, _code: Code<'_>) -> Result<Built> {
        nothing_built(shop)
    }

    fn build_tests(&self, shop: &dyn Workshop, suite: Suite<'_>) -> Result<Built> {
        if self.build.is_empty() {
            return Ok(Ok(suite.built_code.to_owned()));
        }
        let values = self.values(shop, suite).many("flags", &shop.language().flags);
        let job = shop.job(values.one("exe", EXECUTABLE).command(&self.build))?;
        let mut files = suite.code.contents();
        files.retain(|(name, _)| !suite.beside.contains_key(name) && name != Path::new(EXECUTABLE));
        files.extend(suite.contents());
        shop.build(Job { files, ..job }, &[EXECUTABLE])
    }

    fn job<'a>(&self, shop: &dyn Workshop, suite: Suite<'a>, run: Run<'_>) -> Result<Job<'a>> {
        let test = run.test.unwrap_or_default();
        let values = self.values(shop, suite).one("exe", run.built.join(EXECUTABLE));
        let values =
            values.one("report", run.report).one("test", test).one("pattern", pattern(test));
        let lists = run.test.is_none() && !self.list.is_empty();
        let mut argv = values.command(if lists { &self.list } else { &self.run });
        if self.list.is_empty() {
            argv.splice(..0, WHOLE_FILE.map(OsString::from));
        }
        shop.job(argv)
    }

    fn read_list(&self, ended: Ended<'_>) -> Result<Vec<ListedTest>, String> {
        let complaint = |why: &str| format!("{why}\n{}", ended.complaint());
        let names = if self.list.is_empty() {
            let outcomes = self.outcomes(ended).map_err(|why| complaint(&why))?.into_iter();
            outcomes.filter(|it| it.status != Status::Skipped).map(|it| it.name).collect()
        } else {
            Vec::from_iter(
                ended.stdout.lines().map(str::trim).filter(|it| !it.is_empty()).map(String::from),
            )
        };
        // Some frameworks exit with the number of their tests, as far as an exit code can hold it.
        let count = u8::try_from(names.len()).unwrap_or(u8::MAX);
        let is_sound = [0, count.into()].map(Exit::Code).contains(&ended.exit);
        if !is_sound || names.is_empty() {
            return Err(complaint("the command failed, or named no test"));
        }
        let mut seen = HashSet::new();
        if let Some(twin) = names.iter().find(|it| it.is_empty() || !seen.insert(*it)) {
            return Err(format!("each test needs a name of its own, which `{twin}` is not"));
        }
        Ok(names.iter().map(|name| ListedTest::named(name)).collect())
    }

    fn read_record(&self, ended: Ended<'_>, id: &str) -> Record {
        let mut record = match self.outcomes(ended) {
            Ok(outcomes) => outcome::record(outcomes, id, !self.list.is_empty()),
            Err(message) => Record { message, ..Record::default() },
        };
        // The report is no output of the student's, unless it could not be read.
        record.stdout =
            (!self.run_has("{report}") && record.status != Status::Unfinished).then(String::new);
        record
    }
}

/// A regular expression for just `name`, in the syntax that POSIX and Perl share.
fn pattern(name: &str) -> String {
    let escaped = name
        .chars()
        .flat_map(|c| r"\.+*?()|[{^$".contains(c).then_some('\\').into_iter().chain([c]));
    format!("^{}$", escaped.collect::<String>())
}
