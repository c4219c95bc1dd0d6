//! LLVM's intrinsics on numbers, built from the operations that the device has.

use crate::{
    ir::{Builder, Opcode, Type, TypeKind, Value},
    target::legal,
};

pub mod bits;
pub mod complex;
pub mod division;
pub mod float;
pub mod integer;
pub mod opencl;
pub mod wide;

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

/// The lane of a vector, or a scalar that stands for every lane.
pub fn lane_of<'ir>(builder: &Builder<'ir>, value: Value<'ir>, lane: u32) -> Value<'ir> {
    if value.ty().lanes().is_some() { builder.extract(value, lane.into()) } else { value }
}

/// The width of a scalar integer.
#[track_caller]
pub fn width(value: Value<'_>) -> u32 {
    value.ty().int_bits().expect("an integer")
}
