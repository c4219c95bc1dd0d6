//! Rebuilding a variable from its bytes and addresses, where its type or its initialiser cannot be written as it is.

use super::memory::alignment_at;
use crate::{
    analysis::layouts::Layouts,
    ir::{Global, Module, Opcode, Set, Type, TypeKind, Value},
};

/// The most members that a constant gets here. An instruction of SPIR-V has at most 65,535 words.
const MOST_MEMBERS: usize = 8192;
/// The members that fit such an instruction.
const LONGEST_ARRAY: u64 = 65_532;

/// Replaces a variable with one of the same bytes, made of plain integers and of addresses in struct fields.
pub fn as_words<'ir>(layouts: &Layouts<'ir>, global: Global<'ir>) {
    let words = layouts.words(global.value_type(), global.effective_alignment());
    let new = match global.initializer() {
        None => None,
        Some(old) if old.is_undefined() => Some(words.undef()),
        Some(old) if old.is_zero() => Some(words.zero()),
        Some(old) => match Image::of(layouts.module, old) {
            Some(image) => Some(image.constant(words.element())),
            None => return,
        },
    };
    replace(global, new.map_or(words, Value::ty), new);
}

/// Replaces a variable with one array of its bytes. False if it holds an address, or is too long for that.
pub fn as_bytes(global: Global<'_>) -> bool {
    let (module, ty) = (global.module(), global.value_type());
    let Some(size) = ty.is_sized().then(|| module.size_of(ty)).filter(|&size| size > 0) else { return false };
    let bytes = ty.context().int(8).array(size);
    let new = match global.initializer() {
        None => None,
        Some(old) if old.is_undefined() => Some(bytes.undef()),
        Some(old) if old.is_zero() => Some(bytes.zero()),
        Some(old) => match (size <= LONGEST_ARRAY).then(|| Image::of(module, old)).flatten() {
            Some(image) if image.addresses.is_empty() => Some(
                bytes.constant_aggregate(&Vec::from_iter(image.bytes.iter().map(|&it| bytes.element().constant(it)))),
            ),
            _ => return false,
        },
    };
    replace(global, bytes, new);
    true
}

fn replace<'ir>(global: Global<'ir>, ty: Type<'ir>, initializer: Option<Value<'ir>>) {
    let successor = global.successor(ty, global.space());
    initializer.inspect(|&new| successor.set_initializer(new));
    global.replace_uses_with(*successor);
    global.erase_symbol();
}

/// Whether `test` accepts a part of the initialiser that is neither zero nor undefined. It is also told whether the
/// part lies inside an array.
pub fn has_part<'ir>(global: Global<'ir>, test: impl Fn(Value<'ir>, bool) -> bool) -> bool {
    let (mut pending, mut seen) = (Vec::from_iter(global.initializer().map(|whole| (whole, false))), Set::default());
    while let Some((constant, is_in_array)) = pending.pop() {
        let ty = constant.ty();
        if constant.is_zero() || constant.is_undefined() || !seen.insert((constant, is_in_array)) {
            continue;
        }
        if test(constant, is_in_array) {
            return true;
        }
        if ty.is_aggregate() {
            pending.extend(constant.operands().map(|member| (member, is_in_array || ty.kind() != TypeKind::Struct)));
        }
    }
    false
}

/// Whether a constant has too many members for one instruction.
pub fn is_too_long(constant: Value<'_>) -> bool {
    constant.ty().member_count() > 4 * MOST_MEMBERS as u64
}

/// The integer that a constant pointer was made from.
pub fn number_in(mut pointer: Value<'_>) -> Option<Value<'_>> {
    if pointer.is(Opcode::AddrSpaceCast) {
        pointer = pointer.operand(0);
    }
    pointer.is(Opcode::IntToPtr).then(|| pointer.operand(0)).filter(|number| number.as_unsigned().is_some())
}

/// A constant as it lies in memory.
struct Image<'ir> {
    module: Module<'ir>,
    bytes: Vec<u8>,
    /// What only the driver knows, by offset, in order.
    addresses: Vec<(usize, Value<'ir>)>,
}

impl<'ir> Image<'ir> {
    /// `None` if an address does not start at a byte.
    fn of(module: Module<'ir>, initializer: Value<'ir>) -> Option<Self> {
        let mut image =
            Self { module, bytes: vec![0; module.size_of(initializer.ty()) as usize], addresses: Vec::new() };
        let mut pending = vec![(initializer, 0u64)];
        while let Some((constant, bit)) = pending.pop() {
            let ty = constant.ty();
            if constant.is_zero() || constant.is_undefined() {
                continue;
            }
            let constant = number_in(constant).unwrap_or(constant);
            if let Some(words) = constant.constant_words() {
                let set =
                    (0..constant.ty().primitive_bits()?).filter(|at| words[*at as usize / 64] >> (at % 64) & 1 == 1);
                set.for_each(|at| image.bytes[(bit + at) as usize / 8] |= 1 << ((bit + at) % 8));
            } else if ty.member_count() == 0 {
                (bit % 8 == 0).then(|| image.addresses.push((bit as usize / 8, constant)))?;
            } else {
                let lane_bits = ty.lanes().and_then(|_| ty.element().primitive_bits());
                for index in (0..ty.member_count()).rev() {
                    let start = lane_bits.map_or_else(|| 8 * module.member_offset(ty, index), |bits| bits * index);
                    pending.push((constant.constant_member(index)?, bit + start));
                }
            }
        }
        Some(image)
    }

    fn constant(&self, word: Type<'ir>) -> Value<'ir> {
        let (mut pieces, mut end) = (Vec::new(), 0);
        for &(offset, address) in &self.addresses {
            pieces.extend(self.arrays(&self.bytes[end..offset], word));
            pieces.push(address);
            end = offset + self.module.size_of(address.ty()) as usize;
        }
        pieces.extend(self.arrays(&self.bytes[end..], word));
        let packed = |fields: &[Value<'ir>]| {
            let types: Vec<_> = fields.iter().map(|field| field.ty()).collect();
            word.context().structure(&types, true).constant_aggregate(fields)
        };
        while pieces.len() > 1 {
            pieces = pieces.chunks(MOST_MEMBERS).map(packed).collect();
        }
        pieces[0]
    }

    fn arrays(&self, bytes: &[u8], word: Type<'ir>) -> Vec<Value<'ir>> {
        let size = alignment_at(self.module.size_of(word), bytes.len() as u64) as usize;
        let word = word.context().int(8 * size as u32);
        let number =
            |bytes: &[u8]| word.constant(bytes.iter().rev().fold(0u64, |high, &byte| high << 8 | u64::from(byte)));
        let array = |bytes: &[u8]| {
            let words: Vec<_> = bytes.chunks(size).map(number).collect();
            word.array(words.len() as u64).constant_aggregate(&words)
        };
        bytes.chunks(size * MOST_MEMBERS).map(array).collect()
    }
}
