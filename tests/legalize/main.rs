//! Runs what `xe-legalize` writes on the CPU runtime and in the simulator, and compares it with native execution.

mod batch;
mod floats;
mod integers;
mod pointers;
mod programs;
mod values;
mod vectors;

use xelower_harness::Xelower;

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

/// The seed of the generated inputs and programs. Set `XELOWER_SEED` to try others.
fn seed() -> u64 {
    std::env::var("XELOWER_SEED").map_or(1, |seed| seed.parse().expect("XELOWER_SEED is a number"))
}
