//! Executes decoded code: hardware threads in SIMD lockstep, interleaved at random.

mod atomics;
mod barriers;
mod clock;
mod compute;
mod float;
mod flow;
mod frame;
mod integer;
mod junk;
mod memory;
mod messages;
mod races;
mod rounding;
mod scheduler;
mod thread;
mod transfer;

use junk::Junk;
pub use memory::{
    BlockKind, Memory, PRIVATE_ADDRESS, buffer_address, function_address, segment_address, surface_handle,
};
pub use scheduler::{GroupStart, ThreadStart};

use crate::{
    FailureKind, Settings, Work,
    build::Code,
    visa::{Operation, predefined},
};
use scheduler::Group;
use thread::Thread;

/// A value for each lane: an integer extended to 64 bits, or the bits of a float.
type Lanes = [u64; 32];

/// A failure of the instruction that is executing. The scheduler adds the place.
struct Fault {
    kind: FailureKind,
    message: String,
    /// Counted from the instruction's first lane.
    lanes: u32,
}

type Executed<T = ()> = Result<T, Box<Fault>>;

#[cold]
fn fault<T>(kind: FailureKind, lanes: u32, message: String) -> Executed<T> {
    Err(Box::new(Fault { kind, message, lanes }))
}

/// The positions of the bits that are set.
fn each_lane(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// What all the threads of a launch share.
pub struct Machine<'a> {
    pub memory: Memory,
    pub work: Work,
    code: &'a Code,
    settings: &'a Settings,
    junk: Junk,
    shadow: races::Shadow,
    values: compute::Values,
    /// For each thread that has started, its group and its number there.
    origins: Vec<([u32; 3], u32)>,
}

/// Why a thread stopped running.
enum Pause {
    TurnOver,
    AtBarrier(barriers::Arrival),
    Ended,
}

impl<'a> Machine<'a> {
    pub fn new(code: &'a Code, memory: Memory, settings: &'a Settings) -> Self {
        let (work, shadow, origins) = Default::default();
        let values = compute::Values { roughness: settings.rough_maths.then_some(settings.seed), ..Default::default() };
        Self { memory, work, code, settings, junk: Junk::new(settings.seed), shadow, values, origins }
    }

    /// Runs a thread for so many instructions or messages, whichever end first. After a fault, the thread is still
    /// at the faulty instruction.
    fn take_turn(&mut self, group: &mut Group, index: usize, mut steps: u32, mut messages: u32) -> Executed<Pause> {
        let thread: &mut Thread = &mut group.threads[index];
        let mut instructions = &self.code.functions[thread.function].instructions;
        thread.frame.set_u64(predefined::TIME_STAMP, self.work.instructions);
        while steps > 0 && messages > 0 {
            steps -= 1;
            thread.wake_waiting_lanes();
            let Some(instruction) = instructions.get(thread.next as usize) else {
                return fault(FailureKind::BadBuild, thread.active, "the code ends without a return".into());
            };
            self.work.instructions += 1;
            self.work.weighted += u64::from(instruction.weight);
            let (unmasked, guard) = (thread.unmasked_lanes(instruction), thread.guard_lanes(instruction));
            match &instruction.operation {
                Operation::Compute(compute) => {
                    self.values.execute(&mut thread.frame, instruction, compute, unmasked, guard)?;
                }
                Operation::Message(message) => {
                    messages -= 1;
                    self.send(thread, &mut group.local, instruction, message, unmasked & guard)?;
                }
                Operation::Flow(flow) => {
                    if !thread.follow(flow, instruction, guard, self.code, &mut self.junk)? {
                        return Ok(Pause::Ended);
                    }
                    instructions = &self.code.functions[thread.function].instructions;
                    continue;
                }
                Operation::Fence(space) => {
                    self.work.messages += 1;
                    thread.clock.acquire(&self.shadow, &group.local.shadow);
                    thread.clock.fence(*space);
                }
                Operation::Barrier(step) => return Ok(Pause::AtBarrier(barriers::Arrival::new(step, &thread.frame))),
                Operation::Nothing => {}
                Operation::Unsupported(reason) => return fault(FailureKind::Unsupported, unmasked, reason.clone()),
            }
            thread.next += 1;
        }
        Ok(Pause::TurnOver)
    }
}
