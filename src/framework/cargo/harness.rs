//! Is linked into each test binary, where it notes the panics and how libtest ended.
//!
//! The report is a list of fields with a NUL after each: libtest's log, and then a place, a message
//! and a backtrace for each of two panics. Those are the last in the test's own thread and the first
//! in any other. A field is empty where there is nothing to tell.

use std::backtrace::Backtrace;
use std::cell::Cell;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs, thread};

// `#[macro_use]` would let the code under test replace these, so they are imported after it.
pub use std::{assert, assert_eq, assert_ne, panic, unreachable};

const MAX_MESSAGE_CHARS: usize = 1 << 20;

struct Panic {
    place: String,
    message: String,
    calls: Option<Backtrace>,
}

struct Run {
    test: String,
    /// The test's file, and the lines of its own function there.
    file: String,
    lines: Vec<u32>,
    report: PathBuf,
    log: PathBuf,
    panics: [Option<Panic>; 2],
}

static RUN: Mutex<Option<Run>> = Mutex::new(None);

thread_local! {
    static IS_MAIN: Cell<bool> = const { Cell::new(false) };
    static IS_ENDING: Cell<bool> = const { Cell::new(false) };
}

extern "C" {
    fn atexit(handler: extern "C" fn()) -> i32;
}

/// libtest owns `main`, so the loader is the one to call `start`.
#[used]
#[cfg_attr(target_vendor = "apple", link_section = "__DATA,__mod_init_func")]
#[cfg_attr(not(target_vendor = "apple"), link_section = ".init_array")]
static START: extern "C" fn() = start;

extern "C" fn start() {
    // Neither the code under test nor a child of it is to find these.
    let take = |name| {
        let value = env::var(name).ok();
        env::remove_var(name);
        value
    };
    let names = ["JUDGE_TEST", "JUDGE_FILE", "JUDGE_LINES", "JUDGE_REPORT", "JUDGE_LOG"];
    let [Some(test), Some(file), Some(lines), Some(report), Some(log)] = names.map(take) else {
        return;
    };
    let lines = lines.split(' ').flat_map(str::parse).collect();
    // A test may move to another folder.
    let here = env::current_dir().unwrap_or_default();
    let (report, log) = (here.join(report), here.join(log));
    *run() = Some(Run { test, file, lines, report, log, panics: [None, None] });
    IS_MAIN.with(|it| it.set(true));
    panic::set_hook(Box::new(|info| {
        let payload = info.payload();
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied());
        note(info.location(), text.unwrap_or("a value that is no text"));
    }));
    // SAFETY: `end` is a plain function that lives as long as the process.
    unsafe { atexit(end) };
}

fn run() -> MutexGuard<'static, Option<Run>> {
    RUN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn note(place: Option<&panic::Location<'_>>, message: &str) {
    let Some(run) = &mut *run() else { return };
    let is_other = thread::current().name() != Some(&run.test);
    let slot = &mut run.panics[usize::from(is_other)];
    // Before it aborts, Rust adds a panic of its own to the one that matters.
    if slot.is_some() && (is_other || message.starts_with("panic in a ")) {
        return;
    }
    let is_in_test = match (place, &run.lines[..]) {
        (Some(at), &[first, last]) => at.file() == run.file && (first..=last).contains(&at.line()),
        _ => false,
    };
    // A backtrace would add nothing to the commonest failures, and takes longer than most tests.
    let is_plain = is_in_test || message.starts_with("not yet implemented");
    *slot = Some(Panic {
        place: place.map(ToString::to_string).unwrap_or_default(),
        message: message.chars().take(MAX_MESSAGE_CHARS).collect(),
        calls: (!is_plain).then(Backtrace::force_capture),
    });
    // The process may never come to its end.
    run.write("");
}

/// libtest runs a test in a thread of its own, so an exit from any but the main one is not libtest's.
extern "C" fn end() {
    if let (true, Some(run)) = (IS_MAIN.with(Cell::get), &*run()) {
        IS_ENDING.with(|it| it.set(true));
        run.write(&fs::read_to_string(&run.log).unwrap_or_default());
    }
}

impl Run {
    fn write(&self, log: &str) {
        let mut fields = vec![log.to_owned()];
        for panic in &self.panics {
            fields.extend(panic.as_ref().map_or_else(Default::default, |it| {
                // The time goes into finding the lines, which only a failure needs.
                let calls = it.calls.as_ref().filter(|_| log.starts_with("failed"));
                let calls = calls.map(ToString::to_string);
                [it.place.clone(), it.message.clone(), calls.unwrap_or_default()]
            }));
        }
        let text: String = fields.iter().map(|it| it.replace('\0', "\\0") + "\0").collect();
        fs::write(&self.report, text).ok();
    }
}

/// Keeps the shared libraries out of our backtraces. Where the C library's debugging information is
/// installed, as it is with Valgrind, reading that takes 70 ms and 35 MiB for each.
#[cfg(target_os = "linux")]
mod own_lines {
    use std::cell::Cell;
    use std::ffi::c_void;

    type Visit = unsafe extern "C" fn(*mut c_void, usize, *mut c_void) -> i32;

    extern "C" {
        fn __real_dl_iterate_phdr(visit: Visit, data: *mut c_void) -> i32;
    }

    /// The linker has the standard library call this to list what is loaded, the executable first.
    #[no_mangle]
    unsafe extern "C" fn __wrap_dl_iterate_phdr(visit: Visit, data: *mut c_void) -> i32 {
        match super::IS_ENDING.with(Cell::get) {
            true => __real_dl_iterate_phdr(first, (&mut (visit, data) as *mut (Visit, _)).cast()),
            false => __real_dl_iterate_phdr(visit, data),
        }
    }

    unsafe extern "C" fn first(object: *mut c_void, size: usize, both: *mut c_void) -> i32 {
        let (visit, data) = *both.cast::<(Visit, *mut c_void)>();
        visit(object, size, data);
        1
    }
}
