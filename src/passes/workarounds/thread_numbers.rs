//! Outside scratch space, IGC finds a thread's private memory from the thread's number. It computes that number where
//! it first writes a use of it, and keeps it for the kernel's other subroutines, even those that run earlier. So a kernel
//! whose subroutines have stack slots starts with a store to a slot of its own.

use crate::{
    analysis::call_graph::{callees_first, callers_of},
    ir::{Builder, Function, Map, Module, Slot, Value},
    session::Session,
};

const MARK: &str = "xelower.thread_number";
/// Without `noinline`, IGC inlines all calls in a kernel of up to 110,000 instructions. Its builtins add to ours.
const SURELY_INLINED: usize = 30_000;

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    if !may_have_subroutines(module) {
        return;
    }
    let slots = module.instructions().filter(|it| it.is_static_alloca());
    let with_slots = callers_of(module, slots.map(Value::function));
    for kernel in module.kernels() {
        let body = kernel.instructions();
        let calls_such = body.iter().filter_map(|it| it.callee()).any(|callee| with_slots.contains(&callee));
        if calls_such && !body.iter().any(|it| it.has_metadata(MARK)) {
            let builder = Builder::before(kernel.after_allocas());
            let word = builder.int(32, 0);
            builder.store(word, builder.entry_alloca(word.ty(), 4)).volatile(true).mark(MARK);
        }
    }
}

fn may_have_subroutines(module: Module<'_>) -> bool {
    let mut sizes: Map<Function<'_>, usize> = Map::default();
    callees_first(module).into_iter().any(|function| {
        let size = |it: Value<'_>| it.callee().and_then(|callee| sizes.get(&callee).copied()).unwrap_or(1);
        let inlined = function.instructions().into_iter().map(size).sum();
        sizes.insert(function, inlined);
        inlined > SURELY_INLINED || (!function.is_kernel() && function.has_attribute(Slot::Function, "noinline"))
    })
}
