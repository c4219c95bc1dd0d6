//! IGC moves a load from a phi of global addresses into the blocks before the phi, even into one that may branch
//! elsewhere. It then reads an address that the program had tested and turned down. So a step parts the load from the phi.

use crate::{
    ir::{Builder, Module, Opcode, Space, Value},
    rebuild::opaque,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        let phis = function.blocks().flat_map(|block| block.phis());
        let loads: Vec<_> = phis.flat_map(loads_beside).collect();
        if !loads.is_empty() {
            let zero = opaque::zero(&Builder::before(function.after_allocas()));
            loads.into_iter().for_each(|it| it.set_operand(0, Builder::before(it).byte_offset(it.operand(0), zero)));
        }
    }
}

/// IGC wants the load to be the phi's only user. Others may yet be dropped, but hardly the step of a loop.
fn loads_beside(phi: Value<'_>) -> Vec<Value<'_>> {
    let is_stepped = phi.operands().any(|next| next.is(Opcode::Gep) && next.operand(0) == phi);
    if is_stepped || !matches!(phi.ty().space(), Some(Space::GLOBAL | Space::CONSTANT)) {
        return Vec::new();
    }
    // An empty step is gone by the time that IGC looks.
    let is_empty_step = |it: &Value<'_>| it.is(Opcode::Gep) && it.operands().skip(1).all(Value::is_zero);
    let mut users: Vec<_> = phi.uses().into_iter().map(|used| used.user).collect();
    let further: Vec<_> = users.iter().copied().filter(is_empty_step).flat_map(Value::uses).collect();
    users.extend(further.into_iter().map(|used| used.user));
    users.retain(|user| user.is(Opcode::Load));
    users
}
