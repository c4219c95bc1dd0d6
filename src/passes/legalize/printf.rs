//! C widens a `float` that is printed to `double`, which not every device has. OpenCL's `printf` takes either.

use crate::{
    ir::{Module, Opcode, TypeKind, Value},
    session::Session,
    target::builtins::is_printf,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if !session.options.capabilities().fp64 {
        let printers = module.declarations().into_iter().filter(|function| is_printf(&function.name()));
        printers.flat_map(|printer| printer.calls()).for_each(|call| print_floats(call, session));
    }
}

fn print_floats(call: Value<'_>, session: &mut Session<'_>) {
    for (index, argument) in call.arguments().into_iter().enumerate() {
        if argument.is(Opcode::FpExt) && argument.operand(0).ty().scalar().kind() == TypeKind::Float {
            call.set_operand(index, argument.operand(0));
        } else if let Some(number) = argument.as_float() {
            // Today's IGC refuses even a constant.
            if f64::from(number as f32) != number && !number.is_nan() {
                let message = format!("{number} is printed as a `float`, since the device has no `double`");
                session.warning(call, message, "write the number as a `float`");
            }
            call.set_operand(index, argument.ty().context().float().float_constant(number));
        }
    }
}
