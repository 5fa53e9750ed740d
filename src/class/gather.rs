//! One student's files: the newest attempt, with its archives opened.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::layout::{Piece, is_nobody};
use super::lms::{self, Content, Lms};
use crate::archive::{self, Budget, Scratch};
use crate::error::{Error, Result};
use crate::submission::{SourceFile, is_clutter, list_handed_in, problem_for, without_copy_mark};
use crate::text;
use crate::units::{GIB, MIB};

const CLASS_BUDGET: Budget = Budget::new(8 * GIB, 500_000);
const STUDENT_BUDGET: Budget = Budget::new(256 * MIB, 10_000);
const DEEPEST_ARCHIVE: usize = 3;

/// Where archives are unpacked, and what reports call the files in them.
pub struct Unpacker {
    pub scratch: Scratch,
    /// The label of the archive in each numbered folder.
    labels: Vec<String>,
    /// Why each of these files is only an empty stand-in for an entry.
    failed: BTreeMap<PathBuf, String>,
}

impl Unpacker {
    pub fn new() -> Result<Self> {
        Ok(Self { scratch: Scratch::new()?, labels: Vec::new(), failed: BTreeMap::new() })
    }

    /// `text` with `class.zip/ada/maze.c` for a path in the scratch folder, which is never the same.
    pub fn relabel(&self, text: &str) -> String {
        let scratch = format!("{}/", text::path(self.scratch.path()));
        let mut pieces = text.split(&scratch);
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |done, piece| {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let index = piece[..piece.len() - rest.len()].parse::<usize>().ok();
            done + index.and_then(|index| self.labels.get(index)).map_or("", String::as_str) + rest
        })
    }

    pub fn label(&self, path: &Path) -> String {
        self.relabel(&text::path(path))
    }

    /// Unpacks what may be a whole class.
    pub fn open_class(&mut self, archive: &Path, notes: &mut Vec<String>) -> Result<PathBuf> {
        self.open(archive, &mut CLASS_BUDGET.clone(), is_nobody, notes)
    }

    fn open(
        &mut self,
        archive: &Path,
        budget: &mut Budget,
        skip: fn(&str) -> bool,
        notes: &mut Vec<String>,
    ) -> Result<PathBuf> {
        let (label, into) =
            (self.label(archive), self.scratch.path().join(self.labels.len().to_string()));
        self.labels.push(label.clone());
        let unpacked = archive::unpack(archive, &into, budget, skip)?;
        let name = archive.file_name().unwrap_or_default().display();
        notes.extend(unpacked.notes.iter().take(10).map(|note| format!("in {name}, {note}")));
        for (name, why) in unpacked.failed {
            // With a stand-in, a lost file is still found to be somebody's, and for some problem.
            let path = into.join(&name);
            if File::create(&path).is_err() {
                notes.push(format!("in {label}, {} {why}", name.display()));
            }
            self.failed.insert(path, why);
        }
        Ok(into)
    }
}

#[derive(Debug, Default)]
pub struct Gathered {
    pub files: Vec<SourceFile>,
    pub late: bool,
    pub notes: Vec<String>,
    pub troubles: Vec<Trouble>,
    /// Uploads that gave way to a later one of the same name.
    pub earlier: Vec<Piece>,
}

/// Something handed in that cannot be read.
#[derive(Debug)]
pub struct Trouble {
    pub name: PathBuf,
    /// Where a file stands in for it.
    pub path: Option<PathBuf>,
    pub text: String,
}

pub fn gather(mut pieces: Vec<Piece>, course: &[&str], unpacker: &mut Unpacker) -> Gathered {
    let mut gatherer = Gatherer { unpacker, budget: STUDENT_BUDGET, found: Gathered::default() };
    keep_newest_attempt(&mut pieces, &mut gatherer.found.notes);
    if let [only] = &pieces[..]
        && only.tag.content == Content::Receipt
        && may_hold_work(&only.path)
    {
        let text = format!("no file is attached, but the work may be in {}", only.file_name);
        gatherer.trouble(Path::new(""), None, text);
    }
    pieces.retain(|piece| piece.tag.content != Content::Receipt);
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.tag.upload));
    let several = pieces.iter().filter(|piece| piece.tag.content != Content::Typed).count() > 1;
    let mut names = BTreeSet::new();
    for piece in &pieces {
        let name = own_name(piece, course);
        let is_new = names.insert(name.clone());
        if !is_new && piece.tag.lms == Some(Lms::Canvas) {
            gatherer.found.notes.push(format!("{} gave way to a later upload", piece.file_name));
            gatherer.found.earlier.push(piece.clone());
            continue;
        }
        gatherer.found.late |= piece.tag.late;
        let name = match (&piece.tag.content, is_new) {
            (Content::AsNamed, _) if piece.is_folder && !several => PathBuf::new(),
            (_, true) => name.into(),
            (_, false) => Path::new(&piece.file_name).join(name),
        };
        gatherer.add_piece(piece, name);
    }
    gatherer.found.files.sort();
    if pieces.iter().any(|piece| piece.tag.lms.is_none()) && is_a_download(&gatherer.found.files) {
        gatherer.found.files.clear();
        let text = "this is an LMS download with several students in it: grade it by itself";
        gatherer.trouble(Path::new(""), None, text.into());
    }
    gatherer.found
}

/// Blackboard puts what a student typed into the receipt, below the line with their name.
fn may_hold_work(receipt: &Path) -> bool {
    let is_file = receipt.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
    let text = is_file.then(|| text::read(receipt, MIB).ok()).flatten();
    text.is_none_or(|text| {
        text.trim().contains('\n') && !text.contains("There is no student submission text")
    })
}

/// As when the downloads of two sections lie side by side.
fn is_a_download(files: &[SourceFile]) -> bool {
    let tag = |file: &SourceFile| file.name.iter().find_map(|part| lms::parse(part.to_str()?));
    let names: BTreeSet<_> = files.iter().filter_map(tag).map(|tag| (tag.name, tag.id)).collect();
    // Not for `in_1_2_a.txt` and `in_2_2_a.txt`: numbers from an LMS are longer.
    names.iter().filter(|(_, id)| id.is_empty() || id.len() > 2).count() > 1
}

/// Where some attempt has no date that can be read, all are kept, and rivals go to review.
fn keep_newest_attempt(pieces: &mut Vec<Piece>, notes: &mut Vec<String>) {
    let attempts: BTreeSet<_> = pieces.iter().map(|piece| piece.tag.attempt.clone()).collect();
    if let Some(newest) = attempts.last().filter(|_| attempts.len() > 1 && !attempts.contains("")) {
        notes.push(format!("{} attempts: only the newest counts, of {newest}", attempts.len()));
        pieces.retain(|piece| piece.tag.attempt == *newest);
    }
}

/// The name that the student gave, without the `-1` by which Canvas would break an import.
fn own_name(piece: &Piece, course: &[&str]) -> String {
    let Content::File(name) = &piece.tag.content else { return piece.file_name.clone() };
    let (stem, ending) = name.split_at(name.find('.').unwrap_or(name.len()));
    let original = format!("{}{ending}", without_copy_mark(stem));
    let problem = |name: &str| problem_for(Path::new(name), course);
    let is_copy = piece.tag.lms == Some(Lms::Canvas) && problem(&original) == problem(name);
    if is_copy { original } else { name.clone() }
}

struct Gatherer<'a> {
    unpacker: &'a mut Unpacker,
    budget: Budget,
    found: Gathered,
}

impl Gatherer<'_> {
    fn trouble(&mut self, name: &Path, path: Option<&Path>, text: String) {
        let text = self.unpacker.relabel(&text);
        self.found.troubles.push(Trouble { name: name.into(), path: path.map(Into::into), text });
    }

    fn add_piece(&mut self, piece: &Piece, name: PathBuf) {
        let kind = fs::symlink_metadata(&piece.path).map(|metadata| metadata.file_type());
        let why = match kind {
            _ if piece.tag.content == Content::Typed => "is text or a link typed into the LMS",
            Ok(kind) if kind.is_dir() => return self.add_folder(&piece.path, &name, 0),
            Ok(kind) if kind.is_file() => return self.add_file(piece.path.clone(), name, 0),
            _ => "is a link or a device: not followed",
        };
        self.trouble(Path::new(""), None, format!("{} {why}", piece.file_name));
    }

    fn add_folder(&mut self, folder: &Path, name: &Path, depth: usize) {
        let listing = match list_handed_in(folder) {
            Ok(listing) => listing,
            Err(error) => return self.trouble(name, None, error.to_string()),
        };
        let is_harmless = |note: &String| listing.lost.iter().all(|(_, lost)| lost != note);
        self.found.notes.extend(listing.notes.into_iter().take(10).filter(is_harmless));
        for (lost, note) in listing.lost {
            self.trouble(&name.join(lost), None, note);
        }
        for file in listing.files {
            self.add_file(file.path, name.join(file.name), depth);
        }
    }

    fn add_file(&mut self, path: PathBuf, name: PathBuf, depth: usize) {
        if let Some(why) = self.unpacker.failed.get(&path) {
            self.trouble(&name, Some(&path), format!("{} {why}", name.display()));
        } else if archive::stem(&name.to_string_lossy()).is_some() {
            return match self.open(&path, depth) {
                Ok(folder) => self.add_folder(&folder, &name, depth + 1),
                Err(error) => self.trouble(&name, None, error.to_string()),
            };
        }
        self.found.files.push(SourceFile { name, path });
    }

    fn open(&mut self, archive: &Path, depth: usize) -> Result<PathBuf> {
        if depth == DEEPEST_ARCHIVE {
            return Err(Error::new(format!("cannot unpack {}", text::path(archive)))
                .cause(format!("archives are nested deeper than the limit of {DEEPEST_ARCHIVE}")));
        }
        self.unpacker.open(archive, &mut self.budget, is_clutter, &mut self.found.notes)
    }
}
