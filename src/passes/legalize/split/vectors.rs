//! Splits the vectors that SPIR-V lacks into their lanes. IGC does that to every vector, so it costs nothing.
//! Vectors of `i1` stay, but have no bits in SPIR-V: their bitcasts, loads and stores go lane by lane too.

use std::rc::Rc;

use super::{Site, Splitter};
use crate::{
    ir::{Builder, IntPredicate, Opcode, Type, Value},
    rebuild::{
        instruction::rebuilt,
        memory::{Access, is_plain_access},
    },
    target::legal::{MOST_LANES, is_boolean, is_number},
};

pub struct Vectors;

impl Splitter for Vectors {
    fn part_types<'ir>(&self, ty: Type<'ir>) -> Option<Vec<Type<'ir>>> {
        ty.lanes()
            .filter(|&lanes| !is_number(ty) && lanes <= MOST_LANES)
            .map(|lanes| vec![ty.element(); lanes as usize])
    }

    fn take_apart<'ir>(&self, builder: &Builder<'ir>, whole: Value<'ir>) -> Vec<Value<'ir>> {
        (0..whole.ty().member_count()).map(|lane| builder.extract(whole, lane)).collect()
    }

    fn put_together<'ir>(&self, builder: &Builder<'ir>, ty: Type<'ir>, parts: &[Value<'ir>]) -> Value<'ir> {
        builder.assemble(ty, parts)
    }

    fn also_lowers(&self, instruction: Value<'_>) -> bool {
        let is_mask = |ty: Type<'_>| ty.lanes().is_some() && is_boolean(ty);
        match instruction.opcode() {
            Some(Opcode::Load | Opcode::Store) => is_mask(instruction.accessed_type()),
            Some(Opcode::BitCast) => {
                let types = [instruction.ty(), instruction.operand(0).ty()];
                types.iter().any(|ty| ty.lanes().is_some()) && types.iter().any(|&ty| is_mask(ty) || !is_number(ty))
            }
            _ => false,
        }
    }

    fn lower<'ir>(&self, site: &Site<'_, 'ir, Self>, instruction: Value<'ir>) -> Option<Vec<Value<'ir>>> {
        use Opcode::*;
        let (builder, ty, opcode) = (&site.builder, instruction.ty(), instruction.opcode()?);
        if instruction.operands().chain([instruction]).any(|value| value.ty().lanes() > Some(MOST_LANES)) {
            return None;
        }
        let operand = |index| lanes(site, instruction.operand(index));
        let result = match opcode {
            ExtractElement => vec![extract(builder, &operand(0), instruction.operand(1))],
            InsertElement => insert(builder, &operand(0), instruction.operand(1), instruction.operand(2)),
            ShuffleVector => {
                let sources = [operand(0), operand(1)].concat();
                let pick = |lane: Option<u32>| lane.map_or(ty.element().poison(), |lane| sources[lane as usize]);
                instruction.shuffle_mask().into_iter().map(pick).collect()
            }
            BitCast => regroup(builder, &operand(0), ty),
            Load if is_plain_access(instruction) => load(&Access { builder, whole: instruction }, ty),
            Store if is_plain_access(instruction) => {
                store(&Access { builder, whole: instruction }, &operand(0));
                Vec::new()
            }
            _ if opcode.is_integer_binary()
                || opcode.is_float_binary()
                || opcode.is_cast()
                || matches!(opcode, FNeg | ICmp | FCmp | Select | Gep) =>
            {
                let operands: Vec<_> = (0..instruction.operand_count()).map(operand).collect();
                let lane = |lane: usize| {
                    let scalars: Vec<_> = operands.iter().map(|lanes| lanes[lane.min(lanes.len() - 1)]).collect();
                    rebuilt(builder, instruction, &scalars, ty.element())
                };
                (0..ty.lanes()? as usize).map(lane).collect()
            }
            _ => return None,
        };
        Some(if ty.lanes().is_some() && !site.splits(ty) { vec![builder.assemble(ty, &result)] } else { result })
    }
}

/// The lanes of any vector, legal or not. A scalar is its own lane.
fn lanes<'ir>(site: &Site<'_, 'ir, Vectors>, value: Value<'ir>) -> Rc<[Value<'ir>]> {
    match value.ty().lanes() {
        Some(_) if !site.splits(value.ty()) => Vectors.take_apart(&site.builder, value).into(),
        _ => site.parts(value),
    }
}

fn lane_number<'ir>(builder: &Builder<'ir>, index: Value<'ir>) -> Value<'ir> {
    if index.is_undefined() { builder.int(32, 0) } else { builder.resize(index, builder.context().int(32), false) }
}

fn is_lane<'ir>(builder: &Builder<'ir>, index: Value<'ir>, lane: usize) -> Value<'ir> {
    builder.compare(IntPredicate::Eq, index, index.ty().constant(lane as u64))
}

fn extract<'ir>(builder: &Builder<'ir>, lanes: &[Value<'ir>], index: Value<'ir>) -> Value<'ir> {
    let index = lane_number(builder, index);
    if let Some(lane) = index.as_unsigned() {
        return lanes.get(lane as usize).copied().unwrap_or(lanes[0].ty().poison());
    }
    (1..lanes.len()).fold(lanes[0], |other, lane| builder.select(is_lane(builder, index, lane), lanes[lane], other))
}

fn insert<'ir>(builder: &Builder<'ir>, lanes: &[Value<'ir>], new: Value<'ir>, index: Value<'ir>) -> Vec<Value<'ir>> {
    let index = lane_number(builder, index);
    let known = index.as_unsigned();
    let lane = |(lane, &old): (usize, &Value<'ir>)| match known {
        Some(known) if known == lane as u64 => new,
        Some(_) => old,
        None => builder.select(is_lane(builder, index, lane), new, old),
    };
    lanes.iter().enumerate().map(lane).collect()
}

/// The bits of a lane. Lanes lie in memory with no padding between them.
fn lane_bits<'ir>(builder: &Builder<'ir>, lane: Type<'ir>) -> u64 {
    lane.primitive_bits().unwrap_or_else(|| 8 * builder.module().store_size_of(lane))
}

/// The same bits as the lanes of `to`.
fn regroup<'ir>(builder: &Builder<'ir>, lanes: &[Value<'ir>], to: Type<'ir>) -> Vec<Value<'ir>> {
    let (from_bits, to_bits) = (lane_bits(builder, lanes[0].ty()), lane_bits(builder, to.scalar()));
    if from_bits == to_bits {
        return lanes.iter().map(|&lane| builder.reinterpret(lane, to.scalar())).collect();
    }
    let (from_int, to_int) = (builder.context().int(from_bits as u32), builder.context().int(to_bits as u32));
    // A lane that was never set must not take its neighbours with it when constants fold.
    let as_int =
        |&lane: &Value<'ir>| if lane.is_undefined() { from_int.zero() } else { builder.reinterpret(lane, from_int) };
    let sources: Vec<_> = lanes.iter().map(as_int).collect();
    let gather = |start: u64| {
        let piece = |source: u64| {
            let (value, at) = (sources[source as usize], source * from_bits);
            let value = if at < start { builder.lshr(value, from_int.constant(start - at)) } else { value };
            let value = builder.resize(value, to_int, false);
            if at > start { builder.shl(value, to_int.constant(at - start)) } else { value }
        };
        let pieces = (start / from_bits..(start + to_bits).div_ceil(from_bits)).map(piece);
        builder.reinterpret(pieces.reduce(|all, piece| builder.or(all, piece)).expect("a piece"), to.scalar())
    };
    (0..to.lanes().unwrap_or(1)).map(|lane| gather(u64::from(lane) * to_bits)).collect()
}

fn load<'ir>(access: &Access<'_, 'ir>, ty: Type<'ir>) -> Vec<Value<'ir>> {
    let (bits, count) = (lane_bits(access.builder, ty.element()), ty.member_count());
    if !bits.is_multiple_of(8) {
        return regroup(access.builder, &[access.load(ty.context().int((bits * count) as u32), 0)], ty);
    }
    (0..count).map(|lane| access.load(ty.element(), lane * bits / 8)).collect()
}

fn store<'ir>(access: &Access<'_, 'ir>, lanes: &[Value<'ir>]) {
    let bits = lane_bits(access.builder, lanes[0].ty());
    if !bits.is_multiple_of(8) {
        let packed = access.builder.context().int(bits as u32 * lanes.len() as u32);
        access.store(regroup(access.builder, lanes, packed)[0], 0);
        return;
    }
    for (&value, lane) in lanes.iter().zip(0..).filter(|(value, _)| !value.is_undefined()) {
        access.store(value, lane * bits / 8);
    }
}
