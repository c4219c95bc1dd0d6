//! The rewrites that hide a pattern from IGC. None changes a value.

use crate::{
    ir::{Builder, FloatPredicate, Function, Map, Opcode, Set, Type, Use, Value},
    rebuild::{arithmetic::lane_of, opaque},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shield<'ir> {
    /// A hidden zero is mixed into the bits of the operand; for a literal only once, at the entry of the function.
    Conceal(Use<'ir>),
    /// `a + b` becomes `fma(a, 1, b)`, and `a * b` becomes `fma(a, b, -0)`, with a hidden 1 or -0.
    Disguise(Value<'ir>),
    /// `a < b` becomes `b > a`.
    Mirror(Value<'ir>),
}

pub fn apply(shields: &[Shield<'_>]) {
    let (mut hidden, mut seen) = (Hidden::default(), Set::default());
    let mut distinct: Vec<_> = shields.iter().copied().filter(|&shield| seen.insert(shield)).collect();
    // The others erase their instruction, so its operands come first.
    distinct.sort_by_key(|shield| !matches!(shield, Shield::Conceal(_)));
    for shield in distinct {
        match shield {
            Shield::Conceal(operand) => hidden.conceal(operand),
            Shield::Disguise(instruction) => replace(instruction, hidden.disguise(instruction)),
            Shield::Mirror(comparison) => replace(comparison, mirror(comparison)),
        }
    }
}

fn replace<'ir>(old: Value<'ir>, new: Value<'ir>) {
    new.copy_flags_and_metadata(old);
    old.replace_with(new);
}

fn mirror(comparison: Value<'_>) -> Value<'_> {
    use FloatPredicate::*;
    let mirrored = match comparison.float_predicate() {
        Olt => Ogt,
        Oge => Ole,
        Ult => Ugt,
        Uge => Ule,
        other => unreachable!("{other:?} needs no mirror"),
    };
    Builder::before(comparison).float_compare(mirrored, comparison.operand(1), comparison.operand(0))
}

/// The constants that IGC cannot see through, which each function makes at its entry.
#[derive(Default)]
struct Hidden<'ir> {
    /// The last of them in each function, and its 32-bit zero.
    prologues: Map<Function<'ir>, (Value<'ir>, Value<'ir>)>,
    constants: Map<(Function<'ir>, Value<'ir>), Value<'ir>>,
    /// A phi may name a block twice, and must then have one value for it.
    on_edges: Map<(Value<'ir>, Value<'ir>), Value<'ir>>,
}

impl<'ir> Hidden<'ir> {
    fn conceal(&mut self, slot: Use<'ir>) {
        let (value, function) = (slot.user.operand(slot.index), slot.user.function());
        let concealed = if value.is_constant() {
            self.constant(function, value)
        } else {
            let integers = integers_like(value.ty());
            let (zero, builder) = (self.constant(function, integers.zero()), Builder::for_use(slot));
            let place = if slot.user.is(Opcode::Phi) { builder.block().terminator() } else { slot.user };
            let bits = || builder.binary(mixer(slot.user), builder.reinterpret(value, integers), zero);
            let copy = || builder.reinterpret(bits(), value.ty());
            *self.on_edges.entry((place, value)).or_insert_with(copy)
        };
        slot.user.set_operand(slot.index, concealed);
    }

    fn disguise(&mut self, instruction: Value<'ir>) -> Value<'ir> {
        let (left, right, ty) = (instruction.operand(0), instruction.operand(1), instruction.ty());
        let is_product = instruction.is(Opcode::FMul);
        let neutral = self.constant(instruction.function(), ty.float_constant(if is_product { -0.0 } else { 1.0 }));
        let builder = Builder::before(instruction);
        let operands = match instruction.opcode() {
            Some(Opcode::FMul) => [left, right, neutral],
            Some(Opcode::FAdd) => [right, neutral, left],
            _ => [right, builder.float_negate(neutral), left],
        };
        builder.call_intrinsic("llvm.fma", &[ty], &operands)
    }

    fn constant(&mut self, function: Function<'ir>, literal: Value<'ir>) -> Value<'ir> {
        if let Some(&known) = self.constants.get(&(function, literal)) {
            return known;
        }
        let ty = literal.ty();
        let (_, zero) = *self.prologues.entry(function).or_insert_with(|| {
            let zero = opaque::zero(&Builder::before(function.after_allocas()));
            (zero, zero)
        });
        let lanes: Vec<_> = (0..ty.lanes().unwrap_or(0))
            .map(|lane| self.constant(function, lane_of(&Builder::after(zero), literal, lane)))
            .collect();
        let builder = Builder::after(self.prologues[&function].0);
        let hidden = if literal.is_undefined() {
            literal
        } else if ty.lanes().is_some() {
            builder.assemble(ty, &lanes)
        } else {
            let (zero, bits) = (builder.resize(zero, integers_like(ty), false), integers_like(ty));
            let sum = || builder.add(zero, builder.reinterpret(literal, bits));
            builder.reinterpret(if literal.is_zero() { zero } else { sum() }, ty)
        };
        if hidden.is_instruction() && hidden != zero {
            self.prologues.insert(function, (hidden, zero));
        }
        self.constants.insert((function, literal), hidden);
        hidden
    }
}

/// How the zero is mixed into an operand. IGC merges equal copies, and must not learn about one from a comparison of
/// another. A copy that is copied again is made with `add`, since two `xor`s cancel.
fn mixer(user: Value<'_>) -> Opcode {
    match user.is(Opcode::FCmp).then(|| user.float_predicate()) {
        Some(FloatPredicate::One | FloatPredicate::Ueq) => Opcode::Xor,
        Some(_) => Opcode::Or,
        None => Opcode::Add,
    }
}

/// The integer, or the vector of them, with the same widths.
fn integers_like(ty: Type<'_>) -> Type<'_> {
    ty.scalar().float_bits().map_or(ty, |bits| ty.with_scalar(ty.context().int(bits)))
}
