//! The casts to and from generic: bringing them into view, cancelling them, and replacing those that SPIR-V lacks.

use crate::{
    ir::{Builder, Function, Map, Module, Opcode, Space, Value},
    rebuild::{
        chain,
        constants::{expand_constants, fold_null_cast, fold_null_casts},
    },
};

/// Marks a cast from generic to constant that inference made, and so knows to be right.
const INFERRED: &str = "xelower.inferred";

fn spaces(cast: Value<'_>) -> Option<(Space, Space)> {
    cast.is(Opcode::AddrSpaceCast).then(|| cast.operand(0).ty().space().zip(cast.ty().space()))?
}

/// A generic pointer as one into the space that it is known to point into.
pub fn narrow<'ir>(builder: &Builder<'ir>, pointer: Value<'ir>, space: Space) -> Value<'ir> {
    if pointer.is_zero() {
        return pointer.ty().in_space(space).zero();
    }
    let cast = builder.cast_to_space(pointer, space);
    if space == Space::CONSTANT && cast.is_instruction() {
        cast.mark(INFERRED);
    }
    cast
}

/// Turns constant casts into instructions, and a cast of null into null.
pub fn expose(function: Function<'_>) {
    fold_null_casts(function);
    expand_constants(function, |constant| constant.is(Opcode::AddrSpaceCast));
}

/// Lets all that depends on a cast to generic use the pointer that was cast. Gives whether anything changed.
pub fn cancel(function: Function<'_>) -> bool {
    let is_widening = |cast: &Value<'_>| spaces(*cast).is_some_and(|(from, to)| to == Space::GENERIC && from.0 < to.0);
    let roots: Vec<_> =
        function.instructions().into_iter().filter(is_widening).map(|cast| (cast, cast.operand(0))).collect();
    let mut changed = chain::replace(&roots).expect("every named space has a way back to generic");

    let casts: Vec<_> = function.instructions().into_iter().filter(|cast| cast.is(Opcode::AddrSpaceCast)).collect();
    Value::erase_if_dead(casts);
    for cast in function.instructions() {
        let builder = || Builder::before(cast);
        match spaces(cast) {
            Some((Space::CONSTANT, Space::GENERIC)) => {
                cast.replace_with(chain::to_generic(&builder(), cast.operand(0)))
            }
            Some((Space::GENERIC, Space::CONSTANT)) if cast.has_metadata(INFERRED) => {
                let global = builder().cast_to_space(cast.operand(0), Space::GLOBAL);
                cast.replace_with(builder().reinterpret(global, cast.ty()));
            }
            _ => continue,
        }
        changed = true;
    }
    changed
}

/// Does for the casts in initialisers what [`expose`] and [`cancel`] do for those in code.
pub fn rewrite_initialisers(module: Module<'_>) {
    let mut done = Map::default();
    for global in module.globals() {
        let Some(initialiser) = global.initializer().filter(|value| value.is_compound_constant()) else { continue };
        global.set_initializer(initialiser.rewrite_constant(&mut done, |constant, operands| match spaces(constant) {
            Some((Space::CONSTANT, Space::GENERIC)) if !operands[0].is_zero() => {
                let address = operands[0].constant_pointer_to_int(constant.ty().with_scalar(module.context().int(64)));
                address
                    .constant_int_to_pointer(constant.ty().in_space(Space::GLOBAL))
                    .constant_space_cast(constant.ty())
            }
            _ => fold_null_cast(constant, operands),
        }));
    }
}
