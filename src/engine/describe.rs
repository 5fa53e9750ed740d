//! How a run ended, in words.

use crate::error::Error;
use crate::sandbox::{Execution, Exit, Limits, Stop};
use crate::text::Excerpt;
use crate::units::{show_size, show_time};
use crate::verdict::Verdict;

/// How many lines of stderr an error message quotes.
const QUOTED_LINES: usize = 5;

const SIGNALS: [(i32, &str); 11] = [
    (libc::SIGSEGV, "SIGSEGV, segmentation fault: it used memory that is not its own"),
    (libc::SIGBUS, "SIGBUS, bus error: it used memory that does not exist"),
    (libc::SIGABRT, "SIGABRT, abort: a failed assertion, an uncaught exception or a damaged heap"),
    (libc::SIGFPE, "SIGFPE, arithmetic error: most often a division by zero"),
    (libc::SIGILL, "SIGILL, illegal instruction: often a function that ends without `return`"),
    (libc::SIGTRAP, "SIGTRAP, trap: often a function that ends without `return`"),
    (libc::SIGPIPE, "SIGPIPE, broken pipe: it wrote where nobody was reading"),
    (libc::SIGKILL, "SIGKILL, kill signal"),
    (libc::SIGTERM, "SIGTERM, request to end"),
    (libc::SIGALRM, "SIGALRM, timer of its own"),
    (libc::SIGXFSZ, "SIGXFSZ, file that grew too large"),
];

/// How a process exited, worded to follow "the program" or "the checker".
pub fn exit(exit: Exit) -> String {
    match exit {
        Exit::Code(code) => format!("exited with code {code}"),
        Exit::Signal(signal) => match SIGNALS.iter().find(|(number, _)| *number == signal) {
            Some((_, explained)) => format!("was ended by {explained}"),
            None => format!("was ended by signal {signal}"),
        },
        // The file itself is there, so what is missing is its loader.
        Exit::NotStarted(libc::ENOENT) => {
            "could not be started: it needs a loader or an interpreter that is not installed here"
                .into()
        }
        Exit::NotStarted(errno) => {
            format!("could not be started: {}", std::io::Error::from_raw_os_error(errno))
        }
    }
}

/// Whether a run that passed the wall limit spent that time waiting.
pub fn is_idle(run: &Execution) -> bool {
    run.stopped == Some(Stop::Wall) && run.cpu < run.wall / 2
}

/// Why `run` earned `verdict`, worded like [`exit`].
pub fn failure(verdict: Verdict, run: &Execution, limits: &Limits) -> String {
    let memory = show_size(limits.memory);
    match verdict {
        Verdict::Ole if run.stopped == Some(Stop::Disk) => {
            format!("wrote more than {} to files", show_size(limits.disk))
        }
        Verdict::Ole => format!("printed more than the limit of {}", show_size(limits.output)),
        Verdict::Mle if run.memory > limits.memory => {
            format!("used {} of memory or more; the limit is {memory}", show_size(run.memory))
        }
        Verdict::Mle => format!("ran out of memory; the limit is {memory}"),
        Verdict::Tle if is_idle(run) => format!(
            "was idle (asleep or waiting for input) past the wall limit of {}, using {} of CPU time",
            show_time(limits.wall),
            show_time(run.cpu)
        ),
        Verdict::Tle if run.stopped == Some(Stop::Wall) => {
            format!("was still busy at the wall limit of {}", show_time(limits.wall))
        }
        Verdict::Tle => {
            format!("was busy for more than the CPU time limit of {}", show_time(limits.cpu))
        }
        Verdict::Re if run.stack_exhausted => "ran out of stack (a stack overflow)".to_owned(),
        _ => exit(run.exit),
    }
}

/// That `run` did not create the output file `name`, worded like [`exit`].
pub fn missing_file(name: &str, run: &Execution) -> String {
    match run.output {
        0 => format!("did not create the output file {name}"),
        _ => format!("printed to stdout, but this problem wants the answer in the file {name}"),
    }
}

/// The end of what a program wrote, where the reason for its failure tends to be.
pub fn last_lines(written: &[u8]) -> Option<String> {
    let written = written.trim_ascii();
    let lines = Excerpt::tail(written, QUOTED_LINES).lines;
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// Why `run` failed, in its own last words if it had any.
pub fn cause(run: &Execution) -> String {
    last_lines(&run.stderr).unwrap_or_else(|| exit(run.exit))
}

/// An error with this `message`, whose cause is the end of what a program has `written`.
pub fn quoting(message: String, written: &[u8]) -> Error {
    last_lines(written).into_iter().fold(Error::new(message), Error::cause)
}
