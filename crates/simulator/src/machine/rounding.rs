//! IEEE arithmetic in every rounding mode and format, which the host's instructions do not offer to safe code.
//! IGC divides integers through floats that round toward zero, so ordinary kernels depend on it.

use crate::visa::Type;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
}

impl Rounding {
    pub fn to_integer(self, value: f64) -> f64 {
        match self {
            Self::NearestEven => value.round_ties_even(),
            Self::Up => value.ceil(),
            Self::Down => value.floor(),
            // The conversion that follows truncates.
            Self::TowardZero => value,
        }
    }
}

fn fraction_bits(ty: Type) -> u32 {
    match ty {
        Type::Half => 10,
        Type::Bfloat => 7,
        Type::Float => 23,
        _ => 52,
    }
}

/// Also the mask of the exponent.
pub fn infinity(ty: Type) -> u64 {
    (1 << (ty.bits() - 1)) - (1 << fraction_bits(ty))
}

/// The power of two that is the least denormal.
fn least_exponent(ty: Type) -> i32 {
    2 - (1 << (ty.bits() - fraction_bits(ty) - 2)) - fraction_bits(ty) as i32
}

#[inline(always)]
pub fn widen(bits: u64, ty: Type) -> f64 {
    match ty {
        Type::Float => f32::from_bits(bits as u32).into(),
        Type::Bfloat => f32::from_bits((bits as u32) << 16).into(),
        Type::Half if bits & 0x7c00 == 0x7c00 => f64::from_bits(bits >> 15 << 63 | 0x7ff << 52 | (bits & 0x3ff) << 42),
        // The same bits in a double's fields, and then the difference of the biases.
        Type::Half => f64::from_bits(bits >> 15 << 63 | (bits & 0x7fff) << 42) * f64::from_bits((1023 + 1008) << 52),
        _ => f64::from_bits(bits),
    }
}

#[inline(always)]
pub fn narrow(value: f64, ty: Type, mode: Rounding) -> u64 {
    match ty {
        Type::Double => value.to_bits(),
        Type::Float if mode == Rounding::NearestEven => (value as f32).to_bits().into(),
        _ if value.is_finite() => Exact::of(value).round(ty, mode),
        _ => {
            let quiet = u64::from(value.is_nan()) << 51;
            let payload = (value.to_bits() & ((1 << 52) - 1) | quiet) >> (52 - fraction_bits(ty));
            u64::from(value.is_sign_negative()) << (ty.bits() - 1) | infinity(ty) | payload
        }
    }
}

/// `significand * 2^exponent`. Where bits were lost, the lowest is set, which is all that rounding needs of them.
#[derive(Clone, Copy)]
pub struct Exact {
    is_negative: bool,
    significand: u128,
    exponent: i32,
}

impl Exact {
    pub fn integer(value: i128) -> Self {
        Self { is_negative: value < 0, significand: value.unsigned_abs(), exponent: 0 }
    }

    fn of(finite: f64) -> Self {
        let (field, fraction) = ((finite.to_bits() >> 52 & 0x7ff) as i32, finite.to_bits() & ((1 << 52) - 1));
        let significand = (fraction | u64::from(field != 0) << 52).into();
        Self { is_negative: finite.is_sign_negative(), significand, exponent: field.max(1) - 1075 }
    }

    fn product(a: f64, b: f64) -> Self {
        let (a, b) = (Self::of(a), Self::of(b));
        let (significand, exponent) = (a.significand * b.significand, a.exponent + b.exponent);
        Self { is_negative: a.is_negative != b.is_negative, significand, exponent }
    }

    /// The same number, which is not zero, with a significand of this many bits.
    fn with_width(self, bits: u32) -> Self {
        let shift = self.significand.leading_zeros() - (128 - bits);
        Self { significand: self.significand << shift, exponent: self.exponent - shift as i32, ..self }
    }

    fn plus(self, other: Self, mode: Rounding) -> Self {
        let zero = Self { is_negative: mode == Rounding::Down, significand: 0, exponent: 0 };
        let (a, b) = match (self.significand, other.significand) {
            (0, 0) if self.is_negative != other.is_negative => return zero,
            (_, 0) => return self,
            (0, _) => return other,
            _ => (self.with_width(126), other.with_width(126)),
        };
        let (large, small) = if (a.exponent, a.significand) >= (b.exponent, b.significand) { (a, b) } else { (b, a) };
        let aligned = shift_right_sticky(small.significand, (large.exponent - small.exponent) as u32);
        match if a.is_negative == b.is_negative { large.significand + aligned } else { large.significand - aligned } {
            0 => zero,
            significand => Self { significand, ..large },
        }
    }

    pub fn round(self, ty: Type, mode: Rounding) -> u64 {
        let sign = u64::from(self.is_negative) << (ty.bits() - 1);
        if self.significand == 0 {
            return sign;
        }
        let Self { significand, exponent, .. } = self.with_width(128);
        let last_place = (exponent + 127 - fraction_bits(ty) as i32).max(least_exponent(ty));
        // Two more bits stay: the half, and whether anything is below it.
        let kept = shift_right_sticky(significand, (last_place - exponent - 2) as u32) as u64;
        let (truncated, rest) = (kept >> 2, kept & 3);
        let is_outward = mode == if self.is_negative { Rounding::Down } else { Rounding::Up };
        let increment =
            if mode == Rounding::NearestEven { rest + (truncated & 1) > 2 } else { is_outward && rest != 0 };
        // The leading bit adds one to the exponent's field, as does a carry out of the fraction.
        let field = (last_place - least_exponent(ty)) as u128;
        let magnitude = (field << fraction_bits(ty)) + u128::from(truncated) + u128::from(increment);
        let largest = infinity(ty) - u64::from(mode != Rounding::NearestEven && !is_outward);
        sign | magnitude.min(largest.into()) as u64
    }
}

fn shift_right_sticky(value: u128, by: u32) -> u128 {
    let kept = value.checked_shr(by).unwrap_or(0);
    kept | u128::from(kept.checked_shl(by).unwrap_or(0) != value)
}

pub fn multiply(a: f64, b: f64, ty: Type, mode: Rounding) -> u64 {
    if a.is_finite() && b.is_finite() { Exact::product(a, b).round(ty, mode) } else { narrow(a * b, ty, mode) }
}

pub fn multiply_add(a: f64, b: f64, c: f64, ty: Type, mode: Rounding) -> u64 {
    if a.is_finite() && b.is_finite() && c.is_finite() {
        Exact::product(a, b).plus(Exact::of(c), mode).round(ty, mode)
    } else {
        narrow(a.mul_add(b, c), ty, mode)
    }
}

pub fn divide(a: f64, b: f64, ty: Type, mode: Rounding) -> u64 {
    if !a.is_finite() || !b.is_finite() || a == 0.0 || b == 0.0 {
        return narrow(a / b, ty, mode);
    }
    let (a, b) = (Exact::of(a).with_width(116), Exact::of(b).with_width(53));
    let quotient = a.significand / b.significand;
    let significand = quotient | u128::from(quotient * b.significand != a.significand);
    Exact { is_negative: a.is_negative != b.is_negative, significand, exponent: a.exponent - b.exponent }
        .round(ty, mode)
}

pub fn sqrt(a: f64, ty: Type, mode: Rounding) -> u64 {
    if !a.is_finite() || a <= 0.0 || mode == Rounding::NearestEven {
        return narrow(a.sqrt(), ty, mode);
    }
    let a = Exact::of(a).with_width(120);
    let square = a.significand << (a.exponent & 1);
    let root = square.isqrt();
    let significand = root | u128::from(root * root != square);
    Exact { is_negative: false, significand, exponent: a.exponent >> 1 }.round(ty, mode)
}

#[cfg(test)]
mod tests {
    use super::{Rounding::*, *};

    /// Finite doubles of every size, many of them close in size or short, so that sums cancel and results tie.
    fn samples() -> impl Iterator<Item = [f64; 3]> {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut one = move || {
            let exponent = [rng.u64(..2047), rng.u64(1020..1026), rng.u64(..3), rng.u64(870..1160)][rng.usize(..4)];
            let dropped = rng.u32(..=52) * rng.u32(..2);
            f64::from_bits(rng.u64(..2) << 63 | exponent << 52 | rng.u64(..1 << 52) >> dropped << dropped)
        };
        (0..100_000).map(move |_| [one(), one(), one()])
    }

    #[test]
    fn rounding_to_nearest_is_the_hosts() {
        for [a, b, c] in samples() {
            assert_eq!(multiply_add(a, b, c, Type::Double, NearestEven), a.mul_add(b, c).to_bits(), "{a} {b} {c}");
            assert_eq!(multiply(a, b, Type::Double, NearestEven), (a * b).to_bits(), "{a} {b}");
            assert_eq!(divide(a, b, Type::Double, NearestEven), (a / b).to_bits(), "{a} {b}");
            assert_eq!(Exact::of(a).round(Type::Float, NearestEven), (a as f32).to_bits().into(), "{a}");
        }
    }

    #[test]
    fn directed_results_are_the_neighbours_of_the_true_one() {
        for [a, b, _] in samples() {
            let (x, y) = (f64::from(a as f32), f64::from(b as f32));
            if !x.is_finite() || !y.is_finite() {
                continue;
            }
            // The product of two floats is a double.
            let [down, up, inward] =
                [Down, Up, TowardZero].map(|mode| f32::from_bits(multiply(x, y, Type::Float, mode) as u32));
            assert!(f64::from(down) <= x * y && x * y <= f64::from(up), "{x} {y}");
            assert_eq!(up, if f64::from(down) == x * y { down } else { down.next_up() }, "{x} {y}");
            assert_eq!(inward, if x * y < 0.0 { up } else { down });

            let [low, high] = [Down, Up].map(|mode| widen(sqrt(x.abs(), Type::Float, mode), Type::Float));
            assert!(low * low <= x.abs() && x.abs() <= high * high && high as f32 <= (low as f32).next_up(), "{x}");
        }
    }

    #[test]
    fn every_half_survives_widening() {
        assert_eq!(
            [0x3c00, 0xc000, 1, 0x7bff].map(|bits| widen(bits, Type::Half)),
            [1.0, -2.0, 0.5f64.powi(24), 65504.0]
        );
        for bits in 0..=0xffff {
            let wide = widen(bits, Type::Half);
            assert_eq!(narrow(wide, Type::Half, Up), bits | u64::from(wide.is_nan()) << 9);
        }
    }
}
