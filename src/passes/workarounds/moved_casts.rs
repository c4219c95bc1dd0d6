//! Hides the casts of pointers that IGC would move about.
//!
//! If a phi mixes a local pointer with one that is cast from another space, or the reverse, and only a load uses it, IGC
//! loads where those pointers are computed: before any store, barrier or test that follows.
//!
//! The casts of private pointers matter where they add a tag. `xe-avoid-private-nulls` makes IGC drop those tags, but
//! one `to_private` or `to_global` anywhere brings them back. Two things then go wrong:
//! - A cast of a `select` makes the `select` itself generic, so its other users get a private pointer with a tag.
//! - Null is kept free of the tag only in the functions that IGC visits after it has met such a call.
//!
//! So a zero that IGC does not know is added on either side of a cast to generic. Its operand is then never a `select`,
//! and its result cannot be narrowed. After a cast from generic, one step is enough.

use super::faults::is_present;
use crate::{
    analysis::{pointers::tested_space, private_arrays::widens_private},
    ir::{Builder, Module, Opcode, Space, Value},
    rebuild::opaque,
    session::Session,
};

const MARK: &str = "xelower.hidden_cast";

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let tags_private = module.instructions().any(|call| tested_space(call).is_some_and(|it| it != Space::LOCAL));
    let moves_loads = is_present("early-load", session.options);
    let is_at_risk = |cast: Value<'_>| {
        let is_local = |pointer: Value<'_>| pointer.ty().space() == Some(Space::LOCAL);
        let involves_local = cast.is(Opcode::AddrSpaceCast) && (is_local(cast) || is_local(cast.operand(0)));
        (tags_private && widens_private(cast)) || (moves_loads && involves_local)
    };
    let address = module.context().int(module.pointer_bits(Space::GENERIC));
    for function in module.definitions() {
        let mut casts = function.instructions();
        casts.retain(|&cast| is_at_risk(cast) && !cast.has_metadata(MARK));
        if casts.is_empty() {
            continue;
        }
        let entry = Builder::before(function.after_allocas());
        let zero = entry.resize(opaque::zero(&entry), address, false);
        for cast in casts {
            cast.mark(MARK);
            let (uses, builder) = (cast.uses(), Builder::after(cast));
            let hidden = if cast.ty().space() == Some(Space::GENERIC) {
                cast.set_operand(0, Builder::before(cast).byte_offset(cast.operand(0), zero));
                if session.options.portable {
                    // Intel's CPU runtime can lose a store to a local variable whose address was made of an integer.
                    builder.select(builder.is_zero(zero), cast, builder.reinterpret(zero, cast.ty()))
                } else {
                    builder.reinterpret(builder.add(builder.reinterpret(cast, address), zero), cast.ty())
                }
            } else {
                builder.byte_offset(cast, zero)
            };
            uses.into_iter().for_each(|used| used.user.set_operand(used.index, hidden));
        }
    }
}
