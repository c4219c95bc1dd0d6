//! IGC turns loads from small or two-valued constant arrays into selects and register moves. It takes the last index
//! of any `getelementptr` as the number of an element, and any load as one of an element. It leaves structs alone, so
//! an array that is used in another way goes into one.

use crate::{
    ir::{Global, Module, Opcode, Set, Space, Type, TypeKind, Value},
    session::Session,
    target::igc::MOST_ENTRIES_IN_REGISTERS,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for table in module.globals().into_iter().filter(|table| table.space() == Space::CONSTANT) {
        let Some(entries) = table.initializer().filter(|&entries| tempts_igc(entries)) else { continue };
        table.drop_dead_constant_users();
        if !table.uses().iter().all(|used| only_loads_entries(used.user, entries.ty())) {
            wrap(table, entries);
        }
    }
}

fn tempts_igc(entries: Value<'_>) -> bool {
    let ty = entries.ty();
    if !matches!(ty.kind(), TypeKind::Array(_)) || ty.element().primitive_bits().is_none() || entries.is_zero() {
        return false;
    }
    // Bytes count as a string, unless some are undefined and so have to be listed as operands.
    let is_string = ty.element().int_bits() == Some(8) && entries.operand_count() == 0;
    let mut distinct = Set::default();
    let has_two_values = |index| {
        distinct.insert(entries.constant_member(index));
        distinct.len() <= 2
    };
    !is_string && (ty.member_count() <= MOST_ENTRIES_IN_REGISTERS || (0..ty.member_count()).all(has_two_values))
}

fn only_loads_entries<'ir>(user: Value<'ir>, array: Type<'ir>) -> bool {
    let loads_entry = |load: Value<'ir>| load.is(Opcode::Load) && load.ty() == array.element();
    let names_entry = || match user.operand_count() {
        2 => user.element_type() == array.element(),
        3 => user.element_type() == array && user.operand(1).is_zero(),
        _ => false,
    };
    user.is(Opcode::Load)
        || (user.is(Opcode::Gep) && names_entry() && user.uses().iter().all(|used| loads_entry(used.user)))
}

fn wrap<'ir>(table: Global<'ir>, entries: Value<'ir>) {
    let ty = entries.ty().context().structure(&[entries.ty()], false);
    let wrapped = table.successor(ty, Space::CONSTANT);
    wrapped.set_initializer(ty.constant_aggregate(&[entries]));
    table.replace_uses_with(*wrapped);
    table.erase_symbol();
}
