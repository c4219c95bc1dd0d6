//! Has the device's own maths functions stand in for a library's, which a CPU needs and a GPU runs several times slower.
//! The library's code has one exact meaning, so a function that may round otherwise stands in only under `--fast-math`.

use crate::{
    dialect,
    ir::{CallingConvention, Module, TypeKind},
    options::matches_any,
    rebuild::arithmetic::float::{BINARY, UNARY},
    session::Session,
};

/// Beyond the lists of [`UNARY`] and [`BINARY`], with the number of operands. Each has only one right result.
const EXACT: &[(&str, usize)] = &[
    ("ceil", 1),
    ("fabs", 1),
    ("floor", 1),
    ("rint", 1),
    ("round", 1),
    ("sqrt", 1),
    ("trunc", 1),
    ("copysign", 2),
    ("fma", 3),
];

/// Turns their calls into calls of the C library, which a later stage replaces.
pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for function in module.functions() {
        let Some(symbol) = dialect::maths_routine(&function.name()) else { continue };
        let (ty, operands) = (function.signature().result(), function.signature().parameters());
        let name = match ty.kind() {
            TypeKind::Float => symbol.strip_suffix('f').unwrap_or_default(),
            TypeKind::Double => &symbol,
            _ => continue,
        };
        // OpenCL promises no accuracy for `lgamma`.
        let is_approximate = (operands.len() == 1 && UNARY.contains(&name) && name != "lgamma")
            || (operands.len() == 2 && BINARY.contains(&name));
        let is_known = EXACT.contains(&(name, operands.len())) || (is_approximate && session.options.fast_math);
        let is_free =
            module.function(&symbol).is_none_or(|it| it.is_declaration() && it.signature() == function.signature())
                && !matches_any(&session.options.imports, &symbol);
        if is_known && is_free && operands.iter().all(|&operand| operand == ty) {
            let standard = module.builtin(&symbol, function.signature(), &[]);
            for call in function.calls() {
                call.set_callee(function.signature(), *standard);
                call.set_convention(CallingConvention::SPIR_FUNC);
            }
        }
    }
}
