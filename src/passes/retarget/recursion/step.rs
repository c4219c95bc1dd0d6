//! Turns the body of a recursive function into `i32 step(ptr frame, ptr above, i32 state)`.

use super::{
    add_helper,
    frame::{Extent, Frame, at},
};
use crate::{
    analysis::{
        control_flow::Predecessors,
        lifetimes::{Lifetimes, is_marker},
        notes::Note,
    },
    ir::{Block, Builder, Function, Map, Opcode, Set, Space, Value},
    rebuild::slots::{distant_uses, pass_through_memory},
};

/// Returns the step, the extent of its frame, and how many states it has numbered from `first_resume` on.
pub fn build<'ir>(
    function: Function<'ir>,
    frames: &Map<Function<'ir>, Frame>,
    first_resume: u32,
) -> (Function<'ir>, Extent, u32) {
    let (module, context, frame) = (function.module(), function.module().context(), &frames[&function]);
    let (pointer, word) = (context.pointer(Space::PRIVATE), context.int(32));
    // A slot that is dead at every call within the group is needed only once, and not in each frame.
    let is_within = |call: Value<'ir>| call.callee().is_some_and(|callee| frames.contains_key(&callee));
    let unframed = if Note::Optimised.is_in(module) { Lifetimes::new(function).dead_at(is_within) } else { Vec::new() };
    let step = add_helper(function, "step", word.function(&[pointer, pointer, word]));
    step.take_body(function);
    let [base, above, state] = [0, 1, 2].map(|index| step.parameter(index));
    let (body, instructions) = (step.entry(), step.instructions());

    // This block runs in every step, so what it defines needs no place in the frame.
    let head = Builder::at_end(body.insert_before("dispatch"));
    let placeholder = head.jump(body);
    head.move_before(placeholder);
    for (index, parameter) in function.parameters().into_iter().enumerate() {
        parameter.replace_uses_with(frame.load_parameter(&head, base, index, parameter.ty()));
    }

    let (mut extent, mut calls) = (frame.head, Vec::new());
    for instruction in instructions {
        // Their scopes are those of one call.
        ["noalias", "alias.scope"].into_iter().for_each(|kind| instruction.drop_metadata(kind));
        if is_marker(instruction) {
            if !instruction.operands().any(|slot| unframed.contains(&slot)) {
                instruction.erase();
            }
        } else if unframed.contains(&instruction) {
            Builder::before(head.block().first().expect("a terminator")).insert(instruction.detach());
        } else if instruction.is(Opcode::Alloca) {
            let bytes = module.size_of(instruction.element_type()) * instruction.operand(0).as_unsigned().unwrap_or(1);
            instruction.replace_with(at(&head, base, extent.reserve(bytes, instruction.alignment())));
        } else if instruction.is(Opcode::Ret) {
            let builder = Builder::before(instruction);
            builder.ret(Some(frame.pop(&builder, base, instruction.operands().next())));
            instruction.erase();
        } else if let Some(callee) = instruction.callee().and_then(|callee| frames.get(&callee)) {
            calls.push(split_at_call(instruction, callee, above, first_resume + calls.len() as u32));
        } else if is_fixed_address(instruction, head.block()) {
            head.insert(instruction.detach());
        } else {
            instruction.drop_tail_marker();
        }
    }

    for value in live_across(step, &calls.iter().map(|call| call.resume).collect()) {
        pass_through_memory(value, at(&head, base, extent.reserve_for(module, value.ty())));
    }
    let cases: Vec<_> =
        calls.iter().zip(first_resume..).map(|(call, state)| (head.int(32, state), call.resume)).collect();
    head.switch(state, body, &cases);
    placeholder.erase();
    for call in &calls {
        Builder::before(call.jump).ret(Some(word.constant(call.callee_entry)));
        call.jump.erase();
    }
    (step, extent, calls.len() as u32)
}

/// Whether this only casts or offsets what `head` defines. Inference would lose such an address in the frame.
fn is_fixed_address<'ir>(instruction: Value<'ir>, head: Block<'ir>) -> bool {
    matches!(instruction.opcode(), Some(Opcode::AddrSpaceCast | Opcode::Gep))
        && instruction.operands().all(|operand| operand.parent().is_none_or(|block| block == head))
}

struct SplitCall<'ir> {
    /// Stands for the call until it is known which values live across it.
    jump: Value<'ir>,
    callee_entry: u32,
    resume: Block<'ir>,
}

fn split_at_call<'ir>(call: Value<'ir>, callee: &Frame, above: Value<'ir>, resume_state: u32) -> SplitCall<'ir> {
    let (builder, before) = (Builder::before(call), call.block());
    callee.push(&builder, above, &call.arguments(), builder.int(32, resume_state));
    let resume = Block::split_off_tail(call, "resume");
    match callee.load_result(&Builder::before(call), above, call.ty()) {
        Some(result) => call.replace_with(result),
        None => call.erase(),
    }
    SplitCall { jump: before.terminator(), callee_entry: callee.entry, resume }
}

/// The values that are defined before one of `resumes` and used after it.
fn live_across<'ir>(step: Function<'ir>, resumes: &Set<Block<'ir>>) -> Vec<Value<'ir>> {
    let predecessors = Predecessors::new(step);
    let mut values = step.instructions();
    values.retain(|&value| {
        let users = distant_uses(value).into_iter().map(|(_, block)| block);
        value.block() != step.entry() && !predecessors.leading_to(users, |it| it != value.block()).is_disjoint(resumes)
    });
    values
}
