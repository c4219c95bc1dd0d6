//! Float constants, and the error that a float instruction allows.

use inkwell::llvm_sys::core::*;

use super::Value;

impl Value<'_> {
    /// The error that `!fpmath` allows, in units in the last place. It is 0 for a correctly rounded result.
    pub fn allowed_error(self) -> f64 {
        assert!(self.is_instruction());
        let node = Self::maybe(ffi!(LLVMGetMetadata(self.raw(), self.metadata_kind("fpmath"))));
        node.and_then(|node| node.metadata_operands().first().copied()??.as_float()).unwrap_or(0.0)
    }

    /// Sets `!fpmath`. Does nothing if this value was folded to a constant.
    pub fn allowing_error(self, ulps: f64) -> Self {
        if self.is_instruction() {
            let context = self.ty().context();
            let mut error = ffi!(LLVMValueAsMetadata(context.float().float_constant(ulps).raw()));
            let node = ffi!(LLVMMetadataAsValue(context.raw(), LLVMMDNodeInContext2(context.raw(), &mut error, 1)));
            ffi!(LLVMSetMetadata(self.raw(), self.metadata_kind("fpmath"), node));
        }
        self
    }

    /// The value of a scalar float constant of at most 64 bits.
    pub fn as_float(self) -> Option<f64> {
        let fits = !ffi!(LLVMIsAConstantFP(self.raw())).is_null() && self.ty().float_bits()? <= 64;
        fits.then(|| ffi!(LLVMConstRealGetDouble(self.raw(), &mut 0)))
    }
}
