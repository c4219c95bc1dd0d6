//! Arithmetic on an integer that is held in limbs, the least significant first.
//!
//! Up to 64 bits there is one limb, of the next machine width; above that all limbs are `i64`. The bits of the
//! last limb beyond the integer's width are always zero. Limbs that are known to be zero cost nothing, since no
//! optimiser runs afterwards.

use crate::{
    ir::{Builder, IntPredicate, Opcode, Type, Value},
    rebuild::arithmetic::{opencl, width},
};

/// The types of the limbs of an integer.
pub fn limb_types(ty: Type<'_>) -> Vec<Type<'_>> {
    let bits = ty.int_bits().expect("an integer");
    let limb = if bits == 1 { 1 } else { bits.next_power_of_two().clamp(8, 64) };
    vec![ty.context().int(limb); bits.div_ceil(64) as usize]
}

type Limbs<'ir> = Vec<Value<'ir>>;

/// Builds operations on integers of one width.
pub struct Arithmetic<'a, 'ir> {
    pub builder: &'a Builder<'ir>,
    pub bits: u32,
}

impl<'ir> Arithmetic<'_, 'ir> {
    /// An operation on two limbs, unless a zero decides it.
    pub fn limb(&self, opcode: Opcode, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
        use Opcode::*;
        match opcode {
            Add | Sub | Or | Xor | Shl | LShr | AShr if right.is_zero() => left,
            Add | Or | Xor if left.is_zero() => right,
            And | Mul | Shl | LShr | AShr if left.is_zero() => left,
            And | Mul if right.is_zero() => right,
            And if right.as_signed() == Some(-1) => left,
            _ => self.builder.binary(opcode, left, right),
        }
    }

    pub fn shift_limb(&self, opcode: Opcode, limb: Value<'ir>, by: u32) -> Value<'ir> {
        self.limb(opcode, limb, limb.ty().constant(by))
    }

    fn pick(&self, condition: Value<'ir>, if_true: Value<'ir>, if_false: Value<'ir>) -> Value<'ir> {
        match condition.as_unsigned() {
            Some(0) => if_false,
            None if if_true != if_false => self.builder.select(condition, if_true, if_false),
            _ => if_true,
        }
    }

    /// Changes the last limb, given how many of its bits are spare, if any are.
    fn with_top(&self, limbs: &[Value<'ir>], change: impl FnOnce(Value<'ir>, u32) -> Value<'ir>) -> Limbs<'ir> {
        let mut limbs = limbs.to_vec();
        let spare = width(limbs[0]) * limbs.len() as u32 - self.bits;
        if let Some(top) = limbs.last_mut().filter(|_| spare > 0) {
            *top = change(*top, spare);
        }
        limbs
    }

    /// Clears the spare bits.
    pub fn wrapped(&self, limbs: &[Value<'ir>]) -> Limbs<'ir> {
        self.with_top(limbs, |top, spare| {
            self.limb(Opcode::And, top, top.ty().constant((1i128 << (width(top) - spare)) - 1))
        })
    }

    /// Fills the spare bits with the sign.
    pub fn sign_filled(&self, limbs: &[Value<'ir>]) -> Limbs<'ir> {
        self.with_top(limbs, |top, spare| {
            self.shift_limb(Opcode::AShr, self.shift_limb(Opcode::Shl, top, spare), spare)
        })
    }

    /// What lies above the last limb of a sign-filled or unsigned integer.
    fn extension(&self, limbs: &[Value<'ir>], signed: bool) -> Value<'ir> {
        let top = limbs[limbs.len() - 1];
        if signed { self.shift_limb(Opcode::AShr, top, width(top) - 1) } else { top.ty().zero() }
    }

    /// Truncates or extends.
    pub fn resize(&self, limbs: &[Value<'ir>], to: Type<'ir>, signed: bool) -> Limbs<'ir> {
        let (types, target) = (limb_types(to), Self { bits: to.int_bits().expect("an integer"), ..*self });
        let signed = signed && target.bits > self.bits;
        let limbs = if signed { self.sign_filled(limbs) } else { limbs.to_vec() };
        let mut limbs: Vec<_> =
            limbs.iter().zip(&types).map(|(&limb, &ty)| self.builder.resize(limb, ty, signed)).collect();
        limbs.resize(types.len(), self.extension(&limbs, signed));
        if signed || target.bits < self.bits { target.wrapped(&limbs) } else { limbs }
    }

    /// Any binary operator but a division of several limbs.
    pub fn binary(&self, opcode: Opcode, left: &[Value<'ir>], right: &[Value<'ir>]) -> Option<Limbs<'ir>> {
        use Opcode::*;
        let each = |left: &[_], right: &[_]| left.iter().zip(right).map(|(&l, &r)| self.limb(opcode, l, r)).collect();
        Some(match (opcode, left.len()) {
            (And | Or | Xor, _) | (UDiv | URem | LShr, 1) => each(left, right),
            (Add | Sub | Mul | Shl, 1) => self.wrapped(&each(left, right)),
            (SDiv | SRem, 1) => self.wrapped(&each(&self.sign_filled(left), &self.sign_filled(right))),
            (AShr, 1) => self.wrapped(&each(&self.sign_filled(left), right)),
            (Add | Sub, _) => self.wrapped(&self.carry_chain(opcode, left, right)),
            (Mul, _) => self.wrapped(&self.multiply(left, right)),
            (Shl, _) => self.wrapped(&self.shift(opcode, left, right[0])),
            (LShr, _) => self.shift(opcode, left, right[0]),
            (AShr, _) => self.wrapped(&self.shift(opcode, &self.sign_filled(left), right[0])),
            _ => return None,
        })
    }

    /// Adds or subtracts.
    fn carry_chain(&self, opcode: Opcode, left: &[Value<'ir>], right: &[Value<'ir>]) -> Limbs<'ir> {
        let step = |left: Value<'ir>, right: Value<'ir>| {
            let result = self.limb(opcode, left, right);
            let carried = match opcode {
                _ if right.is_zero() || (opcode == Opcode::Add && left.is_zero()) => self.builder.int(1, 0),
                Opcode::Add => self.builder.compare(IntPredicate::Ult, result, left),
                _ => self.builder.compare(IntPredicate::Ult, left, right),
            };
            (result, carried)
        };
        let mut carry = left[0].ty().zero();
        let limb = |(&left, &right): (&Value<'ir>, &Value<'ir>)| {
            let (partial, first) = step(left, right);
            let (result, second) = step(partial, carry);
            carry = self.builder.resize(self.limb(Opcode::Or, first, second), left.ty(), false);
            result
        };
        left.iter().zip(right).map(limb).collect()
    }

    fn multiply(&self, left: &[Value<'ir>], right: &[Value<'ir>]) -> Limbs<'ir> {
        let zero = left[0].ty().zero();
        let mut total = vec![zero; left.len()];
        for (place, &factor) in left.iter().enumerate().filter(|(_, factor)| !factor.is_zero()) {
            let low = |limb| self.limb(Opcode::Mul, factor, limb);
            let high = |limb: Value<'ir>| {
                if limb.is_zero() { zero } else { opencl::multiply_high(self.builder, factor, limb) }
            };
            for (skipped, half) in [(place, &low as &dyn Fn(_) -> _), (place + 1, &high)] {
                let row = std::iter::repeat_n(zero, skipped).chain(right.iter().map(|&limb| half(limb)));
                total = self.carry_chain(Opcode::Add, &total, &row.take(left.len()).collect::<Vec<_>>());
            }
        }
        total
    }

    /// Moves whole limbs by each power of two in turn, then shifts by the rest. No limb is shifted by 64 or more.
    fn shift(&self, opcode: Opcode, limbs: &[Value<'ir>], amount: Value<'ir>) -> Limbs<'ir> {
        let (builder, ty) = (self.builder, amount.ty());
        let fill = self.extension(limbs, opcode == Opcode::AShr);
        // Ordered so that bits move towards the front.
        let oriented = |mut limbs: Limbs<'ir>| {
            if opcode == Opcode::Shl {
                limbs.reverse();
            }
            limbs
        };
        let mut limbs = oriented(limbs.to_vec());
        let at = |limbs: &[Value<'ir>], index: usize| limbs.get(index).copied().unwrap_or(fill);
        for step in
            std::iter::successors(Some(1), |step| Some(step * 2)).take_while(|&step| step < self.bits.div_ceil(64))
        {
            let moves = builder.is_not_zero(builder.and(amount, ty.constant(64 * step)));
            limbs = (0..limbs.len())
                .map(|index| self.pick(moves, at(&limbs, index + step as usize), limbs[index]))
                .collect();
        }
        let rest = builder.and(amount, ty.constant(63));
        if rest.is_zero() {
            return oriented(limbs);
        }
        let (onward, back) =
            if opcode == Opcode::Shl { (Opcode::Shl, Opcode::LShr) } else { (Opcode::LShr, Opcode::Shl) };
        let entering = |neighbour| match rest.as_unsigned() {
            Some(rest) => self.shift_limb(back, neighbour, 64 - rest as u32),
            None => self.limb(back, self.shift_limb(back, neighbour, 1), builder.xor(rest, ty.constant(63))),
        };
        let limb = |index: usize| match limbs.get(index + 1) {
            Some(&neighbour) => self.limb(Opcode::Or, self.limb(onward, limbs[index], rest), entering(neighbour)),
            None => self.limb(opcode, limbs[index], rest),
        };
        oriented((0..limbs.len()).map(limb).collect())
    }

    pub fn compare(&self, predicate: IntPredicate, left: &[Value<'ir>], right: &[Value<'ir>]) -> Value<'ir> {
        use IntPredicate::*;
        let unsigned = match predicate {
            Sgt => Ugt,
            Sge => Uge,
            Slt => Ult,
            Sle => Ule,
            other => other,
        };
        let filled = |limbs: &[_]| if unsigned == predicate { limbs.to_vec() } else { self.sign_filled(limbs) };
        let (left, right, builder) = (filled(left), filled(right), self.builder);
        let test =
            |at: usize| builder.compare(if at + 1 == left.len() { predicate } else { unsigned }, left[at], right[at]);
        (1..left.len()).fold(test(0), |lower, at| match predicate {
            Eq => builder.and(lower, test(at)),
            Ne => builder.or(lower, test(at)),
            _ => self.pick(builder.compare(Eq, left[at], right[at]), lower, test(at)),
        })
    }
}
