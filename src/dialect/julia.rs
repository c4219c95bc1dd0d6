//! Julia, as `code_llvm` writes it: one method, in which each method that was not inlined is only declared.

use super::{Dialect, Meaning};
use crate::{
    ir::{Function, Opcode, Slot, TypeKind, Value},
    target::mangling::source_symbol,
};

pub const DIALECT: Dialect = Dialect {
    numbered_routine: routine,
    hint_for_undefined: |symbol| match method_name(symbol) {
        Some(_) => Some("Julia compiled this method on its own; mark it `@inline`, or call it as `@inline f(x)`"),
        None => RUNTIME.iter().any(|start| symbol.starts_with(start)).then_some(NEEDS_RUNTIME),
    },
    ..Dialect::PLAIN
};

const NEEDS_RUNTIME: &str = "this needs Julia's runtime, which the device does not have; keep to numbers, \
    tuples, `Ptr`s and other `isbits` values of known types";

/// What stands for a use of the running task, which is an error wherever it stays.
pub const TASK: &str = "julia.current_task";

/// How the symbols start of the runtime's functions, and of objects on its heap.
const RUNTIME: &[&str] = &["julia.", "ijl_", "jl_", "j1_", "j3_", "jlplt_", "llvm.julia.", "+"];

const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
const FINITE: [f64; 2] = [f64::MIN, f64::MAX];
const NOT_NEGATIVE: [f64; 2] = [0.0, f64::INFINITY];

/// `Base`'s functions on floats: Julia's name, how many arguments, libm's name, and the range outside which the first
/// argument throws a `DomainError`.
const MATHS: &[(&str, usize, &str, [f64; 2])] = &[
    ("acos", 1, "acos", [-1.0, 1.0]),
    ("acosh", 1, "acosh", [1.0, f64::INFINITY]),
    ("asin", 1, "asin", [-1.0, 1.0]),
    ("asinh", 1, "asinh", ANY),
    ("atan", 1, "atan", ANY),
    ("atan", 2, "atan2", ANY),
    ("atanh", 1, "atanh", [-1.0, 1.0]),
    ("cbrt", 1, "cbrt", ANY),
    ("cos", 1, "cos", FINITE),
    ("cosh", 1, "cosh", ANY),
    ("cospi", 1, "cospi", FINITE),
    ("exp", 1, "exp", ANY),
    ("exp10", 1, "exp10", ANY),
    ("exp2", 1, "exp2", ANY),
    ("expm1", 1, "expm1", ANY),
    ("_hypot", 2, "hypot", ANY),
    ("log", 1, "log", NOT_NEGATIVE),
    ("log10", 1, "log10", NOT_NEGATIVE),
    ("log1p", 1, "log1p", [-1.0, f64::INFINITY]),
    ("log2", 1, "log2", NOT_NEGATIVE),
    ("rem_internal", 2, "fmod", ANY),
    ("sin", 1, "sin", FINITE),
    ("sinh", 1, "sinh", ANY),
    ("sinpi", 1, "sinpi", FINITE),
    ("tan", 1, "tan", FINITE),
    ("tanh", 1, "tanh", ANY),
];

/// `sin` for `j_sin_177`.
fn method_name(symbol: &str) -> Option<&str> {
    let (name, number) = source_symbol(symbol).strip_prefix("j_")?.rsplit_once('_')?;
    number.parse::<u64>().is_ok().then_some(name)
}

fn routine(function: Function<'_>) -> Option<Meaning> {
    let (symbol, real) = (function.name(), function.signature().result());
    if symbol.starts_with("julia.cpu.have_fma.") && real.int_bits() == Some(1) {
        return Some(Meaning::Body(|builder, _| builder.int(1, 1)));
    }
    let (name, parameters) = (method_name(&symbol)?, function.signature().parameters());
    let is_on_floats =
        matches!(real.kind(), TypeKind::Float | TypeKind::Double) && parameters.iter().all(|&it| it == real);
    let &(.., name, domain) = MATHS.iter().find(|row| is_on_floats && (row.0, row.1) == (name, parameters.len()))?;
    Some(Meaning::Maths { name, domain })
}

/// Whether this function gets the running task as its first parameter. Swift passes its `self` in the same way.
pub fn takes_task(function: Function<'_>) -> bool {
    function.has_attribute(Slot::Parameter(0), "swiftself")
        && (function.parameter(0).name().starts_with("pgcstack")
            || ["julia_", "j_"].iter().any(|start| function.name().starts_with(start)))
}

/// Whether this instruction finds the running task: by a call, or once Julia has lowered that, in the thread's memory.
pub fn finds_task(instruction: Value<'_>) -> bool {
    const THREAD_POINTERS: [&str; 2] = ["movq %fs:0, $0", "mrs $0, tpidr_el0"];
    let Some(called) = instruction.is(Opcode::Call).then(|| instruction.called_value()) else { return false };
    match called.inline_asm_text() {
        Some(text) => THREAD_POINTERS.contains(&text.as_str()),
        None => called.name() == "julia.get_pgcstack",
    }
}

/// Whether this loads a field of an `Array` or a `Memory`, which live on Julia's heap.
pub fn reads_array_header<'ir>(instruction: Value<'ir>) -> bool {
    let first = |node: Value<'ir>| node.metadata_operands().first().copied().flatten();
    let name = instruction.metadata("tbaa").and_then(first).and_then(first).and_then(Value::metadata_string);
    let fields = ["jtbaa_array", "jtbaa_memory"];
    name.is_some_and(|name| name != "jtbaa_arraybuf" && fields.iter().any(|start| name.starts_with(start)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_the_functions() {
        let mut names: Vec<_> = super::MATHS.iter().map(|row| format!("`{}`", row.0)).collect();
        names.dedup();
        crate::manual::expect_section("front-ends.md", "julia", &format!("  {}\n", names.join(" ")));
    }
}
