//! Where the parts of a value argument lie, and the note that keeps this when `xe-kernel-abi` changes its type.

use serde::Serialize;

use crate::ir::{Function, Module, Slot, Type, TypeKind, Value};

/// No device takes an argument near this size. Listing the fields of a larger one could take any amount of time.
const LARGEST_LISTED: u64 = 64 << 10;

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

/// A scalar or vector inside a value, or an array of them.
#[derive(Clone, Copy)]
pub struct Leaf<'ir> {
    pub offset: u64,
    pub ty: Type<'ir>,
    pub count: u64,
}

/// The leaves of a sized type, by offset. Members of no size have none, and neither has a huge type.
pub fn leaves<'ir>(module: Module<'ir>, whole: Type<'ir>) -> Vec<Leaf<'ir>> {
    let mut leaves = Vec::new();
    let mut pending = vec![(0, whole)];
    while let Some((offset, ty)) = pending.pop() {
        if !(1..=LARGEST_LISTED).contains(&module.size_of(ty)) {
            continue;
        }
        match ty.kind() {
            TypeKind::Array(count) if !ty.element().is_aggregate() => {
                leaves.push(Leaf { offset, ty: ty.element(), count });
            }
            TypeKind::Array(_) | TypeKind::Struct => {
                let members = (0..ty.member_count()).rev();
                pending.extend(members.map(|index| (offset + module.member_offset(ty, index), ty.member(index))));
            }
            _ => leaves.push(Leaf { offset, ty, count: 1 }),
        }
    }
    leaves
}

/// What the host must know of a value besides its size.
pub struct HostLayout {
    pub align: u64,
    pub fields: Vec<Field>,
}

impl HostLayout {
    pub fn of<'ir>(module: Module<'ir>, ty: Type<'ir>, align: u64) -> Self {
        let field = |Leaf { offset, ty, count }| Field { offset, size: module.size_of(ty), count, ty: ty.to_string() };
        Self { align, fields: leaves(module, ty).into_iter().map(field).collect() }
    }

    /// Notes the layout of `ty` on the kernel, as metadata: the alignment, then the offset, the size, the count and a
    /// value of the type of each field.
    pub fn record<'ir>(kernel: Function<'ir>, index: usize, ty: Type<'ir>, align: u64) {
        let (module, number) = (kernel.module(), |value: u64| ty.context().int(64).constant(value));
        let field =
            |Leaf { offset, ty, count }| [number(offset), number(module.size_of(ty)), number(count), ty.poison()];
        let operands = [number(align)].into_iter().chain(leaves(module, ty).into_iter().flat_map(field));
        kernel.set_symbol_metadata(&metadata_name(index), &operands.map(Some).collect::<Vec<_>>());
    }

    pub fn recorded(kernel: Function<'_>, index: usize) -> Option<Self> {
        let Some(node) = kernel.symbol_metadata(&metadata_name(index)) else {
            return Self::recorded_as_text(kernel, index);
        };
        let operands: Vec<_> = node.metadata_operands().into_iter().collect::<Option<_>>()?;
        let (align, fields) = operands.split_first()?;
        let field = |[offset, size, count, sample]: &[Value<'_>; 4]| {
            let (offset, size, count) = (offset.as_unsigned()?, size.as_unsigned()?, count.as_unsigned()?);
            Some(Field { offset, size, count, ty: sample.ty().to_string() })
        };
        Some(Self {
            align: align.as_unsigned()?,
            fields: fields.as_chunks().0.iter().map(field).collect::<Option<_>>()?,
        })
    }

    /// The first release wrote the same as an attribute: `"xelower-argument-1"="8;0 4 1 i32;8 8 1 i64"`.
    fn recorded_as_text(kernel: Function<'_>, index: usize) -> Option<Self> {
        let text = kernel.string_attribute(Slot::Function, &format!("xelower-argument-{index}"))?;
        let mut parts = text.split(';');
        let field = |part: &str| {
            let mut words = part.splitn(4, ' ');
            let mut number = || words.next()?.parse().ok();
            Some(Field { offset: number()?, size: number()?, count: number()?, ty: words.next()?.to_owned() })
        };
        Some(Self { align: parts.next()?.parse().ok()?, fields: parts.map(field).collect::<Option<_>>()? })
    }
}

fn metadata_name(index: usize) -> String {
    format!("xelower.argument.{index}")
}
