//! Shifts, fields and permutations of bits. Amounts and positions are `i32`, and may exceed the width.

use crate::{dialect::gpu::Call, rebuild::term::Term};

pub fn shift_left<'a>(value: Term<'a>, amount: Term<'a>) -> Term<'a> {
    let width = value.width();
    (value << (amount & (width - 1)).resize(width, false)).unless(!amount.below(width), 0)
}

pub fn shift_right<'a>(value: Term<'a>, amount: Term<'a>, signed: bool) -> Term<'a> {
    let width = value.width();
    let shifted = value.shift_right(amount.min(width - 1, false).resize(width, false), signed);
    if signed { shifted } else { shifted.unless(!amount.below(width), 0) }
}

/// Shifts two words as one, and gives the word that bits enter. The amount wraps, unless the name says `clamp`.
pub fn funnel<'a>(call: &Call<'a>, to_left: bool, [high, low, amount]: [Term<'a>; 3]) -> Term<'a> {
    let shifted = high.apply(if to_left { "fshl" } else { "fshr" }, &[low, amount]);
    if call.has("clamp") {
        shifted.unless(!amount.below(high.width()), if to_left { low } else { high })
    } else {
        shifted
    }
}

/// The low `length` bits, extended.
pub fn extend<'a>(value: Term<'a>, length: Term<'a>, signed: bool) -> Term<'a> {
    let spare = length.like(value.width()) - length.min(value.width(), false);
    shift_right(shift_left(value, spare), spare, signed)
}

pub fn extract<'a>(value: Term<'a>, start: Term<'a>, length: Term<'a>, signed: bool) -> Term<'a> {
    extend(shift_right(value, start, signed), length, signed)
}

/// `length` ones from bit `start` on, in the type of `model`.
pub fn mask<'a>(model: Term<'a>, start: Term<'a>, length: Term<'a>) -> Term<'a> {
    shift_left(!shift_left(model.like(-1), length), start)
}

pub fn insert<'a>(field: Term<'a>, into: Term<'a>, start: Term<'a>, length: Term<'a>) -> Term<'a> {
    let mask = mask(into, start, length);
    (shift_left(field, start) & mask) | (into & !mask)
}

/// A position or a length, of which only five bits count if the name says `wrap`.
pub fn wrapped<'a>(call: &Call<'a>, index: usize) -> Term<'a> {
    if call.has("wrap") { call[index] & 31 } else { call[index] }
}

/// The position of the highest bit that is not a sign, or its distance from the top; -1 if there is none.
pub fn highest<'a>(value: Term<'a>, signed: bool, from_top: Term<'a>) -> Term<'a> {
    let value = if signed { value ^ value.shift_right(value.width() - 1, true) } else { value };
    let zeros = value.leading_zeros();
    (zeros.like(value.width() - 1) - zeros).unless(from_top, zeros).unless(value.eq(0), -1)
}

/// Counts from 1, and gives 0 for no bit.
pub fn lowest(value: Term<'_>) -> Term<'_> {
    (value.trailing_zeros() + 1).unless(value.eq(0), 0)
}

/// The position of the n-th set bit from a start, downwards for a negative n; -1 if there is none.
pub fn nth_set<'a>(call: &Call<'a>) -> Term<'a> {
    let (is_down, start) = (call[2].lt(0), call[1] & 31);
    let word = call[0].unless(is_down, call[0].apply("bitreverse", &[]));
    let word = word & (word.like(-1) << start.unless(is_down, start ^ 31));
    let wanted = call[2].unless(is_down, -call[2]);
    // The greatest position that has fewer set bits below it.
    let position = [16, 8, 4, 2, 1].into_iter().fold(call.int(0), |position, step| {
        let further = position + step;
        position.unless((word & ((call.int(1) << further) - 1)).count_ones().below(wanted), further)
    });
    let found = position.unless(is_down, position ^ 31).unless(word.count_ones().below(wanted), -1);
    found.unless(wanted.eq(0), start.unless(!call[0].bit(start), -1))
}

/// Any function of three bits. The fourth argument is its truth table, in which the first counts four.
pub fn by_truth_table<'a>(call: &Call<'a>) -> Term<'a> {
    let Some(mut table) = call[3].value.as_unsigned() else {
        return call.refuse("with a truth table that is no constant", "pass a constant");
    };
    // Each set bit now becomes one product in a sum modulo 2.
    for (half, shift) in [(0x55, 1), (0x33, 2), (0x0f, 4)] {
        table ^= (table & half) << shift;
    }
    let product = |inputs: usize| {
        let factors = (0..3).filter(|index| inputs >> (2 - index) & 1 == 1).map(|index| call[index]);
        factors.reduce(|all, factor| all & factor).unwrap_or(call[0].like(-1))
    };
    (0..8).filter(|inputs| table >> inputs & 1 == 1).map(product).reduce(|sum, it| sum ^ it).unwrap_or(call[0].like(0))
}

/// One of the eight bytes of two words, by the low three bits of `index`.
fn byte<'a>(low: Term<'a>, high: Term<'a>, index: Term<'a>) -> Term<'a> {
    (low.unless(index.bit(2), high) >> ((index & 3) << 3)) & 0xff
}

fn from_bytes<'a>(byte: impl Fn(u32) -> Term<'a>) -> Term<'a> {
    (1..4).fold(byte(0), |word, index| word | (byte(index) << (8 * index)))
}

/// Four bits of `selector` choose each byte. With the highest of them, it is filled with its sign.
pub fn permute<'a>(low: Term<'a>, high: Term<'a>, selector: Term<'a>) -> Term<'a> {
    from_bytes(|index| {
        let chosen = byte(low, high, selector >> (4 * index));
        chosen.unless(selector.bit(4 * index + 3), (chosen >> 7) * 0xff)
    })
}

/// As [`permute`], unless the name has a mode. Two bits of `selector` then choose among the mode's four.
pub fn permute_in_mode<'a>(call: &Call<'a>, low: Term<'a>, high: Term<'a>, selector: Term<'a>) -> Term<'a> {
    const MODES: [(&str, [u32; 4]); 6] = [
        ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
        ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
        ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
        ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
        ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
        ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
    ];
    let chosen = |[first, second, third, fourth]: [u32; 4]| {
        let of_two = |even, odd| call.int(even).unless(selector.bit(0), odd);
        of_two(first, second).unless(selector.bit(1), of_two(third, fourth))
    };
    permute(low, high, call.choose(&MODES).map_or(selector, chosen))
}

/// AMD's form: a byte of the third argument chooses each byte, a sign of a half word, 0x00 or 0xff.
pub fn permute_by_bytes<'a>(call: &Call<'a>) -> Term<'a> {
    from_bytes(|index| {
        let choice = (call[2] >> (8 * index)) & 0xff;
        let sign = (byte(call[1], call[0], (choice << 1) | 1) >> 7) * 0xff;
        let beyond = sign.unless(choice.eq(12), 0).unless(choice.gt(12), 0xff);
        beyond.unless(choice.lt(8), byte(call[1], call[0], choice))
    })
}
