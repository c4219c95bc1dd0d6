//! The state of one hardware thread.

use super::{clock::ThreadClock, flow::Control, frame::Frame};
use crate::visa::{Combine, Instruction};

pub struct Thread {
    /// An index into the code's functions.
    pub function: usize,
    /// An index into that function's instructions.
    pub next: u32,
    /// The execution mask.
    pub active: u32,
    /// The lanes that hold a work-item.
    pub dispatched: u32,
    pub control: Control,
    pub frame: Frame,
    pub private: Vec<u8>,
    pub scratch: Vec<u8>,
    /// The address that the surface `arg` stands for.
    pub implicit_arguments: u64,
    pub clock: ThreadClock,
    /// A bit for each barrier that it has signalled, and that others have yet to.
    pub open_barriers: u64,
    /// The same for the barrier that it waits for, if any.
    pub awaited_barrier: u64,
    pub has_ended: bool,
}

impl Thread {
    pub fn can_run(&self) -> bool {
        !self.has_ended && self.open_barriers & self.awaited_barrier == 0
    }

    /// The instruction's lanes that the execution mask leaves on, counted from its first.
    #[inline(always)]
    pub fn unmasked_lanes(&self, instruction: &Instruction) -> u32 {
        let all = u32::MAX >> (32 - instruction.size);
        if instruction.ignores_mask { all } else { self.active >> instruction.first_lane & all }
    }

    /// The instruction's lanes for which its guard holds, counted from its first.
    #[inline(always)]
    pub fn guard_lanes(&self, instruction: &Instruction) -> u32 {
        let Some(guard) = instruction.guard else { return u32::MAX };
        let bits = self.frame.u32(guard.offset as usize);
        let all_if = |holds| if holds { u32::MAX } else { 0 };
        let lanes = match guard.combine {
            Combine::PerLane => bits >> instruction.first_lane,
            Combine::Any(whole) => all_if(bits & whole != 0),
            Combine::All(whole) => all_if(bits & whole == whole),
        };
        lanes ^ all_if(guard.inverted)
    }
}
