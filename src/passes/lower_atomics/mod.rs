//! `xe-lower-atomics`: every LLVM atomic becomes something that the device has.
//!
//! Each atomic is read as an access, a type, a space, an order and a scope. [`strategy`] picks a native message,
//! a compare-exchange loop or a lock for it, and [`emit`] builds that from *relaxed* messages: IGC's builtins,
//! or standard SPIR-V atomics in portable output. The order is then two fences around the whole, whatever the
//! strategy, so a loop does not fence on each trip.
//!
//! ```llvm
//! %old = atomicrmw fadd ptr addrspace(3) %p, float %v release
//! ; becomes, in outline,
//! call void @__spirv_MemoryBarrier(work-group, release | local)
//! loop:
//!   %guess = phi i32 [ %first_guess, %entry ], [ %seen, %loop ]
//!   %seen = call i32 @__builtin_IB_atomic_cmpxchg_local_i32(%p, %guess, bits of (%guess + %v))
//!   br (%seen == %guess), label %done, label %loop
//! ```

mod arithmetic;
mod emit;
mod fences;
mod padding;
mod strategy;
#[cfg(test)]
mod table;

use self::{
    emit::{Atomic, Emitter},
    fences::Fences,
    strategy::{Access, Request, Strategy, Target, choose},
};
use crate::{
    analysis::places::places_of,
    ir::{Builder, Module, Opcode, Ordering, RmwOp, Space, TypeKind, Value},
    report::AtomicExplanation,
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let target = Target { device: session.options.capabilities(), portable: session.options.portable };
    let atomics: Vec<_> = module.instructions().filter_map(|it| Some((it, it.ordering()?))).collect();
    let is_narrow = |atomic: &Value<'_>| !atomic.is(Opcode::Fence) && module.store_size_of(atomic.accessed_type()) < 4;
    let narrow = atomics.iter().map(|&(atomic, _)| atomic).filter(is_narrow);
    padding::pad_variables(module, &narrow.filter_map(|atomic| atomic.address()?.ty().space()).collect());
    let fences = Fences::new(module, &atomics, target);
    for (instruction, order) in atomics {
        let builder = Builder::before(instruction);
        if instruction.is(Opcode::Fence) {
            fences.build(&builder, instruction, order);
            instruction.erase();
            continue;
        }
        match read(instruction, session) {
            Ok(atomic) => {
                if session.options.explain {
                    session.atomics.push(explain(instruction, &atomic, target));
                }
                lower(&Emitter { builder: &builder, target }, &fences, instruction, order, &atomic);
            }
            Err((message, help)) => session.error(instruction, message, help),
        }
    }
}

/// Describes an atomic, or says why it cannot be done and what to do.
fn read<'ir>(instruction: Value<'ir>, session: &Session<'_>) -> Result<Atomic<'ir>, (String, String)> {
    let (address, ty) = (instruction.address().expect("an access"), instruction.accessed_type());
    let (access, operands) = match instruction.opcode() {
        Some(Opcode::Load) => (Access::Load, Vec::new()),
        Some(Opcode::Store) => (Access::Store, vec![instruction.operand(0)]),
        Some(Opcode::CmpXchg) => (Access::CompareExchange, vec![instruction.operand(1), instruction.operand(2)]),
        _ => {
            let name = instruction.rmw_operation();
            let unknown = || (format!("unknown atomic operation `{name}`"), "write it as a `cmpxchg` loop".into());
            (Access::Update(RmwOp::from_name(&name).ok_or_else(unknown)?), vec![instruction.operand(1)])
        }
    };
    let (bytes, alignment) = (instruction.module().store_size_of(ty), instruction.alignment());
    let is_plain_float = matches!(ty.kind(), TypeKind::Half | TypeKind::Float | TypeKind::Double);
    let space = address.ty().space().expect("an address");
    let request =
        Request { access, bits: 8 * bytes.min(1 << 20) as u32, is_plain_float, has_lanes: ty.lanes().is_some(), space };

    let refuse = |message: String, help: &str| Err((message, help.to_owned()));
    if !matches!(bytes, 1 | 2 | 4 | 8) {
        let message = format!("this atomic is too wide: `{ty}` has {} bits, and no atomic has more than 64", 8 * bytes);
        refuse(message, "split the value, or guard it with a lock of your own")
    } else if alignment < bytes {
        let message = format!("this atomic is misaligned: `{ty}` needs an alignment of {bytes}, and has {alignment}");
        refuse(message, "align the object to its size, and say so in the instruction's `align`")
    } else if space == Space::CONSTANT && access != Access::Load {
        refuse("this atomic writes to constant memory".into(), "put the object in global memory, `addrspace(1)`")
    } else if space.0 > Space::GENERIC.0 {
        refuse(format!("this atomic is in {space}, which the device does not have"), "use address space 0, 1, 3 or 4")
    } else if request.computes_on_floats()
        && ty.scalar().kind() == TypeKind::Double
        && !session.options.capabilities().fp64
    {
        let message = format!("this atomic computes on `double`, and {} has no fp64", session.options.target_name());
        refuse(message, "use `float` or a 64-bit integer, or a device with fp64 such as pvc")
    } else {
        Ok(Atomic { request, ty, address, alignment, operands, is_volatile: instruction.is_volatile() })
    }
}

fn lower<'ir>(
    emitter: &Emitter<'_, 'ir>,
    fences: &Fences,
    instruction: Value<'ir>,
    order: Ordering,
    atomic: &Atomic<'ir>,
) {
    let builder = emitter.builder;
    // No other work-item writes private or constant memory, so nothing synchronises through them.
    let is_shared = ![Space::PRIVATE, Space::CONSTANT].contains(&atomic.request.space);
    let half = |one_way| if order == Ordering::SeqCst { order } else { one_way };
    if is_shared && order.releases() {
        fences.build(builder, instruction, half(Ordering::Release));
    }
    let old = emitter.atomic(atomic);
    if is_shared && order.acquires() {
        fences.build(builder, instruction, half(Ordering::Acquire));
    }

    match (atomic.request.access, old) {
        (Access::CompareExchange, Some(old)) => {
            let members = [old, arithmetic::same_bits(builder, old, atomic.operands[0])];
            for reader in
                instruction.uses().into_iter().map(|slot| slot.user).filter(|user| user.is(Opcode::ExtractValue))
            {
                reader.replace_with(members[reader.member_path()[0] as usize]);
            }
            match instruction.is_used() {
                true => instruction.replace_with(builder.assemble(instruction.ty(), &members)),
                false => instruction.erase(),
            }
        }
        (Access::Store, _) | (_, None) => instruction.erase(),
        (_, Some(old)) => instruction.replace_with(old),
    }
}

fn explain(instruction: Value<'_>, atomic: &Atomic<'_>, target: Target) -> AtomicExplanation {
    let request = atomic.request;
    let (strategy, reason) = choose(request, target);
    let mut strategy_text = strategy.to_string();
    if strategy == Strategy::Dispatch {
        let arm = |space| format!("{space}: {}", choose(Request { space, ..request }, target).0);
        strategy_text += &format!(" to {}", [Space::GLOBAL, Space::LOCAL, Space::PRIVATE].map(arm).join(", "));
    }
    let access = match request.access {
        Access::Update(op) => format!("atomicrmw {}", op.name()),
        Access::CompareExchange => "cmpxchg".into(),
        Access::Load | Access::Store => format!("atomic {}", instruction.opcode_name()),
    };
    let place = places_of(instruction).swap_remove(0);
    AtomicExplanation {
        function: place.symbol,
        source: place.source,
        operation: format!("{access} on {} in {} memory", atomic.ty, request.space),
        strategy: strategy_text,
        reason: reason.into(),
    }
}
