//! What a kernel's signature may be. `xe-kernel-abi` rewrites to these rules, and `xe-check` holds kernels to them.

use crate::{
    ir::{Function, Slot, Type, TypeKind},
    legal,
    space::Space,
};

/// Why no rewrite can make this function a kernel, and what to do.
pub fn unlaunchable(kernel: Function<'_>) -> Option<(String, &'static str)> {
    let signature = kernel.signature();
    if !signature.result().is_void() {
        let message = format!("a kernel cannot return a value, but this one returns `{}`", signature.result());
        return Some((message, "return nothing, and store the result through a pointer parameter"));
    }
    signature.is_variadic().then(|| ("a kernel cannot be variadic".to_owned(), "give it a fixed list of parameters"))
}

/// Whether SPIR-V has this type as a number or a vector of numbers, with a size that the host knows.
pub fn is_plain_number(ty: Type<'_>) -> bool {
    legal::is_number(ty) && !legal::is_boolean(ty)
}

/// Whether a parameter of this type that is not `byval` works as it is.
pub fn can_pass_directly(ty: Type<'_>) -> bool {
    use TypeKind::*;
    is_plain_number(ty)
        || matches!(ty.kind(), TargetExtension | Pointer(Space::GLOBAL | Space::CONSTANT | Space::LOCAL))
}

/// Whether a parameter points into space 0 without being `byval`. On the device that would be private memory.
pub fn has_flat_parameter(kernel: Function<'_>) -> bool {
    kernel.parameters().into_iter().enumerate().any(|(index, parameter)| {
        parameter.ty().space() == Some(Space::PRIVATE) && !kernel.has_attribute(Slot::Parameter(index), "byval")
    })
}
