//! LLVM's passes and analyses on single functions, set up for a GPU by `shim/optimiser.cpp`.

use std::ffi::{c_char, c_uint, c_void};

use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMModuleRef, LLVMValueRef};

use super::{Block, Function, Module, Opcode, Value, c_string};

// SAFETY: each declaration repeats the signature of its definition in the shim.
unsafe extern "C" {
    fn xe_optimiser_new(unrolling: Unrolling, spaces_are_apart: bool) -> *mut c_void;
    fn xe_optimiser_free(optimiser: *mut c_void);
    fn xe_optimiser_forget(optimiser: *mut c_void, function: LLVMValueRef);
    fn xe_optimiser_run(optimiser: *mut c_void, function: LLVMValueRef, pipeline: *const c_char) -> bool;
    fn xe_range_over_loops(optimiser: *mut c_void, integer: LLVMValueRef, least: *mut i64, most: *mut i64);
    fn xe_counts_up_to(
        optimiser: *mut c_void,
        counter: LLVMValueRef,
        end: LLVMValueRef,
        header: LLVMBasicBlockRef,
    ) -> bool;
    fn xe_is_not_null(optimiser: *mut c_void, pointer: LLVMValueRef, at: LLVMValueRef) -> bool;
    fn xe_forbid_wrap(instruction: LLVMValueRef);
    fn xe_trailing_zeros(integer: LLVMValueRef, module: LLVMModuleRef) -> c_uint;
    fn xe_is_speculatable(instruction: LLVMValueRef) -> bool;
    fn xe_has_effects(instruction: LLVMValueRef) -> bool;
    fn xe_can_be_inlined(function: LLVMValueRef) -> bool;
    fn xe_add_placeholder_positions(module: LLVMModuleRef);
    fn xe_drop_placeholder_positions(module: LLVMModuleRef);
}

/// How many instructions a loop may become when it is unrolled in full. One is not unrolled if it has a
/// convergent call, or calls a function of the module.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Unrolling {
    pub plain: c_uint,
    /// For a loop over a stack slot that only counters index, and that can then become values.
    pub over_slots: c_uint,
}

/// Runs passes that know of no library function, and thread no jump in a `convergent` function.
pub struct Optimiser(*mut c_void);

impl Optimiser {
    /// `spaces_are_apart` says that the module has the device's address spaces, and no flat pointers.
    pub fn new(unrolling: Unrolling, spaces_are_apart: bool) -> Self {
        Self(ffi!(xe_optimiser_new(unrolling, spaces_are_apart)))
    }

    /// Runs a pipeline of function passes in `opt`'s syntax. Handles to the function's blocks and instructions are
    /// stale afterwards.
    pub fn run(&self, function: Function<'_>, pipeline: &str) {
        assert!(!function.is_declaration());
        let is_known = ffi!(xe_optimiser_run(self.0, function.raw(), c_string(pipeline).as_ptr()));
        assert!(is_known, "this LLVM does not know the pipeline `{pipeline}`");
    }

    /// Lets `ask` use LLVM's analyses of `function`, which it must not change.
    pub fn analyse<'ir, T>(&self, function: Function<'ir>, ask: impl FnOnce(&Facts<'_, 'ir>) -> T) -> T {
        let answer = ask(&Facts { optimiser: self, function });
        ffi!(xe_optimiser_forget(self.0, function.raw()));
        answer
    }
}

/// What LLVM can prove about one function.
pub struct Facts<'a, 'ir> {
    optimiser: &'a Optimiser,
    function: Function<'ir>,
}

impl<'ir> Facts<'_, 'ir> {
    /// The least and the greatest value of an instruction, read as signed, from how often its loops run
    /// and from what is assumed of it.
    pub fn range_of(&self, integer: Value<'ir>) -> (i64, i64) {
        assert!(integer.ty().int_bits().is_some_and(|bits| bits <= 64));
        assert!(integer.is_instruction() && integer.function() == self.function);
        let (mut least, mut most) = (0, 0);
        ffi!(xe_range_over_loops(self.optimiser.0, integer.raw(), &mut least, &mut most));
        (least, most)
    }

    /// Whether `counter` grows on each trip of a loop, and meets the unchanging `end` before it could pass it.
    pub fn counts_up_to(&self, counter: Value<'ir>, end: Value<'ir>, header: Block<'ir>) -> bool {
        assert!(counter.ty().int_bits().is_some() && counter.ty() == end.ty() && header.function() == self.function);
        ffi!(xe_counts_up_to(self.optimiser.0, counter.raw(), end.raw(), header.raw()))
    }

    pub fn is_not_null(&self, pointer: Value<'ir>, at: Value<'ir>) -> bool {
        assert!(pointer.ty().is_pointer() && at.is_instruction() && at.function() == self.function);
        ffi!(xe_is_not_null(self.optimiser.0, pointer.raw(), at.raw()))
    }
}

impl Drop for Optimiser {
    fn drop(&mut self) {
        ffi!(xe_optimiser_free(self.0));
    }
}

impl<'ir> Value<'ir> {
    /// How many of an integer's lowest bits LLVM can prove to be zero.
    pub fn known_trailing_zeros(self, module: Module<'ir>) -> u32 {
        assert!(self.ty().int_bits().is_some());
        ffi!(xe_trailing_zeros(self.raw(), module.raw()))
    }

    /// Promises that this sum or address does not wrap: `nuw nsw`, or `inbounds`.
    pub fn without_wrap(self) -> Self {
        if self.is_instruction() {
            self.expect(&[Opcode::Add, Opcode::Gep]);
            ffi!(xe_forbid_wrap(self.raw()));
        }
        self
    }

    /// Whether this instruction may run where it did not before.
    pub fn is_speculatable(self) -> bool {
        self.is_instruction() && ffi!(xe_is_speculatable(self.raw()))
    }

    /// Whether this instruction may write memory, or not return.
    pub fn has_effects(self) -> bool {
        self.is_instruction() && ffi!(xe_has_effects(self.raw()))
    }
}

impl Function<'_> {
    /// Whether this has a body, and nothing in it that cannot be inlined, such as `va_start` or a computed jump.
    pub fn can_be_inlined(self) -> bool {
        !self.is_declaration() && ffi!(xe_can_be_inlined(self.raw()))
    }
}

impl Module<'_> {
    /// Gives the code without debug info positions on line 0, in which inlining records where code came from.
    pub fn add_placeholder_positions(self) {
        ffi!(xe_add_placeholder_positions(self.raw()));
    }

    /// Removes those again, unless the module has debug info of its own.
    pub fn drop_placeholder_positions(self) {
        ffi!(xe_drop_placeholder_positions(self.raw()));
    }
}
