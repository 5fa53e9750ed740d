//! Which files and folders of a class are whose.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::Intake;
use super::lms::{self, Content, Lms, Tag};
use crate::error::{At, Result};
use crate::submission::{is_clutter, is_generic, may_be_work, without_copy_mark, without_problem};
use crate::units::KIB;
use crate::{archive, text};

/// More than one student tends to hand in, and fewer than a class does.
const FEW_UPLOADS: usize = 5;

/// A file or folder at the top of a class.
#[derive(Debug, Clone)]
pub struct Piece {
    pub path: PathBuf,
    pub file_name: String,
    pub is_folder: bool,
    pub tag: Tag,
}

#[derive(Debug, Default)]
pub struct Layout {
    /// The pieces of each student.
    pub students: Vec<Vec<Piece>>,
    /// The names of files that are nobody's.
    pub strays: Vec<String>,
}

/// Clutter that cannot be a student's name, as `target` or `ada#` can.
pub fn is_nobody(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "__MACOSX" | "__pycache__" | "node_modules")
}

impl Layout {
    pub fn of(folder: &Path, intake: &Intake) -> Result<Self> {
        let mut pieces = pieces(folder, intake)?;
        doubt_canvas(&mut pieces, intake.course);
        find_usernames(&mut pieces);
        shorten_clones(&mut pieces, folder);
        let (mut kept, mut loose): (Vec<_>, Vec<_>) =
            pieces.into_iter().partition(|piece| is_handed_in(piece, intake));
        for piece in kept.iter_mut().filter(|piece| piece.tag.lms.is_none() && !piece.is_folder) {
            piece.tag.name = owner(&piece.file_name, intake);
        }
        let is_flat = kept.iter().all(|piece| piece.tag.lms.is_none() && !piece.is_folder);
        let is_download = kept.iter().any(|piece| piece.tag.lms.is_some());
        loose.retain(|piece| !(is_download && piece.file_name == "index.html"));
        let key = |tag: &Tag| {
            // One student's name can be spelled in two ways, but their number cannot.
            let by_number = matches!(tag.lms, Some(Lms::Moodle | Lms::Brightspace));
            (tag.lms, tag.id.clone(), if by_number { String::new() } else { tag.name.clone() })
        };
        let mut students = BTreeMap::<_, Vec<_>>::new();
        for piece in kept {
            students.entry(key(&piece.tag)).or_default().push(piece);
        }
        let mut strays = Vec::new();
        for mut piece in loose {
            let name = owner(&piece.file_name, intake);
            let starts = name.rmatch_indices(['_', '-', ' ']).map(|(end, _)| &name[..end]);
            let known = |name: &&str| students.contains_key(&(None, String::new(), (*name).into()));
            piece.tag.name = match [name.as_str()].into_iter().chain(starts).find(known) {
                Some(known) => known.into(),
                // Among `ada.c` and `bob.c`, `eve.pdf` is a student too.
                None if is_flat && !is_paperwork(&piece.file_name) => name.clone(),
                None => {
                    strays.push(piece.file_name);
                    continue;
                }
            };
            students.entry(key(&piece.tag)).or_default().push(piece);
        }
        Ok(Self { students: students.into_values().collect(), strays })
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.students.iter().flatten()
    }

    pub fn lms(&self) -> Option<Lms> {
        self.pieces().find_map(|piece| piece.tag.lms)
    }

    /// The one folder or archive here, which may hold the class.
    pub fn only_piece(&self) -> Option<&Piece> {
        let holds = |piece: &&Piece| piece.is_folder || archive::stem(&piece.file_name).is_some();
        let mut holders = self.pieces().filter(holds);
        let only = holders.next().filter(|_| holders.next().is_none() && self.students.len() == 1);
        only.filter(|piece| piece.tag.lms.is_none() && !piece.path.is_symlink())
    }

    /// The share of the names here that belong within one student's work: `maze.c`, `src/`.
    pub fn share_of_parts(&self, intake: &Intake) -> f64 {
        let is_part = |pieces: &&Vec<Piece>| {
            let name = &pieces[0].tag.name;
            is_generic(name)
                || name == "src"
                || without_problem(name, intake.course) == Some(("", ""))
        };
        let parts = self.students.iter().filter(is_part).count();
        parts as f64 / self.students.len().max(1) as f64
    }

    pub fn has_only_files(&self) -> bool {
        self.pieces().all(|piece| !piece.is_folder && archive::stem(&piece.file_name).is_none())
    }
}

fn pieces(folder: &Path, intake: &Intake) -> Result<Vec<Piece>> {
    let real = folder.canonicalize().at("read", folder)?;
    let mut pieces = Vec::new();
    for entry in fs::read_dir(folder).at("read", folder)? {
        let entry = entry.at("read", folder)?;
        let (path, file_name) = (entry.path(), archive::file_name(&entry.file_name()));
        let (is_folder, tag) = (path.is_dir(), lms::parse(&file_name));
        let is_junk =
            is_nobody(&file_name) || (tag.is_none() && !is_folder && is_clutter(&file_name));
        if !is_junk && !intake.ignore.contains(&real.join(entry.file_name())) {
            let tag = tag.unwrap_or_else(|| plain(&file_name));
            pieces.push(Piece { path, file_name, is_folder, tag });
        }
    }
    pieces.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(pieces)
}

fn plain(name: &str) -> Tag {
    Tag { name: name.to_owned(), ..Tag::default() }
}

fn is_handed_in(piece: &Piece, intake: &Intake) -> bool {
    piece.is_folder || piece.tag.lms.is_some() || may_be_work(&piece.path, intake.languages)
}

fn is_paperwork(name: &str) -> bool {
    let name = name.to_lowercase();
    let starts = ["readme", "license", "licence", "index.", "roster", "notes.", "makefile"];
    let endings = [".csv", ".tsv", ".xls", ".xlsx", ".ods", ".json", ".toml", ".lock", ".md", ".h"];
    starts.iter().any(|start| name.starts_with(start)) || endings.iter().any(|e| name.ends_with(e))
}

/// `ada` for `ada.c`, `ada_maze.c`, `maze-ada.zip` and `ada_maze (2).c`.
fn owner(file_name: &str, intake: &Intake) -> String {
    let mut stem = archive::stem(file_name).unwrap_or_else(|| before_ending(file_name));
    if intake.languages.of(Path::new(stem)).is_some() && file_name.ends_with(".txt") {
        stem = before_ending(stem);
    }
    // A number after the problem may be the student's, unless it is as short as that of a copy.
    let is_copy = |rest: &str| {
        rest == "final"
            || rest.trim_start_matches('v').parse::<u8>().is_ok_and(|number| number < 10)
    };
    match without_problem(stem, intake.course) {
        None | Some(("", "")) => stem.to_owned(),
        Some(("", name) | (name, "")) => name.to_owned(),
        Some((name, rest)) if is_copy(rest) && !name.contains(|c: char| c.is_ascii_digit()) => {
            name.to_owned()
        }
        Some((start, rest)) => format!("{start}_{rest}"),
    }
}

fn before_ending(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Names such as `lab_3_2025001_ada.c` and `ada_2025_10_lab.c` only look like Canvas's.
fn doubt_canvas(pieces: &mut [Piece], course: &[&str]) {
    let is_upload = |tag: &Tag| tag.lms == Some(Lms::Canvas) && tag.content != Content::Typed;
    let mut uploads: Vec<_> = pieces.iter_mut().filter(|piece| is_upload(&piece.tag)).collect();
    let names: BTreeSet<_> = uploads.iter().map(|piece| &piece.tag.name).collect();
    let ids: BTreeSet<_> = uploads.iter().map(|piece| &piece.tag.id).collect();
    if names.len() > 1 && ids.len() == 1 {
        // A number that everyone has is nobody's own.
        uploads.iter_mut().for_each(|piece| piece.tag.id.clear());
    } else if names.len() == 1 && !are_one_students(&uploads, course) {
        uploads.iter_mut().for_each(|piece| piece.tag = plain(&piece.file_name));
    }
}

/// Whether uploads under one name are what Canvas gives for it: files with numbers and names of
/// their own, and few or with a program among them. Otherwise the name is the assignment's.
fn are_one_students(uploads: &[&mut Piece], course: &[&str]) -> bool {
    let (mut numbers, mut files, mut has_program) = (BTreeSet::new(), BTreeSet::new(), false);
    for Piece { tag, is_folder, .. } in uploads.iter().map(|piece| &**piece) {
        let Content::File(file) = &tag.content else { continue };
        let is_new = numbers.insert((&tag.id, tag.upload)) && files.insert((&tag.id, file));
        if !is_new || (uploads.len() > 1 && (*is_folder || tag.id.len() <= 2)) {
            return false;
        }
        let stem = without_copy_mark(before_ending(file));
        has_program |= is_generic(stem) || without_problem(stem, course) == Some(("", ""));
    }
    let ids: BTreeSet<_> = numbers.iter().map(|(id, _)| id).collect();
    let is_likely = uploads.len() <= FEW_UPLOADS && ids.iter().all(|id| id.len() > 3);
    has_program || is_likely || ids.len() == uploads.len()
}

/// Takes the assignment off Blackboard's `ASSIGNMENT_USERNAME`.
fn find_usernames(pieces: &mut [Piece]) {
    let is_blackboard = |piece: &Piece| piece.tag.lms == Some(Lms::Blackboard);
    let from_receipt = |piece: &Piece| {
        piece.path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        let receipt = text::read(&piece.path, 64 * KIB).ok()?;
        let username = receipt.lines().next()?.trim().strip_suffix(')')?.rsplit_once('(')?.1;
        piece.tag.name.strip_suffix(username).filter(|rest| rest.ends_with('_')).map(str::to_owned)
    };
    let theirs = || pieces.iter().filter(|piece| is_blackboard(piece));
    let receipts = theirs().filter(|piece| piece.tag.content == Content::Receipt);
    let mut assignments: BTreeSet<_> = receipts.filter_map(from_receipt).collect();
    let shared = common_start(theirs().map(|piece| piece.tag.name.as_str()), '_').to_owned();
    if assignments.is_empty() {
        assignments.insert(shared);
    }
    for piece in pieces.iter_mut().filter(|piece| is_blackboard(piece)) {
        if let Some(username) = assignments.iter().find_map(|a| piece.tag.name.strip_prefix(a)) {
            piece.tag.name = username.to_owned();
        }
    }
}

/// Takes the assignment off `hw1-ada` and `hw1-bob`, where they are cloned repositories.
fn shorten_clones(pieces: &mut [Piece], folder: &Path) {
    let folders = || pieces.iter().filter(|piece| piece.is_folder);
    let shared = common_start(folders().map(|piece| piece.tag.name.as_str()), '-');
    let slug = folder.file_name().and_then(|name| name.to_str()?.strip_suffix("submissions"));
    let is_clone = |piece: &Piece| {
        piece.path.join(".git").exists()
            && piece.tag.name[shared.len()..].starts_with(char::is_alphabetic)
    };
    let length = match slug.filter(|slug| slug.ends_with('-') && shared.starts_with(slug)) {
        Some(slug) => slug.len(),
        None if folders().count() > 1 && folders().all(is_clone) => shared.len(),
        None => 0,
    };
    for piece in pieces.iter_mut().filter(|piece| piece.is_folder) {
        piece.tag.name.drain(..length);
    }
}

/// The longest start that all `names` share and that ends in `mark`.
pub fn common_start<'a>(names: impl Iterator<Item = &'a str> + Clone, mark: char) -> &'a str {
    let first = names.clone().next().unwrap_or_default();
    let mut starts = first.rmatch_indices(mark).map(|(at, _)| &first[..=at]);
    let is_shared =
        |start: &&str| names.clone().all(|n| n.len() > start.len() && n.starts_with(start));
    starts.find(is_shared).unwrap_or_default()
}
