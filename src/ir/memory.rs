//! Instructions that address or touch memory, atomics included.

use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMAtomicRMWBinOp, core::*};

use super::{Builder, Module, Opcode, RmwOp, Type, TypeKind, Value, builder::UNNAMED, shim::*, take_message};

/// The memory order of an atomic. LLVM's `unordered` reads as `Relaxed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl Ordering {
    fn new(raw: u32) -> Option<Self> {
        let ordered = [Self::Acquire, Self::Release, Self::AcqRel, Self::SeqCst];
        let atomic = raw != LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic as u32;
        atomic.then(|| ordered.into_iter().find(|order| order.raw() as u32 == raw).unwrap_or(Self::Relaxed))
    }

    fn raw(self) -> LLVMAtomicOrdering {
        use LLVMAtomicOrdering::*;
        match self {
            Self::Relaxed => LLVMAtomicOrderingMonotonic,
            Self::Acquire => LLVMAtomicOrderingAcquire,
            Self::Release => LLVMAtomicOrderingRelease,
            Self::AcqRel => LLVMAtomicOrderingAcquireRelease,
            Self::SeqCst => LLVMAtomicOrderingSequentiallyConsistent,
        }
    }

    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::SeqCst)
    }

    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::SeqCst)
    }

    /// The weakest order that is as strong as both.
    pub fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::SeqCst, _) | (_, Self::SeqCst) => Self::SeqCst,
            (Self::Relaxed, order) | (order, Self::Relaxed) => order,
            _ if self == other => self,
            _ => Self::AcqRel,
        }
    }
}

impl<'ir> Value<'ir> {
    /// Which operand is the address of a load, store, `atomicrmw` or `cmpxchg`.
    pub fn address_index(self) -> Option<usize> {
        match self.opcode()? {
            Opcode::Load | Opcode::AtomicRmw | Opcode::CmpXchg => Some(0),
            Opcode::Store => Some(1),
            _ => None,
        }
    }

    /// The address of a load, store, `atomicrmw` or `cmpxchg`.
    pub fn address(self) -> Option<Self> {
        self.address_index().map(|index| self.operand(index))
    }

    /// The type that a load, store, `atomicrmw` or `cmpxchg` has in memory.
    pub fn accessed_type(self) -> Type<'ir> {
        match self.opcode() {
            Some(Opcode::Load) => self.ty(),
            Some(Opcode::Store) => self.operand(0).ty(),
            _ => self.operand(1).ty(),
        }
    }

    fn has_alignment(self) -> bool {
        self.address_index().is_some() || self.is(Opcode::Alloca) || self.as_global().is_some()
    }

    /// The alignment of an access, an alloca or a global variable, for which 0 means none given.
    pub fn alignment(self) -> u64 {
        assert!(self.has_alignment());
        ffi!(LLVMGetAlignment(self.raw())).into()
    }

    pub fn aligned(self, bytes: u64) -> Self {
        assert!(self.has_alignment() && bytes.is_power_of_two());
        ffi!(LLVMSetAlignment(self.raw(), bytes.min(1 << 31) as u32));
        self
    }

    pub fn is_volatile(self) -> bool {
        self.address_index().is_some() && ffi!(LLVMGetVolatile(self.raw())) != 0
    }

    pub fn volatile(self, volatile: bool) -> Self {
        assert!(self.address_index().is_some());
        ffi!(LLVMSetVolatile(self.raw(), volatile.into()));
        self
    }

    pub fn may_write_memory(self) -> bool {
        self.is_instruction() && ffi!(xe_may_write_memory(self.raw()))
    }

    /// The order of an atomic access or a fence; for `cmpxchg`, that of success and failure together.
    pub fn ordering(self) -> Option<Ordering> {
        match self.opcode()? {
            Opcode::Load | Opcode::Store | Opcode::AtomicRmw => Ordering::new(ffi!(LLVMGetOrdering(self.raw())) as u32),
            Opcode::Fence => Ordering::new(ffi!(xe_fence_ordering(self.raw()))),
            Opcode::CmpXchg => {
                let success = Ordering::new(ffi!(LLVMGetCmpXchgSuccessOrdering(self.raw())) as u32)?;
                Some(success.union(Ordering::new(ffi!(LLVMGetCmpXchgFailureOrdering(self.raw())) as u32)?))
            }
            _ => None,
        }
    }

    /// Makes a load or store atomic.
    pub fn ordered(self, ordering: Ordering) -> Self {
        self.expect(&[Opcode::Load, Opcode::Store]);
        ffi!(LLVMSetOrdering(self.raw(), ordering.raw()));
        self
    }

    /// The `syncscope` of an atomic; empty for the default, the whole system.
    pub fn sync_scope(self) -> String {
        assert!(self.ordering().is_some());
        take_message(ffi!(xe_sync_scope(self.raw())))
    }

    pub fn scoped(self, scope: &str) -> Self {
        assert!(self.ordering().is_some());
        ffi!(xe_set_sync_scope(self.raw(), scope.as_ptr().cast(), scope.len()));
        self
    }

    /// The operation of an `atomicrmw`, as text IR spells it.
    pub fn rmw_operation(self) -> String {
        self.expect(&[Opcode::AtomicRmw]);
        take_message(ffi!(xe_rmw_operation(self.raw())))
    }

    /// What an alloca holds, or what a GEP's first index steps over.
    pub fn element_type(self) -> Type<'ir> {
        self.expect(&[Opcode::Alloca, Opcode::Gep]);
        Type::new(match self.is(Opcode::Alloca) {
            true => ffi!(LLVMGetAllocatedType(self.raw())),
            false => ffi!(LLVMGetGEPSourceElementType(self.raw())),
        })
    }

    pub fn set_element_type(self, ty: Type<'ir>) {
        assert!(self.is_instruction());
        self.expect(&[Opcode::Alloca, Opcode::Gep]);
        ffi!(xe_set_element_type(self.raw(), ty.raw()));
    }

    /// Whether this is an alloca of a fixed size in the entry block.
    pub fn is_static_alloca(self) -> bool {
        self.is(Opcode::Alloca) && self.operand(0).as_unsigned().is_some() && self.block() == self.function().entry()
    }

    pub fn is_in_bounds(self) -> bool {
        self.expect(&[Opcode::Gep]);
        ffi!(LLVMIsInBounds(self.raw())) != 0
    }

    pub fn has_no_unsigned_wrap(self) -> bool {
        self.expect(&[Opcode::Gep]);
        ffi!(xe_has_no_unsigned_wrap(self.raw()))
    }

    /// What a GEP adds to its base: a constant number of bytes, and each other index with its stride.
    pub fn gep_offset(self, module: Module<'ir>) -> (i64, Vec<(Self, u64)>) {
        let (mut bytes, mut variables) = (0i64, Vec::new());
        let mut indexed = self.element_type().array(0);
        for index in self.operands().skip(1) {
            if indexed.kind() == TypeKind::Struct {
                // In a GEP on vectors, a field index is a splat.
                let field = index.constant_member(0).unwrap_or(index).as_unsigned().expect("a constant field index");
                bytes = bytes.wrapping_add(module.member_offset(indexed, field) as i64);
                indexed = indexed.member(field);
                continue;
            }
            indexed = indexed.element();
            let stride = module.size_of(indexed);
            match index.as_signed() {
                Some(steps) => bytes = bytes.wrapping_add(steps.wrapping_mul(stride as i64)),
                None => variables.push((index, stride)),
            }
        }
        (bytes, variables)
    }
}

impl<'ir> Builder<'ir> {
    /// A slot in the entry block of the current function.
    pub fn entry_alloca(&self, ty: Type<'ir>, alignment: u64) -> Value<'ir> {
        let entry = Builder::before(self.function().entry().first().expect("an entry block with a terminator"));
        Value::new(ffi!(LLVMBuildAlloca(entry.raw(), ty.raw(), UNNAMED))).aligned(alignment)
    }

    /// A load with the type's natural alignment.
    pub fn load(&self, ty: Type<'ir>, address: Value<'ir>) -> Value<'ir> {
        assert!(address.ty().is_pointer());
        Value::new(ffi!(LLVMBuildLoad2(self.raw(), ty.raw(), address.raw(), UNNAMED)))
    }

    /// A store with the type's natural alignment.
    pub fn store(&self, value: Value<'ir>, address: Value<'ir>) -> Value<'ir> {
        assert!(address.ty().is_pointer());
        Value::new(ffi!(LLVMBuildStore(self.raw(), value.raw(), address.raw())))
    }

    pub fn gep(&self, element: Type<'ir>, base: Value<'ir>, indices: &[Value<'ir>]) -> Value<'ir> {
        assert!(base.ty().space().is_some());
        let (list, count) = (Value::raw_list(indices), indices.len() as u32);
        Value::new(ffi!(LLVMBuildGEP2(self.raw(), element.raw(), base.raw(), list, count, UNNAMED)))
    }

    /// `base`, moved by a signed number of bytes.
    pub fn byte_offset(&self, base: Value<'ir>, bytes: Value<'ir>) -> Value<'ir> {
        if bytes.as_unsigned() == Some(0) { base } else { self.gep(self.context().int(8), base, &[bytes]) }
    }

    /// A `memcpy`; each pointer comes with its alignment.
    pub fn copy_bytes(&self, to: (Value<'ir>, u64), from: (Value<'ir>, u64), size: Value<'ir>) -> Value<'ir> {
        Value::new(ffi!(LLVMBuildMemCpy(self.raw(), to.0.raw(), to.1 as u32, from.0.raw(), from.1 as u32, size.raw())))
    }

    /// An `atomicrmw` with one of the operations that every supported LLVM has.
    pub fn atomic_rmw(&self, op: RmwOp, address: Value<'ir>, value: Value<'ir>, order: Ordering) -> Value<'ir> {
        use LLVMAtomicRMWBinOp::*;
        let op = match op {
            RmwOp::Xchg => LLVMAtomicRMWBinOpXchg,
            RmwOp::Add => LLVMAtomicRMWBinOpAdd,
            RmwOp::Sub => LLVMAtomicRMWBinOpSub,
            RmwOp::And => LLVMAtomicRMWBinOpAnd,
            RmwOp::Or => LLVMAtomicRMWBinOpOr,
            RmwOp::Xor => LLVMAtomicRMWBinOpXor,
            RmwOp::Max => LLVMAtomicRMWBinOpMax,
            RmwOp::Min => LLVMAtomicRMWBinOpMin,
            RmwOp::UMax => LLVMAtomicRMWBinOpUMax,
            RmwOp::UMin => LLVMAtomicRMWBinOpUMin,
            RmwOp::FAdd => LLVMAtomicRMWBinOpFAdd,
            RmwOp::FSub => LLVMAtomicRMWBinOpFSub,
            RmwOp::FMax => LLVMAtomicRMWBinOpFMax,
            RmwOp::FMin => LLVMAtomicRMWBinOpFMin,
            other => unreachable!("no builtin stands for {other:?}"),
        };
        Value::new(ffi!(LLVMBuildAtomicRMW(self.raw(), op, address.raw(), value.raw(), order.raw(), 0)))
    }

    /// A strong `cmpxchg`, with the orders of success and of failure.
    pub fn cmpxchg(
        &self,
        address: Value<'ir>,
        expected: Value<'ir>,
        new: Value<'ir>,
        orders: [Ordering; 2],
    ) -> Value<'ir> {
        let [success, failure] = orders.map(Ordering::raw);
        Value::new(ffi!(LLVMBuildAtomicCmpXchg(
            self.raw(),
            address.raw(),
            expected.raw(),
            new.raw(),
            success,
            failure,
            0
        )))
    }

    pub fn fence(&self, order: Ordering) -> Value<'ir> {
        assert_ne!(order, Ordering::Relaxed);
        Value::new(ffi!(LLVMBuildFence(self.raw(), order.raw(), 0, UNNAMED)))
    }
}
