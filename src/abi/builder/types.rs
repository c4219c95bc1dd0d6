//! The LLVM type of each source type, under `spirv64`'s data layout.

use inkwell::{
    AddressSpace,
    context::ContextRef,
    types::{BasicType, BasicTypeEnum},
};

use super::BuildError;
use crate::abi::types::{Field, Float, Kind, Record, Type};

/// An LLVM type, with the size and alignment that LLVM gives it.
#[derive(Clone, Copy)]
struct Lowered<'ctx> {
    ty: BasicTypeEnum<'ctx>,
    size: u64,
    align: u64,
}

impl Type {
    /// The LLVM type of a value. It differs from [`memory_type`](Self::memory_type) only for matrices, and for
    /// integers that do not fill their bytes, such as `bool`.
    ///
    /// # Errors
    /// LLVM has no such type: `void`, an integer of no bits, a vector of aggregates.
    pub fn value_type<'ctx>(&self, context: ContextRef<'ctx>) -> Result<BasicTypeEnum<'ctx>, BuildError> {
        match *self.kind() {
            Kind::Integer { bits, .. } => integer(context, bits.into()),
            Kind::Vector { ref element, lanes } => Self::vector(element.clone(), lanes).memory_type(context),
            _ => self.memory_type(context),
        }
    }

    /// The LLVM type of an object in memory. It has this type's size, and a struct has each field at its offset.
    /// Padding may add members, so reach a field by its offset in bytes.
    ///
    /// # Errors
    /// As for [`value_type`](Self::value_type); or the fields overlap, or do not fit the size.
    pub fn memory_type<'ctx>(&self, context: ContextRef<'ctx>) -> Result<BasicTypeEnum<'ctx>, BuildError> {
        Ok(lower(context, self)?.ty)
    }
}

pub fn address_space(number: u32) -> Result<AddressSpace, BuildError> {
    number.try_into().map_err(|()| BuildError::new(format!("LLVM has no address space {number}")))
}

fn integer(context: ContextRef<'_>, bits: u64) -> Result<BasicTypeEnum<'_>, BuildError> {
    let width = u32::try_from(bits).ok().and_then(std::num::NonZeroU32::new);
    let ty = width.and_then(|width| context.custom_width_int_type(width).ok());
    ty.map(Into::into).ok_or_else(|| BuildError::new(format!("LLVM has no integer of {bits} bits")))
}

fn lower<'ctx>(context: ContextRef<'ctx>, source: &Type) -> Result<Lowered<'ctx>, BuildError> {
    let laid_out_as = |ty, natural: Type| Lowered { ty, size: natural.size(), align: natural.align() };
    let pair = |part: Lowered<'ctx>| structure(context, &[(0, part), (part.size, part)], source.size());
    let lowered = match *source.kind() {
        Kind::Void => return Err(BuildError::new("only a result can be void")),
        Kind::Integer { bits, .. } => laid_out_as(integer(context, 8 * Type::signed(bits).size())?, Type::signed(bits)),
        Kind::Float(format) => laid_out_as(float(context, format), Type::float(format)),
        Kind::Pointer { address_space: space } => {
            laid_out_as(context.ptr_type(address_space(space)?).into(), Type::pointer(space))
        }
        Kind::Vector { ref element, lanes } => {
            let ty = match lower(context, element)?.ty {
                BasicTypeEnum::IntType(element) if lanes > 0 => element.vec_type(lanes),
                BasicTypeEnum::FloatType(element) if lanes > 0 => element.vec_type(lanes),
                BasicTypeEnum::PointerType(element) if lanes > 0 => element.vec_type(lanes),
                _ => return Err(BuildError::new("a vector needs at least one lane, of a scalar type")),
            };
            let vector = laid_out_as(ty.into(), Type::vector(element.clone(), lanes));
            // A matrix is a vector as a value, but has no room for a vector's padding.
            if vector.size > source.size() { array(lower(context, element)?, lanes.into())? } else { vector }
        }
        Kind::Array { ref element, length } => array(lower(context, element)?, length)?,
        Kind::Complex(ref part) => pair(lower(context, part)?)?,
        Kind::MemberPointer { to_function: true } => pair(lower(context, &Type::signed(64))?)?,
        Kind::MemberPointer { to_function: false } => lower(context, &Type::signed(64))?,
        Kind::Record(ref fields) => record(context, fields, source.size())?,
        Kind::Atomic(ref value) => lower(context, value)?,
    };
    if lowered.size == source.size() { Ok(lowered) } else { structure(context, &[(0, lowered)], source.size()) }
}

fn float(context: ContextRef<'_>, format: Float) -> BasicTypeEnum<'_> {
    match format {
        Float::Half => context.f16_type().into(),
        Float::BFloat => context.bf16_type().into(),
        Float::Single => context.f32_type().into(),
        Float::Double => context.f64_type().into(),
    }
}

fn array(element: Lowered<'_>, length: u64) -> Result<Lowered<'_>, BuildError> {
    let count = length.try_into().map_err(|_| BuildError::new(format!("an array of {length} elements is too long")))?;
    Ok(Lowered { ty: element.ty.array_type(count).into(), size: element.size.saturating_mul(length), ..element })
}

fn record<'ctx>(context: ContextRef<'ctx>, record: &Record, size: u64) -> Result<Lowered<'ctx>, BuildError> {
    let member = |field: &Field| Ok((field.offset, lower(context, &field.ty)?));
    let mut members = record.fields.iter().map(member).collect::<Result<Vec<_>, BuildError>>()?;
    if record.is_union {
        // LLVM has no unions. Like clang, take the first of the most aligned, largest members.
        members = members.into_iter().rev().max_by_key(|(_, member)| (member.align, member.size)).into_iter().collect();
    }
    members.sort_by_key(|&(offset, member)| (offset, member.size));
    structure(context, &members, size)
}

/// A struct of `size` bytes with each member at its offset. It is packed or padded only where it has to be.
fn structure<'ctx>(
    context: ContextRef<'ctx>,
    members: &[(u64, Lowered<'ctx>)],
    size: u64,
) -> Result<Lowered<'ctx>, BuildError> {
    let natural = members.iter().map(|(_, member)| member.align).max().unwrap_or(1);
    let packed = !size.is_multiple_of(natural) || members.iter().any(|(at, member)| !at.is_multiple_of(member.align));
    let byte = Lowered { ty: context.i8_type().into(), size: 1, align: 1 };
    let padding = |end: u64, offset: u64, align: u64| match offset.checked_sub(end) {
        None => Err(BuildError::new(format!("a field reaches byte {end}, but what follows it starts at {offset}"))),
        Some(_) if end.next_multiple_of(if packed { 1 } else { align }) == offset => Ok(None),
        Some(1) => Ok(Some(byte.ty)),
        Some(gap) => Ok(Some(array(byte, gap)?.ty)),
    };
    let (mut types, mut end) = (Vec::new(), 0);
    for &(offset, member) in members {
        types.extend(padding(end, offset, member.align)?);
        types.push(member.ty);
        end = offset.saturating_add(member.size);
    }
    types.extend(padding(end, size, natural)?);
    Ok(Lowered { ty: context.struct_type(&types, packed).into(), size, align: if packed { 1 } else { natural } })
}
