//! Which types can describe memory in SPIR-V. It has no offsets: the driver lays a type out by OpenCL's rules,
//! whatever the module's data layout says.

use crate::{
    ir::{Map, Module, Type, TypeKind},
    target::legal::{is_boolean, is_number},
};

/// The most members that a SPIR-V struct may have.
pub const MOST_FIELDS: u64 = 16383;

pub struct Layouts<'ir> {
    pub module: Module<'ir>,
    fp64: bool,
    alignments: Map<Type<'ir>, Option<u64>>,
    with_pointers: Map<Type<'ir>, bool>,
}

impl<'ir> Layouts<'ir> {
    pub fn new(module: Module<'ir>, fp64: bool) -> Self {
        Self { module, fp64, alignments: Map::default(), with_pointers: Map::default() }
    }

    /// Whether the type has a size, but SPIR-V lacks it or would lay it out differently.
    pub fn must_change(&mut self, ty: Type<'ir>) -> bool {
        self.device_alignment(ty).is_none() && ty.is_sized() && !has_no_fixed_bytes(ty)
    }

    /// Whether the type is plain memory with a pointer somewhere in it.
    pub fn is_memory_with_pointers(&mut self, ty: Type<'ir>) -> bool {
        self.holds_pointer(ty) && !has_no_fixed_bytes(ty)
    }

    fn holds_pointer(&mut self, ty: Type<'ir>) -> bool {
        if let Some(&known) = self.with_pointers.get(&ty) {
            return known;
        }
        let holds = ty.is_pointer() || ty.parts().into_iter().any(|part| self.holds_pointer(part));
        self.with_pointers.insert(ty, holds);
        holds
    }

    /// The alignment that the driver gives a type on whose size and offsets it agrees with the module.
    fn device_alignment(&mut self, ty: Type<'ir>) -> Option<u64> {
        if let Some(&known) = self.alignments.get(&ty) {
            return known;
        }
        let alignment = self.compute_alignment(ty);
        self.alignments.insert(ty, alignment);
        alignment
    }

    fn compute_alignment(&mut self, ty: Type<'ir>) -> Option<u64> {
        let module = self.module;
        match ty.kind() {
            _ if !ty.is_sized() => None,
            TypeKind::Pointer(_) | TypeKind::TargetExtension => Some(module.size_of(ty)),
            TypeKind::Array(1..) => self.device_alignment(ty.element()),
            TypeKind::Struct if (1..=MOST_FIELDS).contains(&ty.member_count()) => {
                let (mut end, mut widest) = (0u64, 1);
                for (field, index) in ty.parts().into_iter().zip(0..) {
                    let natural = self.device_alignment(field)?;
                    let alignment = if ty.is_packed() { 1 } else { natural };
                    let start = end.next_multiple_of(alignment);
                    (start == module.member_offset(ty, index)).then_some(())?;
                    (end, widest) = (start + module.size_of(field), widest.max(alignment));
                }
                (end.next_multiple_of(widest) == module.size_of(ty)).then_some(widest)
            }
            _ if !is_number(ty) || is_boolean(ty) || (ty.scalar().kind() == TypeKind::Double && !self.fp64) => None,
            _ => Some(module.store_size_of(ty).next_power_of_two()).filter(|&size| size == module.size_of(ty)),
        }
    }

    /// An array of integers with the size of `ty`, or with one byte if that is zero.
    pub fn words(&self, ty: Type<'ir>, alignment: u64) -> Type<'ir> {
        let size = self.module.size_of(ty).max(1);
        let word = 1 << (alignment.min(8) | size).trailing_zeros();
        ty.context().int(8 * word as u32).array(size / word)
    }
}

/// Whether the type holds an image or a scalable vector.
fn has_no_fixed_bytes(ty: Type<'_>) -> bool {
    matches!(ty.kind(), TypeKind::TargetExtension | TypeKind::Other) || ty.parts().into_iter().any(has_no_fixed_bytes)
}
