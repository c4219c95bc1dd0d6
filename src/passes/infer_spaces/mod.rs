//! `xe-infer-address-spaces`: generic pointers become global, constant, local or private ones, across calls.
//!
//! On an Intel GPU an access through a generic pointer tests the pointer's tag and branches, and GenISA atomics
//! take no generic pointer at all. LLVM's own inference stops at calls and at memory, which is where most generic
//! pointers go.
//!
//! ```llvm
//! define i32 @get(ptr addrspace(4) %p) { load i32, ptr addrspace(4) %p … }
//! call i32 @get(ptr addrspace(4) (cast of a local pointer))
//! ; becomes
//! define internal i32 @get.xe.local(ptr addrspace(3) %p) { load i32, ptr addrspace(3) %p … }
//! call i32 @get.xe.local(ptr addrspace(3) …)
//! ```
//!
//! One round has three steps, of which only the first can be wrong about a space:
//! 1. `analysis::pointers` finds each pointer's origins, for each way in which its function is called.
//! 2. [`specialise`] makes those variants, and casts each address of known origin to its space at the access.
//! 3. [`casts`] rebuilds the chains from each cast to generic, so that the pairs of casts cancel.
//!
//! Pointers in memory stay generic, so no layout changes. Memory is analysed for all variants of a function
//! together, so the copies that one round makes can let another round see more.

mod casts;
mod specialise;

use crate::{
    analysis::pointers::{flow::Flow, variants::Variants},
    ir::Module,
    session::Session,
};

/// Real modules settle in two.
const MOST_ROUNDS: usize = 8;

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    casts::rewrite_initialisers(module);
    for _ in 0..MOST_ROUNDS {
        module.definitions().into_iter().for_each(casts::expose);
        let flow = Flow::of(module);
        if flow.nodes.iter().all(|node| node.is_private) {
            return;
        }
        let mut changed = specialise::apply(&flow, &Variants::solve(&flow));
        for function in module.definitions() {
            changed |= casts::cancel(function);
        }
        if !changed {
            return;
        }
    }
}
