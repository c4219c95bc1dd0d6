//! C widens a `float` that is printed to `double`, which not every device has. OpenCL's `printf` takes either.

use crate::{
    ir::{Module, Opcode, TypeKind, Value},
    session::Session,
    target::builtins::is_printf,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if !session.options.capabilities().fp64 {
        let printers = module.declarations().into_iter().filter(|function| is_printf(&function.name()));
        printers.flat_map(|printer| printer.calls()).for_each(print_floats);
    }
}

fn print_floats(call: Value<'_>) {
    for (index, argument) in call.arguments().into_iter().enumerate() {
        if argument.is(Opcode::FpExt) && argument.operand(0).ty().scalar().kind() == TypeKind::Float {
            call.set_operand(index, argument.operand(0));
        } else if let Some(number) = argument.as_float() {
            // An optimiser folds the widening of a constant. Any other `double` is left to be refused.
            let is_float = number.is_nan() || f64::from(number as f32) == number;
            is_float.then(|| call.set_operand(index, argument.ty().context().float().float_constant(number)));
        }
    }
}
