//! Starts the JVM for the compiler and for the tests, with the harness and an archive of its classes.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::source::Source;
use crate::error::{Error, Result};
use crate::framework::common::text_file;
use crate::framework::contract::{Built, Code, Workshop};
use crate::language::Values;
use crate::sandbox::{Content, Job};

/// Where a build leaves its classes.
pub const CLASSES: &str = ".judge/classes";
const CLASS_LIST: &str = "classes.txt";
const ARCHIVE: &str = "classes.jsa";

macro_rules! sources {
    ($($class:literal),*) => {
        &[$((concat!("judge/unit/", $class, ".java"), include_str!(concat!("harness/", $class, ".java")))),*]
    };
}
type Texts = &'static [(&'static str, &'static str)];

/// The first is started from its source, and builds them all. From Java 22, such a source must lie
/// in the folder of its package.
const HARNESS: Texts = sources!(
    "Compile",
    "Engine",
    "Harness",
    "Ignore",
    "Index",
    "Json",
    "Listed",
    "Outcome",
    "Rehearsal"
);
/// Each of these builds only where its library is present.
const ENGINES: Texts = sources!("Jupiter", "Vintage");
const SAMPLES: Texts = sources!("AssertjSample", "JupiterSample", "VintageSample");

/// For a JVM that runs none of the student's code, and is soon done.
const BRIEF: [&str; 5] =
    ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx1g", "-Xss16m"];

/// What all the programs of a class share.
pub struct Jvm<'a> {
    shop: &'a dyn Workshop,
    harness: PathBuf,
    /// The folder of the archive from which the classes of the JDK and of the libraries are loaded.
    archive: Option<PathBuf>,
}

impl<'a> Jvm<'a> {
    pub fn new(shop: &'a dyn Workshop) -> Result<Self> {
        let libraries = joined(shop.libraries());
        let mut job = brief(shop, ["-cp".into(), libraries.clone(), HARNESS[0].0.into()])?;
        add_texts(&mut job, [HARNESS, ENGINES]);
        let harness = shop.build(job, &[CLASSES])?.map_err(|message| {
            Error::new("the harness for JUnit does not build here")
                .cause(message)
                .hint("it needs a JDK of version 11 or later that can read the jars of JUnit")
        })?;
        let mut jvm = Self { shop, harness: harness.join(CLASSES), archive: None };
        jvm.archive = jvm.make_archive(libraries)?.ok();
        Ok(jvm)
    }

    /// A JVM that cannot make one, or cannot use it, is only slower.
    fn make_archive(&self, libraries: OsString) -> Result<Built> {
        let mut job = brief(self.shop, [format!("-XX:DumpLoadedClassList={CLASS_LIST}").into()])?;
        self.start(&mut job, "Rehearsal", &[CLASSES.into()]);
        add_texts(&mut job, [&[], SAMPLES]);
        job.files.push((CLASSES.into(), Content::Folder));
        let list = match self.shop.build(job, &[CLASS_LIST])? {
            Ok(folder) => folder.join(CLASS_LIST),
            failed => return Ok(failed),
        };
        let options = [
            "-Xshare:dump".into(),
            format!("-XX:SharedClassListFile={CLASS_LIST}").into(),
            format!("-XX:SharedArchiveFile={ARCHIVE}").into(),
        ];
        let mut job = brief(self.shop, options.into_iter().chain(["-cp".into(), libraries]))?;
        job.files.push((CLASS_LIST.into(), Content::File(&list)));
        self.shop.build(job, &[ARCHIVE])
    }

    /// Completes the command with a class of the harness. The libraries and the harness lie before
    /// `paths`, so that nothing there takes their place.
    pub fn start(&self, job: &mut Job<'_>, class: &str, paths: &[PathBuf]) {
        if let Some(folder) = &self.archive {
            let option = format!("-XX:SharedArchiveFile={}", folder.join(ARCHIVE).display());
            job.argv.extend([option.into(), "-Xshare:auto".into(), "-Xlog:disable".into()]);
        }
        let all = [self.shop.libraries(), std::slice::from_ref(&self.harness), paths].concat();
        job.argv.extend(["-cp".into(), joined(&all), format!("judge.unit.{class}").into()]);
        job.readable.extend(self.archive.iter().chain([&self.harness]).cloned());
    }

    /// The jars of `include/`, and what the course's flags put on the class path.
    pub fn course_paths(&self, code: Code<'_>) -> Vec<PathBuf> {
        let run = self.shop.language().run.iter();
        let listed =
            run.filter_map(|word| word.strip_prefix("{dir}:")).flat_map(|it| it.split(':'));
        let listed = listed.map(|path| Values::default().one("dir", ".").word(path).into());
        given_jars(code).cloned().chain(listed).collect()
    }

    /// Builds all of `needed`, and as many of `optional` as can be built, against the `classes` of an
    /// earlier build.
    pub fn compile(
        &self,
        code: Code<'_>,
        [needed, optional]: [&[Source]; 2],
        classes: Option<&Path>,
    ) -> Result<Built> {
        let first = format!("-Djudge.first={}", self.harness.display());
        let mut job = brief(self.shop, [first.into(), "-Dfile.encoding=UTF-8".into()])?;
        let mut paths = self.course_paths(code);
        paths.extend(classes.map(Path::to_owned));
        job.readable.extend(classes.map(Path::to_owned));
        self.start(&mut job, "Compile", &paths);
        // Only the student's code is held to the course's rules on warnings.
        let is_tests = optional.is_empty();
        let flags = self.shop.language().flags.iter().filter(|it| !it.starts_with("-J"));
        let flags =
            flags.filter(|it| !(is_tests && (*it == "-Werror" || it.starts_with("-Xlint"))));
        job.argv.extend(flags.map(Into::into).chain(is_tests.then(|| "-nowarn".into())));
        for sources in [needed, optional] {
            job.argv.push("--".into());
            job.argv.extend(sources.iter().map(|it| it.name.clone().into()));
            let content = sources.iter().map(|it| Content::Bytes(it.text.as_bytes()));
            job.files.extend(sources.iter().map(|it| it.name.clone()).zip(content));
        }
        job.files.extend(given_jars(code).map(|it| (it.clone(), Content::Bytes(&code.files[it]))));
        Ok(self.shop.build(job, &[CLASSES])?.map(|folder| folder.join(CLASSES)))
    }
}

fn given_jars(code: Code<'_>) -> impl Iterator<Item = &PathBuf> {
    code.given.iter().filter(|name| name.extension().is_some_and(|it| it == "jar"))
}

fn brief<'a>(shop: &dyn Workshop, more: impl IntoIterator<Item = OsString>) -> Result<Job<'a>> {
    let program = shop.language().run.iter().take(1).map(String::as_str);
    shop.job(program.chain(BRIEF).map(Into::into).chain(more).collect())
}

/// Gives `Compile` the sources that it needs, and those that are optional.
fn add_texts(job: &mut Job<'_>, lists: [Texts; 2]) {
    for list in lists {
        job.argv.push("--".into());
        job.argv.extend(list.iter().map(|(name, _)| name.into()));
        job.files.extend(list.iter().copied().map(text_file));
    }
}

pub fn joined(paths: &[PathBuf]) -> OsString {
    Vec::from_iter(paths.iter().map(|it| it.as_os_str())).join(OsStr::new(":"))
}
