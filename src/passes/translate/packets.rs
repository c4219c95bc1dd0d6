//! HIP reads the sizes of a launch from records of AMD's driver. Each such load becomes a work-item function.
//!
//! An optimiser may have merged neighbouring loads, or chosen among several addresses before one load. So the address
//! of each record becomes a number, and a load takes its bytes from the fields at that number.

use crate::{
    dialect::gpu::{
        amdgpu::{PACKETS, PacketField},
        operations::group::id_along,
    },
    ir::{Builder, Map, Module, Opcode, Value},
    rebuild::term::Term,
    session::Session,
};

/// How far apart the records are placed.
const SPACING: u64 = 1 << 12;

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let mut starts = Vec::new();
    for (packet, start) in PACKETS.iter().zip((1..).map(|number| number * SPACING)) {
        let calls = module.function(packet.intrinsic).map(|function| function.calls()).unwrap_or_default();
        starts.extend(calls.into_iter().filter(|call| call.ty().is_pointer()).map(|call| (call, start)));
    }
    let mut addresses: Map<_, _> = starts.iter().map(|&(call, start)| (call, Some(start))).collect();
    let (mut pending, mut loads): (Vec<_>, Vec<_>) = (starts.iter().map(|&(call, _)| call).collect(), Vec::new());
    while let Some(pointer) = pending.pop() {
        for user in pointer.uses().into_iter().map(|slot| slot.user) {
            let address = match user.opcode() {
                Some(Opcode::Load) if user.ty().primitive_bits().is_some_and(|bits| bits % 8 == 0) => {
                    loads.push(user);
                    continue;
                }
                Some(Opcode::Gep) => match user.gep_offset(module) {
                    (bytes, steps) if steps.is_empty() => addresses[&pointer].map(|it| it.wrapping_add_signed(bytes)),
                    _ => None,
                },
                Some(Opcode::AddrSpaceCast | Opcode::BitCast) => addresses[&pointer],
                Some(Opcode::Phi | Opcode::Select) => None,
                _ => {
                    refuse(user, session);
                    continue;
                }
            };
            pending.extend(addresses.insert(user, address).is_none().then_some(user));
        }
    }
    let mut dead = Vec::new();
    for load in loads {
        let (builder, pointer) = (Builder::before(load), load.operand(0));
        match read(&builder, load, addresses[&pointer]) {
            Some(value) => load.replace_with(value.reinterpret(load.ty()).value),
            None => refuse(load, session),
        }
        dead.push(pointer);
    }
    for &(call, start) in &starts {
        call.replace_uses_with(module.context().int(64).constant(start).constant_int_to_pointer(call.ty()));
    }
    Value::erase_if_dead(dead.into_iter().chain(starts.into_iter().map(|(call, _)| call)));
}

fn refuse(user: Value<'_>, session: &mut Session<'_>) {
    let message = "of the records that AMD's driver gives a kernel, only the sizes of the launch can be read";
    session.error(user, message, "use `blockDim` and `gridDim`, and compile for code objects of version 5 or later");
}

/// Each number in the records: its address, its field, and its axis.
fn numbers() -> impl Iterator<Item = (u64, &'static PacketField, u64)> {
    let fields = PACKETS.iter().zip(1..).flat_map(|(packet, number)| packet.fields.iter().map(move |it| (number, it)));
    fields.flat_map(|(number, field)| {
        (0..3).map(move |axis| (number * SPACING + field.offset + axis * field.bytes, field, axis))
    })
}

fn read<'a>(builder: &'a Builder<'a>, load: Value<'a>, address: Option<u64>) -> Option<Term<'a>> {
    let bits = load.ty().primitive_bits()? as u32;
    let zero = Term { builder, value: builder.int(bits, 0) };
    let value_of = |field: &PacketField, axis: u64| {
        zero.with(field.source.map_or(builder.int(64, 0), |name| id_along(builder, name, builder.int(32, axis))))
    };
    let Some(start) = address else {
        let address = zero.with(load.operand(0)).cast(Opcode::PtrToInt, builder.context().int(64));
        let candidates = numbers().filter(|(_, field, _)| 8 * field.bytes == u64::from(bits));
        let (value, is_known) =
            candidates.fold((zero, zero.with(builder.int(1, 0))), |(value, is_known), (at, field, axis)| {
                (value.unless(address.eq(at), value_of(field, axis).resize(bits, false)), is_known | address.eq(at))
            });
        builder.if_then((!is_known).value, || _ = builder.call_intrinsic("llvm.trap", &[], &[]));
        return Some(value);
    };
    let (mut value, mut done) = (zero, 0);
    while done < bits {
        let next = start.wrapping_add((done / 8).into());
        let (at, field, axis) = numbers().find(|&(at, field, _)| (at..at + field.bytes).contains(&next))?;
        let piece = (value_of(field, axis) >> (8 * (next - at))).resize(bits, false);
        value = if done == 0 { piece } else { value | (piece << done) };
        done += 8 * (at + field.bytes - next) as u32;
    }
    Some(value)
}
