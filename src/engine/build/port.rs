//! Mends what keeps a project from building here, though it built on its author's machine.
//!
//! Only the student's files change, and each line of a source keeps its number.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::{Captures, Regex, regex};

use super::include::lead_to_given_headers;
use super::makefile::{command_of, forgiving, installed_compiler};
use super::recipe::Shell;
use super::stage::Staged;
use crate::disk;
use crate::language::{Tool, includes, is_standard_header};
use crate::submission::is_makefile;

/// What older compilers call the newest standards.
const DRAFTS: [(&str, &str); 5] =
    [("++26", "++2b"), ("++2c", "++2b"), ("++23", "++2b"), ("++20", "++2a"), ("23", "2x")];

/// This matches a file's name, perhaps with folders, in either kind of slash.
fn file_name() -> &'static Regex {
    regex!(r"(?-u)(?:\w[\w+-]*[/\\])*\w[\w+-]*\.\w+")
}

/// Whether a linker's `message` misses a function that needs no `-lm` on macOS and Windows.
fn lacks_math_library(message: &str) -> bool {
    regex!(r"undefined reference to .(?:sqrt|cbrt|pow|exp2?|log(?:2|10)?|a?(?:sin|cos|tan)h?|atan2|sincos|hypot|floor|ceil|l{0,2}round|trunc|fmod|fmin|fmax)[fl]?(?-u:\b)")
        .is_match(message)
}

/// Whether CMake's `message` says that the project is for another version of it.
pub fn wants_other_cmake(message: &str) -> bool {
    ["or higher is required", "Compatibility with CMake <", "greater than this version of CMake"]
        .iter()
        .any(|phrase| message.contains(phrase))
}

/// Mends the `staged` files of `shell`, whose build of `program` failed with `message`.
pub fn mend(staged: &mut Staged, shell: &Shell, program: Option<&Path>, message: &str) {
    take_given_names(staged, shell);
    shell.language.iter().for_each(|language| lead_to_given_headers(staged, language));
    let names = Names::of(staged, shell);
    let is_code =
        |name: &Path| shell.language.iter().any(|it| it.is_c_family() && it.is_code(name));
    staged.rewrite(|name, text| {
        if is_code(name) {
            let mend = |line: &Captures<'_>| names.include(&line[0]);
            let include = regex!(r#"(?m)^[ \t]*#[ \t]*include[ \t]*["<].*"#);
            Some(include.replace_all(text, mend).into_owned())
        } else if is_makefile(name) {
            let text = with_known_options(names.respell(text), message);
            let is_cmake = disk::name_of(name).to_lowercase().contains("cmake");
            Some(if is_cmake { cmake(text, message) } else { makefile(&text, program, message) })
        } else {
            None
        }
    });
}

/// The files of a build by their names in lower case, and the objects that they would give.
struct Names(BTreeMap<String, Vec<PathBuf>>);

impl Names {
    fn of(staged: &Staged, shell: &Shell) -> Self {
        let is_source = |name: &&PathBuf| shell.language.iter().any(|it| it.may_link(name));
        let objects = staged.files.keys().filter(is_source).map(|name| name.with_extension("o"));
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for name in staged.files.keys().cloned().chain(objects) {
            names.entry(disk::name_of(&name).to_lowercase()).or_default().push(name);
        }
        Self(names)
    }

    /// The file that `written` means where letter case does not count, unless one has just that name.
    fn meant(&self, written: &Path) -> Option<&Path> {
        let alike = self.0.get(&disk::name_of(written).to_lowercase())?;
        let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
        let found = alike.iter().find(|name| lower(name).ends_with(lower(written)))?;
        alike.iter().all(|name| !name.ends_with(written)).then_some(found)
    }

    /// The same as [`Self::respell`] for an `#include`. A student's `String.h` is never `<string.h>`.
    fn include(&self, line: &str) -> String {
        let header = line.split(['<', '>']).nth(1).filter(|_| !line.contains('"'));
        match header.filter(|it| is_standard_header(&it.to_lowercase())) {
            Some(header) => line.replacen(header, &header.to_lowercase(), 1),
            None => self.respell(&line.replace('\\', "/")),
        }
    }

    /// `text`, with each file's name as it is really spelt.
    fn respell(&self, text: &str) -> String {
        let respell = |found: &Captures<'_>| {
            let written = found[0].replace('\\', "/");
            match self.meant(written.as_ref()).and_then(Path::to_str) {
                Some(real) => {
                    real.get(real.len().saturating_sub(written.len())..).unwrap_or(real).into()
                }
                None if self.0.contains_key(&disk::name_of(written.as_ref()).to_lowercase()) => {
                    written
                }
                None => found[0].to_owned(),
            }
        };
        file_name().replace_all(text, respell).into_owned()
    }
}

/// Gives the student's files the letter case in which the problem's command and files name them.
fn take_given_names(staged: &mut Staged, shell: &Shell) {
    let words =
        |text: &str| Vec::from_iter(file_name().find_iter(text).map(|it| it.as_str().into()));
    let mut named: Vec<PathBuf> = words(&shell.build.command);
    for (name, content) in staged.given() {
        let text = String::from_utf8_lossy(content);
        match is_makefile(name) {
            true => named.extend(words(&text)),
            false => named.extend(
                includes("", &text).into_iter().filter(|it| !it.is_angled).map(|it| it.name),
            ),
        }
    }
    let names = Names::of(staged, shell);
    for written in named {
        let Some(meant) = names.meant(&written) else { continue };
        let is_it = |name: &&PathBuf| *name == meant || name.with_extension("o") == meant;
        let own = staged.files.keys().filter(is_it).filter(|it| !staged.added.contains(*it));
        for from in Vec::from_iter(own.cloned()) {
            let top = from.ancestors().nth(written.iter().count()).unwrap_or(Path::new(""));
            let mut to = top.join(&written);
            if from != meant {
                to.set_extension(from.extension().unwrap_or_default());
            }
            if !staged.files.contains_key(&to) {
                staged.rename(&from, to);
            }
        }
    }
}

/// `text` without the options of another compiler, whose warnings were others too.
fn with_known_options(mut text: String, message: &str) -> String {
    let unknown_option = regex!(
        r"(?:unrecognized command.line option|unknown argument:|invalid value '\S+' in) ['‘](-[^'’ ]+)"
    );
    for found in unknown_option.captures_iter(message) {
        let option = &found[1];
        let draft =
            DRAFTS.iter().find_map(|(it, draft)| Some([option.strip_suffix(it)?, draft].concat()));
        let other = match draft {
            Some(draft) if option.starts_with("-std=") => draft,
            _ if ["-W", "-f", "-m", "-stdlib="].iter().any(|it| option.starts_with(it)) => {
                String::new()
            }
            // Apple's option has a value of its own.
            _ if option == "-arch" => {
                text = regex!(r"-arch +\S+").replace_all(&text, "").into_owned();
                continue;
            }
            _ => continue,
        };
        let whole = format!(r#"{}([\s")]|$)"#, regex::escape(option));
        let whole = Regex::new(&whole).expect("a valid pattern");
        text = whole.replace_all(&text, |it: &Captures<'_>| [&other, &it[1]].concat()).into_owned();
    }
    // Such an option sets the stack's size, which is ample here, or the like.
    let of_other_linker =
        regex!(r"ld\S*: (?:unrecognized option '|Error: unable to disambiguate: )([^'\s]+)");
    for found in of_other_linker.captures_iter(message) {
        let option = regex::escape(&found[1]);
        let with_value = format!(r"-Wl,{option}(?:[,=][\w.]+|[,=]\$[({{]\w+[)}}]| +-Wl,[0-9]\w*)*");
        text = Regex::new(&with_value).map_or(text.clone(), |it| it.replace_all(&text, "").into());
    }
    match message.contains("[-Werror") {
        true => regex!(r"(?-u)-Werror(?:=[\w-]+)?").replace_all(&text, "").into_owned(),
        false => text,
    }
}

/// Mends the `text` of a file of CMake's for what its `message` complains of.
fn cmake(mut text: String, message: &str) -> String {
    if wants_other_cmake(message) {
        let version =
            regex!(r#"(?i-u)(cmake_(?:minimum_required|policy)\s*\(\s*VERSION\s+)"?[\d.]+"?"#);
        text = version.replace_all(&text, "${1}$${CMAKE_VERSION}").into_owned();
    }
    if message.contains("CMake Error") {
        let standard = regex!(r"(?i-u)(CXX_STANDARD +|cxx_std_)2[6-9]\b");
        text = standard.replace_all(&text, "${1}23").into_owned();
    }
    if lacks_math_library(message) && !text.contains(" link_libraries(m)") {
        let project = regex!(r"(?im)^[ \t]*project\s*\([^)]*\)");
        text = project.replace(&text, "$0\n link_libraries(m)").into_owned();
    }
    let installed = |found: &Captures<'_>| {
        Tool::on_path(found[1].trim_matches('"')).map_or(String::new(), |_| found[0].to_owned())
    };
    let compiler = regex!(r#"(?i)set *\( *CMAKE_(?:C|CXX)_COMPILER +("[^"\n]*"|[^\s)]+)[^)\n]*\)"#);
    compiler.replace_all(&text, installed).into_owned()
}

/// Mends the `text` of a Makefile that is to build `program`, and has failed with `message`.
fn makefile(text: &str, program: Option<&Path>, message: &str) -> String {
    let program = program.map(|it| it.to_string_lossy().to_lowercase()).unwrap_or_default();
    let mend = |line: &str| {
        let command = command_of(line);
        // A program that the Makefile goes on to start had a keyboard there.
        let is_program = |word: &str| {
            let started = word.replace('\\', "/").to_lowercase();
            started.trim_start_matches("./").trim_end_matches(".exe") == program
        };
        let then_run = line
            .rsplit_once("&&")
            .filter(|(_, last)| last.split_whitespace().next().is_some_and(is_program));
        let line = then_run.map_or(line, |(before, _)| before);
        let line = match command {
            "" => installed_compiler(line).unwrap_or_else(|| line.to_owned()),
            _ if is_program(command)
                || ["del", "erase", "rd", "rmdir", "cls", "clear"].contains(&command) =>
            {
                line.replacen(command, "true", 1)
            }
            _ => line.to_owned(),
        };
        match program.ends_with(".exe") {
            true => line + "\n",
            false => line.replace(".exe", "") + "\n",
        }
    };
    let lines = Vec::from_iter(text.lines());
    let mut mended: String = forgiving(text).lines().take(lines.len()).map(mend).collect();
    // A second try must not take its own `mkdir -p` for something more to mend.
    mended = mended.replace("mkdir -p -p", "mkdir -p");
    let needs = [
        (lacks_math_library(message), "LDLIBS", "-Wl,--no-as-needed -lm"),
        // Before gcc 10, and on macOS, several files may define one global.
        (message.contains("multiple definition of"), "CFLAGS", "-fcommon"),
    ];
    for (_, variable, flags) in needs.into_iter().filter(|it| it.0 && !text.contains(it.2)) {
        let compiler = regex!(r"(?m)^\t[@ ]*(?:\$[({](?:CC|CXX|LD)[)}]|\S*(?:cc|\+\+|clang)\S*) ");
        mended = compiler.replace_all(&mended, format!("${{0}}{flags} ")).into_owned();
        mended += &format!("{variable} += {flags}\n");
    }
    if mended.lines().eq(lines) { text.to_owned() } else { mended }
}
