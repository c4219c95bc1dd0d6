//! Keeps the exits of a loop from meeting in one block with different values.
//!
//! IGC's last `LICM` splits such a block to move code there, and leaves its dominator tree as it was. The next pass
//! finds the new block in no tree, takes it to be dead, and replaces each branch's condition there with a constant.
//! IGC makes such code itself, when it joins two exits with a `select`.
//!
//! So all but one of those exits get a block of their own, with something in it that IGC keeps until then.

use crate::{
    analysis::graph::{BlockGraph, LoopNest},
    ir::{Block, Builder, Function, IntPredicate, Map, Module, Opcode, Value},
    rebuild::opaque,
    session::Session,
    target::genisa::intrinsic::PREFIX,
};

/// How many blocks that IGC may dissolve are followed from an exit.
const LONGEST_WAY: usize = 4;

type Edge<'ir> = (Block<'ir>, Block<'ir>);

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    // Neither kind of filling is standard SPIR-V.
    if session.options.portable {
        return;
    }
    let (void, mut count) = (module.context().void(), 0);
    for function in module.definitions() {
        for (from, to) in exits_to_part(function) {
            let edges = (0..).zip(from.successors()).filter(|&(_, next)| next == to).map(|(edge, _)| edge);
            let builder = Builder::before(from.split_edges(edges, to, "own_exit").terminator());
            if session.options.bypasses_back_end {
                // IGC drops assumptions just before the faulty pass, and earlier any that another one implies.
                count += 1;
                let truth = builder.compare(IntPredicate::Ne, opaque::below_2_30(&builder), builder.int(32, -count));
                builder.call_builtin("_Z21__spirv_AssumeTrueKHRb", void, &[truth], &[]);
            } else {
                // LLVM's back end would drop an assumption. This takes one instruction.
                builder.call_builtin(&format!("{PREFIX}dummyInst"), void, &[], &[]);
            }
        }
    }
}

fn exits_to_part(function: Function<'_>) -> Vec<Edge<'_>> {
    if function.blocks().nth(2).is_none() {
        return Vec::new();
    }
    let graph = BlockGraph::new(function);
    let loops = LoopNest::new(&graph);
    // For each loop and each place where its exits meet, what the last exit brings. That one is the likeliest.
    let (mut last, mut parted) = (Map::default(), Vec::new());
    for (from, to) in graph.nodes().rev().flat_map(|from| graph.successors[from].iter().map(move |&to| (from, to))) {
        let Some(header) = loops.outermost_left(from, to) else { continue };
        let edge = (graph.blocks[from], graph.blocks[to]);
        let Some((meeting, values)) = arrival(edge) else { continue };
        if *last.entry((header, meeting)).or_insert_with(|| values.clone()) != values {
            parted.push(edge);
        }
    }
    parted
}

/// The block at whose phis an exit arrives with no effect on the way, or `None` for a return, and the values that it brings.
fn arrival<'ir>((mut from, mut to): Edge<'ir>) -> Option<(Option<Block<'ir>>, Vec<Value<'ir>>)> {
    for _ in 0..LONGEST_WAY {
        let (phis, end) = (to.phis(), to.terminator());
        if phis.first().is_some_and(|phi| phi.operand_count() > 1) {
            let brought = |phi: Value<'ir>| phi.incoming().into_iter().find(|it| it.1 == from).map(|it| it.0);
            return Some((Some(to), phis.into_iter().filter_map(brought).collect()));
        }
        if to.instructions().any(|it| it != end && it.has_effects()) {
            return None;
        }
        match end.successors()[..] {
            [next] => (from, to) = (to, next),
            _ => return end.is(Opcode::Ret).then(|| (None, end.operands().collect())),
        }
    }
    None
}
