//! Finding the calls of a builtin that a pass may replace.

use crate::{
    ir::{Function, Opcode, Type, Value},
    session::Session,
};

/// The plain calls of a builtin that has the type `expected`. Every other use is reported.
pub fn checked_calls<'ir>(function: Function<'ir>, expected: Type<'ir>, session: &mut Session<'_>) -> Vec<Value<'ir>> {
    function.drop_dead_constant_users();
    let mut calls = Vec::new();
    for slot in function.uses() {
        let user = slot.user;
        let is_called = user.is(Opcode::Call) && slot.index + 1 == user.operand_count();
        if is_called && user.called_type() == expected {
            calls.push(user);
            continue;
        }
        let name = function.name();
        if !is_called {
            let at = if user.is_instruction() { user } else { *function };
            let message = format!("the builtin `{name}` is used as a value, or other than by a plain call");
            session.error(at, message, "call it directly, or from a function whose address is taken instead");
            continue;
        }
        let first_space = |signature: Type<'_>| signature.parameters().first().and_then(|ty| ty.space());
        match (first_space(user.called_type()), first_space(expected)) {
            (Some(given), Some(wanted)) if given != wanted => session.error(
                user,
                format!("`{name}` works on {wanted} memory, but is given a pointer to {given} memory"),
                "use the builtin of that address space, or an LLVM atomic, which works in every one",
            ),
            _ => session.error(
                user,
                format!("`{name}` is called with the type `{}`", user.called_type()),
                format!("its type is `{expected}`"),
            ),
        }
    }
    calls
}
