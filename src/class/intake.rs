//! From a folder or a download to a list of students, each with a program for each problem.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use super::by_problem::is_named_for_problem;
use super::contents::{Level, levels};
use super::crowd::{Crowd, remedy};
use super::enrolment::enrol;
use super::entry::{ClassEntry, Intake};
use super::gather::gather;
use super::gradescope;
use super::handouts;
use super::ids::assign_unique_ids;
use super::layout::Layout;
use super::lookup::Lookup;
use super::roster::Roster;
use super::sections;
use super::student::{Student, join_namesakes};
use super::unpacker::Unpacker;
use super::unrostered::hold_zeros;
use crate::error::{At, Error, Result};
use crate::submission::Match;
use crate::{archive, text};

/// The students of a class. Their unpacked files are deleted when it is dropped.
pub struct Class {
    /// The students, in the order of the gradebook.
    pub students: Vec<Student>,
    pub warnings: Vec<String>,
    /// Where the students were found, such as `download.zip/week1 (Canvas)`.
    pub origin: String,
    /// The folder of unpacked files, which no program may see, and their names in reports.
    pub unpacker: Unpacker,
}

impl Intake<'_> {
    /// Reads the class in `source`, which is a folder or an archive.
    pub fn read(&self, source: &Path, roster: Option<&Roster>) -> Result<Class> {
        let (mut unpacker, mut warnings) = (Unpacker::new()?, Vec::new());
        let (folder, mut layout, wrappers) =
            self.find_class(source, &mut unpacker, &mut warnings)?;
        sections::flatten(&mut layout, self, roster, &mut unpacker, &mut warnings);
        let mut origin = unpacker.label(&folder);
        if layout.has_mostly_program_names(self) && layout.has_only_files() {
            return Err(Error::new(format!("{origin} holds one student's programs, not a class"))
                .hint("judge them with `judge run`, or give the folder that holds all students"));
        }
        if !layout.unowned.is_empty() {
            let names = text::list(&layout.unowned);
            warnings.push(format!("in {origin}, these are no student's: {names}"));
        }
        origin.extend(layout.lms().map(|lms| format!(" ({})", lms.name())));
        let (mut students, mut unknown) = (Vec::new(), Vec::new());
        let lookup = roster.map(|roster| Lookup::new(roster, self).among(layout.names()));
        for mut entries in layout.students {
            if let Some(lookup) = &lookup {
                sections::place_group(&mut entries[0].parsed, &wrappers, lookup);
            }
            let parsed = entries[0].parsed.clone();
            let is_folder = entries.iter().any(ClassEntry::is_container);
            let gathered = gather(entries, self, &mut unpacker);
            // An LMS or a roster knows whose a folder is.
            let is_known = |lookup: &Lookup| !lookup.find(&parsed).rows().is_empty();
            if is_folder && parsed.lms.is_none() && !lookup.as_ref().is_some_and(is_known) {
                unknown.push((students.len(), parsed.name.clone()));
            }
            students.push(Student::read(gathered, self));
        }
        let handed_out = handouts::set_aside(&mut students, self);
        let crowd = |(index, name): (usize, String)| {
            let mut files = students[index].gathered.as_ref()?.files.clone();
            files.retain(|file| !handed_out.contains(&file.name));
            Some((index, Crowd::among(&files, &name, self)?))
        };
        let crowds = BTreeMap::from_iter(unknown.into_iter().filter_map(crowd));
        report_crowds(&mut students, &crowds, roster.is_some(), self, &mut warnings);
        if students.is_empty() && roster.is_none() {
            return Err(Error::new(format!("there are no submissions in {origin}")).hint(
                "give a folder with a folder or a file for each student, or an LMS download",
            ));
        }
        let mut students = match roster {
            Some(roster) => {
                // An alias and a review name a submission by the id that it has in the gradebook.
                assign_unique_ids(&mut students);
                enrol(roster, students, &layout.unowned, self, &mut warnings)
            }
            None => hold_zeros(join_namesakes(students), self),
        };
        assign_unique_ids(&mut students);
        Ok(Class { students, warnings, origin, unpacker })
    }

    /// Goes down through wrapping folders and archives, as long as a class lies below, and names them.
    fn find_class(
        &self,
        source: &Path,
        unpacker: &mut Unpacker,
        warnings: &mut Vec<String>,
    ) -> Result<(PathBuf, Layout, Vec<String>)> {
        let mut in_archive = !fs::metadata(source).at("read", source)?.is_dir();
        let top = if in_archive {
            let hint =
                "give a folder, or a zip, tar or tar.gz archive; download it again if it is one";
            let add_hint = |it: Error| if it.details().hint.is_some() { it } else { it.hint(hint) };
            unpacker.unpack_class(source, warnings).map_err(add_hint)?
        } else {
            source.to_owned()
        };
        let mut layout = Layout::of(&top, self)?;
        gradescope::name_submissions(&mut layout, &top)?;
        let unpack = |it: &ClassEntry, notes: &mut _| unpacker.unpack_class(&it.path, notes);
        let levels = levels(layout.only_container(), self, unpack);
        let wrappers = levels.iter().map(|it| it.wrapper.parsed.name.clone()).collect();
        let (mut found, mut notes) = ((top, layout), Vec::new());
        for Level { wrapper, folder, layout: mut inner, notes: left_out } in levels {
            gradescope::name_submissions(&mut inner, &folder)?;
            notes.extend(left_out);
            in_archive |= !wrapper.is_folder;
            if self.is_class(&inner, &wrapper, in_archive) {
                warnings.append(&mut notes);
                found = (folder, inner);
            }
        }
        Ok((found.0, found.1, wrappers))
    }

    /// Whether `inner`, the content of `wrapper`, is a class and not the only student's submission.
    fn is_class(&self, inner: &Layout, wrapper: &ClassEntry, in_archive: bool) -> bool {
        let name = archive::stem(&wrapper.file_name).unwrap_or(&wrapper.file_name).to_lowercase();
        let has_class_name = ["submission", "class", "student"].iter().any(|it| name.contains(it));
        let may_be_students = match inner.students.len() {
            0 => false,
            1 => has_class_name && !inner.has_only_files(),
            // Two loose files may as well be a program and its helper.
            2 => has_class_name || !inner.has_only_files() || (in_archive && wrapper.is_folder),
            _ => has_class_name || !inner.has_only_files() || in_archive,
        };
        inner.lms().is_some()
            || (may_be_students
                && inner.has_few_program_names(self)
                && (has_class_name || in_archive || inner.answers_a_problem_twice(self)))
    }
}

/// Tells the instructor of each submission that may hold other students. Competing programs get a
/// review if they are in folders, or if every submission is like that, and so does the folder of a
/// problem. Any other gets a warning.
fn report_crowds(
    students: &mut [Student],
    crowds: &BTreeMap<usize, Crowd>,
    has_roster: bool,
    intake: &Intake,
    warnings: &mut Vec<String>,
) {
    let remedy = remedy(has_roster);
    let mut counts = HashMap::<&str, usize>::new();
    crowds.values().flat_map(|it| &it.names).for_each(|name| *counts.entry(name).or_default() += 1);
    let is_universal =
        students.len() > 1 && crowds.values().filter(|it| it.competes).count() == students.len();
    let mut doubtful = Vec::new();
    for (&index, crowd) in crowds {
        let (Student { info, programs, .. }, names) =
            (&mut students[index], text::list(&crowd.names));
        // Names that others have too are those of the assignment's parts, or may be.
        let is_shared = crowd.names.iter().all(|name| counts[name.as_str()] > 1);
        let is_plain = crowd.competes && (crowd.has_folders || is_universal) && !is_shared;
        if is_plain || (crowd.names.len() > 1 && is_named_for_problem(&info.id, intake)) {
            programs.fill(Match::Review(crowd.question(&info.id, has_roster)));
        } else if !is_shared || crowd.competes {
            doubtful.push(format!("{} ({names})", info.id));
        }
    }
    if !doubtful.is_empty() {
        warnings.push(format!(
            "each of these is graded as one student, but holds names that could be others': {}; if \
             they are, {remedy}",
            text::list(doubtful)
        ));
    }
}
