//! How each kernel is launched: its arguments, its local memory and its work-group size.

use serde::Serialize;

use crate::{
    analysis::{
        host_layout::{Field, HostLayout},
        kernel_arguments::{self, DYNAMIC_SHARED_ATTRIBUTE, HANDLE_BYTES, KernelArgument, Passing, STATUS_ATTRIBUTE},
        launch,
        local_memory::LocalMemory,
    },
    ir::Module,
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
    /// The most work-items that a group may have, if it has launch bounds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_work_group_size: Option<u64>,
    /// The sub-group size that it is compiled for, if it names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sub_group_size: Option<u64>,
    /// In a GPU binary: the work-items that IGC gave each hardware thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub simd: Option<u64>,
    /// In a GPU binary: the private memory of one hardware thread, that is, of `simd` work-items.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private_bytes: Option<u64>,
    /// In a GPU binary: the memory that one hardware thread has for registers that do not fit. The older format
    /// of binaries may not tell it from `private_bytes`, and it is then `None`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spill_bytes: Option<u64>,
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
    /// Whether this is the memory of the kernel's `extern __shared__` arrays, whose size CUDA gives with the launch.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dynamic_shared: bool,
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
        work_group_size: launch::work_group_size(kernel),
        max_work_group_size: launch::max_work_group_size(kernel),
        sub_group_size: launch::sub_group_size(kernel),
        simd: None,
        private_bytes: None,
        spill_bytes: None,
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
        panic_status: argument.has_attribute(STATUS_ATTRIBUTE),
        dynamic_shared: argument.has_attribute(DYNAMIC_SHARED_ATTRIBUTE),
        name: argument.name,
    }
}
