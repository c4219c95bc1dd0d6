//! Hints on unrolling. LLVM puts them on the branch back to a loop's header, and SPIR-V on the header.

use rspirv::spirv::{LoopControl, Op};

use super::Writer;
use crate::ir::{Block, Function, Map, Value};

pub struct Hint<'ir> {
    latch: Block<'ir>,
    /// The loop control, and its operand if it has one.
    control: Vec<u32>,
}

/// The hints of a function's loops, by their headers.
pub fn hints(function: Function<'_>, minor_version: u8) -> Map<Block<'_>, Hint<'_>> {
    let hinted = function
        .blocks()
        .filter_map(|latch| Some(Hint { latch, control: control(latch.terminator(), minor_version)? }));
    let hinted: Vec<_> = hinted.collect();
    if hinted.is_empty() {
        return Map::default();
    }
    let places: Map<_, _> = function.blocks_in_dominance_order().into_iter().zip(0..).collect();
    let header = |latch: Block<'_>| {
        let place = places.get(&latch)?;
        latch.successors().into_iter().filter(|next| places[next] <= *place).map(|next| places[&next]).max()
    };
    let blocks = function.blocks_in_dominance_order();
    hinted.into_iter().filter_map(|hint| Some((blocks[header(hint.latch)?], hint))).collect()
}

fn control(branch: Value<'_>, minor_version: u8) -> Option<Vec<u32>> {
    branch.attachment_list("llvm.loop").into_iter().find_map(|property| {
        let operands = property.metadata_operands();
        let count = operands.get(1).and_then(|count| (*count)?.as_unsigned()?.try_into().ok());
        match ((*operands.first()?)?.metadata_string()?.strip_prefix("llvm.loop.unroll.")?, count) {
            ("disable", _) | ("count", Some(1)) => Some(vec![LoopControl::DONT_UNROLL.bits()]),
            ("enable" | "full", _) => Some(vec![LoopControl::UNROLL.bits()]),
            ("count", Some(count)) if minor_version >= 4 => Some(vec![LoopControl::PARTIAL_COUNT.bits(), count]),
            _ => None,
        }
    })
}

impl<'ir> Writer<'ir> {
    /// Ends a header after its phis, with the hint, and goes on in a new block.
    ///
    /// A hint has to name a block where the loop's exits merge, and no two loops may share one. A kernel's control
    /// flow need not be structured, so that is a block of its own which nothing reaches.
    pub(super) fn start_loop(&mut self, hint: &Hint<'ir>) {
        let (merge, rest) = (self.binary.fresh_id(), self.binary.fresh_id());
        self.body.unreached_labels.push(merge);
        self.body.code.push(Op::LoopMerge, &[&[merge, self.body.labels[&hint.latch]], &hint.control]);
        self.body.code.push(Op::Branch, &[&[rest]]);
        self.start_block(rest);
    }
}
