//! The commands: the only code that prints or exits.

pub fn main() -> std::process::ExitCode {
    todo!()
}
