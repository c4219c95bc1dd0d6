//! Gives every kernel a signature that SPIR-V allows and IGC launches, without changing a byte of
//! what the host passes.
//!
//! ```llvm
//! define spir_kernel void @k(ptr addrspace(4) %out, { i32, i32 } %pair, i1 %flag)
//! ; becomes
//! define spir_kernel void @k(ptr addrspace(1) %out, ptr byval({ i32, i32 }) align 4 %pair, i8 %flag)
//! ```
//!
//! The body starts by turning each new parameter back into the old one. `plan` decides how a parameter travels,
//! and `rewrite` carries that out. The number and order of parameters never change.

mod plan;
mod rewrite;

use crate::{ir::Module, session::Session};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for kernel in module.kernels() {
        let plans = plan::parameters(kernel, session.options.capabilities().fp64);
        if plans.iter().any(Option::is_some) {
            rewrite::apply(kernel, &plans);
        }
    }
}
