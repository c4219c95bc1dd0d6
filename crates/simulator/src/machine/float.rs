//! Floating-point instructions and conversions. Every source is first widened to a double, which is exact.

use super::{
    compute::{Values, truth},
    integer,
    rounding::{self, Exact, Rounding, narrow, widen},
};
use crate::visa::{Compute, FloatOp, Modifier, Relation, Type};

/// The control register, `%cr0`.
#[derive(Clone, Copy)]
pub struct Modes(pub u32);

impl Modes {
    fn rounding(self) -> Rounding {
        [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero][self.0 as usize >> 4 & 3]
    }

    fn rounding_to_integer(self) -> Rounding {
        if self.0 & 1 << 12 == 0 { Rounding::TowardZero } else { self.rounding() }
    }

    fn flush_denormals(self, ty: Type, values: &mut [u64]) {
        let keeping_bit = match ty {
            Type::Double => 6,
            Type::Float => 7,
            Type::Half => 10,
            _ => return,
        };
        if self.0 >> keeping_bit & 1 == 0 {
            let (exponent, sign) = (rounding::infinity(ty), 1 << (ty.bits() - 1));
            values.iter_mut().filter(|bits| **bits & exponent == 0).for_each(|bits| *bits &= sign);
        }
    }
}

/// Gives the source at `index` the type of the result.
pub fn convert(values: &mut Values, compute: &Compute, modes: Modes, index: usize) {
    let (source, to) = (&compute.sources[index], compute.result.ty);
    let from = source.ty;
    values.result = values.sources[index];
    match (from.is_float(), to.is_float()) {
        // The magnitude of the least `i64` is positive.
        (false, false) if source.modifier == Modifier::Absolute => values.adjust(|it| integer::clamp(it.into(), to)),
        (false, false) => values.adjust(|value| integer::clamp(integer::exact(value, from), to)),
        (false, true) => match (to, modes.rounding()) {
            (Type::Float, Rounding::NearestEven) if from != Type::U64 => {
                values.adjust(|it| (it as i64 as f32).to_bits().into())
            }
            (_, mode) => values.adjust(|value| Exact::integer(integer::exact(value, from)).round(to, mode)),
        },
        (true, false) => {
            let mode = modes.rounding_to_integer();
            let whole = |bits| mode.to_integer(widen(bits, from));
            if to == Type::U64 {
                values.adjust(|bits| whole(bits) as u64);
            } else {
                values.adjust(|bits| integer::clamp((whole(bits) as i64).into(), to));
            }
        }
        (true, true) => values.adjust(|bits| narrow(widen(bits, from), to, modes.rounding())),
    }
    if compute.saturate && to.is_float() {
        saturate(values, to);
    }
}

pub fn compare(values: &mut Values, compute: &Compute, modes: Modes, relation: Relation) {
    widen_sources(values, compute, modes);
    values.map(|[a, b]| truth(relation.holds(f64::from_bits(a).partial_cmp(&f64::from_bits(b)))));
}

pub fn execute(values: &mut Values, compute: &Compute, modes: Modes, op: FloatOp) {
    widen_sources(values, compute, modes);
    let (ty, mode) = (compute.result.ty, modes.rounding());
    // A double has enough bits that rounding to it first changes no narrower sum, product, quotient or root.
    let is_nearest = mode == Rounding::NearestEven;
    match op {
        FloatOp::Add if is_nearest => nearest(values, ty, |[a, b]| a + b),
        FloatOp::Add => directed(values, |[a, b]| rounding::multiply_add(a, 1.0, b, ty, mode)),
        FloatOp::Multiply if is_nearest => nearest(values, ty, |[a, b]| a * b),
        FloatOp::Multiply => directed(values, |[a, b]| rounding::multiply(a, b, ty, mode)),
        FloatOp::MultiplyAdd if is_nearest && ty == Type::Double => nearest(values, ty, |[a, b, c]| a.mul_add(b, c)),
        FloatOp::MultiplyAdd if is_nearest && ty == Type::Float => {
            directed(values, |[a, b, c]| (a as f32).mul_add(b as f32, c as f32).to_bits().into());
        }
        FloatOp::MultiplyAdd => directed(values, |[a, b, c]| rounding::multiply_add(a, b, c, ty, mode)),
        FloatOp::ExactDivide => directed(values, |[a, b]| rounding::divide(a, b, ty, mode)),
        FloatOp::ExactSqrt => directed(values, |[a]| rounding::sqrt(a, ty, mode)),
        FloatOp::Min => nearest(values, ty, |[a, b]| min(a, b)),
        FloatOp::Max => nearest(values, ty, |[a, b]| max(a, b)),
        FloatOp::Floor => nearest(values, ty, |[a]| a.floor()),
        FloatOp::Ceiling => nearest(values, ty, |[a]| a.ceil()),
        FloatOp::RoundToEven => nearest(values, ty, |[a]| a.round_ties_even()),
        FloatOp::Truncate => nearest(values, ty, |[a]| a.trunc()),
        FloatOp::Fraction => directed(values, |[a]| rounding::multiply_add(a.floor(), -1.0, a, ty, mode)),
        // vISA defines it so.
        FloatOp::Divide => nearest(values, ty, |[a, b]| a * widen(narrow(b.recip(), ty, Rounding::NearestEven), ty)),
        FloatOp::Reciprocal => approximate(values, ty, |[a]| a.recip()),
        FloatOp::Sqrt => approximate(values, ty, |[a]| a.sqrt()),
        FloatOp::ReciprocalSqrt | FloatOp::ReciprocalSqrtSeed => approximate(values, ty, |[a]| a.sqrt().recip()),
        FloatOp::DivideSeed => approximate(values, ty, |[a, b]| a / b),
        FloatOp::Exp2 => approximate(values, ty, |[a]| a.exp2()),
        FloatOp::Log2 => approximate(values, ty, |[a]| a.log2()),
        FloatOp::Power => approximate(values, ty, |[a, b]| a.abs().powf(b)),
        FloatOp::Sin => approximate(values, ty, |[a]| a.sin()),
        FloatOp::Cos => approximate(values, ty, |[a]| a.cos()),
        FloatOp::Tanh => approximate(values, ty, |[a]| a.tanh()),
    }
    if compute.second_result.is_some() {
        values.derive_second(|bits| truth(!widen(bits, ty).is_finite() || widen(bits, ty) == 0.0));
    }
    modes.flush_denormals(ty, &mut values.result[..values.size]);
    if compute.saturate {
        saturate(values, ty);
    }
}

/// A NaN loses to a number, and -0 is less than +0.
pub fn min(a: f64, b: f64) -> f64 {
    if a.is_nan() || !b.is_nan() && b.total_cmp(&a).is_lt() { b } else { a }
}

/// As for [`min`].
pub fn max(a: f64, b: f64) -> f64 {
    if a.is_nan() || !b.is_nan() && b.total_cmp(&a).is_gt() { b } else { a }
}

fn widen_sources(values: &mut Values, compute: &Compute, modes: Modes) {
    for (operand, lanes) in compute.sources.iter().zip(&mut values.sources) {
        let lanes = &mut lanes[..values.size];
        modes.flush_denormals(operand.ty, lanes);
        match operand.ty {
            Type::Double => {}
            Type::Float => lanes.iter_mut().for_each(|bits| *bits = widen(*bits, Type::Float).to_bits()),
            ty => lanes.iter_mut().for_each(|bits| *bits = widen(*bits, ty).to_bits()),
        }
    }
}

#[inline(always)]
fn nearest<const N: usize>(values: &mut Values, ty: Type, operation: impl Fn([f64; N]) -> f64) {
    match ty {
        Type::Float => directed(values, |sources| (operation(sources) as f32).to_bits().into()),
        _ => directed(values, |sources| narrow(operation(sources), ty, Rounding::NearestEven)),
    }
}

/// The hardware's own last bits are not documented. They are the same each time for the same sources.
#[inline(always)]
fn approximate<const N: usize>(values: &mut Values, ty: Type, operation: impl Fn([f64; N]) -> f64) {
    let Some(seed) = values.roughness else { return nearest(values, ty, operation) };
    directed(values, |sources| {
        let result = operation(sources);
        let is_up = fastrand::Rng::with_seed(seed ^ result.to_bits()).bool();
        narrow(result, ty, if is_up { Rounding::Up } else { Rounding::Down })
    });
}

/// For an operation that rounds its own result.
#[inline(always)]
fn directed<const N: usize>(values: &mut Values, operation: impl Fn([f64; N]) -> u64) {
    values.map(|sources: [u64; N]| operation(sources.map(f64::from_bits)));
}

fn saturate(values: &mut Values, ty: Type) {
    values.adjust(|bits| narrow(min(max(widen(bits, ty), 0.0), 1.0), ty, Rounding::NearestEven));
}
