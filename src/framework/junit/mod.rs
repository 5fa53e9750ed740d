//! JUnit 3, 4 and 5, through a harness that compiles sources, lists a file's tests and runs one.

mod build;
mod jvm;
mod rehome;
mod source;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Duration;

use zip::ZipArchive;

use super::contract::{About, Built, Code, Framework, Run, Suite, Workshop};
use crate::disk;
use crate::error::Result;
use crate::language::{JAVA_EXTENSION, Values};
use crate::sandbox::{Content, Job};
use crate::text::capitalised;
use crate::units::MIB;
use jvm::Jvm;
use source::{Source, is_source};

/// What JUnit's classes take, besides those of the JDK.
const STARTUP_MEMORY: u64 = 64 * MIB;

const SYSTEM_FOLDER: &str = "/usr/share/java";
/// Debian's jars for JUnit 5. Their manifests name the others that they need.
const JUPITER_JARS: [&str; 7] = [
    "junit-jupiter-api",
    "junit-jupiter-engine",
    "junit-jupiter-params",
    "junit-platform-commons",
    "junit-platform-engine",
    "junit-platform-launcher",
    "opentest4j",
];
const OTHER_JARS: [&str; 4] = ["junit4", "hamcrest", "apiguardian-api", "univocity-parsers"];

/// The folders of a project that its build tool would put on the class path.
const RESOURCE_FOLDERS: [&str; 5] =
    ["src/main/resources", "src/main/java", "resources", "src", "."];

/// The class that is named after `problem`: `WordCount` for `word-count`.
pub fn class_name(problem: &str) -> String {
    problem.split(['-', '_', ' ', '.']).map(capitalised).collect()
}

#[derive(Debug)]
pub struct Junit;

impl Framework for Junit {
    fn about(&self) -> About<'_> {
        About {
            id: "junit",
            extension: JAVA_EXTENSION,
            apt: &["junit5", "junit4"],
            is_compiled: true,
            startup_time: Duration::from_secs(2),
            startup_memory: STARTUP_MEMORY,
            ..About::default()
        }
    }

    fn has_tests(&self, name: &Path, text: &str) -> bool {
        is_source(name) && Source::new(name, text.into()).has_tests()
    }

    fn is_left_out(&self, name: &Path) -> bool {
        let steers = ["META-INF", "mockito-extensions", "junit-platform.properties"];
        name.starts_with("src/test")
            || name.iter().any(|part| steers.iter().any(|it| part.eq_ignore_ascii_case(it)))
            || name.extension().is_some_and(|it| it == "class" || it.eq_ignore_ascii_case("jar"))
    }

    fn forms(&self, problem: &str) -> Vec<Vec<String>> {
        let class = class_name(problem);
        vec![vec![format!("{class}.java")], vec!["src/**/*.java".into(), "src/".into()]]
    }

    fn find(&self, jars: &[PathBuf]) -> Option<Vec<PathBuf>> {
        let open = |jar| ZipArchive::new(BufReader::new(File::open(jar).ok()?)).ok();
        let jars: Vec<_> = jars.iter().filter_map(open).collect();
        let has = |class| {
            jars.iter().any(|jar| jar.index_for_name(&format!("org/junit/{class}.class")).is_some())
        };
        if has("platform/launcher/Launcher") || (has("Test") && !has("jupiter/api/Test")) {
            return Some(Vec::new());
        }
        // The links are followed, so that an upgrade is noticed.
        let installed =
            |name| Path::new(SYSTEM_FOLDER).join(format!("{name}.jar")).canonicalize().ok();
        let needed: Option<Vec<_>> = JUPITER_JARS.into_iter().map(installed).collect();
        Some(needed?.into_iter().chain(OTHER_JARS.into_iter().filter_map(installed)).collect())
    }

    fn build_code(&self, shop: &dyn Workshop, code: Code<'_>) -> Result<Built> {
        build::code(&Jvm::new(shop)?, code)
    }

    fn build_tests(&self, shop: &dyn Workshop, suite: Suite<'_>) -> Result<Built> {
        build::tests(&Jvm::new(shop)?, suite)
    }

    fn job<'a>(&self, shop: &dyn Workshop, suite: Suite<'a>, run: Run<'_>) -> Result<Job<'a>> {
        let jvm = Jvm::new(shop)?;
        // The JVM starts as it does for a whole program, up to its class path.
        let command = &shop.language().run;
        let is_own = |word: &&String| !["-cp", "-classpath", "{class}"].contains(&word.as_str());
        let command: Vec<_> = command.iter().take_while(is_own).cloned().collect();
        let memory = run.limits.memory.saturating_sub(STARTUP_MEMORY);
        let values = Values::default().one("dir", ".").many("flags", &shop.language().flags);
        let mut job = shop.job(values.sized(memory).command(&command))?;
        // Mockito would attach this agent to its own JVM, by means that the sandbox denies.
        let is_agent = |jar: &&PathBuf| disk::name_of(jar).starts_with("byte-buddy-agent");
        let agent = shop.libraries().iter().find(is_agent);
        job.argv.extend(agent.map(|jar| format!("-javaagent:{}", jar.display()).into()));
        let built = [run.built.to_owned(), suite.built_code.to_owned()];
        let mut paths = [&jvm.course_paths(suite.code)[..], &built].concat();
        paths.extend(add_data(&mut job, suite));
        paths.extend(RESOURCE_FOLDERS.map(PathBuf::from));
        jvm.start(&mut job, "Harness", &paths);
        job.argv.extend([jvm::joined(&built), suite.file.into()]);
        job.argv.extend(run.test.map(Into::into));
        job.files.push((format!("{}.wanted", run.report).into(), Content::Bytes(&[])));
        if run.test.is_none() {
            job.files.push((".judge/source".into(), Content::Bytes(suite.text.as_bytes())));
        }
        Ok(job)
    }
}

/// Puts the tests' data where Maven would have it, and returns the folders that hold resources, the
/// nearest to the test file first.
fn add_data<'a>(job: &mut Job<'a>, suite: Suite<'a>) -> Vec<PathBuf> {
    const BESIDE: &str = ".judge/beside";
    let namespace = Source::new(suite.file, suite.text.into()).namespace.replace('.', "/");
    let above = suite.file.ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
    let mut placed = BTreeSet::new();
    let mut folders = vec![PathBuf::from(BESIDE)];
    for folder in above {
        for (name, content) in suite.beside.iter().filter(|(name, _)| !is_source(name)) {
            let Ok(below) = name.strip_prefix(folder) else { continue };
            let is_beside = name.parent() == suite.file.parent() && name.parent() == Some(folder);
            let place = match below.starts_with("src/test") {
                true => Some(below.to_owned()),
                false => (is_beside && !namespace.is_empty())
                    .then(|| Path::new(BESIDE).join(&namespace).join(below)),
            };
            let place = place.filter(|it| placed.insert(it.clone()));
            job.files.extend(place.map(|it| (it, Content::Bytes(content))));
        }
        folders.extend([
            folder.into(),
            folder.join("resources"),
            folder.join("src/test/resources"),
        ]);
    }
    folders.retain(|folder| {
        let mut names = suite.beside.keys().filter(|it| !is_source(it)).chain(&placed);
        names.any(|name| name.starts_with(folder))
    });
    folders
}
