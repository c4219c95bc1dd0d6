//! `invoke` becomes `call` wherever nothing can be caught: a panic or a throw stops the work-item and unwinds nothing.
//! One whose handler could run and recover stays, for `xe-check` to refuse.

use crate::{
    analysis::{
        call_graph::callers_of,
        control_flow::{Predecessors, reached},
    },
    ir::{Block, Function, Module, Opcode, Set, Slot, Value},
    session::Session,
    target::builtins,
};

pub fn run<'ir>(module: Module<'ir>, _: &mut Session<'_>) {
    let mut functions = module.definitions();
    functions.retain(|function| function.personality().is_some());
    if functions.is_empty() {
        return;
    }
    let may_unwind = |holder: Value<'_>| !holder.has_attribute(Slot::Function, "nounwind");
    let throwers = module.declarations().into_iter().filter(|&it| may_unwind(*it) && !builtins::is_known(it));
    let throwing = callers_of(module, throwers);
    let may_throw = |invoke: Value<'ir>| invoke.callee().is_none_or(|it| may_unwind(*it) && throwing.contains(&it));
    for function in functions {
        let mut invokes: Vec<_> = function.blocks().map(Block::terminator).collect();
        let recovering = recovering_pads(function);
        invokes.retain(|&it| it.is(Opcode::Invoke) && !(recovering.contains(&it.successors()[1]) && may_throw(it)));
        invokes.into_iter().for_each(Value::make_plain_call);
        function.remove_unreachable_blocks();
        if !function.blocks().any(|block| block.terminator().is(Opcode::Invoke)) {
            function.drop_personality();
        }
    }
}

/// The handlers that catch, and after which the function may go on. Others clean up and throw again, or terminate.
fn recovering_pads<'ir>(function: Function<'ir>) -> Set<Block<'ir>> {
    let has_end = |block: Block<'ir>, opcode| block.terminator().is(opcode);
    let invokes = function.blocks().filter(|&block| has_end(block, Opcode::Invoke));
    let pads: Set<_> = invokes.map(|block| block.successors()[1]).collect();
    let usual = reached([function.entry()], |block| !pads.contains(&block));
    // A loop that never returns goes on with its next call.
    let calls_as_usual = |block| has_end(block, Opcode::Invoke) && usual.contains(&block) && !pads.contains(&block);
    let going_on = function.blocks().filter(|&block| has_end(block, Opcode::Ret) || calls_as_usual(block));
    let leading_on = Predecessors::new(function).leading_to(going_on, |_| true);
    let only_cleans_up =
        |pad: Block<'ir>| pad.instructions().any(|it| it.is(Opcode::LandingPad) && it.operand_count() == 0);
    pads.into_iter().filter(|&pad| !only_cleans_up(pad) && leading_on.contains(&pad)).collect()
}
