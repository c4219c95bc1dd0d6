//! Expands the intrinsics that the back end lacks or gets wrong. One on vectors is expanded lane by lane.

pub mod bits;
pub mod float;
mod hints;
pub mod integer;
pub mod memory;
mod vector;

use super::{lane_of, replace_calls};
use crate::{
    ir::{Builder, Module, Opcode, Type, TypeKind, Value},
    legal,
};

pub fn expand(module: Module<'_>) {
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

/// Builds the results of an intrinsic on scalars. `result` is the type of the first.
pub fn on_scalars<'ir>(
    builder: &Builder<'ir>,
    name: &str,
    arguments: &[Value<'ir>],
    result: Type<'ir>,
) -> Option<Vec<Value<'ir>>> {
    if legal::is_native_intrinsic(name, result) {
        return Some(vec![builder.call_intrinsic(&format!("llvm.{name}"), &[result], arguments)]);
    }
    match arguments.first()?.ty().kind() {
        TypeKind::Int(_) => integer::expand(builder, name, arguments, result),
        TypeKind::Half | TypeKind::BFloat | TypeKind::Float | TypeKind::Double => {
            float::expand(builder, name, arguments, result)
        }
        TypeKind::Pointer(_) if name == "ptrmask" => Some(vec![mask_pointer(builder, arguments[0], arguments[1])]),
        _ => None,
    }
}

/// As [`on_scalars`], for an intrinsic that is known to exist, with one result of its first argument's type.
fn apply<'ir>(builder: &Builder<'ir>, name: &str, arguments: &[Value<'ir>]) -> Value<'ir> {
    on_scalars(builder, name, arguments, arguments[0].ty()).expect("an intrinsic with an expansion")[0]
}

/// Moves the pointer instead of making one from an integer, so that it keeps its object.
fn mask_pointer<'ir>(builder: &Builder<'ir>, pointer: Value<'ir>, mask: Value<'ir>) -> Value<'ir> {
    let address = builder.cast(Opcode::PtrToInt, pointer, mask.ty());
    builder.byte_offset(pointer, builder.sub(builder.and(address, mask), address))
}
