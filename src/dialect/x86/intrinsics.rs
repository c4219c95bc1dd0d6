//! The intrinsics of SSE and SSE2 as plain IR. Front ends write most of those instruction sets as plain IR themselves.
//!
//! Rounding is to nearest, as it is until a program sets MXCSR, which stays an error.

use crate::{
    dialect::gpu::Call,
    ir::{FloatPredicate, Opcode, Ordering, Value},
    rebuild::term::Term,
    target::builtins::expand,
};

const PREFIX: &str = "llvm.x86.";

/// Some names, as patterns, and what they build. LLVM's verifier has checked the types. `None` refuses the arguments.
pub type Row = (&'static str, for<'a> fn(&Call<'a>) -> Option<Term<'a>>);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    // Unlike `fmin`, these give their second operand for a NaN and for two zeros.
    ("sse.min.{ps,ss} sse2.min.{pd,sd}", |c| float_lanes(c, |a, b| b.unless(a.lt(b), a))),
    ("sse.max.{ps,ss} sse2.max.{pd,sd}", |c| float_lanes(c, |a, b| b.unless(a.gt(b), a))),
    ("sse.cmp.{ps,ss} sse2.cmp.{pd,sd}", compare),
    ("sse.{,u}comi{eq,neq,lt,le,gt,ge}.ss sse2.{,u}comi{eq,neq,lt,le,gt,ge}.sd", compare_first),
    ("sse.rcp.{ps,ss}", |c| float_lanes(c, |a, _| flushed(a.like(1.0) / flushed(a)))),
    ("sse.rsqrt.{ps,ss}", |c| float_lanes(c, |a, _| a.like(1.0) / flushed(a).apply("sqrt", &[]))),
    ("sse.cvt{,t}ss2si{,64} sse2.cvt{,t}sd2si{,64}", |c| Some(to_integer(c, c[0].member(0)))),
    ("sse2.cvt{,t}p{s,d}2dq", |c| vector(c, lanes(c[0]).map(|lane| to_integer(c, lane)))),
    ("sse2.cvtpd2ps", |c| vector(c, lanes(c[0]).map(|lane| lane.cast(Opcode::FpTrunc, c.result.element())))),
    ("sse2.cvtsd2ss", |c| with_first(c, c[1].member(0).cast(Opcode::FpTrunc, c.result.element()))),
    ("sse.movmsk.ps sse2.movmsk.pd sse2.pmovmskb.128", |c| Some(sign_bits(c[0]))),
    ("sse2.pack{ssdw,sswb,uswb}.128", pack),
    ("sse2.pavg.{b,w}", |c| vector(c, widened_pairs(c, false).map(|(a, b)| fit_lane(c, (a + b + 1) >> 1)))),
    ("sse2.pmulh{,u}.w", |c| vector(c, widened_pairs(c, c.has("pmulh")).map(|(a, b)| fit_lane(c, (a * b) >> 16)))),
    ("sse2.pmadd.wd", |c| sums(c, widened_pairs(c, true).map(|(a, b)| a * b).collect())),
    ("sse2.psad.bw", |c| sums(c, widened_pairs(c, false).map(|(a, b)| a.max(b, false) - a.min(b, false)).collect())),
    ("sse2.ps{ll,rl}{,i}.{w,d,q} sse2.psra{,i}.{w,d}", shift),
    ("sse2.maskmov.dqu", masked_store),
    ("{addcarry,subborrow}.{32,64}", with_carry),
    ("sse.sfence sse2.{l,m}fence", |c| Some(c.term(c.builder.fence(Ordering::SeqCst)))),
    ("sse2.clflush", |c| Some(c.nothing())),
];

pub fn find(symbol: &str) -> Option<&'static Row> {
    let name = symbol.strip_prefix(PREFIX)?;
    ROWS.iter().find(|row| expand(row.0).any(|own| own == name))
}

pub fn lanes(vector: Term<'_>) -> impl Iterator<Item = Term<'_>> {
    (0..vector.ty().member_count()).map(move |lane| vector.member(lane))
}

/// The result, with zeros after these lanes.
fn vector<'a>(c: &Call<'a>, lanes: impl Iterator<Item = Term<'a>>) -> Option<Term<'a>> {
    let mut lanes: Vec<Value<'a>> = lanes.map(|lane| lane.value).collect();
    lanes.resize(c.result.member_count() as usize, c.result.element().zero());
    Some(c.term(c.builder.assemble(c.result, &lanes)))
}

/// The first argument, with another first lane.
fn with_first<'a>(c: &Call<'a>, first: Term<'a>) -> Option<Term<'a>> {
    Some(c.term(c.builder.with_member(c[0].value, 0, first.value)))
}

/// An operation on every lane, or for `ss` and `sd` on the first. With one argument, it gets that twice.
fn float_lanes<'a>(c: &Call<'a>, operation: impl Fn(Term<'a>, Term<'a>) -> Term<'a>) -> Option<Term<'a>> {
    let second = *c.arguments.get(1).unwrap_or(&c[0]);
    let mut results = lanes(c[0]).zip(lanes(second)).map(|(a, b)| operation(a, b));
    if c.has("ss") || c.has("sd") { with_first(c, results.next()?) } else { vector(c, results) }
}

fn compare<'a>(c: &Call<'a>) -> Option<Term<'a>> {
    use FloatPredicate::*;
    // The others are AVX's.
    let predicate = *[Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord].get(c[2].value.as_unsigned()? as usize)?;
    float_lanes(c, |a, b| a.float_compare(predicate, b).resize(a.width(), true).reinterpret(a.ty()))
}

fn compare_first<'a>(c: &Call<'a>) -> Option<Term<'a>> {
    use FloatPredicate::*;
    let predicates = [("ieq", Oeq), ("neq", Une), ("ilt", Olt), ("ile", Ole), ("igt", Ogt), ("ige", Oge)];
    let &(_, predicate) = predicates.iter().find(|(ending, _)| c.words().any(|word| word.ends_with(ending)))?;
    Some(c.fit(c[0].member(0).float_compare(predicate, c[1].member(0))))
}

/// The approximate instructions have no denormals.
fn flushed(value: Term<'_>) -> Term<'_> {
    let bits = value.bits();
    bits.unless((bits & 0x7f80_0000).eq(0), bits & 0x8000_0000u32).reinterpret(value.ty())
}

/// A NaN, or a value out of range, gives the least integer.
fn to_integer<'a>(c: &Call<'a>, value: Term<'a>) -> Term<'a> {
    let integer = c.result.scalar();
    let bound = 2f64.powi(integer.int_bits().expect("an integer") as i32 - 1);
    let whole = if c.name.contains("cvtt") { value } else { value.apply("rint", &[]) };
    whole.like(-bound).unless(whole.abs().lt(bound), whole).cast(Opcode::FpToSi, integer)
}

/// As an `i32`, the first lane's lowest.
pub fn sign_bits(vector: Term<'_>) -> Term<'_> {
    let bits = lanes(vector).zip(0..).map(|(lane, index)| lane.has_sign().resize(32, false) << index);
    bits.reduce(|all, bit| all | bit).expect("a vector has lanes")
}

/// Cut to the width of the result's lanes.
fn fit_lane<'a>(c: &Call<'a>, lane: Term<'a>) -> Term<'a> {
    lane.with(c.builder.resize(lane.value, c.result.element(), false))
}

fn pack<'a>(c: &Call<'a>) -> Option<Term<'a>> {
    let half = 1i32 << (c.result.element().int_bits()? - 1);
    let (least, greatest) = if c.has("packuswb") { (0, 2 * half - 1) } else { (-half, half - 1) };
    vector(c, lanes(c[0]).chain(lanes(c[1])).map(|lane| fit_lane(c, lane.max(least, true).min(greatest, true))))
}

/// The lanes of both arguments, as `i32`s.
fn widened_pairs<'a>(c: &Call<'a>, signed: bool) -> impl Iterator<Item = (Term<'a>, Term<'a>)> {
    lanes(c[0]).zip(lanes(c[1])).map(move |(a, b)| (a.resize(32, signed), b.resize(32, signed)))
}

/// Each lane of the result adds up its share of `terms`.
fn sums<'a>(c: &Call<'a>, terms: Vec<Term<'a>>) -> Option<Term<'a>> {
    let shares = terms.chunks(terms.len() / c.result.member_count() as usize);
    vector(c, shares.map(|share| fit_lane(c, share[1..].iter().fold(share[0], |sum, &term| sum + term))))
}

/// The count is an `i32`, or the low 64 bits of a vector. Past the width, every bit is shifted out.
fn shift<'a>(c: &Call<'a>) -> Option<Term<'a>> {
    let as_words = || c[1].reinterpret(c.builder.context().int(64).vector(2)).member(0);
    let (count, width) = (if c[1].ty().lanes().is_some() { as_words() } else { c[1] }, c.result.element().int_bits()?);
    let (amount, is_beyond) = (fit_lane(c, count.min(width - 1, false)), !count.below(width));
    vector(
        c,
        lanes(c[0]).map(|lane| match () {
            () if c.name.contains("psra") => lane.shift_right(amount, true),
            () if c.name.contains("psrl") => (lane >> amount).unless(is_beyond, 0),
            () => (lane << amount).unless(is_beyond, 0),
        }),
    )
}

fn masked_store<'a>(c: &Call<'a>) -> Option<Term<'a>> {
    for (offset, (byte, mask)) in (0..).zip(lanes(c[0]).zip(lanes(c[1]))) {
        let address = c.builder.byte_offset(c[2].value, c.builder.int(64, offset));
        c.builder.if_then(mask.has_sign().value, || _ = c.builder.store(byte.value, address));
    }
    Some(c.nothing())
}

/// `{carry, result}` of a carry and two numbers.
fn with_carry<'a>(c: &Call<'a>) -> Option<Term<'a>> {
    let (carry, a, b) = (c[0].ne(0).resize(c[1].width(), false), c[1], c[2]);
    let (result, carried) = match c.has("addcarry") {
        true => (a + b + carry, (a + b).below(a) | (a + b + carry).below(carry)),
        false => (a - b - carry, a.below(b) | (a - b).below(carry)),
    };
    Some(c.term(c.builder.assemble(c.result, &[carried.resize(8, false).value, result.value])))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_row() {
        let rows = super::ROWS.iter().flat_map(|row| row.0.split_whitespace()).map(|pattern| format!("{pattern}\n"));
        crate::manual::expect_section("x86.md", "intrinsics", &format!("```text\n{}```\n", rows.collect::<String>()));
    }
}
