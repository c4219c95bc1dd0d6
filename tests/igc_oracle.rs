//! The passes that IGC has too give IGC's function bodies, on a sample of its own dumps.
//! `scripts/corpus oracle` takes them all.

use xelower_harness::corpus::{Source, darktable};
use xelower_harness::piglit::Piglit;
use xelower_harness::{Result, Xelower, oracle};

fn expect_igcs_bodies(pass: oracle::Pass, source: &Source) -> Result<()> {
    let xelower = Xelower::new(env!("CARGO_BIN_EXE_xelower"));
    let resolved = oracle::compare(&xelower, pass, source, "dg2")?;
    assert!(resolved > 0, "{} gives the pass nothing to do", source.name);
    Ok(())
}

#[test]
fn atomics_resolve_as_in_igc() -> Result<()> {
    // The last one takes the local lock.
    ["atomic_dec-global", "atomic_min-local", "atomic_int64_cmpxchg-global-return", "atomic_int64_add-local"]
        .iter()
        .try_for_each(|name| expect_igcs_bodies(oracle::ATOMICS, &Piglit::atomic(name)?.source))
}

#[test]
fn sampled_images_resolve_as_in_igc() -> Result<()> {
    // Samplers are constants in darktable, and arguments in piglit.
    expect_igcs_bodies(oracle::IMAGES, &darktable("sharpen")?)?;
    expect_igcs_bodies(oracle::IMAGES, &Piglit::program("sampler")?.source)
}
