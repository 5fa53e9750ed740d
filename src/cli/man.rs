//! `judge man`

use std::io::{self, Write};

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::{Cli, Outcome, console};
use crate::error::{Error, Result};

/// Print the man page
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  judge man | man -l -
  judge man > ~/.local/share/man/man1/judge.1")]
pub struct Args {}

pub fn man() -> Result<Outcome> {
    let mut page = Vec::new();
    write(&mut page).map_err(|error| Error::new("cannot make the man page").cause(error))?;
    console::print_commands(&String::from_utf8_lossy(&page)).map(|()| Outcome::Success)
}

/// One page for all commands, so that there is one file to install.
fn write(to: &mut dyn Write) -> io::Result<()> {
    let mut judge = Cli::command().disable_help_subcommand(true);
    judge.build();
    let man = Man::new(judge.clone());
    man.render_title(to)?;
    man.render_name_section(to)?;
    man.render_synopsis_section(to)?;
    man.render_description_section(to)?;
    examples(&judge).to_writer(to)?;
    man.render_options_section(to)?;
    judge.get_subcommands().try_for_each(|command| section(command, to))
}

fn section(command: &Command, to: &mut dyn Write) -> io::Result<()> {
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
    command.get_subcommands().try_for_each(|command| section(command, to))
}

fn examples(command: &Command) -> Roff {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let mut roff = Roff::new();
    roff.control("PP", []).control("nf", []).text([roman(text)]).control("fi", []);
    roff
}
