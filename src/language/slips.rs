//! Tells a name that a student got wrong from that of a package which could be installed.

use super::library::LibrarySystem;
use super::pattern::groups;
use super::scan::{before, identifiers, lists, tokens};

/// Shorter names are often one letter apart by chance, as `gmp` and `grp` are.
const MIN_MISSPELT_CHARS: usize = 4;

/// What people call a file or a folder of their own, before any number. No course needs a package
/// of this name.
const OWN_NAMES: &str = "common functions header headers helper helpers hw inc include includes lab \
    lib main model models module part problem solution src task util utils";

/// These belong to Windows or DOS, so installing something is no remedy.
const OTHER_SYSTEMS: &str = "conio.h crtdbg.h direct.h dos.h graphics.h intrin.h io.h process.h \
    tchar.h windows.h winsock.h winsock2.h msvcrt winreg winsound";

/// Python 3 has these under other names, and no package brings them back.
const PYTHON2_MODULES: &str = "ConfigParser StringIO Tkinter cPickle cStringIO urllib2";

/// The standard headers that course work uses, without `.h`. C++ has C's too, after a `c`.
const C_HEADERS: &str = "assert ctype errno float inttypes limits locale math pthread signal \
    stdarg stdbool stddef stdint stdio stdlib string strings time unistd wchar \
    sys/stat sys/time sys/types sys/wait";
const CPP_HEADERS: &str = "algorithm array bits/stdc++.h bitset chrono deque fstream functional \
    iomanip iostream iterator limits list map memory numeric queue random set sstream stack string \
    exception stdexcept tuple unordered_map unordered_set utility vector";
/// What those headers declare, and people take for a header of its own.
const CPP_MEMBERS: &str = "cin cout getline ifstream istringstream multimap multiset ofstream \
    ostringstream pair priority_queue shared_ptr sort stringstream unique_ptr unordered_multimap \
    unordered_multiset";

/// The packages below `java`, and the classes whose members people import.
const JAVA_PACKAGES: &str = "awt io lang math net nio text time util";
const JAVA_CLASSES: &str = "AbstractMap ArrayList Arrays Collections Integer List Map Math Scanner \
    String System";

/// What a Rust program's paths begin with, and the modules before which people forget `std::`.
const RUST_ROOTS: &str = "std core crate cell cmp collections convert env error fmt fs io iter mem \
    ops process rc str string sync thread vec";

/// `time` is also a crate, which has a `Duration` of its own.
const RUST_TIME: &str = "Duration Instant SystemTime UNIX_EPOCH";

/// Whether every C compiler has a header of this name, as it has `math.h`.
pub fn is_standard_header(name: &str) -> bool {
    name.strip_suffix(".h").is_some_and(|stem| lists(C_HEADERS, stem))
}

pub(super) fn is_of_other_system(name: &str) -> bool {
    lists(OTHER_SYSTEMS, name)
}

impl LibrarySystem {
    /// Whether `name` is the author's slip: misspelt, another system's, or meant for a file of their
    /// own. `printed` is the probe's output, and `source` is the program's text.
    pub fn is_slip(self, name: &str, printed: &str, source: &str) -> bool {
        let lower = name.to_lowercase();
        let stem = before(before(&lower, "/"), ".");
        let taken = self.taken_from(name, source);
        let are_among = |members: &str| taken.iter().all(|member| lists(members, member));
        let is_meant = |line: &str| {
            let (right, members) = line.split_once(' ').unwrap_or((line, ""));
            is_near(name, right) && are_among(members)
        };
        is_of_other_system(&lower)
            || lists(OWN_NAMES, stem.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_'))
            || match self {
                Self::C | Self::Cpp => self.is_wrong_header(name),
                // Only a path that begins with a domain is ever reported.
                Self::Go => false,
                Self::Java => is_wrong_java_package(name, source),
                Self::Node => printed.lines().any(is_meant),
                Self::Python => lists(PYTHON2_MODULES, name) || printed.lines().any(is_meant),
                Self::Rust => {
                    let takes_more = taken.iter().any(|member| *member != "Duration");
                    lists(RUST_ROOTS, name)
                        || (takes_more && name == "time" && are_among(RUST_TIME))
                        || strsim::osa_distance(name, "std") == 1
                        || name.starts_with(char::is_uppercase)
                        || tokens(source).windows(2).any(|words| words == ["mod", name])
                }
            }
    }

    /// The members and submodules of `name` that `source` uses.
    fn taken_from<'a>(self, name: &str, source: &'a str) -> Vec<&'a str> {
        let found = |pattern: String| groups(&pattern, source);
        let name = regex::escape(name);
        let taken = match self {
            Self::Python => {
                let alias = found(format!(r"\b{name}\s+as\s+(\w+)"));
                let alias = alias.first().copied().unwrap_or(&name);
                let imported = found(format!(r"\bfrom\s+{name}\s+import[\s(]*([^\n#;]*)"));
                [imported, found(format!(r"\b(?:{name}|{alias})\.(\w+)"))].concat()
            }
            Self::Rust => found(format!(r"\b{name}::(\{{[^}}]*|\w+|\*)")),
            _ => Vec::new(),
        };
        let first_word =
            |item: &'a str| identifiers(item).next().or(item.contains('*').then_some("*"));
        taken.into_iter().flat_map(|list| list.split(',')).filter_map(first_word).collect()
    }

    /// Whether `name` is close to a standard header's, and is none in this language.
    fn is_wrong_header(self, name: &str) -> bool {
        let in_c = || C_HEADERS.split_whitespace().map(|stem| format!("{stem}.h"));
        let from_c = || C_HEADERS.split_whitespace().map(|stem| format!("c{stem}"));
        let in_cpp = || CPP_HEADERS.split_whitespace().map(String::from).chain(from_c());
        let is_right = in_c().chain(in_cpp().filter(|_| self == Self::Cpp)).any(|it| it == name);
        let lower = name.to_lowercase();
        let stems = [before(&lower, ".").to_owned(), lower.trim_end_matches(".h").replace('.', "")];
        let resembles = |right: String| stems.iter().any(|it| is_near(it, before(&right, ".")));
        !is_right && (in_c().chain(in_cpp()).any(resembles) || lists(CPP_MEMBERS, &lower))
    }
}

/// Whether `name` is one of Java's own packages or classes, written wrongly, or the program's.
fn is_wrong_java_package(name: &str, source: &str) -> bool {
    let maker = |package: &str| package.split('.').take(2).collect::<Vec<_>>().join(".");
    let declared = source.lines().filter_map(|line| line.trim_start().strip_prefix("package "));
    let mut own = declared.map(|rest| maker(before(rest, ";").trim()));
    let mut parts = name.split('.');
    let (top, below) = (parts.next().unwrap_or(name), parts.next().unwrap_or_default());
    (top != "javax" && lists("java javax", &top.to_lowercase()))
        || (strsim::osa_distance(top, "java") == 1 && top != "javax" && lists(JAVA_PACKAGES, below))
        || lists(JAVA_PACKAGES, name)
        || lists(JAVA_CLASSES, top)
        || own.any(|own| own == maker(name))
}

/// Whether letter case alone, or one slip of a finger, turns `right` into `name`. A first letter or
/// a last digit is seldom the slip, and often tells a package from the standard module that it
/// replaces, as in `ujson` and `json5`.
fn is_near(name: &str, right: &str) -> bool {
    name.eq_ignore_ascii_case(right)
        || (name.len() >= MIN_MISSPELT_CHARS
            && name.chars().next() == right.chars().next()
            && !name.ends_with(|c: char| c.is_ascii_digit())
            && strsim::osa_distance(name, right) == 1)
}

#[cfg(test)]
mod tests {
    use super::LibrarySystem::{C, Cpp, Java, Python, Rust};

    #[test]
    fn a_slip_is_told_from_a_package() {
        for (system, slips, packages) in [
            (Python, "maths Queue urllib2 helper lab_2 msvcrt system", "numpy ujson lxml ply"),
            (C, "studio.h stdio iostream bits/stdc++.h conio.h", "gmp.h cs50.h stdio.h omp.h"),
            (C, "std.io std.lib.h include/grid.h", "gsl/gsl_math.h"),
            (Cpp, "iostream.h Vector algoritm Windows.h", "format bits/stdc++.h gmpxx.h"),
            (Java, "java.utils Java.util model com.own.util", "org.junit javafx.scene javax.json"),
            (Cpp, "pair stringstream multimap stdexcep sys/type.h", "armadillo sys/event.h"),
            (Java, "System.out jav.util io", "edu.princeton.cs.algs4 Jama.util lombok io.vavr"),
            (Python, "StringIO Tkinter", "tkinter Crypto json5 urllib3"),
            (Rust, "sdt io collections Std grid utils", "itertools rand num"),
        ] {
            let printed = "math\nqueue\nurllib\njson\nxml\npty\ncrypt\nsystem\nsqrt";
            let is_slip = |name| system.is_slip(name, printed, "package com.own.app;\nmod grid;");
            slips.split(' ').for_each(|name| assert!(is_slip(name), "{name}"));
            packages.split(' ').for_each(|name| assert!(!is_slip(name), "{name}"));
        }
    }
}
