//! AMD's ways to move values between lanes, for a wave of 32. All are among the active lanes.

use super::warp::{active, ballot, by_words, combine, lane, read_lane, shuffle_word};
use crate::{
    dialect::gpu::Call,
    ir::{FloatPredicate, IntPredicate},
    rebuild::term::Term,
};

const NEEDS_CONSTANT: &str = "use `__shfl` with a lane that you compute";

pub fn read_first<'a>(call: &Call<'a>, value: Term<'a>) -> Term<'a> {
    let first = active(call).trailing_zeros();
    by_words(value, |word| shuffle_word(call, word, first))
}

/// Each lane sends its value to the lane at a byte address. Of several senders the last wins, and with none it is 0.
pub fn push<'a>(call: &Call<'a>) -> Term<'a> {
    let (own, target) = (lane(call), (call[0] >> 2) & 31);
    let agrees_in = |bit: u32| {
        let with_bit = ballot(call, None, target.bit(bit));
        (!with_bit).unless(own.bit(bit), with_bit)
    };
    let senders = (0..5).map(agrees_in).fold(active(call), |senders, agreeing| senders & agreeing);
    shuffle_word(call, call[1], (call.int(31) - senders.leading_zeros()) & 31).unless(senders.eq(0), 0)
}

/// A lane of the same four, which two bits of `pattern` choose for each.
fn in_quad<'a>(own: Term<'a>, pattern: u64) -> Term<'a> {
    (own & !3) | ((own.like(pattern) >> ((own & 3) << 1)) & 3)
}

pub fn swizzle<'a>(call: &Call<'a>) -> Term<'a> {
    let own = lane(call);
    let source = match call[1].value.as_unsigned() {
        Some(pattern @ ..0x8000) => ((own & (pattern & 31)) | (pattern >> 5 & 31)) ^ (pattern >> 10),
        Some(pattern @ 0x8000..0x8100) => in_quad(own, pattern & 0xff),
        _ => return call.refuse("in its modes that rotate or reverse bits", NEEDS_CONSTANT),
    };
    read_lane(call, None, call[0], source)
}

/// `controls` are the pattern, the rows and the banks that are written, and whether a missing source gives 0.
pub fn data_parallel<'a>(call: &Call<'a>, old: Term<'a>, value: Term<'a>, controls: &[Term<'a>]) -> Term<'a> {
    let own = lane(call);
    let (row, column) = (own & 16, own & 15);
    let column = match controls[0].value.as_unsigned() {
        Some(pattern @ ..=0xff) => in_quad(column, pattern),
        Some(pattern @ 0x101..=0x10f) => column + (pattern & 15),
        Some(pattern @ 0x111..=0x11f) => column - (pattern & 15),
        Some(pattern @ 0x121..=0x12f) => (column - (pattern & 15)) & 15,
        Some(0x140) => column ^ 15,
        Some(0x141) => column ^ 7,
        Some(pattern @ 0x150..=0x15f) => column.like(pattern & 15),
        Some(pattern @ 0x160..=0x16f) => column ^ (pattern & 15),
        _ => return call.refuse("with a pattern that a wave of 32 does not have", NEEDS_CONSTANT),
    };
    let source = row | (column & 15);
    let exists = column.below(16) & active(call).bit(source);
    let is_written = controls[1].bit(own >> 4) & controls[2].bit((own >> 2) & 3) & (exists | controls[3]);
    old.unless(is_written, by_words(value, |word| shuffle_word(call, word, source).unless(!exists, 0)))
}

/// A lane of the same eight, which three bits of the second argument choose for each.
pub fn in_eights<'a>(call: &Call<'a>) -> Term<'a> {
    let own = lane(call);
    read_lane(call, None, call[0], (own & !7) | ((call[1] >> ((own & 7) * 3)) & 7))
}

/// A lane of this row of 16 or of the other, which four bits of two words choose for each.
pub fn in_rows<'a>(call: &Call<'a>, other_row: bool) -> Term<'a> {
    if call[4].value.as_unsigned() != Some(0) {
        return call.refuse("where it reads lanes that are not active", "pass `false` for `fi`");
    }
    let own = lane(call);
    let column = (call[2].unless(own.bit(3), call[3]) >> ((own & 7) << 2)) & 15;
    let source = ((own & 16) ^ if other_row { 16 } else { 0 }) | column;
    call[0].unless(active(call).bit(source) | call[5], read_lane(call, None, call[1], source))
}

/// A ballot of a comparison, whose predicate has LLVM's number.
pub fn ballot_of_comparison<'a>(call: &Call<'a>) -> Term<'a> {
    let number = call[2].value.as_unsigned().unwrap_or(u64::MAX) as usize;
    let truth = if call[0].is_float() {
        use FloatPredicate::*;
        let all = [False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True];
        all.get(number).map(|&predicate| call[0].float_compare(predicate, call[1]))
    } else {
        use IntPredicate::*;
        let all = [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle];
        all.get(number.wrapping_sub(32))
            .filter(|_| call[0].ty().int_bits().is_some())
            .map(|&it| call[0].compare(it, call[1]))
    };
    match truth {
        Some(truth) => call.fit(ballot(call, None, truth)),
        None => call.refuse("with this predicate", "take the ballot of a plain comparison"),
    }
}

/// The operation that the name gives, as [`combine`] spells it.
fn operation(call: &Call<'_>) -> String {
    let operations = ["add", "fadd", "min", "umin", "fmin", "max", "umax", "fmax", "and", "or", "xor"];
    let word = call.words().find(|word| operations.contains(word)).expect("an operation");
    format!("{}{word}", if call.has("u32") || call.has("u64") { "u" } else { "" })
}

pub fn reduce<'a>(call: &Call<'a>) -> Term<'a> {
    combine(call, "reduce", &operation(call), call[0])
}

/// The second argument says whether a lane's own value counts.
pub fn scan<'a>(call: &Call<'a>) -> Term<'a> {
    let scan = |kind| combine(call, kind, &operation(call), call[0]);
    match call[1].value.as_unsigned() {
        Some(0) => scan("scan_exclusive"),
        Some(_) => scan("scan_inclusive"),
        None => scan("scan_exclusive").unless(call[1], scan("scan_inclusive")),
    }
}
