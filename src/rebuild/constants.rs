//! Turning constants that hide a computation into instructions, where passes can rewrite them like any other.

use crate::ir::{Builder, Function, Map, Opcode, TypeKind, Use, Value};

/// Replaces each constant operand that is `wanted`, or has a `wanted` constant inside, with instructions.
/// `wanted` is asked about constant expressions and about aggregates that are not plain data.
///
/// LLVM's `convertUsersOfConstantsToInstructions` would do, but LLVM 16 lacks it.
pub fn expand_constants<'ir>(function: Function<'ir>, wanted: impl Fn(Value<'ir>) -> bool) {
    let mut holds_wanted = Map::default();
    let mut must_expand = |root: Value<'ir>| {
        let mut pending = vec![root];
        while let Some(&constant) = pending.last() {
            let inner = || constant.operands().filter(|operand| operand.is_compound_constant());
            let waiting = pending.len();
            if !holds_wanted.contains_key(&constant) {
                pending.extend(inner().filter(|operand| !holds_wanted.contains_key(operand)));
                if pending.len() > waiting {
                    continue;
                }
                let holds = wanted(constant) || inner().any(|operand| holds_wanted[&operand]);
                holds_wanted.insert(constant, holds);
            }
            pending.pop();
        }
        holds_wanted[&root]
    };

    let mut pending = function.instructions();
    pending.retain(|instruction| instruction.has_compound_operand() && !instruction.is(Opcode::LandingPad));
    pending.reverse();
    while let Some(user) = pending.pop() {
        // A phi that lists a block twice must have the same value for it both times.
        let mut by_block = Map::default();
        for index in 0..user.operand_count() {
            let constant = user.operand(index);
            if !constant.is_compound_constant() || !must_expand(constant) {
                continue;
            }
            let builder = Builder::for_use(Use { user, index });
            let key = (builder.block(), constant);
            let expanded = *by_block.entry(key).or_insert_with(|| expand_one_level(&builder, constant, &mut pending));
            user.set_operand(index, expanded);
        }
    }
}

/// Builds the instructions for the outermost level of `constant`, and adds them to `pending`.
fn expand_one_level<'ir>(builder: &Builder<'ir>, constant: Value<'ir>, pending: &mut Vec<Value<'ir>>) -> Value<'ir> {
    if constant.is_constant_expression() {
        let instruction = builder.expression(constant);
        pending.push(instruction);
        return instruction;
    }
    // The builder would fold constant members back into a constant, so it starts from a stand-in.
    let stand_in = builder.freeze(constant.ty().poison());
    let whole = constant.operands().zip(0..).fold(stand_in, |whole, (member, index)| {
        let step = builder.with_member(whole, index, member);
        pending.push(step);
        step
    });
    stand_in.replace_with(constant.ty().poison());
    whole
}

/// Null is null in every space, also where SPIR-V has no cast between the two.
pub fn fold_null_casts(function: Function<'_>) {
    let mut done = Map::default();
    for instruction in function.instructions() {
        if instruction.has_compound_operand() {
            for (index, operand) in instruction.operands().enumerate().filter(|(_, it)| it.is_compound_constant()) {
                instruction.set_operand(index, operand.rewrite_constant(&mut done, fold_null_cast));
            }
        }
        if instruction.is(Opcode::AddrSpaceCast) && instruction.operand(0).is_zero() {
            instruction.replace_with(instruction.ty().zero());
        }
    }
}

/// As [`fold_null_casts`], for [`Value::rewrite_constant`].
pub fn fold_null_cast<'ir>(constant: Value<'ir>, operands: &[Value<'ir>]) -> Value<'ir> {
    match operands {
        [source] if constant.is(Opcode::AddrSpaceCast) && source.is_zero() => constant.ty().zero(),
        [] => constant,
        _ => constant.constant_with_operands(operands, constant.ty()),
    }
}

/// For [`Value::rewrite_constant`].
pub fn zero_if_undefined<'ir>(constant: Value<'ir>, operands: &[Value<'ir>]) -> Value<'ir> {
    match operands {
        [] if constant.is_undefined() && constant.ty().kind() != TypeKind::TargetExtension => constant.ty().zero(),
        [] => constant,
        _ => constant.constant_with_operands(operands, constant.ty()),
    }
}

/// The integer that a constant pointer was made from.
pub fn number_in(mut pointer: Value<'_>) -> Option<Value<'_>> {
    if pointer.is(Opcode::AddrSpaceCast) {
        pointer = pointer.operand(0);
    }
    pointer.is(Opcode::IntToPtr).then(|| pointer.operand(0)).filter(|number| number.as_unsigned().is_some())
}
