//! Checks the simulator on code that xelower never touched: OpenCL C that `ocloc` compiles itself.

mod command;
mod failures;
mod values;

use xelower_harness::piglit::Piglit;
use xelower_harness::{Context, Igc, Result, Route, checks};

/// `scripts/corpus calibration` takes them all.
#[test]
fn a_sample_of_piglit_gives_its_values() -> Result<()> {
    let programs = [
        Piglit::program("calls-struct")?,
        Piglit::program("scalar-arithmetic-long")?,
        Piglit::atomic("atomic_int64_max-local")?,
        Piglit::atomic("atomic_cmpxchg-global-return")?,
        Piglit::builtin("builtin/math/builtin-float-atan2-1.0.generated")?,
        Piglit::builtin("builtin/int/builtin-long-mad_sat-1.0.generated")?,
    ];
    for (program, device) in programs.iter().flat_map(|program| [(program, "bmg"), (program, "dg2")]) {
        checks::runs_from_source(program, Route::Gpu(device)).context(device)?;
    }
    Ok(())
}

#[test]
fn the_two_compilers_are_of_different_ages() -> Result<()> {
    assert!(Igc::Old.version()?.starts_with("1."), "{}", Igc::Old);
    assert!(!Igc::New.version()?.starts_with("1."), "{}", Igc::New);
    Ok(())
}
