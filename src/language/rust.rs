//! The quirks of Rust, and the reports of its panics.

use std::path::Path;

use memchr::memmem;

use super::flags::take_options;
use super::quirks::{Commands, Quirks};
use super::rust_paths::ROOT_PATHS;
use super::scan::{Import, MAX_MODULE_DEPTH, Syntax, code_tokens, quoted};
use super::trace::{Location, Trace};

pub fn rust() -> Quirks {
    Quirks {
        root_paths: Some(ROOT_PATHS),
        id: "rust",
        flush_call: Some("the writer's `flush()`"),
        installer: Some("want_rust"),
        follow_flags: Some(follow_flags),
        parse_imports: Some(parse_imports),
        ..Quirks::default()
    }
}

/// The options of ours and of Cargo's that rustc refuses to be given twice.
const SINGLE_OPTIONS: [&str; 2] = ["--edition", "--crate-name"];

/// Drops each such option that the course's flags give too.
fn follow_flags(flags: &[String], Commands { build, fallback, .. }: Commands<'_>) {
    let given = Vec::from_iter(take_options(flags, &SINGLE_OPTIONS).0.into_iter().map(|it| it.0));
    *build = take_options(build, &given).1;
    *fallback = take_options(fallback, &given).1;
    if fallback == build {
        fallback.clear();
    }
}

/// The course's flags, without those that a Cargo project's manifest decides.
pub fn flags_for_cargo(flags: &[String]) -> Vec<String> {
    take_options(flags, &SINGLE_OPTIONS).1
}

fn parse_imports(file: &Path, text: &str) -> Vec<Import> {
    let names_a_file = |line: &&str| line.starts_with("#[path") || line.contains("include");
    let names = text.lines().map(str::trim).filter(names_a_file).flat_map(quoted);
    names.map(|name| vec![name.into()]).chain(modules(file, text)).collect()
}

/// Finds each `mod name;`, also inside `mod outer { … }`.
fn modules(file: &Path, text: &str) -> Vec<Import> {
    let (stem, tokens) =
        (file.file_stem().unwrap_or_default().to_string_lossy(), code_tokens(Syntax::Rust, text));
    // For each open brace, this holds the module whose body it begins.
    let mut open = Vec::new();
    let mut found = Vec::new();
    for end in 1..=tokens.len() {
        match tokens[..end] {
            [.., "mod", name, "{"] => open.push(Some(name)),
            [.., "{"] => open.push(None),
            [.., "}"] => drop(open.pop()),
            [.., "mod", name, ";"] if open.len() < MAX_MODULE_DEPTH => {
                let path: Vec<_> = open.iter().flatten().copied().chain([name]).collect();
                let path = path.join("/");
                let files = |path| [format!("{path}.rs").into(), format!("{path}/mod.rs").into()];
                found.push([format!("{stem}/{path}"), path].into_iter().flat_map(files).collect());
            }
            _ => {}
        }
    }
    found
}

const PANICKED: &str = " panicked at ";
const OVERFLOWED: &str = "has overflowed its stack";

pub fn trace(stderr: &str) -> Option<Trace> {
    if stderr.contains(OVERFLOWED) && stderr.contains("fatal runtime error") {
        return Some(Trace::new(OVERFLOWED, None).overflow_if(OVERFLOWED));
    }
    let (_, report) = stderr.split_once(PANICKED)?;
    let mut lines = report.lines();
    let location = Location::parse(lines.next()?.strip_suffix(':')?);
    Some(Trace::new(lines.next()?, location).overflow_if(OVERFLOWED))
}

/// Takes the number out of `thread 'main' (343) panicked`. It would make the same program's
/// feedback differ from one grading to the next.
pub fn without_thread_ids(stderr: Vec<u8>) -> Vec<u8> {
    const OPEN: &[u8] = b"' (";
    let events = [format!("){PANICKED}"), format!(") {OVERFLOWED}")];
    let (mut kept, mut start) = (Vec::new(), 0);
    for quote in memmem::find_iter(&stderr, OPEN) {
        let id = quote + OPEN.len();
        let close = id + stderr[id..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        if events.iter().any(|event| stderr[close..].starts_with(event.as_bytes())) {
            kept.extend(&stderr[start..=quote]);
            start = close + 1;
        }
    }
    kept.extend(&stderr[start..]);
    kept
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_lifetime_hides_no_module() {
        let found = super::modules("main.rs".as_ref(), "mod a { struct S<'x> {\n}\nmod b; }");
        assert!(found.concat().contains(&"a/b.rs".into()), "{found:?}");
    }

    #[test]
    fn only_a_threads_id_goes() {
        let stderr =
            "'a' (1)\nthread 'main' (343) panicked at a.rs\n' (7) has overflowed its stack' (";
        let kept = "'a' (1)\nthread 'main' panicked at a.rs\n' has overflowed its stack' (";
        assert_eq!(super::without_thread_ids(stderr.into()), kept.as_bytes());
    }
}
