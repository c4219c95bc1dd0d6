//! Integer instructions. Sources arrive extended to 64 bits by their own types, and the result is cut to its type later.

use super::compute::{Values, truth};
use crate::visa::{Compute, IntegerOp, Relation, Type};

pub fn compare(values: &mut Values, compute: &Compute, relation: Relation) {
    // Only this type has values that do not fit an `i64`.
    let bias = if compute.sources.iter().any(|source| source.ty == Type::U64) { 0 } else { 1 << 63 };
    match relation {
        Relation::Equal => values.map(|[a, b]| truth(a == b)),
        Relation::NotEqual => values.map(|[a, b]| truth(a != b)),
        Relation::Less => values.map(|[a, b]| truth(a ^ bias < b ^ bias)),
        Relation::LessOrEqual => values.map(|[a, b]| truth(a ^ bias <= b ^ bias)),
        Relation::Greater => values.map(|[a, b]| truth(a ^ bias > b ^ bias)),
        Relation::GreaterOrEqual => values.map(|[a, b]| truth(a ^ bias >= b ^ bias)),
    }
}

pub fn execute(values: &mut Values, compute: &Compute, op: IntegerOp) {
    let source = |index: usize| compute.sources[index].ty;
    let (first, result) = (source(0), compute.result.ty);
    let last = source(compute.sources.len() - 1);
    let shift_mask = if first.bytes() == 8 || result.bytes() == 8 { 63 } else { 31 };
    let unused = 64 - first.bits();
    let low = |value: u64| value as u32;
    match op {
        IntegerOp::Add if compute.saturate => {
            return values.map(|[a, b]| clamp(exact(a, first) + exact(b, last), result));
        }
        IntegerOp::Multiply if compute.saturate => {
            return values.map(|[a, b]| clamp(exact(a, first).saturating_mul(exact(b, last)), result));
        }
        IntegerOp::Add => values.map(|[a, b]| a.wrapping_add(b)),
        IntegerOp::Add3 => values.map(|[a, b, c]| a.wrapping_add(b).wrapping_add(c)),
        IntegerOp::AddWithCarry => {
            values.map(|[a, b]| u64::from(low(a)) + u64::from(low(b)));
            values.derive_second(|sum| sum >> 32);
        }
        IntegerOp::SubtractWithBorrow => {
            values.map(|[a, b]| u64::from(low(a)).wrapping_sub(low(b).into()));
            values.derive_second(|difference| difference >> 63);
        }
        IntegerOp::AddToAddress => {
            values.map(|[address, offset]| address & !0xffff | address.wrapping_add(offset) & 0xffff)
        }
        IntegerOp::Average => values.map(|[a, b]| ((exact(a, first) + exact(b, last) + 1) >> 1) as u64),
        IntegerOp::Multiply => values.map(|[a, b]| a.wrapping_mul(b)),
        IntegerOp::MultiplyHigh => {
            values.map(|[a, b]| (exact(a, first).wrapping_mul(exact(b, last)) >> first.bits()) as u64)
        }
        IntegerOp::MultiplyAdd => values.map(|[a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
        IntegerOp::MultiplyAddWide => {
            values.map(|[a, b, c]| a.wrapping_mul(b).wrapping_add(c));
            values.derive_second(|wide| wide >> 32);
        }
        IntegerOp::DotProduct => {
            let byte = |word: u64, index: u32, ty: Type| {
                if ty.is_signed() { Type::I8 } else { Type::U8 }.extend(word >> (index * 8))
            };
            let product = |a, b, index| byte(a, index, source(1)).wrapping_mul(byte(b, index, source(2)));
            values.map(|[sum, a, b]| (0..4).fold(sum, |sum, index| sum.wrapping_add(product(a, b, index))));
        }
        // Dividing by zero does not trap, and what it gives is undefined in every source language.
        IntegerOp::Divide => values.map(|[a, b]| exact(a, first).checked_div(exact(b, last)).unwrap_or(-1) as u64),
        IntegerOp::Remainder => values.map(|[a, b]| exact(a, first).checked_rem(exact(b, last)).unwrap_or(-1) as u64),
        IntegerOp::Min => values.map(|[a, b]| if exact(a, first) < exact(b, last) { a } else { b }),
        IntegerOp::Max => values.map(|[a, b]| if exact(a, first) > exact(b, last) { a } else { b }),
        IntegerOp::And => values.map(|[a, b]| a & b),
        IntegerOp::Or => values.map(|[a, b]| a | b),
        IntegerOp::Xor => values.map(|[a, b]| a ^ b),
        IntegerOp::Not => values.map(|[a]| !a),
        IntegerOp::Boolean(table) => {
            let rows: [u64; 8] = std::array::from_fn(|row| truth(table >> row & 1 == 1));
            let choose = |by: u64, zero: u64, one: u64| zero ^ by & (zero ^ one);
            let half =
                |a, b, at: usize| choose(b, choose(a, rows[at], rows[at + 1]), choose(a, rows[at + 2], rows[at + 3]));
            values.map(|[a, b, c]| choose(c, half(a, b, 0), half(a, b, 4)));
        }
        IntegerOp::ShiftLeft => values.map(|[a, by]| a << (by & shift_mask)),
        // The opcode decides what is shifted in, and not the type: IGC writes `asr` on unsigned operands.
        IntegerOp::ShiftRight => values.map(|[a, by]| a << unused >> unused >> (by & shift_mask)),
        IntegerOp::ShiftRightSigned => {
            values.map(|[a, by]| ((a << unused) as i64 >> unused >> (by & shift_mask)) as u64)
        }
        IntegerOp::RotateLeft => values.map(|[a, by]| rotate_left(a, by, first)),
        IntegerOp::RotateRight => values.map(|[a, by]| rotate_left(a, by.wrapping_neg(), first)),
        IntegerOp::CountOnes => values.map(|[a]| (a << unused).count_ones().into()),
        IntegerOp::LeadingZeros => values.map(|[a]| low(a).leading_zeros().into()),
        IntegerOp::FirstBitFromHigh => values.map(|[a]| {
            let bits = if first.is_signed() && (a as i32) < 0 { !low(a) } else { low(a) };
            if bits == 0 { u64::MAX } else { bits.leading_zeros().into() }
        }),
        IntegerOp::FirstBitFromLow => {
            values.map(|[a]| if low(a) == 0 { u64::MAX } else { low(a).trailing_zeros().into() })
        }
        IntegerOp::ReverseBits => values.map(|[a]| low(a).reverse_bits().into()),
        IntegerOp::ExtractBits => values.map(|[width, offset, word]| {
            let (width, field) = (width & 31, (result.extend(word) as i64 >> (offset & 31)) as u64);
            let mask = (1 << width) - 1;
            let is_negative = result.is_signed() && field & (mask ^ mask >> 1) != 0;
            field & mask | truth(is_negative) & !mask
        }),
        IntegerOp::InsertBits => values.map(|[width, offset, field, word]| {
            let mask = ((1 << (width & 31)) - 1) << (offset & 31);
            field << (offset & 31) & mask | word & !mask
        }),
    }
    if compute.saturate {
        values.adjust(|value| clamp(exact(value, first), result));
    }
}

/// The number that a lane holds.
pub fn exact(value: u64, ty: Type) -> i128 {
    if ty == Type::U64 { value.into() } else { (value as i64).into() }
}

pub fn clamp(value: i128, ty: Type) -> u64 {
    let limit = 1 << (ty.bits() - u32::from(ty.is_signed()));
    value.clamp(if ty.is_signed() { -limit } else { 0 }, limit - 1) as u64
}

fn rotate_left(value: u64, by: u64, ty: Type) -> u64 {
    let (bits, unused) = (u64::from(ty.bits()), 64 - ty.bits());
    let value = value << unused >> unused;
    value << (by & (bits - 1)) | value >> (by.wrapping_neg() & (bits - 1))
}
