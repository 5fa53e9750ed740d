//! Reads a shell command roughly: which programs it starts, what it builds and what it installs.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex, regex};

use crate::language::Languages;
use crate::model::{is_build_tool, is_program_name, programs_in};
use crate::text::{self, pattern};

/// What a shell knows itself, and what every Linux has.
const ALWAYS_THERE: &str = "bash sh cd echo printf test true false exit export set unset source for while \
    until done fi elif case esac read eval trap wait time timeout ulimit cat cmp diff grep egrep fgrep sed awk \
    head tail sort uniq wc tr cut tee ls cp mv rm mkdir touch chmod ln sleep seq find pwd yes stdbuf local \
    return which basename dirname command";
/// These only look at files.
const VIEWERS: [&str; 10] =
    ["cat", "cmp", "diff", "grep", "egrep", "head", "tail", "wc", "test", "ls"];
/// Each of these needs what the sandbox does not have.
const OUTSIDE: [(&str, &str); 2] = [
    (
        "mvn mvnw gradle gradlew sbt npm npx yarn pnpm dotnet composer bundle flutter docker curl wget gh check50",
        "the network",
    ),
    ("git", "the repository's history"),
];

static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?s)'[^']*'|"(\\.|[^"\\])*"|\\."#));
static STEP_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"&&|;|\n"));
static INSTALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(?<keyword>(then|else|do)\s+)?(sudo\s+(-\w+\s+)*)?(?<tool>pip3?|python3?\s+-m\s+pip|apt-get|apt)\s(?<rest>[^|]*)$",
    )
});
static RENAMED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?<before>(^|[;&|(\n])\s*(timeout \S+ )?)(sudo\s+(-\w+\s+)*)?(?<name>python|pytest|py\.test)?(?<after>\s|$|[\w./])",
    )
});

/// `command`, with what is in quotes blanked out. Every byte keeps its place.
fn unquoted(command: &str) -> String {
    QUOTED.replace_all(command, |found: &Captures<'_>| "\0".repeat(found[0].len())).into_owned()
}

/// The commands that run one after another, each with the separator that follows it.
pub fn steps(command: &str) -> Vec<(&str, &str)> {
    let (plain, mut start, mut steps) = (unquoted(command), 0, Vec::new());
    for end in STEP_END.find_iter(&plain) {
        steps.push((&command[start..end.start()], &command[end.range()]));
        start = end.end();
    }
    steps.push((&command[start..], ""));
    steps
}

/// The words of `command` that could name a file, without `./`.
pub fn names(command: &str) -> impl Iterator<Item = PathBuf> {
    let words = command.split(|c: char| c.is_whitespace() || ";&|<>()'\"`=:,".contains(c));
    let words = words.map(|word| word.trim_start_matches("./"));
    words
        .filter(|word| {
            !word.is_empty() && !word.contains(['$', '*', '?']) && !word.starts_with(['-', '/'])
        })
        .map(Into::into)
}

/// The files that it plainly writes: after `>`, `-o` or `tee`, or as the target of a copy.
pub fn outputs(command: &str) -> Vec<PathBuf> {
    let named = command.split('>').skip(1).chain(command.split(" -o").skip(1));
    let named = named.chain(regex!(r"\|\s*tee\s+(-a\s)?").split(command).skip(1));
    let copies = steps(command).into_iter().map(|(step, _)| step.trim());
    let copies = copies.filter(|step| ["cp ", "mv "].iter().any(|it| step.starts_with(it)));
    let named = named.filter_map(first_name);
    let is_compiler =
        |name: &String| ["cc", "c++", "gcc", "g++", "clang", "clang++"].contains(&&**name);
    let is_unnamed = programs(command).iter().any(is_compiler)
        && !command.contains(" -o")
        && !command.contains(" -c");
    named
        .chain(copies.filter_map(|it| names(it).last()))
        .chain(is_unnamed.then(|| "a.out".into()))
        .collect()
}

/// The files that it needs before it has replaced or removed them. One that it only appends to is not
/// needed, and one that `rm` must find is.
pub fn inputs(command: &str) -> Vec<PathBuf> {
    let (mut read, mut gone) = (Vec::new(), Vec::new());
    for (step, _) in steps(command) {
        let mut named = Vec::from_iter(names(step).filter(|name| !gone.contains(name)));
        for output in outputs(step) {
            // A step may name one file as its input and as its output.
            if let Some(at) = named.iter().position(|name| *name == output) {
                named.remove(at);
            }
        }
        gone.extend(outputs(&step.replace(">>", " ").replace("tee -a", " ")));
        let removal = step.trim_start().strip_prefix("rm ");
        gone.extend(named.iter().filter(|_| removal.is_some()).cloned());
        if !removal.is_some_and(|it| regex!(r"(^|\s)-\w*f").is_match(it)) {
            read.extend(named);
        }
    }
    read
}

/// The file that the first word of `rest` names, if it names one.
pub fn first_name(rest: &str) -> Option<PathBuf> {
    names(rest.split_whitespace().next().filter(|word| !word.starts_with(['/', '&']))?).next()
}

/// The programs that it looks up on PATH.
pub fn programs(command: &str) -> Vec<String> {
    let plain = unquoted(command).replace(">&", "> ");
    programs_in(&plain).filter(|name| name.parse::<u32>().is_err()).map(Into::into).collect()
}

/// Those of its programs that a machine may lack.
pub fn needs(command: &str) -> impl Iterator<Item = String> {
    programs(command).into_iter().filter(|name| ALWAYS_THERE.split(' ').all(|it| it != name))
}

/// Why it cannot work in the sandbox, if it cannot.
pub fn obstacle(command: &str) -> Option<String> {
    if command.contains("${{") || command.contains("$GITHUB_") {
        return Some("it needs GitHub's variables".into());
    }
    let programs = programs(&command.replace("./", ""));
    OUTSIDE.iter().find_map(|(names, need)| {
        let name = names.split(' ').find(|name| programs.iter().any(|it| it == name))?;
        Some(format!("`{name}` needs {need}"))
    })
}

pub fn only_views(command: &str) -> bool {
    !command.contains("./") && programs(command).iter().all(|name| VIEWERS.contains(&&**name))
}

/// The start of `command` up to its last step that compiles, if it has one.
pub fn build_part(command: &str) -> Option<&str> {
    let compiles = |name: &String| {
        (is_build_tool(name) || name == "rustc") && !["python3", "valgrind"].contains(&&**name)
    };
    // A target such as `make test` runs the program too.
    let is_build = |step: &str| programs(step).first().is_some_and(compiles) && !is_make_test(step);
    let steps = steps(command);
    let last = steps.iter().rposition(|(step, _)| is_build(step))?;
    let before: usize = steps[..last].iter().map(|(step, end)| step.len() + end.len()).sum();
    let part = &command[..before + steps[last].0.len()];
    (!unquoted(part).contains(['|', '(', '{'])).then(|| part.trim())
}

pub fn is_make_test(command: &str) -> bool {
    let is_test = |word: &str| ["test", "check", "run", "grade"].iter().any(|it| word.contains(it));
    steps(command).iter().any(|(step, _)| step.trim().strip_prefix("make ").is_some_and(is_test))
}

/// Whether it is one program with its arguments.
pub fn is_simple(command: &str) -> bool {
    let has_marks =
        unquoted(command).contains([';', '&', '|', '<', '>', '(', '`', '#', '\n', '*', '?', '~']);
    !has_marks && !command.contains(['$', '`']) && shlex::split(command).is_some()
}

/// `command` as one step among others. Each of a grader's commands had a shell of its own.
pub fn enclosed(command: &str) -> String {
    match command {
        _ if is_simple(command)
            && !["cd ", "exit", "export "].iter().any(|it| command.starts_with(it)) =>
        {
            command.into()
        }
        _ if command.contains(['#', '\n']) => format!("(\n{command}\n)"),
        _ => format!("({command})"),
    }
}

/// `command` for `sh`, which on Debian knows less than the Bash that it was written for.
pub fn from_bash(command: &str) -> String {
    let marks = [
        "[[", "<(", "&>", "<<<", "|&", "$'", "{", "((", "==", "source ", "echo -", "\\", "pipefail",
    ];
    match marks.iter().any(|mark| command.contains(mark)) {
        true => text::shell_words(["bash", "-c", command]),
        false => command.into(),
    }
}

/// A command without its steps that install, and what those install.
#[derive(Default)]
pub struct Installs {
    pub rest: String,
    /// The words after `pip install`.
    pub pip: Vec<String>,
    pub apt: Vec<String>,
}

impl Installs {
    /// `rest` also has no `sudo`, and starts Python by the name that every Linux has.
    pub fn of(command: &str) -> Self {
        let (mut found, command) = (Self::default(), command.replace("\r\n", "\n"));
        for (step, end) in steps(&command) {
            let Some(install) = INSTALL.captures(step) else {
                found.rest += &format!("{step}{end}");
                continue;
            };
            found
                .rest
                .extend(install.name("keyword").map(|it| format!(" {}true{end}", it.as_str())));
            let words = shlex::split(&install["rest"]).unwrap_or_default().into_iter();
            let words = words.skip_while(|word| word != "install").skip(1);
            let list =
                if install["tool"].starts_with("apt") { &mut found.apt } else { &mut found.pip };
            list.extend(words.filter(|word| !word.starts_with('-')));
        }
        let rest = found.rest.trim().trim_end_matches("&&").trim_end_matches(';').trim();
        let renamed = RENAMED.replace_all(rest, |found: &Captures<'_>| {
            let is_whole = found["after"].trim().is_empty();
            let name = match found.name("name").map_or("", |it| it.as_str()) {
                Languages::PYTHON if is_whole => "python3",
                "pytest" | "py.test" if is_whole => "python3 -m pytest",
                name => name,
            };
            format!("{}{name}{}", &found["before"], &found["after"])
        });
        Self { rest: renamed.into_owned(), ..found }
    }
}

/// The library that a line of `requirements.txt` or a word of `pip install` names.
pub fn library(requirement: &str) -> Option<&str> {
    let name = requirement.trim().split(['=', '<', '>', '~', '!', '[', ';', ' ', '#']).next()?;
    let is_tool = ["pip", "setuptools", "wheel", "pytest-json-report"].contains(&name);
    Some(name)
        .filter(|name| is_program_name(name) && !is_tool && Path::new(name).extension().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_hide_no_program_and_add_none() {
        let command = r#"echo 'a; b' | python3 -c "import sys; sys.exit(4)" 2>&1 && flex x"#;
        assert_eq!(Vec::from_iter(needs(command)), ["python3", "flex"]);
        assert!(
            obstacle("echo 'x; git y'").is_none() && obstacle("chmod +x a; ./gradlew b").is_some()
        );
    }

    #[test]
    fn installs_leave_a_command_and_its_python_gets_a_name_that_exists() {
        let found = Installs::of(
            "sudo -H pip3 install -q numpy==2; sudo apt-get -y install bc && python a.py | pytest",
        );
        assert_eq!((found.pip, found.apt), (vec!["numpy==2".into()], vec!["bc".into()]));
        assert_eq!(found.rest, "python3 a.py | python3 -m pytest");
        assert_eq!(Installs::of("if a; then pip install b; fi").rest, "if a; then true; fi");
        assert_eq!(Installs::of("sudo make && pip install x").rest, "make");
        assert_eq!(Installs::of("python3 a; python.exe b").rest, "python3 a; python.exe b");
    }

    #[test]
    fn a_build_ends_with_its_last_compiler() {
        assert_eq!(build_part("cd a && gcc a.c && ./a.out"), Some("cd a && gcc a.c"));
        assert_eq!([build_part("make test"), build_part("gcc a.c | grep x")], [None, None]);
    }
}
