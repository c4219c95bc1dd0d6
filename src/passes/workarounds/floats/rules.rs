//! IGC's patterns, as the shapes that an instruction's operands must have to fit each. The names are those of the
//! table of faults.

use super::{
    flow::{Shapes, arms},
    operation::Operation,
    shape::*,
    shields::Shield,
    steering::Steering,
};
use crate::{
    ir::{Flags, FloatPredicate, Map, Module, Opcode, Use, Value},
    options::Options,
    passes::workarounds::faults::is_present,
};

/// A choice with more arms than this is not searched for literals.
const MOST_ARMS: usize = 8;

pub fn shields_needed<'ir>(module: Module<'ir>, shapes: &Shapes<'ir>, options: &Options) -> Vec<Shield<'ir>> {
    let steering = Steering::of(module, shapes);
    let mut rules = Rules { shapes, steering, options, present: Map::default(), shields: Vec::new() };
    for instruction in module.instructions() {
        if is_float(instruction.ty()) || instruction.operands().next().is_some_and(|first| is_float(first.ty())) {
            rules.check(instruction);
        }
    }
    rules.shields
}

struct Rules<'a, 'ir> {
    shapes: &'a Shapes<'ir>,
    steering: Steering<'a, 'ir>,
    options: &'a Options,
    present: Map<&'static str, bool>,
    shields: Vec<Shield<'ir>>,
}

/// Both ways round: the position of one operand, its shape, and the shape of the other.
fn sides(pair: &[Shape]) -> [(usize, Shape, Shape); 2] {
    [(0, pair[0], pair[1]), (1, pair[1], pair[0])]
}

/// Whether a choice or an extremum with one bound of 0 to 1 may now get the other.
fn completes_saturation(bound: Shape, value: Shape) -> bool {
    let is_bounded = |constant, extremum| value.arms().may_be(constant) || value.may_be(extremum);
    (bound.may_be(ANY_ZERO) && is_bounded(ONE, AT_MOST_ONE)) || (bound.may_be(ONE) && is_bounded(ZERO, AT_LEAST_ZERO))
}

impl<'ir> Rules<'_, 'ir> {
    /// Whether the IGC in question has a fault, and the instruction lacks the flags that would excuse it.
    fn fears(&mut self, fault: &'static str, instruction: Value<'ir>, excuse: Flags) -> bool {
        !instruction.flags().has(excuse)
            && *self.present.entry(fault).or_insert_with(|| is_present(fault, self.options))
    }

    fn check(&mut self, instruction: Value<'ir>) {
        let (operation, operands) = (self.shapes.operation(instruction), self.shapes.operands(instruction));
        match operation {
            Operation::Add | Operation::Subtract | Operation::MultiplyAdd => {
                operation.terms(&operands).into_iter().for_each(|terms| self.sum(instruction, terms));
            }
            Operation::Multiply => self.product(instruction, &operands),
            Operation::Divide if self.is_widened(instruction, &operands) => self.conceal(instruction, 0, NARROWED),
            Operation::Compare(predicate) => self.comparison(instruction, predicate, &operands),
            Operation::Minimum | Operation::Maximum | Operation::Clamp => self.extremum(instruction, &operands),
            Operation::Convert => self.conversion(instruction, operands[0]),
            _ => {}
        }
        self.minus_zero(instruction, operation, &operands);
    }

    fn sum(&mut self, sum: Value<'ir>, terms: [Shape; 2]) {
        let (is_fused, both) = (sum.is(Opcode::Call), terms[0] | terms[1]);
        for (index, term, other) in sides(&terms) {
            // An arm counts too, since threading a jump copies the sum for each arm.
            let is_negation = term.may_be(ZERO.or_arm()) && other.may_be(NEGATION);
            let is_mask = term.arms().may_be(ANY_ZERO) && term.arms().may_be(UNIT);
            if (is_negation && self.fears("subtraction-from-zero", sum, Flags::NO_SIGNED_ZEROS))
                || (is_mask && self.fears("conditional-increment", sum, Flags::NO_SIGNED_ZEROS))
            {
                match (is_fused, index) {
                    (true, 0) => self.disguise(sum),
                    (true, _) => self.conceal(sum, 2, ANY_ZERO),
                    _ if sum.operand(index).is_constant() => self.conceal(sum, index, ANY_ZERO),
                    _ => self.disguise(sum),
                }
            }
        }
        let is_fraction = terms.iter().any(|term| term.may_be(FLOOR) && term.may_be(NEGATION));
        // Later releases take leave to contract for leave to do this.
        let may_contract = sum.flags().has(Flags::ALLOW_CONTRACTION) && !sum.flags().has(Flags::ALLOW_REASSOCIATION);
        let is_blend = both.may_be(WEIGHTED) && (terms[0] & terms[1]).may_be(PRODUCT);
        if (is_fraction && (may_contract || self.fears("fraction", sum, Flags::ALLOW_REASSOCIATION)))
            || (is_blend && self.fears("blend", sum, Flags::ALLOW_REASSOCIATION))
            || (both.may_be(NARROWED_PRODUCT) && self.fears("widened-half", sum, Flags::ALLOW_CONTRACTION))
            || (both.may_be(SHUFFLED) && self.fears("butterfly", sum, Flags::ALLOW_REASSOCIATION))
            || self.is_widened(sum, &terms)
        {
            self.disguise(sum);
        }
    }

    fn is_widened(&mut self, instruction: Value<'ir>, pair: &[Shape]) -> bool {
        (pair[0] & pair[1]).may_be(NARROWED) && self.fears("widened-half", instruction, Flags::ALLOW_CONTRACTION)
    }

    fn product(&mut self, product: Value<'ir>, factors: &[Shape]) {
        // A division that may be inexact is the common kind, so it counts only if it is seen to cancel.
        let cancels = |index: usize| {
            let quotient = product.operand(index);
            factors[index].may_be(QUOTIENT)
                || (quotient.is(Opcode::FDiv) && quotient.operand(1) == product.operand(1 - index))
        };
        if ((cancels(0) || cancels(1)) && self.fears("cancelled-division", product, Flags::ALLOW_REASSOCIATION))
            || ((factors[0] & factors[1]).may_be(ROOT)
                && self.fears("squared-root", product, Flags::ALLOW_REASSOCIATION))
            || ((factors[0] | factors[1]).may_be(SHUFFLED)
                && self.fears("butterfly", product, Flags::ALLOW_REASSOCIATION))
            || self.is_widened(product, factors)
        {
            self.disguise(product);
        }
    }

    fn comparison(&mut self, comparison: Value<'ir>, predicate: FloatPredicate, operands: &[Shape]) {
        use FloatPredicate::*;
        if matches!(predicate, False | True | Ord | Uno) || comparison.operand(0) == comparison.operand(1) {
            return;
        }
        let (steered, is_equality) = (self.steering.by(comparison), matches!(predicate, Oeq | Une | One | Ueq));
        let (chosen, finite) = (steered.if_true | steered.if_false, Flags::NO_NANS.and(Flags::NO_INFINITIES));
        let lenient = Flags::NO_NANS.and(Flags::NO_SIGNED_ZEROS);
        let mut is_safe_literal = false;
        for (index, bound, value) in sides(operands) {
            let is_moved = bound.may_be(CONSTANT) && value.may_be(OFFSET);
            let is_guard = is_equality && bound.may_be(ANY_ZERO | ONE) && chosen.may_be(SUM_OF_PRODUCT);
            let is_sign_test = !is_equality && bound.may_be(ANY_ZERO) && chosen.may_be(NEGATION | MINUS_ONE.or_arm());
            let saturates = !is_equality && completes_saturation(bound, value);
            let constants = CONSTANT
                .when(is_moved && self.fears("moved-addend", comparison, Flags::ALLOW_REASSOCIATION))
                | (ANY_ZERO | ONE).when(
                    (is_guard && self.fears("dropped-guard", comparison, finite))
                        || (saturates && self.fears("saturation", comparison, lenient)),
                )
                | ANY_ZERO.when(is_sign_test && self.fears("absolute-value", comparison, Flags::NO_SIGNED_ZEROS));
            if constants != NOTHING {
                self.conceal(comparison, index, constants);
            }
            // What equals a number other than zero is that number, and IGC knows better than to trust a literal zero.
            is_safe_literal |= comparison.operand(index).is_constant()
                && matches!(predicate, Oeq | Une)
                && (constants == NOTHING || !bound.may_be(ANY_ZERO));
        }
        if is_equality {
            if steered.branches && !is_safe_literal && self.fears("equal-floats", comparison, lenient) {
                let plain = (0..2).filter(|&index| operands[index] != HIDDEN);
                self.shields.extend(plain.map(|index| Shield::Conceal(Use { user: comparison, index })));
            }
        } else if chosen != NOTHING && self.fears("hardware-minimum", comparison, lenient) {
            // Only `<` and `>=` are folded, so the other two are safe for as long as IGC does not turn them round.
            let left = usize::from(matches!(predicate, Olt | Oge | Ult | Uge));
            let if_unordered =
                if matches!(predicate, Olt | Ole | Ogt | Oge) { steered.if_false } else { steered.if_true };
            let is_literal = comparison.operands().any(Value::is_constant);
            let is_harmless = comparison.operand(1 - left).is_constant()
                || !comparison.operands().take(2).all(|operand| self.steering.may_choose(operand));
            if (operands[left] & (if_unordered | if_unordered.arms())).may_be(SIMPLE | ANY_ZERO) && !is_harmless {
                self.shields.push(Shield::Conceal(Use { user: comparison, index: left }));
            } else if left == 1 && !is_literal && !operands.contains(&HIDDEN) && comparison.is(Opcode::FCmp) {
                self.shields.push(Shield::Mirror(comparison));
            }
        }
    }

    fn extremum(&mut self, call: Value<'ir>, operands: &[Shape]) {
        let is_maximum = self.shapes.operation(call) != Operation::Minimum;
        for (index, bound, value) in sides(operands) {
            // Saturation makes 0 of a NaN, as `minnum(maxnum(x, 0), 1)` does.
            let saturates =
                completes_saturation(bound & if is_maximum { ANY_ZERO } else { ONE }, value - AT_LEAST_ZERO);
            let loses_sign = is_maximum && bound.may_be(MINUS_ZERO);
            if (saturates && self.fears("saturation", call, Flags::NO_NANS))
                || (loses_sign && self.fears("saturation", call, Flags::NO_SIGNED_ZEROS))
            {
                self.conceal(call, index, ANY_ZERO | ONE);
            }
        }
    }

    fn conversion(&mut self, conversion: Value<'ir>, value: Shape) {
        let (from, to) = (conversion.operand(0).ty().scalar(), conversion.ty().scalar());
        let holds_limits = to.int_bits().zip(from.float_bits()).is_some_and(|(integer, float)| 2 * integer <= float);
        let is_clamped = value.may_be(if conversion.is(Opcode::FpToUi) { CAPPED_FIRST } else { CAPPED });
        let is_round_trip = from.float_bits() == Some(16) && to.float_bits() > Some(16) && value.may_be(NARROWED);
        if (holds_limits && is_clamped && self.fears("clamped-conversion", conversion, Flags::NO_NANS))
            || (is_round_trip && self.fears("half-round-trip", conversion, Flags::ALLOW_CONTRACTION))
        {
            self.shields.push(Shield::Conceal(Use { user: conversion, index: 0 }));
        }
    }

    /// No arm of a `select` may be a literal -0. Stores and results become arms too, and an operation on a choice of
    /// constants becomes a choice of its results.
    fn minus_zero(&mut self, instruction: Value<'ir>, operation: Operation, operands: &[Shape]) {
        let positions = match operation {
            Operation::Choose if self.shapes.may_become_select(instruction) => arms(instruction),
            Operation::Store(_) | Operation::Return => 0..1,
            Operation::Choose | Operation::Load(_) | Operation::Call | Operation::Move => return,
            _ => return self.folded_arm(instruction, operation, operands),
        };
        for index in positions.filter(|&index| operands[index].may_be(MINUS_ZERO)) {
            if is_float(instruction.operand(index).ty())
                && self.fears("chosen-minus-zero", instruction, Flags::NO_SIGNED_ZEROS)
            {
                self.conceal(instruction, index, MINUS_ZERO);
            }
        }
    }

    fn folded_arm(&mut self, instruction: Value<'ir>, operation: Operation, operands: &[Shape]) {
        let is_inherited =
            operands.iter().any(|operand| operand.arms().may_be(MINUS_ZERO) && is_float(instruction.operand(0).ty()));
        let makes_one = is_float(instruction.ty()) && self.shapes.get(instruction).arms().may_be(MINUS_ZERO);
        let Some(choice) = operands.iter().position(|operand| operand.may_be(ANY_ARM)) else { return };
        if makes_one && !is_inherited && self.fears("chosen-minus-zero", instruction, Flags::NO_SIGNED_ZEROS) {
            let constants = if operation == Operation::Negate { ZERO } else { CONSTANT };
            if operation == Operation::Multiply {
                self.disguise(instruction);
            } else {
                self.conceal(instruction, choice, constants);
            }
        }
    }

    /// The literals through which alone an operand can be one of these constants. Hiding them costs a lane nothing.
    fn literals_behind(&self, user: Value<'ir>, index: usize, constants: Shape) -> Option<Vec<Use<'ir>>> {
        let operand = user.operand(index);
        if operand.is_constant() {
            return Some(vec![Use { user, index }]);
        }
        if !(operand.is(Opcode::Phi) || operand.is(Opcode::Select)) || operand.operand_count() > MOST_ARMS {
            return None;
        }
        let sources = arms(operand).filter(|&arm| self.shapes.get(operand.operand(arm)).may_be(constants.or_arm()));
        sources.map(|index| operand.operand(index).is_constant().then_some(Use { user: operand, index })).collect()
    }

    /// Keeps IGC from seeing any of `shapes` in an operand.
    fn conceal(&mut self, user: Value<'ir>, index: usize, shapes: Shape) {
        let uses = self.literals_behind(user, index, shapes).unwrap_or_else(|| vec![Use { user, index }]);
        self.shields.extend(uses.into_iter().map(Shield::Conceal));
    }

    /// Keeps IGC from seeing a sum or a product in an instruction.
    fn disguise(&mut self, instruction: Value<'ir>) {
        if !instruction.is(Opcode::Call) {
            return self.shields.push(Shield::Disguise(instruction));
        }
        // It is fused already, and stays so unless its factors are constant.
        for index in (0..2).filter(|&index| self.shapes.get(instruction.operand(index)).may_be(CONSTANT)) {
            self.conceal(instruction, index, CONSTANT);
        }
    }
}
