//! What someone handed in, and which programs in it may answer which problem.
//!
//! Names give a first choice, and everything else is listed as an alternative. Nothing is decided
//! here for good: `grading` tries the alternatives where the first choice loses points.

mod absolute_paths;
mod answers;
mod candidate;
mod cargo;
mod case_files;
mod class_names;
mod clutter;
mod dependencies;
mod document;
mod edit;
mod file_type;
mod flattened;
mod forms;
mod imports;
mod listing;
mod lost_folders;
mod lost_manifest;
mod matching;
mod names;
mod namesakes;
mod open;
mod parts;
mod pasted;
mod pattern;
mod program;
mod project_folders;
mod restored;
mod rules;
mod selection;
mod signed;
mod source_tree;
mod start;
mod starters;
mod still_needed;
mod surroundings;
#[cfg(test)]
mod tests;
mod unbuildable;
mod wanted;
mod wanted_readings;
mod web_page;
mod windows_text;

pub use answers::{Question, answers_among};
pub use candidate::{CMAKE_LISTS, Candidate, Reading, TYPED_TEXT, Way};
pub use case_files::CaseFiles;
pub use clutter::{is_backup, is_clutter, is_hidden_or_backup, is_left_by_a_tool};
pub use document::is_plain_data;
pub use edit::Edit;
pub use file_type::{
    Executable, is_data, is_executable, is_makefile, may_be_program, without_build_products,
};
pub use flattened::MODULE_FILE;
pub use listing::{Listing, is_private, list_files, list_given, list_handed_in};
pub use matching::{Alternatives, Match, match_programs};
pub use names::{
    is_auxiliary, is_generic, is_old_copy, is_starter, problem_for, without_copy_mark,
    without_problem,
};
pub use open::open_path;
pub use pasted::{has_other_code, reads_as_source};
pub use pattern::Pattern;
pub use program::{Program, ProgramKind, SourceFile, Workdir};
pub use rules::Rule;
pub use starters::{is_starter_entry, is_untouched_starter};
pub use still_needed::{keep_named_archives, still_needed, unpacked_name};
pub use unbuildable::Untried;
pub use wanted::Wanted;
pub use web_page::{has_link, without_markup};
