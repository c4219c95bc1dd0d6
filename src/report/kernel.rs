//! How each kernel is launched: its arguments, its local memory and its work-group size.

use serde::Serialize;

use crate::{
    analysis::{
        host_layout::{Field, HostLayout},
        kernel_arguments::{self, HANDLE_BYTES, KernelArgument, Passing},
        local_memory::LocalMemory,
    },
    ir::{Function, Module},
};

/// One entry point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Kernel {
    /// The name to create it by.
    pub name: String,
    /// Its arguments, in order.
    pub args: Vec<Argument>,
    /// The bytes of the local variables that it reaches. [`ArgumentKind::Local`] arguments add to that.
    pub local_bytes: u64,
    /// The work-group size that it must be launched with, if it names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work_group_size: Option<[u64; 3]>,
    /// The sub-group size that it is compiled for, if it names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sub_group_size: Option<u64>,
}

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Argument {
    /// The parameter's name, if the front end kept it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What the host passes.
    pub kind: ArgumentKind,
    /// The bytes to pass for a value, padding included; for the other kinds, the size of the pointer or handle.
    pub size: u64,
    /// The alignment of a value, or of the pointer or handle.
    pub align: u64,
    /// The parts of a value, by offset. Nested structs are flattened, and a scalar is its own only field.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Field>,
    /// Whether this is the buffer that [`Options::panic_status`](crate::Options::panic_status) adds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub panic_status: bool,
}

/// What the host passes for an [`Argument`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ArgumentKind {
    /// A buffer in global or constant memory.
    Buffer,
    /// A number of bytes of local memory.
    Local,
    /// Bytes that are copied.
    Value,
    /// An image.
    Image,
    /// A sampler.
    Sampler,
}

/// Describes the kernels of any valid module.
pub(crate) fn describe_kernels(module: Module<'_>) -> Vec<Kernel> {
    let local_memory = LocalMemory::of(module);
    let describe = |kernel| Kernel {
        args: kernel_arguments::classify(kernel).into_iter().map(describe_argument).collect(),
        name: kernel.name(),
        local_bytes: local_memory.bytes(kernel),
        work_group_size: numbers(kernel, "reqd_work_group_size")
            .map(|sizes| std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1))),
        sub_group_size: numbers(kernel, "intel_reqd_sub_group_size").and_then(|sizes| sizes.first().copied()),
    };
    module.kernels().into_iter().map(describe).collect()
}

fn describe_argument(argument: KernelArgument<'_>) -> Argument {
    let kind = match argument.passing {
        Passing::Buffer | Passing::Unplaced(_) | Passing::Stray => ArgumentKind::Buffer,
        Passing::Local => ArgumentKind::Local,
        Passing::Image => ArgumentKind::Image,
        Passing::Sampler => ArgumentKind::Sampler,
        Passing::Number | Passing::Opaque | Passing::Copy { .. } | Passing::Other => ArgumentKind::Value,
    };
    let HostLayout { align, fields } =
        argument.host_layout().unwrap_or(HostLayout { align: HANDLE_BYTES, fields: Vec::new() });
    Argument {
        kind,
        size: argument.size(),
        align,
        fields,
        panic_status: argument.is_panic_status(),
        name: argument.name,
    }
}

fn numbers(kernel: Function<'_>, kind: &str) -> Option<Vec<u64>> {
    kernel.symbol_metadata(kind)?.metadata_operands().into_iter().map(|operand| operand?.as_unsigned()).collect()
}
