//! Measures xelower against its peers, as ratios within one run. Run it by `scripts/bench`.

#[path = "../../../rust_kernels/arguments.rs"]
mod arguments;
#[path = "../../../rust_kernels/case.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod case;
mod earlier;
mod inputs;
mod instructions;
mod measure;
mod private_memory;
mod scaling;
mod simulator;
mod twins;
mod workarounds;
mod writer;

use std::process::ExitCode;

use xelower_harness::script::run_jobs;
use xelower_harness::{Result, Scratch, Xelower, corpus, spirv_val};

use measure::{Cost, within};

fn main() -> ExitCode {
    run_jobs(&[
        ("hashcat", hashcat_against_llc),
        ("writing", writer::against_llc),
        ("table", writer::beside_a_table),
        ("compiles", writer::many_compiles),
        ("scaling", scaling::every_pass),
        ("instructions", instructions::against_stock),
        ("build-time", earlier::build_time),
        ("code-size", earlier::code_size),
        ("workarounds", workarounds::cost),
        ("twins", twins::against_opencl_c),
        ("private-memory", private_memory::of_the_test_kernels),
        ("simulator", simulator::speed),
    ])
}

/// The whole process, from bitcode to SPIR-V.
fn hashcat_against_llc(xelower: &Xelower) -> Result<bool> {
    let scratch = Scratch::new();
    let input = scratch.write("hashcat.bc", corpus::hashcat("m00000_a0-pure")?.bitcode()?);
    let output = scratch.path("hashcat.spv");
    let measure = |name: &str, program, flags: &[&str]| -> Result<Cost> {
        let cost = Cost::least(3, || {
            Cost::of(program, |tool| tool.args(flags).arg(&input).arg("-o").arg(&output)).map(|run| run.0)
        })?;
        spirv_val(&std::fs::read(&output)?)?;
        println!("{name:12}{:10.1} ms{:10.1} MiB", cost.milliseconds, cost.mebibytes);
        Ok(cost)
    };
    let llc = measure("llc-22 -O0", "llc-22".as_ref(), &["-O0", "-mtriple=spirv64", "-filetype=obj"])?;
    let ours = measure("xelower -O0", xelower.path(), &["--device", "dg2", "-O0"])?;
    let optimising = measure("xelower -O2", xelower.path(), &["--device", "dg2"])?;
    println!("time with the optimiser: {:.3} times", optimising.milliseconds / llc.milliseconds);
    let time = within("time", ours.milliseconds / llc.milliseconds, 0.1);
    let memory = within("peak memory", ours.mebibytes / llc.mebibytes, 1.0);
    Ok(time && memory)
}

/// The Rust test kernels in these folders.
fn kernel_files(folders: &[&str]) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for folder in folders {
        for entry in std::fs::read_dir(case::directory().join("kernels").join(folder))? {
            files.push(format!("{folder}/{}", entry?.file_name().display()));
        }
    }
    // It calls parts of `core` that only a build with LTO holds.
    files.retain(|file| file != "plain/splitting.rs");
    files.sort();
    Ok(files)
}
