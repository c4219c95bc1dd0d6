//! `memcpy` and `memset` in the forms that SPIR-V lacks: it has only a plain copy.

use crate::{
    ir::{Builder, Slot, Value},
    rebuild::memory::fill,
};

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

pub fn mend<'ir>(operation: Operation, name: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    let &[target, source, length, volatile] = &call.arguments()[..] else { return None };
    if length.is_zero() || source.is_undefined() {
        return Some(call);
    }
    let [to, from] = [0, 1].map(|index| call.int_attribute(Slot::Parameter(index), "align").unwrap_or(1));
    if name == "memcpy" && matches!(length.ty().int_bits(), Some(32 | 64)) {
        return None;
    }
    let builder = &Builder::before(call);
    let length = builder.resize(length, builder.context().int(64), false);
    match operation {
        Operation::Copy => builder.copy_bytes((target, to), (source, from), length).set_operand(3, volatile),
        Operation::Set => fill(builder, (target, to), source, length, !volatile.is_zero()),
    }
    Some(call)
}
