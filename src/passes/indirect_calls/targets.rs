//! Finds the functions that each indirect call may reach.
//!
//! A target has a fitting type, and its address is taken in code that can run. Where the pointer comes from narrows
//! that down. It matters: a target too many may be formatting code that the module does not even define.

use super::{can_call, is_candidate};
use crate::{
    analysis::{accesses::base_and_offset, call_graph::has_known_callers},
    dialect,
    ir::{Function, Global, Linkage, Map, Module, Opcode, Set, Value},
};

pub struct Found<'ir> {
    /// The functions whose address is taken in code that can run, in the order found.
    pub address_taken: Vec<Function<'ir>>,
    pub calls: Vec<Call<'ir>>,
}

pub struct Call<'ir> {
    pub site: Value<'ir>,
    pub targets: Vec<Function<'ir>>,
    /// Whether the pointer is loaded from memory that the host or another module may have filled.
    pub reads_foreign_memory: bool,
    sources: Vec<Source<'ir>>,
    /// How many of the address-taken functions it was compared with.
    compared: usize,
}

/// One place that a called pointer comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source<'ir> {
    Function(Function<'ir>),
    /// A read-only variable, at this offset if it is known.
    Table(Global<'ir>, Option<u64>),
    /// This offset of some vtable.
    Vtable(u64),
    /// A caller outside the module.
    Outside,
    Unknown,
}

pub fn find(module: Module<'_>) -> Found<'_> {
    let tables = Tables::new(module);
    let mut found = Found { address_taken: Vec::new(), calls: Vec::new() };
    let (mut live, mut taken) = (Set::default(), Set::default());
    // Each entry says whether the value is used as an address, or called.
    let mut pending: Vec<_> = module.symbols().into_iter().rev().map(|symbol| (symbol, false)).collect();
    pending.retain(|(symbol, _)| symbol.linkage() != Linkage::Internal);
    while !pending.is_empty() {
        while let Some((value, is_address)) = pending.pop() {
            let function = value.as_function();
            if let Some(function) = function.filter(|_| is_address) {
                found.address_taken.extend(taken.insert(function).then_some(function));
            } else if live.insert(value) {
                let users = function.map_or_else(|| vec![value], Function::instructions);
                found.calls.extend(users.iter().filter(|&&user| is_candidate(user)).map(|&site| Call::new(site)));
                pending.extend(users.into_iter().rev().flat_map(symbols_used_by));
            }
        }
        for call in found.calls.iter_mut().filter(|call| !call.sources.contains(&Source::Outside)) {
            for &target in &found.address_taken[call.compared..] {
                if can_call(call.site, target) && call.sources.iter().any(|&source| tables.gives(source, target)) {
                    call.targets.push(target);
                    pending.push((*target, false));
                }
            }
            call.compared = found.address_taken.len();
        }
    }
    found
}

fn symbols_used_by(user: Value<'_>) -> impl Iterator<Item = (Value<'_>, bool)> {
    let called = user.callee().map(|_| user.operand_count() - 1);
    let operands = user.operands().enumerate().rev();
    let leads_on = operands.filter(|(_, operand)| operand.is_global_symbol() || operand.is_compound_constant());
    leads_on.map(move |(index, operand)| (operand, Some(index) != called))
}

impl<'ir> Call<'ir> {
    fn new(site: Value<'ir>) -> Self {
        let mut call =
            Self { site, targets: Vec::new(), reads_foreign_memory: false, sources: Vec::new(), compared: 0 };
        for origin in origins(site.called_value()) {
            if let Some(function) = origin.as_function() {
                call.sources.push(Source::Function(function));
            } else if origin.is(Opcode::Load) {
                call.add_load(origin);
            } else if !origin.is_zero() && !origin.is_undefined() {
                call.sources.push(if is_passed_from_outside(origin) { Source::Outside } else { Source::Unknown });
            }
        }
        call
    }

    /// Whether the pointer is a choice among its targets, and can be nothing else.
    pub fn names_its_targets(&self) -> bool {
        let is_target = |origin: &Value<'ir>| origin.as_function().is_some_and(|it| self.targets.contains(&it));
        origins(self.site.called_value()).iter().all(is_target)
    }

    /// For a call with no target: whether the pointer is null, or from the module's own tables, and is tested for that.
    pub fn is_skipped_for_null(&self) -> bool {
        let pointer = self.site.called_value();
        let tests_for_null = |user: Value<'ir>| user.is(Opcode::ICmp) && user.operands().any(Value::is_zero);
        self.sources.iter().all(|source| matches!(source, Source::Table(..) | Source::Vtable(_)))
            && !self.reads_foreign_memory
            && !pointer.is_constant()
            && pointer.uses().iter().any(|slot| tests_for_null(slot.user))
    }

    fn add_load(&mut self, load: Value<'ir>) {
        let (base, offset) = base_and_offset(load.module(), load.operand(0));
        for origin in origins(base) {
            self.reads_foreign_memory |= is_passed_from_outside(origin);
            let table = origin.as_global().filter(|table| table.is_read_only() && !table.is_declaration());
            // A front end that marks the loads from a vtable indexes from its start.
            let is_from_vtable = load.has_metadata("invariant.load") && !origin.is(Opcode::Gep);
            self.sources.push(match (table, offset) {
                (Some(table), _) => Source::Table(table, offset),
                (None, Some(offset)) if is_from_vtable => Source::Vtable(offset),
                _ => Source::Unknown,
            });
        }
    }
}

/// What a pointer is a copy of, through casts, phis, selects and the parameters of functions with known callers.
fn origins(pointer: Value<'_>) -> Vec<Value<'_>> {
    let (mut origins, mut seen, mut pending) = (Vec::new(), Set::default(), vec![pointer]);
    while let Some(value) = pending.pop().map(Value::without_pointer_casts) {
        if !seen.insert(value) {
            continue;
        }
        match value.opcode() {
            Some(Opcode::Phi | Opcode::Freeze) => pending.extend(value.operands()),
            Some(Opcode::Select) => pending.extend(value.operands().skip(1)),
            None if value.is_argument() && has_known_callers(value.function()) => {
                let index = value.function().parameters().iter().position(|&parameter| parameter == value);
                pending.extend(value.function().calls().iter().filter_map(|call| Some(call.operand(index?))));
            }
            _ => origins.push(value.aliasee().unwrap_or(value)),
        }
    }
    origins
}

fn is_passed_from_outside(value: Value<'_>) -> bool {
    value.is_argument() && value.function().linkage() != Linkage::Internal
}

/// Where the addresses of functions are in read-only variables.
struct Tables<'ir> {
    slots: Map<Function<'ir>, Vec<(Global<'ir>, u64)>>,
    /// Whether every `invariant.load` is from a vtable.
    vtables_are_marked: bool,
}

impl<'ir> Tables<'ir> {
    fn new(module: Module<'ir>) -> Self {
        let mut slots: Map<_, Vec<_>> = Map::default();
        for table in module.globals().into_iter().filter(|global| global.is_read_only()) {
            let mut pending: Vec<_> = table.initializer().map(|whole| (whole, 0)).into_iter().collect();
            while let Some((part, offset)) = pending.pop() {
                if let Some(function) = part.as_function() {
                    slots.entry(function).or_default().push((table, offset));
                } else if part.is_constant_expression() {
                    pending.extend(part.operands().map(|operand| (operand, offset)));
                } else if part.is_compound_constant() {
                    let members = part.operands().zip(0..);
                    pending.extend(members.map(|(member, at)| (member, offset + module.member_offset(part.ty(), at))));
                }
            }
        }
        Self { slots, vtables_are_marked: dialect::marks_vtable_loads(module) }
    }

    fn gives(&self, source: Source<'ir>, target: Function<'ir>) -> bool {
        let mut slots = self.slots.get(&target).into_iter().flatten();
        match source {
            Source::Function(function) => function == target,
            Source::Table(table, offset) => slots.any(|&(it, at)| it == table && offset.is_none_or(|it| it == at)),
            Source::Vtable(offset) => !self.vtables_are_marked || slots.any(|&(_, at)| at == offset),
            Source::Outside | Source::Unknown => true,
        }
    }
}
