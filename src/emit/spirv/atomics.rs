//! LLVM's atomics and fences, in a module that has not been through `xe-lower-atomics`.

use rspirv::spirv::{Capability, Op};

use super::{Operand, Result, Writer, refuse};
use crate::{
    ir::{Opcode, Ordering, RmwOp, TypeKind, Value},
    target::{
        builtins,
        scope::Scope,
        spirv::{ATOMIC_OPERATIONS, Memories, semantics},
    },
};

impl<'ir> Writer<'ir> {
    pub(super) fn atomic(&mut self, atomic: Value<'ir>, opcode: Opcode) -> Result<Option<Operand>> {
        let order = atomic.ordering().expect("an atomic");
        let scope = self.word(Scope::from_llvm(&atomic.sync_scope()) as u32);
        let memories = if order == Ordering::Relaxed { Memories::NONE } else { Memories::marked_on(atomic) };
        let ordered = self.word(semantics(order, memories));
        if opcode == Opcode::Fence {
            self.body.code.push(Op::MemoryBarrier, &[&[scope, ordered]]);
            return Ok(None);
        }

        let op = instruction(atomic, opcode)?;
        let ty = self.ty(atomic.accessed_type())?;
        if atomic.accessed_type().primitive_bits() == Some(64) {
            self.binary.declare(Capability::Int64Atomics);
        }
        let head = [self.address(atomic)?.id, scope, ordered];
        Ok(Some(match opcode {
            Opcode::Load => self.op(op, ty, &head),
            Opcode::Store => {
                let value = self.operand(atomic.operand(0))?;
                self.body.code.push(op, &[&head, &[value.id]]);
                return Ok(None);
            }
            Opcode::CmpXchg => {
                // A failed exchange only reads.
                let on_failure = self.word(if order.acquires() { semantics(Ordering::Acquire, memories) } else { 0 });
                let (expected, new) = (self.operand(atomic.operand(1))?.id, self.operand(atomic.operand(2))?.id);
                let old = self.op(op, ty, &[&head[..], &[on_failure, new, expected]].concat());
                let (bool, pair) = (self.bool(), self.ty(atomic.ty())?);
                let succeeded = self.op(Op::IEqual, bool, &[old.id, expected]);
                self.assemble(pair, &[old.id, succeeded.id])
            }
            _ => {
                let value = self.operand(atomic.operand(1))?;
                self.op(op, ty, &[&head[..], &[value.id]].concat())
            }
        }))
    }
}

/// Standard SPIR-V has the classic operations on 32 and 64 bits.
fn instruction(atomic: Value<'_>, opcode: Opcode) -> Result<Op> {
    let update = || {
        let operation = RmwOp::from_name(&atomic.rmw_operation()).filter(|operation| !operation.is_float())?;
        let (_, name) = ATOMIC_OPERATIONS.iter().find(|(known, _)| *known == operation)?;
        let builtins::Opcode::Core(grammar) = builtins::Opcode::core(&format!("Atomic{name}"))? else { return None };
        Some(grammar.opcode)
    };
    let op = match opcode {
        Opcode::Load => Some(Op::AtomicLoad),
        Opcode::Store => Some(Op::AtomicStore),
        Opcode::CmpXchg => Some(Op::AtomicCompareExchange),
        _ => update(),
    };
    let ty = atomic.accessed_type();
    match op.filter(|_| matches!(ty.kind(), TypeKind::Int(32 | 64) | TypeKind::Float | TypeKind::Double)) {
        Some(op) => Ok(op),
        None => refuse(
            format!("SPIR-V has no such atomic on `{ty}`"),
            "run `xe-lower-atomics` first, or the whole pipeline",
        ),
    }
}
