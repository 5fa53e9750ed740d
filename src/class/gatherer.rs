//! Lists the files of one attempt, with its archives unpacked, and notes what cannot be read.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::delivery::Opened;
use super::download::MIN_LMS_ID_DIGITS;
use super::entry::ClassEntry;
use super::layout::evicted_name;
use super::lms::{self, Content};
use super::unpacker::{MAX_NOTES, Unpacker};
use crate::archive::{self, Budget};
use crate::error::{Error, Result};
use crate::submission::{
    SourceFile, is_clutter, is_hidden_or_backup, is_left_by_a_tool, is_untouched_starter,
    keep_named_archives, list_handed_in, unpacked_name,
};
use crate::text;
use crate::units::MIB;

/// The bytes and files that one student's archives may unpack to, so that none can fill the disk.
pub const STUDENT_BUDGET: Budget = Budget::new(256 * MIB, 10_000);
/// How deep archives may be nested, so that one which holds itself comes to an end.
const MAX_ARCHIVE_DEPTH: usize = 3;
/// The endings of shortcuts, which stand for a file that is on another machine.
const SHORTCUTS: [&str; 4] = ["lnk", "url", "webloc", "gdoc"];
/// As many entries of a student's folder are searched for placeholders as are listed.
const MAX_SEARCHED_ENTRIES: usize = 10_000;

/// The files of one attempt, and what was noticed on the way.
#[derive(Default)]
pub struct Attempt {
    pub files: Vec<SourceFile>,
    /// The hidden files and the backups.
    pub set_aside: Vec<SourceFile>,
    pub notes: Vec<String>,
    pub unreadable: Vec<Unreadable>,
}

impl Attempt {
    pub fn opened(&self) -> Opened {
        let files = [&self.files[..], &self.set_aside].concat();
        Opened { files, is_whole: self.unreadable.is_empty() }
    }
}

/// Something handed in that cannot be read.
#[derive(Debug, Clone, Default)]
pub struct Unreadable {
    pub name: PathBuf,
    /// The empty file that takes its place, if there is one.
    pub placeholder: Option<PathBuf>,
    pub message: String,
}

/// `files`, with each archive replaced by what it holds, as `grade` reads a submission. One that
/// cannot be read whole is kept as well, and one that holds a class is dropped.
pub fn unpack_within(files: Vec<SourceFile>, unpacker: &mut Unpacker) -> Vec<SourceFile> {
    let (archives, mut files): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| archive::is_archive(&file.name, &file.path));
    let mut gatherer = Gatherer::new(unpacker, &[]);
    for archive in archives {
        gatherer.add_file(archive.path.clone(), archive.name.clone(), 0);
        let mut held = std::mem::take(&mut gatherer.gathered);
        if !is_lms_download(&held.files) {
            let is_lost = !held.unreadable.is_empty() && !held.files.contains(&archive);
            files.append(&mut held.files);
            files.extend(is_lost.then_some(archive));
        }
    }
    gatherer.archives.retain(|it| !files.contains(it));
    keep_named_archives(&mut files, gatherer.archives);
    files.sort();
    files
}

/// Whether `files` are several students', as when the downloads of two sections lie side by side.
pub fn is_lms_download(files: &[SourceFile]) -> bool {
    let parse = |file: &SourceFile| file.name.iter().find_map(|part| lms::parse(part.to_str()?));
    let names: BTreeSet<_> =
        files.iter().filter_map(parse).map(|parsed| (parsed.name, parsed.id)).collect();
    names.iter().filter(|(_, id)| id.is_empty() || id.len() >= MIN_LMS_ID_DIGITS).count() > 1
}

/// Opens the entries of one student, within one budget for all their archives.
pub struct Gatherer<'a> {
    pub unpacker: &'a mut Unpacker,
    budget: Budget,
    gathered: Attempt,
    /// The archives that were unpacked, and so are not among the files.
    archives: Vec<SourceFile>,
    problem_dirs: &'a [PathBuf],
}

impl<'a> Gatherer<'a> {
    pub fn new(unpacker: &'a mut Unpacker, problem_dirs: &'a [PathBuf]) -> Self {
        let (gathered, archives) = Default::default();
        Self { unpacker, budget: STUDENT_BUDGET, gathered, archives, problem_dirs }
    }

    pub fn attempt(&mut self, entries: &[ClassEntry]) -> Attempt {
        // Blackboard puts what a student typed into the receipt, below their name.
        let may_hold_work = |receipt: String| {
            receipt.trim().contains('\n')
                && !receipt.contains("There is no student submission text")
        };
        if let [only] = entries
            && only.parsed.content == Content::Receipt
            && only.receipt(MIB).is_none_or(may_hold_work)
        {
            let message = format!("no file is attached, but the work may be in {}", only.file_name);
            self.add_unreadable(Path::new(""), None, message);
        }
        let uploads = || entries.iter().filter(|entry| entry.parsed.content != Content::Receipt);
        let has_several = uploads().filter(|it| it.parsed.content != Content::Typed).count() > 1;
        let mut names = BTreeSet::new();
        for entry in uploads() {
            let name = match (&entry.parsed.content, names.insert(entry.own_name())) {
                (Content::AsNamed, _) if entry.is_folder && !has_several => PathBuf::new(),
                (_, true) => entry.own_name().into(),
                (_, false) => Path::new(&entry.file_name).join(entry.own_name()),
            };
            self.add_entry(entry, name);
        }
        keep_named_archives(&mut self.gathered.files, std::mem::take(&mut self.archives));
        std::mem::take(&mut self.gathered)
    }

    fn add_unreadable(&mut self, name: &Path, placeholder: Option<&Path>, message: String) {
        let message = self.unpacker.relabel(&message);
        let placeholder = placeholder.map(Into::into);
        self.gathered.unreadable.push(Unreadable { name: name.into(), placeholder, message });
    }

    fn add_entry(&mut self, entry: &ClassEntry, name: PathBuf) {
        let reason = match fs::symlink_metadata(&entry.path) {
            _ if entry.parsed.content == Content::Typed => "is text or a link typed into the LMS",
            Ok(found) if found.is_dir() => return self.add_folder(&entry.path, &name, 0),
            Ok(found) if found.is_file() => return self.add_file(entry.path.clone(), name, 0),
            _ => "is a link or a device: not followed",
        };
        self.add_unreadable(Path::new(""), None, format!("{} {reason}", entry.file_name));
    }

    fn add_folder(&mut self, folder: &Path, name: &Path, depth: usize) {
        let listing = match list_handed_in(folder) {
            Ok(listing) => listing,
            Err(error) => return self.add_unreadable(name, None, error.to_string()),
        };
        let is_harmless = |note: &String| listing.lost.iter().all(|(_, lost)| lost != note);
        self.gathered.notes.extend(listing.notes.into_iter().filter(is_harmless).take(MAX_NOTES));
        for (lost, note) in listing.lost {
            if !is_untouched_starter(&folder.join(&lost), self.problem_dirs) {
                self.add_unreadable(&name.join(lost), None, note);
            }
        }
        let within = |file: SourceFile| SourceFile { name: name.join(file.name), ..file };
        self.gathered.set_aside.extend(listing.set_aside.into_iter().map(within));
        for file in listing.files.into_iter().chain(evicted_files(folder)) {
            self.add_file(file.path, name.join(file.name), depth);
        }
    }

    fn add_file(&mut self, path: PathBuf, name: PathBuf, depth: usize) {
        if let Some(reason) = self.unpacker.failed.get(&path) {
            self.add_unreadable(&name, Some(&path), format!("{} {reason}", name.display()));
        } else if path.file_name().and_then(|it| evicted_name(it.to_str()?)).is_some() {
            let message =
                format!("{} is in iCloud, and only a placeholder is here", name.display());
            self.add_unreadable(&name, Some(&path), message);
        } else if name.extension().is_some_and(|it| SHORTCUTS.iter().any(|end| it == *end)) {
            let message = format!("{} is a shortcut to a file that is not here", name.display());
            return self.add_unreadable(&name, None, message);
        } else if archive::stem(&name.to_string_lossy()).is_some() {
            return match self.unpack(&path, depth) {
                Ok(folder) => {
                    self.add_folder(&folder, &name, depth + 1);
                    self.archives.push(SourceFile { name, path });
                }
                Err(error) => self.add_unreadable(&name, None, error.to_string()),
            };
        } else if archive::is_misnamed(&path) {
            // The file stays too, since a program may read it as its data.
            self.add_file(path.clone(), unpacked_name(&name), depth);
        }
        self.gathered.files.push(SourceFile { name, path });
    }

    fn unpack(&mut self, archive: &Path, depth: usize) -> Result<PathBuf> {
        if depth == MAX_ARCHIVE_DEPTH {
            let cause = format!("archives are nested deeper than the limit of {MAX_ARCHIVE_DEPTH}");
            return Err(Error::new(format!("cannot unpack {}", text::path(archive))).cause(cause));
        }
        let skip = |name: &Path| {
            // A name does not tell the file `.config` from the folder `.git`, which so stays empty.
            name.parent().is_some_and(is_left_by_a_tool)
                || (is_left_by_a_tool(name) && !is_hidden_or_backup(name))
        };
        self.unpacker.unpack(archive, &mut self.budget, skip, &mut self.gathered.notes)
    }
}

/// The placeholders of iCloud in `folder`, which are hidden files, under the names they stand for.
fn evicted_files(folder: &Path) -> impl Iterator<Item = SourceFile> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let is_folder = entry.depth() > 0 && entry.file_type().is_dir();
        !(is_folder && is_clutter(&entry.file_name().to_string_lossy()))
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_searched);
    entries.flatten().take(MAX_SEARCHED_ENTRIES).filter_map(move |entry| {
        let own =
            evicted_name(entry.file_name().to_str()?).filter(|_| entry.file_type().is_file())?;
        let name = entry.path().strip_prefix(folder).ok()?.with_file_name(own);
        (!folder.join(&name).exists()).then(|| SourceFile { name, path: entry.into_path() })
    })
}
