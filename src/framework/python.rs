//! unittest, through a harness that lists a file's tests and runs one.

use std::path::Path;
use std::time::Duration;

use super::contract::{About, Built, Code, Framework, Run, Suite, Workshop};
use crate::error::Result;
use crate::sandbox::{Content, Job};

const HARNESS: &str = r#"
import importlib, json, os, sys, traceback, unittest
file, report, *test = sys.argv[1:]
sys.path[:0] = [".", os.path.dirname(file)]
def walk(s):
    for t in s:
        yield from walk(t) if isinstance(t, unittest.TestSuite) else [t]
found = {t.id().split(".", 1)[1]: t for t in walk(unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(os.path.basename(file)[:-3])))}
out = [{"id": i, "name": i} for i in found]
if test:
    try:
        found[test[0]].debug()
        out = {"status": "passed"}
    except Exception as e:
        frames = [{"file": os.path.relpath(f.filename), "line": f.lineno} for f in traceback.extract_tb(e.__traceback__)][::-1]
        out = {"status": "failed" if isinstance(e, AssertionError) else "crashed", "message": f"{type(e).__name__}: {e}", "frames": frames}
json.dump(out, open(report, "w"))
"#;

#[derive(Debug)]
pub struct Unittest;

impl Framework for Unittest {
    fn about(&self) -> About<'_> {
        let startup_time = Duration::from_millis(500);
        About { id: "unittest", extension: "py", startup_time, ..About::default() }
    }

    fn has_tests(&self, name: &Path, text: &str) -> bool {
        name.extension().is_some_and(|it| it == "py") && text.contains("def test")
    }

    fn forms(&self, problem: &str) -> Vec<Vec<String>> {
        let module = problem.replace('-', "_");
        vec![vec![format!("{module}.py")], vec![format!("{module}/**/*.py"), format!("{module}/")]]
    }

    fn build_code(&self, shop: &dyn Workshop, code: Code<'_>) -> Result<Built> {
        let job = shop.job(["python3", "-m", "compileall", "-q", "."].map(Into::into).into())?;
        shop.build(Job { files: code.contents(), ..job }, &[])
    }

    fn job<'a>(&self, shop: &dyn Workshop, suite: Suite<'a>, run: Run<'_>) -> Result<Job<'a>> {
        let mut job = shop.job(["python3", "-B", ".judge/unit.py"].map(Into::into).into())?;
        job.argv.extend([suite.file.into(), run.report.into()]);
        job.argv.extend(run.test.map(Into::into));
        job.files.push((".judge/unit.py".into(), Content::Bytes(HARNESS.as_bytes())));
        Ok(job)
    }
}
