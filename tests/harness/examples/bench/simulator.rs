//! How many vISA instructions the simulator executes in a second, with every check on.

use std::time::Duration;

use anyhow::{Result, ensure};
use xelower_harness::{Launch, Ocloc, Program, Rng, Route, Xelower};

const SOURCE: &str = include_str!("simulator.cl");
const KERNELS: [&str; 5] = ["hash", "gravity", "collatz", "matrices", "sorting"];
const ITEMS: usize = 128 * 128;
const GOAL_IN_MILLIONS: f64 = 5.0;

pub fn speed(_: &Xelower) -> Result<bool> {
    let mut rng = Rng::with_seed(1);
    let input: Vec<_> = (0..ITEMS).map(|_| rng.u32(..)).collect();
    let mut peer = Program::from_source(Route::Cpu, SOURCE, "")?;
    let mut is_fast = true;
    println!("{:8}{:12}{:>6}{:>14}{:>22}", "device", "kernel", "SIMD", "instructions", "millions a second");
    for device in ["dg2", "bmg"] {
        let mut simulation = Ocloc::opencl_c(SOURCE, "").simulate(device)?;
        let mut logarithms = 0.0;
        for kernel in KERNELS {
            let launch =
                Launch::new(kernel).buffer(&input).buffer(&[0u32; ITEMS]).global_size([ITEMS]).local_size([256]);
            let (expected, mut least) = (peer.run(&launch)?, Duration::MAX);
            for _ in 0..3 {
                let start = processor_time();
                ensure!(simulation.run(&launch)? == expected, "`{kernel}` differs from the CPU runtime");
                least = least.min(processor_time() - start);
            }
            let (simd, count) = (simulation.program.kernel(kernel)?.simd, simulation.work.instructions);
            let rate = count as f64 / least.as_secs_f64() / 1e6;
            println!("{device:8}{kernel:12}{simd:>6}{count:>14}{rate:>22.1}");
            logarithms += rate.ln();
        }
        let mean = (logarithms / KERNELS.len() as f64).exp();
        println!("{device}: {mean:.1} million a second as a geometric mean; the goal is {GOAL_IN_MILLIONS}");
        is_fast &= mean >= GOAL_IN_MILLIONS;
    }
    Ok(is_fast)
}

/// Of this thread, so that a busy machine does not count against the simulator.
fn processor_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid to write.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
