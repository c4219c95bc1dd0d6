//! Calls that stand for standard SPIR-V instructions: fences, barriers, atomics and space tests.

use super::scope::Scope;
use crate::ir::{Builder, Ordering, RmwOp, Space, Value};

/// The storage bits of SPIR-V's memory semantics: which memories a fence orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memories(u32);

impl Memories {
    pub const LOCAL: Self = Self(0x100);
    pub const GLOBAL: Self = Self(0x200);
    pub const IMAGE: Self = Self(0x800);
    pub const BOTH: Self = Self(0x300);
    pub const NONE: Self = Self(0);

    /// LLVM's orderings cover all memory. These marks on an atomic or a fence narrow that, and losing one is safe.
    const MARKS: [(Self, &str); 2] = [(Self::LOCAL, "xelower.orders.local"), (Self::GLOBAL, "xelower.orders.global")];

    pub fn from_semantics(semantics: u64) -> Self {
        Self(semantics as u32 & (Self::BOTH.0 | Self::IMAGE.0))
    }

    /// Reads OpenCL C's `cl_mem_fence_flags`.
    pub fn from_fence_flags(flags: u64) -> Self {
        let named =
            [Self::LOCAL, Self::GLOBAL, Self::IMAGE].into_iter().zip(0..).filter(|(_, bit)| flags >> bit & 1 == 1);
        named.fold(Self::NONE, |all, (memory, _)| all.with(memory))
    }

    /// The memories that a pointer in `space` may point into.
    pub fn of_space(space: Space) -> Self {
        match space {
            Space::LOCAL => Self::LOCAL,
            Space::GLOBAL => Self::GLOBAL,
            _ => Self::BOTH,
        }
    }

    pub fn bits(self) -> u32 {
        self.0
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, other: Self) -> bool {
        self.with(other) == self
    }

    /// Records on an LLVM atomic or fence that it orders these memories only.
    pub fn mark(self, instruction: Value<'_>) {
        Self::MARKS.iter().filter(|(only, _)| *only == self).for_each(|(_, mark)| instruction.mark(mark));
    }

    /// The memories that an LLVM atomic or fence orders.
    pub fn marked_on(instruction: Value<'_>) -> Self {
        Self::MARKS.iter().find(|(_, mark)| instruction.has_metadata(mark)).map_or(Self::BOTH, |(only, _)| *only)
    }
}

const ORDER_BITS: [(Ordering, u32); 4] =
    [(Ordering::Acquire, 0x2), (Ordering::Release, 0x4), (Ordering::AcqRel, 0x8), (Ordering::SeqCst, 0x10)];

pub fn semantics(order: Ordering, memories: Memories) -> u32 {
    memories.0 | ORDER_BITS.iter().find(|(known, _)| *known == order).map_or(0, |(_, bit)| *bit)
}

pub fn ordering_of(semantics: u64) -> Ordering {
    let named = ORDER_BITS.iter().filter(|(_, bit)| semantics & u64::from(*bit) != 0);
    named.fold(Ordering::Relaxed, |all, (order, _)| all.union(*order))
}

/// Intel's compilers read the widest scope as the device, and it is optional in OpenCL.
fn scope_operand<'ir>(builder: &Builder<'ir>, scope: Scope) -> Value<'ir> {
    builder.int(32, if scope == Scope::System { Scope::Device } else { scope } as u32)
}

pub fn fence(builder: &Builder<'_>, semantics: u32, scope: Scope) {
    let operands = [scope_operand(builder, scope), builder.int(32, semantics)];
    builder.call_builtin("_Z21__spirv_MemoryBarrierii", builder.context().void(), &operands, &["convergent"]);
}

/// Waits for the whole work-group, and fences.
pub fn group_barrier(builder: &Builder<'_>, semantics: u32, scope: Scope) {
    let operands =
        [scope_operand(builder, Scope::WorkGroup), scope_operand(builder, scope), builder.int(32, semantics)];
    builder.call_builtin("_Z22__spirv_ControlBarrieriii", builder.context().void(), &operands, &["convergent"]);
}

/// The operations that have an `OpAtomic…` instruction, with the rest of its name.
pub const ATOMIC_OPERATIONS: &[(RmwOp, &str)] = &[
    (RmwOp::Xchg, "Exchange"),
    (RmwOp::Add, "IAdd"),
    (RmwOp::Sub, "ISub"),
    (RmwOp::And, "And"),
    (RmwOp::Or, "Or"),
    (RmwOp::Xor, "Xor"),
    (RmwOp::Max, "SMax"),
    (RmwOp::Min, "SMin"),
    (RmwOp::UMax, "UMax"),
    (RmwOp::UMin, "UMin"),
    (RmwOp::FAdd, "FAddEXT"),
    (RmwOp::FMax, "FMaxEXT"),
    (RmwOp::FMin, "FMinEXT"),
];

/// A relaxed `OpAtomic<name>` on an integer of `bits` bits, 32 or 64, in global or local memory.
/// `values` are in SPIR-V's order, which for a compare-exchange is the new value and then the expected one.
pub fn relaxed_atomic<'ir>(
    builder: &Builder<'ir>,
    name: &str,
    bits: u32,
    address: Value<'ir>,
    values: &[Value<'ir>],
) -> Value<'ir> {
    let space = address.ty().space().expect("an address");
    let scope = if space == Space::LOCAL { Scope::WorkGroup } else { Scope::Device };
    let orders = if name == "CompareExchange" { 2 } else { 1 };
    let mut operands = vec![address, scope_operand(builder, scope)];
    operands.extend(std::iter::repeat_n(builder.int(32, 0), orders).chain(values.iter().copied()));

    let letter = match (bits, name.starts_with('U')) {
        (32, false) => "i",
        (32, true) => "j",
        (_, false) => "l",
        (_, true) => "m",
    };
    let name = format!("__spirv_Atomic{name}");
    let parameters = format!("PU3AS{}{letter}{}{}", space.0, "i".repeat(1 + orders), letter.repeat(values.len()));
    let result = if name.ends_with("Store") { builder.context().void() } else { builder.context().int(bits) };
    builder.call_builtin(&format!("_Z{}{name}{parameters}", name.len()), result, &operands, &[])
}

/// The spaces that a generic pointer can be tested for, with their names and storage classes.
pub const STORAGE_CLASSES: [(Space, &str, u32); 3] =
    [(Space::GLOBAL, "Global", 5), (Space::LOCAL, "Local", 4), (Space::PRIVATE, "Private", 7)];

/// The generic pointer as a pointer into `space`, or null if it points elsewhere.
pub fn try_cast<'ir>(builder: &Builder<'ir>, pointer: Value<'ir>, space: Space) -> Value<'ir> {
    let (_, name, class) = STORAGE_CLASSES.iter().find(|row| row.0 == space).expect("a space that generic covers");
    let name = format!("__spirv_GenericCastToPtrExplicit_To{name}");
    // IGC has this builtin for byte pointers only, and the back end takes the pointee from the operand.
    let bytes = builder.gep(builder.context().int(8), pointer, &[builder.int(64, 0)]);
    let (name, result) = (format!("_Z{}{name}PU3AS4vi", name.len()), builder.context().pointer(space));
    builder.call_builtin(&name, result, &[bytes, builder.int(32, *class)], &[])
}
