//! What avoiding IGC's faults costs: the work that the test kernels execute in the simulator, against that with no
//! `xe-avoid-*` stage. Each kernel has to leave the bytes of a native run too; with `XELOWER_FULL=1`, on every device.

use anyhow::{Context, Result, ensure};
use xelower_harness::{Route, SIMULATED_DEVICES, Xelower};

use crate::case::{Case, Native};
use crate::measure::within;
use crate::{arguments, kernel_files};

const LEVELS: [&str; 4] = ["3", "0", "1", "s"];

pub fn cost(xelower: &Xelower) -> Result<bool> {
    let listing = xelower.tool().arg("--list-passes").run()?.text();
    let stages = listing.lines().filter_map(|line| line.split_whitespace().next());
    let bare = stages.filter(|stage| !stage.starts_with("xe-avoid-")).collect::<Vec<_>>().join(",");
    let mut cases = Vec::new();
    for file in kernel_files(&["samples", "plain", "lto"])? {
        let case = arguments::case(&file);
        cases.push((case.run_natively()?, case));
    }

    let (mut totals, mut is_right) = (Vec::new(), true);
    println!("{:28}{:>6}{:>7}{:>12}{:>12}{:>8}", "kernel", "level", "device", "with", "without", "ratio");
    for (turn, level) in LEVELS.into_iter().enumerate() {
        let mut pairs = Vec::new();
        for (index, (native, case)) in cases.iter().enumerate() {
            // Over the four levels each kernel meets each device.
            let mut devices = SIMULATED_DEVICES.to_vec();
            devices.retain(|&device| device != "dg2" || !case.file.contains("doubles"));
            let device = devices.remove((index + turn) % devices.len());
            let bitcode = case.bitcode(&format!("-Copt-level={level}"))?;
            let run = |flags: &[&str]| work(xelower, case, native, &bitcode, device, flags);
            print!("{:28}{level:>6}{device:>7}", case.file);
            match run(&[]).map(|with| (with, run(&["--passes", &bare]))) {
                Ok((with, Ok(without))) => {
                    println!("{with:>12}{without:>12}{:>8.3}", with / without);
                    pairs.push((with, without));
                }
                Ok((with, Err(_))) => println!("{with:>12}{:>12}", "fails"),
                Err(error) => {
                    println!("  FAILED: {error:#}");
                    is_right = false;
                }
            }
            for other in devices.into_iter().filter(|_| std::env::var_os("XELOWER_FULL").is_some()) {
                if let Err(error) = work(xelower, case, native, &bitcode, other, &[]) {
                    println!("{:28}{level:>6}{other:>7}  FAILED: {error:#}", case.file);
                    is_right = false;
                }
            }
        }
        println!("opt-level {level}: {:.3} times in all, {:.3} as a geometric mean", in_all(&pairs), mean(&pairs));
        totals.extend(pairs);
    }
    println!("geometric mean: {:.3} times", mean(&totals));
    Ok(within("executed work", in_all(&totals), 1.03) && is_right)
}

fn in_all(pairs: &[(f64, f64)]) -> f64 {
    pairs.iter().map(|pair| pair.0).sum::<f64>() / pairs.iter().map(|pair| pair.1).sum::<f64>()
}

fn mean(pairs: &[(f64, f64)]) -> f64 {
    (pairs.iter().map(|(with, without)| (with / without).ln()).sum::<f64>() / pairs.len() as f64).exp()
}

fn work(xelower: &Xelower, case: &Case, native: &Native, bitcode: &[u8], device: &str, flags: &[&str]) -> Result<f64> {
    let flags = [&["--kernel", "k_*"], flags].concat();
    let (mut program, report) = xelower.program_and_report(bitcode, Route::Gpu(device), &flags)?;
    let after = program.run(&case.launch().laid_out_by(&report)?)?;
    let buffers = case.comparable(|index| after.buffer(index), || after.shared(0));
    ensure!(buffers == native.buffers, "it leaves other bytes than a native run");
    Ok(program.simulation().context("only the simulator counts work")?.work.weighted as f64)
}
