//! Compares `own + shared` with a shared length in 32 bits, as `own < length - shared`.
//!
//! A global id can pass 2^32, but only by the part that its whole group shares. So can an index that has just taken a
//! step. The difference is computed once for all lanes, and with no 64-bit comparison of its own.

use super::{range::Range, shared::is_shared};
use crate::ir::{Builder, IntPredicate, Opcode, Value};

/// The largest 32-bit number stands for all larger ones, so `own` has to stay below it.
const OWN: Range = Range::new(0, u32::MAX as i128 - 1);
const NOT_NEGATIVE: Range = Range::all_unsigned(63);
const MOST_TERMS: usize = 4;

pub struct Shifted<'ir> {
    pub own: Value<'ir>,
    terms: Vec<Value<'ir>>,
    predicate: IntPredicate,
    length: Value<'ir>,
}

impl<'ir> Shifted<'ir> {
    /// `range_at` gives a value's bounds, as a signed number, where `test` runs.
    pub fn of(test: Value<'ir>, range_at: impl Fn(Value<'ir>) -> Range) -> Option<Self> {
        let sum = (0..2).find(|&side| is_shared(test.operand(1 - side)) && !is_shared(test.operand(side)))?;
        let predicate = if sum == 0 { test.int_predicate() } else { test.int_predicate().swapped() };
        let (mut own, mut terms) = (test.operand(sum), Vec::new());
        let is_plain = |value| range_at(value).is_within(NOT_NEGATIVE);
        (!predicate.is_signed() && is_plain(own)).then_some(())?;
        while !range_at(own).is_within(OWN) {
            (own.is(Opcode::Add) && own.operands().all(is_plain) && terms.len() < MOST_TERMS).then_some(())?;
            let term = own.operands().position(is_shared)?;
            terms.push(own.operand(term));
            own = own.operand(1 - term);
        }
        Some(Self { own, terms, predicate, length: test.operand(1 - sum) })
    }

    /// `own` is the low half of the field of that name.
    pub fn build(&self, builder: &Builder<'ir>, own: Value<'ir>) -> Value<'ir> {
        use IntPredicate::*;
        let word = own.ty();
        let half = |value, by| builder.resize(builder.lshr(value, builder.int(64, by)), word, false);
        let least = |left, right| builder.call_intrinsic("llvm.umin", &[word], &[left, right]);
        let difference = self.terms.iter().fold(self.length, |rest, &term| builder.sub(rest, term));
        let upper = half(difference, 32);
        // IGC makes a 64-bit comparison again of the plainer ways to write this, and of an `and` below.
        let is_large = builder.lshr(builder.add(least(upper, word.constant(2)), word.constant(1)), word.constant(1));
        let saturated = builder.or(half(difference, 0), builder.negate(is_large));
        let (room, predicate) = match self.predicate {
            Eq | Ne => return builder.compare(self.predicate, own, saturated),
            Ult | Uge => (saturated, self.predicate),
            _ => {
                let below_top = least(saturated, word.constant(OWN.most));
                (builder.add(below_top, word.constant(1)), if self.predicate == Ule { Ult } else { Uge })
            }
        };
        // The terms add up to less than 2^63, so a length that has its top bit set is above them.
        let is_above = builder.or(builder.not(upper), half(self.length, 32));
        builder.compare(predicate, own, least(room, builder.binary(Opcode::AShr, is_above, word.constant(31))))
    }
}
