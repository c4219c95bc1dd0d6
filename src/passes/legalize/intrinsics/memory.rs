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

/// IGC turns a short copy of an odd size into an integer such as `i24`, on which it can crash. One that is shorter
/// than this becomes such an integer here, to be split.
const LEAST_WHOLE_COPY: u64 = 32;
/// A fill of more words than this is a loop.
const MOST_UNROLLED: u64 = 64;

pub fn mend<'ir>(operation: Operation, name: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    let &[target, source, length, volatile] = &call.arguments()[..] else { return None };
    if length.is_zero() || source.is_undefined() {
        return Some(call);
    }
    let [to, from] = [0, 1].map(|index| call.int_attribute(Slot::Parameter(index), "align").unwrap_or(1));
    if let Some(length @ ..LEAST_WHOLE_COPY) =
        length.as_unsigned().filter(|length| operation == Operation::Copy && length % 4 != 0)
    {
        let builder = Builder::before(call);
        let bytes =
            builder.load(builder.context().int(8 * length as u32), source).aligned(from).volatile(!volatile.is_zero());
        builder.store(bytes, target).aligned(to).volatile(!volatile.is_zero());
        return Some(call);
    }
    if name == "memcpy" && matches!(length.ty().int_bits(), Some(32 | 64)) {
        // The back end claims the target's alignment for the source too.
        if to > from {
            call.set_int_attribute(Slot::Parameter(0), "align", from);
        }
        return None;
    }
    let builder = &Builder::before(call);
    let length = builder.resize(length, builder.context().int(64), false);
    match operation {
        Operation::Copy => builder.copy_bytes((target, to.min(from)), (source, from), length).set_operand(3, volatile),
        // The back end would copy from a table of as many bytes, which lacks the alignment that it claims.
        Operation::Set => fill(builder, (target, to), source, length, !volatile.is_zero()),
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
        let store = |index| {
            builder.store(value, builder.gep(value.ty(), start, &[index])).volatile(volatile);
        };
        match count.as_unsigned() {
            Some(count @ ..=MOST_UNROLLED) => (0..count).for_each(|index| store(builder.int(64, index))),
            _ => builder.for_each_index(count, store),
        }
    };
    let size = alignment.min(4);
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
