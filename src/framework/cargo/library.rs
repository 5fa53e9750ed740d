//! Calls rustc for the student's library, for their binaries and for each test file.

use std::collections::BTreeSet;
use std::env::consts::DLL_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::crates::Crates;
use super::manifest::{Manifest, crate_name};
use super::sources::Sources;
use crate::error::{Error, Result};
use crate::framework::{Built, Code, Suite, Workshop};
use crate::language::cargo::{LIBRARY, MAIN, is_source};
use crate::language::flags_for_cargo;
use crate::language::scan::identifiers;
use crate::sandbox::{Content, Job};
use crate::text::pattern;

/// The folder in which each build leaves what it makes.
const OUT: &str = ".judge/out";
/// A test file's executable in its build.
pub const TESTS: &str = ".judge/out/tests";
const HARNESS: &str = "judge_harness";
/// The harness takes over this function, to make backtraces cheap.
const WRAP: &str = "-Clink-arg=-Wl,--wrap=dl_iterate_phdr";
/// The editions that are tried for code that does not say which it is in.
const EDITIONS: [&str; 2] = ["2021", "2024"];
/// The errors that the want of a crate brings about.
const UNRESOLVED: [&str; 3] = ["[E0432]", "[E0433]", "[E0463]"];
/// Each job has another working folder, which no message or backtrace is to name.
const RUSTC: &str = r#"mkdir -p .judge/out; rustc --remap-path-prefix="$PWD"= "$@" 2>.judge/out/said
code=$?; cat .judge/out/said >&2; exit $code"#;
/// Where that script leaves rustc's warnings, which a build that succeeds does not give back.
const STDERR: &str = ".judge/out/said";

/// rustc's warning on a constant's name that it has taken for a new variable, with the place below.
static BINDING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"warning: variable `(\w+)` should have a snake case name\n(.*)"));

/// How a test asks for the path of a binary.
static BINARY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:CARGO_BIN_EXE_|cargo_bin\w*!?\(")([\w-]+)"#));

/// One program's code, as Cargo would see it.
pub struct Library<'a> {
    shop: &'a dyn Workshop,
    code: Code<'a>,
    manifest: Manifest,
    /// What the tests call it.
    name: String,
    root: PathBuf,
    sources: Sources<'a>,
    crates: Crates,
    /// Why it has none of the crates that the student's manifest asks for.
    no_crates: Option<Error>,
}

/// The variables that Cargo sets, both for the compiler and for a test.
pub fn variables(code: Code<'_>) -> Result<Vec<(OsString, OsString)>> {
    let manifest = Manifest::of(code)?;
    // This is the one absolute path that leads to the working folder of every job.
    let here = Some("/proc/self/cwd").filter(|it| Path::new(it).exists()).unwrap_or(".");
    let all = [
        ("CARGO_MANIFEST_DIR", here),
        ("CARGO_TARGET_TMPDIR", here),
        ("CARGO_PKG_NAME", code.problem),
        ("CARGO_PKG_VERSION", manifest.version()),
        ("CARGO_PKG_AUTHORS", ""),
        ("CARGO_PKG_DESCRIPTION", ""),
    ];
    Ok(all.map(|(name, value)| (name.into(), value.into())).into())
}

/// The names of the binaries that a test file or one of its helpers starts.
pub fn started_binaries(suite: Suite<'_>) -> BTreeSet<String> {
    let sources = suite.beside.iter().filter(|(name, _)| is_source(name));
    let texts = sources.filter_map(|(_, content)| str::from_utf8(content).ok());
    // This is asked for every run, and the pattern is slow.
    let texts = texts.filter(|text| text.contains("CARGO_BIN_EXE_") || text.contains("cargo_bin"));
    texts.flat_map(|text| BINARY.captures_iter(text)).map(|found| found[1].to_owned()).collect()
}

impl<'a> Library<'a> {
    /// Builds its dependencies, and nothing more.
    pub fn open(shop: &'a dyn Workshop, code: Code<'a>) -> Result<Result<Self, String>> {
        let manifest = Manifest::of(code)?;
        let given = manifest.name().filter(|_| manifest.is_given);
        let name = given.unwrap_or_else(|| crate_name(code.problem));
        let Some(root) = root(code, &manifest, &name) else {
            return Ok(Err(format!("There is no code to test: hand in {LIBRARY}.")));
        };
        let (crates, no_crates) = match Crates::build(shop, code, &manifest)? {
            Ok(crates) => (crates, None),
            Err(message) => match Crates::fault(code, &manifest, &message) {
                None => return Ok(Err(message)),
                Some(error) if manifest.is_given => return Err(error),
                // A student's manifest often lists a crate that their library does not use.
                error => (Crates::default(), error),
            },
        };
        let sources = Sources::of_code(code, &root);
        Ok(Ok(Self { shop, code, manifest, name, root, sources, crates, no_crates }))
    }

    pub fn build(&self) -> Result<Built> {
        let kind: &[_] = match self.manifest.is_macro() {
            true => &["--crate-type=proc-macro", "--extern=proc_macro"],
            false => &["--crate-type=rlib"],
        };
        let mut options = Vec::from_iter(kind.iter().map(ToString::to_string));
        options.extend([format!("--crate-name={}", self.name), "-Cmetadata=judge".into()]);
        match (self.build_own(&self.root, &options, None)?, &self.no_crates) {
            (Err(message), Some(error)) if UNRESOLVED.iter().any(|it| message.contains(it)) => {
                Err(error.clone())
            }
            (built, _) => Ok(built),
        }
    }

    /// Builds the binary `name` against the library in `built`. It gives the executable's path.
    pub fn build_binary(&self, name: &str, built: &Path) -> Result<Built> {
        let usual = [format!("src/bin/{name}.rs"), format!("src/bin/{name}/main.rs"), MAIN.into()];
        let mut roots = self.manifest.binary(name).into_iter().chain(usual.map(PathBuf::from));
        let root = roots.find(|it| self.code.files.contains_key(it)).unwrap_or(self.root.clone());
        let names =
            BTreeSet::from_iter(self.manifest.name().into_iter().chain([self.name.clone()]));
        let mut options = Vec::from_iter(names.iter().map(|it| self.as_extern(it, built)));
        options.push("--crate-name=main".into());
        Ok(self.build_own(&root, &options, Some(built))?.map(|it| it.join(OUT).join("main")))
    }

    /// Builds a crate of the student's, in the edition that they wrote it in.
    fn build_own(&self, root: &Path, more: &[String], library: Option<&Path>) -> Result<Built> {
        let mut options = vec!["-Awarnings".into()];
        // A `main` that nothing calls is no reason to refuse a library, whatever lints it denies.
        let text = self.code.files.get(root).map(|it| String::from_utf8_lossy(it));
        let has_main = text.is_some_and(|it| self.shop.language().has_entry(&it));
        options.extend(has_main.then(|| "--force-warn=dead_code".into()));
        options.extend([more, &self.crates.for_code, &self.manifest.lints()].concat());
        let mut editions = Vec::from_iter(self.manifest.edition().or(self.edition_of_flags()));
        let others = EDITIONS.into_iter().filter(|it| !editions.contains(it)).collect::<Vec<_>>();
        // The problem's manifest has taken the place of any that the student had.
        if self.manifest.is_given || editions.is_empty() {
            editions.extend(others);
        }
        let mut failures = Vec::new();
        for edition in editions {
            let mut job = self.job(&self.sources, root, edition, &options)?;
            job.readable.extend(library.map(Path::to_owned));
            match self.shop.build(job, &[OUT])? {
                Ok(folder) => return Ok(Ok(folder)),
                Err(message) if !message.contains("error: aborting") => return Ok(Err(message)),
                Err(message) => failures.push(message),
            }
        }
        let least = failures.into_iter().min_by_key(|it| it.matches("\nerror").count());
        Ok(Err(least.unwrap_or_default()))
    }

    pub fn build_tests(&self, suite: Suite<'a>) -> Result<Built> {
        let harness = self.build_harness()?;
        let text = self.with_harness(suite);
        let sources = self.sources.with_tests(suite, &text);
        let mut options = vec![
            "--test".into(),
            "--crate-name=tests".into(),
            "--cap-lints=allow".into(),
            "--force-warn=non_snake_case".into(),
            format!("--extern={HARNESS}={}/lib{HARNESS}.rlib", harness.display()),
            self.as_extern(&self.name, suite.built_code),
        ];
        options.extend_from_slice(&self.crates.for_tests);
        options.extend(cfg!(target_os = "linux").then(|| WRAP.into()));
        let (mut binaries, mut unbuilt) = (Vec::new(), String::new());
        for name in started_binaries(suite) {
            match self.build_binary(&name, suite.built_code)? {
                Ok(path) => binaries.push((format!("CARGO_BIN_EXE_{name}").into(), path.into())),
                Err(message) if suite.text.contains(&name) => unbuilt += &(message + "\n\n"),
                Err(_) => {}
            }
        }
        let build = |edition| {
            let mut job = self.job(&sources, suite.file, edition, &options)?;
            job.env.extend_from_slice(&binaries);
            job.readable.extend([harness.clone(), suite.built_code.into()]);
            self.shop.build(job, &[OUT])
        };
        let named = self.manifest.edition().filter(|_| self.manifest.is_given);
        let named = named.or(self.edition_of_flags());
        let mut built = build(named.unwrap_or(EDITIONS[0]))?;
        if named.is_none() && built.as_ref().is_err_and(|it| it.contains("Rust 2024")) {
            built = build(EDITIONS[1])?;
        }
        let built = built.and_then(|folder| lost_names(suite, &folder).map_or(Ok(folder), Err));
        Ok(built.map_err(|message| unbuilt + &message + &self.advice(suite)))
    }

    /// The test file as it is built. All that is added follows its last line.
    fn with_harness(&self, suite: Suite<'_>) -> String {
        let macros = if suite.text.contains("#[macro_use") { "#[macro_use]" } else { "" };
        let text = format!("{}\n{macros} extern crate {HARNESS};\n", suite.text);
        // Such tests were written to lie at the end of the library itself.
        if self.is_named_in(suite) { text } else { format!("{text}use {}::*;\n", self.name) }
    }

    fn is_named_in(&self, suite: Suite<'_>) -> bool {
        let whole = String::from_utf8_lossy(suite.beside.get(suite.file).map_or(&[], |it| it));
        let ways = [format!("{}::", self.name), format!("crate {}", self.name)];
        ways.iter().any(|it| whole.contains(it))
    }

    /// What an author needs to know if the tests and the problem disagree on the crate's name.
    fn advice(&self, suite: Suite<'_>) -> String {
        let is_other =
            |own: &String| *own != self.name && identifiers(suite.text).any(|it| it == own);
        if self.is_named_in(suite) || self.manifest.name().filter(is_other).is_none() {
            return String::new();
        }
        format!(
            "\nnote: to the tests the crate is `{}`, unless the problem has include/default/Cargo.toml",
            self.name
        )
    }

    fn build_harness(&self) -> Result<PathBuf> {
        let name = format!("--crate-name={HARNESS}");
        let argv = [
            "rustc",
            "--edition=2021",
            "--crate-type=rlib",
            "-Ccodegen-units=1",
            &name,
            "harness.rs",
        ];
        let mut job = self.shop.job(argv.map(Into::into).into())?;
        job.files.push(("harness.rs".into(), Content::Bytes(include_bytes!("harness.rs"))));
        self.shop.build(job, &[&format!("lib{HARNESS}.rlib")])?.map_err(|message| {
            Error::new("this rustc cannot build what runs the tests")
                .cause(message)
                .hint("install Rust 1.65 or newer")
        })
    }

    fn as_extern(&self, name: &str, built: &Path) -> String {
        let ending = if self.manifest.is_macro() { DLL_SUFFIX } else { ".rlib" };
        format!("--extern={name}={}/lib{}{ending}", built.join(OUT).display(), self.name)
    }

    fn edition_of_flags(&self) -> Option<&str> {
        let mut words = self.shop.language().flags.iter().flat_map(|flag| flag.split('='));
        words.find(|word| *word == "--edition").and(words.next())
    }

    /// A call of rustc with what `cargo test` would add, and with line numbers for backtraces.
    fn job<'s>(
        &self,
        sources: &Sources<'s>,
        root: &Path,
        edition: &str,
        options: &[String],
    ) -> Result<Job<'s>> {
        let fixed = ["sh", "-c", RUSTC, "sh", "--out-dir", OUT, "--edition", edition];
        let checks = ["-Cdebug-assertions", "-Coverflow-checks", "-Cdebuginfo=1"];
        let mut argv = Vec::from_iter(fixed.iter().chain(&checks).map(ToString::to_string));
        let level = self.manifest.optimisation().map(|it| it.to_string().replace('"', ""));
        argv.extend(level.map(|level| format!("-Copt-level={level}")));
        // Tests must be the same for all, so a student's features are not theirs.
        if self.manifest.is_given || self.code.files.contains_key(root) {
            argv.extend(self.manifest.features().iter().map(|it| format!("--cfg=feature={it:?}")));
        }
        argv.extend(
            [options, &sources.renames, &flags_for_cargo(&self.shop.language().flags)].concat(),
        );
        let argv = argv.into_iter().map(Into::into).chain(["--".into(), root.into()]);
        let mut job = self.shop.job(argv.collect())?;
        job.env.extend(variables(self.code)?);
        job.env.extend(self.crates.out_dir.iter().map(|it| ("OUT_DIR".into(), it.into())));
        job.readable.extend(self.crates.folder.clone());
        Ok(Job { files: sources.contents(), ..job })
    }
}

/// In a pattern, a constant or a variant that the code lacks is a new variable, and matches anything.
/// This gives an error for each such place in the tests that were built in `folder`.
fn lost_names(suite: Suite<'_>, folder: &Path) -> Option<String> {
    let said = std::fs::read_to_string(folder.join(STDERR)).ok()?;
    let lost = BINDING.captures_iter(&said).filter(|it| suite.signatures.contains_key(&it[1]));
    let errors =
        lost.map(|it| format!("error: cannot find `{}` in this scope\n{}\n", &it[1], &it[2]));
    Some(errors.collect::<String>()).filter(|it| !it.is_empty())
}

/// The source in which the library starts. That of a binary will do.
fn root(code: Code<'_>, manifest: &Manifest, name: &str) -> Option<PathBuf> {
    let own = [name, code.problem, &crate_name(code.problem)].map(|it| format!("{it}.rs"));
    let own = own.iter().flat_map(|it| [it.into(), Path::new("src").join(it)]);
    let libraries = manifest.root().into_iter().chain([LIBRARY, "lib.rs"].map(PathBuf::from));
    let others = code.files.keys().filter(|it| is_source(it) && !code.given.contains(*it));
    let (top, below): (Vec<_>, Vec<_>) = own.partition(|it: &PathBuf| !it.starts_with("src"));
    let all = libraries.chain(top).chain([MAIN, "main.rs"].map(PathBuf::from)).chain(below);
    all.chain(others.cloned()).find(|it| code.files.contains_key(it))
}
