//! A warp's operations with a mask. The lanes that it names meet even if they are at different calls, or at one call
//! on different trips of a loop.
//!
//! With full masks all lanes wait equally often, so those calls can be joined as they are. With other masks they
//! do not. Where such lanes may be apart, each call of the kernel therefore becomes a loop that all lanes take part in:
//!
//! ```text
//! x = shuffle(mask, ...)   =>   do { ready = meet(mask, SHUFFLE); x = shuffle(mask, ...) } while (!ready)
//! ```

use super::forks::Forks;
use crate::{
    analysis::{
        call_graph::callers_of,
        collectives::{MASKED_PREFIX, Party, WHOLE_WARP, Waiting, party_of},
        graph::dominators,
        uniformity::{Flow, Suspects, Uniformity},
    },
    ir::{Builder, Function, Map, Module, Opcode, Set, Value},
    rebuild::inline::inline_helpers,
    session::Session,
};

fn operations(module: Module<'_>) -> Vec<Function<'_>> {
    module.declarations().into_iter().filter(|function| function.name().starts_with(MASKED_PREFIX)).collect()
}

/// Inlines the helpers that these operations are in, so that each call shows its own mask.
pub fn uncover(module: Module<'_>) {
    let helpers = callers_of(module, operations(module));
    if inline_helpers(module, module.kernels(), |helper| helpers.contains(&helper)) {
        module.run_llvm_passes("globaldce,function(sroa,instsimplify)");
    }
}

pub fn arrange_meetings<'ir>(module: Module<'ir>, session: &mut Session<'_>) {
    let operations = operations(module);
    let mut partial: Set<_> = operations.iter().flat_map(|operation| operation.calls()).collect();
    partial.retain(|&call| party_of(call) == Some(Party::Partners));
    if partial.is_empty() {
        return;
    }
    let functions: Set<_> = partial.iter().map(|call| call.function()).collect();
    let uniformity = Uniformity::new(module, Party::SubGroup, Suspects::All);
    let with_masks = callers_of(module, operations.iter().copied());
    let of_group = Waiting::among(module, |takers| takers == Party::WorkGroup);
    let kind_of = |call: Value<'ir>| operations.iter().position(|&operation| call.callee() == Some(operation));
    for function in module.definitions().into_iter().filter(|function| functions.contains(function)) {
        let Some(parted) = first_parted(&Forks::new(Flow::new(function, |_| false), &uniformity), &partial) else {
            continue;
        };
        let instructions = function.instructions();
        let hides_masks =
            |call: &Value<'ir>| call.callee().is_some_and(|it| !it.is_declaration() && with_masks.contains(&it));
        if !function.is_kernel() || instructions.iter().any(hides_masks) {
            session.error(
                parted,
                "the lanes of this mask may be at different calls, and not all of those can be inlined into a kernel",
                "move the call out of the branch, or take its mask from a ballot just before",
            );
            continue;
        }
        for call in instructions {
            match kind_of(call) {
                Some(kind) => repeat_until_met(call, call.operand(0), kind as u32 + 1),
                None if of_group.at(call) => {
                    // Lanes on their way to a barrier attend the meetings of the others.
                    let (builder, all) = (Builder::before(call), module.context().int(32).constant(-1));
                    let name = format!("{MASKED_PREFIX}barrier");
                    repeat_until_met(
                        builder.call_builtin(&name, module.context().void(), &[all], &["convergent"]),
                        all,
                        0,
                    );
                }
                None => {}
            }
        }
    }
}

/// One of `calls` that some lanes may skip, to make up for it on a later trip or at a later call.
fn first_parted<'ir>(forks: &Forks<'ir>, calls: &Set<Value<'ir>>) -> Option<Value<'ir>> {
    let flow = &forks.flow;
    let loop_at = |node: usize| flow.block_at(node).and_then(|block| flow.loops.innermost(block));
    let [apart, apart_in_loop] =
        [forks.blocks_apart(|_| true), forks.blocks_apart(|node| loop_at(node).is_some())].map(Set::from_iter);
    let (dominators, mut last_like) = (dominators(&flow.graph.successors, 0), Map::default());
    for (node, block) in flow.graph.blocks.iter().enumerate() {
        for call in block.instructions().filter(|call| calls.contains(call)) {
            // A ballot's mask is for this trip, and is the same as no other.
            let (mask, is_ballot) = (call.operand(0), is_ballot(call.operand(0)));
            let is_fresh = is_ballot && flow.graph.number(mask.block()).and_then(loop_at) == loop_at(node);
            let earlier =
                last_like.insert((call.called_value(), (is_ballot || mask.is_constant()).then_some(mask)), node);
            let may_be_skipped =
                |earlier: usize| !dominators.covers(earlier, node) && apart.contains(&flow.graph.blocks[earlier]);
            if earlier.is_some_and(may_be_skipped) || (apart_in_loop.contains(block) && !is_fresh) {
                return Some(call);
            }
        }
    }
    None
}

fn is_ballot(mask: Value<'_>) -> bool {
    let source = if mask.is(Opcode::ExtractElement) { mask.operand(0) } else { mask };
    source.callee().is_some_and(|callee| callee.is_declaration() && callee.name().contains("ballot"))
}

/// `kind` tells the operations apart.
fn repeat_until_met<'ir>(call: Value<'ir>, mask: Value<'ir>, kind: u32) {
    let builder = Builder::after(call);
    builder.repeat_until(&[], |_| {
        let (name, arguments) = (format!("{MASKED_PREFIX}meet"), [builder.int(32, -1), mask, builder.int(32, kind)]);
        let is_ready = builder.call_builtin(&name, builder.context().int(1), &arguments, &["convergent"]);
        builder.insert(call.detach()).mark(WHOLE_WARP);
        (Vec::new(), is_ready)
    });
}
