//! Moves a message's data between registers and one block of memory. The addresses have been checked.

use fastrand::Rng;

use super::{Lanes, atomics, each_lane};
use crate::visa::{Access, Message};

pub struct Transfer<'a> {
    pub message: &'a Message,
    pub lanes: u32,
    /// Into `memory`.
    pub offsets: &'a Lanes,
    pub memory: &'a mut [u8],
    pub registers: &'a mut [u8],
}

impl Transfer<'_> {
    /// `note` learns of each element: its lane, its offset, and whether memory has changed.
    #[inline(always)]
    pub fn run(self, rng: &mut Rng, note: impl FnMut(usize, usize, bool)) {
        match self.message.element_bytes {
            1 => self.run_sized::<1, 4>(rng, note),
            2 => self.run_sized::<2, 4>(rng, note),
            4 => self.run_sized::<4, 4>(rng, note),
            _ => self.run_sized::<8, 8>(rng, note),
        }
    }

    /// An element has `SIZE` bytes in memory, and `SLOT` in registers.
    fn run_sized<const SIZE: usize, const SLOT: usize>(self, rng: &mut Rng, mut note: impl FnMut(usize, usize, bool)) {
        let Self { message, lanes, offsets, memory, registers } = self;
        let (mut elements, mut row) = (message.elements, 0);
        while elements != 0 {
            let distance = elements.trailing_zeros() as usize * SIZE;
            let offset = |lane: usize| (offsets[lane] as usize).saturating_add(distance);
            let slot = |data: u32, lane: usize| data as usize + row + lane * SLOT;
            match message.access {
                Access::Load(data) => {
                    let mut previous = usize::MAX;
                    for lane in each_lane(lanes) {
                        let at = offset(lane);
                        write::<SLOT>(registers, slot(data, lane), read::<SIZE>(memory, at));
                        if at != previous && at < memory.len() {
                            note(lane, at, false);
                        }
                        previous = at;
                    }
                }
                Access::Store(data) => {
                    for lane in each_lane(lanes) {
                        let (at, new) = (offset(lane), read::<SIZE>(registers, slot(data, lane)));
                        note(lane, at, read::<SIZE>(memory, at) != new);
                        write::<SIZE>(memory, at, new);
                    }
                }
                Access::Atomic { op, result, sources } => {
                    let mut order = [0; 32];
                    let count = order.iter_mut().zip(each_lane(lanes)).map(|(place, lane)| *place = lane).count();
                    rng.shuffle(&mut order[..count]);
                    for &lane in &order[..count] {
                        let (at, old) = (offset(lane), read::<SIZE>(memory, offset(lane)));
                        let sources = sources.map(|data| data.map_or(0, |it| read::<SIZE>(registers, slot(it, lane))));
                        write::<SIZE>(memory, at, atomics::apply(op, SIZE, old, sources));
                        note(lane, at, read::<SIZE>(memory, at) != old);
                        if let Some(data) = result {
                            write::<SLOT>(registers, slot(data, lane), old);
                        }
                    }
                }
            }
            elements &= elements - 1;
            row += message.element_stride;
        }
    }
}

/// A load that IGC has rounded up reads zeros past the end.
#[inline(always)]
fn read<const SIZE: usize>(bytes: &[u8], at: usize) -> u64 {
    let (rest, mut value) = (bytes.get(at..).unwrap_or_default(), [0; 8]);
    match rest.first_chunk::<SIZE>() {
        Some(element) => value[..SIZE].copy_from_slice(element),
        None => return rest.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
    u64::from_le_bytes(value)
}

#[inline(always)]
fn write<const SIZE: usize>(bytes: &mut [u8], at: usize, value: u64) {
    bytes[at..at + SIZE].copy_from_slice(&value.to_le_bytes()[..SIZE]);
}
