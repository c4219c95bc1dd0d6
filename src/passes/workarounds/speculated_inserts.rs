//! Keeps IGC from writing a register that an index out of range names.
//!
//! To LLVM, an `insertelement` past the end only gives poison, so it may run before the branch that guards it. IGC
//! makes it a move to whichever register the index reaches. And IGC makes such inserts itself, when it moves a private
//! array into registers: `if (n < 8) array[n] = x` then overwrites other values. So an insert becomes a select for each
//! lane, and an array with such a store stays in memory.

use crate::{
    analysis::private_arrays::{innermost_element, may_be_private, origins},
    ir::{Block, Builder, Function, IntPredicate, Module, Opcode, Set, Value},
    rebuild::{slots::keep_in_plain_memory, walk::rewrite_each},
    session::Session,
};

/// The most bytes that IGC moves into registers: 192 for each of 16 lanes, if they all hold the same.
const LARGEST_ARRAY: u64 = 192 * 16;
/// IGC flattens only a few instructions, but unoptimised code shrinks before that.
const LONGEST_ARM: usize = 40;

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    rewrite_each(module, |insert| {
        let is_unbounded = insert.is(Opcode::InsertElement) && !insert.operand(2).is_below(insert.ty().member_count());
        (is_unbounded && !insert.operand(2).is_constant()).then(|| by_selects(insert))
    });
    let addresses = module.definitions().into_iter().flat_map(guarded_addresses).collect();
    let reached = origins(module, addresses);
    for slot in module.instructions().filter(|it| it.is_static_alloca() && reached.contains(it)) {
        if innermost_element(slot.element_type()).is_some() && module.size_of(slot.element_type()) <= LARGEST_ARRAY {
            keep_in_plain_memory(slot);
        }
    }
}

fn by_selects(insert: Value<'_>) -> Value<'_> {
    let (builder, [vector, element, index]) = (Builder::before(insert), [0, 1, 2].map(|at| insert.operand(at)));
    let lane = |at: u64| {
        let is_chosen = builder.compare(IntPredicate::Eq, index, index.ty().constant(at));
        builder.select(is_chosen, element, builder.extract(vector, at))
    };
    builder.assemble(insert.ty(), &(0..insert.ty().member_count()).map(lane).collect::<Vec<_>>())
}

/// The addresses of the stores that may run although their branch is not taken, and then be out of range.
fn guarded_addresses(function: Function<'_>) -> Vec<Value<'_>> {
    let mut stores = function.instructions();
    stores.retain(|it| it.is(Opcode::Store) && may_be_private(&it.operand(1)) && may_leave_its_slot(it.operand(1)));
    if stores.is_empty() {
        return stores;
    }
    let (mut entered, mut flattened) = (Set::default(), Set::default());
    let meeting: Set<_> = function.blocks().flat_map(Block::successors).filter(|&it| !entered.insert(it)).collect();
    let loop_exits: Set<_> = function.loop_exits().into_iter().map(|exit| exit.branch).collect();
    let choices =
        function.blocks().map(Block::terminator).filter(|it| it.successors().len() > 1 && !loop_exits.contains(it));
    // A whole callee may be an arm in its caller.
    let callee = (!function.is_kernel()).then(|| function.entry());
    for start in choices.flat_map(Value::successors).chain(callee) {
        flattened.extend(arm_without_effects(start, &meeting));
    }
    stores.into_iter().filter(|store| flattened.contains(&store.block())).map(|store| store.operand(1)).collect()
}

/// The straight run of blocks from `start` to where ways meet, if it is short and touches only private memory.
fn arm_without_effects<'ir>(start: Block<'ir>, meeting: &Set<Block<'ir>>) -> Vec<Block<'ir>> {
    let (mut arm, mut length, mut next) = (Vec::new(), 0, Some(start));
    while let Some(block) = next.filter(|block| !meeting.contains(block)) {
        for instruction in block.instructions() {
            length += 1;
            let is_elsewhere = instruction.address().is_some_and(|address| !may_be_private(&address));
            if length > LONGEST_ARM || is_elsewhere || instruction.is_volatile() {
                return Vec::new();
            }
        }
        arm.push(block);
        next = Some(block.successors()).filter(|it| it.len() == 1).map(|it| it[0]);
    }
    arm
}

fn may_leave_its_slot(address: Value<'_>) -> bool {
    let Some(module) = address.enclosing_function().map(|function| function.module()) else { return false };
    let (mut base, mut least, mut most, mut is_variable) = (address, 0i128, 0i128, false);
    while base.is(Opcode::Gep) {
        let (bytes, indices) = base.gep_offset(module);
        (least, most) = (least.saturating_add(bytes.into()), most.saturating_add(bytes.into()));
        for (index, stride) in indices {
            let (low, high) = index.signed_range();
            least = least.saturating_add(i128::from(low) * i128::from(stride));
            most = most.saturating_add(i128::from(high) * i128::from(stride));
            is_variable = true;
        }
        base = base.operand(0);
    }
    match base.is(Opcode::Alloca) {
        true => is_variable && (least < 0 || most >= module.size_of(base.element_type()).into()),
        // The index may have been added before the pointer came here, as by `get_mut`.
        false => is_variable || !base.is_argument(),
    }
}
