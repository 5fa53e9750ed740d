//! `judge completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Outcome, console};
use crate::error::Result;

/// Print the script with which a shell completes commands and flags
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  source <(judge completions bash)  In ~/.bashrc
  source <(judge completions zsh)   In ~/.zshrc, after compinit
  judge completions fish > ~/.config/fish/completions/judge.fish")]
pub struct Args {
    /// The shell that will read it
    shell: Shell,
}

pub fn completions(args: &Args) -> Result<Outcome> {
    // Not straight to stdout, where the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "judge", &mut script);
    console::print_commands(&String::from_utf8_lossy(&script)).map(|()| Outcome::Success)
}
