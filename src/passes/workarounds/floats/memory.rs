//! Which stores IGC may forward to which loads. Memory is a few cells, and a load may give all that its cells hold.

use petgraph::unionfind::UnionFind;

use crate::ir::{Block, Function, Map, Module, Opcode, Set, Space, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cell<'ir> {
    /// A stack slot whose address goes nowhere but to loads, stores and intrinsics.
    Slot(Value<'ir>),
    /// The rest of an address space, for a group of functions that call each other.
    Space(usize, Space),
    Result(Function<'ir>),
    /// The condition that ends a block.
    Condition(Block<'ir>),
}

pub struct Memory<'ir> {
    slot_of: Map<Value<'ir>, Value<'ir>>,
    group_of: Map<Function<'ir>, usize>,
    /// The instructions of kernels that run before any write to a buffer or to local memory.
    early: Set<Value<'ir>>,
}

impl<'ir> Memory<'ir> {
    pub fn of(module: Module<'ir>) -> Self {
        let mut slot_of = Map::default();
        for slot in module.instructions().filter(|instruction| instruction.is(Opcode::Alloca)) {
            slot_of.extend(addresses_in(slot).unwrap_or_default().into_iter().map(|address| (address, slot)));
        }
        let uncalled = module.kernels().into_iter().filter(|kernel| !kernel.is_used() && !kernel.is_declaration());
        Self { slot_of, group_of: groups(module), early: uncalled.flat_map(early_reads).collect() }
    }

    pub fn written_by(&self, access: Value<'ir>, address: Value<'ir>) -> Vec<Cell<'ir>> {
        if let Some(&slot) = self.slot_of.get(&address) {
            return vec![Cell::Slot(slot)];
        }
        let spaces = match address.ty().space() {
            Some(Space::GENERIC) | None => vec![Space::PRIVATE, Space::GLOBAL, Space::LOCAL],
            Some(space) => vec![space],
        };
        spaces.into_iter().map(|space| Cell::Space(self.group_of[&access.function()], space)).collect()
    }

    pub fn read_by(&self, access: Value<'ir>, address: Value<'ir>) -> Vec<Cell<'ir>> {
        let mut cells = self.written_by(access, address);
        if self.early.contains(&access) {
            cells.retain(|cell| !matches!(cell, Cell::Space(_, Space::GLOBAL | Space::LOCAL)));
        }
        cells
    }
}

/// The addresses into a stack slot, unless one of them escapes.
fn addresses_in(slot: Value<'_>) -> Option<Vec<Value<'_>>> {
    let (mut addresses, mut next) = (vec![slot], 0);
    while let Some(&address) = addresses.get(next) {
        for usage in address.uses() {
            match usage.user.opcode()? {
                Opcode::Gep | Opcode::BitCast | Opcode::AddrSpaceCast => addresses.push(usage.user),
                Opcode::Load => {}
                Opcode::Store if usage.index == 1 => {}
                _ if usage.user.callee().is_some_and(Function::is_intrinsic) => {}
                _ => return None,
            }
        }
        next += 1;
    }
    Some(addresses)
}

fn groups(module: Module<'_>) -> Map<Function<'_>, usize> {
    let functions = module.definitions();
    let numbers: Map<_, _> = functions.iter().copied().zip(0..).collect();
    let mut groups = UnionFind::<usize>::new(functions.len());
    for function in &functions {
        for call in function.calls() {
            groups.union(numbers[function], numbers[&call.function()]);
        }
    }
    functions.iter().map(|function| (*function, groups.find_mut(numbers[function]))).collect()
}

fn early_reads(kernel: Function<'_>) -> Vec<Value<'_>> {
    let writes = |instruction: &Value<'_>| {
        let is_shared = |operand: Value<'_>| operand.ty().space().is_some_and(|space| space != Space::PRIVATE);
        let is_inlined = instruction.callee().is_some_and(|callee| !callee.is_declaration());
        is_inlined || (instruction.may_write_memory() && instruction.operands().any(is_shared))
    };
    let writers = kernel.blocks().filter(|block| block.instructions().any(|it| writes(&it)));
    let (mut pending, mut late): (Vec<_>, Set<_>) = (writers.flat_map(|it| it.successors()).collect(), Set::default());
    while let Some(block) = pending.pop() {
        if late.insert(block) {
            pending.extend(block.successors());
        }
    }
    let heads = kernel.blocks().filter(|block| !late.contains(block));
    let early = heads.flat_map(|block| block.instructions().take_while(|instruction| !writes(instruction)));
    early.filter(|instruction| instruction.is(Opcode::Load)).collect()
}
