//! Reads the text of a Makefile, and mends it for this machine.

use regex::regex;

use crate::language::{Tool, scan};

/// A Makefile may count on these folders, which archives and git lose when they are empty.
const OUTPUT_FOLDERS: [&str; 5] = ["obj", "objs", "bin", "build", "out"];
/// The goal that is added to a Makefile, and needs all of its own.
pub const EVERY_GOAL: &str = "judge-every-goal";

/// The folders for output that the Makefile `text` names.
pub fn output_folders(text: &str) -> impl Iterator<Item = &'static str> {
    OUTPUT_FOLDERS.into_iter().filter(|it| scan::identifiers(text).any(|word| word == *it))
}

/// The program that `line` starts. It is empty unless the line is a rule's command.
pub fn command_of(line: &str) -> &str {
    let command = line.strip_prefix('\t').unwrap_or_default().trim_start_matches(['@', '-', ' ']);
    command.split_whitespace().next().unwrap_or_default()
}

/// For a line such as `CC = clang-12`, the setting that names this machine's compiler in its place.
pub fn installed_compiler(line: &str) -> Option<String> {
    let (variable, value) = scan::before(line, "#").split_once('=')?;
    let (variable, name) =
        (variable.trim_end_matches([' ', '\t', ':', '?']), value.split_whitespace().next()?);
    let is_absent =
        ["CC", "CXX"].contains(&variable) && !name.contains('$') && Tool::find(name).is_none();
    is_absent.then(|| format!("{variable}={}", value.trim().replacen(name, own_compiler(name), 1)))
}

fn own_compiler(name: &str) -> &'static str {
    if name.contains("++") { "c++" } else { "cc" }
}

/// The Makefile `text` with [`EVERY_GOAL`], with no `rm` or `mkdir` that could spoil it, and with this machine's
/// compiler for one that is absent.
pub fn forgiving(text: &str) -> String {
    let mend = |line: &str| {
        let line = &without_windows_guard(line);
        let command = command_of(line);
        let is_compiler = ["clang", "gcc", "g++"].iter().any(|it| command.contains(it));
        match command {
            "rm" | "/bin/rm" | "$(RM)" | "${RM}" => line.replacen(command, "true", 1),
            "mkdir" | "md" => line.replacen(command, "mkdir -p", 1),
            _ if is_compiler && Tool::find(command).is_none() => {
                line.replacen(command, own_compiler(command), 1)
            }
            _ => line.to_owned(),
        }
    };
    let lines: Vec<_> = text.lines().map(mend).collect();
    let goals: Vec<_> = text.lines().filter_map(goal).collect();
    format!("{}\n\n{EVERY_GOAL}: {}\n", lines.join("\n"), goals.join(" "))
}

/// The command that Windows runs `if not exist` or `if exist`. It makes or removes something, and so
/// needs no guard once it is mended.
fn without_windows_guard(line: &str) -> String {
    let guarded =
        regex!(r#"(?i)^(\t[@ -]*)if +(?:not +)?exist +(?:"[^"]*"|\S+) +(?:\((.*)\) *|(.*))$"#);
    match guarded.is_match(line) {
        true => guarded.replace(line, "${1}${2}${3}").replace('\\', "/"),
        false => line.to_owned(),
    }
}

/// The goal that a line begins a rule for, unless that would remove what was built.
fn goal(line: &str) -> Option<&str> {
    let (name, rest) = line.split_once(':')?;
    let name = name.trim_end();
    let is_word = name.starts_with(|c: char| c.is_alphanumeric() || c == '$')
        && name.chars().all(|c| c.is_alphanumeric() || "_-./$(){}".contains(c))
        && name.matches(['(', '{']).count() == name.matches([')', '}']).count();
    (is_word && !rest.starts_with('=') && !name.contains("clean")).then_some(name)
}
