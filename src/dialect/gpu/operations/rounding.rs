//! Float arithmetic in each rounding mode. SPIR-V for kernels has only the one to nearest.
//!
//! The nearest result is at most one step from any other. So it is computed first, and then the exact sign of its
//! error tells whether to take that step.

use crate::{
    dialect::gpu::Call,
    ir::{Opcode, TypeKind},
    rebuild::{arithmetic::float::Format, term::Term},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    TowardZero,
    Down,
    Up,
    /// What is inexact gets an odd last bit, so that a second rounding to fewer bits does no harm.
    Odd,
}

impl Rounding {
    pub fn of(call: &Call<'_>) -> Self {
        let spellings = [
            ("rz rzi rtz cvtrtz pkrtz", Self::TowardZero),
            ("rm rmi rd rtn cvtrtn", Self::Down),
            ("rp rpi ru rtp cvtrtp", Self::Up),
        ];
        let named = spellings.into_iter().find(|(words, _)| words.split(' ').any(|word| call.has(word)));
        named.map_or(Self::Nearest, |(_, rounding)| rounding)
    }

    /// Steps from `nearest`, if `error` is not zero. That has the sign of the exact result less `nearest`.
    pub fn correct<'a>(self, nearest: Term<'a>, is_number: Term<'a>, error: Term<'a>) -> Term<'a> {
        let (bits, is_negative, is_finite) = (nearest.bits(), nearest.has_sign(), nearest.is_finite());
        let outward = error.unless(is_negative, -error);
        let is_too_small = is_number & is_finite & outward.gt(0.0);
        let is_too_large = is_number & (nearest.abs().eq(f64::INFINITY) | (is_finite & outward.lt(0.0)));
        let as_step = |truth: Term<'a>| truth.resize(bits.width(), false);
        let truncated = bits - as_step(is_too_large);
        let is_inexact = is_too_small | is_too_large;
        let rounded = match self {
            Self::Nearest => bits,
            Self::TowardZero => truncated,
            Self::Down => truncated + as_step(is_inexact & is_negative),
            Self::Up => truncated + as_step(is_inexact & !is_negative),
            Self::Odd => truncated | as_step(is_inexact),
        };
        rounded.reinterpret(nearest.ty())
    }

    pub fn add<'a>(self, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        if self == Self::Nearest {
            return left + right;
        }
        // A sum that cancels is -0 in this one mode.
        let nearest = if self == Self::Down { -(-left - right) } else { left + right };
        let left_is_smaller = left.abs().lt(right.abs());
        let error = right.unless(left_is_smaller, left) - (nearest - left.unless(left_is_smaller, right));
        self.correct(nearest, left.is_finite() & right.is_finite(), error)
    }

    pub fn multiply<'a>(self, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        let nearest = left * right;
        self.unless_nearest(nearest, &[left, right], || sign_of_sum(left, right, &[-nearest]))
    }

    pub fn fma<'a>(self, left: Term<'a>, right: Term<'a>, addend: Term<'a>) -> Term<'a> {
        if left.ty().kind() == TypeKind::BFloat {
            let widened = |it: Term<'a>| it.cast(Opcode::FpExt, it.builder.context().float());
            return Self::Odd.fma(widened(left), widened(right), widened(addend)).cast(Opcode::FpTrunc, left.ty());
        }
        let nearest = if self == Self::Down { -(-left).fma(right, -addend) } else { left.fma(right, addend) };
        self.unless_nearest(nearest, &[left, right, addend], || sign_of_sum(left, right, &[addend, -nearest]))
    }

    pub fn divide<'a>(self, dividend: Term<'a>, divisor: Term<'a>) -> Term<'a> {
        let nearest = dividend / divisor;
        if self == Self::Nearest {
            return nearest;
        }
        let excess = sign_of_sum(nearest, divisor, &[-dividend]);
        let is_number = dividend.is_finite() & divisor.is_finite() & divisor.ne(0.0);
        self.correct(nearest, is_number, (-excess).unless(divisor.has_sign(), excess))
    }

    pub fn square_root(self, square: Term<'_>) -> Term<'_> {
        let nearest = square.apply("sqrt", &[]);
        self.unless_nearest(nearest, &[square], || -sign_of_sum(nearest, nearest, &[-square]))
    }

    fn unless_nearest<'a>(
        self,
        nearest: Term<'a>,
        operands: &[Term<'a>],
        error: impl FnOnce() -> Term<'a>,
    ) -> Term<'a> {
        if self == Self::Nearest {
            return nearest;
        }
        let are_finite = operands.iter().map(|it| it.is_finite()).reduce(|all, it| all & it).expect("an operand");
        self.correct(nearest, are_finite, error())
    }
}

/// A number from 1 to 2 in magnitude, and the power of two that makes `value` of it. Anything but a finite number
/// other than zero stays as it is, with the power 0.
pub fn split(value: Term<'_>) -> (Term<'_>, Term<'_>) {
    let exponent = value.apply_giving(value.builder.context().int(32), "ilogb", &[]);
    let exponent = exponent.unless(value.eq(0.0) | !value.is_finite(), 0);
    (value.scale(-exponent), exponent)
}

/// A float with the sign of the exact `left * right` plus all `addends`.
///
/// All is scaled to bring the product near 1. An addend that is then out of the product's reach is brought to just
/// that distance, which keeps the sign and rules out overflow and underflow. The sum is kept as floats that do not
/// overlap, as in Shewchuk's expansions, so that the largest of them has its sign.
fn sign_of_sum<'a>(left: Term<'a>, right: Term<'a>, addends: &[Term<'a>]) -> Term<'a> {
    let reach = 2 * Format::of(left.ty()).fraction_bits as i32 + 10;
    let ((left, left_exponent), (right, right_exponent)) = (split(left), split(right));
    let rescaled = |addend: &Term<'a>| {
        let (fraction, exponent) = split(*addend);
        fraction.scale((exponent - left_exponent - right_exponent).min(reach, true).max(-reach, true))
    };
    if let [addend] = addends {
        return left.fma(right, rescaled(addend));
    }
    let product = left * right;
    let mut parts = vec![left.fma(right, -product), product];
    for mut carried in addends.iter().map(rescaled) {
        for part in &mut parts {
            let sum = carried + *part;
            let taken = sum - carried;
            (*part, carried) = ((carried - (sum - taken)) + (*part - taken), sum);
        }
        parts.push(carried);
    }
    parts.into_iter().reduce(|smaller, larger| larger.unless(larger.eq(0.0), smaller)).expect("a part")
}
