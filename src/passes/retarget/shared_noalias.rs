//! Warns of memory that the work-items share across a barrier, and that each was promised to have to itself.
//!
//! `&mut` and `restrict` become `noalias`, which lets an optimiser move or drop accesses across any call. It may have
//! done so already, so one write and one access before a barrier are all the evidence that is left.

use std::cell::LazyCell;

use crate::{
    analysis::{
        accesses::{addresses, underlying_objects},
        collectives::{Party, Waiting},
        uniformity::{Flow, Suspects, Uniformity},
    },
    ir::{Function, Map, Module, Opcode, Set, Slot, Value},
    session::Session,
};

const HELP: &str =
    "reach memory that other work-items write through a raw pointer or atomics, not `&mut` or `restrict`";

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let waiting = Waiting::among(module, |takers| takers <= Party::SubGroup);
    let uniformity = LazyCell::new(|| Uniformity::new(module, Party::SubGroup, Suspects::All));
    for function in module.definitions().into_iter().filter(|&function| waiting.includes(function)) {
        let before_barrier = LazyCell::new(|| before_a_site(&Flow::new(function, |it| waiting.at(it))));
        for (index, parameter) in function.parameters().into_iter().enumerate() {
            let has = |name| function.has_attribute(Slot::Parameter(index), name);
            if !has("noalias") || has("readonly") || has("byval") || has("sret") {
                continue;
            }
            let accesses = accesses_through(parameter);
            let Some(write) = accesses.iter().find(|access| access.writes) else { continue };
            // A pointer that is the same for all is not one to a work-item's own stack or element.
            let is_shared =
                || function.is_kernel() || function.calls().iter().any(|it| !uniformity.varies(it.operand(index)));
            if accesses.iter().any(|access| before_barrier.contains(&access.instruction)) && is_shared() {
                let name = Some(parameter.name()).filter(|name| !name.is_empty());
                let name = name.map_or(format!("{}", index + 1), |name| format!("`{name}`"));
                let message =
                    format!("parameter {name} is `noalias`, but work-items write it and share it across a barrier");
                session.warning(write.instruction, message, HELP);
            }
        }
        if let Some(write) = shared_in_inlined_helper(function, &waiting, |value| uniformity.varies(value)) {
            let message =
                "an inlined function has a `noalias` parameter, but work-items write it and share it across a barrier";
            session.warning(write, message, HELP);
        }
    }
}

fn before_a_site<'ir>(flow: &Flow<'ir>) -> Set<Value<'ir>> {
    let in_block = |node: usize| {
        let goes_on = flow.graph.successors[node].iter().any(|&next| flow.has_site_ahead[next]);
        let last_site = flow.sites[node].last().copied();
        flow.graph.blocks[node]
            .instructions()
            .take_while(move |&it| goes_on || last_site.is_some_and(|site| site != it))
    };
    flow.graph.nodes().flat_map(in_block).collect()
}

struct Access<'ir> {
    instruction: Value<'ir>,
    writes: bool,
}

/// The plain accesses. No optimiser drops an atomic or a volatile one.
fn accesses_through(parameter: Value<'_>) -> Vec<Access<'_>> {
    let (mut accesses, mut seen, mut pending) = (Vec::new(), Set::default(), vec![parameter]);
    while let Some(pointer) = pending.pop() {
        for (instruction, index) in pointer.uses().into_iter().map(|slot| (slot.user, slot.index)) {
            match instruction.opcode() {
                _ if instruction.ordering().is_some() || instruction.is_volatile() => {}
                Some(Opcode::Gep | Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::Phi | Opcode::Select) => {
                    pending.extend(seen.insert(instruction).then_some(instruction));
                }
                // Unoptimised code keeps the pointer in a slot.
                Some(Opcode::Store) if index == 0 => {
                    let slot =
                        Some(instruction.operand(1)).filter(|&slot| slot.is(Opcode::Alloca) && seen.insert(slot));
                    pending.extend(
                        slot.into_iter().flat_map(Value::uses).map(|it| it.user).filter(|it| it.is(Opcode::Load)),
                    );
                }
                Some(Opcode::Load | Opcode::Store) => accesses.push(Access { instruction, writes: index == 1 }),
                Some(Opcode::Call) if !addresses(instruction).is_empty() => {
                    accesses.push(Access { instruction, writes: index == 0 && instruction.may_write_memory() });
                }
                Some(Opcode::Call) => {
                    let helper =
                        instruction.callee().filter(|it| !it.is_declaration() && index < it.attributed_parameters());
                    let writes = helper.map(|helper| !helper.has_attribute(Slot::Parameter(index), "readonly"));
                    accesses.extend(writes.map(|writes| Access { instruction, writes }));
                }
                _ => {}
            }
        }
    }
    accesses
}

/// An inlined parameter lives on as a scope: its accesses are in it, and the barrier is said not to touch it.
fn shared_in_inlined_helper<'ir>(
    function: Function<'ir>,
    waiting: &Waiting<'ir>,
    varies: impl Fn(Value<'ir>) -> bool,
) -> Option<Value<'ir>> {
    let scopes = |it: Value<'ir>, kind| it.metadata(kind).into_iter().flat_map(Value::metadata_operands).flatten();
    let instructions = function.instructions();
    let sites = instructions.iter().filter(|&&instruction| waiting.at(instruction));
    let crossed: Set<_> = sites.flat_map(|&site| scopes(site, "noalias")).collect();
    let is_plain = |it: &&Value<'ir>| it.address().is_some() && it.ordering().is_none() && !it.is_volatile();
    // For each scope: how the first access picks its element, whether another picks differently, and a write.
    let mut found: Map<_, (_, bool, Option<Value<'ir>>)> = Map::default();
    for &access in instructions.iter().filter(is_plain) {
        for scope in scopes(access, "alias.scope").filter(|scope| crossed.contains(scope)) {
            let mut address = access.address()?;
            if underlying_objects(address).is_none_or(|objects| objects.into_iter().any(&varies)) {
                continue;
            }
            while address.is(Opcode::Gep) && !address.operands().skip(1).any(&varies) {
                address = address.operand(0);
            }
            let picked = varies(address).then_some(address);
            let (first, is_shared, write) = found.entry(scope).or_insert((picked, false, None));
            *is_shared |= picked.is_none() || picked != *first;
            *write = write.or(access.is(Opcode::Store).then_some(access));
            if *is_shared && write.is_some() {
                return *write;
            }
        }
    }
    None
}
