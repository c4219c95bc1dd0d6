//! Integer arithmetic.

use crate::{dialect::gpu::Call, ir::Opcode, rebuild::term::Term};

/// The whole product, in twice the width.
pub fn wide_product<'a>(left: Term<'a>, right: Term<'a>, signed: bool) -> Term<'a> {
    left.resize(2 * left.width(), signed) * right.resize(2 * left.width(), signed)
}

pub fn high_product<'a>(left: Term<'a>, right: Term<'a>, signed: bool) -> Term<'a> {
    (wide_product(left, right, signed) >> left.width()).resize(left.width(), false)
}

/// The product of the low 24 bits of each, from bit `start` on.
pub fn product_24<'a>(call: &Call<'a>, signed: bool, start: u32) -> Term<'a> {
    let [left, right] = [call[0], call[1]].map(|factor| (factor << 8).shift_right(8, signed));
    match start {
        0 if call.result == left.ty() => left * right,
        _ => call.fit(wide_product(left, right, signed).shift_right(start, signed)),
    }
}

/// No operands trap on a GPU. What has no quotient gives an unspecified number.
pub fn divide<'a>(call: &Call<'a>, opcode: Opcode) -> Term<'a> {
    let is_signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
    let overflows = call[0].eq(1i128 << (call[0].width() - 1)) & call[1].eq(-1) & call.truth(is_signed);
    call[0].binary(opcode, call[1].unless(call[1].eq(0) | overflows, 1))
}

pub fn absolute(value: Term<'_>) -> Term<'_> {
    value.unless(value.lt(0), -value)
}

pub fn distance<'a>(left: Term<'a>, right: Term<'a>, signed: bool) -> Term<'a> {
    left.max(right, signed) - left.min(right, signed)
}

/// Half the sum, with no overflow.
pub fn mean<'a>(call: &Call<'a>, signed: bool, rounds_up: bool) -> Term<'a> {
    let half_difference = (call[0] ^ call[1]).shift_right(1, signed);
    if rounds_up { (call[0] | call[1]) - half_difference } else { (call[0] & call[1]) + half_difference }
}

/// The parts of a word, from the lowest, each extended to a word.
fn parts(word: Term<'_>, bits: u32, signed: bool) -> impl Iterator<Item = Term<'_>> {
    (0..32 / bits).map(move |index| (word << (32 - bits * (index + 1))).shift_right(32 - bits, signed))
}

/// `start` plus the products of the pairs. If `clamped` gives a sign, the sum saturates as an integer of that sign.
fn dot<'a>(
    left: impl Iterator<Item = Term<'a>>,
    right: impl Iterator<Item = Term<'a>>,
    start: Term<'a>,
    clamped: Option<bool>,
) -> Term<'a> {
    let Some(signed) = clamped else { return left.zip(right).fold(start, |sum, (left, right)| sum + left * right) };
    let sum =
        left.zip(right).fold(start.resize(64, signed), |sum, (left, right)| sum + wide_product(left, right, signed));
    clamp(sum, true, 32, signed)
}

/// The nearest integer of `bits` bits and the sign `to_signed`.
pub fn clamp(value: Term<'_>, from_signed: bool, bits: u32, to_signed: bool) -> Term<'_> {
    let greatest = |bits: u32, signed: bool| (1i128 << (bits - u32::from(signed))) - 1;
    let mut value = value;
    if from_signed && (!to_signed || bits < value.width()) {
        value = value.max(if to_signed { -1i128 << (bits - 1) } else { 0 }, true);
    }
    if greatest(bits, to_signed) < greatest(value.width(), from_signed) {
        value = value.min(greatest(bits, to_signed), from_signed);
    }
    value.resize(bits, from_signed)
}

/// Adds or subtracts with the flag at the address that is the last argument. A name that ends its first word in `c`
/// reads the flag, and one with `cc` writes it.
pub fn with_carry<'a>(call: &Call<'a>, left: Term<'a>, right: Term<'a>) -> Term<'a> {
    let (slot, flag) = (call[call.arguments.len() - 1].value, call.builder.context().int(1));
    let first = call.words().next().unwrap_or_default();
    let step = |left: Term<'a>, right: Term<'a>| match first.starts_with("sub") {
        true => (left - right, left.below(right)),
        false => {
            let sum = left + right;
            (sum, sum.below(left))
        }
    };
    let (mut result, mut carries) = step(left, right);
    if first.ends_with('c') {
        let (last, carries_again) = step(result, call.term(call.builder.load(flag, slot)).resize(left.width(), false));
        (result, carries) = (last, carries | carries_again);
    }
    if call.has("cc") {
        call.builder.store(carries.value, slot);
    }
    result
}

/// The four bytes of the first two arguments, each with its sign.
pub fn dot_of_bytes<'a>(call: &Call<'a>, signs: [bool; 2], start: Term<'a>) -> Term<'a> {
    dot(parts(call[0], 8, signs[0]), parts(call[1], 8, signs[1]), start, None)
}

/// The two halves of the first argument, and two bytes of the second.
pub fn dot_of_halves<'a>(call: &Call<'a>, signs: [bool; 2], takes_high: Term<'a>, start: Term<'a>) -> Term<'a> {
    dot(parts(call[0], 16, signs[0]), parts(call[1].unless(takes_high, call[1] >> 16), 8, signs[1]), start, None)
}

/// AMD's form, on the parts of two words or of two vectors: `operands` are those, the start, and whether to saturate.
pub fn dot_with_clamp<'a>(call: &Call<'a>, signs: [bool; 2], operands: [Term<'a>; 4]) -> Term<'a> {
    let [left, right, start, clamps] = operands;
    if left.ty().primitive_bits() != Some(32) {
        return call.refuse("on anything but 32 bits", "pass the packed numbers in an `int`");
    }
    let bits = if call.name.ends_with('2') {
        16
    } else if call.name.ends_with('4') {
        8
    } else {
        4
    };
    let sum = |clamped| dot(parts(left.bits(), bits, signs[0]), parts(right.bits(), bits, signs[1]), start, clamped);
    let signed = !call.words().any(|word| word.starts_with("udot"));
    match clamps.value.as_unsigned() {
        Some(0) => sum(None),
        _ => sum(None).unless(clamps, sum(Some(signed))),
    }
}

/// The third argument plus the distances between the parts of the first two arguments.
pub fn sum_of_distances<'a>(call: &Call<'a>, bits: u32) -> Term<'a> {
    let pairs = parts(call[0], bits, false).zip(parts(call[1], bits, false));
    pairs.fold(call[2], |sum, (left, right)| sum + distance(left, right, false))
}
