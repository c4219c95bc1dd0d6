//! The `cargo xelower` command.

fn main() -> std::process::ExitCode {
    xelower::cli::cargo::main()
}
