//! Writes, at the entry of a kernel, the addresses that an initialiser cannot hold.
//!
//! It can hold only the address of a variable that does not lead back to it, since SPIR-V cannot express a cycle.

use crate::{
    analysis::call_graph::cycles,
    dialect::machine::is_igc_dump,
    ir::{
        Builder, CallingConvention, Function, Global, IntPredicate, Linkage, Map, Module, Opcode, Ordering, Set, Slot,
        Space, Value,
    },
    rebuild::{constants::expand_constants, memory::alignment_at},
    session::Session,
};

/// A part of an initialiser that depends on the address of a variable.
#[derive(Clone, Copy)]
struct AddressSlot<'ir> {
    holder: Global<'ir>,
    offset: u64,
    value: Value<'ir>,
}

impl<'ir> AddressSlot<'ir> {
    fn all_in(holder: Global<'ir>) -> Vec<Self> {
        let mut slots = Vec::new();
        let mut pending: Vec<_> = holder.initializer().map(|whole| (whole, 0)).into_iter().collect();
        while let Some((value, offset)) = pending.pop() {
            if value.is_compound_constant() && !value.is_constant_expression() {
                let members = value.operands().enumerate().rev();
                let place = |index| offset + holder.module().member_offset(value.ty(), index as u64);
                pending.extend(members.map(|(index, member)| (member, place(index))));
            } else if value.constant_leaves().any(|leaf| leaf.as_global().is_some()) {
                slots.push(Self { holder, offset, value });
            }
        }
        slots
    }

    /// The variable, if this is an address in it that the driver can fill in.
    fn target(self) -> Option<Global<'ir>> {
        // LLVM's back end gets an offset wrong unless the variable can become bytes, so one is patched if it can be.
        let keeps_offset = self.holder.space() != Space::GLOBAL;
        let is_step = |it: &Value<'ir>| it.is(Opcode::AddrSpaceCast) || (keeps_offset && it.is(Opcode::Gep));
        std::iter::successors(Some(self.value), |it| is_step(it).then(|| it.operand(0))).last()?.as_global()
    }
}

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if is_igc_dump(module) {
        return;
    }
    let mut holders = module.globals();
    holders.retain(|holder| holder.linkage() != Linkage::Appending);
    let slots: Vec<_> = holders.iter().flat_map(|&holder| AddressSlot::all_in(holder)).collect();
    let cycle_of = number_cycles(&module.globals());
    let mut patches = Vec::new();
    for slot in slots {
        let leads_back = |target| cycle_of.get(&target).is_some_and(|it| cycle_of.get(&slot.holder) == Some(it));
        let is_loadable = slot.target().is_some_and(|target| !leads_back(target));
        if slot
            .value
            .constant_leaves()
            .any(|leaf| leaf.as_global().is_some_and(|target| target.space() == Space::LOCAL))
        {
            let message = "this initialiser holds an address in local memory, which each work-group has its own of";
            session.error(*slot.holder, message, "take the address in the kernel");
        } else if !is_loadable && slot.holder.space() == Space::GLOBAL {
            patches.push(slot);
        } else if !is_loadable {
            let message = "SPIR-V output cannot hold this initialiser: it computes with an address, or is on a cycle";
            session.error(*slot.holder, message, "put the variable in global memory, or store an index");
        }
    }
    if patches.is_empty() {
        return;
    }

    let entry_points: Vec<_> =
        module.definitions().into_iter().filter(|it| it.linkage() != Linkage::Internal).collect();
    let patcher = build_patcher(module, &patches);
    for function in entry_points {
        function.remove_attributes(Slot::Function, &["memory", "nosync", "speculatable"]);
        Builder::before(function.after_allocas()).call(patcher, &[]);
    }
    for slots in patches.chunk_by(|one, other| one.holder == other.holder) {
        clear_slots(slots);
    }
}

/// For each variable in a cycle, a number that it shares with the others there.
fn number_cycles<'ir>(variables: &[Global<'ir>]) -> Map<Global<'ir>, usize> {
    let targets = |holder| AddressSlot::all_in(holder).into_iter().filter_map(AddressSlot::target).collect();
    let groups = cycles(variables, targets).into_iter().enumerate();
    groups.flat_map(|(number, group)| group.into_iter().map(move |variable| (variable, number))).collect()
}

/// A function in which the first work-item to come writes the slots, while any others wait for that.
fn build_patcher<'ir>(module: Module<'ir>, patches: &[AddressSlot<'ir>]) -> Function<'ir> {
    let word = module.context().int(32);
    let [free, claimed, done] = [0, 1, 2].map(|number| word.constant(number));
    let state = module.add_global("xelower.patched", word, Space::GLOBAL);
    state.set_initializer(free);
    state.make_internal();
    let patcher = module.add_function("xelower.patch_addresses", module.context().void().function(&[]));
    patcher.set_convention(CallingConvention::SPIR_FUNC);
    patcher.make_internal();

    let builder = Builder::at_end(patcher.append_block("entry"));
    let write_slots = || {
        for slot in patches {
            let address = builder.byte_offset(*slot.holder, builder.int(64, slot.offset));
            builder.store(slot.value, address).aligned(alignment_at(slot.holder.effective_alignment(), slot.offset));
        }
        builder.store(done, *state).ordered(Ordering::Release);
    };
    // Lanes run in lockstep, so the one that writes has to do so inside the loop in which the others wait.
    builder.repeat_until(&[], |_| {
        let seen = builder.load(word, *state).ordered(Ordering::Acquire);
        builder.if_then(builder.is_zero(seen), || {
            let claim = builder.cmpxchg(*state, free, claimed, [Ordering::Relaxed; 2]);
            builder.if_then(builder.extract(claim, 1), write_slots);
        });
        (Vec::new(), builder.compare(IntPredicate::Eq, seen, done))
    });
    builder.ret(None);
    expand_constants(patcher, Value::is_constant_expression);
    patcher
}

/// Takes the slots of one variable out of its initialiser.
fn clear_slots(slots: &[AddressSlot<'_>]) {
    let holder = slots[0].holder;
    let values: Set<_> = slots.iter().map(|slot| slot.value).collect();
    let initializer = holder.initializer().expect("an initialiser");
    holder.set_initializer(initializer.rewrite_constant(&mut Map::default(), |old, operands| match operands {
        _ if values.contains(&old) => old.ty().zero(),
        [_, ..] if !old.is_constant_expression() => old.constant_with_operands(operands, old.ty()),
        _ => old,
    }));
    holder.set_read_only(false);
}
