//! The back end claims the alignment of a copy's target for its source too, so the target gets the lesser one.

use crate::{
    ir::{Function, Module, Slot},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let mut copiers = module.declarations();
    copiers.retain(|function| function.intrinsic_name().as_deref() == Some("llvm.memcpy"));
    for copy in copiers.into_iter().flat_map(Function::calls) {
        let [to, from] = [0, 1].map(|index| copy.int_attribute(Slot::Parameter(index), "align").unwrap_or(1));
        if to > from {
            copy.set_int_attribute(Slot::Parameter(0), "align", from);
        }
    }
}
