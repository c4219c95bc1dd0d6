//! How each argument of a kernel travels from the host. `xe-kernel-abi`, `xe-check` and the report all read this one
//! classification.

use super::host_layout::HostLayout;
use crate::{
    ir::{Function, Slot, Space, Type, TypeKind, Value},
    target::legal,
};

/// Marks the parameter that is the buffer of `--panic-status`.
pub const STATUS_ATTRIBUTE: &str = "xelower-panic-status";
/// Marks the parameter that stands for the kernel's `extern __shared__` arrays.
pub const DYNAMIC_SHARED_ATTRIBUTE: &str = "xelower-dynamic-shared";
/// The size of a `cl_mem` or `cl_sampler`, which is also what one takes of a device's argument space.
pub const HANDLE_BYTES: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing<'ir> {
    /// A pointer into global or constant memory, or a pipe.
    Buffer,
    /// A pointer into local memory, which the host gives a size for.
    Local,
    Image,
    Sampler,
    /// A number or a vector that SPIR-V has.
    Number,
    /// Another of SPIR-V's opaque types, such as a queue.
    Opaque,
    /// A value behind a pointer: `byval`, or AMDGPU's `byref`. SPIR-V has only a private `byval` struct.
    Copy {
        ty: Type<'ir>,
        align: u64,
        is_private_byval: bool,
    },
    /// A pointer that does not say which memory it names, and has to become a global one.
    Unplaced(Space),
    /// A pointer into a space that the device does not have.
    Stray,
    /// Any other value. It needs a carrier.
    Other,
}

pub struct KernelArgument<'ir> {
    pub index: usize,
    pub parameter: Value<'ir>,
    pub passing: Passing<'ir>,
    /// The name in the source, if the front end kept it.
    pub name: Option<String>,
}

pub fn classify(kernel: Function<'_>) -> Vec<KernelArgument<'_>> {
    let [names, types, base_types] =
        ["kernel_arg_name", "kernel_arg_type", "kernel_arg_base_type"].map(|kind| metadata_list(kernel, kind));
    let argument = |index: usize| {
        let text = |list: &[Option<Value<'_>>]| list.get(index).copied().flatten()?.metadata_string();
        let (parameter, source_type) = (kernel.parameter(index), text(&base_types).or(text(&types)));
        let passing = copy(kernel, index).unwrap_or_else(|| direct(parameter.ty(), &source_type.unwrap_or_default()));
        let name = text(&names).or(Some(parameter.name())).filter(|name| !name.is_empty());
        KernelArgument { index, parameter, passing, name }
    };
    (0..kernel.parameters().len()).map(argument).collect()
}

fn copy(kernel: Function<'_>, index: usize) -> Option<Passing<'_>> {
    let (slot, pointer) = (Slot::Parameter(index), kernel.parameter(index).ty());
    let ty = ["byval", "byref"].iter().find_map(|name| kernel.type_attribute(slot, name))?;
    let natural = if ty.is_sized() { kernel.module().alignment_of(ty) } else { 1 };
    let is_private_byval = kernel.has_attribute(slot, "byval") && pointer.space() == Some(Space::PRIVATE);
    Some(Passing::Copy { ty, align: kernel.int_attribute(slot, "align").unwrap_or(natural), is_private_byval })
}

/// IGC's dumps, and clang before 17, write images and samplers as pointers. Only the source type tells them apart.
fn direct<'ir>(ty: Type<'ir>, source_type: &str) -> Passing<'ir> {
    match ty.kind() {
        TypeKind::Pointer(space @ (Space::PRIVATE | Space::GENERIC)) => Passing::Unplaced(space),
        _ if source_type == "sampler_t" => Passing::Sampler,
        TypeKind::Pointer(_) if is_image_name(source_type) => Passing::Image,
        TypeKind::Pointer(Space::GLOBAL | Space::CONSTANT) => Passing::Buffer,
        TypeKind::Pointer(Space::LOCAL) => Passing::Local,
        TypeKind::Pointer(_) => Passing::Stray,
        TypeKind::TargetExtension => match ty.to_string().split('"').nth(1) {
            Some("spirv.Image" | "spirv.SignedImage" | "spirv.SampledImage") => Passing::Image,
            Some("spirv.Sampler") => Passing::Sampler,
            Some("spirv.Pipe") => Passing::Buffer,
            _ => Passing::Opaque,
        },
        _ if is_plain_number(ty) => Passing::Number,
        _ => Passing::Other,
    }
}

impl<'ir> KernelArgument<'ir> {
    /// The type and the alignment of the bytes that the host passes, unless it passes a handle or a size.
    fn value(&self) -> Option<(Type<'ir>, u64)> {
        let own = self.parameter.ty();
        match self.passing {
            Passing::Copy { ty, align, .. } => ty.is_sized().then_some((ty, align)),
            Passing::Number | Passing::Opaque | Passing::Other => {
                own.is_sized().then(|| (own, self.parameter.module().alignment_of(own)))
            }
            _ => None,
        }
    }

    /// The bytes that it takes of the device's argument space.
    pub fn size(&self) -> u64 {
        self.value().map_or(HANDLE_BYTES, |(ty, _)| self.parameter.module().size_of(ty))
    }

    /// A value as the host sees it, which is as it was before any carrier took its place.
    pub fn host_layout(&self) -> Option<HostLayout> {
        let ((ty, align), kernel) = (self.value()?, self.parameter.function());
        Some(HostLayout::recorded(kernel, self.index).unwrap_or_else(|| HostLayout::of(kernel.module(), ty, align)))
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.parameter.function().has_attribute(Slot::Parameter(self.index), name)
    }
}

/// Whether a kernel takes a pointer into space 0 that is no copy. On the device that would be private memory.
pub fn has_flat_parameter(kernel: Function<'_>) -> bool {
    let is_flat = |it: &KernelArgument<'_>| {
        it.parameter.ty().space() == Some(Space::PRIVATE) && !matches!(it.passing, Passing::Copy { .. })
    };
    classify(kernel).iter().any(is_flat)
}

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

fn is_image_name(source_type: &str) -> bool {
    ["image1d_", "image2d_", "image3d_"].iter().any(|start| source_type.starts_with(start))
        && source_type.ends_with("_t")
}

fn metadata_list<'ir>(kernel: Function<'ir>, kind: &str) -> Vec<Option<Value<'ir>>> {
    kernel.symbol_metadata(kind).map(Value::metadata_operands).unwrap_or_default()
}
