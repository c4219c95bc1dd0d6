//! What a comparison chooses between, once IGC has turned branches into `select`s.

use super::{
    flow::{Shapes, arms},
    operation::Operation,
    shape::*,
};
use crate::ir::{Block, Map, Module, Opcode, Set, Value};

/// A condition that goes through more instructions than this is taken to steer anything.
const MOST_STEPS: usize = 16;

#[derive(Clone, Copy, Default)]
pub struct Steered {
    /// The floats that are chosen if the comparison is true, and if it is false.
    pub if_true: Shape,
    pub if_false: Shape,
    pub branches: bool,
}

pub struct Steering<'a, 'ir> {
    shapes: &'a Shapes<'ir>,
    /// All that the branch at the end of a block may choose between.
    by_branch: Map<Block<'ir>, Shape>,
    anywhere: Shape,
    /// The arguments that are used other than to compute with.
    passed_on: Set<Value<'ir>>,
}

impl<'a, 'ir> Steering<'a, 'ir> {
    pub fn of(module: Module<'ir>, shapes: &'a Shapes<'ir>) -> Self {
        let (mut choices, mut calls, mut passed_on) = (Vec::new(), Vec::new(), Set::default());
        for instruction in module.instructions() {
            let operation = shapes.operation(instruction);
            if !matches!(operation, Operation::Compare(_) | Operation::Add | Operation::Subtract) {
                passed_on.extend(instruction.operands().filter(|operand| operand.is_argument()));
            }
            let float = || instruction.operands().next().filter(|operand| is_float(operand.ty()));
            match operation {
                Operation::Choose if shapes.may_become_select(instruction) && is_float(instruction.ty()) => {
                    choices.push((instruction, shapes.get(instruction)));
                }
                Operation::Store(_) | Operation::Return => {
                    choices.extend(float().map(|value| (instruction, shapes.get(value) | shapes.get(instruction))));
                }
                // An arm of a branch may be a call that stores.
                Operation::Call | Operation::Copy if instruction.arguments().iter().any(|it| it.ty().is_pointer()) => {
                    calls.push(instruction);
                }
                _ => {}
            }
        }
        let anywhere = Shape::union(choices.iter().map(|choice| choice.1));
        let mut by_branch = Map::<_, Shape>::default();
        for (choice, shape) in choices.into_iter().chain(calls.into_iter().map(|call| (call, anywhere))) {
            if !choice.is(Opcode::Select) {
                shapes.deciders(choice).into_iter().for_each(|block| *by_branch.entry(block).or_default() |= shape);
            }
        }
        Self { shapes, by_branch, anywhere, passed_on }
    }

    /// Whether a value can be an arm of any choice.
    pub fn may_choose(&self, value: Value<'ir>) -> bool {
        !value.is_argument() || !value.function().is_kernel() || self.passed_on.contains(&value)
    }

    pub fn by(&self, comparison: Value<'ir>) -> Steered {
        let anything = Steered { if_true: self.anywhere, if_false: self.anywhere, branches: true };
        let (mut steered, mut pending, mut steps) = (Steered::default(), comparison.uses(), 0);
        while let Some(usage) = pending.pop() {
            let user = usage.user;
            let is_condition = |choice| !arms(choice).contains(&usage.index);
            let either = match self.shapes.operation(user) {
                Operation::Choose if is_condition(user) && user.ty().scalar().int_bits() != Some(1) => {
                    let [first, second] = [0, 1].map(|arm| self.shapes.get(user.operand(arms(user).start + arm)));
                    let is_direct = user.is(Opcode::Select) && user.operand(0) == comparison;
                    if is_float(user.ty()) && is_direct {
                        steered.if_true |= first;
                        steered.if_false |= second;
                        continue;
                    }
                    // A choice of pointers is one of the floats that they point to, and one of small integers is a
                    // condition again.
                    if !is_float(user.ty()) && (user.ty().is_pointer() || (first & second).may_be(CONSTANT)) {
                        return anything;
                    }
                    first | second
                }
                Operation::Branch => {
                    steered.branches = true;
                    self.by_branch.get(&user.block()).copied().unwrap_or_default()
                }
                Operation::Store(_) | Operation::Return | Operation::Call => return anything,
                _ if is_float(user.ty()) => self.shapes.get(user),
                _ if steps == MOST_STEPS || !(0..=MOST_STEPS).any(|count| user.has_uses(count)) => return anything,
                _ => {
                    steps += 1;
                    pending.extend(user.uses());
                    continue;
                }
            };
            steered.if_true |= either;
            steered.if_false |= either;
        }
        steered
    }
}
