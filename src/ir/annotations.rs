//! What an instruction says besides its operands: flags, metadata and its source line.

use std::ptr::null_mut;

use inkwell::llvm_sys::core::*;

use super::{Context, Value, shim::*};

/// The promises and permissions of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags(u32);

// The shim numbers the bits alike.
impl Flags {
    pub const NO_UNSIGNED_WRAP: Self = Self(1 << 0);
    pub const NO_SIGNED_WRAP: Self = Self(1 << 1);
    pub const NO_NANS: Self = Self(1 << 2);
    pub const NO_INFINITIES: Self = Self(1 << 3);
    pub const NO_SIGNED_ZEROS: Self = Self(1 << 4);
    pub const ALLOW_RECIPROCAL: Self = Self(1 << 5);
    pub const ALLOW_CONTRACTION: Self = Self(1 << 6);
    /// All of the fast-math flags.
    pub const FAST: Self = Self(1 << 7);
    pub const ALLOW_REASSOCIATION: Self = Self(1 << 8);
    pub const ALLOW_APPROXIMATION: Self = Self(1 << 9);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it has all of these.
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }
}

/// A position in the source that costs no allocation to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLine<'ir> {
    pub file: &'ir [u8],
    pub line: u32,
    pub column: u32,
}

impl<'ir> Value<'ir> {
    pub fn flags(self) -> Flags {
        Flags(ffi!(xe_flags(self.raw())))
    }

    pub fn forbid_reassociation(self) {
        assert!(self.is_instruction() && self.flags().has(Flags::ALLOW_REASSOCIATION));
        ffi!(xe_forbid_reassociation(self.raw()));
    }

    /// The innermost position of an instruction, unless it has none or is on line 0.
    pub fn source_line(self) -> Option<SourceLine<'ir>> {
        let line =
            self.has_debug_location().then(|| ffi!(LLVMGetDebugLocLine(self.raw()))).filter(|&line| line != 0)?;
        let mut length = 0;
        let name = ffi!(LLVMGetDebugLocFilename(self.raw(), &mut length));
        // SAFETY: LLVM gave this pointer with this length, and keeps a metadata string as long as its context.
        let file = (length > 0).then(|| unsafe { std::slice::from_raw_parts(name.cast(), length as usize) })?;
        Some(SourceLine { file, line, column: ffi!(LLVMGetDebugLocColumn(self.raw())) })
    }

    /// The metadata node of this kind on an instruction, a function or a global variable.
    pub fn attachment(self, kind: &str) -> Option<Self> {
        if !self.is_instruction() {
            return self.symbol_metadata(kind);
        }
        (ffi!(LLVMHasMetadata(self.raw())) != 0).then_some(())?;
        Self::maybe(ffi!(LLVMGetMetadata(self.raw(), self.metadata_kind(kind))))
    }

    /// The operands of that node, less any null one.
    pub fn attachment_list(self, kind: &str) -> Vec<Self> {
        self.attachment(kind).map_or(Vec::new(), |node| node.metadata_operands().into_iter().flatten().collect())
    }

    /// Attaches a node of constants and metadata. An empty list removes the attachment.
    pub fn set_attachment_list(self, kind: &str, operands: &[Self]) {
        match (self.is_instruction(), operands) {
            (true, []) => self.drop_metadata(kind),
            (false, []) => self.drop_symbol_metadata(kind),
            (true, _) => {
                let node = self.ty().context().metadata_node(operands);
                ffi!(LLVMSetMetadata(self.raw(), self.metadata_kind(kind), node.raw()));
            }
            (false, _) => self.set_symbol_metadata(kind, &Vec::from_iter(operands.iter().copied().map(Some))),
        }
    }
}

impl<'ir> Context<'ir> {
    /// A node of constants and metadata.
    pub fn metadata_node(self, operands: &[Value<'ir>]) -> Value<'ir> {
        let mut raw: Vec<_> = operands.iter().map(|operand| ffi!(LLVMValueAsMetadata(operand.raw()))).collect();
        let list = if raw.is_empty() { null_mut() } else { raw.as_mut_ptr() };
        Value::new(ffi!(LLVMMetadataAsValue(self.raw(), LLVMMDNodeInContext2(self.raw(), list, raw.len()))))
    }
}
