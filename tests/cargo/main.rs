//! `cargo xelower` and the crates around it, on projects outside the checkout.

mod command;
mod device;
mod helper;
mod manual;
mod x86;

use xelower_harness::{Project, Result, Xelower};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

fn project() -> Result<Project> {
    Project::new(&xelower())
}
