//! Types. Integers have no sign in a kernel's SPIR-V, as in LLVM.

use rspirv::spirv::{Capability, Decoration, Dim, Op, StorageClass};

use super::{Id, LEGALISE, Result, Writer, refuse};
use crate::{
    ir::{Space, Type, TypeKind},
    target::legal::{self, is_boolean},
};

/// SPIR-V's limit on the fields of a struct.
const MOST_FIELDS: u64 = 16383;

/// What the writer has to know about one of its types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Bool,
    Int(u32),
    Float(u32),
    Vector { element: Id, lanes: u32 },
    Pointer { space: Space, pointee: Id },
    Aggregate { first: Id },
    Image(Image),
    Matrix { component: Id },
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub dim: Dim,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
}

pub fn storage_class(space: Space) -> Result<StorageClass> {
    Ok(match space {
        Space::PRIVATE => StorageClass::Function,
        Space::GLOBAL => StorageClass::CrossWorkgroup,
        Space::CONSTANT => StorageClass::UniformConstant,
        Space::LOCAL => StorageClass::Workgroup,
        Space::GENERIC => StorageClass::Generic,
        Space(other) => {
            let remedy = "use 0 (private), 1 (global), 2 (constant), 3 (local) or 4 (generic)";
            return refuse(format!("the device has no address space {other}"), remedy);
        }
    })
}

impl<'ir> Writer<'ir> {
    /// The one type with this opcode and these operands. SPIR-V forbids a second.
    pub(super) fn intern_type(
        &mut self,
        op: impl Into<u32>,
        operands: &[u32],
        shape: Shape,
        needs: &[Capability],
    ) -> Id {
        let op = op.into();
        let (id, is_new) = self.binary.intern(&[&[op], operands]);
        if is_new {
            self.binary.globals.push(op, &[&[id], operands]);
            self.shapes.insert(id, shape);
            needs.iter().for_each(|&capability| self.binary.declare(capability));
        }
        id
    }

    pub(super) fn shape(&self, ty: Id) -> Shape {
        self.shapes[&ty]
    }

    pub(super) fn void(&mut self) -> Id {
        self.intern_type(Op::TypeVoid, &[], Shape::Other, &[])
    }

    pub(super) fn bool(&mut self) -> Id {
        self.intern_type(Op::TypeBool, &[], Shape::Bool, &[])
    }

    pub(super) fn int(&mut self, bits: u32) -> Id {
        let needs: &[_] = match bits {
            8 => &[Capability::Int8],
            16 => &[Capability::Int16],
            64 => &[Capability::Int64],
            _ => &[],
        };
        self.intern_type(Op::TypeInt, &[bits, 0], Shape::Int(bits), needs)
    }

    pub(super) fn float(&mut self, bits: u32) -> Id {
        let needs: &[_] = match bits {
            16 => &[Capability::Float16Buffer],
            64 => &[Capability::Float64],
            _ => &[],
        };
        self.intern_type(Op::TypeFloat, &[bits], Shape::Float(bits), needs)
    }

    /// A vector, or for one lane the element itself.
    pub(super) fn vector(&mut self, element: Id, lanes: u32) -> Id {
        if lanes == 1 {
            return element;
        }
        let needs: &[_] = if lanes > 4 { &[Capability::Vector16] } else { &[] };
        self.intern_type(Op::TypeVector, &[element, lanes], Shape::Vector { element, lanes }, needs)
    }

    pub(super) fn lanes(&self, ty: Id) -> u32 {
        if let Shape::Vector { lanes, .. } = self.shape(ty) { lanes } else { 1 }
    }

    /// The element of a vector; any other type itself.
    pub(super) fn scalar(&self, ty: Id) -> Id {
        if let Shape::Vector { element, .. } = self.shape(ty) { element } else { ty }
    }

    /// Truth values, in as many lanes as `ty` has.
    pub(super) fn bools_like(&mut self, ty: Id) -> Id {
        let bool = self.bool();
        self.vector(bool, self.lanes(ty))
    }

    pub(super) fn pointer(&mut self, space: Space, pointee: Id) -> Result<Id> {
        let needs: &[_] = if space == Space::GENERIC { &[Capability::GenericPointer] } else { &[] };
        let operands = [storage_class(space)? as u32, pointee];
        Ok(self.intern_type(Op::TypePointer, &operands, Shape::Pointer { space, pointee }, needs))
    }

    /// The type of a value.
    pub(super) fn ty(&mut self, ty: Type<'ir>) -> Result<Id> {
        if let Some(&known) = self.types.get(&ty) {
            return Ok(known);
        }
        // A kernel that only points to `half` runs on a device that cannot compute in it.
        if ty.scalar().kind() == TypeKind::Half {
            self.binary.declare(Capability::Float16);
        }
        let id = self.convert_type(ty)?;
        self.types.insert(ty, id);
        Ok(id)
    }

    /// The type of what a pointer points to.
    pub(super) fn pointee(&mut self, ty: Type<'ir>) -> Result<Id> {
        match ty.kind() {
            TypeKind::Half => Ok(self.float(16)),
            _ if is_boolean(ty) => refuse(format!("SPIR-V cannot keep `{ty}` in memory"), LEGALISE),
            _ => self.ty(ty),
        }
    }

    fn convert_type(&mut self, ty: Type<'ir>) -> Result<Id> {
        if let Some(obstacle) = legal::outer_obstacle(ty) {
            return Err(obstacle);
        }
        Ok(match ty.kind() {
            TypeKind::Void => self.void(),
            TypeKind::Int(1) => self.bool(),
            TypeKind::Int(bits) => self.int(bits),
            TypeKind::Half | TypeKind::Float | TypeKind::Double => self.float(ty.float_bits().expect("a float")),
            TypeKind::Pointer(space) => {
                let byte = self.int(8);
                self.pointer(space, byte)?
            }
            TypeKind::Vector(lanes) => {
                let element = self.ty(ty.element())?;
                self.vector(element, lanes)
            }
            TypeKind::Array(length) => {
                let first = self.ty(ty.element())?;
                let length = self.number(if length >> 31 == 0 { 32 } else { 64 }, length).id;
                self.intern_type(Op::TypeArray, &[first, length], Shape::Aggregate { first }, &[])
            }
            TypeKind::Struct if ty.is_sized() && ty.member_count() <= MOST_FIELDS => self.structure(ty)?,
            TypeKind::TargetExtension => self.extension_type(ty)?,
            _ => return refuse(format!("SPIR-V has no type `{:.200}`", ty.to_string()), "use plain data in its place"),
        })
    }

    /// Structs may be alike and still differ, so each of LLVM's gets its own.
    fn structure(&mut self, ty: Type<'ir>) -> Result<Id> {
        let fields = ty.parts().into_iter().map(|field| self.ty(field)).collect::<Result<Vec<_>>>()?;
        let id = self.binary.fresh_id();
        self.binary.globals.push(Op::TypeStruct, &[&[id], &fields]);
        self.shapes.insert(id, fields.first().map_or(Shape::Other, |&first| Shape::Aggregate { first }));
        if ty.is_packed() {
            self.binary.decorate(id, Decoration::CPacked, &[]);
        }
        Ok(id)
    }
}
