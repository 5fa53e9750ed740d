//! Has Cargo build the dependencies, in a job that a whole class shares.

use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use crate::error::{At, Error, Result};
use crate::framework::common::text_file;
use crate::framework::{Code, Workshop};
use crate::language::cargo::{MANIFEST, lacks_crate};

const SCRIPT: &str = ".judge/crates.sh";
/// The one source that crates.toml names.
const STAND_IN: &str = ".judge/empty.rs";
const BUILT: &str = "/target/debug/";
/// A problem's crates may take this many times as long as any other build.
const TIME_FACTOR: u32 = 10;
const KEPT: [&str; 4] =
    ["target/debug/deps", "target/debug/build", "judge_code.txt", "judge_tests.txt"];

/// The built dependencies, and the options by which rustc finds them.
#[derive(Default)]
pub struct Crates {
    pub folder: Option<PathBuf>,
    pub for_code: Vec<String>,
    pub for_tests: Vec<String>,
    /// Where the problem's build script has written.
    pub out_dir: Option<String>,
}

impl Crates {
    /// Builds them, or else gives Cargo's message.
    pub fn build(
        shop: &dyn Workshop,
        code: Code<'_>,
        manifest: &Manifest,
    ) -> Result<Result<Self, String>> {
        let Some(text) = manifest.for_crates(code) else { return Ok(Ok(Self::default())) };
        let mut job = shop.job(["sh", SCRIPT].map(Into::into).into())?;
        job.env.push(("FEATURES".into(), Vec::from_iter(manifest.features()).join(",").into()));
        if manifest.is_given {
            job.limits.cpu *= TIME_FACTOR;
            job.limits.wall *= TIME_FACTOR;
        }
        let folders = manifest.folders();
        job.files = code.contents();
        job.files.retain(|(name, _)| {
            let is_given = manifest.is_given && code.given.contains(name);
            name != Path::new(MANIFEST)
                && (is_given || folders.iter().any(|it| name.starts_with(it)))
        });
        let own = [(MANIFEST, &*text), (STAND_IN, ""), (SCRIPT, include_str!("crates.sh"))];
        job.files.extend(own.map(text_file));
        let folder = match shop.build(job, &KEPT)? {
            Ok(folder) => folder,
            Err(message) => return Ok(Err(message)),
        };
        let (for_code, out_dir) = options(&folder, "judge_code.txt", true)?;
        // What the tests can name must not depend on the student.
        let (for_tests, _) = options(&folder, "judge_tests.txt", manifest.is_given)?;
        Ok(Ok(Self { folder: Some(folder), for_code, for_tests, out_dir }))
    }

    /// Why the dependencies did not build, unless it is for a crate that the student had to write.
    pub fn fault(code: Code<'_>, manifest: &Manifest, message: &str) -> Option<Error> {
        let first = message.lines().find_map(|line| line.strip_prefix("error: "));
        let (who, place) = match manifest.is_given {
            true => (code.problem, "a crate with its Cargo.toml"),
            false => ("the project", "the project"),
        };
        let error = if lacks_crate(message) {
            Error::new(format!("{who} needs a crate that is not on this machine"))
                .hint(format!("builds are offline: run `cargo fetch` in {place}, then judge again"))
        } else if first.is_some() && !manifest.folders().is_empty() {
            return None;
        } else {
            Error::new(format!("the dependencies of {who} do not build")).hint(format!(
                "see that `cargo test --offline` works in {place}; only a problem may name a crate by its path"
            ))
        };
        Some(error.cause(first.unwrap_or("Cargo took too much time or memory")))
    }
}

/// Those of Cargo's options for rustc that concern other crates, and the build script's folder.
fn options(folder: &Path, file: &str, names_crates: bool) -> Result<(Vec<String>, Option<String>)> {
    let path = folder.join(file);
    let text = fs::read_to_string(&path).at("read", &path)?;
    let moved = |value: &str| {
        let Some((before, below)) = value.rsplit_once(BUILT) else { return value.to_owned() };
        let kind = before.split('/').next().unwrap_or_default();
        let below = below.strip_suffix(".rmeta").map_or(below.into(), |it| format!("{it}.rlib"));
        format!("{kind}{}{BUILT}{below}", folder.display())
    };
    let (mut options, mut out_dir) = (Vec::new(), None);
    for (option, value) in text.lines().zip(text.lines().skip(1)) {
        match option {
            "--extern" if value.starts_with("judge_code=") => {}
            "--extern" | "--cfg" if !names_crates => {}
            "--extern" | "--cfg" | "-L" | "-l" => options.extend([option.into(), moved(value)]),
            "OUT_DIR" if !value.is_empty() => out_dir = Some(moved(value)),
            _ => {}
        }
    }
    Ok((options, out_dir))
}
