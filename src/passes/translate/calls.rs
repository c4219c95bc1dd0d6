//! Replaces each call of a vendor's intrinsic or library function with what its row builds.

use crate::{
    dialect::gpu::{self, Call, Row, signature},
    ir::{Builder, Module, Opcode, Value},
    options::matches_any,
    session::Session,
    target::legal::Obstacle,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for function in module.declarations() {
        let name = function.name();
        let Some(row) = gpu::find(&name).filter(|_| !matches_any(&session.options.imports, &name)) else { continue };
        for call in function.calls().into_iter().filter(|call| call.is(Opcode::Call)) {
            match row.clone().and_then(|row| translate(row, &name, call)) {
                Ok(()) => call.erase(),
                Err(Obstacle { cause, remedy }) => session.error(call, cause, remedy),
            }
        }
        if !function.is_used() {
            function.erase_symbol();
        }
    }
}

/// Gives the call's uses to the result.
fn translate(row: &Row, name: &str, call: Value<'_>) -> Result<(), Obstacle> {
    let wrong_type = || {
        let cause = format!("`{name}` is called with the type `{}`, which it does not have", call.called_type());
        Obstacle::of(cause, "declare it as its vendor does")
    };
    if !signature::fits(row.1, call.called_type()) {
        return Err(wrong_type());
    }
    let builder = Builder::before(call);
    let result = Call::new(&builder, name, &call.arguments(), call.ty()).build(row)?;
    if !call.ty().is_void() {
        (result.ty() == call.ty()).then(|| call.replace_uses_with(result)).ok_or_else(wrong_type)?;
    }
    Ok(())
}
