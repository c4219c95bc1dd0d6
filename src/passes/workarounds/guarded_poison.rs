//! Keeps IGC from making poison where only a test, or a `freeze`, holds it back.
//!
//! In `n < 32 && x >> n > 5` the shift may run first, since the `select` that joins the tests drops its poison. IGC
//! turns that `select` into an `and`, which does not. If unrolling or inlining then shows `n` to be 40, the branch is on
//! poison, and IGC deletes all that leads to it. SPIR-V has no `freeze`, so the operation gets a result for every input.

use std::cell::OnceCell;

use crate::{
    analysis::{builtin_reads::read, private_arrays::may_be_private},
    ir::{Builder, Function, Module, Opcode, Set, Space, Value},
    rebuild::opaque,
    session::Session,
    target::{legal::is_boolean, mangling::base_name},
};

const HIDDEN: &str = "xelower.hidden_operand";

/// Has to run before each `freeze` is dropped.
pub fn before_freezes(module: Module<'_>, _: &mut Session<'_>) {
    module.definitions().into_iter().for_each(|function| defuse(function, |end| end.is(Opcode::Freeze)));
}

/// Has to run after the expansions, since `fptosi.sat` and others become just such guards.
pub fn before_tests(module: Module<'_>, _: &mut Session<'_>) {
    // IGC may follow a value through private memory and calls, to a test that is not seen here.
    let may_test = |end: Value<'_>| match end.opcode() {
        Some(Opcode::Store) => may_be_private(&end.operand(1)),
        Some(Opcode::Call) => end.callee().is_some_and(|callee| !callee.is_declaration()),
        Some(Opcode::Ret | Opcode::Switch) => true,
        _ => is_boolean(end.ty()),
    };
    module.definitions().into_iter().for_each(|function| defuse(function, may_test));
}

fn defuse<'ir>(function: Function<'ir>, is_end: impl Fn(Value<'ir>) -> bool) {
    let instructions = function.instructions();
    let risky: Vec<_> = instructions.iter().filter_map(|&it| Some((it, deciding_operand(it)?))).collect();
    if risky.is_empty() {
        return;
    }
    let leading = leading_to(instructions.into_iter().filter(|&it| is_end(it)).collect());
    let (unknown, zero) = (OnceCell::new(), OnceCell::new());
    for (instruction, index) in risky.into_iter().filter(|(instruction, _)| leading.contains(instruction)) {
        let (builder, operand) = (Builder::before(instruction), instruction.operand(index));
        if unknown.get_or_init(|| never_constant(function)).contains(&operand) {
            continue;
        }
        let harmless = match bound(instruction) {
            Some(bound) if bound.is_power_of_two() => builder.and(operand, operand.ty().constant(bound - 1)),
            Some(bound) => builder.binary(Opcode::URem, operand, operand.ty().constant(bound)),
            None => {
                instruction.mark(HIDDEN);
                hide(&builder, operand, *zero.get_or_init(|| opaque::zero(&Builder::before(function.after_allocas()))))
            }
        };
        instruction.set_operand(index, harmless);
    }
}

/// A `select` would not do, since IGC moves the conversion into its arms.
fn hide<'ir>(builder: &Builder<'ir>, float: Value<'ir>, zero: Value<'ir>) -> Value<'ir> {
    let ty = float.ty();
    let word = ty.context().int(ty.scalar().float_bits().expect("a float"));
    let (bits, zero) = (ty.with_scalar(word), builder.resize(zero, word, false));
    let zeros = ty.lanes().map_or(zero, |lanes| builder.assemble(bits, &vec![zero; lanes as usize]));
    builder.reinterpret(builder.binary(Opcode::Xor, builder.reinterpret(float, bits), zeros), ty)
}

/// The operand that may make this poison: the amount of a shift, a lane's number, or a float that is to be an integer.
fn deciding_operand(instruction: Value<'_>) -> Option<usize> {
    let Some(bound) = bound(instruction) else {
        return (makes_float_an_integer(instruction) && !instruction.has_metadata(HIDDEN)).then_some(0);
    };
    let operand = instruction.operand(1);
    let is_too_narrow = operand.ty().scalar().int_bits()? <= bound.ilog2();
    (!is_too_narrow && !operand.is_below(bound)).then_some(1)
}

/// IGC's own saturating conversions are such guards too.
fn makes_float_an_integer(instruction: Value<'_>) -> bool {
    let is_conversion = |callee: Function<'_>| {
        let symbol = callee.name();
        ["convert_", "__spirv_ConvertFTo"].iter().any(|start| base_name(&symbol).starts_with(start))
    };
    match instruction.callee() {
        Some(callee) => {
            instruction.ty().scalar().int_bits().is_some()
                && instruction.operand(0).ty().scalar().float_bits().is_some()
                && callee.is_declaration()
                && is_conversion(callee)
        }
        None => matches!(instruction.opcode(), Some(Opcode::FpToSi | Opcode::FpToUi)),
    }
}

/// What the second operand has to be less than.
fn bound(instruction: Value<'_>) -> Option<u64> {
    match instruction.opcode()? {
        Opcode::Shl | Opcode::LShr | Opcode::AShr => instruction.ty().scalar().int_bits().map(u64::from),
        Opcode::ExtractElement => instruction.operand(0).ty().lanes().map(u64::from),
        _ => None,
    }
}

/// The values that depend on the launch however IGC inlines and unrolls.
fn never_constant(function: Function<'_>) -> Set<Value<'_>> {
    let mut unknown: Set<_> = function.parameters().into_iter().filter(|_| function.is_kernel()).collect();
    for instruction in function.blocks_in_dominance_order().into_iter().flat_map(|block| block.instructions()) {
        let is_unknown = |operand: Value<'_>| unknown.contains(&operand);
        let is_new = match instruction.opcode() {
            Some(Opcode::Phi) => instruction.operands().all(is_unknown),
            Some(Opcode::Select) => instruction.operands().skip(1).all(is_unknown),
            Some(Opcode::Load) => {
                let address = instruction.operand(0);
                is_unknown(address)
                    && matches!(address.ty().space(), Some(Space::GLOBAL | Space::CONSTANT | Space::LOCAL))
            }
            Some(Opcode::Call) if instruction.callee().is_none_or(|callee| !callee.is_declaration()) => false,
            // One lane or member that is a constant is enough.
            Some(Opcode::InsertElement | Opcode::InsertValue | Opcode::ShuffleVector) => {
                instruction.operands().take(2).all(|part| is_unknown(part) || part.is_undefined())
            }
            _ => instruction.operands().any(is_unknown),
        };
        if is_new || read(function.module(), instruction).is_some_and(|read| read.variable.name.ends_with("Id")) {
            unknown.insert(instruction);
        }
    }
    unknown
}

/// The instructions that these are computed from.
fn leading_to(mut pending: Vec<Value<'_>>) -> Set<Value<'_>> {
    let mut found = Set::default();
    while let Some(value) = pending.pop() {
        // An address that is poison is the program's own fault.
        if found.insert(value) && !value.is(Opcode::Load) {
            pending.extend(value.operands().filter(|operand| operand.is_instruction()));
        }
    }
    found
}
