//! Counting and permuting the bits of an integer of any width.

use super::width;
use crate::{
    ir::{Builder, IntPredicate, Opcode, Value},
    target::legal::is_machine_width,
};

pub fn is_negative<'ir>(builder: &Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    builder.compare(IntPredicate::Slt, value, value.ty().zero())
}

/// The value as machine integers, the least significant first, with zeros above it.
fn words<'ir>(builder: &Builder<'ir>, value: Value<'ir>) -> Vec<Value<'ir>> {
    let bits = width(value);
    let word =
        builder.context().int(if is_machine_width(bits) { bits } else { bits.next_power_of_two().clamp(32, 64) });
    let shifted = |at: u32| if at == 0 { value } else { builder.lshr(value, value.ty().constant(64 * at)) };
    (0..bits.div_ceil(64)).map(|at| builder.resize(shifted(at), word, false)).collect()
}

/// Counts zeros from one end of the words. The last is the nearest to that end.
fn zeros<'ir>(builder: &Builder<'ir>, intrinsic: &str, words: &[Value<'ir>]) -> Value<'ir> {
    let count = |word: Value<'ir>| {
        let count = builder.call_intrinsic(intrinsic, &[word.ty()], &[word, builder.int(1, 0)]);
        builder.resize(count, builder.context().int(32), false)
    };
    words[1..].iter().fold(count(words[0]), |further, &word| {
        builder.select(builder.is_zero(word), builder.add(further, builder.int(32, 64)), count(word))
    })
}

/// As an `i32`; the width for zero.
pub fn leading_zeros<'ir>(builder: &Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    let words = words(builder, value);
    let (count, spare) = (zeros(builder, "llvm.ctlz", &words), width(words[0]) * words.len() as u32 - width(value));
    if spare == 0 { count } else { builder.sub(count, builder.int(32, spare)) }
}

/// As an `i32`; the width for zero.
pub fn trailing_zeros<'ir>(builder: &Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    let mut words = words(builder, value);
    words.reverse();
    let count = zeros(builder, "llvm.cttz", &words);
    builder.call_intrinsic("llvm.umin", &[count.ty()], &[count, builder.int(32, width(value))])
}

/// As an `i32`.
pub fn ones<'ir>(builder: &Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    let count = |word: Value<'ir>| {
        builder.resize(builder.call_intrinsic("llvm.ctpop", &[word.ty()], &[word]), builder.context().int(32), false)
    };
    words(builder, value).into_iter().map(count).reduce(|sum, count| builder.add(sum, count)).expect("a word")
}

/// Reverses the order of the groups of `group` bits: 8 for `bswap`, 1 for `bitreverse`.
pub fn reverse<'ir>(builder: &Builder<'ir>, value: Value<'ir>, group: u32) -> Value<'ir> {
    let words = words(builder, value);
    let padded_bits = width(words[0]) * words.len() as u32;
    let padded = builder.context().int(padded_bits);
    let reversed = words.into_iter().map(|word| builder.resize(reverse_word(builder, word, group), padded, false));
    let all = reversed.reduce(|high, low| builder.or(builder.shl(high, padded.constant(64)), low)).expect("a word");
    let spare = padded_bits - width(value);
    builder.resize(if spare == 0 { all } else { builder.lshr(all, padded.constant(spare)) }, value.ty(), false)
}

/// Swaps neighbouring groups, then pairs of them, and so on.
fn reverse_word<'ir>(builder: &Builder<'ir>, word: Value<'ir>, group: u32) -> Value<'ir> {
    let ty = word.ty();
    (group.ilog2()..width(word).ilog2()).map(|power| 1u32 << power).fold(word, |word, size| {
        let (low_groups, size) = (ty.constant(u64::MAX / ((1 << size) + 1)), ty.constant(size));
        builder.or(builder.shl(builder.and(word, low_groups), size), builder.and(builder.lshr(word, size), low_groups))
    })
}

/// `fshl` or `fshr`. No shift is by the whole width.
pub fn funnel_shift<'ir>(builder: &Builder<'ir>, leftwards: bool, [high, low, amount]: [Value<'ir>; 3]) -> Value<'ir> {
    let (ty, bits) = (high.ty(), width(high));
    let (kept, entering) = if leftwards { (high, low) } else { (low, high) };
    let (onward, back) = if leftwards { (Opcode::Shl, Opcode::LShr) } else { (Opcode::LShr, Opcode::Shl) };
    let amount = match bits.is_power_of_two() {
        true => builder.and(amount, ty.constant(bits - 1)),
        false => builder.binary(Opcode::URem, amount, ty.constant(bits)),
    };
    if bits == 1 || amount.is_zero() {
        return kept;
    }
    let entering = if amount.is_constant() {
        builder.binary(back, entering, builder.sub(ty.constant(bits), amount))
    } else if high == low && bits.is_power_of_two() {
        // The form that IGC knows as a rotation.
        builder.binary(back, entering, builder.and(builder.negate(amount), ty.constant(bits - 1)))
    } else {
        builder.binary(back, builder.binary(back, entering, ty.constant(1)), builder.sub(ty.constant(bits - 1), amount))
    };
    builder.or(builder.binary(onward, kept, amount), entering)
}
