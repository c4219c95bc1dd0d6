//! A warp's operations with a mask. The lanes that it names may call it from different sides of a branch.
//!
//! With a full mask, every lane waits equally often, so its calls can always be joined. With another, they can where
//! the sides have equally many. What is then still apart is refused.

use crate::{
    analysis::{
        call_graph::callers_of,
        collectives::{MASKED_PREFIX, Party, party_of},
        graph::{BlockGraph, dominators},
        uniformity::{Suspects, Uniformity},
    },
    ir::{Function, Map, Module, Set, Value},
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

/// Finds two calls of one operation with one mask, on different sides of a branch that may part a warp.
pub fn refuse_parted(module: Module<'_>, session: &mut Session<'_>) {
    let calls = operations(module).into_iter().flat_map(Function::calls);
    let calls: Set<_> = calls.filter(|&call| party_of(call) == Some(Party::Partners)).collect();
    if calls.len() < 2 {
        return;
    }
    let (uniformity, functions) =
        (Uniformity::new(module, Party::SubGroup, Suspects::All), calls.iter().map(|call| call.function()));
    let functions: Set<_> = functions.collect();
    for function in module.definitions().into_iter().filter(|function| functions.contains(function)) {
        let graph = BlockGraph::new(function);
        let (dominators, mut last_like) = (dominators(&graph.successors, 0), Map::default());
        for node in graph.nodes() {
            for call in graph.blocks[node].instructions().filter(|call| calls.contains(call)) {
                let Some(earlier) = last_like.insert((call.called_value(), call.operand(0)), node) else { continue };
                let fork = dominators.common_ancestor([earlier, node]).filter(|&fork| fork != earlier);
                if fork.is_some_and(|it| may_part(graph.blocks[it].terminator(), &uniformity))
                    && !leads_on(&graph, earlier, node)
                {
                    session.error(
                        call,
                        "the lanes of this mask may be at different calls on the two sides of a branch",
                        "move the call out of the branch, or give each side the mask of its own lanes",
                    );
                }
            }
        }
    }
}

/// Whether the condition of a branch varies. The branch itself counts as uniform wherever its sides wait unequally often.
pub fn may_part<'ir>(branch: Value<'ir>, uniformity: &Uniformity<'ir>) -> bool {
    branch.successors().len() > 1 && uniformity.varies(branch.operand(0))
}

/// Whether there is a way from one block to a later one that goes round no loop.
fn leads_on(graph: &BlockGraph<'_>, from: usize, to: usize) -> bool {
    let mut is_reached = vec![false; to - from + 1];
    is_reached[0] = true;
    for node in from..to {
        for &next in graph.successors[node].iter().filter(|&&next| node < next && next <= to) {
            is_reached[next - from] |= is_reached[node - from];
        }
    }
    is_reached[to - from]
}
