//! Each pass against itself at ten times the input, in many small kernels and in one long one.

use anyhow::{Result, ensure};
use xelower_harness::{Scratch, Tool, Xelower};

use crate::inputs::{Evidence, WORKLOADS, Workload};
use crate::measure::{Cost, pass_cost, within};

/// The steps in the smaller input.
const SIZE: usize = 2_000;
const STEPS_IN_A_SMALL_KERNEL: usize = 5;

pub fn every_pass(xelower: &Xelower) -> Result<bool> {
    let (mut worst_time, mut worst_memory) = (0f64, 0f64);
    println!("{SIZE} steps, then {}; memory is the peak above that for one step", 10 * SIZE);
    for workload in &WORKLOADS {
        expect_work(xelower, workload)?;
        let floor = cost(xelower, workload, 1, 1)?.mebibytes;
        for (shape, length) in [("wide", STEPS_IN_A_SMALL_KERNEL), ("long", usize::MAX)] {
            let [small, large] = [SIZE, 10 * SIZE].map(|steps| {
                let length = length.min(steps);
                cost(xelower, workload, steps / length, length)
            });
            let (small, large) = (small?, large?);
            let (before, after) = (small.mebibytes - floor, large.mebibytes - floor);
            let (time, memory) = (large.milliseconds / small.milliseconds, after / before);
            println!(
                "{:29}{shape} {:8.2} ->{:9.2} ms {time:5.1}x {before:7.1} ->{after:7.1} MiB {memory:5.1}x",
                workload.pass, small.milliseconds, large.milliseconds
            );
            (worst_time, worst_memory) = (worst_time.max(time), worst_memory.max(memory));
        }
    }
    let time = within("worst time", worst_time, 13.0);
    let memory = within("worst memory", worst_memory, 13.0);
    Ok(time && memory)
}

fn cost(xelower: &Xelower, workload: &Workload, kernels: usize, steps: usize) -> Result<Cost> {
    let scratch = Scratch::new();
    let bitcode = Tool::new("llvm-as-22").stdin(workload.module(kernels, steps)).run()?.stdout;
    let input = scratch.write("input.bc", bitcode);
    Cost::least(3, || pass_cost(xelower.path(), workload.pass, &input))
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
