//! A program that a submission may hold, and the ways to build and run it.

use std::path::{Path, PathBuf};

use super::names::stem;
use super::program::{Program, ProgramKind, SourceFile};
use super::source_tree::SourceTree;
use crate::language::Language;
use crate::text;

/// The names that GNU make looks for, in its order.
pub const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// Text that a student typed into the LMS is tried as a source with this stem.
pub const TYPED_TEXT: &str = "typed-text";
/// The file by which CMake builds a project.
pub const CMAKE_LISTS: &str = "CMakeLists.txt";

/// A source or an executable that may be the program for a problem.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// Its name in the submission.
    pub name: PathBuf,
    pub path: PathBuf,
    /// Whether it shows an entry point. Without one, it may be only a part of the program.
    pub has_entry: bool,
    /// Whether it certainly has none, so that only a driver could start it.
    pub is_library: bool,
    /// The plain reading comes first.
    pub readings: Vec<Reading>,
}

/// One way to build and run a candidate.
#[derive(Debug, Clone)]
pub struct Reading {
    pub program: Program,
    pub way: Way,
    /// How a message names it, such as "`maze.c`, built by `Makefile`".
    pub description: String,
}

/// How a reading differs from the plain one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// It is built from the files that it names, and runs in an empty folder.
    Plain,
    /// It has the submission as it was on its author's machine: with any data files, and plain names.
    Whole,
    /// It has its data files in each folder that its strings could name.
    LostFolders,
    /// It has files that only the problem's driver may import, or that the driver would replace.
    ForDriver,
    /// It is built with another choice of the sources that it does not name.
    OtherSources,
    /// One of its sources is replaced by another version.
    OtherVersion,
    /// The student's Makefile or `CMakeLists.txt` builds it.
    Makefile,
    /// One of its files is taken for the program.
    Part,
    /// It is a script that was saved as a text file.
    Misnamed,
    /// It is named for another problem, as when last week's project was used again.
    OtherProblems,
    /// It needs files of an earlier upload, which a later one seemed to replace.
    EarlierUpload,
    /// It may have come with the assignment, as a slow solution to test against does.
    Handout,
    /// It seems to be untouched starter code, unless it earns full marks.
    Starter,
    /// One of its classes has the name that the problem wants.
    Renamed,
}

impl Reading {
    /// Whether the student's `CMakeLists.txt` builds it.
    pub fn is_by_cmake(&self) -> bool {
        matches!(&self.program.kind, ProgramKind::Make { makefile, .. } if makefile.ends_with(CMAKE_LISTS))
    }

    /// The reading as one of files that were renamed or moved, which may make another program of them.
    pub(super) fn rearranged(self, is_doubtful: bool) -> Self {
        let way = match self.way {
            _ if is_doubtful => Way::OtherVersion,
            Way::Plain => Way::Whole,
            way => way,
        };
        Self { way, ..self }
    }
}

impl Candidate {
    /// A candidate that can be started as it is.
    pub(super) fn new(name: PathBuf, path: PathBuf, readings: Vec<Reading>) -> Self {
        Self { name, path, has_entry: true, is_library: false, readings }
    }

    /// A candidate that can be read in only one way.
    pub(super) fn single(tree: &SourceTree, name: &Path, program: Program, way: Way) -> Self {
        let description = format!("`{}`", name.display());
        Self::new(name.to_owned(), tree.path(name), vec![Reading { program, way, description }])
    }

    /// The text file `name`, as a script in `language`.
    pub(super) fn misnamed(tree: &SourceTree, name: &Path, language: &Language) -> Option<Self> {
        let main = Path::new(name.file_name()?).with_extension(language.extensions.first()?);
        let files = vec![SourceFile { name: main.clone(), path: tree.path(name) }];
        let kind = ProgramKind::Sources { language: language.id.clone(), main, files };
        let mut candidate = Self::single(
            tree,
            name,
            Program::new(text::path(&tree.path(name)), kind),
            Way::Misnamed,
        );
        candidate.readings[0].description += &format!(" as {}", language.name);
        Some(candidate)
    }

    /// The candidate with just the readings that have one of the `earlier` files, if there are any.
    pub fn needing(&self, earlier: &[SourceFile]) -> Option<Self> {
        let needs_one = |Reading { program, .. }: &&Reading| {
            program.possible_files().any(|file| earlier.iter().any(|it| it.path == file.path))
        };
        let mark = |Reading { program, description, .. }: &Reading| {
            // Typed text came with the upload, so it is not known to be the older of the two.
            let (way, description) = match stem(&self.name) == TYPED_TEXT {
                true => (Way::OtherVersion, "the text that was typed into the LMS".into()),
                false => (Way::EarlierUpload, format!("{description}, using an earlier upload")),
            };
            Reading { program: program.clone(), way, description }
        };
        let readings: Vec<_> = self.readings.iter().filter(needs_one).map(mark).collect();
        (!readings.is_empty()).then(|| Self { readings, ..self.clone() })
    }

    /// The candidate as one that only a person may take in the place of the files that are wanted.
    pub fn as_rival(&self) -> Self {
        let mut rival = self.clone();
        rival.readings.retain(|it| it.way != Way::Part);
        let is_plain = |it: &&mut Reading| matches!(it.way, Way::Plain | Way::Whole);
        rival.readings.iter_mut().filter(is_plain).for_each(|it| it.way = Way::OtherVersion);
        rival
    }

    /// The candidate as one that only a person may take for the student's work.
    pub fn as_handout(&self) -> Self {
        let mark = |reading: &Reading| match reading.way {
            Way::Handout => reading.clone(),
            _ => Reading {
                program: reading.program.clone(),
                way: Way::Handout,
                description: format!("{} (which may have been handed out)", reading.description),
            },
        };
        Self { readings: self.readings.iter().map(mark).collect(), ..self.clone() }
    }

    /// The same for starter code, of which even a person is told only if it earns full marks.
    pub fn as_starter(&self) -> Self {
        let mut starter = self.as_handout();
        starter.readings.iter_mut().for_each(|reading| reading.way = Way::Starter);
        starter
    }

    /// The candidate as someone else's, which only a person may count for this student.
    pub fn as_anothers(&self, whose: &str) -> Self {
        let mark = |Reading { program, description, .. }: &Reading| Reading {
            program: program.clone(),
            way: Way::OtherVersion,
            description: format!("{description} {whose}"),
        };
        let is_own = |it: &&Reading| matches!(it.way, Way::Plain | Way::Whole | Way::LostFolders);
        let own = self.readings.iter().filter(is_own);
        Self { readings: own.map(mark).collect(), ..self.clone() }
    }

    /// Every file that it may need to run by itself.
    pub fn files(&self) -> Vec<SourceFile> {
        // A Makefile is given every file, whatever it builds.
        let is_own = |it: &&Reading| {
            matches!(it.way, Way::Plain | Way::Whole | Way::Handout)
                && !matches!(it.program.kind, ProgramKind::Make { .. })
        };
        self.readings.iter().filter(is_own).flat_map(|it| it.program.possible_files()).collect()
    }

    pub fn program(&self) -> &Program {
        &self.readings[0].program
    }
}
