//! What every value has: a type, a name, operands and uses.

use std::fmt;

use inkwell::llvm_sys::{LLVMOpcode, core::*, prelude::*};

use super::{Function, Module, Opcode, Type, copy_text, shim::*, take_message};

handle! {
    /// An instruction, argument, constant, global or piece of metadata.
    Value(LLVMValueRef)
}

/// One operand slot of a user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use<'ir> {
    pub user: Value<'ir>,
    pub index: usize,
}

/// Defines methods that test a value's class.
macro_rules! class_tests {
    ($($name:ident = $test:ident),* $(,)?) => {
        $(pub fn $name(self) -> bool { !ffi!($test(self.raw())).is_null() })*
    };
}

impl<'ir> Value<'ir> {
    class_tests! {
        is_instruction = LLVMIsAInstruction,
        is_argument = LLVMIsAArgument,
        is_constant = LLVMIsAConstant,
        is_constant_expression = LLVMIsAConstantExpr,
        is_global_symbol = LLVMIsAGlobalValue,
        is_undefined = LLVMIsAUndefValue,
        is_inline_asm = LLVMIsAInlineAsm,
    }

    /// The C API takes lists as mutable pointers, but only reads them.
    pub(super) fn raw_list(values: &[Self]) -> *mut LLVMValueRef {
        values.as_ptr().cast_mut().cast()
    }

    pub fn ty(self) -> Type<'ir> {
        Type::new(ffi!(LLVMTypeOf(self.0)))
    }

    /// Changes the type of an instruction in place. The module is invalid until operands and users agree.
    pub fn set_type(self, ty: Type<'ir>) {
        assert!(self.is_instruction());
        ffi!(xe_set_type(self.0, ty.raw()));
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let text = ffi!(LLVMGetValueName2(self.0, &mut length));
        copy_text(text, length)
    }

    /// Names the value, unless it is of a kind that has no name. LLVM adds a suffix to a name in use.
    pub fn named(self, name: &str) -> Self {
        if self.can_be_named() {
            ffi!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
        }
        self
    }

    pub fn take_name(self, from: Self) {
        if self.can_be_named() {
            ffi!(xe_take_name(self.0, from.0));
        }
    }

    fn can_be_named(self) -> bool {
        !self.ty().is_void() && (!self.is_constant() || self.is_global_symbol())
    }

    /// The opcode of an instruction or a constant expression.
    #[inline]
    pub fn opcode(self) -> Option<Opcode> {
        let mut raw = LLVMOpcode::LLVMRet;
        ffi!(xe_opcode(self.0, &mut raw)).then(|| Opcode::new(raw))
    }

    #[inline]
    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    /// The number of operands; a call's last one is its callee. Only users have any.
    pub fn operand_count(self) -> usize {
        ffi!(xe_operand_count(self.0)) as usize
    }

    #[track_caller]
    pub fn operand(self, index: usize) -> Self {
        Self::new(ffi!(xe_operand(self.0, index)))
    }

    pub fn operands(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    pub fn set_operand(self, index: usize, value: Self) {
        assert!(self.is_instruction() && index < self.operand_count());
        ffi!(LLVMSetOperand(self.0, index as u32, value.0));
    }

    /// A snapshot of the uses. Ask this only of instructions, arguments, globals and constant expressions:
    /// plain constants are shared by all modules of a context.
    pub fn uses(self) -> Vec<Use<'ir>> {
        let mut uses = Vec::new();
        let mut next = ffi!(LLVMGetFirstUse(self.0));
        while !next.is_null() {
            let user = Self::new(ffi!(LLVMGetUser(next)));
            uses.push(Use { user, index: ffi!(xe_operand_number(next)) as usize });
            next = ffi!(LLVMGetNextUse(next));
        }
        // LLVM lists the newest use first.
        uses.reverse();
        uses
    }

    pub fn is_used(self) -> bool {
        !ffi!(LLVMGetFirstUse(self.0)).is_null()
    }

    /// Whether there are exactly `count` uses. It looks at no more than one past that.
    pub fn has_uses(self, count: usize) -> bool {
        let next = |&usage: &LLVMUseRef| (!usage.is_null()).then(|| ffi!(LLVMGetNextUse(usage)));
        let uses = std::iter::successors(Some(ffi!(LLVMGetFirstUse(self.0))), next);
        uses.take_while(|usage| !usage.is_null()).take(count + 1).count() == count
    }

    pub fn replace_uses_with(self, new: Self) {
        assert_eq!(self.ty(), new.ty());
        if self != new {
            ffi!(LLVMReplaceAllUsesWith(self.0, new.0));
        }
    }

    /// As [`replace_uses_with`](Self::replace_uses_with), but metadata goes on naming this value.
    pub fn replace_operand_uses_with(self, new: Self) {
        assert!(self.ty() == new.ty() && self != new);
        ffi!(xe_replace_operand_uses(self.0, new.0));
    }

    /// The function that holds an argument or an inserted instruction.
    pub fn enclosing_function(self) -> Option<Function<'ir>> {
        if self.is_argument() {
            Self::new(ffi!(LLVMGetParamParent(self.0))).as_function()
        } else {
            self.parent().and_then(|block| block.parent())
        }
    }

    /// Looks through bitcasts, address-space casts and all-zero GEPs.
    pub fn without_pointer_casts(self) -> Self {
        Self::new(ffi!(xe_strip_pointer_casts(self.0)))
    }

    /// The alignment that LLVM can prove for a pointer.
    pub fn known_alignment(self, module: Module<'ir>) -> u64 {
        assert!(self.ty().is_pointer());
        ffi!(xe_known_alignment(self.0, module.raw()))
    }

    /// The least and greatest value that LLVM can prove for an integer, read as signed.
    pub fn signed_range(self) -> (i64, i64) {
        assert!(self.ty().scalar().int_bits().is_some());
        let (mut least, mut most) = (0, 0);
        ffi!(xe_signed_range(self.0, &mut least, &mut most));
        (least, most)
    }

    /// Whether LLVM can prove that an integer is neither negative nor as large as `bound`.
    pub fn is_below(self, bound: u64) -> bool {
        let (least, most) = self.signed_range();
        least >= 0 && (most as u64) < bound
    }

    pub fn inline_asm_text(self) -> Option<String> {
        self.is_inline_asm().then(|| take_message(ffi!(xe_inline_asm_text(self.0))))
    }

    pub fn inline_asm_constraints(self) -> Option<String> {
        self.is_inline_asm().then(|| take_message(ffi!(xe_inline_asm_constraints(self.0))))
    }

    /// Whether this is inline assembly in Intel's syntax, and not AT&T's.
    pub fn is_intel_asm(self) -> bool {
        self.is_inline_asm() && ffi!(xe_is_intel_asm(self.0))
    }

    /// The operands of a metadata node, with `None` for a null one. Other values have none.
    pub fn metadata_operands(self) -> Vec<Option<Self>> {
        if ffi!(LLVMIsAMDNode(self.0)).is_null() {
            return Vec::new();
        }
        let mut raw = vec![std::ptr::null_mut(); ffi!(LLVMGetMDNodeNumOperands(self.0)) as usize];
        ffi!(LLVMGetMDNodeOperands(self.0, raw.as_mut_ptr()));
        raw.into_iter().map(Self::maybe).collect()
    }

    pub fn metadata_string(self) -> Option<String> {
        let mut length = 0;
        let text = ffi!(LLVMGetMDString(self.0, &mut length));
        (!text.is_null()).then(|| copy_text(text, length as usize))
    }
}

impl<'ir> super::Context<'ir> {
    pub fn metadata_string(self, text: &str) -> Value<'ir> {
        let string = ffi!(LLVMMDStringInContext2(self.raw(), text.as_ptr().cast(), text.len()));
        Value::new(ffi!(LLVMMetadataAsValue(self.raw(), string)))
    }
}

/// The value as LLVM prints it. This takes time in proportion to the module.
impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(take_message(ffi!(LLVMPrintValueToString(self.0))).trim())
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
