//! Rust's `invoke` becomes `call`: a panic stops the work-item and unwinds nothing, whatever `-Cpanic` said.
//! C++ can catch its exceptions, so its `invoke`s stay for `xe-check` to refuse.

use crate::{
    ir::{Builder, Module, Opcode, Value},
    rebuild::signature::same_positions,
};

pub fn drop_rust_cleanups(module: Module<'_>) {
    for function in module.definitions() {
        if function.personality().is_some_and(|personality| personality.name() == "rust_eh_personality") {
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
