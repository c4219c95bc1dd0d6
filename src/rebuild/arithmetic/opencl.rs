//! Calling OpenCL's builtins.

use crate::ir::{Builder, Type, TypeKind, Value};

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
