//! Turns `__spirv_SpecConstantComposite` into plain insertions, which later stages can split like any other.
//!
//! A host sets only the scalars of a specialisation constant, so the composite is just the sum of its members.

use crate::{
    ir::{Builder, Module, Value},
    rebuild::walk::replace_calls,
    session::Session,
    target::mangling::base_name,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.declarations() {
        if base_name(&function.name()).starts_with("__spirv_SpecConstantComposite") {
            replace_calls(function, assemble);
        }
    }
}

fn assemble(call: Value<'_>) -> Option<Value<'_>> {
    let (ty, members) = (call.ty(), call.arguments());
    let fits =
        members.len() as u64 == ty.member_count() && members.iter().zip(0..).all(|(it, at)| it.ty() == ty.member(at));
    (fits && !members.is_empty()).then(|| Builder::before(call).assemble(ty, &members))
}
