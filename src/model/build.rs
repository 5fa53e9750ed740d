//! A problem's own way to build and start its programs.

use std::path::{Path, PathBuf};

use crate::language::Languages;
use crate::submission::{SourceFile, is_makefile};
use crate::text;
use crate::units::MIB;

/// The tools that builds commonly start, which a machine may lack. A version may follow a name.
const BUILD_TOOLS: [&str; 20] = [
    "make",
    "cmake",
    "ninja",
    "meson",
    "cc",
    "c++",
    "gcc",
    "g++",
    "clang",
    "clang++",
    "flex",
    "bison",
    "nasm",
    "pkg-config",
    "javac",
    "mvn",
    "ant",
    "gradle",
    "valgrind",
    "python3",
];

/// `[build]`. Both are commands for `sh`, written by the problem's author.
#[derive(Debug, Clone)]
pub struct BuildCommand {
    pub command: String,
    pub run: String,
}

impl BuildCommand {
    /// This stands for a command that the problem does without.
    pub const NONE: &str = ":";

    /// The text of the `given` Makefiles and of the commands.
    pub fn text(&self, given: &[SourceFile]) -> String {
        let makefiles = given.iter().filter(|file| is_makefile(&file.name));
        let texts = makefiles.filter_map(|file| text::read(&file.path, MIB).ok());
        Vec::from_iter(texts.chain([self.command.clone(), self.run.clone()])).join("\n")
    }

    /// The sources and objects that this text names, and that are not `given`.
    pub fn files_wanted(&self, given: &[SourceFile], languages: &Languages) -> Vec<PathBuf> {
        let text = self.text(given);
        let words = text.split(|c: char| c.is_whitespace() || ":;=()\"'".contains(c));
        let is_plain = |word: &&str| word.split('/').all(is_program_name);
        let is_wanted = |name: &&Path| {
            let is_its_source = |it: &SourceFile| {
                it.name.file_stem() == name.file_stem()
                    && (it.name == *name || languages.of(&it.name).is_some())
            };
            (languages.of(name).is_some() || name.extension().is_some_and(|it| it == "o"))
                && !given.iter().any(is_its_source)
        };
        words.filter(is_plain).map(Path::new).filter(is_wanted).map(Into::into).collect()
    }

    /// The well-known tools that the commands name, which an export must install.
    pub fn tools(&self) -> Vec<&str> {
        let named = [&self.command, &self.run].into_iter().flat_map(|it| programs_in(it));
        named.filter(|name| is_build_tool(name)).collect()
    }
}

pub fn is_build_tool(name: &str) -> bool {
    let is_version = |text: &str| text.parse::<f32>().is_ok();
    let plain = name.rsplit_once('-').filter(|(_, end)| is_version(end)).map_or(name, |it| it.0);
    BUILD_TOOLS.contains(&plain)
}

/// The names that a shell would look up on PATH to run `command`, and perhaps some other words.
pub fn programs_in(command: &str) -> impl Iterator<Item = &str> {
    let is_lead_in = |word: &&str| {
        word.contains('=')
            || ["then", "else", "do", "if", "!", "exec", "env", "xargs"].contains(word)
    };
    let parts = command.split([';', '&', '|', '(', ')', '`', '\n']);
    let first = parts.filter_map(move |part| part.split_whitespace().find(|it| !is_lead_in(it)));
    first.filter(|word| is_program_name(word))
}

/// Whether `word` is a plain name, which is neither a path nor an option and needs no quotes.
pub fn is_program_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "._+-".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_of_a_command_names_a_program() {
        let command = "CC=gcc cmake -B build && (cd build; make) | ./log $(nproc)";
        assert_eq!(Vec::from_iter(programs_in(command)), ["cmake", "cd", "make", "nproc"]);
        assert!(is_build_tool("clang++-14") && is_build_tool("pkg-config") && !is_build_tool("o"));
    }
}
