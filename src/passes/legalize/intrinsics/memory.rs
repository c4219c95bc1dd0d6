//! `memcpy` and `memset` in the forms that the back end gets wrong.

use crate::ir::{Builder, Slot, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Copy,
    Set,
}

impl Operation {
    pub fn of_intrinsic(name: &str) -> Option<Self> {
        match name {
            "memcpy" | "memcpy.inline" => Some(Self::Copy),
            "memset" | "memset.inline" => Some(Self::Set),
            _ => None,
        }
    }
}

/// The back end writes a constant `memset` as a copy from a table of that many bytes.
const LONGEST_TABLE: u64 = 1024;

pub fn mend<'ir>(operation: Operation, name: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    let &[target, source, length, volatile] = &call.arguments()[..] else { return None };
    let known_length = length.as_unsigned();
    if known_length == Some(0) || source.is_undefined() {
        return Some(call);
    }
    let is_native = match operation {
        Operation::Copy => true,
        Operation::Set => source.is_constant() && known_length.is_some_and(|length| length <= LONGEST_TABLE),
    };
    if is_native && !name.ends_with(".inline") && matches!(length.ty().int_bits(), Some(32 | 64)) {
        return None;
    }
    let alignment = |index| call.int_attribute(Slot::Parameter(index), "align").unwrap_or(1);
    let builder = &Builder::before(call);
    let length = builder.resize(length, builder.context().int(64), false);
    match operation {
        Operation::Copy => drop(builder.copy_bytes((target, alignment(0)), (source, alignment(1)), length)),
        Operation::Set => fill(builder, (target, alignment(0)), source, length, !volatile.is_zero()),
    }
    Some(call)
}

/// Sets `length` bytes: in words as wide as the alignment allows, and then the rest.
pub fn fill<'ir>(
    builder: &Builder<'ir>,
    (target, alignment): (Value<'ir>, u64),
    byte: Value<'ir>,
    length: Value<'ir>,
    volatile: bool,
) {
    let store_each = |start, count: Value<'ir>, value: Value<'ir>| {
        if !count.is_zero() {
            builder.for_each_index(count, |index| {
                builder.store(value, builder.gep(value.ty(), start, &[index])).volatile(volatile);
            });
        }
    };
    let size = alignment.min(8);
    if size == 1 {
        return store_each(target, length, byte);
    }
    let word = builder.context().int(8 * size as u32);
    let pattern = builder.mul(builder.resize(byte, word, false), word.constant(u64::MAX / 0xff));
    store_each(target, builder.lshr(length, builder.int(64, size.ilog2())), pattern);
    let rest = builder.and(length, builder.int(64, size - 1));
    if !rest.is_zero() {
        store_each(builder.byte_offset(target, builder.sub(length, rest)), rest, byte);
    }
}
