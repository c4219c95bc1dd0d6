//! In an initialiser, the back end takes an offset into a variable for the number of a field or an element. So each
//! variable that is pointed into from there becomes an array of bytes, where the two are the same.

use crate::{
    ir::{Global, Module, Opcode},
    rebuild::variables,
    session::Session,
    target::mangling::demangle,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for global in module.globals().into_iter().filter(|&global| is_pointed_into(global)) {
        let ty = global.value_type();
        let is_bytes = ty.member_count() > 0 && ty == module.context().int(8).array(ty.member_count());
        if !is_bytes && !variables::as_bytes(global) {
            let message = format!(
                "LLVM's back end would misplace the addresses that initialisers take inside `{}`",
                demangle(&global.name())
            );
            session.error(*global, message, "let xelower write the SPIR-V, or store those addresses from a kernel");
        }
    }
}

fn is_pointed_into(global: Global<'_>) -> bool {
    global.drop_dead_constant_users();
    let mut pending = vec![(*global, false)];
    while let Some((constant, has_offset)) = pending.pop() {
        for user in constant.uses().into_iter().map(|used| used.user).filter(|user| !user.is_instruction()) {
            if user.is_constant_expression() {
                pending.push((user, has_offset || user.is(Opcode::Gep)));
            } else if has_offset {
                return true;
            }
        }
    }
    false
}
