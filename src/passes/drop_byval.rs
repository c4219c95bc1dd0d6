//! Once every call makes its own copy, `byval` on an internal function would only ask for a second one.

use crate::{
    ir::{Linkage, Module, Slot},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        let slots = (0..function.parameters().len()).map(Slot::Parameter);
        let by_value: Vec<_> = slots.filter(|&slot| function.has_attribute(slot, "byval")).collect();
        if by_value.is_empty() || function.linkage() != Linkage::Internal || function.is_address_taken() {
            continue;
        }
        for holder in function.calls().into_iter().chain([*function]) {
            by_value.iter().for_each(|&slot| holder.remove_attributes(slot, &["byval"]));
            // Accesses to the copy were the callee's own, and no part of its effects.
            holder.remove_attributes(Slot::Function, &["memory"]);
            holder.drop_tail_marker();
        }
    }
}
