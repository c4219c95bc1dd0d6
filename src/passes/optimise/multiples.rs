//! Folds the low bits of a number that is a multiple of a power of two on every way to its use.
//!
//! LLVM looks only one step behind a phi. So it keeps the code for a partly filled block in a hash function whose
//! length has only grown by whole blocks, which can be most of a kernel.

use crate::ir::{Function, Map, Opcode, Value};

pub fn fold_remainders<'ir>(function: Function<'ir>) {
    let mut instructions = function.instructions();
    instructions.retain(|instruction| instruction.ty().int_bits().is_some_and(|bits| bits <= 64));
    let mask_of = |it: Value<'ir>| it.is(Opcode::And).then(|| it.operand(1).as_unsigned()).flatten();
    if !instructions.iter().any(|&it| mask_of(it).is_some()) {
        return;
    }
    // The number of low bits that are zero. It starts at all of them, and falls until it holds.
    let mut zeros: Map<_, _> = instructions.iter().map(|&instruction| (instruction, u64::BITS)).collect();
    let mut pending: Vec<_> = instructions.iter().copied().rev().collect();
    while let Some(instruction) = pending.pop() {
        let of = |value: Value<'ir>| {
            zeros.get(&value).copied().or(value.as_unsigned().map(u64::trailing_zeros)).unwrap_or(0)
        };
        let count = match instruction.opcode() {
            Some(Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::Xor | Opcode::Phi) => {
                instruction.operands().map(of).min()
            }
            Some(Opcode::ZExt | Opcode::SExt | Opcode::Trunc | Opcode::And) => instruction.operands().map(of).max(),
            Some(Opcode::Select) => instruction.operands().skip(1).map(of).min(),
            Some(Opcode::Mul) => Some(instruction.operands().map(of).sum()),
            Some(Opcode::Shl) => Some(
                of(instruction.operand(0)) + instruction.operand(1).as_unsigned().map_or(0, |by| by.min(64) as u32),
            ),
            _ => None,
        };
        if count.unwrap_or(0) < zeros[&instruction] {
            zeros.insert(instruction, count.unwrap_or(0));
            pending.extend(instruction.uses().into_iter().map(|slot| slot.user).filter(|it| zeros.contains_key(it)));
        }
    }
    let is_zero = |&it: &Value<'ir>| {
        mask_of(it)
            .zip(zeros.get(&it.operands().next().unwrap_or(it)))
            .is_some_and(|(mask, &count)| u64::BITS - mask.leading_zeros() <= count)
    };
    instructions.retain(is_zero);
    instructions.into_iter().for_each(|remainder| remainder.replace_with(remainder.ty().zero()));
}
