//! Turns `exit` and `endpgm` into a return from the kernel. Unlike a stop, that is no failure.

use crate::{
    analysis::call_graph::callers_of,
    dialect::gpu::operations::group::EXIT,
    ir::{Builder, Module, Set, Slot},
    rebuild::inline::inline_helpers,
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let Some(exit) = module.function(EXIT) else { return };
    let leaving = callers_of(module, [exit]);
    inline_helpers(module, module.kernels(), |helper| leaving.contains(&helper));
    module.run_llvm_passes("globaldce");

    let Some(exit) = module.function(EXIT) else { return };
    let blocks: Set<_> = exit.calls().into_iter().map(|call| call.block()).collect();
    for function in module.definitions() {
        for block in function.blocks().filter(|block| blocks.contains(block)) {
            let call = block.instructions().find(|it| it.callee() == Some(exit)).expect("a call");
            if !function.is_kernel() || function.is_used() {
                let message = "a work-item exits in a function that cannot be inlined into its kernel";
                session.error(call, message, "return to the kernel, and from there");
                continue;
            }
            call.end_block_here();
            block.terminator().erase();
            Builder::at_end(block).ret(None);
            function.remove_attributes(Slot::Function, &["noreturn"]);
        }
        function.remove_unreachable_blocks();
    }
}
