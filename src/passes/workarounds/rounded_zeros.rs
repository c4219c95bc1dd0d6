//! IGC's `floor` and `ceil` of a `double` add 0 or 1 to the truncated number, and -0 plus 0 is +0. Its `frexp` of any
//! type does the same. Each of these results has the sign of the operand, so that is copied.
//!
//! So has its `expm1` of a `double`. Its `sin` of a smaller type and its `nextafter` lose the sign too, each for one
//! operand.

use crate::{
    ir::{Builder, Flags, IntPredicate, Module, Opcode, TypeKind, Value},
    rebuild::arithmetic::float::Format,
    session::Session,
    target::builtins::maths_name,
};

/// Marks a call whose result has been given its sign.
const MENDED: &str = "xelower.signed";

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for function in module.declarations().into_iter().filter(|_| !session.options.fast_math) {
        let ty = function.signature().result();
        let is_double = ty.scalar().kind() == TypeKind::Double;
        let mend: fn(Value<'_>) = match maths_name(&function.name()) {
            Some("floor" | "ceil" | "expm1") if is_double => copy_sign,
            Some("frexp") => copy_sign,
            Some("sin") if !is_double => |call| sign_zero(call, false),
            Some("nextafter") => |call| sign_zero(call, true),
            _ => continue,
        };
        if ty.scalar().float_bits().is_some() && function.signature().parameters().first() == Some(&ty) {
            function.calls().into_iter().filter(|&call| needs_sign(call)).for_each(mend);
        }
    }
}

fn needs_sign(call: Value<'_>) -> bool {
    let ignores_sign = |user: Value<'_>, index| {
        matches!(user.opcode(), Some(Opcode::FCmp | Opcode::FpToSi | Opcode::FpToUi))
            || (index == 0 && user.called_intrinsic().is_some_and(|name| name == "llvm.copysign"))
    };
    !call.flags().has(Flags::NO_SIGNED_ZEROS) && !call.uses().iter().all(|usage| ignores_sign(usage.user, usage.index))
}

fn copy_sign(call: Value<'_>) {
    let signed = Builder::after(call).call_intrinsic("llvm.copysign", &[call.ty()], &[call, call.operand(0)]);
    call.replace_uses_with(signed);
    signed.set_operand(0, call);
}

/// The result for -0, or for the negative number next to it, always has the sign bit. Integers keep this from IGC's
/// rewrites of floats.
fn sign_zero(call: Value<'_>, is_next_to_zero: bool) {
    if call.has_metadata(MENDED) {
        return;
    }
    let (uses, builder, format) = (call.uses(), Builder::after(call), Format::of(call.ty().scalar()));
    let integer = call.ty().with_scalar(builder.context().int(format.bits));
    let [operand, result] = [call.operand(0), call].map(|value| builder.reinterpret(value, integer));
    let is_that =
        builder.compare(IntPredicate::Eq, operand, integer.constant(format.sign() + i128::from(is_next_to_zero)));
    let signed = builder.select(is_that, builder.or(result, integer.constant(format.sign())), result);
    let signed = builder.reinterpret(signed, call.ty());
    uses.into_iter().for_each(|used| used.user.set_operand(used.index, signed));
    call.mark(MENDED);
}
