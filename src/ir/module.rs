//! Modules: their symbols, their data layout, and LLVM's own tools on them.

use std::{ffi::CStr, ptr::null_mut};

use inkwell::llvm_sys::{
    analysis::{LLVMVerifierFailureAction, LLVMVerifyModule},
    core::*,
    error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage},
    prelude::*,
    target::*,
    transforms::pass_builder::*,
};

use super::{
    CallingConvention, Context, Function, Global, Slot, Space, Type, TypeKind, Value, c_string,
    shim::xe_erase_named_metadata, take_message,
};

handle! {
    /// A module that something else owns.
    Module(LLVMModuleRef)
}

impl<'ir> Module<'ir> {
    pub fn context(self) -> Context<'ir> {
        Context::new(ffi!(LLVMGetModuleContext(self.0)))
    }

    pub fn triple(self) -> String {
        // SAFETY: the module keeps its triple, which ends in a zero byte, and it is copied at once.
        unsafe { CStr::from_ptr(LLVMGetTarget(self.0)) }.to_string_lossy().into_owned()
    }

    pub fn set_triple(self, triple: &str) {
        ffi!(LLVMSetTarget(self.0, c_string(triple).as_ptr()));
    }

    pub fn data_layout(self) -> String {
        // SAFETY: as for the triple.
        unsafe { CStr::from_ptr(LLVMGetDataLayoutStr(self.0)) }.to_string_lossy().into_owned()
    }

    /// LLVM aborts on a layout that does not parse, so pass only fixed ones and those of other modules.
    pub fn set_data_layout(self, layout: &str) {
        ffi!(LLVMSetDataLayout(self.0, c_string(layout).as_ptr()));
    }

    /// Lists the symbols from `first` on, by the C API's function for the next one.
    fn symbols_from(first: LLVMValueRef, next: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> Vec<Value<'ir>> {
        std::iter::successors(Value::maybe(first), |symbol| Value::maybe(ffi!(next(symbol.raw())))).collect()
    }

    /// A snapshot of the functions, declarations included.
    pub fn functions(self) -> Vec<Function<'ir>> {
        let all = Self::symbols_from(ffi!(LLVMGetFirstFunction(self.0)), LLVMGetNextFunction);
        all.into_iter().filter_map(Value::as_function).collect()
    }

    pub fn definitions(self) -> Vec<Function<'ir>> {
        self.functions().into_iter().filter(|function| !function.is_declaration()).collect()
    }

    pub fn declarations(self) -> Vec<Function<'ir>> {
        self.functions().into_iter().filter(|function| function.is_declaration()).collect()
    }

    /// The kernels that this module defines.
    pub fn kernels(self) -> Vec<Function<'ir>> {
        self.definitions().into_iter().filter(|function| function.is_kernel()).collect()
    }

    /// Every instruction, in layout order. Each function is read when the iterator reaches it.
    pub fn instructions(self) -> impl Iterator<Item = Value<'ir>> {
        self.functions().into_iter().flat_map(Function::instructions)
    }

    pub fn instruction_count(self) -> usize {
        self.functions().into_iter().map(Function::instruction_count).sum()
    }

    pub fn globals(self) -> Vec<Global<'ir>> {
        let all = Self::symbols_from(ffi!(LLVMGetFirstGlobal(self.0)), LLVMGetNextGlobal);
        all.into_iter().filter_map(Value::as_global).collect()
    }

    pub fn aliases(self) -> Vec<Value<'ir>> {
        Self::symbols_from(ffi!(LLVMGetFirstGlobalAlias(self.0)), LLVMGetNextGlobalAlias)
    }

    /// The functions, global variables and aliases.
    pub fn symbols(self) -> Vec<Value<'ir>> {
        let functions = self.functions().into_iter().map(|function| *function);
        functions.chain(self.globals().into_iter().map(|global| *global)).chain(self.aliases()).collect()
    }

    pub fn function(self, name: &str) -> Option<Function<'ir>> {
        Value::maybe(ffi!(LLVMGetNamedFunction(self.0, c_string(name).as_ptr())))?.as_function()
    }

    pub fn global(self, name: &str) -> Option<Global<'ir>> {
        Value::maybe(ffi!(LLVMGetNamedGlobal(self.0, c_string(name).as_ptr())))?.as_global()
    }

    /// A new external function with no body. LLVM adds a suffix to a name in use.
    pub fn add_function(self, name: &str, signature: Type<'ir>) -> Function<'ir> {
        assert_eq!(signature.kind(), TypeKind::Function);
        let function = Value::new(ffi!(LLVMAddFunction(self.0, c_string(name).as_ptr(), signature.raw())));
        function.as_function().expect("a function")
    }

    /// The `spir_func` builtin of this name, declared with `attributes` if the module lacks it. A declaration
    /// that is there may have another type; calls made through `signature` are then reported by `xe-check`.
    pub fn builtin(self, name: &str, signature: Type<'ir>, attributes: &[&str]) -> Function<'ir> {
        self.function(name).unwrap_or_else(|| {
            let function = self.add_function(name, signature);
            function.set_convention(CallingConvention::SPIR_FUNC);
            ["nounwind"].iter().chain(attributes).for_each(|name| function.add_attribute(Slot::Function, name));
            function
        })
    }

    /// Declares one of LLVM's intrinsics, such as `llvm.ctlz`, for the types that its name is suffixed with.
    pub fn intrinsic(self, name: &str, overloads: &[Type<'ir>]) -> Function<'ir> {
        let id = ffi!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        assert!(id != 0, "this LLVM has no {name}");
        let function = ffi!(LLVMGetIntrinsicDeclaration(self.0, id, Type::raw_list(overloads), overloads.len()));
        Value::new(function).as_function().expect("a function")
    }

    /// A new external variable with no initialiser. LLVM adds a suffix to a name in use.
    pub fn add_global(self, name: &str, ty: Type<'ir>, space: Space) -> Global<'ir> {
        let global = ffi!(LLVMAddGlobalInAddressSpace(self.0, ty.raw(), c_string(name).as_ptr(), space.0));
        Value::new(global).as_global().expect("a global")
    }

    /// The nodes of a named metadata list, such as `!IGCMetadata`.
    pub fn named_metadata(self, name: &str) -> Vec<Value<'ir>> {
        let name = c_string(name);
        let mut raw = vec![null_mut(); ffi!(LLVMGetNamedMetadataNumOperands(self.0, name.as_ptr())) as usize];
        ffi!(LLVMGetNamedMetadataOperands(self.0, name.as_ptr(), raw.as_mut_ptr()));
        raw.into_iter().map(Value::new).collect()
    }

    /// Appends a node of constants to a named metadata list.
    pub fn add_named_metadata(self, name: &str, constants: &[Value<'ir>]) {
        assert!(constants.iter().all(|constant| constant.is_constant()));
        let context = self.context().raw();
        let mut operands: Vec<_> = constants.iter().map(|constant| ffi!(LLVMValueAsMetadata(constant.raw()))).collect();
        let node = ffi!(LLVMMDNodeInContext2(context, operands.as_mut_ptr(), operands.len()));
        ffi!(LLVMAddNamedMetadataOperand(self.0, c_string(name).as_ptr(), LLVMMetadataAsValue(context, node)));
    }

    pub fn erase_named_metadata(self, name: &str) {
        ffi!(xe_erase_named_metadata(self.0, c_string(name).as_ptr()));
    }

    // Layout

    fn layout_for(self, ty: Type<'ir>) -> LLVMTargetDataRef {
        assert!(ty.is_sized(), "`{ty}` has no size");
        ffi!(LLVMGetModuleDataLayout(self.0))
    }

    /// The bytes from one array element of this type to the next.
    pub fn size_of(self, ty: Type<'ir>) -> u64 {
        ffi!(LLVMABISizeOfType(self.layout_for(ty), ty.raw()))
    }

    /// The bytes that a store of this type may write.
    pub fn store_size_of(self, ty: Type<'ir>) -> u64 {
        ffi!(LLVMStoreSizeOfType(self.layout_for(ty), ty.raw()))
    }

    pub fn alignment_of(self, ty: Type<'ir>) -> u64 {
        ffi!(LLVMABIAlignmentOfType(self.layout_for(ty), ty.raw())).into()
    }

    pub fn preferred_alignment(self, ty: Type<'ir>) -> u64 {
        ffi!(LLVMPreferredAlignmentOfType(self.layout_for(ty), ty.raw())).into()
    }

    /// Where a struct's field, or an array's element, starts.
    pub fn member_offset(self, aggregate: Type<'ir>, index: u64) -> u64 {
        if aggregate.kind() != TypeKind::Struct {
            return index * self.size_of(aggregate.element());
        }
        assert!(index < aggregate.member_count());
        ffi!(LLVMOffsetOfElement(self.layout_for(aggregate), aggregate.raw(), index as u32))
    }

    pub fn pointer_bits(self, space: Space) -> u32 {
        8 * ffi!(LLVMPointerSizeForAS(LLVMGetModuleDataLayout(self.0), space.0))
    }

    // LLVM's tools

    /// What LLVM's verifier finds wrong.
    pub fn verify(self) -> Result<(), String> {
        let mut message = null_mut();
        let broken = ffi!(LLVMVerifyModule(self.0, LLVMVerifierFailureAction::LLVMReturnStatusAction, &mut message));
        let message = take_message(message);
        if broken == 0 { Ok(()) } else { Err(message) }
    }

    /// Runs a pipeline in `opt`'s syntax. Every handle into the module is stale afterwards.
    pub fn run_llvm_passes(self, pipeline: &str) {
        let options = ffi!(LLVMCreatePassBuilderOptions());
        let error = ffi!(LLVMRunPasses(self.0, c_string(pipeline).as_ptr(), null_mut(), options));
        ffi!(LLVMDisposePassBuilderOptions(options));
        if !error.is_null() {
            ffi!(LLVMDisposeErrorMessage(LLVMGetErrorMessage(error)));
            panic!("this LLVM does not know the pipeline `{pipeline}`");
        }
    }

    /// The module as text IR.
    pub fn to_text(self) -> String {
        take_message(ffi!(LLVMPrintModuleToString(self.0)))
    }
}
