//! What code for x86-64 asks of its processor. The device stands for one that has SSE2, as all do, and no extension.

pub mod assembly;
pub mod intrinsics;

use crate::ir::{Function, Module, Set, Slot};

/// What every x86-64 processor has, by LLVM's names.
const BASELINE: [&str; 8] = ["64bit", "cmov", "cx8", "fxsr", "mmx", "sse", "sse2", "x87"];

pub fn is_target_of(module: Module<'_>) -> bool {
    module.triple().starts_with("x86_64")
}

/// The extensions that a function is compiled for. `None` if the choice of a processor brings in more.
pub fn extensions(function: Function<'_>) -> Option<Set<String>> {
    let attribute = |name| function.string_attribute(Slot::Function, name).unwrap_or_default();
    let features = attribute("target-features");
    let named = features.split(',').filter_map(|feature| feature.strip_prefix('+'));
    let is_plain = ["", "x86-64", "generic"].contains(&attribute("target-cpu").as_str());
    is_plain.then(|| named.filter(|name| !BASELINE.contains(name)).map(str::to_owned).collect())
}
