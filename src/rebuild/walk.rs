//! The loops that most small passes are made of.

use crate::ir::{Function, Module, Opcode, Value};

/// Replaces each instruction for which `rewrite` builds another value.
pub fn rewrite_each<'ir>(module: Module<'ir>, mut rewrite: impl FnMut(Value<'ir>) -> Option<Value<'ir>>) {
    for instruction in module.instructions() {
        if let Some(new) = rewrite(instruction) {
            instruction.replace_with(new);
        }
    }
}

/// Replaces each call of a declaration for which `rewrite` builds another value, and drops the declaration with
/// its last call. For a call with no result, any value will do.
pub fn replace_calls<'ir>(declaration: Function<'ir>, mut rewrite: impl FnMut(Value<'ir>) -> Option<Value<'ir>>) {
    let calls = declaration.calls();
    for &call in calls.iter().filter(|call| call.is(Opcode::Call)) {
        match rewrite(call) {
            Some(_) if call.ty().is_void() => call.erase(),
            Some(new) => call.replace_with(new),
            None => {}
        }
    }
    if !calls.is_empty() && !declaration.is_used() {
        declaration.erase_symbol();
    }
}
