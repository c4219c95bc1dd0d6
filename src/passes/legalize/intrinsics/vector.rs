//! Intrinsics that work across the lanes of a vector: reductions, permutations and masked memory accesses.
//!
//! LLVM's own passes do not serve. `expand-reductions` leaves most float minima and maxima, and every length that is
//! no power of two. `scalarize-masked-mem-intrin` starts again after each access, so its time grows with the square.

use crate::{
    ir::{Builder, IntPredicate, Opcode, Slot, Type, TypeKind, Value},
    rebuild::{arithmetic::on_scalars, memory::alignment_at},
};

pub fn expand<'ir>(builder: &Builder<'ir>, name: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    if let Some(operation) = name.strip_prefix("vector.reduce.") {
        return reduce(builder, operation, call);
    }
    if let Some(operation) = name.strip_prefix("masked.") {
        return masked(builder, operation, call);
    }
    let (ty, arguments) = (call.ty(), call.arguments());
    let lane = |vector: usize, lane: u64| builder.extract(arguments[vector], lane);
    let lanes_of_first = || 0..arguments[0].ty().member_count();
    match name {
        "cttz.elts" => {
            let pick = |later, at| builder.select(builder.is_not_zero(lane(0, at)), ty.constant(at), later);
            return Some(lanes_of_first().rev().fold(ty.constant(lanes_of_first().end), pick));
        }
        "vector.extract.last.active" => {
            return Some(
                lanes_of_first().fold(arguments[2], |earlier, at| builder.select(lane(1, at), lane(0, at), earlier)),
            );
        }
        _ => {}
    }
    let count = u64::from(ty.lanes()?);
    let each = |make: &dyn Fn(u64) -> Value<'ir>| Some(builder.assemble(ty, &(0..count).map(make).collect::<Vec<_>>()));
    match name {
        "vector.reverse" => each(&|at| lane(0, count - 1 - at)),
        "vector.interleave2" => each(&|at| lane(at as usize % 2, at / 2)),
        "vector.extract" => {
            let start = arguments[1].as_unsigned()?;
            each(&|at| lane(0, start + at))
        }
        "vector.insert" => {
            let start = arguments[2].as_unsigned()?;
            let inserted = start..start + arguments[1].ty().member_count();
            each(&|at| if inserted.contains(&at) { lane(1, at - start) } else { lane(0, at) })
        }
        "vector.partial.reduce.add" => each(&|at| {
            let addends = (at..arguments[1].ty().member_count()).step_by(count as usize);
            addends.fold(lane(0, at), |sum, at| builder.add(sum, lane(1, at)))
        }),
        "stepvector" => each(&|at| ty.element().constant(at)),
        "get.active.lane.mask" => {
            let left = on_scalars(builder, "usub.sat", &[arguments[1], arguments[0]], arguments[0].ty())?[0];
            each(&|at| builder.compare(IntPredicate::Ugt, left, left.ty().constant(at)))
        }
        _ => None,
    }
}

/// In order from the first lane, as the float reductions require.
fn reduce<'ir>(builder: &Builder<'ir>, operation: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    if matches!(call.ty().kind(), TypeKind::WideFloat(_)) {
        return None;
    }
    let combine = |left, right| {
        let opcode = match operation {
            "add" => Opcode::Add,
            "mul" => Opcode::Mul,
            "and" => Opcode::And,
            "or" => Opcode::Or,
            "xor" => Opcode::Xor,
            "fadd" => Opcode::FAdd,
            "fmul" => Opcode::FMul,
            _ => {
                let intrinsic = match operation {
                    "fmin" => "minnum",
                    "fmax" => "maxnum",
                    _ => operation.trim_start_matches('f'),
                };
                return Some(on_scalars(builder, intrinsic, &[left, right], call.ty())?[0]);
            }
        };
        Some(builder.binary(opcode, left, right))
    };
    let arguments = call.arguments();
    let (&vector, start) = arguments.split_last()?;
    let mut values =
        start.iter().copied().chain((0..vector.ty().member_count()).map(|lane| builder.extract(vector, lane)));
    let first = values.next()?;
    values.try_fold(first, combine)
}

/// Touches the memory of a lane only if its mask is set.
fn masked<'ir>(builder: &Builder<'ir>, operation: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    let (is_store, is_dense) = (call.ty().is_void(), matches!(operation, "expandload" | "compressstore"));
    let (mut arguments, pointer_index) = (call.arguments(), usize::from(is_store));
    // Before LLVM 22 the alignment is an argument.
    let alignment = match arguments.len() {
        4 => arguments.remove(pointer_index + 1).as_unsigned(),
        _ => call.int_attribute(Slot::Parameter(pointer_index), "align"),
    };
    let (pointers, mask) = (arguments[pointer_index], arguments[pointer_index + 1]);
    let data = if is_store { arguments[0] } else { arguments[2] };
    let element = data.ty().element();
    let size = builder.module().store_size_of(element);
    if pointers.ty().is_pointer() && !fills_its_stride(builder, element) {
        return None;
    }

    let mut dense_offset = builder.int(64, 0);
    let lane = |lane: u64| {
        let (is_on, value) = (builder.extract(mask, lane), builder.extract(data, lane));
        let (address, offset) = match pointers.ty().lanes() {
            Some(_) => (builder.extract(pointers, lane), 0),
            None if is_dense => (builder.byte_offset(pointers, dense_offset), size),
            None => (builder.byte_offset(pointers, builder.int(64, lane * size)), lane * size),
        };
        if is_dense {
            dense_offset = builder.add(dense_offset, builder.select(is_on, builder.int(64, size), builder.int(64, 0)));
        }
        let access = || {
            let access = if is_store { builder.store(value, address) } else { builder.load(element, address) };
            access.aligned(alignment_at(alignment.unwrap_or(1).max(1), offset));
            if is_store { Vec::new() } else { vec![access] }
        };
        let skip = || if is_store { Vec::new() } else { vec![value] };
        match is_on.as_unsigned() {
            Some(1) => access(),
            _ if is_on.is_constant() => skip(),
            _ => builder.if_else(is_on, access, skip),
        }
    };
    let loaded: Vec<_> = (0..data.ty().member_count()).flat_map(lane).collect();
    Some(if is_store { call } else { builder.assemble(call.ty(), &loaded) })
}

fn fills_its_stride<'ir>(builder: &Builder<'ir>, element: Type<'ir>) -> bool {
    element.primitive_bits().is_none_or(|bits| bits == 8 * builder.module().size_of(element))
}
