//! The types of operands, their edge values, and when two results count as equal.

use std::fmt;

use xelower_harness::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Int(u32),
    Half,
    BFloat,
    Float,
    Double,
}

/// A scalar, or a vector of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ty(pub Scalar, pub Option<u32>);

pub const BOOL: Ty = int(1);
pub const HALF: Ty = Ty(Scalar::Half, None);
pub const BFLOAT: Ty = Ty(Scalar::BFloat, None);
pub const FLOAT: Ty = Ty(Scalar::Float, None);
pub const DOUBLE: Ty = Ty(Scalar::Double, None);

pub const fn int(bits: u32) -> Ty {
    Ty(Scalar::Int(bits), None)
}

impl Ty {
    pub fn times(self, lanes: u32) -> Self {
        Self(self.0, Some(lanes))
    }

    pub fn element(self) -> Self {
        Self(self.0, None)
    }

    /// `element`, with as many lanes as this type.
    pub fn of(self, element: Self) -> Self {
        Self(element.0, self.1)
    }

    pub fn lanes(self) -> u32 {
        self.1.unwrap_or(1)
    }

    /// The width of a lane.
    pub fn bits(self) -> u32 {
        match self.0 {
            Scalar::Int(bits) => bits,
            Scalar::Half | Scalar::BFloat => 16,
            Scalar::Float => 32,
            Scalar::Double => 64,
        }
    }

    pub fn bytes(self) -> usize {
        (self.bits() * self.lanes()).div_ceil(8) as usize
    }

    pub fn fraction_bits(self) -> Option<u32> {
        match self.0 {
            Scalar::Int(_) => None,
            Scalar::Half => Some(10),
            Scalar::BFloat => Some(7),
            Scalar::Float => Some(23),
            Scalar::Double => Some(52),
        }
    }

    /// A constant with this text in every lane.
    pub fn splat(self, value: impl fmt::Display) -> String {
        if self.1.is_some() { format!("splat ({} {value})", self.element()) } else { value.to_string() }
    }

    /// The bytes of a value that is likely to be on an edge.
    pub fn sample(self, rng: &mut Rng) -> Vec<u8> {
        let lane = |_| match self.fraction_bits() {
            Some(fraction_bits) => float_sample(rng, self.bits(), fraction_bits),
            None => integer_sample(rng, self.bits()),
        };
        let bits: Vec<bool> = (0..self.lanes()).flat_map(lane).collect();
        bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |high, &bit| high << 1 | u8::from(bit))).collect()
    }

    /// Equal bytes; or floats that are both NaN, or at most `ulps` apart.
    pub fn agree(self, left: &[u8], right: &[u8], ulps: u64) -> bool {
        let Some(fraction_bits) = self.fraction_bits() else { return left == right };
        let (size, sign) = (self.bits() as usize / 8, 1u64 << (self.bits() - 1));
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
        let is_nan = |bits: u64| bits & !sign > sign - (1 << fraction_bits);
        let mut lanes = left.chunks(size).map(number).zip(right.chunks(size).map(number));
        lanes.all(|(left, right)| {
            if is_nan(left) || is_nan(right) { is_nan(left) == is_nan(right) } else { left.abs_diff(right) <= ulps }
        })
    }
}

/// Random bits, or runs of ones and zeros that end near the top, the bottom or anywhere.
fn integer_sample(rng: &mut Rng, bits: u32) -> Vec<bool> {
    let mut place = || match rng.u8(..4) {
        0 => rng.u32(..=bits.min(2)),
        1 => bits - rng.u32(..=bits.min(2)),
        _ => rng.u32(..=bits),
    };
    let (one, other) = (place(), place());
    let (style, inverted) = (rng.u8(..6), rng.u8(..3) == 0);
    let bit = |at: u32| match style {
        0 => rng.bool(),
        1 => at < one && rng.bool(),
        2 => at == one,
        3 => at < one,
        4 => at == one || at == other,
        _ => (one..other).contains(&at),
    };
    (0..bits).map(bit).map(|bit| bit != inverted).collect()
}

fn float_sample(rng: &mut Rng, bits: u32, fraction_bits: u32) -> Vec<bool> {
    let exponent_bits = bits - 1 - fraction_bits;
    let (top, bias) = ((1u32 << exponent_bits) - 1, (1 << (exponent_bits - 1)) - 1);
    let exponent = match rng.u8(..10) {
        0 => 0,
        1 => top,
        2 => rng.u32(..top),
        3 => bias + rng.choice([7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127, 128]).unwrap() - rng.u32(..2),
        4 => bias + rng.u32(..130),
        _ => bias - 3 + rng.u32(..8),
    };
    let mut value =
        if rng.u8(..3) == 0 { vec![false; fraction_bits as usize] } else { integer_sample(rng, fraction_bits) };
    // LLVM lets an operation treat a signalling NaN in several ways, so NaNs are quiet.
    if exponent >= top && value.contains(&true) {
        value[fraction_bits as usize - 1] = true;
    }
    value.extend((0..exponent_bits).map(|at| exponent.min(top) >> at & 1 == 1).chain([rng.bool()]));
    value
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(_, Some(lanes)) => write!(out, "<{lanes} x {}>", self.element()),
            Self(Scalar::Int(bits), _) => write!(out, "i{bits}"),
            Self(float, _) => out.write_str(&format!("{float:?}").to_lowercase()),
        }
    }
}
