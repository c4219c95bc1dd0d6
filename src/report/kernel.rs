//! How each kernel is launched: its arguments, its local memory and its work-group size.

use serde::Serialize;

use super::layout::HostLayout;
use crate::{
    analysis::local_memory::LocalMemory,
    ir::{Function, Module, Slot, Type, TypeKind, Value},
    space::Space,
};

/// The size of a `cl_mem` or `cl_sampler`, which is also what one takes of a device's argument space.
const HANDLE_BYTES: u64 = 8;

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

/// A scalar or vector inside a value argument, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Field {
    /// In bytes from the start of the argument.
    pub offset: u64,
    /// The bytes from one element to the next.
    pub size: u64,
    /// The number of elements; 1 unless the field is an array.
    pub count: u64,
    /// The type of an element in the input, as text IR spells it.
    #[serde(rename = "type")]
    pub ty: String,
}

/// Describes the kernels of any valid module.
pub(crate) fn describe_kernels(module: Module<'_>) -> Vec<Kernel> {
    let local_memory = LocalMemory::of(module);
    let describe = |kernel| Kernel {
        args: describe_arguments(kernel),
        name: kernel.name(),
        local_bytes: local_memory.bytes(kernel),
        work_group_size: numbers(kernel, "reqd_work_group_size")
            .map(|sizes| std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1))),
        sub_group_size: numbers(kernel, "intel_reqd_sub_group_size").and_then(|sizes| sizes.first().copied()),
    };
    module.kernels().into_iter().map(describe).collect()
}

pub(crate) fn describe_arguments(kernel: Function<'_>) -> Vec<Argument> {
    let module = kernel.module();
    let [names, types, base_types] =
        ["kernel_arg_name", "kernel_arg_type", "kernel_arg_base_type"].map(|kind| metadata_list(kernel, kind));
    let describe = |(index, parameter): (usize, Value<'_>)| {
        let text = |list: &[Option<Value<'_>>]| list.get(index).copied().flatten()?.metadata_string();
        let slot = Slot::Parameter(index);
        let byval = kernel.type_attribute(slot, "byval");
        let source_type = text(&base_types).or(text(&types)).unwrap_or_default();
        let kind = if byval.is_some() { ArgumentKind::Value } else { kind_of(parameter.ty(), &source_type) };
        let value =
            byval.or(kernel.parameter(index).ty().into()).filter(|ty| kind == ArgumentKind::Value && ty.is_sized());
        let layout = value.map(|ty| {
            let align = kernel.int_attribute(slot, "align").filter(|_| byval.is_some());
            HostLayout::recorded(kernel, index)
                .unwrap_or_else(|| HostLayout::of(module, ty, align.unwrap_or(module.alignment_of(ty))))
        });
        let HostLayout { align, fields } = layout.unwrap_or(HostLayout { align: HANDLE_BYTES, fields: Vec::new() });
        Argument {
            name: text(&names).or(Some(parameter.name())).filter(|name| !name.is_empty()),
            kind,
            size: value.map_or(HANDLE_BYTES, |ty| module.size_of(ty)),
            align,
            fields,
            panic_status: kernel.has_attribute(slot, "xelower-panic-status"),
        }
    };
    kernel.parameters().into_iter().enumerate().map(describe).collect()
}

/// IGC's dumps, and clang before 17, write images and samplers as pointers. Only the source type tells them apart.
fn kind_of(ty: Type<'_>, source_type: &str) -> ArgumentKind {
    match ty.kind() {
        _ if source_type == "sampler_t" => ArgumentKind::Sampler,
        TypeKind::Pointer(_) if is_image_name(source_type) => ArgumentKind::Image,
        TypeKind::Pointer(Space::LOCAL) => ArgumentKind::Local,
        TypeKind::Pointer(_) => ArgumentKind::Buffer,
        TypeKind::TargetExtension => match ty.to_string().split('"').nth(1) {
            Some("spirv.Image" | "spirv.SignedImage" | "spirv.SampledImage") => ArgumentKind::Image,
            Some("spirv.Sampler") => ArgumentKind::Sampler,
            Some("spirv.Pipe") => ArgumentKind::Buffer,
            _ => ArgumentKind::Value,
        },
        _ => ArgumentKind::Value,
    }
}

fn is_image_name(source_type: &str) -> bool {
    ["image1d_", "image2d_", "image3d_"].iter().any(|start| source_type.starts_with(start))
        && source_type.ends_with("_t")
}

fn metadata_list<'ir>(kernel: Function<'ir>, kind: &str) -> Vec<Option<Value<'ir>>> {
    kernel.symbol_metadata(kind).map(Value::metadata_operands).unwrap_or_default()
}

fn numbers(kernel: Function<'_>, kind: &str) -> Option<Vec<u64>> {
    kernel.symbol_metadata(kind)?.metadata_operands().into_iter().map(|operand| operand?.as_unsigned()).collect()
}
