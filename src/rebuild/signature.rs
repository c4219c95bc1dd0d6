//! Changing how functions are called.

use crate::{
    ir::{Builder, CallingConvention, Function, Module, Slot, Space, Value},
    target::mangling::COPY_SEPARATOR,
};

/// For the attributes of a signature whose first `count` parameters stay where they were.
pub fn same_positions(count: usize) -> Vec<Option<usize>> {
    (0..count).map(Some).collect()
}

/// Builds a call of `callee` that takes over the convention, attributes and metadata of `old`.
/// Argument `i` gets the attributes of the old argument `origins[i]`. The caller replaces and erases `old`.
pub fn call_in_place_of<'ir>(
    builder: &Builder<'ir>,
    old: Value<'ir>,
    callee: Function<'ir>,
    arguments: &[Value<'ir>],
    origins: &[Option<usize>],
) -> Value<'ir> {
    let call = builder.call(callee, arguments);
    call.copy_attributes(old, origins);
    if call.ty() == old.ty() {
        call.copy_flags_and_metadata(old);
    }
    call
}

/// The successor of `old`, with one more pointer parameter.
pub fn with_pointer_parameter<'ir>(old: Function<'ir>, space: Space, name: &str) -> Function<'ir> {
    let (signature, count) = (old.signature(), old.parameters().len());
    let types = [signature.parameters(), vec![signature.context().pointer(space)]].concat();
    let origins = [same_positions(count), vec![None]].concat();
    let new = old.successor(signature.result().function_with(&types, signature.is_variadic()), &origins);
    old.parameters().into_iter().zip(new.parameters()).for_each(|(old, new)| old.replace_uses_with(new));
    new.parameter(count).named(name);
    new
}

/// Replaces a kernel that nothing calls with one that has a last pointer parameter, which `mark` is put on.
pub fn add_kernel_parameter<'ir>(old: Function<'ir>, space: Space, name: &str, mark: &str) -> Function<'ir> {
    let new = with_pointer_parameter(old, space, name);
    new.set_string_attribute(Slot::Parameter(old.parameters().len()), mark, "");
    // These lists have an entry for each parameter.
    for list in ["addr_space", "access_qual", "type", "base_type", "type_qual", "name"] {
        new.drop_symbol_metadata(&format!("kernel_arg_{list}"));
    }
    old.replace_uses_with(*new);
    old.erase_symbol();
    new
}

/// Splits each kernel that is also called, or whose address is taken, into an internal function with its body
/// and a kernel that only calls that. What a pass adds to a kernel's entry then runs once per launch.
pub fn wrap_called_kernels<'ir>(module: Module<'ir>, needs_wrapper: impl Fn(Function<'ir>) -> bool) {
    for body in module.kernels() {
        // `llvm.used` and the like name a kernel without ever calling it.
        let is_called = !body.calls().is_empty() || body.other_users().into_iter().any(is_more_than_listed);
        if is_called && needs_wrapper(body) {
            wrap_kernel(body);
        }
    }
}

fn is_more_than_listed(user: Value<'_>) -> bool {
    let mut pending = vec![user];
    while let Some(user) = pending.pop() {
        if user.is_compound_constant() {
            pending.extend(user.uses().into_iter().map(|slot| slot.user));
        } else if !user.is_global_symbol() || !user.name().starts_with("llvm.") {
            return true;
        }
    }
    false
}

fn wrap_kernel(kernel: Function<'_>) {
    let origins = same_positions(kernel.parameters().len());
    let body = kernel.sibling(kernel.signature(), &origins);
    body.named(&format!("{}{COPY_SEPARATOR}body", kernel.name()));
    body.set_convention(CallingConvention::SPIR_FUNC);
    body.make_internal();
    body.take_body(kernel);
    // The kernel keeps what describes its launch; the debug info belongs to the instructions.
    kernel.copy_symbol_metadata(*body);
    kernel.drop_symbol_metadata("dbg");
    for kind in ["reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size"] {
        body.drop_symbol_metadata(kind);
    }
    for (old, new) in kernel.parameters().into_iter().zip(body.parameters()) {
        old.replace_uses_with(new.named(&old.name()));
    }

    // Metadata such as IGC's table of kernels goes on naming the kernel, so only real uses move.
    for call in kernel.calls() {
        call.set_convention(CallingConvention::SPIR_FUNC);
    }
    kernel.replace_operand_uses_with(*body);

    let builder = Builder::at_end(kernel.append_block("entry"));
    let call = builder.call(body, &kernel.parameters());
    call.copy_attributes(*body, &origins);
    builder.ret((!call.ty().is_void()).then_some(call));
}
