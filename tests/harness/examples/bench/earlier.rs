//! This build against an earlier one, which `XELOWER_EARLIER` names. Without that, the peer is this build at `-O0`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xelower_harness::piglit::Piglit;
use xelower_harness::script::parallel_map;
use xelower_harness::{Igc, Ocloc, Scratch, Xelower, corpus};

use crate::measure::within;
use crate::{arguments, kernel_files};

/// A command, and the flags that it always gets.
struct Side(Xelower, &'static [&'static str]);

struct Input {
    name: String,
    bitcode: Vec<u8>,
    flags: &'static [&'static str],
}

fn sides(xelower: &Xelower) -> [Side; 2] {
    let peer = match std::env::var_os("XELOWER_EARLIER").map(PathBuf::from) {
        Some(path) => Side(Xelower::new(path), &[]),
        None => Side(Xelower::new(xelower.path()), &["-O0"]),
    };
    println!("the peer is {} {}", peer.0.path().display(), peer.1.join(" "));
    [Side(Xelower::new(xelower.path()), &[]), peer]
}

fn rust_kernels() -> Result<Vec<Input>> {
    let input = |name: String| {
        Ok(Input { bitcode: arguments::case(&name).bitcode("-Copt-level=3")?, name, flags: &["--kernel", "k_*"] })
    };
    kernel_files(&["samples", "plain", "lto"])?.into_iter().map(input).collect()
}

/// The seconds from bitcode to a GPU binary, with today's IGC.
pub fn build_time(xelower: &Xelower) -> Result<bool> {
    let (sides, inputs, scratch, ocloc) = (sides(xelower), rust_kernels()?, Scratch::new(), Igc::New.ocloc()?);
    // The first release has no `--ocloc`.
    let path = format!("{}:{}", ocloc.parent().context("a folder")?.display(), std::env::var("PATH")?);
    let mut is_within = true;
    for device in ["dg2", "pvc"] {
        let mut totals = [0.0; 2];
        for Input { name, bitcode, flags } in &inputs {
            if device == "dg2" && name.contains("doubles") {
                continue;
            }
            let seconds = |Side(xelower, own_flags): &Side| {
                let tool = xelower.tool().arg("-").args(*flags).args(*own_flags).args(["--device", device]);
                let run = tool.env("PATH", &path).arg("-o").arg(scratch.path("kernel.bin")).stdin(bitcode).run()?;
                anyhow::Ok(run.elapsed.as_secs_f64())
            };
            let (ours, Ok(theirs)) = (seconds(&sides[0])?, seconds(&sides[1])) else {
                println!("{name:28}{device:>5}  the peer fails");
                continue;
            };
            println!("{name:28}{device:>5}{ours:8.2} s{theirs:8.2} s");
            totals = [totals[0] + ours, totals[1] + theirs];
        }
        println!("{device}: {:.1} s against {:.1} s", totals[0], totals[1]);
        is_within &= within("time", totals[0] / totals[1], 1.0);
    }
    Ok(is_within)
}

/// The GPU instructions that each IGC makes, over the modules that the peer builds. dg2 has no doubles, and pvc no images.
pub fn code_size(xelower: &Xelower) -> Result<bool> {
    // clang refuses the piglit programs that are for AMD alone.
    let open_cl = |sources: Vec<corpus::Source>| -> Vec<Input> {
        let input = |it: corpus::Source| Some(Input { bitcode: it.bitcode().ok()?, name: it.name, flags: &[] });
        sources.into_iter().filter_map(input).collect()
    };
    let piglit = Piglit::programs()?.into_iter().chain(Piglit::atomics()?).map(|program| program.source);
    let groups = [
        ("Rust kernels", "pvc", rust_kernels()?),
        ("piglit", "pvc", open_cl(piglit.collect())),
        ("darktable", "dg2", open_cl(corpus::darktable_modules()?)),
    ];
    let (sides, mut is_within) = (sides(xelower), true);
    for igc in [Igc::New, Igc::Old] {
        let count = |Side(xelower, own_flags): &Side, Input { bitcode, flags, .. }: &Input, device| {
            let (spirv, report) =
                xelower.spirv_and_report(bitcode, &[flags, *own_flags, &["--device", device]].concat())?;
            anyhow::Ok(Ocloc::spirv(&spirv).options(report.build_options()).igc(igc).build(device)?.instructions())
        };
        let mut totals = [0; 2];
        for &(group, device, ref inputs) in &groups {
            let pairs = parallel_map(inputs, |it| {
                count(&sides[1], it, device).ok().map(|theirs| (count(&sides[0], it, device), theirs))
            });
            let (mut sums, mut modules) = ([0; 2], 0);
            for (input, (ours, theirs)) in inputs.iter().zip(pairs).filter_map(|(input, pair)| Some((input, pair?))) {
                match ours {
                    Ok(ours) => (sums, modules) = ([sums[0] + ours, sums[1] + theirs], modules + 1),
                    Err(error) => {
                        println!("FAIL {}: {:.300}", input.name, format!("{error:#}"));
                        is_within = false;
                    }
                }
            }
            println!("{igc}, {group}, {modules} of {} modules: {} against {}", inputs.len(), sums[0], sums[1]);
            totals = [totals[0] + sums[0], totals[1] + sums[1]];
        }
        is_within &= within("instructions", totals[0] as f64 / totals[1] as f64, 1.0);
    }
    Ok(is_within)
}
