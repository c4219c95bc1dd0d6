//! Keeps the index of a vector of bytes wider than a byte.
//!
//! IGC drops the extension of an 8-bit index (`TypeDemote`), and from pvc on computes that index in 16 bits without
//! clearing the upper half (`PromoteInt8Type`). It also makes such vectors, of constant tables whose entries fit in
//! a byte. A mask would be folded wherever the index is known to be in range, so an index that IGC could narrow to a
//! byte gets a zero added that IGC cannot see.

use crate::{
    ir::{Builder, Function, Module, Opcode, Set, Space, TypeKind, Use, Value},
    rebuild::opaque::never,
    session::Session,
    target::igc::MOST_ENTRIES_IN_REGISTERS,
};

const MARK: &str = "xelower.wide_index";

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        let instructions = function.instructions();
        let mut indices: Vec<_> = instructions.iter().copied().flat_map(indices_of_bytes).collect();
        if indices.is_empty() {
            continue;
        }
        let narrowable = from_bytes(function, &instructions);
        indices.retain(|used| {
            let index = used.user.operand(used.index);
            narrowable.contains(&index) && !index.has_metadata(MARK)
        });
        if !indices.is_empty() {
            let entry = Builder::before(function.after_allocas());
            let zero = entry.select(never(&entry), entry.int(32, 256), entry.int(32, 0));
            indices.into_iter().for_each(|used| widen(used, zero));
        }
    }
}

fn widen<'ir>(Use { user, index }: Use<'ir>, zero: Value<'ir>) {
    let (builder, old) = (Builder::before(user), user.operand(index));
    let ty = if old.ty().int_bits() < Some(32) { zero.ty() } else { old.ty() };
    let new = builder.add(builder.resize(old, ty, user.is(Opcode::Gep)), builder.resize(zero, ty, false));
    new.mark(MARK);
    user.set_operand(index, new);
}

/// The indices that may come to choose a lane of a vector of bytes.
fn indices_of_bytes(user: Value<'_>) -> impl Iterator<Item = Use<'_>> {
    let indices = match user.opcode() {
        Some(Opcode::ExtractElement) if user.ty().int_bits() == Some(8) => 1..2,
        Some(Opcode::Gep) if is_table_of_small_numbers(user.operand(0)) => 1..user.operand_count(),
        _ => 0..0,
    };
    indices.map(move |index| Use { user, index })
}

fn is_table_of_small_numbers(pointer: Value<'_>) -> bool {
    let table = pointer.as_global().filter(|table| table.space() == Space::CONSTANT);
    let Some(entries) = table.and_then(|it| it.initializer()).filter(|it| matches!(it.ty().kind(), TypeKind::Array(_)))
    else {
        return false;
    };
    let (count, bits) = (entries.ty().member_count(), entries.ty().element().scalar().int_bits());
    let is_small =
        |index| entries.constant_member(index).and_then(Value::as_signed).is_none_or(|it| it.unsigned_abs() < 256);
    let is_string = bits == Some(8) && entries.operand_count() == 0;
    bits.is_some() && !is_string && count <= MOST_ENTRIES_IN_REGISTERS && (0..count).all(is_small)
}

/// The integers that are computed from a byte, or from something that may be one once IGC has inlined.
fn from_bytes<'ir>(function: Function<'ir>, instructions: &[Value<'ir>]) -> Set<Value<'ir>> {
    let is_source = |value: &Value<'ir>| match value.opcode() {
        _ if value.ty().scalar().int_bits() == Some(8) => true,
        Some(Opcode::Load) => matches!(value.operand(0).ty().space(), Some(Space::PRIVATE | Space::GENERIC)),
        Some(Opcode::Call) => value.callee().is_some_and(|callee| !callee.is_declaration()),
        None => !function.is_kernel(),
        _ => false,
    };
    let mut pending: Vec<_> = instructions.iter().copied().chain(function.parameters()).filter(is_source).collect();
    let mut found = Set::default();
    while let Some(value) = pending.pop() {
        let carries_numbers = value.ty().space().is_none() && value.ty().int_bits() != Some(1);
        if carries_numbers && found.insert(value) {
            pending.extend(value.uses().into_iter().map(|used| used.user));
        }
    }
    found
}
