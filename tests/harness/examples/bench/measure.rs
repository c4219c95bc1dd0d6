//! Takes the time and peak memory of a process.

use std::path::Path;

use anyhow::Result;
use xelower_harness::{Output, Scratch, Tool};

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    pub mebibytes: f64,
}

impl Cost {
    /// Runs a program under GNU time. Its peak covers the children that the program waited for,
    /// and not this process, whose own peak a direct child would inherit.
    pub fn of(program: &Path, add_args: impl FnOnce(Tool) -> Tool) -> Result<(Self, Output)> {
        let scratch = Scratch::new();
        let peak = scratch.path("peak");
        let output = add_args(Tool::new("time").args(["-f", "%M", "-o"]).arg(&peak).arg(program)).run()?;
        let kibibytes: f64 = std::fs::read_to_string(peak)?.trim().parse()?;
        let milliseconds = output.elapsed.as_secs_f64() * 1e3;
        Ok((Self { milliseconds, mebibytes: kibibytes / 1024.0 }, output))
    }

    /// The least of several runs, since other work on the machine only ever adds.
    pub fn least(runs: usize, mut run: impl FnMut() -> Result<Self>) -> Result<Self> {
        (1..runs).try_fold(run()?, |least, _| {
            let next = run()?;
            Ok(Self {
                milliseconds: least.milliseconds.min(next.milliseconds),
                mebibytes: least.mebibytes.min(next.mebibytes),
            })
        })
    }
}

/// Prints a ratio beside its limit, and says whether it is within it.
pub fn within(what: &str, ratio: f64, limit: f64) -> bool {
    let verdict = if ratio <= limit { "ok" } else { "MISSED" };
    println!("{what}: {ratio:.3} times (at most {limit}: {verdict})");
    ratio <= limit
}
