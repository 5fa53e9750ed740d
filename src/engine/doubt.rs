//! Failures that may be the machine's doing, which no cache key can take in.

use std::path::Path;

use super::build::Staged;
use super::decide::decide;
use super::{Attempt, Build, Engine, describe, last_words};
use crate::error::{Error, Result};
use crate::language::Language;
use crate::sandbox::{Exit, Level, Stop};
use crate::verdict::Verdict;

/// What tools say, in lower case, when the machine fails them or a part of them is killed.
const TROUBLE: [&str; 10] = [
    "no space left on device",
    "disk quota exceeded",
    "input/output error",
    "resource temporarily unavailable",
    "too many open files in system",
    "killed signal terminated program",
    "terminated with signal 9",
    "unable to execute command: killed",
    "signal: 9",
    "signal: killed",
];

/// What compilers say of a header or a library that may yet be installed.
const BUILD_LACKS: [&str; 3] = ["no such file or directory", "file not found", "cannot find -l"];

/// What runtimes say of one.
const RUN_LACKS: [&str; 4] =
    ["modulenotfounderror", "importerror", "cannot find module", "loading shared libraries"];

fn mentions(words: &[u8], marks: &[&str]) -> bool {
    let words = words.to_ascii_lowercase();
    marks.iter().any(|mark| memchr::memmem::find(&words, mark.as_bytes()).is_some())
}

/// Whether a compiler's `words` blame the machine, and are not merely quoting the sources.
pub fn blames_machine(words: &str, sources: &Staged) -> bool {
    let is_quoted = |mark| sources.files.values().any(|file| mentions(file, &[mark]));
    TROUBLE.into_iter().any(|mark| mentions(words.as_bytes(), &[mark]) && !is_quoted(mark))
}

/// Whether the same build would give this compile error again, whatever is installed by then.
pub fn error_lasts(words: &str) -> bool {
    !mentions(words.as_bytes(), &BUILD_LACKS)
}

impl Attempt {
    /// Whether the run may have been killed for the machine's want of memory, or starved.
    pub(super) fn was_disturbed(&self) -> bool {
        let run = &self.execution;
        match (self.verdict, run.stopped) {
            (Verdict::Re, None) => {
                run.exit == Exit::Signal(libc::SIGKILL) || mentions(&run.stderr, &TROUBLE)
            }
            (Verdict::Tle, Some(Stop::Wall)) => run.wall < self.limits.wall,
            _ => false,
        }
    }

    /// Whether the verdict can stand for a later run.
    pub(super) fn lasts(&self) -> bool {
        let lacks = self.verdict == Verdict::Re && mentions(&self.execution.stderr, &RUN_LACKS);
        !lacks && !self.was_disturbed()
    }
}

impl Engine {
    /// Fails if `command` names a file that the sandbox hides. Showing it would let a stranger's
    /// judge.toml read any file.
    pub(super) fn check_reach(&self, language: &Language, command: &[String]) -> Result<()> {
        const SHOWN: [&str; 8] =
            ["/usr", "/bin", "/lib", "/lib64", "/dev", "/proc", "/nix", "/gnu"];
        let trees = self.toolchain(language)?.job(Vec::new(), self.tool_limits()).readable;
        let is_hidden = |path: &&Path| {
            let mut shown = SHOWN.iter().map(Path::new).chain(trees.iter().map(AsRef::as_ref));
            path.iter().count() > 2
                && path.is_absolute()
                && path.exists()
                && !shown.any(|tree| path.starts_with(tree))
        };
        let words = command.iter().skip(1).chain(&language.flags);
        let parts = words.flat_map(|word| {
            word.trim_start_matches("-I").trim_start_matches("-L").split([':', '='])
        });
        match parts.map(Path::new).find(is_hidden).filter(|_| self.level() != Level::None) {
            None => Ok(()),
            Some(path) => Err(Error::new(format!(
                "judge.toml gives {} the path {}, which the sandbox hides",
                language.name,
                path.display()
            ))
            .hint("put those files below /usr/local, or in the problem's include/ folder")),
        }
    }

    /// Fails if the language's interpreter or virtual machine cannot even run its trial program.
    pub(super) fn check_runtime(&self, language: &Language) -> Result<()> {
        if language.run == ["{exe}"] {
            return Ok(());
        }
        self.check_reach(language, &language.run)?;
        self.runtimes.get(language.id.clone(), || {
            let Some(Build::Ready(trial)) = self.build_trial(language)? else { return Ok(()) };
            let job = trial.job(&[] as &[&str], self.tool_limits());
            let (_, finished) = self.capture(&job)?;
            let run = &finished.execution;
            if decide(run, &job.limits, false) != Some(Verdict::Re) {
                return Ok(());
            }
            Err(Error::new(format!("not even a trivial {} program runs here", language.name))
                .cause(last_words(&run.stderr).unwrap_or_else(|| describe::exit(run.exit)))
                .hint("check the language's settings in judge.toml, and run `judge doctor`"))
        })
    }
}
