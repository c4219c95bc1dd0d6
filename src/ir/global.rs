//! Global variables, and what they share with functions and aliases as symbols of a module.

use std::{ffi::CStr, ops::Deref};

use inkwell::llvm_sys::{LLVMLinkage, LLVMVisibility, comdat::LLVMSetComdat, core::*};

use super::{Module, Space, Type, Value, c_string, shim::*};

/// A global variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global<'ir>(Value<'ir>);

/// Who else can name or replace a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Only this module sees it.
    Internal,
    /// Other modules see it, and any other definition does the same.
    External,
    /// Another module may define it differently.
    Interposable,
    /// One of LLVM's own lists, such as `llvm.used`.
    Appending,
}

impl<'ir> Value<'ir> {
    pub fn as_global(self) -> Option<Global<'ir>> {
        (!ffi!(LLVMIsAGlobalVariable(self.raw())).is_null()).then_some(Global(self))
    }

    /// What an alias stands for.
    pub fn aliasee(self) -> Option<Self> {
        (!ffi!(LLVMIsAGlobalAlias(self.raw())).is_null()).then(|| self.operand(0))
    }

    fn symbol(self) -> inkwell::llvm_sys::prelude::LLVMValueRef {
        assert!(self.is_global_symbol());
        self.raw()
    }

    /// The module of a symbol, an argument or an inserted instruction.
    pub fn module(self) -> Module<'ir> {
        let symbol = if self.is_global_symbol() { self } else { *self.function() };
        Module::new(ffi!(LLVMGetGlobalParent(symbol.raw())))
    }

    pub fn is_declaration(self) -> bool {
        ffi!(LLVMIsDeclaration(self.symbol())) != 0
    }

    /// The type of what a symbol names.
    pub fn value_type(self) -> Type<'ir> {
        Type::new(ffi!(LLVMGlobalGetValueType(self.symbol())))
    }

    pub fn linkage(self) -> Linkage {
        use LLVMLinkage::*;
        match ffi!(LLVMGetLinkage(self.symbol())) {
            LLVMInternalLinkage | LLVMPrivateLinkage => Linkage::Internal,
            LLVMWeakAnyLinkage | LLVMLinkOnceAnyLinkage | LLVMCommonLinkage | LLVMExternalWeakLinkage => {
                Linkage::Interposable
            }
            LLVMAppendingLinkage => Linkage::Appending,
            _ => Linkage::External,
        }
    }

    pub fn make_internal(self) {
        self.relink(LLVMLinkage::LLVMInternalLinkage);
    }

    pub fn make_external(self) {
        self.relink(LLVMLinkage::LLVMExternalLinkage);
    }

    fn relink(self, linkage: LLVMLinkage) {
        ffi!(LLVMSetVisibility(self.symbol(), LLVMVisibility::LLVMDefaultVisibility));
        ffi!(LLVMSetDLLStorageClass(self.raw(), inkwell::llvm_sys::LLVMDLLStorageClass::LLVMDefaultStorageClass));
        ffi!(LLVMSetLinkage(self.raw(), linkage));
        if self.is_global_object() {
            self.leave_comdat();
        }
    }

    pub fn leave_comdat(self) {
        assert!(self.is_global_object());
        ffi!(LLVMSetComdat(self.raw(), std::ptr::null_mut()));
    }

    fn is_global_object(self) -> bool {
        !ffi!(LLVMIsAGlobalObject(self.raw())).is_null()
    }

    pub fn section(self) -> String {
        let section = ffi!(LLVMGetSection(self.symbol()));
        // SAFETY: a section name that is not null ends in a zero byte, and it is copied at once.
        let name = (!section.is_null()).then(|| unsafe { CStr::from_ptr(section) }.to_string_lossy().into_owned());
        name.unwrap_or_default()
    }

    pub fn clear_section(self) {
        assert!(self.is_global_object());
        ffi!(LLVMSetSection(self.raw(), c"".as_ptr()));
    }

    /// A metadata node attached to a function or a global variable.
    pub fn symbol_metadata(self, kind: &str) -> Option<Self> {
        assert!(self.is_global_object());
        Self::maybe(ffi!(xe_global_metadata(self.raw(), c_string(kind).as_ptr())))
    }

    /// Attaches a node of constants and metadata, as [`metadata_operands`](Self::metadata_operands) gives them.
    pub fn set_symbol_metadata(self, kind: &str, operands: &[Option<Self>]) {
        assert!(self.is_global_object());
        let as_metadata = |operand: Self| ffi!(LLVMValueAsMetadata(operand.raw()));
        let mut raw: Vec<_> =
            operands.iter().map(|operand| operand.map_or(std::ptr::null_mut(), as_metadata)).collect();
        let node = ffi!(LLVMMDNodeInContext2(self.ty().context().raw(), raw.as_mut_ptr(), raw.len()));
        ffi!(LLVMGlobalSetMetadata(self.raw(), self.metadata_kind(kind), node));
    }

    pub fn drop_symbol_metadata(self, kind: &str) {
        assert!(self.is_global_object());
        ffi!(LLVMGlobalEraseMetadata(self.raw(), self.metadata_kind(kind)));
    }

    pub fn copy_symbol_metadata(self, from: Self) {
        assert!(self.is_global_object() && from.is_global_object());
        ffi!(xe_copy_global_metadata(self.raw(), from.raw()));
    }

    /// The file and line where a function or a global variable is declared, from debug info.
    pub fn declared_at(self) -> Option<(String, u32)> {
        self.is_global_object().then_some(())?;
        let mut length = 0;
        let file = ffi!(LLVMGetDebugLocFilename(self.raw(), &mut length));
        (length > 0).then(|| (super::copy_text(file, length as usize), ffi!(LLVMGetDebugLocLine(self.raw()))))
    }

    /// Frees a function, global variable or alias that nothing uses.
    #[track_caller]
    pub fn erase_symbol(self) {
        self.drop_dead_constant_users();
        assert!(!self.is_used(), "`{}` is still in use", self.name());
        ffi!(xe_erase_symbol(self.symbol()));
    }
}

impl<'ir> Global<'ir> {
    pub fn space(self) -> Space {
        self.ty().space().expect("a global is a pointer")
    }

    pub fn initializer(self) -> Option<Value<'ir>> {
        Value::maybe(ffi!(LLVMGetInitializer(self.raw())))
    }

    pub fn set_initializer(self, value: Value<'ir>) {
        assert!(value.is_constant() && value.ty() == self.value_type());
        ffi!(LLVMSetInitializer(self.raw(), value.raw()));
    }

    pub fn is_read_only(self) -> bool {
        ffi!(LLVMIsGlobalConstant(self.raw())) != 0
    }

    pub fn set_read_only(self, read_only: bool) {
        ffi!(LLVMSetGlobalConstant(self.raw(), read_only.into()));
    }

    /// Whether something outside the module may write it before any code runs.
    pub fn is_externally_initialized(self) -> bool {
        ffi!(LLVMIsExternallyInitialized(self.raw())) != 0
    }

    pub fn is_thread_local(self) -> bool {
        ffi!(LLVMIsThreadLocal(self.raw())) != 0
    }

    /// The alignment that is given, or else the one that the data layout prefers.
    pub fn effective_alignment(self) -> u64 {
        match self.alignment() {
            0 if self.value_type().is_sized() => self.module().preferred_alignment(self.value_type()),
            given => given.max(1),
        }
    }

    /// A new variable that takes over this one's name and properties, but not its uses or its initialiser.
    pub fn successor(self, ty: Type<'ir>, space: Space) -> Self {
        let new = Value::new(ffi!(xe_global_like(self.raw(), ty.raw(), space.0))).aligned(self.effective_alignment());
        new.take_name(*self);
        Self(new)
    }
}

impl<'ir> Deref for Global<'ir> {
    type Target = Value<'ir>;

    fn deref(&self) -> &Value<'ir> {
        &self.0
    }
}
