//! Floats mean what the IR says, in IGC's code and on the CPU runtime. Each fault alone is shown by its reproducer.

mod costs;
mod division;
mod programs;

use xelower_harness::Xelower;

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}
