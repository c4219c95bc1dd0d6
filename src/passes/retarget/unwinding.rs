//! In a language whose unwinding only cleans up, `invoke` becomes `call`: a panic stops the work-item and unwinds
//! nothing. C++ can catch its exceptions, so its `invoke`s stay for `xe-check` to refuse.

use crate::{
    dialect,
    ir::{Builder, Module, Opcode, Value},
    rebuild::signature::same_positions,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        if function.personality().is_some_and(|personality| dialect::only_cleans_up(&personality.name())) {
            function.instructions().into_iter().filter(|it| it.is(Opcode::Invoke)).for_each(turn_into_call);
            function.remove_unreachable_blocks();
            function.drop_personality();
        }
    }
}

fn turn_into_call(invoke: Value<'_>) {
    let (builder, successors) = (Builder::before(invoke), invoke.successors());
    for phi in successors[1].phis() {
        let edge = phi.incoming().iter().position(|&(_, from)| from == invoke.block());
        phi.remove_incoming(edge.expect("a value for each edge"));
    }
    let call = builder.call_indirect(invoke.called_type(), invoke.called_value(), &invoke.arguments());
    call.set_convention(invoke.convention());
    call.copy_attributes(invoke, &same_positions(invoke.argument_count()));
    builder.jump(successors[0]);
    invoke.replace_with(call);
}
