//! A program's files as the compiler gets them: in UTF-8, and under names that it accepts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::blank::{StudentFile, restore_lines};
use crate::disk;
use crate::engine::cache::Key;
use crate::error::{At, Error, Result};
use crate::language::{Include, Language, Values, cargo, definitions, includes, source_as_utf8};
use crate::layout::DRIVEN_STEM;
use crate::sandbox::Content;
use crate::submission::{Edit, SourceFile, is_auxiliary};
use crate::text;
use crate::units::{MIB, show_size};

/// The name of a built executable, in the working folder and in the cache.
pub const EXE: &str = "program";

/// A program's files are held in memory, and no program's sources come near this size.
const MAX_TOTAL_SIZE: u64 = 64 * MIB;

/// All the files of one build, in memory: the student's, the problem's and the language's.
#[derive(Debug, Clone, Default)]
pub struct Staged {
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// The source in which the program starts.
    pub main: PathBuf,
    /// A digest of the student's files alone, whatever they are called.
    pub fingerprint: String,
    /// The student's text, once for each blank of the driver that it has filled.
    pub(super) blanks: Vec<StudentFile>,
    pub(super) renamed: Vec<Renamed>,
    /// The student's main file, where `main` is a driver.
    pub(super) student_main: Option<PathBuf>,
    /// The names of the files that the problem or the language added.
    pub(super) added: BTreeSet<PathBuf>,
}

/// A file that is built under another name than the student gave it.
#[derive(Debug, Clone)]
pub struct Renamed {
    built_as: PathBuf,
    original: PathBuf,
}

impl Staged {
    /// Reads the student's files, and renames those whose names the compiler would not accept.
    pub fn sources(
        language: &Language,
        main: &Path,
        files: &[SourceFile],
        edits: &[Edit],
    ) -> Result<Self> {
        let contents = read_all(language, files)?;
        let mut staged = Self { fingerprint: fingerprint(&contents), ..Self::default() };
        for (original, content) in contents {
            let content = Edit::apply_to_file(edits, &original, content);
            let mut name = language.accepted_name(&original, &content);
            // Two files may claim one name; the compiler then reports on the second as it is.
            if staged.files.contains_key(&name) {
                name.clone_from(&original);
            }
            if original == main {
                staged.main.clone_from(&name);
            }
            if name != original {
                staged.renamed.push(Renamed { built_as: name.clone(), original });
            }
            staged.files.insert(name, content);
        }
        Ok(staged)
    }

    /// Reads a Cargo project, without the files that would choose its compiler or flags.
    pub fn project(language: &Language, files: &[SourceFile]) -> Result<Self> {
        let mut files = files.to_vec();
        files.retain(|file| !cargo::configures_toolchain(&file.name));
        let contents = read_all(language, &files)?;
        let fingerprint = fingerprint(&contents);
        Ok(Self { fingerprint, files: contents.into_iter().collect(), ..Self::default() })
    }

    /// A program of one source.
    pub fn single(language: &Language, source: &str) -> Self {
        let extension = language.extensions.first().map_or("", String::as_str);
        let main = Path::new("main").with_extension(extension);
        let added = language.files.iter().map(|(name, text)| (name.into(), text.as_str().into()));
        let files = added.chain([(main.clone(), source.into())]).collect();
        Self { files, main, ..Self::default() }
    }

    /// A program of one file that needs no language.
    pub fn lone(main: PathBuf, content: Vec<u8>) -> Self {
        Self { files: [(main.clone(), content)].into(), main, ..Self::default() }
    }

    /// Puts each file that `is_source` in UTF-8, with LF line ends.
    pub fn normalise(&mut self, is_source: impl Fn(&Path, &[u8]) -> bool) {
        for (_, content) in self.files.iter_mut().filter(|(name, it)| is_source(name, it)) {
            *content = source_as_utf8(std::mem::take(content));
        }
    }

    /// The files that the problem or the language added.
    pub fn given(&self) -> impl Iterator<Item = (&PathBuf, &Vec<u8>)> {
        self.files.iter().filter(|(name, _)| self.added.contains(*name))
    }

    /// Adds a file that is not the student's.
    pub fn add(&mut self, name: PathBuf, content: Vec<u8>) {
        self.added.insert(name.clone());
        self.files.insert(name, content);
    }

    /// Removes the main file, and returns the student's name for it and its text.
    pub fn take_main(&mut self) -> (PathBuf, String) {
        let content = self.files.remove(&self.main).unwrap_or_default();
        let renamed = self.renamed.extract_if(.., |file| file.built_as == self.main).next();
        let name = renamed.map_or(self.main.clone(), |file| file.original);
        (name, String::from_utf8_lossy(&content).into_owned())
    }

    /// Has the main file built under the name `to`, and returns that name.
    pub fn move_main(&mut self, to: PathBuf) -> PathBuf {
        self.rename(&self.main.clone(), to.clone());
        to
    }

    /// Gives the student's `main` file its name back, unless the driver knows it by the new one.
    pub fn keep_name(&mut self, main: &Path) {
        let is_default = |it: &PathBuf| it.file_stem() == Some(DRIVEN_STEM.as_ref());
        let Some(moved) = self.student_main.clone().filter(is_default) else { return };
        let is_named =
            self.given().any(|(_, text)| memmem::find(text, DRIVEN_STEM.as_bytes()).is_some());
        let is_header = moved.extension() != main.extension();
        if (is_header || !is_named) && !self.files.contains_key(main) {
            self.rename(&moved, main.to_owned());
            self.student_main = Some(main.to_owned());
        }
    }

    /// Has the file `from` built under the name `to`.
    pub fn rename(&mut self, from: &Path, to: PathBuf) {
        let Some(content) = self.files.remove(from) else { return };
        self.files.insert(to.clone(), content);
        if self.main == from {
            self.main.clone_from(&to);
        }
        match self.renamed.iter_mut().find(|file| file.built_as == from) {
            Some(file) => file.built_as = to,
            None => self.renamed.push(Renamed { built_as: to, original: from.to_owned() }),
        }
    }

    /// The student's sources and headers, and their text in each blank of a driver.
    pub fn own_files(&self, is_code: impl Fn(&Path) -> bool) -> Vec<StudentFile> {
        let own =
            self.files.iter().filter(|(name, _)| !self.added.contains(*name) && is_code(name));
        let whole = own.map(|(name, content)| {
            let renamed = self.renamed.iter().find(|file| file.built_as == *name);
            StudentFile {
                built_as: name.clone(),
                name: renamed.map_or(name, |file| &file.original).display().to_string(),
                text: text::decode(content).to_string(),
                shift: 0,
            }
        });
        whole.chain(self.blanks.iter().cloned()).collect()
    }

    /// Makes a build's cache `key` depend on these files.
    pub fn add_to(&self, key: Key) -> Key {
        let key = key.value((&self.main, &self.renamed, &self.blanks));
        self.files.iter().fold(key, |key, (name, content)| key.value(name).bytes(content))
    }

    /// The files, as a sandboxed job takes them.
    pub fn contents(&self) -> Vec<(PathBuf, Content<'_>)> {
        self.files.iter().map(|(name, content)| (name.clone(), Content::Bytes(content))).collect()
    }

    /// The placeholders' values: for building in the working folder, or for running from `folder`.
    pub fn values(&self, language: &Language, folder: Option<&Path>) -> Values {
        let path_of = |name: &Path| match folder {
            Some(folder) => folder.join(name),
            // Such a name would be taken for an option, or for a file of options.
            None if name.to_string_lossy().starts_with(['-', '@']) => Path::new(".").join(name),
            None => name.to_owned(),
        };
        let arguments = |name: &Path| -> Vec<PathBuf> {
            let foreign = language.quirks().foreign_sources.as_ref();
            let foreign = foreign.filter(|_| language.is_foreign_source(name));
            let (before, after) = foreign.map_or((&[][..], &[][..]), |it| (it.before, it.after));
            let [before, after] = [before, after].map(|options| options.iter().map(PathBuf::from));
            before.chain([path_of(name)]).chain(after).collect()
        };
        let stem = self.main.file_stem().unwrap_or_default();
        let class = self.files.get(&self.main).and_then(|source| language.outline(source).main);
        // A script's build only checks one file's syntax, and that should be the student's.
        let checks_syntax = folder.is_none() && language.run.iter().any(|word| word == "{main}");
        let main = self.student_main.as_ref().filter(|_| checks_syntax).unwrap_or(&self.main);
        let included = self.includes(language);
        Values::default()
            .one("main", path_of(main))
            .many("sources", self.compiled_sources(language, &included).flat_map(arguments))
            .many("includes", self.header_options(language, &included))
            .one("exe", path_of(Path::new(EXE)))
            .one("dir", folder.unwrap_or(Path::new(".")))
            .one("stem", stem)
            .one("class", class.map_or(stem.to_owned(), OsString::from))
    }

    fn includes(&self, language: &Language) -> BTreeSet<Include> {
        let texts = |keep: fn(&Language, &Path) -> bool| {
            let kept = self.files.iter().filter(move |(name, _)| keep(language, name));
            kept.map(|(_, content)| String::from_utf8_lossy(content))
        };
        let macros: String = texts(Language::is_header).map(|it| definitions(&it)).collect();
        let code = texts(Language::may_link).chain(texts(Language::is_header));
        code.flat_map(|text| includes(&macros, &text)).collect()
    }

    /// The sources that are named to the compiler.
    fn compiled_sources(
        &self,
        language: &Language,
        included: &BTreeSet<Include>,
    ) -> impl Iterator<Item = &Path> {
        // After `#include "queue.c"`, compiling `lib/queue.c` too would define all in it twice.
        let is_included = |name: &Path| included.iter().any(|it| name.ends_with(&it.name));
        self.files.keys().map(PathBuf::as_path).filter(move |name| {
            (language.is_source(name) || (language.may_link(name) && !self.added.contains(*name)))
                && (!language.one_folder || name.parent() == self.main.parent())
                && (*name == self.main || !is_included(name))
        })
    }

    /// The options by which the compiler finds each header. Only the problem's own come before the
    /// system's, since a student's `string.h` must not take the place of `<string.h>`.
    fn header_options(
        &self,
        language: &Language,
        included: &BTreeSet<Include>,
    ) -> impl Iterator<Item = PathBuf> {
        // Of two headers with one name, the nearer to the main source is found, and an old copy last.
        let option = |flag: &str, folder: &Path| {
            let shared = folder.iter().zip(&self.main).take_while(|(a, b)| a == b).count();
            ((is_auxiliary(folder), Reverse(shared)), Path::new(&format!("{flag}.")).join(folder))
        };
        let mut options = BTreeSet::new();
        for header in self.files.keys().filter(|name| language.is_header(name)) {
            options.extend(header.parent().map(|folder| option("-iquote", folder)));
            for Include { name, is_angled } in
                included.iter().filter(|it| header.ends_with(&it.name))
            {
                let flag = match (is_angled, self.added.contains(header)) {
                    (false, _) => "-iquote",
                    (true, false) => "-idirafter",
                    (true, true) => "-I",
                };
                options
                    .extend(header.ancestors().nth(name.iter().count()).map(|it| option(flag, it)));
            }
        }
        options.into_iter().map(|(_, option)| option)
    }

    /// Makes a reading's `edits` in the student's files.
    pub fn edit(&mut self, edits: &[Edit]) {
        for (name, content) in self.files.iter_mut().filter(|(name, _)| !self.added.contains(*name))
        {
            *content = Edit::apply_to_file(edits, name, std::mem::take(content));
        }
    }

    /// Rewrites each of the student's files for which `rewrite` gives a new text.
    pub fn rewrite(&mut self, rewrite: impl Fn(&Path, &str) -> Option<String>) {
        for (name, content) in self.files.iter_mut().filter(|(name, _)| !self.added.contains(*name))
        {
            if let Some(text) = str::from_utf8(content).ok().and_then(|text| rewrite(name, text)) {
                *content = text.into();
            }
        }
    }

    /// A compiler's `message`, with the student's own file names and line numbers.
    pub fn restore_names(&self, message: &str) -> String {
        let mut message = restore_lines(message, &self.blanks);
        for Renamed { built_as, original } in &self.renamed {
            // A name is followed by its line number, or stands in quotes.
            for after in [':', '"'] {
                let [from, to] =
                    [built_as, original].map(|name| format!("{}{after}", name.display()));
                message = message.replace(&from, &to);
            }
        }
        message
    }
}

fn fingerprint(contents: &[(PathBuf, Vec<u8>)]) -> String {
    let digests: BTreeSet<_> =
        contents.iter().map(|(_, content)| Key::new("file").bytes(content).finish()).collect();
    Key::new("program").value(digests).finish()
}

/// The name and the content of each file, with sources in UTF-8.
pub fn read_all(language: &Language, files: &[SourceFile]) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let (mut remaining, mut contents) = (MAX_TOTAL_SIZE, Vec::new());
    for SourceFile { name, path } in files {
        let content = disk::read_prefix(path, remaining + 1).at("read", path)?;
        remaining = remaining.checked_sub(content.len() as u64).ok_or_else(|| {
            let limit = show_size(MAX_TOTAL_SIZE);
            Error::new(format!("with {}, the program is larger than {limit}", name.display()))
                .hint("hand in the sources alone")
        })?;
        let is_text =
            language.is_source(name) || language.is_header(name) || name.ends_with(cargo::MANIFEST);
        contents.push((name.clone(), if is_text { source_as_utf8(content) } else { content }));
    }
    Ok(contents)
}
