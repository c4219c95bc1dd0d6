//! Hides the casts of private pointers to generic, in a module where they get a tag.
//!
//! `xe-avoid-private-nulls` makes IGC drop those tags, but one `to_private` or `to_global` anywhere brings them back.
//! Two things then go wrong with the casts that IGC moves when it narrows generic pointers:
//! - A cast of a `select` makes the `select` itself generic, so its other users get a private pointer with a tag.
//! - Null is kept free of the tag only in the functions that IGC visits after it has met such a call.
//!
//! So a zero that IGC does not know is added on either side of each cast. Its operand is then never a `select`, and
//! its result cannot be narrowed.

use crate::{
    analysis::{pointers::tested_space, private_arrays::widens_private},
    ir::{Builder, Module, Space},
    rebuild::opaque,
    session::Session,
};

const MARK: &str = "xelower.hidden_cast";

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    if !module.instructions().any(|call| tested_space(call).is_some_and(|space| space != Space::LOCAL)) {
        return;
    }
    let address = module.context().int(module.pointer_bits(Space::GENERIC));
    for function in module.definitions() {
        let mut casts = function.instructions();
        casts.retain(|&cast| widens_private(cast) && !cast.has_metadata(MARK));
        if casts.is_empty() {
            continue;
        }
        let entry = Builder::before(function.after_allocas());
        let zero = entry.resize(opaque::zero(&entry), address, false);
        for cast in casts {
            cast.set_operand(0, Builder::before(cast).byte_offset(cast.operand(0), zero));
            cast.mark(MARK);
            let (uses, builder) = (cast.uses(), Builder::after(cast));
            let hidden = builder.reinterpret(builder.add(builder.reinterpret(cast, address), zero), cast.ty());
            uses.into_iter().for_each(|used| used.user.set_operand(used.index, hidden));
        }
    }
}
