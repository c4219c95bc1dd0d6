//! Rebuilding instructions for operands of another type.

pub(crate) mod constants;
pub(crate) mod flat_pointers;
pub(crate) mod indirect_calls;
pub(crate) mod prologue;
pub(crate) mod signature;
