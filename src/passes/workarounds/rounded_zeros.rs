//! IGC's `floor` and `ceil` of a `double` add 0 or 1 to the truncated number, and -0 plus 0 is +0. Its `frexp` of any
//! type does the same. Each of these results has the sign of the operand, so that is copied.

use crate::{
    ir::{Builder, Flags, Module, Opcode, TypeKind, Value},
    session::Session,
    target::builtins::maths_name,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for function in module.declarations().into_iter().filter(|_| !session.options.fast_math) {
        let ty = function.signature().result();
        let loses_sign = match maths_name(&function.name()) {
            Some("floor" | "ceil") => ty.scalar().kind() == TypeKind::Double,
            name => name == Some("frexp") && ty.scalar().float_bits().is_some(),
        };
        if loses_sign && function.signature().parameters().first() == Some(&ty) {
            function.calls().into_iter().filter(|&call| needs_sign(call)).for_each(copy_sign);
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
