//! Runs the compiler in the sandbox, and tells a student's mistake from a broken toolchain.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Build, EXE, Record, Sources, Staged};
use crate::engine::{Engine, describe, doubt};
use crate::error::{At, Error, Result};
use crate::language::Language;
use crate::sandbox::{Content, Execution, Exit, Finished, Limits, Stop};
use crate::text;
use crate::units::{GIB, MIB, show_size, show_time};

const MOST_LINES: usize = 100;
const MOST_LINE_CHARS: usize = 500;

impl Engine {
    pub(super) fn build_limits(&self) -> Limits {
        let cpu = Duration::from_secs(60).mul_f64(self.options.time_factor.max(1.0));
        Limits { cpu, wall: 2 * cpu, memory: 2 * GIB, output: 16 * MIB, disk: GIB }
    }

    /// Leaves in `folder` what running the program takes.
    pub(super) fn compile(&self, sources: &Sources, folder: &Path) -> Result<Record> {
        let record = match &sources.cargo {
            Some(bin) => self.compile_project(sources, bin.as_deref(), folder)?,
            None => match self.compile_warm(sources, folder) {
                Some(record) => record,
                None => self.compile_sources(sources, &sources.language, None, &[], folder)?,
            },
        };
        let Record::Failed(words) = record else { return Ok(record) };
        let language = self.languages.get(&sources.language.id).unwrap_or(&sources.language);
        self.check_reach(language, &language.build)?;
        let is_trial =
            |trial: &String| sources.staged.files.values().any(|file| file == trial.as_bytes());
        if language.trial.as_ref().is_some_and(|trial| !is_trial(trial))
            && let Some(Build::Failed(words)) = self.build_trial(language)?
        {
            return Err(Error::new(format!(
                "not even a trivial {} program builds here",
                language.name
            ))
            .cause(words)
            .hint("check the language's settings in judge.toml, and run `judge doctor`"));
        }
        Ok(Record::Failed(sources.staged.restore_names(&words)))
    }

    /// Builds the language's own program that prints `ok`, if it has one.
    pub fn build_trial(&self, language: &Language) -> Result<Option<Build>> {
        let Some(source) = &language.trial else { return Ok(None) };
        let recipe = self.sources(language.clone(), Staged::single(language, source), None)?;
        self.follow(&recipe).map(Some)
    }

    /// `readable` and `files` are what a warm start adds to the compiler's job.
    pub(super) fn compile_sources(
        &self,
        sources: &Sources,
        language: &Language,
        readable: Option<PathBuf>,
        files: &[(PathBuf, Content<'_>)],
        folder: &Path,
    ) -> Result<Record> {
        let Sources { toolchain, staged, .. } = sources;
        if language.build.is_empty() {
            return write_files(staged, folder).map(|()| Record::Built);
        }
        let values = staged.values(language, None);
        let mut failures = Vec::new();
        for command in
            [&language.build, &language.fallback].into_iter().filter(|words| !words.is_empty())
        {
            let mut job = toolchain.command(language, command, &values, self.build_limits());
            job.readable.extend(readable.clone());
            job.files = [&staged.contents(), files].concat();
            let (stdout, finished) = self.capture(&job)?;
            let Some(words) = self.complaint(&finished.execution, &stdout, staged)? else {
                return keep(language, &finished, folder);
            };
            failures.push(words);
            if finished.execution.stopped.is_some() {
                break;
            }
        }
        // The edition that finds the least to object to is the one that the student wrote in.
        let least = failures.into_iter().min_by_key(|words| words.matches("error").count());
        Ok(Record::Failed(least.unwrap_or_default()))
    }

    /// What the compiler said, if it failed by the fault of `sources`.
    pub(super) fn complaint(
        &self,
        execution: &Execution,
        stdout: &[u8],
        sources: &Staged,
    ) -> Result<Option<String>> {
        let limits = self.build_limits();
        let words = shorten(&String::from_utf8_lossy(&[&execution.stderr, stdout].concat()));
        let overrun = match (execution.stopped, execution.exit) {
            (None, Exit::Code(0)) => return Ok(None),
            (None, Exit::Code(_)) if doubt::blames_machine(&words, sources) => {
                return Err(Error::new("this machine failed the compiler")
                    .cause(words)
                    .hint("free some memory or disk space, or lower -j, and judge again"));
            }
            (None, Exit::Code(_)) if !words.is_empty() => return Ok(Some(words)),
            (None, Exit::Code(code)) => {
                return Ok(Some(format!("The compiler exited with code {code}.")));
            }
            (Some(Stop::Cpu), _) => format!("took more than {} of CPU time", show_time(limits.cpu)),
            // No compiler sleeps of its own accord.
            (Some(Stop::Wall), _) => {
                let waited = show_time(limits.wall);
                return Err(Error::new(format!("the build stalled for {waited}")).cause(words));
            }
            (Some(Stop::Memory), _) => {
                format!("took more than {} of memory", show_size(limits.memory))
            }
            (Some(Stop::Output | Stop::Disk), _) => "wrote more than any build should".to_owned(),
            (_, exit) => {
                return Err(
                    Error::new(format!("the compiler {}", describe::exit(exit))).cause(words)
                );
            }
        };
        Ok(Some(format!("The build was stopped: it {overrun}.\n{words}").trim_end().to_owned()))
    }
}

/// Of a build that makes one executable, only that is kept.
fn keep(language: &Language, finished: &Finished<'_>, folder: &Path) -> Result<Record> {
    if language.run != ["{exe}"] {
        return finished.save(Path::new("."), folder).map(|()| Record::Built);
    }
    let Some(mut built) = finished.open(Path::new(EXE))? else {
        return Err(Error::new(format!(
            "the build command of {} made no executable",
            language.name
        ))
        .hint("in judge.toml, have it write to {exe}"));
    };
    write_file(&mut built, &folder.join(EXE)).map(|()| Record::Built)
}

pub fn write_files(staged: &Staged, folder: &Path) -> Result<()> {
    for (name, content) in &staged.files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).at("create", &path)?;
        for inner in path.ancestors().skip(1).take_while(|inner| *inner != folder) {
            fs::set_permissions(inner, Permissions::from_mode(0o755)).at("create", inner)?;
        }
        write_file(&mut &content[..], &path)?;
    }
    Ok(())
}

/// Readable and runnable by all, whatever the umask: the program may run under another uid.
pub fn write_file(content: &mut dyn io::Read, path: &Path) -> Result<()> {
    let mut file = File::create(path).at("write", path)?;
    io::copy(content, &mut file).at("write", path)?;
    file.set_permissions(Permissions::from_mode(0o755)).at("write", path)
}

/// The first error is the one to mend, so the beginning is what is kept.
fn shorten(words: &str) -> String {
    let mut lines = words.trim().lines();
    let cut = |line: &str| text::shorten(line, MOST_LINE_CHARS);
    let mut kept: Vec<_> = lines.by_ref().take(MOST_LINES).map(cut).collect();
    kept.extend(lines.next().map(|_| "… and more".to_owned()));
    kept.join("\n")
}
