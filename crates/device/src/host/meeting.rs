//! Where the threads of a group wait for each other, and exchange values.

use std::{
    any::Any,
    boxed::Box,
    panic,
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    vec::Vec,
};

/// What a work-item unwinds with if it would wait for ever.
pub struct Deserted;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Meeting {
    members: usize,
    state: Mutex<State>,
    changed: Condvar,
}

/// Each with the index of its member.
type Values = Vec<(usize, Box<dyn Any + Send>)>;

#[derive(Default)]
struct State {
    round: u64,
    arrived: Values,
    /// Those of the last round. The next cannot end before all have read them.
    complete: Values,
    is_deserted: bool,
}

impl Meeting {
    pub fn new(members: usize) -> Self {
        Self { members, state: Mutex::default(), changed: Condvar::new() }
    }

    /// Waits for all members, and gives their values in order.
    pub fn gather<T: Copy + Send + 'static>(&self, member: usize, value: T) -> Vec<T> {
        let mut state = lock(&self.state);
        let round = state.round;
        state.arrived.push((member, Box::new(value)));
        if state.arrived.len() == self.members {
            state.complete = std::mem::take(&mut state.arrived);
            state.complete.sort_by_key(|&(member, _)| member);
            state.round += 1;
            self.changed.notify_all();
        }
        let waits = |state: &mut State| state.round == round && !state.is_deserted;
        let state = self.changed.wait_while(state, waits).unwrap_or_else(PoisonError::into_inner);
        // Values of different types come from different calls.
        let values = state.complete.iter().map(|(_, value)| value.downcast_ref().copied()).collect::<Option<_>>();
        values.filter(|_| state.round != round).unwrap_or_else(|| panic::resume_unwind(Box::new(Deserted)))
    }

    /// A member has ended, so no further round can.
    pub fn leave(&self) {
        lock(&self.state).is_deserted = true;
        self.changed.notify_all();
    }
}
