//! For position-independent code, LLVM turns a table of addresses into one of 32-bit distances from the table. On the
//! device variables can be any distance apart, so this turns it back.

use crate::{
    ir::{Builder, Function, Global, Map, Module, Opcode, Value},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let mut absolute = Map::default();
    let mut loads = module.declarations();
    loads.retain(|function| function.intrinsic_name().as_deref() == Some("llvm.load.relative"));
    for call in loads.into_iter().flat_map(Function::calls) {
        let Some(table) = call.operand(0).as_global() else { continue };
        let Some(addresses) = *absolute.entry(table).or_insert_with(|| table_of_addresses(table)) else { continue };
        let builder = Builder::before(call);
        let offset = builder.resize(call.operand(1), builder.context().int(64), true);
        // An address is twice as long as a distance.
        call.replace_with(builder.load(call.ty(), builder.byte_offset(*addresses, builder.add(offset, offset))));
    }
    if !absolute.is_empty() {
        module.run_llvm_passes("globaldce");
    }
}

fn table_of_addresses(table: Global<'_>) -> Option<Global<'_>> {
    let addresses: Vec<_> = table.initializer()?.operands().map(address_in).collect::<Option<_>>()?;
    let ty = addresses.first()?.ty().array(addresses.len() as u64);
    let new = table.successor(ty, table.space());
    new.set_initializer(ty.constant_aggregate(&addresses));
    new.aligned(8);
    Some(new)
}

/// Takes apart `trunc (sub (ptrtoint address, ptrtoint table))`.
fn address_in(distance: Value<'_>) -> Option<Value<'_>> {
    let steps = [Opcode::Trunc, Opcode::Sub, Opcode::PtrToInt];
    steps.into_iter().try_fold(distance, |value, opcode| value.is(opcode).then(|| value.operand(0)))
}
