//! Values that a whole group shares, such as lengths. The device computes those once for all its lanes.
//!
//! This is only asked to choose the cheaper of two right ways, so it is quick and need not be exact.

use crate::{
    analysis::{collectives::Party, uniformity::is_shared_id},
    ir::{Opcode, Value},
};

const DEPTH: usize = 5;

/// Whether this is computed in a few steps from parameters and the sizes of the launch.
pub fn is_shared(value: Value<'_>) -> bool {
    within(value, DEPTH)
}

fn within(value: Value<'_>, depth: usize) -> bool {
    let follows_operands = || match value.callee() {
        Some(callee) => is_shared_id(&callee.name(), Party::WorkGroup) || value.is_speculatable(),
        None => value.is(Opcode::Load) || value.is_speculatable(),
    };
    !value.is_instruction() || (depth > 0 && follows_operands() && value.operands().all(|it| within(it, depth - 1)))
}
