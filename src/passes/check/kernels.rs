//! Rules for a kernel as a whole: its parameters, and the device's limits.

use super::{Finding, error, warning};
use crate::{
    analysis::{
        kernel_arguments::{KernelArgument, Passing, classify},
        launch,
        local_memory::LocalMemory,
    },
    dialect::machine::is_igc_dump,
    ir::{Function, TypeKind},
    options::Options,
    report::private_memory_warning,
    target::mangling::demangle,
};

/// How many of the largest local variables a message names.
const VARIABLES_NAMED: usize = 3;

pub fn check<'ir>(
    kernel: Function<'ir>,
    local_memory: &LocalMemory<'ir>,
    largest_slot: u64,
    options: &Options,
) -> Vec<Finding> {
    let arguments = classify(kernel);
    // IGC's own dumps have hidden parameters, which follow other rules.
    let visible = if is_igc_dump(kernel.module()) { &[] } else { &arguments[..] };
    (visible.iter().filter_map(check_parameter))
        .chain(check_argument_bytes(kernel, &arguments, options))
        .chain(check_local_bytes(kernel, local_memory, options))
        .chain(check_work_group_size(kernel, options))
        .chain(check_sub_group_size(kernel, options))
        .chain(check_private_bytes(kernel, largest_slot, options))
        .collect()
}

fn check_parameter(argument: &KernelArgument<'_>) -> Option<Finding> {
    const REWRITE: &str = "run `xe-kernel-abi` first, or the whole pipeline";
    let ty = argument.parameter.ty();
    let (what, help) = match argument.passing {
        Passing::Copy { ty: copied, is_private_byval: true, .. } if copied.kind() == TypeKind::Struct => return None,
        Passing::Copy { ty: copied, .. } => (format!("`{ty} byval({copied})`"), REWRITE),
        Passing::Unplaced(space) => (format!("a {space} pointer"), REWRITE),
        Passing::Stray => (format!("`{ty}`"), "point to global (1), constant (2) or local (3) memory"),
        Passing::Other if ty.int_bits() != Some(1) => (format!("`{ty}`"), REWRITE),
        _ => return None,
    };
    error(format!("parameter {} is {what}, which a kernel cannot take", argument.index), help)
}

/// IGC adds up the sizes with no padding between arguments, and counts 8 bytes for a pointer or handle.
fn check_argument_bytes(kernel: Function<'_>, arguments: &[KernelArgument<'_>], options: &Options) -> Option<Finding> {
    let limit = options.capabilities().argument_bytes;
    let bytes = arguments.iter().fold(0, |sum: u64, argument| sum.saturating_add(argument.size()));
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

fn check_work_group_size(kernel: Function<'_>, options: &Options) -> Option<Finding> {
    let (sizes @ [x, y, z], limit) = (launch::work_group_size(kernel)?, options.capabilities().work_group_size);
    (!(1..=limit).contains(&sizes.into_iter().fold(1, u64::saturating_mul))).then_some(())?;
    let (name, device) = (demangle(&kernel.name()), options.target_name());
    error(
        format!("kernel `{name}` requires a work-group size of {x} by {y} by {z}, which {device} does not have"),
        format!("require from 1 to {limit} work-items in all"),
    )
}

fn check_sub_group_size(kernel: Function<'_>, options: &Options) -> Option<Finding> {
    let sizes = options.capabilities().sub_group_sizes;
    let size = launch::sub_group_size(kernel).filter(|size| !sizes.contains(size))?;
    let (name, device) = (demangle(&kernel.name()), options.target_name());
    error(
        format!("kernel `{name}` requires a sub-group size of {size}, which {device} does not have"),
        format!("require one of {}", sizes.iter().map(u64::to_string).collect::<Vec<_>>().join(", ")),
    )
}

/// Only a GPU binary tells how much a kernel takes. This is the least that it can.
fn check_private_bytes(kernel: Function<'_>, largest_slot: u64, options: &Options) -> Option<Finding> {
    let narrowest = options.target()?.capabilities().sub_group_sizes[0];
    let bytes = largest_slot.saturating_mul(launch::sub_group_size(kernel).unwrap_or(narrowest));
    let (message, help) = private_memory_warning(&kernel.name(), "at least ", bytes)?;
    warning(message, help)
}
