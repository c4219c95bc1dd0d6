//! Which operands of an instruction are addresses that it accesses, in whatever address space they are.

use crate::ir::{Module, Opcode, Space, Value};

#[derive(Clone, Copy)]
pub struct Address {
    /// The operand's position.
    pub index: usize,
    /// Whether the access is a write that is not atomic.
    is_plain_write: bool,
}

impl Address {
    /// Whether the address can be a pointer into `space`. A write to constant memory may never run, so it must
    /// not stop the build. An atomic one is worth an error.
    pub fn can_be_in(self, space: Option<Space>) -> bool {
        space.is_some_and(|space| space != Space::CONSTANT || !self.is_plain_write)
    }
}

/// The addresses of a load, a store, an atomic, or one of LLVM's memory intrinsics.
pub fn addresses(instruction: Value<'_>) -> Vec<Address> {
    let (read, write) =
        (|index| Address { index, is_plain_write: false }, |index| Address { index, is_plain_write: true });
    if let Some(index) = instruction.address_index() {
        return vec![Address {
            index,
            is_plain_write: instruction.is(Opcode::Store) && instruction.ordering().is_none(),
        }];
    }
    let Some(name) = instruction.called_intrinsic() else { return Vec::new() };
    match name.trim_start_matches("llvm.").trim_end_matches(".inline") {
        "memcpy" | "memmove" => vec![write(0), read(1)],
        "memset" => vec![write(0)],
        "masked.load" | "masked.gather" | "prefetch" => vec![read(0)],
        "masked.store" | "masked.scatter" => vec![write(1)],
        _ => Vec::new(),
    }
}

/// What a pointer is derived from through offsets, casts, phis and selects. `None` if that takes too long to find.
pub fn underlying_objects(pointer: Value<'_>) -> Option<Vec<Value<'_>>> {
    const MOST_STEPS: usize = 32;
    let (mut objects, mut seen, mut pending) = (Vec::new(), Vec::new(), vec![pointer]);
    while let Some(value) = pending.pop() {
        if seen.contains(&value) {
            continue;
        }
        seen.push(value);
        if seen.len() + value.operand_count() > MOST_STEPS {
            return None;
        }
        match value.opcode() {
            Some(Opcode::Gep | Opcode::BitCast | Opcode::AddrSpaceCast) => pending.push(value.operand(0)),
            Some(Opcode::Phi) => pending.extend(value.operands()),
            Some(Opcode::Select) => pending.extend(value.operands().skip(1)),
            _ if value.is_undefined() => {}
            _ => objects.push(value),
        }
    }
    Some(objects)
}

/// What is stored in a stack slot, if it is a plain variable of unoptimised code.
pub fn values_kept_in(slot: Value<'_>) -> Option<Vec<Value<'_>>> {
    const MOST_USES: usize = 64;
    (slot.is(Opcode::Alloca) && (0..MOST_USES).any(|count| slot.has_uses(count))).then_some(())?;
    let uses = slot.uses();
    let is_plain = uses.iter().all(|it| it.user.address_index() == Some(it.index));
    is_plain.then(|| uses.iter().filter(|it| it.user.is(Opcode::Store)).map(|it| it.user.operand(0)).collect())
}

/// What a pointer is a constant number of bytes from, through offsets and casts, and that number. It is `None` if an
/// index varies.
pub fn base_and_offset<'ir>(module: Module<'ir>, pointer: Value<'ir>) -> (Value<'ir>, Option<u64>) {
    let (mut base, mut offset) = (pointer.without_pointer_casts(), Some(0i64));
    while base.is(Opcode::Gep) {
        let (bytes, variable) = base.gep_offset(module);
        offset = offset.filter(|_| variable.is_empty()).map(|offset| offset.wrapping_add(bytes));
        base = base.operand(0).without_pointer_casts();
    }
    (base, offset.and_then(|offset| u64::try_from(offset).ok()))
}
