//! LLVM's own small rewrites, for single values.

use std::ffi::c_void;

use inkwell::llvm_sys::prelude::LLVMValueRef;

use super::{Block, Opcode, Value, shim::*};

impl<'ir> Value<'ir> {
    /// Mends the uses of an instruction that no longer dominates them. From the start of each block listed, the value
    /// beside it counts in its place, and phis are added where those meet.
    pub fn use_stand_ins(self, stand_ins: &[(Block<'ir>, Self)]) {
        assert!(self.parent().is_some() && stand_ins.iter().all(|(_, value)| value.ty() == self.ty()));
        let (mut blocks, mut values): (Vec<_>, Vec<_>) =
            stand_ins.iter().map(|(block, value)| (block.raw(), value.raw())).unzip();
        ffi!(xe_use_stand_ins(self.raw(), blocks.as_mut_ptr(), values.as_mut_ptr(), stand_ins.len()));
    }

    /// Replaces an `invoke` with a `call` and a branch.
    pub fn make_plain_call(self) {
        self.expect(&[Opcode::Invoke]);
        ffi!(xe_make_plain_call(self.raw()));
    }

    /// What this instruction gives for these operands, if LLVM can work that out. It knows libm too.
    pub fn fold_with(self, operands: &[Self]) -> Option<Self> {
        assert!(self.parent().is_some() && !self.is_terminator() && !self.is(Opcode::Phi));
        assert!(self.operands().map(Self::ty).eq(operands.iter().map(|it| it.ty())));
        assert!(operands.iter().all(|operand| operand.is_constant()));
        Self::maybe(ffi!(xe_fold_with(self.raw(), Self::raw_list(operands), operands.len())))
    }

    /// Replaces a direct call with its callee's body, and gives the calls in that. `None` if LLVM cannot.
    pub fn inline_call(self) -> Option<Vec<Self>> {
        extern "C" fn push(list: *mut c_void, call: LLVMValueRef) {
            // SAFETY: the shim passes on the address of `calls`, which nothing else uses until it returns.
            unsafe { &mut *list.cast::<Vec<LLVMValueRef>>() }.push(call);
        }
        assert!(self.callee().is_some_and(|callee| !callee.is_declaration()));
        let mut calls: Vec<LLVMValueRef> = Vec::new();
        let inlined = ffi!(xe_inline_call(self.raw(), push, (&raw mut calls).cast()));
        inlined.then(|| calls.into_iter().map(Self::new).collect())
    }
}
