//! What the rest of the judge may ask about a language, beyond its commands.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::scan::{Import, MAX_IMPORTS, quoted_imports};

/// The ways in which one built-in language differs from the default. A course cannot set these.
#[derive(Default)]
pub struct Quirks {
    pub(super) id: &'static str,
    /// The ids that other judges give the language.
    pub(super) aliases: &'static [&'static str],
    /// How a program flushes its output, as the end of "flush after each line, with".
    pub flush_call: Option<&'static str>,
    /// A sentence for a program whose output is right and whose exit code is not 0.
    pub exit_zero_advice: Option<&'static str>,
    /// What is printed for the result of a function that returns nothing.
    pub no_value: Option<&'static str>,
    /// Gives advice to a crashed program that may have lost its input to a reader that it dropped.
    pub several_readers: Option<fn(source: &str) -> Option<&'static str>>,
    pub has_unbounded_integers: bool,
    pub has_significant_indentation: bool,
    /// Whether a solution in this language is the first choice for a problem's reference.
    pub is_preferred_reference: bool,
    /// Whether a source is built under the name of its public class, whatever its own.
    pub is_named_after_class: bool,
    /// This is set where a module's own modules lie in a folder of its name, and a program's beside it.
    pub root_paths: Option<RootPaths>,
    /// Finds the statement that puts a source in a namespace, such as Java's `package a.b;`.
    pub namespace_declaration: Option<fn(text: &str) -> Option<&str>>,
    /// The text of a `module_file`, without any demand for a newer toolchain than `version`.
    pub for_toolchain: Option<fn(text: &str, version: &str) -> String>,
    /// Whether a `module_file` asks for a newer toolchain than `version`, which might not give the
    /// compiler's `message`.
    pub may_need_newer: Option<VersionCheck>,
    /// The same for a newer toolchain that might give another meaning to a source.
    pub may_run_otherwise: Option<VersionCheck>,
    /// The same where no file asks for a version, so that only the program's failure tells.
    pub newer_feature: Option<FeatureCheck>,
    /// What a release is one of, where that is not the language itself.
    pub compiler: Option<&'static str>,
    /// The flags for each other standard that some version of the compiler takes by default.
    pub other_standards: &'static [&'static [&'static str]],
    /// The function of an autograder's setup script that installs the toolchain without a package.
    pub installer: Option<&'static str>,
    /// Changes the commands where putting the course's flags in place of `{flags}` is not enough.
    pub(super) follow_flags: Option<fn(flags: &[String], commands: Commands<'_>)>,

    // The fields below tell how to find the files of a program from its main source.
    pub(super) parse_imports: Option<fn(file: &Path, text: &str) -> Vec<Import>>,
    /// The folders, from its own, that a source adds to those in which its imports are looked up.
    pub added_folders: Option<fn(text: &str) -> Vec<PathBuf>>,
    pub own_imports_begin_with_dot: bool,
    /// Whether an import of a library cannot be told from one of the program's own file.
    pub library_imports_look_local: bool,
    /// A file that the runtime reads beside the main source, though no source names it.
    pub settings_file: Option<&'static str>,
    /// Strips a source of what is never compiled, where an entry point may lie there.
    pub live_code: Option<fn(text: &str) -> String>,
    /// The folder in which packages begin, for a source in `folder` that declares its package.
    pub package_root: Option<for<'a> fn(text: &str, folder: &'a Path) -> &'a Path>,
    /// The file at the top of a module, where a package is a folder and is imported whole.
    pub module_file: Option<&'static str>,
    /// The classes of a source, where a class needs no import.
    pub classes: Option<fn(text: &str) -> Classes<'_>>,
    pub foreign_sources: Option<ForeignSources>,
    /// How an import begins that works only in a program that was started as a module.
    pub relative_import: Option<&'static str>,
    /// The interpreter's option that starts a module by its dotted name.
    pub module_flag: Option<&'static str>,
    /// The files that make their folder a package.
    pub package_files: &'static [&'static str],
}

/// Gives the version of a toolchain that a program asks for, and the one that is installed.
pub type VersionCheck = fn(text: &str, version: &str, evidence: &str) -> Option<[String; 2]>;

/// Gives the version that a failed program may need, and the one that is installed.
pub type FeatureCheck = fn(&Failure<'_>) -> Option<[String; 2]>;

/// A program that earned nothing, and the toolchain that it was given.
pub struct Failure<'a> {
    pub version: &'a str,
    pub flags: &'a [String],
    pub sources: &'a [String],
    /// What the compiler says. Without this, the program was built and crashed.
    pub message: Option<&'a str>,
}

/// The two ways to read a path that starts at the top of a program with a driver.
#[derive(Clone, Copy)]
pub struct RootPaths {
    /// Gives those of the student's sources that must change if their own root is meant.
    pub to_student: fn(&Nesting<'_>) -> BTreeMap<PathBuf, String>,
    /// Gives a text that the driver may need if it is meant. The likeliest `way` is 0, and any beyond
    /// the last is the last.
    pub to_driver: fn(&Nesting<'_>, way: usize) -> String,
}

/// A student's program whose top has become a module of a driver.
pub struct Nesting<'a> {
    /// The driver's text.
    pub driver: &'a str,
    /// The problem's sources.
    pub given: BTreeMap<&'a Path, &'a str>,
    /// The student's sources.
    pub sources: BTreeMap<&'a Path, &'a str>,
    /// The one of them that was the top.
    pub root: &'a Path,
}

/// The names by which sources find each other.
pub struct Classes<'a> {
    pub declared: HashSet<&'a str>,
    /// Every other word, since any may name a class.
    pub used: HashSet<&'a str>,
}

/// The commands of a language, to be changed.
pub struct Commands<'a> {
    pub build: &'a mut Vec<String>,
    pub fallback: &'a mut Vec<String>,
    pub run: &'a mut Vec<String>,
}

/// Sources of another language that the compiler takes too, as that of C++ takes C.
pub struct ForeignSources {
    pub extension: &'static str,
    /// The options that go before and after each.
    pub before: &'static [&'static str],
    pub after: &'static [&'static str],
}

impl Quirks {
    /// The distinct imports in `text`, which is the content of `file`.
    pub fn imports(&self, file: &Path, text: &str) -> Vec<Import> {
        let mut imports = self.parse_imports.unwrap_or(quoted_imports)(file, text);
        let mut seen = HashSet::new();
        imports.retain(|import| {
            let spelling: Vec<_> = import.iter().map(|path| path.as_os_str().to_owned()).collect();
            seen.len() < MAX_IMPORTS && seen.insert(spelling)
        });
        imports
    }
}
