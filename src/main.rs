//! The `xelower` command.

use std::process::ExitCode;

fn main() {
    let failed = xelower::cli::main() != ExitCode::SUCCESS;
    // All is written and flushed. A plain exit would spend a millisecond on LLVM's destructors.
    signal_hook::low_level::exit(failed.into())
}
