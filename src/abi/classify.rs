//! The rules. Nothing is split, flattened or packed into integers: one source argument is one IR parameter.

use super::{Kind, Type};
use crate::ir::Space;

/// The two things about a language that the convention depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abi {
    /// The address space of a pointer with no qualifier.
    pub default_address_space: u32,
    /// Whether a kernel takes every aggregate `byval`, even one that is not trivial to copy.
    pub copy_kernel_aggregates: bool,
}

/// How one value is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// As a value of its own type.
    Direct,
    /// As `Direct`, and marked `signext` or `zeroext`. The type is not widened.
    Extend {
        /// Whether it is `signext`.
        signed: bool,
    },
    /// In memory. For a result, the caller passes the address as a first, `sret` parameter.
    Indirect {
        /// The space of that address.
        address_space: u32,
        /// The alignment of the memory.
        align: u64,
        /// Whether the callee gets a copy of its own. False for every result.
        byval: bool,
    },
    /// Not at all, as it is `void`.
    Ignore,
}

/// An argument or a result, with how it is passed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Classified {
    /// The type in the source.
    pub source: Type,
    /// The type that travels: `source`, a global pointer in its place, or a transparent union's first field.
    pub passed: Type,
    /// How that travels.
    pub class: Class,
}

/// How a function's arguments and result are passed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    is_kernel: bool,
    result: Classified,
    arguments: Vec<Classified>,
}

impl Signature {
    /// Whether the convention is `spir_kernel`, and not `spir_func`.
    pub fn is_kernel(&self) -> bool {
        self.is_kernel
    }

    /// The result.
    pub fn result(&self) -> &Classified {
        &self.result
    }

    /// The arguments, in source order.
    pub fn arguments(&self) -> &[Classified] {
        &self.arguments
    }
}

impl Abi {
    /// HIP and other single-source languages, in which a plain pointer is generic.
    pub const HIP: Self = Self::new(Space::GENERIC.0, true);
    /// OpenCL C and plain C, in which a plain pointer is in space 0.
    pub const OPENCL: Self = Self::new(Space::PRIVATE.0, false);

    /// The convention for a language with these settings.
    pub const fn new(default_address_space: u32, copy_kernel_aggregates: bool) -> Self {
        Self { default_address_space, copy_kernel_aggregates }
    }

    /// Classifies a function that device code calls.
    pub fn function(self, result: Type, arguments: impl IntoIterator<Item = Type>) -> Signature {
        let arguments = arguments.into_iter().map(argument).collect();
        Signature { is_kernel: false, result: self.result(result), arguments }
    }

    /// Classifies a function that the host launches.
    pub fn kernel(self, result: Type, arguments: impl IntoIterator<Item = Type>) -> Signature {
        let arguments = arguments.into_iter().map(|ty| self.kernel_argument(ty)).collect();
        Signature { is_kernel: true, result: self.result(result), arguments }
    }

    fn result(self, ty: Type) -> Classified {
        // An object that cannot be copied is built where it will live, which may be in any memory.
        let space = if is_pinned(&ty) { Space(self.default_address_space) } else { Space::PRIVATE };
        let class = in_registers(&ty).unwrap_or(in_memory(&ty, space, false));
        Classified { passed: ty.clone(), source: ty, class }
    }

    fn kernel_argument(self, ty: Type) -> Classified {
        let value = match ty.kind() {
            Kind::Atomic(value) if value.size() == ty.size() => value,
            _ => &ty,
        };
        if *value.kind() == (Kind::Pointer { address_space: self.default_address_space }) {
            let passed = Type::pointer(Space::GLOBAL.0).with_layout(value.size(), value.align());
            return Classified { source: ty, passed, class: Class::Direct };
        }
        if self.copy_kernel_aggregates && ty.is_aggregate() {
            return Classified { class: in_memory(&ty, Space::PRIVATE, true), passed: ty.clone(), source: ty };
        }
        argument(ty)
    }
}

fn argument(source: Type) -> Classified {
    let passed = match source.kind() {
        Kind::Record(record) if record.transparent_union => record.fields.first().map_or(&source, |first| &first.ty),
        _ => &source,
    };
    let class = in_registers(passed).unwrap_or(in_memory(passed, Space::PRIVATE, !is_pinned(passed)));
    Classified { passed: passed.clone(), source, class }
}

/// The class of a type that does not travel in memory.
fn in_registers(ty: &Type) -> Option<Class> {
    match *ty.kind() {
        Kind::Void => Some(Class::Ignore),
        Kind::Integer { bits: ..32, signed } => Some(Class::Extend { signed }),
        // The target has no 128-bit integer.
        Kind::Integer { bits: 65.., .. } => None,
        _ => (!ty.is_aggregate()).then_some(Class::Direct),
    }
}

fn in_memory(ty: &Type, space: Space, byval: bool) -> Class {
    Class::Indirect { address_space: space.0, align: ty.align(), byval }
}

/// Whether an object of this type must stay at its address.
fn is_pinned(ty: &Type) -> bool {
    matches!(ty.kind(), Kind::Record(record) if !record.can_pass_in_registers)
}
