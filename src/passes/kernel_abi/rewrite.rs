//! Gives a kernel its planned signature, and turns each new parameter back into the old one.

use super::plan::Plan;
use crate::{
    analysis::host_layout::HostLayout,
    ir::{Builder, Function, Opcode, Slot, Space, Type, Value},
};

pub fn apply<'ir>(old: Function<'ir>, plans: &[Option<Plan<'ir>>]) {
    let context = old.ty().context();
    let new_type = |(plan, parameter): (&Option<Plan<'ir>>, Value<'ir>)| match *plan {
        None => parameter.ty(),
        Some(Plan::Buffer) => context.pointer(Space::GLOBAL),
        Some(Plan::Integer(integer)) => integer,
        Some(Plan::Struct { .. }) => context.pointer(Space::PRIVATE),
    };
    let types: Vec<_> = plans.iter().zip(old.parameters()).map(new_type).collect();
    // What was said of a value's old type, such as `zeroext` or `noundef`, need not hold for its carrier.
    let keeps_attributes = |index: &usize| matches!(plans[*index], None | Some(Plan::Buffer));
    let origins: Vec<_> = (0..plans.len()).map(|index| Some(index).filter(keeps_attributes)).collect();
    let kernel = old.successor(context.void().function(&types), &origins);
    // The body now reads arguments in memory, which a claim such as `memory(none)` would deny.
    if plans.iter().any(|plan| matches!(plan, Some(Plan::Struct { .. }))) {
        kernel.remove_attributes(Slot::Function, &["memory"]);
    }

    let builder = Builder::before(kernel.after_allocas());
    // The builder's point may be among these, so they are erased last.
    let mut replaced = Vec::new();
    for (index, plan) in plans.iter().enumerate() {
        let (was, parameter) = (old.parameter(index), kernel.parameter(index));
        if origins[index].is_none() {
            parameter.take_name(was);
        }
        match *plan {
            None => was.replace_uses_with(parameter),
            Some(Plan::Buffer) => {
                kernel.remove_attributes(Slot::Parameter(index), &["sret"]);
                replaced.extend(replace_pointer(&builder, was, parameter));
            }
            Some(Plan::Integer(_)) => {
                HostLayout::record(kernel, index, was.ty(), kernel.module().alignment_of(was.ty()));
                was.replace_uses_with(from_integer(&builder, parameter, was.ty()));
            }
            Some(Plan::Struct { carrier, source, align, was_copy }) => {
                HostLayout::record(kernel, index, source, align);
                kernel.set_type_attribute(Slot::Parameter(index), "byval", carrier);
                kernel.set_int_attribute(Slot::Parameter(index), "align", align);
                let arrives_aligned = align.min(kernel.module().alignment_of(carrier));
                if !was_copy {
                    replaced.extend(load_in_place_of(&builder, was, parameter, arrives_aligned));
                } else if was.is_used() {
                    let copy = realigned(&builder, (parameter, arrives_aligned), carrier, align);
                    replaced.extend(replace_pointer(&builder, was, copy));
                }
            }
        }
    }
    Value::erase_all(&replaced);
    update_metadata(kernel, plans);
    old.replace_uses_with(*kernel);
    old.erase_symbol();
}

/// SPIR-V has no cast from private memory to a named space, where a `byval` parameter may claim to be. Accesses
/// through such a parameter move to the copy. Any other use gets the cast, and `xe-check` reports that.
/// Yields the casts that are no longer needed.
fn replace_pointer<'ir>(builder: &Builder<'ir>, old: Value<'ir>, new: Value<'ir>) -> Vec<Value<'ir>> {
    let [from, to] = [new, old].map(|pointer| pointer.ty().space().expect("a pointer"));
    if from == to || from.can_cast_to(to) {
        if old.is_used() {
            old.replace_uses_with(builder.cast_to_space(new, to));
        }
        return Vec::new();
    }
    let (mut pending, mut needless_casts) = (vec![(old, new)], Vec::new());
    while let Some((old, new)) = pending.pop() {
        for slot in old.uses() {
            let user = slot.user;
            user.set_operand(slot.index, new);
            match user.opcode() {
                Some(Opcode::Gep) => {
                    user.set_type(user.ty().in_space(from));
                    pending.push((user, user));
                }
                Some(Opcode::AddrSpaceCast) if user.ty() == new.ty() => {
                    user.replace_uses_with(new);
                    needless_casts.push(user);
                }
                Some(Opcode::AddrSpaceCast) => {}
                _ if user.address_index() == Some(slot.index) || redeclare_intrinsic(user).is_some() => {}
                _ => user.set_operand(slot.index, Builder::after(new).cast_to_space(new, to)),
            }
        }
    }
    needless_casts
}

/// Makes a call of an intrinsic, such as `llvm.memcpy`, fit the types that its arguments now have.
fn redeclare_intrinsic(call: Value<'_>) -> Option<()> {
    let intrinsic = call.callee().filter(|callee| callee.is_intrinsic())?;
    let signature = call.ty().function(&call.arguments().into_iter().map(Value::ty).collect::<Vec<_>>());
    let overload = intrinsic.overload(signature)?;
    call.set_callee(signature, *overload);
    Some(())
}

fn from_integer<'ir>(builder: &Builder<'ir>, integer: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    if ty.int_bits() == Some(1) {
        return builder.is_not_zero(integer);
    }
    let bits = ty.primitive_bits().expect("a number or a vector of numbers");
    builder.reinterpret(builder.resize(integer, builder.context().int(bits as u32), false), ty)
}

/// The argument itself if it arrives aligned well enough, else a copy that is.
fn realigned<'ir>(builder: &Builder<'ir>, argument: (Value<'ir>, u64), carrier: Type<'ir>, align: u64) -> Value<'ir> {
    if argument.1 >= align {
        return argument.0;
    }
    let copy = builder.entry_alloca(carrier, align);
    builder.copy_bytes((copy, align), argument, builder.int(64, builder.module().size_of(carrier)));
    copy
}

/// Replaces a first-class value with loads from `base`: one for each `extractvalue`, and one of the whole only
/// if something else uses that. Nothing else has `base`, so the bytes cannot change. Yields the `extractvalue`s.
fn load_in_place_of<'ir>(builder: &Builder<'ir>, whole: Value<'ir>, base: Value<'ir>, align: u64) -> Vec<Value<'ir>> {
    let module = builder.module();
    let mut parts = vec![(whole, 0)];
    let mut next = 0;
    while let Some(&(value, offset)) = parts.get(next) {
        for user in value.uses().into_iter().map(|slot| slot.user).filter(|user| user.is(Opcode::ExtractValue)) {
            let step = |(ty, offset): (Type<'ir>, u64), index: u32| {
                (ty.member(index.into()), offset + module.member_offset(ty, index.into()))
            };
            parts.push((user, user.member_path().into_iter().fold((value.ty(), offset), step).1));
        }
        next += 1;
    }
    let extracted: Vec<_> = parts[1..].iter().map(|&(part, _)| part).collect();
    for (part, offset) in parts {
        if part.uses().iter().all(|slot| slot.user.is(Opcode::ExtractValue)) {
            continue;
        }
        if module.size_of(part.ty()) == 0 {
            part.replace_uses_with(part.ty().zero());
            continue;
        }
        let address = builder.byte_offset(base, builder.int(64, offset));
        let load = builder.load(part.ty(), address).aligned(1 << (align | offset).trailing_zeros());
        load.take_name(part);
        part.replace_uses_with(load);
    }
    extracted
}

/// Keeps clang's description of the parameters true, since drivers check `clSetKernelArg` against it.
fn update_metadata<'ir>(kernel: Function<'ir>, plans: &[Option<Plan<'ir>>]) {
    let context = kernel.ty().context();
    let update = |kind: &str, new_entry: &dyn Fn(Plan<'ir>) -> Option<Value<'ir>>| {
        let Some(node) = kernel.symbol_metadata(kind) else { return };
        let mut entries = node.metadata_operands();
        for (entry, plan) in entries.iter_mut().zip(plans) {
            *entry = plan.and_then(new_entry).or(*entry);
        }
        kernel.set_symbol_metadata(kind, &entries);
    };
    update("kernel_arg_addr_space", &|plan| {
        let space = if matches!(plan, Plan::Buffer) { Space::GLOBAL } else { Space::PRIVATE };
        Some(context.int(32).constant(space.0))
    });
    let type_name = |plan| {
        let Plan::Integer(integer) = plan else { return None };
        let name = ["uchar", "ushort", "uint", "ulong"][integer.int_bits()?.ilog2() as usize - 3];
        Some(context.metadata_string(name))
    };
    update("kernel_arg_type", &type_name);
    update("kernel_arg_base_type", &type_name);
}
