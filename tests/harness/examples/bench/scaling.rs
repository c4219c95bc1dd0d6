//! Each pass against itself at ten times the input, in many small kernels and in one long one.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xelower_harness::{Scratch, Tool, Xelower};

use crate::inputs::{Evidence, WORKLOADS, Workload};
use crate::measure::{Cost, within};

/// The steps in the smaller input. Counting instructions is slow, and memory shows only on large inputs.
const COUNTED_STEPS: usize = 300;
const WEIGHED_STEPS: usize = 2_000;
const STEPS_IN_A_SMALL_KERNEL: usize = 5;
/// The loop over the stages, as valgrind names it.
const STAGES: &str = "xelower::driver::plan::Plan::run";

pub fn every_pass(xelower: &Xelower) -> Result<bool> {
    let (mut worst_work, mut worst_memory) = (0f64, 0f64);
    println!("instructions at {COUNTED_STEPS} steps, and peak memory above that for one step at {WEIGHED_STEPS}");
    for workload in &WORKLOADS {
        expect_work(xelower, workload)?;
        let floor = measure(xelower, workload, 1, 1, mebibytes)?;
        for (shape, length) in [("wide", STEPS_IN_A_SMALL_KERNEL), ("long", usize::MAX)] {
            let growth = |steps, gauge: Gauge, floor: f64| -> Result<(f64, f64)> {
                let [small, large] = [steps, 10 * steps].map(|steps| measure(xelower, workload, steps, length, gauge));
                let small = small? - floor;
                Ok((small, (large? - floor) / small))
            };
            let (count, work) = growth(COUNTED_STEPS, instructions, 0.0)?;
            let (peak, memory) = growth(WEIGHED_STEPS, mebibytes, floor)?;
            println!("{:29}{shape} {count:11} instructions {work:5.1}x {peak:7.1} MiB {memory:5.1}x", workload.pass);
            (worst_work, worst_memory) = (worst_work.max(work), worst_memory.max(memory));
        }
    }
    let work = within("worst instructions", worst_work, 13.0);
    let memory = within("worst memory", worst_memory, 13.0);
    Ok(work && memory)
}

/// Measures one pass on the module in a file.
type Gauge = fn(&Xelower, &str, &Path) -> Result<f64>;

fn measure(xelower: &Xelower, workload: &Workload, steps: usize, kernel_length: usize, gauge: Gauge) -> Result<f64> {
    let (scratch, length) = (Scratch::new(), kernel_length.min(steps));
    let bitcode = Tool::new("llvm-as-22").stdin(workload.module(steps / length, length)).run()?.stdout;
    gauge(xelower, workload.pass, &scratch.write("input.bc", bitcode))
}

fn mebibytes(xelower: &Xelower, pass: &str, input: &Path) -> Result<f64> {
    Ok(Cost::of(xelower.path(), |tool| tool.arg(input).args(["--passes", pass, "--check"]))?.0.mebibytes)
}

/// What the worker executes within the pass. The worker is killed when it is done, so its count is written before.
fn instructions(xelower: &Xelower, pass: &str, input: &Path) -> Result<f64> {
    let scratch = Scratch::new();
    let valgrind = Tool::new("valgrind").current_dir(scratch.dir()).args(["--tool=callgrind", "--trace-children=yes"]);
    let valgrind = valgrind.args([format!("--toggle-collect={STAGES}"), format!("--dump-after={STAGES}")]);
    let command = valgrind.arg(xelower.path().canonicalize()?).arg(input);
    command.args(["--passes", pass, "--check", "--timeout=0"]).run()?;
    let mut total = 0.0;
    for dump in scratch.dir().read_dir()? {
        let text = std::fs::read_to_string(dump?.path())?;
        total += text.lines().find_map(|line| line.strip_prefix("summary: ")).map_or(Ok(0.0), str::parse)?;
    }
    (total > 0.0).then_some(total).with_context(|| format!("valgrind did not see {STAGES}"))
}

/// A pass that finds nothing to do scales well, so make sure that it does the work.
fn expect_work(xelower: &Xelower, workload: &Workload) -> Result<()> {
    let (input, pass) = (workload.module(2, 2), workload.pass);
    let run = xelower.tool().args(["-", "--passes", pass, "-S", "-o", "-"]).stdin(&input).run()?;
    let worked = match workload.evidence {
        Evidence::Removes(text) => input.contains(text) && !run.text().contains(text),
        Evidence::Adds(text) => !input.contains(text) && run.text().contains(text),
        Evidence::Warns => run.stderr.contains("warning"),
    };
    ensure!(worked, "the input does not exercise {pass}: {run}");
    Ok(())
}
