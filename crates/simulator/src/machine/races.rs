//! Finds data races between hardware threads, whichever order they happened to run in.
//!
//! Each word remembers its last write and two reads. An access races with one of those if they share a byte, one is a
//! write, not both are atomic, and the clocks do not order them. A store that changes nothing races only with a
//! later write.

use rustc_hash::FxHashMap;

use super::clock::{Clock, ThreadClock};
use crate::visa::Space;

const WORDS_IN_PAGE: u64 = 64;

#[derive(Clone, Copy, Default)]
struct Stamp {
    thread: u32,
    time: u32,
    instruction: u32,
    function: u16,
    /// A bit for each byte of the word. 0 if there has been no access.
    bytes: u8,
    is_atomic: bool,
}

#[derive(Clone, Copy, Default)]
struct Word {
    write: Stamp,
    /// Of different threads, the later first.
    reads: [Stamp; 2],
}

/// The history of global memory, or of one group's local memory.
#[derive(Default)]
pub struct Shadow {
    /// Pages of words, in the order in which they were first touched.
    words: Vec<Word>,
    /// Where each page starts in `words`.
    pages: FxHashMap<u64, usize>,
    last_page: Option<(u64, usize)>,
    /// What has been passed on through the atomic at each address.
    pub released: FxHashMap<u64, Clock>,
}

impl Shadow {
    #[inline(always)]
    fn word(&mut self, index: u64) -> &mut Word {
        let page = index / WORDS_IN_PAGE;
        let start = match self.last_page {
            Some((last, start)) if last == page => start,
            _ => self.turn_to(page),
        };
        &mut self.words[start + (index % WORDS_IN_PAGE) as usize]
    }

    fn turn_to(&mut self, page: u64) -> usize {
        let start = *self.pages.entry(page).or_insert(self.words.len());
        if start == self.words.len() {
            self.words.resize(start + WORDS_IN_PAGE as usize, Word::default());
        }
        self.last_page = Some((page, start));
        start
    }
}

/// An access to one element.
pub struct Touch {
    pub space: Space,
    pub address: u64,
    pub bytes: usize,
    pub is_atomic: bool,
    pub is_store: bool,
    pub changes_memory: bool,
    pub function: u16,
    pub instruction: u32,
}

/// The earlier access of a race.
#[derive(Clone, Copy)]
pub struct Conflict {
    pub thread: u32,
    pub function: u16,
    pub instruction: u32,
    pub was_write: bool,
    pub lacks_only_a_fence: bool,
}

impl Touch {
    #[inline(always)]
    pub fn record(&self, clock: &mut ThreadClock, global: &mut Shadow, local: &mut Shadow) -> Option<Conflict> {
        let is_local = self.space == Space::Local;
        if self.is_atomic {
            clock.synchronise(if is_local { local } else { global }, self.space, self.address);
        }
        let mut bytes = ((1u16 << self.bytes) - 1) << (self.address % 4);
        let mut index = self.address / 4;
        while bytes != 0 {
            let stamp = Stamp {
                thread: clock.thread,
                time: clock.time,
                instruction: self.instruction,
                function: self.function,
                bytes: bytes as u8 & 0xf,
                is_atomic: self.is_atomic,
            };
            let mut word = if is_local { &mut *local } else { &mut *global }.word(index);
            if self.conflict(word, &stamp, clock).is_some() {
                clock.acquire(global, local);
                word = if is_local { &mut *local } else { &mut *global }.word(index);
                if let Some(conflict) = self.conflict(word, &stamp, clock) {
                    return Some(conflict);
                }
            }
            if self.changes_memory {
                word.write = stamp;
            } else {
                // Where threads store the same value, each may go on to read it.
                if self.is_store && self.unordered(&word.write, true, &stamp, clock).is_some() {
                    word.write.bytes &= !stamp.bytes;
                }
                if word.reads[0].thread != stamp.thread {
                    word.reads[1] = word.reads[0];
                }
                word.reads[0] = stamp;
            }
            (bytes, index) = (bytes >> 4, index + 1);
        }
        None
    }

    #[inline(always)]
    fn conflict(&self, word: &Word, now: &Stamp, clock: &ThreadClock) -> Option<Conflict> {
        let with = |earlier, was_write| self.unordered(earlier, was_write, now, clock);
        if self.changes_memory {
            with(&word.write, true).or_else(|| with(&word.reads[0], false)).or_else(|| with(&word.reads[1], false))
        } else if self.is_store {
            None
        } else {
            with(&word.write, true)
        }
    }

    #[inline(always)]
    fn unordered(&self, earlier: &Stamp, was_write: bool, now: &Stamp, clock: &ThreadClock) -> Option<Conflict> {
        if earlier.bytes & now.bytes == 0 || earlier.thread == now.thread || earlier.is_atomic && now.is_atomic {
            return None;
        }
        let known = clock.others.of(earlier.thread);
        let is_executed = earlier.time < known.executed;
        let is_visible = !was_write || earlier.is_atomic || earlier.time < known.fenced[self.space as usize];
        let Stamp { thread, function, instruction, .. } = *earlier;
        let conflict = Conflict { thread, function, instruction, was_write, lacks_only_a_fence: is_executed };
        (!is_executed || !is_visible).then_some(conflict)
    }
}
