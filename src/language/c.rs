//! The quirks of C and C++, and the reports of their library and sanitizers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::quirks::{ForeignSources, Quirks};
use super::scan::{Import, before, identifiers, offset, tokens};
use super::trace::{Location, PathStyle, Trace};

pub fn c() -> Quirks {
    Quirks {
        id: "c",
        aliases: &["cgmp"],
        flush_call: Some("`fflush(stdout);`"),
        exit_zero_advice: Some("Declare `int main`, and end it with `return 0;`."),
        is_preferred_reference: true,
        parse_imports: Some(|_, text| text.lines().filter_map(include).collect()),
        live_code: Some(live_code),
        // gcc 15 takes C23, in which `bool` and `static_assert` need no header.
        other_standards: &[&["-std=gnu2x", "-includestdbool.h", "-Dstatic_assert=_Static_assert"]],
        compiler: Some("gcc"),
        ..Quirks::default()
    }
}

pub fn cpp() -> Quirks {
    let flush_call = Some("`std::cout << std::endl;` or `fflush(stdout);`");
    let foreign_sources =
        Some(ForeignSources { extension: "c", before: &["-x", "c"], after: &["-x", "none"] });
    // A global such as `numbers` or `byte` clashes with a name that a later standard has added.
    let other_standards: &[&[&str]] = &[&["-std=gnu++17"], &["-std=gnu++14"]];
    Quirks { id: "cpp", aliases: &["cppgmp"], flush_call, foreign_sources, other_standards, ..c() }
}

/// A source that ends in a capital `.C` is C++.
pub fn dialect_by_extension(name: &Path) -> Option<&'static str> {
    (name.extension()? == "C").then_some("cpp")
}

/// `name` with `.cpp` for `.C`, which would otherwise be built as `.c`.
pub fn name_in_dialect(name: &Path) -> PathBuf {
    dialect_by_extension(name).map_or(name.to_owned(), |_| name.with_extension("cpp"))
}

fn include(line: &str) -> Option<Import> {
    let operand = line.trim().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    let name = operand.split(['"', '<', '>']).nth(1)?;
    Some(vec![name.replace('\\', "/").into()])
}

/// A file that a source includes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Include {
    /// This has no leading `./` or `../`.
    pub name: PathBuf,
    /// Whether it stands in `<>`, so that the compiler does not look beside the source.
    pub is_angled: bool,
}

/// The `#define` lines of `text` that are in force.
pub fn definitions(text: &str) -> String {
    let code = live_code(text);
    let defines = |line: &&str| line.trim_start_matches([' ', '#']).starts_with("define ");
    code.lines().filter(defines).flat_map(|line| [line, "\n"]).collect()
}

/// The `#include` lines of `text` that are in force after the `definitions` of other files.
pub fn includes(definitions: &str, text: &str) -> Vec<Include> {
    if !text.contains("include") {
        return Vec::new();
    }
    let parse = |line: &str| {
        let name = include(line)?.pop()?.to_string_lossy().trim_start_matches(['.', '/']).into();
        Some(Include { name, is_angled: !line.contains('"') })
    };
    live_code(&[definitions, text].concat()).lines().filter_map(parse).collect()
}

/// The source without comments, literals, and what only a flag such as `-DTEST` would turn on.
pub fn live_code(text: &str) -> String {
    let (mut code, mut end) = (String::new(), 0);
    for token in tokens(text).into_iter().chain([&text[text.len()..]]) {
        let gap = &text[end..offset(text, token)];
        if code.ends_with("include") {
            code += before(gap, "\n");
        }
        if !gap.is_empty() {
            code.push(if gap.contains('\n') { '\n' } else { ' ' });
        }
        code += token;
        end = offset(text, token) + token.len();
    }
    // For each open conditional, this holds whether its present branch is off.
    let (mut is_off, mut macros) = (Vec::new(), HashMap::new());
    let mut live = Vec::new();
    for line in code.lines() {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        let is_inside_off = is_off.last() == Some(&true);
        if directive.starts_with("if") {
            is_off.push(is_inside_off || is_off_by_default(directive, &macros));
        } else if directive.starts_with("endif") {
            is_off.pop();
        } else if directive.starts_with("el") && is_off.pop().is_some() {
            is_off.push(is_off.last() == Some(&true));
        } else if let Some(definition) =
            directive.strip_prefix("define ").filter(|_| !is_inside_off)
        {
            let (name, value) = definition.split_once(' ').unwrap_or((definition, ""));
            macros.insert(name, value.trim());
        }
        live.extend((is_off.last() != Some(&true)).then_some(line));
    }
    live.join("\n")
}

/// Whether a condition tests one macro, which the source has not turned on among its `macros`.
fn is_off_by_default(directive: &str, macros: &HashMap<&str, &str>) -> bool {
    let is_plain = !directive.contains(['!', '|', '=', '<', '>']);
    match identifiers(directive).collect::<Vec<_>>()[..] {
        // The compiler itself defines names that begin with an underscore.
        [.., name] if name.starts_with('_') || !is_plain => false,
        ["ifdef", name] | ["if", "defined", name, ..] => !macros.contains_key(name),
        ["if", "true"] => false,
        ["if", name] => match name.parse::<u32>() {
            Ok(number) => number == 0,
            Err(_) => macros.get(name).is_none_or(|value| *value == "0"),
        },
        _ => false,
    }
}

/// Parses the report of an uncaught C++ exception, or of a failed `assert`.
pub fn library_trace(stderr: &str) -> Option<Trace> {
    const UNCAUGHT: &str = "terminate called after throwing an instance of '";
    const ASSERTION: &str = ": Assertion ";
    let mut trace = if let Some((_, report)) = stderr.split_once(UNCAUGHT) {
        let (name, rest) = report.split_once('\'')?;
        let what = rest.split_once("what():").and_then(|(_, what)| what.lines().next());
        Trace::new(&what.map_or(name.to_owned(), |what| format!("{name}: {}", what.trim())), None)
    } else {
        let failures = stderr.lines().filter(|line| line.ends_with(" failed."));
        let (before, condition) = failures.rev().find_map(|line| line.split_once(ASSERTION))?;
        let condition = condition.trim_end_matches(" failed.").trim_matches(['`', '\'']);
        let location = before.split(": ").find_map(Location::parse);
        Trace::new(&format!("assertion failed: {condition}"), location)
    };
    // The C++ library's bounds check quotes its own code, as in `__n < this->size()`.
    if trace.message.contains("__") && trace.message.contains("size()") {
        trace.description = "used an index outside a vector, an array or a string".into();
    }
    Some(trace)
}

/// What AddressSanitizer's names for faults mean.
const FAULTS: [(&str, &str); 13] = [
    ("heap-buffer-overflow", "went outside an array that it had allocated"),
    ("stack-buffer", "went outside a local array"),
    ("dynamic-stack-buffer", "went outside a local array"),
    ("global-buffer-overflow", "went outside a global array"),
    ("heap-use-after-free", "used memory that had been freed"),
    ("stack-use-after", "used a local variable that no longer exists"),
    ("double-free", "freed the same memory twice"),
    ("free", "freed memory that it had not allocated"),
    (
        "alloc-dealloc-mismatch",
        "freed memory with the wrong one of `free`, `delete` and `delete[]`",
    ),
    ("null", "used a null pointer, or a small number as an address"),
    ("SEGV", "used memory that is not its own, through a bad index or pointer"),
    ("FPE", "divided by zero"),
    ("ABRT", "was aborted"),
];

pub fn address_sanitizer_trace(stderr: &str) -> Option<Trace> {
    let (_, report) = stderr.split_once("ERROR: AddressSanitizer: ")?;
    let fault = report.trim_start_matches("attempting ").split([' ', ':', '\n']).next()?;
    let fault = if report.contains("address points to the zero page") { "null" } else { fault };
    let trace = Trace::new(fault, sanitizer_frames(report.lines())).overflow_if("stack-overflow");
    let description = match FAULTS.iter().find(|(name, _)| trace.message.starts_with(name)) {
        Some(&(_, meaning)) => meaning.to_owned(),
        None => format!("misused memory (`{}`)", trace.message),
    };
    Some(Trace { description, paths: PathStyle::InBuildFolder, ..trace })
}

/// The reports of undefined behaviour, after each of which the program went on.
pub fn undefined_behaviour(stderr: &str) -> impl Iterator<Item = Trace> {
    const MARK: &str = ": runtime error: ";
    stderr.match_indices(MARK).map(|(start, _)| {
        let location = stderr[..start].rsplit('\n').next().and_then(Location::parse);
        let mut lines = stderr[start + MARK.len()..].lines();
        let message = lines.next().unwrap_or_default();
        let frames = sanitizer_frames(lines.take_while(|line| !line.contains(MARK)));
        let trace = Trace::new(message, location.into_iter().chain(frames));
        let description = format!("did what the language forbids (`{}`)", trace.message);
        Trace { description, paths: PathStyle::InBuildFolder, ..trace }
    })
}

/// The first stack among `lines`: later ones tell where memory was allocated or freed.
pub(super) fn sanitizer_frames<'a>(
    lines: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = Location> {
    let is_frame = |line: &&str| line.starts_with("    #");
    lines.skip_while(move |line| !is_frame(line)).take_while(is_frame).filter_map(|line| {
        let path_start = line.find(" /").or_else(|| line.rfind(' '))?;
        Location::parse(&line[path_start..])
    })
}
