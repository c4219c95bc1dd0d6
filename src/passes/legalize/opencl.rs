//! Calling OpenCL's builtins.

use super::lane_of;
use crate::{
    ir::{Builder, Opcode, Type, TypeKind, Value},
    legal::is_number,
};

/// What makes a call that nobody uses go away.
const PURE: &[&str] = &["willreturn", "memory"];

/// Calls a builtin on scalar floats, `int`s, and private pointers to `int`.
pub fn call<'ir>(builder: &Builder<'ir>, name: &str, result: Type<'ir>, arguments: &[Value<'ir>]) -> Value<'ir> {
    let code = |argument: &Value| match argument.ty().kind() {
        TypeKind::Half => "Dh",
        TypeKind::Float => "f",
        TypeKind::Double => "d",
        TypeKind::Pointer(_) => "Pi",
        _ => "i",
    };
    let symbol = format!("_Z{}{name}{}", name.len(), arguments.iter().map(code).collect::<String>());
    let writes = arguments.iter().any(|argument| argument.ty().is_pointer());
    builder.call_builtin(&symbol, result, arguments, if writes { &[] } else { PURE })
}

/// The upper half of the unsigned product of two `i64`.
pub fn multiply_high<'ir>(builder: &Builder<'ir>, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
    builder.call_builtin("_Z6mul_himm", left.ty(), &[left, right], PURE)
}

/// `frem` is exact, as `fmod` is. IGC computes `OpFRem` from a rounded quotient.
pub fn expand_remainder(instruction: Value<'_>) -> Option<Value<'_>> {
    let ty = instruction.ty();
    (instruction.is(Opcode::FRem) && is_number(ty)).then(|| {
        let builder = &Builder::before(instruction);
        let lane = |lane| {
            let operands: Vec<_> = instruction.operands().map(|operand| lane_of(builder, operand, lane)).collect();
            call(builder, "fmod", ty.scalar(), &operands)
        };
        ty.lanes().map_or_else(|| lane(0), |lanes| builder.assemble(ty, &(0..lanes).map(lane).collect::<Vec<_>>()))
    })
}
