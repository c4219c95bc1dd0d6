//! Accessing memory in pieces, and by byte offsets.

use crate::ir::{Builder, Module, Opcode, Type, Value};

/// A fill of more words than this is a loop.
const MOST_UNROLLED: u64 = 64;

/// The alignment of what lies `offset` bytes after an address with this one.
pub fn alignment_at(alignment: u64, offset: u64) -> u64 {
    1 << (alignment | offset).trailing_zeros()
}

/// Whether the instruction is a load or store that may be done in pieces.
pub fn is_plain_access(instruction: Value<'_>) -> bool {
    matches!(instruction.opcode(), Some(Opcode::Load | Opcode::Store)) && instruction.ordering().is_none()
}

/// The memory that a load or store touches, to be accessed in pieces.
pub struct Access<'a, 'ir> {
    pub builder: &'a Builder<'ir>,
    pub whole: Value<'ir>,
}

impl<'ir> Access<'_, 'ir> {
    pub fn address(&self, offset: u64) -> Value<'ir> {
        self.builder.byte_offset(self.whole.address().expect("an access"), self.builder.int(64, offset))
    }

    fn like_whole(&self, piece: Value<'ir>, offset: u64) -> Value<'ir> {
        piece.aligned(alignment_at(self.whole.alignment(), offset)).volatile(self.whole.is_volatile())
    }

    pub fn load(&self, ty: Type<'ir>, offset: u64) -> Value<'ir> {
        self.like_whole(self.builder.load(ty, self.address(offset)), offset)
    }

    /// What the whole load gives, from integers with these offsets and lengths. It must have at most 8 bytes.
    pub fn load_in_pieces(&self, pieces: impl Iterator<Item = (u64, u64)>) -> Value<'ir> {
        let (builder, ty) = (self.builder, self.whole.ty());
        let bits = builder.context().int(8 * builder.module().store_size_of(ty) as u32);
        let shifted = pieces.map(|(offset, length)| {
            let piece = builder.resize(self.load(builder.context().int(8 * length as u32), offset), bits, false);
            if offset == 0 { piece } else { builder.shl(piece, bits.constant(8 * offset)) }
        });
        builder.reinterpret(shifted.reduce(|low, high| builder.or(low, high)).expect("a piece"), ty)
    }

    pub fn store(&self, value: Value<'ir>, offset: u64) -> Value<'ir> {
        self.like_whole(self.builder.store(value, self.address(offset)), offset)
    }
}

/// Sets `length` bytes: in words as wide as the alignment allows, and then the rest.
pub fn fill<'ir>(
    builder: &Builder<'ir>,
    (target, alignment): (Value<'ir>, u64),
    byte: Value<'ir>,
    length: Value<'ir>,
    volatile: bool,
) {
    let store_each = |start, count: Value<'ir>, value: Value<'ir>| {
        let store = |index| {
            builder.store(value, builder.gep(value.ty(), start, &[index])).volatile(volatile);
        };
        match count.as_unsigned() {
            Some(count @ ..=MOST_UNROLLED) => (0..count).for_each(|index| store(builder.int(64, index))),
            _ => builder.for_each_index(count, store),
        }
    };
    let size = alignment.min(4);
    if size == 1 {
        return store_each(target, length, byte);
    }
    let word = builder.context().int(8 * size as u32);
    let pattern = builder.mul(builder.resize(byte, word, false), word.constant(u64::MAX / 0xff));
    store_each(target, builder.lshr(length, builder.int(64, size.ilog2())), pattern);
    let rest = builder.and(length, builder.int(64, size - 1));
    if !rest.is_zero() {
        store_each(builder.byte_offset(target, builder.sub(length, rest)), rest, byte);
    }
}

/// The address that a GEP computes, as one step in bytes.
pub fn in_bytes<'ir>(module: Module<'ir>, gep: Value<'ir>) -> Value<'ir> {
    let (builder, (bytes, variables)) = (Builder::before(gep), gep.gep_offset(module));
    let word = builder.context().int(64);
    let term = |(index, stride): (Value<'ir>, u64)| {
        let index = builder.resize(index, word, true);
        if stride == 1 { index } else { builder.mul(index, word.constant(stride)) }
    };
    let terms = variables.into_iter().map(term).chain((bytes != 0).then(|| word.constant(bytes)));
    builder.byte_offset(gep.operand(0), terms.reduce(|sum, term| builder.add(sum, term)).unwrap_or(word.zero()))
}
