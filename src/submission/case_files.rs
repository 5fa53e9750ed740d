//! Fits the readings of a submission to the files that a problem's cases give and expect.

use std::path::Path;

use super::absolute_paths::{among, describe};
use super::candidate::{Candidate, Reading, Way};
use super::edit::Edit;
use super::matching::Alternatives;
use super::program::{ProgramKind, SourceFile};
use super::source_tree::Names;

/// The files of a problem's cases, by their names in the working folder.
#[derive(Default)]
pub struct CaseFiles {
    /// Those that a program finds there, or in which it leaves its output.
    pub given: Names,
    /// Those that it must create, with their folders.
    pub created: Names,
}

impl CaseFiles {
    /// `all`, as they are to be tried on the problem. It is `None` if no case has a file.
    pub fn fit(&self, all: &Alternatives) -> Option<Alternatives> {
        if self.given.is_empty() && self.created.is_empty() {
            return None;
        }
        let fit = |candidate: &Candidate| {
            let mut readings =
                Vec::from_iter(candidate.readings.iter().flat_map(|it| self.led(it)));
            readings.iter_mut().for_each(|it| self.withhold_folders(it));
            Candidate { readings, ..candidate.clone() }
        };
        Some(Alternatives {
            named: all.named.iter().map(fit).collect(),
            unused: all.unused.iter().map(fit).collect(),
            doubtful: all.doubtful.iter().map(fit).collect(),
            ..all.clone()
        })
    }

    /// `reading` with each absolute path led to the case's file, and not to the student's copy of
    /// it. A folder may hold either's files, so it is tried both ways.
    fn led(&self, reading: &Reading) -> Vec<Reading> {
        if reading.program.edits.is_empty() {
            return vec![reading.clone()];
        }
        let files = &self.given | &self.created;
        let lead = |with_folders| {
            let mut reading = reading.clone();
            for edit in &mut reading.program.edits {
                if let Edit::Path { path, local, .. } = edit
                    && let Some(name) = among(&files, path, with_folders)
                {
                    let (old, new) = (describe(path, local), describe(path, &name));
                    reading.description = reading.description.replace(&old, &new);
                    *local = name;
                }
            }
            reading
        };
        let mut both = Vec::from([false, true].map(lead));
        both.dedup_by(|one, other| one.program.edits == other.program.edits);
        both
    }

    /// Making the folder of a file that a case creates is a part of the task, so no guess supplies it.
    fn withhold_folders(&self, Reading { program, way, .. }: &mut Reading) {
        let Some(workdir) = &program.workdir else { return };
        let is_to_be_made = |folder: &Path| {
            let holds = |names: &Names| names.iter().any(|it| it.starts_with(folder));
            folder != "" && holds(&self.created) && !holds(&self.given)
        };
        let is_supplied = |file: &SourceFile| {
            file.name.strip_prefix(&workdir.folder).is_ok_and(|name| {
                (*way == Way::LostFolders || self.created.contains(name))
                    && !file.path.ends_with(name)
                    && name.ancestors().skip(1).any(is_to_be_made)
            })
        };
        for kind in program.fallbacks.iter_mut().chain([&mut program.kind]) {
            if let ProgramKind::Sources { main, files, .. } = kind {
                files.retain(|file| file.name == *main || !is_supplied(file));
            }
        }
    }
}
