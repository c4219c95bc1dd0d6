//! Reading and changing instructions. Memory and atomic ones are in `memory`.

use std::{ffi::CStr, ptr::null_mut};

use inkwell::llvm_sys::{core::*, debuginfo::*};

use super::{Block, FloatPredicate, Function, IntPredicate, Opcode, Set, Type, Value, shim::*, take_message};

/// A position in the source, from debug info.
#[derive(Clone, Debug)]
pub struct SourceFrame {
    /// The function's symbol name.
    pub function: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl<'ir> Value<'ir> {
    #[track_caller]
    pub(super) fn expect(self, opcodes: &[Opcode]) {
        assert!(self.opcode().is_some_and(|opcode| opcodes.contains(&opcode)), "`{self}` is none of {opcodes:?}");
    }

    /// The block of an inserted instruction.
    pub fn parent(self) -> Option<Block<'ir>> {
        self.is_instruction().then(|| Block::maybe(ffi!(LLVMGetInstructionParent(self.raw()))))?
    }

    #[track_caller]
    pub fn block(self) -> Block<'ir> {
        self.parent().expect("an instruction in a block")
    }

    /// The function of an inserted instruction or an argument.
    #[track_caller]
    pub fn function(self) -> Function<'ir> {
        self.enclosing_function().expect("a value in a function")
    }

    pub fn next(self) -> Option<Self> {
        self.parent().and_then(|_| Self::maybe(ffi!(LLVMGetNextInstruction(self.raw()))))
    }

    pub fn previous(self) -> Option<Self> {
        self.parent().and_then(|_| Self::maybe(ffi!(LLVMGetPreviousInstruction(self.raw()))))
    }

    /// The opcode as it is written in text IR.
    pub fn opcode_name(self) -> &'static str {
        assert!(self.is_instruction());
        // SAFETY: LLVM's opcode names are string literals.
        unsafe { CStr::from_ptr(xe_opcode_name(self.raw())) }.to_str().unwrap_or("instruction")
    }

    pub fn is_terminator(self) -> bool {
        !ffi!(LLVMIsATerminatorInst(self.raw())).is_null()
    }

    /// Frees an instruction that nothing uses, inserted or not.
    #[track_caller]
    pub fn erase(self) {
        assert!(self.is_instruction() && !self.is_used());
        match self.parent() {
            Some(_) => ffi!(LLVMInstructionEraseFromParent(self.raw())),
            None => ffi!(LLVMDeleteInstruction(self.raw())),
        }
    }

    /// Gives the instruction's uses to `new`, and its name if `new` has none, then erases it.
    pub fn replace_with(self, new: Self) {
        if self.is_used() || new.ty() == self.ty() {
            self.replace_uses_with(new);
        }
        if new.is_instruction() && new.name().is_empty() {
            new.take_name(self);
        }
        self.erase();
    }

    /// Erases a group of instructions that may use each other. Any other user gets poison.
    pub fn erase_all(instructions: &[Self]) {
        for instruction in instructions.iter().filter(|instruction| instruction.is_used()) {
            instruction.replace_uses_with(instruction.ty().poison());
        }
        instructions.iter().for_each(|instruction| instruction.erase());
    }

    /// Erases each of `candidates` that has no use and no effect, and then its operands likewise.
    pub fn erase_if_dead(candidates: impl IntoIterator<Item = Self>) {
        let mut pending: Vec<_> = candidates.into_iter().collect();
        let mut erased = Set::default();
        while let Some(value) = pending.pop() {
            if !erased.contains(&value) && value.is_instruction() && ffi!(xe_is_trivially_dead(value.raw())) {
                pending.extend(value.operands());
                erased.insert(value);
                value.erase();
            }
        }
    }

    /// Replaces this instruction, and the rest of its block, with `unreachable`.
    pub fn end_block_here(self) {
        assert!(self.parent().is_some());
        ffi!(xe_end_block_at(self.raw()));
    }

    /// A copy with no name and in no block.
    pub fn clone_instruction(self) -> Self {
        assert!(self.is_instruction());
        Self::new(ffi!(LLVMInstructionClone(self.raw())))
    }

    /// Takes an instruction out of its block, to be inserted elsewhere.
    pub fn detach(self) -> Self {
        assert!(self.parent().is_some());
        ffi!(LLVMInstructionRemoveFromParent(self.raw()));
        self
    }

    /// Copies flags, metadata and the debug location. Does nothing if this value was folded to a constant.
    pub fn copy_flags_and_metadata(self, from: Self) {
        if self.is_instruction() && from.is_instruction() {
            ffi!(xe_copy_flags_and_metadata(self.raw(), from.raw()));
        }
    }

    /// Drops `nuw`, `nsw`, `exact`, `inbounds` and their kin.
    pub fn drop_poison_flags(self) {
        assert!(self.is_instruction());
        ffi!(xe_drop_poison_flags(self.raw()));
    }

    pub(super) fn metadata_kind(self, kind: &str) -> u32 {
        ffi!(LLVMGetMDKindIDInContext(self.ty().context().raw(), kind.as_ptr().cast(), kind.len() as u32))
    }

    pub fn metadata(self, kind: &str) -> Option<Self> {
        self.is_instruction().then(|| Self::maybe(ffi!(LLVMGetMetadata(self.raw(), self.metadata_kind(kind)))))?
    }

    pub fn has_metadata(self, kind: &str) -> bool {
        self.metadata(kind).is_some()
    }

    /// Attaches an empty metadata node of this kind.
    pub fn mark(self, kind: &str) {
        assert!(self.is_instruction());
        let context = self.ty().context().raw();
        let node = ffi!(LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, null_mut(), 0)));
        ffi!(LLVMSetMetadata(self.raw(), self.metadata_kind(kind), node));
    }

    pub fn drop_metadata(self, kind: &str) {
        assert!(self.is_instruction());
        ffi!(LLVMSetMetadata(self.raw(), self.metadata_kind(kind), null_mut()));
    }

    pub fn has_debug_location(self) -> bool {
        self.is_instruction() && !ffi!(LLVMInstructionGetDebugLoc(self.raw())).is_null()
    }

    /// Where the instruction is in the source: its own position, then each call that it was inlined through.
    pub fn source_frames(self) -> impl Iterator<Item = SourceFrame> {
        assert!(self.is_instruction());
        (0..).map_while(move |depth| {
            let (mut function, mut file, mut line, mut column) = (null_mut(), null_mut(), 0, 0);
            ffi!(xe_source_frame(self.raw(), depth, &mut function, &mut file, &mut line, &mut column))
                .then(|| SourceFrame { function: take_message(function), file: take_message(file), line, column })
        })
    }

    /// Whether this cast's opcode can convert `from` to `to`.
    pub fn cast_is_valid(self, from: Type<'ir>, to: Type<'ir>) -> bool {
        assert!(self.is_instruction() && self.opcode().is_some_and(Opcode::is_cast));
        ffi!(xe_cast_is_valid(self.raw(), from.raw(), to.raw()))
    }

    pub fn int_predicate(self) -> IntPredicate {
        self.expect(&[Opcode::ICmp]);
        IntPredicate::new(ffi!(LLVMGetICmpPredicate(self.raw())))
    }

    pub fn float_predicate(self) -> FloatPredicate {
        self.expect(&[Opcode::FCmp]);
        FloatPredicate::new(ffi!(LLVMGetFCmpPredicate(self.raw())))
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn member_path(self) -> Vec<u32> {
        self.expect(&[Opcode::ExtractValue, Opcode::InsertValue]);
        // SAFETY: LLVM gives the instruction's own array with its length, and it is copied at once.
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.raw()), LLVMGetNumIndices(self.raw()) as usize) }
            .to_vec()
    }

    /// The lanes that a `shufflevector` picks; `None` is poison.
    pub fn shuffle_mask(self) -> Vec<Option<u32>> {
        assert!(self.is_instruction() && self.is(Opcode::ShuffleVector));
        let length = ffi!(LLVMGetNumMaskElements(self.raw()));
        (0..length).map(|lane| ffi!(LLVMGetMaskValue(self.raw(), lane)).try_into().ok()).collect()
    }

    // Phis

    /// The block that operand `index` of a phi comes from.
    pub fn incoming_block(self, index: usize) -> Block<'ir> {
        assert!(self.is(Opcode::Phi) && index < self.operand_count());
        Block::new(ffi!(LLVMGetIncomingBlock(self.raw(), index as u32)))
    }

    pub fn incoming(self) -> Vec<(Self, Block<'ir>)> {
        self.operands().enumerate().map(|(index, value)| (value, self.incoming_block(index))).collect()
    }

    pub fn add_incoming(self, value: Self, from: Block<'ir>) {
        self.expect(&[Opcode::Phi]);
        ffi!(LLVMAddIncoming(self.raw(), &mut value.raw(), &mut from.raw(), 1));
    }

    pub fn remove_incoming(self, index: usize) {
        assert!(self.is(Opcode::Phi) && index < self.operand_count());
        ffi!(xe_remove_incoming(self.raw(), index as u32));
    }

    pub fn set_incoming_block(self, index: usize, from: Block<'ir>) {
        assert!(self.is(Opcode::Phi) && index < self.operand_count());
        ffi!(xe_set_incoming_block(self.raw(), index as u32, from.raw()));
    }

    // Terminators

    /// Where a terminator can go. A switch lists its default first.
    pub fn successors(self) -> Vec<Block<'ir>> {
        assert!(self.is_terminator());
        (0..ffi!(LLVMGetNumSuccessors(self.raw())))
            .map(|at| Block::new(ffi!(LLVMGetSuccessor(self.raw(), at))))
            .collect()
    }

    pub fn set_successor(self, index: usize, block: Block<'ir>) {
        assert!(self.is_terminator() && index < ffi!(LLVMGetNumSuccessors(self.raw())) as usize);
        ffi!(LLVMSetSuccessor(self.raw(), index as u32, block.raw()));
    }

    /// The cases of a switch, without its default.
    pub fn switch_cases(self) -> Vec<(Self, Block<'ir>)> {
        self.expect(&[Opcode::Switch]);
        #[cfg(since_llvm22)]
        let value = |successor: usize| Self::new(ffi!(LLVMGetSwitchCaseValue(self.raw(), successor as u32)));
        #[cfg(not(since_llvm22))]
        let value = |successor: usize| self.operand(2 * successor);
        self.successors().into_iter().enumerate().skip(1).map(|(at, block)| (value(at), block)).collect()
    }

    // Calls

    /// Whether this is a `call`, `invoke` or `callbr`.
    pub fn is_call_site(self) -> bool {
        matches!(self.opcode(), Some(Opcode::Call | Opcode::Invoke | Opcode::CallBr))
    }

    pub fn called_value(self) -> Self {
        assert!(self.is_call_site());
        self.operand(self.operand_count() - 1)
    }

    /// The function type that a call site calls through.
    pub fn called_type(self) -> Type<'ir> {
        assert!(self.is_call_site());
        Type::new(ffi!(LLVMGetCalledFunctionType(self.raw())))
    }

    /// Changes what a call site calls, and with it the type of its result.
    pub fn set_callee(self, signature: Type<'ir>, callee: Self) {
        assert!(self.is_call_site() && signature.kind() == super::TypeKind::Function);
        ffi!(xe_set_callee(self.raw(), signature.raw(), callee.raw()));
    }

    pub fn argument_count(self) -> usize {
        assert!(self.is_call_site());
        ffi!(LLVMGetNumArgOperands(self.raw())) as usize
    }

    pub fn arguments(self) -> Vec<Self> {
        self.operands().take(self.argument_count()).collect()
    }

    /// The name, without type suffixes, of the LLVM intrinsic that this value calls.
    pub fn called_intrinsic(self) -> Option<String> {
        self.callee()?.intrinsic_name()
    }

    pub fn is_must_tail(self) -> bool {
        self.is_call_site() && ffi!(xe_is_must_tail(self.raw()))
    }

    pub fn is_tail_call(self) -> bool {
        self.is(Opcode::Call) && ffi!(LLVMIsTailCall(self.raw())) != 0
    }

    /// Drops `tail` and `musttail`, which promise that the callee does not touch the caller's stack.
    pub fn drop_tail_marker(self) {
        if self.is_tail_call() {
            ffi!(LLVMSetTailCall(self.raw(), 0));
        }
    }
}
