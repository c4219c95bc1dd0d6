//! Branches and calls. Lanes that part wait at their next instruction, and those with the earliest one run.

use std::mem;

use super::{Executed, Junk, fault, frame::Frame, memory::function_at, thread::Thread};
use crate::{
    FailureKind,
    build::Code,
    visa::{Flow, Instruction, predefined},
};

/// The lanes that are not running, and the calls in progress.
#[derive(Default)]
pub struct Control {
    /// Of the innermost call: instructions with the lanes that wait there, the earliest last.
    waiting: Vec<(u32, u32)>,
    callers: Vec<Caller>,
}

struct Caller {
    function: usize,
    resume_at: u32,
    active: u32,
    waiting: Vec<(u32, u32)>,
    /// `None` if the callee is a subroutine.
    frame: Option<Frame>,
}

impl Thread {
    pub fn set_active(&mut self, lanes: u32) {
        self.active = lanes;
        self.frame.set_u32(predefined::EXECUTION_MASK, lanes);
    }

    #[inline(always)]
    pub fn wake_waiting_lanes(&mut self) {
        if let Some((_, lanes)) = self.control.waiting.pop_if(|(at, _)| *at == self.next) {
            self.set_active(self.active | lanes);
        }
    }

    /// Executes a branch, a call or a return. False if the thread has ended.
    pub fn follow(
        &mut self,
        flow: &Flow,
        instruction: &Instruction,
        guard: u32,
        code: &Code,
        junk: &mut Junk,
    ) -> Executed<bool> {
        // With one lane, the instruction decides for all.
        let taking = match instruction.size {
            1 => self.active & (guard & 1).wrapping_neg(),
            size => self.active & (guard & u32::MAX >> (32 - size)) << instruction.first_lane,
        };
        if taking == 0 {
            self.next += 1;
            return Ok(true);
        }
        match flow {
            Flow::Goto(target) => self.branch(taking, *target),
            Flow::Switch(index, targets) => {
                let index = self.frame.scalar(index);
                let Some(&target) = targets.get(index as usize) else {
                    let message = format!("case {index} of a switch that has {}", targets.len());
                    return fault(FailureKind::OutOfBounds, taking, message);
                };
                self.branch(taking, target);
            }
            Flow::CallSubroutine(start) => self.call(taking, self.function, *start, None),
            Flow::CallFunction(address) => {
                let address = self.frame.scalar(address);
                let Some(callee) = function_at(address).filter(|index| (1..code.functions.len()).contains(index))
                else {
                    return fault(
                        FailureKind::OutOfBounds,
                        taking,
                        format!("a call to {address:#x}, which is no function"),
                    );
                };
                let mut frame = Frame(junk.bytes(code.functions[callee].frame_bytes));
                frame.copy_predefined(&self.frame);
                let callers_frame = mem::replace(&mut self.frame, frame);
                self.call(taking, callee, 0, Some(callers_frame));
            }
            Flow::Return => {
                self.park(self.active & !taking, self.next + 1);
                return Ok(self.resume_earliest() || self.return_to_caller(junk));
            }
        }
        Ok(true)
    }

    fn branch(&mut self, taking: u32, target: u32) {
        if taking == self.active && self.control.waiting.last().is_none_or(|&(at, _)| target <= at) {
            self.next = target;
        } else {
            self.park(self.active & !taking, self.next + 1);
            self.park(taking, target);
            self.resume_earliest();
        }
    }

    fn park(&mut self, lanes: u32, at: u32) {
        if lanes == 0 {
            return;
        }
        let waiting = &mut self.control.waiting;
        match waiting.binary_search_by(|(other, _)| at.cmp(other)) {
            Ok(index) => waiting[index].1 |= lanes,
            Err(index) => waiting.insert(index, (at, lanes)),
        }
    }

    fn resume_earliest(&mut self) -> bool {
        let Some((at, lanes)) = self.control.waiting.pop() else { return false };
        self.next = at;
        self.set_active(lanes);
        true
    }

    fn call(&mut self, lanes: u32, function: usize, start: u32, frame: Option<Frame>) {
        let waiting = mem::take(&mut self.control.waiting);
        let caller = Caller { function: self.function, resume_at: self.next + 1, active: self.active, waiting, frame };
        self.control.callers.push(caller);
        (self.function, self.next) = (function, start);
        self.set_active(lanes);
    }

    fn return_to_caller(&mut self, junk: &mut Junk) -> bool {
        let Some(caller) = self.control.callers.pop() else { return false };
        if let Some(mut frame) = caller.frame {
            frame.copy_predefined(&self.frame);
            junk.recycle(mem::replace(&mut self.frame, frame).0);
        }
        (self.function, self.next, self.control.waiting) = (caller.function, caller.resume_at, caller.waiting);
        self.set_active(caller.active);
        true
    }
}
