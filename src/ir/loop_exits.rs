//! The ways out of a function's natural loops, as LLVM's `LoopInfo` sees them.

use std::ffi::c_void;

use inkwell::llvm_sys::prelude::*;

use super::{Block, Function, Value, shim::xe_loop_exits};

/// A conditional branch or a switch that can leave a loop. It is listed for each loop that it can leave.
#[derive(Clone, Copy)]
pub struct LoopExit<'ir> {
    pub header: Block<'ir>,
    pub branch: Value<'ir>,
    /// Whether its first successor is outside the loop.
    pub leaves_on_true: bool,
    /// Whether no trip gets back to the header without passing it.
    pub is_on_every_trip: bool,
}

impl<'ir> Function<'ir> {
    /// The exits of inner loops come before those of the loops around them.
    pub fn loop_exits(self) -> Vec<LoopExit<'ir>> {
        extern "C" fn add(list: *mut c_void, header: LLVMBasicBlockRef, branch: LLVMValueRef, first: bool, all: bool) {
            let (header, branch) = (Block::new(header), Value::new(branch));
            // SAFETY: `list` is the vector below, which nothing else touches during the call.
            let list = unsafe { &mut *list.cast::<Vec<LoopExit>>() };
            list.push(LoopExit { header, branch, leaves_on_true: first, is_on_every_trip: all });
        }
        assert!(!self.is_declaration());
        let mut exits = Vec::new();
        ffi!(xe_loop_exits(self.raw(), (&raw mut exits).cast(), add));
        exits
    }
}
