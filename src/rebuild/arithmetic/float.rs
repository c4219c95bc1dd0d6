//! Float intrinsics and libm's functions on scalars, as plain code or OpenCL builtins.

use super::{apply, bits::is_negative, integer, on_scalars, opencl};
use crate::ir::{Builder, FloatPredicate, IntPredicate, Opcode, Type, TypeKind, Value};

/// Functions of one float that OpenCL has under the same name, with the same special cases.
pub const UNARY: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp", "exp2", "exp10",
    "expm1", "lgamma", "log", "log10", "log1p", "log2", "logb", "sin", "sinh", "tan", "tanh", "tgamma", "sinpi",
    "cospi", "tanpi",
];
/// Likewise, of two.
pub const BINARY: &[&str] = &["atan2", "fdim", "fmod", "hypot", "nextafter", "pow", "remainder"];

/// How a float is encoded.
pub struct Format {
    pub bits: u32,
    pub fraction_bits: u32,
}

impl Format {
    pub fn of(ty: Type<'_>) -> Self {
        let (bits, fraction_bits) = match ty.kind() {
            TypeKind::Half => (16, 10),
            TypeKind::BFloat => (16, 7),
            TypeKind::Float => (32, 23),
            _ => (64, 52),
        };
        Self { bits, fraction_bits }
    }

    pub fn sign(&self) -> i128 {
        1 << (self.bits - 1)
    }

    pub fn bias(&self) -> u32 {
        (1 << (self.bits - self.fraction_bits - 2)) - 1
    }

    fn infinity(&self) -> i128 {
        self.sign() - (1 << self.fraction_bits)
    }
}

pub fn bits_of<'ir>(builder: &Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    builder.reinterpret(value, builder.context().int(value.ty().float_bits().expect("a float")))
}

/// `float` for the 16-bit floats, and any other type itself.
pub fn at_least_single(ty: Type<'_>) -> Type<'_> {
    if ty.float_bits() == Some(16) { ty.context().float() } else { ty }
}

/// `value` times two to the power of an `i32`.
pub fn scale<'ir>(builder: &Builder<'ir>, value: Value<'ir>, exponent: Value<'ir>) -> Value<'ir> {
    opencl::call(builder, "ldexp", value.ty(), &[value, exponent])
}

pub fn expand<'ir>(
    builder: &Builder<'ir>,
    name: &str,
    arguments: &[Value<'ir>],
    result: Type<'ir>,
) -> Option<Vec<Value<'ir>>> {
    let (value, ty) = (arguments[0], arguments[0].ty());
    let on = |name| apply(builder, name, &[value]);
    let builtin = |name, arguments: &[_]| opencl::call(builder, name, ty, arguments);
    Some(vec![match name {
        "is.fpclass" => classify(builder, value, arguments[1].as_unsigned()?),
        "fabs" => with_sign(builder, value, ty.zero()),
        "copysign" => with_sign(builder, value, arguments[1]),
        _ if ty.float_bits() == Some(16) => return in_single(builder, name, arguments, result),
        _ if UNARY.contains(&name) || BINARY.contains(&name) => builtin(name, arguments),
        "canonicalize" => builder.binary(Opcode::FMul, value, ty.float_constant(1.0)),
        "nearbyint" | "roundeven" => on("rint"),
        "lround" | "llround" => builder.cast(Opcode::FpToSi, on("round"), result),
        "lrint" | "llrint" => builder.cast(Opcode::FpToSi, on("rint"), result),
        "fptosi.sat" | "fptoui.sat" => to_saturated(builder, value, result, name == "fptosi.sat"),
        "minimum" | "minimumnum" | "maximum" | "maximumnum" => extremum(builder, name, value, arguments[1]),
        "powi" => integer_power(builder, value, arguments[1]),
        "ldexp" => scale(builder, value, clamped_exponent(builder, arguments[1])),
        "ilogb" => opencl::call(builder, name, result, arguments),
        "sincos" => return Some(vec![builtin("sin", arguments), builtin("cos", arguments)]),
        "sincospi" => return Some(vec![builtin("sinpi", arguments), builtin("cospi", arguments)]),
        "modf" => {
            let whole = on("trunc");
            let is_whole = builder.float_compare(FloatPredicate::Oeq, value, whole);
            let fraction = builder.select(is_whole, ty.zero(), builder.binary(Opcode::FSub, value, whole));
            return Some(vec![apply(builder, "copysign", &[fraction, value]), whole]);
        }
        "frexp" | "remquo" | "lgamma_r" => {
            let int = builder.context().int(32);
            let slot = builder.entry_alloca(int, 4);
            return Some(vec![builtin(name, &[arguments, &[slot]].concat()), builder.load(int, slot)]);
        }
        _ => return None,
    }])
}

/// Computes in `float`, and rounds the results.
fn in_single<'ir>(
    builder: &Builder<'ir>,
    name: &str,
    arguments: &[Value<'ir>],
    result: Type<'ir>,
) -> Option<Vec<Value<'ir>>> {
    let (narrow, single) = (arguments[0].ty(), builder.context().float());
    let convert =
        |opcode, from, to| move |it: Value<'ir>| if it.ty() == from { builder.cast(opcode, it, to) } else { it };
    let widened: Vec<_> = arguments.iter().copied().map(convert(Opcode::FpExt, narrow, single)).collect();
    let Some(results) = on_scalars(builder, name, &widened, at_least_single(result)) else {
        Value::erase_if_dead(widened);
        return None;
    };
    Some(results.into_iter().map(convert(Opcode::FpTrunc, single, narrow)).collect())
}

fn with_sign<'ir>(builder: &Builder<'ir>, value: Value<'ir>, sign_of: Value<'ir>) -> Value<'ir> {
    let (sign, bits) = (Format::of(value.ty()).sign(), bits_of(builder, value));
    let magnitude = builder.and(bits, bits.ty().constant(sign - 1));
    builder.reinterpret(
        builder.or(magnitude, builder.and(bits_of(builder, sign_of), bits.ty().constant(sign))),
        value.ty(),
    )
}

/// `llvm.is.fpclass`. Each class is a range of magnitudes, and most have a bit for each sign.
fn classify<'ir>(builder: &Builder<'ir>, value: Value<'ir>, classes: u64) -> Value<'ir> {
    let (format, bits) = (Format::of(value.ty()), bits_of(builder, value));
    let (ty, infinity, normal) = (bits.ty(), format.infinity(), 1i128 << format.fraction_bits);
    let quiet = infinity + normal / 2;
    let ranges = [
        (0, 0, infinity + 1..quiet),
        (1, 1, quiet..format.sign()),
        (2, 9, infinity..infinity + 1),
        (3, 8, normal..infinity),
        (4, 7, 1..normal),
        (5, 6, 0..1),
    ];
    let tests = ranges.into_iter().filter_map(|(negative, positive, range)| {
        let (subject, start) = match (classes >> negative & 1, classes >> positive & 1) {
            (0, 0) => return None,
            (0, _) => (bits, range.start),
            (_, 0) => (bits, range.start + format.sign()),
            _ => (builder.and(bits, ty.constant(format.sign() - 1)), range.start),
        };
        Some(builder.compare(
            IntPredicate::Ult,
            builder.sub(subject, ty.constant(start)),
            ty.constant(range.end - range.start),
        ))
    });
    tests.reduce(|any, test| builder.or(any, test)).unwrap_or(builder.int(1, 0))
}

fn to_saturated<'ir>(builder: &Builder<'ir>, value: Value<'ir>, to: Type<'ir>, signed: bool) -> Value<'ir> {
    let ([least, greatest], ty) = (integer::limits(to, signed), value.ty());
    let end = 2f64.powi(to.int_bits().expect("an integer") as i32 - i32::from(signed));
    let test = |predicate, bound| builder.float_compare(predicate, value, ty.float_constant(bound));
    let converted = builder.cast(if signed { Opcode::FpToSi } else { Opcode::FpToUi }, value, to);
    let bounded = builder.select(test(FloatPredicate::Oge, end), greatest, converted);
    if !signed {
        return builder.select(test(FloatPredicate::Ogt, 0.0), bounded, least);
    }
    let bounded = builder.select(test(FloatPredicate::Ole, -end), least, bounded);
    builder.select(builder.float_compare(FloatPredicate::Uno, value, value), to.zero(), bounded)
}

/// `minimum`, `maximum` and their `num` forms, which all order -0 below +0.
fn extremum<'ir>(builder: &Builder<'ir>, name: &str, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
    let (wins, merge) =
        if name.starts_with("min") { (FloatPredicate::Olt, Opcode::Or) } else { (FloatPredicate::Ogt, Opcode::And) };
    let test = |predicate| builder.float_compare(predicate, left, right);
    let tied = builder.reinterpret(builder.binary(merge, bits_of(builder, left), bits_of(builder, right)), left.ty());
    let ordered = builder.select(test(FloatPredicate::Oeq), tied, builder.select(test(wins), left, right));
    match name.ends_with("num") {
        true => builder.select(builder.float_compare(FloatPredicate::Uno, right, right), left, ordered),
        false => builder.select(test(FloatPredicate::Uno), builder.binary(Opcode::FAdd, left, right), ordered),
    }
}

/// Squares and multiplies in the order that a CPU's runtime library does, so that the roundings are the same.
fn integer_power<'ir>(builder: &Builder<'ir>, base: Value<'ir>, exponent: Value<'ir>) -> Value<'ir> {
    let (one, times) = (base.ty().float_constant(1.0), |left, right| builder.binary(Opcode::FMul, left, right));
    let reciprocal = |power| builder.binary(Opcode::FDiv, one, power);
    if let Some(exponent) = exponent.as_signed() {
        let (count, mut square, mut power) = (exponent.unsigned_abs(), base, None);
        for bit in 0..u64::BITS - count.leading_zeros() {
            square = if bit == 0 { base } else { times(square, square) };
            if count >> bit & 1 == 1 {
                power = Some(power.map_or(square, |power| times(power, square)));
            }
        }
        return power.map_or(one, |power| if exponent < 0 { reciprocal(power) } else { power });
    }
    let count = apply(builder, "abs", &[exponent, builder.int(1, 0)]);
    let power = builder.repeat_until(&[one, base, count], |state| {
        let (is_odd, rest) =
            (builder.resize(state[2], builder.context().int(1), false), builder.lshr(state[2], count.ty().constant(1)));
        let power = builder.select(is_odd, times(state[0], state[1]), state[0]);
        (vec![power, times(state[1], state[1]), rest], builder.is_zero(rest))
    })[0];
    builder.select(is_negative(builder, exponent), reciprocal(power), power)
}

/// An exponent of any width as an `i32` that scales alike.
fn clamped_exponent<'ir>(builder: &Builder<'ir>, exponent: Value<'ir>) -> Value<'ir> {
    let (ty, int) = (exponent.ty(), builder.context().int(32));
    if ty.int_bits() <= Some(32) {
        return builder.resize(exponent, int, true);
    }
    let bounded = apply(builder, "smin", &[exponent, ty.constant(i16::MAX)]);
    builder.resize(apply(builder, "smax", &[bounded, ty.constant(i16::MIN)]), int, true)
}
