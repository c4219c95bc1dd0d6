//! Expands the intrinsics that SPIR-V lacks. One on vectors is expanded lane by lane.

mod hints;
mod memory;
mod vector;

use crate::{
    ir::{Builder, Module, Type, TypeKind, Value},
    rebuild::{
        arithmetic::{lane_of, on_scalars},
        walk::replace_calls,
    },
    session::Session,
    target::legal,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    hints::remove_empty_assembly(module);
    if module.functions().iter().any(|function| hints::needs_folding(&function.name())) {
        module.run_llvm_passes("function(lower-constant-intrinsics)");
    }
    for function in module.declarations() {
        let Some(name) = function.intrinsic_name() else { continue };
        let name = name.trim_start_matches("llvm.").trim_start_matches("experimental.");
        if function.signature().parts().into_iter().all(can_be_split) {
            replace_calls(function, |call| expand_call(name, call));
        }
    }
}

fn can_be_split(ty: Type<'_>) -> bool {
    let is_scalable = ty.kind() == TypeKind::Other && legal::type_obstacle(ty).is_some();
    !is_scalable && ty.lanes() <= Some(legal::MOST_LANES) && ty.scalar().int_bits() <= Some(legal::MOST_BITS)
}

fn expand_call<'ir>(name: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    if let Some(operation) = memory::Operation::of_intrinsic(name) {
        return memory::mend(operation, name, call);
    }
    if hints::is_stray_lifetime(name, call) {
        return Some(call);
    }
    if legal::is_native_intrinsic(name, call.ty()) {
        return None;
    }
    let builder = &Builder::before(call);
    hints::expand(builder, name, call)
        .or_else(|| vector::expand(builder, name, call))
        .or_else(|| expand_lanes(builder, name, call))
}

fn expand_lanes<'ir>(builder: &Builder<'ir>, name: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    let (ty, arguments) = (call.ty(), call.arguments());
    let result_types = if ty.is_aggregate() { ty.parts() } else { vec![ty] };
    let first = *result_types.first()?;
    let (mut lanes, mut extracted) = (Vec::new(), Vec::new());
    for lane in 0..first.lanes().unwrap_or(1) {
        let scalars: Vec<_> = arguments.iter().map(|&argument| lane_of(builder, argument, lane)).collect();
        extracted.extend(scalars.iter().filter(|scalar| !arguments.contains(scalar)));
        let Some(results) = on_scalars(builder, name, &scalars, first.scalar()) else {
            Value::erase_if_dead(extracted);
            return None;
        };
        lanes.push(results);
    }
    let result = |(index, ty): (usize, Type<'ir>)| {
        // The exponent of `frexp` has any width.
        let fitted = |value: Value<'ir>| {
            if value.ty() == ty.scalar() { value } else { builder.resize(value, ty.scalar(), true) }
        };
        let lanes: Vec<_> = lanes.iter().map(|results| fitted(results[index])).collect();
        if ty.lanes().is_some() { builder.assemble(ty, &lanes) } else { lanes[0] }
    };
    let results: Vec<_> = result_types.into_iter().enumerate().map(result).collect();
    Some(if ty.is_aggregate() { builder.assemble(ty, &results) } else { results[0] })
}
