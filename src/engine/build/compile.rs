//! Runs the compiler in the sandbox, and tells a student's mistake from a broken toolchain.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::recipe::Sources;
use super::runnable::Build;
use super::stage::{EXE, Staged};
use crate::engine::cache::THIS_JUDGE;
use crate::engine::host::Host;
use crate::engine::{Key, describe, transient};
use crate::error::{At, Error, Result};
use crate::language::warnings::{is_strict, mentions_warning};
use crate::language::{Language, missing};
use crate::sandbox::{Content, Execution, Exit, Finished, Job, Stop};
use crate::text;
use crate::units::{show_size, show_time};

/// A compiler's message is cut to this many lines, each of at most this many characters.
const MAX_LINES: usize = 100;
const MAX_LINE_CHARS: usize = 500;
/// The last line of a message that was cut.
pub const CUT: &str = "… and more";

/// The folder of the build `key`, which `compile` fills unless its outcome is stored. A compile
/// error is stored like a result, so that `--no-cache` or a longer limit tries again.
pub fn build_once(
    host: &Host,
    key: &str,
    compile: impl FnOnce(&Path) -> Result<Build<()>>,
) -> Result<Build<PathBuf>> {
    let Host { cache, options, .. } = host;
    if let Some(folder) = cache.find_build(key) {
        return Ok(Ok(folder));
    }
    let error_key =
        Key::new("compile error").value((key, &*THIS_JUDGE, options.build_limits())).finish();
    if let Some(message) = cache.get(&error_key).filter(|_| options.reuse_results) {
        return Ok(Err(message));
    }
    let compiled = cache.store_build(key, compile)?;
    // A missing header or library may be installed by the next run.
    if let Some(message) = compiled.as_ref().err().filter(|message| !missing::in_build(message)) {
        cache.put(&error_key, message);
    }
    Ok(compiled)
}

/// Runs the `build` command of the sources' language. A warm start adds `readable` and `files` to the job.
pub fn compile_sources(
    host: &Host,
    sources: &Sources,
    readable: Option<PathBuf>,
    files: &[(PathBuf, Content<'_>)],
    folder: &Path,
) -> Result<Build<()>> {
    let Sources { language, toolchain, staged, .. } = sources;
    if language.build.is_empty() {
        return write_files(staged, folder).map(Ok);
    }
    let values = staged.values(language, None);
    // A course's own flags come later, so that its `-Wno-format` holds.
    let mut warning = language.clone();
    warning.flags.splice(..0, language.warning_flags().iter().map(|&flag| flag.into()));
    let (mut failures, mut headers) = (Vec::new(), BTreeSet::new());
    let others = language.builds_in_other_standards();
    let commands = [&language.build, &language.fallback].into_iter().chain(&others);
    for command in commands.filter(|it| !it.is_empty()) {
        let mut words = command.clone();
        words.extend(headers.iter().cloned());
        let mut job = toolchain.command(language, &words, &values, host.options.build_limits());
        job.readable.extend(readable.clone());
        job.files = [&staged.contents(), files].concat();
        let warned = toolchain.command(&warning, &words, &values, job.limits).argv;
        let (stdout, finished, said) = run_warned(host, job, warned)?;
        let Some(message) = whole_compile_error(host, &finished.execution, &stdout, staged)? else {
            host.cache.log_build(folder, &said);
            return save(language, &finished, folder);
        };
        headers.extend(language.missed_headers(&message));
        // What another standard objects to would only mislead.
        failures.extend((!others.contains(command)).then(|| shorten(&message)));
        if finished.execution.stopped.is_some() {
            break;
        }
    }
    // The edition that finds the least to object to is the one that the student wrote in.
    let errors = |message: &String| match message.ends_with(CUT) {
        true => usize::MAX,
        false => message.matches("error").count(),
    };
    let least = failures.into_iter().min_by_key(errors);
    Ok(Err(least.unwrap_or_default()))
}

/// Runs a build, and returns its stdout. Only its CPU time may count against it, so one that the
/// wall limit cut short while it was working starts again, with time enough.
pub fn run_build<'a>(host: &'a Host, mut job: Job<'_>) -> Result<(Vec<u8>, Finished<'a>)> {
    let (stdout, finished) = host.capture(&job)?;
    let Some(wall) = transient::wall_needed(&finished.execution, &job.limits) else {
        return Ok((stdout, finished));
    };
    drop(finished);
    job.limits.wall = wall;
    host.capture(&job)
}

/// Runs the build `plain` with the arguments `warned`, which ask for more warnings, and returns its
/// stdout, its end and the warnings. If those may have decided the outcome, `plain` itself decides.
pub fn run_warned<'a>(
    host: &'a Host,
    plain: Job<'_>,
    warned: Vec<OsString>,
) -> Result<(Vec<u8>, Finished<'a>, String)> {
    let (stdout, finished) = run_build(host, Job { argv: warned.clone(), ..plain.clone() })?;
    let run = &finished.execution;
    let said = String::from_utf8_lossy(&run.stderr).into_owned();
    let stands = match (run.stopped, run.exit) {
        _ if warned == plain.argv => true,
        // One warning can hide another, which the course may have made an error.
        (None, Exit::Code(0)) => {
            !mentions_warning(&said) || !warned.iter().any(|it| is_strict(&it.to_string_lossy()))
        }
        (None, _) => said.contains(": error: ") && !mentions_warning(&said),
        (Some(_), _) => false,
    };
    if stands {
        return Ok((stdout, finished, said));
    }
    drop(finished);
    let (stdout, finished) = run_build(host, plain)?;
    let said = said + &String::from_utf8_lossy(&finished.execution.stderr);
    Ok((stdout, finished, said))
}

/// The start of the compiler's message, if it failed by the fault of `sources`.
pub fn compile_error(
    host: &Host,
    execution: &Execution,
    stdout: &[u8],
    sources: &Staged,
) -> Result<Option<String>> {
    Ok(whole_compile_error(host, execution, stdout, sources)?.map(|message| shorten(&message)))
}

/// The same as [`compile_error`], but uncut.
pub fn whole_compile_error(
    host: &Host,
    execution: &Execution,
    stdout: &[u8],
    sources: &Staged,
) -> Result<Option<String>> {
    let limits = host.options.build_limits();
    let whole = String::from_utf8_lossy(&[&execution.stderr, stdout].concat()).trim().to_owned();
    let message = shorten(&whole);
    let overrun = match (execution.stopped, execution.exit) {
        (None, Exit::Code(0)) => return Ok(None),
        (None, Exit::Code(_)) if transient::blames_machine(&message, sources.files.values()) => {
            return Err(Error::new("this machine failed the compiler")
                .cause(message)
                .hint("free some memory or disk space, or lower -j, and judge again"));
        }
        (None, Exit::Code(_)) if !message.is_empty() => return Ok(Some(whole)),
        (None, Exit::Code(code)) => {
            return Ok(Some(format!("The compiler exited with code {code}.")));
        }
        (Some(Stop::Cpu), _) => format!("took more than {} of CPU time", show_time(limits.cpu)),
        // No compiler sleeps of its own accord.
        (Some(Stop::Wall), _) => {
            let waited = show_time(execution.wall);
            return Err(Error::new(format!("the build stalled for {waited}")).cause(message));
        }
        (Some(Stop::Memory), _) => {
            format!("took more than {} of memory", show_size(limits.memory))
        }
        (Some(Stop::Output | Stop::Disk), _) => "wrote more than any build should".to_owned(),
        (_, exit) => {
            return Err(Error::new(format!("the compiler {}", describe::exit(exit))).cause(message));
        }
    };
    Ok(Some(format!("The build was stopped: it {overrun}.\n{message}").trim_end().to_owned()))
}

/// Saves what a build made. Where that is one executable, nothing else is kept.
fn save(language: &Language, finished: &Finished<'_>, folder: &Path) -> Result<Build<()>> {
    if !language.makes_executable() {
        return finished.save(Path::new("."), folder).map(Ok);
    }
    let Some(mut built) = finished.open(Path::new(EXE))? else {
        let message = format!("the build command of {} made no executable", language.name);
        return Err(Error::new(message).hint("in judge.toml, have it write to {exe}"));
    };
    write_file(&mut built, &folder.join(EXE)).map(Ok)
}

/// Removes what a failed build has left in `folder`.
pub fn empty_folder(folder: &Path) -> Result<()> {
    fs::remove_dir_all(folder).at("remove", folder)?;
    fs::create_dir(folder).at("create", folder)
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

/// Anyone may read and run the file, whatever the umask, since a program may have another uid.
pub fn write_file(content: &mut dyn io::Read, path: &Path) -> Result<()> {
    let mut file = File::create(path).at("write", path)?;
    io::copy(content, &mut file).at("write", path)?;
    file.set_permissions(Permissions::from_mode(0o755)).at("write", path)
}

/// The first error is the one to mend, so the beginning is what is kept.
pub fn shorten(message: &str) -> String {
    let mut lines = message.trim().lines();
    let cut = |line: &str| text::shorten(line, MAX_LINE_CHARS);
    let mut kept: Vec<_> = lines.by_ref().take(MAX_LINES).map(cut).collect();
    kept.extend(lines.next().map(|_| CUT.to_owned()));
    kept.join("\n")
}
