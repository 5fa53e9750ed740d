//! One language, as `builtin.toml` or a course's `judge.toml` defines it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::java::{self, Outline};
use super::python;
use super::quirks::Quirks;
use super::template::Values;
use crate::text;

// How to recognise, build and run one language's programs. A doc comment would enter the schema.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    #[serde(skip)]
    pub id: String,
    pub name: String,
    /// Whether exports and `show` leave it out, unless a problem asks for it.
    pub optional: bool,
    pub extensions: Vec<String>,
    /// Extensions of files that sources include, and that are never programs.
    pub headers: Vec<String>,
    /// A pattern that a source with an entry point matches.
    pub entry: Option<String>,
    pub build: Vec<String>,
    /// Tried when `build` fails.
    pub fallback: Vec<String>,
    pub run: Vec<String>,
    pub flags: Vec<String>,
    pub version: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub time_factor: Option<f64>,
    /// What the runtime writes to stderr when it dies for want of memory.
    pub out_of_memory: Vec<String>,
    /// Further `flags`, for a build that reports undefined behaviour. It only explains a failure.
    pub sanitize: Vec<String>,
    /// Further `env`, for that build.
    pub sanitize_env: BTreeMap<String, String>,
    /// The remedy when the toolchain is absent.
    pub install: Option<String>,
    /// Programs that the commands start in their turn, such as a linker.
    pub needs: Vec<String>,
    /// Only the sources beside the main one are named to the compiler, which finds the rest.
    pub one_folder: bool,
    /// Sources of our own to build with every program, by name.
    pub files: BTreeMap<String, String>,
    /// A program that prints `ok`. Where even this fails, the fault is not a student's.
    pub trial: Option<String>,
    pub warm: Warm,
    /// Whether runs may be forked from an interpreter that has started once. Only CPython can be.
    pub fork_server: bool,
    /// What `export student` gives students to begin from.
    pub starter: Option<String>,
    /// The Ubuntu packages that an autograder installs for it.
    pub packages: Vec<String>,
    /// The names that the problem forbids, so that no build adds such a header.
    #[serde(skip)]
    pub forbidden: Vec<String>,
    /// The variables of `env` that the course or the problem has set.
    #[serde(skip)]
    pub(super) own_env: BTreeSet<String>,
    #[serde(skip)]
    pub(super) entry_pattern: OnceLock<Option<Regex>>,
}

impl Language {
    pub fn quirks(&self) -> &'static Quirks {
        Quirks::of(Some(&self.id))
    }

    /// The programs that this language's commands start by name.
    pub fn tools(&self) -> Vec<&str> {
        let commands = [&self.build, &self.fallback, &self.run, &self.version];
        let names = commands.into_iter().filter_map(|command| command.first()).chain(&self.needs);
        let is_built = |name: &&str| name.contains('{') || name.starts_with("./");
        let tools: BTreeSet<_> = names.map(String::as_str).filter(|name| !is_built(name)).collect();
        tools.into_iter().collect()
    }

    pub fn is_source(&self, file: &Path) -> bool {
        has_extension(file, &self.extensions)
    }

    pub fn is_header(&self, file: &Path) -> bool {
        has_extension(file, &self.headers)
    }

    /// Whether it is built by a compiler that takes the options of gcc.
    pub fn is_c_family(&self) -> bool {
        ["c", "cpp"].contains(&self.id.as_str())
    }

    /// Further `flags` for a build that valgrind can follow, if the language has one. Older versions
    /// of valgrind do not read the newest format of debugging information.
    pub fn debug_flags(&self) -> Vec<String> {
        let flags = ["-g", "-gdwarf-4", "-O0", "-fno-sanitize=all"].map(String::from);
        if self.is_c_family() { flags.into() } else { Vec::new() }
    }

    /// Whether `file` holds code that a program in this language may be built from.
    pub fn is_code(&self, file: &Path) -> bool {
        let is_fragment = |ending| file.extension().is_some_and(|it| it == ending);
        self.is_source(file)
            || self.is_header(file)
            || self.is_foreign_source(file)
            || (self.is_c_family() && ["inc", "inl", "ipp", "tpp"].into_iter().any(is_fragment))
    }

    /// Its `env`, with the placeholders filled in.
    pub fn variables(&self, values: &Values) -> impl Iterator<Item = (OsString, OsString)> {
        self.env.iter().map(|(name, value)| (name.into(), values.word(value)))
    }

    /// Whether the course's flags say which standard of C or C++ programs are written in.
    pub fn has_chosen_standard(&self) -> bool {
        self.flags.iter().any(|flag| flag.starts_with("-std=") || flag == "-ansi")
    }

    /// The `build` command for each other standard that a student's compiler may have taken. There
    /// are none if the course has chosen a standard, in its flags or in a command of its own.
    pub fn builds_in_other_standards(&self) -> Vec<Vec<String>> {
        let own = self.build.iter().position(|it| ["-std=gnu17", "-std=gnu++2a"].contains(&&**it));
        let Some(at) = own.filter(|_| !self.has_chosen_standard()) else { return Vec::new() };
        let build = |flags: &&[&str]| {
            let mut command = self.build.clone();
            command.splice(at..=at, flags.iter().map(|&flag| flag.into()));
            command
        };
        self.quirks().other_standards.iter().map(build).collect()
    }

    /// Whether the main source is itself what is run, so that it needs no entry point.
    pub fn is_script(&self) -> bool {
        self.run.iter().any(|word| word.contains("{main}"))
    }

    /// Whether programs may be built together. A flag or a variable could have the compiler run a
    /// student's code, as an annotation processor, beside the others' sources.
    pub fn may_batch(&self) -> bool {
        !self.warm.batch.is_empty() && self.flags.is_empty() && self.env.is_empty()
    }

    /// Whether a build gives one executable, which is all that a run takes.
    pub fn makes_executable(&self) -> bool {
        self.run == ["{exe}"]
    }

    /// Whether the compiler is told each source, and does not find them by their imports.
    pub fn lists_sources(&self) -> bool {
        self.build.iter().any(|word| word == "{sources}")
    }

    /// Whether the compiler would be told to build `file`, if a program had it.
    pub fn may_link(&self, file: &Path) -> bool {
        self.lists_sources() && (self.is_source(file) || self.is_foreign_source(file))
    }

    pub fn is_foreign_source(&self, file: &Path) -> bool {
        let foreign = self.quirks().foreign_sources.as_ref();
        foreign.is_some_and(|it| file.extension() == Some(it.extension.as_ref()))
            && !self.is_source(file)
    }

    /// The names by which apt installs it.
    pub fn installed_by(&self) -> impl Iterator<Item = &str> {
        self.packages.iter().map(String::as_str)
    }

    /// This language, with programs started as the module at `path` below the working folder.
    pub fn starting_module(mut self, path: &Path) -> Self {
        let Some(flag) = self.quirks().module_flag else { return self };
        let module = path.with_extension("").to_string_lossy().replace('/', ".");
        let start = |word: String| {
            if word == "{main}" { vec![flag.into(), module.clone()] } else { vec![word] }
        };
        self.run = self.run.into_iter().flat_map(start).collect();
        self
    }

    /// Whether `source` shows an entry point. A script can be run without one.
    pub fn has_entry(&self, source: &str) -> bool {
        let compile = || self.entry.as_ref().and_then(|entry| Regex::new(entry).ok());
        let pattern = self.entry_pattern.get_or_init(compile);
        pattern.as_ref().is_some_and(|pattern| pattern.is_match(source))
    }

    /// Whether a program is started by the name of a class. Its sources are then read as Java.
    pub fn starts_a_class(&self) -> bool {
        self.run.iter().any(|word| word.contains("{class}"))
    }

    /// The name under which the compiler accepts the file `name`: its extension is in lower case,
    /// and its stem is that of its public class, if it has one.
    pub fn accepted_name(&self, name: &Path, content: &[u8]) -> PathBuf {
        let Some(extension) = name.extension().filter(|_| self.is_source(name)) else {
            return name.to_owned();
        };
        let extension = extension.to_ascii_lowercase();
        match self.outline(content).public {
            Some(class) => name.with_file_name(format!("{class}.{}", extension.display())),
            None => name.with_extension(extension),
        }
    }

    /// The classes in `source`. A language that starts no class has none.
    pub fn outline(&self, source: &[u8]) -> Outline {
        let read = || java::outline(&String::from_utf8_lossy(source));
        self.starts_a_class().then(read).unwrap_or_default()
    }
}

// A warm start: work that most builds in a language share, such as a precompiled header.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Warm {
    /// The command that does the shared work. Without one, the language has no warm start.
    pub make: Vec<String>,
    /// What `make` and `batch` find in their folder, by name.
    pub files: BTreeMap<String, String>,
    /// A pattern that every source of a program must match.
    pub only: Option<String>,
    /// Added to `{flags}`. `{dir}` is the read-only folder with what `make` left.
    pub flags: Vec<String>,
    /// A folder that `make` left, of which each build gets its own copy, for a compiler that
    /// writes to its cache.
    pub copy: Option<PathBuf>,
    /// A build that fails with `flags` is repeated without them, unless its message matches this
    /// pattern.
    pub final_error: Option<String>,
    /// A command that builds many programs. It is given their sources, each program's in a folder of
    /// its own, and prints the name of each folder that it has built.
    pub batch: Vec<String>,
    /// How many builds it takes to repay `make`. With 0, no build goes without.
    pub repaid_by: usize,
}

impl Warm {
    /// Whether a program with these sources builds the same with the warm start as without.
    pub fn suits<'a>(&self, mut sources: impl Iterator<Item = &'a [u8]>) -> bool {
        let Some(only) = &self.only else { return true };
        Regex::new(only)
            .is_ok_and(|only| sources.all(|source| only.is_match(&String::from_utf8_lossy(source))))
    }

    /// Whether a build that failed with this `message` would fail alike without the warm start.
    pub fn is_final(&self, message: &str) -> bool {
        let matches = |pattern: &String| Regex::new(pattern).is_ok_and(|it| it.is_match(message));
        self.flags.is_empty() || self.final_error.as_ref().is_some_and(matches)
    }
}

fn has_extension(file: &Path, extensions: &[String]) -> bool {
    let own = file.extension().unwrap_or_default();
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
}

/// A source in UTF-8 with LF line ends, unless it declares another encoding as Python's may.
pub fn source_as_utf8(content: Vec<u8>) -> Vec<u8> {
    let text = text::decode(&content);
    let is_legacy = str::from_utf8(&content).is_err() && text::marked_encoding(&content).is_none();
    if is_legacy && python::declares_legacy_encoding(&text) {
        return content;
    }
    text.replace("\r\n", "\n").into_bytes()
}

#[cfg(test)]
mod tests {
    use crate::language::Languages;

    #[test]
    fn the_precompiled_header_suits_only_a_source_that_begins_with_it() {
        let languages = Languages::builtin();
        let suits = |before: &str| {
            let source = format!("{before}#include <bits/stdc++.h>\nint main() {{}}");
            languages.get("cpp").unwrap().warm.suits([source.as_bytes()].into_iter())
        };
        for before in ["", "\n  ", "// 迷宫 /\\_/\\ .\n//\n", "/** a * b **/ /*\n * c\n */\n"] {
            assert!(suits(before), "{before:?}");
        }
        for before in [
            "#define NDEBUG\n",
            "#pragma GCC optimize(\"O3\")\n",
            "#include <cstdio>\n",
            "#if 0\n",
            "/* a */\n#define NDEBUG /* b */\n",
            "/* a *\\\n/\n#define NDEBUG /* b */\n",
            "// a\r#define NDEBUG\n",
            "// the next line is a comment too \\ \n",
            "// ",
            "/* ",
        ] {
            assert!(!suits(before), "{before:?}");
        }
    }
}
