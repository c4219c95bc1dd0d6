//! Starts work-groups in order, a few at a time, and gives their threads turns of random length in random order.

use std::mem;

use super::{
    Executed, Fault, Machine, Pause,
    barriers::{BARRIER_COUNT, Barrier},
    clock::ThreadClock,
    frame::Frame,
    messages::LocalMemory,
    thread::Thread,
};
use crate::{Failure, FailureKind, Place, visa::predefined};

/// Groups start while fewer threads than this are running, and two groups always run together.
const RESIDENT_THREADS: usize = 64;
const MAX_STEPS_IN_TURN: u32 = 4096;

/// A work-group as the driver describes it.
pub struct GroupStart {
    pub id: [u32; 3],
    pub local_bytes: usize,
    pub private_bytes: usize,
    pub scratch_bytes: usize,
    pub implicit_arguments: u64,
    pub threads: Vec<ThreadStart>,
}

pub struct ThreadStart {
    /// The first registers: the header, local ids and arguments.
    pub registers: Vec<u8>,
    pub lanes: u32,
}

pub struct Group {
    id: [u32; 3],
    pub threads: Vec<Thread>,
    pub local: LocalMemory,
    pub barriers: [Barrier; BARRIER_COUNT],
}

impl Machine<'_> {
    pub fn run(&mut self, mut pending: impl Iterator<Item = Result<GroupStart, Failure>>) -> Result<(), Failure> {
        let mut groups: Vec<Group> = Vec::new();
        loop {
            while groups.len() < 2 || groups.iter().map(|group| group.threads.len()).sum::<usize>() < RESIDENT_THREADS {
                let Some(start) = pending.next() else { break };
                groups.push(self.start_group(start?));
            }
            if groups.is_empty() {
                return Ok(());
            }
            let ended = self.run_until_a_group_ends(&mut groups)?;
            self.junk.recycle(groups.swap_remove(ended).local.bytes);
        }
    }

    fn run_until_a_group_ends(&mut self, groups: &mut [Group]) -> Result<usize, Failure> {
        loop {
            let chosen = self.junk.rng.usize(..groups.len());
            let group = &mut groups[chosen];
            let count = group.threads.len();
            let first = self.junk.rng.usize(..count);
            let Some(index) = (first..count).chain(0..first).find(|&index| group.threads[index].can_run()) else {
                let Some(index) = group.threads.iter().position(|thread| !thread.has_ended) else { return Ok(chosen) };
                group.threads[index].next -= 1;
                let message = "every thread of the group waits at a barrier that cannot open".to_owned();
                let lanes = group.threads[index].active;
                return Err(self.place(group, index, Fault { kind: FailureKind::Barrier, message, lanes }));
            };
            self.give_turn(group, index).map_err(|fault| self.place(group, index, *fault))?;
        }
    }

    fn give_turn(&mut self, group: &mut Group, index: usize) -> Executed {
        if self.work.instructions > self.settings.step_limit {
            let message = format!("the kernel is still running after {} instructions", self.settings.step_limit);
            return super::fault(FailureKind::Hang, group.threads[index].active, message);
        }
        let messages = 1 << self.junk.rng.u32(..6);
        group.threads[index].awaited_barrier = 0;
        match self.take_turn(group, index, MAX_STEPS_IN_TURN, messages)? {
            Pause::TurnOver => {}
            Pause::AtBarrier(arrival) => {
                self.arrive(group, index, arrival)?;
                group.threads[index].next += 1;
            }
            Pause::Ended => {
                let thread = &mut group.threads[index];
                thread.has_ended = true;
                for bytes in [&mut thread.scratch, &mut thread.private, &mut thread.frame.0] {
                    self.junk.recycle(mem::take(bytes));
                }
                self.leave(group, index)?;
            }
        }
        Ok(())
    }

    fn start_group(&mut self, start: GroupStart) -> Group {
        let kernel = &self.code.functions[0];
        let threads = (0..).zip(&start.threads).map(|(number, ThreadStart { registers, lanes })| {
            let mut frame = Frame(self.junk.bytes(kernel.frame_bytes));
            frame.0[predefined::CONTROL..predefined::ARGUMENTS].fill(0);
            frame.0[..kernel.register_bytes].copy_from_slice(&registers[..kernel.register_bytes]);
            // The dispatch mask and the vector mask.
            frame.set_u32(predefined::STATE + 8, *lanes);
            frame.set_u32(predefined::STATE + 12, *lanes);
            for input in &kernel.inputs {
                let given = registers.get(input.offset..).unwrap_or_default();
                let size = input.size.min(given.len());
                frame.0[input.variable..][..size].copy_from_slice(&given[..size]);
            }
            let mut thread = Thread {
                function: 0,
                next: 0,
                active: 0,
                dispatched: *lanes,
                control: Default::default(),
                frame,
                private: self.junk.bytes(start.private_bytes),
                scratch: self.junk.bytes(start.scratch_bytes),
                implicit_arguments: start.implicit_arguments,
                clock: ThreadClock::new(self.origins.len() as u32),
                open_barriers: 0,
                awaited_barrier: 0,
                has_ended: false,
            };
            self.origins.push((start.id, number));
            thread.set_active(*lanes);
            thread
        });
        let threads = threads.collect();
        let local = LocalMemory { bytes: self.junk.bytes(start.local_bytes), shadow: Default::default() };
        Group { id: start.id, threads, local, barriers: std::array::from_fn(|_| Barrier::default()) }
    }

    fn place(&self, group: &Group, index: usize, Fault { kind, message, lanes }: Fault) -> Failure {
        let thread = &group.threads[index];
        let function = &self.code.functions[thread.function];
        // An instruction of one lane acts for all that are on.
        let lanes = match function.instructions.get(thread.next as usize) {
            _ if matches!(kind, FailureKind::Barrier | FailureKind::Hang) => lanes,
            Some(instruction) if instruction.size > 1 => lanes << instruction.first_lane,
            _ => thread.active,
        };
        let place = Place { instruction: function.describe(thread.next), group: group.id, thread: index as u32, lanes };
        Failure { kind, message, place: Some(Box::new(place)) }
    }
}
