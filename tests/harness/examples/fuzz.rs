//! The differential jobs of `scripts/fuzz`: random programs, on the host and in the simulator.

use std::process::ExitCode;

use xelower_harness::{
    barriers,
    differential::{Campaign, Language},
    generators,
    script::run_jobs,
};

fn main() -> ExitCode {
    run_jobs(&[
        ("csmith", |xelower| Campaign::job(xelower, &generators::CSMITH)),
        ("floats", |xelower| Campaign::job(xelower, &generators::FLOATS)),
        ("doubles", |xelower| Campaign::job(xelower, &generators::DOUBLES)),
        ("rust", |xelower| Campaign::job(xelower, &generators::RUST)),
        ("barriers-c", |xelower| barriers::job(xelower, Language::C)),
        ("barriers-rust", |xelower| barriers::job(xelower, Language::Rust)),
    ])
}
