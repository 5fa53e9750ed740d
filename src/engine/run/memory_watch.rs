//! Has the sanitizers or valgrind watch a run, and reads what they found.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::disk;
use crate::engine::host::Host;
use crate::error::{At, Error, Result};
use crate::language::Tool;
use crate::language::memory_report::{sanitizer_fault, valgrind_command, valgrind_fault};
use crate::language::trace::Trace;
use crate::model::{MemoryChecker, ProblemLimits};
use crate::sandbox::{Content, Execution, Exit, Finished, Job};
use crate::text::shorten;
use crate::units::{GIB, MIB};

/// Each process writes its report here in the working folder, so that stderr stays the program's.
const LOGS: &str = ".judge-memory";
const MAX_LOGS: usize = 1000;
const MAX_LOG_BYTES: u64 = 4 * MIB;
/// A checker that has itself failed says one of these.
const BREAKDOWNS: [&str; 4] =
    ["fatal error", "CHECK failed", "unhandled instruction", "impossible"];
const MAX_CAUSE_CHARS: usize = 200;

/// This runs its arguments. Only a shell knows where the working folder is.
const WITH_SANITIZER_OPTIONS: &str = r#"ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=1:allocator_may_return_null=1:log_path=$HOME/$0/log" exec "$@""#;
const VALGRIND_FLAGS: [&str; 5] = [
    "--leak-check=full",
    "--trace-children=yes",
    "--fullpath-after=",
    "--vgdb=no",
    // A larger local array would otherwise be taken for a switch to another stack.
    "--max-stackframe=1073741824",
];

/// A memory checker that is installed here.
pub struct MemoryWatch {
    checker: MemoryChecker,
    /// The words that go before a command.
    pub wrapper: Vec<OsString>,
    readable: Vec<PathBuf>,
}

impl MemoryWatch {
    pub fn new(checker: MemoryChecker, limits: ProblemLimits) -> Result<Self> {
        let Some(name) = checker.program() else {
            let wrapper = ["/bin/sh", "-c", WITH_SANITIZER_OPTIONS, LOGS].map(Into::into).into();
            return Ok(Self { checker, wrapper, readable: Vec::new() });
        };
        let tool = Tool::find(name)
            .ok_or_else(|| Error::new(format!("`{name}` is not installed here")))?;
        // Valgrind gives a program 16 MiB of stack unless it is told otherwise.
        let stack = format!("--main-stacksize={}", limits.memory.clamp(16 * MIB, GIB));
        let kinds =
            if checker == MemoryChecker::StrictValgrind { "all" } else { "definite,indirect" };
        let own = [
            format!("--show-leak-kinds={kinds}"),
            format!("--log-file=%q{{HOME}}/{LOGS}/log.%p"),
            stack,
        ];
        let flags = VALGRIND_FLAGS.map(OsString::from).into_iter().chain(own.map(Into::into));
        let wrapper = [tool.program.into()].into_iter().chain(flags).collect();
        Ok(Self { checker, wrapper, readable: tool.trees })
    }

    /// Limits within which a watched run ends, if it keeps to the `usual` ones otherwise. The build
    /// is not optimised, and valgrind runs it some twenty times slower still.
    pub fn limits(&self, usual: ProblemLimits) -> ProblemLimits {
        let slowdown = if self.checker == MemoryChecker::Sanitizer { 10 } else { 50 };
        let time = usual.time * slowdown + Duration::from_secs(10);
        let wall = usual.wall.map(|wall| wall + 2 * time);
        ProblemLimits {
            time,
            wall,
            memory: usual.memory.saturating_mul(3).saturating_add(GIB),
            ..usual
        }
    }

    /// The words that go before a unit test, which may fork a child only to see it die.
    pub fn wrapper_of_test(&self) -> Vec<OsString> {
        let silence = self.checker.program().map(|_| "--child-silent-after-fork=yes".into());
        self.wrapper.iter().cloned().chain(silence).collect()
    }

    /// Whether a report may be of the test's own process. A sanitizer fails a process that it reports on.
    pub fn may_blame(&self, test: &Execution) -> bool {
        self.checker != MemoryChecker::Sanitizer || test.exit != Exit::Code(0)
    }

    pub fn equip(&self, job: &mut Job<'_>) {
        job.files.push((LOGS.into(), Content::Folder));
        job.readable.extend(self.readable.iter().cloned());
    }

    /// The first fault of any process of the program that was built in `folder`. It is an error if
    /// the checker did not do its work.
    pub fn fault(
        &self,
        host: &Host,
        finished: &Finished<'_>,
        folder: &Path,
    ) -> Result<Option<Trace>> {
        let copy = host.cache.scratch_folder()?;
        finished.save(Path::new(LOGS), copy.path())?;
        let mut paths = disk::list(copy.path()).at("list", copy.path())?;
        paths.retain(|path| path.is_file());
        let read = |path: &PathBuf| -> Result<String> {
            let log = disk::read_prefix(path, MAX_LOG_BYTES).at("read", path)?;
            Ok(String::from_utf8_lossy(&log).into_owned())
        };
        let mut was_watched = self.checker == MemoryChecker::Sanitizer;
        for log in paths.iter().take(MAX_LOGS).map(read) {
            let log = log?;
            let fault = match self.checker {
                MemoryChecker::Sanitizer => sanitizer_fault(&log),
                MemoryChecker::Valgrind | MemoryChecker::StrictValgrind => {
                    was_watched = true;
                    // The shell and its tools are watched too, and may leak as they please.
                    let is_own =
                        |it: &str| !it.starts_with('/') || Path::new(it).starts_with(folder);
                    valgrind_command(&log)
                        .filter(|it| is_own(it))
                        .and_then(|_| valgrind_fault(&log))
                }
            };
            let is_breakdown = |line: &&str| BREAKDOWNS.iter().any(|it| line.contains(it));
            match (fault, log.lines().find(is_breakdown)) {
                (Some(fault), _) => return Ok(Some(fault)),
                (None, Some(line)) => return Err(self.breakdown(line)),
                (None, None) => {}
            }
        }
        if was_watched { Ok(None) } else { Err(self.breakdown("it left no report")) }
    }

    pub fn breakdown(&self, cause: &str) -> Error {
        Error::new(format!("{} could not check the program", self.checker.name()))
            .cause(shorten(cause, MAX_CAUSE_CHARS))
    }
}
