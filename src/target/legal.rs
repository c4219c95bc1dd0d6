//! What SPIR-V has, and IGC takes and gets right. `xe-legalize` rewrites towards this, and `xe-check`
//! reports what is left. Calls of functions, atomics, address spaces and `double` are for `xe-check` to judge.

use crate::ir::{Opcode, Set, Type, TypeKind, Value};

/// Why something cannot be written, and what the user can do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub cause: String,
    pub remedy: String,
}

impl Obstacle {
    pub fn of(cause: impl Into<String>, remedy: &str) -> Self {
        Self { cause: cause.into(), remedy: remedy.to_owned() }
    }

    fn new(cause: impl Into<String>, remedy: &str) -> Option<Self> {
        Some(Self::of(cause, remedy))
    }
}

/// Integer intrinsics that are right on 8 to 64 bits, scalar or vector.
const INTEGER_INTRINSICS: &[&str] =
    &["abs", "smin", "smax", "umin", "umax", "ctpop", "ctlz", "cttz", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"];
/// Float intrinsics that are right on `half`, `float` and `double`, scalar or vector.
const FLOAT_INTRINSICS: &[&str] =
    &["fabs", "copysign", "sqrt", "fma", "fmuladd", "minnum", "maxnum", "floor", "ceil", "trunc", "rint", "round"];
const OTHER_INTRINSICS: &[&str] =
    &["memcpy", "lifetime.start", "lifetime.end", "dbg.declare", "dbg.value", "dbg.assign", "dbg.label"];

/// A struct or array value with more numbers and pointers in it than this is not split.
pub const MOST_LEAVES: u64 = 1 << 16;
/// The longest vector, and the widest integer, that are split. Some operations on them grow with the square.
pub const MOST_LANES: u32 = 1 << 12;
pub const MOST_BITS: u32 = 1 << 13;

/// Whether SPIR-V has arithmetic on integers of this width. It has `i1` too, but only as a truth value.
pub fn is_machine_width(bits: u32) -> bool {
    matches!(bits, 8 | 16 | 32 | 64)
}

/// Whether this is an integer, a float or a vector that SPIR-V has. Vectors of pointers are not.
pub fn is_number(ty: Type<'_>) -> bool {
    let element = match ty.scalar().kind() {
        TypeKind::Int(bits) => bits == 1 || is_machine_width(bits),
        kind => matches!(kind, TypeKind::Half | TypeKind::Float | TypeKind::Double),
    };
    element && matches!(ty.lanes(), None | Some(2 | 3 | 4 | 8 | 16))
}

/// Whether this is `i1`, or a vector of it.
pub fn is_boolean(ty: Type<'_>) -> bool {
    ty.scalar().int_bits() == Some(1)
}

/// Whether SPIR-V has this intrinsic, named without `llvm.`, with a result of this type.
pub fn is_native_intrinsic(name: &str, result: Type<'_>) -> bool {
    let on_numbers = INTEGER_INTRINSICS.contains(&name) || FLOAT_INTRINSICS.contains(&name);
    (on_numbers && is_number(result) && !is_boolean(result))
        || OTHER_INTRINSICS.contains(&name)
        || name.starts_with("spv.")
}

/// How many numbers, vectors and pointers a struct or an array is made of; 1 for any other type.
pub fn leaf_count(ty: Type<'_>) -> u64 {
    match ty.kind() {
        TypeKind::Array(length) => length.saturating_mul(leaf_count(ty.element())),
        TypeKind::Struct => ty.parts().into_iter().map(leaf_count).fold(0, u64::saturating_add),
        _ => 1,
    }
}

/// What is wrong with a type, or with any type inside it: of a value, a signature or a variable.
pub fn type_obstacle(ty: Type<'_>) -> Option<Obstacle> {
    if !ty.is_aggregate() && ty.kind() != TypeKind::Function {
        return outer_obstacle(ty);
    }
    let (mut pending, mut seen) = (vec![ty], Set::default());
    while let Some(ty) = pending.pop() {
        if let Some(obstacle) = outer_obstacle(ty) {
            return Some(obstacle);
        }
        pending.extend(ty.parts().into_iter().filter(|&part| seen.insert(part)));
    }
    None
}

/// What is wrong with a type itself, whatever it holds.
pub fn outer_obstacle(ty: Type<'_>) -> Option<Obstacle> {
    let remedy = match ty.kind() {
        TypeKind::Int(_) if !is_number(ty) => "use an integer of 8, 16, 32 or 64 bits here",
        TypeKind::Vector(_) if !is_number(ty) => "use 2, 3, 4, 8 or 16 lanes of a standard number here",
        TypeKind::BFloat => "use `float` here, or pass the bits as a 16-bit integer",
        TypeKind::WideFloat(_) => "compute in `float` or `double`; wider floats can only be copied",
        TypeKind::Array(0) => "give the array at least one element",
        TypeKind::Other if ty.to_string().contains("vscale") => "use a vector of fixed length",
        _ => return None,
    };
    Obstacle::new(format!("the device has no type `{ty}`"), remedy)
}

/// What is wrong with an instruction.
pub fn obstacle(instruction: Value<'_>) -> Option<Obstacle> {
    use Opcode::*;
    let opcode = instruction.opcode()?;
    let in_memory = matches!(opcode, Alloca | Gep).then(|| instruction.element_type());
    let mut types = [instruction.ty()].into_iter().chain(instruction.operands().map(Value::ty)).chain(in_memory);
    if let Some(obstacle) = types.find_map(type_obstacle) {
        return Some(obstacle);
    }
    if instruction.operands().chain([instruction]).any(|value| leaf_count(value.ty()) > MOST_LEAVES) {
        return Obstacle::new("this struct or array is too large to be one value", "copy it with `memcpy`");
    }
    match opcode {
        Call => intrinsic_obstacle(instruction),
        IndirectBr | CallBr => Obstacle::new("the device cannot jump to a computed address", "use a `switch`"),
        VaArg => Obstacle::new("the device has no variable argument lists", "pass the arguments in an array"),
        Invoke | Resume | LandingPad | CleanupRet | CatchRet | CatchPad | CleanupPad | CatchSwitch => Obstacle::new(
            "the device has no exceptions",
            "compile with `-Cpanic=abort` (rustc) or `-fno-exceptions` (clang)",
        ),
        _ => None,
    }
}

fn intrinsic_obstacle(call: Value<'_>) -> Option<Obstacle> {
    let full_name = call.called_intrinsic()?;
    let name = full_name.trim_start_matches("llvm.");
    if is_native_intrinsic(name, call.ty()) {
        return None;
    }
    let remedy = match name.split('.').next() {
        Some("x86" | "aarch64" | "arm" | "nvvm" | "amdgcn" | "riscv" | "wasm") => {
            "it belongs to another processor; use portable code or an OpenCL builtin in its place"
        }
        _ if name.starts_with("experimental.constrained.") => "compile without strict floating-point exceptions",
        _ => "write the operation out in plain code",
    };
    Obstacle::new(format!("the device has no `{full_name}`"), remedy)
}
