//! Library functions that the source never names, but that its compiler calls for everyday code.
//!
//! Each that a dialect lists is supplied here, if its type is the expected one.

use crate::{
    analysis::notes::Note,
    dialect::{self, Meaning},
    ir::{Builder, Function, Module, Space},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    if !Note::HostCode.is_in(module) {
        return;
    }
    for function in module.declarations().into_iter().filter(|function| function.is_used()) {
        let Some(routine) = dialect::routine(function) else { continue };
        match routine.meaning {
            Meaning::Body(build) => {
                let builder = Builder::at_end(function.append_block("entry"));
                builder.ret(Some(build(&builder, &function.parameters())));
                function.make_internal();
            }
            Meaning::Print(format) => print_with(function, format),
        }
    }
}

/// Replaces the calls whose result is unused. A body would not do: `%s` has to be given a literal.
fn print_with(function: Function<'_>, format: &str) {
    let (module, byte) = (function.module(), function.module().context().int(8));
    let bytes: Vec<_> = format.bytes().chain([0]).map(|letter| byte.constant(letter)).collect();
    let literal = module.add_global("format", byte.array(bytes.len() as u64), Space::PRIVATE);
    literal.set_initializer(literal.value_type().constant_aggregate(&bytes));
    literal.set_read_only(true);
    literal.make_internal();
    let signature = function.signature().result().function_with(&[literal.ty()], true);
    let printf = module.builtin("printf", signature, &[]);
    for call in function.calls().into_iter().filter(|call| !call.is_used()) {
        Builder::before(call).call_indirect(signature, *printf, &[*literal, call.operand(0)]);
        call.erase();
    }
}
