//! Drops the attributes and metadata that the back end mistranslates. All of them are only hints.

use crate::ir::{Module, Slot};

pub fn drop_harmful(module: Module<'_>) {
    for function in module.functions().into_iter().filter(|function| !function.is_intrinsic()) {
        // The back end calls such a function through a null pointer.
        function.remove_attributes(Slot::Function, &["nonlazybind"]);
    }
}
