//! Rules for a kernel as a whole: its parameters, and the device's limits.

use super::{Finding, error};
use crate::{
    analysis::{
        kernel_arguments::{KernelArgument, Passing, classify},
        local_memory::LocalMemory,
    },
    dialect::machine::is_igc_dump,
    ir::{Function, TypeKind},
    options::Options,
    target::mangling::demangle,
};

/// How many of the largest local variables a message names.
const VARIABLES_NAMED: usize = 3;

pub fn check<'ir>(kernel: Function<'ir>, local_memory: &LocalMemory<'ir>, options: &Options) -> Vec<Finding> {
    let arguments = classify(kernel);
    // IGC's own dumps have hidden parameters, which follow other rules.
    let visible = if is_igc_dump(kernel.module()) { &[] } else { &arguments[..] };
    (visible.iter().filter_map(check_parameter))
        .chain(check_argument_bytes(kernel, &arguments, options))
        .chain(check_local_bytes(kernel, local_memory, options))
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
