//! Functions.

use std::{ffi::c_void, ops::Deref};

use inkwell::llvm_sys::{core::*, prelude::*};

use super::{Block, Set, Type, TypeKind, Value, c_string, shim::*, take_message};

/// A function, defined or declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function<'ir>(Value<'ir>);

/// One of LLVM's numbered calling conventions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallingConvention(u32);

impl CallingConvention {
    const PTX_KERNEL: Self = Self(71);
    pub const SPIR_FUNC: Self = Self(75);
    pub const SPIR_KERNEL: Self = Self(76);
    const AMDGPU_KERNEL: Self = Self(91);

    /// Whether some GPU's front ends mark their kernels with it.
    pub fn marks_kernel(self) -> bool {
        matches!(self, Self::SPIR_KERNEL | Self::PTX_KERNEL | Self::AMDGPU_KERNEL)
    }
}

impl<'ir> Value<'ir> {
    pub fn as_function(self) -> Option<Function<'ir>> {
        (!ffi!(LLVMIsAFunction(self.raw())).is_null()).then_some(Function(self))
    }

    /// The function that this value calls directly, and through that function's own type.
    pub fn callee(self) -> Option<Function<'ir>> {
        Self::maybe(ffi!(xe_callee(self.raw()))).map(Function)
    }

    /// The convention of a function or a call site.
    pub fn convention(self) -> CallingConvention {
        CallingConvention(match self.is_attributed_call() {
            true => ffi!(LLVMGetInstructionCallConv(self.raw())),
            false => ffi!(LLVMGetFunctionCallConv(self.raw())),
        })
    }

    pub fn set_convention(self, convention: CallingConvention) {
        match self.is_attributed_call() {
            true => ffi!(LLVMSetInstructionCallConv(self.raw(), convention.0)),
            false => ffi!(LLVMSetFunctionCallConv(self.raw(), convention.0)),
        }
    }
}

impl<'ir> Function<'ir> {
    pub fn signature(self) -> Type<'ir> {
        self.value_type()
    }

    pub fn is_kernel(self) -> bool {
        self.convention() == CallingConvention::SPIR_KERNEL
    }

    pub fn parameter(self, index: usize) -> Value<'ir> {
        assert!(index < ffi!(LLVMCountParams(self.raw())) as usize);
        Value::new(ffi!(LLVMGetParam(self.raw(), index as u32)))
    }

    pub fn parameters(self) -> Vec<Value<'ir>> {
        (0..ffi!(LLVMCountParams(self.raw())) as usize).map(|index| self.parameter(index)).collect()
    }

    #[track_caller]
    pub fn entry(self) -> Block<'ir> {
        Block::new(ffi!(LLVMGetFirstBasicBlock(self.raw())))
    }

    pub fn blocks(self) -> impl Iterator<Item = Block<'ir>> {
        std::iter::successors(Block::maybe(ffi!(LLVMGetFirstBasicBlock(self.raw()))), |block| block.next())
    }

    /// The blocks that the entry reaches, each before its successors except along back edges.
    /// In this order a value is defined before every use outside a phi.
    pub fn blocks_in_dominance_order(self) -> Vec<Block<'ir>> {
        let mut finished = Vec::new();
        let mut seen: Set<_> = self.blocks().take(1).collect();
        let mut path: Vec<_> = self.blocks().take(1).map(|entry| (entry, entry.successors())).collect();
        while let Some((block, unvisited)) = path.last_mut() {
            match unvisited.pop() {
                Some(next) if seen.insert(next) => path.push((next, next.successors())),
                Some(_) => {}
                None => {
                    finished.push(*block);
                    path.pop();
                }
            }
        }
        finished.reverse();
        finished
    }

    /// A snapshot of the instructions, in layout order.
    pub fn instructions(self) -> Vec<Value<'ir>> {
        extern "C" fn take(list: *mut c_void, start: *const LLVMValueRef, count: usize) {
            // SAFETY: `list` is the vector below, and the shim gives `count` instructions, whose handles are transparent.
            unsafe { *list.cast::<Vec<Value>>() = std::slice::from_raw_parts(start.cast(), count).to_vec() };
        }
        let mut list = Vec::new();
        ffi!(xe_list_instructions(self.raw(), (&raw mut list).cast(), take));
        list
    }

    pub fn instruction_count(self) -> usize {
        ffi!(xe_instruction_count(self.raw()))
    }

    /// The first instruction of the entry block that is not one of its leading allocas.
    pub fn after_allocas(self) -> Value<'ir> {
        self.entry().instructions().find(|instruction| !instruction.is_static_alloca()).expect("a terminator")
    }

    pub fn append_block(self, name: &str) -> Block<'ir> {
        Block::new(ffi!(LLVMAppendBasicBlockInContext(self.ty().context().raw(), self.raw(), c_string(name).as_ptr())))
    }

    pub fn remove_unreachable_blocks(self) {
        if !self.is_declaration() {
            ffi!(xe_remove_unreachable_blocks(self.raw()));
        }
    }

    /// The call sites that call this function directly and through its own type.
    pub fn calls(self) -> Vec<Value<'ir>> {
        self.uses().into_iter().filter(|&slot| self.is_called_at(slot)).map(|slot| slot.user).collect()
    }

    /// The users that do anything but call this function through its own type.
    pub fn other_users(self) -> Vec<Value<'ir>> {
        self.drop_dead_constant_users();
        self.uses().into_iter().filter(|&slot| !self.is_called_at(slot)).map(|slot| slot.user).collect()
    }

    pub fn is_address_taken(self) -> bool {
        !self.other_users().is_empty()
    }

    fn is_called_at(self, slot: super::Use<'ir>) -> bool {
        slot.user.callee() == Some(self) && slot.index + 1 == slot.user.operand_count()
    }

    /// Whether LLVM knows this function as one of its intrinsics. GenISA's are not.
    pub fn is_intrinsic(self) -> bool {
        ffi!(LLVMGetIntrinsicID(self.raw())) != 0
    }

    /// An intrinsic's name without its type suffixes, such as `llvm.memcpy`.
    pub fn intrinsic_name(self) -> Option<String> {
        self.is_intrinsic().then(|| take_message(ffi!(xe_intrinsic_base_name(self.raw()))))
    }

    /// Whether this intrinsic exists with another signature.
    pub fn has_overload(self, signature: Type<'ir>) -> bool {
        self.intrinsic_overload(signature, false).is_some()
    }

    /// Declares this intrinsic with another signature, if it has that one.
    pub fn overload(self, signature: Type<'ir>) -> Option<Self> {
        self.intrinsic_overload(signature, true)
    }

    fn intrinsic_overload(self, signature: Type<'ir>, declare: bool) -> Option<Self> {
        assert!(self.is_intrinsic() && signature.kind() == TypeKind::Function);
        Value::maybe(ffi!(xe_intrinsic_overload(self.raw(), signature.raw(), declare))).map(Self)
    }

    /// A copy in the same module, with the same blocks and instructions in the same order.
    pub fn duplicate(self) -> Self {
        Self(Value::new(ffi!(xe_clone_function(self.raw()))))
    }

    /// An unnamed, empty function just before this one, with its linkage and convention. Parameter `i` gets the
    /// attributes of parameter `origins[i]`, as far as they fit.
    pub fn sibling(self, signature: Type<'ir>, origins: &[Option<usize>]) -> Self {
        assert_eq!(signature.kind(), TypeKind::Function);
        let new = Self(Value::new(ffi!(xe_function_like(self.raw(), signature.raw()))));
        new.copy_attributes(*self, origins);
        new
    }

    /// A [`sibling`](Self::sibling) that takes over this function's name, body and metadata.
    /// The caller replaces the old parameters, the returns and the calls, and then erases this function.
    pub fn successor(self, signature: Type<'ir>, origins: &[Option<usize>]) -> Self {
        let new = self.sibling(signature, origins);
        new.take_name(*self);
        new.take_body(self);
        for (parameter, origin) in new.parameters().into_iter().zip(origins) {
            origin.inspect(|&origin| parameter.take_name(self.parameter(origin)));
        }
        new
    }

    /// Moves the blocks and metadata of `from` into this empty function. They still use the old parameters.
    pub fn take_body(self, from: Self) {
        assert!(self.blocks().next().is_none());
        ffi!(xe_move_body(self.raw(), from.raw()));
    }

    /// Turns a definition into an external declaration.
    pub fn delete_body(self) {
        ffi!(xe_delete_body(self.raw()));
    }

    pub fn personality(self) -> Option<Value<'ir>> {
        (ffi!(LLVMHasPersonalityFn(self.raw())) != 0).then(|| Value::new(ffi!(LLVMGetPersonalityFn(self.raw()))))
    }

    pub fn drop_personality(self) {
        ffi!(xe_drop_personality(self.raw()));
    }
}

impl<'ir> Deref for Function<'ir> {
    type Target = Value<'ir>;

    fn deref(&self) -> &Value<'ir> {
        &self.0
    }
}
