//! Barriers, fences, and the group operations that are more than one instruction.

use rspirv::spirv::{Capability, GroupOperation, Op, Scope};

use crate::{
    emit::spirv::{Id, Operand, Result, Writer},
    ir::Value,
    target::{features::Feature, scope, spirv::Memories},
};

impl<'ir> Writer<'ir> {
    /// The semantics for OpenCL's fence flags. Flags that are not a constant stand for all memory.
    fn fence_semantics(&mut self, flags: Value<'ir>, order: u32) -> Id {
        self.word(Memories::from_fence_flags(flags.as_unsigned().unwrap_or(u64::MAX)).bits() | order)
    }

    pub(super) fn barrier(&mut self, call: Value<'ir>, op: Op, execution: Scope, order: u32) {
        let memory = match call.arguments().get(1).map(|scope| scope.as_unsigned().map(scope::Scope::from_opencl)) {
            None => execution as u32,
            Some(None) => Scope::Device as u32,
            Some(Some(scope)) => scope as u32,
        };
        let operands = [self.word(execution as u32), self.word(memory), self.fence_semantics(call.operand(0), order)];
        self.body.code.push(op, &[&operands]);
    }

    pub(super) fn fence(&mut self, call: Value<'ir>, order: u32) {
        let operands = [self.word(Scope::Workgroup as u32), self.fence_semantics(call.operand(0), order)];
        self.body.code.push(Op::MemoryBarrier, &[&operands]);
    }

    pub(super) fn broadcast_at(&mut self, call: Value<'ir>) -> Result<Operand> {
        self.binary.declare(Capability::Groups);
        let (value, scope, size) = (self.operand(call.operand(0))?, self.word(Scope::Workgroup as u32), self.int(64));
        let coordinates =
            call.arguments()[1..].iter().map(|&it| Ok(self.operand(it)?.id)).collect::<Result<Vec<_>>>()?;
        let ty = self.vector(size, coordinates.len() as u32);
        let place = self.assemble(ty, &coordinates);
        Ok(self.op(Op::GroupBroadcast, value.ty, &[scope, value.id, place.id]))
    }

    /// Before SPIR-V 1.5 a broadcast takes only a constant lane. A shuffle gives the same from any.
    pub(super) fn broadcast_lane(&mut self, call: Value<'ir>) -> Result<Operand> {
        let (op, capability) = match call.operand(1).as_unsigned().is_some() || self.binary.minor_version >= 5 {
            true => (Op::GroupNonUniformBroadcast, Capability::GroupNonUniformBallot),
            false => (Op::GroupNonUniformShuffle, Capability::GroupNonUniformShuffle),
        };
        self.binary.require(Feature::of(capability))?;
        let (value, lane) = (self.operand(call.operand(0))?, self.operand(call.operand(1))?);
        let scope = self.word(Scope::Subgroup as u32);
        Ok(self.op(op, value.ty, &[scope, value.id, lane.id]))
    }

    /// In how many work-items of the sub-group a condition holds.
    pub(super) fn count_true(&mut self, call: Value<'ir>) -> Result<Operand> {
        self.binary.require(Feature::of(Capability::GroupNonUniformBallot))?;
        let (condition, scope, word) =
            (self.operand(call.operand(0))?, self.word(Scope::Subgroup as u32), self.int(32));
        let mask = self.vector(word, 4);
        let ballot = self.op(Op::GroupNonUniformBallot, mask, &[scope, condition.id]);
        Ok(self.op(Op::GroupNonUniformBallotBitCount, word, &[scope, GroupOperation::Reduce as u32, ballot.id]))
    }
}
