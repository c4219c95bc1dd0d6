//! Drops the attributes that the back end mistranslates. All of them are only hints.

use crate::{
    ir::{Module, Slot},
    options::matches_any,
    session::Session,
};

/// The `memory` attribute has two bits for each kind of memory, and the upper one allows writes.
const WRITES: u64 = 0xaaaa_aaaa;

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for function in module.functions().into_iter().filter(|function| !function.is_intrinsic()) {
        // The back end calls such a function through a null pointer.
        function.remove_attributes(Slot::Function, &["nonlazybind"]);
        // It marks a function that only reads as `Const`, which promises that it does not even read.
        let only_reads = function.int_attribute(Slot::Function, "memory").is_some_and(|it| it != 0 && it & WRITES == 0);
        if only_reads && (!function.is_declaration() || matches_any(&session.options.imports, &function.name())) {
            function.remove_attributes(Slot::Function, &["memory"]);
        }
    }
}
