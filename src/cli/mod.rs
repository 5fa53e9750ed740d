//! The commands: the only code that prints or exits.

mod answers;
mod args;
mod cache;
mod completions;
mod console;
mod doctor;
mod export;
mod github;
mod grade;
mod input;
mod list;
mod man;
mod merge;
mod new;
mod progress;
mod publish;
mod reports;
mod run;
mod schema;
mod show;
mod stress;
mod target;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::Result;
use crate::text;
use args::Global;

/// Judges programs against a problem's cases: one of your own, or a whole class.
#[derive(Debug, Parser)]
#[command(name = "judge", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

const EXAMPLES: &str = "\
Examples:
  judge list                   See the problems
  judge run maze.rs            Check your own work
  judge grade submissions.zip  Grade a class

Exit codes: 0 success, 1 something failed, 2 a usage error, a spec error or a JE.";

#[derive(Debug, Subcommand)]
enum Command {
    Run(run::Args),
    Stress(stress::Args),
    Grade(grade::Args),
    Merge(merge::Args),
    New(new::Args),
    Answers(answers::Args),
    Verify(verify::Args),
    List(list::Args),
    Show(show::Args),
    Doctor(doctor::Args),
    Export(export::Args),
    Cache(cache::Args),
    Completions(completions::Args),
    Man(man::Args),
    Schema(schema::Args),
}

/// What a command came to, as its exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Success = 0,
    Failure = 1,
    /// A usage error, a spec error or a `JE`: nothing can be said of the student's work.
    Fault = 2,
}

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // The message quotes arguments, which may be the names of a student's files.
        Err(error) if error.use_stderr() && github::is_active() => {
            console::tell(&(text::safe_lines(&error.render().to_string()) + "\n"));
            return ExitCode::from(Outcome::Fault as u8);
        }
        Err(error) => error.exit(),
    };
    console::set_color(cli.global.color);
    let outcome = dispatch(&cli).unwrap_or_else(|error| {
        console::error(&error);
        Outcome::Fault
    });
    ExitCode::from(outcome as u8)
}

fn dispatch(Cli { command, global }: &Cli) -> Result<Outcome> {
    match command {
        Command::Run(args) => run::run(args, global),
        Command::Stress(args) => stress::stress(args, global),
        Command::Grade(args) => grade::grade(args, global),
        Command::Merge(args) => merge::merge(args, global),
        Command::New(args) => new::new(args, global),
        Command::Answers(args) => answers::answers(args, global),
        Command::Verify(args) => verify::verify(args, global),
        Command::List(_) => list::list(global),
        Command::Show(args) => show::show(args, global),
        Command::Doctor(args) => doctor::doctor(args, global),
        Command::Export(args) => export::export(args, global),
        Command::Cache(args) => cache::cache(args, global),
        Command::Completions(args) => completions::completions(args),
        Command::Man(_) => man::man(),
        Command::Schema(args) => schema::schema(args),
    }
}
