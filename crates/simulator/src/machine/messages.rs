//! Loads, stores and atomics: where each lane's address points, whether it may, and the transfer.

use super::{
    BlockKind, Executed, Lanes, Machine, atomics, each_lane, fault,
    memory::surface_address,
    races::{Conflict, Shadow, Touch},
    thread::Thread,
};
use crate::{
    FailureKind,
    visa::{Access, Instruction, Message, Space, Surface},
};

/// IGC sets this bit so that no local variable is at null. The hardware ignores it.
const LOCAL_TAG: u64 = 0x1000_0000;

/// The local memory of a work-group.
pub struct LocalMemory {
    pub bytes: Vec<u8>,
    pub shadow: Shadow,
}

#[derive(Clone, Copy)]
enum Storage {
    Nowhere,
    Private,
    Scratch,
    Local,
    Block(usize),
}

impl Machine<'_> {
    pub(super) fn send(
        &mut self,
        thread: &mut Thread,
        local: &mut LocalMemory,
        instruction: &Instruction,
        message: &Message,
        lanes: u32,
    ) -> Executed {
        self.work.messages += 1;
        self.work.message_bytes +=
            u64::from(lanes.count_ones() * message.elements.count_ones()) * message.element_bytes as u64;
        let mut addresses = [0; 32];
        self.compute_addresses(thread, message, &mut addresses[..instruction.size.into()]);
        self.check_addresses(thread, local, instruction, message, &addresses, lanes)?;

        let mut order = [0; 32];
        let count = order.iter_mut().zip(each_lane(lanes)).map(|(slot, lane)| *slot = lane as u8).count();
        match message.access {
            Access::Atomic { .. } => self.junk.rng.shuffle(&mut order[..count]),
            Access::Store(data) if self.settings.detect_races => {
                self.check_lanes_agree(thread, message, data, &addresses, lanes)?
            }
            _ => {}
        }
        let mut first_race = None;
        let mut racing_lanes = 0;
        for lane in order[..count].iter().map(|&lane| usize::from(lane)) {
            if let Some(conflict) = self.transfer(thread, local, message, lane, addresses[lane]) {
                first_race.get_or_insert((addresses[lane], conflict));
                racing_lanes |= 1 << lane;
            }
        }
        let Some((address, other)) = first_race else { return Ok(()) };
        let (group, number) = self.origins[other.thread as usize];
        let text = format!(
            "{} of {}, which thread {number} of group {group:?} has {} with no {} since, at {}",
            noun(message),
            self.describe(thread, local, message, address),
            if other.was_write { "written" } else { "read" },
            if other.lacks_only_a_fence { "fence for this memory" } else { "barrier" },
            self.code.functions[usize::from(other.function)].describe(other.instruction),
        );
        fault(FailureKind::Race, racing_lanes, text)
    }

    fn compute_addresses(&self, thread: &Thread, message: &Message, addresses: &mut [u64]) {
        thread.frame.read(&message.address, 0, addresses);
        let pitch = message.pitch.map_or(0, |pitch| thread.frame.scalar(&pitch));
        let base = match &message.surface {
            Surface::Flat | Surface::Local | Surface::Scratch => 0,
            Surface::ImplicitArguments => thread.implicit_arguments,
            Surface::Bindless(handle) => surface_address(thread.frame.scalar(handle)),
            Surface::Bound(index) => {
                let index = thread.frame.scalar(index) as usize;
                self.memory.bindings.iter().find(|binding| binding.0 == index).map_or(0, |binding| binding.1)
            }
        };
        let ignored = if matches!(message.surface, Surface::Local) { LOCAL_TAG } else { 0 };
        let mask = message.address.ty.extend(!ignored);
        for (lane, address) in (0..).zip(addresses) {
            let offset = address.wrapping_mul(message.scale).wrapping_add_signed(message.displacement);
            *address = base.wrapping_add(offset.wrapping_add(pitch.wrapping_mul(lane)) & mask);
        }
    }

    #[inline(always)]
    fn locate(&self, message: &Message, address: u64) -> (Storage, i64) {
        match message.surface {
            Surface::Local => (Storage::Local, address as i64),
            Surface::Scratch => (Storage::Scratch, address as i64),
            _ => match self.memory.locate(address) {
                Some((index, offset)) if self.memory.blocks[index].kind == BlockKind::Private => {
                    (Storage::Private, offset)
                }
                Some((index, offset)) => (Storage::Block(index), offset),
                None => (Storage::Nowhere, 0),
            },
        }
    }

    #[inline(always)]
    fn name_and_size(&self, thread: &Thread, local: &LocalMemory, storage: Storage) -> (&str, usize) {
        match storage {
            Storage::Nowhere => ("", 0),
            Storage::Private => ("private memory", thread.private.len()),
            Storage::Scratch => ("private memory", thread.scratch.len()),
            Storage::Local => ("local memory", local.bytes.len()),
            Storage::Block(index) => (&self.memory.blocks[index].name, self.memory.blocks[index].bytes.len()),
        }
    }

    fn describe(&self, thread: &Thread, local: &LocalMemory, message: &Message, address: u64) -> String {
        let (storage, offset) = self.locate(message, address);
        match self.name_and_size(thread, local, storage) {
            ("", _) => format!("address {address:#x}, in no buffer"),
            (name, size) => format!("byte {offset} of {name} ({size} bytes)"),
        }
    }

    fn check_addresses(
        &self,
        thread: &Thread,
        local: &LocalMemory,
        instruction: &Instruction,
        message: &Message,
        addresses: &Lanes,
        lanes: u32,
    ) -> Executed {
        let is_load = matches!(message.access, Access::Load(_));
        let span = (64 - message.elements.leading_zeros() as usize) * message.element_bytes;
        // IGC rounds the size of a uniform load up, and drops what it did not want. So only its start must be inside.
        let is_rounded_up = is_load && (message.is_block || instruction.ignores_mask && instruction.size > 1);
        let (needed, bounded) = if is_rounded_up { (1, lanes & lanes.wrapping_neg()) } else { (span, lanes) };
        // For a packed struct, IGC uses a plain message of one element.
        let takes_any_address =
            message.elements == 1 && !message.is_block && !matches!(message.access, Access::Atomic { .. });
        let low_bits = if takes_any_address { 0 } else { message.element_bytes as u64 - 1 };

        let (mut outside, mut constant, mut misaligned) = (0, 0, 0);
        for lane in each_lane(lanes) {
            let (storage, offset) = self.locate(message, addresses[lane]);
            let size = self.name_and_size(thread, local, storage).1;
            outside |= u32::from(offset < 0 || offset as usize + needed > size) << lane;
            misaligned |= u32::from(addresses[lane] & low_bits != 0) << lane;
            if let (false, Storage::Block(index)) = (is_load, storage) {
                constant |= u32::from(self.memory.blocks[index].kind == BlockKind::Constant) << lane;
            }
        }
        let (kind, lanes, remark) = match (outside & bounded, constant, misaligned) {
            (0, 0, 0) => return Ok(()),
            (0, 0, _) => (FailureKind::Misaligned, misaligned, format!(", which is no multiple of {}", low_bits + 1)),
            (0, ..) => (FailureKind::OutOfBounds, constant, ", which is read-only".to_owned()),
            _ => (FailureKind::OutOfBounds, outside, String::new()),
        };
        let place = self.describe(thread, local, message, addresses[lanes.trailing_zeros() as usize]);
        fault(kind, lanes, format!("{} of {span} bytes at {place}{remark}", noun(message)))
    }

    /// Lockstep orders all else that the lanes of a thread do.
    fn check_lanes_agree(
        &self,
        thread: &Thread,
        message: &Message,
        data: u32,
        addresses: &Lanes,
        lanes: u32,
    ) -> Executed {
        if each_lane(lanes).map(|lane| addresses[lane]).is_sorted_by(|a, b| a < b) {
            return Ok(());
        }
        let element = |lane: usize, index: usize| {
            let start = data as usize + index * message.element_stride + lane * message.slot_bytes;
            &thread.frame.0[start..start + message.element_bytes]
        };
        let differ = |a, b| (0..message.elements.count_ones() as usize).any(|it| element(a, it) != element(b, it));
        for lane in each_lane(lanes) {
            let rival = each_lane(lanes).take_while(|&other| other < lane).find(|&it| addresses[it] == addresses[lane]);
            let is_shared = matches!(self.locate(message, addresses[lane]).0, Storage::Local | Storage::Block(_));
            if let Some(rival) = rival.filter(|&rival| is_shared && differ(lane, rival)) {
                return fault(
                    FailureKind::Race,
                    1 << lane | 1 << rival,
                    "two lanes store different values to one address".into(),
                );
            }
        }
        Ok(())
    }

    /// Moves one lane's data, whose address has been checked. Returns an earlier access that it races with.
    #[inline(always)]
    fn transfer(
        &mut self,
        thread: &mut Thread,
        local: &mut LocalMemory,
        message: &Message,
        lane: usize,
        address: u64,
    ) -> Option<Conflict> {
        let (storage, offset) = self.locate(message, address);
        let (bytes, space) = match storage {
            Storage::Nowhere => return None,
            Storage::Private => (&mut thread.private, None),
            Storage::Scratch => (&mut thread.scratch, None),
            Storage::Local => (&mut local.bytes, Some(Space::Local)),
            Storage::Block(index) => {
                let block = &mut self.memory.blocks[index];
                (&mut block.bytes, (block.kind == BlockKind::Shared).then_some(Space::Global))
            }
        };
        let space = space.filter(|_| self.settings.detect_races);
        let (size, slot_size) = (message.element_bytes, message.slot_bytes);
        let (mut elements, mut in_registers) = (message.elements, lane * slot_size);
        let mut conflict = None;
        while elements != 0 {
            let distance = elements.trailing_zeros() as usize * size;
            let (start, end) = ((offset as usize).saturating_add(distance).min(bytes.len()), bytes.len());
            let cell = &mut bytes[start..(start + size).min(end)];
            let old = load(cell);
            let source = |data: u32| load(&thread.frame.0[data as usize + in_registers..][..size]);
            let (new, result) = match message.access {
                Access::Load(data) => (None, Some(data)),
                Access::Store(data) => (Some(source(data)), None),
                Access::Atomic { op, result, sources } => {
                    (Some(atomics::apply(op, size, old, sources.map(|data| data.map_or(0, source)))), result)
                }
            };
            if let Some(data) = result {
                store(&mut thread.frame.0[data as usize + in_registers..][..slot_size], old);
            }
            if let Some(new) = new {
                store(cell, new);
            }
            if let Some(space) = space {
                let touch = Touch {
                    space,
                    address: address + distance as u64,
                    bytes: cell.len(),
                    is_atomic: message.is_guess || matches!(message.access, Access::Atomic { .. }),
                    is_store: matches!(message.access, Access::Store(_)),
                    changes_memory: load(cell) != old,
                    function: thread.function as u16,
                    instruction: thread.next,
                };
                conflict = conflict.or(touch.record(&mut thread.clock, &mut self.shadow, &mut local.shadow));
            }
            elements &= elements - 1;
            in_registers += message.element_stride;
        }
        conflict
    }
}

fn noun(message: &Message) -> &'static str {
    match message.access {
        Access::Load(_) => "a load",
        Access::Store(_) => "a store",
        Access::Atomic { .. } => "an atomic",
    }
}

#[inline(always)]
fn load(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}

#[inline(always)]
fn store(bytes: &mut [u8], value: u64) {
    match bytes.len() {
        4 => bytes.copy_from_slice(&(value as u32).to_le_bytes()),
        8 => bytes.copy_from_slice(&value.to_le_bytes()),
        _ => bytes.iter_mut().zip(value.to_le_bytes()).for_each(|(byte, new)| *byte = new),
    }
}
