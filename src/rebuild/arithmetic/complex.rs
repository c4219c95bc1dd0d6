//! C's complex functions, from those on real numbers.
//!
//! Products and quotients recover infinities as the standard's annex G asks. The other functions are for finite
//! arguments, and respect the sign of zero along their branch cuts.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{apply, float::scale};
use crate::ir::{Builder, FloatPredicate, Opcode, Value};

/// A `float` or a `double`, with operators that build code.
#[derive(Clone, Copy)]
struct Real<'b, 'ir>(&'b Builder<'ir>, Value<'ir>);

type Complex<'b, 'ir> = [Real<'b, 'ir>; 2];

/// How many real numbers the function of this name takes, and how many it gives.
pub fn shape(name: &str) -> Option<(usize, usize)> {
    match name {
        "cabs" | "carg" => Some((2, 1)),
        "mul" | "div" | "cpow" => Some((4, 2)),
        "conj" | "cexp" | "clog" | "csqrt" | "csinh" | "ccosh" | "ctanh" | "csin" | "ccos" | "ctan" => Some((2, 2)),
        _ => None,
    }
}

/// The parts of the result of the function of this name, as it is for `double`. `parts` has those of the arguments.
pub fn expand<'ir>(builder: &Builder<'ir>, name: &str, parts: &[Value<'ir>]) -> Option<Vec<Value<'ir>>> {
    let parts: Vec<_> = parts.iter().map(|&part| Real(builder, part)).collect();
    let result = match (name, &parts[..]) {
        ("cabs", &[x, y]) => return Some(vec![x.with("hypot", y).1]),
        ("carg", &[x, y]) => return Some(vec![y.with("atan2", x).1]),
        ("mul", &[a, b, c, d]) => multiply([a, b], [c, d]),
        ("div", &[a, b, c, d]) => divide([a, b], [c, d]),
        ("cpow", &[a, b, c, d]) => power([a, b], [c, d]),
        ("conj", &[x, y]) => [x, -y],
        ("cexp", &[x, y]) => exponential([x, y]),
        ("clog", &[x, y]) => logarithm([x, y]),
        ("csqrt", &[x, y]) => root([x, y]),
        ("csinh", &[x, y]) => [x.of("sinh") * y.of("cos"), x.of("cosh") * y.of("sin")],
        ("ccosh", &[x, y]) => [x.of("cosh") * y.of("cos"), x.of("sinh") * y.of("sin")],
        ("ctanh", &[x, y]) => hyperbolic_tangent([x, y]),
        ("csin", &[x, y]) => [x.of("sin") * y.of("cosh"), x.of("cos") * y.of("sinh")],
        ("ccos", &[x, y]) => [x.of("cos") * y.of("cosh"), -(x.of("sin") * y.of("sinh"))],
        ("ctan", &[x, y]) => {
            let [imaginary, real] = hyperbolic_tangent([y, x]);
            [real, imaginary]
        }
        _ => return None,
    };
    Some(result.map(|part| part.1).to_vec())
}

fn plain_product<'b, 'ir>([a, b]: Complex<'b, 'ir>, [c, d]: Complex<'b, 'ir>) -> Complex<'b, 'ir> {
    [a * c - b * d, a * d + b * c]
}

fn multiply<'b, 'ir>(left: Complex<'b, 'ir>, right: Complex<'b, 'ir>) -> Complex<'b, 'ir> {
    let ([a, b], [c, d], builder) = (left, right, left[0].0);
    unless_lost(plain_product(left, right), |plain| {
        let overflows = builder.or(is_infinite([a * c, b * d]), is_infinite([a * d, b * c]));
        let is_huge = builder.or(builder.or(is_infinite(left), is_infinite(right)), overflows);
        let tamed = |number: Complex<'b, 'ir>| {
            let without_nans = number.map(|part| part.zero().unless(builder.not(part.is_nan()), part));
            choose(is_infinite(number), direction(number), without_nans)
        };
        choose(is_huge, plain_product(tamed(left), tamed(right)).map(|part| part * part.infinity()), plain)
    })
}

fn divide<'b, 'ir>(top: Complex<'b, 'ir>, bottom: Complex<'b, 'ir>) -> Complex<'b, 'ir> {
    let builder = top[0].0;
    // Scaling both by powers of two keeps every product in range, and changes no digit.
    let ((near_top, top_exponent), ([c, d], bottom_exponent)) = (normalised(top), normalised(bottom));
    let exponent = builder.sub(top_exponent, bottom_exponent);
    let quotient = plain_product(near_top, [c, -d]).map(|part| (part / (c * c + d * d)).scaled(exponent));
    unless_lost(quotient, |plain| {
        let by_zero = top.map(|part| part * c.infinity().with("copysign", c));
        let infinite = plain_product(direction(top), [c, -d]).map(|part| part * part.infinity());
        let [c, d] = direction(bottom);
        let zero = plain_product(near_top, [c, -d]).map(|part| part * part.zero());
        let others = choose(is_infinite(bottom), zero, choose(is_infinite(top), infinite, plain));
        choose(builder.and(bottom[0].is_zero(), bottom[1].is_zero()), by_zero, others)
    })
}

/// `number`, or what `recover` makes of it if both its parts are NaN.
fn unless_lost<'b, 'ir>(
    number: Complex<'b, 'ir>,
    recover: impl FnOnce(Complex<'b, 'ir>) -> Complex<'b, 'ir>,
) -> Complex<'b, 'ir> {
    let (builder, values) = (number[0].0, |number: Complex<'b, 'ir>| number.map(|part| part.1).to_vec());
    let is_lost = builder.and(number[0].is_nan(), number[1].is_nan());
    let parts = builder.if_else(is_lost, || values(recover(number)), || values(number));
    [0, 1].map(|index| Real(builder, parts[index]))
}

/// The number with its larger part between 1 and 2, and the power of two that this took off.
fn normalised<'b, 'ir>(number: Complex<'b, 'ir>) -> (Complex<'b, 'ir>, Value<'ir>) {
    let (larger, builder) = (number[0].of("fabs").with("maxnum", number[1].of("fabs")), number[0].0);
    let is_usual = builder.and(larger.is(FloatPredicate::One, larger.zero()), builder.not(larger.is_infinite()));
    let exponent = larger.zero().unless(is_usual, larger.of("logb"));
    let exponent = builder.cast(Opcode::FpToSi, exponent.1, builder.context().int(32));
    (number.map(|part| part.scaled(builder.negate(exponent))), exponent)
}

fn is_infinite<'ir>([x, y]: Complex<'_, 'ir>) -> Value<'ir> {
    x.0.or(x.is_infinite(), y.is_infinite())
}

/// Of an infinite number: 1 for each infinite part and 0 for any other, with their signs.
fn direction<'b, 'ir>(number: Complex<'b, 'ir>) -> Complex<'b, 'ir> {
    number.map(|part| part.zero().unless(part.is_infinite(), part.constant(1.0)).with("copysign", part))
}

fn choose<'b, 'ir>(condition: Value<'ir>, chosen: Complex<'b, 'ir>, other: Complex<'b, 'ir>) -> Complex<'b, 'ir> {
    [0, 1].map(|index| other[index].unless(condition, chosen[index]))
}

fn exponential<'b, 'ir>([x, y]: Complex<'b, 'ir>) -> Complex<'b, 'ir> {
    let length = x.of("exp");
    [length * y.of("cos"), (length * y.of("sin")).unless(y.is_zero(), y)]
}

fn logarithm<'b, 'ir>([x, y]: Complex<'b, 'ir>) -> Complex<'b, 'ir> {
    let (length, one) = (x.with("hypot", y), x.constant(1.0));
    let (larger, smaller) = (x.of("fabs").with("maxnum", y.of("fabs")), x.of("fabs").with("minnum", y.of("fabs")));
    // Near the unit circle, the length has lost the digits that its logarithm is made of.
    let near = ((larger - one) * (larger + one) + smaller * smaller).of("log1p") * x.constant(0.5);
    let is_near = (length - one).of("fabs").is(FloatPredicate::Olt, x.constant(0.25));
    [length.of("log").unless(is_near, near), y.with("atan2", x)]
}

fn power<'b, 'ir>(base: Complex<'b, 'ir>, exponent: Complex<'b, 'ir>) -> Complex<'b, 'ir> {
    let (builder, zero) = (base[0].0, base[0].zero());
    let is_zero =
        builder.and(builder.and(base[0].is_zero(), base[1].is_zero()), exponent[0].is(FloatPredicate::Ogt, zero));
    choose(is_zero, [zero; 2], exponential(plain_product(exponent, logarithm(base))))
}

fn root<'b, 'ir>([x, y]: Complex<'b, 'ir>) -> Complex<'b, 'ir> {
    let half = x.constant(0.5);
    let larger = ((x * half).of("fabs") + (x * half).with("hypot", y * half)).of("sqrt");
    let smaller = (y.of("fabs") * half / larger).unless(larger.is_zero(), larger);
    let [real, imaginary] = choose(x.is(FloatPredicate::Olt, x.zero()), [smaller, larger], [larger, smaller]);
    [real, imaginary.with("copysign", y)]
}

fn hyperbolic_tangent<'b, 'ir>([x, y]: Complex<'b, 'ir>) -> Complex<'b, 'ir> {
    // Divided through by the square of `cosh x`, nothing overflows.
    let (slope, sine, cosine, cosh) = (x.of("tanh"), y.of("sin"), y.of("cos"), x.of("cosh"));
    let bottom = slope * slope + (cosine / cosh) * (cosine / cosh);
    [slope / bottom, (sine / cosh) * (cosine / cosh) / bottom]
}

impl<'ir> Real<'_, 'ir> {
    fn constant(self, value: f64) -> Self {
        Self(self.0, self.1.ty().float_constant(value))
    }

    fn zero(self) -> Self {
        self.constant(0.0)
    }

    fn infinity(self) -> Self {
        self.constant(f64::INFINITY)
    }

    /// A function of libm of this number.
    fn of(self, name: &str) -> Self {
        Self(self.0, apply(self.0, name, &[self.1]))
    }

    /// A function of libm of this number and another.
    fn with(self, name: &str, other: Self) -> Self {
        Self(self.0, apply(self.0, name, &[self.1, other.1]))
    }

    fn scaled(self, exponent: Value<'ir>) -> Self {
        Self(self.0, scale(self.0, self.1, exponent))
    }

    /// This number, unless `condition` holds: then `chosen`.
    fn unless(self, condition: Value<'ir>, chosen: Self) -> Self {
        Self(self.0, self.0.select(condition, chosen.1, self.1))
    }

    fn is(self, predicate: FloatPredicate, other: Self) -> Value<'ir> {
        self.0.float_compare(predicate, self.1, other.1)
    }

    fn is_zero(self) -> Value<'ir> {
        self.is(FloatPredicate::Oeq, self.zero())
    }

    fn is_nan(self) -> Value<'ir> {
        self.is(FloatPredicate::Uno, self)
    }

    fn is_infinite(self) -> Value<'ir> {
        self.of("fabs").is(FloatPredicate::Oeq, self.infinity())
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $opcode:ident),*) => {$(
        impl $operator for Real<'_, '_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.binary(Opcode::$opcode, self.1, other.1))
            }
        }
    )*};
}

operators!(Add add FAdd, Sub sub FSub, Mul mul FMul, Div div FDiv);

impl Neg for Real<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0, self.0.float_negate(self.1))
    }
}
