//! The `judge` command.

fn main() -> std::process::ExitCode {
    judge_harness::main()
}
