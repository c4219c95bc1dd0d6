//! Gives loops the shape in which all lanes go round together.

use crate::{
    analysis::{
        graph::{BlockGraph, dominators},
        notes::Note,
    },
    ir::{Block, Builder, Function, IntPredicate, LoopExit, Opcode, Optimiser, Value},
};

/// IGC copies a loop for each trip once it sees that there are so few. OpenCL C is left as large as Intel's route makes it.
const FEW_TRIPS: i64 = 8;

/// Leads all ways back to a loop's header through one block.
///
/// LLVM, and IGC after it, would else take a `continue` for an inner loop. The lanes would then be on different trips,
/// and a counter that they share would vary.
pub fn join_back_edges(function: Function<'_>) {
    let graph = BlockGraph::new(function);
    let tree = dominators(&graph.successors, 0);
    for node in graph.nodes() {
        let latches = graph.predecessors[node].iter().filter(|&&from| tree.covers(node, from));
        let latches: Vec<_> = latches.map(|&from| graph.blocks[from]).collect();
        let is_plain = |latch: &Block<'_>| matches!(latch.terminator().opcode(), Some(Opcode::Br | Opcode::Switch));
        if latches.len() > 1 && latches.iter().all(is_plain) {
            let is_back = |from| graph.number(from).is_some_and(|from| tree.covers(node, from));
            join(graph.blocks[node], &latches, is_back);
        }
    }
}

fn join<'ir>(header: Block<'ir>, latches: &[Block<'ir>], is_back: impl Fn(Block<'ir>) -> bool) {
    let joined = header.function().append_block("again");
    let builder = Builder::at_end(joined);
    for phi in header.phis() {
        let merged = builder.phi(phi.ty());
        for (index, (value, from)) in phi.incoming().into_iter().enumerate().rev().filter(|(_, it)| is_back(it.1)) {
            merged.add_incoming(value, from);
            phi.remove_incoming(index);
        }
        phi.add_incoming(merged, joined);
    }
    let back = builder.jump(header);
    for branch in latches.iter().map(|latch| latch.terminator()) {
        let sides = branch.successors().into_iter().enumerate();
        sides.filter(|&(_, side)| side == header).for_each(|(index, _)| branch.set_successor(index, joined));
        if branch.has_metadata("llvm.loop") {
            back.copy_flags_and_metadata(branch);
            back.drop_metadata("prof");
            branch.drop_metadata("llvm.loop");
        }
    }
}

/// Turns a pointer that steps through an array, as an iterator's does, into a counter.
///
/// The lanes have different pointers, but often the same count. And IGC addresses a buffer with 32 bits only where it
/// sees which one it is.
pub fn count_pointer_steps(function: Function<'_>) {
    let module = function.module();
    let phis = function.blocks_in_dominance_order().into_iter().flat_map(Block::phis);
    for phi in phis.filter(|it| it.ty().is_pointer() && it.operand_count() == 2) {
        let is_step = |it: Value<'_>| it.is(Opcode::Gep) && it.operand(0) == phi && it.gep_offset(module).1.is_empty();
        let Some(back) = phi.operands().position(is_step) else { continue };
        let (step, start) = (phi.operand(back), phi.operand(1 - back));
        let bytes = step.gep_offset(module).0;
        if bytes <= 0 || !step.is_in_bounds() {
            continue;
        }
        let long = module.context().int(64);
        let count = Builder::before(phi).phi(long);
        let element = module.context().int(8).array(bytes as u64);
        let builder = Builder::before(step);
        let next = builder.add(count, long.constant(1)).without_wrap();
        count.add_incoming(long.zero(), phi.incoming_block(1 - back));
        count.add_incoming(next, phi.incoming_block(back));
        step.replace_with(builder.gep(element, start, &[next]).without_wrap());
        phi.replace_with(Builder::after(phi).gep(element, start, &[count]).without_wrap());
    }
}

/// Turns the `i != n` that ends a counted loop back into `i < n`, which shows how large `i` can be.
pub fn order_exit_tests<'ir>(function: Function<'ir>, optimiser: &Optimiser) {
    let exits = function.loop_exits().into_iter().filter(|exit| exit.is_on_every_trip && exit.branch.is(Opcode::Br));
    let ends_at_equality = |exit: &LoopExit<'_>| {
        let (test, ending) =
            (exit.branch.operand(0), if exit.leaves_on_true { IntPredicate::Eq } else { IntPredicate::Ne });
        test.is_instruction()
            && test.is(Opcode::ICmp)
            && test.int_predicate() == ending
            && test.operand(0).ty().int_bits().is_some()
    };
    let is_host_code = Note::HostCode.is_in(function.module());
    let counted: Vec<_> = optimiser.analyse(function, |facts| {
        let with_ends = |exit: LoopExit<'ir>| {
            let [left, right] = [0, 1].map(|index| exit.branch.operand(0).operand(index));
            let ends =
                [(left, right), (right, left)].into_iter().find(|&(it, end)| facts.counts_up_to(it, end, exit.header));
            let is_few = |end: Value<'ir>| {
                end.is_instruction() && end.ty().int_bits() <= Some(64) && facts.range_of(end).1 <= FEW_TRIPS
            };
            Some((exit, ends.filter(|&(_, end)| is_host_code || !is_few(end))?))
        };
        exits.filter(ends_at_equality).filter_map(with_ends).collect()
    });
    for (LoopExit { branch, leaves_on_true, .. }, (counter, end)) in counted {
        let (old, predicate) = (branch.operand(0), if leaves_on_true { IntPredicate::Uge } else { IntPredicate::Ult });
        branch.set_operand(0, Builder::before(branch).compare(predicate, counter, end));
        Value::erase_if_dead([old]);
    }
}
