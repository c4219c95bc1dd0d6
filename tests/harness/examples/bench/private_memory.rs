//! The private memory that a hardware thread needs for each Rust test kernel, with today's IGC.

use anyhow::{Context, Result};
use xelower_harness::{Route, Xelower};

use crate::measure::within;
use crate::{arguments, kernel_files};

const AFFORDABLE_BYTES: f64 = 65536.0;
const KERNELS: &[&str] = &["--kernel", "k_*"];

pub fn of_the_test_kernels(xelower: &Xelower) -> Result<bool> {
    let mut most = 0;
    for file in kernel_files(&["samples", "plain", "lto"])? {
        let case = arguments::case(&file);
        let bitcode = case.bitcode("-Copt-level=3")?;
        let is_unbounded = xelower.check(&bitcode, KERNELS)?.stderr.contains("has stack for");
        for device in ["dg2", "bmg"].into_iter().filter(|&device| device != "dg2" || !file.contains("doubles")) {
            let mut program = xelower.program(&bitcode, Route::Gpu(device), KERNELS)?;
            let simulation = program.simulation().context("only the simulator knows the size")?;
            let bytes = simulation.program.kernel(&case.kernel)?.private_bytes;
            println!(
                "{file:28}{device:>5}{bytes:10}{}",
                if is_unbounded { "  recursion of unknown depth" } else { "" }
            );
            if !is_unbounded {
                most = most.max(bytes);
            }
        }
    }
    Ok(within("the most without such a recursion, against 64 KB", most as f64 / AFFORDABLE_BYTES, 1.0))
}
