//! The command line that `scripts/corpus`, `scripts/bench` and `scripts/fuzz` share: `XELOWER [NAME...]`.

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;

use crate::{Igc, Xelower};

/// A named job. It prints its findings, and returns whether they are as they should be.
pub type Job = (&'static str, fn(&Xelower) -> Result<bool>);

/// Runs the jobs that the command line names, or all of them.
pub fn run_jobs(jobs: &[Job]) -> ExitCode {
    let mut args = std::env::args().skip(1);
    let (binary, names) = (args.next(), args.collect::<Vec<_>>());
    let known: Vec<_> = jobs.iter().map(|job| job.0).collect();
    let Some(binary) = binary.filter(|_| names.iter().all(|name| known.contains(&name.as_str()))) else {
        eprintln!("give any of these names, or none for all: {}", known.join(" "));
        return ExitCode::from(2);
    };
    let xelower = Xelower::new(binary);
    println!("with {} and {}\n", Igc::Old, Igc::New);
    let mut status = ExitCode::SUCCESS;
    for (name, job) in jobs.iter().filter(|job| names.is_empty() || names.iter().any(|n| n == job.0)) {
        println!("== {name}");
        let start = Instant::now();
        let passed = job(&xelower).inspect_err(|error| println!("{error:#}")).unwrap_or(false);
        let verdict = if passed { "ok" } else { "FAILED" };
        println!("== {name}: {verdict} after {} s\n", start.elapsed().as_secs());
        if !passed {
            status = ExitCode::FAILURE;
        }
    }
    status
}

/// What the environment asks of a job of `scripts/fuzz`, which documents the variables.
pub struct FuzzSettings {
    /// The number of the first module.
    pub first_module: u64,
    /// How many programs to compare.
    pub cases: u64,
    /// How many smaller versions of a failing program to try.
    pub reduction_tries: u64,
    /// More flags for xelower.
    pub flags: Vec<String>,
}

impl FuzzSettings {
    /// Fails on a count that is no number.
    pub fn from_environment() -> Result<Self> {
        let number = |name, default| std::env::var(name).map_or(Ok(default), |text| text.parse());
        let flags = std::env::var("XELOWER_FUZZ_FLAGS").unwrap_or_default();
        Ok(Self {
            first_module: number("XELOWER_FUZZ_SEED", 0)?,
            cases: number("XELOWER_FUZZ_CASES", 300)?,
            reduction_tries: number("XELOWER_FUZZ_TRIES", 300)?,
            flags: flags.split_whitespace().map(String::from).collect(),
        })
    }
}

/// Maps over `items` on all cores, keeping their order.
pub fn parallel_map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let queue = std::sync::Mutex::new(items.iter().enumerate());
    let take = || queue.lock().expect("taking an item cannot panic").next();
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| std::iter::from_fn(take).try_for_each(|(index, item)| sender.send((index, work(item)))));
        }
    });
    let by_index: std::collections::BTreeMap<_, _> = receiver.try_iter().collect();
    by_index.into_values().collect()
}
