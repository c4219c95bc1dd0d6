//! Brings the code of some helpers into the functions that call them.

use crate::{
    analysis::call_graph::callees_first,
    ir::{Function, Map, Module, Opcode, Value},
};

/// Helpers that call each other twice double the code at each level, so the whole module gains no more than this
/// many instructions, and as many again as it has.
const MOST_GROWTH: usize = 100_000;

/// Inlines the helpers that `is_wanted` accepts into each of `callers`, as far as recursion and size allow. Says if it did any.
pub fn inline_helpers<'ir>(
    module: Module<'ir>,
    callers: Vec<Function<'ir>>,
    is_wanted: impl Fn(Function<'ir>) -> bool,
) -> bool {
    if callers.is_empty() {
        return false;
    }
    let helper_of = |call: Value<'ir>| {
        call.callee().filter(|&callee| call.is(Opcode::Call) && !callee.is_declaration() && is_wanted(callee))
    };
    let sizes = flattened_sizes(module, helper_of);
    let (mut allowed, mut inlined_any) = (MOST_GROWTH + module.instruction_count(), false);
    for caller in callers {
        let mut pending = caller.instructions();
        pending.retain(|&call| {
            let left = helper_of(call).and_then(|helper| allowed.checked_sub(*sizes.get(&helper)?));
            left.inspect(|&left| allowed = left).is_some()
        });
        // From the end, so that each split of a long block moves little.
        while let Some(call) = pending.pop() {
            if let Some(new_calls) = call.inline_call() {
                inlined_any = true;
                pending.extend(new_calls.into_iter().filter(|&call| helper_of(call).is_some()));
            }
        }
    }
    inlined_any
}

/// The instructions that each function has once its helpers are inlined. One that leads to recursion has no entry.
fn flattened_sizes<'ir>(
    module: Module<'ir>,
    helper_of: impl Fn(Value<'ir>) -> Option<Function<'ir>>,
) -> Map<Function<'ir>, usize> {
    let mut sizes: Map<_, usize> = Map::default();
    for function in callees_first(module) {
        let size_of = |instruction| helper_of(instruction).map_or(Some(1), |helper| sizes.get(&helper).copied());
        let size = function.instructions().into_iter().try_fold(0usize, |sum, it| sum.checked_add(size_of(it)?));
        sizes.extend(size.map(|size| (function, size)));
    }
    sizes
}
