//! Compiles one module over and over on four threads, as a host that compiles at run time does, and prints the
//! process's resident memory after each tenth of the work: `many_compiles INPUT COUNT`.

use std::{env, error::Error, fs, thread};

use xelower::{Device, Format, Input, Options};

const THREADS: usize = 4;
const ROUNDS: usize = 10;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, count] = &env::args().collect::<Vec<_>>()[..] else { return Err("give an input and a count".into()) };
    let (module, each) = (fs::read(path)?, count.parse::<usize>()? / (THREADS * ROUNDS));
    let compile = || xelower::compile(&[Input::new(path, &module)], &Options::new(Device::Dg2), Format::Spirv);
    let first = compile()?.bytes;
    for _ in 0..ROUNDS {
        thread::scope(|scope| {
            for _ in 0..THREADS {
                scope.spawn(|| (0..each).for_each(|_| assert!(compile().is_ok_and(|again| again.bytes == first))));
            }
        });
        let status = fs::read_to_string("/proc/self/status")?;
        println!("{}", status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS")?.trim());
    }
    Ok(())
}
