//! Which stack slots IGC takes for arrays, and which of them an access may turn out to touch.

use crate::ir::{Function, Module, Opcode, Set, Space, Type, TypeKind, Value};

pub fn may_be_private(value: &Value<'_>) -> bool {
    matches!(value.ty().space(), Some(Space::PRIVATE | Space::GENERIC))
}

pub fn widens_private(cast: Value<'_>) -> bool {
    cast.is(Opcode::AddrSpaceCast) && cast.operand(0).ty().space() == Some(Space::PRIVATE)
}

/// Whether this is the type that `keep_in_plain_memory` gives a slot.
pub fn is_plain_memory(ty: Type<'_>) -> bool {
    let is_pair = |pair: Type<'_>| pair.kind() == TypeKind::Struct && pair.member_count() == 2;
    let is_array = |first: Type<'_>| first.is_aggregate() || first.lanes().is_some();
    ty.kind() == TypeKind::Array(1)
        && is_pair(ty.element())
        && is_array(ty.element().member(0))
        && ty.element().member(1).int_bits() == Some(8)
}

/// What an array holds, through arrays and structs of one member. `None` for a type that IGC takes for no array.
pub fn innermost_element(mut ty: Type<'_>) -> Option<Type<'_>> {
    if is_plain_memory(ty) {
        return None;
    }
    let mut is_array = false;
    loop {
        match ty.kind() {
            TypeKind::Array(_) => (ty, is_array) = (ty.element(), true),
            TypeKind::Struct if ty.member_count() == 1 => ty = ty.member(0),
            _ => return (is_array || ty.lanes().is_some()).then_some(ty.scalar()),
        }
    }
}

/// All that these pointers may be computed from, once IGC has inlined and promoted what it can.
pub fn origins<'ir>(module: Module<'ir>, mut pending: Vec<Value<'ir>>) -> Set<Value<'ir>> {
    let (mut found, mut has_seen_memory, mut returning) = (Set::default(), false, Set::default());
    while let Some(pointer) = pending.pop() {
        if pointer.is_constant() || !may_be_private(&pointer) || !found.insert(pointer) {
            continue;
        }
        match pointer.opcode() {
            None => {
                let function = pointer.function();
                let index = function.parameters().iter().position(|&it| it == pointer).expect("a parameter");
                pending.extend(function.calls().into_iter().map(|call| call.operand(index)));
            }
            Some(Opcode::Call) => {
                let blocks = pointer.callee().filter(|&it| returning.insert(it)).into_iter().flat_map(Function::blocks);
                let returns = blocks.map(|block| block.terminator()).filter(|exit| exit.is(Opcode::Ret));
                pending.extend(returns.flat_map(Value::operands));
            }
            Some(Opcode::Load) if !std::mem::replace(&mut has_seen_memory, true) => {
                pending.extend(module.instructions().filter(|it| it.is(Opcode::Store)).map(|store| store.operand(0)));
            }
            Some(Opcode::Load) => {}
            Some(_) => pending.extend(pointer.operands()),
        }
    }
    found
}
