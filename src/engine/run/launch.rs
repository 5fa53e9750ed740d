//! Changes a job that starts a program so that it starts it as a case says, and shows that command.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::call::{Harness, RECORD};
use crate::engine::Runnable;
use crate::language::Language;
use crate::model::{Invocation, Start};
use crate::sandbox::{Content, Execution, Exit, Job};
use crate::text;

// What these scripts work on comes in arguments and variables, and is never a part of their text.

/// Links `$0` to the executable `$1`, and runs the rest. A program's `argv[0]` is then `./ID`.
const LINK: &str = r#"ln -s "$1" "$0" && shift && exec "$@""#;
/// Makes `$0` executable, and runs the rest.
const ALLOW: &str = r#"chmod +x "$0" && exec "$@""#;
/// The script `./ID`. `JUDGE_START` names the variables that hold the program's command line.
const LAUNCHER: &str = "#!/bin/sh\neval \"exec $JUDGE_START \\\"\\$@\\\"\"\n";
const SHELL: [&str; 2] = ["/bin/sh", "-c"];

/// A shell reports these signals, which only a crash sends, as an exit code of 128 more.
const CRASH_SIGNALS: [i32; 6] =
    [libc::SIGILL, libc::SIGTRAP, libc::SIGABRT, libc::SIGBUS, libc::SIGFPE, libc::SIGSEGV];

/// A built program, under the name by which a case starts it.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub program: &'a Runnable,
    /// The problem's id.
    pub id: &'a str,
    pub run: &'a Invocation,
}

impl Launch<'_> {
    pub fn harness(self) -> Option<&'static Harness> {
        self.program.language().and_then(Harness::of)
    }

    fn is_one_executable(self) -> bool {
        self.program.language().is_some_and(Language::makes_executable)
    }

    /// The name in the working folder that starts the program, and that no other file may have.
    pub fn reserved_name(self) -> Option<PathBuf> {
        let is_used = match self.run.start {
            Start::Shell(_) => true,
            Start::ByName => self.is_one_executable() && !self.run.gives(self.id.as_ref()),
            _ => false,
        };
        is_used.then(|| self.id.into())
    }

    /// `job` starts the program with no arguments. It will do so through the command `wrapper`.
    pub fn adapt(self, job: &mut Job<'_>, wrapper: &[OsString]) {
        let name = OsString::from(format!("./{}", self.id));
        let shell = |script: &str| [SHELL[0], SHELL[1], script].map(OsString::from);
        let (program, args) = (std::mem::take(&mut job.argv), self.run.args.iter().map(Into::into));
        let linked = shell(LINK).into_iter().chain([name.clone()]).chain(program.clone());
        let wrapped = wrapper.iter().cloned().chain(program);
        job.argv = match (&self.run.start, self.harness()) {
            (Start::Shell(command), _) if self.is_one_executable() && wrapper.is_empty() => {
                linked.chain(shell(command)).collect()
            }
            (Start::Shell(command), _) => {
                let words =
                    wrapped.enumerate().map(|(at, word)| (format!("JUDGE_WORD_{at}"), word));
                let words: Vec<_> = words.collect();
                let start: String = words.iter().map(|(name, _)| format!("\"${name}\" ")).collect();
                job.env.extend(words.into_iter().map(|(name, word)| (name.into(), word)));
                job.env.push(("JUDGE_START".into(), start.into()));
                job.files.push((self.id.into(), Content::Bytes(LAUNCHER.as_bytes())));
                shell(ALLOW).into_iter().chain([name]).chain(shell(command)).collect()
            }
            (Start::Call(call), Some(harness)) => {
                let mut argv: Vec<_> = wrapped.collect();
                let as_module = self.program.language().and_then(|it| it.quirks().module_flag);
                let flag = argv.iter().rposition(|word| as_module.is_some_and(|flag| word == flag));
                argv.insert(flag.unwrap_or(argv.len() - 1), format!("./{}", harness.name).into());
                job.files.push((harness.name.into(), Content::Bytes(harness.source.as_bytes())));
                argv.into_iter().chain([call.into(), RECORD.into()]).collect()
            }
            _ if self.reserved_name().is_some() => {
                linked.chain(wrapper.iter().cloned()).chain([name]).chain(args).collect()
            }
            _ => wrapped.chain(args).collect(),
        };
    }

    /// Turns a shell's report of a crash back into the signal, unless that very code is `expected`.
    pub fn restore_signal(self, execution: &mut Execution, expected: Option<i32>) {
        if let (Start::Shell(_), Exit::Code(code)) = (&self.run.start, execution.exit)
            && CRASH_SIGNALS.contains(&(code - 128))
            && expected != Some(code)
        {
            execution.exit = Exit::Signal(code - 128);
        }
    }

    /// What starts the program in the student's own terminal, such as `python3 wc.py`.
    fn typed_start(self) -> Vec<String> {
        let argv = self.program.job(&[""; 0], Default::default()).argv;
        match self.program.language().filter(|_| !self.is_one_executable()) {
            Some(language) => {
                let last = Path::new(argv.last().map_or("".as_ref(), OsString::as_os_str));
                let own = self.program.folder.iter().find_map(|it| last.strip_prefix(it).ok());
                let flag = language.quirks().module_flag.filter(|it| argv.contains(&it.into()));
                let main = own.or(last.strip_prefix(".").ok()).unwrap_or(last).display();
                let words = language.run.first().cloned().into_iter().chain(flag.map(String::from));
                words.chain([main.to_string()]).collect()
            }
            None => vec![format!("./{}", self.id)],
        }
    }

    /// The run as a line for a terminal, and a note if that needs one. A plain run has neither.
    pub fn typed(self) -> (Option<String>, Option<String>) {
        match &self.run.start {
            Start::Program | Start::Call(_) => (None, None),
            Start::ByName => {
                (Some(text::shell_words(self.typed_start().iter().chain(&self.run.args))), None)
            }
            Start::Shell(command) => {
                let (name, start) =
                    (format!("./{}", self.id), text::shell_words(self.typed_start()));
                let differs = name != start && command.contains(&name);
                (Some(command.clone()), differs.then(|| format!("`{name}` stands for `{start}`.")))
            }
            Start::Linter(command) => (Some(command.clone()), None),
        }
    }
}
