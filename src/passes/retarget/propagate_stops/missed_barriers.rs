//! Warns where a work-item can stop while the rest of its group goes on to wait for it.

use crate::{
    analysis::{collectives::Waiting, control_flow::Predecessors},
    ir::{Block, Function, Opcode, Set, Value},
    session::Session,
};

/// Warns once for `function`. `may_stop` tells the calls that stop the work-item, or may.
pub fn warn<'ir>(
    function: Function<'ir>,
    waiting: &Waiting<'ir>,
    may_stop: impl Fn(Value<'ir>) -> bool,
    session: &mut Session<'_>,
) {
    if !waiting.includes(function) {
        return;
    }
    let predecessors = Predecessors::new(function);
    let blocks_with = |test: &dyn Fn(Value<'ir>) -> bool| {
        function.blocks().filter(|block| block.instructions().any(test)).collect::<Vec<_>>()
    };
    let before_barrier = predecessors.leading_to(blocks_with(&|it| waiting.at(it)), |_| true);
    let may_return = predecessors.leading_to(blocks_with(&|it| it.is(Opcode::Ret)), |_| true);
    let barrier_follows = |block: Block<'ir>| block.successors().iter().any(|next| before_barrier.contains(next));

    // A block that never returns misses what the branch into it would have led to.
    let mut pending: Vec<_> = function.blocks().filter(|&block| barrier_follows(block)).collect();
    let mut missing: Set<_> = pending.iter().copied().collect();
    while let Some(block) = pending.pop() {
        pending
            .extend(block.successors().into_iter().filter(|next| !may_return.contains(next) && missing.insert(*next)));
    }
    let first_in = |block: Block<'ir>| {
        let stop = block.instructions().find(|&instruction| may_stop(instruction))?;
        let mut later = std::iter::successors(stop.next(), |instruction| instruction.next());
        (missing.contains(&block) || later.any(|instruction| waiting.at(instruction))).then_some(stop)
    };
    if let Some(stop) = function.blocks().find_map(first_in) {
        session.warning(
            stop,
            "a work-item that stops here misses a barrier, and the rest of its group may hang",
            "make sure that this check cannot fail, or replace it with code that goes on to the barrier",
        );
    }
}
