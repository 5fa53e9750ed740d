//! pytest and unittest, through one harness that lists a file's tests or runs one.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::common::{module_name, text_file};
use super::contract::{About, Built, Code, Framework, Run, Suite, Workshop};
use crate::error::{Error, Result};
use crate::language::Values;
use crate::sandbox::{Content, ForkServer, Job};
use crate::units::MIB;

macro_rules! harness {
    ($($name:literal),*) => {
        [$((
            concat!("judge_harness/", $name, ".py"),
            include_str!(concat!("judge_harness/", $name, ".py")),
        )),*]
    };
}

const HARNESS_FOLDER: &str = "judge_harness";
const HARNESS: &[(&str, &str)] = &harness![
    "__init__",
    "failure",
    "gaps",
    "gradescope",
    "imports",
    "listing",
    "main",
    "places",
    "report",
    "rewrite",
    "values",
    "with_pytest",
    "with_unittest"
];
/// The harness takes the working folder's place on the path before anything is imported. Nothing that
/// is loaded at the start is garbage, so collecting then only costs time.
const START: &str = "import sys; sys.path[:1] = [sys.argv[1]] + sys.path[:1] * any(sys.path[:1])
import gc; gc.disable()
from judge_harness.main import main; main(*sys.argv[2:])";
const ENV: [(&str, &str); 6] = [
    ("PYTHONHASHSEED", "0"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1"),
    // numpy would start a thread for each core, and their waiting counts as CPU time.
    ("OPENBLAS_NUM_THREADS", "1"),
    ("OMP_NUM_THREADS", "1"),
    ("MKL_NUM_THREADS", "1"),
];

#[derive(Debug, Clone, Copy)]
pub enum Python {
    Pytest,
    Unittest,
}

impl Framework for Python {
    fn about(&self) -> About<'_> {
        let (id, python, seconds, mebibytes): (_, &[&str], _, _) = match self {
            Self::Pytest => ("pytest", &["pytest"], 2, 32),
            Self::Unittest => ("unittest", &[], 1, 8),
        };
        let (startup_time, startup_memory) = (Duration::from_secs(seconds), mebibytes * MIB);
        About { id, extension: "py", python, startup_time, startup_memory, ..About::default() }
    }

    fn has_tests(&self, name: &Path, text: &str) -> bool {
        let stem = name.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_named = stem.starts_with("test") || stem.trim_end_matches('s').ends_with("test");
        let signs = ["def test", "class Test", "TestCase", "load_tests"];
        is_source(name)
            && is_named
            && stem != "conftest"
            && signs.iter().any(|it| text.contains(it))
    }

    fn is_left_out(&self, name: &Path) -> bool {
        let steering = ["conftest.py", "sitecustomize.py", "usercustomize.py"];
        steering.iter().any(|it| name.ends_with(it))
            || name.extension().is_some_and(|it| it == "pth" || it == "pyc")
    }

    fn forms(&self, problem: &str) -> Vec<Vec<String>> {
        let module = module_name(problem);
        vec![vec![format!("{module}.py")], vec![format!("{module}/**/*.py"), format!("{module}/")]]
    }

    /// Checks the syntax of the main file. A fault in another costs only the tests that import it.
    fn build_code(&self, shop: &dyn Workshop, code: Code<'_>) -> Result<Built> {
        let check = &shop.language().build;
        if let Some((name, content)) = main_file(code).filter(|_| !check.is_empty()) {
            let values = Values::default().one("main", name).many("flags", &shop.language().flags);
            let files = vec![(name.clone(), Content::Bytes(content))];
            let checked = shop.build(Job { files, ..shop.job(values.command(check))? }, &[])?;
            if checked.is_err() {
                return Ok(checked);
            }
        }
        let compile = ["-I", "-m", "compileall", "-q", "--invalidation-mode=unchecked-hash", "."];
        let mut job =
            shop.job([interpreter(shop)].into_iter().chain(compile).map(Into::into).collect())?;
        job.files.extend(HARNESS.iter().copied().map(text_file));
        ours(shop.build(job, &[HARNESS_FOLDER])?)
    }

    /// Compiles the test file and its helpers. None of that is a student's, so it serves the class.
    fn build_tests(&self, shop: &dyn Workshop, suite: Suite<'_>) -> Result<Built> {
        let mut job = self.harness(shop, suite, "prepare")?;
        for (name, content) in suite.beside.iter().filter(|(name, _)| is_source(name)) {
            if name == suite.file || !self.has_tests(name, &String::from_utf8_lossy(content)) {
                job.argv.push(name.into());
                job.files.push((name.clone(), Content::Bytes(content)));
            }
        }
        job.files.push(("compiled".into(), Content::Folder));
        job.readable.push(suite.built_code.into());
        ours(shop.build(job, &["compiled"])?)
    }

    fn job<'a>(&self, shop: &dyn Workshop, suite: Suite<'a>, run: Run<'_>) -> Result<Job<'a>> {
        let mut job = self.harness(shop, suite, "run")?;
        job.fork_server = self.fork_server(shop, suite, &job);
        job.argv.extend([run.built, suite.file].map(OsString::from));
        job.argv.extend([run.report, run.test.unwrap_or_default()].map(OsString::from));
        job.argv.extend(suite.code.given.iter().filter(|it| is_source(it)).map(OsString::from));
        Ok(job)
    }
}

impl Python {
    /// A server that has loaded the harness and the framework, for the harness's `job`.
    fn fork_server(
        self,
        shop: &dyn Workshop,
        suite: Suite<'_>,
        job: &Job<'_>,
    ) -> Option<ForkServer> {
        let mut server =
            ForkServer::of(job, shop.language().fork_server_words(&job.argv)?, Vec::new());
        // The harness alone is in that folder, and a string of JSON is one of Python too.
        server.readable.push(suite.built_code.into());
        let folder = serde_json::to_string(suite.built_code).ok()?;
        let is_plain = !suite.beside.iter().any(|(name, _)| may_set_pytest_up(name));
        server.prelude = format!(
            "import gc, sys; gc.disable(); sys.path.insert(0, {folder})\n\
             from judge_harness.main import preload; del sys.path[0]; preload('{}', {})",
            self.about().id,
            u8::from(is_plain),
        );
        Some(server)
    }

    /// A job that gives the harness a command, to which the arguments are still to be added.
    fn harness<'a>(self, shop: &dyn Workshop, suite: Suite<'_>, command: &str) -> Result<Job<'a>> {
        let mut job = shop.job([interpreter(shop), "-X", "utf8"].map(Into::into).into())?;
        // Otherwise Python would look for the user's libraries among the student's files.
        if job.env.iter().all(|(name, _)| name != "PYTHONUSERBASE") {
            job.argv.push("-s".into());
        }
        job.argv.extend(shop.language().flags.iter().map(OsString::from));
        job.argv.extend(["-c".into(), START.into(), suite.built_code.into()]);
        job.argv.extend([command, self.about().id].map(OsString::from));
        job.env.extend(ENV.map(|(name, value)| (name.into(), value.into())));
        Ok(job)
    }
}

fn interpreter(shop: &dyn Workshop) -> &str {
    shop.language().run.first().map_or("python3", String::as_str)
}

/// A build that has none of the student's files, and so cannot fail by their fault.
fn ours(built: Built) -> Result<Built> {
    built.map(Ok).map_err(|message| {
        Error::new("cannot prepare the tests for this Python")
            .cause(message.lines().last().unwrap_or_default())
            .hint("unit tests need Python 3.8 or later, and pytest 7 or later")
    })
}

/// Whether pytest reads this file of `tests/` as it starts. Even a `conftest.py` without hooks must
/// come before the session, since it may set up logging, which pytest then takes over.
fn may_set_pytest_up(name: &Path) -> bool {
    name.ends_with("conftest.py")
        || name.extension().is_some_and(|it| it == "toml" || it == "ini" || it == "cfg")
}

fn is_source(name: &Path) -> bool {
    name.extension().is_some_and(|it| it == "py")
}

/// The student's module that is named after the problem, or else the only one.
fn main_file(code: Code<'_>) -> Option<(&PathBuf, &Vec<u8>)> {
    let own = code.files.iter().filter(|(name, _)| is_source(name) && !code.given.contains(*name));
    let own: Vec<_> = own.collect();
    let module = module_name(code.problem);
    let names =
        ["", "src/"].map(|top| [format!("{top}{module}/__init__.py"), format!("{top}{module}.py")]);
    let named =
        names.iter().flatten().find_map(|name| own.iter().find(|it| it.0 == Path::new(name)));
    named.or(own.first().filter(|_| own.len() == 1)).copied()
}
