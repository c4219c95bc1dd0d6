//! Scalars with Rust's operators, for formulas that would be unreadable as calls of a [`Builder`].
//!
//! An operator builds the instruction for the type of its left side. A Rust number on the right gets that type.

use std::ops;

use super::arithmetic::{self, bits, float, opencl};
use crate::ir::{Builder, FloatPredicate, IntPredicate, Opcode, Type, Value};

#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub builder: &'a Builder<'a>,
    pub value: Value<'a>,
}

/// What can stand beside a [`Term`].
pub trait Operand<'a> {
    fn of_type(self, ty: Type<'a>) -> Value<'a>;
}

impl<'a> Operand<'a> for Term<'a> {
    fn of_type(self, _: Type<'a>) -> Value<'a> {
        self.value
    }
}

impl<'a> Operand<'a> for f64 {
    fn of_type(self, ty: Type<'a>) -> Value<'a> {
        ty.float_constant(self)
    }
}

macro_rules! integer_operands {
    ($($integer:ty),*) => {$(
        impl<'a> Operand<'a> for $integer {
            fn of_type(self, ty: Type<'a>) -> Value<'a> {
                ty.constant(self)
            }
        }
    )*};
}

integer_operands!(i32, u32, u64, i128);

macro_rules! operators {
    ($($trait:ident $method:ident: $on_integers:ident $on_floats:ident),*) => {$(
        impl<'a, Right: Operand<'a>> ops::$trait<Right> for Term<'a> {
            type Output = Self;

            fn $method(self, right: Right) -> Self {
                self.binary(if self.is_float() { Opcode::$on_floats } else { Opcode::$on_integers }, right)
            }
        }
    )*};
}

// Division and the right shift are unsigned.
operators!(Add add: Add FAdd, Sub sub: Sub FSub, Mul mul: Mul FMul, Div div: UDiv FDiv, BitAnd bitand: And And,
    BitOr bitor: Or Or, BitXor bitxor: Xor Xor, Shl shl: Shl Shl, Shr shr: LShr LShr);

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.with(self.builder.not(self.value))
    }
}

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.with(if self.is_float() { self.builder.float_negate(self.value) } else { self.builder.negate(self.value) })
    }
}

macro_rules! comparisons {
    ($($method:ident: $on_integers:ident $on_floats:ident),*) => {$(
        pub fn $method(self, right: impl Operand<'a>) -> Self {
            match self.is_float() {
                true => self.float_compare(FloatPredicate::$on_floats, right),
                false => self.compare(IntPredicate::$on_integers, right),
            }
        }
    )*};
}

impl<'a> Term<'a> {
    // As in C: integers are signed, but for `below`, and only `ne` holds for a NaN.
    comparisons!(eq: Eq Oeq, ne: Ne Une, lt: Slt Olt, le: Sle Ole, gt: Sgt Ogt, ge: Sge Oge, below: Ult Olt);

    /// Another value at the same builder.
    pub fn with(self, value: Value<'a>) -> Self {
        Self { value, ..self }
    }

    /// A constant of this one's type.
    pub fn like(self, number: impl Operand<'a>) -> Self {
        self.with(number.of_type(self.ty()))
    }

    pub fn ty(self) -> Type<'a> {
        self.value.ty()
    }

    pub fn is_float(self) -> bool {
        self.ty().float_bits().is_some()
    }

    pub fn width(self) -> u32 {
        self.ty().primitive_bits().expect("a number") as u32
    }

    pub fn binary(self, opcode: Opcode, right: impl Operand<'a>) -> Self {
        self.with(self.builder.binary(opcode, self.value, right.of_type(self.ty())))
    }

    pub fn compare(self, predicate: IntPredicate, right: impl Operand<'a>) -> Self {
        self.with(self.builder.compare(predicate, self.value, right.of_type(self.ty())))
    }

    pub fn float_compare(self, predicate: FloatPredicate, right: impl Operand<'a>) -> Self {
        self.with(self.builder.float_compare(predicate, self.value, right.of_type(self.ty())))
    }

    /// This, unless `condition` holds; then `other`.
    pub fn unless(self, condition: Self, other: impl Operand<'a>) -> Self {
        let other = other.of_type(self.ty());
        self.with(match condition.value.as_unsigned() {
            Some(0) => self.value,
            Some(_) => other,
            None => self.builder.select(condition.value, other, self.value),
        })
    }

    pub fn cast(self, opcode: Opcode, to: Type<'a>) -> Self {
        self.with(self.builder.cast(opcode, self.value, to))
    }

    pub fn resize(self, bits: u32, signed: bool) -> Self {
        self.with(self.builder.resize(self.value, self.builder.context().int(bits), signed))
    }

    pub fn reinterpret(self, to: Type<'a>) -> Self {
        self.with(self.builder.reinterpret(self.value, to))
    }

    /// The same bits as an integer.
    pub fn bits(self) -> Self {
        self.reinterpret(self.builder.context().int(self.width()))
    }

    pub fn member(self, index: u64) -> Self {
        self.with(self.builder.extract(self.value, index))
    }

    /// One of LLVM's intrinsics or libm's functions, of this and `others`, with a result of this type.
    pub fn apply(self, name: &str, others: &[Self]) -> Self {
        self.apply_giving(self.ty(), name, others)
    }

    pub fn apply_giving(self, result: Type<'a>, name: &str, others: &[Self]) -> Self {
        let results = arithmetic::on_scalars(self.builder, name, &self.followed_by(others), result);
        self.with(results.expect("a function with an expansion")[0])
    }

    /// As [`apply`](Self::apply), for a builtin that only OpenCL has.
    pub fn opencl(self, name: &str, others: &[Self]) -> Self {
        self.with(opencl::call(self.builder, name, self.ty(), &self.followed_by(others)))
    }

    fn followed_by(self, others: &[Self]) -> Vec<Value<'a>> {
        [self].iter().chain(others).map(|term| term.value).collect()
    }

    // Integers

    pub fn shift_right(self, amount: impl Operand<'a>, signed: bool) -> Self {
        self.binary(if signed { Opcode::AShr } else { Opcode::LShr }, amount)
    }

    pub fn min(self, other: impl Operand<'a>, signed: bool) -> Self {
        self.extremum(if signed { ("smin", IntPredicate::Slt) } else { ("umin", IntPredicate::Ult) }, self.like(other))
    }

    pub fn max(self, other: impl Operand<'a>, signed: bool) -> Self {
        self.extremum(if signed { ("smax", IntPredicate::Sgt) } else { ("umax", IntPredicate::Ugt) }, self.like(other))
    }

    /// The builder folds a comparison of constants, but no intrinsic.
    fn extremum(self, (intrinsic, wins): (&str, IntPredicate), other: Self) -> Self {
        match self.value.is_constant() && other.value.is_constant() {
            true => other.unless(self.compare(wins, other), self),
            false => self.apply(intrinsic, &[other]),
        }
    }

    /// As an `i32`, like the two counts below.
    pub fn leading_zeros(self) -> Self {
        self.with(bits::leading_zeros(self.builder, self.value))
    }

    pub fn trailing_zeros(self) -> Self {
        self.with(bits::trailing_zeros(self.builder, self.value))
    }

    pub fn count_ones(self) -> Self {
        self.with(bits::ones(self.builder, self.value))
    }

    /// Whether the bit at `index`, which is below the width, is set.
    pub fn bit(self, index: impl Operand<'a>) -> Self {
        ((self >> index) & 1).ne(0)
    }

    // Floats

    pub fn abs(self) -> Self {
        self.apply("fabs", &[])
    }

    /// This times `factor` plus `addend`, rounded once.
    pub fn fma(self, factor: impl Operand<'a>, addend: impl Operand<'a>) -> Self {
        self.apply("fma", &[self.like(factor), self.like(addend)])
    }

    pub fn with_sign_of(self, other: Self) -> Self {
        self.apply("copysign", &[other])
    }

    pub fn is_nan(self) -> Self {
        self.float_compare(FloatPredicate::Uno, self)
    }

    pub fn is_finite(self) -> Self {
        self.abs().lt(f64::INFINITY)
    }

    pub fn has_sign(self) -> Self {
        self.bits().lt(0)
    }

    /// This times two to the power of an `i32`.
    pub fn scale(self, exponent: Self) -> Self {
        self.with(float::scale(self.builder, self.value, exponent.value))
    }

    /// A loop that runs at least once. `body` gets the state, and gives the next state and whether to stop.
    pub fn repeat_until<const N: usize>(
        initial: [Self; N],
        body: impl FnOnce([Self; N]) -> ([Self; N], Self),
    ) -> [Self; N] {
        let terms = |values: &[Value<'a>]| std::array::from_fn(|index| initial[0].with(values[index]));
        terms(&initial[0].builder.repeat_until(&initial.map(|term| term.value), |state| {
            let (next, done) = body(terms(state));
            (next.map(|term| term.value).to_vec(), done.value)
        }))
    }
}
