//! The work that Rust kernels execute through xelower, against their twins in OpenCL C on Intel's own route.

use std::time::Instant;

use anyhow::Result;
use xelower_harness::Xelower;
use xelower_harness::twins::{BUILDS, Measure, TWINS};

use crate::measure::within;

pub fn against_opencl_c(xelower: &Xelower) -> Result<bool> {
    println!("Work is a count of executed instructions, weighed by lanes. It is not a time on a GPU.");
    let mut is_fast = true;
    for device in ["bmg", "dg2"] {
        println!(
            "\n{device:16}{:10}{:>10}{:>7}{:>6}{:>8}{:>9}{:>10}",
            "", "work", "ratio", "SIMD", "spills", "private", "ocloc, s"
        );
        let mut ratios = BUILDS.map(|_| Vec::new());
        for twin in TWINS {
            let peer = twin.peer(device)?;
            print_row([twin.name, "OpenCL C"], &peer, &peer, device)?;
            for ((build, flags), ratios) in BUILDS.into_iter().zip(&mut ratios) {
                ratios.push(print_row(["", build], &twin.ours(xelower, flags, device, &peer)?, &peer, device)?);
            }
        }
        for ((build, _), ratios) in BUILDS.into_iter().zip(ratios) {
            let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            is_fast &= within(&format!("{device}, {build}: geometric mean"), mean, 1.05);
            is_fast &= within(&format!("{device}, {build}: the worst"), ratios.into_iter().fold(0.0, f64::max), 1.5);
        }
    }
    Ok(is_fast)
}

/// Gives the ratio of the work.
fn print_row([name, build]: [&str; 2], measure: &Measure, peer: &Measure, device: &str) -> Result<f64> {
    let start = Instant::now();
    measure.build.clone().simulate_uncached(device)?;
    let (seconds, ratio) = (start.elapsed().as_secs_f64(), measure.work as f64 / peer.work as f64);
    let Measure { work, simd, spill_bytes, private_bytes, .. } = measure;
    println!("{name:16}{build:10}{work:>10}{ratio:>7.2}{simd:>6}{spill_bytes:>8}{private_bytes:>9}{seconds:>10.2}");
    Ok(ratio)
}
