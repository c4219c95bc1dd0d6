//! Rules for a kernel as a whole: its parameters, and the device's limits.

use super::{Finding, error};
use crate::{
    analysis::{kernel_signature::can_pass_directly, local_memory::LocalMemory},
    ir::{Function, Slot, TypeKind},
    mangling::demangle,
    options::Options,
    rebuild::flat_pointers::is_igc_dump,
    report::describe_arguments,
    space::Space,
};

/// How many of the largest local variables a message names.
const VARIABLES_NAMED: usize = 3;

pub fn check<'ir>(kernel: Function<'ir>, local_memory: &LocalMemory<'ir>, options: &Options) -> Vec<Finding> {
    // IGC's own dumps have hidden parameters, which follow other rules.
    let visible = if is_igc_dump(kernel.module()) { 0 } else { kernel.parameters().len() };
    let parameters = (0..visible).filter_map(|index| check_parameter(kernel, index));
    parameters
        .chain(check_argument_bytes(kernel, options))
        .chain(check_local_bytes(kernel, local_memory, options))
        .collect()
}

fn check_parameter(kernel: Function<'_>, index: usize) -> Option<Finding> {
    const REWRITE: &str = "run `xe-kernel-abi` first, or the whole pipeline";
    let ty = kernel.parameter(index).ty();
    let (what, help) = match (kernel.type_attribute(Slot::Parameter(index), "byval"), ty.kind()) {
        (Some(copied), TypeKind::Pointer(Space::PRIVATE)) if copied.kind() == TypeKind::Struct => return None,
        (Some(copied), _) => (format!("`{ty} byval({copied})`"), REWRITE),
        (None, kind) if can_pass_directly(ty) || kind == TypeKind::Int(1) => return None,
        (None, TypeKind::Pointer(space @ (Space::PRIVATE | Space::GENERIC))) => (format!("a {space} pointer"), REWRITE),
        (None, TypeKind::Pointer(_)) => (format!("`{ty}`"), "point to global (1), constant (2) or local (3) memory"),
        (None, _) => (format!("`{ty}`"), REWRITE),
    };
    error(format!("parameter {index} is {what}, which a kernel cannot take"), help)
}

/// IGC adds up the sizes with no padding between arguments, and counts 8 bytes for a pointer or handle.
fn check_argument_bytes(kernel: Function<'_>, options: &Options) -> Option<Finding> {
    let limit = options.capabilities().argument_bytes;
    let bytes = describe_arguments(kernel).iter().fold(0, |sum: u64, argument| sum.saturating_add(argument.size));
    (bytes > limit).then_some(())?;
    let (name, device) = (demangle(&kernel.name()), options.target_name());
    error(
        format!("the arguments of kernel `{name}` take {bytes} bytes, and the limit on {device} is {limit}"),
        "put the large ones in a buffer, and pass a pointer to it",
    )
}

fn check_local_bytes<'ir>(kernel: Function<'ir>, memory: &LocalMemory<'ir>, options: &Options) -> Option<Finding> {
    let (bytes, limit) = (memory.bytes(kernel), options.capabilities().local_bytes);
    (bytes > limit).then_some(())?;
    let sized = memory.variables(kernel).into_iter().map(|it| (kernel.module().size_of(it.value_type()), it.name()));
    let mut variables: Vec<_> = sized.collect();
    variables.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
    variables.truncate(VARIABLES_NAMED);
    let largest: Vec<_> = variables.iter().map(|(size, name)| format!("`{}` ({size} bytes)", demangle(name))).collect();
    let (name, device) = (demangle(&kernel.name()), options.target_name());
    error(
        format!("kernel `{name}` needs {bytes} bytes of local memory, and the limit on {device} is {limit}"),
        format!("shrink its local variables, or move some to global memory; the largest: {}", largest.join(", ")),
    )
}
