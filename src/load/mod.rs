//! Reads courses and problems from disk. Each format has a loader, and all give the same model.

mod course;
mod frameworks;
mod kattis;
mod native;
mod needs;
mod schedule;
mod settings;
mod spec;
mod toml_file;

pub use course::Course;
pub use kattis::PublicFiles;
pub use settings::{Settings, SettingsSpec};
pub use spec::{CasesSpec, Spec};
