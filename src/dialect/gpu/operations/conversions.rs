//! Conversions between numbers, in the rounding mode that the name gives.

use super::rounding::Rounding;
use crate::{
    dialect::gpu::Call,
    ir::{Opcode, Type, TypeKind},
    rebuild::term::Term,
};

/// A scalar as the name of a builtin spells it.
pub fn mangled(ty: Type<'_>, signed: bool) -> &'static str {
    let [if_unsigned, if_signed] = match ty.kind() {
        TypeKind::Half => ["Dh"; 2],
        TypeKind::Float => ["f"; 2],
        TypeKind::Double => ["d"; 2],
        TypeKind::Int(8) => ["h", "c"],
        TypeKind::Int(16) => ["t", "s"],
        TypeKind::Int(32) => ["j", "i"],
        _ => ["m", "l"],
    };
    if signed { if_signed } else { if_unsigned }
}

/// A float that is a whole number.
pub fn to_whole<'a>(call: &Call<'a>, value: Term<'a>) -> Term<'a> {
    let function = match Rounding::of(call) {
        Rounding::TowardZero => "trunc",
        Rounding::Down => "floor",
        Rounding::Up => "ceil",
        Rounding::Nearest | Rounding::Odd => "rint",
    };
    value.apply(function, &[])
}

/// Saturates. A NaN gives 0, but only the top bit where either type has 64 bits, as in PTX.
pub fn whole_to_integer<'a>(call: &Call<'a>, whole: Term<'a>, signed: bool) -> Term<'a> {
    let integer = whole.apply_giving(call.result, if signed { "fptosi.sat" } else { "fptoui.sat" }, &[]);
    match whole.width().max(integer.width()) {
        64 => integer.unless(whole.is_nan(), 1i128 << (integer.width() - 1)),
        _ => integer,
    }
}

pub fn to_integer<'a>(call: &Call<'a>, signed: bool) -> Term<'a> {
    whole_to_integer(call, to_whole(call, call[0]), signed)
}

/// From another float, or from an integer of this sign.
pub fn to_float<'a>(call: &Call<'a>, value: Term<'a>, signed: bool, to: Type<'a>) -> Term<'a> {
    let (single, rounding) = (call.builder.context().float(), Rounding::of(call));
    if value.ty() == to {
        return value;
    }
    if value.is_float() && value.width() == 16 {
        return to_float(call, value.cast(Opcode::FpExt, single), signed, to);
    }
    let opcode = match value.ty().float_bits() {
        None if signed => Opcode::SiToFp,
        None => Opcode::UiToFp,
        bits if bits < to.float_bits() => Opcode::FpExt,
        _ => Opcode::FpTrunc,
    };
    let is_exact = Some(value.width()) < to.float_bits();
    if rounding == Rounding::Nearest || (is_exact && to.kind() != TypeKind::BFloat) {
        return value.cast(opcode, to);
    }
    let name = match to.kind() {
        TypeKind::Half => "half",
        TypeKind::Float => "float",
        TypeKind::Double => "double",
        // Two roundings in the same direction give what one does.
        _ => {
            let value = to_float(call, value, signed, single);
            let nearest = value.cast(Opcode::FpTrunc, to);
            return rounding.correct(nearest, value.is_finite(), value - nearest.cast(Opcode::FpExt, single));
        }
    };
    let mode = match rounding {
        Rounding::Down => "rtn",
        Rounding::Up => "rtp",
        _ => "rtz",
    };
    let name = format!("convert_{name}_{mode}");
    let symbol = format!("_Z{}{name}{}", name.len(), mangled(value.ty(), signed));
    call.term(call.builder.call_builtin(&symbol, to, &[value.value], &["willreturn", "memory"]))
}

/// Converts two floats to the lanes of the result.
pub fn to_pair<'a>(call: &Call<'a>, low: Term<'a>, high: Term<'a>) -> Term<'a> {
    let lanes = [low, high].map(|lane| to_float(call, lane, true, call.result.element()).value);
    call.term(call.builder.assemble(call.result, &lanes))
}

/// The bits of a `half`.
pub fn to_half_bits<'a>(call: &Call<'a>) -> Term<'a> {
    to_float(call, call[0], true, call.builder.context().half()).bits()
}

pub fn double_of_words<'a>(low: Term<'a>, high: Term<'a>) -> Term<'a> {
    ((high.resize(64, false) << 32) | low.resize(64, false)).reinterpret(low.builder.context().double())
}
