//! Drops the host code that built the messages of the panics that were cut off.

use crate::{
    analysis::notes::Note,
    dialect,
    ir::{Module, Slot},
    session::Session,
    target::stops::MARKER,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    if !Note::HostCode.is_in(module) || module.function(MARKER).is_none() {
        return;
    }
    // Unoptimised code puts a message together through calls, which hide that nothing reads the result.
    for function in module.definitions() {
        if dialect::builds_message(&function.name()) && !function.has_attribute(Slot::Function, "noinline") {
            function.add_attribute(Slot::Function, "alwaysinline");
        }
    }
    module.run_llvm_passes("globaldce,always-inline,function(sroa,dce),deadargelim,function(sroa,dce),globaldce");
}
