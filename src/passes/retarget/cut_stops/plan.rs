//! Finds where the stops of one function start.

use std::collections::VecDeque;

use super::effects::{Effects, Summaries};
use crate::{
    analysis::{
        accesses::underlying_objects,
        control_flow::{Predecessors, reached},
    },
    ir::{Block, Function, Map, Opcode, Set, Slot, Value},
};

/// The code from `start` on leads to the call `end`, which never returns, and is to go with it.
#[derive(Clone, Copy)]
pub struct Cut<'ir> {
    pub start: Value<'ir>,
    pub end: Value<'ir>,
}

/// The cuts in layout order, and the effects of what they leave.
pub fn plan<'ir>(
    function: Function<'ir>,
    summaries: &Summaries<'ir>,
    stops: &Set<Function<'ir>>,
) -> (Vec<Cut<'ir>>, Effects) {
    let is_end = |call: &Value<'ir>| {
        call.is(Opcode::Call)
            && (call.callee().is_some_and(|callee| stops.contains(&callee))
                || (is_last(*call) && summaries.is_foreign_call(*call)))
    };
    let ends: Vec<_> = function.blocks().filter_map(|block| block.instructions().find(is_end)).collect();
    let cuts = if ends.is_empty() { Map::default() } else { Paths::new(function, summaries, &ends).cuts() };

    let kept = reached([function.entry()], |block| !cuts.contains_key(&block));
    let mut effects = if cuts.is_empty() { Effects::default() } else { Effects::STOPS };
    for block in &kept {
        let before_cut = block.instructions().take_while(|&it| cuts.get(block).is_none_or(|cut| cut.start != it));
        effects = before_cut.fold(effects, |all, instruction| all | summaries.of(instruction));
    }
    let in_order = function.blocks().filter(|block| kept.contains(block));
    (in_order.filter_map(|block| cuts.get(&block).copied()).collect(), effects)
}

/// Whether a call says that it never returns, or is followed by `unreachable`.
fn is_last(call: Value<'_>) -> bool {
    // What was an `invoke` has that in a block of its own.
    let next = call.next().map(|next| {
        if next.is(Opcode::Br) && next.successors().len() == 1 {
            next.successors()[0].first_insertion_point()
        } else {
            next
        }
    });
    call.has_attribute(Slot::Function, "noreturn") || next.is_some_and(|next| next.is(Opcode::Unreachable))
}

struct Paths<'a, 'ir> {
    function: Function<'ir>,
    summaries: &'a Summaries<'ir>,
    ends: &'a [Value<'ir>],
    end_in: Map<Block<'ir>, Value<'ir>>,
    /// For each call that allocates an exception, the call that throws it.
    throws: Map<Value<'ir>, Value<'ir>>,
    /// The blocks that run after such an allocation.
    throwing: Set<Block<'ir>>,
}

impl<'a, 'ir> Paths<'a, 'ir> {
    fn new(function: Function<'ir>, summaries: &'a Summaries<'ir>, ends: &'a [Value<'ir>]) -> Self {
        let end_in: Map<_, _> = ends.iter().map(|&end| (end.block(), end)).collect();
        let mut throws = Map::default();
        for &end in ends {
            let thrown = end.arguments().first().and_then(|&first| underlying_objects(first)).unwrap_or_default();
            throws.extend(thrown.into_iter().filter(|&it| summaries.is_foreign_call(it)).map(|it| (it, end)));
        }
        let goes_on = |block| !end_in.contains_key(&block);
        let next = throws.keys().map(|it| it.block()).filter(|&block| goes_on(block)).flat_map(Block::successors);
        let throwing = reached(next, goes_on);
        Self { function, summaries, ends, end_in, throws, throwing }
    }

    fn cuts(&self) -> Map<Block<'ir>, Cut<'ir>> {
        let tails: Map<_, _> = self.function.blocks().map(|block| (block, self.quiet_tail(block))).collect();
        let predecessors = Predecessors::new(self.function);
        let goes_on = |block| !self.end_in.contains_key(&block);
        let returns = |block: Block<'ir>| goes_on(block) && block.terminator().is(Opcode::Ret);
        let seen = self.function.blocks().filter(|&block| !tails[&block].is_whole || returns(block));
        let alive = predecessors.leading_to(seen, goes_on);

        let mut cuts = Map::default();
        let mut pending: VecDeque<_> = self.ends.iter().map(|&end| (end.block(), end)).collect();
        let mut visited: Set<_> = self.end_in.keys().copied().collect();
        while let Some((block, end)) = pending.pop_front() {
            if let Some(start) = tails[&block].first_for_host.or((end.block() == block).then_some(end)) {
                cuts.insert(block, Cut { start, end: self.throws.get(&start).copied().unwrap_or(end) });
            }
            if !alive.contains(&block) {
                for &earlier in predecessors.of(block).iter().filter(|&&earlier| visited.insert(earlier)) {
                    let is_doomed = !earlier.successors().iter().any(|next| alive.contains(next));
                    pending.extend(is_doomed.then_some((earlier, end)));
                }
            }
        }
        cuts
    }

    fn quiet_tail(&self, block: Block<'ir>) -> QuietTail<'ir> {
        let mut tail = QuietTail { is_whole: true, first_for_host: None };
        let mut is_throwing = self.throwing.contains(&block);
        for instruction in block.instructions().take_while(|it| self.end_in.get(&block) != Some(it)) {
            is_throwing |= self.throws.contains_key(&instruction);
            let effects = self.summaries.of(instruction);
            // Those are the strings that the exception is made of.
            let effects = if is_throwing { effects.without(Effects::WRITES_UNTRACED) } else { effects };
            if effects.writes() {
                tail = QuietTail { is_whole: false, first_for_host: None };
            } else if effects.has_any(Effects::NEEDS_HOST) && !instruction.is(Opcode::Phi) {
                tail.first_for_host.get_or_insert(instruction);
            }
        }
        tail
    }
}

/// The part of a block after the last thing that the host can see.
struct QuietTail<'ir> {
    is_whole: bool,
    /// The first instruction there that the device cannot run.
    first_for_host: Option<Value<'ir>>,
}
