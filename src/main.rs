//! The `xelower` command.

fn main() -> std::process::ExitCode {
    xelower::cli::main()
}
