//! What the sanitizers and valgrind report of leaks and invalid accesses.

use super::c::{address_sanitizer_trace, sanitizer_frames};
use super::trace::{Location, PathStyle, Trace};

/// What valgrind's words for faults mean.
const VALGRIND_FAULTS: [(&str, &str); 8] = [
    ("Invalid read", "read memory that is not its own"),
    ("Invalid write", "wrote to memory that is not its own"),
    ("Invalid free", "freed memory that it had not allocated, or had freed already"),
    ("Mismatched free", "freed memory with the wrong one of `free`, `delete` and `delete[]`"),
    ("Conditional jump or move depends on uninitialised", UNSET),
    ("Use of uninitialised", UNSET),
    ("Source and destination overlap", "copied between two areas that overlap"),
    ("Jump to the invalid address", "called a function through a bad pointer"),
];
const UNSET: &str = "used a value that was never set";

/// The first fault in a log of the sanitizers.
pub fn sanitizer_fault(log: &str) -> Option<Trace> {
    address_sanitizer_trace(log).or_else(|| {
        let (_, report) = log.split_once("ERROR: LeakSanitizer: detected memory leaks")?;
        let (_, summary) = report.split_once("SUMMARY: AddressSanitizer: ")?;
        let words: Vec<_> = summary.split_whitespace().collect();
        // A direct leak comes first, and is where a lost list or tree begins.
        let trace = leak(words.first()?, words.get(4)?, sanitizer_frames(report.lines()));
        Some(Trace { paths: PathStyle::InBuildFolder, ..trace })
    })
}

/// The command that a log of valgrind is about.
pub fn valgrind_command(log: &str) -> Option<&str> {
    valgrind_lines(log).find_map(|line| line.strip_prefix("Command: "))
}

/// The first fault in a log of valgrind, whose frames have whole paths.
pub fn valgrind_fault(log: &str) -> Option<Trace> {
    let lines: Vec<_> = valgrind_lines(log).collect();
    let frames = |start: usize| {
        let frames = lines[start + 1..].iter().map(|line| line.trim_start());
        let frames =
            frames.take_while(|line| line.starts_with("at 0x") || line.starts_with("by 0x"));
        frames.filter_map(|line| Location::parse(line.rsplit_once(" (")?.1.strip_suffix(')')?))
    };
    let access = lines.iter().enumerate().find_map(|(at, line)| {
        let (_, meaning) = VALGRIND_FAULTS.iter().find(|(start, _)| line.starts_with(start))?;
        let mut address = lines[at + 1..].iter().take_while(|line| !line.is_empty());
        let is_freed = !line.contains("free")
            && address.any(|line| line.ends_with("free'd") && line.contains("inside"));
        let description = if is_freed { "used memory that had been freed" } else { meaning };
        Some(Trace { description: description.into(), ..Trace::new(line, frames(at)) })
    });
    let trace = access.or_else(|| {
        // A record is `N bytes in M blocks are …`, with `(… direct, … indirect)` where a list begins.
        let records =
            lines.iter().enumerate().filter(|(_, line)| line.contains(" in loss record "));
        let (mut bytes, mut blocks, mut largest) = (0, 0, None);
        for (at, line) in records {
            let number = |text: &str| text.split(' ').next()?.replace(',', "").parse::<u64>().ok();
            blocks += number(line.split_once(" bytes in ")?.1)?;
            if !line.contains("indirectly lost") {
                // The largest comes last.
                (bytes, largest) = (bytes + number(line)?, Some(at));
            }
        }
        Some(leak(&bytes.to_string(), &blocks.to_string(), frames(largest?)))
    })?;
    Some(Trace { paths: PathStyle::InBuildFolder, ..trace })
}

/// The lines of a log without the process id with which each begins.
fn valgrind_lines(log: &str) -> impl Iterator<Item = &str> {
    log.lines().filter_map(|line| Some(line.strip_prefix("==")?.split_once("== ")?.1))
}

fn leak(bytes: &str, blocks: &str, frames: impl Iterator<Item = Location>) -> Trace {
    let plural = |number: &str| if number == "1" { "" } else { "s" };
    let amount = format!("{bytes} byte{} in {blocks} block{}", plural(bytes), plural(blocks));
    let description = format!("allocated memory that it never freed; it leaks {amount}");
    Trace { description, ..Trace::new("leak", frames) }
}
