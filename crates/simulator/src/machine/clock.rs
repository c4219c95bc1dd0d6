//! Vector clocks: which accesses of other threads are known to have happened before a thread's next one.
//!
//! A thread's time advances at each fence and barrier. It tells others of its past at a barrier, or through an atomic
//! that follows a fence. They learn of a plain store only if a fence for that memory has come after it.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::races::Shadow;
use crate::visa::Space;

/// Times of one thread, before which its accesses are known.
#[derive(Clone, Copy, Default)]
pub struct Known {
    /// Loads and atomics, which need no fence.
    pub executed: u32,
    /// Stores, by [`Space`].
    pub fenced: [u32; 2],
}

impl Known {
    fn join(&mut self, other: Self) {
        self.executed = self.executed.max(other.executed);
        self.fenced = [0, 1].map(|space| self.fenced[space].max(other.fenced[space]));
    }
}

/// Sorted by thread. Most threads know of few others.
#[derive(Clone, Default)]
pub struct Clock(Vec<(u32, Known)>);

impl Clock {
    #[inline(always)]
    pub fn of(&self, thread: u32) -> Known {
        // After a barrier, it holds the threads of one group, which are numbered in a row.
        let in_row = self.0.first().and_then(|first| self.0.get(thread.wrapping_sub(first.0) as usize));
        if let Some(entry) = in_row.filter(|entry| entry.0 == thread) {
            return entry.1;
        }
        self.0.binary_search_by_key(&thread, |entry| entry.0).map_or_else(|_| Known::default(), |at| self.0[at].1)
    }

    fn join(&mut self, entries: &[(u32, Known)]) {
        let (sorted, mut at) = (self.0.len(), 0);
        for &(thread, known) in entries {
            if self.0[at..sorted].first().is_some_and(|entry| entry.0 < thread) {
                at += self.0[at..sorted].partition_point(|entry| entry.0 < thread);
            }
            match self.0[at..sorted].first_mut().filter(|entry| entry.0 == thread) {
                Some(entry) => {
                    entry.1.join(known);
                    at += 1;
                }
                None => self.0.push((thread, known)),
            }
        }
        if !self.0[sorted.saturating_sub(1)..].is_sorted_by_key(|entry| entry.0) {
            self.0.sort_by_key(|entry| entry.0);
        }
    }
}

pub struct ThreadClock {
    /// Unique in the launch.
    pub thread: u32,
    pub time: u32,
    pub others: Rc<Clock>,
    fenced: [u32; 2],
    /// The addresses of its atomics, whose clocks it has yet to join. Relaxed atomics never pay for that.
    unacquired: FxHashSet<(bool, u64)>,
}

impl ThreadClock {
    pub fn new(thread: u32) -> Self {
        Self { thread, time: 0, others: Rc::default(), fenced: [0; 2], unacquired: FxHashSet::default() }
    }

    pub fn fence(&mut self, space: Space) {
        self.time += 1;
        self.fenced[space as usize] = self.time;
    }

    pub fn signal(&mut self, barrier: &mut Clock) {
        self.time += 1;
        self.tell(barrier, self.time);
    }

    /// Takes the clock of a barrier that it has signalled.
    pub fn pass(&mut self, barrier: &Rc<Clock>, has_run_since: bool) {
        if has_run_since {
            Rc::make_mut(&mut self.others).join(&barrier.0);
        } else {
            self.others = barrier.clone();
        }
    }

    /// Notes an atomic, which passes on what the thread has fenced, and takes up what others have passed on.
    pub fn synchronise(&mut self, shadow: &mut Shadow, space: Space, address: u64) {
        if shadow.released.contains_key(&address) {
            self.unacquired.insert((space == Space::Local, address));
        }
        if self.time > 0 {
            self.tell(shadow.released.entry(address).or_default(), self.fenced[0].max(self.fenced[1]));
        }
    }

    pub fn acquire(&mut self, global: &Shadow, local: &Shadow) {
        for (is_local, address) in self.unacquired.drain() {
            Rc::make_mut(&mut self.others).join(&if is_local { local } else { global }.released[&address].0);
        }
    }

    fn tell(&self, clock: &mut Clock, executed: u32) {
        clock.join(&self.others.0);
        clock.join(&[(self.thread, Known { executed, fenced: self.fenced })]);
    }
}
