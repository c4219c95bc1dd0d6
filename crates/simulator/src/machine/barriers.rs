//! Barriers. The hardware counts threads, and knows neither which lanes are on nor which instruction signalled.
//! Source languages promise more, so by default those are checked too.

use std::rc::Rc;

use super::{Executed, Machine, clock::Clock, fault, frame::Frame, scheduler::Group};
use crate::{FailureKind, failure::Lanes, visa::BarrierStep};

/// The work-group's barrier. Named ones follow it.
const WHOLE_GROUP: usize = 0;
pub const BARRIER_COUNT: usize = 33;

/// What a thread does at a barrier instruction.
pub struct Arrival {
    barrier: usize,
    signal: Option<Signal>,
    waits: bool,
}

enum Signal {
    OfGroup,
    Named { produces: bool, consumes: bool, producers: usize, consumers: usize },
}

impl Arrival {
    pub fn new(step: &BarrierStep, frame: &Frame) -> Self {
        let named = |id| 1 + frame.scalar(id) as usize % (BARRIER_COUNT - 1);
        match step {
            BarrierStep::Whole => Self { barrier: WHOLE_GROUP, signal: Some(Signal::OfGroup), waits: true },
            BarrierStep::Signal => Self { barrier: WHOLE_GROUP, signal: Some(Signal::OfGroup), waits: false },
            BarrierStep::Wait => Self { barrier: WHOLE_GROUP, signal: None, waits: true },
            BarrierStep::WaitNamed(id) => Self { barrier: named(id), signal: None, waits: true },
            BarrierStep::SignalNamed(operands) => {
                let [_, role, producers, consumers] = operands.map(|operand| frame.scalar(&operand) as usize);
                let signal = Signal::Named { produces: role != 2, consumes: role != 1, producers, consumers };
                Self { barrier: named(&operands[0]), signal: Some(signal), waits: false }
            }
        }
    }
}

/// A barrier that some threads have signalled.
#[derive(Default)]
pub struct Barrier {
    consumers: Vec<usize>,
    producers: usize,
    /// The first thread to signal it, with its function and instruction.
    first: Option<(usize, usize, u32)>,
    clock: Clock,
}

impl Machine<'_> {
    pub(super) fn arrive(&mut self, group: &mut Group, index: usize, arrival: Arrival) -> Executed {
        let bit = 1 << arrival.barrier;
        if matches!(arrival.signal, Some(Signal::OfGroup)) && self.settings.strict_barriers {
            self.check_all_arrive_here(group, index)?;
        }
        let (thread, barrier) = (&mut group.threads[index], &mut group.barriers[arrival.barrier]);
        thread.awaited_barrier = if arrival.waits { bit } else { 0 };
        let Some(signal) = arrival.signal else { return Ok(()) };
        if thread.open_barriers & bit != 0 {
            return fault(FailureKind::Barrier, thread.active, "a second signal, with no wait after the first".into());
        }
        self.work.barriers += 1;
        barrier.first.get_or_insert((index, thread.function, thread.next));
        if self.settings.detect_races {
            thread.clock.acquire(&self.shadow, &group.local.shadow);
            thread.clock.signal(&mut barrier.clock);
        }
        if !matches!(signal, Signal::Named { consumes: false, .. }) {
            thread.open_barriers |= bit;
            barrier.consumers.push(index);
        }
        match signal {
            Signal::OfGroup => group.open_if_all_arrived(),
            Signal::Named { produces, producers, consumers, .. } => {
                barrier.producers += usize::from(produces);
                if barrier.producers >= producers && barrier.consumers.len() >= consumers {
                    group.open(arrival.barrier);
                }
            }
        }
        Ok(())
    }

    fn check_all_arrive_here(&self, group: &Group, index: usize) -> Executed {
        let thread = &group.threads[index];
        let absent = thread.dispatched & !thread.active;
        if absent != 0 {
            return fault(
                FailureKind::Barrier,
                absent,
                format!("the barrier is reached by {} only", Lanes(thread.active)),
            );
        }
        if let Some(ended) = group.threads.iter().position(|thread| thread.has_ended) {
            return fault(FailureKind::Barrier, thread.active, format!("thread {ended} has ended without reaching it"));
        }
        match group.barriers[WHOLE_GROUP].first {
            Some((other, function, at)) if (function, at) != (thread.function, thread.next) => {
                let place = self.code.functions[function].describe(at);
                fault(FailureKind::Barrier, thread.active, format!("thread {other} waits at another one, {place}"))
            }
            _ => Ok(()),
        }
    }

    /// Called once a thread has ended. On Xe2 and later, the hardware then stops counting it.
    pub(super) fn leave(&self, group: &mut Group, index: usize) -> Executed {
        let (thread, barrier) = (&group.threads[index], &group.barriers[WHOLE_GROUP]);
        if let Some((other, function, at)) = barrier.first
            && self.settings.strict_barriers
            && !barrier.consumers.contains(&index)
        {
            let place = self.code.functions[function].describe(at);
            return fault(
                FailureKind::Barrier,
                thread.dispatched,
                format!("a thread ends while thread {other} waits at {place}"),
            );
        }
        group.open_if_all_arrived();
        Ok(())
    }
}

impl Group {
    fn open_if_all_arrived(&mut self) {
        if self.threads.iter().all(|thread| thread.has_ended || thread.open_barriers & 1 << WHOLE_GROUP != 0) {
            self.open(WHOLE_GROUP);
        }
    }

    fn open(&mut self, index: usize) {
        let barrier = std::mem::take(&mut self.barriers[index]);
        let clock = Rc::new(barrier.clock);
        for consumer in barrier.consumers {
            let thread = &mut self.threads[consumer];
            thread.open_barriers &= !(1 << index);
            // Only a thread that waits at the instruction which signalled has learnt nothing since.
            thread.clock.pass(&clock, index != WHOLE_GROUP || thread.awaited_barrier == 0);
        }
    }
}
