//! Gives an exit on every trip to each loop that has none.
//!
//! IGC takes lanes that part at a branch to meet again at its post-dominator. If a loop's only exits are under one
//! side of the branch, that side is the post-dominator: the other comes to it on a later trip. IGC then overlooks the
//! place where the sides do meet, and keeps a phi of uniform values there in one register for all lanes.
//!
//! The new exit is never taken. Its test changes from trip to trip as far as IGC can tell, so it stays in the loop.

use crate::{
    analysis::graph::BlockGraph,
    ir::{Block, Builder, Function, IntPredicate, LoopExit, Module, Opcode, Set},
    rebuild::opaque,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    module.definitions().into_iter().for_each(add_exits);
}

fn add_exits(function: Function<'_>) {
    let exits = function.loop_exits();
    let mut settled: Set<_> = exits.iter().filter(|exit| stays_on_every_trip(exit)).map(|exit| exit.header).collect();
    let headers: Vec<_> = exits.iter().map(|exit| exit.header).filter(|&header| settled.insert(header)).collect();
    if headers.is_empty() {
        return;
    }
    let (graph, zero) = (BlockGraph::new(function), opaque::zero(&Builder::before(function.after_allocas())));
    let out = function.append_block("never");
    let result = function.signature().result();
    Builder::at_end(out).ret((!result.is_void()).then(|| result.undef()));

    // All phis come first, since splitting a block changes the edges that leave it.
    let mut counters = Vec::new();
    for node in headers.into_iter().filter_map(|header| graph.number(header)) {
        let header = graph.blocks[node];
        let builder = Builder::before(header.first_insertion_point());
        let counter = builder.phi(zero.ty());
        let next = builder.add(counter, zero);
        for &from in &graph.predecessors[node] {
            let (value, from) = (if from < node { zero.ty().zero() } else { next }, graph.blocks[from]);
            from.successors().iter().filter(|&&side| side == header).for_each(|_| counter.add_incoming(value, from));
        }
        counters.push(next);
    }
    for counter in counters {
        let builder = Builder::after(counter);
        let leaves = builder.compare(IntPredicate::Eq, counter, counter.ty().constant(1));
        let rest = Block::split_off_tail(leaves.next().expect("a terminator"), "trip");
        leaves.block().terminator().erase();
        builder.move_to_end(leaves.block());
        builder.branch(leaves, out, rest);
    }
}

/// IGC turns a switch into a tree of branches, and threads a branch on a phi of constants.
fn stays_on_every_trip(exit: &LoopExit<'_>) -> bool {
    let condition = exit.branch.operand(0);
    let is_flag = condition.is(Opcode::Phi) && condition.operands().all(|value| value.is_constant());
    exit.is_on_every_trip && exit.branch.is(Opcode::Br) && !is_flag
}
