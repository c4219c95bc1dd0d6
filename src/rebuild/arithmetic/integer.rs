//! Integer intrinsics on scalars of any width.

use super::{
    bits::{self, is_negative},
    width,
};
use crate::ir::{Builder, IntPredicate, Opcode, Type, Value};

pub fn expand<'ir>(
    builder: &Builder<'ir>,
    name: &str,
    arguments: &[Value<'ir>],
    result: Type<'ir>,
) -> Option<Vec<Value<'ir>>> {
    let (value, signed) = (arguments[0], name.starts_with('s'));
    let (less, greater) =
        if signed { (IntPredicate::Slt, IntPredicate::Sgt) } else { (IntPredicate::Ult, IntPredicate::Ugt) };
    let test = |predicate| builder.compare(predicate, value, arguments[1]);
    let unsigned = |count| builder.resize(count, result, false);
    let checked = |opcode| with_overflow(builder, opcode, signed, value, arguments[1]);
    Some(vec![match name {
        "abs" => builder.select(is_negative(builder, value), builder.negate(value), value),
        "smin" | "umin" => builder.select(test(less), value, arguments[1]),
        "smax" | "umax" => builder.select(test(greater), value, arguments[1]),
        "scmp" | "ucmp" => builder.select(test(less), result.constant(-1), unsigned(test(greater))),
        "ctlz" => unsigned(bits::leading_zeros(builder, value)),
        "cttz" => unsigned(bits::trailing_zeros(builder, value)),
        "ctpop" => unsigned(bits::ones(builder, value)),
        "bswap" => bits::reverse(builder, value, 8),
        "bitreverse" => bits::reverse(builder, value, 1),
        "fshl" | "fshr" => bits::funnel_shift(builder, name == "fshl", arguments.try_into().ok()?),
        "sadd.with.overflow" | "uadd.with.overflow" => return Some(checked(Opcode::Add).to_vec()),
        "ssub.with.overflow" | "usub.with.overflow" => return Some(checked(Opcode::Sub).to_vec()),
        "smul.with.overflow" | "umul.with.overflow" => return Some(checked(Opcode::Mul).to_vec()),
        "sadd.sat" | "uadd.sat" => saturated(builder, Opcode::Add, signed, value, arguments[1]),
        "ssub.sat" | "usub.sat" => saturated(builder, Opcode::Sub, signed, value, arguments[1]),
        "sshl.sat" | "ushl.sat" => saturated(builder, Opcode::Shl, signed, value, arguments[1]),
        _ => return None,
    }])
}

/// The least and the greatest integer of a type.
pub fn limits(ty: Type<'_>, signed: bool) -> [Value<'_>; 2] {
    if !signed {
        return [ty.zero(), ty.constant(-1)];
    }
    let top = ty.int_bits().expect("an integer") - 1;
    let mut least = vec![0; top as usize / 64];
    least.push(1 << (top % 64));
    let greatest: Vec<u64> = least.iter().map(|word| !word).collect();
    [ty.constant_from_words(&least), ty.constant_from_words(&greatest)]
}

/// The wrapped result, and whether it differs from the exact one.
fn with_overflow<'ir>(
    builder: &Builder<'ir>,
    opcode: Opcode,
    signed: bool,
    left: Value<'ir>,
    right: Value<'ir>,
) -> [Value<'ir>; 2] {
    if opcode == Opcode::Mul {
        let double = builder.context().int(2 * width(left));
        let exact = builder.mul(builder.resize(left, double, signed), builder.resize(right, double, signed));
        let wrapped = builder.resize(exact, left.ty(), false);
        return [wrapped, builder.compare(IntPredicate::Ne, builder.resize(wrapped, double, signed), exact)];
    }
    let wrapped = builder.binary(opcode, left, right);
    let overflow = match (opcode, signed) {
        (Opcode::Add, false) => builder.compare(IntPredicate::Ult, wrapped, left),
        (Opcode::Sub, false) => builder.compare(IntPredicate::Ult, left, right),
        (Opcode::Add, true) => {
            is_negative(builder, builder.and(builder.xor(wrapped, left), builder.xor(wrapped, right)))
        }
        (Opcode::Sub, true) => is_negative(builder, builder.and(builder.xor(left, right), builder.xor(wrapped, left))),
        _ => {
            let undone = builder.binary(if signed { Opcode::AShr } else { Opcode::LShr }, wrapped, right);
            builder.compare(IntPredicate::Ne, undone, left)
        }
    };
    [wrapped, overflow]
}

fn saturated<'ir>(
    builder: &Builder<'ir>,
    opcode: Opcode,
    signed: bool,
    left: Value<'ir>,
    right: Value<'ir>,
) -> Value<'ir> {
    let [wrapped, overflow] = with_overflow(builder, opcode, signed, left, right);
    let [least, greatest] = limits(left.ty(), signed);
    let limit = match opcode {
        // A signed result can only overflow on the side where the left operand is.
        _ if signed => builder.select(is_negative(builder, left), least, greatest),
        Opcode::Sub => least,
        _ => greatest,
    };
    builder.select(overflow, limit, wrapped)
}
