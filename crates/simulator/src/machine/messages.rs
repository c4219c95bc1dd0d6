//! Loads, stores and atomics: where each lane's address points, whether it may, and who else has been there.

use super::{
    BlockKind, Executed, Lanes, Machine, each_lane, fault,
    memory::{is_same_slot, surface_address},
    races::{Conflict, Shadow, Touch},
    thread::Thread,
    transfer::Transfer,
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

/// The lanes of a message that go to one block of memory.
struct Target {
    storage: Storage,
    /// The address of the block.
    base: u64,
    lanes: u32,
    offsets: Lanes,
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
        mut lanes: u32,
    ) -> Executed {
        self.work.messages += 1;
        self.work.message_bytes +=
            u64::from(lanes.count_ones() * message.elements.count_ones()) * message.element_bytes as u64;
        let mut addresses = [0; 32];
        let addresses = &mut addresses[..instruction.size.into()];
        self.compute_addresses(thread, message, addresses);
        while lanes != 0 {
            let target = self.target(message, addresses, lanes);
            self.check_addresses(thread, local, instruction, message, &target)?;
            if let Some((lanes, offset, other)) = self.transfer(thread, local, message, &target)? {
                let (group, number) = self.origins[other.thread as usize];
                let text = format!(
                    "{} of {}, which thread {number} of group {group:?} has {} with no {} since, at {}",
                    noun(message),
                    self.describe(thread, local, target.storage, offset as u64),
                    if other.was_write { "written" } else { "read" },
                    if other.lacks_only_a_fence { "fence for this memory" } else { "barrier" },
                    self.code.functions[usize::from(other.function)].describe(other.instruction),
                );
                return fault(FailureKind::Race, lanes, text);
            }
            lanes &= !target.lanes;
        }
        Ok(())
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

    /// The block of the first of these lanes.
    #[inline(always)]
    fn target(&self, message: &Message, addresses: &[u64], mut lanes: u32) -> Target {
        let first = addresses[lanes.trailing_zeros() as usize];
        let (storage, base) = match (message.surface, self.memory.locate(first)) {
            (Surface::Local, _) => (Storage::Local, 0),
            (Surface::Scratch, _) => (Storage::Scratch, 0),
            (_, Some((index, offset))) => {
                let is_private = self.memory.blocks[index].kind == BlockKind::Private;
                (if is_private { Storage::Private } else { Storage::Block(index) }, first.wrapping_sub(offset as u64))
            }
            (_, None) => (Storage::Nowhere, 0),
        };
        let mut offsets = [0; 32];
        for (lane, (offset, address)) in offsets.iter_mut().zip(addresses).enumerate() {
            *offset = address.wrapping_sub(base);
            lanes &= !(u32::from(!is_same_slot(*address, first)) << lane);
        }
        Target { storage, base, lanes, offsets }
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

    fn describe(&self, thread: &Thread, local: &LocalMemory, storage: Storage, offset: u64) -> String {
        match self.name_and_size(thread, local, storage) {
            ("", _) => format!("address {offset:#x}, in no buffer"),
            (name, size) => format!("byte {} of {name} ({size} bytes)", offset as i64),
        }
    }

    fn check_addresses(
        &self,
        thread: &Thread,
        local: &LocalMemory,
        instruction: &Instruction,
        message: &Message,
        target: &Target,
    ) -> Executed {
        let &Target { storage, lanes, ref offsets, .. } = target;
        let is_load = matches!(message.access, Access::Load(_));
        let span = (64 - message.elements.leading_zeros() as usize) * message.element_bytes;
        // IGC rounds the size of a uniform load up, and drops what it did not want. So only its start must be inside.
        let is_rounded_up = is_load && (message.is_block || instruction.ignores_mask && instruction.size > 1);
        let (needed, bounded) = if is_rounded_up { (1, lanes & lanes.wrapping_neg()) } else { (span, lanes) };
        // For a packed struct, IGC uses a plain message of one element.
        let takes_any_address =
            message.elements == 1 && !message.is_block && !matches!(message.access, Access::Atomic { .. });
        let low_bits = if takes_any_address { 0 } else { message.element_bytes as u64 - 1 };

        let limit = (self.name_and_size(thread, local, storage).1 + 1).saturating_sub(needed) as u64;
        let (mut outside, mut misaligned) = (0, 0);
        for (lane, offset) in offsets.iter().enumerate().take(instruction.size.into()) {
            outside |= u32::from(*offset >= limit) << lane;
            misaligned |= u32::from(offset & low_bits != 0) << lane;
        }
        let is_constant = matches!(storage, Storage::Block(it) if self.memory.blocks[it].kind == BlockKind::Constant);
        let (kind, lanes, remark) = match (outside & bounded, is_constant && !is_load, misaligned & lanes) {
            (0, false, 0) => return Ok(()),
            (0, false, lanes) => {
                (FailureKind::Misaligned, lanes, format!(", which is no multiple of {}", low_bits + 1))
            }
            (0, true, _) => (FailureKind::OutOfBounds, lanes, ", which is read-only".to_owned()),
            (lanes, ..) => (FailureKind::OutOfBounds, lanes, String::new()),
        };
        let place = self.describe(thread, local, storage, offsets[lanes.trailing_zeros() as usize]);
        fault(kind, lanes, format!("{} of {span} bytes at {place}{remark}", noun(message)))
    }

    /// Returns the lanes that race with another thread, if any, with the first offset and the earlier access there.
    fn transfer(
        &mut self,
        thread: &mut Thread,
        local: &mut LocalMemory,
        message: &Message,
        target: &Target,
    ) -> Executed<Option<(u32, usize, Conflict)>> {
        let (memory, space) = match target.storage {
            Storage::Nowhere => return Ok(None),
            Storage::Private => (&mut thread.private, None),
            Storage::Scratch => (&mut thread.scratch, None),
            Storage::Local => (&mut local.bytes, Some(Space::Local)),
            Storage::Block(index) => {
                let block = &mut self.memory.blocks[index];
                (&mut block.bytes, (block.kind == BlockKind::Shared).then_some(Space::Global))
            }
        };
        let transfer =
            Transfer { message, lanes: target.lanes, offsets: &target.offsets, memory, registers: &mut thread.frame.0 };
        let Some(space) = space.filter(|_| self.settings.detect_races) else {
            transfer.run(&mut self.junk.rng, |_, _, _| {});
            return Ok(None);
        };
        if let Access::Store(data) = message.access {
            check_lanes_agree(&transfer, data)?;
        }
        let mut touch = Touch {
            space,
            address: 0,
            bytes: message.element_bytes,
            is_atomic: message.is_guess || matches!(message.access, Access::Atomic { .. }),
            is_store: matches!(message.access, Access::Store(_)),
            changes_memory: false,
            function: thread.function as u16,
            instruction: thread.next,
        };
        let mut race = None;
        transfer.run(&mut self.junk.rng, |lane, offset, changes_memory| {
            (touch.address, touch.changes_memory) = (target.base + offset as u64, changes_memory);
            if let Some(conflict) = touch.record(&mut thread.clock, &mut self.shadow, &mut local.shadow) {
                race.get_or_insert((0, offset, conflict)).0 |= 1 << lane;
            }
        });
        Ok(race)
    }
}

/// Lockstep orders all else that the lanes of a thread do.
fn check_lanes_agree(&Transfer { message, lanes, offsets, ref registers, .. }: &Transfer, data: u32) -> Executed {
    if each_lane(lanes).map(|lane| offsets[lane]).is_sorted_by(|a, b| a < b) {
        return Ok(());
    }
    let element = |lane: usize, index: usize| {
        &registers[data as usize + index * message.element_stride + lane * message.slot_bytes..]
            [..message.element_bytes]
    };
    let differ = |a, b| (0..message.elements.count_ones() as usize).any(|it| element(a, it) != element(b, it));
    for lane in each_lane(lanes) {
        let rival = each_lane(lanes).take_while(|&other| other < lane).find(|&it| offsets[it] == offsets[lane]);
        if let Some(rival) = rival.filter(|&rival| differ(lane, rival)) {
            return fault(
                FailureKind::Race,
                1 << lane | 1 << rival,
                "two lanes store different values to one address".into(),
            );
        }
    }
    Ok(())
}

fn noun(message: &Message) -> &'static str {
    match message.access {
        Access::Load(_) => "a load",
        Access::Store(_) => "a store",
        Access::Atomic { .. } => "an atomic",
    }
}
