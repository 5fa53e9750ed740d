//! `judge schema`

use clap::ValueEnum;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use super::{Outcome, console};
use crate::error::Result;
use crate::problem::{Spec, WrittenSettings};
use crate::results::Report;

/// Print the JSON Schema of a file, for editors and scripts
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  judge schema problem > problem.schema.json")]
pub struct Args {
    /// The kind of file
    file: File,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum File {
    /// problem.toml
    Problem,
    /// judge.toml
    Judge,
    /// report.json, and what `run` and `grade` print with --format json
    Report,
}

pub fn schema(args: &Args) -> Result<Outcome> {
    // The newest draft that TOML editors understand.
    let draft = SchemaSettings::draft07();
    let schema = match args.file {
        File::Problem => of::<Spec>(draft, "problem.toml", "The spec of one problem."),
        File::Judge => of::<WrittenSettings>(draft, "judge.toml", "The settings of a course."),
        File::Report => of::<Report>(draft, "report.json", "Later releases may add keys."),
    };
    console::print_commands(&schema).map(|()| Outcome::Success)
}

fn of<T: JsonSchema>(draft: SchemaSettings, title: &str, description: &str) -> String {
    let mut schema = draft.into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), title.into());
    schema.insert("description".into(), description.into());
    format!("{:#}\n", schema.as_value())
}
