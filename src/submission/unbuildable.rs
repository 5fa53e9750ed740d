//! The files that may be the program, but cannot be built as they are.

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use super::clutter::is_backup;
use super::document;
use super::file_type::{CONTAINERS, OTHER_LANGUAGES, is_data, is_executable, is_makefile};
use super::names::{Fit, extension, folder_of, spells, stem};
use super::pasted::reads_as_source;
use super::program::SourceFile;
use super::rules::NamedFile;
use super::source_tree::SourceTree;
use super::still_needed::unpacked_name;
use crate::language::Language;
use crate::language::scan::identifiers;
use crate::text;

/// How many files are read to see whether they hold source.
const MAX_READ: usize = 50;
/// How many text files are tried as programs.
const MAX_MISNAMED: usize = 3;
/// A source that was pasted into a word processor or backed up keeps its name in front of one of these.
const DOCUMENTS: [&str; 8] = ["txt", "rtf", "doc", "docx", "odt", "pdf", "bak", "orig"];
/// A document with one of these in its name tells of a program, and is none.
const PROSE: [&str; 8] = [
    "description",
    "handout",
    "instruction",
    "readme",
    "report",
    "spec",
    "specification",
    "statement",
];
/// With one of these, it takes code in the document to tell an answer from the question.
const QUESTIONS: [&str; 3] = ["assignment", "problem", "task"];
/// The documents whose text is read, besides text files.
const WRITTEN: [&str; 6] = ["docx", "odt", "doc", "rtf", "pdf", "ipynb"];
/// These and Markdown are read, unless they are the manual or the question of a program beside them.
const PAGES: [&str; 2] = ["html", "htm"];

/// Something that might have earned points, and was not tried.
#[derive(Debug, Clone)]
pub struct Untried {
    pub reason: String,
    /// If it is named for the problem, no score but full marks stands. Otherwise only a zero falls.
    pub is_named: bool,
    /// The text that it is about. The doubt ends if that runs as a program, or was handed out.
    pub document: Option<SourceFile>,
    /// The file that it is about, if no language here builds that. A problem may yet want it.
    pub unbuildable: Option<PathBuf>,
}

impl Untried {
    pub fn new(reason: String, is_named: bool) -> Self {
        Self { reason, is_named, document: None, unbuildable: None }
    }

    pub(super) fn beyond_limit(count: usize, limit: usize) -> Option<Self> {
        let more = text::count(count, "more program");
        let reason = format!("only {limit} programs are tried, and the submission holds {more}");
        (count > 0).then_some(Self::new(reason, false))
    }
}

/// Looks for such files for one problem.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub tree: &'a SourceTree<'a>,
    pub files: &'a [NamedFile],
    /// The problem's index.
    pub problem: usize,
    /// Whether no other problem is graded.
    pub is_only: bool,
}

impl<'a> Search<'a> {
    /// Why a person must look, if a file that is named for the problem seems to be source.
    pub fn source(self) -> Option<String> {
        self.named().find(|file| self.looks_like_source(file)).map(reason)
    }

    /// Why a person must look, if any file may be or hold the missing program.
    pub fn anything(self) -> Option<String> {
        let is_work = |file: &&NamedFile| {
            (file.names_problem_itself() && !is_data(&extension(&file.name)))
                || self.is_lone_document(file)
        };
        let may_hold_it = |file: &&NamedFile| {
            // With a driver, a header can be a whole answer.
            let is_lone_header =
                self.is_only && self.tree.languages.iter().any(|it| it.is_header(&file.name));
            (is_container(file) && !self.is_library(file))
                || is_lone_header
                || self.looks_like_source(file)
                || self.wraps_source(file)
                || self.is_lone_document(file)
        };
        self.named()
            .find(is_work)
            .or_else(|| self.named().chain(self.unnamed()).find(may_hold_it))
            .map(reason)
    }

    /// What casts doubt on the score of another program.
    pub fn untried(self, lacks_program: bool) -> impl Iterator<Item = Untried> + 'a {
        let counts = move |file: &&NamedFile| {
            let may_add = match &*extension(&file.name) {
                "jar" => !lacks_program && self.has_wanted_class(file),
                "class" => !lacks_program && self.lacks_class(&stem(&file.name)),
                "ipynb" => !self.is_copy_of_source(file),
                _ if is_container(file) => true,
                // Other text is tried, which tells a program from notes that quote one.
                _ => self.is_named_as_source(file) && !self.is_copy_of_source(file),
            };
            may_add && !file.is_auxiliary
        };
        let untried = move |file: &NamedFile| Untried {
            document: None,
            unbuildable: Some(self.tree.path(&file.name)),
            reason: match self.is_library(file) {
                true => format!(
                    "the program uses {}, but a student's own library is not used here",
                    file.name.display()
                ),
                false => reason(file),
            },
            is_named: file.names_problem_itself() && extension(&file.name) != "ipynb",
        };
        self.named()
            .chain(self.unnamed())
            .filter(counts)
            .map(untried)
            .chain(self.unread(lacks_program))
    }

    /// The documents with code that the sources lack, and the sources that are really documents.
    fn unread(self, lacks_program: bool) -> impl Iterator<Item = Untried> + 'a {
        let has_code = move |file: &&NamedFile| {
            let extension = extension(&file.name);
            let is_page = PAGES.iter().chain(&document::MARKDOWN).any(|it| extension == *it);
            let is_read = WRITTEN.contains(&&*extension)
                || (is_page && (lacks_program || !is_manual(file)))
                || ((self.is_text(file) || self.may_be_misnamed(file)) && !is_makefile(&file.name));
            is_read && !file.is_auxiliary && !has_word(file, &PROSE) && self.has_other_code(file)
        };
        let with_code = move |NamedFile { name, .. }: &NamedFile| Untried {
            reason: format!(
                "{} may be the program, as it has code that no source has",
                name.display()
            ),
            is_named: false,
            unbuildable: None,
            document: Some(SourceFile { name: name.clone(), path: self.tree.path(name) }),
        };
        let is_source = move |file: &&NamedFile| {
            (file.problems.is_empty() || file.problems.contains(&self.problem))
                && self.tree.languages.of(&file.name).is_some()
        };
        let formatted = self.files.iter().filter(is_source).take(MAX_READ);
        let formatted =
            formatted.filter(move |it| document::is_formatted(&self.tree.path(&it.name)));
        let as_document = |NamedFile { name, .. }: &NamedFile| {
            let why = "may be the program, but it was saved as a document and not as plain text";
            Untried::new(format!("{} {why}", name.display()), false)
        };
        let documents = self.named().chain(self.unnamed()).filter(has_code);
        documents.map(with_code).chain(formatted.map(as_document))
    }

    /// Only running `maze.txt` tells whether it is a program. It is tried in each language whose
    /// entry point it shows, and as a script if there is no other program or it is named for the
    /// problem.
    pub fn misnamed(self, lacks_program: bool) -> Vec<Candidate> {
        let may_be_it = |file: &&NamedFile| {
            let is_source = || reads_as_source(&self.tree.text(&file.name), self.tree.languages);
            self.is_only || (lacks_program && self.is_text(file) && is_source())
        };
        let texts = self.named().chain(self.unnamed().filter(may_be_it));
        let as_sources = |file: &'a NamedFile| {
            let fits = move |language: &&Language| {
                let is_used = || self.sources().any(|source| language.is_source(source));
                let may_be_script = lacks_program || (file.names_problem_itself() && is_used());
                (may_be_script && language.is_script())
                    || language.has_entry(&self.tree.text(&file.name))
            };
            let languages = self.tree.languages.guessable().filter(fits);
            languages.filter_map(move |it| Candidate::misnamed(self.tree, &file.name, it))
        };
        texts.filter(|file| self.is_text(file)).take(MAX_MISNAMED).flat_map(as_sources).collect()
    }

    fn named(self) -> impl Iterator<Item = &'a NamedFile> {
        self.without_language()
            .filter(move |file| file.problems.contains(&self.problem))
            .take(MAX_READ)
    }

    fn unnamed(self) -> impl Iterator<Item = &'a NamedFile> {
        self.without_language().filter(|file| file.problems.is_empty()).take(MAX_READ)
    }

    fn without_language(self) -> impl Iterator<Item = &'a NamedFile> {
        let is_unpacked = move |file: &NamedFile| {
            let folder = unpacked_name(&file.name);
            is_container(file) && self.tree.names().any(|it| it.starts_with(&folder))
        };
        let others = self.files.iter().filter(move |it| self.tree.languages.of(&it.name).is_none());
        others.filter(move |file| !is_unpacked(file))
    }

    fn looks_like_source(self, file: &NamedFile) -> bool {
        let has_entry = |language: &Language| language.has_entry(&self.tree.text(&file.name));
        self.is_named_as_source(file)
            || (self.is_text(file) && self.tree.languages.iter().any(has_entry))
    }

    /// Whether it is a document, and all that the problem's folder holds, as `maze/ada.pdf` may be.
    /// One from Pages, whose text cannot be read, also counts where there is no source at all.
    fn is_lone_document(self, file: &NamedFile) -> bool {
        let extension = extension(&file.name);
        let is_alone = match file.fit >= Fit::Within {
            true => self.named().count() == 1,
            false => extension == "pages" && self.sources().next().is_none(),
        };
        document::FORMATS.contains(&&*extension)
            && !has_word(file, &PROSE)
            && !has_word(file, &QUESTIONS)
            && is_alone
    }

    fn has_other_code(self, file: &NamedFile) -> bool {
        let texts = self.sources().take(MAX_READ).map(|it| self.tree.text(it).to_string());
        document::holds_source(&self.tree.path(&file.name), || texts.collect(), self.tree.languages)
    }

    /// Whether it is a document or a backup with source in it, which does not just repeat the sources.
    fn wraps_source(self, file: &NamedFile) -> bool {
        let (name, languages) = (&file.name, self.tree.languages);
        match &*extension(name) {
            "docx" | "odt" | "doc" | "rtf" => self.has_other_code(file),
            _ if is_backup(name) && self.sources().next().is_none() => {
                languages.of(name.to_string_lossy().trim_end_matches('~').as_ref()).is_some()
                    || languages.iter().any(|it| it.has_entry(&self.tree.text(name)))
            }
            _ => false,
        }
    }

    /// Whether the file is like `maze.c.txt` or `maze.rb`.
    fn is_named_as_source(self, file: &NamedFile) -> bool {
        let extension = extension(&file.name);
        OTHER_LANGUAGES.contains(&&*extension)
            || (self.hides_source(file) && DOCUMENTS.contains(&&*extension))
    }

    fn hides_source(self, file: &NamedFile) -> bool {
        self.tree.languages.of(Path::new(&stem(&file.name))).is_some()
    }

    /// Whether it is text under a name like `maze.c.save`, or under any name where there is no source.
    fn may_be_misnamed(self, file: &NamedFile) -> bool {
        (self.hides_source(file) || self.sources().next().is_none())
            && !is_data(&extension(&file.name))
            && document::is_text(&self.tree.path(&file.name))
    }

    fn is_text(self, file: &NamedFile) -> bool {
        // The end of `lab1.2` is a part of its name.
        let extension = extension(&file.name);
        (extension == "txt" || extension.bytes().all(|it| it.is_ascii_digit()))
            && !is_executable(&self.tree.path(&file.name))
    }

    /// Whether it is the printout of a source, or the notebook that one was exported from.
    fn is_copy_of_source(self, file: &NamedFile) -> bool {
        let bare = file.name.with_extension("");
        ["pdf", "ipynb"].contains(&&*extension(&file.name))
            && self.sources().any(|source| source == bare || source.with_extension("") == bare)
    }

    fn sources(self) -> impl Iterator<Item = &'a Path> {
        self.tree.names().filter(move |name| self.tree.languages.of(name).is_some())
    }

    fn classes(self) -> impl Iterator<Item = &'a Path> {
        self.sources()
            .filter(move |name| self.tree.languages.of(name).is_some_and(Language::starts_a_class))
    }

    /// A jar or a compiled class beside sources is their library, or was built from them.
    fn is_library(self, file: &NamedFile) -> bool {
        ["jar", "class"].contains(&&*extension(&file.name)) && self.classes().next().is_some()
    }

    /// Whether the sources use `class`, and none of them declares it.
    fn lacks_class(self, class: &str) -> bool {
        let mut is_used = false;
        for source in self.classes() {
            let find = self.tree.languages.of(source).and_then(|it| it.quirks().classes);
            let text = self.tree.text(source);
            let Some(found) = find.filter(|_| text.contains(class)).map(|it| it(&text)) else {
                continue;
            };
            if found.declared.contains(class) {
                return false;
            }
            is_used |= found.used.contains(class);
        }
        is_used
    }

    /// Whether the sources use a class that only this jar has, as they may `StdIn`. One in a package
    /// needs an import, which names it as a library that is not installed.
    fn has_wanted_class(self, jar: &NamedFile) -> bool {
        let opened =
            File::open(self.tree.path(&jar.name)).ok().and_then(|it| zip::ZipArchive::new(it).ok());
        let Some(jar) = opened else { return false };
        let is_wanted = |class: &str| {
            jar.index_for_name(&format!("{class}.class")).is_some()
                && self.classes().all(|it| stem(it) != class)
        };
        self.classes().any(|source| identifiers(&self.tree.text(source)).any(is_wanted))
    }
}

fn has_word(file: &NamedFile, words: &[&str]) -> bool {
    words.iter().any(|word| spells(&stem(&file.name), word))
}

fn is_manual(file: &NamedFile) -> bool {
    let is_for_docs = |it: &OsStr| ["doc", "docs"].iter().any(|name| it.eq_ignore_ascii_case(name));
    has_word(file, &QUESTIONS) || folder_of(&file.name).iter().any(is_for_docs)
}

fn is_container(file: &NamedFile) -> bool {
    CONTAINERS.contains(&&*extension(&file.name))
}

fn reason(file: &NamedFile) -> String {
    let why = match extension(&file.name).as_str() {
        "h" | "hpp" => "a header cannot be built by itself".into(),
        "ipynb" => "a notebook has to be exported as a script first".into(),
        _ if is_container(file) => "it has to be unpacked first".into(),
        "" => "its name has no ending that tells the language".into(),
        extension => format!("no language here has the ending .{extension}"),
    };
    format!("{} may be the program, but {why}", file.name.display())
}
