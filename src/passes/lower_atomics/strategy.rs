//! Chooses how each atomic is done. It reads the device table and nothing of LLVM.
//!
//! Operations on one location must exclude each other. Messages and compare-exchange loops always do, at any
//! width, because the hardware serialises both. The lock does not exclude them, so where one operation of a
//! width and space needs it, all of them take it.

use std::fmt;

use crate::{
    ir::{RmwOp, Space},
    target::{
        device::Capabilities,
        genisa::{
            builtin::{AtomicBuiltin, Number, Operation},
            intrinsic::device_has,
        },
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Load,
    Store,
    CompareExchange,
    Update(RmwOp),
}

/// An atomic, as far as the choice depends on it.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub access: Access,
    /// 8, 16, 32 or 64.
    pub bits: u32,
    /// Whether the value is one `half`, `float` or `double`, the only floats that a message computes on.
    pub is_plain_float: bool,
    /// Whether the value is a vector, whose lanes no message keeps apart.
    pub has_lanes: bool,
    pub space: Space,
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub device: Capabilities,
    pub portable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Ordinary loads and stores.
    Plain,
    Native,
    /// One 32-bit message on the word around a narrow value, with an operand that spares the other bytes.
    NativeOnWord,
    /// A compare-exchange loop at the value's own width.
    Loop,
    /// A compare-exchange loop on the word around a narrow value.
    LoopOnWord,
    Lock,
    /// A test of the address space at run time, with a strategy for each outcome.
    Dispatch,
}

impl fmt::Display for Strategy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Plain => "plain access",
            Self::Native => "native message",
            Self::NativeOnWord => "native message on the containing word",
            Self::Loop => "compare-exchange loop",
            Self::LoopOnWord => "compare-exchange loop on the containing word",
            Self::Lock => "lock",
            Self::Dispatch => "run-time dispatch",
        })
    }
}

impl Request {
    /// The builtin that would do this in one message. A load is an `or` of 0 and a store an exchange, and
    /// subtracting a float is adding its negation.
    pub fn builtin(self) -> Option<AtomicBuiltin> {
        let operation = match self.access {
            Access::Load => Operation::Rmw(RmwOp::Or),
            Access::Store => Operation::Rmw(RmwOp::Xchg),
            Access::CompareExchange => Operation::CompareExchange,
            Access::Update(op)
                if self.has_lanes && !matches!(op, RmwOp::Xchg | RmwOp::And | RmwOp::Or | RmwOp::Xor) =>
            {
                return None;
            }
            Access::Update(RmwOp::FSub) => Operation::Rmw(RmwOp::FAdd),
            Access::Update(op) => Operation::Rmw(op),
        };
        let number = match self.computes_on_floats() {
            true => self.is_plain_float.then_some(Number::Float)?,
            false => Number::Integer,
        };
        Some(AtomicBuiltin { operation, space: self.space, number, bits: self.bits }).filter(|builtin| builtin.exists())
    }

    pub fn computes_on_floats(self) -> bool {
        matches!(self.access, Access::Update(op) if op.is_float())
    }

    fn is_native(self, target: Target) -> bool {
        if !target.portable {
            return self.builtin().is_some_and(|builtin| device_has(builtin, &target.device));
        }
        // SPIR-V has the integer operations of 32-bit global memory, at 64 bits and in local memory too.
        let is_standard =
            !self.computes_on_floats() && Self { bits: 32, space: Space::GLOBAL, ..self }.builtin().is_some();
        is_standard
            && (self.bits == 32 || (self.bits == 64 && (self.space == Space::GLOBAL || target.device.local_cmpxchg_64)))
    }
}

/// The strategy, and the reason for it.
pub fn choose(request: Request, target: Target) -> (Strategy, &'static str) {
    let has_exchange = Request { access: Access::CompareExchange, ..request }.is_native(target);
    let is_bitwise = matches!(request.access, Access::Load | Access::Update(RmwOp::And | RmwOp::Or | RmwOp::Xor));
    let because = |on_device, portably| if target.portable { portably } else { on_device };
    let too_narrow = because("the device has no atomic this narrow", "standard SPIR-V has no atomic this narrow");
    match request.space {
        Space::PRIVATE => (Strategy::Plain, "no other work-item sees private memory"),
        Space::CONSTANT => (Strategy::Plain, "nothing writes constant memory"),
        Space::GENERIC => (Strategy::Dispatch, "the address space is not known at compile time"),
        _ if request.is_native(target) => (Strategy::Native, because("the device has it", "standard SPIR-V has it")),
        _ if has_exchange => {
            (Strategy::Loop, because("the device has no message for it", "standard SPIR-V has no instruction for it"))
        }
        _ if request.bits > 32 => (Strategy::Lock, "the device has no 64-bit atomic in local memory"),
        _ if is_bitwise => (Strategy::NativeOnWord, too_narrow),
        _ => (Strategy::LoopOnWord, too_narrow),
    }
}
