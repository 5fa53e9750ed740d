//! From a folder or a download to a list of students, each with a program for each problem.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::gather::{Gathered, Trouble, Unpacker, gather};
use super::layout::{Layout, Piece};
use super::lms::Lms;
use super::{Roster, naming, sections, work};
use crate::error::{At, Error, Result};
use crate::language::Languages;
use crate::results::{Identity, StudentInfo};
use crate::submission::{Match, SourceFile, list_handed_in, match_programs, problem_for};
use crate::{archive, text};

const MOST_WRAPPERS: usize = 4;

/// What the course says about reading a class.
pub struct Intake<'a> {
    /// The problems to grade.
    pub problems: &'a [&'a str],
    /// All of the course's.
    pub course: &'a [&'a str],
    pub languages: &'a Languages,
    /// Canonical paths that are no student's, such as the folder for the results.
    pub ignore: &'a [PathBuf],
}

#[derive(Debug)]
pub struct Student {
    pub info: StudentInfo,
    /// One for each problem.
    pub programs: Vec<Match>,
    /// The files that are in none of them.
    pub spare: Vec<SourceFile>,
}

/// The files of its programs last as long as it does.
pub struct Class {
    /// In the order of the gradebook.
    pub students: Vec<Student>,
    pub warnings: Vec<String>,
    /// Where the students were found, such as `download.zip/week1 (Canvas)`.
    pub origin: String,
    unpacker: Unpacker,
}

impl Class {
    /// The canonical folder of unpacked submissions, which no program may see.
    pub fn scratch(&self) -> &Path {
        self.unpacker.scratch.path()
    }

    /// `text` with the paths of unpacked files as reports give them.
    pub fn relabel(&self, text: &str) -> String {
        self.unpacker.relabel(text)
    }
}

impl Intake<'_> {
    pub fn read(&self, source: &Path, roster: Option<&Roster>) -> Result<Class> {
        let (mut unpacker, mut warnings) = (Unpacker::new()?, Vec::new());
        let (folder, mut layout) = self.find_class(source, &mut unpacker, &mut warnings)?;
        sections::open(&mut layout, self);
        let mut origin = unpacker.label(&folder);
        if layout.share_of_parts(self) > 0.5 && layout.has_only_files() {
            return Err(Error::new(format!("{origin} holds one student's programs, not a class"))
                .hint("judge them with `judge run`, or give the folder that holds all students"));
        }
        if !layout.strays.is_empty() {
            warnings.push(format!(
                "in {origin}, these are no student's: {}",
                text::list(&layout.strays)
            ));
        }
        origin.extend(layout.lms().map(|lms| format!(" ({})", lms.name())));
        let student = |pieces| self.student(pieces, &mut unpacker);
        let mut students: Vec<_> = layout.students.into_iter().map(student).collect();
        if students.is_empty() && roster.is_none() {
            return Err(Error::new(format!("there are no submissions in {origin}")).hint(
                "give a folder with a folder or a file for each student, or an LMS download",
            ));
        }
        if let Some(roster) = roster {
            roster.enrol(&mut students, self.problems.len(), &mut warnings);
        }
        naming::name_and_sort(&mut students);
        Ok(Class { students, warnings, origin, unpacker })
    }

    /// Goes down through wrapping folders and archives, as long as a class lies below.
    fn find_class(
        &self,
        source: &Path,
        unpacker: &mut Unpacker,
        warnings: &mut Vec<String>,
    ) -> Result<(PathBuf, Layout)> {
        let mut is_packed = !fs::metadata(source).at("read", source)?.is_dir();
        let top = if is_packed {
            let hint =
                "give a folder, or a zip, tar or tar.gz archive; download it again if it is one";
            let opened = unpacker.open_class(source, warnings);
            opened.map_err(
                |error| if error.parts().hint.is_some() { error } else { error.hint(hint) },
            )?
        } else {
            source.to_owned()
        };
        let layout = Layout::of(&top, self)?;
        let mut next = layout.only_piece().cloned();
        let (mut found, mut notes) = ((top, layout), Vec::new());
        for _ in 0..MOST_WRAPPERS {
            let Some(piece) = next else { break };
            let folder = match piece.is_folder {
                true => Ok(piece.path.clone()),
                false => unpacker.open_class(&piece.path, &mut notes),
            };
            // What cannot be read is taken for one student's, whose row will say so.
            let Ok(folder) = folder else { break };
            let Ok(inner) = Layout::of(&folder, self) else { break };
            is_packed |= !piece.is_folder;
            next = inner.only_piece().cloned();
            if self.is_class(&inner, &piece, is_packed) {
                warnings.append(&mut notes);
                found = (folder, inner);
            }
        }
        Ok(found)
    }

    /// Whether the only thing in a class is a wrapper around it, and not its only student.
    fn is_class(&self, inner: &Layout, wrapper: &Piece, is_packed: bool) -> bool {
        let name = archive::stem(&wrapper.file_name).unwrap_or(&wrapper.file_name).to_lowercase();
        let says_so = ["submission", "class", "student"].iter().any(|word| name.contains(word));
        let is_crowd = match inner.students.len() {
            0 => false,
            1 => says_so && !inner.has_only_files(),
            // Two loose files may as well be a program and its helper.
            2 => says_so || !inner.has_only_files() || (is_packed && wrapper.is_folder),
            _ => says_so || !inner.has_only_files() || is_packed,
        };
        let is_crowd = is_crowd && inner.share_of_parts(self) < 0.2;
        inner.lms().is_some() || (is_crowd && (says_so || is_packed || self.has_rivals(inner)))
    }

    /// Whether two of the would-be students answer one problem, as the folders of a single
    /// student (`code/` and `docs/`, or one for each problem) do not.
    pub(super) fn has_rivals(&self, layout: &Layout) -> bool {
        let mut answered = vec![false; self.course.len()];
        for piece in layout.students.iter().map(|pieces| &pieces[0]) {
            let listing = piece.is_folder.then(|| list_handed_in(&piece.path).ok()).flatten();
            let answers = |files: &[SourceFile]| -> Vec<bool> {
                let found = match_programs(files, self.course, &[], self.languages).programs;
                found.iter().map(|program| *program != Match::Missing).collect()
            };
            // What is in an archive is not known yet, so it may answer anything.
            let answers = listing.map_or(vec![true; answered.len()], |own| answers(&own.files));
            for (before, now) in answered.iter_mut().zip(answers) {
                if *before && now {
                    return true;
                }
                *before |= now;
            }
        }
        false
    }

    fn student(&self, pieces: Vec<Piece>, unpacker: &mut Unpacker) -> Student {
        let (id, identity) = identify(&pieces[0]);
        let Gathered { files, late, mut notes, troubles, earlier } =
            gather(pieces, self.course, unpacker);
        let matches = match_programs(&files, self.problems, self.course, self.languages);
        let mut programs = matches.programs;
        for (program, problem) in programs.iter_mut().zip(self.problems) {
            if let Some(trouble) = troubles.iter().find(|t| self.spoils(t, program, problem)) {
                *program = Match::Review(trouble.text.clone());
            } else if let Match::Found(found) = program {
                found.label = unpacker.relabel(&found.label);
            }
        }
        earlier.into_iter().for_each(|piece| self.look_back(piece, &mut programs, unpacker));
        let is_told =
            |text: &String| programs.iter().any(|p| matches!(p, Match::Review(why) if why == text));
        notes.extend(troubles.into_iter().map(|t| t.text).filter(|text| !is_told(text)).take(10));
        let unmatched = matches.unmatched.iter().map(|name| name.display().to_string()).collect();
        let info = StudentInfo { id, identity, late, notes, unmatched, feedback: String::new() };
        let left: HashSet<_> = matches.unmatched.iter().collect();
        let spare = files.into_iter().filter(|file| left.contains(&file.name)).collect();
        Student { info, programs, spare }
    }

    /// `hw-1.zip` and `hw-2.zip` look like two uploads of `hw.zip`, but may answer two problems.
    fn look_back(&self, earlier: Piece, programs: &mut [Match], unpacker: &mut Unpacker) {
        if !programs.contains(&Match::Missing) {
            return;
        }
        let why = format!("only {} has it, and that gave way to a later upload", earlier.file_name);
        let files = gather(vec![earlier], self.course, unpacker).files;
        let had = match_programs(&files, self.problems, self.course, self.languages).programs;
        for (program, had) in programs.iter_mut().zip(had) {
            if *program == Match::Missing && had != Match::Missing {
                *program = Match::Review(why.clone());
            }
        }
    }

    /// Whether `trouble` is a part of the program, or may hide it.
    fn spoils(&self, trouble: &Trouble, program: &Match, problem: &str) -> bool {
        match program {
            Match::Found(program) => {
                work::files(program).iter().any(|file| Some(&file.path) == trouble.path.as_ref())
            }
            _ => problem_for(&trouble.name, self.course).is_none_or(|i| self.course[i] == problem),
        }
    }
}

/// A student's id, which is not yet unique, and who they are.
fn identify(piece: &Piece) -> (String, Identity) {
    let tag = &piece.tag;
    let lms_id = tag.lms.filter(|_| !tag.id.is_empty()).map(|lms| lms.qualify(&tag.id));
    let mut identity = Identity { lms_id, ..Identity::default() };
    if matches!(tag.lms, None | Some(Lms::Blackboard)) {
        identity.handles.push(tag.name.clone());
    }
    if tag.lms.is_none() && piece.is_folder && piece.file_name != tag.name {
        identity.handles.push(piece.file_name.clone());
    }
    if tag.lms.is_some() && matches!(tag.name.as_str(), "" | "anon" | "Participant") {
        return (format!("{}_{}", tag.name, tag.id), identity);
    }
    identity.names.push(tag.name.clone());
    (tag.name.clone(), identity)
}
