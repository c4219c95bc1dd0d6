//! Stores as integers the pointers in initialisers that are only numbers: an empty slice's, or a function's.
//! LLVM's back end cannot write `inttoptr` there. The bytes stay the same.

use crate::ir::{Linkage, Map, Module, Opcode, TypeKind, Value};

pub fn store_as_integers(module: Module<'_>) {
    for variable in module.globals().into_iter().filter(|variable| variable.linkage() != Linkage::Appending) {
        let Some(old) = variable.initializer() else { continue };
        let new = old.rewrite_constant(&mut Map::default(), |part, members| with_integers(module, part, members));
        if new != old {
            let successor = variable.successor(new.ty(), variable.space());
            successor.set_initializer(new);
            variable.replace_uses_with(*successor);
            variable.erase_symbol();
        }
    }
}

fn with_integers<'ir>(module: Module<'ir>, old: Value<'ir>, members: &[Value<'ir>]) -> Value<'ir> {
    let (context, types) = (module.context(), members.iter().map(|member| member.ty()).collect::<Vec<_>>());
    match old.ty().kind() {
        TypeKind::Pointer(space) if old.is(Opcode::IntToPtr) => {
            members[0].as_unsigned().map_or(old, |number| context.int(module.pointer_bits(space)).constant(number))
        }
        _ if old.is_constant_expression() || members.iter().copied().eq(old.operands().take(members.len())) => old,
        TypeKind::Array(length) if types.iter().all(|&ty| ty == types[0]) => {
            types[0].array(length).constant_aggregate(members)
        }
        _ => context.structure(&types, old.ty().is_packed()).constant_aggregate(members),
    }
}
