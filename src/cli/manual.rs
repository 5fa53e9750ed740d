//! `judge man`, `judge completions` and `judge schema`: the judge's descriptions of itself.

use std::io::{self, Write};

use clap::{Command, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use super::{Outcome, console};
use crate::error::{Error, Result};
use crate::load::{CasesSpec, SettingsSpec, Spec};
use crate::results::Report;

pub fn man(judge: Command) -> Result<Outcome> {
    let mut page = Vec::new();
    write_page(judge, &mut page)
        .map_err(|why| Error::new("cannot make the man page").cause(why))?;
    console::print_commands(&String::from_utf8_lossy(&page)).map(|()| Outcome::Success)
}

/// One page for all commands, so that there is one file to install.
fn write_page(judge: Command, to: &mut dyn Write) -> io::Result<()> {
    let mut judge = judge.disable_help_subcommand(true);
    judge.build();
    let man = Man::new(judge.clone());
    man.render_title(to)?;
    man.render_name_section(to)?;
    man.render_synopsis_section(to)?;
    man.render_description_section(to)?;
    examples(&judge).to_writer(to)?;
    man.render_options_section(to)?;
    judge.get_subcommands().try_for_each(|command| write_section(command, to))
}

fn write_section(command: &Command, to: &mut dyn Write) -> io::Result<()> {
    let name = command.get_bin_name().unwrap_or_default().to_uppercase();
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    Roff::new().control("SH", [name.as_str()]).text([roman(about)]).to_writer(to)?;
    let is_shared = |arg: &clap::Arg| arg.is_global_set() || arg.get_id() == "help";
    let own = command.clone().mut_args(|arg| if is_shared(&arg) { arg.hide(true) } else { arg });
    let (man, mut body) = (Man::new(own), Vec::new());
    man.render_synopsis_section(&mut body)?;
    examples(command).to_writer(&mut body)?;
    man.render_options_section(&mut body)?;
    // What would be the sections of a page of its own are subsections here.
    to.write_all(String::from_utf8_lossy(&body).replace("\n.SH ", "\n.SS ").as_bytes())?;
    command.get_subcommands().try_for_each(|command| write_section(command, to))
}

fn examples(command: &Command) -> Roff {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let mut roff = Roff::new();
    roff.control("PP", []).control("nf", []).text([roman(text)]).control("fi", []);
    roff
}

/// Print the script with which a shell completes commands and flags
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  source <(judge completions bash)  In ~/.bashrc
  source <(judge completions zsh)   In ~/.zshrc, after compinit
  judge completions fish > ~/.config/fish/completions/judge.fish")]
pub struct CompletionsArgs {
    /// The shell that will read it
    shell: Shell,
}

pub fn completions(args: &CompletionsArgs, mut judge: Command) -> Result<Outcome> {
    // The generator would panic on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut judge, "judge", &mut script);
    console::print_commands(&String::from_utf8_lossy(&script)).map(|()| Outcome::Success)
}

/// Print the JSON Schema of a file, for editors and scripts
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  judge schema problem > problem.schema.json")]
pub struct SchemaArgs {
    /// The kind of file
    file: File,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum File {
    /// problem.toml
    Problem,
    /// cases.toml
    Cases,
    /// judge.toml
    Judge,
    /// report.json, and what `run` and `grade` print with --format json
    Report,
}

pub fn schema(args: &SchemaArgs) -> Result<Outcome> {
    let schema = match args.file {
        File::Problem => schema_of::<Spec>("problem.toml", "The spec of one problem."),
        File::Cases => schema_of::<CasesSpec>("cases.toml", "The cases of one folder."),
        File::Judge => schema_of::<SettingsSpec>("judge.toml", "The settings of a course."),
        File::Report => schema_of::<Report>("report.json", "Later releases may add keys."),
    };
    console::print_commands(&schema).map(|()| Outcome::Success)
}

fn schema_of<T: JsonSchema>(title: &str, description: &str) -> String {
    // This is the newest draft that TOML editors understand.
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), title.into());
    schema.insert("description".into(), description.into());
    format!("{:#}\n", schema.as_value())
}
