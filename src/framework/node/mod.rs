//! `node:test`, through a harness that lets Node's own runner see just one test.

use std::ffi::OsString;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use super::common::{module_name, nothing_built, text_file};
use super::contract::{About, Built, Code, Framework, Run, Suite, Workshop};
use crate::error::Result;
use crate::language::Values;
use crate::language::scan::before;
use crate::layout;
use crate::sandbox::{Content, Job};
use crate::text::pattern;
use crate::units::MIB;

const EXTENSIONS: [&str; 3] = ["js", "mjs", "cjs"];
const MANIFEST: &str = "package.json";
const HARNESS: [(&str, &str); 5] = [
    (".judge/harness.cjs", include_str!("harness.cjs")),
    (".judge/registry.cjs", include_str!("registry.cjs")),
    (".judge/modules.cjs", include_str!("modules.cjs")),
    (".judge/failure.cjs", include_str!("failure.cjs")),
    (
        ".judge/reporter.mjs",
        "export default (events) => globalThis[Symbol.for('judge')].report(events);",
    ),
];

static DEFINES_TEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)(^|[^\w.])(test|it|describe|suite)(\.\w+)?\s*\("));
static MODULE_SYNTAX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^\s*(import(\s+[\w$]|\s*[{*"'])|export(\s+\w|\s*[{*]))"#));

#[derive(Debug)]
pub struct NodeTest;

impl Framework for NodeTest {
    fn about(&self) -> About<'_> {
        About {
            id: "node",
            extension: EXTENSIONS[0],
            startup_time: Duration::from_millis(500),
            startup_memory: 32 * MIB,
            ..About::default()
        }
    }

    fn has_tests(&self, name: &Path, text: &str) -> bool {
        is_script(name) && text.contains("node:test") && DEFINES_TEST.is_match(text)
    }

    fn is_left_out(&self, name: &Path) -> bool {
        let own = name.with_extension("");
        name.ends_with(MANIFEST) || own.extension().is_some_and(|it| it == "test" || it == "spec")
    }

    fn forms(&self, problem: &str) -> Vec<Vec<String>> {
        let mut stems = vec![problem.to_owned(), module_name(problem)];
        stems.dedup();
        let names = stems.iter().flat_map(|stem| EXTENSIONS.map(|it| vec![format!("{stem}.{it}")]));
        names.chain([vec!["**/*.{js,mjs,cjs}".into()]]).collect()
    }

    fn build_code(&self, shop: &dyn Workshop, code: Code<'_>) -> Result<Built> {
        let language = shop.language();
        let own =
            code.files.iter().filter(|(name, _)| is_script(name) && !code.given.contains(*name));
        for (name, content) in own.filter(|_| !language.build.is_empty()) {
            let values = Values::default().one("main", Path::new(".").join(name));
            let mut job =
                shop.job(values.many("flags", &language.flags).command(&language.build))?;
            job.files.push((name.clone(), Content::Bytes(content)));
            job.files.push((MANIFEST.into(), manifest([(name.as_path(), &content[..])])));
            if let Err(message) = shop.build(job, &[])? {
                return Ok(Err(without_frames(&message, name)));
            }
        }
        nothing_built(shop)
    }

    fn job<'a>(&self, shop: &dyn Workshop, suite: Suite<'a>, run: Run<'_>) -> Result<Job<'a>> {
        let language = shop.language();
        let mut main = vec![OsString::from("--test-reporter=./.judge/reporter.mjs")];
        main.extend(
            [HARNESS[0].0.as_ref(), suite.file.as_os_str(), run.report.as_ref()].map(Into::into),
        );
        main.extend(run.test.map(Into::into));
        let values = Values::default().sized(run.limits.memory).many("flags", &language.flags);
        let mut job = shop.job(values.many("main", main).command(&language.run))?;
        job.files.extend(HARNESS.map(text_file));
        let declared = Vec::from_iter(suite.signatures.keys().map(String::as_str)).join(" ");
        job.env.push(("JUDGE_DECLARED".into(), declared.into()));
        if !suite.code.given.contains(Path::new(MANIFEST)) {
            let own = suite.code.files.iter().map(|(name, it)| (name.as_path(), &it[..]));
            job.files.push((MANIFEST.into(), manifest(own)));
        }
        if !suite.beside.keys().any(|it| it.ends_with(MANIFEST)) {
            let tests = suite.beside.iter().map(|(name, it)| (name.as_path(), &it[..]));
            // The test file's own kind decides, unless its name has told that already.
            let is_plain = suite.file.extension() == Some(EXTENSIONS[0].as_ref());
            let used = tests.filter(|(name, _)| !is_plain || *name == suite.file);
            job.files.push((Path::new(layout::TESTS).join(MANIFEST), manifest(used)));
        }
        Ok(job)
    }
}

fn is_script(name: &Path) -> bool {
    name.extension().is_some_and(|own| EXTENSIONS.iter().any(|it| own == *it))
}

/// A `package.json` that tells Node what kind of modules the `.js` among `files` are. Only newer
/// versions find that out by themselves, and are left to it where there are both kinds.
fn manifest<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Content<'static> {
    let plain =
        files.into_iter().filter(|(name, _)| name.extension() == Some(EXTENSIONS[0].as_ref()));
    let kinds =
        Vec::from_iter(plain.map(|(_, it)| MODULE_SYNTAX.is_match(&String::from_utf8_lossy(it))));
    let are_modules = !kinds.is_empty() && !kinds.contains(&false);
    Content::Bytes(if are_modules { br#"{"type":"module"}"# } else { b"{}" })
}

/// Node's report of a syntax error, without its own frames and the working folder's path.
fn without_frames(message: &str, name: &Path) -> String {
    let start = message.find(&format!("{}:", name.display())).unwrap_or(0);
    before(&message[start..], "\n    at ").trim_end().to_owned()
}
