//! Changes a job that starts a program so that it starts it as a case says, and shows that command.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::call::{Harness, RECORD};
use crate::engine::Runnable;
use crate::model::{BuildCommand, ExitRule, Expectations, Invocation, Place, Problem, Start};
use crate::sandbox::{Content, Execution, Exit, Job, Limits};
use crate::text;

// What these scripts work on comes in arguments and variables, and is never a part of their text.

/// Links `$0` to the executable `$1`, and runs the rest. A program's `argv[0]` is then `./ID`.
const LINK: &str = r#"ln -s "$1" "$0" && shift && exec "$@""#;
/// Makes `$0` executable, and runs the rest.
const ALLOW: &str = r#"chmod +x "$0" && exec "$@""#;
/// The script `./ID`. `JUDGE_START` names the variables that hold the program's command line.
const LAUNCHER: &str = "#!/bin/sh\neval \"exec $JUDGE_START \\\"\\$@\\\"\"\n";
const SHELL: [&str; 2] = ["/bin/sh", "-c"];

/// The signals that only a crash sends, with a shell's words for each. Its exit code is 128 more.
const CRASHES: [(i32, &str); 6] = [
    (libc::SIGILL, "Illegal instruction"),
    (libc::SIGTRAP, "Trace/breakpoint trap"),
    (libc::SIGABRT, "Aborted"),
    (libc::SIGBUS, "Bus error"),
    (libc::SIGFPE, "Floating point exception"),
    (libc::SIGSEGV, "Segmentation fault"),
];

/// A built program, under the name by which a case starts it.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub program: &'a Runnable,
    pub problem: &'a Problem,
    pub run: &'a Invocation,
}

/// What `./ID` is in the working folder.
enum Alias {
    /// A link to the executable.
    Link,
    /// A script that starts the program.
    Script,
}

impl Launch<'_> {
    fn harness(self) -> Option<&'static Harness> {
        self.program.language().and_then(Harness::of)
    }

    fn command_line(self) -> Vec<OsString> {
        self.program.bare_job(Limits::default()).argv
    }

    /// The name by which the problem's own build has `word` in the working folder, if it does.
    fn built_name(self, word: &OsStr) -> Option<PathBuf> {
        let folder = self.program.folder.as_ref().filter(|_| self.problem.build.is_some())?;
        let name = Path::new(word).strip_prefix(folder).ok()?;
        (!self.run.gives(name)).then(|| Path::new(".").join(name))
    }

    fn name(self) -> PathBuf {
        Path::new(".").join(&self.problem.id)
    }

    fn alias(self) -> Option<Alias> {
        let has_program = self.problem.build.as_ref().is_none_or(|it| it.run != BuildCommand::NONE);
        let is_shell = match self.run.start {
            Start::Shell(_) if !has_program => return None,
            Start::Shell(_) => true,
            Start::ByName => false,
            _ => return None,
        };
        let executable = match &self.command_line()[..] {
            [only] if self.program.folder.iter().any(|it| Path::new(only).starts_with(it)) => {
                only.clone()
            }
            _ => return is_shell.then_some(Alias::Script),
        };
        let is_needed = match self.built_name(&executable) {
            Some(own) => is_shell && own != self.name(),
            None => is_shell || !self.run.gives(self.problem.id.as_ref()),
        };
        is_needed.then_some(Alias::Link)
    }

    /// The name in the working folder that starts the program, and that no other file may have.
    pub fn reserved_name(self) -> Option<PathBuf> {
        self.alias().map(|_| self.problem.id.as_str().into())
    }

    /// `job` starts the program with no arguments. It will do so through the command `wrapper`.
    pub fn adapt(self, job: &mut Job<'_>, wrapper: &[OsString]) {
        let shell = |script: &str| [SHELL[0], SHELL[1], script].map(OsString::from);
        let (mut program, name) = (std::mem::take(&mut job.argv), self.name().into_os_string());
        match self.alias() {
            Some(Alias::Link) => {
                job.argv.extend(shell(LINK).into_iter().chain([name.clone()]).chain(program));
                program = vec![name];
            }
            Some(Alias::Script) => {
                let words =
                    program.drain(..).enumerate().map(|(at, it)| (format!("JUDGE_WORD_{at}"), it));
                let words: Vec<_> = words.collect();
                let start: String = words.iter().map(|(name, _)| format!("\"${name}\" ")).collect();
                job.env.extend(words.into_iter().map(|(name, word)| (name.into(), word)));
                job.env.push(("JUDGE_START".into(), start.into()));
                job.files
                    .push((self.problem.id.as_str().into(), Content::Bytes(LAUNCHER.as_bytes())));
                job.argv.extend(shell(ALLOW).into_iter().chain([name]));
            }
            None if self.run.start == Start::ByName => {
                program[0] = self.built_name(&program[0]).map_or(program[0].clone(), Into::into);
            }
            None => {}
        }
        let started: Vec<_> = match (&self.run.start, self.harness()) {
            (Start::Shell(command), _) => shell(command).into(),
            (Start::Call(call), Some(harness)) => {
                let as_module = self.program.language().and_then(|it| it.quirks().module_flag);
                let flag =
                    program.iter().rposition(|word| as_module.is_some_and(|flag| word == flag));
                program.insert(
                    flag.unwrap_or(program.len() - 1),
                    format!("./{}", harness.name).into(),
                );
                job.fork_server.iter_mut().for_each(|it| it.prelude = harness.prelude());
                job.files.push((harness.name.into(), Content::Bytes(harness.source.as_bytes())));
                program.into_iter().chain([call.into(), RECORD.into()]).collect()
            }
            _ => program.into_iter().chain(self.run.args.iter().map(Into::into)).collect(),
        };
        job.argv.extend(wrapper.iter().cloned().chain(started));
    }

    /// Turns a shell's report of a crash back into the signal. That is its exit code, or a line on
    /// stderr if the command went on. A case that expects that code, or anything on stderr, may mean it.
    pub fn restore_signal(self, execution: &mut Execution, expect: &Expectations) {
        let (Start::Shell(_), Exit::Code(code)) = (&self.run.start, execution.exit) else { return };
        let reads_stderr = expect.products.iter().any(|product| product.place == Place::Stderr);
        let stderr = String::from_utf8_lossy(&execution.stderr);
        let is_reported = |&(signal, words): &(i32, &str)| {
            // A program may say `Aborted` itself, but the library says why before it aborts.
            let mut lines = stderr.lines().skip(usize::from(signal == libc::SIGABRT));
            let is_said = lines.any(|line| line.trim_end_matches(" (core dumped)") == words);
            expect.exit != ExitRule::Code(128 + signal)
                && (code == 128 + signal || (is_said && !reads_stderr))
        };
        if let Some((signal, _)) = CRASHES.into_iter().find(is_reported) {
            execution.exit = Exit::Signal(signal);
        }
    }

    /// What starts the program in the student's own terminal, such as `python3 wc.py`.
    fn typed_start(self) -> String {
        if let Some(build) = &self.problem.build {
            return build.run.clone();
        }
        let argv = self.command_line();
        let (Some(language), [_, .., last]) = (self.program.language(), &argv[..]) else {
            return text::shell_words([self.name().to_string_lossy()]);
        };
        let folders = self.program.folder.iter().map(PathBuf::as_path).chain([Path::new(".")]);
        let main = folders.filter_map(|folder| Path::new(last).strip_prefix(folder).ok()).next();
        let main = main.map_or(last.to_string_lossy(), Path::to_string_lossy);
        let flag = language.quirks().module_flag.filter(|flag| argv.contains(&flag.into()));
        text::shell_words(
            language.run.first().map(String::as_str).into_iter().chain(flag).chain([&*main]),
        )
    }

    /// The run as a line for a terminal, and a note if that needs one. A plain run has neither.
    pub fn typed(self) -> (Option<String>, Option<String>) {
        match &self.run.start {
            Start::Program | Start::Call(_) | Start::Linter(_) | Start::Unit(_) => (None, None),
            Start::ByName => {
                let line = format!("{} {}", self.typed_start(), text::shell_words(&self.run.args));
                (Some(line.trim_end().to_owned()), None)
            }
            Start::Shell(command) => {
                let (name, start) = (self.name().display().to_string(), self.typed_start());
                let differs = name != start && command.contains(&name) && self.alias().is_some();
                (Some(command.clone()), differs.then(|| format!("`{name}` stands for `{start}`.")))
            }
        }
    }
}
