//! Attributes of functions and call sites, by the names that text IR gives them.

use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, core::*, prelude::*};

use super::{Type, Value, copy_text, shim::*};

/// What an attribute is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Function,
    Return,
    Parameter(usize),
}

impl Slot {
    fn raw(self) -> u32 {
        match self {
            Self::Function => LLVMAttributeFunctionIndex,
            Self::Return => LLVMAttributeReturnIndex,
            Self::Parameter(index) => index as u32 + 1,
        }
    }
}

/// LLVM's number for an attribute. `None` for a name that this version lacks, or that is a string attribute's.
fn enum_kind(name: &str) -> Option<u32> {
    Some(ffi!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()))).filter(|&kind| kind != 0)
}

impl<'ir> Value<'ir> {
    /// Tells the two holders of attributes apart: a call site, and a function.
    #[track_caller]
    pub(super) fn is_attributed_call(self) -> bool {
        assert!(self.is_call_site() || self.as_function().is_some());
        self.is_call_site()
    }

    fn attribute(self, slot: Slot, name: &str) -> Option<LLVMAttributeRef> {
        let (holder, slot, key, length) = (self.raw(), slot.raw(), name.as_ptr().cast(), name.len() as u32);
        let attribute = match (enum_kind(name), self.is_attributed_call()) {
            (Some(kind), true) => ffi!(LLVMGetCallSiteEnumAttribute(holder, slot, kind)),
            (Some(kind), false) => ffi!(LLVMGetEnumAttributeAtIndex(holder, slot, kind)),
            (None, true) => ffi!(LLVMGetCallSiteStringAttribute(holder, slot, key, length)),
            (None, false) => ffi!(LLVMGetStringAttributeAtIndex(holder, slot, key, length)),
        };
        (!attribute.is_null()).then_some(attribute)
    }

    /// Looks at this function or call site alone; a call does not inherit from its callee here.
    pub fn has_attribute(self, slot: Slot, name: &str) -> bool {
        self.attribute(slot, name).is_some()
    }

    /// The number in an attribute such as `align`.
    pub fn int_attribute(self, slot: Slot, name: &str) -> Option<u64> {
        let attribute = self.attribute(slot, name).filter(|&found| ffi!(LLVMIsEnumAttribute(found)) != 0)?;
        Some(ffi!(LLVMGetEnumAttributeValue(attribute)))
    }

    /// The type in an attribute such as `byval`.
    pub fn type_attribute(self, slot: Slot, name: &str) -> Option<Type<'ir>> {
        let attribute = self.attribute(slot, name).filter(|&found| ffi!(LLVMIsTypeAttribute(found)) != 0)?;
        Type::maybe(ffi!(LLVMGetTypeAttributeValue(attribute)))
    }

    pub fn string_attribute(self, slot: Slot, name: &str) -> Option<String> {
        let attribute = self.attribute(slot, name).filter(|&found| ffi!(LLVMIsStringAttribute(found)) != 0)?;
        let mut length = 0;
        let text = ffi!(LLVMGetStringAttributeValue(attribute, &mut length));
        Some(copy_text(text, length as usize))
    }

    fn attach(self, slot: Slot, attribute: LLVMAttributeRef) {
        match self.is_attributed_call() {
            true => ffi!(LLVMAddCallSiteAttribute(self.raw(), slot.raw(), attribute)),
            false => ffi!(LLVMAddAttributeAtIndex(self.raw(), slot.raw(), attribute)),
        }
    }

    /// Adds one of LLVM's attributes that has no value.
    pub fn add_attribute(self, slot: Slot, name: &str) {
        self.set_int_attribute(slot, name, 0);
    }

    pub fn set_int_attribute(self, slot: Slot, name: &str, value: u64) {
        let kind = enum_kind(name).expect("an attribute that LLVM knows");
        self.attach(slot, ffi!(LLVMCreateEnumAttribute(self.ty().context().raw(), kind, value)));
    }

    pub fn set_type_attribute(self, slot: Slot, name: &str, ty: Type<'ir>) {
        let kind = enum_kind(name).expect("an attribute that LLVM knows");
        self.attach(slot, ffi!(LLVMCreateTypeAttribute(ty.context().raw(), kind, ty.raw())));
    }

    pub fn set_string_attribute(self, slot: Slot, name: &str, value: &str) {
        let (key, text) = (name.as_ptr().cast(), value.as_ptr().cast());
        let context = self.ty().context().raw();
        self.attach(slot, ffi!(LLVMCreateStringAttribute(context, key, name.len() as u32, text, value.len() as u32)));
    }

    /// Removes each of `names` that is there.
    pub fn remove_attributes(self, slot: Slot, names: &[&str]) {
        for name in names {
            let (holder, slot, key, length) = (self.raw(), slot.raw(), name.as_ptr().cast(), name.len() as u32);
            match (enum_kind(name), self.is_attributed_call()) {
                (Some(kind), true) => ffi!(LLVMRemoveCallSiteEnumAttribute(holder, slot, kind)),
                (Some(kind), false) => ffi!(LLVMRemoveEnumAttributeAtIndex(holder, slot, kind)),
                (None, true) => ffi!(LLVMRemoveCallSiteStringAttribute(holder, slot, key, length)),
                (None, false) => ffi!(LLVMRemoveStringAttributeAtIndex(holder, slot, key, length)),
            }
        }
    }

    /// Replaces all attributes with those of `from`, less any that do not fit this one's types.
    /// Parameter `i` gets those of parameter `origins[i]`.
    pub fn copy_attributes(self, from: Self, origins: &[Option<usize>]) {
        from.is_attributed_call();
        assert_eq!(origins.len(), self.attributed_parameters());
        let origins: Vec<_> = origins.iter().map(|origin| origin.map_or(-1, |index| index as i32)).collect();
        ffi!(xe_copy_attributes(self.raw(), from.raw(), origins.as_ptr(), origins.len()));
    }

    /// Drops the attributes that no longer fit, after a call's types were changed in place.
    pub fn refit_attributes(self) {
        self.copy_attributes(self, &(0..self.attributed_parameters()).map(Some).collect::<Vec<_>>());
    }

    /// How many parameters a function has, or how many arguments a call site.
    pub fn attributed_parameters(self) -> usize {
        if self.is_attributed_call() { self.argument_count() } else { ffi!(LLVMCountParams(self.raw())) as usize }
    }
}
