//! Stack slots, address computations, loads, stores and copies.

use rspirv::spirv::{Decoration, MemoryAccess, Op, StorageClass};

use super::{LEGALISE, Operand, Result, Writer, body::mistaken_handle, refuse, types::Shape};
use crate::{
    ir::{Opcode, Slot, Space, TypeKind, Value},
    target::legal::is_boolean,
};

impl<'ir> Writer<'ir> {
    /// SPIR-V has all slots at the function's start. `xe-check` refuses an alloca for which that is wrong.
    pub(super) fn slot(&mut self, alloca: Value<'ir>) -> Result<Operand> {
        let held = match alloca.operand(0).as_unsigned() {
            _ if alloca.ty().space() != Some(Space::PRIVATE) => {
                return refuse(
                    "an alloca must be in private memory",
                    "allocate in address space 0, or use a global variable",
                );
            }
            Some(0 | 1) => alloca.element_type(),
            Some(count) => alloca.element_type().array(count),
            None => {
                return refuse("the device has no dynamic alloca", "use an array of the largest size that is needed");
            }
        };
        let pointee = self.pointee(held)?;
        let (ty, id) = (self.pointer(Space::PRIVATE, pointee)?, self.binary.fresh_id());
        self.body.slots.push(Op::Variable, &[&[ty, id, StorageClass::Function as u32]]);
        self.attached_decorations(alloca, id)?;
        self.decorate(id, Decoration::Alignment, &[alloca.alignment() as u32]);
        Ok(Operand { id, ty })
    }

    pub(super) fn step(&mut self, gep: Value<'ir>) -> Result<Operand> {
        self.ty(gep.ty())?;
        if gep.operand_count() == 1 {
            return self.operand(gep.operand(0));
        }
        let mut reached = gep.element_type();
        let pointee = self.pointee(reached)?;
        let mut operands = vec![self.pointer_to(gep.operand(0), pointee)?.id];
        for (depth, index) in gep.operands().skip(1).enumerate() {
            if is_boolean(index.ty()) {
                return refuse("SPIR-V cannot index by `i1`", LEGALISE);
            }
            if depth > 0 {
                let field = index.as_unsigned().filter(|_| reached.kind() == TypeKind::Struct);
                reached = reached.member(field.unwrap_or(0));
            }
            operands.push(self.operand(index)?.id);
        }
        let pointee = self.pointee(reached)?;
        let ty = self.pointer(gep.ty().space().expect("a pointer"), pointee)?;
        Ok(self.op(if gep.is_in_bounds() { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain }, ty, &operands))
    }

    /// The address of a load, a store or an atomic, as a pointer to what is accessed.
    pub(super) fn address(&mut self, access: Value<'ir>) -> Result<Operand> {
        let index = access.address_index().expect("an access");
        let pointee = self.pointee(access.accessed_type())?;
        let pointer = self.pointer_to(access.operand(index), pointee)?;
        self.with_cache_hints(access, index, pointer)
    }

    pub(super) fn load(&mut self, load: Value<'ir>) -> Result<Operand> {
        if self.body.builtin_addresses.contains(&load.operand(0)) {
            return self.load_from_builtin(load);
        }
        let (ty, address) = (self.ty(load.ty())?, self.address(load)?);
        let [mask, alignment] = memory_operands(load, load.alignment(), load.is_volatile());
        Ok(self.op(Op::Load, ty, &[address.id, mask, alignment]))
    }

    pub(super) fn store(&mut self, store: Value<'ir>) -> Result<()> {
        writable(store.operand(1))?;
        let (value, address) = (self.plain_operand(store.operand(0))?, self.address(store)?);
        let access = memory_operands(store, store.alignment(), store.is_volatile());
        self.body.code.push(Op::Store, &[&[address.id, value.id], &access]);
        Ok(())
    }

    /// `llvm.memcpy`. One alignment stands for both sides, since older readers know no second one.
    pub(super) fn copy_memory(&mut self, call: Value<'ir>) -> Result<()> {
        if call.operand(2).is_zero() {
            return Ok(());
        }
        writable(call.operand(0))?;
        let operands = (0..3).map(|index| Ok(self.operand(call.operand(index))?.id)).collect::<Result<Vec<_>>>()?;
        let [to, from] = [0, 1].map(|index| call.int_attribute(Slot::Parameter(index), "align").unwrap_or(1));
        let access = memory_operands(call, to.min(from), !call.operand(3).is_zero());
        self.body.code.push(Op::CopyMemorySized, &[&operands, &access]);
        Ok(())
    }

    /// SPIR-V marks the lifetime only of a whole slot. A size of 0 stands for all of it.
    pub(super) fn lifetime(&mut self, call: Value<'ir>, op: Op) -> Result<()> {
        if let Some(&slot) = call.arguments().last().filter(|pointer| pointer.is(Opcode::Alloca)) {
            let slot = self.operand(slot)?;
            self.body.code.push(op, &[&[slot.id, 0]]);
        }
        Ok(())
    }

    /// The address of one element of the matrix that a pointer points to, or that starts the struct that it points to.
    pub(super) fn matrix_element(&mut self, call: Value<'ir>) -> Result<Operand> {
        let (mut matrix, index) = (self.operand(call.operand(0))?, self.operand(call.operand(1))?);
        let component = loop {
            let Shape::Pointer { space, pointee } = self.shape(matrix.ty) else { return Err(mistaken_handle()) };
            match self.shape(pointee) {
                Shape::Matrix { component } if call.ty().space() == Some(space) => break component,
                // IGC finds the matrix behind a step, but not behind a cast.
                Shape::Aggregate { first } => {
                    let (ty, zero) = (self.pointer(space, first)?, self.word(0));
                    matrix = self.op(Op::InBoundsPtrAccessChain, ty, &[matrix.id, zero, zero]);
                }
                _ => {
                    let remedy = "pass the address of its stack slot, in the space of the result";
                    return refuse("this is not known to be the address of a matrix", remedy);
                }
            }
        };
        let ty = self.pointer(call.ty().space().expect("a pointer"), component)?;
        Ok(self.op(Op::AccessChain, ty, &[matrix.id, index.id]))
    }
}

fn writable(pointer: Value<'_>) -> Result<()> {
    match pointer.ty().space() {
        Some(Space::CONSTANT) => refuse("this writes to constant memory", "put the data in global memory"),
        _ => Ok(()),
    }
}

fn memory_operands(access: Value<'_>, alignment: u64, is_volatile: bool) -> [u32; 2] {
    let mut mask = MemoryAccess::ALIGNED;
    mask.set(MemoryAccess::VOLATILE, is_volatile);
    mask.set(MemoryAccess::NONTEMPORAL, access.attachment("nontemporal").is_some());
    [mask.bits(), alignment.clamp(1, 1 << 31) as u32]
}
