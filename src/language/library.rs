//! Packages that programs import: how tools report one that is absent, and how to ask for one.

use std::path::Path;

use regex::escape;

use super::definition::Language;
use super::pattern::{groups, matches};
use super::python;
use super::scan::quoted;

/// Only the modules that course work uses are listed, since the rest, such as `crypt`, `grp` and
/// `http`, are more often one letter from a real package than they are misspelt.
const PYTHON_PROBE: &str = "\
for module in '''abc argparse array bisect builtins calendar cmath collections copy csv dataclasses
        datetime decimal enum fileinput fractions functools heapq io itertools json math operator os
        pathlib queue random re statistics string sys textwrap threading time typing
        unittest'''.split():
    members = vars(__import__(module))
    print(module, '*', *members)
    if name in members:
        print(name, *dir(members[name]))
__import__(name)
";

/// Common packages whose use without an import reads like a slip, as `rand::random()` and
/// `new Jama.Matrix()` do.
const USED_WITHOUT_IMPORT: [&str; 2] = ["Jama", "rand"];

/// The way in which a language's programs use what is installed on the machine.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LibrarySystem {
    C,
    Cpp,
    Go,
    Java,
    Node,
    Python,
    Rust,
}

impl LibrarySystem {
    /// This goes by the extensions, so that it also serves a course's own PyPy or Clang.
    pub fn of(language: &Language) -> Option<Self> {
        let all = [
            ("a.cpp", Self::Cpp),
            ("a.c", Self::C),
            ("a.go", Self::Go),
            ("a.rs", Self::Rust),
            ("a.java", Self::Java),
            ("a.js", Self::Node),
            ("a.py", Self::Python),
        ];
        all.into_iter().find(|(file, _)| language.is_source(Path::new(file))).map(|it| it.1)
    }

    /// What a message calls the package `name`.
    pub fn noun(self, name: &str) -> &'static str {
        match self {
            _ if self.is_linked(name) => "library",
            Self::C | Self::Cpp => "header",
            Self::Rust => "crate",
            _ => "package",
        }
    }

    /// Whether `name` is a shared library, which the course's flags ask for, and no source.
    fn is_linked(self, name: &str) -> bool {
        matches!(self, Self::C | Self::Cpp) && name.split('.').skip(1).any(|part| part == "so")
    }

    /// The package that a compiler or a runtime reports as absent in `output`. The name is safe to
    /// put in a source or a message. A relative path, or a part of a package that is there, is none.
    pub fn reported(self, output: &str) -> Option<String> {
        let pattern = match self {
            Self::C | Self::Cpp => {
                r"(?m)^\S.*: (?:fatal error|error while loading shared libraries): '?(\w[\w+./-]{0,99})(?:: No such file|' file not found|: cannot open)"
            }
            Self::Java => r"(?m)^\S.*: error: package ([\w.]{1,100}) does not exist",
            Self::Node => {
                r"(?m)^Error.*: Cannot find (?:module|package) '((?:@[\w.-]{1,50}/)?\w[\w.-]{0,99})['/]"
            }
            // Of a chain of exceptions, the last is the one that ended the program.
            Self::Python => r"(?ms).*^ModuleNotFoundError: No module named '(\w{1,100})'",
            Self::Go => {
                r#"(?m)^\S.*: (?:no required module provides|cannot find(?: module providing)?) package "?(\w[\w-]{0,50}\.[\w./-]{1,99})"#
            }
            Self::Rust => {
                r"(?m)^error\[E04(?:32|33|63)\]: (?:unresolved imports?|can't find crate for|.*(?:crate|module)) `(\w{1,100})`"
            }
        };
        // A compiler reports an absent source of a Makefile's in the words for a header.
        let is_source = |name: &str| {
            matches!(self, Self::C | Self::Cpp)
                && [".c", ".cc", ".cpp"].iter().any(|it| name.ends_with(it))
        };
        let name = *groups(pattern, output).first()?;
        (!name.contains("..") && !is_source(name)).then(|| name.to_owned())
    }

    /// `language`, with a trial program that does nothing but ask for the package `name`. Where the
    /// language can, it first prints a line for each standard thing that may have been meant: its
    /// name, and then what can be taken from it.
    pub fn probe(self, language: &Language, name: &str) -> Language {
        let mut probe = Language { trial: Some(self.probe_source(name)), ..language.clone() };
        if self.is_linked(name) {
            // The linker would otherwise drop a library of which the program uses nothing.
            probe.flags.insert(0, "-Wl,--no-as-needed".into());
        }
        probe
    }

    fn probe_source(self, name: &str) -> String {
        match self {
            _ if self.is_linked(name) => "int main(void) { return 0; }\n".into(),
            Self::C | Self::Cpp => format!("#include <{name}>\nint main(void) {{ return 0; }}\n"),
            Self::Go => format!("package main\nimport _ \"{name}\"\nfunc main() {{}}\n"),
            Self::Rust => format!("use {name}::*;\nfn main() {{}}\n"),
            Self::Java => format!("import {name}.*;\nclass Main {{}}\n"),
            Self::Node => format!(
                "console.log(require('module').builtinModules.join('\\n'));\n\
                 require('{name}');\nimport('{name}');\n"
            ),
            Self::Python => format!("name = '{name}'\n{PYTHON_PROBE}"),
        }
    }

    /// Whether `source` asks for `name` in the way that it would for an installed package.
    pub fn imports(self, source: &str, name: &str) -> bool {
        let by_pattern = |pattern: String| matches(&pattern, source);
        let escaped = escape(name);
        match self {
            _ if self.is_linked(name) => true,
            // A library's headers usually lie in a folder, and a student's own beside the source.
            Self::C | Self::Cpp if name.contains('/') && self.includes_in_quotes(source, name) => {
                true
            }
            Self::C | Self::Cpp => by_pattern(format!(r"(?m)^\s*#\s*include\s*<{escaped}>")),
            Self::Go => source.lines().flat_map(quoted).any(|path| path == name),
            _ if USED_WITHOUT_IMPORT.contains(&name) && self.may_import(source, name) => true,
            // A full path needs no import, but `a::b()` is more often a variable's or a module's.
            Self::Rust => {
                let import =
                    format!(r"\b(use(\s*\{{([^;]*,)?|\s)|extern\s+crate\s)\s*(::)?{escaped}\b");
                let macro_or_long_path = format!(r"(^|[^\w:])(::)?{escaped}::\w+(\s*![^=]|::\w)");
                by_pattern(import)
                    || by_pattern(macro_or_long_path)
                    || by_pattern(format!(r"#\[{escaped}::"))
            }
            // A name with a capital is a class's, and a lone word may be a variable's.
            Self::Java => {
                let lead = if name.contains('.') { r"\b" } else { r"(\bnew\s+|@)" };
                by_pattern(format!(r"(?m)(^|;)\s*import\s+(static\s+)?{escaped}\."))
                    || (name.starts_with(char::is_lowercase)
                        && by_pattern(format!(r"{lead}{escaped}\.[A-Z]")))
            }
            Self::Node => {
                let asks =
                    |line: &&str| ["require", "import", "from"].iter().any(|it| line.contains(it));
                let mut names = source.lines().filter(asks).flat_map(quoted);
                names.any(|path| Path::new(path).starts_with(name))
            }
            // A standard module such as `tkinter` lacks its other half, `_tkinter`.
            Self::Python => by_pattern(format!(
                r"(?m)(^|[;:])[ \t]*(from[ \t]+|import[ \t]+([\w. \t]+,[ \t]*)*)_?{}\b",
                escaped.trim_start_matches('_')
            )),
        }
    }

    /// Whether `source` uses `name` in a way that suits a package, and a thing of its own as well.
    pub fn may_import(self, source: &str, name: &str) -> bool {
        let path = match self {
            Self::Rust => "::",
            Self::Java => r"\.\w",
            _ => return self.includes_in_quotes(source, name),
        };
        let pattern = format!(r"\b{}{path}", escape(name));
        matches(&pattern, source)
    }

    /// Whether `source` asks for `name` in the way that it would for a header of its own.
    pub fn includes_in_quotes(self, source: &str, name: &str) -> bool {
        let pattern = format!(r#"(?m)^\s*#\s*include\s*"{}""#, escape(name));
        matches!(self, Self::C | Self::Cpp) && matches(&pattern, source)
    }

    /// The packages whose absence `source` catches, only to end with words of its own.
    pub fn required(self, source: &str) -> Vec<String> {
        if self == Self::Python { python::imported_or_exits(source) } else { Vec::new() }
    }
}

/// The flag, such as `-lgmp`, of the library that a linker's `message` reports as absent.
pub fn unlinked_library(message: &str) -> Option<&str> {
    let phrases = ["cannot find ", "unable to find library "];
    let rests = phrases.iter().filter_map(|phrase| Some(message.split_once(phrase)?.1));
    let mut words = rests.filter_map(|rest| rest.split([':', ';', ' ', '\n']).next());
    words.find(|word| word.starts_with("-l"))
}

#[cfg(test)]
mod tests {
    use super::LibrarySystem::{C, Cpp, Go, Java, Node, Python, Rust};

    #[test]
    fn a_report_gives_the_name_of_a_whole_package() {
        let python = |name: &str| format!("ModuleNotFoundError: No module named '{name}'\n");
        for (system, output, name) in [
            (C, "a.c:1:10: fatal error: gmp.h: No such file or directory", Some("gmp.h")),
            (Cpp, "a b.cc:1:10: fatal error: 'boost/a.hpp' file not found", Some("boost/a.hpp")),
            (C, "a.c:1:10: fatal error: a/../../b: No such file or directory", None),
            (C, "    1 | // a.c:1: fatal error: gmp.h: No such file or directory", None),
            (Java, "A.java:1: error: package org.junit does not exist", Some("org.junit")),
            (Node, "Error: Cannot find module '@a/b/c'", Some("@a/b")),
            (Node, "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'a' imported", Some("a")),
            (Node, "Error: Cannot find module './a'", None),
            (Python, &(python("ujson") + &python("simplejson")), Some("simplejson")),
            (Python, &python("os.paths"), None),
            (Go, "é.go:3:8: no required module provides package a.io/b; to add", Some("a.io/b")),
            (Rust, "error[E0432]: unresolved import `rand`", Some("rand")),
        ] {
            assert_eq!(system.reported(output).as_deref(), name, "{output}");
        }
    }

    #[test]
    fn a_name_in_a_source_is_not_always_an_import_of_a_package() {
        for (system, source, name, imports) in [
            (Python, "import sys, os.path as p, numpy as np", "numpy", true),
            (Python, "def f():\n    from numpy.linalg import det", "numpy", true),
            (Python, "import tkinter", "_tkinter", true),
            (Python, "from .numpy import a\nimport numpy2\n# import numpy", "numpy", false),
            (Python, "print(\"No module named 'numpy'\")", "numpy", false),
            (Node, "const f = require('lodash/fp')", "lodash", true),
            (Node, "require('./lodash'); throw 1", "lodash", false),
            (C, "# include<gmp.h>", "gmp.h", true),
            (C, "#include \"gmp.h\"", "gmp.h", false),
            (C, "#include \"gsl/gsl_sf.h\"", "gsl/gsl_sf.h", true),
            (Java, "import static org.junit.Assert.*;", "org.junit", true),
            (Java, "org.junit.run();", "org.junit", false),
            (Java, "org.junit.Assert.fail();", "org.junit", true),
            (Java, "var m = new Jama.Matrix(1, 1);", "Jama", true),
            (Java, "system.Out.println();", "system", false),
            (Java, "new processing.Sketch()", "processing", true),
            (Java, "new Point2D.Double(1, 2)", "Point2D", false),
            (Java, "new Random.nextInt(5)", "Random", false),
            (Java, "new random.nextInt(5)", "random", false),
            (Java, "new Maze.Node()", "Maze", false),
            (Rust, "use {std::io, num::Zero};", "num", true),
            (Rust, "regex::Regex::new(a)", "regex", true),
            (Rust, "#[tokio::main]", "tokio", true),
            (Rust, "rand::random()", "rand", true),
            (Rust, "mpsc::channel::<i32>()", "mpsc", false),
            (Rust, "ptr::null_mut()", "ptr", false),
            (Rust, "use std::io::{self, stdin}; stdin::read_line(&mut a)", "stdin", false),
            (Rust, "line::parse().unwrap(); line::len != 0", "line", false),
        ] {
            assert_eq!(system.imports(source, name), imports, "{source}");
        }
    }
}
