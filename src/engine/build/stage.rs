//! A program's files as the compiler gets them: in UTF-8, and under names that it accepts.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::EXE;
use super::blank::{Filled, restore_lines};
use super::include::Included;
use crate::disk;
use crate::engine::cache::Key;
use crate::error::{At, Error, Result};
use crate::language::{Language, Values, java};
use crate::sandbox::Content;
use crate::submission::SourceFile;
use crate::text;
use crate::units::{MIB, show_size};

const SIZE_LIMIT: u64 = 64 * MIB;

#[derive(Debug, Clone, Default)]
pub struct Staged {
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    pub main: PathBuf,
    pub fingerprint: String,
    /// The name that a file was given here, and the student's own.
    pub(super) renamed: Vec<(PathBuf, PathBuf)>,
    /// The student's main file, where `main` is a driver.
    pub(super) student: Option<PathBuf>,
    /// Where the student's file became a part of the driver.
    pub(super) blanks: Vec<Filled>,
    /// The files that the problem or the language added.
    added: BTreeSet<PathBuf>,
}

impl Staged {
    /// The files in `include` are added, and win name clashes; a driver among them is the main.
    pub fn sources(
        language: &Language,
        main: &Path,
        files: &[SourceFile],
        include: Option<&Path>,
    ) -> Result<Self> {
        let mut staged = Self::default();
        for (own, content) in staged.read(language, files)? {
            let name = accepted_name(language, own, &content);
            // Two files may claim one name; the compiler then reports on the second as it is.
            let name = if staged.files.contains_key(&name) { own.to_owned() } else { name };
            if own == main {
                staged.main = name.clone();
            }
            if name != own {
                staged.renamed.push((name.clone(), own.to_owned()));
            }
            staged.files.insert(name, content);
        }
        staged.overlay(language, include)?;
        let beside = staged.main.parent().unwrap_or(Path::new("")).to_owned();
        let ours = language
            .files
            .iter()
            .map(|(name, text)| (beside.join(name), text.clone().into_bytes()));
        for (name, content) in ours {
            staged.added.insert(name.clone());
            staged.files.insert(name, content);
        }
        Ok(staged)
    }

    /// A Cargo project, without the files that would choose its compiler or flags.
    pub fn project(
        language: &Language,
        files: &[SourceFile],
        include: Option<&Path>,
    ) -> Result<Self> {
        let mut staged = Self::default();
        let configures = |name: &Path| {
            name.starts_with(".cargo")
                || name.file_stem().is_some_and(|stem| stem == "rust-toolchain")
        };
        let kept: Vec<_> = files.iter().filter(|file| !configures(&file.name)).cloned().collect();
        let contents = staged.read(language, &kept)?;
        staged.files.extend(contents.into_iter().map(|(name, content)| (name.to_owned(), content)));
        staged.overlay(language, include)?;
        Ok(staged)
    }

    /// A program of one source.
    pub fn single(language: &Language, source: &str) -> Self {
        let main = Path::new("main")
            .with_extension(language.extensions.first().map_or("", String::as_str));
        let ours = language.files.iter().map(|(name, text)| (PathBuf::from(name), text.as_str()));
        let files =
            ours.chain([(main.clone(), source)]).map(|(name, text)| (name, text.into())).collect();
        Self { files, main, ..Self::default() }
    }

    fn read<'a>(
        &mut self,
        language: &Language,
        files: &'a [SourceFile],
    ) -> Result<Vec<(&'a Path, Vec<u8>)>> {
        let contents = read_all(language, files)?;
        let digests: BTreeSet<_> =
            contents.iter().map(|(_, content)| Key::new("file").bytes(content).finish()).collect();
        self.fingerprint = Key::new("program").value(digests).finish();
        Ok(contents)
    }

    fn overlay(&mut self, language: &Language, include: Option<&Path>) -> Result<()> {
        let Some(include) = include.filter(|folder| folder.is_dir()) else { return Ok(()) };
        let files = crate::submission::list_files(include)?.files;
        let files = read_all(language, &files)?.into_iter().map(|(name, it)| (name.into(), it));
        let problem = include.ancestors().nth(2).and_then(Path::file_name).unwrap_or_default();
        let mut included =
            Included { language, problem: &problem.to_string_lossy(), files: files.collect() };
        if let Some(driver) = self.fit_to(&mut included) {
            self.main = driver;
        }
        for (name, content) in included.files {
            self.added.insert(name.clone());
            self.files.insert(name, content);
        }
        Ok(())
    }

    /// The student's files: the name that each is built under, its own name, and its content.
    pub fn own(&self) -> impl Iterator<Item = (&Path, &Path, &[u8])> {
        self.files.iter().filter(|(name, _)| !self.added.contains(*name)).map(|(name, content)| {
            let renamed = self.renamed.iter().find(|(given, _)| given == name);
            (name.as_path(), renamed.map_or(name, |(_, own)| own).as_path(), &content[..])
        })
    }

    pub fn add_to(&self, key: Key) -> Key {
        let key = key.value((&self.main, &self.renamed, &self.blanks));
        self.files.iter().fold(key, |key, (name, content)| key.value(name).bytes(content))
    }

    pub fn contents(&self) -> Vec<(PathBuf, Content<'_>)> {
        self.files.iter().map(|(name, content)| (name.clone(), Content::Bytes(content))).collect()
    }

    /// The placeholders' values: for building in the working folder, or for running from `folder`.
    pub fn values(&self, language: &Language, folder: Option<&Path>) -> Values {
        let place = |name: &Path| match folder {
            Some(folder) => folder.join(name),
            // Such a name would be taken for an option, or for a file of options.
            None if name.to_string_lossy().starts_with(['-', '@']) => Path::new(".").join(name),
            None => name.to_owned(),
        };
        let names = || self.files.keys().map(PathBuf::as_path);
        let sources = names().filter(|name| language.is_source(name));
        let sources =
            sources.filter(|name| !language.one_folder || name.parent() == self.main.parent());
        let included = self.included();
        let is_included = |name: &Path| {
            let mut parts = name.components();
            let mut endings = std::iter::from_fn(|| Some(parts.as_path()).zip(parts.next()));
            endings.any(|(ending, _)| included.contains(ending))
        };
        let sources = sources.filter(|name| *name == self.main || !is_included(name));
        let headers = names().filter(|name| language.is_header(name));
        let folders: BTreeSet<_> =
            headers.filter_map(Path::parent).map(|folder| Path::new(".").join(folder)).collect();
        let includes = folders
            .into_iter()
            .map(|folder| [OsString::from("-I"), folder.into()].into_iter().collect::<OsString>());
        let stem = self.main.file_stem().unwrap_or_default();
        let main = self.files.get(&self.main).filter(|_| starts_a_class(language));
        let class = main.and_then(|source| java::outline(&String::from_utf8_lossy(source)).main);
        // A script's build only checks its syntax, and the student's is the one in doubt.
        let checks = folder.is_none() && language.run.iter().any(|word| word == "{main}");
        Values::default()
            .one("main", place(self.student.as_ref().filter(|_| checks).unwrap_or(&self.main)))
            .many("sources", sources.map(place))
            .many("includes", includes)
            .one("exe", place(Path::new(EXE)))
            .one("dir", folder.unwrap_or(Path::new(".")))
            .one("stem", stem)
            .one("class", class.map_or(stem.to_owned(), OsString::from))
    }

    /// After `#include "queue.c"`, compiling queue.c too would define all in it twice.
    fn included(&self) -> BTreeSet<PathBuf> {
        let quoted = |line: &str| {
            let name = line.trim_start().strip_prefix("#include")?.split('"').nth(1)?;
            Some(PathBuf::from(name.trim_start_matches(['.', '/'])))
        };
        let names = |content: &Vec<u8>| {
            String::from_utf8_lossy(content).lines().filter_map(quoted).collect::<Vec<_>>()
        };
        self.files.values().flat_map(names).collect()
    }

    /// `words` with the student's own file names and line numbers.
    pub fn restore_names(&self, words: &str) -> String {
        self.renamed.iter().fold(restore_lines(words, &self.blanks), |words, (given, own)| {
            // Python puts the name in quotes.
            [':', '"'].iter().fold(words, |words, after| {
                let [given, own] = [given, own].map(|name| format!("{}{after}", name.display()));
                words.replace(&given, &own)
            })
        })
    }
}

pub(super) fn starts_a_class(language: &Language) -> bool {
    language.run.iter().any(|word| word.contains("{class}"))
}

/// Compilers want endings in lower case, and Java wants a public class in a file of its name.
fn accepted_name(language: &Language, own: &Path, content: &[u8]) -> PathBuf {
    let Some(ending) = own.extension().filter(|_| language.is_source(own)) else {
        return own.to_owned();
    };
    let class =
        starts_a_class(language).then(|| java::outline(&String::from_utf8_lossy(content)).public);
    let name =
        class.flatten().map_or(own.to_owned(), |class| own.with_file_name(format!("{class}.java")));
    name.with_extension(ending.to_ascii_lowercase())
}

fn read_all<'a>(language: &Language, files: &'a [SourceFile]) -> Result<Vec<(&'a Path, Vec<u8>)>> {
    let (mut room, mut contents) = (SIZE_LIMIT, Vec::new());
    for SourceFile { name, path } in files {
        let content = disk::start(path, room + 1).at("read", path)?;
        room = room.checked_sub(content.len() as u64).ok_or_else(|| {
            let limit = show_size(SIZE_LIMIT);
            Error::new(format!("with {}, the program is larger than {limit}", name.display()))
                .hint("hand in the sources alone")
        })?;
        let is_text =
            language.is_source(name) || language.is_header(name) || name.ends_with("Cargo.toml");
        contents.push((name.as_path(), if is_text { as_utf8(content) } else { content }));
    }
    Ok(contents)
}

/// A source in UTF-8 with LF line ends, unless it declares another encoding as Python's may.
pub fn as_utf8(content: Vec<u8>) -> Vec<u8> {
    let text = text::decode(&content);
    let declares = |line: &str| {
        let declaration =
            line.starts_with('#') && (line.contains("coding:") || line.contains("coding="));
        declaration && !line.to_lowercase().contains("utf")
    };
    let is_legacy = str::from_utf8(&content).is_err() && text::marked_encoding(&content).is_none();
    if is_legacy && text.lines().take(2).any(declares) {
        return content;
    }
    text.replace("\r\n", "\n").into_bytes()
}
