//! IGC takes `to_global` to succeed if it finds no cast of a local or private pointer to generic, and it overlooks
//! the casts of variables. So `to_global` becomes what IGC's library defines it as: neither local nor private.
//! Where memory is all one, as in Intel's CPU runtime, every such cast succeeds. So both at once count as global too.

use crate::{
    analysis::pointers::tested_space,
    ir::{Builder, Module, Opcode, Space, Value},
    rebuild::walk::replace_calls,
    session::Session,
    target::spirv::try_cast,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for declaration in module.declarations() {
        replace_calls(declaration, |call| (tested_space(call) == Some(Space::GLOBAL)).then(|| by_exclusion(call)));
    }
}

fn by_exclusion(call: Value<'_>) -> Value<'_> {
    let (builder, pointer) = (Builder::before(call), call.operand(0));
    let [local, private] = [Space::LOCAL, Space::PRIVATE]
        .map(|space| builder.cast(Opcode::PtrToInt, try_cast(&builder, pointer, space), builder.context().int(64)));
    let global = builder.cast_to_space(pointer, Space::GLOBAL);
    let is_elsewhere = builder.xor(builder.is_zero(local), builder.is_zero(private));
    builder.select(is_elsewhere, call.ty().zero(), global)
}
