//! Launches a kernel as the driver would.

mod arguments;
mod payload;
mod printf;
mod range;

use crate::{
    Failure,
    build::{Binary, Code, KernelInfo},
    machine::Machine,
};
use arguments::Bound;
use payload::Dispatcher;
use range::Range;

/// A kernel, its memory, its arguments and its work-items.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The kernel's name.
    pub kernel: String,
    /// The contents of global memory. Each buffer is aligned to 256 bytes, and ends exactly where its contents do.
    pub buffers: Vec<Vec<u8>>,
    /// The arguments, in order.
    pub args: Vec<Arg>,
    /// The number of work-items, in 1 to 3 dimensions.
    pub global_size: Vec<usize>,
    /// The size of a work-group. The last group of a dimension may be smaller. If empty, the kernel's required size,
    /// or else one of up to 256 work-items that divides the global size.
    pub local_size: Vec<usize>,
    /// The first global id. If empty, zeros.
    pub global_offset: Vec<usize>,
}

impl Launch {
    /// One work-item, and no arguments yet.
    pub fn new(kernel: &str) -> Self {
        let (buffers, args, local_size, global_offset) = Default::default();
        Self { kernel: kernel.to_owned(), buffers, args, global_size: vec![1], local_size, global_offset }
    }

    /// Where the buffer at this index will be, for pointers that are stored in buffers or values.
    pub fn buffer_address(index: usize) -> u64 {
        crate::machine::buffer_address(index)
    }
}

/// A kernel argument.
#[derive(Clone, Debug)]
pub enum Arg {
    /// A global or constant pointer to the launch's buffer at this index.
    Buffer(usize),
    /// A null global or constant pointer.
    Null,
    /// A pointer to this much local memory.
    Local(usize),
    /// A number, a vector or a struct.
    Value(Vec<u8>),
}

/// How to simulate.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Decides the junk in registers, local and private memory, and the order of threads and of an atomic's lanes.
    pub seed: u64,
    /// After this many instructions in all, the launch is a hang. The default is 500 million.
    pub step_limit: u64,
    /// Whether a data race is a failure, as it is by default. That takes 12 bytes for each byte that is accessed.
    pub detect_races: bool,
    /// Whether all the work-items of a group must reach the same barrier together, as they must by default.
    /// Otherwise a barrier only counts the hardware threads that have not ended, as bmg's does.
    pub strict_barriers: bool,
    /// Whether what the hardware only approximates, such as a reciprocal or a root, is rounded up or down as the seed
    /// decides. By default it is rounded to the nearest.
    pub rough_maths: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 0, step_limit: 500_000_000, detect_races: true, strict_barriers: true, rough_maths: false }
    }
}

/// What a launch executed, summed over its hardware threads. It is a count, and not a time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// vISA instructions, messages included.
    pub instructions: u64,
    /// The same, each counted once for every lane that it has, on or off. Exact divisions and square roots count as
    /// the sequences that they become.
    pub weighted: u64,
    /// Loads, stores, atomics and fences.
    pub messages: u64,
    /// The bytes that those accessed.
    pub message_bytes: u64,
    /// Arrivals at a barrier.
    pub barriers: u64,
}

/// A launch that has ended well.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The launch's buffers.
    pub buffers: Vec<Vec<u8>>,
    /// The output of `printf`.
    pub printed: String,
    /// What it took.
    pub work: Work,
}

pub(crate) fn run(
    binary: &Binary,
    info: &KernelInfo,
    code: &Code,
    mut launch: Launch,
    settings: &Settings,
) -> Result<Outcome, Failure> {
    let range = Range::new(&launch, info)?;
    let buffer_count = launch.buffers.len();
    let mut memory = arguments::load_memory(binary, code, &mut launch)?;
    let bound = Bound::new(&launch.args, buffer_count, info)?;
    let dispatcher = Dispatcher::new(info, code, range, bound, &mut memory);

    let mut machine = Machine::new(code, memory, settings);
    machine.run(dispatcher.groups())?;
    let Machine { mut memory, work, .. } = machine;
    let printed = printf::render(&memory.take(dispatcher.printf_buffer), &mut memory);
    let buffers = (0..buffer_count).map(|index| memory.take(Launch::buffer_address(index))).collect();
    Ok(Outcome { buffers, printed, work })
}
