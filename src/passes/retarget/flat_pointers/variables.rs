//! Chooses the memory for each variable of a flat module.

use crate::{
    dialect::machine::{DYNAMIC_LOCAL, LOCAL_SECTION},
    ir::{Global, Linkage, Opcode, Set, Space, Use, Value},
};

/// The space for a variable that is in space 0. For constant memory, which has no generic addresses, it adds the
/// variable and each pointer into it to `constant_pointers`.
pub fn choose_space<'ir>(global: Global<'ir>, constant_pointers: &mut Set<Value<'ir>>) -> Space {
    if global.section() == LOCAL_SECTION || (global.is_declaration() && global.name() == DYNAMIC_LOCAL) {
        return Space::LOCAL;
    }
    let is_plain_data = global.is_read_only()
        && global.initializer().is_some_and(|value| !value.constant_leaves().any(Value::is_global_symbol));
    let pointers = (is_plain_data && global.linkage() == Linkage::Internal).then(|| pointers_if_only_read(global));
    match pointers.flatten() {
        Some(pointers) => {
            constant_pointers.extend(pointers);
            Space::CONSTANT
        }
        None => Space::GLOBAL,
    }
}

fn pointers_if_only_read(global: Global<'_>) -> Option<Vec<Value<'_>>> {
    global.drop_dead_constant_users();
    let (mut pointers, mut pending) = (Vec::new(), vec![*global]);
    while let Some(pointer) = pending.pop() {
        pointers.push(pointer);
        for Use { user, index } in pointer.uses() {
            match user.opcode()? {
                Opcode::Gep if user.ty().is_pointer() => pending.push(user),
                Opcode::Load if user.ordering().is_none() => {}
                Opcode::Call if index == 1 && user.called_intrinsic()? == "llvm.memcpy" => {}
                _ => return None,
            }
        }
    }
    Some(pointers)
}
