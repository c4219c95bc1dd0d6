//! What each atomic leaves in memory.

use super::{
    float,
    rounding::{Rounding, narrow, widen},
};
use crate::visa::{AtomicOp, Type};

/// All values have `bytes` bytes, and are extended with zeros.
pub fn apply(op: AtomicOp, bytes: usize, old: u64, [first, second]: [u64; 2]) -> u64 {
    let (signed, real) = match bytes {
        2 => (Type::I16, Type::Half),
        4 => (Type::I32, Type::Float),
        _ => (Type::I64, Type::Double),
    };
    let as_signed = |value: &u64| signed.extend(*value) as i64;
    let on_floats = |operation: fn(f64, f64) -> f64| {
        narrow(operation(widen(old, real), widen(first, real)), real, Rounding::NearestEven)
    };
    match op {
        AtomicOp::Load => old,
        AtomicOp::Exchange => first,
        AtomicOp::CompareExchange if old == first => second,
        AtomicOp::FloatCompareExchange if widen(old, real) == widen(first, real) => second,
        AtomicOp::CompareExchange | AtomicOp::FloatCompareExchange => old,
        AtomicOp::Increment => old.wrapping_add(1),
        AtomicOp::Decrement => old.wrapping_sub(1),
        AtomicOp::Add => old.wrapping_add(first),
        AtomicOp::Subtract => old.wrapping_sub(first),
        AtomicOp::SignedMin => std::cmp::min_by_key(old, first, as_signed),
        AtomicOp::SignedMax => std::cmp::max_by_key(old, first, as_signed),
        AtomicOp::UnsignedMin => old.min(first),
        AtomicOp::UnsignedMax => old.max(first),
        AtomicOp::And => old & first,
        AtomicOp::Or => old | first,
        AtomicOp::Xor => old ^ first,
        AtomicOp::FloatAdd => on_floats(|a, b| a + b),
        AtomicOp::FloatSubtract => on_floats(|a, b| a - b),
        AtomicOp::FloatMin => on_floats(float::min),
        AtomicOp::FloatMax => on_floats(float::max),
    }
}
