//! The SPIR-V writer: its time against LLVM's back end, how that time grows, and its memory in a long-lived process.

use std::path::Path;

use anyhow::{Context, Result};
use xelower_harness::{Scratch, Tool, Xelower, clang, corpus, spirv_val};

use crate::measure::within;

const RUNS: usize = 25;

/// The times of the whole process and of its writing, in milliseconds.
fn times(xelower: &Xelower, input: &Path) -> Result<[f64; 2]> {
    let output = input.with_extension("spv");
    let command = || xelower.tool().arg(input).args(["--device", "pvc", "-O0", "-o"]).arg(&output);
    let (whole, stages) = (command().run()?.elapsed, command().arg("--time-passes").run()?.stderr);
    let writing = stages.lines().find_map(|line| line.strip_suffix(" ms  emit")).context("no time for `emit`")?;
    spirv_val(&std::fs::read(&output)?)?;
    Ok([whole.as_secs_f64() * 1e3, writing.trim().parse()?])
}

/// The least of each time. Peers take turns within `run`, so that a busy moment falls on both.
fn least<const N: usize>(run: impl Fn() -> Result<[f64; N]>) -> Result<[f64; N]> {
    (0..RUNS).try_fold([f64::MAX; N], |least, _| run().map(|next| std::array::from_fn(|at| least[at].min(next[at]))))
}

pub fn against_llc(xelower: &Xelower) -> Result<bool> {
    let (scratch, mut is_within) = (Scratch::new(), true);
    for name in ["basic", "blendop"] {
        let input = scratch.write("module.bc", corpus::darktable(name)?.bitcode()?);
        let [llc, whole, writing] = least(|| {
            let llc = Tool::new("llc-22").args(["-O0", "-mtriple=spirv64", "-filetype=obj"]).arg(&input);
            let llc = llc.arg("-o").arg(scratch.path("llc.spv")).run()?.elapsed;
            times(xelower, &input).map(|[whole, writing]| [llc.as_secs_f64() * 1e3, whole, writing])
        })?;
        println!("{name}: llc-22 -O0 {llc:.1} ms; xelower {whole:.1} ms, of which writing {writing:.1} ms");
        is_within &= within("writing", writing / llc, 0.1) & within("whole", whole / llc, 0.5);
    }
    Ok(is_within)
}

pub fn beside_a_table(xelower: &Xelower) -> Result<bool> {
    let scratch = Scratch::new();
    let table: Vec<_> = (0..8192u32).map(|index| index.wrapping_mul(2_654_435_761).to_string()).collect();
    let measure = |count: usize| {
        let functions = (0..count)
            .map(|at| format!("__attribute__((noinline)) uint f{at}(uint x) {{ return table[(x + {at}) & 8191]; }}\n"));
        let calls: String = (0..count).map(|at| format!("x = f{at}(x);")).collect();
        let source = format!(
            "constant uint table[] = {{{}}};\n{}kernel void k(global uint *p) {{ uint x = *p; {calls} *p = x; }}",
            table.join(","),
            functions.collect::<String>()
        );
        let input = scratch.write("table.bc", clang(source, &[])?);
        let [whole, writing] = least(|| times(xelower, &input))?;
        println!("{count} functions: {whole:.1} ms, of which writing {writing:.1} ms");
        anyhow::Ok([whole, writing])
    };
    let (few, many) = (measure(20)?, measure(200)?);
    Ok(within("whole", many[0] / few[0], 3.0) & within("writing", many[1] / few[1], 3.0))
}

pub fn many_compiles(xelower: &Xelower) -> Result<bool> {
    let scratch = Scratch::new();
    let source =
        "kernel void k(global int *n, global float *x) { atomic_add(n, convert_int_sat(sin(x[get_global_id(0)]))); }";
    let program = xelower.path().with_file_name("examples").join("many_compiles");
    let output = Tool::new(program).arg(scratch.write("k.bc", clang(source, &[])?)).arg("10000").run()?.text();
    let sizes = output.lines().map(|line| Ok(line.trim_end_matches(" kB").parse()?)).collect::<Result<Vec<f64>>>()?;
    println!("resident KiB after each 1,000 compiles on four threads: {sizes:?}");
    Ok(within("memory at the end, against that after 1,000", sizes[sizes.len() - 1] / sizes[0], 1.05))
}
